"""What every job does around its numerics: sort out the options, and set up the computation."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from functools import cache
from numbers import Integral, Real
from typing import Any

import numpy as np

from graphfill.api.ticker import stage
from graphfill.blas import one_blas_thread
from graphfill.datasets.options import ReadOptions
from graphfill.errors import InputError
from graphfill.jit import interpreted
from graphfill.wording import closest

# Up to these numbers of edges, kernels run sooner as plain Python than numba can be imported.
_INTERPRETED_EDGES = {"Auto": 60, "RRQR": 600}
_INTERPRETED_EDGES_OTHERWISE = 2000
_KINDS = {
    bool: (bool, "true or false"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
}
_PLAIN_TYPES = (*_KINDS, str, str | None)


def split_options(
    options: Mapping[str, Any], method: str, function: Callable[..., Any]
) -> tuple[ReadOptions, dict[str, Any]]:
    """Tell the options for reading from the parameters of the method's `function`."""
    reading = [option.name for option in fields(ReadOptions)]
    parameters = _settable(function)
    for name, value in options.items():
        if name in parameters:
            kind, words = _KINDS.get(parameters[name], (str, "a name"))
            if not isinstance(value, kind):
                raise InputError(f"{method}'s parameter {name} takes {words}, not {value!r}.")
        elif name not in reading:
            close = closest(name, [*parameters, *reading])
            advice = f" Did you mean {close}?" if close else ""
            raise InputError(
                f"Unknown option {name!r}.{advice} "
                f"{method}'s parameters are: {', '.join(parameters) or 'none'}."
            )
    return (
        ReadOptions(**{name: options[name] for name in options if name in reading}),
        {name: options[name] for name in options if name in parameters},
    )


@cache
def _settable(function: Callable[..., Any]) -> dict[str, type]:
    """The keyword-only parameters that a plain value can set, with their types."""
    return {
        name: parameter.annotation
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY and parameter.annotation in _PLAIN_TYPES
    }


def whole_number(value: Any, name: str, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Real) or value % 1 or value < least:
        raise InputError(f"The {name} must be a whole number of at least {least}, not {value!r}.")
    return int(float(value))


def generator(seed: Any) -> np.random.Generator:
    return np.random.default_rng(whole_number(seed, "seed", 0))


@contextmanager
def computing(description: str, method: str, n_edges: int) -> Iterator[None]:
    """Run numerics reproducibly, with progress, and as plain Python if the job is tiny."""
    tiny = n_edges <= _INTERPRETED_EDGES.get(method, _INTERPRETED_EDGES_OTHERWISE)
    with stage(description), one_blas_thread(), interpreted(tiny):
        yield
