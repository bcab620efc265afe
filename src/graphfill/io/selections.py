"""Lists of nodes or edges: seed sets, boundary nodes, and the edges that may get a sensor."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphfill.io.geo.columns import positions_in
from graphfill.io.geo.nodes import nodes_at
from graphfill.io.ids import ABSENT, positions, spell, spelled
from graphfill.io.joins.counters import edges_at
from graphfill.io.joins.matching import match_edges
from graphfill.io.joins.points import Points, keys_or_points
from graphfill.io.network import Network
from graphfill.io.options import DEFAULTS, ReadOptions
from graphfill.io.sources import is_path, read_table
from graphfill.io.tables import names
from graphfill.io.tables.table import Table
from graphfill.support.arrays import Ints, Mask


def as_selection(selection: Any) -> Any:
    """A list or a table stays as it is. Anything else is a file's name, or else a single id."""
    is_file = isinstance(selection, str) and Path(selection).expanduser().is_file()
    return [selection] if np.isscalar(selection) and not is_file else selection


def read_node_set(network: Network, source: Any, encoding: str | None = None) -> Ints:
    """The distinct nodes that a list, or a table's column, names."""
    if not _is_table(source):
        return np.unique(network.find_nodes(source))
    table = read_table(
        source, ReadOptions(encoding=encoding), "The list of nodes", network.node_ids
    )
    table = _chosen_rows(table, names.BOUNDARY)
    if not network.has_own_node_ids and (placed := positions_in(table)):
        return np.unique(nodes_at(network, table, placed, DEFAULTS).frame["node"])
    if _is_one_line(table):
        return np.unique(network.find_nodes(table.frame.iloc[0]))
    ids = table.ids(table.named(names.NODE) or table.columns[0], "node")
    nodes = positions(network.node_ids, ids)
    if (absent := nodes == ABSENT).any():
        name = spell(ids.iloc[absent.argmax()])
        raise table.error(absent.argmax(), f"{network.name} has no node {name!r}.")
    return np.unique(nodes)


def read_edge_set(network: Network, source: Any, options: ReadOptions = DEFAULTS) -> Mask:
    chosen = np.zeros(network.graph.n_edges, dtype=bool)
    chosen[read_edge_list(network, source, options)] = True
    return chosen


def read_edge_list(network: Network, source: Any, options: ReadOptions = DEFAULTS) -> Ints:
    """The distinct edges that a list or a table names, by id or by end nodes, in its order."""
    if _is_table(source):
        table = read_table(
            source, replace(options, sheet=None), "The list of edges", edge_names(network)
        )
        table = _chosen_rows(table, names.ALLOWED)
        if _is_one_line(table) and _are_edge_ids(network, table.frame.iloc[0]):
            return read_edge_list(network, list(table.frame.iloc[0]), options)
    else:
        named = list(source)
        if network.edge_ids is None and len(named) % 2 == 0 and all(map(np.isscalar, named)):
            named = list(zip(named[::2], named[1::2], strict=True))  # A,B is one edge's ends.
        column = pd.Series(named, dtype=object)
        table = with_pairs_split(Table.of("The list of edges", pd.DataFrame({0: column})))
    if not len(table):
        return np.arange(0)
    keys = keys_or_points(network, table, options, n_values=0)
    if isinstance(keys, Points):
        return pd.unique(edges_at(network, table, keys))
    return pd.unique(match_edges(network, table, keys)[0])


def _chosen_rows(table: Table, usual: tuple[str, ...]) -> Table:
    """A table may list everything, with a column that says yes or no."""
    if len(table.columns) < 2 or (column := table.named(usual)) is None:
        return table
    return replace(table, frame=table.frame[table.flags(column)].drop(columns=column))


def _is_one_line(table: Table) -> bool:
    """Whether a file holds A,B,C as the command line would."""
    return len(table) == 1 and not table.has_header


def _are_edge_ids(network: Network, cells: pd.Series) -> bool:
    if network.edge_ids is None:
        return False
    is_pair = len(cells) == 2 and np.all(positions(network.node_ids, cells) != ABSENT)
    return not is_pair and bool(np.all(positions(network.edge_ids, cells) != ABSENT))


def edge_names(network: Network) -> pd.Index:
    """What the first cell of a row about an edge can be."""
    nodes = spelled(network.node_ids)
    return nodes if network.edge_ids is None else nodes.append(spelled(network.edge_ids))


def with_pairs_split(table: Table) -> Table:
    """Split a first column of (source, target) or (source, target, key), as a dict's keys are."""
    first = table.frame.iloc[:, 0] if table.columns else pd.Series()
    if not len(first) or not all(isinstance(key, tuple | list) for key in first):
        return table
    if (sizes := set(map(len, first))) not in ({2}, {3}):
        return table
    columns = ["source", "target", "key"][: sizes.pop()]
    ends = pd.DataFrame(list(first), first.index, columns, dtype=object)
    return replace(table, frame=pd.concat([ends, table.frame.iloc[:, 1:]], axis="columns"))


def _is_table(source: Any) -> bool:
    return is_path(source) or isinstance(source, pd.DataFrame)
