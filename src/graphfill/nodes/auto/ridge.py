"""Ridge regression from node features to classes, with exact leave-one-out predictions."""

from collections.abc import Sequence

import numpy as np

from graphfill.nodes.auto.learners import Score
from graphfill.support.arrays import Floats

_PENALTIES = np.logspace(-1, 4, 11)


def regress(features: Sequence[Score], one_hot: Floats, gain: float) -> Score:
    """Regress the tested seeds' classes, as `one_hot` rows, on groups of features.

    Features are centred over all nodes. Over the tested seeds alone, the rest of them would give
    each one away.
    """
    means = [group.final.mean(axis=0, dtype=float) for group in features]
    rows = np.hstack([group.held_out for group in features]) - np.concatenate(means)
    coefficients, held_out = fit_ridge(rows, one_hot - one_hot.mean(axis=0))
    by_group = np.split(coefficients, np.cumsum([len(mean) for mean in means[:-1]], dtype=int))
    final = np.zeros((len(features[0].final), one_hot.shape[1]), dtype=np.float32)
    for group, slopes in zip(features, by_group, strict=True):
        final += group.final @ slopes.astype(np.float32)
    final -= np.concatenate(means) @ coefficients
    # Like the logit, sinh stretches large changes of probability most. Unlike it, it stays finite.
    return Score(*(np.sinh(gain * np.clip(shifts, -1, 1)) for shifts in (final, held_out)))


def fit_ridge(features: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """The coefficients, and each row's prediction by a fit that left the row out.

    There is no intercept. The penalty is the one with the least leave-one-out error.
    """
    squares, axes = np.linalg.eigh(features.T @ features)
    rotated = features @ axes
    moments, leverages = rotated.T @ targets, rotated**2

    def fit(penalty: float) -> tuple[Floats, Floats]:
        inverse = 1 / (squares + penalty)[:, None]
        own = leverages @ inverse
        fitted = rotated @ (inverse * moments)
        return axes @ (inverse * moments), (fitted - own * targets) / (1 - own)

    return min(map(fit, _PENALTIES), key=lambda fitted: np.sum((fitted[1] - targets) ** 2))
