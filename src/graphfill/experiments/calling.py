"""Load a method, built in or the user's own, and call it with what it asks for."""

import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from graphfill.errors import InputError
from graphfill.wording import suggestion


def call(
    reference: str, *arguments: Any, parameters: Mapping[str, Any], offers: Mapping[str, Any]
) -> Any:
    """Call `module:function` with the config's `parameters` and the `offers` that it names."""
    function, keywords = _load(reference)
    takes_anything = any(each.kind is each.VAR_KEYWORD for each in keywords.values())
    for name in parameters:
        if name not in keywords and not takes_anything:
            optional = [key for key, each in keywords.items() if each.default is not each.empty]
            hint = suggestion(name, optional) if optional else "It takes none."
            raise InputError(f"{reference} has no parameter {name!r}. {hint}")
    accepted = {name: value for name, value in offers.items() if name in keywords}
    return function(*arguments, **{**accepted, **parameters})


def accepts(reference: str, keyword: str) -> bool:
    return keyword in _load(reference)[1]


@contextmanager
def blaming(method: str, dataset: str) -> Iterator[None]:
    """Name the method and the dataset in any failure inside the block."""
    try:
        yield
    except Exception as error:
        error.add_note(f"{method} on {dataset}:")
        raise


@cache
def _load(reference: str) -> tuple[Callable[..., Any], Mapping[str, inspect.Parameter]]:
    place, _, name = reference.rpartition(":")
    try:
        module = _load_file(Path(place)) if place.endswith(".py") else resolve_name(f"{place}:")
    except ModuleNotFoundError as error:
        raise InputError(f"{reference} needs {error.name}, which is not installed.") from None
    functions = [key for key, value in vars(module).items() if callable(value)]
    if name not in functions:
        raise InputError(f"{place} has no function {name!r}. {suggestion(name, functions)}")
    function = getattr(module, name)
    return function, inspect.signature(function).parameters


@cache
def _load_file(path: Path) -> ModuleType:
    sys.path.append(str(path.resolve().parent))  # The file may import its neighbours.
    spec = spec_from_file_location(f"graphfill_method_{path.stem}", path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
