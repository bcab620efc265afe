"""The energy that MCE, LCE and DCE share, and a compiled descent on it."""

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
    gradient = np.zeros(matrix.shape)
    adjoint = np.zeros(matrix.shape)
    for length in range(energy.weights.size - 1, -1, -1):
        residual = powers[length + 1] - energy.targets[length]
        norm = np.sqrt(_inner(residual, residual) + energy.unexplained)
        value += energy.weights[length] * norm
        if norm > 0:
            adjoint += energy.weights[length] / norm * residual
        gradient += np.dot(powers[length].T, adjoint)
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
    moves = [matrix for _ in range(0)]
    changes = [matrix for _ in range(0)]
    for _ in range(_MAX_STEPS):
        if _inner(gradient, gradient) < _FLAT**2:
            return matrix, True
        direction = _tangent(_direction(gradient, moves, changes))
        slope = _inner(gradient, direction)
        short, long, size = 0.0, np.inf, 1.0
        found, found_value, found_gradient = matrix, value, gradient
        for _ in range(40):
            trial = matrix + size * direction
            trial_value, trial_gradient = _penalised(energy, trial, floor, stiffness)
            if trial_value <= value + 1e-4 * size * slope:
                found, found_value, found_gradient = trial, trial_value, trial_gradient
                if _inner(trial_gradient, direction) >= 0.9 * slope:
                    break
                short = size
            else:
                long = size
            size = 2 * size if long == np.inf else (short + long) / 2

        move, change = found - matrix, found_gradient - gradient
        if value - found_value <= 1e-10 * value and _inner(move, move) < 1e-8:
            return found, True
        if _inner(move, change) > 0:
            moves.append(move)
            changes.append(change)
            moves, changes = moves[-_MEMORY:], changes[-_MEMORY:]
        matrix, value, gradient = found, found_value, found_gradient
    return matrix, False


@kernel
def _direction(gradient: Floats, moves: list[Floats], changes: list[Floats]) -> Floats:
    """The two-loop recursion (Nocedal and Wright, algorithm 7.4)."""
    if len(moves) == 0:
        return -_FIRST_STEP / np.sqrt(_inner(gradient, gradient)) * gradient
    direction = -gradient
    shares = np.zeros(len(moves))
    for i in range(len(moves) - 1, -1, -1):
        shares[i] = _inner(moves[i], direction) / _inner(moves[i], changes[i])
        direction = direction - shares[i] * changes[i]
    direction = direction * (_inner(moves[-1], changes[-1]) / _inner(changes[-1], changes[-1]))
    for i in range(len(moves)):
        share = shares[i] - _inner(changes[i], direction) / _inner(moves[i], changes[i])
        direction = direction + share * moves[i]
    return direction


@kernel
def _penalised(
    energy: Energy, matrix: Floats, floor: Floats, stiffness: float
) -> tuple[float, Floats]:
    value, gradient = evaluate(energy, matrix)
    if stiffness > 0:
        shortfall = np.maximum(floor - matrix, 0.0)
        value += stiffness / 2 * _inner(shortfall, shortfall)
        gradient = gradient - stiffness * shortfall
    return value, _tangent(gradient)


@kernel
def _tangent(matrix: Floats) -> Floats:
    """The nearest symmetric matrix whose rows sum to zero."""
    size = len(matrix)
    symmetric = (matrix + matrix.T.copy()) / 2
    means = np.dot(symmetric, np.full((size, size), 1 / size))
    return symmetric - (means + means.T.copy()) + means.sum() / size**2


@kernel
def _inner(left: Floats, right: Floats) -> float:
    return float(np.dot(left.ravel(), right.ravel()))
