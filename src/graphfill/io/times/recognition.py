"""Find the columns of dates and of times of day whose names don't say so."""

import re
from dataclasses import replace

import pandas as pd

from graphfill.io.ids import ABSENT, positions, spell, spelled
from graphfill.io.options import DEFAULTS, ReadOptions
from graphfill.io.tables import names
from graphfill.io.tables.numbers import is_number
from graphfill.io.tables.table import NAMELESS_FIRST, Table
from graphfill.io.times.spellings import read_parts
from graphfill.io.times.tables import time_columns

_SAMPLE = 200
# The name that a column gets for each part of a time.
_NAMES = {"date": "date", "clock": "time"}


def with_times_named(table: Table, options: ReadOptions, ids: pd.Index | None = None) -> Table:
    """Call the column Datum "date (Datum)", if the rows about one of `ids` need telling apart."""
    if options.time_column is not None or not table.has_header:
        return table
    times = time_columns(table, [], ())
    # Numbers may be readings, even if they are ids too.
    worded = [column for column, cells in table.frame.head(_SAMPLE).items() if _is_worded(cells)]
    keys = [c for c in table.columns if names.is_key(c)]
    keys += [c for c in worded if c not in keys and _holds_ids(table.frame[c], ids)]
    others = [c for c in worded if c not in (*times, *keys, NAMELESS_FIRST)]
    parts = {column: found for column in others if (found := _parts(table.frame[column]))}
    keys += [end for end in table.find_ends(DEFAULTS) if end and end not in (*keys, *parts)]
    # Of a start and an end, the first counts.
    candidates = sorted(parts, key=lambda column: -table.frame[column].nunique())
    if not candidates or not _repeats(table, keys + times):
        return table

    known = {part for column in times for part in _parts(table.frame[column])}
    renamed: dict[str, str] = {}
    for column in candidates:
        is_telling = renamed or table.frame[column].nunique() > 1
        if is_telling and (new := [part for part in parts[column] if part not in known]):
            renamed[column] = f"{_NAMES[new[0]]} ({re.sub(r'[][()]', '', column)})"
            known.update(new)
    if not renamed:
        return table
    note = f"{table.name}: took the times from {' and '.join(map(repr, renamed))}."
    return replace(table, frame=table.frame.rename(columns=renamed)).noting(note)


def _sample(cells: pd.Series) -> pd.Index:
    return spelled(cells.iloc[:_SAMPLE].dropna()).unique()


def _is_worded(cells: pd.Series) -> bool:
    first = next(filter(None, map(spell, cells.array)), "0")
    return not is_number(first)


def _holds_ids(cells: pd.Series, ids: pd.Index | None) -> bool:
    return ids is not None and bool((positions(ids, _sample(cells)) != ABSENT).any())


def _parts(cells: pd.Series) -> list[str]:
    """Whether each cell has a date, and whether a time of day that is not always midnight."""
    texts = _sample(cells)
    if texts.empty or not all(map(names.is_time, texts)):
        return []
    read = read_parts(texts, "", None).frame
    return [part for part in _NAMES if part in read and read[part].count() and read[part].any()]


def _repeats(table: Table, columns: list[str]) -> bool:
    return not columns or bool(table.frame[columns].astype(str).duplicated().any())
