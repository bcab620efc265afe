"""Sparse LDLᵀ of A = B diag(weight) Bᵀ + diag(diagonal), with B a graph's incidence matrix."""

from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np
import qdldl
from scipy import sparse

from graphfill.graph import Graph
from graphfill.linalg.fronts import Fronts, factor_fronts, find_fronts, invert_fronts
from graphfill.linalg.triangular import substitute, substitute_one
from graphfill.support.arrays import Floats, Ints

# From this many right-hand sides, one pass over the factor beats a pass for each.
BLOCK_WIDTH = 8
# From this many edges, fronts refactor so much faster than QDLDL that compiling them pays.
MANY_EDGES = 30_000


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
        matrix = self._upper_triangle(weight, diagonal)
        if graph.n_edges >= MANY_EDGES:
            del self._pattern
        self._qdldl = qdldl.Solver(matrix, upper=True)

    def refactor(self, weight: Floats, diagonal: Floats) -> None:
        """Factor new values, keeping the ordering."""
        if self._qdldl is not None and self.graph.n_edges < MANY_EDGES:
            self._qdldl.update(self._upper_triangle(weight, diagonal), upper=True)
            vars(self).pop("_unpacked", None)
            return
        fronts, (starts, rows), position = self._fronts, self.triangle[:2], self.position
        del self._unpacked  # Frees the old values first.
        triangle = Triangle(starts, rows, np.empty(rows.size), np.empty(position.size))
        triangle.pivots[position] = diagonal
        factor_fronts(fronts, *triangle, weight[fronts.edges].astype(float, copy=False))
        self._unpacked = triangle, position

    def fork(self) -> "Factor":
        """A copy that can be refactored while this one is in use."""
        fronts, twin = self._fronts, copy(self)
        twin._fronts, twin._qdldl = fronts, None
        return twin

    @cached_property
    def _fronts(self) -> Fronts:
        ends = self.position[self.graph.tail], self.position[self.graph.head]
        return find_fronts(*self.triangle[:2], *ends)

    @cached_property
    def _unpacked(self) -> tuple[Triangle, Ints]:
        lower, pivots, order = self._qdldl.factors()
        position = np.empty(order.size, np.int64)
        position[order] = np.arange(order.size)
        if self.graph.n_edges >= MANY_EDGES:
            self._qdldl = None  # It holds a copy of the factor.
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
            solution[:, side] = self._solve_one(column)
        return solution.reshape(rhs.shape)

    def _solve_one(self, rhs: Floats) -> Floats:
        if self._qdldl is not None:
            return self._qdldl.solve(np.ascontiguousarray(rhs))
        solution = np.empty(rhs.size)
        solution[self.position] = rhs
        substitute_one(*self.triangle, solution)
        return solution[self.position]

    def log_determinant(self) -> float:
        """log |det A|."""
        return float(np.log(np.abs(self.triangle.pivots)).sum())

    def selected_inverse(self) -> tuple[Floats, Floats]:
        """A⁻¹[v, v] for each node, and A⁻¹[tail, head] for each edge."""
        diagonal, by_column = np.empty(self.graph.n_nodes), np.empty(self.graph.n_edges)
        invert_fronts(self._fronts, *self.triangle, diagonal, by_column)
        across = np.empty_like(by_column)
        across[self._fronts.edges] = by_column
        return diagonal[self.position], across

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
    pattern = sparse.csr_array((np.ones(row.size, bool), (column, row)), shape=(n, n))
    pattern.data = np.arange(pattern.nnz)
    return pattern.indptr.astype(np.int32), pattern.indices.astype(np.int32), pattern[column, row]
