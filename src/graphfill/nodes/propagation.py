"""Linearised belief propagation (LinBP): from seeds and a compatibility matrix to classes."""

import numpy as np

from graphfill.graph import Graph
from graphfill.problems import UNKNOWN, NodeProblem
from graphfill.support.arrays import Floats, Ints

ITERATIONS = 10
STRENGTH = 0.5
# The published accuracies count a lead of this much or less as a tie, however faint the beliefs.
PUBLISHED_MARGIN = 1e-8

_ROUNDING = 1e-12


def linbp(
    labeled: NodeProblem,
    compatibility: Floats,
    *,
    centred: bool = True,
    iterations: int = ITERATIONS,
) -> Floats:
    """The beliefs F, shape (n_nodes, n_classes), after repeating F ← X + ε W F Hc from F = X.

    Hc is `compatibility` less 1/k, and ε = 0.5 / (ρ(W) ρ(Hc)). `centred=False` multiplies by H
    itself, with the same ε.
    """
    coupling = scaled_coupling(labeled.graph, compatibility, centred=centred)
    if iterations < 1 or not coupling.any():
        return labeled.one_hot()
    # Where the columns of Hc sum to zero, only differences between classes travel.
    differences = bool(np.abs(coupling.sum(axis=0)).max() <= _ROUNDING * np.abs(coupling).max())
    basis = _basis(labeled.n_classes, differences)
    outgoing = coupling[: basis.shape[1]]
    incoming = _incoming_messages(labeled, basis, outgoing @ basis, iterations)
    beliefs = incoming @ outgoing
    beliefs[labeled.seeds, labeled.labels[labeled.seeds]] += 1
    return beliefs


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
    radius = graph.spectral_radius * np.abs(np.linalg.eigvals(residual)).max()
    if residual.std() < 1e-6 or radius == 0:
        return np.zeros_like(residual)
    return STRENGTH / radius * (residual if centred else compatibility)


def walk_sums(labeled: NodeProblem) -> Floats:
    """W X, W² X, … side by side, with each class of X less the last one.

    They do not depend on H. If the columns of Hc sum to zero, LinBP's beliefs are
    F = X + Σⱼ Wʲ X (ε Hc)ʲ = X + walk_sums @ walk_weights.
    """
    walks: Floats = labeled.one_hot() @ _basis(labeled.n_classes, differences=True)
    stacked = np.empty((len(walks), ITERATIONS, walks.shape[1]))
    for length in range(ITERATIONS):
        stacked[:, length] = walks = labeled.graph.neighbour_sums(walks)
    return stacked.reshape(len(walks), -1)


def walk_weights(coupling: Floats) -> Floats:
    """The powers of `coupling`, stacked to match the columns of `walk_sums`."""
    powers = [coupling[:-1]]
    for _ in range(ITERATIONS - 1):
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
    from_seeds = labeled.graph.neighbour_sums(state)
    incoming = from_seeds.copy()
    for _ in range(iterations - 1):
        np.matmul(incoming, mixing, out=state)
        incoming[:] = from_seeds
        labeled.graph.neighbour_sums(state, onto=incoming)
    return incoming
