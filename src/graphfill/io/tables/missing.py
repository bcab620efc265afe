"""The codes that stand for "none" in a table, as the option `missing` names them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from graphfill.io.ids import spell, spelled
from graphfill.io.options import Code, how_to_set
from graphfill.io.tables import names
from graphfill.io.tables.table import Table
from graphfill.support.arrays import Floats, Mask
from graphfill.support.wording import counted, listed

IF_NONE = f"If it stands for no value, name it with {how_to_set('missing')}."
IF_TRUE = 'If all values are true, set missing=[] (--missing "").'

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
_OPC_GOOD, _OPC_BAD = "192", [str(code) for code in range(64)]
_BAD_QUALITY = r"bad|invalid|missing|no ?data|(comm\w* ?|sensor ?)fail|i/o timeout"


def without_codes(
    table: Table, columns: Iterable[str | None], missing: Sequence[Code] | None
) -> Table:
    """These columns of readings as numbers, with NaN for each code, and a note that counts them."""
    codes, frame, n_coded = missing or (), table.frame.copy(deep=False), 0
    for column in filter(None, columns):
        worded = is_code(frame[column], codes)
        cells = frame[column].mask(worded) if worded.any() else frame[column]
        values = replace(table, frame=cells.to_frame()).numbers(column, advice=IF_NONE)
        # With a decimal comma or thousands separators, a code shows only once it is parsed.
        coded = worded | _is_among(values, codes)
        frame[column] = np.where(coded, np.nan, values)
        n_coded += coded.sum()
    return replace(table, frame=frame, notes=table.notes + coded_note(table.name, n_coded, codes))


def measured_flows(table: Table, flows: Sequence[str], missing: Sequence[Code] | None) -> Table:
    """These columns as numbers, without the codes that are named and the rows that are flagged.

    Stops at a number that is likelier a code than a flow, unless `missing` says there are none.
    """
    if not flows:
        return table
    table = without_codes(_without_flagged(table, flows, missing or ()), flows, missing)
    if missing == ():
        return table
    values = table.frame[list(flows)].to_numpy()
    for code in _usual_codes(values):
        row, column = np.argwhere(values == code)[0]
        cause = f"{spell(code)} ({flows[column]}) looks like a code, and not like a flow. {IF_NONE}"
        # One that is too large may be a gross error, which the method sets aside and names.
        if int(code) in _NINES and np.sum(values == code) == 1:
            table = table.noting(str(table.error(row, cause)))
        else:
            raise table.error(row, f"{cause} {IF_TRUE}")
    return table


def _without_flagged(table: Table, flows: Sequence[str], codes: Sequence[Code]) -> Table:
    """A historian keeps a value, often 0 or the last good one, beside the quality Bad."""
    if (column := table.named(names.QUALITY + names.IS_GOOD, flows)) is None:
        return table
    quality = spelled(table.frame[column]).str.lower()
    words = [code for code in codes if not _numbers([code]).size]
    flagged = quality.str.match(_BAD_QUALITY) | is_code(table.frame[column], words)
    if names.plain(column) in names.IS_GOOD:
        flagged |= quality.isin(("0", "false", "no"))
    elif (quality == _OPC_GOOD).any():
        flagged |= quality.isin(_OPC_BAD)
    if not flagged.any():
        return table
    frame = table.frame.assign(**{flow: table.frame[flow].mask(flagged) for flow in flows})
    return replace(table, frame=frame).noting(
        f"{table.name}: took {counted(flagged.sum(), 'row')} as unmeasured, for a {column} such "
        f"as {quality[flagged][0]!r}."
    )


def _usual_codes(values: Floats) -> Iterator[float]:
    """The usual codes among these values that would hardly be there by chance."""
    is_usual = np.abs(values) >= _BEYOND_METERS
    large = np.abs(values) >= np.abs(_USUAL).min()
    is_usual[large] |= _is_among(values[large], _USUAL)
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


def without_node_codes(table: Table, missing: Sequence[Code] | None) -> Table:
    """Likewise for a node table, whose ids, positions and flags hold no codes."""
    if not missing:
        return table
    gauged = [column for column in table.columns if names.is_gauged(column)]
    amounts = map(table.named, (names.SUPPLY, names.DEMAND, names.SUPPLY_ERROR))
    return without_codes(without_codes(table, gauged, missing), amounts, _but_zero(missing))


def blanked(table: Table, columns: Iterable[str | None], missing: Sequence[Code] | None) -> Table:
    """Empty the codes in columns that describe edges or readings, as a capacity does."""
    if not (codes := _but_zero(missing)):
        return table
    cells = {column: table.frame[column] for column in filter(None, columns)}
    emptied = {column: values.mask(is_code(values, codes)) for column, values in cells.items()}
    return replace(table, frame=table.frame.assign(**emptied))


def _but_zero(missing: Sequence[Code] | None) -> list[Code]:
    """For an amount such as a demand, 0 is the usual value and never a gap."""
    return [code for code in missing or () if not _is_among(np.zeros(1), [code])[0]]


def is_code(cells: pd.Series, codes: Sequence[Code]) -> Mask:
    """Words match in any letter case, and numbers by their value."""
    if not codes:
        return np.zeros(len(cells), bool)
    if cells.dtype.kind in "iuf":
        return _is_among(cells.to_numpy(float, na_value=np.nan), codes)
    text = spelled(cells).str.strip().str.lower()
    words = [spell(code).strip().lower() for code in codes]
    words += [f"{spell(number)}.0" for number in _numbers(codes)]
    return text.isin(words) & (text != "")


def coded_note(name: str, count: int, codes: Sequence[Code]) -> tuple[str, ...]:
    if not count:
        return ()
    named = listed([spell(code) for code in codes])
    return (f"{name}: took {counted(count, 'cell')} as empty, for holding {named}.",)


def _numbers(codes: Sequence[Code]) -> Floats:
    text = pd.Series([spell(code).replace("−", "-").replace(",", ".") for code in codes], dtype=str)
    return pd.to_numeric(text, errors="coerce").dropna().to_numpy(float)


def _is_among(values: Floats, codes: Sequence[Code]) -> Mask:
    """Loggers and GIS layers store single precision, in which −999.9 is −999.900024."""
    numbers = _numbers(codes) if codes else np.empty(0)
    with np.errstate(over="ignore"):
        return np.isin(values, np.append(numbers, numbers.astype(np.float32)))
