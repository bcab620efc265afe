"""Find the table in a grid of text: below its titles, with or without a header."""

import re
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.ids import ABSENT, positions
from graphfill.io.limits import MAX_CELLS, MAX_COLUMNS, check_count
from graphfill.io.tables import names
from graphfill.io.tables.numbers import NOT_MEASURED, is_number
from graphfill.io.tables.table import Table, distinct_names
from graphfill.io.tables.totals import without_totals
from graphfill.io.units import is_amount, rate_in, size_of

# A line number and that line's cells.
Row = tuple[int, Sequence[str]]

_MAX_TITLE_ROWS = 30
_KEY_NAME = re.compile(r"[^\W\d_]{2,30}[_ ]id", re.IGNORECASE)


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
    if (start := named_row(rows)) is None:
        wide = [sum(map(bool, cells)) > 1 and not cells[0].endswith(":") for _, cells in rows]
        start = wide.index(True) if any(wide[:_MAX_TITLE_ROWS]) else 0
        start = 0 if start == 1 and names.is_known(rows[0][1][0]) else start
    # Group names, and pairs such as "Site, North", have fewer words than the header below them.
    widths = [len(set(cells) - {""}) for _, cells in rows[:_MAX_TITLE_ROWS]]
    for position in range(start + 1, min(len(widths), len(rows) - 1)):
        # A logger's first line describes the station.
        is_log = position == 1 and names.plain(rows[1][1][0]) == "timestamp"
        if (is_log or widths[position] > max(widths[start:position])) and _is_heading(
            rows, position
        ):
            start = position
    return start


def _is_heading(rows: Sequence[Row], position: int) -> bool:
    """Whether this row starts with a column's name, or has a key's, that no later row holds."""
    cells = rows[position][1]
    key = next((cell for cell in cells if _KEY_NAME.fullmatch(cell)), None)
    if key and not any(map(is_number, cells)) and not all(rows[position - 1][1]):
        return not any(key in other for _, other in rows[position + 1 :] if other != cells)
    column, word = next((i, cell) for i, cell in enumerate(cells) if cell)
    if names.plain(word) not in names.EDGE_ID + names.TIME and (
        not names.is_known(word) or any(map(is_number, cells))
    ):
        return False
    continues_a_name = bool(rows[position - 1][1][0])
    below = (other for _, other in rows[position + 1 :] if other != cells)
    return not (column and continues_a_name) and not any(word in other for other in below)


def _title_note(name: str, titles: Sequence[Row]) -> tuple[str, ...]:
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
    titles: Sequence[Row],
    ids: pd.Index | None,
    usually_headed: bool,
    row_word: str = "line",
) -> Table:
    """Name the columns of a grid that stood below these `titles`.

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
    notes = list(_title_note(name, titles))
    groups = _group_names(titles, cells.columns)
    if header is not False and len(cells) > 2 and _spans_two_rows(cells, ids):
        header, cells, groups = True, cells.iloc[1:], _spread(first)
        first = [
            lower or upper for lower, upper in zip(cells.iloc[0].fillna(""), first, strict=True)
        ]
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
    titled = rate_in(" ".join(cell for _, row in titles for cell in row))
    units = [rate_in(group) or titled for group in groups]
    if header and len(body) > 1 and _is_units_row(body):
        stated = body.iloc[0].fillna("").str.strip("()[]-")
        units = [unit or other for unit, other in zip(stated, units, strict=True)]
        notes.append(f"{name}: took {row_word} {body.index[0]} as the columns' units.")
        body = body.iloc[1:]
        if len(body) > 1 and _is_units_row(body):
            body = body.iloc[1:]  # Whether each column is a mean, a sample or a sum.
    columns = distinct_names(_qualified(first, groups) if header else [""] * len(first))
    table = Table(
        name,
        body.set_axis(columns, axis="columns"),
        bool(header),
        row_word,
        units={column: unit for column, unit in zip(columns, units, strict=True) if unit},
        notes=tuple(notes),
    )
    table = without_totals(table, ids)

    overflows = header and not first[-1] and row_word == "line"
    if overflows and (extra := table.frame.iloc[:, -1].notna()).any():
        raise table.error(
            extra.argmax(),
            "there are more fields than column names. Put quotes around a value that holds "
            "the separator, such as a decimal comma.",
        )
    return table


def _spans_two_rows(cells: pd.DataFrame, ids: pd.Index | None) -> bool:
    """Whether the first name is merged down over two rows, beside a group name merged across."""
    upper, lower = (list(cells.iloc[row].fillna("")) for row in (0, 1))
    if lower[0] or not names.is_known(upper[0]) or all(upper):
        return False
    words = [cell for cell in lower if cell]
    is_id = np.zeros(len(words), bool) if ids is None else positions(ids, words) != ABSENT
    is_name = [names.is_known(word) or names.is_period(word) for word in words]
    above = {names.plain(name) for name, cell in zip(upper, lower, strict=True) if cell}
    fills_gaps = all(name or cell for name, cell in zip(upper, lower, strict=True))
    return fills_gaps and above.isdisjoint(names.SOURCE) and bool(np.all(is_id | is_name))


def _group_names(titles: Sequence[Row], columns: pd.Index) -> list[str]:
    """What the last title says above each of these columns of the grid."""
    groups = _spread(titles[-1][1]) if titles else [""]
    return [groups[min(int(column), len(groups) - 1)] for column in columns]


def _spread(cells: Sequence[str]) -> list[str]:
    """A merged cell holds its text in the first of its columns."""
    return list(pd.Series([cell or None for cell in cells], dtype=str).ffill().fillna(""))


def _qualified(header: list[str], groups: list[str]) -> list[str]:
    """Periods that recur under several groups, as hours do under days, take their group's name."""
    repeated = pd.Index(header).duplicated(keep=False)
    return [
        f"{group} {name}".strip() if again and names.is_period(name) else name
        for name, group, again in zip(header, groups, repeated, strict=True)
    ]


def _is_header(first: list[str], body: pd.DataFrame, ids: pd.Index | None) -> bool | None:
    if len(first) > 2 and not first[0] and all(first[1:]) and not body.iloc[:, 0].hasnans:
        return True  # pandas and R leave the corner above their row names empty.
    if first[0].isalpha() and ids is not None and _heads_times(first[0], body.iloc[:200, 0], ids):
        return True
    keys = [cell for cell in first[:2] if cell]
    if all(map(is_number, keys)):
        return False
    sample = body.head(200).to_numpy(object, na_value="").tolist()
    if named_row([(0, first), *enumerate(sample)]) == 0:
        return True
    if ids is not None:
        if positions(ids, keys[:1])[0] != ABSENT:
            # A logger may put its times after its meters.
            has_time = any(names.plain(cell) in names.TIME for cell in first)
            return has_time and _heads_numbers(first[:1], body.iloc[:200, :1])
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


def _heads_times(word: str, below: pd.Series, ids: pd.Index) -> bool:
    are_times = below.count() > 0 and all(map(names.is_time, below.dropna()))
    return are_times and bool(np.all(positions(ids, [word, *below.dropna()]) == ABSENT))


def _is_units_row(body: pd.DataFrame) -> bool:
    """Whether the first row names nothing, and has words where the rows below have numbers."""
    cells = list(body.iloc[0].fillna(""))
    if any(map(is_number, cells)):
        return False
    if not re.fullmatch(r"(?i)-?|\(.*\)|\[.*\]|units?:?", cells[0]):
        # Under a logger's times stands their format, or the like.
        cells = [cell if size_of(cell) or is_amount(cell) else "" for cell in cells]
        return any(len(cell) > 1 for cell in cells[1:]) and _has_numbers(cells, body.iloc[1:200])
    # A row of data may lack its id, but then it names other things that recur.
    recurs = body.iloc[1:200].isin([cell for cell in cells if cell]).any(axis=None)
    return set(cells) <= {"", "-"} or (not recurs and _has_numbers(cells, body.iloc[1:200]))


def _has_numbers(cells: list[str], below: pd.DataFrame) -> bool:
    """Whether some word has a number below it. The others may be codes for none."""
    pairs = zip(cells, below.items(), strict=True)
    return any(
        cell.lower() not in NOT_MEASURED and any(map(is_number, column.dropna()))
        for cell, (_, column) in pairs
    )


def _heads_numbers(cells: list[str], below: pd.DataFrame) -> bool:
    """Whether some word stands above a column of numbers."""
    for cell, (_, column) in zip(cells, below.items(), strict=True):
        filled = column.dropna()
        if cell.lower() not in NOT_MEASURED and len(filled) and all(map(is_number, filled)):
            return True
    return False
