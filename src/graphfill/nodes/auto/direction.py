"""What the edges' direction says about a node."""

import numpy as np
from scipy import sparse

from graphfill.graph import Graph
from graphfill.nodes.auto.features import standardised
from graphfill.nodes.auto.rows import row_sums
from graphfill.problems import NodeProblem
from graphfill.support.arrays import Floats


def arrows(graph: Graph) -> sparse.csr_array:
    """Entry (u, v) is 1 if some edge leads from u to v. Loops and weights of zero are left out."""
    kept = graph.tail != graph.head
    if graph.weight is not None:
        kept &= graph.weight != 0
    ends = graph.tail[kept], graph.head[kept]
    found = sparse.csr_array((np.ones(kept.sum(), bool), ends), shape=(graph.n_nodes,) * 2)
    return found.astype(np.float32)


def directed_degrees(links: sparse.csr_array) -> Floats:
    """How much a node sends and receives, and how much those that it does so with."""
    sent, received = links.sum(axis=1), links.sum(axis=0)
    balance = (sent - received) / (sent + received + 1)
    own = np.column_stack([np.log1p(sent), np.log1p(received), balance]).astype(np.float32)
    own = standardised(own)
    return np.hstack([own, *(0.5 * means for means in directed_means(links, own))])


def directed_means(links: sparse.csr_array, values: Floats) -> tuple[Floats, Floats]:
    """The mean over the nodes that each node points to, and over those that point to it."""
    forth, back = (
        way @ values / np.maximum(way.sum(axis=1), 1)[:, None] for way in (links, links.T)
    )
    return forth, back


def directed_labels(problem: NodeProblem, links: sparse.csr_array) -> Floats:
    """The classes' excess among the seeds that a node points to, that point to it, that share a
    target with it, and that share a source.
    """
    one_hot = problem.one_hot().astype(np.float32)
    base_rates = one_hot.sum(axis=0) / problem.seeds.size
    targets, sources = links @ one_hot, links.T @ one_hot
    shared = [
        way @ (counts / (row_sums(counts) + 1))
        for way, counts in ((links, sources), (links.T, targets))
    ]
    return np.hstack(
        [
            2 * (counts - row_sums(counts) * base_rates) / (row_sums(counts) + 1)
            for counts in (targets, sources, *shared)
        ],
        dtype=np.float32,
    )
