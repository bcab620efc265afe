"""Compiled kernels on disk, safe for many processes that start at once or are killed."""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.serialize import dumps

from graphfill.support.files import replacing


def cached_njit(function: Callable[..., Any], **options: Any) -> Any:
    """`numba.njit(cache=True)`, or uncached if there is no folder to write to."""
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:
        return numba.njit(**options)(function)
    if compiled is not function:  # It is, under NUMBA_DISABLE_JIT.
        compiled._cache._cache_file = _Store(Path(compiled.stats.cache_path), function)
    return compiled


class _Store:
    """One file for each signature, in place of numba's index and its numbered files.

    Numba writes those one after the other. Two processes can claim the same number, and a kill in
    between leaves a new index on old code. Either way a later call would run the wrong code.
    """

    def __init__(self, folder: Path, function: Callable[..., Any]) -> None:
        source = Path(inspect.getfile(function))
        self._folder = folder
        self._name = f"{source.stem}.{function.__name__}.{sys.implementation.cache_tag}"
        self._stamp = hashlib.sha256(source.read_bytes() + numba.__version__.encode()).digest()

    def load(self, key: Any) -> Any:
        with (
            suppress(OSError, EOFError, pickle.UnpicklingError),
            self._path(key).open("rb") as file,
        ):
            if file.read(len(self._stamp)) == self._stamp:
                saved_key, code = pickle.load(file)
                return code if saved_key == key else None
        return None

    def save(self, key: Any, code: Any) -> None:
        with suppress(OSError), replacing(self._path(key)) as partial:
            partial.write_bytes(self._stamp + dumps((key, code)))

    def _path(self, key: Any) -> Path:
        digest = hashlib.sha256(repr(key).encode()).hexdigest()
        return self._folder / f"{self._name}.{digest[:16]}.nbc"
