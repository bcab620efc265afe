"""What tables of meter readings bring with them: a column per meter, and units of their own."""

from dataclasses import replace

import numpy as np

from graphfill.errors import InputError
from graphfill.io.ids import ABSENT, positions, spelled
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions
from graphfill.io.tables import names
from graphfill.io.tables.table import NAMELESS_FIRST, Table
from graphfill.io.units import litres_per_second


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
    if frame.columns[0] not in times:
        return table
    # An id such as "P1 (old)" may only look as if it had a unit.
    edges = meters.where(positions(ids, meters) != ABSENT, meters.map(names.without_unit))
    if np.all(positions(ids, edges) == ABSENT):
        return table
    unit = _one_unit(table, [names.unit_in(meter) for meter in meters[edges != meters]])
    frame = frame.rename(columns=dict(zip(meters, edges, strict=True)))
    flow = f"flow ({unit})" if unit else "flow"
    long = frame.melt(times, var_name="edge_id", value_name=flow, ignore_index=False)
    return replace(table, frame=long)


def unit_of(table: Table, flows: tuple[str, ...]) -> str | None:
    """The unit that the headers of these columns name, or a column of units does."""
    units = [names.unit_in(column) for column in flows]
    if column := table.named(names.UNIT):
        units += [unit for unit in spelled(table.frame[column]).unique() if litres_per_second(unit)]
    return _one_unit(table, units)


def _one_unit(table: Table, units: list[str | None]) -> str | None:
    known = {litres_per_second(unit): unit for unit in units if unit and litres_per_second(unit)}
    if len(known) > 1:
        raise InputError(
            f"{table.name} mixes the units {' and '.join(known.values())}. Convert them to one."
        )
    return next(filter(None, [*known.values(), *units]), None)


def in_unit(network: Network, unit: str, readings: str) -> tuple[Network, list[str]]:
    """Restate a water network's amounts in the unit that its readings are in."""
    ours, theirs = litres_per_second(network.unit or ""), litres_per_second(unit)
    if ours is None or theirs is None or ours == theirs:
        same = ours == theirs and (ours or unit.casefold() == (network.unit or "").casefold())
        note = (
            f"{readings} is in {unit} and {network.name} in {network.unit}: taken to be the same."
        )
        return network, [] if same else [note]

    factor, known = ours / theirs, network.problem
    amounts = {name: getattr(known, name) for name in ("supply", "supply_error", "capacity")}
    own = replace(known.readings, value=factor * known.readings.value)
    converted = replace(
        network.knowing(
            readings=own, **{name: factor * v for name, v in amounts.items() if v is not None}
        ),
        unit=unit,
    )
    return converted, [f"{network.name} was converted from {network.unit} to the readings' {unit}."]
