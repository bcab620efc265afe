"""The small flow that carries a given supply through a graph."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from graphfill.arrays import Floats
from graphfill.flows.incidence import gradient, n_components
from graphfill.graph import Graph
from graphfill.linalg.factor import Factor
from graphfill.linalg.solver import Solver, centred, grounding

# Below this ridge, BBᵀ + λ²I is too near to singular to be solved as it stands.
TINY_RIDGE = 1e-3


def route(
    graph: Graph,
    supply: Floats,
    ridges: Iterable[float],
    make_solver: Callable[[Graph, Floats, Floats], Factor | Solver] = Solver,
) -> Iterator[Floats]:
    """For each ridge λ ≥ 0, the f that minimises ‖Bf − supply‖² + λ²‖f‖².

    That is f = Bᵀy, with (BBᵀ + λ²I) y = supply.
    """
    weight = np.ones(graph.n_edges)
    solver = None
    for ridge in ridges:
        diagonal = np.full(graph.n_nodes, float(ridge) ** 2)
        if ridge < TINY_RIDGE:
            ground = grounding(graph.component)
            diagonal += ground
        if solver is None:
            solver = make_solver(graph, weight, diagonal)
        else:
            solver.refactor(weight, diagonal)
        if ridge < TINY_RIDGE:
            yield gradient(graph, _ungrounded_potential(solver, supply, ground))
        else:
            yield gradient(graph, solver.solve(supply))


def _ungrounded_potential(solver: Factor | Solver, supply: Floats, ground: Floats) -> Floats:
    """y up to a constant on each component, from a solver whose matrix has `ground` added.

    A component's mean supply only adds such a constant, of size 1/λ², so it is left out. By
    Sherman and Morrison's formula, the ground is undone by subtracting the multiple of the
    response to a uniform supply that brings the grounded node to 0.
    """
    component, count = solver.graph.component, n_components(solver.graph)
    potential = solver.solve(centred(supply, component))
    response = solver.solve(np.ones(supply.size))
    multiple = np.bincount(component, ground * potential, count)
    multiple /= np.bincount(component, ground * response, count)
    return potential - multiple[component] * response
