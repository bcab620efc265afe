"""What a node table says of each node at each time, in whichever layout."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.ids import ABSENT, positions
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.tables import names
from graphfill.io.tables.table import NAMELESS_FIRST, MissingColumnError, Table
from graphfill.io.times.periods import Periods
from graphfill.io.times.tables import as_written, chosen_times, time_columns
from graphfill.support.arrays import Ints

_QUANTITY = "supply|injection|demand|pressure|head|level|angle"
_IN_HEADER = re.compile(rf"({_QUANTITY})[ _.:-]+(.+)|(.+?)[ _.:-]+({_QUANTITY})", re.IGNORECASE)
_IN_FILE_NAME = re.compile(r"demand|suppl|injection|pressure", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class NodeSeries:
    """Row r of `table` is about `node[r]` in period `period[r]` of `times`.

    Attributes:
        unit: That of the network's flows, before readings may have changed it.
    """

    table: Table
    node: Ints
    period: Ints
    times: Periods
    unit: str | None = None


def as_long(table: Table, node_ids: pd.Index, options: ReadOptions) -> Table:
    """A column per node, or per period, becomes a row per node and time. Other tables stay."""
    if not table.has_header:
        return table
    parts = {column: _quantity_and_rest(table, column) for column in table.columns}
    rests = pd.Index([rest for _, rest in parts.values()], dtype="str")
    first = table.columns[0]
    times = time_columns(table, named_time(table, options), ())
    if first == NAMELESS_FIRST and np.all(positions(node_ids, table.frame[first]) == ABSENT):
        times = times or [first]
    is_node = positions(node_ids, rests) != ABSENT
    if first in times and not table.named(names.NODE) and is_node.any():
        columns = [c for c in table.columns if c not in times]
        long = _stacked(table, {c: parts[c] for c in columns}, "node", options)
        return replace(long, frame=long.frame.rename(columns={NAMELESS_FIRST: "time"}))

    periods = {c: part for c, part in list(parts.items())[1:] if names.is_period(part[1])}
    if stated := {column: part for column, part in periods.items() if part[0]}:
        periods = stated
    elif len(periods) < len(parts) - 1 and not _quantity(table, options):
        return table  # Beside coordinates, say, the columns 2019 and 2020 may hold anything.
    return _stacked(table, periods, "time", options) if len(periods) > 1 and not times else table


def named_time(table: Table, options: ReadOptions) -> list[str]:
    """The readings' columns of times may be the node table's too, but not by their position."""
    with suppress(MissingColumnError):
        if not any(str(column).isdecimal() for column in options.time_columns):
            return chosen_times(table, options)
    return []


def _quantity_and_rest(table: Table, column: str) -> tuple[str, str]:
    """Split a header such as "Demand 08:00 (L/s)" into "demand (L/s)" and "08:00"."""
    header = as_written(table, column)
    if not (match := _IN_HEADER.fullmatch(names.without_unit(header))):
        return "", names.without_unit(header)
    unit = f" ({unit})" if (unit := names.unit_in(header)) else ""
    return (match[1] or match[4]).lower() + unit, match[2] or match[3]


def _quantity(table: Table, options: ReadOptions) -> str | None:
    """What the cells of a wide table hold, by the user's word or the file's name."""
    words = {word.lower() for word in _IN_FILE_NAME.findall(re.split(r"[/\\]", table.name)[-1])}
    return options.node_values or (
        words.pop().replace("suppl", "supply") if len(words) == 1 else None
    )


def _stacked(
    table: Table, columns: dict[str, tuple[str, str]], key: str, options: ReadOptions
) -> Table:
    """Each of `columns` holds some quantity for one value of the new column `key`."""
    usual, notes = _quantity(table, options), table.notes
    if not all(quantity for quantity, _ in columns.values()):
        if usual is None:
            raise InputError(
                f"{table.name} has a column per {key}, but does not say of what. "
                f"Set {how_to_set('node_values')} to demand or supply."
            )
        notes += (f"{table.name}: took the column for each {key} as {usual}.",)
    headers = pd.DataFrame(columns.values(), list(columns), ["quantity", "key"])
    headers["quantity"] = headers["quantity"].replace("", usual)
    headers["pass"] = headers.groupby(["quantity", "key"]).cumcount()
    block = headers.groupby(["key", "pass"], sort=False).ngroup().to_numpy()
    n_blocks, n_rows = block.max() + 1, len(table)

    long = table.frame.drop(columns=list(columns)).iloc[np.tile(np.arange(n_rows), n_blocks)]
    long[key] = headers["key"].groupby(block).first().array.repeat(n_rows)
    for quantity in headers["quantity"].unique():
        values = np.full((n_blocks, n_rows), np.nan)
        is_its = (headers["quantity"] == quantity).to_numpy()
        values[block[is_its]] = [table.numbers(column) for column in headers.index[is_its]]
        long[quantity] = values.ravel()
    return replace(table, frame=long, stored_numbers=frozenset(), notes=notes)
