"""Join readings from a table of their own to a network."""

from dataclasses import replace

import numpy as np

from graphfill.arrays import Floats
from graphfill.datasets import names
from graphfill.datasets.ids import ABSENT, positions
from graphfill.datasets.matching import edges_between, key_columns, match_edges
from graphfill.datasets.network import Network, Period
from graphfill.datasets.options import ReadOptions
from graphfill.datasets.readings import (
    ReadingColumns,
    attach_readings,
    describe_edge,
    mean_over_periods,
    reading_columns,
)
from graphfill.datasets.table import Table
from graphfill.datasets.units import litres_per_second
from graphfill.errors import InputError

# A direction's share of a two-way count is mostly between 40% and 60%.
_SPLIT_DEVIATION = 0.06


def join_readings(network: Network, table: Table, options: ReadOptions) -> Network:
    if not len(table):
        raise _no_readings(table)
    table = _one_row_per_edge(network, table)
    keys = key_columns(network, table, options, n_values=1)
    capacity = table.lookup(options.capacity_column) or table.named(names.CAPACITY, keys.columns)
    columns = _columns(table, options, [*keys.columns, capacity])
    used = [*keys.columns, *columns.flows, *columns.times, columns.error, capacity]
    notes = list(table.notes)
    if ignored := [column for column in table.columns if column not in used]:
        notes.append(f"{table.name}: ignored the columns {', '.join(ignored)}.")
    unit = names.unit_in(columns.flows[0])
    if unit and network.unit:
        network, note = _in_unit(network, unit, table.name)
        notes += note

    directed = network.knowledge.nonnegative and not options.two_way
    edge, sign = match_edges(network, table, keys, directed=directed)
    if options.two_way:
        sign = np.abs(sign)
    if n_reversed := np.sum(sign < 0):
        notes.append(
            f"{table.name}: {n_reversed} rows name their edge in reverse, so their sign flips."
        )
    joined = attach_readings(replace(network, periods=()), table, columns, edge, sign)
    if capacity:
        known = network.knowledge.capacity
        bounds = np.full(network.graph.n_edges, np.nan) if known is None else known.copy()
        given = table.numbers(capacity, nonnegative=True, unbounded=True)
        bounds[edge[~np.isnan(given)]] = given[~np.isnan(given)]
        joined = joined.knowing(capacity=bounds)

    own, flow = network.flow, joined.flow
    if own is None and not capacity and flow is not None and np.isnan(flow).all():
        raise _no_readings(table)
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


def _no_readings(table: Table) -> InputError:
    return InputError(f"{table.name} has no readings, so there is nothing to impute from.")


def _in_unit(network: Network, unit: str, readings: str) -> tuple[Network, list[str]]:
    """Restate a water network's amounts in the unit that its readings are in."""
    ours, theirs = litres_per_second(network.unit or ""), litres_per_second(unit)
    if ours is None or theirs is None or ours == theirs:
        same = ours == theirs and (ours or unit.casefold() == (network.unit or "").casefold())
        note = (
            f"{readings} is in {unit} and {network.name} in {network.unit}: taken to be the same."
        )
        return network, [] if same else [note]

    factor, known, supply_at = ours / theirs, network.knowledge, network.supply_at

    def converted_supply_at(seconds: float, on_clock: bool) -> tuple[Floats, Floats]:
        assert supply_at is not None
        supply, error = supply_at(seconds, on_clock)
        return factor * supply, factor * error

    amounts = {name: getattr(known, name) for name in ("supply", "supply_error", "capacity")}
    converted = replace(
        network.knowing(**{name: factor * v for name, v in amounts.items() if v is not None}),
        flow=None if network.flow is None else factor * network.flow,
        unit=unit,
        supply_at=converted_supply_at if supply_at else None,
    )
    return converted, [f"{network.name} was converted from {network.unit} to the readings' {unit}."]


def _one_row_per_edge(network: Network, table: Table) -> Table:
    """Loggers write a row per time and a column per meter: turn that into time, id and flow."""
    first, *others = table.columns
    if network.edge_ids is None or not others or names.plain(first) not in names.TIME:
        return table
    if table.named(names.EDGE_ID + names.SOURCE + names.FLOW):
        return table
    if np.all(positions(network.edge_ids, others) == ABSENT):
        return table
    long = table.frame.melt(first, var_name="edge_id", value_name="flow", ignore_index=False)
    return replace(table, frame=long)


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
    """Share each count between a road's two links, with an error for the unknown split."""
    if network.flow is None:
        return network
    graph = network.graph
    twin, n_twins = edges_between(network, graph.head, graph.tail)
    n_parallel = edges_between(network, graph.tail, graph.head)[1]
    counted = ~np.isnan(network.flow) & (n_twins > 0) & (graph.tail != graph.head)
    if (unclear := counted & (n_twins + n_parallel > 2)).any():
        name = describe_edge(network, int(unclear.argmax()))
        raise InputError(f"{network.name}: {name} has parallel links, so no single opposite one.")
    pairs = np.unique(np.sort([np.flatnonzero(counted), twin[counted]], axis=0).T, axis=0)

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
        own_error = np.nan_to_num(np.fmax(*error[pairs.T]))
        error[pairs.T] = np.hypot(_SPLIT_DEVIATION * total, own_error / 2)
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
    if n_single := np.sum(~np.isnan(network.flow) & ~counted):
        network = network.noting(
            f"{n_single} counted links have no opposite, so keep their whole count."
        )
    network = network.knowing(reading_error=error, nonnegative=True)
    return replace(network, flow=flow, periods=tuple(periods), two_way=pairs)
