"""Intervals: the model's standard deviations, scaled by how well it predicts its own readings."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from graphfill.flows.auto.ensemble import Ensemble
from graphfill.flows.auto.expectation import Expectation
from graphfill.flows.auto.learning import Fit, conditioned
from graphfill.support.arrays import Floats, Mask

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
    weights = np.array([weight for weight, _ in ensemble.light])
    fits = [fit for _, fit in ensemble.light]
    loosened = [_owning_up(fit, expected) for fit in fits]
    flows = np.array([fit.flow for fit in fits])
    spread = _spread(weights, flows - flow, [fit.information.flow_variance for fit in loosened])
    misses = np.array([fit.misses()[0] for fit in fits])
    miss = weights @ misses
    miss_spread = _spread(weights, misses - miss, [fit.misses()[1] for fit in loosened])

    # Leaving out half of a sum leaves out the sum, whose miss the halves then share.
    share = np.where(expected.is_half & expected.read[expected.summed].all(), 0.5, 1.0)
    predicted = np.maximum(expected.readings - share * miss, expected.lowest)
    scores = ((expected.readings - predicted) / (share * miss_spread))[expected.read]
    settled = miss_spread[expected.read] < 3 * RESOLUTION
    # Counts are skewed. Signed flows can't be, since an edge may be written either way.
    if expected.one_way:
        below, above = (_quantile(side, settled, (1 + COVERAGE) / 2) for side in (-scores, scores))
    else:
        below = above = _quantile(np.abs(scores), settled, COVERAGE)
    # What one half of a sum gains the other loses, so neither is skewed.
    margins = spread * np.where(expected.is_half, max(below, above), [[below], [above]])
    low, high = np.clip([flow - margins[0], flow + margins[1]], expected.lowest, expected.highest)
    return Uncertainty(low, high, predicted)


def _spread(weights: Floats, offsets: Floats, variances: list[Floats]) -> Floats:
    """The standard deviation of a mixture."""
    return np.sqrt(RESOLUTION**2 + weights @ (offsets**2 + variances))


def _quantile(scores: Floats, settled: Mask, level: float) -> float:
    """The scores' quantile, drawn towards the model's own while they are few."""
    count = int(np.count_nonzero(~settled))
    modelled = float(stdtrit(count + 2, (1 + COVERAGE) / 2))
    if count == 0:
        return modelled
    overall = float(np.quantile(scores, min(1.0, level * (scores.size + 1) / scores.size)))
    observed = max(overall, float(np.quantile(scores[~settled], UNSETTLED_COVERAGE * level)), 0.0)
    blend = (count * observed + MODEL_VOTES * modelled) / (count + MODEL_VOTES)
    return blend * (1 + FITTED_SLOPES / (count + MODEL_VOTES)) ** 0.5


def _owning_up(fit: Fit, expected: Expectation) -> Fit:
    """Where readings contradict a tight balance, loosen it by as much as they do."""
    surprise = fit.solution.leak_pull**2 / fit.information.leak
    impossible = surprise > IMPOSSIBLE_LEAK**2
    if not impossible.any():
        return fit
    leak = fit.variances.leak * np.where(impossible, surprise, 1.0)
    return conditioned(fit.model, replace(fit.variances, leak=leak), expected)
