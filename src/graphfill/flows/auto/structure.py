"""What a graph's shape says about its edges, whatever their order or direction."""

import numpy as np

from graphfill.flows.auto.resistance import local_inverse
from graphfill.flows.auto.routes import Traffic
from graphfill.graph import Graph
from graphfill.linalg.factor import Factor
from graphfill.support.arrays import Floats, Ints

MOST_REFINEMENTS = 100


def fingerprints(graph: Graph) -> Ints:
    """A hash of each node's surroundings (Weisfeiler-Leman), to use in place of its number."""
    adjacency = graph.adjacency
    colour, n_colours = np.ones(graph.n_nodes, np.uint64), 0
    running = np.zeros(adjacency.nnz + 1, np.uint64)
    for _ in range(MOST_REFINEMENTS):
        np.cumsum(colour[adjacency.indices], out=running[1:])
        colour = np.diff(running[adjacency.indptr]) + colour * np.uint64(0x9E3779B97F4A7C15)
        colour = (colour ^ (colour >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
        colour ^= colour >> np.uint64(29)
        previous, n_colours = n_colours, 1 + int(np.count_nonzero(np.diff(np.sort(colour))))
        if n_colours == previous:
            break
    return (colour >> np.uint64(3)).astype(np.int64)


def edge_features(
    graph: Graph, degree: Ints, traffic: Traffic, *, exact: bool
) -> dict[str, Floats]:
    """Standardised logarithms of the quantities that tend to set how much an edge carries.

    routes: the share of likely routes that use it.
    centrality: how close its ends are to everywhere else.
    currents: the mean square of its current, when each node injects a random one.
    freedom: how little conservation alone restrains it; low along chains and on bridges.
    busier_end, quieter_end: the degrees of its ends.
    """
    ends = np.stack([graph.tail, graph.head])
    quieter, busier = np.sort(np.log(degree[ends]), axis=0)
    leaks = np.full(degree.size, 1e-3), np.full(degree.size, 2e-3), np.where(degree == 1, 1.0, 0.01)
    tight, loose, open_ended = _resistances(graph, leaks, exact)
    features = {
        "routes": _log_share(traffic.loads[:, 0]),
        "centrality": 3 * _log_share(traffic.closeness[ends].sum(axis=0)),
        # The slope of bᵀ(L + tI)⁻¹b in t is −‖(L + tI)⁻¹b‖².
        "currents": np.log(np.maximum(tight - loose, 1e-9)),
        "freedom": np.log(1 - open_ended),
        "busier_end": busier,
        "quieter_end": quieter,
    }
    return {name: standardised(values) for name, values in features.items()}


def standardised(values: Floats) -> Floats:
    """Centred and scaled, but a feature that hardly varies is not blown up."""
    return np.clip((values - values.mean()) / max(values.std(), 0.3), -4, 4)


def _log_share(values: Floats) -> Floats:
    return np.log(values / (values.mean() or 1.0) + 0.05)


def _resistances(graph: Graph, leaks: tuple[Floats, ...], exact: bool) -> list[Floats]:
    weight = np.ones(graph.n_edges)
    if not exact:
        return [local_inverse(graph, weight, leak)[1] for leak in leaks]
    factor = Factor(graph, weight, leaks[0])
    resistances = [factor.resistances()]
    for leak in leaks[1:]:
        factor.refactor(weight, leak)
        resistances.append(factor.resistances())
    return resistances
