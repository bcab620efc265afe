"""The columns of a table that hold shapes or positions."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import shapely

from graphfill.io.geo.systems import could_be_degrees, system_of
from graphfill.io.network import LONGITUDE_LATITUDE
from graphfill.io.tables import names
from graphfill.io.tables.table import Table
from graphfill.support.arrays import Floats, Geometries

# Well-known text and its binary form in hexadecimal, each perhaps with PostGIS's system number.
_TEXT = re.compile(r"\s*(?:SRID=(\d+);)?\s*(MULTI)?(POINT|LINESTRING)\s*Z?M?\s*(\(|EMPTY)", re.I)
_HEXADECIMAL = re.compile(r"0[01][0-9A-F]{40,}$", re.IGNORECASE)
_PAIR = r"^[\s(\[]*(-?\d+\.\d+)\s*[,; ]\s*(-?\d+\.\d+)[\s)\]]*$"
# Distances between larger coordinates would overflow.
_LARGEST_COORDINATE = 1e100


@dataclass(frozen=True, eq=False)
class Layer:
    """A table with a geometry, or None, for each row. `column` is the one that holds them."""

    table: Table
    geometries: Geometries
    column: str | None = None

    def __post_init__(self) -> None:
        points, row = shapely.get_coordinates(self.geometries, return_index=True)
        if (unsound := ~np.all(np.abs(points) < _LARGEST_COORDINATE, axis=1)).any():
            raise self.table.error(row[unsound.argmax()], "its coordinates must be finite.")
        self.geometries[shapely.is_empty(self.geometries)] = None

    def crs(self, otherwise: str | None) -> str | None:
        return system_of(shapely.get_coordinates(self.geometries), self.table.crs, otherwise)

    @property
    def dimensions(self) -> Any:
        """0 for points, 1 for lines, 2 for areas and collections, and −1 for none."""
        is_mixed = shapely.get_type_id(self.geometries) == shapely.GeometryType.GEOMETRYCOLLECTION
        return np.where(is_mixed, 2, shapely.get_dimensions(self.geometries))

    @property
    def points(self) -> Floats:
        """Shape (n_rows, 2), and NaN for rows that are no points."""
        return _x_and_y(shapely.centroid(self.only(0)))

    def along_lines(self, share: float) -> Floats:
        return _x_and_y(shapely.line_interpolate_point(self.only(1), share, normalized=True))

    def only(self, dimension: int) -> Geometries:
        return np.where(self.dimensions == dimension, self.geometries, np.array(None))


@dataclass(frozen=True, eq=False)
class Positions:
    """Where a table's rows lie, the system that it states, and the columns that say so.

    Rows that are lines lie at their middle, and `behind` has a point shortly before that.
    """

    points: Floats
    crs: str | None
    columns: list[str]
    behind: Floats | None = None


def shape_column(frame: pd.DataFrame) -> str | None:
    """The column of Shapely's geometries, or of well-known text or binary."""
    kinds = frame.dtypes.to_dict()
    for column in sorted(frame, key=lambda column: names.plain(str(column)) not in names.SHAPE):
        if kinds[column].kind != "O" or frame.empty:
            continue
        cells = frame[column].array
        cell = cells[0] if isinstance(cells[0], str) else cells[np.argmin(pd.isna(cells))]
        if isinstance(cell, bytes) or (isinstance(cell, str) and _HEXADECIMAL.match(cell)):
            cell = shapely.from_wkb(cell, "ignore")
        if isinstance(cell, shapely.Geometry) or (isinstance(cell, str) and _TEXT.match(cell)):
            return column
    return None


def layer_of(table: Table) -> Layer | None:
    """The table with the shapes that it holds. A cell that can't be read gives none."""
    if (column := shape_column(table.frame)) is None:
        return None
    cells, crs = table.frame[column], table.crs
    if stated := getattr(cells.array, "crs", None):  # As in a GeoDataFrame.
        crs = stated.srs
    geometries = cells.to_numpy(object, na_value=None, copy=True)
    first = next(cell for cell in geometries if cell is not None)
    is_written = np.array([isinstance(cell, str | bytes) for cell in geometries])
    written = geometries[is_written]
    if isinstance(first, str) and (text := _TEXT.match(first)):
        written = np.array([cell.rpartition(";")[2] for cell in written], object)
        geometries[is_written], number = shapely.from_wkt(written, "ignore"), int(text[1] or 0)
    else:
        geometries[is_written] = shapely.from_wkb(written, "ignore")
        number = 0
    geometries[~shapely.is_geometry(geometries)] = None
    number = max(number, shapely.get_srid(geometries).max())
    if isinstance(first, bytes):  # Results can hold shapes as text, but not as bytes.
        table = replace(table, frame=table.frame.assign(**{column: geometries}))
    return Layer(replace(table, crs=f"EPSG:{number}" if number else crs), geometries, column)


def has_places(table: Table) -> bool:
    has_axes = table.named(names.X) and table.named(names.Y)
    return bool(has_axes or table.named(names.POSITION) or shape_column(table.frame))


def positions_in(table: Table) -> Positions | None:
    """From a column of shapes, a column for each axis, or one of latitude and longitude."""
    x, y = table.named(names.X), table.named(names.Y)
    axes = [x, y] if x and y else []
    if (layer := layer_of(table)) and layer.column and (layer.dimensions == 0).any():
        return Positions(layer.points, layer.crs(None), [layer.column, *axes])
    if layer and layer.column and (layer.dimensions == 1).any() and not axes:
        middle, behind = layer.along_lines(0.5), layer.along_lines(0.45)
        return Positions(middle, layer.crs(None), [layer.column], behind)
    if axes:
        points = np.column_stack([table.numbers(axis) for axis in axes])
        in_degrees = names.plain(axes[1]) in names.LATITUDE
    elif pair := table.named(names.POSITION):
        points = table.frame[pair].astype("str").str.extract(_PAIR).to_numpy(float)[:, ::-1]
        if np.isnan(points).all():
            return None
        axes, in_degrees = [pair], True
    else:
        return None
    in_degrees &= could_be_degrees(points) or could_be_degrees(points[:, ::-1])
    crs = LONGITUDE_LATITUDE if in_degrees else system_of(points, table.crs, None)
    return Positions(points, crs, axes)


def _x_and_y(points: Geometries) -> Floats:
    return np.column_stack([shapely.get_x(points), shapely.get_y(points)])
