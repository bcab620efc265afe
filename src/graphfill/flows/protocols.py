"""The flow paper's preparation, as steps on a problem: no zones, and one edge per pair of nodes.

Each step also returns, for each edge that is left, the first of the old edges behind it.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from graphfill.flows.incidence import among
from graphfill.graph import Graph, pair_keys
from graphfill.problems import FlowProblem, Readings
from graphfill.support.arrays import Floats, Ints, Mask

_PER_NODE = ("boundary", "named_boundary", "supply", "supply_error")
_PER_EDGE = ("two_way", "closed", "capacity", "resistance", "travel_cost", "prior")


def netted(problem: FlowProblem) -> tuple[FlowProblem, Ints]:
    """Drop loops, and merge the links between two nodes into one that carries their net flow.

    Edges point from the lower node number to the higher, and are sorted by those. A net flow is
    measured only if all of its links are.
    """
    graph = problem.graph
    links = np.flatnonzero(graph.tail != graph.head)
    keys = pair_keys(graph.tail[links], graph.head[links], graph.n_nodes)
    low, high = np.divmod(keys, graph.n_nodes)
    _, first, edge = np.unique(keys, return_index=True, return_inverse=True)
    sign = np.where(graph.tail[links] == low, 1.0, -1.0)

    def total(values: Any, factor: Any = 1.0) -> Any:
        return None if values is None else np.bincount(edge, values[links] * factor)

    def by_period(values: Floats, factor: Any = 1.0) -> Floats:
        return np.array([total(row, factor) for row in np.atleast_2d(values)])

    cheapest = resistance = None
    if problem.travel_cost is not None:
        cheapest = np.full(first.size, np.nan)
        np.fmin.at(cheapest, edge, problem.travel_cost[links])
    if problem.resistance is not None:
        exponent = problem.resistance_exponent
        with np.errstate(divide="ignore"):
            resistance = total(problem.resistance ** (-1 / exponent)) ** -exponent
    closed = total(~problem.shut) == 0
    flow = np.where(closed, np.nan, by_period(problem.flow, sign))
    net = replace(
        problem,
        graph=Graph(graph.n_nodes, low[first], high[first], total(graph.weight)),
        readings=Readings.of(flow, np.sqrt(by_period(problem.reading_error**2))),
        counts=False,
        two_way=None,
        closed=None if problem.closed is None else closed,
        capacity=total(problem.capacity),
        resistance=resistance,
        travel_cost=cheapest,
        prior=None if problem.physics else total(problem.prior, sign),
        physics=None,
        attributes={name: values[links[first]] for name, values in problem.attributes.items()},
    )
    return net, links[first]


def without_zones(problem: FlowProblem, centroids: Mask) -> tuple[FlowProblem, Ints]:
    """Remove centroids and their connectors. Flow then enters and leaves where those ended."""
    graph, nodes = problem.graph, ~centroids
    kept = nodes[graph.tail] & nodes[graph.head]
    boundary = np.zeros(nodes.size, bool) if problem.boundary is None else problem.boundary.copy()
    boundary[graph.tail[~kept]] = boundary[graph.head[~kept]] = True
    known = vars(problem) | {"boundary": boundary}
    facts: dict[str, Any] = {
        name: known[name][..., mask]
        for names, mask in ((_PER_NODE, nodes), (_PER_EDGE, kept))
        for name in names
        if known[name] is not None
    }
    edge_number = np.cumsum(kept) - 1
    readings = problem.readings[kept[problem.readings.edge]]
    rest = replace(
        problem,
        graph=among(graph, nodes, kept),
        readings=replace(readings, edge=edge_number[readings.edge]),
        attributes={name: values[kept] for name, values in problem.attributes.items()},
        coordinates=None if problem.coordinates is None else problem.coordinates[nodes],
        **facts,
    )
    return rest, np.flatnonzero(kept)
