"""Conjugate gradients with a sampled Cholesky factor, for A = B diag(weight) Bᵀ + diag(diagonal).

Eliminating a node joins its neighbours in a clique. Here a random tree with the same expectation
takes the clique's place (Gao, Kyng and Spielman's approximate Cholesky), so the graph never gains
edges, and the iterations hardly depend on its shape or on the spread of its weights.
"""

import heapq

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from graphfill.errors import ConvergenceError
from graphfill.graph import Graph
from graphfill.linalg.incomplete import sweep
from graphfill.support.arrays import Floats, Ints
from graphfill.support.jit import kernel

MAX_ITERATIONS = 1000


class SampledCholesky:
    """For systems that are ill-conditioned and also fill in. The graph must have no loops."""

    def __init__(self, graph: Graph, weight: Floats, diagonal: Floats, tolerance: float) -> None:
        self._incidence = sparse.csr_array(graph.incidence)
        self._weight, self._diagonal, self._tolerance = weight, diagonal, tolerance
        ends = np.column_stack([graph.head, graph.tail]).ravel().astype(np.int64)
        draws = np.random.default_rng(0).random(ends.size + 1)
        factor = _factor_by_sampling(ends, weight.copy(), diagonal.copy(), draws)
        self._columns, self._rows, self._shares, self._pivots = factor

    def solve(self, rhs: Floats) -> Floats:
        matrix, inverse = (
            LinearOperator((rhs.size, rhs.size), product, dtype=float)
            for product in (self._multiply, self._precondition)
        )
        solution, failed = cg(matrix, rhs, rtol=self._tolerance, maxiter=MAX_ITERATIONS, M=inverse)
        if failed:
            raise ConvergenceError(
                f"Conjugate gradients on {rhs.size:,} nodes did not reach a relative residual of "
                f"{self._tolerance:g} in {MAX_ITERATIONS:,} iterations."
            )
        return solution

    def _multiply(self, vector: Floats) -> Floats:
        flow = self._weight * (vector @ self._incidence)
        return self._incidence @ flow + self._diagonal * vector

    def _precondition(self, residual: Floats) -> Floats:
        vector = residual.copy()
        sweep(self._columns, self._rows, self._shares, vector)
        vector /= self._pivots
        sweep(self._rows[::-1], self._columns[::-1], self._shares[::-1], vector)
        return vector


@kernel
def _factor_by_sampling(
    target: Ints, weight: Floats, diagonal: Floats, draws: Floats
) -> tuple[Ints, Ints, Floats, Floats]:
    """Eliminate nodes of low degree first. Returns −L as (column, row, value), and the pivots.

    Edge e is the arcs 2e and 2e + 1, each leading to its `target` and kept in a linked list at
    the other's. An edge of weight 0 is gone. The first three arguments are overwritten.
    """
    n = diagonal.size
    first, following = np.full(n, -1, np.int64), np.empty(target.size, np.int64)
    degree = np.zeros(n, np.int64)
    for arc in range(target.size):
        node = target[arc ^ 1]
        following[arc], first[node] = first[node], arc
        degree[node] += 1
    heap = [degree[node] * n + node for node in range(n)]
    heapq.heapify(heap)
    arc_to, visitor = np.empty(n, np.int64), np.full(n, -1, np.int64)
    cumulative = np.empty(n)
    columns, rows, shares = [0], [0], [0.0]  # An entry without effect fixes the lists' types.
    while heap:
        key, node = divmod(heapq.heappop(heap), n)
        if degree[node] > key:
            heapq.heappush(heap, degree[node] * n + node)
            continue

        star = []
        arc = first[node]
        while arc >= 0:
            neighbour = target[arc]
            if weight[arc >> 1] > 0 and visitor[neighbour] == node:  # Parallel edges merge.
                weight[arc_to[neighbour] >> 1] += weight[arc >> 1]
                weight[arc >> 1] = 0.0
                degree[neighbour] -= 1
            elif weight[arc >> 1] > 0:
                visitor[neighbour], arc_to[neighbour] = node, arc
                star.append((0.0, neighbour))
            arc = following[arc]
        for place, (_, neighbour) in enumerate(star):
            star[place] = (weight[arc_to[neighbour] >> 1], neighbour)
        heapq.heapify(star)
        star = [heapq.heappop(star) for _ in range(len(star))]  # Quicker to compile than a sort.

        total = 0.0
        for place, (strength, _) in enumerate(star):
            total += strength
            cumulative[place] = total
        pivot = diagonal[node] + total
        for place, (strength, neighbour) in enumerate(star):
            columns.append(node)
            rows.append(neighbour)
            shares.append(strength / pivot)
            diagonal[neighbour] += diagonal[node] * strength / pivot
            arc, heavier = arc_to[neighbour], total - cumulative[place]
            weight[arc >> 1] = strength * heavier / pivot
            if place == len(star) - 1:
                degree[neighbour] -= 1
                break
            # The edge now leads to one of the heavier neighbours, drawn by weight.
            point = cumulative[place] + draws[len(rows) % draws.size] * heavier
            later = np.searchsorted(cumulative[place + 1 : len(star) - 1], point)
            partner = star[place + 1 + later][1]
            target[arc ^ 1] = partner
            following[arc], first[partner] = first[partner], arc
            degree[partner] += 1
        diagonal[node] = pivot
    return np.array(columns), np.array(rows), np.array(shares), diagonal
