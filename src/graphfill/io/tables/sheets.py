"""Tell which sheet of a workbook holds the table, among read-mes, legends and other tables."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.ids import ABSENT, positions
from graphfill.io.options import how_to_set
from graphfill.io.tables import layout, names
from graphfill.io.tables.layout import Row
from graphfill.io.tables.numbers import is_number
from graphfill.support.wording import listed

_VALUES = frozenset(names.FLOW + names.LABEL + names.TIME) - {"target", "value"}


def likeliest_sheet(
    name: str, sheets: Mapping[str, Sequence[Row]], ids: pd.Index | None, option: str
) -> str:
    """The first of those that look most like a list of edges, or like a table about `ids`.

    `sheets` holds the top rows of each.
    """
    if len(sheets) == 1:
        return next(iter(sheets))
    tables = {title: rows[layout.first_row(rows) :] for title, rows in sheets.items()}
    best = max(tables, key=lambda title: _signs(tables[title], ids))
    header = {title: list(filter(None, rows[0][1])) for title, rows in tables.items()}
    alike = [title for title in tables if header[title] == header[best] and tables[title][1:]]
    if any(tables[title] != tables[best] for title in alike) and best in alike:
        raise InputError(
            f"{name}: the sheets {listed([repr(title) for title in alike])} have the same columns. "
            f"Choose one with {how_to_set(option)}."
        )
    return best


def _signs(rows: Sequence[Row], ids: pd.Index | None) -> tuple[bool, ...]:
    """What speaks for a sheet, weightiest first."""
    header = [cell for cell in rows[0][1] if cell]
    words = set(map(names.plain, header))
    has_ends = all(not words.isdisjoint(usual) for usual in names.of_ends(header))
    cells = [cell for _, row in rows[1:] for cell in row if cell]
    usual = len(header) > 1, layout.named_row(rows) is not None, any(map(is_number, cells))
    if ids is None:
        return has_ends, *usual
    n_named = np.sum(positions(ids, [*cells, *map(names.without_unit, header)]) != ABSENT)
    is_keyed = n_named >= max(1, min((len(rows) - 1) / 2, len(header) - 1))
    has_values = not words.isdisjoint(_VALUES) or any(map(names.is_period, header))
    return bool(is_keyed and len(header) > 1), has_values, not has_ends, *usual
