"""Join readings from a table of their own to a network."""

from dataclasses import replace

import numpy as np

from graphfill.io.directions import ALONG
from graphfill.io.edge_facts import fact_columns, with_facts
from graphfill.io.ids import spelled
from graphfill.io.joins.counters import attach_counts
from graphfill.io.joins.lanes import summed_over_lanes, with_lanes_as_rows
from graphfill.io.joins.matching import Keys, match_edges
from graphfill.io.joins.meters import in_unit, one_row_per_edge, unit_of
from graphfill.io.joins.points import Points, keys_or_points
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions
from graphfill.io.readings import (
    AS_MEASURED,
    ReadingColumns,
    attach_readings,
    reading_columns,
)
from graphfill.io.tables import names
from graphfill.io.tables.codes import measured
from graphfill.io.tables.missing import blanked
from graphfill.io.tables.table import Table
from graphfill.io.water.gauges import without_gauges
from graphfill.support.arrays import Floats, Ints
from graphfill.support.wording import counted

_BESIDE_FLOWS = names.SHAPE + names.QUALITY + names.IS_GOOD + names.LANE + names.UNIT


def join_readings(network: Network, table: Table, options: ReadOptions) -> Network:
    network = replace(network, readings_name=table.name)
    if network.water_model is not None and len(table):
        network, table = without_gauges(network, table, options)
    if not len(table):
        return network.noting(f"{table.name} has no readings{' of flow' * bool(network.gauges)}.")
    table = one_row_per_edge(network, with_lanes_as_rows(table, options), options)
    keys = keys_or_points(network, table, options, n_values=1)
    facts = fact_columns(table, options, keys.columns)
    columns = _columns(table, options, [*keys.columns, *facts])
    table = measured(table, columns.flows, options.missing)
    table = blanked(table, [columns.error, facts.capacity, facts.prior], options.missing)
    if isinstance(keys, Keys):
        table = summed_over_lanes(table, keys.columns, columns)
    used = [*keys.columns, *columns.flows, *columns.times, columns.error, *facts]
    used += [table.named(names.QUALITY + names.IS_GOOD), table.named(names.LANE)]
    used.append(table.named(names.SHAPE))
    if unit := unit_of(table, columns.flows):
        used.append(table.named(names.UNIT))
    kind = table.named(names.KIND)
    if kind and {*map(names.plain, spelled(table.frame[kind].unique()))} <= {"", *names.FLOW}:
        used.append(kind)
    notes = list(table.notes)
    if ignored := [column for column in table.columns if column not in used]:
        notes.append(f"{table.name}: ignored the columns {', '.join(ignored)}.")
    if unit and network.unit:
        network, note = in_unit(network, unit, table)
        notes += note

    if isinstance(keys, Points):
        joined, table, edge, sign = attach_counts(network, table, keys, columns, options)
    else:
        edge, sign = match_edges(network, table, keys)
        sign, on_signs = _signs(network, table, columns, edge, sign, options)
        joined = attach_readings(network, table, options, columns, edge, sign)
        notes += on_signs
    joined = with_facts(joined, table, facts, edge, sign)
    joined = replace(joined, unit=joined.unit or unit, readings_unit=unit)
    return _with_own_readings(joined.noting(*notes), network, table, edge)


def _signs(
    network: Network,
    table: Table,
    columns: ReadingColumns,
    edge: Ints,
    sign: Floats,
    options: ReadOptions,
) -> tuple[Floats, list[str]]:
    """Which of the rows that name their ends in reverse have their sign flipped, and a note."""
    if options.two_way:
        sign = np.abs(sign)
    elif network.directions is not None:
        sign = np.where(network.directions[edge] == ALONG, sign, 1.0)
    elif names.is_daily_traffic(columns.flows[0]) and not network.problem.looks_like_counts:
        sign = np.abs(sign)
    if not (reverse := sign < 0).any():
        return sign, []
    if network.problem.looks_like_counts:
        raise table.error(
            reverse.argmax(),
            f"the links of {network.name} are one-way, and "
            f"{network.describe_edge(edge[reverse.argmax()])} runs the other way. "
            "If flows can be negative, set nonnegative=False (--signed).",
        )
    flipped = counted(reverse.sum(), "row")
    return sign, [f"{table.name}: flipped the sign of {flipped} with the end nodes in reverse."]


def _with_own_readings(joined: Network, before: Network, table: Table, edge: Ints) -> Network:
    """Keep the readings that the network's file had `before` those of `table` were joined."""
    own = before.problem
    if not len(own.readings):
        return joined
    # A file with a flow on every edge is a model's solution; one with gaps holds readings.
    if joined.periods or before.periods or own.measured[before.shown].all():
        notes = tuple(n for n in joined.notes if n not in before.notes or AS_MEASURED not in n)
        return replace(joined, notes=notes).noting(
            f"The flows in {before.name} give way to the readings in {table.name}."
        )
    if (twice := (own.measured & joined.problem.measured)[edge]).any():
        name = before.describe_edge(edge[twice.argmax()])
        raise table.error(twice.argmax(), f"{name} has a reading in {before.name} too.")
    both = own.readings + joined.problem.readings
    return joined.knowing(readings=both[np.argsort(both.edge)])


def _columns(table: Table, options: ReadOptions, taken: list[str | None]) -> ReadingColumns:
    columns = reading_columns(table, options, taken)
    if columns.flows:
        return columns
    free = [c for c in table.columns if c not in (*taken, *columns.times, columns.error)]
    if value := table.named(["value"], taken):
        free = [value]
    free = [column for column in free if names.plain(column) not in _BESIDE_FLOWS]
    if len(free) != 1 or names.is_no_flow(free[0]):
        raise table.lacks("the flow", "flow_column", "period_columns", joined_by="or")
    return replace(columns, flows=(free[0],))
