"""Intervals: the model's standard deviations, scaled by how well it predicts its own readings."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from graphfill.arrays import Floats
from graphfill.flows.auto.ensemble import Ensemble
from graphfill.flows.auto.expectation import Expectation
from graphfill.flows.auto.learning import Fit, conditioned

COVERAGE = 0.9
# The model's own quantile counts for this many readings.
MODEL_VOTES = 10
# A leak this many standard deviations large shows that its node was wrongly held tight.
IMPOSSIBLE_LEAK = 30.0
K = dict(light=0.0, floor=0.0)


class Uncertainty(NamedTuple):
    """Per link: half the interval's width, and for a reading what the others predict."""

    margin: Floats
    predicted: Floats


def uncertainty(ensemble: Ensemble, expected: Expectation, flow: Floats) -> Uncertainty:
    """Conformal prediction, on leave-one-out residuals."""
    variance = sum(
        weight * (_owning_up(fit, expected).information.flow_variance + (fit.flow - flow) ** 2)
        for weight, fit in (ensemble.light if K["light"] else ensemble.members)
    )
    weights = np.array([weight for weight, _ in ensemble.light])
    misses = np.array([fit.misses()[0] for _, fit in ensemble.light])
    spreads = np.array([_owning_up(fit, expected).misses()[1] for _, fit in ensemble.light])
    miss = weights @ misses
    spread = np.sqrt(weights @ (spreads + (misses - miss) ** 2))
    predicted = np.clip(expected.readings - miss, expected.lowest, expected.highest)
    read = expected.read
    scores = np.abs(expected.readings - predicted)[read] / spread[read]
    return Uncertainty(_quantile(scores) * np.sqrt(variance), predicted)


def _quantile(scores: Floats) -> float:
    count = scores.size
    modelled = stdtrit(count + 2, (1 + COVERAGE) / 2)
    if count == 0:
        return float(modelled)
    observed = np.quantile(scores, min(1.0, COVERAGE * (count + 1) / count))
    return float((count * observed + MODEL_VOTES * modelled) / (count + MODEL_VOTES))


def _owning_up(fit: Fit, expected: Expectation) -> Fit:
    """Where readings contradict a tight balance, loosen it by as much as they do."""
    surprise = fit.solution.leak_pull**2 / fit.information.leak
    impossible = surprise > IMPOSSIBLE_LEAK**2
    if not impossible.any():
        return fit
    leak = fit.variances.leak * np.where(impossible, surprise, 1.0)
    return conditioned(fit.model, replace(fit.variances, leak=leak), expected)
