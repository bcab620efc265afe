"""Join what a table says about nodes: coordinates, boundary, supply and demand."""

from dataclasses import replace

import numpy as np

from graphfill.errors import InputError
from graphfill.io.ids import ABSENT, most_alike, positions, spell
from graphfill.io.joins.keys import node_column
from graphfill.io.network import Network, overlaid
from graphfill.io.options import ReadOptions
from graphfill.io.tables import names
from graphfill.io.tables.table import Table, first_repeat
from graphfill.support.arrays import Floats, Ints
from graphfill.support.wording import counted


def join_nodes(network: Network, table: Table, options: ReadOptions) -> Network:
    if not table.has_header and len(table.columns) == 3:
        table = replace(table, frame=table.frame.set_axis(["node", "x", "y"], axis="columns"))
    if not len(table):
        raise InputError(f"{table.name} has no nodes: it is empty.")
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
    network = network.noting(*table.notes)
    if not present.all():
        network = network.noting(
            f"{table.name}: ignored {counted(np.sum(~present), 'node')} in no edge, "
            f"such as {spell(ids[~present].iloc[0])!r}."
        )
    table, node = table.rows(present), node[present]
    if repeat := first_repeat(node):
        raise table.error(
            repeat, f"two rows for the node {spell(network.node_ids[node[repeat[0]]])!r}."
        )

    others = table.frame.drop(columns=column)
    network, used = apply_node_facts(network, replace(table, frame=others), node)
    if ignored := [name for name in others.columns if name not in used]:
        network = network.noting(f"{table.name}: ignored the columns {', '.join(ignored)}.")
    return network


def apply_node_facts(
    network: Network, table: Table, node: Ints
) -> tuple[Network, list[str | None]]:
    """Row r of `table` is about `node[r]`. Also returns the columns that were understood."""
    n_nodes, known = network.graph.n_nodes, network.problem

    def updated(old: Floats | None, values: Floats) -> Floats:
        return overlaid(old, n_nodes, node, values)

    usual = names.X, names.Y, names.BOUNDARY, names.SUPPLY, names.DEMAND, names.SUPPLY_ERROR
    used = [table.named(spellings) for spellings in usual]
    x, y, boundary, supply, demand, supply_error = used
    if x and y:
        points = np.column_stack([table.numbers(x), table.numbers(y)])
        network = replace(network, coordinates=updated(network.coordinates, points))
    if boundary:
        marked = np.zeros(n_nodes, bool) if known.boundary is None else known.boundary.copy()
        marked[node] |= table.flags(boundary)
        network = network.knowing(boundary=marked)
    if supply or demand:
        terms = [sign * table.numbers(c) for sign, c in ((1, supply), (-1, demand)) if c]
        net = np.where(np.isnan(terms).all(axis=0), np.nan, np.nansum(terms, axis=0))
        error = table.numbers(supply_error, nonnegative=True) if supply_error else 0.0
        error = np.where(np.isnan(net), np.nan, np.nan_to_num(error))
        network = network.knowing(
            supply=updated(known.supply, net), supply_error=updated(known.supply_error, error)
        )
    return network, used
