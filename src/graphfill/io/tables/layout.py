"""Find the table in a grid of text: below its title, above its footer, with or without a header."""

import re
from collections.abc import Sequence
from itertools import zip_longest

import pandas as pd

from graphfill.errors import InputError
from graphfill.io.ids import ABSENT, positions
from graphfill.io.limits import MAX_CELLS, MAX_COLUMNS, check_count
from graphfill.io.tables import names
from graphfill.io.tables.numbers import NOT_MEASURED, is_number
from graphfill.io.tables.table import Table, distinct_names

# A line number and that line's cells.
Row = tuple[int, Sequence[str]]

_MAX_TITLE_ROWS = 30
_FOOTER = re.compile(r"(grand )?totals?:?$|sum:?$|\(?\d+ rows?\b", re.IGNORECASE)


def named_row(rows: Sequence[Row]) -> int | None:
    """The position of an early row that is clearly a header."""
    for position, (_, cells) in enumerate(rows[:_MAX_TITLE_ROWS]):
        known = {cell for cell in cells if names.is_known(cell)}
        if len(known) < 2:
            continue
        words = set(map(names.plain, known))
        if {"source", "target"} <= words or {"from", "to"} <= words:
            return position
        if not any(known.intersection(other) for _, other in rows if other != cells):
            return position
    return None


def first_row(rows: Sequence[Row]) -> int:
    """The position of the table's first row: titles have one cell, or are like "Site: North"."""
    if (header := named_row(rows)) is not None:
        return header
    wide = [sum(map(bool, cells)) > 1 and not cells[0].endswith(":") for _, cells in rows]
    start = wide.index(True) if any(wide[:_MAX_TITLE_ROWS]) else 0
    return 0 if start == 1 and names.is_known(rows[0][1][0]) else start


def title_note(name: str, titles: Sequence[Row]) -> tuple[str, ...]:
    if not titles:
        return ()
    line, cells = titles[0]
    more = f" and {len(titles) - 1} more" if len(titles) > 1 else ""
    text = " ".join(filter(None, cells))[:60]
    return (f"{name}: skipped line {line} ({text!r}){more} above the table.",)


def grid(name: str, rows: Sequence[Row]) -> pd.DataFrame:
    """The rows as text columns, NA where empty."""
    width = max(len(cells) for _, cells in rows)
    check_count(name, width, "columns", MAX_COLUMNS)
    check_count(name, width * len(rows), "cells", MAX_CELLS)
    columns = zip_longest(*(cells for _, cells in rows))
    frame = pd.DataFrame(
        {i: pd.array([cell or None for cell in cells], "str") for i, cells in enumerate(columns)}
    )
    return frame.set_axis([line for line, _ in rows])


def to_table(
    name: str,
    cells: pd.DataFrame,
    header: bool | None,
    *,
    ids: pd.Index | None,
    usually_headed: bool,
    row_word: str = "line",
) -> Table:
    """Name the columns of a grid whose title is gone.

    A first row that holds one of `ids` is data. With no sign either way, it is a header if files
    of this kind are `usually_headed`.
    """
    blank = cells.isna()
    if blank.iloc[:, 0].any():
        cells = cells[~blank.all(axis="columns")]
    cells = cells.loc[:, ~blank.all()]
    if cells.empty:
        raise InputError(f"{name} is empty.")
    first = list(cells.iloc[0].fillna(""))
    notes = []
    if header is None:
        header = _is_header(first, cells.iloc[1:], ids)
    if header is None and (header := usually_headed and len(first) > 1):
        notes.append(
            f"{name}: took {row_word} {cells.index[0]} ({', '.join(first[:5])}) as column names. "
            "If it is data, set the option header to false (--no-header)."
        )

    body = cells.iloc[1:] if header else cells
    if header and len(first) > 1 and (again := body.iloc[:, 1] == first[1]).any():
        body = body.drop(body[again].index[(body[again].fillna("") == first).all(axis="columns")])
    if header and len(body) > 1 and _is_units_row(body):
        units = body.iloc[0].fillna("").str.strip("()[]-")
        first = [
            f"{cell} ({unit})" if unit and names.plain(cell) in names.FLOW else cell
            for cell, unit in zip(first, units, strict=True)
        ]
        notes.append(f"{name}: took {row_word} {body.index[0]} as the columns' units.")
        body = body.iloc[1:]
    while len(body) > 1 and _is_footer(body):
        notes.append(f"{name}: skipped {row_word} {body.index[-1]}, below the table.")
        body = body.iloc[:-1]
    frame = body.set_axis(distinct_names(first if header else [""] * len(first)), axis="columns")
    table = Table(name, frame, bool(header), row_word, notes=tuple(notes))

    overflows = header and not first[-1] and row_word == "line"
    if overflows and (extra := frame.iloc[:, -1].notna()).any():
        raise table.error(
            extra.argmax(),
            "there are more fields than column names. Put quotes around a value that holds "
            "the separator, such as a decimal comma.",
        )
    return table


def _is_header(first: list[str], body: pd.DataFrame, ids: pd.Index | None) -> bool | None:
    if len(first) > 2 and not first[0] and all(first[1:]) and not body.iloc[:, 0].hasnans:
        return True  # pandas and R leave the corner above their row names empty.
    keys = [cell for cell in first[:2] if cell]
    if all(map(is_number, keys)):
        return False
    sample = body.head(200).fillna("").to_numpy().tolist()
    if named_row([(0, first), *enumerate(sample)]) == 0:
        return True
    if ids is not None:
        if positions(ids, keys[:1])[0] != ABSENT:
            return False
    elif any(column.isin(keys).any() for _, column in body.iloc[:, :2].items()):
        return False
    if any(map(names.is_known, first)):
        return True
    if any(map(is_number, first)):
        return False
    if keys == ["u", "v"] or _heads_numbers(first, body.head(200)):
        return True
    if {len(cell) for row in [first, *sample] for cell in row[:2]} == {len(keys[0])}:
        return False
    shape = re.sub(r"\d+", "0", first[0])
    if not all(first) or any(re.sub(r"\d+", "0", row[0]) == shape for row in sample):
        return False
    if len(first) > 1 and any(row[1] == first[1] for row in sample):
        return False
    return None if sample else False


def _is_units_row(body: pd.DataFrame) -> bool:
    """Whether the first row names nothing, and has words where the rows below have numbers."""
    cells = list(body.iloc[0].fillna(""))
    if not re.fullmatch(r"-?|\(.*\)|\[.*\]", cells[0]) or any(map(is_number, cells)):
        return False
    return set(cells) <= {"", "-"} or _heads_numbers(cells, body.iloc[1:200])


def _heads_numbers(cells: list[str], below: pd.DataFrame) -> bool:
    """Whether some word stands above a column of numbers."""
    for cell, (_, column) in zip(cells, below.items(), strict=True):
        filled = column.dropna()
        if cell.lower() not in NOT_MEASURED and len(filled) and all(map(is_number, filled)):
            return True
    return False


def _is_footer(body: pd.DataFrame) -> bool:
    """A total, or a remark set off by an empty line, after the last row."""
    last = body.iloc[-1]
    if len(last) < 2 or pd.isna(last.iloc[0]):
        return False
    if _FOOTER.match(last.iloc[0]):
        return bool(pd.isna(last.iloc[1]) or (is_number(last.iloc[1]) and len(last) == 2))
    set_off = body.index[-1] > body.index[-2] + 1
    return bool(last.count() == 1 and (set_off or re.search(r":\s", last.iloc[0])))
