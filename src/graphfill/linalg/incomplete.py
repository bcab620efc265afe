"""Conjugate gradients with an incomplete factor, for A = B diag(weight) Bᵀ + diag(diagonal)."""

import numpy as np

from graphfill.graph import Graph
from graphfill.support.arrays import Floats, Ints
from graphfill.support.jit import kernel, vector_kernel

# The share of the dropped fill that goes to the diagonal, as in modified incomplete Cholesky.
COMPENSATION = 0.8


class IncompleteCholesky:
    """CG with a preconditioner that keeps A's off-diagonal entries and changes only its pivots.

    Set-up is one pass over the edges. By Eisenstat's trick, an iteration costs no more than one
    without a preconditioner. The graph must have no loops.
    """

    def __init__(self, graph: Graph, weight: Floats, diagonal: Floats) -> None:
        factor = _factor_incompletely(graph.tail, graph.head, weight, diagonal)
        self._scale, self._system = factor[0], factor[1:]

    def try_solve(self, rhs: Floats, tolerance: float, max_iterations: int) -> Floats | None:
        """The solution, or None if the preconditioned residual did not fall by `tolerance`."""
        solution, converged = _iterate(*self._system, self._scale * rhs, tolerance, max_iterations)
        return self._scale * solution if converged else None


@kernel
def _factor_incompletely(
    tail: Ints, head: Ints, weight: Floats, diagonal: Floats
) -> tuple[Floats, Ints, Ints, Floats, Floats]:
    """Find the scaling S with S A S = (I − N) + (I − N)ᵀ + diag(excess), N strictly lower.

    Returns S, then N as (column, row, value) sorted by column, then the excess.
    """
    n, m = diagonal.size, tail.size
    total, ends = diagonal.copy(), np.zeros(n + 1, np.int64)
    for edge in range(m):
        total[tail[edge]] += weight[edge]
        total[head[edge]] += weight[edge]
        ends[min(tail[edge], head[edge]) + 1] += 1
    for node in range(n):
        ends[node + 1] += ends[node]
    low, high, value = np.empty(m, np.uint32), np.empty(m, np.uint32), np.empty(m)
    onward = np.zeros(n)
    for edge in range(m):
        node = min(tail[edge], head[edge])
        entry = ends[node]
        low[entry], high[entry], value[entry] = node, max(tail[edge], head[edge]), weight[edge]
        onward[node] += weight[edge]
        ends[node] += 1

    pivots = total.copy()
    for entry in range(m):
        lost = value[entry] + COMPENSATION * (onward[low[entry]] - value[entry])
        pivots[high[entry]] -= value[entry] * lost / pivots[low[entry]]
    scale = np.empty(n)
    for node in range(n):
        pivot = max(pivots[node], 1e-3 * total[node])
        scale[node], total[node] = pivot**-0.5, total[node] / pivot - 2.0
    for entry in range(m):
        value[entry] *= scale[low[entry]] * scale[high[entry]]
    return scale, low, high, value, total  # type: ignore[return-value]


@vector_kernel
def sweep(source: Ints, target: Ints, value: Floats, vector: Floats) -> None:
    """Triangular substitution over a flat list of entries, which has no branch to mispredict."""
    for entry in range(value.size):
        vector[target[entry]] += value[entry] * vector[source[entry]]


@vector_kernel
def _iterate(
    low: Ints,
    high: Ints,
    value: Floats,
    excess: Floats,
    residual: Floats,
    tolerance: float,
    max_iterations: int,
) -> tuple[Floats, bool]:
    """CG on (I − N)⁻¹ S A S (I − N)⁻ᵀ. Overwrites `residual`, which starts as S · rhs."""
    n = residual.size
    sweep(low, high, value, residual)
    solution, direction, back, image = np.zeros(n), np.zeros(n), np.empty(n), np.empty(n)
    norm = 0.0
    for node in range(n):
        norm += residual[node] * residual[node]
    goal, momentum = tolerance * tolerance * norm, 0.0
    for _ in range(max_iterations):
        if norm <= goal:
            break
        for node in range(n):
            direction[node] = back[node] = residual[node] + momentum * direction[node]
        sweep(high[::-1], low[::-1], value[::-1], back)
        for node in range(n):
            image[node] = direction[node] + excess[node] * back[node]
        sweep(low, high, value, image)
        curvature = 0.0
        for node in range(n):
            curvature += direction[node] * (back[node] + image[node])
        step, previous, norm = norm / curvature, norm, 0.0
        for node in range(n):
            solution[node] += step * back[node]
            residual[node] -= step * (back[node] + image[node])
            norm += residual[node] * residual[node]
        momentum = norm / previous
    return solution, norm <= goal
