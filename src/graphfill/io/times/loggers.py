"""Loggers that are a little out of step read the same moment."""

import numpy as np
import pandas as pd

from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.timeline import HOUR, MINUTE

# The stamps of one moment span less than this share of the meters' sampling interval.
_SHARE_OF_INTERVAL = 1 / 3
# Gaps in a series lengthen most of its steps, and a reading that is logged twice shortens a few.
_QUANTILE_OF_STEPS = 0.05
_ROUND_TIMES = (HOUR, 15 * MINUTE, 5 * MINUTE, MINUTE, 10.0, 1.0)


def in_step(times: Floats, meter: Ints, is_read: Mask) -> Floats:
    """Give each row the time of its moment. Two readings of one meter are never one moment."""
    if _are_round(times):
        return times
    stamp, distinct = pd.factorize(times, sort=True)
    order = np.flatnonzero(is_read)[np.lexsort((stamp[is_read], meter[is_read]))]
    earlier, later = stamp[order[:-1]], stamp[order[1:]]
    is_step = (np.diff(meter[order]) == 0) & (earlier < later)
    earlier, later = earlier[is_step], later[is_step]

    moment = _moments(distinct, earlier, later, _longest_span(distinct[later] - distinct[earlier]))
    return _middles(distinct, moment)[moment[stamp]]


def leeway(*tables: Floats) -> float:
    """How far apart the times of one moment may lie in different tables."""
    times = [np.unique(each[~np.isnan(each)].round()) for each in tables]
    if all(map(_are_round, times)):
        return 0.0
    return _longest_span(np.concatenate([np.diff(each) for each in times]))


def _are_round(times: Floats) -> bool:
    """No clock drifts by whole five minutes: such times are meant as they are."""
    return not np.any(times % (5 * MINUTE))


def _longest_span(steps: Floats) -> float:
    # Flows follow the time of day, so meters that are read seldom count as hourly ones.
    interval = min(float(np.quantile(steps, _QUANTILE_OF_STEPS)), HOUR) if steps.size else HOUR
    return _SHARE_OF_INTERVAL * interval


def _moments(times: Floats, earlier: Ints, later: Ints, longest: float) -> Ints:
    """Cut the sorted times at their widest gaps, until each run is short and has no meter twice."""
    gaps = np.diff(times, prepend=-np.inf)
    starts = gaps >= longest
    while True:
        moment, first = np.cumsum(starts) - 1, np.flatnonzero(starts)
        too_long = np.maximum.reduceat(times, first) - times[first] >= longest
        too_long[moment[earlier][moment[earlier] == moment[later]]] = True
        if not too_long.any():
            return moment
        inner = np.where(starts, 0.0, gaps)
        starts |= too_long[moment] & (inner > 0.9 * np.maximum.reduceat(inner, first)[moment])


def _middles(times: Floats, moment: Ints) -> Floats:
    """Each moment's time: the round one that its loggers aim at, so that 06:59:58 is 07:00."""
    first = np.flatnonzero(np.diff(moment, prepend=-1))
    start, end = times[first], np.maximum.reduceat(times, first)
    middle = (start + end) / 2
    for unit in _ROUND_TIMES:
        rounded = unit * np.round(middle / unit)
        is_near = np.abs(rounded - middle).max() <= 2 * (end - start).max()
        if is_near and np.all(np.diff(rounded) > 0):
            return rounded
    return middle
