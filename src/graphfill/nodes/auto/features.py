"""What the graph says about a node before any label is seen."""

import numpy as np

from graphfill.graph import Graph
from graphfill.nodes.attributes import orthonormal
from graphfill.nodes.auto.rows import unit_rows
from graphfill.nodes.auto.walks import neighbour_means
from graphfill.support.arrays import Floats, Ints

_DEGREE_BUMPS = 6
_DEGREE_DISCOUNT = 0.25
_FINE_DIMENSIONS, _COARSE_DIMENSIONS = 128, 16
_PRODUCT_BUDGET = 2e8  # Entries of W times dimensions.
_ROUNDS, _STEPS_PER_ROUND = 5, 3


def structural_features(graph: Graph) -> dict[str, Floats]:
    """The features of each ridge regression, with a row for each node.

    A node of low degree has noisy spectral coordinates, and few labels can fit few of them. So the
    coarse regression takes the neighbours' mean of the first few, and the degrees at a discount.
    """
    degrees, embedding = degree_features(graph), spectral_embedding(graph)
    coarse = neighbour_means(graph, unit_rows(embedding[:, :_COARSE_DIMENSIONS]))
    return {
        "degree_ridge": degrees,
        "spectral_ridge": unit_rows(embedding),
        "coarse_ridge": np.column_stack([coarse, _DEGREE_DISCOUNT * degrees]),
    }


def degree_features(graph: Graph) -> Floats:
    """Columns that describe the degrees of a node and of the nodes within two edges."""
    links = np.maximum(np.diff(graph.adjacency.indptr), 1)
    own = np.column_stack([np.log(links), 1 / links])
    around = neighbour_means(graph, own)
    columns = [own, around, neighbour_means(graph, around)]
    if graph.weight is not None:
        columns.append(np.log(np.where(graph.degree > 0, graph.degree, graph.degree.mean())))
    trends = standardised(np.column_stack(columns))
    # Gaussian bumps let a class favour middling degrees.
    centres = np.quantile(trends[:, 0], (np.arange(_DEGREE_BUMPS) + 0.5) / _DEGREE_BUMPS)
    bumps = 2 * np.exp(-2 * (trends[:, :1] - centres) ** 2)
    return np.column_stack([trends, bumps]).astype(np.float32)


def twin_groups(graph: Graph) -> Ints:
    """A number for each node, shared by the nodes that have just the same neighbours."""
    hashes = graph.neighbour_sums(np.random.default_rng(0).random(graph.n_nodes))
    return np.unique(hashes, return_inverse=True)[1]


def spectral_embedding(graph: Graph) -> Floats:
    """Roughly the leading eigenvectors of (D + τ)^(−1/2) W (D + τ)^(−1/2), by subspace iteration.

    They are ordered by magnitude, so they show two-sided structure as well as communities. τ, the
    mean degree, keeps dangling trees from taking them over (Qin and Rohe 2013).
    """
    affordable = max(_COARSE_DIMENSIONS, int(_PRODUCT_BUDGET / (2 * graph.n_links)))
    dimensions = min(_FINE_DIMENSIONS, affordable, graph.n_nodes // 4 + 1)
    scale = ((graph.degree + graph.degree.mean()) ** -0.5).astype(np.float32)[:, None]
    basis = np.random.default_rng(0).standard_normal((graph.n_nodes, dimensions), dtype=np.float32)
    for _ in range(_ROUNDS):
        basis *= scale
        for factor in [scale**2] * (_STEPS_PER_ROUND - 1) + [scale]:
            basis = graph.neighbour_sums(basis)
            basis *= factor
        basis = orthonormal(basis)
    return basis


def standardised(columns: Floats) -> Floats:
    """A column that varies by rounding error alone stays near zero."""
    return (columns - columns.mean(axis=0)) / (columns.std(axis=0) + 1e-6)
