"""Keep in results/ only what the current config gives, without losing what others gave.

A moved file keeps its date and Snakemake's record of it. So once it is back, Snakemake judges it
like any other, and redoes it only if it is out of date.
"""

from collections.abc import Collection, Iterable
from pathlib import Path

RESULTS = Path("results")
SHELF = RESULTS / "earlier"

_GENERATED = (
    "*/parts/*/*.csv",
    "comparisons/*/*/*.csv",
    "experiments/*.csv",
    "figures/*.pdf",
    "figures/*.png",
    "flows/sweep.csv",
    "nodes/accuracy.csv",
    "studies/*.csv",
    "tables/**/*.csv",
    "tables/*.md",
    "timings/*.csv",
)


def other_results(wanted: Collection[str]) -> list[str]:
    """The tables and figures in results/ that are not `wanted`."""
    found = (str(path) for pattern in _GENERATED for path in RESULTS.glob(pattern))
    return [path for path in found if path not in wanted]


def set_aside(paths: Iterable[str]) -> int:
    """Move the results among `paths` to the shelf, and count them."""
    results = [path for path in map(Path, paths) if path.is_relative_to(RESULTS) and path.is_file()]
    for path in results:
        _move(path, SHELF / path.relative_to(RESULTS))
    return len(results)


def bring_back(paths: Iterable[str]) -> list[str]:
    """Return to their places those of `paths` that were set aside, and name them."""
    returned = []
    for path in map(Path, paths):
        shelved = SHELF / path.relative_to(RESULTS)
        if shelved.is_file() and not path.exists():
            _move(shelved, path)
            returned.append(str(path))
    return returned


def _move(path: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    path.replace(destination)
    for folder in path.parents:
        if folder == RESULTS or any(folder.iterdir()):
            break
        folder.rmdir()
