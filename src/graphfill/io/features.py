"""A matrix with a row for each node number, and which node each of its rows is about."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphfill.errors import InputError
from graphfill.io.ids import ABSENT, positions, spell
from graphfill.io.joins.node_rows import NodeRows, with_more_nodes
from graphfill.io.limits import MAX_NODES, check_count
from graphfill.io.network import Network
from graphfill.io.options import how_to_set
from graphfill.support.arrays import Ints, Matrix

_HOW_TO_NAME_ROWS = (
    f"Say which node each row is about: give {how_to_set('nodes')} a table of the ids in the rows' "
    "order, or make the features a table with a column node."
)


def as_matrix(source: Any, name: str) -> Matrix:
    """Floats, with NaN for a gap. A sparse matrix stays sparse, and floats are not copied."""
    if "sparse" in str(getattr(source, "layout", "")):  # A tensor of PyTorch's.
        entries = source.to_sparse_coo().coalesce()
        at = tuple(np.asarray(entries.indices()))
        source = sparse.coo_array((np.asarray(entries.values()), at), shape=tuple(source.shape))
    try:
        if np.ma.is_masked(source):
            source = source.astype(float).filled(np.nan)
        matrix = source if sparse.issparse(source) else np.asarray(source)
        matrix = matrix.astype(float) if matrix.dtype == object else matrix
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a matrix of numbers: {error}.") from None
    if matrix.dtype.kind not in "biuf" or matrix.ndim not in (1, 2):
        raise InputError(
            f"{name} must be a matrix of numbers with a row for each node, but has shape "
            f"{matrix.shape} and type {matrix.dtype}. Text belongs in {how_to_set('nodes')}."
        )
    check_count(name, matrix.shape[0], "rows", MAX_NODES)
    matrix = matrix.reshape(-1, 1) if matrix.ndim == 1 else matrix
    dtype = np.float64 if np.result_type(matrix.dtype, np.float32).itemsize > 4 else np.float32
    if not sparse.issparse(matrix):
        return finite(matrix.astype(dtype, copy=False))
    matrix = sparse.csr_array(matrix, dtype=dtype)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return sparse.csr_array((finite(matrix.data), matrix.indices, matrix.indptr), matrix.shape)


def finite(values: Any) -> Any:
    """An infinity, as a division by zero leaves it, is a gap."""
    infinite = np.isinf(values)
    return np.where(infinite, np.nan, values) if infinite.any() else values


def by_node(matrix: Matrix, node: Ints, n_nodes: int) -> Matrix:
    """Row r moved to `node[r]`. A node without a row has gaps, or zeros if the matrix is sparse."""
    if node.size == n_nodes and np.array_equal(node, np.arange(n_nodes)):
        return matrix
    if isinstance(matrix, np.ndarray):
        moved = np.full((n_nodes, matrix.shape[1]), np.nan, matrix.dtype)
        moved[node] = matrix
        return moved
    row = np.full(n_nodes, node.size)
    row[node] = np.arange(node.size)
    empty = sparse.csr_array((1, matrix.shape[1]), dtype=matrix.dtype)
    return sparse.vstack([matrix, empty], format="csr")[row]


def side_by_side(blocks: Sequence[Matrix]) -> Matrix | None:
    blocks = [block for block in blocks if block.shape[1]]
    if len(blocks) < 2:
        return blocks[0] if blocks else None
    if any(map(sparse.issparse, blocks)):
        return sparse.hstack(list(map(sparse.csr_array, blocks)), format="csr")
    return np.hstack(blocks)


def nodes_of_rows(
    network: Network, n_rows: int, name: str, listed: NodeRows | None
) -> tuple[Network, Ints]:
    """The node of each row: by its number, or else as in a node table of that length.

    The order in which an edge list mentions its nodes never counts. Rows for numbers that no edge
    has add nodes.
    """
    if listed is not None and listed.node.size != n_rows:
        listed = None
    try:
        numbered, node = _by_number(network, n_rows, name)
    except InputError:
        if listed is None:
            raise
        return network.noting(f"{name}: rows are in the order of {listed.table.name}."), listed.node
    if listed is not None and (differs := node != listed.node).any():
        row = differs.argmax()
        one, other = (spell(numbered.node_ids[each[row]]) for each in (node, listed.node))
        raise InputError(
            f"{name}: row {row} may be about the node {one!r}, by its number, or about {other!r}, "
            f"as in {listed.table.name}. Sort that table by node, and the rows likewise."
        )
    return numbered, node


def _by_number(network: Network, n_rows: int, name: str) -> tuple[Network, Ints]:
    ids = network.node_ids
    row = positions(pd.RangeIndex(n_rows + 1), ids)
    if network.n_numbered not in (None, n_rows):
        raise InputError(
            f"{name} has {n_rows:,} rows, but {network.name} has {network.n_numbered:,} nodes. "
            f"{_HOW_TO_NAME_ROWS}"
        )
    from_zero, from_one = np.any(row == 0), np.any(row == n_rows)
    if np.any(row == ABSENT) or (from_zero and from_one):
        stray = ids[np.argmax(row == ABSENT) if np.any(row == ABSENT) else row.argmax()]
        raise InputError(
            f"{name} has {n_rows:,} rows, one for each node number from 0, but the node "
            f"{spell(stray)!r} is not among those. {_HOW_TO_NAME_ROWS}"
        )
    if not (from_zero or from_one):
        raise InputError(
            f"{name} has {n_rows:,} rows, and the nodes of {network.name} run from {row.min():,} "
            f"to {row.max():,}, so the first row may be node 0 or node 1. {_HOW_TO_NAME_ROWS}"
        )
    first = int(from_one)
    node = np.full(n_rows, ABSENT)
    node[row - first] = np.arange(len(ids))
    if first or not np.array_equal(row, np.arange(len(ids))):
        network = network.noting(f"{name}: the first row is the node {first}, and so on by number.")
    if (absent := np.flatnonzero(node == ABSENT)).size:
        node[absent] = len(ids) + np.arange(absent.size)
        network = with_more_nodes(network, pd.Index(absent + first), name)
    return network, node
