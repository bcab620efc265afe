"""Tell gross errors from sound readings.

A sound reading is Student's t about what the others predict. A gross one is off by a factor whose
logarithm is logistic, and is as likely to have either sign.
"""

import numpy as np
from scipy.special import betaln, logsumexp

from graphfill.flows.auto.layout import Layout
from graphfill.flows.auto.priors import FlowPriors
from graphfill.support.arrays import Floats, Mask

# The t's degrees of freedom and scale are integrated over these standard normal scores.
DF_SCORES, LOG_DF_SD = np.arange(-3.0, 4.0, 1.5), 0.5
SCALE_SCORES, LOG_SCALE_SD = np.arange(-2.0, 3.0), 0.6
# Readings are not told apart from 0 below this share of their prediction, nor from that prediction
# below this share of a typical flow.
NEAR_ZERO, RESOLUTION = 0.01, 0.002
# Of readings that are within so many links of each other, one is set aside at a time.
RIVAL_REACH = 3


def gross_log_odds(
    reading: Floats, predicted: Floats, variance: Floats, priors: FlowPriors
) -> Floats:
    """The posterior log odds that each reading is a gross error."""
    if not priors.has("gross_errors"):
        return np.full(reading.size, -np.inf)
    gross = gross_log_density(reading, predicted, variance, priors)
    floor = (priors.meter_error * predicted) ** 2 + RESOLUTION**2
    for_gross = for_sound = np.full(reading.size, -np.inf)
    for df_score in DF_SCORES:
        df = priors.sound_df * np.exp(LOG_DF_SD * df_score)
        spread = df * (np.exp(2 * LOG_SCALE_SD * SCALE_SCORES)[:, None] * variance + floor)
        sound = -(df + 1) / 2 * np.log1p((reading - predicted) ** 2 / spread)
        sound -= np.log(spread) / 2 + betaln(0.5, df / 2)
        either = np.logaddexp(sound, gross)
        log_weight = either.sum(axis=1) - (df_score**2 + SCALE_SCORES**2) / 2
        of_others = log_weight[:, None] - either
        for_gross = np.logaddexp(for_gross, gross + logsumexp(of_others, axis=0))
        for_sound = np.logaddexp(for_sound, logsumexp(of_others + sound, axis=0))
    return for_gross - for_sound


def gross_log_density(
    reading: Floats, predicted: Floats, variance: Floats, priors: FlowPriors
) -> Floats:
    """That of each reading being a gross error of its size."""
    plausible = np.sqrt(predicted**2 + variance + RESOLUTION**2)
    size = np.maximum(np.abs(reading), NEAR_ZERO * plausible)
    score = np.abs(np.log(size / plausible)) / priors.gross_scale
    logistic = -score - 2 * np.log1p(np.exp(-score))
    return logistic + np.log(priors.gross_share / (2 * priors.gross_scale * size))


def screen(
    layout: Layout,
    read: Mask,
    gross: Mask,
    judged: tuple[Floats, Floats, Floats],
    priors: FlowPriors,
) -> Mask:
    """Readmit the `gross` readings that fit, and set aside the likeliest causes of conflicts.

    `judged` has the reading, its prediction and that one's variance, for the links `read`.
    """
    doubtful = np.zeros(read.size, bool)
    doubtful[read] = gross_log_odds(*judged, priors) > 0
    if not (accused := doubtful & ~gross).any():
        return doubtful
    # Under the model's own normal likelihood, this is what setting one reading aside gains.
    reading, predicted, variance = judged
    gain = np.full(read.size, -np.inf)
    gain[read] = ((reading - predicted) ** 2 / variance + np.log(variance)) / 2
    gain[read] += gross_log_density(*judged, priors)
    best = gain = np.where(accused, gain, -np.inf)
    for _ in range(RIVAL_REACH):
        best = layout.largest_nearby(best)
    return doubtful & (gross | (gain >= best - 1e-3))
