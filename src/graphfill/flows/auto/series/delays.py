"""Line up meters that see the same changes some periods apart, as the gauges of a river do."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphfill.flows.auto.series.meters import UNRELATED
from graphfill.flows.auto.series.neighbourhoods import Neighbourhood
from graphfill.support.arrays import Floats, Ints

# A meter moves by at most so many rows either way, and by at most this share of all rows.
MOST_ROWS, MOST_SHARE = 12, 0.02
# A move must raise a correlation by so many standard errors.
CLEAR_GAIN = 4.0
SWEEPS = 3


class Delays(NamedTuple):
    """The rows by which each meter's column moves down, to meet the latest meter's."""

    rows: Ints

    def aligned(self, table: NDArray[Any], fill: float) -> NDArray[Any]:
        if not self.rows.any():
            return table
        longer = np.full((len(table) + self.rows.max(), self.rows.size), fill, table.dtype)
        np.put_along_axis(longer, np.arange(len(table))[:, None] + self.rows, table, 0)
        return longer

    def restored(self, longer: Floats) -> Floats:
        if not self.rows.any():
            return longer
        rows = np.arange(len(longer) - self.rows.max())[:, None] + self.rows
        return np.take_along_axis(longer, rows, 0)

    def continued(self, steps: Floats) -> Floats:
        return np.append(steps, steps[-1] + 1 + np.arange(self.rows.max()))


def find_delays(departure: Floats, steps: Floats, places: list[Neighbourhood]) -> Delays:
    """Move each meter in turn to where its changes are most like those of the meters around it."""
    delay, read = np.zeros(departure.shape[1], np.int64), ~np.isnan(departure)
    most = min(MOST_ROWS, int(MOST_SHARE * steps.size))
    if most == 0 or steps[-1] >= UNRELATED:
        return Delays(delay)
    changes, moves = _changes(departure, steps), np.arange(-most, most + 1)
    likeness = [_correlations(changes, place, 2 * most) for place in places]
    together = (read[:, place.own].T.astype(float) @ read[:, place.meters] for place in places)
    errors = [1 / np.sqrt(count + 1) for count in together]
    for _ in range(SWEEPS):
        for place, of_place, error in zip(places, likeness, errors, strict=True):
            for meter, alike, doubt in zip(place.own, of_place, error, strict=True):
                lags = moves - delay[place.meters, None] + 2 * most
                found = np.take_along_axis(alike, lags, 1)
                best = (found**2).sum(axis=0).argmax()
                if (found[:, best] - found[:, delay[meter] + most] > CLEAR_GAIN * doubt).any():
                    delay[meter] = moves[best]
    return Delays(delay - delay.min())


def _changes(departure: Floats, steps: Floats) -> Floats:
    """From row to row, along straight lines through the gaps. Each column has the norm 1."""
    changes = np.zeros((steps.size - 1, departure.shape[1]))
    for column, values in zip(changes.T, departure.T, strict=True):
        if (read := ~np.isnan(values)).any():
            column[:] = np.diff(np.interp(steps, steps[read], values[read]))
    return changes / (np.linalg.norm(changes, axis=0) + 1e-100)


def _correlations(changes: Floats, place: Neighbourhood, most: int) -> Floats:
    """Shape (n_own, n_meters, 2 · most + 1): their size, with the first moved down by ±`most`."""
    own = np.ascontiguousarray(changes[:, place.own].T)
    others = np.pad(changes[:, place.meters], [(most, most), (0, 0)])
    sizes = np.abs([own @ others[lag : lag + len(changes)] for lag in range(2 * most + 1)])
    return (sizes * (1 - np.eye(*sizes.shape[1:]))).transpose(1, 2, 0)
