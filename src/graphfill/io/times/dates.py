"""Dates without a time of day, which pandas parses once the order of day and month is settled."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from graphfill.io.options import how_to_set
from graphfill.support.arrays import Floats
from graphfill.timeline import MONDAY

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_YEAR_LAST = r"\d\d?[/.-] ?\d\d?[/.-] ?(?:\d\d){1,2}"
_NO_YEAR = r"\d\d?/\d\d?|\d\d?\.\d\d?\."
# Dates that name no year fall in this one, a leap year before any that a file means.
NO_YEAR = 1004


class Dates(NamedTuple):
    """`days` count from `MONDAY`. They are a mere guess if there is a `doubt`."""

    days: Floats
    doubt: str | None = None
    note: str | None = None


def days_since_monday(dates: pd.Series | pd.Index) -> Floats:
    return (dates.to_numpy("datetime64[us]") - MONDAY) / np.timedelta64(1, "D")


def read_dates(texts: pd.Series, day_first: bool | None) -> Dates:
    """`texts` are distinct and in lower case. What is no date is NaN."""
    in_digits = texts.str.fullmatch(f"{_YEAR_LAST}|{_NO_YEAR}").to_numpy()
    days = _unambiguous(texts.mask(in_digits, ""))
    if not in_digits.any():
        return Dates(days)
    settled = _day_and_month(texts[in_digits], day_first)
    days[in_digits] = settled.days
    return settled._replace(days=days)


def _parsed(texts: pd.Series, *formats: str) -> Floats:
    """Each text in the first of the formats that fits it."""
    days = np.full(len(texts), np.nan)
    for format in formats:
        left = np.isnan(days)
        dates = pd.to_datetime(texts[left], format=format, errors="coerce", utc=True)
        days[left] = days_since_monday(dates.dt.tz_localize(None))
    return days


def _unambiguous(texts: pd.Series) -> Floats:
    month, number = texts.str.extract(rf"^({_MONTH})[ '-]+(\d\d)$").T.to_numpy()
    if pd.Series(month).nunique() > pd.Series(number).nunique():  # Jan-19, as spreadsheets write
        texts = texts.str.replace(rf"^({_MONTH})[ '-]+(\d\d)$", r"\1 20\2", regex=True)
    no_year = texts.str.fullmatch(rf"(\d\d?\W*)?{_MONTH}\.?|{_MONTH}\W*\d\d?")
    texts = texts.mask(no_year, texts + f" {NO_YEAR}")
    texts = texts.str.replace(r"^(\d{4})-?w(\d\d?)$", r"\1-W\2-1", regex=True)
    texts = texts.str.replace(r"^(\d{4})-d(\d+)$", r"\1-D\2", regex=True)
    for quarter, month in enumerate(("jan", "apr", "jul", "oct"), start=1):
        texts = texts.str.replace(f"q{quarter}", f" {month} ")
    is_date = texts.str.contains(rf"(?:\b|\d){_MONTH}|\d{{4}}[/.W-]|[/.-]\d{{4}}|^\d{{8}}$")
    return _parsed(texts.where(is_date), "%G-W%V-%u", "%Y-D%j", "mixed")


def _day_and_month(texts: pd.Series, day_first: bool | None) -> Dates:
    slashed = texts.mask(texts.str.fullmatch(_NO_YEAR), texts + f"/{NO_YEAR}")
    slashed = slashed.str.replace(r"\D+", "/", regex=True)
    by_day = _parsed(slashed, "%d/%m/%Y", "%d/%m/%y")
    by_month = _parsed(slashed, "%m/%d/%Y", "%m/%d/%y")
    only_day, only_month = (
        texts[~np.isnan(one) & np.isnan(other)].tolist()
        for one, other in ((by_day, by_month), (by_month, by_day))
    )
    option = how_to_set("day_first")
    if day_first is None and texts.str.fullmatch(r"\d\d-\d\d-\d\d").all():
        by_year = _parsed(texts, "%y-%m-%d")
        if not np.isnan(by_year).any() and texts.str[:2].nunique() < texts.str[-2:].nunique():
            note = f"took {texts.iloc[0]!r} to have the year first. If not, set {option}."
            return Dates(by_year, note=note)
    if day_first is not None:
        misfits = only_month if day_first else only_day
        doubt = f"the date {misfits[0]!r} contradicts {option}." if misfits else None
        return Dates(by_day if day_first else by_month, doubt)
    if only_day and only_month:
        doubt = f"{only_day[0]!r} has the day first, but {only_month[0]!r} the month."
        return Dates(np.fmin(by_day, by_month), f"{doubt} Write all dates one way.")
    if only_month:
        return Dates(by_month)
    # Nobody who writes dates with points puts the month first.
    differ = texts[np.abs(by_day - by_month) > 0]
    if only_day or differ.str.contains(".", regex=False).all():
        return Dates(by_day)

    advice = f"Set {option} to true, or to false (--no-day-first)."
    if slashed.str.split("/", expand=True).iloc[:, :2].astype(int).nunique().min() > 1:
        return Dates(by_day, f"{differ.iloc[0]!r} may have the day or the month first. {advice}")
    # Only one of the two numbers varies, so the dates are in the same order either way.
    gaps = [np.diff(np.unique(days[~np.isnan(days)])).max(initial=0) for days in (by_day, by_month)]
    first, days = ("day", by_day) if gaps[0] <= gaps[1] else ("month", by_month)
    note = f"took {differ.iloc[0]!r} to have the {first} first. To choose, set {option}."
    return Dates(days, note=note)
