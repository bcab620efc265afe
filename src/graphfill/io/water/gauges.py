"""Pressures, tank levels and heads, from a node table or from among the readings of flow."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.ids import ABSENT, positions, spell, spelled
from graphfill.io.joins.repeats import checked_for_repeats
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.tables import names
from graphfill.io.tables.missing import blanked
from graphfill.io.tables.table import Table
from graphfill.io.times.node_series import named_time
from graphfill.io.times.periods import Periods
from graphfill.io.times.tables import NO_PERIOD, as_written, periods_of_rows, time_columns
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.support.wording import counted

_QUANTITIES = {
    **dict.fromkeys(("pressure", "pressurehead"), "pressure"),
    **dict.fromkeys(("level", "waterlevel", "tanklevel"), "level"),
    **dict.fromkeys(("head", "totalhead", "hgl"), "head"),
}
_IN_HEADER = re.compile(
    r"(pressure|level|head)[ _.:-]+(.+)|(.+?)[ _.:-]+(pressure|level|head)", re.I
)
# In metres of water, with the engine's own factors.
_PSI = 0.3048 / 0.4333
_LENGTHS = {"m": 1.0, "mh2o": 1.0, "mwc": 1.0, "meters": 1.0, "metres": 1.0, "cm": 0.01}
_LENGTHS |= {"ft": 0.3048, "feet": 0.3048}
_PRESSURES = {"psi": _PSI, "psig": _PSI, "kpa": _PSI / 6.895, "mpa": _PSI / 0.006895}
_PRESSURES |= {"bar": _PSI / 0.068948, "barg": _PSI / 0.068948}


class Gauges(NamedTuple):
    """Heads in the model's unit, with their stated errors, from the rows of `table`."""

    table: Table
    node: Ints
    head: Floats
    error: Floats
    period: Ints
    times: Periods | None


def without_gauge_columns(
    network: Network, table: Table, node: Ints, options: ReadOptions
) -> tuple[Network, Table]:
    """Take the columns pressure, level and head out of a table whose row r is about `node[r]`."""
    times = time_columns(table, named_time(table, options), ())
    for column in _gauge_columns(table, options):
        error = table.named([f"{names.plain(column)}error"]) or table.named(names.ERROR)
        rows = _long(table, node, times, column, error, _QUANTITIES[names.plain(column)])
        network = _with_gauges(network, rows, times, options)
    ours = [c for c in table.columns if names.plain(c).removesuffix("error") in _QUANTITIES]
    return network, replace(table, frame=table.frame.drop(columns=ours))


def without_gauges(network: Network, table: Table, options: ReadOptions) -> tuple[Network, Table]:
    """Take all that is about nodes out of a table of readings."""
    times = time_columns(table, named_time(table, options), ())
    key = table.lookup(options.id_column) or table.named((*names.EDGE_ID, "name", "tag"))
    node_column = table.named((*names.NODE, "tank"), [key])
    if (key or node_column) and (columns := _gauge_columns(table, options)):
        has_gauge = table.frame[columns].notna().any(axis="columns").to_numpy()
        node = _nodes(network, table.rows(has_gauge), str(node_column or key))
        network, rest = without_gauge_columns(network, table.rows(has_gauge), node, options)
        kept = [column for column in rest.columns if column != node_column]
        others = [c for c in kept if c not in (key, *times, table.named(names.ERROR))]
        has_flow = table.frame[_value_columns(table, key, options) or others].notna().any(axis=1)
        return network, replace(table, frame=table.frame[kept]).rows(has_flow.to_numpy())
    if key is None and node_column is None and times:
        return _without_logged_nodes(network, table, times, options)
    return _without_node_rows(
        network, table, key or node_column or table.columns[0], times, options
    )


def _without_logged_nodes(
    network: Network, table: Table, times: list[str], options: ReadOptions
) -> tuple[Network, Table]:
    """A row per time, with columns such as "J5 (psi)" or "T1 level" beside the flow meters'."""
    assert network.edge_ids is not None
    parts, taken = [], []
    for column in table.frame.columns.drop(times):
        name, quantity = names.without_unit(column), ""
        if found := _IN_HEADER.fullmatch(name):
            name, quantity = found[2] or found[3], (found[1] or found[4]).lower()
            if positions(network.node_ids, [name])[0] == ABSENT:
                name = re.sub(r"(?i)^(junction|node|tank)[ _]", "", name)
        node, edge = (positions(ids, [name])[0] for ids in (network.node_ids, network.edge_ids))
        if node != ABSENT and (quantity or edge == ABSENT or _is_of_heads(table.unit(column))):
            parts.append(_long(table, np.full(len(table), node), times, column, None, quantity))
            taken.append(column)
    if parts:
        network = _with_gauges(network, _stacked(parts), times, options)
    rest = replace(table, frame=table.frame.drop(columns=taken))
    return network, rest.rows(np.full(len(table), len(rest.columns) > len(times) or not parts))


def _without_node_rows(
    network: Network, table: Table, key: str, times: list[str], options: ReadOptions
) -> tuple[Network, Table]:
    """Rows that name a node, and whose kind, unit or lack of a namesake link says so."""
    assert network.edge_ids is not None
    flow, values = _flow_column(table, options), _value_columns(table, key, options)
    kind, unit = (
        spelled(table.frame[column]) if column else pd.Index([""] * len(table))
        for column in (table.named(names.KIND), table.named(names.UNIT))
    )
    quantity = kind.map(lambda word: _QUANTITIES.get(names.plain(word), ""))
    is_gauge = (quantity != "") | unit.isin([each for each in unit.unique() if _is_of_heads(each)])
    # Under the heading flow, a tank's row may well be what flows into it.
    if flow is None or names.plain(flow) in ("value", "reading"):
        node, edge = (
            positions(ids, table.frame[key]) for ids in (network.node_ids, network.edge_ids)
        )
        is_gauge |= (node != ABSENT) & (edge == ABSENT)
    if not (values and is_gauge.any()):
        return network, table

    rows, parts = table.rows(is_gauge), []
    node = _nodes(network, rows, key)
    for column in values:
        part = _long(rows, node, times, column, rows.named(names.ERROR), quantity[is_gauge])
        when = {} if flow else {"time": as_written(table, column)}
        parts.append(replace(part, frame=part.frame.assign(_unit=unit[is_gauge], **when)))
    network = _with_gauges(network, _stacked(parts), times if flow else [*times, "time"], options)
    return network, table.rows(~is_gauge)


def _flow_column(table: Table, options: ReadOptions) -> str | None:
    return table.lookup(options.flow_column) or table.named(names.FLOW) or table.named(["value"])


def _value_columns(table: Table, key: str | None, options: ReadOptions) -> list[str]:
    flow = _flow_column(table, options)
    return [flow] if flow else [c for c in table.columns if c != key and names.is_period(c)]


def _gauge_columns(table: Table, options: ReadOptions) -> list[str]:
    """Beside tail, head is where an edge ends."""
    usual = _QUANTITIES.keys() - ({"head"} if table.named(["tail"]) else set())
    flow = table.lookup(options.flow_column)
    return [c for c in table.columns if names.plain(c) in usual and c != flow]


def _is_of_heads(unit: str | None) -> bool:
    return _letters(unit or "") in _LENGTHS | _PRESSURES


def _letters(unit: str) -> str:
    return re.sub(r"[\s.()]", "", unit.lower())


def _nodes(network: Network, table: Table, column: str) -> Ints:
    node = positions(network.node_ids, ids := table.ids(column, "node"))
    if (absent := node == ABSENT).any():
        name = spell(ids.iloc[absent.argmax()])
        raise table.error(
            absent.argmax(),
            f"{network.name} has no node {name!r} for this pressure or level. If it is a flow, "
            f"set {how_to_set('flow_column')}.",
        )
    return node


def _long(
    table: Table, node: Ints, times: list[str], column: str, error: str | None, quantity: object
) -> Table:
    """One layout for all. An empty quantity or unit is the usual one."""
    frame = table.frame[times].assign(
        _node=node,
        _value=table.frame[column],
        _error=table.numbers(error, nonnegative=True) if error else np.nan,
        _quantity=quantity,
        _unit=table.unit(column) or "",
    )
    return replace(table, frame=frame)


def _stacked(parts: list[Table]) -> Table:
    return replace(parts[0], frame=pd.concat([part.frame for part in parts]))


def _with_gauges(network: Network, rows: Table, times: list[str], options: ReadOptions) -> Network:
    model = network.water_model
    assert model is not None
    rows = blanked(rows, ["_value"], options.missing)
    value = replace(rows, frame=rows.frame[["_value"]].set_axis(["gauge"], axis=1)).numbers("gauge")
    rows, value = rows.rows(~np.isnan(value)), value[~np.isnan(value)]
    node, quantity = (rows.frame[column].to_numpy() for column in ("_node", "_quantity"))
    is_tank = ~np.isnan(model.head_error[node])
    # In a table of junctions, level is the ground's.
    if (is_ground := (quantity == "level") & ~is_tank).any():
        count = counted(np.unique(node[is_ground]).size, "junction")
        network = network.noting(
            f"{rows.name}: ignored the level at {count}, as only tanks have one."
        )
    is_pressure = (quantity == "pressure") | ((quantity == "") & ~is_tank)
    size = model.metre * _metres(network, rows, is_pressure)
    head = size * value + np.where(quantity == "head", 0.0, model.elevation[node])
    error = size * rows.frame["_error"].to_numpy()

    rows, node, head, error = rows.rows(~is_ground), *(v[~is_ground] for v in (node, head, error))
    period, periods = np.full(node.size, NO_PERIOD), None
    if times and node.size:
        period, periods = periods_of_rows(rows, times, node, np.ones(node.size, bool), options)
    for column in times if periods else ():
        rows.filled(column, "time")
    network = checked_for_repeats(network, rows, node, period, "readings")
    found = (Gauges(rows, node, head, error, period, periods),) if node.size else ()
    return replace(network, gauges=network.gauges + found)


def _metres(network: Network, rows: Table, is_pressure: Mask) -> Floats:
    """The size of each row's unit."""
    model = network.water_model
    assert model is not None
    usual = np.where(is_pressure, model.pressure_unit, "m" if model.metre == 1 else "ft")
    unit = rows.frame["_unit"].where(rows.frame["_unit"] != "", usual)
    sizes = _LENGTHS | {name: size / model.specific_gravity for name, size in _PRESSURES.items()}
    metres = unit.map({each: sizes.get(_letters(each)) for each in unit.unique()}).astype(float)
    if metres.isna().any():
        raise InputError(
            f"{rows.name}: {unit[metres.isna()].iloc[0]!r} is no unit of pressure or level. "
            "Use m, cm, ft, psi, kPa, MPa or bar."
        )
    return metres.to_numpy()
