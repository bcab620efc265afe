"""The small flow that carries a given supply through a graph."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from graphfill.flows.incidence import gradient
from graphfill.graph import Graph
from graphfill.linalg.factor import Factor
from graphfill.linalg.solver import Solver, centred, grounding
from graphfill.support.arrays import Floats, Mask

# Below this ridge, BBᵀ + λ²I is too near to singular to be solved as it stands.
TINY_RIDGE = 1e-3
# A diagonal entry that holds a potential at 0, to within round-off.
PINNED = 1e30


def route(
    graph: Graph,
    supply: Floats,
    ridges: Iterable[float],
    make_solver: Callable[[Graph, Floats, Floats], Factor | Solver] = Solver,
    boundary: Mask | None = None,
) -> Iterator[Floats]:
    """For each ridge λ ≥ 0, the f that minimises ‖Bf − supply‖² + λ²‖f‖².

    That is f = Bᵀy, with (BBᵀ + λ²I) y = supply. The rows of `boundary` nodes are left out of B.
    """
    weight = np.ones(graph.n_edges)
    pinned = np.zeros(graph.n_nodes) if boundary is None else PINNED * boundary
    solver = None
    for ridge in ridges:
        diagonal = pinned + ridge**2
        if ridge < TINY_RIDGE:
            floating = (np.bincount(graph.component, pinned) == 0)[graph.component]
            ground = floating * grounding(graph.component)
            diagonal += ground
        if solver is None:
            solver = make_solver(graph, weight, diagonal)
        else:
            solver.refactor(weight, diagonal)
        if ridge < TINY_RIDGE:
            yield gradient(graph, _ungrounded_potential(solver, supply, floating, ground))
        else:
            yield gradient(graph, solver.solve(supply))


def _ungrounded_potential(
    solver: Factor | Solver, supply: Floats, floating: Mask, ground: Floats
) -> Floats:
    """y up to a constant on each floating component, from a solver whose matrix has `ground` added.

    A component's mean supply only adds such a constant, of size 1/λ², so it is left out. By
    Sherman and Morrison's formula, the ground is undone by subtracting the multiple of the
    response to a uniform supply that brings the grounded node to 0.
    """
    component = solver.graph.component
    potential = solver.solve(np.where(floating, centred(supply, component), supply))
    response = solver.solve(floating.astype(float))
    roots, multiple = np.flatnonzero(ground), np.zeros(supply.size)
    multiple[component[roots]] = potential[roots] / response[roots]
    return potential - multiple[component] * response
