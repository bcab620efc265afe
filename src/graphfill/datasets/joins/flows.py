"""Join readings from a table of their own to a network."""

from dataclasses import replace

import numpy as np

from graphfill.arrays import Floats, Ints
from graphfill.datasets.joins.matching import edges_between, key_columns, match_edges
from graphfill.datasets.joins.meters import in_unit, one_row_per_edge, unit_of
from graphfill.datasets.network import Network, Period
from graphfill.datasets.options import ReadOptions, how_to_set
from graphfill.datasets.readings import (
    ReadingColumns,
    attach_readings,
    describe_edge,
    mean_over_periods,
    reading_columns,
)
from graphfill.datasets.tables import names
from graphfill.datasets.tables.table import Table, first_repeat
from graphfill.errors import InputError
from graphfill.wording import counted


def join_readings(
    network: Network, table: Table, options: ReadOptions, nonnegative: bool | None = None
) -> Network:
    """`nonnegative` says whether the network's rows are one-way links; None leaves that open."""
    network = replace(network, readings_name=table.name)
    if not len(table):
        return network.noting(f"{table.name} has no readings.")
    table = one_row_per_edge(network, table, options)
    keys = key_columns(network, table, options, n_values=1)
    capacity = table.lookup(options.capacity_column) or table.named(names.CAPACITY, keys.columns)
    columns = _columns(table, options, [*keys.columns, capacity])
    used = [*keys.columns, *columns.flows, *columns.times, columns.error, capacity]
    if unit := unit_of(table, columns.flows):
        used.append(table.named(names.UNIT))
    notes = list(table.notes)
    if ignored := [column for column in table.columns if column not in used]:
        notes.append(f"{table.name}: ignored the columns {', '.join(ignored)}.")
    if unit and network.unit:
        network, note = in_unit(network, unit, table.name)
        notes += note

    edge, sign = match_edges(network, table, keys)
    if options.two_way:
        sign = np.abs(sign)
    if (reverse := sign < 0).any():
        if network.has_one_way_links if nonnegative is None else nonnegative:
            raise table.error(
                reverse.argmax(),
                f"the links of {network.name} are one-way, and "
                f"{describe_edge(network, edge[reverse.argmax()])} runs the other way. "
                "If flows can be negative, set nonnegative=False (--signed).",
            )
        notes.append(
            f"{table.name}: flipped the sign of {counted(reverse.sum(), 'row')} "
            "with the end nodes in reverse."
        )
    if columns.times and not options.time_column and _each_edge_once(table, columns.times, edge):
        notes.append(
            f"{table.name} names each edge once, so its readings are taken together. To impute "
            f"each {columns.times[0]!r} on its own, set {how_to_set('time_column')}."
        )
        columns = replace(columns, times=())
    joined = attach_readings(replace(network, periods=()), table, columns, edge, sign)
    if capacity:
        known = network.knowledge.capacity
        bounds = np.full(network.graph.n_edges, np.nan) if known is None else known.copy()
        given = table.numbers(capacity, nonnegative=True, unbounded=True)
        bounds[edge[~np.isnan(given)]] = given[~np.isnan(given)]
        joined = joined.knowing(capacity=bounds)

    own, flow = network.flow, joined.flow
    if own is not None and flow is not None and not np.isnan(own).all():
        # A file with a flow on every edge is a model's solution; one with gaps holds readings.
        if joined.periods or network.periods or not np.isnan(own).any():
            notes.append(f"The flows in {network.name} give way to the readings in {table.name}.")
        elif (twice := ~np.isnan(own + flow)[edge]).any():
            name = describe_edge(network, edge[twice.argmax()])
            raise table.error(twice.argmax(), f"{name} has a reading in {network.name} too.")
        else:
            joined = replace(joined, flow=np.where(np.isnan(flow), own, flow))
    return joined.noting(*notes)


def _each_edge_once(table: Table, times: tuple[str, ...], edge: Ints) -> bool:
    """Whether times differ only from edge to edge, as when a counter is moved from road to road."""
    return first_repeat(edge) is None and table.frame[list(times)].nunique().max() > 1


def _columns(table: Table, options: ReadOptions, taken: list[str | None]) -> ReadingColumns:
    columns = reading_columns(table, options, taken)
    if columns.flows:
        return columns
    free = [c for c in table.columns if c not in (*taken, *columns.times, columns.error)]
    if value := table.named(["value"], taken):
        free = [value]
    if len(free) != 1:
        raise table.lacks("the flow", "flow_column", "period_columns", joined_by="or")
    return replace(columns, flows=(free[0],))


def split_two_way(network: Network) -> Network:
    """Write half of each count, and half of its error's variance, on each of a road's links."""
    if network.flow is None:
        return network
    graph = network.graph
    twin, n_twins = edges_between(network, graph.head, graph.tail)
    n_parallel = edges_between(network, graph.tail, graph.head)[1]
    shared = ~np.isnan(network.flow) & (n_twins > 0) & (graph.tail != graph.head)
    if (unclear := shared & (n_twins + n_parallel > 2)).any():
        name = describe_edge(network, int(unclear.argmax()))
        raise InputError(f"{network.name}: {name} has parallel links, so no single opposite one.")
    pairs = np.unique(np.sort([np.flatnonzero(shared), twin[shared]], axis=0).T, axis=0)

    def split(flow: Floats, error: Floats | None) -> tuple[Floats, Floats]:
        one, other = flow[pairs.T]
        if (differ := np.abs(one - other) > 0).any():
            name = describe_edge(network, pairs[differ.argmax(), 0])
            raise InputError(
                f"{network.name}: {name} and its opposite have different counts, "
                "so these are not sums of both directions."
            )
        total = np.fmax(one, other)
        flow, error = flow.copy(), np.full(flow.size, np.nan) if error is None else error.copy()
        flow[pairs.T] = total / 2
        error[pairs.T] = np.fmax(*error[pairs.T]) / np.sqrt(2)
        return flow, error

    periods = []
    for period in network.periods:
        flow, error = split(period.flow, period.overrides.get("reading_error"))
        periods.append(Period(period.name, flow, {**period.overrides, "reading_error": error}))
    if periods:
        flow = mean_over_periods(np.array([period.flow for period in periods]))
        error = mean_over_periods(np.array([p.overrides["reading_error"] for p in periods]))
    else:
        flow, error = split(network.flow, network.knowledge.reading_error)
    if n_single := np.sum(~np.isnan(network.flow) & ~shared):
        network = network.noting(
            f"Kept the whole count on {counted(n_single, 'link')} with no opposite."
        )
    network = network.knowing(reading_error=error, nonnegative=True)
    return replace(network, flow=flow, periods=tuple(periods), two_way=pairs)
