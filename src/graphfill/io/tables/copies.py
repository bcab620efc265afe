"""Rows that say the same twice, as where two exports overlap."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from graphfill.io.tables import names
from graphfill.io.tables.table import Table
from graphfill.support.arrays import Ints, Mask
from graphfill.support.wording import counted


def facts(table: Table, but: Collection[str]) -> list[str]:
    """The columns that may tell two rows apart. Serial numbers don't."""
    return [c for c in table.columns if c not in but and names.plain(c) not in names.ROW_ID]


def copies(table: Table, slot: Ints, but: Collection[str] = ()) -> tuple[Mask, list[str]]:
    """The rows that equal an earlier one of their `slot`, `but` for some columns; and a note."""
    found = pd.Index(slot).duplicated(keep=False)
    if found.any():
        cells = table.frame.loc[found, facts(table, but)].astype(str)
        found[found] = cells.assign(**{"": slot[found]}).duplicated()  # No column is nameless.
    if not found.any():
        return found, []
    lines = table.frame.index[found].unique()
    return found, [
        f"{table.name}: left out what {counted(lines.size, 'row')} said a second time, as on "
        f"{table.row_word} {np.min(lines)}."
    ]
