"""What the graph says about a node before any label is seen: its role and its place."""

import numpy as np

from graphfill.graph import Graph
from graphfill.nodes.auto.rows import unit_rows
from graphfill.nodes.auto.walks import neighbour_means
from graphfill.support.arrays import Floats, Ints
from graphfill.support.memo import remembered

_DEGREE_BANDS = 6
_FINE_DIMENSIONS, _COARSE_DIMENSIONS = 128, 16
_PRODUCT_BUDGET = 2e8  # Entries of W times dimensions.
_ROUNDS, _STEPS_PER_ROUND = 5, 3


@remembered
def roles(graph: Graph) -> Floats:
    """Columns that describe the degrees of a node and of the nodes within two edges."""
    links = np.maximum(np.diff(graph.adjacency.indptr), 1)
    own = np.column_stack([np.log(links), 1 / links])
    around = neighbour_means(graph, own)
    columns = [own, around, neighbour_means(graph, around)]
    if graph.weight is not None:
        columns.append(np.log(np.where(graph.degree > 0, graph.degree, graph.degree.mean())))
    trends = _standardised(np.column_stack(columns))
    # Overlapping bands let a class favour middling degrees.
    centres = np.quantile(trends[:, 0], (np.arange(_DEGREE_BANDS) + 0.5) / _DEGREE_BANDS)
    bands = 2 * np.exp(-2 * (trends[:, :1] - centres) ** 2)
    return np.column_stack([trends, bands]).astype(np.float32)


@remembered
def places(graph: Graph) -> Floats:
    """Spectral coordinates, in which nodes with similar neighbourhoods lie close."""
    return unit_rows(_spectrum(graph))


@remembered
def surroundings(graph: Graph) -> Floats:
    """The neighbours' mean place in the coarsest coordinates, and the node's role.

    A node of low degree has a noisy place of its own, and few labels can fit few coordinates.
    """
    coarse = unit_rows(_spectrum(graph)[:, :_COARSE_DIMENSIONS])
    return np.column_stack([neighbour_means(graph, coarse), roles(graph) / 4])


@remembered
def twins(graph: Graph) -> Ints:
    """A number for each node, shared by the nodes that have just the same neighbours."""
    fingerprints = graph.neighbour_sums(np.random.default_rng(0).random(graph.n_nodes))
    return np.unique(fingerprints, return_inverse=True)[1]


@remembered
def _spectrum(graph: Graph) -> Floats:
    """Roughly the leading eigenvectors of (D + τ)^(−1/2) W (D + τ)^(−1/2), by subspace iteration.

    They are ordered by magnitude, so they show two-sided structure as well as communities. τ, the
    mean degree, keeps dangling trees from taking them over (Qin and Rohe 2013).
    """
    affordable = max(_COARSE_DIMENSIONS, int(_PRODUCT_BUDGET / graph.adjacency.nnz))
    dimensions = min(_FINE_DIMENSIONS, affordable, graph.n_nodes // 4 + 1)
    scale = ((graph.degree + graph.degree.mean()) ** -0.5).astype(np.float32)[:, None]
    basis = np.random.default_rng(0).standard_normal((graph.n_nodes, dimensions), dtype=np.float32)
    for _ in range(_ROUNDS):
        for _ in range(_STEPS_PER_ROUND):
            basis *= scale
            basis = graph.neighbour_sums(basis)
            basis *= scale
        squares, axes = np.linalg.eigh(basis.T @ basis)
        kept = np.flatnonzero(squares > 1e-6 * squares[-1])[::-1]
        basis = basis @ (axes[:, kept] / np.sqrt(squares[kept]))
    return basis


def _standardised(columns: Floats) -> Floats:
    """A column that varies by rounding error alone stays near zero."""
    return (columns - columns.mean(axis=0)) / (columns.std(axis=0) + 1e-6)
