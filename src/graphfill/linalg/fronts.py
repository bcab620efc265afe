"""Factor and invert on a known pattern, one dense front at a time (Duff and Reid's method).

A front is a run of L's columns that have the same rows below the run, as a square matrix over the
run and those rows. It shares the rows' block with its parent, the front of the first of them.
Blocks wait on a stack, as packed triangles. `triangular` describes the arrays of L.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphfill.support.arrays import Floats, Ints
from graphfill.support.jit import kernel


class Fronts(NamedTuple):
    """All that depends on the pattern alone.

    Attributes:
        first: Each front's first column, and then the number of columns.
        order: The fronts, each straight after its descendants.
        child: One child of each front, or −1.
        sibling: The next child of the same parent, or −1.
        place: Where each front's block starts on the stack.
        edge_starts: Where each column's edges start in the next two arrays.
        edges: The edges, by the earlier of their ends' columns. The kernels take them so.
        edge_rows: The later of those columns.
        stack_size: The room that the blocks need.
        widest: The side of the largest front.
    """

    first: Ints
    order: Ints
    child: Ints
    sibling: Ints
    place: Ints
    edge_starts: Ints
    edges: Ints
    edge_rows: Ints
    stack_size: int
    widest: int


def find_fronts(starts: Ints, rows: Ints, tail: Ints, head: Ints) -> Fronts:
    """`tail` and `head` are the columns of each edge's ends."""
    length, n = np.diff(starts), starts.size - 1
    above = np.full(n, n)
    above[length > 0] = rows[starts[:-1][length > 0]]
    goes_on = (above[:-1] == np.arange(1, n)) & (length[:-1] == length[1:] + 1)
    is_first = np.concatenate([[True], ~goes_on, [True]])
    first = np.flatnonzero(is_first)
    last = first[1:] - 1
    block = length[last] * (length[last] + 1) // 2
    order, child, sibling, place = tree = np.full((4, first.size), -1)
    _arrange((np.cumsum(is_first) - 1)[above[last]], block, tree, np.zeros((3, first.size), int))
    where = np.minimum(tail, head), np.arange(tail.size)
    by_column = sparse.csr_array((np.maximum(tail, head), where), shape=(n, tail.size))
    edges = by_column.indices.astype(np.int64, copy=False), by_column.data.astype(np.uint32)
    sizes = int((place[:-1] + block).max()), int(length.max()) + 1
    edge_starts = by_column.indptr.astype(np.int64)
    return Fronts(first, order[:-1], child, sibling, place, edge_starts, *edges, *sizes)


@kernel
def _arrange(parent: Ints, block: Ints, tree: Ints, scratch: Ints) -> None:
    """Fill in the rows of `tree`. Roots have one more front as their parent."""
    order, child, sibling, place = tree[0], tree[1], tree[2], tree[3]
    descendants, next_turn, next_place = scratch[0], scratch[1], scratch[2]
    for front in range(parent.size):
        descendants[parent[front]] += descendants[front] + 1
    for front in range(parent.size - 1, -1, -1):
        above = parent[front]
        sibling[front], child[above] = child[above], front
        next_turn[front] = next_turn[above]
        next_turn[above] += descendants[front] + 1
        order[next_turn[above] - 1] = front
        place[front] = next_place[front] = next_place[above]
        next_place[above] += block[front]


@kernel
def _subtract_rows(
    dense: Floats, side: int, target: int, start: int, rows: range, multiples: Floats
) -> None:
    """From row `target`, take multiples of `rows`, in the columns from `start` on."""
    # Unsigned indices spare the test for negative ones, which would prevent vector instructions.
    into, width, step = np.uint64(target * side + start), np.uint64(side - start), np.uint64(side)
    row = rows.start
    while row + 4 <= rows.stop:  # Four at once, since storing is what takes the time.
        a, b, c, d = multiples[row], multiples[row + 1], multiples[row + 2], multiples[row + 3]
        source = np.uint64(row * side + start)
        for offset in range(width):
            at = source + offset
            dense[into + offset] -= (a * dense[at] + b * dense[at + step]) + (
                c * dense[at + step + step] + d * dense[at + step + step + step]
            )
        row += 4
    for rest in range(row, rows.stop):
        a, source = multiples[rest], np.uint64(rest * side + start)
        for offset in range(width):
            dense[into + offset] -= a * dense[source + offset]


@kernel
def factor_fronts(
    fronts: Fronts,
    starts: Ints,
    rows: Ints,
    values: Floats,
    pivots: Floats,
    weight: Floats,
) -> None:
    """Fill in `values`. `pivots` comes in as the diagonal that is added to the Laplacian."""
    first, u = fronts.first, np.uint64
    stack, dense = np.empty(fronts.stack_size), np.empty(fronts.widest**2)
    multiples, local = np.empty(fronts.widest), np.empty(pivots.size, np.int64)
    for front in fronts.order:
        lead, run = first[front], first[front + 1] - first[front]
        side = starts[lead + 1] - starts[lead] + 1
        local[lead] = 0
        for i in range(1, side):
            local[rows[u(starts[lead] + i - 1)]] = i
        for cell in range(u(side * side)):
            dense[cell] = 0.0
        for i in range(run):
            column = lead + i
            for entry in range(u(fronts.edge_starts[column]), u(fronts.edge_starts[column + 1])):
                row, value = fronts.edge_rows[entry], weight[entry]
                if row != column:
                    dense[u(i * side + local[row])] -= value
                    pivots[row] += value
                    pivots[u(column)] += value
            dense[i * side + i] = pivots[column]
        child = fronts.child[front]
        while child >= 0:
            at, end = u(fronts.place[child]), u(starts[first[child + 1]])
            for one in range(u(starts[first[child + 1] - 1]), end):
                line = local[rows[one]] * side
                for other in range(one, end):
                    dense[u(line + local[rows[other]])] += stack[at]
                    at += u(1)
            child = fronts.sibling[child]

        at = u(fronts.place[front])
        for i in range(side):
            for k in range(min(i, run)):
                multiples[u(k)] = values[u(starts[u(lead + k)] + i - k - 1)]
            _subtract_rows(dense, side, i, i, range(min(i, run)), multiples)
            own = u(i * side + i)
            if i < run:
                pivots[lead + i] = dense[own]
                inverse, into = 1 / dense[own], u(starts[lead + i])
                for offset in range(u(side - i - 1)):
                    values[into + offset] = inverse * dense[own + u(1) + offset]
            else:
                for offset in range(u(side - i)):
                    stack[at + offset] = dense[own + offset]
                at += u(side - i)


@kernel
def invert_fronts(
    fronts: Fronts,
    starts: Ints,
    rows: Ints,
    values: Floats,
    pivots: Floats,
    diagonal: Floats,
    across: Floats,
) -> None:
    """Fill in the inverse's `diagonal` and its entry `across` each edge, by Takahashi's recurrence.

    With S the rows of column j: Z[S, j] = −Z[S, S] L[S, j], and Z[j, j] = 1/D[j] − L[S, j]·Z[S, j].
    """
    first, u = fronts.first, np.uint64
    stack, dense = np.empty(fronts.stack_size), np.empty(fronts.widest**2)
    multiples, local = np.empty(fronts.widest), np.empty(pivots.size, np.int64)
    for turn in range(fronts.order.size - 1, -1, -1):
        front = fronts.order[turn]
        lead, run = first[front], first[front + 1] - first[front]
        side = starts[lead + 1] - starts[lead] + 1
        local[lead] = 0
        for i in range(1, side):
            local[rows[u(starts[lead] + i - 1)]] = i
        at = u(fronts.place[front])
        for i in range(run, side):
            for j in range(i, side):
                dense[u(i * side + j)] = dense[u(j * side + i)] = stack[at]
                at += u(1)

        for i in range(run - 1, -1, -1):
            column = lead + i
            for j in range(i + 1, side):
                multiples[u(j)] = values[u(starts[column] + j - i - 1)]
                dense[u(i * side + j)] = 0.0
            _subtract_rows(dense, side, i, i + 1, range(i + 1, side), multiples)
            own = 1 / pivots[column]
            for j in range(i + 1, side):
                dense[u(j * side + i)] = value = dense[u(i * side + j)]
                own -= multiples[u(j)] * value
            diagonal[column] = dense[i * side + i] = own
            for entry in range(u(fronts.edge_starts[column]), u(fronts.edge_starts[column + 1])):
                across[entry] = dense[u(i * side + local[fronts.edge_rows[entry]])]

        child = fronts.child[front]
        while child >= 0:
            at, end = u(fronts.place[child]), u(starts[first[child + 1]])
            for one in range(u(starts[first[child + 1] - 1]), end):
                line = local[rows[one]] * side
                for other in range(one, end):
                    stack[at] = dense[u(line + local[rows[other]])]
                    at += u(1)
            child = fronts.sibling[child]
