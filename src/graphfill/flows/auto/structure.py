"""What a graph's shape says about its edges, whatever their order or direction."""

import numpy as np

from graphfill.arrays import Floats, Ints, Mask
from graphfill.flows.auto.resistance import local_inverse
from graphfill.flows.auto.routes import shortest_routes
from graphfill.graph import Graph
from graphfill.linalg.factor import Factor
from graphfill.memo import remembered

FINGERPRINT_RADIUS = 12


def neighbour_counts(graph: Graph) -> Ints:
    """Distinct neighbours of each node. A dead end has one."""
    return np.diff(graph.adjacency.indptr)


@remembered
def fingerprints(graph: Graph) -> Ints:
    """A hash of each node's surroundings (Weisfeiler-Leman), to break ties without node numbers."""
    adjacency = graph.adjacency
    colour = np.ones(graph.n_nodes, np.uint64)
    for _ in range(FINGERPRINT_RADIUS):
        running = np.zeros(adjacency.nnz + 1, np.uint64)
        np.cumsum(colour[adjacency.indices], out=running[1:])
        colour = np.diff(running[adjacency.indptr]) + colour * np.uint64(0x9E3779B97F4A7C15)
        colour = (colour ^ (colour >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
        colour ^= colour >> np.uint64(29)
    return (colour >> np.uint64(2)).astype(np.int64)


def edge_features(
    graph: Graph, terminals: Mask, cost: Floats | None, *, directed: bool, exact: bool
) -> dict[str, Floats]:
    """Standardised logarithms of the quantities that tend to set how much an edge carries.

    routes: the share of shortest routes among the `terminals` that use it.
    centrality: how close its ends are to the terminals.
    currents: the mean square of its current, when each node injects a random one.
    freedom: how little conservation alone restrains it; low along chains and on bridges.
    busier_end, quieter_end: the degrees of its ends.
    """
    degree = neighbour_counts(graph)
    ends = np.sort(np.log(degree[np.stack([graph.tail, graph.head])]), axis=0)
    if cost is None:  # Each junction on the way is a delay.
        cost = 1.0 * (degree[graph.tail] + degree[graph.head])
    load, closeness = shortest_routes(graph, terminals, fingerprints(graph), cost, directed=directed)
    leaks = [np.full(graph.n_nodes, 1e-3), np.full(graph.n_nodes, 2e-3)]
    leaks.append(np.where(degree == 1, 1.0, 0.01))
    tight, loose, open_ended = (_resistances(graph, leak, exact) for leak in leaks)
    features = {
        "routes": np.log(load / (load.mean() or 1.0) + 0.05),
        "centrality": 3 * np.log((closeness[graph.tail] + closeness[graph.head]) / closeness.mean() + 0.05),
        # The slope of bᵀ(L + tI)⁻¹b is −‖(L + tI)⁻¹b‖².
        "currents": np.log(np.maximum(tight - loose, 1e-9)),
        "freedom": np.log(1 - open_ended),
        "busier_end": ends[1],
        "quieter_end": ends[0],
    }
    return {name: standardised(values) for name, values in features.items()}


def standardised(values: Floats) -> Floats:
    """Centred and scaled, but a feature that hardly varies is not blown up."""
    return np.clip((values - values.mean()) / max(values.std(), 0.3), -4, 4)


def _resistances(graph: Graph, leak: Floats, exact: bool) -> Floats:
    weight = np.ones(graph.n_edges)
    if exact:
        return Factor(graph, weight, leak).resistances()
    return local_inverse(graph, weight, leak)[1]
