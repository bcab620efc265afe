"""Coordinate reference systems: naming them, moving between them, and measuring in them."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
import shapely

from graphfill.io.network import LONGITUDE_LATITUDE
from graphfill.support.arrays import Floats, Geometries

# Tolerances are set for a city's streets, and grow on a map whose typical line is longer than this.
_LONG_STREET = 500.0
# On a map without a unit, the typical line is taken to be this many metres long.
_USUAL_STREET = 200.0


def is_on_earth(crs: str | None) -> bool:
    """Whether the system is known, and is not merely a drawing's own grid."""
    if crs is None or crs == LONGITUDE_LATITUDE:
        return crs is not None
    return (system := _parsed(crs)) is not None and (system.is_geographic or system.is_projected)


def usual_name(crs: str | None) -> str | None:
    """One spelling for longitude and latitude, which pyproj then need not be loaded to tell."""
    in_degrees = crs is not None and crs.upper().endswith(("CRS84", "EPSG:4326", "EPSG::4326"))
    return LONGITUDE_LATITUDE if in_degrees else crs


def could_be_degrees(points: Floats) -> bool:
    return not (np.abs(points) > [360, 90]).any()


def system_of(points: Floats, stated: str | None, otherwise: str | None) -> str | None:
    """The system that a file states, unless that is degrees and its coordinates can't be."""
    if stated is not None and stated != LONGITUDE_LATITUDE:
        return stated if is_on_earth(stated) else otherwise or stated
    return stated if stated and could_be_degrees(points) else otherwise


def transformed(points: Floats, source: str | None, target: str | None) -> Floats:
    """The points in another system, NaN where it has no place for them. x is always east."""
    if source == target or not (is_on_earth(source) and is_on_earth(target)):
        return points
    transformer = _transformer(source, target)
    moved = np.column_stack(transformer.transform(points[:, 0].copy(), points[:, 1].copy()))
    return np.column_stack([np.where(np.isfinite(moved), moved, np.nan), points[:, 2:]])


def in_degrees(geometries: Geometries, crs: str | None) -> Geometries:
    return shapely.transform(
        geometries, lambda points: transformed(points, crs, LONGITUDE_LATITUDE), include_z=None
    )


@dataclass(frozen=True, eq=False)
class Ground:
    """A flat view of a map, in metres east and north, or else in the map's own units.

    The view is linear, and true at the map's centre. Unlike a projection it keeps lines straight,
    so that an end which lies on another line stays on it.

    Attributes:
        matrix: Takes a row of map coordinates to the view.
        grain: The length that plays the part of a metre on a map of city streets.
    """

    crs: str | None
    matrix: Floats
    grain: float

    @classmethod
    def under(cls, lines: Geometries, crs: str | None) -> Self:
        drawn = lines[~shapely.is_missing(lines)]
        sample = drawn[:: len(drawn) // 10_000 + 1]
        points = shapely.get_coordinates(sample)
        matrix = np.eye(2)
        if is_on_earth(crs):
            centre = np.median(points, axis=0)
            step = 1e-5 if could_be_degrees(points) else 1.0
            heading, metres = _geodesics(np.tile(centre, (2, 1)), centre + step * np.eye(2), crs)
            matrix = np.column_stack([np.sin(heading), np.cos(heading)]) * metres[:, None] / step
        if not is_on_earth(crs) or not abs(np.linalg.det(np.nan_to_num(matrix))) > 0:
            crs, matrix = None, np.eye(2)
        typical = np.median(shapely.length(shapely.transform(sample, lambda xy: xy @ matrix)))
        has_unit = crs is not None or not could_be_degrees(points)
        grain = max(1.0, typical / _LONG_STREET) if has_unit else typical / _USUAL_STREET
        return cls(crs, matrix, float(grain))

    def flat(self, geometries: Geometries) -> Geometries:
        return shapely.transform(geometries, lambda points: points @ self.matrix)

    def distances(self, one: Floats, other: Floats) -> Floats:
        """Between points of the view, and exact also far from its centre."""
        if self.crs is None:
            return np.hypot(*(one - other).T)
        back = np.linalg.inv(self.matrix)
        return _geodesics(one @ back, other @ back, self.crs)[1]

    def spell(self, length: float) -> str:
        number = f"{length:,.0f}" if length >= 10 else f"{length:.2g}"
        return f"{number} {'m' if self.crs else 'map units'}"


def _geodesics(start: Floats, end: Floats, crs: str | None) -> tuple[Floats, Floats]:
    """The heading in radians from north, and the length in metres."""
    from pyproj import Geod

    start, end = np.split(transformed(np.vstack([start, end]), crs, LONGITUDE_LATITUDE), 2)
    heading, _, metres = Geod(ellps="WGS84").inv(*start.T.tolist(), *end.T.tolist())
    return np.radians(heading), np.array(metres)


@lru_cache(16)
def _transformer(source: str, target: str) -> Any:
    """Finding the way between two datums can take a third of a second."""
    from pyproj import Transformer

    return Transformer.from_crs(source, target, always_xy=True)


@lru_cache(16)
def _parsed(crs: str) -> Any:
    from pyproj import CRS, exceptions

    with suppress(exceptions.CRSError):
        return CRS.from_user_input(crs)
    return None
