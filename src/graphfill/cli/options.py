"""Options that several commands share. Each yields the value that the Python functions take."""

import csv
import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import Field, fields
from pathlib import Path
from typing import Any, TypeAlias, get_args

from click import Choice, option

from graphfill.errors import InputError
from graphfill.io.options import Format, ReadOptions

Decorator: TypeAlias = Callable[[Any], Any]

FILE_FIELDS = (
    "format",
    "member",
    "sheet",
    "encoding",
    "header",
    "decimal",
    "source_column",
    "target_column",
)
_CLASS_ONLY = ("weighted", "directed", "weight_column", "label_column")
CLASS_FIELDS = (
    *FILE_FIELDS,
    "crs",
    "join_distance",
    "values_sheet",
    "missing",
    "node_column",
    "attributes",
    "categories",
    "day_first",
    *_CLASS_ONLY,
)
FLOW_FIELDS = tuple(field.name for field in fields(ReadOptions) if field.name not in _CLASS_ONLY)


def file(*names: str, help: str) -> Decorator:
    return option(*names, type=Path, metavar="FILE", help=help)


def method(names: str) -> Decorator:
    return option("--method", default="auto", metavar="NAME", help=f"auto (the default), {names}.")


def show(*views: str) -> Decorator:
    choice = Choice(views, case_sensitive=False)
    return option("--show", type=choice, help="What the colours of the map stand for.")


def selection(name: str, help: str) -> Decorator:
    """The name of one file, or else ids, separated by commas or given by repeating the option."""

    def convert(context: Any, parameter: Any, texts: tuple[str, ...]) -> Path | list[str] | None:
        if len(texts) == 1 and os.path.isfile(texts[0]):  # noqa: PTH113 (Path raises on long text)
            return Path(texts[0])
        return [name for text in texts for name in _split(text)] if texts else None

    return option(name, multiple=True, callback=convert, metavar="A,B|FILE", help=help)


def reading(names: tuple[str, ...]) -> Decorator:
    """An option for each of these fields of `ReadOptions`."""

    def decorate(command: Any) -> Any:
        for field in reversed(fields(ReadOptions)):
            if field.name in names:
                command = _option_for(field)(command)
        return command

    return decorate


def _option_for(field: Field[Any]) -> Decorator:
    flag, help = field.name.replace("_", "-"), field.metadata["description"]
    if field.type is bool:
        return option(f"--{flag}", is_flag=True, help=help)
    if field.type == bool | None:
        return option(f"--{flag}/--no-{flag}", default=None, help=help)
    if field.type == float | None:
        return option(f"--{flag}", type=float, metavar="NUMBER", help=help)
    if field.name in ("period_columns", "attributes", "categories"):
        return option(f"--{flag}", callback=_columns, metavar="A,B", help=help)
    if field.name == "missing":
        return option(f"--{flag}", multiple=True, callback=_codes, metavar="A,B", help=help)
    if field.name == "format":
        help += f" One of {', '.join(get_args(Format))}."
    return option(f"--{flag}", metavar="COLUMN" if flag.endswith("column") else "TEXT", help=help)


def _columns(context: Any, parameter: Any, text: str | None) -> tuple[str, ...] | None:
    return None if text is None else _split(text)


def _codes(context: Any, parameter: Any, texts: tuple[str, ...]) -> list[str] | None:
    return [code for text in texts for code in _split(text)] if texts else None


def _split(text: str) -> tuple[str, ...]:
    """Split as CSV, so that a name in double quotes may hold a comma."""
    rows = csv.reader(text.splitlines(), skipinitialspace=True)
    return tuple(name.strip() for row in rows for name in row if name)


def _settings(context: Any, parameter: Any, texts: tuple[str, ...]) -> dict[str, Any]:
    settings = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, such as ridge=0.5, not {text!r}.")
        name = name.strip().replace("-", "_")
        if any(name == other.name for other in context.command.params):
            raise InputError(f"--set is for the method's parameters. {name} has its own option.")
        settings[name] = _value(value.strip())
    return settings


def _shares(context: Any, parameter: Any, text: str | None) -> Any:
    if text is None:
        return None
    shares: dict[str, Any] = {}
    for pair in _split(text):
        name, equals, share = map(str.strip, pair.rpartition("="))
        if not equals or name in shares:
            raise InputError(
                f"--class-shares takes each CLASS=SHARE once, as in a=0.9,b=0.1, not {pair!r}."
            )
        shares[name] = _value(share)
        if share.endswith("%"):
            with suppress(ValueError):
                shares[name] = float(share[:-1]) / 100
    return shares


def _value(text: str) -> Any:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for parse in int, float, json.loads:
        with suppress(ValueError):
            return parse(text)
    return text


output = file(
    "-o",
    "--output",
    help="Write the table here, not to standard output: .csv, .tsv, .xlsx, .parquet or, with "
    "coordinates, .geojson, .gpkg or .shp.",
)
plot = file("--plot", help="Draw the result: .png, .pdf, .svg or, for an interactive map, .html.")
title = option("--title", metavar="TEXT", help="The title of the picture.")
basemap = option(
    "--basemap",
    metavar="NAME",
    help="Put an .html map on a provider's tiles, such as CartoDB.Positron, or on those of an "
    "address with {z}, {x} and {y}. Without it, the page contacts no server.",
)
plot_edge = selection(
    "--plot-edge", "Draw these edges over time, in place of the map: ids, or else FROM,TO."
)
plot_period = option("--plot-period", metavar="PERIOD", help="Draw the map of this period alone.")
readings = file("--readings", help="Measured flows, by edge id, by end nodes or at points.")
flow_nodes = file(
    "--nodes", help="A table of nodes, with any of x, y, boundary, supply, demand and supply_error."
)
class_nodes = file(
    "--nodes", help="A table of the nodes' attributes. With x and y, it gives a map."
)
features = file("--features", help="A matrix with a row per node number: npy, npz, mtx or CSV.")
class_shares = option(
    "--class-shares",
    callback=_shares,
    metavar="A=0.9,B=0.1",
    help="The classes' shares among all nodes, if known. One may be left out.",
)
boundary = selection("--boundary", "Nodes where flow may enter or leave the network.")
nonnegative = option(
    "--nonnegative/--signed",
    default=None,
    help="Whether rows are one-way links, whose flows can't be negative. Inferred if left out.",
)
seed = option("--seed", default=0, metavar="N", help="For the methods that draw random numbers.")
parameters = option(
    "--set",
    "parameters",
    multiple=True,
    callback=_settings,
    metavar="NAME=VALUE",
    help="A parameter of the method. May be repeated.",
)
