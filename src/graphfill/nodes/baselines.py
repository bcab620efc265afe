"""Classifiers that assume homophily, each one Laplacian solve for every class.

Scores have shape (n_nodes, n_classes), with rows of zeros in a component that has no seed.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphfill.estimates import ClassEstimate
from graphfill.graph import Graph
from graphfill.linalg.solver import Solver, grounding
from graphfill.nodes.propagation import predict
from graphfill.problems import UNKNOWN, NodeProblem
from graphfill.support.arrays import Floats, Ints

# A lead below this share of the largest score may be the solver's error.
_RESOLUTION = 1e-9


def harmonic(labeled: NodeProblem, rng: np.random.Generator) -> ClassEstimate:
    return _decide(labeled, harmonic_scores(labeled))


def poisson(labeled: NodeProblem, rng: np.random.Generator) -> ClassEstimate:
    return _decide(labeled, poisson_scores(labeled))


def harmonic_scores(labeled: NodeProblem) -> Floats:
    """The chance that a random walk meets a seed of each class first (Zhu et al., 2003).

    Seeds keep their one-hot rows, and every other row is the weighted mean of its neighbours'.
    """
    graph, one_hot = labeled.graph, labeled.one_hot()
    tail, head, weight = _simple_edges(graph)
    component = _component(graph)
    free = (labeled.labels == UNKNOWN) & np.isin(component, component[labeled.seeds])
    inner = free[tail] & free[head]
    from_seeds = graph.neighbour_sums(one_hot) * free[:, None]
    diagonal = np.where(free, from_seeds.sum(axis=1), 1.0)
    solver = Solver(Graph(graph.n_nodes, tail[inner], head[inner]), weight[inner], diagonal)
    return one_hot + solver.solve(from_seeds)


def poisson_scores(labeled: NodeProblem) -> Floats:
    """Poisson learning (Calder et al., 2020): seeds are sources rather than boundary values.

    In each component, L U is each seed's one-hot row less the mean of those rows, and U has
    degree-weighted mean zero. Seeds of a single class would cancel, so that class scores 1.
    """
    graph, seeds, sources = labeled.graph, labeled.seeds, labeled.one_hot()
    component = _component(graph)
    shares = _component_means(sources, labeled.labels != UNKNOWN, component)
    sources[seeds] -= shares[seeds]
    potential = _laplacian_solver(graph, component).solve(sources)
    return potential - _component_means(potential, graph.degree, component) + (shares == 1)


def _decide(labeled: NodeProblem, scores: Floats) -> ClassEstimate:
    classes = predict(scores, margin=_RESOLUTION * np.abs(scores).max(initial=0))
    note = "This method assumes that like links to like, and gives no probabilities."
    return ClassEstimate(
        np.where(labeled.labels == UNKNOWN, classes, labeled.labels), notes=(note,)
    )


def _component_means(values: Floats, weight: np.ndarray, component: Ints) -> Floats:
    """For each node, the weighted mean of `values` over its component, or 0 without weight."""
    members = sparse.csr_array((weight.astype(float), (component, np.arange(component.size))))
    totals = members.sum(axis=1)[:, None]
    return (members @ values / np.where(totals > 0, totals, 1))[component]


def _laplacian_solver(graph: Graph, component: Ints) -> Solver:
    """Weights are scaled to a largest of 1, which changes no ranking of classes."""
    tail, head, weight = _simple_edges(graph)
    scaled = weight / weight.max(initial=0)
    return Solver(Graph(graph.n_nodes, tail, head), scaled, grounding(component))


def _simple_edges(graph: Graph) -> tuple[Ints, Ints, Floats]:
    upper = sparse.triu(graph.adjacency, format="coo")
    return upper.row.astype(int), upper.col.astype(int), upper.data


def _component(graph: Graph) -> Ints:
    """Unlike `Graph.component`, edges of weight zero join nothing."""
    return connected_components(graph.adjacency, directed=False)[1]
