"""Tables as text: CSV, TSV, and the whitespace lists of SNAP and KONECT."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise

import pandas as pd
import pyarrow as pa
from pyarrow import compute as pc

from graphfill.errors import InputError
from graphfill.io.archives import File
from graphfill.io.options import ReadOptions
from graphfill.io.tables import layout, names
from graphfill.io.tables.layout import Row
from graphfill.io.tables.numbers import NOT_MEASURED, is_number
from graphfill.io.tables.table import Table

WHITESPACE = " "
# No line holds it, so each line is one cell.
_ONE_COLUMN = "\0"
_DELIMITERS = ("\t", ";", ",", "|", WHITESPACE)
_SAMPLE_BYTES = _LARGE_BYTES = 2**15
_SAMPLE_ROWS = 200
_COMMENT = re.compile(r"\s*([#%]([\s#%]|$)|//\s|```|sep=.\s*$)")


def read_delimited(
    file: File, options: ReadOptions, ids: pd.Index | None = None, delimiter: str | None = None
) -> Table:
    data = file.utf8
    if b"\0" in data[:_SAMPLE_BYTES]:
        raise InputError(f"{file.name} is not a text table, nor in another format that is known.")
    if re.match(rb"\s*<(!doctype html|html)", data, re.IGNORECASE):
        raise InputError(f"{file.name} is a web page, not data.")
    is_large = len(data) > _LARGE_BYTES
    sample = data[: data.rfind(b"\n", 0, _SAMPLE_BYTES) + 1] if is_large else data
    if not re.search(rb"(?m)^[^#%\s]", sample):
        # The sample ends before the table starts.
        sample, is_large = data, False
    lines = _lines(sample)
    delimiter = delimiter or _delimiter(lines[:_SAMPLE_ROWS])
    found = _rows(file.name, lines, delimiter, strict=not is_large)
    rows = list(islice(found, _SAMPLE_ROWS if is_large else None))
    if not rows:
        raise InputError(f"{file.name} is empty, but for comments.")

    start = layout.first_row(rows[:_SAMPLE_ROWS])
    first_line = rows[start][0]
    cells = None
    if is_large:
        offset = len("".join(lines[: first_line - 1]).encode())
        cells = _regular_grid(data, offset, first_line, delimiter, len(rows[start][1]))
        if cells is None:
            rows = list(_rows(file.name, _lines(data), delimiter, strict=True))
    if cells is None:
        cells = layout.grid(file.name, rows[start:])

    table = layout.to_table(
        file.name,
        cells,
        options.header,
        ids=ids,
        usually_headed=delimiter in ",;|" or file.suffix == ".tsv",
    )
    if not table.has_header and options.header is None:
        table = _named_by_comment(table, lines[: first_line - 1], delimiter)
    if delimiter == WHITESPACE and not table.has_header and len(table.columns) > 2:
        _refuse_ids_with_spaces(table)
    return replace(
        table,
        semicolons=delimiter == ";",
        notes=layout.title_note(file.name, rows[:start]) + table.notes,
    )


def _lines(data: bytes) -> list[str]:
    return io.StringIO(data.decode(), newline="").readlines()


def _rows(name: str, lines: list[str], delimiter: str, *, strict: bool) -> Iterator[Row]:
    """The rows that hold data. Unless `strict`, the text may end inside quotes."""

    def uncommented(line: str) -> str:
        if delimiter == WHITESPACE:
            line = re.split(r"^\s*(?:[#%]|```)|\s#\s", line)[0]
            return " ".join(line.split()) + "\n"
        # In a table with separators, #1 may be an id.
        is_comment = _COMMENT.match(line) or (line[0] in "#%" and delimiter not in line)
        return "\n" if is_comment else line

    # Without this last line, a quote that is never closed would swallow the rest unseen.
    reader = csv.reader(
        chain(map(uncommented, lines), ["\n", "end"]), delimiter=delimiter, skipinitialspace=True
    )
    line = 1
    try:
        for cells in reader:
            if reader.line_num == len(lines) + 2:
                if strict and cells != ["end"]:
                    raise csv.Error("a quote is opened and never closed")
                return
            if any(stripped := [cell.strip() for cell in cells]):
                yield line, stripped
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: {error}.") from error


def _delimiter(lines: list[str]) -> str:
    """The separator that reveals a header, or else the first that splits most lines."""
    splits = {}
    for delimiter in _DELIMITERS:
        if delimiter != WHITESPACE and not any(delimiter in line for line in lines):
            continue
        try:
            splits[delimiter] = rows = list(_rows("", lines, delimiter, strict=False))
        except InputError:
            continue
        header = layout.named_row(rows)
        # Words in a title are no header unless the lines below are split alike.
        if header is not None and _share_split(rows[header:]) > 0.5:
            return delimiter
    shares = {delimiter: _share_split(rows) for delimiter, rows in splits.items()}
    words = [cells for _, cells in splits.get(WHITESPACE, [])]
    if shares.get("\t", 1) < 1 and len(set(map(len, words))) == 1:
        del shares["\t"]
    if not any(
        "," in cell and (i < 2 or not is_number(cell)) for r in words for i, cell in enumerate(r)
    ):
        # Any commas are decimal marks, after two ids.
        shares.pop(",", None)
    return next((delimiter for delimiter, share in shares.items() if share >= 0.5), _ONE_COLUMN)


def _share_split(rows: list[Row]) -> float:
    return sum(len(cells) > 1 for _, cells in rows) / max(len(rows), 1)


def _regular_grid(
    data: bytes, offset: int, first_line: int, delimiter: str, width: int
) -> pd.DataFrame | None:
    """What `_rows` would give, at Arrow's speed; None if the text has any irregularity."""
    from pyarrow import csv as arrow_csv

    def holds(character: str) -> bool:
        return data.find(character.encode(), offset) >= 0

    if delimiter == _ONE_COLUMN or (delimiter == WHITESPACE and holds("\t")):
        return None
    columns = [str(position) for position in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(data).slice(offset),
            arrow_csv.ReadOptions(column_names=columns, block_size=2**22),
            arrow_csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(columns, pa.large_string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None

    def matches(pattern: str, cells: list[pa.ChunkedArray]) -> bool:
        return any(pc.any(pc.match_substring_regex(part, pattern)).as_py() for part in cells)

    # A value with a line break would shift the line numbers, and may be a quote left open.
    if holds('"') and matches('[\r\n]|^ +"', table.columns):
        return None
    if any(map(holds, "#%/")) and matches(r"^\s*([#%]|//)", table.columns[:1]):
        return None
    if delimiter == WHITESPACE:
        nulls = [column.is_null() for column in table.columns]
        has_gap = any(pc.any(pc.and_not(*pair)).as_py() for pair in pairwise(nulls))
        if has_gap or (holds("#") and matches("^#$", table.columns)):
            return None
    elif holds(" ") or (delimiter != "\t" and holds("\t")) or not data.isascii():
        trimmed = map(pc.utf8_trim_whitespace, table.columns)
        table = pa.table([pc.if_else(pc.equal(c, ""), None, c) for c in trimmed], columns)
    return table.to_pandas().set_axis(pd.RangeIndex(first_line, first_line + len(table)))


def _refuse_ids_with_spaces(table: Table) -> None:
    """In a list of pairs, a third word on some lines is part of an id that was split."""
    third = table.frame.iloc[:, 2]
    if not third.hasnans:
        return
    for word in third.dropna().unique():
        if not is_number(word) and word.lower() not in NOT_MEASURED:
            raise table.error(
                (third == word).argmax(),
                f"the third field, {word!r}, is not a number. If it is part of a name with "
                "spaces, put quotes around that name.",
            )


def _named_by_comment(table: Table, above: list[str], delimiter: str) -> Table:
    """SNAP and NumPy write the header as the last comment."""
    comment = above[-1].strip().lstrip("#%") if above else ""
    header = [cell.strip() for cell in comment.split(None if delimiter.isspace() else delimiter)]
    fits = len(header) == len(set(header)) == len(table.columns)
    if not fits or sum(map(names.is_known, header)) < 2:
        return table
    return replace(table, frame=table.frame.set_axis(header, axis="columns"), has_header=True)
