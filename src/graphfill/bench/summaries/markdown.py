"""A sheet as Markdown."""

import re
import textwrap

from graphfill.bench.summaries.sheets import Cell, Grid, Sheet


def as_markdown(sheet: Sheet) -> str:
    if not sheet.grids:
        return ""
    blocks = [f"## {escaped(sheet.title)}", paragraph(sheet.caption), *map(table, sheet.grids)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def escaped(text: str) -> str:
    """One line, in which nothing is markup."""
    return re.sub(r"([\\`*_\[\]<>|&#~$])", r"\\\1", " ".join(text.split()))


def paragraph(text: str, width: int | None = None) -> str:
    """Nor does the start of a line make it a list, or the line before it a heading."""
    text = escaped(text)
    if width:
        text = textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False)
    return re.sub(r"(?m)^(\d*)([-+.)](?= |$)|[-=](?=[-=]*$))", r"\1\\\2", text)


def table(grid: Grid, *, repeats_names: bool = True) -> str:
    rows = [[*map(escaped, [*grid.keys, *grid.columns])]]
    above: tuple[str, ...] = ()
    for names, cells in grid.rows.items():
        shown = [
            name * (repeats_names or names[:end] != above[:end])
            for end, name in enumerate(names, start=1)
        ]
        rows.append([*map(escaped, shown), *map(_cell, cells)])
        above = names
    lines = [f"| {' | '.join(row)} |" for row in rows]
    lines.insert(1, "|" + "---|" * len(grid.keys) + "--:|" * len(grid.columns))
    return "\n".join(lines)


def _cell(cell: Cell) -> str:
    return " / ".join(f"**{text}**" if is_best else text + mark for text, is_best, mark in cell)
