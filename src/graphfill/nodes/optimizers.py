"""Minimise an energy over the symmetric matrices whose rows sum to one."""

from functools import cache

import numpy as np

from graphfill.errors import ConvergenceError, InputError
from graphfill.nodes.energy import Energy, descend, evaluate
from graphfill.support.arrays import Floats

SMALLEST_ENTRY = 1e-5
# A step of SLSQP costs O(k⁶), and one of limited-memory BFGS costs O(k³).
_MAX_SLSQP_CLASSES = 12
# On a larger energy SLSQP mostly fails, and sometimes reports success far from a minimum.
_MAX_SLSQP_WEIGHT = 1e9
_MAX_PENALTY_ROUNDS = 50
_FEASIBLE = 1e-7


def n_parameters(n_classes: int) -> int:
    return n_classes * (n_classes - 1) // 2


def from_parameters(parameters: Floats, n_classes: int) -> Floats:
    """H from the lower triangle, row by row, of its leading (k − 1) × (k − 1) block."""
    matrix = np.empty((n_classes, n_classes))
    rows, columns = _free_entries(n_classes)
    matrix[rows, columns] = matrix[columns, rows] = parameters
    matrix[-1, :-1] = matrix[:-1, -1] = 1 - matrix[:-1, :-1].sum(axis=1)
    matrix[-1, -1] = 1 - matrix[-1, :-1].sum()
    return matrix


def to_parameters(matrix: Floats) -> Floats:
    return matrix[_free_entries(len(matrix))]


def minimise(energy: Energy, start: Floats, *, optimizer: str, constrained: bool) -> Floats:
    """The local minimum that `optimizer`, "SLSQP" or "BFGS", reaches from the matrix `start`.

    If `constrained`, no entry is below `SMALLEST_ENTRY`. BFGS stands in for SLSQP where that
    fails, and where the problem is too large for it.
    """
    if optimizer.upper() not in ("SLSQP", "BFGS"):
        raise InputError(f"Unknown optimizer {optimizer!r}. Choose from SLSQP, BFGS.")
    total_weight = energy.weights.sum()
    suits_slsqp = 1 < len(start) <= _MAX_SLSQP_CLASSES and total_weight <= _MAX_SLSQP_WEIGHT
    if optimizer.upper() == "SLSQP" and suits_slsqp:
        found = _slsqp(energy, start, constrained)
        if found is not None:
            return found
    return _bfgs(energy._replace(weights=energy.weights / total_weight), start, constrained)


def _slsqp(energy: Energy, start: Floats, constrained: bool) -> Floats | None:
    """The paper's search: the free parameters, the unscaled energy and SciPy's tolerance."""
    from scipy.optimize import minimize

    origin, jacobian = _affine_map(len(start))

    def objective(parameters: Floats) -> tuple[float, Floats]:
        value, gradient = evaluate(energy, (origin + jacobian @ parameters).reshape(start.shape))
        return value, gradient.ravel() @ jacobian

    distinct = np.tri(len(start), dtype=bool).ravel()
    slack, slopes = origin[distinct] - SMALLEST_ENTRY, jacobian[distinct]
    bound = {"type": "ineq", "fun": lambda x: slack + slopes @ x, "jac": lambda _: slopes}
    constraints = [bound] if constrained else []
    result = minimize(
        objective, to_parameters(start), jac=True, method="SLSQP", constraints=constraints
    )
    return from_parameters(result.x, len(start)) if result.success else None


def _bfgs(energy: Energy, start: Floats, constrained: bool) -> Floats:
    """Constraints enter by the method of multipliers, which needs no infinite penalty."""
    matrix = start
    multipliers = np.zeros_like(start)
    stiffness = 10.0
    for _ in range(_MAX_PENALTY_ROUNDS):
        floor = SMALLEST_ENTRY + multipliers / stiffness
        matrix, converged = descend(energy, matrix, floor, stiffness if constrained else 0.0)
        if converged and (not constrained or matrix.min() > SMALLEST_ENTRY - _FEASIBLE):
            return matrix
        multipliers = stiffness * np.maximum(floor - matrix, 0)
        stiffness *= 2
    raise ConvergenceError("The search for the compatibility matrix did not converge.")


@cache
def _free_entries(n_classes: int) -> tuple[np.ndarray, ...]:
    return np.tril_indices(n_classes - 1)


@cache
def _affine_map(n_classes: int) -> tuple[Floats, Floats]:
    """The flattened H at zero parameters, and its derivative by each parameter."""
    units = np.eye(n_parameters(n_classes))
    origin = from_parameters(np.zeros(len(units)), n_classes).ravel()
    columns = [from_parameters(unit, n_classes).ravel() - origin for unit in units]
    return origin, np.column_stack(columns)
