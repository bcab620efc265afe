"""Tables as text: CSV, TSV, and the whitespace lists of SNAP and KONECT."""

import io
import re
from dataclasses import replace

import pandas as pd

from graphfill.errors import InputError
from graphfill.io.files import File
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.tables import layout, names
from graphfill.io.tables.layout import Row
from graphfill.io.tables.numbers import NOT_MEASURED, is_number
from graphfill.io.tables.records import WHITESPACE, read_cells, read_rows, with_hashtags_quoted
from graphfill.io.tables.table import Table
from graphfill.io.units import rate_in
from graphfill.support.wording import counted

# No text holds this control character, so each line is one cell.
_ONE_COLUMN = "\x1f"
_DELIMITERS = ("\t", ";", ",", "|", WHITESPACE)
_SAMPLE_BYTES = 2**15
_SAMPLE_ROWS = 200


def read_delimited(
    file: File, options: ReadOptions, ids: pd.Index | None = None, delimiter: str | None = None
) -> Table:
    data = file.data
    if b"\0" in data[:_SAMPLE_BYTES]:
        line = data.count(b"\n", 0, data.index(0)) + 1
        raise InputError(
            f"{file.name} is not a text table, nor in another format that is known: line {line} "
            f"holds a null byte. If it is text in UTF-16, set {how_to_set('encoding')}."
        )
    data = with_hashtags_quoted(data, ids)
    lines = _first_lines(data)
    sample = b"".join(lines)
    delimiter = delimiter or _delimiter(file.name, sample)
    rows = read_rows(file.name, sample, delimiter)[:_SAMPLE_ROWS]
    start = layout.first_row(rows) if rows else 0
    first_line, first_cells = rows[start] if rows else (1, [""])
    above = lines[: first_line - 1]
    body = data[sum(map(len, above)) :]
    cells = read_cells(file.name, body, delimiter, first_line, len(first_cells))
    if not rows:  # Only now, since a quote that is never closed also leaves no rows.
        raise InputError(f"{file.name} is empty, but for comments.")

    table = layout.to_table(
        file.name,
        cells,
        options.header,
        titles=rows[:start],
        ids=ids,
        usually_headed=delimiter in ",;|" or file.suffix == ".tsv",
    )
    if not table.has_header and options.header is None and above:
        table = _named_by_comment(table, above[-1].decode(), delimiter)
    if delimiter == WHITESPACE and not table.has_header and len(table.columns) > 2:
        _refuse_ids_with_spaces(table)
    if unit := rate_in(b"".join(above).decode()):
        table = replace(table, units=dict.fromkeys(table.columns, unit) | dict(table.units))
    # Without a header, the comment right above the first row may be a row too.
    top = above[-1:] if not table.has_header and above and re.match(rb"[#%]\w", above[-1]) else []
    skipped = _comments(b"".join([*top, body]), first_line - len(top), cells)
    return replace(table, semicolons=delimiter == ";").noting(*_comment_note(file.name, skipped))


def _comments(text: bytes, first_line: int, cells: pd.DataFrame) -> dict[int, bytes]:
    """The lines of `text` that start with # or % and gave no cells, by their numbers."""
    if b"#" not in text and b"%" not in text:
        return {}
    found, line, start = {}, first_line - 1, 0
    for match in re.finditer(rb"\n[ \t]*[#%][^\n]*", padded := b"\n" + text):
        line, start = line + padded.count(b"\n", start, match.end()), match.end()
        found[line] = match[0].strip()
    gave_none = cells.index[cells.iloc[:, 0].isna()]
    lines = pd.Index(found, dtype=int)
    return {n: found[n] for n in lines[lines.isin(gave_none) | (lines < cells.index[0])]}


def _comment_note(name: str, comments: dict[int, bytes]) -> list[str]:
    return [
        f"{name}: skipped {counted(len(comments), 'line')} among the rows as comments, such as "
        f"line {line} ({text.decode()[:60]!r}). Put quotes around an id that starts with # or %."
        for line, text in list(comments.items())[:1]
    ]


def _first_lines(data: bytes) -> list[bytes]:
    """Any comments at the top, and enough lines below them to show the table's layout."""
    lines = io.BytesIO(data)
    top = []
    for line in lines:
        top.append(line)
        if line.strip()[:1] not in b"#%":
            break
    return top + lines.readlines(_SAMPLE_BYTES)


def _delimiter(name: str, sample: bytes) -> str:
    """The separator that reveals a header, or else the first that splits most lines."""
    splits, refusals = {}, []
    for delimiter in _DELIMITERS:
        if delimiter != WHITESPACE and delimiter.encode() not in sample:
            continue
        try:
            splits[delimiter] = rows = read_rows(name, sample, delimiter)[:_SAMPLE_ROWS]
        except InputError as refusal:
            refusals.append(refusal)
            continue
        header = layout.named_row(rows)
        # A header such as "Site Name,Total Volume" is not to be split at its spaces.
        if header is None or (
            delimiter == WHITESPACE and re.search("[,;|]", "".join(rows[header][1]))
        ):
            continue
        # Words in a title are no header unless the lines below are split alike.
        if _share_split(rows[header:]) > 0.5:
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
    found = next((delimiter for delimiter, share in shares.items() if share >= 0.5), _ONE_COLUMN)
    if found == _ONE_COLUMN and refusals:
        raise refusals[0]
    return found


def _share_split(rows: list[Row]) -> float:
    return sum(len(cells) > 1 for _, cells in rows) / max(len(rows), 1)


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


def _named_by_comment(table: Table, line_above: str, delimiter: str) -> Table:
    """SNAP and NumPy write the header as the last comment."""
    comment = line_above.strip().lstrip("#%")
    header = [cell.strip() for cell in comment.split(None if delimiter.isspace() else delimiter)]
    fits = len(header) == len(set(header)) == len(table.columns)
    if not fits or sum(map(names.is_known, header)) < 2:
        return table
    return replace(table, frame=table.frame.set_axis(header, axis="columns"), has_header=True)
