"""From the local clock to time that runs evenly, across offsets from UTC and changes of clocks."""

import numpy as np
import pandas as pd

from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.timeline import DAY, HOUR, MONDAY

# One zone for each rule by which clocks change. Only the changes matter, not the offset itself.
_ZONES = (
    *("Europe/Berlin", "Europe/London", "Europe/Helsinki", "America/New_York", "Australia/Sydney"),
    *("Pacific/Auckland", "America/Santiago", "America/Sao_Paulo", "America/Mexico_City"),
    *("Asia/Jerusalem", "Africa/Cairo"),
)
# Offsets that alternate faster than this are those of different loggers, and no change of clocks.
_SHORTEST_SEASON = 28 * DAY


def with_stated_offsets(local: Floats, offset: Floats) -> tuple[Floats, Floats]:
    """Each stamp's time in UTC, and on the one clock that most of the stamps keep."""
    stated = np.flatnonzero(~np.isnan(local - offset))
    stated = stated[np.argsort((local - offset)[stated], kind="stable")]
    when, ahead = (local - offset)[stated], offset[stated]
    if _alternate(when, ahead):  # Beside local times, UTC is not the place's own.
        when, ahead = when[ahead != 0], ahead[ahead != 0]
    if _alternate(when, ahead):
        ahead = np.full(ahead.size, pd.Series(ahead).mode()[0])

    def in_force(times: Floats, since: Floats) -> Floats:
        return ahead[np.maximum(np.searchsorted(since, times, side="right") - 1, 0)]

    elapsed = local - np.where(np.isnan(offset), in_force(local, when + ahead), offset)
    return elapsed, elapsed + in_force(elapsed, when)


def _alternate(when: Floats, ahead: Floats) -> bool:
    changes = np.flatnonzero(np.diff(ahead))
    is_odd = (when[changes] == when[changes + 1]) | (np.abs(np.diff(ahead))[changes] > HOUR)
    return bool(is_odd.any() or np.any(np.diff(when[changes]) < _SHORTEST_SEASON))


def across_clock_changes(local: Floats, stamp: Ints, meter: Ints) -> Floats | None:
    """The time of each row, if rows without offsets repeat or skip an hour as some zone does."""
    times = np.unique(local[~np.isnan(local)])
    is_late = _repeats(local[stamp], meter)
    repeated = np.zeros(local.size, bool)
    repeated[stamp[is_late]] = True
    if not repeated.any() and not _n_skips(times):
        return None

    for zone in _ZONES:
        # A stamp may mark the end of its interval, and then belongs to the moment before it.
        for lag in 0.0, 1.0:
            early, late = (_in_utc(local - lag, zone, summer) + lag for summer in (True, False))
            if np.isnan(early[~np.isnan(local)]).any():
                continue
            # Exports that overlap repeat other times too, but then also the hours around these.
            if (twice := local[repeated & (early < late)]).size:
                if np.isin(local[repeated & (early == late)], [twice - HOUR, twice + HOUR]).any():
                    continue
                is_late = _second_pass(local[stamp], meter, (early < late)[stamp], is_late)
                return np.where(is_late, late[stamp], early[stamp])
            if _n_skips(np.unique(early[~np.isnan(early)])) < _n_skips(times):
                return early[stamp]
    return None


def _repeats(local: Floats, meter: Ints) -> Mask:
    time = pd.factorize(local)[0]
    return pd.Index(time * (meter.max() + 1) + meter).duplicated() & (time >= 0)


def _second_pass(local: Floats, meter: Ints, in_doubt: Mask, is_repeat: Mask) -> Mask:
    """The rows of the repeated hour that come after their meter's clock has jumped back."""
    rows = pd.DataFrame({"local": local, "meter": meter})
    newest_first = rows.groupby("meter")["local"].diff().median() < 0
    rows = rows.assign(night=(local + DAY / 2) // DAY)[in_doubt]
    is_late = np.zeros(local.size, bool)
    steps = rows.groupby(["meter", "night"])["local"].diff()
    jumps = (steps >= 0 if newest_first else steps <= 0).groupby([rows["meter"], rows["night"]])
    is_late[in_doubt] = jumps.cummax() != newest_first
    # Rows in no order show no single jump.
    is_clear = not _repeats(local, 2 * meter + is_late).any()
    return is_late if is_clear else is_repeat


def _n_skips(times: Floats) -> int:
    """How many gaps are an hour longer than the usual step."""
    gaps = np.diff(times)
    return int(np.sum(gaps == np.median(gaps) + HOUR)) if gaps.size else 0


def _in_utc(local: Floats, zone: str, summer: bool) -> Floats:
    """NaN for a time that the zone skips. One that it repeats is taken in `summer` time, or not."""
    whole = np.floor(local)
    times = pd.DatetimeIndex(MONDAY + whole.astype("timedelta64[s]"))
    placed = times.tz_localize(zone, ambiguous=np.full(local.size, summer), nonexistent="NaT")
    return local - (times - placed.tz_convert(None)).total_seconds().to_numpy()
