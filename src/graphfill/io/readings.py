"""Turn the columns of a table into flows on known edges, at one time or over time."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.ids import spell
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.tables import names
from graphfill.io.tables.copies import copies, facts
from graphfill.io.tables.missing import IF_NONE
from graphfill.io.tables.table import Table, first_repeat
from graphfill.io.times.periods import Periods
from graphfill.io.times.surveys import is_survey, taken_together
from graphfill.io.times.tables import (
    NO_PERIOD,
    chosen_times,
    periods_of_cells,
    periods_of_headers,
    periods_of_rows,
    time_columns,
)
from graphfill.problems import Readings
from graphfill.support.arrays import Ints, Mask
from graphfill.support.wording import counted, listed

AS_MEASURED = "with the status estimated as measured. To estimate them anew, empty their cells."
HOW_TO_SUM = "To have them added up, tell them apart by a column called lane, among the readings."


@dataclass(frozen=True)
class ReadingColumns:
    """One column of flows or, if `wide`, one per period; perhaps with each row's `times`."""

    flows: tuple[str, ...] = ()
    times: tuple[str, ...] = ()
    error: str | None = None
    wide: bool = False


def reading_columns(
    table: Table, options: ReadOptions, taken: Collection[str | None]
) -> ReadingColumns:
    error = table.find(options, "error_column", names.ERROR, taken)
    if options.period_columns:
        flows = [table.require(column, "period_columns") for column in options.period_columns]
        times = time_columns(table, chosen_times(table, options), [*taken, *flows])
        return ReadingColumns(tuple(dict.fromkeys(flows)), tuple(times), error, wide=True)

    flow = table.find(options, "flow_column", names.FLOW, taken)
    if flow is not None and flow in taken:
        raise InputError(f"{table.name}: the column {flow!r} names edges, so it holds no flows.")
    if flow is not None and options.flow_column is None and _has_rival(table, flow):
        raise table.lacks("the flow", "flow_column", "period_columns", joined_by="or")
    taken = [*taken, flow, error]
    times = time_columns(table, chosen_times(table, options), taken)
    if flow is None:
        periods = [c for c in table.columns if c not in (*taken, *times) and names.is_period(c)]
        if len(periods) > 1:
            return ReadingColumns(tuple(periods), tuple(times), error, wide=True)
    return ReadingColumns((flow,) if flow else (), tuple(times), error)


def _has_rival(table: Table, flow: str) -> bool:
    """Whether another column has as good a claim. "Flow" outranks words such as volume."""
    rivals = ("flow",) if names.plain(flow) == "flow" else names.FLOW
    return any(
        names.plain(column) in rivals
        or (names.plain(flow) in ("count", "counts") and names.plain(column) in names.DAILY_TRAFFIC)
        or column == f"{flow} {position}"
        for position, column in enumerate(table.columns, start=1)
        if column != flow
    )


def attach_readings(
    network: Network,
    table: Table,
    options: ReadOptions,
    columns: ReadingColumns,
    edge: Ints,
    sign: Any = 1.0,
) -> Network:
    """Give the network the readings of `table`, whose row r is on `edge[r]`, times `sign[r]`."""
    values = np.array([table.numbers(column) * sign + 0.0 for column in columns.flows])
    is_read = ~np.isnan(values)
    column, row = np.nonzero(is_read)
    period, times, pooled = _periods(network, table, options, columns, edge, is_read)
    readings = Readings.on(edge[row], values[column, row], period=period[column, row])
    if columns.error:
        readings = replace(readings, error=table.numbers(columns.error, nonnegative=True)[row])
    # A branch may be metered at both ends. The reading at its tail comes last, and so is shown.
    at_tail = np.broadcast_to(sign, edge.shape)[row] > 0 if network.is_power_grid else True
    order, notes = _order(network, table, columns, readings, row, times, at_tail)
    network, readings = network.noting(*notes), readings[order]
    if pooled:
        network = network.noting(_survey_note(table, readings.edge[column[order] == 0], columns))
        within, times = np.zeros(1, int), None
        if columns.wide:
            within, times = periods_of_headers(table, columns.flows, is_read, options)
        readings = taken_together(readings, within[column[order]])
    network = network.knowing(readings=readings).during(times, table.name)
    status = table.named(["status"])
    if status and (n_estimated := np.sum(table.frame[status].iloc[row].isin(["estimated"]))):
        network = network.noting(f"{table.name}: took {counted(n_estimated, 'flow')} {AS_MEASURED}")
    unit = network.unit or (None if columns.wide else names.unit_in(columns.flows[0]))
    return replace(network, unit=unit, flow_name=columns.flows[0])


def _periods(
    network: Network,
    table: Table,
    options: ReadOptions,
    columns: ReadingColumns,
    edge: Ints,
    is_read: Mask,
) -> tuple[Ints, Periods | None, bool]:
    """The period of each cell of `is_read`, and whether the rows' times are those of a survey."""
    period, times, pooled = np.zeros(len(table), int), None, False
    has_reading: Mask = is_read.sum(axis=0) > 0
    wants_periods = options.time_column or network.node_series or network.gauges
    if columns.times:
        period, times = periods_of_rows(table, columns.times, edge, has_reading, options)
        counted_rows = has_reading | (period != NO_PERIOD)
        if times is not None and len(times) > 1 and not wants_periods:
            pooled = is_survey(edge[counted_rows], period[counted_rows])
    # One date on all rows only heads the table.
    by_header = columns.wide and (times is None or (len(times) == 1 and not wants_periods))
    if by_header:
        period, times = periods_of_headers(table, columns.flows, is_read, options)
        return np.broadcast_to(period[:, None], is_read.shape), times, False
    if not pooled and np.any(period[has_reading] == NO_PERIOD):
        for name in columns.times:
            table.rows(has_reading).filled(name, "time")
    if not columns.wide:
        return period[None], times, pooled
    period, times = periods_of_cells(table, columns.times, columns.flows, edge, is_read, options)
    # A survey's row may lack its date.
    undated = NO_PERIOD - np.arange(len(columns.flows))[:, None]
    return np.where(period == NO_PERIOD, undated, period), times, pooled


def _order(
    network: Network,
    table: Table,
    columns: ReadingColumns,
    readings: Readings,
    row: Ints,
    times: Periods | None,
    at_tail: Mask | bool,
) -> tuple[Ints | slice, list[str]]:
    """By period and edge, without copies. Two different readings in one place are refused."""
    slot = 2 * (readings.period * network.graph.n_edges + readings.edge) + at_tail
    if np.all(np.diff(slot) > 0):
        return slice(None), []
    order = np.argsort(slot, kind="stable")
    if np.all(np.diff(slot[order]) > 0):
        return order, []
    said = [*columns.flows, *columns.times]
    rows = replace(table, frame=table.frame.iloc[row].assign(**{" value": readings.value}))
    is_copy, notes = copies(rows, slot, but=said)
    kept = np.flatnonzero(~is_copy)
    if pair := first_repeat(slot[kept]):
        both = kept[pair]
        cells = rows.frame[facts(table, said)].iloc[both].astype(str)
        differing = cells.columns[cells.nunique(dropna=False) > 1]
        raise rows.error(both, _clash(network, readings[both], times, differing))
    return order[~is_copy[order]], notes


def _clash(network: Network, pair: Readings, times: Periods | None, differing: pd.Index) -> str:
    """What to say of two readings in one place, whose rows are `differing` in some columns."""
    edge, period = pair.edge[0], pair.period[0]
    name, when, unseen = network.describe_edge(edge), "with no time", ["time"]
    if times is not None and period > NO_PERIOD:
        when, unseen = f"at {spell(times.names[period])}", []
    if network.snaps is not None and network.edge_ids is not None:
        # Counters stand in for edges, under their labels.
        name, unseen = network.edge_ids[edge], ["direction", *unseen]
    advice = [
        f"If they differ in {what}, name that column with {how_to_set(f'{what}_column')}."
        for what in unseen
    ]
    if columns := [repr(column) for column in differing[:3]]:
        advice.insert(0, f"The rows differ in {listed(columns)}.")
    advice.append(HOW_TO_SUM if pair.value.all() else f"One is 0. {IF_NONE}")
    return f"two readings for {name}, {when}. {' '.join(advice)}"


def _survey_note(table: Table, edge: Ints, columns: ReadingColumns) -> str:
    n_repeated = np.count_nonzero(np.bincount(edge) > 1)
    means = f", with the mean on {counted(n_repeated, 'edge')} read more often" * bool(n_repeated)
    return (
        f"{table.name} names {'most edges' if means else 'each edge'} once, so its readings are "
        f"taken together{means}. To get flows for each {columns.times[0]!r}, set "
        f"{how_to_set('time_column')}."
    )
