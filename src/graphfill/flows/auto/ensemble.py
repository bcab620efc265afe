"""Tune each hypothesis, and average them by their evidence."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from graphfill.flows.auto.expectation import Expectation
from graphfill.flows.auto.hypotheses import hypotheses, tightened
from graphfill.flows.auto.layout import Layout
from graphfill.flows.auto.learning import Fit, Learner
from graphfill.support.arrays import Floats

ROUNDS, TAIL_ROUNDS = 8, 5
# On a network with more links, a round takes seconds, and fewer must do.
HUGE, HUGE_ROUNDS, HUGE_TAIL_ROUNDS = 300_000, 5, 2
# Heavy tails are fitted at their mode, which is overconfident, so they get only part of the say.
TAIL_SHARE = 0.5
# No hypothesis is quite true, so the evidence overstates the case for the best of them.
TEMPER = 0.5
NEGLIGIBLE_WEIGHT = 0.05
PINNING_ROUNDS = 3


@dataclass(frozen=True)
class Ensemble:
    """Weighted fits. `light` has no heavy tails, which bend to a reading and so can't judge it."""

    members: list[tuple[float, Fit]]
    light: list[tuple[float, Fit]]

    @property
    def likeliest(self) -> Fit:
        return max(self.light, key=lambda member: member[0])[1]


def tuned_ensemble(layout: Layout, expected: Expectation) -> Ensemble:
    learners = [Learner(layout, expected, each) for each in hypotheses(layout, expected)]
    huge = layout.links.n_edges > HUGE
    for learner in learners:
        learner.tune(HUGE_ROUNDS if huge else ROUNDS)
    if layout.exact and learners[-1].hypothesis.heavy_tailed:
        learners.append(learners[-1].assuming(tightened(learners[-1].hypothesis, layout, expected)))
    tuned = [(learner, learner.careful_fit()) for learner in learners]
    weights = np.ones(1)
    if len(tuned) > 1:
        weights = softmax(
            [each.hypothesis.log_odds + TEMPER * each.log_evidence(fit) for each, fit in tuned]
        )
        weights = np.maximum(weights - NEGLIGIBLE_WEIGHT, 0.0)
    members, light = [], []
    for weight, (learner, fit) in zip(weights / weights.sum(), tuned, strict=True):
        if weight == 0:
            continue
        light.append((weight, fit))
        if learner.hypothesis.heavy_tailed:
            learner.tune_tails(HUGE_TAIL_ROUNDS if huge else TAIL_ROUNDS)
            members += [(weight * (1 - TAIL_SHARE), fit), (weight * TAIL_SHARE, learner.fit())]
        else:
            members.append((weight, fit))
    return Ensemble(members, light)


def mean_flow(ensemble: Ensemble, expected: Expectation) -> Floats:
    flow = np.sum([weight * _bounded(fit, expected) for weight, fit in ensemble.members], axis=0)
    # Two directions add up to their count exactly.
    halves = flow[expected.summed]
    flow[expected.summed] = expected.readings[expected.summed] + (halves - halves[::-1]) / 2
    return np.clip(flow, expected.lowest, expected.highest)


def _bounded(fit: Fit, expected: Expectation) -> Floats:
    """Pin each estimate that is out of bounds, so that the excess takes other routes."""
    flow, targets, noise = fit.flow, expected.readings.copy(), fit.variances.noise.copy()
    for _ in range(PINNING_ROUNDS):
        clipped = np.clip(flow, expected.lowest, expected.highest)
        outside = np.isnan(targets) & (np.abs(flow - clipped) > 1e-6)
        if not outside.any():
            break
        targets[outside], noise[outside] = clipped[outside], 1e-6 * fit.variances.edge[outside]
        fit.model.condition(replace(fit.variances, noise=noise))
        flow = fit.mean + fit.model.solve(np.nan_to_num(targets - fit.mean)).flow
    return np.clip(flow, expected.lowest, expected.highest)
