"""Write a file so that it is either whole or absent, and tell whether one has changed."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PARTIAL_PREFIX = ".partial-"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path beside `path`, which replaces it if the block ends well.

    The temporary name ends like `path`, because writers choose their format by the suffix.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL_PREFIX}{os.urandom(4).hex()}-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def remove_partials(folder: Path, before: float) -> None:
    """Delete what killed writers left below `folder`. A file written since `before` is in use."""
    for partial in folder.rglob(f"{PARTIAL_PREFIX}*"):
        with suppress(OSError):
            if partial.stat().st_mtime < before:
                partial.unlink()


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
