"""Find the edge that each row of a table names, by its id or by its end nodes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.ids import ABSENT, most_alike, positions, spell, spelled
from graphfill.io.joins.keys import n_named
from graphfill.io.network import Network
from graphfill.io.options import Column, ReadOptions, how_to_set
from graphfill.io.tables import names
from graphfill.io.tables.numbers import is_number
from graphfill.io.tables.table import Table
from graphfill.io.times.node_series import named_time
from graphfill.io.times.tables import time_columns
from graphfill.orientation import edges_between
from graphfill.support.arrays import Floats, Ints

# Beside a column called pipe, one called id is the meter's, so that name comes last.
_EDGE_ID = (*(name for name in names.EDGE_ID if name != "id"), "id")
_PRIMARY_KEYS = ("fid", "objectid", "ogcfid", "gid")


@dataclass(frozen=True)
class Keys:
    """The columns that name an edge, and the network's ids that `id_column` refers to.

    `parallel` tells edges between the same ends apart, as a multigraph's key does.
    """

    ends: tuple[str, str] | None
    id_column: str | None
    edge_ids: pd.Index | None
    parallel: str | None = None

    @property
    def columns(self) -> list[str]:
        return [*(self.ends or ()), *filter(None, (self.id_column, self.parallel))]


def key_columns(network: Network, table: Table, options: ReadOptions, n_values: int) -> Keys:
    """`n_values` is how many columns follow the keys in a table whose names say nothing."""

    def find(chosen: Column | None, usual: tuple[str, ...], n_keys: int) -> str | None:
        if isinstance(chosen, str) and not chosen.isdecimal():
            return table.lookup(chosen) or table.named(usual)
        # A position may be meant for the network's own table, so it is the last resort.
        has_choice = len(table.columns) > n_keys + n_values
        return table.named(usual) or (table.lookup(chosen) if has_choice else None)

    network = network.whole
    if table.named(names.SHAPE) == table.columns[-1] != table.columns[0]:
        table = replace(table, frame=table.frame.iloc[:, :-1])
    sources, targets = names.of_ends(table.columns)
    source = find(options.source_column, sources, 2)
    target = find(options.target_column, targets, 2)
    ends = (source, target) if source and target else None
    id_column = find(options.id_column, _EDGE_ID, 1)
    own = Table.of(network.name, network.edge_columns)
    if ends and (parallel := table.named(["key"])) and own.named(["key"]):
        return Keys(ends, None, None, parallel)
    if id_column is None and not ends:
        shared = [name for name in names.ROW_ID if own.named([name])]
        id_column = None if table.columns[0] in own.columns else table.named(shared)
    edge_ids = network.edge_ids
    if table.has_header and id_column and (same := own.lookup(id_column)):
        edge_ids = pd.Index(own.frame[same])
    elif edge_ids is None and (primary := own.named(_PRIMARY_KEYS)):
        edge_ids = (
            pd.Index(own.frame[primary])
            if id_column or len(table.columns) <= 1 + n_values
            else None
        )
    if (
        ends
        and id_column
        and edge_ids is not None
        and not n_named(network.node_ids, table.frame[ends[0]])
    ):
        ends = None  # Start and end, or from and to, are times.
    if not ends and not (id_column and edge_ids is not None):
        first = id_column or table.columns[0]
        if table.has_header and first in network.edge_columns:
            id_column, edge_ids = first, pd.Index(network.edge_columns[first])
        elif (
            not id_column and len(table.columns) == 2 + n_values and not _names_ids(network, table)
        ):
            ends = (table.columns[0], table.columns[1])
        elif edge_ids is not None:
            id_column = _column_of_ids(table, options, edge_ids)
        elif id_column or len(table.columns) <= 1 + n_values:
            raise InputError(
                f"{table.name} names edges by id, but {network.name} has no edge ids. "
                "Give the network a column called id, or name edges by source and target."
            )
        else:
            raise table.lacks("each end of an edge", "source_column", "target_column")
    return Keys(ends, id_column if edge_ids is not None else None, edge_ids)


def _column_of_ids(table: Table, options: ReadOptions, ids: pd.Index) -> str:
    """The column with the most edge ids, which beside a named flow must be the only such one."""
    flow = table.lookup(options.flow_column) or table.named((*names.FLOW, "value"))
    times = time_columns(table, named_time(table, options), ())
    free = [c for c in table.columns if c not in (flow, *times) and not names.is_period(c)]
    free = free or table.columns
    n_ids = {column: np.sum(positions(ids, table.frame[column]) != ABSENT) for column in free}
    if flow:
        fits = [(n_ids[column], n_named(ids, table.frame[column])) for column in free]
        if (best := max(fits))[0] == len(table) and fits.count(best) > 1:
            raise table.lacks("the edge ids", "id_column")
        return free[fits.index(best)]

    # Any of these columns may hold readings that happen to be ids, so name and place decide.
    found = max(free, key=lambda c: (n_ids[c] > 0 and names.is_key(c), 2 * n_ids[c] > len(table)))
    is_log = times and not table.frame.duplicated(times).any()
    if is_log and not names.is_key(found) and all(map(is_number, spelled(table.frame[found]))):
        raise InputError(
            f"{table.name} has a row per time, but its column {found!r} is named after no edge. "
            f"Head each meter's column with its edge's id, such as {most_alike(ids, found)!r}. "
            f"If the column holds ids, name it with {how_to_set('id_column')}."
        )
    return found


def _names_ids(network: Network, table: Table) -> bool:
    """Whether three nameless columns are id, time and flow, and not source, target and flow."""
    if network.edge_ids is None:
        return False
    return table.named(names.TIME + names.ERROR) is not None or bool(
        np.mean(positions(network.node_ids, table.frame.iloc[:, 1]) == ABSENT) > 0.5
    )


def match_edges(network: Network, table: Table, keys: Keys) -> tuple[Ints, Floats]:
    """Each row's edge, and −1 where the row names its ends in reverse.

    A line that was cut is named by its longest stretch.
    """
    if network.cut is not None:
        line, sign = match_edges(network.whole, table, keys)
        return network.cut.longest()[line], sign
    graph = network.graph
    if keys.parallel is not None:
        return _by_ends_and_key(network, table, keys)
    if keys.ends is None:
        return _by_id(network, table, keys), np.ones(len(table))

    tail, head = (
        positions(network.node_ids, table.ids(column, "end node")) for column in keys.ends
    )
    if np.array_equal(tail, graph.tail) and np.array_equal(head, graph.head):
        return np.arange(graph.n_edges), np.ones(graph.n_edges)
    if keys.id_column and keys.edge_ids is not None:
        # Ids tell parallel edges apart, unless they are the meters' own.
        edge = positions(keys.edge_ids, table.frame[keys.id_column])
        along = (graph.tail[edge] == tail) & (graph.head[edge] == head)
        against = (graph.tail[edge] == head) & (graph.head[edge] == tail)
        if np.all((edge != ABSENT) & (along | against)):
            return edge, np.where(along, 1.0, -1.0)

    along_edge, n_along = edges_between(graph, tail, head)
    against_edge, n_against = edges_between(graph, head, tail)
    # Opposite rows are a road's two directions, but opposite pipes or lines are parallel.
    is_conduit = network.problem.resistance is not None
    n_matches = np.where(
        (n_along == 0) | (is_conduit & (tail != head)), n_along + n_against, n_along
    )
    if (bad := n_matches != 1).any():
        row = int(bad.argmax())
        source, target = (repr(spell(table.frame[column].iloc[row])) for column in keys.ends)
        cause = f"no edge of {network.name} runs from {source} to {target}."
        if n_matches[row] > 1:
            cause = (
                f"{n_matches[row]} edges of {network.name} join {source} and {target}. "
                "Name the one that is meant by its id, or in a column key."
            )
        raise table.error(row, cause)
    return np.where(n_along, along_edge, against_edge), np.where(n_along, 1.0, -1.0)


def _by_ends_and_key(network: Network, table: Table, keys: Keys) -> tuple[Ints, Floats]:
    """OSMnx's files may have u and v beside from and to, and in either order."""
    assert keys.ends is not None and keys.parallel is not None
    own = Table.of(network.name, network.edge_columns)
    ends = list(network.ends().values())
    key = own.frame[own.named(["key"])]
    named = [own.frame[same] for column in keys.ends if (same := own.lookup(column))]
    u, v, k = (table.filled(column, "key") for column in (*keys.ends, keys.parallel))

    def joined(*columns: Any) -> pd.Index:
        return spelled(columns[0]) + ", " + spelled(columns[1]) + ", " + spelled(columns[2])

    known = joined(*(named if len(named) == 2 else ends), key)
    edge = positions(known, joined(u, v, k))
    edge = np.where(edge == ABSENT, positions(known, joined(v, u, k)), edge)
    if (absent := edge == ABSENT).any():
        wanted = joined(u, v, k)[absent][0]
        raise table.error(absent.argmax(), f"{network.name} has no edge ({wanted}).")
    return edge, np.where(spelled(ends[0])[edge] == spelled(u), 1.0, -1.0)


def _by_id(network: Network, table: Table, keys: Keys) -> Ints:
    assert keys.id_column is not None and keys.edge_ids is not None
    wanted, known = spelled(table.ids(keys.id_column, "edge id")), spelled(keys.edge_ids)
    edge = positions(known, wanted)
    if (absent := edge == ABSENT).any():
        raise table.error(
            absent.argmax(),
            f"{network.name} has no edge {wanted[absent][0]!r}. "
            f"Its edges have ids such as {most_alike(known, wanted[absent][0])!r}.",
        )
    if (shared := known.duplicated(keep=False)[edge]).any():
        raise table.error(
            shared.argmax(), f"several edges of {network.name} have the id {wanted[shared][0]!r}."
        )
    return edge
