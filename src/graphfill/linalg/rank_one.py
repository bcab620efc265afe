"""Kernels for one edge at a time, on a factorisation stored as `triangular` describes.

The vector b of an edge (+1 and −1 at its ends) meets only the columns on one path of the
elimination tree, so its resistance and a change to its weight cost that path alone.
"""

import heapq

import numpy as np

from graphfill.arrays import Floats, Ints
from graphfill.jit import kernel, vector_kernel

# Resistances that round to the same multiple of 2⁻³⁰ tie, so that round-off picks no winner.
RESISTANCE_STEPS = 2.0**30
EDGE_BITS = 32


@vector_kernel
def climb(
    starts: Ints,
    rows: Ints,
    values: Floats,
    pivots: Floats,
    first: int,
    second: int,
    change: float,
    scratch: Floats,
) -> tuple[float, int]:
    """Add change · b bᵀ to A, for the edge between two different columns.

    Returns bᵀA⁻¹b as it was before, and the number of entries visited. `scratch` has shape
    (2, n); its first row must be zero, and is left so. The update is method C1 of Gill, Golub,
    Murray and Saunders. Runs of columns with the same rows are handled in a dense buffer.
    """
    spread, front = scratch[0], scratch[1]
    spread[first], spread[second] = 1.0, -1.0
    column = min(first, second)
    resistance, visited = 0.0, 0
    while True:
        pattern = rows[starts[column] : starts[column + 1]]
        for offset in range(pattern.size):
            front[offset] = spread[pattern[offset]]
        lead = spread[column]
        for done in range(pattern.size + 1):
            spread[column] = 0.0
            entries, rest = values[starts[column] : starts[column + 1]], front[done:]
            resistance += lead * lead / pivots[column]
            visited += entries.size + 16  # A column's overhead, in entries.
            if change == 0.0:
                for offset in range(entries.size):
                    rest[offset] -= lead * entries[offset]
            else:
                pivot = pivots[column] + change * lead * lead
                gain = change * lead / pivot
                change *= pivots[column] / pivot
                pivots[column] = pivot
                for offset in range(entries.size):
                    rest[offset] -= lead * entries[offset]
                    entries[offset] += gain * rest[offset]
            if done == pattern.size:
                return resistance, visited
            column, lead = np.int64(pattern[done]), front[done]  # type: ignore[assignment]
            if starts[column + 1] - starts[column] != entries.size - 1:
                for offset in range(done, pattern.size):
                    spread[pattern[offset]] = front[offset]
                break


@kernel
def _priority(resistance: float, edge: int) -> int:
    return (int(resistance * RESISTANCE_STEPS + 0.5) << EDGE_BITS) + int(edge)


@kernel
def delete_least_resistant(
    starts: Ints,
    rows: Ints,
    values: Floats,
    pivots: Floats,
    first: Ints,
    second: Ints,
    resistances: Floats,
    ceiling: float,
    count: int,
    effort: float,
) -> Ints:
    """Repeatedly delete the unit edge of least resistance; of tied edges, the earliest.

    Stops after `count` deletions, when no resistance is below `ceiling`, or at the first chance
    after visiting `effort` entries. Deleting an edge lowers no resistance, so stale values are
    lower bounds and only the top of the heap needs refreshing.
    """
    heap = [_priority(resistances[edge], edge) for edge in range(first.size)]
    heapq.heapify(heap)
    scratch = np.zeros((2, pivots.size))
    deleted = np.empty(count, np.int64)
    n_deleted = 0
    while heap and n_deleted < count and (effort > 0 or n_deleted == 0):
        edge = heapq.heappop(heap) & ((1 << EDGE_BITS) - 1)
        tail, head = first[edge], second[edge]
        resistance, visited = climb(starts, rows, values, pivots, tail, head, 0.0, scratch)
        effort -= visited
        if resistance >= ceiling:
            continue
        priority = _priority(resistance, edge)
        if heap and priority > heap[0]:
            heapq.heappush(heap, priority)
        else:
            effort -= climb(starts, rows, values, pivots, tail, head, -1.0, scratch)[1]
            deleted[n_deleted] = edge
            n_deleted += 1
    return deleted[:n_deleted]
