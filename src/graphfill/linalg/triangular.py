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
def substitute_one(starts: Ints, rows: Ints, values: Floats, pivots: Floats, side: Floats) -> None:
    """The same for a single right-hand side."""
    for column in range(side.size):
        known = side[column]
        for entry in range(np.uint64(starts[column]), np.uint64(starts[column + 1])):
            side[rows[entry]] -= values[entry] * known
    for column in range(side.size - 1, -1, -1):
        total = side[column] / pivots[column]
        for entry in range(np.uint64(starts[column]), np.uint64(starts[column + 1])):
            total -= values[entry] * side[rows[entry]]
        side[column] = total
