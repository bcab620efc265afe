"""Find the readings that contradict the others."""

from dataclasses import replace

import numpy as np

from graphfill.flows.auto.expectation import Expectation
from graphfill.flows.auto.layout import Layout
from graphfill.flows.auto.learning import Fit, conditioned
from graphfill.support.arrays import Floats, Ints

# A suspect misses what the others predict by this many standard deviations,
LEAST_SCORE = 4.5
# and, unless its error is stated, by more than meters commonly do: these shares of its own size
# and of a typical reading.
LEAST_OWN_SHARE, LEAST_TYPICAL_SHARE = 0.25, 0.05
# The others must pin it down, to this share of its prior variance. If not, it is merely unusual.
PINNED = 0.5
# Each round costs a solve, so a large network gets fewer.
MOST_ROUNDS, FEWEST_ROUNDS, LINKS_IN_ALL_ROUNDS = 6, 2, 1_000_000
TIE = 0.01
# Meters fail to 0, so such a reading is blamed before a rival that explains slightly more.
ZERO_ADVANTAGE = 1.25


def suspects(layout: Layout, expected: Expectation, fit: Fit) -> Ints:
    """Links, worst first. Where the readings can't tell which of several is wrong, all of those.

    A bad reading makes its neighbours look bad, so the worst ones are set aside first.
    """
    found: list[int] = []
    rounds = np.clip(LINKS_IN_ALL_ROUNDS // layout.links.n_edges, FEWEST_ROUNDS, MOST_ROUNDS)
    for rounds_left in range(rounds)[::-1]:
        score = _scores(layout, expected, fit)
        worst = np.flatnonzero(score > ((1 - TIE) * score.max() if rounds_left else 0.0))
        found += worst[np.argsort(-score[worst], kind="stable")].tolist()
        if worst.size == 0 or not rounds_left:
            break
        noise = fit.variances.noise.copy()
        noise[worst] = np.inf
        fit = conditioned(fit.model, replace(fit.variances, noise=noise), expected)
    return np.array(found, np.int64)


def _scores(layout: Layout, expected: Expectation, fit: Fit) -> Floats:
    """Standardised misses, but 0 for readings that are no suspects."""
    miss, variance = fit.misses()
    score = np.abs(miss) / np.sqrt(np.maximum(variance, 1e-100))
    size = np.fmax(np.abs(expected.readings), np.abs(expected.readings - miss))
    material = np.abs(miss) > np.maximum(LEAST_OWN_SHARE * size, LEAST_TYPICAL_SHARE)
    pinned = variance - expected.noise < PINNED * fit.variances.edge
    conflicting = (score > LEAST_SCORE) & (material | (expected.noise > 0)) & pinned
    score[expected.readings == 0] *= ZERO_ADVANTAGE
    # It must also explain the conflict as well as a neighbouring reading, or a leak at either end.
    leak_score = np.abs(fit.solution.leak_pull) / np.sqrt(fit.information.leak)
    ends = np.stack([layout.ends.tail, layout.ends.head])
    rival = leak_score.copy()
    np.maximum.at(rival, ends.ravel(), np.tile(score, 2))
    best = score >= (1 - TIE) * rival[ends].max(axis=0)
    return score * (conflicting & best)
