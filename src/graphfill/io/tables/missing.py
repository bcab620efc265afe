"""The codes that stand for "none" in a table, as the option `missing` names them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from graphfill.io.ids import spell, spelled
from graphfill.io.options import Code, how_to_set
from graphfill.io.tables.table import Table
from graphfill.support.arrays import Floats, Mask
from graphfill.support.wording import counted, listed

IF_NONE = f"If it stands for no value, name it with {how_to_set('missing')}."
IF_TRUE = 'If all values are true, set missing=[] (--missing "").'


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
        coded = worded | is_among(values, codes)
        frame[column] = np.where(coded, np.nan, values)
        n_coded += coded.sum()
    return replace(table, frame=frame, notes=table.notes + _coded_note(table.name, n_coded, codes))


def blanked(table: Table, columns: Iterable[str | None], missing: Sequence[Code] | None) -> Table:
    """Empty the codes in columns that describe edges or readings, as a capacity does."""
    if not (codes := but_zero(missing)):
        return table
    cells = {column: table.frame[column] for column in filter(None, columns)}
    emptied = {column: values.mask(is_code(values, codes)) for column, values in cells.items()}
    return replace(table, frame=table.frame.assign(**emptied))


def but_zero(missing: Sequence[Code] | None) -> list[Code]:
    """For an amount such as a demand, 0 is the usual value and never a gap."""
    return [code for code in missing or () if not is_among(np.zeros(1), [code])[0]]


def is_code(cells: pd.Series, codes: Sequence[Code]) -> Mask:
    """Words match in any letter case, and numbers by their value."""
    if not codes:
        return np.zeros(len(cells), bool)
    if cells.dtype.kind in "iuf":
        return is_among(cells.to_numpy(float, na_value=np.nan), codes)
    text = spelled(cells).str.strip().str.lower()
    words = [spell(code).strip().lower() for code in codes]
    words += [f"{spell(number)}.0" for number in _numbers(codes)]
    return text.isin(words) & (text != "")


def _coded_note(name: str, count: int, codes: Sequence[Code]) -> tuple[str, ...]:
    if not count:
        return ()
    named = listed([spell(code) for code in codes])
    return (f"{name}: took {counted(count, 'cell')} as empty, for holding {named}.",)


def words_among(codes: Sequence[Code]) -> list[Code]:
    return [code for code in codes if not _numbers([code]).size]


def _numbers(codes: Sequence[Code]) -> Floats:
    text = pd.Series([spell(code).replace("−", "-").replace(",", ".") for code in codes], dtype=str)
    return pd.to_numeric(text, errors="coerce").dropna().to_numpy(float)


def is_among(values: Floats, codes: Sequence[Code]) -> Mask:
    """Loggers and GIS layers store single precision, in which −999.9 is −999.900024."""
    numbers = _numbers(codes) if codes else np.empty(0)
    with np.errstate(over="ignore"):
        return np.isin(values, np.append(numbers, numbers.astype(np.float32)))
