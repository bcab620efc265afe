"""Coordinates in which nodes that are likely to share a class lie close together."""

import numpy as np

from graphfill.graph import Graph
from graphfill.nodes.attributes import principal_components
from graphfill.nodes.auto.features import degree_features, spectral_embedding
from graphfill.nodes.auto.walks import neighbour_means
from graphfill.problems import NodeProblem
from graphfill.support.arrays import Floats

_COARSE_DIMENSIONS = 8
_ATTRIBUTE_DIMENSIONS = 64
_DEGREE_VARIANCE = 0.1
# Of the median row's squared length. The mean would be that of a few dense clusters.
_NOISE_SHARE = 0.5


def node_coordinates(problem: NodeProblem) -> Floats:
    """A row for each node, at most about 1 long. The edges and the attributes get half each."""
    graph = problem.graph
    views = [_from_edges(graph)] if graph.n_links else []
    if (components := principal_components(problem, _ATTRIBUTE_DIMENSIONS)).size:
        views.append(_coarse_first(_smoothed(graph, components)))
    if not views:
        return np.empty((graph.n_nodes, 0))
    return np.hstack(views, dtype=np.float32) / len(views) ** 0.5


def _from_edges(graph: Graph) -> Floats:
    """Without the degrees, only hubs would be chosen, and they are no fair sample."""
    degrees, has_edges = degree_features(graph), graph.degree[:, None] > 0
    degrees = _directions(degrees - degrees.mean(axis=0, where=has_edges), 1) * has_edges
    return np.hstack([_coarse_first(_spectral(graph)), _DEGREE_VARIANCE**0.5 * degrees])


def _spectral(graph: Graph) -> Floats:
    """Eigenvectors of the regularised random walk, with variances as their eigenvalues' sizes."""
    scale = ((graph.degree + graph.degree.mean()) ** -0.5).astype(np.float32)[:, None]
    vectors = spectral_embedding(graph) * scale
    sizes = np.linalg.norm(scale * graph.neighbour_sums(vectors), axis=0)
    return vectors * np.sqrt(sizes)


def _smoothed(graph: Graph, values: Floats) -> Floats:
    """A node's own values, plus their means one and two steps away."""
    around = neighbour_means(graph, values)
    return values + around + neighbour_means(graph, around)


def _coarse_first(columns: Floats) -> Floats:
    """The leading columns vary most, so the first labels go to the large groups."""
    columns /= np.sqrt(np.arange(columns.shape[1]) + _COARSE_DIMENSIONS)
    squares = _squared_lengths(columns)
    typical = float(np.median(squares[squares > 0])) if squares.any() else 1
    return _directions(columns, _NOISE_SHARE * typical)


def _directions(rows: Floats, noise: float) -> Floats:
    """Rows scaled to nearly length one, except those whose squares are as small as the `noise`."""
    return rows / np.sqrt(_squared_lengths(rows) + noise).astype(rows.dtype)[:, None]


def _squared_lengths(rows: Floats) -> Floats:
    return np.einsum("vd,vd->v", rows, rows, dtype=float)
