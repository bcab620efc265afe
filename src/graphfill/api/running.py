"""What every job does around its numerics: sort out the options, and set up the computation."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from numbers import Real
from typing import Any

import numpy as np

from graphfill.errors import InputError
from graphfill.io.options import ReadOptions
from graphfill.support.blas import one_blas_thread
from graphfill.support.progress import stage
from graphfill.support.validation import Function, configured


def split_options(
    options: Mapping[str, Any], method: str | Function, registry: Mapping[str, Function]
) -> tuple[ReadOptions, str, Function]:
    """The options for reading, the method's name, and its function with the other options set."""
    names = [option.name for option in fields(ReadOptions)]
    parameters = {name: value for name, value in options.items() if name not in names}
    reading = ReadOptions(**{name: value for name, value in options.items() if name in names})
    return reading, *configured(method, registry, parameters, names)


def whole_number(value: Any, name: str, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Real) or value % 1 or value < least:
        raise InputError(f"The {name} must be a whole number of at least {least}, not {value!r}.")
    return int(float(value))


def generator(seed: Any) -> np.random.Generator:
    if isinstance(seed, np.random.Generator):
        return seed
    return np.random.default_rng(whole_number(seed, "seed", 0))


@contextmanager
def computing(description: str) -> Iterator[None]:
    """Run numerics reproducibly, and with progress."""
    with stage(description), one_blas_thread():
        yield
