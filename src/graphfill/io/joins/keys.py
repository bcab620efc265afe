"""Find the column that says which node or edge a row of a joined table is about."""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphfill.io.ids import ABSENT, positions, spelled
from graphfill.io.options import ReadOptions
from graphfill.io.tables import names
from graphfill.io.tables.table import NAMELESS_FIRST, Table

_KEYS = frozenset(names.NODE + names.EDGE_ID + names.SOURCE)
_VALUES = frozenset().union(
    names.LABEL, names.FLOW, names.X, names.Y, names.BOUNDARY, names.SUPPLY, names.DEMAND
)
_COLUMNS_SEARCHED = 3


def n_named(ids: pd.Index, cells: pd.Series | pd.Index) -> int:
    """How many different `ids` the cells name."""
    found = positions(ids, cells)
    return np.unique(found[found != ABSENT]).size


def without_row_numbers(table: Table, ids: pd.Index, options: ReadOptions) -> Table:
    """Drop a first column without a name, which is a DataFrame's index, unless it holds the keys.

    Row numbers can't be told from ids that are numbers, but keys are followed by values, and
    name more ids than any column beside them. Above a logger's times, the header names the ids.
    """
    if not table.has_header or len(table.columns) < 2 or table.columns[0] != NAMELESS_FIRST:
        return table
    index, rest = table.frame.iloc[:, 0], table.frame.iloc[:, 1:]
    chosen = table.lookup(options.label_column), table.lookup(options.flow_column)
    rivals = [column for column in rest if column not in chosen and not _holds_values(column)]
    is_text = not spelled(index.head(100)).str.isdecimal().all()
    if is_text or rest.shape[1] == 1 or rest.columns[0] not in rivals:
        named = {column: n_named(ids, rest[column]) for column in rivals}
        has_key = any(count and names.plain(column) in _KEYS for column, count in named.items())
        is_log = is_text and n_named(ids, rest.columns.map(names.without_unit))
        if not has_key and (is_log or n_named(ids, index) > max(named.values(), default=0)):
            return table
    return replace(table, frame=rest)


def without_node_row_numbers(table: Table, ids: pd.Index, options: ReadOptions) -> Table:
    """As `without_row_numbers`, where whole numbers such as ages may look like the nodes' ids."""
    if not table.has_header or len(table.columns) < 2 or table.columns[0] != NAMELESS_FIRST:
        return table
    index, rest = table.frame.iloc[:, 0], table.frame.iloc[:, 1:]
    label = table.lookup(options.label_column)
    free = [column for column in rest if column != label and not _holds_values(column)]
    usual = (column for column in free if names.plain(column) in names.NODE)
    if table.lookup(options.node_column) or any(n_named(ids, rest[column]) for column in usual):
        return replace(table, frame=rest)
    n_by_index = n_named(ids, index)
    if rest.shape[1] > 1 and free[:1] == [rest.columns[0]]:
        # A file's row numbers that name no node are no keys, whatever stands beside them.
        is_beaten = not n_by_index or is_key_column(rest, ids, n_by_index)
    else:
        is_beaten = not n_by_index or any(
            n_named(ids, rest[column]) >= n_by_index for column in free[:_COLUMNS_SEARCHED]
        )
    return replace(table, frame=rest) if is_beaten else table


def is_key_column(frame: pd.DataFrame, ids: pd.Index, n_expected: int | None = None) -> bool:
    """Whether the first column tells the rows apart, and names about as many ids as it could."""
    cells = spelled(frame.iloc[:, 0])
    n_distinct = cells.nunique()
    if n_distinct < 0.9 * len(frame):
        n_rows = len(frame.iloc[:, :_COLUMNS_SEARCHED].astype(str).drop_duplicates())
        if n_distinct < 0.9 * n_rows or frame.shape[1] == 1:
            return False
    return 2 * n_named(ids, cells) >= min(n_distinct, n_expected or len(ids))


def _holds_values(column: str) -> bool:
    return names.plain(column) in _VALUES or names.is_period(column)


def node_column(table: Table, ids: pd.Index, taken: str | None = None) -> str | None:
    """The likeliest column by name and place. Of the columns id and name, the graph's own."""
    free = [column for column in table.columns if column != taken]
    usual = [column for name in names.NODE for column in free if names.plain(column) == name]
    likely = list(dict.fromkeys(usual + free[:1]))
    if len(likely) > 1:
        likely.sort(key=lambda column: not n_named(ids, table.frame[column]))
    return likely[0] if likely else None
