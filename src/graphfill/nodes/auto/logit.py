"""The conditional logit P(c) ∝ exp(Σₑ w[e]·scores[e, c]), which weighs the base learners.

All classes share the weights, so a handful of labels can fit them however many classes there are.
Weights are never negative: holding a label out tilts any learner slightly against it, which is no
pattern to learn.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls
from scipy.special import log_softmax, softmax

from graphfill.errors import ConvergenceError
from graphfill.support.arrays import Floats, Ints

_MAX_NEWTON_STEPS = 200
_TOLERANCE = 1e-9  # Gain in log posterior per label at which the fit ends.


@dataclass(frozen=True)
class Logit:
    """The fitted `weights`, and each label's probabilities from a fit that left it out."""

    weights: Floats
    held_out: Floats


def fit_logit(scores: Floats, truth: Ints, mean: Floats, sd: float) -> Logit:
    """Maximise the posterior of w ≥ 0 under independent normal priors, by Newton's method.

    `scores` has shape (learners, labels, classes).
    """
    rows = np.arange(len(truth))
    precision = sd**-2.0

    def loss(weights: Floats) -> float:
        likelihood = log_softmax(np.tensordot(weights, scores, 1), axis=1)[rows, truth].sum()
        return float(precision * np.sum((weights - mean) ** 2) / 2 - likelihood)

    weights, roots = np.maximum(mean, 0.0), np.empty(scores.shape)
    for _ in range(_MAX_NEWTON_STEPS):
        probabilities = softmax(np.tensordot(weights, scores, 1), axis=1)
        np.subtract(scores, np.einsum("evc,vc->ev", scores, probabilities)[:, :, None], out=roots)
        gradients = -roots[:, rows, truth].T
        roots *= np.sqrt(probabilities)
        gradient = gradients.sum(axis=0) + precision * (weights - mean)
        flat = roots.reshape(len(mean), -1)
        hessian = flat @ flat.T + precision * np.eye(len(mean))
        step = _nonnegative_minimum(hessian, hessian @ weights - gradient) - weights
        if -gradient @ step <= _TOLERANCE * (len(truth) + 1):
            break
        before = loss(weights)
        while loss(weights + step) > before:
            step /= 2
        weights = weights + step
    else:
        raise ConvergenceError("The weights of the base learners did not converge.")

    # One Newton step removes each label from the fit.
    used = np.flatnonzero(weights > 0)
    own = roots[used].transpose(1, 0, 2)
    without = hessian[used[:, None], used] - own @ own.transpose(0, 2, 1)
    moved = weights[used] + np.linalg.solve(without, gradients[:, used, None])[:, :, 0]
    logits = np.einsum("ve,evc->vc", np.maximum(moved, 0), scores[used])
    return Logit(weights, softmax(logits, axis=1))


def _nonnegative_minimum(matrix: Floats, vector: Floats) -> Floats:
    """The x ≥ 0 that minimises xᵀ·matrix·x / 2 − vectorᵀ·x."""
    root = np.linalg.cholesky(matrix)
    return nnls(root.T, np.linalg.solve(root, vector))[0]
