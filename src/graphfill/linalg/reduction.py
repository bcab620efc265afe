"""Exact elimination of leaves and chains, which causes no fill and leaves a smaller core."""

import math

import numpy as np

from graphfill.graph import Graph
from graphfill.support.arrays import Floats, Ints
from graphfill.support.jit import kernel


class Reduction:
    """B diag(weight) Bᵀ + diag(diagonal), less every node that has, or comes to have, two edges
    or fewer. What is left has the same form, with `core`, `weight` and `diagonal`.
    """

    def __init__(self, graph: Graph, weight: Floats, diagonal: Floats) -> None:
        present = np.flatnonzero((weight != 0) & (graph.tail != graph.head))
        tail = graph.tail[present].astype(np.int64, copy=False)
        head = graph.head[present].astype(np.int64, copy=False)
        weight = weight[present].astype(np.float64, copy=False)
        diagonal = diagonal.astype(np.float64)
        degree, self._nodes, self._shares = _eliminate(tail, head, weight, diagonal)

        self._core_nodes = np.flatnonzero(degree > 0)
        number = np.empty(graph.n_nodes, np.int64)
        number[self._core_nodes] = np.arange(self._core_nodes.size)
        left = np.flatnonzero(tail != head)
        self.core = Graph(self._core_nodes.size, number[tail[left]], number[head[left]])
        self.weight, self.diagonal = weight[left], diagonal[self._core_nodes]

    def restrict(self, rhs: Floats) -> tuple[Floats, Floats]:
        """The core's right-hand side, and the partial result that `extend` completes."""
        partial = rhs.astype(np.float64)
        _forward(self._nodes, self._shares, partial)
        return partial[self._core_nodes], partial

    def extend(self, core_solution: Floats, partial: Floats) -> Floats:
        partial[self._core_nodes] = core_solution
        _backward(self._nodes, self._shares, partial)
        return partial


@kernel
def _tally(tallies: Ints, node: int, edge: int, sign: int) -> None:
    tallies[node, 0] += sign
    tallies[node, 1] += sign * edge
    tallies[node, 2] += sign * edge * edge


@kernel
def _eliminate(
    tail: Ints, head: Ints, weight: Floats, diagonal: Floats
) -> tuple[Ints, Ints, Floats]:
    """Reduce the arguments in place; a removed edge becomes a loop.

    Returns the degrees left, and for each step (node, neighbour, neighbour) and (1/pivot, share,
    share). In place of adjacency lists a node keeps the count, the sum and the sum of squares of
    its edges' numbers, which identify them once at most two are left. Pivots are sums of positive
    terms, so no digits cancel.
    """
    n = diagonal.size
    tallies = np.zeros((n, 3), np.int64)
    for edge in range(tail.size):
        _tally(tallies, tail[edge], edge, 1)
        _tally(tallies, head[edge], edge, 1)
    nodes, shares = np.empty((n, 3), np.int64), np.empty((n, 3))
    n_queued = 0
    for node in range(n):
        nodes[n_queued, 0] = node
        n_queued += int(tallies[node, 0] <= 2)

    step = 0
    while step < n_queued:
        node = nodes[step, 0]
        degree, total = tallies[node, 0], tallies[node, 1]
        gap = int(math.sqrt(2 * tallies[node, 2] - total * total) + 0.5)
        edge, other = (total + gap) >> 1, (total - gap) >> 1
        near, far, near_weight, far_weight = node, node, 0.0, 0.0
        if degree > 0:
            near, near_weight = tail[edge] + head[edge] - node, weight[edge]
        if degree > 1:
            far, far_weight = tail[other] + head[other] - node, weight[other]
            tail[other] = head[other]
        inverse = 1.0 / (diagonal[node] + near_weight + far_weight)
        nodes[step, 1], nodes[step, 2] = near, far
        shares[step, 0] = inverse
        shares[step, 1], shares[step, 2] = near_weight * inverse, far_weight * inverse
        diagonal[near] += shares[step, 1] * diagonal[node]
        diagonal[far] += shares[step, 2] * diagonal[node]
        tallies[node, 0] = 0
        step += 1

        if degree == 2 and near != far:  # Two edges in series become one.
            tail[edge], head[edge], weight[edge] = near, far, near_weight * far_weight * inverse
            _tally(tallies, far, other, -1)
            _tally(tallies, far, edge, 1)
        elif degree > 0:
            was_queued = tallies[near, 0] <= 2
            tail[edge] = head[edge]
            _tally(tallies, near, edge, -1)
            if degree == 2:
                _tally(tallies, near, other, -1)
            if tallies[near, 0] <= 2 and not was_queued:
                nodes[n_queued, 0] = near
                n_queued += 1
    return tallies[:, 0], nodes[:step], shares[:step]


@kernel
def _forward(nodes: Ints, shares: Floats, vector: Floats) -> None:
    for step in range(len(nodes)):
        value = vector[nodes[step, 0]]
        vector[nodes[step, 1]] += shares[step, 1] * value
        vector[nodes[step, 2]] += shares[step, 2] * value


@kernel
def _backward(nodes: Ints, shares: Floats, vector: Floats) -> None:
    for step in range(len(nodes) - 1, -1, -1):
        vector[nodes[step, 0]] = (
            shares[step, 0] * vector[nodes[step, 0]]
            + shares[step, 1] * vector[nodes[step, 1]]
            + shares[step, 2] * vector[nodes[step, 2]]
        )
