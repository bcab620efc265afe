"""Hide some readings as the real gaps are hidden, to learn how far the model can be trusted."""

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from graphfill.flows.auto.observations import typical
from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.auto.series.meters import UNRELATED, Series
from graphfill.support.arrays import Floats, Ints, Mask

# The trial takes this share of the readings, or less where that would be more than so many.
SHARE, ENOUGH = 0.12, 50_000


def trial_cells(read: Mask) -> Mask:
    """Whole gaps, moved to other meters and times. A meter keeps at least half of its readings."""
    rng, n_rows = np.random.default_rng(0), len(read)
    share = min(SHARE, ENOUGH / max(read.sum(), 1))
    chosen = np.zeros_like(read)
    # The gaps of a meter that is seldom read would take all of another's readings.
    gaps = ~read & (4 * read.sum(axis=0) >= read.sum(axis=0).max())
    for _ in range(8):
        moved = np.roll(gaps[:, rng.permutation(read.shape[1])], rng.integers(n_rows), axis=0)
        number = np.cumsum(np.diff(moved, axis=0, prepend=False).T).reshape(moved.T.shape).T
        wanted = share * read.sum() - chosen.sum()
        moved &= rng.random(number.max() + 1)[number] * (moved & read).sum() < wanted
        more = chosen | (moved & read)
        chosen = np.where(2 * more.sum(axis=0) <= read.sum(axis=0), more, chosen)
        if chosen.sum() >= 0.8 * share * read.sum():
            break
    if not chosen.any():
        chosen = read & (rng.random(read.shape) < share)
    return chosen & (2 * chosen.sum(axis=0) <= read.sum(axis=0))


def simple_fills(series: Series, slot: Ints, fallback: Floats) -> list[Floats]:
    """A straight line through each gap, and the meter's mean at that point of the cycle."""
    line, timed = fallback.copy(), series.steps < UNRELATED
    for column, values, read in zip(line.T, series.values.T, series.read.T & timed, strict=True):
        if read.any():
            column[timed] = np.interp(series.steps[timed], series.steps[read], values[read])
    means = pd.DataFrame(series.values).groupby(slot).mean().to_numpy()[slot]
    return [line, np.where(np.isnan(means), fallback, means)]


def blend_weights(errors: Floats, priors: FlowPriors) -> Floats:
    """Shares that sum to 1 and give the least squared error. The first row is the default's."""
    n_fills, unit = len(errors), typical(errors[0])
    if unit == 0 or not priors.has("blending"):
        return np.eye(n_fills)[0]
    # Each rival starts with a miss against it. The last row sets the scale, which cancels.
    rows = np.vstack([errors.T / unit, np.eye(n_fills)[1:], np.ones(n_fills)])
    weights = nnls(rows, np.append(np.zeros(len(rows) - 1), 1.0))[0]
    return weights / weights.sum()
