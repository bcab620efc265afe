"""The values in a column that are no readings: flagged as bad, or among the usual codes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from graphfill.io.ids import spell, spelled
from graphfill.io.options import Code
from graphfill.io.tables import names
from graphfill.io.tables.missing import (
    IF_NONE,
    IF_TRUE,
    blanked,
    but_zero,
    is_among,
    is_code,
    without_codes,
    words_among,
)
from graphfill.io.tables.table import Table
from graphfill.support.arrays import Floats
from graphfill.support.wording import counted

_NINES = [10**digits - 1 for digits in range(3, 11)]
# Rows of nines, the codes of other loggers, and the ends of a register of 16 or 32 bits.
_USUAL = [
    *(
        sign * (nines + tail)
        for nines in _NINES
        for tail in (0, 0.9, 0.99, 0.999)
        for sign in (1, -1)
    ),
    *(-888, -999.25, -5555, -6666, -6999, -7777, -7999, -8888, -9998),
    *(-32767, -32768, 32767, 65535, -(2**31), 1 - 2**31, 2**31 - 1, 2**32 - 1),
]
_BEYOND_METERS = 1e20
_FAR, _RARELY = 3, 0.01
_FEW, _MOST_TYPOS = 0.15, 5
_OPC_GOOD, _OPC_BAD = "192", [str(code) for code in range(64)]
_BAD_QUALITY = r"bad|invalid|missing|no ?data|(comm\w* ?|sensor ?)fail|i/o timeout"


def measured(table: Table, columns: Sequence[str], missing: Sequence[Code] | None) -> Table:
    """These columns as numbers, without the codes that are named and the rows that are flagged.

    Stops at a number that is likelier a code than a reading, unless `missing` says there are none.
    """
    if not columns:
        return table
    table = without_codes(_without_flagged(table, columns, missing or ()), columns, missing)
    if missing == ():
        return table
    values = table.frame[list(columns)].to_numpy()
    for code in _usual_codes(values):
        row, column = np.argwhere(values == code)[0]
        cause = f"{spell(code)} ({columns[column]}) looks like a code. {IF_NONE}"
        # A few that are too large may be gross errors, which Auto sets aside and names.
        n_few = max(1, _FEW * np.sum(~np.isnan(values)))
        if int(code) in _NINES and np.sum(values == code) <= min(n_few, _MOST_TYPOS):
            table = table.noting(str(table.error(row, cause)))
        else:
            raise table.error(row, f"{cause} {IF_TRUE}")
    return table


def measured_at_nodes(table: Table, missing: Sequence[Code] | None, *, gauges: bool) -> Table:
    """Likewise for a node table, whose ids, positions and flags hold no codes."""
    gauged = [column for column in table.columns if gauges and names.is_gauged(column)]
    amounts = list(filter(None, map(table.named, (names.SUPPLY, names.DEMAND))))
    table = blanked(table, [table.named(names.SUPPLY_ERROR)], missing)
    return measured(measured(table, gauged, missing), amounts, missing and but_zero(missing))


def _without_flagged(table: Table, columns: Sequence[str], codes: Sequence[Code]) -> Table:
    """A historian keeps a value, often 0 or the last good one, beside the quality Bad."""
    if (column := table.named(names.QUALITY + names.IS_GOOD, columns)) is None:
        return table
    quality = spelled(table.frame[column]).str.lower()
    flagged = quality.str.match(_BAD_QUALITY) | is_code(table.frame[column], words_among(codes))
    if names.plain(column) in names.IS_GOOD:
        flagged |= quality.isin(("0", "false", "no"))
    elif (quality == _OPC_GOOD).any():
        flagged |= quality.isin(_OPC_BAD)
    if not flagged.any():
        return table
    frame = table.frame.assign(**{each: table.frame[each].mask(flagged) for each in columns})
    return replace(table, frame=frame).noting(
        f"{table.name}: took {counted(flagged.sum(), 'row')} as unmeasured, where {column!r} "
        f"has a value such as {quality[flagged][0]!r}."
    )


def _usual_codes(values: Floats) -> Iterator[float]:
    """The usual codes among these values that would hardly be there by chance."""
    is_usual = np.abs(values) >= _BEYOND_METERS
    large = np.abs(values) >= np.abs(_USUAL).min()
    is_usual[large] |= is_among(values[large], _USUAL)
    others = values[~is_usual & ~np.isnan(values)]
    largest = np.abs(others).max(initial=0)
    for code, count in zip(*np.unique(values[is_usual], return_counts=True), strict=True):
        if abs(code) >= _BEYOND_METERS:
            is_unlikely = abs(code) > 1e6 * largest > 0
        elif code > 0:
            is_unlikely = code > _FAR * largest > 0
        else:
            # So many whole numbers lie within a tenth of the code, and so many readings.
            by_chance = np.sum(np.abs(others - code) < abs(code) / 10) / (abs(code) / 5)
            stands_out = count > 2 or abs(code) > _FAR * largest or (others >= 0).all()
            is_unlikely = stands_out and by_chance < _RARELY * count
        if is_unlikely:
            yield code
