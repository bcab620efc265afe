"""Ridge regression from node features to classes, with exact leave-one-out predictions."""

from collections.abc import Sequence

import numpy as np

from graphfill.nodes.auto.scores import Score
from graphfill.support.arrays import Floats

_PENALTIES = np.logspace(-1, 4, 11)


def regress(features: Sequence[Score], targets: Floats) -> Score:
    """Predict `targets`, the tested seeds' centred one-hot rows, from blocks of features.

    Features are centred over all nodes. Over the tested seeds alone, the rest of them would give
    each one away.
    """
    means = [block.final.mean(axis=0, dtype=float) for block in features]
    rows = np.hstack([block.held_out for block in features]) - np.concatenate(means)
    coefficients, held_out = fit_ridge(rows, targets)
    parts = np.split(coefficients, np.cumsum([len(mean) for mean in means[:-1]], dtype=int))
    final = np.zeros((len(features[0].final), targets.shape[1]), dtype=np.float32)
    for block, part in zip(features, parts, strict=True):
        final += block.final @ part.astype(np.float32)
    final -= np.concatenate(means) @ coefficients
    return Score(_as_logits(final), _as_logits(held_out))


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


def _as_logits(shifts: Floats) -> Floats:
    """Stretch changes of probability as the logit does, the large ones most, but within bounds."""
    return np.sinh(2.5 * np.clip(shifts, -1, 1))
