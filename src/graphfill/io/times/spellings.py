"""Take one column's times apart: the day, the time of day and the offset from UTC."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute as pc

from graphfill.io.ids import spelled
from graphfill.io.times.dates import days_since_monday, read_dates
from graphfill.support.arrays import Floats
from graphfill.timeline import DAY, HOUR, MINUTE

_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_WEEKDAY = r"\b(mon|tues?|wed|wednes|thu|thurs?|fri|sat|satur|sun)(?:day)?\b"
# The usual middle of each part of a day, by the names that traffic models give them.
_PART_HOURS = {
    **{"ea": 5, "am": 8, "morning": 8, "noon": 12, "md": 13, "midday": 13, "ip": 13, "inter": 13},
    **{"afternoon": 15, "pm": 18, "ev": 20, "evening": 20, "nt": 23, "night": 23},
}
_PART = rf"(?:^|[ ,-])({'|'.join(_PART_HOURS)})(?:[ -]?peak)?$"
_ZONE_HOURS = {
    **{"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "mez": 1},
    **{"mesz": 2, "eet": 2, "eest": 3, "jst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13},
    **{"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7},
}
# Rarer ways to write a time, and the usual one. A zone's name only shows in its clock changes.
_RESPELLINGS = {
    r"^(flow|count|volume) ?": "",
    r" ?\[?[a-z]+/[a-z ]+\]?$": "",
    r"(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]": r"\1-\2-\3",
    r"(\d) to (\d)": r"\1-\2",
    r"^(11:\d\d) ?[–-] ?12:\d\d ?am$": r"\1 pm",
    r"^(11:\d\d) ?[–-] ?12:\d\d ?pm$": r"\1 am",
    r"^(\d\d?:\d\d) ?[–-] ?\d\d?:\d\d ?([ap]m)$": r"\1 \2",
    r"^(\d\d?) ?[–-] ?\d\d?( ?h| uhr)?$": r"\1:00",
    r"\bday (\d)": r"day\1",
    r"(\d)t(\d\d)(\d\d)(\d\d)": r"\1 \2:\3:\4",
    r"(\d{8}|\d-\d\d)[t ](\d\d)(\d\d)($|[z+-])": r"\1 \2:\3\4",
    r"(\d{8}|\d{4}-\d\d-\d\d)[t ](\d\d?)($|[z+-])": r"\1 \2:00\3",
    r"(\d)t(\d)": r"\1 \2",
    r"(^|\d{4},? )(\d\d?)\.(\d\d)( ?[ap]m| uhr)": r"\1\2:\3\4",
    r"(\d{4}|\d{4}-\d\d-\d\d),? (\d\d?)\.(\d\d)$": r"\1 \2:\3",
    r"(^| )(\d\d?) ?([ap]\.?m)": r"\1\2:00\3",
    r"(^| )(\d\d?) ?(h|uhr)$": r"\1\2:00",
}
_CLOCK = (
    r"^(?:(?P<before>.*?)[ ,:]+?)??(?P<hour>\d{1,4})[:h](?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-6]\d(?:[.,]\d+)?))? ?(?:(?P<half>[ap])\.?m\.?|uhr|h\b)?"
    rf" ?(?:(?P<zone>{'|'.join(_ZONE_HOURS)})\b)?"
    r" ?(?:(?P<sign>[+–-]) ?(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?(?P<after>.*)$"
)
_NUMBER = (
    r"^(?:(t|time|step|period|q|h|hr|hour|minute|d|day|w|week|month|year) ?)?(-?\d+(?:[.,]\d+)?)$"
)
_UNITS = {"h": "hour", "hr": "hour", "d": "day", "w": "week"}
_DURATION = r"pt?\d+[dhms].*|\d+(\.\d+)? ?(days?|hours?|h|minutes?|min|seconds?|sec|s)"
_PACKED_DATES = {6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
# Seconds since 1970, from 1985 to 2100. Smaller numbers count steps.
_EPOCH_RANGE = 4.7e8, 4.1e9


class Parts(NamedTuple):
    """`frame` has a row per cell, with NaN for what the cell does not say.

    Its columns are date (days since `MONDAY`), weekday, week, day and step (plain numbers), and in
    seconds: clock, part (of a day), minute, duration and offset.
    """

    frame: pd.DataFrame
    doubt: str | None = None
    note: str | None = None


def read_parts(cells: pd.Index, name: str, day_first: bool | None) -> Parts:
    """`cells` are distinct. The column's plain `name`, such as hour, says what its numbers are."""
    if isinstance(cells, pd.PeriodIndex):
        cells = cells.to_timestamp()
    if isinstance(cells, pd.DatetimeIndex):
        return Parts(_of_datetimes(cells))
    texts = pd.Series(spelled(cells)).str.lower().str.replace(r"[\s_\pZ]+", " ", regex=True)
    texts = texts.str.strip()
    # GMNS gives the days of the week as bits, then a start and an end. Other days are other names.
    if texts.str.fullmatch(r"[01]{8} \d{4} \d{4}").all() and texts.str[:8].nunique() == 1:
        texts = texts.str[9:11] + ":" + texts.str[11:13]
    if (packed := _packed_datetimes(texts, name)) is not None:
        return Parts(_of_datetimes(packed))
    for rare, usual in _RESPELLINGS.items():
        texts = texts.str.replace(rare, usual, regex=True)
    rest, clock, offset = _without_clock(_with_digits_as_clock(texts, name))
    which, distinct = pd.factorize(rest)
    days = _of_days(pd.Series(distinct), name, day_first)
    frame = days.frame.take(which).reset_index(drop=True)
    # A time of day beside words that mean nothing, as in "before 08:00", is part of a name.
    understood = frame.notna().any(axis="columns") | (rest == "")
    frame["clock"] = frame["clock"].fillna(pd.Series(clock).where(understood))
    return days._replace(frame=frame.assign(offset=offset))


def _of_datetimes(times: pd.DatetimeIndex) -> pd.DataFrame:
    local = times.tz_localize(None)
    midnight = local.normalize()
    clock = (local - midnight).total_seconds().to_numpy()
    frame = pd.DataFrame({"date": days_since_monday(midnight)})
    if clock.any() or len(times) == 1:
        frame["clock"] = clock
        if times.tz is not None:
            frame["offset"] = (local - times.tz_convert(None)).total_seconds()
    return frame


def _packed_datetimes(texts: pd.Series, name: str) -> pd.DatetimeIndex | None:
    """Times that are one number each: 202401020800, seconds since 1970, or a spreadsheet's days."""
    if texts.str.fullmatch(r"[3-6]\d{4}([.,]\d+)?").all():
        days = texts.str.replace(",", ".").astype(float)
        if "date" in name or (days % 1).any():
            return pd.DatetimeIndex(pd.to_datetime(days, unit="D", origin="1899-12-30")).round("s")
    if not texts.str.fullmatch(r"\d{6,}(\.\d+)?|\d(\.\d+)?e\+\d\d").all():
        return None
    format = _PACKED_DATES.get(texts.str.len().max())
    if format and texts.str.len().nunique() == 1 and texts.str.match("19|20").all():
        times = pd.DatetimeIndex(pd.to_datetime(texts, format=format, errors="coerce"))
        if not times.hasnans:
            return times
    for per_second in 1, 1e3, 1e6, 1e9:
        seconds = texts.astype(float) / per_second
        if seconds.between(*_EPOCH_RANGE).all():
            return pd.DatetimeIndex(pd.to_datetime((seconds * 1e3).round(), unit="ms", utc=True))
    return None


def _with_digits_as_clock(texts: pd.Series, name: str) -> pd.Series:
    """0800 and 08.00 are times of day, and so are the hours 800 and 815. 8.5 is a number."""
    clock = r"^([01]\d|2[0-4])\.?([0-5]\d)$"
    if name == "hour":
        in_quarters = texts.str.fullmatch(r"\d{0,2}(00|15|30|45)|0").all()
        is_clock = in_quarters and texts.str.len().max() > 2
        digits = texts.str.zfill(4)
    else:
        is_clock, digits = name not in ("day", "week") and texts.str.match("0").any(), texts
    if not (is_clock and digits.str.match(clock).all()):
        return texts
    return digits.str.replace(clock, r"\1:\2", regex=True)


def _without_clock(texts: pd.Series) -> tuple[pd.Series, Floats, Floats]:
    """What is left of each text, its time of day and its offset."""
    found = pc.extract_regex(pa.array(texts.array), _CLOCK)

    def text(group: str) -> pd.Series:
        return pc.struct_field(found, group).to_pandas()

    def number(group: str) -> pd.Series:
        return text(group).str.replace(",", ".").replace("", "0").astype("double[pyarrow]")

    hour, half = number("hour").astype(float), text("half")
    hour = hour.mask(half.isin(["a", "p"]), hour % 12 + 12 * (half == "p"))
    clock = HOUR * hour + MINUTE * number("minute").astype(float)
    clock += number("second").astype(float).round(3)
    rest = (text("before") + " " + text("after")).str.strip(" ,").fillna(texts)

    sign = text("sign").map({"+": 1.0, "-": -1.0, "–": -1.0}).astype(float)
    offset = sign * (HOUR * number("hours") + MINUTE * number("minutes")).astype(float)
    lengths = (-offset - clock) % DAY
    if (sign < 0).all() and ((rest == "").all() or lengths.nunique() == 1 < offset.nunique()):
        offset[:] = np.nan  # 08:00-09:00 is an hour, which goes by its start.
    offset = offset.fillna(HOUR * text("zone").map(_ZONE_HOURS).astype(float))
    return rest, clock.to_numpy(), offset.to_numpy()


def _of_days(texts: pd.Series, name: str, day_first: bool | None) -> Parts:
    weekday = (
        texts.str.extract(_WEEKDAY)[0].str[:3].map(dict(zip(_WEEKDAYS, range(7), strict=True)))
    )
    part = texts.str.extract(_PART)[0].map(_PART_HOURS)
    rest = texts.str.replace(f"{_PART}|{_WEEKDAY}", "", regex=True).str.strip(" ,.-")
    rest = rest.mask(texts.str.fullmatch(r"-[\d.,]+|\d\d?\.\d\d?\."), texts)

    word, digits = (column for _, column in rest.str.extract(_NUMBER).items())
    unit, number = word.replace(_UNITS).fillna(name), digits.str.replace(",", ".").astype(float)
    is_packed_date = rest.str.fullmatch(r"(19|20)\d{6}")
    dates = read_dates(rest.where(number.isna() | is_packed_date, ""), day_first)
    number = number.where(np.isnan(dates.days))
    durations = rest.where(rest.str.fullmatch(_DURATION))
    durations = durations.mask(durations.str.startswith("p"), durations.str.upper())
    frame = pd.DataFrame(
        {
            "date": dates.days,
            "week": number.where(unit == "week"),
            "day": number.where(unit == "day"),
            "clock": HOUR * number.where(unit == "hour"),
            "minute": MINUTE * number.where(unit == "minute"),
            "step": number.mask(unit.isin(["week", "day", "hour", "minute"])),
            "duration": pd.to_timedelta(durations, errors="coerce").dt.total_seconds(),
        }
    )
    understood = frame.notna().any(axis="columns") | (rest == "")
    frame["weekday"] = weekday.astype(float).where(understood)
    frame["part"] = HOUR * part.astype(float).where(understood)
    return Parts(frame, dates.doubt, dates.note)
