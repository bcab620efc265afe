"""The energy that MCE, LCE and DCE share, and a compiled descent on it.

Numba compiles each array expression anew, and slowly. So the kernels share a few plain loops.
"""

from typing import NamedTuple

import numpy as np

from graphfill.support.arrays import Floats
from graphfill.support.jit import kernel

_MEMORY = 10
_MAX_STEPS = 20_000
_FIRST_STEP = 0.1
_FLAT = 1e-14


class Energy(NamedTuple):
    """E(H) = Σ_ℓ weights[ℓ] · sqrt(‖left · H^(ℓ+1) − targets[ℓ]‖² + unexplained)."""

    targets: Floats
    weights: Floats
    left: Floats
    unexplained: float


@kernel
def evaluate(energy: Energy, matrix: Floats) -> tuple[float, Floats]:
    """E and its gradient at a symmetric `matrix`, in O(k³) for each path length."""
    powers = [energy.left]
    for _ in range(energy.weights.size):
        powers.append(np.dot(powers[-1], matrix))
    value = 0.0
    gradient = adjoint = _scaled(0.0, energy.left)
    for length in range(energy.weights.size - 1, -1, -1):
        residual = _added(powers[length + 1], -1.0, energy.targets[length])
        norm = np.sqrt(_inner(residual, residual) + energy.unexplained)
        value += energy.weights[length] * norm
        if norm > 0:
            adjoint = _added(adjoint, energy.weights[length] / norm, residual)
        gradient = _added(gradient, 1.0, np.dot(_transposed(powers[length]), adjoint))
        adjoint = np.dot(adjoint, matrix)
    return value, gradient


@kernel
def descend(energy: Energy, start: Floats, floor: Floats, stiffness: float) -> tuple[Floats, bool]:
    """A local minimum of E + stiffness/2 · ‖max(floor − H, 0)‖², and whether it was reached.

    Limited-memory BFGS among the symmetric matrices with the row sums of `start`. The line search
    asks only for the weak Wolfe conditions, which can be met at the kinks of an un-squared norm.
    SciPy's L-BFGS-B ends at other points, which changes the paper's tables, and is slower.
    """
    matrix = start
    value, gradient = _penalised(energy, matrix, floor, stiffness)
    moves, changes, n_kept = [matrix] * _MEMORY, [matrix] * _MEMORY, np.int64(0)
    for _ in range(_MAX_STEPS):
        if _inner(gradient, gradient) < _FLAT**2:
            return matrix, True
        direction = _tangent(_direction(gradient, moves, changes, n_kept))
        slope = _inner(gradient, direction)
        short, long, size = 0.0, np.inf, 1.0
        found, found_value, found_gradient = matrix, value, gradient
        for _ in range(40):
            trial = _added(matrix, size, direction)
            trial_value, trial_gradient = _penalised(energy, trial, floor, stiffness)
            if trial_value <= value + 1e-4 * size * slope:
                found, found_value, found_gradient = trial, trial_value, trial_gradient
                if _inner(trial_gradient, direction) >= 0.9 * slope:
                    break
                short = size
            else:
                long = size
            size = 2 * size if long == np.inf else (short + long) / 2

        move, change = _added(found, -1.0, matrix), _added(found_gradient, -1.0, gradient)
        if value - found_value <= 1e-10 * value and _inner(move, move) < 1e-8:
            return found, True
        if _inner(move, change) > 0:
            moves[n_kept % _MEMORY], changes[n_kept % _MEMORY] = move, change
            n_kept += 1
        matrix, value, gradient = found, found_value, found_gradient
    return matrix, False


@kernel
def _direction(
    gradient: Floats, moves: list[Floats], changes: list[Floats], n_kept: np.int64
) -> Floats:
    """The two-loop recursion (Nocedal and Wright, algorithm 7.4), on lists that wrap around."""
    if n_kept == 0:
        return _scaled(-_FIRST_STEP / np.sqrt(_inner(gradient, gradient)), gradient)
    direction, shares = _scaled(-1.0, gradient), [0.0] * _MEMORY
    oldest, last = n_kept - _MEMORY if n_kept > _MEMORY else 0, (n_kept - 1) % _MEMORY
    scale = _inner(moves[last], changes[last]) / _inner(changes[last], changes[last])
    for turn in range(n_kept - 1, oldest - 1, -1):
        i = turn % _MEMORY
        shares[i] = _inner(moves[i], direction) / _inner(moves[i], changes[i])
        direction = _added(direction, -shares[i], changes[i])
    direction = _scaled(scale, direction)
    for turn in range(oldest, n_kept):
        i = turn % _MEMORY
        share = shares[i] - _inner(changes[i], direction) / _inner(moves[i], changes[i])
        direction = _added(direction, share, moves[i])
    return direction


@kernel
def _penalised(
    energy: Energy, matrix: Floats, floor: Floats, stiffness: float
) -> tuple[float, Floats]:
    value, gradient = evaluate(energy, matrix)
    for row in range(len(matrix) if stiffness > 0 else 0):
        for column in range(len(matrix)):
            shortfall = floor[row, column] - matrix[row, column]
            if shortfall > 0:
                value += stiffness / 2 * shortfall * shortfall
                gradient[row, column] -= stiffness * shortfall
    return value, _tangent(gradient)


@kernel
def _tangent(matrix: Floats) -> Floats:
    """The nearest symmetric matrix whose rows sum to zero."""
    size = len(matrix)
    nearest = _scaled(0.5, _added(matrix, 1.0, _transposed(matrix)))
    means, overall = [0.0] * size, 0.0
    for row in range(size):
        for column in range(size):
            means[row] += nearest[row, column] / size
        overall += means[row] / size
    for row in range(size):
        for column in range(size):
            nearest[row, column] += overall - (means[row] + means[column])
    return nearest


@kernel
def _added(matrix: Floats, factor: float, other: Floats) -> Floats:
    total = _scaled(factor, other)
    for row in range(len(matrix)):
        for column in range(len(matrix)):
            total[row, column] += matrix[row, column]
    return total


@kernel
def _scaled(factor: float, matrix: Floats) -> Floats:
    return factor * matrix


@kernel
def _transposed(matrix: Floats) -> Floats:
    return matrix.T.copy()


@kernel
def _inner(left: Floats, right: Floats) -> float:
    total = 0.0
    for row in range(len(left)):
        for column in range(len(left)):
            total += left[row, column] * right[row, column]
    return total
