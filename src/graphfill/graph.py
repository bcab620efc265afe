"""The structure of a network, as arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphfill.arrays import Floats, Ints


class Neighbours(NamedTuple):
    """Node v's neighbours are `nodes[starts[v] : starts[v + 1]]`, ascending and in 32 bits."""

    starts: Ints
    nodes: Ints
    weights: Floats | None  # None stands for all ones, which need neither memory nor reading.


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes 0 … n_nodes − 1, and one edge from `tail[e]` to `head[e]` for each e.

    Parallel edges, opposite edges and loops are allowed. Flow methods keep them apart, through
    `incidence`. Node methods see the simple undirected graph, through `neighbours` or `adjacency`.
    """

    n_nodes: int
    tail: Ints
    head: Ints
    weight: Floats | None = None

    @property
    def n_edges(self) -> int:
        return self.tail.size

    @cached_property
    def incidence(self) -> sparse.csc_array:
        """B, shape (n_nodes, n_edges): +1 at an edge's tail, −1 at its head, empty for a loop."""
        proper = self.tail != self.head
        ends = np.column_stack([self.tail[proper], self.head[proper]]).ravel()
        signs = np.tile([1.0, -1.0], ends.size // 2)
        starts = np.concatenate([[0], np.cumsum(2 * proper)])
        return sparse.csc_array((signs, ends, starts), shape=(self.n_nodes, self.n_edges))

    @cached_property
    def neighbours(self) -> Neighbours:
        """The simple undirected graph. Repeated edges count once, at their largest weight."""
        proper = self.tail != self.head
        if self.weight is not None:
            proper &= self.weight != 0
        kept = slice(None) if proper.all() else proper
        pairs = _packed_pairs(self.tail[kept], self.head[kept])
        weights = None
        if self.weight is None:
            pairs.sort()
        else:
            order = np.argsort(pairs)
            pairs, weights = pairs[order], np.tile(self.weight[kept].astype(float), 2)[order]

        fresh = np.ones(pairs.size, dtype=bool)
        np.not_equal(pairs[1:], pairs[:-1], out=fresh[1:])
        if not fresh.all():
            pairs = pairs[fresh]
            if weights is not None:
                weights = np.maximum.reduceat(weights, np.flatnonzero(fresh))
        starts = np.searchsorted(pairs, np.arange(self.n_nodes + 1, dtype=np.int64) << 32)
        return Neighbours(starts, pairs.astype(np.int32), weights)

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """W, symmetric and without loops: `neighbours` as a matrix."""
        starts, nodes, weights = self.neighbours
        if nodes.size <= np.iinfo(np.int32).max:
            starts = starts.astype(np.int32)
        values = np.ones(nodes.size) if weights is None else weights
        return sparse.csr_array((values, nodes, starts), shape=(self.n_nodes,) * 2)

    @cached_property
    def degree(self) -> Floats:
        """The row sums of W."""
        starts, _, weights = self.neighbours
        return np.diff(starts).astype(float) if weights is None else self.adjacency.sum(axis=1)

    @cached_property
    def component(self) -> Ints:
        """The number of each node's connected component."""
        links = sparse.coo_array(
            (np.ones(self.n_edges), (self.tail, self.head)), shape=(self.n_nodes, self.n_nodes)
        )
        return connected_components(links, directed=False)[1]


def _packed_pairs(tail: Ints, head: Ints) -> Ints:
    """Each edge in both directions as row · 2³² + column, which one plain sort puts in order."""
    pairs = np.concatenate([tail, head], dtype=np.int64)
    pairs <<= 32
    pairs[: tail.size] |= head
    pairs[tail.size :] |= tail
    return pairs
