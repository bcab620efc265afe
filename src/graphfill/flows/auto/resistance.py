"""Effective resistances on graphs that can't be factored."""

import numpy as np

from graphfill.graph import Graph, pair_keys
from graphfill.support.arrays import Floats, Ints

SWEEPS = 25
WEAK = 0.02


def local_inverse(graph: Graph, weight: Floats, diagonal: Floats) -> tuple[Floats, Floats]:
    """A⁻¹[v, v] per node and bᵀA⁻¹b per edge, roughly, for A = B diag(weight) Bᵀ + diag(diagonal).

    Gaussian belief propagation: read as a circuit, each edge tells its ends what conductance to
    earth lies beyond it. That is exact on trees, and close on graphs with few short cycles, which
    are those whose factors fill in.
    """
    ends, bundle = _bundles(graph)
    is_loop = graph.tail == graph.head
    weight = np.bincount(bundle, weight * ~is_loop).astype(float)
    through = np.stack([weight, weight])
    for _ in range(SWEEPS):
        total = diagonal + np.bincount(ends.ravel(), through.ravel(), graph.n_nodes)
        besides = np.maximum(total[ends] - through, diagonal[ends])
        through = (weight * besides / (weight + besides))[::-1]
    # Messages that circle a cycle act as an earth, even in a piece of the graph that has none.
    piece, outlet = _pieces(ends, weight, diagonal)
    total = np.minimum(total, outlet[piece])
    other_outlets = np.maximum(outlet[piece[ends]] - weight, diagonal[ends])
    besides = np.where(
        piece[ends[0]] != piece[ends[1]], np.minimum(besides, other_outlets), besides
    )
    around = besides[0] * besides[1] / (besides[0] + besides[1])
    return 1 / total, ~is_loop / (weight + around)[bundle]


def _pieces(ends: Ints, weight: Floats, diagonal: Floats) -> tuple[Ints, Floats]:
    """Each node's piece once weak edges are cut, and the conductance that leads out of each."""
    piece = Graph(diagonal.size, *ends[:, weight > WEAK * weight.mean()]).component
    cut = weight * (piece[ends[0]] != piece[ends[1]])
    at_nodes = diagonal + np.bincount(ends.ravel(), np.tile(cut, 2), diagonal.size)
    return piece, np.bincount(piece, at_nodes).astype(float)


def _bundles(graph: Graph) -> tuple[Ints, Ints]:
    """The distinct pairs of ends, and each edge's pair. Parallel edges would be short cycles."""
    pairs, bundle = np.unique(pair_keys(graph.tail, graph.head, graph.n_nodes), return_inverse=True)
    return np.stack(np.divmod(pairs, graph.n_nodes)), bundle
