"""Find spells in which a meter has the wrong sign, or its decimal point in the wrong place.

No balance is needed for these. A real flow may jump too, but has no reason to jump by just such a
factor, and then to keep its usual course.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from graphfill.flows.auto.series.gains import FEWEST_ROWS
from graphfill.flows.auto.series.meters import Series
from graphfill.flows.auto.series.model import SeriesFit
from graphfill.support.arrays import Floats, Ints

# A meter with more jumps has a flow that jumps.
MOST_JUMPS = 4
# A change of sign is abrupt if it is so many times the steps beside it.
ABRUPT = 2.0
# The relative change of a factor by which the likelihood's curvature is taken.
NUDGE = 0.01


def find_slips(values: Floats) -> Floats:
    """The factor by which each of a meter's readings seems to have slipped: −1 or a power of 10.

    None of the `values` is 0. Most of them, and the first, are taken to be sound.
    """
    ratio, steps = values[1:] / values[:-1], np.abs(np.diff(values))
    turns, powers = ratio < 0, np.round(np.log10(np.abs(ratio)))
    beside = np.maximum(np.append(0, steps[:-1]), np.append(steps[1:], 0))
    # A flow that passes through 0 has truly turned.
    is_gradual = turns & (steps < ABRUPT * beside)
    if is_gradual.any() or np.count_nonzero(turns | (powers != 0)) > MOST_JUMPS:
        return np.ones(values.size)
    slips = np.append(1.0, (-1.0) ** np.cumsum(turns) * 10 ** np.cumsum(powers))
    spell = np.cumsum(np.append(0, np.diff(slips) != 0))
    slips[np.bincount(spell)[spell] < FEWEST_ROWS] = 1.0
    # Two mistakes at once are too rare to tell from a flow that changes.
    slips[(slips < 0) & (slips != -1)] = 1.0
    return slips if 2 * np.count_nonzero(slips != 1) < slips.size else np.ones(values.size)


def slip_log_odds(series: Series, slips: Floats, fit: SeriesFit) -> Floats:
    """In each spell's cells: the log odds of its slip, against a real change by any factor.

    `slips` is 0 outside the spells. Undoing a slip leaves no further factor to be found in it.
    """
    has_slipped, priors = slips != 0, fit.priors

    def pull(factor: float) -> Floats:
        """Each reading's part in the slope of the log likelihood, by the log of that factor."""
        values = series.values / np.where(has_slipped, slips / factor, 1.0)
        mean, variance = fit.given(replace(series, values=values))
        change = fit.scale.slope(values) * values * np.sign(fit.scale.size)
        return np.nan_to_num(change * (mean - fit.scale.of(values)) / variance)

    slope, nudged = pull(1.0), pull(1 + NUDGE)
    odds = np.full(slips.shape, -np.inf)
    for cells in each_spell(slips):
        if (information := (slope - nudged)[cells].sum() / NUDGE) > 0:
            misfit = slope[cells].sum() ** 2 / information
            as_slip = (np.log(information / (2 * np.pi)) - misfit) / 2
            size = np.log(abs(slips[cells][0])) / priors.gross_scale
            as_real = -np.log(priors.gross_scale * (2 + 2 * np.cosh(size)))
            odds[cells] = np.log(priors.flipped_share) + as_slip - as_real
    return odds


def each_spell(marks: Floats | Ints) -> Iterator[tuple[Ints, int]]:
    """The cells of one meter that share a mark other than 0."""
    for meter in np.flatnonzero(marks.any(axis=0)).tolist():
        for mark in np.setdiff1d(marks[:, meter], 0):
            yield np.flatnonzero(marks[:, meter] == mark), meter
