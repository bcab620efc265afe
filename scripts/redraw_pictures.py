"""Redraw the pictures in docs/images by running the examples of the pages that show them.

Usage: python scripts/redraw_pictures.py [PAGE…], with pages named as in `traffic`; all by default.
The page `papers` runs the pipeline, which takes some minutes.
"""

import shutil
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

# The tests follow the pages in the same way.
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from doc_examples import DOCS, drawn_pictures, follow

from graphfill.cli.project import init_project


def redraw(page: str) -> None:
    with TemporaryDirectory() as folder, chdir(folder):
        init_project(Path())
        follow(page)
        for name, path in drawn_pictures(page).items():
            print(shutil.copyfile(path, DOCS / "images" / name))


if __name__ == "__main__":
    pages = sorted(path.stem for path in DOCS.glob("*.md"))
    for page in sys.argv[1:] or filter(drawn_pictures, pages):
        redraw(page)
