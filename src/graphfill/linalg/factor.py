"""Sparse LDLᵀ of A = B diag(weight) Bᵀ + diag(diagonal), with B a graph's incidence matrix."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import qdldl
from scipy import sparse

from graphfill.graph import Graph
from graphfill.linalg.triangular import invert_on_pattern, pick_entries, substitute
from graphfill.support.arrays import Floats, Ints

# From this many right-hand sides, one pass over the factor beats a pass for each.
BLOCK_WIDTH = 8


class Triangle(NamedTuple):
    """The arrays of (I + L) D (I + L)ᵀ, as the kernels take them."""

    starts: Ints
    rows: Ints
    values: Floats
    pivots: Floats


class Factor:
    """A factorisation of A, which must be positive definite or quasi-definite.

    `weight` has an entry per edge and `diagonal` one per node. An edge of weight 0 keeps its place
    in the pattern, so its weight can change later and its resistance is known. The cost is not
    checked here: ask `fill.can_factor` first.
    """

    def __init__(self, graph: Graph, weight: Floats, diagonal: Floats) -> None:
        self.graph = graph
        self._pattern = _upper_pattern(graph)
        self._qdldl = qdldl.Solver(self._upper_triangle(weight, diagonal), upper=True)

    def refactor(self, weight: Floats, diagonal: Floats) -> None:
        """Factor new values in place, keeping the ordering."""
        self._qdldl.update(self._upper_triangle(weight, diagonal), upper=True)
        vars(self).pop("_unpacked", None)

    @cached_property
    def _unpacked(self) -> tuple[Triangle, Ints]:
        lower, pivots, order = self._qdldl.factors()
        position = np.empty(order.size, np.int64)
        position[order] = np.arange(order.size)
        # Unsigned rows spare the kernels a test for negative indices.
        starts, rows = lower.indptr.astype(np.int64), lower.indices.astype(np.uint32)
        return Triangle(starts, rows, lower.data, pivots), position

    @property
    def triangle(self) -> Triangle:
        return self._unpacked[0]

    @property
    def position(self) -> Ints:
        """Each node's column in `triangle`."""
        return self._unpacked[1]

    def solve(self, rhs: Floats) -> Floats:
        """A⁻¹ rhs, for a shape of (n_nodes,) or (n_nodes, k)."""
        columns = rhs.reshape(len(rhs), -1)
        solution = np.empty(columns.shape)
        if columns.shape[1] >= BLOCK_WIDTH:
            solution[self.position] = columns
            substitute(*self.triangle, solution)
            return solution[self.position].reshape(rhs.shape)
        for side, column in enumerate(columns.T):
            solution[:, side] = self._qdldl.solve(np.ascontiguousarray(column))
        return solution.reshape(rhs.shape)

    def log_determinant(self) -> float:
        """log |det A|."""
        return float(np.log(np.abs(self.triangle.pivots)).sum())

    def selected_inverse(self) -> tuple[Floats, Floats]:
        """A⁻¹[v, v] for each node, and A⁻¹[tail, head] for each edge."""
        triangle, position = self._unpacked
        diagonal, below = invert_on_pattern(*triangle)
        ends = position[self.graph.tail], position[self.graph.head]
        across = pick_entries(triangle.starts, triangle.rows, diagonal, below, *ends)
        return diagonal[position], across

    def resistances(self) -> Floats:
        """bᵀA⁻¹b for each column b of B."""
        return edge_resistances(self.graph, *self.selected_inverse())

    def _upper_triangle(self, weight: Floats, diagonal: Floats) -> sparse.csc_matrix:
        """The upper triangle of A, on a pattern that depends on the graph alone."""
        starts, rows, slot = self._pattern
        n, tail, head = self.graph.n_nodes, self.graph.tail, self.graph.head
        weight = np.where(tail == head, 0.0, weight)
        total = diagonal + np.bincount(tail, weight, n) + np.bincount(head, weight, n)
        values = np.bincount(slot, np.concatenate([-weight, total]))
        return sparse.csc_matrix((values, rows, starts), shape=(n, n))


def edge_resistances(graph: Graph, own: Floats, across: Floats) -> Floats:
    """bᵀZb for each edge, from Z's diagonal and its entries between the edges' ends."""
    return own[graph.tail] + own[graph.head] - 2 * across


def _upper_pattern(graph: Graph) -> tuple[Ints, Ints, Ints]:
    """Column starts and rows, and the entry that each edge, then each node, adds to."""
    n = graph.n_nodes
    nodes = np.arange(n)
    row = np.concatenate([np.minimum(graph.tail, graph.head), nodes])
    column = np.concatenate([np.maximum(graph.tail, graph.head), nodes])
    keys, slot = np.unique(column * n + row, return_inverse=True)
    starts = np.concatenate([[0], slot[graph.n_edges :] + 1])  # The diagonal ends each column.
    return starts.astype(np.int32), (keys % n).astype(np.int32), slot
