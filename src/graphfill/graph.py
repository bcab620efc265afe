"""The structure of a network, as arrays."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.support.banded import BandedMatrix, band_bits, largest_eigenvalue
from graphfill.support.jit import kernel, map_threads
from graphfill.support.sorting import sort_in_place

# Arithmetic on this many edges at a time stays in the cache.
_CACHED_EDGES = 4096
_EXTREME_WEIGHT = 1e4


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
        """W, symmetric and without loops. Repeated edges count once, or add their weights."""
        keys, weights = self.sorted_entries(0)
        starts = np.searchsorted(keys, np.arange(self.n_nodes + 1, dtype=np.int64) << 32)
        starts = starts.astype(sparse.get_index_dtype(maxval=keys.size))
        columns = keys.astype(np.int32)
        del keys
        values = np.ones(columns.size) if weights is None else weights
        return sparse.csr_array((values, columns, starts), shape=(self.n_nodes,) * 2)

    @cached_property
    def component(self) -> Ints:
        """The number of each node's connected component, in the order of their first nodes."""
        ends = (np.ascontiguousarray(end, np.int64) for end in (self.tail, self.head))
        return _components(np.arange(self.n_nodes, dtype=np.int32), *ends)

    @cached_property
    def banded(self) -> BandedMatrix:
        """W again, laid out for quick products."""
        return BandedMatrix(self.n_nodes, *self.sorted_entries(band_bits(self.n_nodes)))

    @property
    def n_links(self) -> int:
        """The edges of the simple graph."""
        return self.banded.entries.size // 2

    @property
    def degree(self) -> Floats:
        """The row sums of W."""
        return self.banded.row_sums

    @cached_property
    def spectral_radius(self) -> float:
        """ρ(W), to three digits."""
        return largest_eigenvalue(self.banded)

    def neighbour_sums(
        self, values: Floats, *, onto: Floats | None = None, power: int = 1
    ) -> Floats:
        """W @ values, for `values` of shape (n_nodes,) or (n_nodes, width), on all threads.

        The product is added `onto` a C-ordered array of that shape, in place, if one is given.
        `power` raises each weight to that power first. Values in float32 give float32 sums.
        """
        return self.banded.times(values, onto, power)

    def sorted_entries(self, bits: int) -> tuple[Ints, Floats | None]:
        """The entries of W as ascending keys, and their weights if there are any.

        From its highest bits down, a key holds the row's band (row >> bits), the column in
        32 bits, and the row's place in its band. Loops and edges of weight zero are left out.
        Repeated edges count once, and their weights add up as `_summed` says.
        """
        kept = self._linking()
        keys = _keys_both_ways(self.tail[kept], self.head[kept], bits)
        order = None
        if self.weight is None:
            sort_in_place(keys)
        else:
            order = np.argsort(keys, kind="stable")
            keys = keys[order]

        fresh = np.ones(keys.size, dtype=bool)
        np.not_equal(keys[1:], keys[:-1], out=fresh[1:])
        weights = None
        if self.weight is not None and order is not None:
            weights = _summed(self.weight[kept], order, fresh)
        return keys if fresh.all() else keys[fresh], weights

    def arrows(self) -> tuple[BandedMatrix, BandedMatrix]:
        """A and its transpose, where A[u, v] is 1 if some edge leads from u to v."""

        def matrix(keys: Ints) -> BandedMatrix:
            keys.sort()
            return BandedMatrix(self.n_nodes, keys[np.diff(keys, prepend=-1) > 0], None)

        kept = self._linking()
        keys = _keys_both_ways(self.tail[kept], self.head[kept], band_bits(self.n_nodes))
        forth, back = map_threads(matrix, np.split(keys, 2))
        return forth, back

    def with_moderate_weights(self) -> "Graph":
        """Weights that are all equal, or whose powers could overflow, as shares of the largest."""
        if self.weight is None or not (largest := self.weight.max(initial=0)):
            return self
        if 1 / _EXTREME_WEIGHT < largest < _EXTREME_WEIGHT and self.weight.min() < largest:
            return self
        return replace(self, weight=self.weight / largest)

    def _linking(self) -> Mask | slice:
        """The edges that are no loops, and whose weight is not zero."""
        proper = self.tail != self.head
        if self.weight is not None:
            proper &= self.weight != 0
        return slice(None) if proper.all() else proper


def _summed(weight: Floats, order: Ints, fresh: Mask) -> Floats:
    """Each entry's total weight. `order` sorts the edges and then their mirror images by entry.

    If all edges that are listed both ways weigh the same each way, the second way is a mere copy.
    """
    entry = np.empty(order.size, np.int64)
    entry[order] = np.cumsum(fresh) - 1
    along, against = (np.bincount(half, weight, fresh.sum()) for half in np.split(entry, 2))
    both = (along > 0) & (against > 0)
    are_copies = np.allclose(along[both], against[both], rtol=1e-6, atol=0)
    return (np.maximum(along, against) if are_copies else along + against).astype(float)


def pair_keys(tail: Ints, head: Ints, n_nodes: int) -> Ints:
    """lower · n_nodes + higher: one number for all edges that join the same two nodes."""
    return np.minimum(tail, head, dtype=np.int64) * n_nodes + np.maximum(tail, head)


def _keys_both_ways(tail: Ints, head: Ints, bits: int) -> Ints:
    keys = np.empty((2, tail.size), dtype=np.int64)
    for start in range(0, tail.size, _CACHED_EDGES):
        part = slice(start, start + _CACHED_EDGES)
        rows = np.array([tail[part], head[part]], dtype=np.int64)
        bands, places = rows >> bits, rows & ((1 << bits) - 1)
        keys[:, part] = (bands << 32 | rows[::-1]) << bits | places
    return keys.ravel()


@kernel
def _components(parent: Ints, tail: Ints, head: Ints) -> Ints:
    """Union-find by Rem's method, in which no node comes before its parent.

    SciPy's `connected_components` takes ten times as long, which would double FlowSSL's time.
    """
    for edge in range(tail.size):
        low, high = tail[edge], head[edge]
        while parent[low] != parent[high]:
            if parent[low] > parent[high]:
                low, high = high, low
            above = parent[high]
            parent[high] = parent[low]
            high = above
    count = 0
    for node in range(parent.size):
        is_root = parent[node] == node
        parent[node] = count if is_root else parent[parent[node]]
        count += int(is_root)
    return parent
