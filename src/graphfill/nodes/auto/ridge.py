"""Bayesian ridge regression from node features to classes, with exact leave-one-out predictions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import softmax

from graphfill.nodes.attributes import principal_axes, sampled_rows
from graphfill.nodes.auto.learners import Score
from graphfill.support.arrays import Floats

# The variance of the noise over that of the signal.
_PENALTIES = np.logspace(-2, 3, 11)
# So far below the best log evidence, a prior has no weight, even with a label left out.
_NEGLIGIBLE = 12


@dataclass(frozen=True, eq=False)
class Regression:
    """`slopes` for each named group of features, and the `held_out` scores of the labels."""

    slopes: Mapping[str, Floats]
    intercept: Floats
    gain: float
    held_out: Floats

    def __call__(self, rows: Mapping[str, Floats]) -> Floats:
        shifts = sum((rows[name] @ slopes for name, slopes in self.slopes.items()), self.intercept)
        return stretched(shifts, self.gain)


def regress(
    features: Mapping[str, Score], one_hot: Floats, gain: float, powers: Sequence[float] = ()
) -> Regression:
    """Regress the tested seeds' classes, as `one_hot` rows, on groups of features.

    With `powers`, all groups weigh alike, and the prior variance along each principal axis is one
    of those powers of the features' variance along it. Features are centred over all nodes. Over
    the tested seeds alone, the rest of them would give each one away.
    """
    groups = features.values()
    mean = np.concatenate([group.final.mean(axis=0, dtype=float) for group in groups])
    samples = [sampled_rows(group.final) for group in groups]
    if powers:
        sizes = [np.sqrt(sample.var(axis=0).sum()) + 1e-6 for sample in samples]
        scale = 1 / np.repeat(sizes, [sample.shape[1] for sample in samples])
        axes, variances = principal_axes(np.hstack(samples) * scale)
        axes = scale[:, None] * axes
    else:
        axes, variances = np.eye(mean.size), np.hstack(samples).var(axis=0)
    spreads = [variances ** (power / 2) for power in powers or [0]]
    spreads = [spread / (np.sqrt(spread**2 @ variances) or 1) for spread in spreads]
    rows = (np.hstack([group.held_out for group in groups]) - mean) @ axes
    coefficients, held_out = fit_ridge(rows, one_hot - one_hot.mean(axis=0), spreads)
    coefficients = axes @ coefficients
    ends = np.cumsum([group.final.shape[1] for group in groups])
    slopes = dict(zip(features, np.split(coefficients.astype(np.float32), ends[:-1]), strict=True))
    intercept = -(mean @ coefficients).astype(np.float32)
    return Regression(slopes, intercept, gain, stretched(held_out, gain))


def fit_ridge(features: Floats, targets: Floats, spreads: list[Floats]) -> tuple[Floats, Floats]:
    """The coefficients' posterior mean, and each row's prediction by a fit that left the row out.

    There is no intercept. Each of `spreads` is a prior standard deviation for each coefficient, up
    to a penalty. All spreads and penalties are averaged by their evidence, in which a row that is
    left out has no say either. The targets' columns add up to zero.
    """
    n_rows, freedom = len(targets), targets.shape[1] - 1
    total = np.sum(targets**2) + 1e-9
    fits = []
    for (squares, left, right), penalty in product(_factors(features, spreads), _PENALTIES):
        moments, kept = left.T @ targets, squares / (squares + penalty)
        misfit = total - kept @ np.sum(moments**2, axis=1)
        size = np.log1p(squares / penalty).sum()
        evidence = -freedom / 2 * (n_rows * np.log(misfit) + size)
        fits.append((evidence, misfit, size, left, right, kept, moments))
    best = max(fit[0] for fit in fits)
    fits = [fit for fit in fits if fit[0] > best - _NEGLIGIBLE * freedom]

    coefficients, predictions, evidences = [], [], []
    for _, misfit, size, left, right, kept, moments in fits:
        free = 1 - np.einsum("vp,vp,p->v", left, left, kept)
        errors = (targets - left @ (kept[:, None] * moments)) / free[:, None]
        rest = np.maximum(misfit - free * np.sum(errors**2, axis=1), 1e-12)
        coefficients.append(right @ (kept[:, None] * moments))
        predictions.append(targets - errors)
        evidences.append(-freedom / 2 * ((n_rows - 1) * np.log(rest) + size + np.log(free)))
    return (
        np.tensordot(softmax([fit[0] for fit in fits]), coefficients, 1),
        np.einsum("fv,fvc->vc", softmax(evidences, axis=0), predictions),
    )


def _factors(features: Floats, spreads: list[Floats]) -> Iterator[tuple[Floats, Floats, Floats]]:
    """For each spread, the squared singular values of the scaled features, their left singular
    vectors, and the coefficients that give those vectors.
    """
    is_tall = len(features) > features.shape[1]
    gram = features.T @ features if is_tall else None
    for spread in spreads:
        scaled = features * spread
        squares, vectors = np.linalg.eigh(
            scaled @ scaled.T if gram is None else gram * np.outer(spread, spread)
        )
        squares, vectors = squares[squares > 1e-8], vectors[:, squares > 1e-8]
        right = vectors / np.sqrt(squares) if is_tall else scaled.T @ (vectors / squares)
        yield squares, scaled @ right if is_tall else vectors, spread[:, None] * right


def stretched(shifts: Floats, gain: float) -> Floats:
    """Like the logit, sinh stretches large changes of probability most, but it stays finite."""
    return np.sinh(gain * np.clip(shifts, -1, 1))
