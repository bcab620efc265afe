"""Lay a table's points over a network, whatever coordinate system they come in."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from graphfill.errors import InputError
from graphfill.io.geo.columns import Positions
from graphfill.io.geo.noding import joined_up
from graphfill.io.geo.shapes import edge_lines
from graphfill.io.geo.systems import Ground, is_on_earth, system_of, transformed
from graphfill.io.network import LONGITUDE_LATITUDE, Network
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.tables.table import Table
from graphfill.support.arrays import Floats, Geometries

# The metres that a point may lie from its line: a wide road, and the error of a phone's position.
_REACH = 50.0


@dataclass(frozen=True, eq=False)
class Overlay:
    """The edges' `lines` and the rows' `points` in one flat view. Far is beyond `reach`.

    For rows that are lines, `course` is the way they run, as a complex unit vector; else NaN.
    """

    ground: Ground
    lines: Geometries
    points: Floats
    course: NDArray[np.complex128]
    reach: float
    notes: tuple[str, ...]


def overlay(network: Network, table: Table, placed: Positions, options: ReadOptions) -> Overlay:
    """Read the points as stated and, only if then none is on the map, in the next likeliest way."""
    lines, crs = edge_lines(network), network.crs
    if shapely.is_missing(lines).all():
        raise InputError(
            f"{table.name} gives places, but {network.name} has no coordinates. Give a table of "
            f"nodes with x and y in {how_to_set('nodes')}, or name the column of edge ids with "
            f"{how_to_set('id_column')}."
        )
    corners = shapely.total_bounds(lines).reshape(2, 2)
    if not is_on_earth(crs) and is_on_earth(placed.crs):
        # Lines that state no system may be in that of the points, or in degrees.
        crs = system_of(corners, LONGITUDE_LATITUDE, system_of(corners, placed.crs, None))
    ground = Ground.under(lines, crs)
    reach = _REACH * ground.grain if options.snap_distance is None else options.snap_distance
    flat = ground.flat(joined_up(lines))
    low, high = shapely.total_bounds(flat).reshape(2, 2)
    behind = np.nan * placed.points if placed.behind is None else placed.behind
    for system, swapped in _ways_to_read(placed, crs, options):
        given = np.vstack([placed.points, behind])[:, :: -1 if swapped else 1]
        points, before = np.split(transformed(given, system, crs) @ ground.matrix, 2)
        if np.all((low - reach <= points) & (points <= high + reach), axis=1).any():
            notes = _notes(network, table, placed, system, crs, swapped=swapped)
            return Overlay(ground, flat, points, np.sign((points - before) @ [1, 1j]), reach, notes)
    x, y = placed.points[np.isnan(placed.points).any(axis=1).argmin()]
    raise InputError(
        f"{table.name}: no point lies within {ground.spell(reach)} of {network.name}. They are at "
        f"places such as ({x:.8g}, {y:.8g}), and the lines start at ({corners[0, 0]:.8g}, "
        f"{corners[0, 1]:.8g}). If a file states no coordinate system, name it with "
        f"{how_to_set('crs')}. If the points are that far off, raise {how_to_set('snap_distance')}."
    )


def _ways_to_read(
    placed: Positions, crs: str | None, options: ReadOptions
) -> Iterator[tuple[str | None, bool]]:
    systems = [placed.crs] if placed.crs else [options.crs or crs, crs, LONGITUDE_LATITUDE]
    for swapped in False, True:
        yield from ((system, swapped) for system in dict.fromkeys(systems))


def _notes(
    network: Network,
    table: Table,
    placed: Positions,
    system: str | None,
    crs: str | None,
    *,
    swapped: bool,
) -> tuple[str, ...]:
    notes = []
    if swapped:
        notes.append(f"{table.name}: swapped the two axes, since only then do its points fit.")
    for name, stated, taken in (table.name, placed.crs, system), (network.name, network.crs, crs):
        if taken and crs and not stated:
            words = "degrees" if taken == LONGITUDE_LATITUDE else taken[:60]
            notes.append(f"{name} states no coordinate system, and fits the other file in {words}.")
    return tuple(notes)
