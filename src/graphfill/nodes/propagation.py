"""Linearised belief propagation (LinBP): from seeds and a compatibility matrix to classes."""

import math

import numpy as np
from scipy.linalg import eigh_tridiagonal

from graphfill.errors import ConvergenceError
from graphfill.graph import Graph
from graphfill.nodes.products import degrees, neighbour_sums
from graphfill.problems import UNKNOWN, NodeProblem
from graphfill.support.arrays import Floats, Ints
from graphfill.support.memo import remembered

ITERATIONS = 10
STRENGTH = 0.5
# The published accuracies count a lead of this much or less as a tie, however faint the beliefs.
PUBLISHED_MARGIN = 1e-8

_RADIUS_TOLERANCE = 1e-3
_MAX_LANCZOS_STEPS = 1000
_ROUNDING = 1e-12


@remembered
def spectral_radius(graph: Graph) -> float:
    """ρ(W) to three digits, by Lanczos steps from the degrees, which lie near its eigenvector."""
    degree = degrees(graph)
    if not degree.any():
        return 0.0
    vector = degree / math.sqrt(_dot(degree, degree))
    # Single precision halves the traffic, and keeps three digits in sums of up to 10⁴ terms.
    if graph.weight is None and degree.max() <= 1e4:
        vector = vector.astype(np.float32)
    previous = np.zeros_like(vector)
    diagonal, off_diagonal = [], [0.0]
    for step in range(_MAX_LANCZOS_STEPS):
        previous *= -off_diagonal[-1]
        product = neighbour_sums(graph, vector, onto=previous)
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


def linbp(
    labeled: NodeProblem,
    compatibility: Floats,
    *,
    centred: bool = True,
    iterations: int = ITERATIONS,
    reuse_walks: bool = False,
) -> Floats:
    """The beliefs F, shape (n_nodes, n_classes), after repeating F ← X + ε W F Hc from F = X.

    Hc is `compatibility` less 1/k, and ε = 0.5 / (ρ(W) ρ(Hc)). `centred=False` multiplies by H
    itself, with the same ε.
    `reuse_walks` gives the same beliefs from `walk_sums`: after the first call on these seeds it
    never reads the graph, but it keeps an array that is `iterations` times the size of F.
    """
    coupling = scaled_coupling(labeled.graph, compatibility, centred=centred)
    if iterations < 1 or not coupling.any():
        return labeled.one_hot()
    # Where the columns of Hc sum to zero, only differences between classes travel.
    differences = bool(np.abs(coupling.sum(axis=0)).max() <= _ROUNDING * np.abs(coupling).max())
    if reuse_walks:
        walks = walk_sums(labeled, iterations, differences)
        return _add_seeds(labeled, walks @ walk_weights(coupling, iterations, differences))

    basis = _basis(labeled.n_classes, differences)
    outgoing = coupling[: basis.shape[1]]
    incoming = _incoming_messages(labeled, basis, outgoing @ basis, iterations)
    return _add_seeds(labeled, incoming @ outgoing)


def predict(beliefs: Floats, *, margin: float = 0.0) -> Ints:
    """Each row's largest entry, or `UNKNOWN` for a tie, as in a row that nothing reached.

    The best class must lead by more than rounding error, and by more than `margin`.
    """
    columns = np.ascontiguousarray(beliefs.T)  # NumPy is slow along short rows.
    best = columns.max(axis=0)
    leading = columns >= best - np.maximum(margin, _ROUNDING * np.abs(best))
    classes = np.einsum("c,cv->v", np.arange(len(columns)), leading)
    return np.where((leading.sum(axis=0) == 1) & columns.any(axis=0), classes, UNKNOWN)


def scaled_coupling(graph: Graph, compatibility: Floats, *, centred: bool = True) -> Floats:
    """ε Hc, or ε H if not `centred`. It is zero when H is flat, and so says nothing."""
    residual = compatibility - 1 / len(compatibility)
    radius = spectral_radius(graph) * np.abs(np.linalg.eigvals(residual)).max()
    if residual.std() < 1e-6 or radius == 0:
        return np.zeros_like(residual)
    return STRENGTH / radius * (residual if centred else compatibility)


@remembered
def walk_sums(labeled: NodeProblem, iterations: int, differences: bool) -> Floats:
    """W X, W² X, … side by side. With `differences`, each class of X less the last one.

    They do not depend on H, and F = X + Σⱼ Wʲ X (ε Hc)ʲ = X + walk_sums @ walk_weights.
    """
    walks: Floats = labeled.one_hot() @ _basis(labeled.n_classes, differences)
    stacked = np.empty((len(walks), iterations, walks.shape[1]))
    for length in range(iterations):
        stacked[:, length] = walks = neighbour_sums(labeled.graph, walks)
    return stacked.reshape(len(walks), -1)


def walk_weights(coupling: Floats, iterations: int, differences: bool) -> Floats:
    """The powers of `coupling`, stacked to match the columns of `walk_sums`."""
    powers = [coupling[:-1] if differences else coupling]
    for _ in range(iterations - 1):
        powers.append(powers[-1] @ coupling)
    return np.concatenate(powers)


def _basis(n_classes: int, differences: bool) -> Floats:
    """Whole numbers, so that evidence which cancels gives an exact tie."""
    identity = np.eye(n_classes)
    return identity[:, :-1] - identity[:, -1:] if differences else identity


def _incoming_messages(
    labeled: NodeProblem, basis: Floats, mixing: Floats, iterations: int
) -> Floats:
    """W F `basis`, for the F that enters the last of the `iterations`."""
    state = np.zeros((labeled.graph.n_nodes, basis.shape[1]))
    state[labeled.seeds] = basis[labeled.labels[labeled.seeds]]
    from_seeds = neighbour_sums(labeled.graph, state)
    incoming = from_seeds.copy()
    for _ in range(iterations - 1):
        np.matmul(incoming, mixing, out=state)
        incoming[:] = from_seeds
        neighbour_sums(labeled.graph, state, onto=incoming)
    return incoming


def _add_seeds(labeled: NodeProblem, beliefs: Floats) -> Floats:
    beliefs[labeled.seeds, labeled.labels[labeled.seeds]] += 1
    return beliefs


def _dot(left: Floats, right: Floats) -> float:
    """Unlike BLAS, this adds in the same order on any number of threads."""
    return float(np.sum(left * right))
