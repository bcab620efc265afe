"""The waves of which daily, weekly and yearly patterns are made."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from graphfill.flows.auto.series.meters import UNRELATED
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.timeline import DAY

DAYS_A_YEAR = 365.2425
# The most harmonics of the day: on all days, at weekends, and on each day of the week.
DAILY, WEEKEND, WEEKDAY = 24, 12, 2
YEARLY = 3
# A cycle without a clock must stand out by so many standard errors of an autocorrelation.
CLEAR_CYCLE = 5.0
METERS_SEARCHED = 100


class Waves(NamedTuple):
    """The first wave is a constant.

    Attributes:
        values: Shape (n_rows, n_waves).
        family: Waves that differ only in phase, or in their day of the week, share a number.
        slot: Rows at the same point of the main cycle share a number.
    """

    values: Floats
    family: Ints
    slot: Ints


def waves(clock: Floats, steps: Floats, scaled: Floats) -> Waves:
    """Without a clock, the cycle that the readings repeat in stands for the day."""
    days = clock / DAY
    if np.isnan(days).all():
        days = np.where(steps < UNRELATED, steps / _cycle(steps, scaled), np.nan)
    timed, days = ~np.isnan(days), np.nan_to_num(days)
    _, slot = np.unique(np.where(timed, np.round(days % 1, 5) % 1, -1), return_inverse=True)
    weekday, n_slots = np.floor(days + 1e-6) % 7, np.unique(slot[timed]).size
    span = np.ptp(days[timed]) if timed.any() else 0.0

    def harmonics(turns: Floats, first: int, last: int) -> list[Floats]:
        angles = [2 * np.pi * k * turns for k in range(first, last + 1)]
        return [np.stack([np.cos(angle), np.sin(angle)]) * timed for angle in angles]

    def on_days(chosen: list[Mask], most: int) -> list[Floats]:
        daily = harmonics(days, 0, min(most, n_slots // 2))
        return [np.vstack([wave * (is_on - is_on.mean()) for is_on in chosen]) for wave in daily]

    families: list[Floats] = [np.ones((1, days.size))]
    if span > 1:
        families += harmonics(days, 1, min(DAILY, n_slots // 2))
    if span > 3:
        families += on_days([weekday >= 5], WEEKEND)
    if span > 7:
        families += on_days([weekday == day for day in range(7)], WEEKDAY)
    if span > DAYS_A_YEAR:
        families += harmonics(days / DAYS_A_YEAR, 1, YEARLY)
    values = np.vstack(families)
    family = np.repeat(np.arange(len(families)), list(map(len, families)))
    used = np.abs(values).max(axis=1) > 1e-6
    family = np.unique(family[used], return_inverse=True)[1]
    return Waves(np.ascontiguousarray(values[used].T), family, slot)


def _cycle(steps: Floats, scaled: Floats) -> float:
    """The shortest lag at which readings are nearly as alike as they ever get again, or NaN."""
    timed = steps < min(UNRELATED, 10 * steps.size)
    place = np.round(steps[timed]).astype(np.int64)
    if (longest := place[-1] // 2) < 3:
        return np.nan
    scaled = scaled[timed][:, np.argsort(np.isnan(scaled).sum(axis=0))[:METERS_SEARCHED]]
    read = ~np.isnan(scaled)
    count = np.maximum(read.sum(axis=0), 1)
    centred = np.nan_to_num(scaled - np.nansum(scaled, axis=0) / count)
    centred /= np.sqrt((centred**2).sum(axis=0) / count) + 1e-12

    def lagged(one: Floats, other: Floats) -> Floats:
        grids = np.zeros((2, 2 * place[-1] + 2, one.shape[1]))
        grids[:, place] = one, other
        first, second = fft.rfft(grids, axis=1)
        return fft.irfft((first * second.conj()).real.sum(axis=1))[1 : place[-1] + 1]

    pairs = np.maximum(lagged(read, read), 1)
    unlike = (lagged(centred**2, read) - lagged(centred, centred) + 1) / (pairs + 1)  # A variogram.
    recovery = (np.maximum.accumulate(unlike) - unlike) * (np.arange(unlike.size) < longest)
    is_dip = np.append(unlike[:-1] <= unlike[1:], False)
    recovery *= is_dip & (recovery > CLEAR_CYCLE * unlike / np.sqrt(pairs))
    if not recovery.any():
        return np.nan
    first = 1 + np.argmax(recovery >= 0.75 * recovery.max())
    # The multiples of a lag show its length more sharply than it does itself.
    lags = range(max(int(0.9 * first), 2), int(1.1 * first) + 2)
    return min(lags, key=lambda n: np.average(unlike[n - 1 :: n], weights=pairs[n - 1 :: n]))
