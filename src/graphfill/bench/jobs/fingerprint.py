"""A hash of the source that a job runs, so that Snakemake reruns it when that source changes."""

import ast
import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from graphfill.support.files import sha256_of

_PACKAGE_PARENT = Path(__file__).parents[3]


def fingerprint(references: Iterable[str]) -> str:
    """Hash the files behind `module:function` or `file.py:function`, and what they import.

    Imports are followed inside graphfill and inside the function's own package or folder.
    """
    digests = set()
    for reference in references:
        module = reference.rpartition(":")[0]
        digests |= {digest(path) for path in _sources(module)}
    return hashlib.sha256("".join(sorted(digests)).encode()).hexdigest()[:16]


@cache
def digest(path: Path) -> str:
    """Read once per run, however many jobs watch the file."""
    return sha256_of(path)


@cache
def _sources(module: str) -> frozenset[Path]:
    if module.endswith(".py"):
        root = Path(module).parent
        start = [Path(module)] if Path(module).is_file() else []
    else:
        root = _root_of(module)
        start = _files_of(module, root)
    found = set(start)
    while start:
        new = set(_imported_files(start.pop(), root)) - found
        found |= new
        start.extend(new)
    return frozenset(found)


def _root_of(module: str) -> Path:
    """The folder that holds the top-level package of `module`, found without importing it."""
    top = module.partition(".")[0] or "graphfill"
    # Like a job, look among the installed packages and then in the working folder.
    spec = find_spec(top) or PathFinder.find_spec(top, [""])
    if spec is None:
        return _PACKAGE_PARENT
    return Path(next(iter(spec.submodule_search_locations or [str(spec.origin)]))).parent


def _files_of(module: str, root: Path) -> list[Path]:
    parts = module.split(".")
    stem = (_PACKAGE_PARENT if parts[0] == "graphfill" else root).joinpath(*parts)
    return [path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()]


@cache
def _imported_files(path: Path, root: Path) -> list[Path]:
    try:
        tree = ast.parse(path.read_bytes(), path)
    except (SyntaxError, ValueError):
        return []  # The jobs that load the file will say what is wrong, and the others go on.
    files = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names, base = [alias.name for alias in node.names], root
        elif isinstance(node, ast.ImportFrom):
            parent = [node.module] if node.module else []
            names = [*parent, *(".".join([*parent, alias.name]) for alias in node.names)]
            base = path.absolute().parents[node.level - 1] if node.level else root
        else:
            continue
        files += [file for name in names for file in _files_of(name, base)]
    return [file for file in files if not _is_library(file, path, root)]


def _is_library(file: Path, importer: Path, root: Path) -> bool:
    """Whether `file` belongs to some other installed package than graphfill and the importer."""
    if root.name != "site-packages" or not file.is_relative_to(root):
        return False
    top = file.relative_to(root).parts[0]
    return top != "graphfill" and not importer.is_relative_to(root / top)
