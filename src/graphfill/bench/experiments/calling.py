"""Find a method that the config names: a built-in one, or the user's own `file.py:function`."""

import inspect
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from functools import cache, wraps
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from numpy.random import Generator

from graphfill.errors import InputError
from graphfill.support.validation import Function, configured
from graphfill.support.wording import suggestion

_users_files: set[str] = set()


def find_method(
    reference: str,
    registry: Mapping[str, Function],
    parameters: Mapping[str, Any],
    *,
    timed: bool = False,
) -> Function:
    """The function behind `reference`, with its parameters set.

    A user's gets copies of its arguments, unless it is `timed` and making them would count.
    """
    method: str | Function = reference
    if ":" in reference:
        method = _load(reference) if timed else _on_copies(_load(reference))
    return configured(method, registry, parameters)[1]


def takes(function: Function, parameter: str) -> bool:
    return parameter in inspect.signature(function).parameters


@contextmanager
def blaming(method: str, dataset: str) -> Iterator[None]:
    """Name the method and the dataset in any failure inside the block, and the user's line."""
    try:
        yield
    except Exception as error:
        error.add_note(f"{method} on {dataset}:")
        frames = traceback.extract_tb(error.__traceback__)
        if own := [frame for frame in frames if frame.filename in _users_files]:
            error.add_note(f"{Path(own[-1].filename).name}, line {own[-1].lineno}:")
        raise


def _on_copies(function: Function) -> Function:
    """Whatever it wrote into its problem would otherwise reach the scores and the later trials."""

    def private(value: Any) -> Any:
        return value if isinstance(value, Generator) else deepcopy(value)

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        return function(*map(private, arguments), **{k: private(v) for k, v in options.items()})

    return call


def _load(reference: str) -> Function:
    place, _, name = reference.rpartition(":")
    try:
        module = _load_file(Path(place)) if place.endswith(".py") else resolve_name(f"{place}:")
    except ModuleNotFoundError as error:
        raise InputError(f"{reference} needs {error.name}, which is not installed.") from None
    functions = [key for key, value in vars(module).items() if callable(value)]
    if name not in functions:
        raise InputError(f"{place} has no function {name!r}. {suggestion(name, functions)}")
    _users_files.add(getattr(module, "__file__", ""))
    return getattr(module, name)


@cache
def _load_file(path: Path) -> ModuleType:
    sys.path.append(str(path.resolve().parent))  # The file may import its neighbours.
    # Worker processes, such as joblib's, find a function by the name of its module.
    known = find_spec(path.stem) if path.stem.isidentifier() else None
    if known and known.origin and Path(known.origin).resolve() == path.resolve():
        return import_module(path.stem)
    spec = spec_from_file_location(f"graphfill_method_{path.stem}", path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
