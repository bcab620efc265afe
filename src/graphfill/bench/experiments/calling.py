"""Find a method that the config names: a built-in one, or the user's own `file.py:function`."""

import inspect
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from graphfill.errors import InputError
from graphfill.support.validation import Function, configured
from graphfill.support.wording import suggestion


def find_method(
    reference: str, registry: Mapping[str, Function], parameters: Mapping[str, Any]
) -> Function:
    """The function behind `reference`, with its parameters set."""
    return configured(_load(reference) if ":" in reference else reference, registry, parameters)[1]


def takes(function: Function, parameter: str) -> bool:
    return parameter in inspect.signature(function).parameters


@contextmanager
def blaming(method: str, dataset: str) -> Iterator[None]:
    """Name the method and the dataset in any failure inside the block."""
    try:
        yield
    except Exception as error:
        error.add_note(f"{method} on {dataset}:")
        raise


def _load(reference: str) -> Function:
    place, _, name = reference.rpartition(":")
    try:
        module = _load_file(Path(place)) if place.endswith(".py") else resolve_name(f"{place}:")
    except ModuleNotFoundError as error:
        raise InputError(f"{reference} needs {error.name}, which is not installed.") from None
    functions = [key for key, value in vars(module).items() if callable(value)]
    if name not in functions:
        raise InputError(f"{place} has no function {name!r}. {suggestion(name, functions)}")
    return getattr(module, name)


@cache
def _load_file(path: Path) -> ModuleType:
    sys.path.append(str(path.resolve().parent))  # The file may import its neighbours.
    spec = spec_from_file_location(f"graphfill_method_{path.stem}", path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
