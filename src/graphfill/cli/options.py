"""Options that several commands share."""

import csv
import inspect
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Option

from graphfill.datasets.options import Format, ReadOptions
from graphfill.errors import InputError

Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write the table here, not to standard output: .csv, .tsv, .xlsx, .parquet or, with "
        "coordinates, .geojson, .gpkg or .shp.",
    ),
]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Draw the result: .png, .pdf or .svg.")]
Readings = Annotated[
    Path | None, Option(metavar="FILE", help="Measured flows, by edge id or by end nodes.")
]
Nodes = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="A table of nodes, with x and y for a map. For flows also boundary, supply, demand "
        "and supply_error.",
    ),
]
Boundary = Annotated[
    list[str] | None,
    Option(metavar="A,B|FILE", help="Nodes where flow may enter or leave the network."),
]
Nonnegative = Annotated[
    bool | None,
    Option(
        "--nonnegative/--signed",
        help="Whether rows are one-way links, whose flows can't be negative. Inferred if left out.",
    ),
]
Parameters = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="A parameter of the method. May be repeated."),
]
Seed = Annotated[int, Option(metavar="N", help="For the methods that draw random numbers.")]

FILE_OPTIONS = ("format", "member", "sheet", "header", "decimal", "source_column", "target_column")
_CLASS_ONLY = ("weighted", "weight_column", "label_column")
CLASS_OPTIONS = (*FILE_OPTIONS, "values_sheet", "node_column", *_CLASS_ONLY)
FLOW_OPTIONS = tuple(field.name for field in fields(ReadOptions) if field.name not in _CLASS_ONLY)


def with_reading_options(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command an option for each of these fields of `ReadOptions`, through its `**`."""

    def extend(command: Callable[..., None]) -> Callable[..., None]:
        *own, _ = inspect.signature(command).parameters.values()
        added = [
            inspect.Parameter(
                field.name,
                inspect.Parameter.KEYWORD_ONLY,
                default=False if field.type is bool else None,
                annotation=_annotation(field.name, field.type, field.metadata["description"]),
            )
            for field in fields(ReadOptions)
            if field.name in names
        ]
        command.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        command.__annotations__ |= {option.name: option.annotation for option in added}
        return command

    return extend


def _annotation(name: str, kind: Any, description: str) -> Any:
    flag = "--" + name.replace("_", "-")
    if kind is bool:
        return Annotated[bool, Option(flag, help=description)]
    if kind in (bool | None, float | None):
        return Annotated[kind, Option(help=description)]
    if name == "format":
        description += f" One of {', '.join(get_args(Format))}."
    metavar = {"column": "COLUMN", "columns": "A,B"}.get(name.rpartition("_")[2], "TEXT")
    return Annotated[str | None, Option(flag, metavar=metavar, help=description)]


def keyword_options(reading: dict[str, Any], parameters: list[str] | None) -> dict[str, Any]:
    """The reading options that were set, and the method's parameters, as Python spells them."""
    options = {name: value for name, value in reading.items() if value is not None}
    if "period_columns" in options:
        options["period_columns"] = tuple(_split(options["period_columns"]))
    for parameter in parameters or []:
        name, equals, text = parameter.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, such as ridge=0.5, not {parameter!r}.")
        options[name.strip().replace("-", "_")] = _value(text.strip())
    return options


def selection(texts: list[str] | None) -> Path | list[str] | None:
    """The name of one file, or else ids, separated by commas or given by repeating the option."""
    if not texts:
        return None
    if len(texts) == 1 and os.path.isfile(texts[0]):  # noqa: PTH113 (Path raises on a long list)
        return Path(texts[0])
    return [name for text in texts for name in _split(text)]


def _split(text: str) -> list[str]:
    """Split as a line of CSV, so that a name in double quotes may hold a comma."""
    return [
        name.strip() for row in csv.reader([text], skipinitialspace=True) for name in row if name
    ]


def _value(text: str) -> Any:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for number in int, float:
        with suppress(ValueError):
            return number(text)
    return text
