"""Estimate H, how strongly each pair of classes attracts, from a sparsely labeled graph.

Every estimate is symmetric, and its rows sum to one. With `constrained`, its entries are also
positive. `variant` and `backtracking` go to `path_statistics`, and `optimizer` to `minimise`.
"""

import numpy as np

from graphfill.errors import InputError
from graphfill.nodes.energy import Energy, evaluate
from graphfill.nodes.optimizers import from_parameters, minimise, n_parameters, to_parameters
from graphfill.nodes.paths import path_statistics
from graphfill.problems import NodeProblem
from graphfill.support.arrays import Floats


def uniform_point(n_classes: int) -> Floats:
    """The H that says nothing: 1/k everywhere."""
    return np.full((n_classes, n_classes), 1 / n_classes)


def homophily(labeled: NodeProblem, rng: np.random.Generator) -> Floats:
    """H = I: assume that neighbours share their class."""
    return np.eye(labeled.n_classes)


def mce(
    labeled: NodeProblem,
    rng: np.random.Generator,
    *,
    variant: int = 1,
    backtracking: bool = False,
    constrained: bool = False,
    optimizer: str = "SLSQP",
) -> Floats:
    """Myopic compatibility estimation: minimise ‖H − P₁‖, which sees only adjacent seeds."""
    energy = _distant_energy(labeled, 1, 1, variant, backtracking)
    start = uniform_point(labeled.n_classes)
    return minimise(energy, start, optimizer=optimizer, constrained=constrained)


def lce(
    labeled: NodeProblem,
    rng: np.random.Generator,
    *,
    constrained: bool = False,
    optimizer: str = "SLSQP",
) -> Floats:
    """Linear compatibility estimation: minimise ‖X − W X H‖ over all rows, unlabeled ones too.

    With N = W X and RᵀR = NᵀN, the norm squared is ‖R H − R⁻ᵀ NᵀX‖² plus a constant, so the
    search handles only k × k matrices.
    """
    one_hot, seeds = labeled.one_hot(), labeled.seeds
    reached = labeled.graph.neighbour_sums(one_hot)
    squares, axes = np.linalg.eigh(reached.T @ reached)
    roots = np.sqrt(np.where(squares > 1e-12 * squares[-1], squares, 0))[:, None]
    overlap = axes.T @ (reached[seeds].T @ one_hot[seeds])
    target = np.divide(overlap, roots, out=np.zeros_like(overlap), where=roots > 0)
    unexplained = max(0.0, seeds.size - float(np.sum(target**2)))
    energy = Energy(target[None], np.ones(1), np.ascontiguousarray(roots * axes.T), unexplained)
    start = uniform_point(labeled.n_classes)
    return minimise(energy, start, optimizer=optimizer, constrained=constrained)


def dce(
    labeled: NodeProblem,
    rng: np.random.Generator,
    *,
    max_length: int = 5,
    scaling_factor: float = 10,
    variant: int = 1,
    backtracking: bool = False,
    constrained: bool = False,
    start: list[list[float]] | Floats | None = None,
    optimizer: str = "SLSQP",
) -> Floats:
    """Distant compatibility estimation: a local minimum of Σ λ^(ℓ−1) ‖Hˡ − P_ℓ‖.

    λ is `scaling_factor`, and ℓ runs to `max_length`. The search begins at the matrix `start`,
    or else at the uniform point, where it stays if no two seeds are adjacent.
    """
    energy = _distant_energy(labeled, max_length, scaling_factor, variant, backtracking)
    if start is None:
        start = uniform_point(labeled.n_classes)
    start = from_parameters(to_parameters(np.asarray(start)), labeled.n_classes)
    return minimise(energy, start, optimizer=optimizer, constrained=constrained)


def dcer(
    labeled: NodeProblem,
    rng: np.random.Generator,
    *,
    max_length: int = 5,
    scaling_factor: float = 10,
    variant: int = 1,
    backtracking: bool = False,
    constrained: bool = False,
    restarts: int = 10,
    perturbation: float = 0.1,
    optimizer: str | None = None,
) -> Floats:
    """DCE with restarts: the lowest energy reached from `restarts` starting points.

    A start adds ±`perturbation` to each free parameter of the uniform point. Generators in the
    same state draw the same starts in the same order, so fewer restarts are a subset of more.
    The default `optimizer` is SLSQP if `constrained`, and otherwise BFGS, which is quicker.
    """
    optimizer = optimizer or ("SLSQP" if constrained else "BFGS")
    if restarts < 1:
        raise InputError(f"DCEr needs at least one start, not {restarts}.")
    n_classes = labeled.n_classes
    energy = _distant_energy(labeled, max_length, scaling_factor, variant, backtracking)
    if not energy.targets.any():  # Rounding error around a flat H would pass for a finding.
        return uniform_point(n_classes)
    starts = [
        from_parameters(1 / n_classes + perturbation * signs, n_classes)
        for signs in _distinct_signs(n_parameters(n_classes), restarts, rng)
    ]
    minima = [
        minimise(energy, start, optimizer=optimizer, constrained=constrained) for start in starts
    ]
    return min(minima, key=lambda matrix: evaluate(energy, matrix)[0])


def _distant_energy(
    labeled: NodeProblem, max_length: int, scaling_factor: float, variant: int, backtracking: bool
) -> Energy:
    if not scaling_factor >= 0:
        raise InputError(f"The scaling factor must be zero or more, not {scaling_factor}.")
    targets = path_statistics(labeled, max_length, variant=variant, backtracking=backtracking)
    weights = float(scaling_factor) ** np.arange(max_length)
    return Energy(targets, weights, np.eye(labeled.n_classes), 0.0)


def _distinct_signs(length: int, count: int, rng: np.random.Generator) -> list[Floats]:
    """`count` different vectors of ±1, or all of them if there are fewer."""
    drawn: dict[bytes, Floats] = {}
    while len(drawn) < min(count, 2**length):
        for signs in np.where(rng.random((32, length)) < 0.5, -1.0, 1.0):
            drawn.setdefault(signs.tobytes(), signs)
    return list(drawn.values())[:count]
