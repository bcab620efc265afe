"""From a table with one row per edge to a network."""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.graph import Graph, pair_keys
from graphfill.io.attributes import read_attributes, travel_time
from graphfill.io.directions import read_directions
from graphfill.io.edge_facts import fact_columns, with_facts
from graphfill.io.gmns import link_directions
from graphfill.io.ids import is_rounded, spell, spelled
from graphfill.io.joins.meters import unit_of
from graphfill.io.limits import MAX_EDGES, MAX_NODES, check_count
from graphfill.io.network import Network
from graphfill.io.numbering import number_nodes
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.readings import HOW_TO_SUM, ReadingColumns, attach_readings, reading_columns
from graphfill.io.tables import names
from graphfill.io.tables.codes import measured
from graphfill.io.tables.missing import blanked
from graphfill.io.tables.numbers import is_number
from graphfill.io.tables.table import NAMELESS_FIRST, Table, first_repeat
from graphfill.problems import FlowProblem
from graphfill.support.arrays import Floats, Ints

_RESERVED = ("source", "target", "flow")


def from_edge_list(table: Table, options: ReadOptions) -> Network:
    source, target = end_columns(table, options)
    ends = table.filled(source, "source node"), table.filled(target, "target node")
    tail, head, node_ids = number_nodes(*ends)
    if is_rounded(node_ids).any():  # Only then are all rows searched, for the line to name.
        for column in source, target:
            table.ids(column, "node")
    if not table.has_header and len(table.columns) > 2 and [source, target] == table.columns[:2]:
        # Without names, the third column is the flow, or the weight.
        if options.weighted and options.weight_column is None:
            options = replace(options, weight_column=3)
        elif options.flow_column is None and not options.period_columns:
            if len(table.columns) > 3 and not options.ignore_flows:
                raise table.lacks("the flow", "flow_column")
            if len(table.columns) > 3 and table.frame.iloc[:, 2].hasnans:
                raise table.error(
                    table.frame.iloc[:, -1].notna().argmax(),
                    f"there are {len(table.columns)} fields, and 2 on other lines. Give one edge "
                    "per line, not a node with all its neighbours.",
                )
            options = replace(options, flow_column=3)
            if not options.ignore_flows:
                note = f"{table.name} has no header: its third column is taken as the flow."
                table = replace(table, notes=(*table.notes, note))
    return assemble(table, options, tail, head, node_ids, ends=(source, target))


def end_columns(table: Table, options: ReadOptions) -> tuple[str, str]:
    _refuse_empty(table)
    if len(table.columns) < 2:
        raise InputError(
            f"{table.name} has one column, but an edge needs a source and a target. "
            "Separate them by commas, semicolons, tabs or spaces."
        )
    source, target = table.find_ends(options)
    # pandas and R save their row numbers as a first column without a name.
    has_row_numbers = table.has_header and table.columns[0] == NAMELESS_FIRST
    free = table.columns[1:] if has_row_numbers else table.columns
    if not table.has_header or len(free) == 2:
        free = [column for column in free if column not in (source, target)]
        source = source or free.pop(0)
        target = target or free.pop(0)
    if source is None or target is None or source == target:
        raise table.lacks("each end of an edge", "source_column", "target_column")
    return source, target


def assemble(
    table: Table,
    options: ReadOptions,
    tail: Ints,
    head: Ints,
    node_ids: pd.Index,
    ends: tuple[str, ...] = (),
) -> Network:
    """Read the ids, flows and other facts in `table`, whose row e runs from tail[e] to head[e]."""
    _refuse_empty(table)
    check_count(table.name, len(table), "edges", MAX_EDGES)
    check_count(table.name, len(node_ids), "nodes", MAX_NODES)
    id_column = table.lookup(options.id_column)
    if id_column is None or id_column in ends:
        id_column = table.named(names.EDGE_ID, ends)
    facts = fact_columns(table, options, [*ends, id_column])
    taken = [*ends, id_column, facts.prior, facts.site]
    columns = ReadingColumns() if options.ignore_flows else reading_columns(table, options, taken)
    table = measured(table, columns.flows, options.missing)

    columns, edge = _edge_of_each_row(table, options, columns, id_column, tail, head)
    edge_table, first_rows, notes = table, None, table.notes
    if columns.times:
        first_rows = np.unique(edge, return_index=True)[1]
        edge_table = replace(table, frame=table.frame.iloc[first_rows])
        tail, head = tail[first_rows], head[first_rows]
    elif columns.flows and (unused := table.named(names.TIME, taken)):
        notes += (
            f"{table.name}: each row is an edge, and {unused!r} is not taken as the time of its "
            f"reading. If it is, set {how_to_set('time_column')}.",
        )

    directions, on_directions = read_directions(edge_table)
    weights, on_weights = _weights(edge_table, options, ends, tail, head, len(node_ids))
    graph = Graph(len(node_ids), tail, head, weights)
    network = Network(
        table.name,
        FlowProblem(graph),
        node_ids,
        edge_columns=_other_columns(edge_table, [*ends, *columns.flows, *columns.times]),
        edge_ids=pd.Index(edge_table.frame[id_column]) if id_column else None,
        first_rows=first_rows,
        directions=link_directions(edge_table, graph) if directions is None else directions,
        notes=notes + on_directions + on_weights,
    )
    taken += [*columns.flows, *columns.times, columns.error]
    taken += map(table.lookup, (options.flow_column, *options.period_columns))
    edge_table = blanked(edge_table, edge_table.columns, options.missing)
    attributes = read_attributes(edge_table, options, taken)
    network = network.knowing(attributes=attributes, travel_cost=travel_time(attributes))
    try:
        network = with_facts(network, edge_table, facts, np.arange(len(edge_table)))
        if cost := table.named(names.TRAVEL_COST, taken):
            stated = edge_table.numbers(cost, nonnegative=True, unbounded=True)
            network = network.knowing(travel_cost=stated)
    except InputError as error:
        # A job that wants no flows from this table must not fail on their bounds.
        if not options.ignore_flows:
            raise
        network = network.noting(f"{error} That column is ignored.")
    if not columns.flows:
        return network
    network = replace(network, unit=unit_of(table, columns.flows))
    return attach_readings(
        network, blanked(table, [columns.error], options.missing), options, columns, edge
    )


def _refuse_empty(table: Table) -> None:
    if not len(table):
        raise InputError(f"{table.name} has no edges: it is empty.")


def _other_columns(table: Table, used: list[str]) -> pd.DataFrame:
    if set(table.columns) <= set(used):
        return pd.DataFrame(index=pd.RangeIndex(len(table)))
    others = table.frame.drop(columns=used).reset_index(drop=True)
    return others.rename(columns={name: f"{name}_input" for name in _RESERVED})


def _edge_of_each_row(
    table: Table,
    options: ReadOptions,
    columns: ReadingColumns,
    id_column: str | None,
    tail: Ints,
    head: Ints,
) -> tuple[ReadingColumns, Ints]:
    """Rows are one edge if they share their ends and id, and a column tells their times apart."""
    if columns.flows and (columns.times or id_column):
        identity = pd.factorize(tail.astype(np.int64) << 32 | head)[0]
        if id_column:
            ids = pd.factorize(spelled(table.frame[id_column]))[0]
            identity = pd.factorize(identity * len(table) + ids)[0]
        if columns.times and (options.time_column or _is_series(table, columns, identity)):
            return columns, identity
        if id_column:
            _refuse_second_reading(table, identity, id_column, columns.flows[0])
    return replace(columns, times=()), np.arange(len(table))


def _is_series(table: Table, columns: ReadingColumns, identity: Ints) -> bool:
    """Whether a column called time is when readings were taken, and not, say, a travel time."""
    times = pd.DataFrame({column: spelled(table.frame[column]) for column in columns.times})
    distinct = ~times.assign(edge=identity).duplicated().to_numpy()
    repeats = np.bincount(identity[distinct]) > 1
    if not all(map(is_number, filter(None, times.iloc[:100, 0]))):
        return bool(repeats.any())
    read = np.unique(identity[~np.isnan(table.numbers(columns.flows[0]))])
    return bool(2 * repeats.sum() >= repeats.size or 2 * repeats[read].sum() > read.size)


def _refuse_second_reading(table: Table, identity: Ints, id_column: str, flow: str) -> None:
    rows = np.flatnonzero(table.frame[id_column].notna() & ~np.isnan(table.numbers(flow)))
    if repeat := first_repeat(identity[rows]):
        name = spell(table.frame[id_column].iloc[rows[repeat[0]]])
        raise table.error(
            rows[repeat], f"two readings for the edge {name!r}, with no time. {HOW_TO_SUM}"
        )


def _weights(
    table: Table, options: ReadOptions, ends: tuple[str, ...], tail: Ints, head: Ints, n_nodes: int
) -> tuple[Floats | None, tuple[str, ...]]:
    """Without a column of weights each row weighs 1, so that repeats count. Also returns notes."""
    if not options.weighted and options.weight_column is None:
        return None, ()
    if (column := table.find(options, "weight_column", names.WEIGHT, ends)) is None:
        if not first_repeat(pair_keys(tail, head, n_nodes)):
            raise table.lacks("the weight", "weight_column")
        note = f"{table.name} has no column of weights, so an edge weighs as much as it has rows."
        if len(table.columns) > len(ends):
            note += f" To weigh by a column, name it with {how_to_set('weight_column')}."
        return np.ones(len(table)), (note,)
    weight = table.numbers(column, nonnegative=True)
    if np.isnan(weight).any():
        raise table.error(np.isnan(weight).argmax(), f"the weight ({column}) is empty.")
    return weight, ()
