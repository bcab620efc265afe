"""Kernels for one edge at a time, on a factorisation stored as `triangular` describes.

The vector b of an edge (+1 and −1 at its ends) meets only the columns on one path of the
elimination tree, so its resistance and a change to its weight cost that path alone.
"""

import heapq

import numpy as np

from graphfill.support.arrays import Floats, Ints
from graphfill.support.jit import kernel, vector_kernel

# Resistances that round to the same multiple of 2⁻³⁰ tie, so that round-off picks no winner.
RESISTANCE_STEPS = 2.0**30
EDGE_BITS = 32
# Starting on a column takes as long as visiting this many entries.
COLUMN_COST = 32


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
    (3, n). Its first row must be zero, and is left so; along the path, its last row receives
    change · D⁻¹(I + L)⁻¹b for the new factors. The update is method C1 of Gill, Golub, Murray
    and Saunders. Runs of columns with the same rows are handled in a dense buffer.
    """
    spread, front, gains = scratch[0], scratch[1], scratch[2]
    spread[first], spread[second] = 1.0, -1.0
    column = np.int64(min(first, second))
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
            visited += entries.size + COLUMN_COST
            if change == 0.0:
                for offset in range(entries.size):
                    rest[offset] -= lead * entries[offset]
            else:
                pivot = pivots[column] + change * lead * lead
                gain = gains[column] = change * lead / pivot
                change *= pivots[column] / pivot
                pivots[column] = pivot
                for offset in range(entries.size):
                    rest[offset] -= lead * entries[offset]
                    entries[offset] += gain * rest[offset]
            if done == pattern.size:
                return resistance, visited
            column, lead = np.int64(pattern[done]), front[done]
            if starts[column + 1] - starts[column] != entries.size - 1:
                for offset in range(done, pattern.size):
                    spread[pattern[offset]] = front[offset]
                break


@vector_kernel
def _substitute_back(starts: Ints, rows: Ints, values: Floats, vector: Floats) -> None:
    for column in range(vector.size - 1, -1, -1):
        start, end = np.uint64(starts[column]), np.uint64(starts[column + 1])
        total = 0.0
        if end - start > 8 and rows[end - np.uint64(1)] - rows[start] < end - start:
            entries, known = values[start:end], vector[rows[start] :]
            for offset in range(entries.size):
                total += entries[offset] * known[offset]
        else:
            for entry in range(start, end):
                total += values[entry] * vector[rows[entry]]
        vector[column] -= total


@kernel
def path_lengths(starts: Ints, rows: Ints) -> Floats:
    """What `climb` visits, from each column."""
    lengths = np.zeros(starts.size - 1)
    for column in range(lengths.size - 1, -1, -1):
        count = starts[column + 1] - starts[column]
        lengths[column] = count + COLUMN_COST + (lengths[rows[starts[column]]] if count else 0.0)
    return lengths


@kernel
def _steps(resistance: float) -> int:
    return int(resistance * RESISTANCE_STEPS + 0.5)


@kernel
def delete_lazily(
    triangle: tuple[Ints, Ints, Floats, Floats],
    ends: Ints,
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
    starts, rows, values, pivots = triangle
    heap = [(_steps(resistances[edge]) << EDGE_BITS) + edge for edge in range(len(ends))]
    heapq.heapify(heap)
    scratch = np.zeros((3, pivots.size))
    deleted, n_deleted = np.empty(count, np.int64), 0
    while heap and n_deleted < count and (effort > 0 or n_deleted == 0):
        edge = heapq.heappop(heap) & ((1 << EDGE_BITS) - 1)
        tail, head = ends[edge, 0], ends[edge, 1]
        resistance, visited = climb(starts, rows, values, pivots, tail, head, 0.0, scratch)
        effort -= visited
        if resistance >= ceiling:
            continue
        priority = (_steps(resistance) << EDGE_BITS) + edge
        if heap and priority > heap[0]:
            heapq.heappush(heap, priority)
        else:
            effort -= climb(starts, rows, values, pivots, tail, head, -1.0, scratch)[1]
            deleted[n_deleted] = edge
            n_deleted += 1
    return deleted[:n_deleted]


@kernel
def delete_eagerly(
    triangle: tuple[Ints, Ints, Floats, Floats],
    ends: Ints,
    resistances: Floats,
    ceiling: float,
    count: int,
) -> Ints:
    """The same deletions, with every resistance kept exact by Sherman and Morrison's formula."""
    starts, rows, values, pivots = triangle
    scratch = np.zeros((3, pivots.size))
    potential, slack = scratch[2], 0.0
    deleted = np.empty(count, np.int64)
    for n_deleted in range(count):
        best, to_beat = -1, ceiling
        for edge in range(len(ends)):
            drop = potential[ends[edge, 0]] - potential[ends[edge, 1]]
            resistances[edge] += slack * drop * drop
            if resistances[edge] < to_beat:
                best, to_beat = edge, (_steps(resistances[edge]) - 0.5) / RESISTANCE_STEPS
        if best < 0:
            return deleted[:n_deleted]
        deleted[n_deleted], resistances[best] = best, np.inf
        potential.fill(0.0)
        tail, head = ends[best, 0], ends[best, 1]
        slack = 1 - climb(starts, rows, values, pivots, tail, head, -1.0, scratch)[0]
        _substitute_back(starts, rows, values, potential)
    return deleted
