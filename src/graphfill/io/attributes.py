"""What the other columns of a table say of its edges."""

from collections.abc import Collection, Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.ids import as_seen, spelled
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.tables import names
from graphfill.io.tables.numbers import NOT_MEASURED
from graphfill.io.tables.table import NAMELESS_FIRST, Table
from graphfill.problems import UNKNOWN, FlowProblem
from graphfill.support.arrays import Attribute, Floats, Ints

# Ids say nothing of an edge, and the rest are readings or were computed from them.
_NO_ATTRIBUTES = frozenset(
    (*names.EDGE_ID, *names.ROW_ID, *names.FLOW, *names.ERROR, *names.RESULT, *names.UNIT)
)


def read_attributes(
    table: Table, options: ReadOptions, taken: Collection[str | None]
) -> dict[str, Attribute]:
    """The columns that `attributes` names, or else all that can describe an edge."""
    if options.attributes is None:
        chosen = [
            column
            for column in table.columns
            if column not in (*taken, NAMELESS_FIRST) and names.plain(column) not in _NO_ATTRIBUTES
        ]
    else:
        chosen = [table.require(column, "attributes") for column in options.attributes]
        if clash := next((column for column in chosen if column in taken), None):
            raise InputError(
                f"{table.name}: the column {clash!r} holds ids or flows, so it can't be among "
                f"{how_to_set('attributes')}."
            )
    coded = [table.require(column, "categories") for column in options.categories or ()]
    return {
        column: categories(table.frame[column]) if column in coded else _values(table, column)
        for column in chosen
        if _holds_scalars(table, column)
    }


def categories(cells: pd.Series) -> Ints:
    """A code for each text, in sorted order and whatever its letter case; `UNKNOWN` for a gap."""
    codes, texts = pd.factorize(spelled(cells))
    texts = as_seen(texts).str.normalize("NFKC").str.casefold()
    merged = pd.factorize(texts.where(~texts.isin(NOT_MEASURED)), sort=True)[0]
    return np.append(merged, UNKNOWN)[codes]


def travel_time(attributes: Mapping[str, Attribute]) -> Floats | None:
    """Length over speed, if the attributes have both."""
    length, speed = _numbers_named(attributes, names.LENGTH, names.SPEED)
    if length is None or speed is None or not (stated := speed > 0).any():
        return None
    return np.where(length >= 0, length, np.nan) / np.where(stated, speed, np.median(speed[stated]))


def node_positions(problem: FlowProblem) -> Floats | None:
    """Where attributes place the edges, each node lies at the mean of those that meet there."""
    x, y = _numbers_named(problem.attributes, names.X, names.Y)
    if x is None or y is None:
        return None
    meets, placed = abs(problem.graph.incidence), ~np.isnan(x + y)
    totals = meets @ np.where(placed, [x, y, np.ones(x.size)], 0.0).T
    return totals[:, :2] / np.where(totals[:, 2:] > 0, totals[:, 2:], np.nan)


def _numbers_named(
    attributes: Mapping[str, Attribute], *spellings: tuple[str, ...]
) -> list[Floats | None]:
    numbers = {names.plain(n): v for n, v in attributes.items() if v.dtype.kind == "f"}
    return [next((numbers[n] for n in usual if n in numbers), None) for usual in spellings]


def _holds_scalars(table: Table, column: str) -> bool:
    """Shapes and arrays are no attributes. Lists are: OSMnx gives one to a merged street."""
    cells = table.frame[column]
    if cells.dtype != object or (first := cells.first_valid_index()) is None:
        return names.plain(column) not in names.SHAPE
    return bool(pd.api.types.is_scalar(cells[first])) or isinstance(cells[first], list)


def _values(table: Table, column: str) -> Attribute:
    cells = table.frame[column]
    if not isinstance(cells.dtype, pd.CategoricalDtype):
        with suppress(InputError):
            return table.numbers(column, unbounded=True)
    return categories(cells)
