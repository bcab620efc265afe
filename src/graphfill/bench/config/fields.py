"""The base model and the field types that the config's sections share."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import product
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from graphfill.bench.config.migration import current_name


class Section(BaseModel):
    """Unknown keys are errors. Values are coerced, since `--config` passes them as text."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Grid(Section):
    """`count` values from `start` to `stop`, evenly spaced or, with `log`, in even ratios."""

    start: float = Field(gt=0)
    stop: float = Field(gt=0)
    count: int = Field(ge=2, le=10_000)
    log: bool = False

    def values(self) -> list[float]:
        shares = [index / (self.count - 1) for index in range(self.count)]
        if self.log:
            exact = [self.start * (self.stop / self.start) ** share for share in shares]
        else:
            exact = [self.start + (self.stop - self.start) * share for share in shares]
        return [float(f"{value:.4g}") for value in exact]


def combinations(values: Mapping[Any, Iterable[Any]]) -> list[dict[str, Any]]:
    """Each way to choose one value for every key."""
    return [dict(zip(values, choice, strict=True)) for choice in product(*values.values())]


def variant_name(name: str, values: Mapping[Any, Any]) -> str:
    """Such as "Mine, alpha=0.5"."""
    texts = (f"{value:.8g}" if isinstance(value, float) else value for value in values.values())
    return ", ".join([name, *map("{}={}".format, values, texts)])


def _expand_grid(value: Any) -> Any:
    if isinstance(value, dict):
        return Grid(**value).values()
    return value if isinstance(value, list | tuple) else [value]


def _parse_scalar(value: Any) -> Any:
    """YAML reads `1e-6` as text, and `--config` does so with every nested value."""
    with suppress(TypeError, ValueError):
        return json.loads(value)
    return value


def _drop_removed(value: Any) -> Any:
    """An override can't delete a key, so it sets the entry to null instead."""
    if not isinstance(value, dict):
        return value
    return {name: entry for name, entry in value.items() if entry not in (None, "null")}


def _as_sequence(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value or ()


# A built-in function's name, or a user's `file.py:function` or `module:function`.
FunctionName = Annotated[str, AfterValidator(current_name)]
OneOrMore = BeforeValidator(_as_sequence)
Names = Annotated[tuple[str, ...], OneOrMore]
Removable = BeforeValidator(_drop_removed)
Scalar = Annotated[Any, BeforeValidator(_parse_scalar)]
Values = Annotated[tuple[Scalar, ...], BeforeValidator(_expand_grid), Field(min_length=1)]
Fractions = Annotated[
    tuple[Annotated[float, Field(gt=0, lt=1)], ...],
    BeforeValidator(_expand_grid),
    Field(min_length=1),
]
