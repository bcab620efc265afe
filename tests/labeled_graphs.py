"""Small inputs for the tests of node methods."""

import numpy as np

from graphfill.bench.experiments.sampling import draw_seeds
from graphfill.graph import Graph
from graphfill.nodes.planted import planted_graph, skewed_compatibility
from graphfill.problems import NodeProblem


def graph_of(edges, n_nodes=None, weight=None):
    tail, head = np.array(list(edges), dtype=int).reshape(-1, 2).T
    return Graph(n_nodes or max(tail.max(), head.max()) + 1, tail, head, weight)


def alike(n_classes, own_share):
    other = (1 - own_share) / (n_classes - 1)
    return other + (own_share - other) * np.eye(n_classes)


def random_graph(rng, n_nodes, n_edges, *, weighted=False):
    tail, head = rng.integers(n_nodes, size=(2, n_edges))
    return Graph(n_nodes, tail, head, rng.uniform(0.1, 3, n_edges) if weighted else None)


def random_labeled(rng, n_nodes, n_edges, n_classes=3, *, weighted=False):
    graph = random_graph(rng, n_nodes, n_edges, weighted=weighted)
    return NodeProblem(graph, rng.integers(-n_classes, n_classes, n_nodes).clip(-1), n_classes)


def path_graph(n_nodes):
    return Graph(n_nodes, np.arange(n_nodes - 1), np.arange(1, n_nodes))


def labeled_path(labels, n_classes):
    return NodeProblem(path_graph(len(labels)), np.array(labels), n_classes)


def planted_labeled(rng, fraction, *, n_classes=3, skew=8, n_nodes=2000):
    compatibility = skewed_compatibility(n_classes, skew)
    graph, classes = planted_graph(n_nodes, 10, compatibility, rng)
    return NodeProblem(graph, draw_seeds(classes, fraction, rng), n_classes), compatibility
