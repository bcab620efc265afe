"""Find the column that says which node or edge a row of a joined table is about."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from graphfill.io.ids import ABSENT, positions, spelled
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.tables import names
from graphfill.io.tables.table import NAMELESS_FIRST, Table

_KEYS = frozenset(names.NODE + names.EDGE_ID + names.SOURCE)
_VALUES = frozenset().union(
    names.LABEL, names.FLOW, names.X, names.Y, names.BOUNDARY, names.SUPPLY, names.DEMAND
)
_COLUMNS_SEARCHED = 3
_CELLS_SAMPLED = 100
# With fewer rows, a column of numbers may name the nodes by chance.
_MANY_ROWS = 10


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
    is_text = not may_be_row_numbers(index)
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
    """The likeliest column by name, cells and place. Of id and name, the graph's own."""
    free = [column for column in table.columns if column != taken]
    usual = [column for name in names.NODE for column in free if names.plain(column) == name]
    if not usual and len(free) < 2:
        return free[0] if free else None
    if found := next((column for column in usual if n_named(ids, table.frame[column])), None):
        return found
    first, cells = free[0], table.frame[free[0]]
    n_by_first = n_named(ids, cells)
    is_index = first == NAMELESS_FIRST and may_be_row_numbers(cells)
    if table.has_header and (is_index or not holds_ids(ids, cells)):
        found = column_of_ids(table, ids, free[1:])
        if found and (is_index or n_named(ids, table.frame[found]) > n_by_first):
            return found
        if is_index and (found := table.named(names.ONLY_NODE, [taken])):
            return found
    return first if n_by_first or not usual else usual[0]


def column_of_ids(table: Table, ids: pd.Index, columns: Sequence[str]) -> str | None:
    """A column whose cells name a node each. Without a name such as user_id, it must fit well."""
    n_possible = min(len(table), len(ids))
    n_needed, n_needed_if_named = 0.9 * n_possible, n_possible / 2
    if NAMELESS_FIRST in table.columns:
        index = table.frame[NAMELESS_FIRST]
        if n_named(ids, index) == len(ids):
            n_needed = len(ids)
            if len(table) == len(ids):  # Or else a row_id from 1 would shift every row.
                n_needed_if_named = len(ids) - 1
        elif not counts_rows(index):  # Then a few distinct ages must not outrank it.
            n_needed = max(n_needed, len(ids) / 2)
    fits = {}
    for column in columns:
        if column == NAMELESS_FIRST or column.isdecimal() or _holds_values(column):
            continue
        if _may_be_ids(cells := table.frame[column]) and _is_near(ids, cells):
            count, is_named = n_named(ids, cells), names.is_key(column)
            if (
                is_named
                and count > n_needed_if_named
                and spelled(cells).nunique() > 0.9 * len(cells)
            ):
                fits[column] = count, True
            elif count >= n_needed and (len(table) >= _MANY_ROWS or count == len(ids)):
                fits[column] = count, False
    return max(fits, key=fits.__getitem__, default=None)


def holds_ids(ids: pd.Index, cells: pd.Series) -> bool:
    """Whether cells that all differ name most nodes, or most of them name one."""
    if not _may_be_ids(cells) or not spelled(cells).is_unique:
        return False
    if len(cells) < _MANY_ROWS and spelled(cells).str.fullmatch(r"[\d.]+").all():
        return False
    return n_named(ids, cells) > 0.9 * min(len(cells), len(ids))


def _may_be_ids(cells: pd.Series) -> bool:
    """A first look at a few cells, since a table may have thousands of columns."""
    if isinstance(cells.dtype, pd.SparseDtype):
        return False
    sample = np.asarray(cells.array[:_CELLS_SAMPLED]).tolist()
    if not pd.api.types.is_hashable(tuple(sample)) or len(set(sample)) < 0.9 * len(sample):
        return False
    return cells.dtype.kind != "f" or all(pd.isna(cell) or cell % 1 == 0 for cell in sample)


def _is_near(ids: pd.Index, cells: pd.Series) -> bool:
    """Whether a sample from all over the column names any node."""
    sample = spelled(cells.iloc[:: len(cells) // _CELLS_SAMPLED + 1])
    # Fractions in a file are text, and looking them up would take a pass over all the ids.
    return not sample.str.fullmatch(r"-?\d*[.,]\d*[1-9].*").any() and n_named(ids, sample) > 0


def may_be_row_numbers(cells: pd.Series) -> bool:
    """Whether the first cells are whole numbers, in any order."""
    return bool(spelled(cells.head(_CELLS_SAMPLED)).str.isdecimal().all())


def counts_rows(cells: pd.Series) -> bool:
    return bool(spelled(cells).equals(spelled(pd.RangeIndex(len(cells)))))


def key_notes(table: Table, key: str | None, options: ReadOptions) -> list[str]:
    """How the rows found their nodes, unless a column's name or its place says so."""
    if not table.has_header or key == (table.lookup(options.node_column) or ""):
        return []
    if key is None or (key == NAMELESS_FIRST and counts_rows(table.frame[key])):
        return [
            f"{table.name} has no column of node ids, so its rows are matched by position. If a "
            f"column holds the ids, name it with {how_to_set('node_column')}."
        ]
    if key == table.columns[0] or names.plain(key) in names.NODE:
        return []
    return [f"{table.name}: the node ids are the column {key!r}."]
