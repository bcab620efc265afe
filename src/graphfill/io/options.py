"""The reading options that Python, the command line and the config share."""

# ruff: noqa: RUF009

from dataclasses import dataclass, field, fields
from inspect import cleandoc
from typing import Any, Literal, TypeAlias

import numpy as np

from graphfill.errors import InputError
from graphfill.support.validation import checked

# A column's name, or its position counted from 1.
Column: TypeAlias = int | str
# A value that stands for "none".
Code: TypeAlias = int | float | str
Format: TypeAlias = Literal[
    "table",
    "excel",
    "parquet",
    "konect",
    "mtx",
    "npz",
    "npy",
    "gml",
    "graphml",
    "tntp",
    "epanet",
    "matpower",
    "geojson",
    "gis",
    "lastfm-songs",
    "lastfm-artists",
    "movielens",
]


def _option(description: str, default: Any = None) -> Any:
    return field(default=default, metadata={"description": description})


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read a network and the files joined to it. What is left out is inferred.

    Each field is a keyword of the public functions, as in `impute_flows(path, flow_column="aadt")`.
    A column is given by its name, or by its position counted from 1.
    """

    format: Format | None = _option("Format of the network's file.")
    member: str | None = _option("File to read, in an archive that holds several.")
    sheet: str | None = _option("Sheet of a workbook, or layer of a GeoPackage.")
    values_sheet: str | None = _option("Sheet of the readings or labels, if not that one.")
    encoding: str | None = _option("Encoding of text files that are not in UTF-8 or UTF-16.")
    header: bool | None = _option("Whether tables start with a row of column names.")
    decimal: Literal[".", ","] | None = _option("Decimal mark, where 1,234 is ambiguous.")
    day_first: bool | None = _option("Whether 01/02/2024 is in February, where that is ambiguous.")
    missing: tuple[Code, ...] | None = _option("Values that mean none, among readings or labels.")
    crs: str | None = _option("Coordinate system of files that state none, such as EPSG:2263.")

    source_column: Column | None = _option("Column of the nodes where edges start.")
    target_column: Column | None = _option("Column of the nodes where edges end.")
    id_column: Column | None = _option("Column of edge ids.")
    flow_column: Column | None = _option("Column of measured flows.")
    time_column: Column | tuple[Column, ...] | None = _option(
        "Column of each reading's time, or several, such as a date's and an hour's."
    )
    period_columns: tuple[Column, ...] = _option("Columns of flows, one per period.", ())
    error_column: Column | None = _option("Column of each reading's standard deviation.")
    capacity_column: Column | None = _option("Column of the flow that each edge is rated for.")
    prior_column: Column | None = _option("Column of a model's own flows, for Auto to correct.")
    site_column: Column | None = _option("Column of the counting site that gave each reading.")
    direction_column: Column | None = _option("Column of the heading of counts given as points.")
    attributes: tuple[Column, ...] | None = _option("Columns that Auto may learn from.")
    categories: tuple[Column, ...] | None = _option("Attributes whose numbers are mere codes.")
    weight_column: Column | None = _option("Column of edge weights; implies weighted.")
    node_column: Column | None = _option("Column of node ids, among labels or in a node table.")
    node_values: Literal["demand", "supply", "pressure"] | None = _option(
        "What a node table with a column per period, or per node, holds: demand, supply, pressure."
    )
    label_column: Column | None = _option("Column, or node attribute, of classes.")

    weighted: bool = _option("Use edge weights in classification.", False)
    directed: bool | None = _option("Whether classification may use the direction of edges.")
    two_way: bool = _option("Each count is the sum of a road's two directions.", False)
    net: bool = _option("Merge all links between two nodes into one, with the net flow.", False)
    drop_zones: bool = _option("Leave out zone centroids and their connectors.", False)
    ignore_flows: bool = _option("Ignore the flows in the network's own file.", False)
    add_absent_times: bool = _option("Estimate the times that a regular series skips.", False)
    hour: float | None = _option("Hour on an EPANET model's clock at which the meters were read.")
    join_distance: float | None = _option("Metres by which a line may fall short of another.")
    snap_distance: float | None = _option("Metres that a count's point may lie from its line.")
    split_lines: bool = _option("Give a row per stretch between junctions, not per line.", False)

    def __post_init__(self) -> None:
        if self.crs is not None:
            object.__setattr__(self, "crs", _coordinate_system(self.crs))
        object.__setattr__(self, "period_columns", _several(self.period_columns))
        for name in ("attributes", "categories", "missing"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, _several(getattr(self, name)))
        for option in fields(ReadOptions):
            value = checked(getattr(self, option.name), option.type, f"The option {option.name}")
            object.__setattr__(self, option.name, value)
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(
                f"The option encoding can't be {self.encoding!r}. Give a name such as windows-1250."
            ) from None
        for name in ("join_distance", "snap_distance"):
            if not 0 <= (getattr(self, name) or 0) < np.inf:
                raise InputError(f"The option {name} is a length, not {getattr(self, name)}.")
        if self.hour is not None and not 0 <= self.hour < 1e9:
            raise InputError(f"The hour counts from 0, at midnight of the first day: {self.hour}.")

    @property
    def time_columns(self) -> tuple[Column, ...]:
        """On the command line, commas separate them."""
        chosen = self.time_column
        return _several(map(str.strip, chosen.split(",")) if isinstance(chosen, str) else chosen)

    @property
    def counts_columns(self) -> bool:
        """Whether some column is chosen by position, so that none may be added or dropped."""
        chosen = [value for name, value in vars(self).items() if name.endswith("_column")]
        chosen += [*self.period_columns, *(self.attributes or ()), *self.time_columns]
        chosen += self.categories or ()
        return any(str(column).isdecimal() for column in chosen)


def _several(columns: Any) -> tuple[Column, ...]:
    is_list = np.iterable(columns) and not isinstance(columns, str)
    return tuple(column for column in (columns if is_list else [columns]) if column is not None)


def _coordinate_system(given: Any) -> str:
    from pyproj import CRS, exceptions

    try:
        return CRS.from_user_input(given).to_string()
    except exceptions.CRSError:
        raise InputError(
            f"The option crs can't be {given!r}. Give a code such as EPSG:2263, or well-known text."
        ) from None


DEFAULTS = ReadOptions()
# `help` and the manual explain each option in the words of the command line's --help.
ReadOptions.__doc__ = f"{cleandoc(ReadOptions.__doc__ or '')}\n\nAttributes:\n" + "".join(
    f"    {each.name}: {each.metadata['description']}\n" for each in fields(ReadOptions)
)


def how_to_set(option: str) -> str:
    """Name an option as Python and the config spell it, and as the command line does."""
    return f"the option {option} (--{option.replace('_', '-')})"
