"""Number the periods of a table: rows of one time are one period, however it is spelled."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.ids import ABSENT, positions, spell
from graphfill.io.times.clocks import across_clock_changes, with_stated_offsets
from graphfill.io.times.loggers import in_step
from graphfill.io.times.stamps import Stamps, first_of_each, read_stamps
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.support.wording import counted
from graphfill.timeline import DAY, MONDAY, Origin, Timeline


@dataclass(frozen=True, eq=False)
class Periods:
    """Periods in order of first appearance, under their first spelling.

    Attributes:
        elapsed: Seconds that run evenly, or without an `origin` plain numbers. NaN for a name.
        clock: The same on the local clock.
        in_utc: Whether offsets were stated, so that `elapsed` is the time in UTC.
        doubt: Why the times are a guess, which must not be used.
    """

    names: pd.Index
    elapsed: Floats
    clock: Floats
    origin: Origin | None
    time_of_day: bool
    in_utc: bool
    doubt: str | None = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.names)

    def find(self, name: Hashable) -> int:
        """The period of this name, or else the only one at this time, or `ABSENT`."""
        (found,) = positions(self.names, [name])
        if found != ABSENT:
            return int(found)
        cell = pd.DataFrame({"period": [name]})
        when, swapped = (read_stamps(cell, day_first)[1] for day_first in (True, False))
        is_daily = when.origin == "midnight" and self.time_of_day
        if when.local[0] != swapped.local[0] or not (is_daily or when.origin == self.origin):
            return ABSENT
        matches = np.flatnonzero((self.clock % DAY if is_daily else self.clock) == when.local[0])
        return int(matches[0]) if matches.size == 1 else ABSENT

    def remarks(self, table: str) -> list[str]:
        """Notes for the summary. Raises if the times are in doubt."""
        if self.doubt:
            raise InputError(f"{table}: {self.doubt}")
        return [f"{table}: {note}" for note in self.notes]

    @property
    def timeline(self) -> Timeline | None:
        if np.isnan(self.elapsed).all():
            return None
        if self.origin is None:
            return Timeline(self.elapsed)
        if (months := self.months) is not None:
            return Timeline(months)
        days = DAY * _after_midnight(self.clock) if self.origin == "midnight" else 0.0
        return Timeline(self.elapsed + days, self.clock + days, self.origin, self.time_of_day)

    @property
    def months(self) -> Floats | None:
        """Their numbers, if each period is the first day of a month, or each the last."""
        if (
            self.time_of_day
            or self.origin not in ("date", "midnight")
            or np.any(self.clock % DAY > 0)
        ):
            return None
        dates = pd.DatetimeIndex(MONDAY + self.clock.astype("timedelta64[s]"))
        if dates.dropna().is_month_start.all() or dates.dropna().is_month_end.all():
            return np.asarray(12.0 * dates.year + dates.month)
        return None


def number_periods(stamps: Stamps, stamp: Ints, meter: Ints, is_read: Mask) -> tuple[Ints, Periods]:
    """The period of each row, which has this `stamp` and is about this `meter`."""
    clock, notes = stamps.local, list(stamps.notes)
    in_utc = not np.isnan(stamps.local - stamps.offset).all()
    if in_utc:
        universal, clock = with_stated_offsets(stamps.local, stamps.offset)
    elapsed = (universal if in_utc else clock)[stamp]
    may_change = stamps.time_of_day and stamps.origin == "date" and not in_utc
    if may_change and (even := across_clock_changes(clock, stamp, meter)) is not None:
        elapsed = even
        notes.append("an hour is skipped or comes twice, which is taken as a change of clocks.")
    ahead, timed = np.round(clock[stamp] - elapsed), ~np.isnan(elapsed)
    if stamps.time_of_day:
        n_times = pd.unique(elapsed[timed]).size
        elapsed[timed] = in_step(elapsed[timed], meter[timed], is_read[timed])
        if (n_moments := pd.unique(elapsed[timed]).size) < n_times:
            notes.append(
                f"the loggers are out of step, so {n_times:,} times are taken as "
                f"{counted(n_moments, 'period')}."
            )
    if timed.any() and not timed.all():
        name = spell(stamps.names[stamp[timed.argmin()]])
        notes.append(f"{name!r} is not a time like the others, so it is only a period's name.")
    elif not timed.any() and re.search(r"\d:\d\d", name := spell(stamps.names[0])):
        notes.append(f"{name!r} is only a period's name. For a time, write 2024-03-02 13:00.")

    period = pd.factorize(np.where(timed, pd.factorize(elapsed)[0], -1 - stamp))[0]
    first = first_of_each(period)
    times = elapsed[first], (elapsed + ahead)[first]
    periods = Periods(stamps.names[stamp[first]], *times, stamps.origin, stamps.time_of_day, in_utc)
    return period, replace(periods, doubt=stamps.doubt, notes=tuple(notes))


def _after_midnight(clock: Floats) -> Floats:
    """1 for the times of day, without dates, that go on from the evening: 22:00, 23:00, 00:00."""
    times = np.unique(clock[~np.isnan(clock)])
    gaps, overnight = np.diff(times), times[0] + DAY - times[-1]
    if not gaps.size or times[0] < 0 or not 0 < 2 * overnight < gaps.max():
        return np.zeros(clock.size)
    return (clock <= times[gaps.argmax()]).astype(float)
