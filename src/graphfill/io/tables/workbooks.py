"""Tables in Excel workbooks and Parquet files."""

import datetime
import io
import json
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from pyarrow import parquet
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from graphfill.errors import InputError
from graphfill.io.files import File, reading_as
from graphfill.io.ids import spelled
from graphfill.io.limits import MAX_CELLS, MAX_COLUMNS, MAX_EDGES, check_count
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.tables import layout
from graphfill.io.tables.sheets import likeliest_sheet
from graphfill.io.tables.table import NAMELESS_FIRST, Table
from graphfill.support.sharing import without_garbage_collection

# A sheet's rows, by their numbers.
Values: TypeAlias = dict[int, list[Any]]

# A cell with a formula but no result, as scripts write it. A result of type str may be empty.
_UNCALCULATED = re.compile(
    rb'<c (?![^>]*t="str")[^>]*?(r="\w+")[^>]*>'
    rb"\s*<f\b[^>]*>(?:([^<]*)</f>)?\s*(?:<v ?/>|<v></v>)?\s*</c>"
)
_TOP_ROWS = 200


class _Sheet(NamedTuple):
    """Text columns, NA where empty and indexed by row, and the texts that were stored as floats."""

    grid: pd.DataFrame
    numbers: frozenset[str]


@without_garbage_collection
def read_excel(file: File, options: ReadOptions, ids: pd.Index | None = None) -> Table:
    read = {title: _as_text(values) for title, values in _read_sheets(file, options.sheet).items()}
    sheets = {title: rows for title, sheet in read.items() if (rows := _top_rows(sheet.grid))}
    if not sheets:
        raise InputError(f"{file.name} is empty.")
    option = "sheet" if ids is None else "values_sheet"
    title = likeliest_sheet(file.name, sheets, ids, option)
    rows = sheets.pop(title)
    start, grid = layout.first_row(rows), read[title].grid
    check_count(file.name, grid.shape[1], "columns", MAX_COLUMNS)
    check_count(file.name, grid.size, "cells", MAX_CELLS)
    table = layout.to_table(
        file.name,
        grid.iloc[start:],
        options.header,
        titles=rows[:start],
        ids=ids,
        usually_headed=True,
        row_word="row",
    )
    if sheets:
        table = table.noting(
            f"{file.name}: read the sheet {title!r}, and not {', '.join(map(repr, sheets))}. "
            f"Choose with {how_to_set(option)}."
        )
    return replace(table, stored_numbers=read[title].numbers)


def _read_sheets(file: File, chosen: str | None) -> dict[str, Values]:
    if not file.data.startswith(b"PK") or file.suffix == ".ods":
        raise InputError(f"{file.name} is not an .xlsx workbook. Save it as .xlsx or as CSV.")
    with reading_as(file.name, "an Excel workbook or a zip archive"):
        book = CalamineWorkbook.from_filelike(_with_uncalculated_formulas_as_text(file.data))
        titles = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        shown = {s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible}
        if chosen is not None and chosen not in titles:
            raise InputError(f"{file.name} has no sheet {chosen!r}, only {', '.join(titles)}.")
        return {
            title: _filled_rows(book.get_sheet_by_name(title, load_merged_cells=False))
            for title in titles
            if title == chosen or (chosen is None and title in shown)
        }


def _filled_rows(sheet: CalamineSheet) -> Values:
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    return {number: row for number, row in enumerate(rows, start=1) if row.count("") < len(row)}


def _with_uncalculated_formulas_as_text(workbook: bytes) -> io.BytesIO:
    """calamine gives such a cell as empty, which would pass for a flow that was not measured."""
    rewritten = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook)) as old, zipfile.ZipFile(rewritten, "w") as new:
        for name in dict.fromkeys(old.namelist()):
            part = old.read(name)
            if re.search(rb"<f\b", part):
                part = _UNCALCULATED.sub(rb'<c \1 t="str"><v>=\2</v></c>', part)
            new.writestr(name, part)
    rewritten.seek(0)
    return rewritten


def _as_text(values: Values) -> _Sheet:
    cells = np.array(list(values.values()), object, ndmin=2)
    kinds = np.frompyfunc(type, 1, 1)(cells)
    _restore_midnights(cells, kinds)
    errors = np.equal(kinds, np.array(CellError))
    cells[errors] = [error.value for error in cells[errors]]
    columns, numbers = {}, set()
    for position, column in enumerate(cells.T):
        text = spelled(column).str.strip()
        numbers.update(text[np.equal(kinds[:, position], np.array(float))].unique().tolist())
        columns[position] = text.where(text != "")
    grid = pd.DataFrame(columns, list(values))
    return _Sheet(grid.dropna(how="all"), frozenset(numbers))


def _top_rows(grid: pd.DataFrame) -> list[layout.Row]:
    top = grid.head(_TOP_ROWS)
    return list(zip(top.index.tolist(), top.fillna("").to_numpy().tolist(), strict=True))


def _restore_midnights(cells: np.ndarray, kinds: np.ndarray) -> None:
    """A date is midnight if its column has times of day, or, in a header, its row has."""
    dated, timed = kinds == datetime.date, kinds == datetime.datetime
    in_header = timed.any(axis=1, keepdims=True) & (dated.sum(axis=0) == 1)
    for row, column in np.argwhere(dated & (timed.any(axis=0) | in_header)):
        cells[row, column] = datetime.datetime.combine(cells[row, column], datetime.time())


def read_parquet(file: File, options: ReadOptions, ids: pd.Index | None = None) -> Table:
    with reading_as(file.name, "Parquet"):
        stored = parquet.ParquetFile(io.BytesIO(file.data))
        check_count(file.name, stored.metadata.num_rows, "rows", MAX_EDGES)
        keyed = ids is not None and not options.counts_columns
        table = frame_table(file.name, stored.read().to_pandas(), keyed=keyed)
        return replace(table, crs=_geoparquet_system(stored.schema_arrow.metadata or {}))


def _geoparquet_system(metadata: dict[bytes, bytes]) -> str | None:
    if b"geo" not in metadata:
        return None
    about = json.loads(metadata[b"geo"])
    stated = about["columns"][about["primary_column"]].get("crs", "EPSG:4326")
    return json.dumps(stated) if isinstance(stated, dict) else stated


def frame_table(name: str, frame: pd.DataFrame, *, keyed: bool = False) -> Table:
    """A DataFrame as a table. A named index, such as edge ids, counts as columns.

    Where rows are `keyed` by node or edge, any other index becomes a first column with no name.
    """
    if all(level is not None and level not in frame.columns for level in frame.index.names):
        return Table.of(name, frame.reset_index())
    table = Table.of(name, frame)
    by_line = frame.shape[1] <= 1 and frame.index.equals(table.frame.index)
    if keyed and table.has_header and not by_line and NAMELESS_FIRST not in table.columns:
        table.frame.insert(0, NAMELESS_FIRST, frame.index.to_flat_index())
    return table
