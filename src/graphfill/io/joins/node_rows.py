"""Tables with a row for each node. In a job on classes, a node needs no edge."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.geo.columns import positions_in
from graphfill.io.geo.nodes import nodes_at, with_nodes_at
from graphfill.io.ids import ABSENT, as_seen, most_alike, positions, spell, spelled
from graphfill.io.joins.keys import counts_rows, key_notes, node_column
from graphfill.io.joins.repeats import checked_for_repeats
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.tables import names
from graphfill.io.tables.table import NAMELESS_FIRST, Table
from graphfill.problems import FlowProblem
from graphfill.support.arrays import Ints
from graphfill.support.wording import counted

_INTEGER = r"0|-?[1-9][0-9]{0,17}"


@dataclass(frozen=True, eq=False)
class NodeRows:
    """Row r of `table` is about `node[r]`, which the column `key` names, if there is one."""

    table: Table
    node: Ints
    key: str | None = None


def join_node_rows(
    network: Network, table: Table, options: ReadOptions
) -> tuple[Network, NodeRows]:
    """Find each row's node, add those that the network lacks, and take their coordinates."""
    table = with_usual_names(table)
    if not network.has_own_node_ids and (placed := positions_in(table)):
        located = nodes_at(network, table, placed, options)
        table, options = located, replace(options, node_column="node")
    key = table.lookup(options.node_column) or node_column(table, network.node_ids)
    assert key is not None
    try:
        ids = table.ids(key, "node")
        if key == NAMELESS_FIRST:
            _refuse_shifted_rows(network, table, ids)
        known = network.graph.n_nodes
        network = network.noting(*table.notes, *key_notes(table, key, options))
        network, node = with_nodes_named(network, ids, table.name)
        network = checked_for_repeats(network, table, node, None)
        is_guess = key != table.lookup(options.node_column) and names.plain(key) not in names.NODE
        if is_guess and 2 * np.sum(node < known) < min(known, node.size):
            raise InputError(f"{table.name}: few cells of its column {key!r} name a node.")
    except InputError as error:
        if names.plain(key) in names.NODE:
            raise
        raise InputError(
            f"{error} Give the ids in a column called node, or name theirs with "
            f"{how_to_set('node_column')}."
        ) from None
    try:
        if placed := positions_in(table):
            network = with_nodes_at(network, node, placed)
    except InputError as error:
        network = network.noting(f"{error} Those columns give no positions.")
    return network, NodeRows(table, node, key)


def with_usual_names(table: Table) -> Table:
    """Three columns without names are a node and its position."""
    if not len(table):
        raise InputError(f"{table.name} has no nodes: it is empty.")
    if table.has_header or len(table.columns) != 3:
        return table
    return replace(table, frame=table.frame.set_axis(["node", "x", "y"], axis="columns"))


def with_nodes_named(
    network: Network, ids: pd.Series, source: str, none: str | None = None
) -> tuple[Network, Ints]:
    """Each id's node, which is added if need be. `none` starts the error if the graph has none."""
    found = positions(network.node_ids, ids)
    if network.node_aliases is not None and np.all(found == ABSENT):
        aliased = positions(network.node_aliases, ids)
        if np.any(aliased != ABSENT):
            swapped = replace(network, node_ids=network.node_aliases, node_aliases=network.node_ids)
            network, found = swapped, aliased
    absent = found == ABSENT
    if absent.all():
        raise InputError(
            f"{none or f'No node of {source}'} is in the graph: {source if none else 'it'} has ids "
            f"such as {spell(ids.iloc[0])!r}, and {network.name} such as "
            f"{most_alike(network.node_ids, ids.iloc[0])!r}."
        )
    if not absent.any():
        return network, found
    codes = pd.factorize(as_seen(spelled(ids[absent])))[0]
    found[absent] = network.graph.n_nodes + codes
    new = pd.Index(ids[absent].iloc[np.unique(codes, return_index=True)[1]], tupleize_cols=False)
    return with_more_nodes(network, new, source), found


def with_more_nodes(network: Network, ids: pd.Index, source: str) -> Network:
    """New ids that are whole numbers take the type of the others."""
    if network.node_ids.dtype == "str" and ids.dtype.kind in "iu":
        ids = spelled(ids)
    elif network.node_ids.dtype == np.int64 and spelled(ids).str.fullmatch(_INTEGER).all():
        ids = spelled(ids).astype(np.int64)

    def extended(known: pd.Index) -> pd.Index:
        if known.dtype == ids.dtype:
            return known.append(ids)
        return known.astype(object).append(ids.astype(object))

    n_nodes, coordinates = network.graph.n_nodes + len(ids), network.coordinates
    if coordinates is not None:
        coordinates = np.vstack([coordinates, np.full((len(ids), 2), np.nan)])
    return replace(
        network,
        problem=FlowProblem(replace(network.graph, n_nodes=n_nodes)),
        node_ids=extended(network.node_ids),
        node_aliases=None if network.node_aliases is None else extended(network.node_aliases),
        labels=None if network.labels is None else network.labels.reindex(range(n_nodes)),
        coordinates=coordinates,
    ).noting(
        f"{source} names {counted(len(ids), 'node')} in no edge of {network.name}, such as "
        f"{spell(ids[0])!r}. Those are in the result too."
    )


def _refuse_shifted_rows(network: Network, table: Table, ids: pd.Series) -> None:
    """A DataFrame counts its rows from 0, whatever the nodes are called."""
    rows = pd.RangeIndex(len(ids))
    if table.has_header and counts_rows(ids):
        found = positions(rows, network.node_ids)
        if np.any(found == ABSENT) and not np.any(found == 0):
            raise InputError(
                f"{table.name} has no column of node ids, and its row numbers, 0 to {rows[-1]:,}, "
                f"are not the ids of {network.name}."
            )
