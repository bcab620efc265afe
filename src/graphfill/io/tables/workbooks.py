"""Tables in Excel workbooks and Parquet files."""

import datetime
import io
import warnings
from dataclasses import replace
from itertools import islice
from typing import Any

import pandas as pd

from graphfill.errors import InputError
from graphfill.io.archives import File, reading_as
from graphfill.io.ids import spell
from graphfill.io.limits import MAX_EDGES, check_count
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.tables import layout
from graphfill.io.tables.table import NAMELESS_FIRST, Table

_SHEET_ROWS = 2**20


def read_excel(file: File, options: ReadOptions, ids: pd.Index | None = None) -> Table:
    """The chosen sheet, or else the first that has a header, or else the first that has cells."""
    import openpyxl

    if not file.data.startswith(b"PK") or file.suffix == ".ods":
        raise InputError(f"{file.name} is not an .xlsx workbook. Save it as .xlsx or as CSV.")
    with reading_as(file.name, "an Excel workbook"), warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(file.data), read_only=True)
        if options.sheet is not None and options.sheet not in book.sheetnames:
            raise InputError(
                f"{file.name} has no sheet {options.sheet!r}, only {', '.join(book.sheetnames)}."
            )
        cells_of = {
            s.title: _values(file, s) for s in book.worksheets if options.sheet in (None, s.title)
        }
    sheets = {title: rows for title, values in cells_of.items() if (rows := _rows(values))}
    if not sheets:
        raise InputError(f"{file.name} is empty.")
    title = min(sheets, key=lambda title: layout.named_row(sheets[title][:200]) is None)
    rows = sheets.pop(title)
    start = layout.first_row(rows[:200])
    cells = layout.grid(file.name, rows[start:])
    table = layout.to_table(
        file.name, cells, options.header, ids=ids, usually_headed=True, row_word="row"
    )
    notes = layout.title_note(file.name, rows[:start]) + table.notes
    if sheets:
        notes += (
            f"{file.name}: read the sheet {title!r}, and not {', '.join(map(repr, sheets))}. "
            f"Choose with {how_to_set('sheet' if ids is None else 'values_sheet')}.",
        )
    fractions = (value for row in cells_of[title] for value in row if isinstance(value, float))
    return replace(table, notes=notes, stored_numbers=frozenset(map(spell, fractions)))


def _values(file: File, sheet: Any) -> list[tuple[Any, ...]]:
    """A formula gives its result, or else its own text, so as not to pass for an empty cell."""
    import openpyxl

    written = _cells(sheet, values_only=True)
    if not any(_is_formula(value) for row in written for value in row):
        return written
    book = openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True)
    return [
        tuple(
            value if cell.value is None and cell.data_type != "str" else cell.value
            for value, cell in zip(values, cells, strict=True)
        )
        for values, cells in zip(written, _cells(book[sheet.title], values_only=False), strict=True)
    ]


def _is_formula(value: Any) -> bool:
    return value.startswith("=") if isinstance(value, str) else hasattr(value, "ref")


def _cells(sheet: Any, *, values_only: bool) -> list[tuple[Any, ...]]:
    # Some writers state a wrong size, which would cut the table short.
    sheet.reset_dimensions()
    return list(islice(sheet.iter_rows(values_only=values_only), _SHEET_ROWS))


def _rows(values: list[tuple[Any, ...]]) -> list[layout.Row]:
    rows = (list(map(_text, row)) for row in values)
    return [(number, cells) for number, cells in enumerate(rows, start=1) if any(cells)]


def _text(value: Any) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return spell(value).strip()


def read_parquet(file: File, options: ReadOptions, ids: pd.Index | None = None) -> Table:
    from pyarrow import parquet

    with reading_as(file.name, "Parquet"):
        stored = parquet.ParquetFile(io.BytesIO(file.data))
        check_count(file.name, stored.metadata.num_rows, "rows", MAX_EDGES)
        keyed = ids is not None and not options.counts_columns
        return frame_table(file.name, stored.read().to_pandas(), keyed=keyed)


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
