"""The periods of a table, from its columns of times or from its headers."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from graphfill.io.ids import spelled
from graphfill.io.options import ReadOptions
from graphfill.io.tables import names
from graphfill.io.tables.table import Table
from graphfill.io.times.periods import Periods, number_periods
from graphfill.io.times.stamps import read_stamps
from graphfill.support.arrays import Ints, Mask

NO_PERIOD = -1


def time_columns(table: Table, chosen: list[str], taken: Collection[str | None]) -> list[str]:
    """The chosen columns, or those with usual names: a date and an hour may stand apart."""
    usual = [c for c in table.columns if c not in taken and names.plain(c) in names.TIME]
    filled = [column for column in usual if table.frame[column].notna().any()]
    return chosen or filled or usual


def chosen_times(table: Table, options: ReadOptions) -> list[str]:
    """The columns that the user named, which must be there. One name may hold a comma."""
    if isinstance(options.time_column, str) and options.time_column in table.columns:
        return [options.time_column]
    return list(dict.fromkeys(table.require(c, "time_column") for c in options.time_columns))


def periods_of_rows(
    table: Table, times: Sequence[str], meter: Ints, is_read: Mask, options: ReadOptions
) -> tuple[Ints, Periods | None]:
    """Each row's period, or `NO_PERIOD` where a time is empty."""
    when = table.frame[list(times)]
    timed = (when.notna() & when.ne("")).all(axis="columns").to_numpy(bool)
    period = np.full(len(table), NO_PERIOD)
    if not timed.any():
        return period, None
    stamp, stamps = read_stamps(when if timed.all() else when[timed], options.day_first)
    period[timed], periods = number_periods(stamps, stamp, meter[timed], is_read[timed])
    return period, periods


def periods_of_headers(
    table: Table, headers: Sequence[str], is_read: Mask, options: ReadOptions
) -> tuple[Ints, Periods]:
    """The period of each of these columns. `is_read` has a row for each, and a column per meter."""
    written = pd.DataFrame({"time": [as_written(table, header) for header in headers]})
    stamp, stamps = read_stamps(written, options.day_first)
    column, meter = np.nonzero(np.column_stack([np.ones(len(headers), bool), is_read]))
    period, periods = number_periods(stamps, stamp[column], meter, meter > 0)
    return period[meter == 0], periods


def periods_of_cells(
    table: Table,
    times: Sequence[str],
    headers: Sequence[str],
    meter: Ints,
    is_read: Mask,
    options: ReadOptions,
) -> tuple[Ints, Periods | None]:
    """Where each row has a day, say, and each header an hour. Periods are shaped like `is_read`."""
    row = np.arange(len(table)).repeat(len(headers))
    stated = set(map(names.plain, times))
    within = "month" if stated == {"year"} else "day" if stated <= {"year", "month"} else "period"
    # Dates that are typed are written without their midnight.
    when = pd.DataFrame({name: _as_text(table.frame[name]) for name in times}).iloc[row]
    when[f"{within} (header)"] = np.tile([as_written(table, h) for h in headers], len(table))
    period, periods = periods_of_rows(
        replace(table, frame=when), list(when), meter[row], is_read.T.ravel(), options
    )
    return period.reshape(len(table), -1).T, periods


def _as_text(cells: pd.Series) -> pd.Index:
    return spelled(cells.astype("str") if cells.dtype.kind == "M" else cells)


def as_written(table: Table, column: str) -> str:
    """A header without the position that was added to tell it from an equal one."""
    first, _, position = column.rpartition(" ")
    is_repeat = position.isdecimal() and table.lookup(int(position)) == column
    return first if is_repeat and first in table.columns else column
