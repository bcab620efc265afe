"""Solve A x = rhs for A = B diag(weight) Bᵀ + diag(diagonal), by the route that suits the graph.

Weights and diagonal are non-negative, and A is positive definite: wherever edges of positive
weight join a set of nodes, one of those nodes has a positive diagonal.
"""

import numpy as np

from graphfill.graph import Graph
from graphfill.linalg.factor import Factor
from graphfill.linalg.fill import can_factor
from graphfill.linalg.incomplete import IncompleteCholesky
from graphfill.linalg.reduction import Reduction
from graphfill.linalg.sampled import SampledCholesky
from graphfill.support.arrays import Floats, Ints

# A core this small is factored at once, however it fills in.
SMALL_CORE = 100
# About what factoring a planar core costs, so that trying CG first at most doubles the time.
TRIAL_ITERATIONS = 250


class Solver:
    """Eliminates leaves and chains, then tries conjugate gradients on the core.

    If they are slow the core is factored: exactly, or by sampling where that would fill in.
    """

    def __init__(
        self, graph: Graph, weight: Floats, diagonal: Floats, *, tolerance: float = 1e-10
    ) -> None:
        self.graph = graph
        self.tolerance = tolerance
        self.refactor(weight, diagonal)

    def refactor(self, weight: Floats, diagonal: Floats) -> None:
        """Take new values on the same graph."""
        self._reduction = reduction = Reduction(self.graph, weight, diagonal)
        self._system = reduction.core, reduction.weight, reduction.diagonal
        self._route: IncompleteCholesky | Factor | SampledCholesky
        if 0 < reduction.core.n_nodes <= SMALL_CORE:
            self._route = Factor(*self._system)
        else:
            self._route = IncompleteCholesky(*self._system)

    def solve(self, rhs: Floats) -> Floats:
        """A⁻¹ rhs, for a shape of (n_nodes,) or (n_nodes, k)."""
        if rhs.ndim == 2:
            return np.column_stack([self.solve(column) for column in rhs.T])
        core_rhs, partial = self._reduction.restrict(rhs)
        unit = np.abs(core_rhs).max(initial=0.0) or 1.0  # Keeps squared norms within range.
        return self._reduction.extend(unit * self._solve_core(core_rhs / unit), partial)

    def _solve_core(self, rhs: Floats) -> Floats:
        if isinstance(self._route, IncompleteCholesky):
            solution = self._route.try_solve(rhs, self.tolerance, TRIAL_ITERATIONS)
            if solution is not None:
                return solution
            if can_factor(self._reduction.core):
                self._route = Factor(*self._system)
            else:
                self._route = SampledCholesky(*self._system, self.tolerance)
        return self._route.solve(rhs)


def reusable_solver(graph: Graph, weight: Floats, diagonal: Floats) -> Factor | Solver:
    """For many solves on one graph: a factorisation, unless it would fill in."""
    return (Factor if can_factor(graph) else Solver)(graph, weight, diagonal)


def grounding(component: Ints) -> Floats:
    """A diagonal of 1 at each component's first node, which makes a Laplacian definite.

    It changes no potential difference for a right-hand side that sums to 0 on each component.
    """
    diagonal = np.zeros(component.size)
    diagonal[np.unique(component, return_index=True)[1]] = 1.0
    return diagonal


def centred(values: Floats, component: Ints) -> Floats:
    """`values` less each component's mean: their projection on the range of the Laplacian."""
    return values - (np.bincount(component, values) / np.bincount(component))[component]
