"""A sheet as Markdown."""

import re

from graphfill.bench.summaries.sheets import Cell, Grid, Sheet


def as_markdown(sheet: Sheet) -> str:
    if not sheet.grids:
        return ""
    blocks = [f"## {escaped(sheet.title)}", _paragraph(sheet.caption), *map(_table, sheet.grids)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def escaped(text: str) -> str:
    """One line, in which nothing is markup."""
    return re.sub(r"([\\`*_\[\]<>|&#~$])", r"\\\1", " ".join(text.split()))


def _paragraph(text: str) -> str:
    """Nor does its start make it a list."""
    return re.sub(r"^(\d*)([-+.)] )", r"\1\\\2", escaped(text))


def _table(grid: Grid) -> str:
    rows = [[*map(escaped, [*grid.keys, *grid.columns])]]
    rows += [[*map(escaped, names), *map(_cell, cells)] for names, cells in grid.rows.items()]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    lines.insert(1, "|" + "---|" * len(grid.keys) + "--:|" * len(grid.columns))
    return "\n".join(lines)


def _cell(cell: Cell) -> str:
    return " / ".join(f"**{text}**" if is_best else text + mark for text, is_best, mark in cell)
