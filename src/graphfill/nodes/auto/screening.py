"""Weigh each column on its own, so that a few that matter stand out among thousands."""

import numpy as np

from graphfill.nodes.auto.ridge import Regression, stretched
from graphfill.problems import NodeProblem
from graphfill.support.arrays import Floats, Ints, Matrix

# The variances that a column's true z-score may have. Most columns have the first.
_VARIANCES = np.array([0, 1, 4, 16, 64, 256.0])
_NULL_COLUMNS = 10
_EM_STEPS = 30
_TELLING, _MOST_TELLING = 3.5, 64


def screen(
    problem: NodeProblem, name: str, columns: Matrix, folds: list[Ints], gain: float
) -> Regression:
    """The sum of one regression for each column of the input `name`, shrunk by empirical Bayes."""
    mean = columns.mean(axis=0, dtype=float)
    variance = (columns * columns).mean(axis=0, dtype=float) - mean**2

    def fit(training: NodeProblem) -> tuple[Floats, Floats]:
        slopes = _slopes(columns[training.seeds], training.seed_rows(), variance)
        return slopes.astype(np.float32), -(mean @ slopes).astype(np.float32)

    held_out = [np.empty((0, problem.n_classes))]
    for fold in folds:
        slopes, intercept = fit(problem.hiding(fold))
        held_out.append(columns[fold] @ slopes + intercept)
    slopes, intercept = fit(problem)
    return Regression({name: slopes}, intercept, gain, stretched(np.concatenate(held_out), gain))


def telling_columns(rows: Matrix, one_hot: Floats) -> Ints:
    """Those that go with some class far beyond chance, up to a few dozen, the best first."""
    strength = np.abs(_z_scores(rows, one_hot, 0)[0]).max(axis=1)
    ranked = np.argsort(-strength, kind="stable")[:_MOST_TELLING]
    return ranked[strength[ranked] > _TELLING]


def _slopes(rows: Matrix, one_hot: Floats, variance: Floats) -> Floats:
    scores, errors = _z_scores(rows, one_hot, variance)
    return scores * _kept_share(scores) * errors


def _z_scores(rows: Matrix, one_hot: Floats, variance: Floats | float) -> tuple[Floats, Floats]:
    """For each column and class, the slope over its standard error, and that error.

    A column that the rows happen to lack still counts with its `variance` over all nodes.
    """
    n_rows, shares = len(one_hot), one_hot.mean(axis=0)
    rows = rows.astype(float)
    among_rows = (rows * rows).mean(axis=0) - rows.mean(axis=0) ** 2
    root = np.sqrt(n_rows * np.maximum(among_rows, variance) + 1e-12)[:, None]
    noise = np.sqrt(shares * (1 - shares) + 1e-12)
    return rows.T @ (one_hot - shares) / root / noise, noise / root


def _kept_share(scores: Floats) -> Floats:
    """Each z-score's posterior mean over itself, under a scale mixture fitted to them all."""
    sizes, which, counts = np.unique(np.abs(scores).round(2), False, True, True)
    spread = 1 + _VARIANCES
    likelihoods = np.exp(np.outer(sizes**2 / 2, 1 / spread[-1] - 1 / spread)) / np.sqrt(spread)
    mixing = np.where(_VARIANCES == 0, 0.9, 0.1 / (_VARIANCES.size - 1))
    for _ in range(_EM_STEPS):
        mixing *= (counts / (likelihoods @ mixing)) @ likelihoods
        mixing[0] += _NULL_COLUMNS
        mixing /= mixing.sum()
    return ((likelihoods @ (mixing * _VARIANCES / spread)) / (likelihoods @ mixing))[which]
