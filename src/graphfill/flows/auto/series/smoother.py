"""Kalman's smoother for the departures of a few meters, in de Jong's form.

The departures of row t are x(t) + w(t), with x(t) = f(t) x(t − 1) + v(t). The lasting part's
disturbance v has the covariance a(t) Q, and the passing part w has b(t) R.
"""

from typing import Any, NamedTuple

import numpy as np

from graphfill.support.arrays import Floats
from graphfill.support.jit import vector_kernel

# The filter keeps the matrices of so many rows. Longer series are filtered twice.
WINDOW = 2048


class Rows(NamedTuple):
    """`noise` is ∞ in a gap. `fading` is f, and `multiples` has the columns a and b."""

    departure: Floats
    noise: Floats
    fading: Floats
    multiples: Floats


class Smoothed(NamedTuple):
    """The log likelihood's gradient in a variance is half of what is seen less what is expected.

    Attributes:
        mean: Each departure, given all other readings.
        variance: The variance of that.
        moments: Shape (2, 2, size, size): seen and expected, in Q and in R.
        row_moments: Shape (n_rows, 2, 2): seen and expected, in log a and in log b.
    """

    mean: Floats
    variance: Floats
    row_moments: Floats
    moments: Floats


def smooth(rows: Rows, covariances: Floats, *, predict: bool) -> Smoothed:
    """`covariances` are Q and R. The gaps' means and variances are left out unless `predict`."""
    n_rows, size = rows.departure.shape
    mean, variance = np.zeros((2, n_rows, size))
    found = Smoothed(mean, variance, np.zeros((n_rows, 2, 2)), np.zeros((2, 2, size, size)))
    state, later = np.zeros((2, size + 1, size))
    windows = []
    for start in range(0, n_rows, WINDOW):
        part = slice(start, start + WINDOW)
        window = Rows._make(each[part] for each in rows)
        results = Smoothed(mean[part], variance[part], found.row_moments[part], found.moments)
        windows.append((window, results, state.copy()))
        before, precisions = _forward(window, covariances, state)
    for number, (window, results, state) in enumerate(reversed(windows)):
        if number:
            before, precisions = _forward(window, covariances, state)
        _backward(window, covariances, before, precisions, later, results, predict)
    return found


@vector_kernel
def _invert(matrix: Floats) -> None:
    """In place, by sweeps. For small positive definite matrices that is quicker than LAPACK."""
    size = len(matrix)
    row = np.empty(size)
    for k in range(size):
        pivot = 1 / matrix[k, k]
        matrix[k, k] = 1.0
        for j in range(size):
            row[j] = matrix[k, j] * pivot
        for i in range(size):
            factor = matrix[i, k]
            matrix[i, k] = 0.0
            for j in range(size):
                matrix[i, j] -= factor * row[j]
        for j in range(size):
            matrix[k, j] = row[j]


@vector_kernel
def _forward(rows: Rows, covariances: Floats, state: Floats) -> tuple[Floats, Floats]:
    """`state` holds the covariance of x and, below it, the mean. It moves on in place.

    Returns it before each row's readings, and the precision of those readings.
    """
    departure, noise, fading, multiples = rows
    n_rows, size = departure.shape
    before, precisions = np.empty((n_rows, size + 1, size)), np.empty((n_rows, size * size))
    for row in range(n_rows):
        fade, (fresh, passing), prior = fading[row], multiples[row], before[row]
        for i in range(size):
            prior[size, i] = fade * state[size, i]
            for j in range(size):
                mirrored = (state[i, j] + state[j, i]) / 2  # Rounding would make it lopsided.
                prior[i, j] = fade * fade * mirrored + fresh * covariances[0, i, j]
        read: Any = np.flatnonzero(noise[row] < 1e300)
        precision = precisions[row, : read.size**2].reshape(read.size, read.size)
        across = np.empty((size + 1, read.size))
        for a, i in enumerate(read):
            for b in range(read.size):
                precision[a, b] = prior[i, read[b]] + passing * covariances[1, i, read[b]]
            precision[a, a] += noise[row, i]
            for j in range(size):
                across[j, a] = prior[i, j]
            across[size, a] = prior[size, i] - departure[row, i]
        _invert(precision)
        narrowing = (across @ precision) @ across[:size].T
        for i in range(size + 1):
            for j in range(size):
                state[i, j] = prior[i, j] - narrowing[i, j]
    return before, precisions


@vector_kernel
def _backward(
    rows: Rows,
    covariances: Floats,
    before: Floats,
    precisions: Floats,
    later: Floats,
    found: Smoothed,
    predict: bool,
) -> None:
    """`later` holds de Jong's N and, below it, r: what later rows say of x. It moves in place."""
    departure, noise, fading, multiples = rows
    mean, variance, row_moments, moments = found
    n_rows, size = departure.shape
    information, pull, scratch = later[:size], later[size], np.empty((size, size))
    for row in range(n_rows - 1, -1, -1):
        fade, (fresh, passing), prior = fading[row], multiples[row], before[row]
        read: Any = np.flatnonzero(noise[row] < 1e300)
        precision = precisions[row, : read.size**2].reshape(read.size, read.size)
        shared, surprise = np.empty((read.size, size)), np.empty(read.size)
        for a, i in enumerate(read):
            surprise[a] = departure[row, i] - prior[size, i]
            for j in range(size):
                shared[a, j] = prior[i, j]
        gain, innovation = precision @ shared, precision @ surprise
        if predict:
            for a, i in enumerate(read):
                for j in range(size):
                    shared[a, j] += passing * covariances[1, i, j]
            explained, onward = precision @ shared, shared.T @ gain
            for i in range(size):
                for j in range(size):
                    onward[i, j] = prior[i, j] - onward[i, j]
            settled = onward @ information
            for i in range(size):
                centre, spread = prior[size, i], prior[i, i] + passing * covariances[1, i, i]
                for a in range(read.size):
                    centre += innovation[a] * shared[a, i]
                    spread -= explained[a, i] * shared[a, i]
                for j in range(size):
                    centre += onward[i, j] * pull[j]
                    spread -= onward[i, j] * settled[i, j]
                mean[row, i], variance[row, i] = centre, spread

        passed = gain @ information
        dual, tightness = innovation - gain @ pull, passed @ gain.T
        seen = expected = 0.0
        for a, i in enumerate(read):
            pull[i] += dual[a]
            for j in range(size):
                information[i, j] -= 2 * passed[a, j]
            for b in range(read.size):
                j, tight = read[b], tightness[a, b] + precision[a, b]
                information[i, j] += tight
                moments[0, 1, i, j] += passing * dual[a] * dual[b]
                moments[1, 1, i, j] += passing * tight
                seen += covariances[1, i, j] * dual[a] * dual[b]
                expected += covariances[1, i, j] * tight
            own = tightness[a, a] + precision[a, a]
            mean[row, i] = departure[row, i] - dual[a] / own
            variance[row, i] = 1 / own - noise[row, i]
        row_moments[row, 0, 1], row_moments[row, 1, 1] = passing * seen, passing * expected

        seen = expected = 0.0
        for i in range(size):
            for j in range(size):
                scratch[i, j] = (information[i, j] + information[j, i]) / 2
        for i in range(size):
            for j in range(size):
                moments[0, 0, i, j] += fresh * pull[i] * pull[j]
                moments[1, 0, i, j] += fresh * scratch[i, j]
                seen += covariances[0, i, j] * pull[i] * pull[j]
                expected += covariances[0, i, j] * scratch[i, j]
                information[i, j] = fade * fade * scratch[i, j]
        row_moments[row, 0, 0], row_moments[row, 1, 0] = fresh * seen, fresh * expected
        for i in range(size):
            pull[i] *= fade
