"""Turn the columns of a table into flows on known edges, at one time or over time."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from graphfill.errors import InputError
from graphfill.io.ids import spell
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.tables import names
from graphfill.io.tables.missing import IF_NONE
from graphfill.io.tables.table import Table, first_repeat
from graphfill.io.times.periods import Periods
from graphfill.io.times.surveys import is_survey, taken_together
from graphfill.io.times.tables import NO_PERIOD, periods_of_headers, periods_of_rows, time_columns
from graphfill.problems import Readings
from graphfill.support.arrays import Ints, Mask
from graphfill.support.wording import counted

HOW_TO_SUM = "To have them added up, tell them apart by a column called lane, among the readings."


@dataclass(frozen=True)
class ReadingColumns:
    """One column of flows, perhaps with `times`; or, if `wide`, one per period."""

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
        return ReadingColumns(tuple(dict.fromkeys(flows)), error=error, wide=True)

    flow = table.find(options, "flow_column", names.FLOW, taken)
    if flow is not None and flow in taken:
        raise InputError(f"{table.name}: the column {flow!r} names edges, so it holds no flows.")
    if flow is not None and options.flow_column is None and _has_rival(table, flow):
        raise table.lacks("the flow", "flow_column", "period_columns", joined_by="or")
    taken = [*taken, flow, error]
    times = time_columns(table, table.find(options, "time_column", ()), taken)
    if flow is None:
        periods = [c for c in table.columns if c not in taken and names.is_period(c)]
        if len(periods) > 1:
            return ReadingColumns(tuple(periods), error=error, wide=True)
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
    period, times, pooled = column, None, False
    if columns.wide:
        period, times = periods_of_headers(table, columns.flows, is_read, options)
        period = period[column]
    elif columns.times:
        period, times = periods_of_rows(table, columns.times, edge, is_read[0], options)
        counted_rows = is_read[0] | (period != NO_PERIOD)
        wants_periods = options.time_column or network.node_series or network.gauges
        if times is not None and len(times) > 1 and not wants_periods:
            pooled = is_survey(edge[counted_rows], period[counted_rows])
        period = period[row]
        if not pooled and np.any(period == NO_PERIOD):
            for name in columns.times:
                table.rows(is_read[0]).filled(name, "time")

    readings = Readings.on(edge[row], values[column, row], period=period)
    if columns.error:
        readings = replace(readings, error=table.numbers(columns.error, nonnegative=True)[row])
    # A branch may be metered at both ends. The reading at its tail comes last, and so is shown.
    at_tail = np.broadcast_to(sign, edge.shape)[row] > 0 if network.is_power_grid else True
    readings = _in_order(network, table, readings, row, times, at_tail)
    if pooled:
        network = network.noting(_survey_note(table, readings, columns.times[0]))
        readings, times = taken_together(readings), None
    network = network.knowing(readings=readings).during(times, table.name)
    status = table.named(["status"])
    if status and (n_estimated := np.sum(table.frame[status].iloc[row].isin(["estimated"]))):
        network = network.noting(
            f"{table.name}: took {counted(n_estimated, 'flow')} with the status estimated as "
            "measured. To estimate them anew, empty their cells."
        )
    unit = network.unit or (None if columns.wide else names.unit_in(columns.flows[0]))
    return replace(network, unit=unit, flow_name=columns.flows[0])


def _in_order(
    network: Network,
    table: Table,
    readings: Readings,
    row: Ints,
    times: Periods | None,
    at_tail: Mask | bool,
) -> Readings:
    """Sort by period and edge, and refuse two readings in one place."""
    slot = 2 * (readings.period * network.graph.n_edges + readings.edge) + at_tail
    if np.all(np.diff(slot) > 0):
        return readings
    if repeat := first_repeat(slot):
        period, edge = divmod(slot[repeat[0]] // 2, network.graph.n_edges)
        when = (
            f"at {spell(times.names[period])}."
            if times is not None and period != NO_PERIOD
            else f"with no time. If they differ in time, name that column with "
            f"{how_to_set('time_column')}."
        )
        name = network.describe_edge(edge)
        advice = HOW_TO_SUM if readings.value[repeat].all() else f"One is 0. {IF_NONE}"
        raise table.error(row[repeat], f"two readings for {name}, {when} {advice}")
    return readings[np.argsort(slot)]


def _survey_note(table: Table, readings: Readings, time: str) -> str:
    n_repeated = np.count_nonzero(np.bincount(readings.edge) > 1)
    means = f", with the mean on {counted(n_repeated, 'edge')} read more often" * bool(n_repeated)
    return (
        f"{table.name} names {'most edges' if means else 'each edge'} once, so its readings are "
        f"taken together{means}. To get flows for each {time!r}, set {how_to_set('time_column')}."
    )
