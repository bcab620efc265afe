"""The product of the adjacency matrix with a thin matrix, where node methods spend their time.

Row by row, it would wait for memory at nearly every entry. So W is cut into bands of rows whose
sums fit in the cache, and a band is read column by column, which sweeps the thin matrix in order.
Each sum still adds its terms by ascending column, on any number of threads.
"""

from typing import NamedTuple

import numpy as np

from graphfill.graph import Graph
from graphfill.support.arrays import Floats, Ints
from graphfill.support.jit import kernel, map_threads, thread_count
from graphfill.support.memo import remembered

# With fewer edges, SciPy's product is about as quick, and numba need not be loaded.
_FEW_EDGES = 15_000
# Waking a thread for less work than this costs more than it saves.
_ENTRIES_PER_THREAD = 200_000
_MAX_BAND_BITS = 18


class _Bands(NamedTuple):
    """W in tiles so narrow that 32 bits hold an entry's column and row within its tile.

    Tile t of band b is `entries[starts[b, t] : starts[b, t + 1]]`.
    """

    bits: int
    starts: Ints
    entries: np.ndarray
    weights: Floats | None


def neighbour_sums(
    graph: Graph, values: Floats, *, onto: Floats | None = None, power: int = 1
) -> Floats:
    """W @ values, for `values` of shape (n_nodes,) or (n_nodes, width), on all threads.

    The product is added `onto` a C-ordered array of that shape, in place, if one is given.
    `power` raises each weight to that power first. Values in float32 give float32 sums.
    """
    dtype: type[np.floating] = np.float32 if values.dtype == np.float32 else np.float64
    sums = np.zeros(values.shape, dtype=dtype) if onto is None else onto
    if graph.n_edges < _FEW_EDGES:
        sums += (graph.adjacency if power == 1 else graph.adjacency.power(power)) @ values
        return sums

    bits, starts, entries, weights = _bands(graph)
    if weights is not None and power != 1:
        weights = weights**power
    source = np.ascontiguousarray(values, dtype=dtype).reshape(graph.n_nodes, -1)
    target = sums.reshape(source.shape, copy=False)
    n_parts = max(1, min(thread_count(), entries.size // _ENTRIES_PER_THREAD))

    def add_part(part: int) -> None:
        for band in range(part, len(starts), n_parts):
            _add_band(bits, starts[band], entries, weights, source, target[band << bits :])

    map_threads(add_part, range(n_parts))
    return sums


@remembered
def degrees(graph: Graph) -> Floats:
    """The row sums of W."""
    return neighbour_sums(graph, np.ones(graph.n_nodes))


def n_links(graph: Graph) -> int:
    """The edges of the simple graph, counted in the form of W that products use."""
    return (graph.adjacency.nnz if graph.n_edges < _FEW_EDGES else _bands(graph).entries.size) // 2


@remembered
def _bands(graph: Graph) -> _Bands:
    bits = int(np.clip(int(graph.n_nodes).bit_length() - 4, 0, _MAX_BAND_BITS))
    keys, weights = graph.sorted_entries(bits)
    last = graph.n_nodes - 1
    bands, tiles = np.arange((last >> bits) + 1), np.arange((last >> (32 - bits)) + 2)
    starts = np.searchsorted(keys, ((bands[:, None] << bits) + tiles) << 32)
    return _Bands(bits, starts, keys.astype(np.uint32), weights)


@kernel
def _add_band(
    bits: int, starts: Ints, entries: Ints, weights: Floats | None, values: Floats, sums: Floats
) -> None:
    """Indices are unsigned, which spares a test for negative ones at every entry."""
    width = values.shape[1]
    shift, mask = np.uint64(bits), np.uint64((1 << bits) - 1)
    for tile in range(starts.size - 1):
        source = values[tile << (32 - bits) :]
        for entry in range(np.uint64(starts[tile]), np.uint64(starts[tile + 1])):
            row, column = entries[entry] & mask, entries[entry] >> shift
            weight = np.float32(1) if weights is None else weights[entry]
            if width > 4:
                for lane in range(width):
                    sums[row, lane] += weight * source[column, lane]
                continue
            # A loop this short would cost more than its body.
            if width > 0:
                sums[row, 0] += weight * source[column, 0]
            if width > 1:
                sums[row, 1] += weight * source[column, 1]
            if width > 2:
                sums[row, 2] += weight * source[column, 2]
            if width > 3:
                sums[row, 3] += weight * source[column, 3]
