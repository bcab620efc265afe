"""The structure of a network, as arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphfill.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes 0 … n_nodes − 1, and one edge from `tail[e]` to `head[e]` for each e.

    Parallel edges, opposite edges and loops are allowed. Flow methods keep them apart, through
    `incidence`. Node methods see the simple undirected graph, through `adjacency`.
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
    def adjacency(self) -> sparse.csr_array:
        """W, symmetric and without loops. Repeated edges count once, at their largest weight."""
        weight = np.ones(self.n_edges) if self.weight is None else self.weight
        heaviest_first = np.argsort(-weight, kind="stable")
        low, high = np.sort([self.tail, self.head], axis=0)[:, heaviest_first]
        _, kept = np.unique(low.astype(np.int64) * self.n_nodes + high, return_index=True)
        kept = kept[low[kept] != high[kept]]
        upper = sparse.coo_array(
            (weight[heaviest_first][kept], (low[kept], high[kept])), shape=(self.n_nodes,) * 2
        )
        return (upper + upper.T).tocsr()

    @cached_property
    def component(self) -> Ints:
        """The number of each node's connected component."""
        links = sparse.coo_array(
            (np.ones(self.n_edges), (self.tail, self.head)), shape=(self.n_nodes, self.n_nodes)
        )
        return connected_components(links, directed=False)[1]
