"""Tune each hypothesis, and weigh them by their evidence."""

import numpy as np

from graphfill.flows.auto.expectation import Expectation
from graphfill.flows.auto.hypotheses import hypotheses
from graphfill.flows.auto.layout import Layout
from graphfill.flows.auto.learning import Fit, Learner

K = dict(rounds=10, tail_rounds=5, tail_share=0.5, temper=1.0, odds=(-3,2,0))
NEGLIGIBLE_WEIGHT = 0.01


def weighted_fits(layout: Layout, expected: Expectation) -> list[tuple[float, Fit]]:
    """The fits that matter, with weights that add up to 1."""
    accounts = hypotheses(layout, expected)
    learners = [Learner(layout, expected, account) for account in accounts]
    for learner in learners:
        learner.tune(K["rounds"])
    fits = [learner.fit() for learner in learners]
    weights = np.ones(1)
    if len(fits) > 1:
        evidence = np.array(
            [each.log_evidence(fit) for each, fit in zip(learners, fits, strict=True)]
        )
        evidence += K['odds']
        weights = np.exp((evidence - evidence.max()) * K["temper"])
        weights[weights < NEGLIGIBLE_WEIGHT] = 0.0
        weights /= weights.sum()
    members = []
    for weight, account, learner, fit in zip(weights, accounts, learners, fits, strict=True):
        if weight > 0 and account.heavy_tailed:
            learner.tune(K["tail_rounds"], tails=True)
            members += [
                (weight * (1 - K["tail_share"]), fit),
                (weight * K["tail_share"], learner.fit()),
            ]
        elif weight > 0:
            members.append((weight, fit))
    return members
