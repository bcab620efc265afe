"""Networks as matrices: SciPy and Matrix Market."""

import io
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.io import mminfo, mmread

from graphfill.errors import InputError
from graphfill.io.edge_lists import assemble
from graphfill.io.files import File, reading_as
from graphfill.io.limits import MAX_EDGES, MAX_NODES, check_count
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions
from graphfill.io.tables.table import Table
from graphfill.support.arrays import Ints
from graphfill.support.sorting import sort_in_place

# SciPy would read a decimal comma as the end of the number.
_NO_PART_OF_A_NUMBER = re.compile(rb"\0|,(?=\d)")


def from_matrix(matrix: Any, options: ReadOptions, name: str, first_id: int = 0) -> Network:
    """Each stored entry (i, j) is an edge from i to j, with its value as the flow or the weight.

    A symmetric matrix is an undirected graph, whose values are weights; an antisymmetric one holds
    signed flows. Both give one edge per pair. A matrix of ones holds no flows.
    """
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind == "c":
        raise InputError(
            f"{name} must be a square matrix of real numbers, with a row and a column per node, "
            f"but has shape {matrix.shape} and type {matrix.dtype}."
        )
    check_count(name, matrix.shape[0], "nodes", MAX_NODES)
    entries = sparse.coo_array(matrix, dtype=float)
    tail, head, value = entries.row, entries.col, entries.data
    is_symmetric, is_antisymmetric = _symmetries(entries)
    if is_symmetric or is_antisymmetric:
        upper = np.flatnonzero(tail <= head)
        tail, head, value = tail.take(upper), head.take(upper), value.take(upper)
    holds_flows = np.isnan(value).any() or not (is_symmetric or np.all(value == 1))
    if holds_flows and options.flow_column is None:
        options = replace(options, flow_column="value")
    needs_values = options.weighted or options.flow_column or np.any(value != 1)
    frame = pd.DataFrame({"value": value} if needs_values else {}, index=range(value.size))
    table = Table.of(name, frame, "entry", first_id)
    node_ids = pd.RangeIndex(first_id, first_id + matrix.shape[0])
    network = assemble(table, options, tail.astype(np.int64), head.astype(np.int64), node_ids)
    return replace(network, n_numbered=len(node_ids))


def _symmetries(entries: sparse.coo_array) -> tuple[bool, bool]:
    """Whether every (i, j) is stored with (j, i): at the same value, and at the opposite one."""
    if (entries.data == 1).all():  # Sorting the places is much quicker than transposing.
        rows, columns = entries.coords
        return np.array_equal(_sorted_places(rows, columns), _sorted_places(columns, rows)), False
    matrix, transpose = entries.tocsr(), entries.T.tocsr()
    same = np.array_equal(matrix.indptr, transpose.indptr) and np.array_equal(
        matrix.indices, transpose.indices
    )
    return (
        same and np.array_equal(matrix.data, transpose.data, equal_nan=True),
        same and np.array_equal(matrix.data, -transpose.data, equal_nan=True),
    )


def _sorted_places(rows: Ints, columns: Ints) -> Ints:
    places = np.left_shift(rows, 32, dtype=np.int64)
    places |= columns
    if (places[1:] < places[:-1]).any():
        sort_in_place(places)
    return places


def read_matrix_market(file: File, options: ReadOptions) -> Network:
    return from_matrix(market_matrix(file, square=True), options, file.name, first_id=1)


def market_matrix(file: File, *, square: bool) -> Any:
    """SciPy's parser crashes on a null byte, and on a dense matrix with no room for its values."""
    comments = re.match(rb"(\s*%.*\n)*+", file.data)
    if fault := _NO_PART_OF_A_NUMBER.search(file.data, comments.end() if comments else 0):
        line = file.data.count(b"\n", 0, fault.start()) + 1
        raise InputError(f"{file.name}, line {line}: a number can't hold {fault[0].decode()!r}.")
    with reading_as(file.name, "Matrix Market"):
        # Network Repository starts its files with a single %.
        data = b"%%" + file.data.strip().lstrip(b"%") + b"\n"
        n_rows, n_columns, n_entries, *_, symmetry = mminfo(io.BytesIO(data))
        if n_rows != n_columns and (square or symmetry != "general"):
            raise InputError(
                f"{file.name} must be a square matrix, with a row and a column per node, "
                f"but has shape {n_rows, n_columns}."
            )
        if min(n_rows, n_columns) < (2 if symmetry == "skew-symmetric" else 1):
            raise InputError(f"{file.name} has no {'edges' if square else 'rows'}: it is empty.")
        check_count(file.name, n_rows, "nodes", MAX_NODES)
        check_count(file.name, n_entries, "entries", MAX_EDGES)
        if n_entries > len(data):
            raise InputError(f"{file.name} declares {n_entries:,} entries, but is too short.")
        return mmread(io.BytesIO(data))
