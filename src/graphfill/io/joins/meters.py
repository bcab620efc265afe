"""What tables of meter readings bring with them: a column per meter, and units of their own."""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.ids import ABSENT, positions, spelled
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions
from graphfill.io.tables import names
from graphfill.io.tables.numbers import is_number
from graphfill.io.tables.table import NAMELESS_FIRST, Table
from graphfill.io.tables.totals import is_total
from graphfill.io.units import is_amount, is_convertible, size_of


def one_row_per_edge(network: Network, table: Table, options: ReadOptions) -> Table:
    """Loggers write a row per time and a column per meter: turn that into time, id and flow."""
    ids = network.edge_ids
    if ids is None or table.named(names.EDGE_ID + names.SOURCE + names.FLOW):
        return table
    frame = table.frame
    if NAMELESS_FIRST in frame and np.all(positions(ids, frame[NAMELESS_FIRST]) == ABSENT):
        frame = frame.rename(columns={NAMELESS_FIRST: "timestamp"})
    chosen = table.lookup(options.time_column)
    times = [column for column in frame if column == chosen or names.plain(column) in names.TIME]
    meters = frame.columns.drop(times)
    edges = _as_ids(meters, ids)
    is_edge = positions(ids, edges) != ABSENT
    # Under a first column that names the meters, headers such as 1 to 24 are periods.
    if not (times and is_edge.any() and (frame.columns[0] in times or is_edge[0])):
        return table
    extra = [name for name in meters[~is_edge] if _is_no_meter(frame[name])]
    stated = [
        table.unit(m) if m != e else table.units.get(m)
        for m, e in zip(meters, edges, strict=True)
        if m not in extra
    ]
    unit = _one_unit(table, stated)
    frame = frame.drop(columns=extra)
    frame = frame.rename(columns=dict(zip(meters, edges, strict=True)))
    flow = f"flow ({unit})" if unit else "flow"
    long = frame.melt(times, var_name="edge_id", value_name=flow, ignore_index=False)
    table = replace(table, frame=long)
    return table.noting(*(f"{table.name}: ignored the column {name}." for name in extra))


def _as_ids(headers: pd.Index, ids: pd.Index) -> pd.Index:
    """Without a unit and in the network's letter case, unless a header is an id as it stands."""
    if (is_id := positions(ids, headers) != ABSENT).all():
        return headers
    bare, known = headers.map(names.without_unit), spelled(ids)
    known = known[~known.str.casefold().duplicated(keep=False)]
    place = positions(known.str.casefold(), bare.str.casefold())
    return headers.where(is_id, np.where(place == ABSENT, bare, np.append(known, "")[place]))


def _is_no_meter(column: pd.Series) -> bool:
    name = str(column.name)
    if is_total(name) or names.is_no_flow(name) or names.plain(name) in (*names.ROW_ID, "record"):
        return True
    return not any(map(is_number, spelled(column.dropna().unique())))


def unit_of(table: Table, flows: tuple[str, ...]) -> str | None:
    """The unit that the headers of these columns name, or a column of units does."""
    units = [table.unit(column) for column in flows]
    if column := table.named(names.UNIT):
        stated = spelled(table.frame[column]).unique()
        units += [unit for unit in stated if size_of(unit) or is_amount(unit) or "/" in unit]
    return _one_unit(table, units)


def _one_unit(table: Table, units: list[str | None]) -> str | None:
    known = {size_of(unit): unit for unit in units if unit and (size_of(unit) or is_amount(unit))}
    if len(known) > 1:
        raise InputError(
            f"{table.name} mixes the units {' and '.join(known.values())}. Convert them to one."
        )
    return next(filter(None, [*known.values(), *units]), None)


def _refuse_other_kind(network: Network, unit: str, table: Table) -> None:
    """A remark in brackets may be no unit at all, but these plainly are, and don't convert."""
    own, readings = network.unit or "", table.name
    if not size_of(own) or is_convertible(own, unit):
        return
    if is_amount(unit):
        raise InputError(
            f"{readings} is in {unit}, which is an amount, and {network.name} in {own}, which is a "
            f"rate. Divide what passed between two readings by their time apart, to give {own}."
        )
    if size_of(unit) or "/" in unit or unit in table.units.values():
        raise InputError(
            f"{readings} is in {unit}, a unit that can't be converted to the {own} of "
            f"{network.name}. Give the readings in {own}."
        )


def in_unit(network: Network, unit: str, table: Table) -> tuple[Network, list[str]]:
    """Restate a network's amounts in the unit that its readings are in."""
    _refuse_other_kind(network, unit, table)
    readings = table.name
    ours, theirs = size_of(network.unit or ""), size_of(unit)
    if ours is None or theirs is None or ours == theirs:
        same = ours == theirs and (ours or unit.casefold() == (network.unit or "").casefold())
        note = (
            f"{readings} is in {unit} and {network.name} in {network.unit}: taken to be the same."
        )
        return network, [] if same else [note]

    factor, known = ours / theirs, network.problem
    amounts = {
        name: getattr(known, name) for name in ("supply", "supply_error", "capacity", "prior")
    }
    own = replace(known.readings, value=factor * known.readings.value)
    converted = replace(
        network.knowing(
            readings=own, **{name: factor * v for name, v in amounts.items() if v is not None}
        ),
        unit=unit,
    )
    if (grid := known.physics) is not None:  # A water model is solved later, in the new unit.
        converted = converted.knowing(physics=grid.with_flows_times(factor))
    return converted, [f"{network.name} was converted from {network.unit} to the readings' {unit}."]
