"""Find the files that ship with the package, such as the Snakefile and the published numbers."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def shipped(relative: str) -> Path:
    """Locate a file or folder by its path in the repository, such as "data/published".

    A wheel carries these under `graphfill/shipped`. An editable install reads the checkout's own.
    """
    in_wheel = _PACKAGE / "shipped"
    return (in_wheel if in_wheel.is_dir() else _PACKAGE.parents[1]) / relative
