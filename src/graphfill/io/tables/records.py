"""Split delimited text into cells with Arrow's CSV parser, and keep each record's line number.

Arrow knows nothing of comments, runs of spaces or records of unequal length. So the text is tidied
first, and the records that it rejects are padded and given to it again.
"""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute as pc
from pyarrow import csv

from graphfill.errors import InputError
from graphfill.io.files import reading_as
from graphfill.io.ids import spelled
from graphfill.io.limits import MAX_CELLS, MAX_COLUMNS, check_count
from graphfill.io.tables.layout import Row
from graphfill.support.arrays import Ints

WHITESPACE = " "
_LONGEST_RECORD_BYTES = 2**24
# A last record, whose quotes close any that the text left open. Arrow would not tell of those.
_END = "\x1e"


def read_rows(name: str, sample: bytes, delimiter: str) -> list[Row]:
    """The records that hold data, in a short text that may end inside quotes."""
    cells, widths = _parse(name, _ended(_tidied(sample, delimiter), delimiter, 1), delimiter, 1)
    records = zip(
        *([cell or "" for cell in column.to_pylist()] for column in _trimmed(cells)), strict=True
    )
    rows = list(zip((1 + _line_offsets(cells)).tolist(), records, widths, strict=True))
    return [(line, record[:width]) for line, record, width in rows[:-1] if any(record)]


def read_cells(name: str, data: bytes, delimiter: str, first_line: int, width: int) -> pd.DataFrame:
    """Text columns, NA where empty, indexed by line. Most records should have `width` cells."""
    data = _tidied(data, delimiter)
    if b'"' in data:
        cells = _parse(name, _ended(data, delimiter, width), delimiter, width)[0]
        lines = pd.Index(first_line + _line_offsets(cells))
        if cells[0][-1].as_py() != _END:
            raise InputError(f"{name}, line {lines[-1]}: a quote is opened and never closed.")
        cells, lines = cells[:-1], lines[:-1]
    else:
        cells = _parse(name, data, delimiter, width)[0]
        lines = pd.RangeIndex(first_line, first_line + len(cells))
    return pa.table(_trimmed(cells), cells.column_names).to_pandas().set_axis(lines)


def with_hashtags_quoted(data: bytes, ids: pd.Index | None) -> bytes:
    """A line such as "#python #rust" is no comment, nor then is any line that starts alike."""
    if b"#" not in data:
        return data
    word = r'#[\pL\pN_][^\s,;|"]*'
    pair = rf'(?m)^ *[^\s,;|"]+[ \t]+{word}([ \t]+[-+\d.]+)* *$'
    has_pair = pc.match_substring_regex(pa.scalar(data, pa.large_string()), pair).as_py()
    if has_pair or (ids is not None and spelled(ids).str.startswith("#").any()):
        return _replaced(data, rf'^ *({word})(( [^,;|"\t\n]*)?)$', r'"\1"\2')
    return data


def _ended(data: bytes, delimiter: str, width: int) -> bytes:
    line_break = "" if data.endswith(b"\n") else "\n"
    return data + f'{line_break}"{_END}"{delimiter * (width - 1)}\n'.encode()


def _tidied(data: bytes, delimiter: str) -> bytes:
    """Comments become empty lines, and spaces that would mislead the parser go."""
    mark = re.escape(delimiter)
    if delimiter == WHITESPACE:
        data = _replaced(data, r"[\t\v\f\pZ]{2,}|[\t\v\f]|[^\PZ ]", " ")
        if any(sign in data for sign in (b"#", b"%", b"`")):
            data = _replaced(data, r"^ ?([#%]|```).*| #( .*)?$", "")
        return _replaced(data, "^ | $", "")
    if any(sign in data for sign in (b"#", b"%", b"/", b"`", b"=")):
        # In a table with separators, #1 may be an id.
        comment = rf"[ \t]*([#%]([ \t#%].*)?|//([ \t].*)?|```.*|sep=.[ \t]*)|[#%][^{mark}\n]*"
        data = _replaced(data, f"^({comment})$", "")
    if b'"' in data and b' "' in data:
        data = _replaced(data, rf'(^|{mark}) *("(?:[^"]|"")*"?)', r"\1\2")
    return data


def _replaced(data: bytes, pattern: str, replacement: str) -> bytes:
    """`re.sub` line by line, at many times its speed."""
    text = pa.scalar(data, pa.large_string())
    return pc.replace_substring_regex(text, f"(?m){pattern}", replacement).as_buffer().to_pybytes()


def _parse(name: str, data: bytes, delimiter: str, width: int) -> tuple[pa.Table, Ints]:
    """Every record, with as many columns as the longest needs, and each record's own length."""
    others: list[csv.InvalidRow] = []

    def set_aside(record: csv.InvalidRow) -> str:
        others.append(record)
        return "skip"

    check_count(name, width, "columns", MAX_COLUMNS)
    columns = [str(position) for position in range(width)]
    with reading_as(name, "a table"):
        cells = csv.read_csv(
            pa.py_buffer(data or b"\n"),
            # Only on one thread does Arrow number the records that it rejects.
            csv.ReadOptions(
                column_names=columns, block_size=_LONGEST_RECORD_BYTES, use_threads=False
            ),
            csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            csv.ConvertOptions(
                column_types=dict.fromkeys(columns, pa.large_string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    widths = np.full(len(cells) + len(others), width)
    if not others:
        return cells, widths

    widths[[record.number - 1 for record in others]] = [r.actual_columns for r in others]
    longest = int(widths.max())
    check_count(name, longest * len(widths), "cells", MAX_CELLS)
    padded = "".join(f"{r.text}{delimiter * (longest - r.actual_columns)}\n" for r in others)
    parts = [cells, _parse(name, padded.encode(), delimiter, longest)[0]]
    position = np.argsort(np.argsort(widths != width, kind="stable"))
    return pa.concat_tables(parts, promote_options="default").take(position), widths


def _line_offsets(cells: pa.Table) -> Ints:
    """How many lines precede each record: a quoted cell may hold line breaks."""
    lengths = np.ones(len(cells), int)
    for column in filter(_may_hold_spaces, cells.columns):
        lengths += pc.count_substring(column, "\n").fill_null(0).to_numpy()
    return np.cumsum(lengths) - lengths


def _trimmed(cells: pa.Table) -> list[pa.ChunkedArray]:
    return [_trim(column) if _may_hold_spaces(column) else column for column in cells.columns]


def _trim(column: pa.ChunkedArray) -> pa.ChunkedArray:
    trimmed = pc.utf8_trim_whitespace(column)
    return pc.if_else(pc.equal(trimmed, ""), None, trimmed)


def _may_hold_spaces(column: pa.ChunkedArray) -> bool:
    """As signed bytes, those of characters beyond ASCII also come before the space."""
    chunks = (np.frombuffer(chunk.buffers()[2] or b"", np.int8) for chunk in column.chunks)
    return any(characters.min(initial=127) <= ord(" ") for characters in chunks)
