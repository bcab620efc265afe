"""The one rule that says whether a curve of ours agrees with the published one.

The gap is the mean absolute difference over the points that both curves have. The tolerance is
the mean, over the same points, of three standard errors of that difference plus the reading
error. Times are first reduced to one point: the exponent with which they grow.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from graphfill.support.arrays import Floats

STANDARD_ERRORS = 3
# What can't be told apart in a printed figure.
SCORE_READING_ERROR = 0.01  # A line's width, on an axis from 0 to 1.
RELATIVE_READING_ERROR = 0.05  # On a logarithmic axis.
GRID_READING_ERROR = 1 / 8  # One step of the grid of λ, in decades.
EXPONENT_READING_ERROR = 0.25  # Less than a factor of two over a decade.

_SAME_X = 0.015
_LARGEST_SIZES = 4


class Agreement(NamedTuple):
    """`published` and `ours` are means over the compared points."""

    published: float
    ours: float
    gap: float
    tolerance: float
    points: int


class Growth(NamedTuple):
    exponent: float
    standard_error: float


def compare(ours: pd.DataFrame, published: pd.DataFrame, x: str, y: str) -> Agreement | None:
    """Compare two curves of column `y` against `x`; None if they share too few points."""
    distance = np.abs(np.log(published["x"].to_numpy()[:, None] / ours["x"].to_numpy()))
    shared = (distance < _SAME_X).any(axis=1)
    if shared.sum() < (3 if y == "seconds" else 1):
        return None
    ours, published = ours.iloc[distance.argmin(axis=1)[shared]], published[shared]
    if y == "seconds":
        own, theirs = growth(ours, x), growth(published, x)
        error = np.hypot(own.standard_error, theirs.standard_error)
        tolerance = STANDARD_ERRORS * error + EXPONENT_READING_ERROR
        gap = abs(own.exponent - theirs.exponent)
        return Agreement(theirs.exponent, own.exponent, gap, tolerance, len(ours))

    if y == "scaling_factor":
        ours, published = _in_decades(ours), _in_decades(published)
    own_values, their_values = ours["value"].to_numpy(), published["value"].to_numpy()
    reading_error = {
        "l2_error": RELATIVE_READING_ERROR * their_values,
        "scaling_factor": GRID_READING_ERROR,
    }.get(y, SCORE_READING_ERROR)
    tolerances = STANDARD_ERRORS * _standard_error(ours, published) + reading_error
    gaps = np.abs(own_values - their_values)
    return Agreement(
        their_values.mean(), own_values.mean(), gaps.mean(), tolerances.mean(), len(ours)
    )


def growth(curve: pd.DataFrame, x: str) -> Growth:
    """The slope of log time against log `x`.

    Against the graph's size it is taken over the largest sizes, after subtracting the time on
    the smallest graphs, which is a fixed cost.
    """
    sizes, seconds = curve["x"].to_numpy(float), curve["value"].to_numpy()
    if x == "nodes" and len(curve) > 2 * _LARGEST_SIZES:
        fixed_cost = seconds[:_LARGEST_SIZES].min()
        sizes, seconds = sizes[-_LARGEST_SIZES:], seconds[-_LARGEST_SIZES:]
        seconds = seconds - fixed_cost if seconds.min() > fixed_cost else seconds
    (slope, _), covariance = np.polyfit(np.log(sizes), np.log(seconds), 1, cov=True)
    return Growth(float(slope), float(np.sqrt(covariance[0, 0])))


def _standard_error(*curves: pd.DataFrame) -> Floats:
    """Of the difference between two means, pooling the spread of single runs where it is known."""
    runs = np.array([curve["repetitions"] for curve in curves], dtype=float)
    spread = np.array([curve["std"] for curve in curves], dtype=float)
    freedom = np.where(np.isnan(spread), 0, runs - 1)
    pooled = np.nansum(freedom * spread**2, axis=0) / np.maximum(freedom.sum(axis=0), 1)
    return np.sqrt(pooled * (1 / runs).sum(axis=0))


def _in_decades(curve: pd.DataFrame) -> pd.DataFrame:
    spread = curve["std"] / curve["value"] / np.log(10)
    return curve.assign(value=np.log10(curve["value"]), std=spread)
