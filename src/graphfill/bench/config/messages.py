"""Turn a validation failure into one message that names the key and suggests the right one."""

from collections.abc import Sequence
from dataclasses import is_dataclass
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ValidationError

from graphfill.bench.config.fields import Grid
from graphfill.support.wording import suggestion


def describe_errors(failure: ValidationError, model: type[BaseModel]) -> str:
    """Describe the first mistake. A misspelt key goes first, as it causes the others."""
    unknown = {"extra_forbidden", "unexpected_keyword_argument"}
    error = min(failure.errors(), key=lambda error: error["type"] not in unknown)
    *parents, last = error["loc"]
    if error["type"] in unknown:
        cause = f"unknown key. {suggestion(last, _keys_at(model, parents))}"
    elif error["type"] == "missing":
        cause = "this key is required."
    elif error["type"] == "value_error":
        cause = error["msg"].removeprefix("Value error, ")
    elif error["type"] in ("model_type", "dict_type"):
        cause = f"needs `key: value` lines, not {error['input']!r}."
    else:
        cause = f"{error['msg']}, not {error['input']!r}."
    return f"Config: {'.'.join(map(str, error['loc']))}: {cause}"


def _keys_at(annotation: Any, path: Sequence[str | int]) -> list[str]:
    """The keys that are allowed at `path` inside a value of type `annotation`."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = {name: field.annotation for name, field in annotation.model_fields.items()}
    elif is_dataclass(annotation):
        fields = get_type_hints(annotation)
    elif get_origin(annotation) is Annotated:
        return _keys_at(get_args(annotation)[0], path)
    elif get_origin(annotation) in (dict, tuple):
        if not path:
            return list(Grid.model_fields)  # Only a grid has keys where a list is expected.
        item = get_args(annotation)[1 if get_origin(annotation) is dict else 0]
        return _keys_at(item, path[1:])
    else:
        return [key for part in get_args(annotation) for key in _keys_at(part, path)]
    return _keys_at(fields.get(str(path[0])), path[1:]) if path else list(fields)
