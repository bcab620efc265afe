"""The product of the adjacency matrix with a thin matrix, where node methods spend their time."""

from itertools import pairwise

import numpy as np

from graphfill.arrays import Floats, Ints
from graphfill.graph import Graph
from graphfill.jit import kernel, map_threads, thread_count

# With fewer entries in W, SciPy's product is as quick, and numba need not be loaded.
_FEW_ENTRIES = 30_000
# Waking a thread for less work than this costs more than it saves.
_ENTRIES_PER_THREAD = 100_000


def neighbour_sums(
    graph: Graph, values: Floats, *, rows: Ints | None = None, power: int = 1
) -> Floats:
    """W @ values, for `values` of shape (n_nodes,) or (n_nodes, width), on all threads.

    `rows` asks for those rows alone, at their share of the cost. `power` raises each weight to
    that power first. Values in float32 give a result in float32, and others one in float64.
    """
    starts, nodes, weights = graph.neighbours
    dtype = np.float32 if values.dtype == np.float32 else np.float64
    if nodes.size < _FEW_ENTRIES:
        matrix = graph.adjacency if power == 1 else graph.adjacency.power(power)
        product = (matrix @ values).astype(dtype, copy=False)
        return product if rows is None else product[rows]

    if weights is not None and power != 1:
        weights = weights**power
    columns = np.ascontiguousarray(values, dtype=dtype).reshape(graph.n_nodes, -1)
    begins, ends = (starts[:-1], starts[1:]) if rows is None else (starts[rows], starts[rows + 1])
    sums = np.empty((begins.size, columns.shape[1]), dtype=dtype)
    unsigned = nodes.view(np.uint32)  # Spares the kernel a test for negative indices.

    def sum_block(block: slice) -> None:
        _sum_rows(begins[block], ends[block], unsigned, weights, columns, sums[block])

    map_threads(sum_block, _equal_blocks(ends if rows is None else np.cumsum(ends - begins)))
    return sums.reshape(begins.size, *values.shape[1:])


def _equal_blocks(entries_so_far: Ints) -> list[slice]:
    """Runs of rows with about the same number of entries, one run for each thread."""
    total = int(entries_so_far[-1]) if entries_so_far.size else 0
    n_blocks = min(thread_count(), total // _ENTRIES_PER_THREAD)
    cuts = [entries_so_far.searchsorted(total * i // n_blocks) for i in range(1, n_blocks)]
    return [slice(*bounds) for bounds in pairwise([0, *cuts, entries_so_far.size])]


@kernel
def _sum_rows(
    begins: Ints, ends: Ints, nodes: Ints, weights: Floats | None, values: Floats, sums: Floats
) -> None:
    """Four columns at a time, so that the running sums stay in registers."""
    width = values.shape[1]
    for row in range(begins.size):
        for first in range(0, width, 4):
            left = width - first
            a = b = c = d = 0.0
            for entry in range(np.uint64(begins[row]), np.uint64(ends[row])):
                node = nodes[entry]
                weight = 1.0 if weights is None else weights[entry]
                a += weight * values[node, first]
                if left > 1:
                    b += weight * values[node, first + 1]
                if left > 2:
                    c += weight * values[node, first + 2]
                if left > 3:
                    d += weight * values[node, first + 3]
            sums[row, first] = a
            if left > 1:
                sums[row, first + 1] = b
            if left > 2:
                sums[row, first + 2] = c
            if left > 3:
                sums[row, first + 3] = d
