"""Write a table as CSV, TSV, Excel, Parquet or a map."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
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
_EXCEL_COLUMNS = 2**14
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
    from xlsxturbo import df_to_xlsx

    sizes = ("rows", len(table), _EXCEL_ROWS), ("columns", table.shape[1], _EXCEL_COLUMNS)
    for what, count, limit in sizes:
        if count > limit:
            raise InputError(
                f"{path}: a sheet holds {limit:,} {what}, not {count:,}. Use .csv or .parquet."
            )
    columns, in_pieces = {}, {}
    for number, (name, column) in enumerate(table.items()):
        columns[number] = cells = np.concatenate(
            [np.array([_excel_value(name)], object), _cells(column)]
        )
        texts = ((row, cell) for row, cell in enumerate(cells, start=1) if isinstance(cell, str))
        for row, text in texts:
            if len(text) > _EXCEL_CHARACTERS:
                raise InputError(f"{path}: a cell can't hold {text[:40]!r}. Use .csv or .parquet.")
            if text.startswith("<r>"):  # In one piece, the writer would take it for its own markup.
                cells[row - 1], in_pieces[f"{_letters(number)}{row}"] = None, [text[0], text[1:]]
    df_to_xlsx(
        pd.DataFrame(columns, dtype=object),
        stream,
        sheet_name="graphfill",
        header=False,
        freeze_panes=(1, 0),
        rich_text=in_pieces or None,
        constant_memory=not in_pieces,
        compression_level=3,
    )


def _cells(column: pd.Series) -> np.ndarray:
    """`_excel_value` of each value, and None for a gap."""
    cells, doubtful = np.array(column.astype(object)), column.notna().to_numpy(copy=True)
    cells[~doubtful] = None
    if column.dtype.kind in "iuf":
        doubtful &= np.abs(column.to_numpy(float, na_value=0)) >= 10**_EXCEL_DIGITS
    if not isinstance(column.dtype, pd.StringDtype):
        cells[doubtful] = np.fromiter(map(_excel_value, cells[doubtful]), object)
    return cells


def _letters(column: int) -> str:
    """A for 0, and AA for 26."""
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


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
