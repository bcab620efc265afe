"""A column of a node table as numbers, as categories, or as a matrix."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphfill.errors import InputError
from graphfill.io.attributes import categories
from graphfill.io.features import as_matrix, finite
from graphfill.io.ids import as_seen, spell, spelled
from graphfill.io.options import ReadOptions
from graphfill.io.tables import names
from graphfill.io.tables.amounts import without_unit
from graphfill.io.tables.missing import blanked
from graphfill.io.tables.numbers import NOT_MEASURED, BadNumberError, is_number, parse_numbers
from graphfill.io.tables.table import Table
from graphfill.io.times.spellings import read_parts
from graphfill.support.arrays import Attribute, Floats, Matrix
from graphfill.support.wording import counted
from graphfill.timeline import DAY

_CELLS_SAMPLED = 20
_MANY_NUMBERS = 10
_SHARE_OF_WORDS = 0.25


def column_values(
    table: Table,
    column: str,
    options: ReadOptions,
    note: Callable[[str], None],
    *,
    is_category: bool = False,
) -> Attribute | None:
    """Floats, codes of categories, or a row of floats per cell. None for shapes and the like.

    Dates and durations are in days. `note` is told of what was assumed.
    """
    cells = table.frame[column]
    if is_category or _holds_codes(column, cells):
        table = blanked(replace(table, frame=cells.to_frame()), [column], options.missing)
        return categories(table.frame[column])
    if not options.missing and (cells.dtype.kind in "biuf" or _is_plain_text(table, cells)):
        with suppress(BadNumberError):  # A table may have thousands of such columns.
            return finite(parse_numbers(cells, table.decimal, table.semicolons))
    cells = cells.infer_objects()
    if cells.dtype.kind == "O" and not isinstance(cells.dtype, pd.CategoricalDtype):
        sample = cells.dropna().head(_CELLS_SAMPLED)
        if not all(map(pd.api.types.is_scalar, sample)):
            return _vectors(cells)
        if len(sample) and all(str(cell).startswith("[") for cell in sample):
            with suppress(ValueError, TypeError):  # GraphML and CSV can hold a list only as text.
                if (vectors := _vectors(cells.map(json.loads, na_action="ignore"))) is not None:
                    return vectors
    table = blanked(replace(table, frame=cells.to_frame()), [column], options.missing)
    cells = table.frame[column]
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.to_timestamp()
    if cells.dtype.kind in "mM":
        return ((cells - cells.min()) / pd.Timedelta(days=1)).to_numpy(float)
    if cells.dtype.kind in "biuf":
        return finite(cells.to_numpy(float, na_value=np.nan))
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return categories(cells)
    with suppress(InputError):
        return table.numbers(column, unbounded=True)
    return _from_words(table, column, options, note)


def _holds_codes(column: str, cells: pd.Series) -> bool:
    """Whether whole numbers are names, as a leading zero or the column's own name shows."""
    is_named = names.is_code(column)
    if cells.dtype.kind not in ("Oiuf" if is_named else "O"):
        return False
    if not is_named:
        sample = map(spell, np.asarray(cells.array[:_CELLS_SAMPLED]).tolist())
        if any(word.isdecimal() == (len(word) == 1) and is_number(word) for word in sample):
            return False  # A single digit, or a fraction.
    words = as_seen(spelled(cells).unique())
    words = words[~words.str.lower().isin(NOT_MEASURED)]
    are_whole = 2 * words.str.fullmatch(r"-?\d+").sum() > len(words)
    return bool(are_whole and (is_named or words.str.fullmatch(r"0\d\d+").any()))


def _is_plain_text(table: Table, cells: pd.Series) -> bool:
    return isinstance(cells.dtype, pd.StringDtype) and not table.stored_numbers


def sparse_columns(columns: Sequence[Any]) -> Matrix:
    """pandas' sparse columns. What they leave out is 0, though pandas may show it as NaN."""
    starts = np.cumsum([0, *(column.npoints for column in columns)])
    rows = np.concatenate([column.sp_index.to_int_index().indices for column in columns])
    values = np.concatenate([column.sp_values for column in columns])
    shape = len(columns[0]), len(columns)
    return as_matrix(sparse.csc_array((values, rows, starts), shape), "Sparse columns")


def _from_words(
    table: Table, column: str, options: ReadOptions, note: Callable[[str], None]
) -> Attribute:
    cells = table.frame[column]
    codes, distinct = pd.factorize(spelled(cells))
    words = distinct.str.normalize("NFKC").str.strip().str.lower()
    filled = ~words.isin(NOT_MEASURED)
    if words[filled].isin(("true", "false")).all():
        return np.where(filled, words == "true", np.nan)[codes]
    bare = without_unit(words.where(filled, ""), table.decimal)
    if bare is not None:
        words, filled = bare, ~bare.isin(NOT_MEASURED)
    sample = words[filled][:_CELLS_SAMPLED]
    if bare is None and all(map(names.is_time, sample)):
        days = np.full(len(words), np.nan)
        days[filled] = _days(distinct[filled], f"{table.name}, column {column!r}", options)
        if not np.isnan(days[filled]).any():
            return (days - np.nanmin(days))[codes]
    # A few numbers that recur, as in 1, 2, 3 and 4+, are categories.
    varies = filled.sum() > min(_MANY_NUMBERS, 0.9 * filled[codes].sum())
    varies |= bare is not None and all(map(is_number, words[filled][: _MANY_NUMBERS + 1]))
    if varies and 2 * sum(map(is_number, sample)) > len(sample):
        is_word = filled & ~np.array([is_number(word) for word in words])
        if is_word.sum() <= _SHARE_OF_WORDS * filled.sum():
            numbers = pd.DataFrame({column: words.where(~is_word)[codes]}, cells.index)
            values = replace(table, frame=numbers).numbers(column)
            if is_word.any():
                note(
                    f"{table.name}: took {counted(is_word[codes].sum(), 'cell')} among the numbers "
                    f"of {column!r} as empty, such as {distinct[is_word][0][:40]!r}."
                )
            return values
    return categories(cells)


def _days(texts: pd.Index, place: str, options: ReadOptions) -> Floats:
    parts = read_parts(texts, "date", options.day_first)
    if parts.doubt:
        raise InputError(f"{place}: {parts.doubt}")
    known = parts.frame.reindex(columns=["date", "clock"]).astype(float)
    return (known["date"] + known["clock"].fillna(0) / DAY).to_numpy()


def _vectors(cells: pd.Series) -> Floats | None:
    filled = cells.notna().to_numpy()
    try:
        rows = np.array([np.asarray(cell) for cell in cells[filled]])
    except (TypeError, ValueError):
        return None
    if rows.ndim < 2 or rows.dtype.kind not in "biuf":
        return None
    matrix = np.full((len(cells), rows[0].size), np.nan, np.result_type(rows.dtype, np.float32))
    matrix[filled] = rows.reshape(len(rows), -1)
    return finite(matrix)
