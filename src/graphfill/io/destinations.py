"""Check where output is to go, before any work is done."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from graphfill.errors import InputError

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
MAP_SUFFIXES = (".geojson", ".gpkg", ".shp")
PICTURE_SUFFIXES = (".png", ".pdf", ".svg", ".jpg", ".jpeg")
PAGE_SUFFIXES = (".html", ".htm")


def paths_among(*sources: Any) -> tuple[Path, ...]:
    """The sources that are files, rather than objects in memory."""
    return tuple(
        Path(source).expanduser().absolute()
        for source in sources
        if isinstance(source, str | os.PathLike)
    )


def checked_table(path: Any, inputs: Iterable[Path], *, maps: bool = True) -> Path:
    suffixes = TABLE_SUFFIXES + MAP_SUFFIXES if maps else TABLE_SUFFIXES
    return _checked(path, inputs, suffixes, "a table")


def is_page(path: Any) -> bool:
    return Path(path).suffix.lower() in PAGE_SUFFIXES


def checked_picture(path: Any, inputs: Iterable[Path], *, pages: bool = False) -> Path:
    """`pages` says that the picture is a map, which may be interactive."""
    if is_page(path) and not pages:
        raise InputError(f"{path}: only a map can be interactive. Name a .png, .pdf or .svg file.")
    return _checked(path, inputs, PICTURE_SUFFIXES + PAGE_SUFFIXES, "a picture")


def _checked(given: Any, inputs: Iterable[Path], suffixes: Collection[str], what: str) -> Path:
    path = Path(given).expanduser()
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise InputError(f"{path} is one of the inputs. Choose another name for the output.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. Give the name of a file to write.")
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name of {what} must end in one of {', '.join(suffixes)}.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir():
        raise InputError(f"Can't write {path}: {folder} is not a folder.")
    if not all(os.access(place, os.W_OK) for place in (folder, path) if place.exists()):
        raise InputError(f"Can't write {path}: permission denied.")
    return path
