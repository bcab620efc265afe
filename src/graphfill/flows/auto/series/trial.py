"""Hide some readings as the real gaps are hidden, and fit the model without them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.auto.series.meters import Series
from graphfill.flows.auto.series.model import SeriesFit, fit_series
from graphfill.flows.auto.series.neighbourhoods import Neighbourhood
from graphfill.support.arrays import Mask

# A trial takes this share of the readings, or less where that would be more than so many.
SHARE, MOST_HIDDEN = 0.12, 50_000
# There are as many trials as take so many cells, since a few floods or outages may decide them.
MOST_CELLS, MOST_TRIALS = 60_000, 5
ROUNDS = 3


class Trial(NamedTuple):
    cells: Mask
    fit: SeriesFit


def trials(
    series: Series, is_meter: Mask, places: list[Neighbourhood], priors: FlowPriors
) -> Iterator[Trial]:
    rng, of_meters = np.random.default_rng(0), series.without(~is_meter)
    power = None
    for _ in range(np.clip(MOST_CELLS // series.values.size, 1, MOST_TRIALS)):
        cells = _moved_gaps(of_meters, rng)
        fit = fit_series(series.without(cells), places, priors, ROUNDS, power)
        power = fit.scale.power.min()  # Choosing it takes most of a small table's fit.
        yield Trial(cells, fit)
        if not cells.any():
            break


def _moved_gaps(series: Series, rng: Generator) -> Mask:
    """Gaps, moved to other meters and times, and cut so that each keeps half of its readings."""
    read = series.read
    count, chosen = read.sum(axis=0), np.zeros_like(read)
    wanted = min(SHARE * count.sum(), MOST_HIDDEN)
    for _ in range(8):
        # A permanent meter in a short count's gap would fare far better than the short count.
        donors, shuffled = np.empty(count.size, int), rng.permutation(count.size)
        for kind in series.well_read, ~series.well_read:
            donors[kind] = shuffled[kind[shuffled]]
        moved = np.roll(~read[:, donors], rng.integers(len(read)), axis=0)
        gap = np.cumsum(np.diff(moved, axis=0, prepend=False).T).reshape(moved.T.shape).T
        moved &= read
        moved &= rng.random(gap.max() + 1)[gap] * moved.sum() < wanted - chosen.sum()
        chosen |= moved & (2 * (chosen.sum(axis=0) + np.cumsum(moved, axis=0)) <= count)
        if chosen.sum() >= 0.8 * wanted:
            break
    if not chosen.any():
        chosen = read & (rng.random(read.shape) * count.sum() < wanted)
    return chosen & (2 * chosen.sum(axis=0) <= count)
