"""The one rule that says whether a curve of ours agrees with the published one.

The gap is the mean absolute difference over the points that both curves have. Two tests are made
of it. One asks whether noise and the reading error can explain it. The other, a test of
equivalence, asks whether the true gap is shown to be within a margin. Times are first reduced to
one point: the exponent with which they grow.
"""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from graphfill.support.arrays import Floats

# The largest gaps that count as small.
SCORE_MARGIN = 0.05
RELATIVE_MARGIN = 0.25  # Of an estimation error, where that is less than the margin of a score.
EXPONENT_MARGIN = 0.3  # A factor of two: in λ, or in a time over one decade.

# What can't be told apart in a printed figure.
SCORE_READING_ERROR = 0.01  # A line's width, on an axis from 0 to 1.
RELATIVE_READING_ERROR = 0.05  # On a logarithmic axis.
GRID_READING_ERROR = 1 / 8  # One step of the grid of λ, in decades.
EXPONENT_READING_ERROR = 0.25

_EQUIVALENCE_LEVEL = 0.95  # One-sided.
_DIFFERENCE_LEVEL = 0.995  # Two-sided at 1%, since a run makes over a hundred such tests.
_MEAN_ABSOLUTE_NORMAL = np.sqrt(2 / np.pi)
_MEDIAN_OVER_MEAN = np.sqrt(np.pi / 2)  # The ratio of their standard errors.
_SAME_X = 0.015
_LARGEST_SIZES = 4


class Agreement(NamedTuple):
    """How far two curves lie apart.

    Attributes:
        published, ours: Means over the compared points.
        tolerance: The largest gap that noise and the reading error explain.
        gap_at_most: The upper confidence bound on the true gap. NaN if no point was run twice.
        margin: The largest gap that counts as small.
    """

    published: float
    ours: float
    gap: float
    tolerance: float
    points: int
    gap_at_most: float
    margin: float

    @property
    def verdict(self) -> Literal["reproduced", "inconclusive", "differs"]:
        if self.gap > self.tolerance:
            return "differs"
        return "reproduced" if self.gap_at_most < self.margin else "inconclusive"


class Growth(NamedTuple):
    exponent: float
    standard_error: float


class _Noise(NamedTuple):
    """Standard errors of the difference: a point's, on average, and that of the points' mean."""

    of_a_point: float
    of_the_mean: float
    freedom: float


def compare(ours: pd.DataFrame, published: pd.DataFrame, x: str, y: str) -> Agreement | None:
    """Compare two curves of column `y` against `x`; None if they share too few points."""
    distance = np.abs(np.log(published["x"].to_numpy()[:, None] / ours["x"].to_numpy()))
    shared = (distance < _SAME_X).any(axis=1)
    if shared.sum() < (3 if y == "seconds" else 1):
        return None
    ours, published = ours.iloc[distance.argmin(axis=1)[shared]], published[shared]
    if y == "seconds":
        ours, published = _growing_part(ours, x), _growing_part(published, x)
        own, theirs = (np.array([_slope(curve).exponent]) for curve in (ours, published))
        noise = _noise_of_slopes(ours, published)
    else:
        if y == "scaling_factor":
            ours, published = _in_decades(ours), _in_decades(published)
        own, theirs = ours["value"].to_numpy(), published["value"].to_numpy()
        noise = _noise_of_means(ours, published)

    level, gap = theirs.mean(), np.abs(own - theirs).mean()
    reading_error, margin = {
        "l2_error": (RELATIVE_READING_ERROR * level, min(RELATIVE_MARGIN * level, SCORE_MARGIN)),
        "scaling_factor": (GRID_READING_ERROR, EXPONENT_MARGIN),
        "seconds": (EXPONENT_READING_ERROR, EXPONENT_MARGIN),
    }.get(y, (SCORE_READING_ERROR, SCORE_MARGIN))
    # Equal curves are apart by this much on average. For one point, the sum is Student's test.
    expected = _MEAN_ABSOLUTE_NORMAL * noise.of_a_point
    excess = (stdtrit(noise.freedom, _DIFFERENCE_LEVEL) - _MEAN_ABSOLUTE_NORMAL) * noise.of_the_mean
    tolerance = expected + excess + reading_error
    # Noise adds to an absolute gap on average, so this bound errs on the safe side.
    at_most = gap + stdtrit(noise.freedom, _EQUIVALENCE_LEVEL) * noise.of_the_mean
    return Agreement(level, own.mean(), gap, tolerance, int(shared.sum()), at_most, margin)


def growth(curve: pd.DataFrame, x: str) -> Growth:
    """The slope of log time against log `x`, with the standard error of the fit."""
    return _slope(_growing_part(curve, x))


def _growing_part(curve: pd.DataFrame, x: str) -> pd.DataFrame:
    """Against the graph's size: the largest sizes, less the fixed cost that the smallest show."""
    if x != "nodes" or len(curve) <= 2 * _LARGEST_SIZES:
        return curve
    fixed_cost, largest = curve["value"].head(_LARGEST_SIZES).min(), curve.tail(_LARGEST_SIZES)
    if largest["value"].min() <= fixed_cost:
        return largest
    return largest.assign(value=largest["value"] - fixed_cost)


def _slope(curve: pd.DataFrame) -> Growth:
    sizes, seconds = np.log(curve[["x", "value"]].to_numpy(float)).T
    (slope, _), covariance = np.polyfit(sizes, seconds, 1, cov=True)
    return Growth(float(slope), float(np.sqrt(covariance[0, 0])))


def _noise_of_means(ours: pd.DataFrame, published: pd.DataFrame) -> _Noise:
    """A few runs can miss a rare failure, so no curve's spread is taken as below the pooled one."""
    runs, variance = _stacked("repetitions", ours, published), _stacked("std", ours, published) ** 2
    freedom = np.where(np.isnan(variance), 0, runs - 1)
    pooled = np.nansum(freedom * variance, axis=0) / np.maximum(freedom.sum(axis=0), 1)
    errors = np.sqrt((np.fmax(variance, pooled) / runs).sum(axis=0))
    together = ours["serial_correlation"].iloc[0]
    of_the_sum = np.sqrt(together * errors.sum() ** 2 + (1 - together) * (errors**2).sum())
    return _Noise(errors.mean(), of_the_sum / errors.size, freedom.sum(axis=0).mean())


def _noise_of_slopes(ours: pd.DataFrame, published: pd.DataFrame) -> _Noise:
    """A time from one run takes the mean relative spread of all the others."""
    runs = _stacked("repetitions", ours, published)
    spread = _stacked("std", ours, published) / _stacked("value", ours, published)
    known = ~np.isnan(spread)
    spread[~known] = spread[known].mean() if known.any() else np.nan
    centred = np.log(ours["x"].to_numpy(float)) - np.log(ours["x"].to_numpy(float)).mean()
    weights = centred / (centred @ centred)
    error = _MEDIAN_OVER_MEAN * np.sqrt((weights**2 * spread**2 / runs).sum())
    freedom = np.where(known, runs - 1, 0).sum(axis=1)
    return _Noise(error, error, min(freedom[freedom > 0], default=0))


def _stacked(column: str, *curves: pd.DataFrame) -> Floats:
    return np.array([curve[column] for curve in curves], dtype=float)


def _in_decades(curve: pd.DataFrame) -> pd.DataFrame:
    spread = curve["std"] / curve["value"] / np.log(10)
    return curve.assign(value=np.log10(curve["value"]), std=spread)
