"""Find which period of a second table is in force in each period of the readings."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from graphfill.io.ids import ABSENT, positions
from graphfill.io.times.loggers import leeway
from graphfill.io.times.periods import Periods
from graphfill.support.arrays import Floats, Ints
from graphfill.timeline import DAY, WEEK


class Match(NamedTuple):
    """For each of `periods`, the other table's period at that time, or `ABSENT`.

    Attributes:
        periods: The readings' own, and then the times that only the other table has.
        lasting: Where it has none at that very time, its last one before, if its step reaches.
    """

    periods: Periods
    same: Ints
    lasting: Ints


def match_periods(ours: Periods, theirs: Periods) -> Match:
    cycle = _cycle(ours, theirs)
    is_coarser = ours.time_of_day and not theirs.time_of_day and _are_comparable(ours, theirs)
    same = _same_times(ours, theirs, cycle)
    if is_coarser:  # A day's amount is not that of its midnight.
        same[:] = ABSENT
    elif not cycle and (_are_comparable(ours, theirs) or np.any(same != ABSENT)):
        new = np.setdiff1d(np.arange(len(theirs)), same)
        ours, same = _extended(ours, theirs, new), np.append(same, new)
    return Match(ours, same, np.where(same == ABSENT, _lasting(ours, theirs, cycle), ABSENT))


def _cycle(ours: Periods, theirs: Periods) -> float | None:
    """A day or a week, if the other table is a pattern that repeats through our dates."""
    if ours.origin == "date" and theirs.origin == "monday":
        return WEEK
    is_one_day = theirs.origin == "midnight" and np.ptp(_known(theirs.clock)) <= DAY
    is_longer = ours.origin in ("date", "monday") or (
        ours.origin and np.ptp(_known(ours.clock)) > DAY
    )
    return DAY if is_one_day and is_longer else None


def _known(times: Floats) -> Floats:
    return times[~np.isnan(times)]


def _are_comparable(ours: Periods, theirs: Periods) -> bool:
    if not (_known(ours.clock).size and _known(theirs.clock).size):
        return False
    origins = {ours.origin, theirs.origin}
    is_alike = len(origins) == 1 or origins == {"midnight", "start"}
    return (is_alike or bool(_cycle(ours, theirs))) and ours.time_of_day >= theirs.time_of_day


def _on_one_scale(ours: Periods, theirs: Periods, cycle: float | None) -> tuple[Floats, Floats]:
    if cycle:
        return ours.clock % cycle, theirs.clock % cycle
    if ours.in_utc and theirs.in_utc:
        return ours.elapsed, theirs.elapsed
    return _second_pass_apart(ours), _second_pass_apart(theirs)


def _second_pass_apart(periods: Periods) -> Floats:
    """The clock, but a millisecond later where it shows a time again."""
    return (
        periods.clock
        + 1e-3 * (pd.Series(periods.elapsed).groupby(periods.clock).rank() > 1).to_numpy()
    )


def _same_times(ours: Periods, theirs: Periods, cycle: float | None) -> Ints:
    by_name = positions(theirs.names, ours.names)
    if not _are_comparable(ours, theirs):
        return by_name
    wanted, offered = _on_one_scale(ours, theirs, cycle)
    tolerance = leeway(wanted, offered) if theirs.time_of_day else 0.0
    found = _looked_up(wanted, offered, "nearest", tolerance)
    return np.where(np.isnan(wanted), by_name, found)


def _lasting(ours: Periods, theirs: Periods, cycle: float | None) -> Ints:
    if not _are_comparable(ours, theirs):
        return np.full(len(ours), ABSENT)
    wanted, offered = _on_one_scale(ours, theirs, cycle)
    steps = np.diff(np.unique(_known(offered).round()))
    step = float(np.median(steps)) if steps.size else DAY * (ours.time_of_day > theirs.time_of_day)
    if theirs.months is not None and steps.size:
        step = steps.max()
    if cycle:
        offered, step = np.append(offered, offered - cycle), cycle
    found = _looked_up(wanted, offered, "pad", step * (1 - 1e-6))
    return np.where(found == ABSENT, ABSENT, found % len(theirs))


def _looked_up(
    wanted: Floats, offered: Floats, method: Literal["nearest", "pad"], tolerance: float
) -> Ints:
    times, first = np.unique(offered, return_index=True)
    index = pd.Index(_known(times))
    found = index.get_indexer(pd.Index(wanted), method, tolerance=tolerance)
    return np.where(found < 0, ABSENT, first[found])


def _extended(ours: Periods, theirs: Periods, new: Ints) -> Periods:
    elapsed, clock = np.full((2, new.size), np.nan)
    if _are_comparable(ours, theirs):
        known = ~np.isnan(ours.clock)
        ahead = (ours.clock - ours.elapsed)[known]
        if ours.in_utc and theirs.in_utc:
            elapsed = theirs.elapsed[new]
            clock = elapsed + ahead[_looked_up(elapsed, ours.elapsed[known], "nearest", np.inf)]
        else:
            clock = theirs.clock[new]
            # Beside a time that both tables have, the other's elapsed time runs on from ours.
            near = _looked_up(clock, ours.clock[known], "nearest", np.inf)
            anchor = _looked_up(ours.clock[known][near], theirs.clock, "nearest", np.inf)
            change = (theirs.clock - theirs.elapsed)[new] - (theirs.clock - theirs.elapsed)[anchor]
            elapsed = clock - ahead[near] - change
    return replace(
        ours,
        names=ours.names.append(theirs.names[new]) if new.size else ours.names,
        elapsed=np.append(ours.elapsed, elapsed),
        clock=np.append(ours.clock, clock),
    )
