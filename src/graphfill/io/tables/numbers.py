"""Numbers as people write them: 1234.5, 1.234,5, 1 234,5 or −3."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute as pc

from graphfill.io.ids import spelled
from graphfill.io.options import how_to_set
from graphfill.support.arrays import Floats, Mask

NOT_MEASURED = ("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "-", "–", "—", "?")
_FIRST_CELLS, _MANY_CELLS = 20, 10_000
_SPACES = " '’\u00a0\u202f\u2009"
EITHER_WAY = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"


def _pattern(decimal: str, grouping: str) -> str:
    mark = f"[{grouping}{_SPACES}]"
    whole = f"([0-9]+|[1-9][0-9]{{0,2}}({mark}[0-9]{{2,3}})*{mark}[0-9]{{3}})"
    return f"[+-]?({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][+-]?[0-9]+)?"


_GROUPING = {".": ",", ",": "."}
_NUMBER = {decimal: _pattern(decimal, grouping) for decimal, grouping in _GROUPING.items()}


class BadNumberError(ValueError):
    """The first of the marked cells is at fault. The message goes on from the cell's text."""

    def __init__(self, marked: Mask, cause: str) -> None:
        super().__init__(cause)
        self.row = int(np.argmax(marked))


class NoNumberError(BadNumberError):
    """The cell holds a word, which may say that the value is unknown."""


def is_number(cell: str) -> bool:
    return any(re.fullmatch(pattern, cell.replace("−", "-")) for pattern in _NUMBER.values())


def parse_numbers(cells: pd.Series, decimal: str | None, semicolons: bool) -> Floats:
    """NaN where a cell is empty. Left open, the decimal mark is the one that fits every cell."""
    if pd.api.types.is_numeric_dtype(cells.dtype) and cells.dtype.kind != "c":
        return np.array(cells.to_numpy(dtype=float, na_value=np.nan))
    if cells.dtype == object:
        stored = np.array([isinstance(cell, float | np.floating) for cell in cells], bool)
        values = parse_numbers(pd.Series(spelled(cells.mask(stored))), decimal, semicolons)
        values[stored] = cells[stored]
        return values
    text = spelled(cells) if cells.dtype != "str" else cells
    if len(text) > _MANY_CELLS:
        _refuse_words(pd.Series(text).head(_FIRST_CELLS))
    if decimal == "." or (decimal is None and not semicolons):
        try:
            return _floats(text)
        except pa.ArrowInvalid:
            pass

    text = pd.Series(text).str.strip().str.replace("−", "-")
    text = text.str.replace(r"^([\d.,]+)-$", r"-\1", regex=True)  # As SAP writes it.
    text = text.mask(text.str.lower().isin(NOT_MEASURED))
    decimal = decimal or _decimal_mark(text, semicolons)
    if (bad := ~_fits(text, decimal)).any():
        if is_number(text.iloc[bad.argmax()]):
            raise BadNumberError(bad, f"is not a number with {decimal!r} as the decimal mark.")
        raise NoNumberError(bad, "is not a number such as -12.5.")
    digits = text.str.replace(f"[{_GROUPING[decimal]}{_SPACES}]", "", regex=True)
    return _floats(digits.str.replace(",", "."))


def _refuse_words(first_cells: pd.Series) -> None:
    """Spares a long column of names all the attempts to read it."""
    try:
        parse_numbers(first_cells, None, semicolons=False)
    except NoNumberError:
        raise
    except BadNumberError:
        pass  # Only the whole column can settle the decimal mark.


def _floats(text: pd.Series | pd.Index) -> Floats:
    return np.array(pc.cast(pa.array(text.array), pa.float64()))


def _fits(text: pd.Series, decimal: str) -> Mask:
    return (text.str.fullmatch(_NUMBER[decimal]) | text.isna()).to_numpy()


def _decimal_mark(text: pd.Series, semicolons: bool) -> str:
    point, comma = _fits(text, "."), _fits(text, ",")
    if (telling := point != comma).any():
        return "." if point[telling.argmax()] else ","
    # A comma in a file of semicolons is a decimal mark; elsewhere a point is.
    usual = "," if semicolons else "."
    unclear = text.str.fullmatch(EITHER_WAY) & ~text.str.contains(usual, regex=False)
    if unclear.any():
        raise BadNumberError(
            unclear.to_numpy(),
            f"may hold a decimal mark or a thousands separator. Set {how_to_set('decimal')} "
            "to '.' or ','.",
        )
    return usual
