"""Intervals: the model's standard deviations, scaled by how well it predicts its own readings."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from graphfill.arrays import Floats, Mask
from graphfill.flows.auto.ensemble import Ensemble
from graphfill.flows.auto.expectation import Expectation
from graphfill.flows.auto.learning import Fit, conditioned

COVERAGE = 0.9
# The model's own quantile counts for this many readings.
MODEL_VOTES = 10
# About this many slopes were fitted to the same readings, which flatters their residuals.
FITTED_SLOPES = 10
# A leak this many standard deviations large shows that its node was wrongly held tight.
IMPOSSIBLE_LEAK = 30.0
# Standard deviations below this share of a typical flow are rounding.
RESOLUTION = 1e-3
# Where conservation settles most edges, the others still get this share of the coverage.
UNSETTLED_COVERAGE = 0.85


class Uncertainty(NamedTuple):
    """Per link: the interval's ends, and for a reading what the others predict."""

    low: Floats
    high: Floats
    predicted: Floats


def uncertainty(ensemble: Ensemble, expected: Expectation, flow: Floats) -> Uncertainty:
    """Conformal prediction, on leave-one-out residuals."""
    variance = RESOLUTION**2 + sum(
        weight * (_owning_up(fit, expected).information.flow_variance + (fit.flow - flow) ** 2)
        for weight, fit in ensemble.members
    )
    weights = np.array([weight for weight, _ in ensemble.light])
    misses = np.array([fit.misses()[0] for _, fit in ensemble.light])
    spreads = np.array([_owning_up(fit, expected).misses()[1] for _, fit in ensemble.light])
    miss = weights @ misses
    spread = np.sqrt(RESOLUTION**2 + weights @ (spreads + (misses - miss) ** 2))
    # Leaving out half of a sum leaves out the sum, whose miss the halves then share.
    share = np.where(expected.is_half & ensemble.likeliest.model.exact, 0.5, 1.0)
    predicted = np.maximum(expected.readings - share * miss, expected.lowest)
    read = expected.read
    scores = (expected.readings - predicted)[read] / (share * spread)[read]
    settled = spread[read] < 3 * RESOLUTION
    # Counts are skewed. Signed flows can't be, since an edge may be written either way.
    if expected.one_way:
        below, above = (_quantile(side, settled, (1 + COVERAGE) / 2) for side in (-scores, scores))
    else:
        below = above = _quantile(np.abs(scores), settled, COVERAGE)
    # What one half of a sum gains the other loses, so neither can be skewed.
    multiples = np.where(expected.is_half, max(below, above), [[below], [above]])
    ends = flow + [[-1], [1]] * multiples * np.sqrt(variance)
    low, high = np.clip(ends, expected.lowest, expected.highest)
    return Uncertainty(low, high, predicted)


def _quantile(scores: Floats, settled: Mask, level: float) -> float:
    """The scores' quantile, drawn towards the model's own while they are few."""
    count = np.count_nonzero(~settled)
    modelled = stdtrit(count + 2, (1 + COVERAGE) / 2)
    if count == 0:
        return float(modelled)
    overall = np.quantile(scores, min(1.0, level * (scores.size + 1) / scores.size))
    observed = max(overall, np.quantile(scores[~settled], UNSETTLED_COVERAGE * level), 0.0)
    blend = (count * observed + MODEL_VOTES * modelled) / (count + MODEL_VOTES)
    return float(blend * np.sqrt(1 + FITTED_SLOPES / (count + MODEL_VOTES)))


def _owning_up(fit: Fit, expected: Expectation) -> Fit:
    """Where readings contradict a tight balance, loosen it by as much as they do."""
    surprise = fit.solution.leak_pull**2 / fit.information.leak
    impossible = surprise > IMPOSSIBLE_LEAK**2
    if not impossible.any():
        return fit
    leak = fit.variances.leak * np.where(impossible, surprise, 1.0)
    return conditioned(fit.model, replace(fit.variances, leak=leak), expected)
