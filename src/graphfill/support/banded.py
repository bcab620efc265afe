"""The product of a sparse matrix W with a thin matrix, where node methods spend their time.

Row by row, as SciPy does it, the product waits for memory at nearly every entry, and takes four
times as long on millions of edges. So W is cut into bands of rows whose sums fit in the cache, and
a band is read column by column, which sweeps the thin matrix in order. Each sum still adds its
terms by ascending column, on any number of threads.
"""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh_tridiagonal

from graphfill.errors import ConvergenceError
from graphfill.support.arrays import Floats, Ints
from graphfill.support.jit import kernel, map_threads, thread_count

# Waking a thread for less work than this costs more than it saves.
_ENTRIES_PER_THREAD = 200_000
_MAX_BAND_BITS = 18
_RADIUS_TOLERANCE = 1e-3
_MAX_LANCZOS_STEPS = 1000


def band_bits(n_rows: int) -> int:
    """A band holds 2 to this power rows."""
    return int(np.clip(int(n_rows).bit_length() - 4, 0, _MAX_BAND_BITS))


class BandedMatrix:
    """A square W without negative entries, from keys as in `Graph.sorted_entries`.

    Bands are cut into tiles so narrow that 32 bits hold an entry's column and row within its tile.
    Tile t of band b is `entries[starts[b, t] : starts[b, t + 1]]`.
    """

    def __init__(self, n_rows: int, keys: Ints, weights: Floats | None) -> None:
        bits, last = band_bits(n_rows), n_rows - 1
        bands, tiles = np.arange((last >> bits) + 1), np.arange((last >> (32 - bits)) + 2)
        self.n_rows, self.bits, self.weights = n_rows, bits, weights
        self.starts = np.searchsorted(keys, ((bands[:, None] << bits) + tiles) << 32)
        self.entries = keys.astype(np.uint32)

    def times(self, values: Floats, onto: Floats | None = None, power: int = 1) -> Floats:
        dtype: type[np.floating] = np.float32 if values.dtype == np.float32 else np.float64
        sums = np.zeros(values.shape, dtype=dtype) if onto is None else onto
        bits, starts, entries = self.bits, self.starts, self.entries
        weights = self.weights if self.weights is None or power == 1 else self.weights**power
        source = np.ascontiguousarray(values, dtype=dtype).reshape(self.n_rows, -1)
        target = sums.reshape(source.shape, copy=False)
        work = entries.size * max(1, source.shape[1] // 8)
        n_parts = max(1, min(thread_count(), work // _ENTRIES_PER_THREAD))

        def add_part(part: int) -> None:
            _add_bands(bits, starts, part, n_parts, entries, weights, source, target)

        map_threads(add_part, range(n_parts))
        return sums

    @cached_property
    def row_sums(self) -> Floats:
        return self.times(np.ones(self.n_rows))


def largest_eigenvalue(matrix: BandedMatrix) -> float:
    """Of a symmetric W, to three digits, by Lanczos steps from the row sums.

    On millions of edges, SciPy's `eigsh` takes longer than all the rest of DCEr and LinBP.
    """
    start = matrix.row_sums
    if not start.any():
        return 0.0
    vector = start / math.sqrt(_dot(start, start))
    # Single precision halves the traffic, and keeps three digits in sums of up to 10⁴ terms.
    if matrix.weights is None and start.max() <= 1e4:
        vector = vector.astype(np.float32)
    previous = np.zeros_like(vector)
    diagonal, off_diagonal = [], [0.0]
    for step in range(_MAX_LANCZOS_STEPS):
        previous *= -off_diagonal[-1]
        product = matrix.times(vector, onto=previous)
        diagonal.append(_dot(product, vector))
        product -= diagonal[-1] * vector
        length = math.sqrt(_dot(product, product))
        (radius,), ritz = eigh_tridiagonal(
            diagonal, off_diagonal[1:], select="i", select_range=(step, step)
        )
        if length * abs(ritz[-1, 0]) <= _RADIUS_TOLERANCE * radius:
            return float(radius)
        off_diagonal.append(length)
        product /= length
        previous, vector = vector, product
    raise ConvergenceError(f"The spectral radius did not settle in {_MAX_LANCZOS_STEPS} steps.")


def _dot(left: Floats, right: Floats) -> float:
    """Unlike BLAS, this adds in the same order on any number of threads."""
    return float(np.sum(left * right))


@kernel
def _add_bands(
    bits: int,
    starts: Ints,
    first: int,
    stride: int,
    entries: NDArray[np.uint32],
    weights: Floats | None,
    values: Floats,
    sums: Floats,
) -> None:
    for band in range(first, len(starts), stride):
        _add_band(bits, starts[band], entries, weights, values, sums[band << bits :])


@kernel
def _add_band(
    bits: int,
    starts: Ints,
    entries: NDArray[np.uint32],
    weights: Floats | None,
    values: Floats,
    sums: Floats,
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
