"""Attributes as a node sees them: its own, its neighbours', and those of its surroundings."""

import numpy as np

from graphfill.graph import Graph
from graphfill.nodes.auto.walks import neighbour_means
from graphfill.support.arrays import Floats, Ints, Matrix

_STEPS = 10


def attribute_views(graph: Graph, own: Floats, restart: float) -> dict[str, Floats]:
    """The means over one step and over two, and personalised PageRank (Gasteiger et al. 2019)."""
    near, loop = neighbour_means(graph, own), _loop_weight(graph)
    onward = ((1 - restart) / (graph.degree + loop)).astype(np.float32)[:, None]
    diffused = own
    for _ in range(_STEPS):
        diffused = graph.neighbour_sums(diffused, onto=np.float32(loop) * diffused)
        diffused *= onward
        diffused += restart * own
    return {"own": own, "near": near, "far": neighbour_means(graph, near), "diffused": diffused}


def views_from(graph: Graph, nodes: Ints, columns: Matrix, restart: float) -> dict[str, Floats]:
    """These nodes' rows of the centred columns' views, however many columns there are.

    Walks are reversible, so those that end at the nodes show where the nodes' own walks lead.
    """
    ends = np.zeros((graph.n_nodes, nodes.size), np.float32)
    ends[nodes, np.arange(nodes.size)] = 1
    mean, seen = columns.mean(axis=0), {}
    for view, walks in attribute_views(graph, ends, restart).items():
        mass = graph.degree + _loop_weight(graph) * (view == "diffused")
        mass = np.where(mass > 0, mass, 1).astype(np.float32)
        walks *= mass[:, None] / mass[nodes]
        seen[view] = (columns.T @ walks).T - np.outer(walks.sum(axis=0), mean)
    return seen


def own_share(graph: Graph, restart: float) -> Floats:
    """How much of each node's diffused attributes never left it. All, if it has no edge."""
    loop = _loop_weight(graph)
    return restart / (1 - (1 - restart) * loop / (graph.degree + loop))


def _loop_weight(graph: Graph) -> float:
    """A walk may stay put, as if along one more edge of the mean weight."""
    return float(graph.degree.sum() / (2 * graph.n_links)) if graph.n_links else 1.0
