"""Turn the columns of a table into flows on known edges, at one time or over time."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.ids import spell, spelled
from graphfill.io.limits import MAX_CELLS, check_count
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.tables import names
from graphfill.io.tables.table import Table, first_repeat
from graphfill.problems import Readings
from graphfill.support.arrays import Ints
from graphfill.support.wording import counted
from graphfill.timeline import Timeline

_CLOCK = re.compile(r"(?<![\d:+])(\d{1,3}):(\d\d)(?::(\d\d))?\s*([ap]m)?", re.IGNORECASE)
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
    times = [table.find(options, "time_column", names.TIME, taken)]
    if times[0] and options.time_column is None:
        # A date and an hour may stand in columns of their own.
        times = [c for c in table.columns if c not in taken and names.plain(c) in names.TIME]
    if flow is None:
        periods = [c for c in table.columns if c not in taken and names.is_period(c)]
        if len(periods) > 1:
            return ReadingColumns(tuple(periods), error=error, wide=True)
    return ReadingColumns((flow,) if flow else (), tuple(filter(None, times)), error)


def _has_rival(table: Table, flow: str) -> bool:
    """Whether another column has as good a claim. "Flow" outranks words such as volume."""
    rivals = ("flow",) if names.plain(flow) == "flow" else names.FLOW
    return any(
        names.plain(column) in rivals or column == f"{flow} {position}"
        for position, column in enumerate(table.columns, start=1)
        if column != flow
    )


def attach_readings(
    network: Network, table: Table, columns: ReadingColumns, edge: Ints, sign: Any = 1.0
) -> Network:
    """Give the network the readings of `table`, whose row r is on `edge[r]`, times `sign[r]`."""
    values = np.array([table.numbers(column) * sign + 0.0 for column in columns.flows])
    column, row = np.nonzero(~np.isnan(values))
    period_names: list[Any] = list(columns.flows) if columns.wide else []
    period = column
    if columns.times:
        period, period_names = _periods(table, columns.times, row)

    n_periods, n_edges = max(len(period_names), 1), network.graph.n_edges
    check_count(table.name, n_periods * n_edges, "periods times edges", MAX_CELLS)
    slot = period * n_edges + edge[row]
    if np.any(np.diff(slot) <= 0) and (repeat := first_repeat(slot)):
        when = (
            f"at {spell(period_names[period[repeat[0]]])}."
            if period_names
            else f"with no time. If they differ in time, name that column with "
            f"{how_to_set('time_column')}."
        )
        name = network.describe_edge(edge[row[repeat[0]]])
        raise table.error(row[repeat], f"two readings for {name}, {when} {HOW_TO_SUM}")

    readings = Readings.on(edge[row], values[column, row], period=period)
    if columns.error:
        readings = replace(readings, error=table.numbers(columns.error, nonnegative=True)[row])
    if np.any(np.diff(slot) < 0):
        readings = readings[np.argsort(slot)]
    network = network.knowing(timeline=_timeline(period_names, columns))
    status = table.named(["status"])
    if status and (n_estimated := np.sum(table.frame[status].iloc[row].isin(["estimated"]))):
        network = network.noting(
            f"{table.name}: took {counted(n_estimated, 'flow')} with the status estimated as "
            "measured. To estimate them anew, empty their cells."
        )
    unit = network.unit or (None if columns.wide else names.unit_in(columns.flows[0]))
    network = network.knowing(readings=readings, n_periods=n_periods)
    return replace(network, periods=tuple(period_names), unit=unit, flow_name=columns.flows[0])


def _periods(table: Table, times: tuple[str, ...], row: Ints) -> tuple[Ints, list[Any]]:
    """The period of each of these rows, numbered by first appearance, and the periods' names."""
    for column in times:
        replace(table, frame=table.frame.iloc[row]).filled(column, "time")
    when = table.frame[times[0]]
    for column in times[1:]:
        when = (spelled(when) + " " + spelled(table.frame[column])).where(
            table.frame[column].notna()
        )
    period, period_names = pd.factorize(when)
    return period[row], list(period_names)


def _timeline(period_names: list[Any], columns: ReadingColumns) -> Timeline | None:
    times = [_time_of(spell(name), columns) for name in period_names]
    clock = np.array([time[0] if time else np.nan for time in times])
    return Timeline(clock, clock) if any(times) else None


def _time_of(name: str, columns: ReadingColumns) -> tuple[float, bool] | None:
    """A period's time in seconds, and whether that is on the clock or since the start."""
    if clock := _CLOCK.search(name):
        hour = int(clock[1])
        if clock[4]:
            hour = hour % 12 + 12 * (clock[4].lower() == "pm")
        return 3600.0 * hour + 60 * int(clock[2]) + int(clock[3] or 0), hour < 24
    if [names.plain(column) for column in columns.times] == ["hour"]:
        return (3600 * float(name), False) if re.fullmatch(r"\d{1,6}(\.\d+)?", name) else None
    return None
