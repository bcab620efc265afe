"""Join what a table says about nodes: coordinates, boundary, supply and demand."""

from dataclasses import replace

import numpy as np

from graphfill.errors import InputError
from graphfill.io.geo.columns import positions_in
from graphfill.io.geo.nodes import nodes_at, with_nodes_at
from graphfill.io.ids import ABSENT, most_alike, positions, spell
from graphfill.io.joins.keys import key_notes, node_column
from graphfill.io.joins.node_rows import with_usual_names
from graphfill.io.joins.repeats import checked_for_repeats
from graphfill.io.network import Network, overlaid
from graphfill.io.options import ReadOptions
from graphfill.io.tables import names
from graphfill.io.tables.table import NAMELESS_FIRST, Table, first_repeat
from graphfill.io.times.node_series import NodeSeries, named_time
from graphfill.io.times.tables import NO_PERIOD, periods_of_rows, time_columns
from graphfill.io.water.gauges import without_gauge_columns
from graphfill.support.arrays import Floats, Ints
from graphfill.support.wording import counted

_AMOUNTS = names.SUPPLY, names.DEMAND, names.SUPPLY_ERROR


def join_nodes(network: Network, table: Table, options: ReadOptions) -> Network:
    table = with_usual_names(table)
    if not network.has_own_node_ids and (placed := positions_in(table)):
        table = nodes_at(network, table, placed, options)
        options = replace(options, node_column="node")
    column = table.lookup(options.node_column) or node_column(table, network.node_ids)
    assert column is not None
    ids = table.ids(column, "node")
    node = positions(network.node_ids, ids)
    present = node != ABSENT
    if not present.any():
        raise InputError(
            f"No node of {table.name} is in the graph: it has ids such as {spell(ids.iloc[0])!r}, "
            f"and {network.name} such as {most_alike(network.node_ids, ids.iloc[0])!r}."
        )
    network = network.noting(*table.notes, *key_notes(table, column, options))
    if not present.all():
        network = network.noting(
            f"{table.name}: ignored {counted(ids[~present].nunique(), 'node')} in no edge, "
            f"such as {spell(ids[~present].iloc[0])!r}."
        )
    table, node = table.rows(present), node[present]
    table = replace(table, frame=table.frame.drop(columns=column))
    times = time_columns(table, named_time(table, options), ())
    if network.water_model is not None:
        network, table = without_gauge_columns(network, table, node, options)
        if network.gauges and all(
            c in times or names.plain(c) in names.ERROR for c in table.columns
        ):
            return network
    if times and first_repeat(node):
        network, used = _with_series(network, table, times, node, options)
    else:
        network = checked_for_repeats(network, table, node, None)
        network, used = apply_node_facts(network, table, node)
    row_numbers = [NAMELESS_FIRST] if table.has_header else []
    if ignored := [name for name in table.columns if name not in (*used, *row_numbers)]:
        network = network.noting(f"{table.name}: ignored the columns {', '.join(ignored)}.")
    return network


def _with_series(
    network: Network, table: Table, times: list[str], node: Ints, options: ReadOptions
) -> tuple[Network, list[str | None]]:
    """Keep the rows with times until the readings' are known. The others hold at all times."""
    amounts = [table.named(spellings) for spellings in _AMOUNTS]
    varying = [column for column in table.columns if column in amounts or names.is_gauged(column)]
    has_value = table.frame[varying].notna().any(axis="columns").to_numpy()
    period, periods = periods_of_rows(table, times, node, has_value, options)
    network = checked_for_repeats(network, table, node, period)
    timed = period != NO_PERIOD
    fixed = replace(table, frame=table.frame.drop(columns=varying))
    network, used = apply_node_facts(network, fixed, node)
    if not timed.all():
        network = apply_node_facts(network, table.rows(~timed), node[~timed])[0]
    if periods is None or not varying:
        return network, [*used, *amounts]
    series = NodeSeries(table.rows(timed), node[timed], period[timed], periods, network.unit)
    return replace(network, node_series=series), [*used, *times, *amounts]


def net_supply(table: Table) -> tuple[Floats, Floats] | None:
    """Each row's supply less its demand, and the standard deviation of that."""
    supply, demand, supply_error = map(table.named, _AMOUNTS)
    if not (supply or demand):
        return None
    terms = [sign * table.numbers(c) for sign, c in ((1, supply), (-1, demand)) if c]
    net = np.where(np.isnan(terms).all(axis=0), np.nan, np.nansum(terms, axis=0))
    error = table.numbers(supply_error, nonnegative=True) if supply_error else 0.0
    return net, np.where(np.isnan(net), np.nan, np.nan_to_num(error))


def apply_node_facts(
    network: Network, table: Table, node: Ints
) -> tuple[Network, list[str | None]]:
    """Row r of `table` is about `node[r]`. Also returns the columns that were understood."""
    n_nodes, known = network.graph.n_nodes, network.problem

    def updated(old: Floats | None, values: Floats) -> Floats:
        return overlaid(old, n_nodes, node, values)

    used = [table.named(spellings) for spellings in (names.BOUNDARY, *_AMOUNTS)]
    boundary = used[0]
    if placed := positions_in(table):
        network, used = with_nodes_at(network, node, placed), [*used, *placed.columns]
    if boundary:
        marked = np.zeros(n_nodes, bool) if known.boundary is None else known.boundary.copy()
        marked[node[table.flags(boundary)]] = True
        network = network.knowing(boundary=marked)
    if (amounts := net_supply(table)) is not None:
        net, error = amounts
        network = network.knowing(
            supply=updated(known.supply, net), supply_error=updated(known.supply_error, error)
        )
    return network, used
