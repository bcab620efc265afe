"""A hash of the source that a job runs, so that Snakemake reruns it when that source changes."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from graphfill.support.files import sha256_of

# The subpackages behind each kind of work. Only `/**` takes in those further down.
READING = ("io/**",)
FLOWS = ("flows", "linalg")
NODES = ("nodes", "linalg")
JUDGING = ("bench/judging", *NODES)
SUMMING_UP = ("bench/summaries",)
DRAWING = ("bench/figures", "plots", *JUDGING)
AUTO_FLOWS = ("flows/**", "linalg")
AUTO_NODES = ("nodes/**", "linalg")
EVERYTHING = ("**",)

_ALWAYS = (".", "support", "bench/config", "bench/experiments/**")
_PACKAGE = Path(__file__).parents[2]


def fingerprint(subpackages: Iterable[str], functions: Iterable[str] = ()) -> str:
    """Hash graphfill's `subpackages`, and the files behind those `functions` that are a user's."""
    places = {function.rpartition(":")[0] for function in functions if ":" in function}
    if places:
        subpackages = EVERYTHING  # A user's function may call any part of graphfill.
    hashes = {_hash_of(subpackage) for subpackage in (*_ALWAYS, *subpackages)}
    hashes |= {digest(path) for place in places for path in _users_files(place)}
    return _combined(hashes)


@cache
def digest(path: Path) -> str:
    """Read once per run, however many jobs watch the file."""
    return sha256_of(path)


@cache
def _hash_of(subpackage: str) -> str:
    return _combined(map(digest, _PACKAGE.glob(f"{subpackage}/*.py")))


def _combined(hashes: Iterable[str]) -> str:
    return hashlib.sha256("".join(sorted(hashes)).encode()).hexdigest()[:16]


@cache
def _users_files(place: str) -> set[Path]:
    """The file or module `place`, and the local files that it imports. None of them is run."""
    if place.endswith(".py"):
        folder = Path(place).resolve().parent
        waiting = [folder / Path(place).name]
    else:
        top = place.partition(".")[0]
        spec = top and (find_spec(top) or PathFinder.find_spec(top, ["."]))
        if not spec:
            return set()
        folder = Path(next(iter(spec.submodule_search_locations or [str(spec.origin)]))).parent
        waiting = list(_files_along(place, folder))
        if folder.name == "site-packages":  # Its neighbours are libraries.
            return {*waiting, *(folder / top).rglob("*.py")}
    found: set[Path] = set()
    while waiting:
        if (path := waiting.pop()) not in found and path.is_file():
            found.add(path)
            waiting += _imported_by(path, [folder, Path.cwd()])
    return found


def _imported_by(path: Path, folders: list[Path]) -> Iterator[Path]:
    # The standard `modulefinder` fails on a folder without an `__init__.py`.
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):
        return  # The jobs that load the file will say what is wrong, and the others go on.
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module, level = getattr(node, "module", None) or "", getattr(node, "level", 0)
            for folder in path.absolute().parents[level - 1 : level] if level else folders:
                for alias in node.names:
                    yield from _files_along(f"{module}.{alias.name}", folder)


def _files_along(module: str, folder: Path) -> Iterator[Path]:
    """The files in `folder` that importing `module` would run."""
    for name in filter(None, module.split(".")):
        yield from filter(Path.is_file, [folder / f"{name}.py", folder / name / "__init__.py"])
        folder /= name
