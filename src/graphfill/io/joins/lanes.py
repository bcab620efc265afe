"""Counts that come lane by lane, and add up to the flow on a road."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from graphfill.io.ids import spell, spelled
from graphfill.io.options import ReadOptions
from graphfill.io.readings import ReadingColumns
from graphfill.io.tables import names
from graphfill.io.tables.copies import copies
from graphfill.io.tables.table import Table, first_repeat
from graphfill.support.arrays import Ints, Mask
from graphfill.support.wording import counted

_WHOLE_ROAD = ("all", "all lanes", "total", "sum", "combined")


def with_lanes_as_rows(table: Table, options: ReadOptions) -> Table:
    """Turn columns such as Lane 1 and Lane 2 into the columns lane and count."""
    lanes = [
        c for c in table.columns if re.fullmatch(r"lane\d+(count|volume|flow)?", names.plain(c))
    ]
    is_chosen = options.flow_column is not None or options.period_columns
    if len(lanes) < 2 or is_chosen or table.named(names.FLOW + names.LANE):
        return table
    others = table.frame.columns.drop(lanes)
    long = table.frame.melt(others, var_name="lane", value_name="count", ignore_index=False)
    # A narrow road has no third lane.
    is_counted = long["count"].notna() | (long["lane"] == lanes[0])
    return replace(table, frame=long[is_counted].sort_index(kind="stable"))


def summed_over_lanes(table: Table, keys: Sequence[str], columns: ReadingColumns) -> Table:
    """One row per road and time. A sum that lacks one of the road's lanes is no reading."""
    if (column := table.named(names.LANE, [*keys, *columns.flows])) is None:
        return table
    # Counts of opposite directions are no lanes of one flow.
    keys = [*keys, *filter(None, [table.named(names.DIRECTION)])]
    road, count = _groups(table, keys), _groups(table, [*keys, *columns.times])
    if first_repeat(count) is None:
        return table
    lane = _groups(table, [column])
    is_copy, notes = copies(table, slot := count * len(table) + lane)
    table = table.rows(~is_copy).noting(*notes)
    road, count, lane = road[~is_copy], count[~is_copy], lane[~is_copy]
    if repeat := first_repeat(slot[~is_copy]):
        name = spell(table.frame[column].iloc[repeat[0]])
        raise table.error(repeat, f"two readings for the lane {name!r} of one road, at one time.")
    words = spelled(table.frame[column]).str.lower()
    is_whole = words.isin(_WHOLE_ROAD) | _is_lane_0_a_sum(table, columns, words == "0", count)
    kept = is_whole | ~np.isin(road, road[is_whole])
    table, road, count, lane = table.rows(kept), road[kept], count[kept], lane[kept]

    first = np.unique(count, return_index=True)[1]
    n_lanes = pd.Series(lane).groupby(road).transform("nunique").to_numpy()[first, None]
    by_count = table.frame[list(columns.flows)].groupby(count)
    n_read = by_count.count().to_numpy()
    frame = table.frame.iloc[first].copy()
    frame[list(columns.flows)] = np.where(n_read == n_lanes, by_count.sum(), np.nan)
    if columns.error:
        variance = pd.Series(table.numbers(columns.error, nonnegative=True) ** 2)
        frame[columns.error] = np.sqrt(variance.groupby(count).sum(skipna=False).to_numpy())
    note = f"{table.name}: added up the lanes of each road."
    if n_partial := np.sum((n_read > 0) & (n_read < n_lanes)):
        note += f" Left out {counted(n_partial, 'sum')} in which a lane is missing."
    return replace(table, frame=frame).noting(note)


def _is_lane_0_a_sum(table: Table, columns: ReadingColumns, is_0: Mask, count: Ints) -> Mask:
    """Some agencies number lanes from 0, and others keep that number for the whole road."""
    by_count = table.frame[columns.flows[0]].groupby(count)
    is_half = np.isclose(2 * table.frame[columns.flows[0]], by_count.transform("sum"))
    telling = is_0 & (by_count.transform("count") > 2).to_numpy()
    return is_0 & (telling.any() and is_half[telling].all())


def _groups(table: Table, columns: Sequence[str]) -> Ints:
    """A number for each combination of these columns' values, in order of first appearance."""
    cells = pd.DataFrame({column: spelled(table.frame[column]) for column in columns})
    return cells.groupby(list(cells), sort=False).ngroup().to_numpy()
