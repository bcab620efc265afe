"""Check what users pass by name: a method, its parameters, and the options for reading."""

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import cache, partial
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from graphfill.errors import InputError
from graphfill.support.wording import closest

Function = Callable[..., Any]


def checked(value: Any, annotation: Any, what: str) -> Any:
    """`value` as the annotated type. `what` names it in the message, if it is none."""
    try:
        return _adapter(annotation).validate_python([value], extra="forbid")[0]
    except ValidationError as failure:
        causes = [
            f"there is no key {error['loc'][-1]!r}"
            if error["type"] == "unexpected_keyword_argument"
            else error["msg"].replace("Input", "it")
            for error in failure.errors()
        ]
        cause = ", or ".join(dict.fromkeys(causes))
        raise InputError(f"{what} can't be {value!r}: {cause}.") from None


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(list[annotation], config=ConfigDict(arbitrary_types_allowed=True))


def canonical_name(name: str, registry: Collection[str]) -> str:
    """The registry's spelling of `name`, which may come in any letter case."""
    for known in registry:
        if known.casefold() == name.casefold():
            return known
    raise InputError(f"Unknown method {name!r}. Choose from {', '.join(registry)}.")


def configured(
    method: str | Function,
    registry: Mapping[str, Function],
    parameters: Mapping[str, Any],
    other_options: Collection[str] = (),
) -> tuple[str, Function]:
    """The name of a built-in method or a user's function, and the function with its parameters.

    A misspelt parameter may also have been meant as one of the `other_options`.
    """
    if callable(method):
        name, function = getattr(method, "__name__", "your method"), method
    else:
        name = canonical_name(str(method), registry)
        function = registry[name]
    declared = inspect.signature(function).parameters
    takes_anything = any(each.kind is each.VAR_KEYWORD for each in declared.values())
    optional = [key for key, each in declared.items() if each.default is not each.empty]
    values = dict(parameters)
    for key, value in parameters.items():
        if key not in declared and not takes_anything:
            close = closest(key, [*optional, *other_options])
            raise InputError(
                f"Unknown option {key!r}.{f' Did you mean {close}?' if close else ''} "
                f"{name}'s parameters are: {', '.join(optional) or 'none'}."
            )
        if key in declared and not callable(method):
            values[key] = checked(value, declared[key].annotation, f"{name}'s parameter {key}")
    return name, partial(function, **values)
