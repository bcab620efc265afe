"""Products with the incidence matrix B that need no matrix, and parts of a graph."""

import numpy as np

from graphfill.graph import Graph
from graphfill.support.arrays import Floats, Ints, Mask


def divergence(graph: Graph, flow: Floats) -> Floats:
    """B f: what leaves each node, minus what enters."""
    n = graph.n_nodes
    return _totals(graph.tail, flow, n) - _totals(graph.head, flow, n)


def gradient(graph: Graph, potential: Floats) -> Floats:
    """Bᵀy: the drop in potential from each edge's tail to its head."""
    return potential[graph.tail] - potential[graph.head]


def sum_at_ends(graph: Graph, values: Floats) -> Floats:
    """|B| x: each node's total over its edges, loops left out."""
    n, values = graph.n_nodes, np.where(graph.tail == graph.head, 0.0, values)
    return _totals(graph.tail, values, n) + _totals(graph.head, values, n)


def subgraph(graph: Graph, edges: Ints | Mask) -> Graph:
    """The same nodes, with only these edges."""
    return Graph(graph.n_nodes, graph.tail[edges], graph.head[edges])


def among(graph: Graph, nodes: Mask, edges: Ints | Mask) -> Graph:
    """Only these nodes, numbered anew, and these edges between them."""
    number, weight = np.cumsum(nodes) - 1, None if graph.weight is None else graph.weight[edges]
    return Graph(int(nodes.sum()), number[graph.tail[edges]], number[graph.head[edges]], weight)


def n_components(graph: Graph) -> int:
    return int(graph.component.max(initial=-1)) + 1


def cycle_rank(graph: Graph) -> int:
    """The dimension of the cycle space ker B."""
    return graph.n_edges - graph.n_nodes + n_components(graph)


def _totals(nodes: Ints, values: Floats, n_nodes: int) -> Floats:
    """Floats even without edges, where NumPy would give integers."""
    return np.bincount(nodes, values, n_nodes).astype(np.float64, copy=False)
