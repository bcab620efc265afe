"""Kernels that visit every column of a sparse factorisation (I + L) D (I + L)ᵀ.

L is strictly lower triangular and stored by column: `rows` and `values` hold column j, rows
ascending, from `starts[j]` to `starts[j + 1]`. `pivots` is the diagonal of D.
"""

import numpy as np

from graphfill.support.arrays import Floats, Ints
from graphfill.support.jit import kernel, vector_kernel


@kernel
def substitute(starts: Ints, rows: Ints, values: Floats, pivots: Floats, block: Floats) -> None:
    """Overwrite the right-hand sides in the columns of `block` with their solutions."""
    n, width = block.shape
    for column in range(n):
        for entry in range(starts[column], starts[column + 1]):
            row, value = rows[entry], values[entry]
            for side in range(width):
                block[row, side] -= value * block[column, side]
    for column in range(n - 1, -1, -1):
        for side in range(width):
            block[column, side] /= pivots[column]
        for entry in range(starts[column], starts[column + 1]):
            row, value = rows[entry], values[entry]
            for side in range(width):
                block[column, side] -= value * block[row, side]


@vector_kernel
def invert_on_pattern(
    starts: Ints, rows: Ints, values: Floats, pivots: Floats
) -> tuple[Floats, Floats]:
    """The inverse's diagonal, and its entries where L has one, by Takahashi's recurrence.

    With S the rows of column j: Z[S, j] = −Z[S, S] L[S, j], and Z[j, j] = 1/D[j] − L[S, j]·Z[S, j].
    """
    diagonal = np.empty(pivots.size)
    inverse = np.zeros(values.size)
    for column in range(pivots.size - 1, -1, -1):
        end = starts[column + 1]
        own = 1.0 / pivots[column]
        for entry in range(starts[column], end):
            row, value = rows[entry], values[entry]
            total = diagonal[row] * value
            if starts[row + 1] - starts[row] == end - entry - 1:  # Same rows: no search needed.
                known = inverse[starts[row] : starts[row + 1]]
                below, result = values[entry + 1 : end], inverse[entry + 1 : end]
                for offset in range(known.size):
                    total += known[offset] * below[offset]
                    result[offset] -= known[offset] * value
            else:
                match = starts[row]
                for later in range(entry + 1, end):
                    while rows[match] != rows[later]:
                        match += 1
                    total += inverse[match] * values[later]
                    inverse[later] -= inverse[match] * value
            inverse[entry] -= total
            own -= value * inverse[entry]
        diagonal[column] = own
    return diagonal, inverse


@kernel
def pick_entries(
    starts: Ints, rows: Ints, diagonal: Floats, below: Floats, first: Ints, second: Ints
) -> Floats:
    """Entries (first[i], second[i]) of a symmetric matrix that is stored on L's pattern."""
    picked = np.empty(first.size)
    for pair in range(first.size):
        column, row = min(first[pair], second[pair]), max(first[pair], second[pair])
        if row == column:
            picked[pair] = diagonal[row]
        else:
            entry = starts[column]
            while rows[entry] != row:
                entry += 1
            picked[pair] = below[entry]
    return picked
