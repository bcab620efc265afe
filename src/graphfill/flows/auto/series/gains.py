"""Find meters that read a wrong multiple of their flow for a while, as when a lane's loop fails.

Real flows shift too, so only a balance that breaks can show such a fault.
"""

import numpy as np

from graphfill.flows.auto.observations import RESOLUTION
from graphfill.flows.auto.series.balances import Zones
from graphfill.flows.auto.series.meters import Series
from graphfill.flows.auto.series.model import SeriesFit
from graphfill.support.arrays import Floats, Ints, Mask

FEWEST_ROWS = 6
# A broken balance is so many times as far off as it is otherwise, and a mended one at most so many.
BROKEN, MENDED = 3.0, 1.5


def find_wrong_gains(series: Series, fit: SeriesFit, zones: Zones) -> Mask:
    faulty = np.zeros_like(series.read)
    if not zones.closed.any():
        return faulty
    incidence, (excess, passing) = zones.incidence, zones.imbalance(series.values)
    share, pattern = excess / passing, fit.scale.flow(fit.pattern)
    for zone, links in enumerate(np.split(incidence.indices, incidence.indptr[1:-1])):
        if (rows := _broken_rows(share[:, zone])) is None:
            continue
        then, otherwise = (_gain(series.values[r], pattern[r], axis=0) for r in (rows, ~rows))
        jumps, found = then / otherwise, {}
        for link in links:
            values, ends = series.values[:, link], incidence[:, [link]].tocoo()
            brought = np.outer(values, ends.data) / passing[:, ends.row]
            gain, left = _mended(brought, share[:, ends.row], rows, fit.priors.meter_error)
            # Of meters that rise and fall together, the one that left its own pattern is at fault.
            jump = jumps[link] / np.median(np.delete(jumps, link) if jumps.size > 1 else 1.0)
            is_own = abs(jump - gain) < abs(1 - gain) / 2
            if is_own and left < MENDED and abs(1 - gain) > fit.priors.series.least_drift:
                found[link] = left, gain
        if found:
            link, unseen = min(found, key=found.__getitem__), np.isnan(share[:, zone])
            values, is_sound = series.values[:, links], ~rows & ~unseen
            level = _against_the_others(values, links == link, is_sound, fit.slot)
            faulty[_spell(level, found[link][1], rows, unseen), link] = True
    return faulty & series.read


def _broken_rows(share: Floats) -> Mask | None:
    """One stretch of rows, or all others, in which a zone's imbalance stands out."""
    known = np.flatnonzero(~np.isnan(share))
    if known.size < 2 * FEWEST_ROWS:
        return None
    running = np.append(0.0, np.cumsum(share[known] - share[known].mean()))
    first, last = sorted([running.argmin(), running.argmax()])
    if not FEWEST_ROWS <= last - first <= known.size - FEWEST_ROWS:
        return None
    bounds, rows = np.append(0, [*known[1:], share.size]), np.zeros(share.size, bool)
    rows[bounds[first] : bounds[last]] = True
    inside, outside = np.nanmedian(share[rows]), np.nanmedian(share[~rows])
    if abs(inside) < abs(outside):
        rows = ~rows
    return rows if abs(inside - outside) > BROKEN * (np.nanstd(share[~rows]) + RESOLUTION) else None


def _against_the_others(values: Floats, is_own: Mask, is_sound: Mask, slot: Ints) -> Floats:
    """One of a zone's meters, over what its time of day and the zone's other meters suggest."""
    sizes = np.abs(values)
    total, count = np.zeros((2, slot.max() + 1, is_own.size))
    np.add.at(total, slot[is_sound], sizes[is_sound])
    np.add.at(count, slot[is_sound], 1.0)
    usual = np.where(count, total / np.maximum(count, 1), sizes[is_sound].mean(axis=0))[slot]
    read = np.flatnonzero(is_sound | ~np.isnan(sizes[:, ~is_own]).all(axis=1))
    others = _gain(sizes[read][:, ~is_own], usual[read][:, ~is_own], axis=1)
    others = np.interp(np.arange(slot.size), read, others)
    return values[:, is_own][:, 0] / (usual[:, is_own][:, 0] * others + RESOLUTION * usual.mean())


def _spell(level: Floats, gain: float, broken: Mask, unseen: Mask) -> Mask:
    """The `broken` rows. An end that gaps hide from the balance is put where `level` jumps."""
    spell, read = broken.copy(), np.flatnonzero(~np.isnan(level))
    level, seen = level[read], np.flatnonzero(~unseen[read])
    for k in np.flatnonzero(np.diff(broken[read[seen]])):
        first, last = seen[k : k + 2]
        before, after = level[first:last], level[first + 1 : last + 1]
        factor = gain if broken[read[last]] else 1 / gain
        jump = first + np.argmax(_step(before, after) - _step(factor * before, after))
        spell[read[first : jump + 1]] = broken[read[first]]
        spell[read[jump + 1 : last]] = broken[read[last]]
    return spell


def _step(before: Floats, after: Floats) -> Floats:
    return (after - before) ** 2 / (before**2 + after**2 + 1e-100)


def _mended(reading: Floats, excess: Floats, rows: Mask, floor: float) -> tuple[float, float]:
    """The gain in `rows` that best balances a meter's zones, and what it leaves of their excess.

    Tables have a column per zone. What is left is in multiples of the excess in the other rows.
    """
    is_sound = ~np.isnan(excess) & ~rows[:, None]
    count = np.maximum(is_sound.sum(axis=0), 1)
    excess = excess - np.sum(excess, axis=0, where=is_sound) / count
    scatter = np.sqrt(np.sum(excess**2, axis=0, where=is_sound) / count + floor**2) + RESOLUTION
    reading, excess = (each[rows] / scatter for each in (reading, excess))
    surplus = float(_gain(excess, reading))
    left = np.sqrt(np.nanmean((excess - surplus * reading) ** 2))
    return 1 / (1 - surplus or RESOLUTION), float(left)


def _gain(values: Floats, expected: Floats, axis: int | None = None) -> Floats:
    """By least squares, and 1 where nothing was read."""
    squares = np.sum(expected**2, axis, where=~np.isnan(values))
    return np.asarray((np.nansum(values * expected, axis) + 1e-100) / (squares + 1e-100))
