"""Make a site of Markdown pages that are plain enough to read on GitHub too."""

import os
import re
from pathlib import Path

from sphinx.application import Sphinx

DOCS = Path(__file__).resolve().parents[1]
# The first column of their tables is the table of contents.
SECTIONS = ("index", "tutorials", "how-to", "reference", "methods", "measurements")
# Each of these pages shows a file from outside docs/, and takes the links to it.
STAND_INS = {
    "changelog": DOCS.parent / "CHANGELOG.md",
    "example-files": DOCS.parent / "data/examples/README.md",
    "published-figures": DOCS.parent / "data/published/README.md",
    "result-files": DOCS.parent / "results/README.md",
}
_LINKED_FILE = re.compile(r"(?<=\]\()(?!\w+:)[^)#\s]+")
_ENTRY = re.compile(r"(?m)^\| \[([^\]]+)\]\(([\w-]+)\.md\) \|")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", _adapt)
    return {"parallel_read_safe": True}


def _adapt(app: Sphinx, name: str, source: list[str]) -> None:
    text, folder = source[0], DOCS
    if path := STAND_INS.get(name):
        text, folder = path.read_text("utf-8"), path.parent
    text = _LINKED_FILE.sub(lambda link: _within_site(folder / link[0]), text)
    source[0] = text + _contents(text) * (name in SECTIONS)


def _within_site(target: Path) -> str:
    """Sphinx offers any other file from outside docs/ as a download."""
    pages = {path: DOCS / f"{name}.md" for name, path in STAND_INS.items()}
    pages[DOCS.parent / "README.md"] = DOCS / "index.md"
    return Path(os.path.relpath(pages.get(target.resolve(), target), DOCS)).as_posix()


def _contents(text: str) -> str:
    """A hidden toctree for the entries under each heading."""
    trees = []
    for part in re.split(r"(?m)^(?=## )", text):
        if entries := [f"{title} <{page}>" for title, page in _ENTRY.findall(part)]:
            caption = [f":caption: {heading}" for heading in re.findall(r"\A## (.*)", part)]
            trees += ["", "```{toctree}", ":hidden:", *caption, "", *entries, "```", ""]
    return "\n".join(trees)
