"""Write a table as CSV, TSV, Excel, Parquet or a map."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
from pyarrow import compute as pc

from graphfill.errors import InputError
from graphfill.io.destinations import MAP_SUFFIXES
from graphfill.io.maps import Shapes, write_map
from graphfill.support.files import replacing
from graphfill.support.jit import map_threads

_ROWS_PER_BLOCK = 2**16
_BLOCKS_AT_ONCE = 8
_EXCEL_ROWS = 2**20 - 1
_EXCEL_DIGITS = 15
_EXCEL_CHARACTERS = 2**15 - 1


def write_table(
    table: pd.DataFrame, path: Path, shapes: Callable[[], Shapes | None] = lambda: None
) -> None:
    """Write the format that the suffix names. An older file stays until the new one is whole."""
    suffix = path.suffix.lower()
    if suffix in MAP_SUFFIXES:
        write_map(_with_one_type_per_column(table), shapes(), path)
        return
    with replacing(path) as partial, partial.open("wb") as stream:
        if suffix == ".xlsx":
            _write_workbook(table, stream, path)
        elif suffix == ".parquet":
            _with_one_type_per_column(table).to_parquet(stream, index=False)
        else:
            write_delimited(table, stream, "\t" if suffix == ".tsv" else ",")


def write_delimited(table: pd.DataFrame, stream: BinaryIO, delimiter: str = ",") -> None:
    """UTF-8 text, quoted only where needed, in which every number keeps all of its digits.

    pandas takes several times as long, and Arrow's own writer quotes every id.
    """
    header = pd.DataFrame([list(map(str, table.columns))])
    blocks = [table.iloc[at : at + _ROWS_PER_BLOCK] for at in range(0, len(table), _ROWS_PER_BLOCK)]
    blocks.insert(0, header)
    for first in range(0, len(blocks), _BLOCKS_AT_ONCE):
        batch = blocks[first : first + _BLOCKS_AT_ONCE]
        stream.writelines(map_threads(lambda block: _lines(block, delimiter), batch))


def _lines(block: pd.DataFrame, delimiter: str) -> bytes:
    cells = [_cells(column, delimiter) for _, column in block.items()]
    return _joined(pc.binary_join_element_wise(*cells, delimiter), "\n") + b"\n"


def _joined(text: pa.Array | pa.ChunkedArray, separator: str) -> bytes:
    as_one_list = pa.ListArray.from_arrays([0, len(text)], pa.chunked_array(text).combine_chunks())
    return pc.binary_join(as_one_list, separator)[0].as_buffer().to_pybytes()


def _cells(column: pd.Series, delimiter: str) -> pa.Array:
    if column.dtype.kind in "iuf":
        return pa.array(column).cast(pa.string()).fill_null("")
    text = pa.array(column.astype("str")).cast(pa.string()).fill_null("")
    marks, characters = f'{delimiter}"\r\n', _joined(text, "")
    if not any(mark in characters for mark in marks.encode()):
        return text
    special = pc.match_substring_regex(text, f"[{marks}]")
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(special, quoted, text)


def _with_one_type_per_column(table: pd.DataFrame) -> pd.DataFrame:
    """Columns that mix types, such as the ids 1 and "a", become text."""
    table = table.rename(columns=str).infer_objects()
    return table.astype({name: "str" for name, kind in table.dtypes.items() if kind == "object"})


def _write_workbook(table: pd.DataFrame, stream: BinaryIO, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if len(table) > _EXCEL_ROWS:
        raise InputError(
            f"{path}: a sheet holds {_EXCEL_ROWS:,} rows, not {len(table):,}. Use .csv or .parquet."
        )
    cells = table.astype(object).where(table.notna(), None)
    rows = [list(map(_excel_value, row)) for row in [table.columns, *cells.to_numpy()]]
    for text in (value for row in rows for value in row if isinstance(value, str)):
        if len(text) > _EXCEL_CHARACTERS or ILLEGAL_CHARACTERS_RE.search(text):
            raise InputError(f"{path}: a cell can't hold {text[:40]!r}. Use .csv or .parquet.")

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("graphfill")
    sheet.freeze_panes = "A2"

    def text_cell(text: str) -> Any:
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"  # Or else =1+1 would be a formula, and #N/A an error.
        return cell

    for row in rows:
        sheet.append([text_cell(value) if isinstance(value, str) else value for value in row])
    workbook.save(stream)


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
