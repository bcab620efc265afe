"""What `features=` may be: a matrix or a table, in a file or in memory."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.features import as_matrix, nodes_of_rows
from graphfill.io.formats.detection import read_features_file
from graphfill.io.ids import spelled
from graphfill.io.joins.keys import (
    column_of_ids,
    counts_rows,
    holds_ids,
    key_notes,
    may_be_row_numbers,
    n_named,
)
from graphfill.io.joins.node_rows import NodeRows, join_node_rows
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.sources import is_path
from graphfill.io.tables import names
from graphfill.io.tables.numbers import BadNumberError, parse_numbers
from graphfill.io.tables.table import NAMELESS_FIRST, Table
from graphfill.support.arrays import Ints, Matrix


def join_features(
    network: Network, source: Any, listed: NodeRows | None, options: ReadOptions
) -> tuple[Network, NodeRows | tuple[Matrix, Ints]]:
    """The rows of a table, or a matrix and each of its rows' node. `listed` is the node table."""
    name, options = "The matrix of features", replace(options, sheet=None, header=None)
    if is_path(source):
        name, source = str(source), read_features_file(Path(source).expanduser(), options)
    if isinstance(source, dict):
        source = pd.Series(list(source.values()), pd.Index(list(source), tupleize_cols=False))
    if isinstance(source, pd.Series | pd.DataFrame):
        source = replace(_table(pd.DataFrame(source)), decimal=options.decimal)
    if isinstance(source, Table):
        network, rows = _join_table(network, source, listed, options)
        return network, rows if options.missing else _as_matrix_if_nameless(rows)
    matrix = as_matrix(source, name)
    numbered, node = nodes_of_rows(network, matrix.shape[0], name, listed)
    if isinstance(matrix, np.ndarray) and matrix.size:
        first = pd.Series(matrix[:, 0])
        if holds_ids(network.node_ids, first) and not spelled(first).equals(
            spelled(numbered.node_ids[node])
        ):
            raise InputError(
                f"{name}: its first column holds the node ids, but not in the order of the rows' "
                f"nodes. Sort it by that column, or give it as a table with {how_to_set('nodes')}."
            )
    return numbered, (matrix, node)


def _table(frame: pd.DataFrame) -> Table:
    """The index becomes a first column without a name, as it does in a CSV file."""
    table = Table.of("The table of features", frame.rename(columns=str))
    if NAMELESS_FIRST not in table.columns:
        index = pd.DataFrame({NAMELESS_FIRST: frame.index.to_flat_index()})
        table = replace(table, frame=pd.concat([index, table.frame], axis="columns"))
    return table


def _join_table(
    network: Network, table: Table, listed: NodeRows | None, options: ReadOptions
) -> tuple[Network, NodeRows]:
    """A table that names its nodes is a node table. The rows of another go by number."""
    if not table.has_header:
        table = _with_numbers_as_names(table)
    key = _key(network, table, options)
    if not all(column.isdecimal() for column in table.columns if column != NAMELESS_FIRST):
        network = network.noting(*key_notes(table, key, options))
    if key is None:
        network, node = nodes_of_rows(network, len(table), table.name, listed)
        return network.noting(*table.notes), NodeRows(table, node)
    return join_node_rows(network, table, replace(options, node_column=key))


def _as_matrix_if_nameless(rows: NodeRows) -> NodeRows | tuple[Matrix, Ints]:
    """Columns of numbers that are called 0, 1, 2 are those of a matrix."""
    table = rows.table
    columns = [column for column in table.columns if column not in (rows.key, NAMELESS_FIRST)]
    kinds = set(table.frame.dtypes[columns])
    if not all(map(str.isdecimal, columns)) or not columns:
        return rows
    if all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in kinds):
        return as_matrix(table.frame[columns], table.name), rows.node
    if all(isinstance(kind, pd.StringDtype) for kind in kinds):
        cells = pd.concat([cells for _, cells in table.frame[columns].items()], ignore_index=True)
        with suppress(BadNumberError):
            values = parse_numbers(cells, table.decimal, table.semicolons)
            return as_matrix(values.reshape(len(columns), -1).T, table.name), rows.node
    return rows


def _with_numbers_as_names(table: Table) -> Table:
    """pandas saves a matrix below the header 0, 1, 2."""
    numbers = spelled(pd.RangeIndex(len(table.columns)))
    frame = table.frame.set_axis(numbers, axis="columns")
    if len(numbers) > 1 and spelled(frame.iloc[0]).equals(numbers):
        frame = frame.iloc[1:]
    return replace(table, frame=frame, has_header=True)


def _key(network: Network, table: Table, options: ReadOptions) -> str | None:
    if isinstance(options.node_column, str) and options.node_column in table.columns:
        return options.node_column
    for column in table.columns:
        if names.plain(column) in names.NODE and n_named(network.node_ids, table.frame[column]):
            return column
    first = next((column for column in table.columns if column != NAMELESS_FIRST), None)
    if first is not None and holds_ids(network.node_ids, table.frame[first]):
        return first
    index = table.frame.get(NAMELESS_FIRST)
    if index is not None and not may_be_row_numbers(index):
        return NAMELESS_FIRST
    if key := column_of_ids(table, network.node_ids, table.columns) or table.named(names.ONLY_NODE):
        return key
    return None if index is None or counts_rows(index) else NAMELESS_FIRST
