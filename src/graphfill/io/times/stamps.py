"""Put the columns that say when together, into a time on the local clock for each distinct row."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from graphfill.io.ids import spelled
from graphfill.io.tables import names
from graphfill.io.times.dates import NO_YEAR, days_since_monday
from graphfill.io.times.spellings import read_parts
from graphfill.support.arrays import Floats, Ints
from graphfill.timeline import DAY, HOUR, MINUTE, Origin

_END_OF_NO_YEAR = days_since_monday(pd.Index([np.datetime64(f"{NO_YEAR}-12-31", "s")]))[0]


@dataclass(frozen=True, eq=False)
class Stamps:
    """The distinct ways in which a table says when.

    Attributes:
        names: As they were written.
        local: Seconds since `origin`, or without one a plain number. NaN for a mere name.
        offset: Seconds ahead of UTC, where stated.
        doubt: Why `local` is a guess.
    """

    names: pd.Index
    local: Floats
    offset: Floats
    origin: Origin | None = None
    time_of_day: bool = False
    doubt: str | None = None
    notes: tuple[str, ...] = ()


def read_stamps(when: pd.DataFrame, day_first: bool | None) -> tuple[Ints, Stamps]:
    """Each row's stamp, numbered by first appearance. No cell is empty."""
    stamp = np.zeros(len(when), np.int64)
    for _, cells in when.items():
        codes, distinct = pd.factorize(cells)
        stamp = pd.factorize(stamp * len(distinct) + codes)[0]
    when = when.iloc[first_of_each(stamp)]
    coded = when.select_dtypes("category")
    when = when.astype({name: cells.cat.categories.dtype for name, cells in coded.items()})
    written = pd.Index(when.iloc[:, 0])
    for _, cells in when.iloc[:, 1:].items():
        written = spelled(written) + " " + spelled(cells)

    parts, doubts, notes = [], [], []
    for name, cells in _with_one_date(when).items():
        codes, distinct = pd.factorize(cells)
        read = read_parts(distinct, name, day_first)
        parts.append(read.frame.take(codes).reset_index(drop=True).assign(cell=codes))
        doubts.append(read.doubt)
        notes.append(read.note)
    doubt = next(filter(None, doubts), None)
    return stamp, replace(
        _combined(written, _Columns(parts)), doubt=doubt, notes=tuple(filter(None, notes))
    )


def first_of_each(numbers: Ints) -> Ints:
    """Where each number first stands, if they appear in rising order."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))


def _with_one_date(when: pd.DataFrame) -> dict[str, pd.Series | pd.Index]:
    """The columns by their plain names, with a year and its month and day, week or day, as one."""
    columns: dict[str, pd.Series | pd.Index] = {}
    for column, cells in when.items():
        name = names.plain(str(column))
        columns[str(column) if name in columns else name] = cells

    def are_numbers(wanted: Collection[str]) -> bool:
        return all(n in columns and spelled(columns[n]).str.isdecimal().all() for n in wanted)

    def taken(name: str, otherwise: str) -> pd.Index | str:
        return spelled(columns.pop(name)) if are_numbers([name]) else otherwise

    if "month" in columns and (are_numbers(["year"]) or are_numbers(["day"])):
        month = spelled(columns.pop("month"))
        columns["year-month"] = taken("year", str(NO_YEAR)) + "-" + month + "-" + taken("day", "1")
    elif are_numbers(["year", "week"]):
        columns["year-week"] = taken("year", "") + "-W" + taken("week", "")
    elif are_numbers(["year", "day"]):
        columns["year-day"] = taken("year", "") + "-D" + taken("day", "")
    return columns


class _Columns:
    """The parts of several columns. Remembers which columns no part was taken from."""

    def __init__(self, frames: list[pd.DataFrame]) -> None:
        self.frames = frames
        self.unused = dict(enumerate(frames))

    def take(self, part: str) -> Floats | None:
        """From the column that says most: a date's own midnight yields to a column of hours."""
        telling = {i: f[part] for i, f in enumerate(self.frames) if part in f and f[part].count()}
        if not telling:
            return None
        best = max(telling, key=lambda i: (telling[i].nunique(), telling[i].max()))
        self.unused.pop(best, None)
        return telling[best].to_numpy()


def _combined(written: pd.Index, columns: _Columns) -> Stamps:
    days, origin = _days(columns)
    seconds, time_of_day = _seconds(columns, has_days=days is not None)
    nothing = np.full(len(written), np.nan)
    if days is None and seconds is not None:
        local, origin = seconds, "start" if np.nanmax(seconds) > DAY else "midnight"
    elif days is None:
        local = nothing if (steps := columns.take("step")) is None else steps
    elif seconds is None and origin is None:
        local = days
    else:
        local = np.round(DAY * days + (0 if seconds is None else np.nan_to_num(seconds)), 3)
        origin = origin or "midnight"
    offset = nothing if (stated := columns.take("offset")) is None else stated
    # A column such as before and after may tell periods of one time apart.
    if any(frame["cell"].groupby(local).nunique().max() > 1 for frame in columns.unused.values()):
        return Stamps(written, nothing, nothing)
    return Stamps(written, local, offset, origin, time_of_day or origin == "start")


def _days(columns: _Columns) -> tuple[Floats | None, Origin | None]:
    """Days, and what they count from, unless they are only numbered."""
    if (dates := columns.take("date")) is not None:
        return dates, "date" if np.nanmin(dates) > _END_OF_NO_YEAR else "midnight"
    if (durations := columns.take("duration")) is not None:
        return durations / DAY, "start"
    origin: Origin | None = None
    if (days := columns.take("day")) is None and (days := columns.take("weekday")) is not None:
        origin = "monday"
    if (weeks := columns.take("week")) is not None:
        days = 7 * weeks + (0 if days is None else days)
    return days, origin


def _seconds(columns: _Columns, has_days: bool) -> tuple[Floats | None, bool]:
    """Seconds into the day, and whether they are stated and not those of a part of the day."""
    seconds = columns.take("clock")
    if has_days and (seconds is None or not np.any(seconds > 0)):
        if (parts := columns.take("part")) is not None:
            return parts, False
        if (steps := columns.take("step")) is not None and np.nanmax(steps) > np.nanmin(steps):
            seconds = _steps_of_a_day(steps)
    is_hours = seconds is None or not np.any(seconds % HOUR > 0)
    if is_hours and (minutes := columns.take("minute")) is not None:
        seconds = minutes + (0 if seconds is None else seconds)
    return seconds, seconds is not None


def _steps_of_a_day(steps: Floats) -> Floats:
    """Numbers beside a date: hours, times such as 830, or else equal parts of the day."""
    first, last = np.nanmin(steps), np.nanmax(steps)
    if last <= 24:
        return HOUR * steps
    if 100 <= last <= 2400 and not np.any(steps % 100 >= 60):
        return HOUR * (steps // 100) + MINUTE * (steps % 100)
    step = np.diff(np.unique(steps[~np.isnan(steps)])).min()
    return DAY * (steps - first) / (last - first + step)
