"""Weigh several models' class scores into calibrated probabilities.

A pool is the conditional logit P(c) ∝ exp(Σₑ w[e]·scores[e, c]). All classes share
the weights, so a handful of labels can fit them however many classes there are. Weights are never
negative: holding a label out tilts any model slightly against it, which is no pattern to learn.
"""

from dataclasses import dataclass

import numpy as np

from graphfill.errors import ConvergenceError
from graphfill.nodes.auto.rows import log_softmax, softmax
from graphfill.support.arrays import Floats, Ints

_MAX_NEWTON_STEPS = 200
_TOLERANCE = 1e-9  # Gain in log posterior per label at which the fit ends.


@dataclass(frozen=True)
class Pool:
    """The fitted `weights`, and each label's probabilities from a fit that left it out."""

    weights: Floats
    held_out: Floats


def fit_pool(scores: Floats, truth: Ints, mean: Floats, spread: float) -> Pool:
    """Maximise the posterior of w ≥ 0 under independent normal priors, by Newton's method.

    `scores` has shape (labels, models, classes).
    """
    rows = np.arange(len(truth))
    precision = spread**-2.0

    def loss(weights: Floats) -> float:
        likelihood = log_softmax(weights @ scores)[rows, truth].sum()
        return float(precision * np.sum((weights - mean) ** 2) / 2 - likelihood)

    weights = mean.astype(float)
    for _ in range(_MAX_NEWTON_STEPS):
        probabilities = softmax(weights @ scores)
        centred = scores - scores @ probabilities[:, :, None]
        slopes = -centred[rows, :, truth]
        curvatures = (centred * probabilities[:, None]) @ centred.transpose(0, 2, 1)
        gradient = slopes.sum(axis=0) + precision * (weights - mean)
        hessian = curvatures.sum(axis=0) + precision * np.eye(len(mean))
        step = _nonnegative_minimum(hessian, hessian @ weights - gradient) - weights
        if -gradient @ step <= _TOLERANCE * (len(truth) + 1):
            break
        before = loss(weights)
        while loss(weights + step) > before:
            step /= 2
        weights = weights + step
    else:
        raise ConvergenceError("The weights of the node models did not settle.")

    # One Newton step removes each label from the fit.
    used = np.flatnonzero(weights > 0)
    without = (hessian - curvatures)[:, used[:, None], used]
    moved = weights[used] + np.linalg.solve(without, slopes[:, used, None])[:, :, 0]
    logits = (np.maximum(moved, 0)[:, None] @ scores[:, used])[:, 0]
    return Pool(weights, softmax(logits))


def _nonnegative_minimum(matrix: Floats, vector: Floats) -> Floats:
    """The x ≥ 0 that minimises xᵀ·matrix·x / 2 − vectorᵀ·x, by Murty's principal pivoting."""
    free = np.ones(len(vector), dtype=bool)
    slack = 1e-10 * np.abs(vector).max(initial=0)
    while True:
        solution = np.zeros_like(vector)
        solution[free] = np.linalg.solve(matrix[np.ix_(free, free)], vector[free])
        misplaced = np.where(free, solution < 0, matrix @ solution - vector < -slack)
        if not misplaced.any():
            return solution
        free[misplaced.argmax()] ^= True
