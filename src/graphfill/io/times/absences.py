"""The times of a regular series that have no row at all, as when the only logger was out."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from graphfill.io.ids import spell, spelled
from graphfill.io.network import Network
from graphfill.io.options import how_to_set
from graphfill.io.times.dates import days_since_monday
from graphfill.io.times.periods import Periods
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.support.wording import counted
from graphfill.timeline import DAY, MONDAY

# A logger's clock may be off by this share of its step.
_LEEWAY = 0.1
_NEARLY_ALL = 0.9
_MOST_ABSENT = 10**6
_OFFSET = r"(Z|[+-]\d\d:\d\d|)$"


def noting_absent_times(network: Network) -> Network:
    if (times := network.times) is None or (skipped := _skipped(times)) is None:
        return network
    before, later = skipped
    first = _periods_after(times, before[:1], later[:1]).names[0]
    return network.noting(
        f"The series has no row for {counted(before.size, 'time')} of its regular step, such as "
        f"{spell(first)}, and nor has the result. To estimate those too, set "
        f"{how_to_set('add_absent_times')}."
    )


def with_absent_times(network: Network) -> Network:
    """Add them as periods without readings: in their place, if the others are in order of time."""
    if (times := network.times) is None or (skipped := _skipped(times)) is None:
        return network.noting("Added no period: the readings have no regular step, or skip none.")
    absent = _periods_after(times, *skipped)
    own = times.names if times.names.dtype == absent.names.dtype else spelled(times.names)
    both = replace(
        times,
        names=own.append(absent.names),
        elapsed=np.append(times.elapsed, absent.elapsed),
        clock=np.append(times.clock, absent.clock),
        notes=(),
    )
    assert both.timeline is not None
    when, order = both.timeline.elapsed, np.arange(len(both))
    if (signs := np.unique(np.sign(np.diff(when[: len(times)])))).size == 1:
        order = np.argsort(signs[0] * when)
    both = replace(
        both, names=both.names[order], elapsed=both.elapsed[order], clock=both.clock[order]
    )
    readings = network.problem.readings
    readings = replace(readings, period=np.argsort(order)[readings.period])
    network = network.during(both, network.readings_name or network.name).knowing(readings=readings)
    return network.noting(f"Added {counted(len(absent), 'period')} for the times with no row.")


def _skipped(times: Periods) -> tuple[Ints, Floats] | None:
    """For each absent time, the period before it, and how much later it is."""
    if (timeline := times.timeline) is None or np.isnan(timeline.elapsed).any() or len(times) < 3:
        return None
    order = np.argsort(timeline.elapsed)
    gaps = np.diff(timeline.elapsed[order])
    if not gaps.all():
        return None
    step = float(np.quantile(gaps, 0.5, method="lower"))
    n_steps = np.maximum(np.round(gaps / step), 1)
    fits = np.abs(gaps / step - n_steps) <= _LEEWAY
    if fits.mean() < _NEARLY_ALL or not 0 < np.sum(n_steps[fits] - 1) <= _MOST_ABSENT:
        return None

    n_absent = np.where(fits, n_steps - 1, 0).astype(int)
    before = order[:-1].repeat(n_absent)
    later = step * (1 + np.arange(before.size) - (np.cumsum(n_absent) - n_absent).repeat(n_absent))
    if times.months is not None:
        later = _months_later(times.clock[before], later.astype(int)) - times.clock[before]
    elif timeline.clock is not None:
        is_due = ~_is_off_duty(timeline.clock, timeline.clock[before] + later, step)
        before, later = before[is_due], later[is_due]
    return (before, later) if before.size else None


def _periods_after(times: Periods, before: Ints, later: Floats) -> Periods:
    absent = replace(
        times, elapsed=times.elapsed[before] + later, clock=times.clock[before] + later
    )
    if times.origin == "midnight" and 0 <= times.clock.min() <= times.clock.max() < DAY:
        absent = replace(absent, elapsed=absent.elapsed % DAY, clock=absent.clock % DAY)
    return replace(absent, names=_names(times, absent, before, later))


def _months_later(clock: Floats, n_months: Ints) -> Floats:
    dates = _dates(clock)
    is_end = int(dates.is_month_end.all())
    firsts = dates.to_numpy("datetime64[M]") + n_months + is_end
    return DAY * (days_since_monday(pd.Index(firsts.astype("datetime64[s]"))) - is_end)


def _is_off_duty(read: Floats, absent: Floats, step: float) -> Mask:
    """The times of day, and the weekdays, that are skipped more than once and never read."""
    off = np.zeros(absent.size, bool)
    n_slots = max(1, round(DAY / step))
    for slot, cycle in (
        (lambda clock: np.round(clock / step) % n_slots, DAY),
        (lambda clock: clock // DAY % 7, 7 * DAY),
    ):
        n_times = pd.Series(absent // cycle).groupby(slot(absent)).transform("nunique")
        off |= (n_times > 1).to_numpy() & ~np.isin(slot(absent), slot(read))
    return off


def _dates(clock: Floats) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(MONDAY + clock.round().astype("timedelta64[s]"))


def _names(times: Periods, absent: Periods, before: Ints, later: Floats) -> pd.Index:
    """Like those of the other periods, where that is plain. Each is `later` than that `before`."""
    names, durations = times.names, pd.to_timedelta(later, unit="s")
    if names.dtype.kind in "mM":
        return names[before] + durations
    if times.origin == "date":
        written = _dates(absent.clock).strftime(_date_format(times))
        return written + spelled(names[before]).str.extract(_OFFSET)[0].to_numpy()
    numbers = pd.to_numeric(spelled(names), errors="coerce").to_numpy(float)
    slopes = np.diff(numbers) / np.diff(times.elapsed)
    if np.allclose(slopes, slopes[0], atol=0):
        between = pd.Index(numbers[before] + slopes[0] * later).round(9)
        return between.astype(names.dtype) if names.dtype.kind in "if" else spelled(between)
    if times.origin is None:
        return spelled(absent.clock)
    if times.origin == "monday":
        return _dates(absent.clock).strftime("%a %H:%M" if times.time_of_day else "%a")
    if spelled(names).str.match(r"\d+(:|$)").all():
        return _on_the_clock(absent.clock)
    return spelled(names[before]) + " + " + _on_the_clock(later)


def _on_the_clock(seconds: Floats) -> pd.Index:
    written = [f"{s // 3600:02}:{s // 60 % 60:02}:{s % 60:02}" for s in seconds.astype(int)]
    return pd.Index(written).str.removesuffix(":00")


def _date_format(times: Periods) -> str:
    """The format that gives the periods' names, without any offset; or else ISO 8601."""
    written = spelled(times.names).str.replace(_OFFSET, "", regex=True)
    with warnings.catch_warnings(action="ignore"):
        guesses = [guess_datetime_format(written[0], dayfirst=first) for first in (False, True)]
    for format in filter(None, guesses):
        if (_dates(times.clock).strftime(format) == written).all():
            return format
    return "%Y-%m-%d" + " %H:%M" * times.time_of_day + ":%S" * bool(np.any(times.clock % 60))
