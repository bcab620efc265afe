"""Write a table as CSV, TSV, Excel, Parquet or a map."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
from pyarrow import compute as pc
from pyarrow import csv

from graphfill.errors import InputError
from graphfill.io.destinations import MAP_SUFFIXES
from graphfill.io.geo.shapes import Shapes
from graphfill.io.maps import write_map
from graphfill.support.files import replacing

_EXCEL_ROWS = 2**20 - 1
_EXCEL_DIGITS = 15
_EXCEL_CHARACTERS = 2**15 - 1


def write_table(
    table: pd.DataFrame, path: Path, shapes: Callable[[], Shapes | None] = lambda: None
) -> list[str]:
    """Write the format that the suffix names, and return notes.

    An older file stays until the new one is whole.
    """
    suffix = path.suffix.lower()
    if suffix in MAP_SUFFIXES:
        return write_map(_with_one_type_per_column(table), shapes(), path)
    with replacing(path) as partial, partial.open("wb") as stream:
        if suffix == ".xlsx":
            _write_workbook(table, stream, path)
        elif suffix == ".parquet":
            _with_one_type_per_column(table).to_parquet(stream, index=False)
        else:
            write_delimited(table, stream, "\t" if suffix == ".tsv" else ",")
    return []


def write_delimited(table: pd.DataFrame, stream: BinaryIO, delimiter: str = ",") -> None:
    """UTF-8 text in which every number keeps all of its digits."""
    header = list(map(str, table.columns))
    columns = [_as_numbers_or_text(column) for _, column in table.items()]
    texts = [column for column in columns if pa.types.is_large_string(column.type)]
    options = csv.WriteOptions(
        delimiter=delimiter,
        quoting_header=_quoting([pa.array(header)], delimiter),
        quoting_style=_quoting(texts, delimiter),
    )
    csv.write_csv(pa.table(columns, header), stream, options)


def _as_numbers_or_text(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "Mm" or isinstance(column.dtype, pd.PeriodDtype):
        which, times = pd.factorize(column, use_na_sentinel=False)  # Each is spelled only once.
        return pa.array(times.astype("str").array).take(which)
    return pa.array(column if column.dtype.kind in "iuf" else column.astype("str"))


def _quoting(texts: list[pa.Array], delimiter: str) -> str:
    """Arrow quotes either all text or none."""
    special = (pc.match_substring_regex(text.unique(), f'[{delimiter}"\r\n]') for text in texts)
    return "needed" if any(pc.any(found).as_py() for found in special) else "none"


def _with_one_type_per_column(table: pd.DataFrame) -> pd.DataFrame:
    """Columns that mix types, such as the ids 1 and "a", become text."""
    table = table.rename(columns=str).infer_objects()
    mixed = [name for name, kind in table.dtypes.items() if kind.name in ("object", "geometry")]
    return table.astype(dict.fromkeys(mixed, object)).astype(dict.fromkeys(mixed, "str"))


def _write_workbook(table: pd.DataFrame, stream: BinaryIO, path: Path) -> None:
    from xlsxwriter import Workbook

    if len(table) > _EXCEL_ROWS:
        raise InputError(
            f"{path}: a sheet holds {_EXCEL_ROWS:,} rows, not {len(table):,}. Use .csv or .parquet."
        )
    cells = table.astype(object).where(table.notna(), None)
    rows = [list(map(_excel_value, row)) for row in [table.columns, *cells.to_numpy()]]
    for text in (value for row in rows for value in row if isinstance(value, str)):
        if len(text) > _EXCEL_CHARACTERS:
            raise InputError(f"{path}: a cell can't hold {text[:40]!r}. Use .csv or .parquet.")

    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd h:mm:ss"}
    with Workbook(stream, options) as workbook:
        sheet = workbook.add_worksheet("graphfill")
        sheet.freeze_panes(1, 0)
        sheet.add_write_handler(str, _write_text)
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    """Left to itself, XlsxWriter takes =1+1 for a formula, and <r>…</r> for its own markup."""
    if text.startswith("<r>"):
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text)


def _excel_value(value: Any) -> Any:
    """The value itself if a cell holds it exactly, and else its text."""
    if pd.api.types.is_integer(value):
        exact = abs(value) < 10**_EXCEL_DIGITS
    elif pd.api.types.is_float(value):
        exact = abs(value) < float("inf")
    elif isinstance(value, pd.Timestamp):
        exact = value.tz is None
    else:
        exact = value is None or pd.api.types.is_bool(value)
    return value if exact else str(value)
