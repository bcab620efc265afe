"""Find meters whose gain slides away from what the other meters imply."""

from typing import NamedTuple

import numpy as np

from graphfill.flows.auto.series.model import SeriesFit
from graphfill.support.arrays import Floats, Ints, Mask

# A gain is taken in each of so many stretches of time, and a meter must be read in most of them.
STRETCHES, FEWEST_STRETCHES = 24, 10
# A quicker slide may be any event that the series ends in.
SHORTEST_SLIDE = 4
FEWEST_ROWS = 4
# The variances of a sound gain's random steps that are tried, over that of its scatter.
WANDERING = np.append(0.0, np.geomspace(0.01, 30, 8))


class Ramp(NamedTuple):
    """The likeliest ramp, as a shape from 0 to 1, and its odds against a gain that only wanders."""

    log_odds: float
    shape: Floats
    height: float


def find_drifts(fit: SeriesFit) -> Mask:
    """The cells of each such meter from when its drift starts."""
    series, priors = fit.series, fit.priors
    drifting, n_rows = np.zeros_like(series.read), series.steps.size
    if n_rows < STRETCHES * FEWEST_ROWS:
        return drifting
    stretch = np.arange(n_rows) * STRETCHES // n_rows
    starts = np.searchsorted(stretch, np.arange(STRETCHES))

    def gains(scaled: Floats) -> tuple[Floats, Floats]:
        expected = fit.scale.flow(scaled)
        weight = np.add.reduceat(series.read * expected**2, starts) + 1e-100
        return np.add.reduceat(np.nan_to_num(series.values * expected), starts) / weight, weight

    (gain, weight), (against_pattern, _) = gains(fit.from_others(series)), gains(fit.pattern)
    seen = weight > 0.05 * weight.mean(axis=0)
    for meter in np.flatnonzero(seen.sum(axis=0) >= FEWEST_STRETCHES):
        when = np.flatnonzero(seen[:, meter])
        if np.ptp(gain[when, meter]) < priors.series.least_drift:
            continue
        ramp = _likeliest_ramp(when, gain[when, meter], weight[when, meter])
        # If it was the others that moved, the meter shows no such slide against its own pattern.
        is_own = np.polyfit(ramp.shape, against_pattern[when, meter], 1)[0] / ramp.height > 0.5
        if (
            is_own
            and np.count_nonzero(ramp.shape) >= SHORTEST_SLIDE
            and ramp.log_odds > priors.series.drift_log_odds
            and abs(ramp.height) > priors.series.least_drift
        ):
            drifting[:, meter] = stretch > when[ramp.shape == 0][-1]
    return drifting


def _likeliest_ramp(when: Ints, gain: Floats, weight: Floats) -> Ramp:
    """By restricted maximum likelihood, over the onset and over how much sound gains wander."""
    onsets = np.arange(when[0], when[-3])[:, None]
    shapes = np.maximum(when - onsets, 0) / (when[-1] - onsets)
    walk = np.minimum.outer(when, when) + 1.0
    roots = np.linalg.cholesky(np.diag(weight.mean() / weight) + WANDERING[:, None, None] * walk)
    white = np.linalg.solve(roots, np.vstack([np.ones(when.size), gain, shapes]).T)
    products = white.swapaxes(1, 2) @ white
    of_level = products[:, :1, :1]
    products = products[:, 1:, 1:] - products[:, 1:, :1] * products[:, :1, 1:] / of_level
    squares, pull = products[:, 0, :1], products[:, 0, 1:]
    height = pull / np.diagonal(products, 0, 1, 2)[:, 1:]
    cost = np.log(np.diagonal(roots, 0, 1, 2)).sum(axis=1)[:, None] + np.log(of_level[:, 0]) / 2
    without, with_ramp = (
        -(when.size - 1) / 2 * np.log(rest + 1e-8) - cost
        for rest in (squares, squares - height * pull)
    )
    best = np.unravel_index(with_ramp.argmax(), with_ramp.shape)
    return Ramp(with_ramp.max() - without.max(), shapes[best[1]], float(height[best]))
