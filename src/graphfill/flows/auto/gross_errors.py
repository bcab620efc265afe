"""Tell gross errors from sound readings.

A sound reading is Student's t about what the others predict. A gross one is the flow times a
factor: −1, or else one of either sign whose logarithm is logistic.
"""

from itertools import product

import numpy as np
from scipy.special import betaln

from graphfill.flows.auto.layout import Layout
from graphfill.flows.auto.observations import RESOLUTION
from graphfill.flows.auto.priors import FlowPriors
from graphfill.support.arrays import Floats, Ints, Mask

# The t's degrees of freedom and scale are integrated over these standard normal scores.
DF_SCORES, LOG_DF_SD = np.arange(-3.0, 4.0, 1.5), 0.5
SCALE_SCORES, LOG_SCALE_SD = np.arange(-2.0, 3.0), 0.6
# Some tables hold many more gross errors than most: these multiples of the share, with these odds.
SHARE_ODDS = {1: 1.0, 7: 0.05, 25: 0.02}
SAMPLE_SIZE = 300
# Gross readings are equally likely anywhere below this share of the true flow.
NEAR_ZERO = 0.1
# Of readings that are within so many links of each other, one is set aside at a time.
RIVAL_REACH = 3


def gross_log_odds(
    reading: Floats, predicted: Floats, variance: Floats, priors: FlowPriors
) -> Floats:
    """The posterior log odds that each reading is a gross error."""
    odds = np.full(reading.size, -np.inf)
    if not priors.has("gross_errors"):
        return odds
    floor: Floats = (priors.meter_error * predicted) ** 2 + RESOLUTION**2
    expected = np.abs(predicted) + 2 * np.sqrt(variance + floor)
    shares = {min(k * priors.gross_share, 0.2): weight for k, weight in SHARE_ODDS.items()}
    judged, stands_for = _worst_and_a_sample((reading - predicted) ** 2 / (variance + floor))
    tapers = {share: _log_taper(np.abs(reading), expected, share)[judged] for share in shares}
    reading, predicted, variance, floor = (v[judged] for v in (reading, predicted, variance, floor))
    gross = gross_log_density(reading, predicted, variance, priors)
    telling = variance / (variance + floor)  # A reading that conservation settles shows no tail.
    spread = np.exp(2 * LOG_SCALE_SD * SCALE_SCORES)[:, None] * variance + floor
    student = {
        score: _log_student(
            (reading - predicted) ** 2, spread, priors.sound_df * np.exp(LOG_DF_SD * score)
        )
        for score in DF_SCORES
    }
    for_gross = for_sound = np.full_like(reading, -np.inf)
    for share, df_score in product(shares, DF_SCORES):
        if_gross, if_sound = (
            gross + np.log(share),
            student[df_score] + tapers[share] + np.log1p(-share),
        )
        either = np.logaddexp(if_sound, if_gross)
        log_prior = np.log(shares[share]) - (df_score**2 + SCALE_SCORES**2) / 2
        of_others = (log_prior + either @ (telling * stands_for))[:, None] - either * telling
        for_gross = np.logaddexp(for_gross, if_gross + np.logaddexp.reduce(of_others))
        for_sound = np.logaddexp(for_sound, np.logaddexp.reduce(of_others + if_sound))
    odds[judged] = for_gross - for_sound
    return odds


def _worst_and_a_sample(misfit: Floats) -> tuple[Ints, Floats]:
    """The readings that may be gross, then some of the rest, and how many each stands for."""
    worst, rest = np.split(np.argsort(-misfit), [max(SAMPLE_SIZE, misfit.size // 10)])
    sample = rest[:: 1 + rest.size // SAMPLE_SIZE]
    stands_for = np.repeat([1, rest.size / max(sample.size, 1)], [worst.size, sample.size])
    return np.append(worst, sample), stands_for


def _log_student(square: Floats, spread: Floats, df: float) -> Floats:
    kernel = -(df + 1) / 2 * np.log1p(square / (df * spread))
    return kernel - np.log(df * spread) / 2 - betaln(0.5, df / 2)


def _log_taper(size: Floats, expected: Floats, gross_share: float) -> Floats:
    """Beyond what is `expected` of it, a sound reading is as rare as so large a flow is at all.

    The flows' Pareto tail is fitted to two quantiles that lie below the gross errors.
    """
    if not size.any():
        return np.zeros(size.size)
    top = max(0.01, 2 * gross_share)
    large, larger = np.quantile(size[size > 0], [max(0.5, 1 - 10 * top), 1 - top], method="lower")
    n_large, n_larger = np.sum(size >= large), np.sum(size >= larger)
    index = np.log((n_large + 1) / n_larger) / (np.log(larger / large) + 1 / n_large)
    return -index * np.log(np.maximum(size / np.maximum(larger, expected), 1.0))


def gross_log_density(
    reading: Floats, predicted: Floats, variance: Floats, priors: FlowPriors
) -> Floats:
    """That of each reading, if it is a gross error."""
    plausible = np.sqrt(predicted**2 + variance + RESOLUTION**2)
    size = np.maximum(np.abs(reading), NEAR_ZERO * plausible)
    score = np.abs(np.log(size / plausible)) / priors.gross_scale
    logistic = -score - 2 * np.log1p(np.exp(-score))
    scaled = logistic - np.log(2 * priors.gross_scale * size)
    spread = variance + (priors.meter_error * predicted) ** 2 + RESOLUTION**2
    flipped = -((reading + predicted) ** 2 / spread + np.log(2 * np.pi * spread)) / 2
    share = priors.flipped_share
    return np.logaddexp(np.log1p(-share) + scaled, np.log(share) + flipped)


def leak_gain(dual: Floats, information: Floats, priors: FlowPriors) -> Floats:
    """The log likelihood gained if a node is open after all, and leaks by Cauchy's law."""
    leak = dual / information
    density = priors.open_share / (np.pi * (1 + leak**2))
    return (leak * dual - np.log(information)) / 2 + np.log(density)


def screen(
    layout: Layout,
    read: Mask,
    gross: Mask,
    judged: tuple[Floats, Floats, Floats],
    leak_gain: Floats,
    priors: FlowPriors,
) -> Mask:
    """Readmit the `gross` readings that fit, and set aside the likeliest causes of conflicts.

    `judged` has the reading, its prediction and that one's variance, for the links `read`. A
    reading is not blamed for what a leak at either end explains as well.
    """
    doubtful = np.zeros(read.size, bool)
    doubtful[read] = gross_log_odds(*judged, priors) > 0
    if not (accused := doubtful & ~gross).any():
        return doubtful
    # Under the model's own normal likelihood, this is what setting one reading aside gains.
    reading, predicted, variance = judged
    gain = np.full(read.size, -np.inf)
    gain[read] = ((reading - predicted) ** 2 / variance + np.log(variance)) / 2
    gain[read] += gross_log_density(*judged, priors) + np.log(priors.gross_share)
    accused &= gain > np.maximum(leak_gain[layout.ends.tail], leak_gain[layout.ends.head])
    best = gain = np.where(accused, gain, -np.inf)
    for _ in range(RIVAL_REACH):
        best = layout.largest_nearby(best)
    return doubtful & (gross | (accused & (gain >= best - 1e-3)))
