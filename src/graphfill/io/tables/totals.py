"""The totals and remarks that spreadsheets put among a table's rows, or below them."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.ids import ABSENT, positions
from graphfill.io.tables import names
from graphfill.io.tables.numbers import is_number
from graphfill.io.tables.table import Table
from graphfill.support.arrays import Mask

_TOTAL = r"(\S+ ){0,3}((sub|sub-)?total(s|e|en)?|sum|summe|gesamt)\b.{0,30}"
_STATISTIC = r"(\S+ )?(average|avg|mean|median|min(imum)?|max(imum)?|std?\.? ?dev|count)\b.{0,20}"
_FOOTER = re.compile(r"(grand )?totals?:?$|sum:?$|\(?\d+ rows?\b", re.IGNORECASE)


def is_total(name: str) -> bool:
    return re.fullmatch(f"{_TOTAL}|{_STATISTIC}", name, re.IGNORECASE) is not None


def without_totals(table: Table, ids: pd.Index | None) -> Table:
    """Where the rows are about `ids`, a total is any row that says so and names none of them."""
    last, kept = len(table), np.ones(len(table), bool)
    while last > 1 and _is_footer(table, last - 1, ids):
        last -= 1
    kept[last:] = False
    if ids is not None and len(table.columns) > 1:
        kept &= ~_is_subtotal(table.frame, ids)
    if latitude := table.named(names.Y):  # A place may be called Total, but a total has no place.
        kept |= table.frame[latitude].notna().to_numpy()
    if kept.all():
        return table
    lines = table.frame.index[~kept]
    more = f" and {len(lines) - 1} more" if len(lines) > 1 else ""
    return table.rows(kept).noting(
        f"{table.name}: skipped {table.row_word} {lines[0]}{more}, as a total or a remark."
    )


def _is_subtotal(frame: pd.DataFrame, ids: pd.Index) -> Mask:
    first, second = frame.iloc[:, 0], frame.iloc[:, 1]
    first = first.fillna(second) if first.hasnans else first
    distinct = first.drop_duplicates()
    found = np.array(first.isin(distinct[distinct.str.fullmatch(_TOTAL, case=False)]), bool)
    if found.any():
        found[found] = [not _names_an_id(row, ids) for _, row in frame[found].iterrows()]
    return found


def _names_an_id(row: pd.Series, ids: pd.Index) -> bool:
    """A sum may happen to be some id, so numbers don't count."""
    words = [cell for cell in row.dropna() if not is_number(cell)]
    return bool(np.any(positions(ids, words) != ABSENT))


def _is_footer(table: Table, row: int, ids: pd.Index | None) -> bool:
    """A total, or a remark set off by an empty line, after the last row."""
    cells, lines = table.frame.iloc[row], table.frame.index
    if len(cells) < 2:
        return False
    first, *rest = cells.dropna()
    if pd.isna(cells.iloc[0]):
        return _holds_only_sums(table, row) or (is_total(first) and _lacks_an_end(table, cells))
    if _FOOTER.match(first) and ids is None:
        return bool(pd.isna(cells.iloc[1]) or (is_number(cells.iloc[1]) and len(cells) == 2))
    if (_FOOTER.match(first) or is_total(first)) and all(
        is_number(c) or c[0] in "#=" for c in rest
    ):
        if ids is None:
            return _lacks_an_end(table, cells)
        return not _names_an_id(cells, ids)
    set_off = lines[row] > lines[row - 1] + 1
    is_sentence = ids is not None and first.count(" ") > 1 and not _names_an_id(cells, ids)
    return not rest and bool(set_off or is_sentence or re.search(r":\s", first))


def _lacks_an_end(table: Table, cells: pd.Series) -> bool:
    ends = [table.named(usual) for usual in names.of_ends(table.columns)]
    return all(ends) and bool(cells[ends].hasnans)


def _holds_only_sums(table: Table, row: int) -> bool:
    columns = table.frame.iloc[row].dropna().index
    with suppress(InputError):
        values = np.array([table.rows(np.arange(len(table)) <= row).numbers(c) for c in columns])
        return row > 1 and np.allclose(np.nansum(values[:, :-1], axis=1), values[:, -1], rtol=1e-3)
    return False
