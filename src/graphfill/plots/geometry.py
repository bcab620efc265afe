"""Where a network's nodes and lines lie on the page."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import shapely

from graphfill.graph import Graph, pair_keys
from graphfill.io.geo.noding import joined_up
from graphfill.io.geo.shapes import is_drawn_backwards
from graphfill.io.geo.systems import could_be_degrees, is_on_earth, transformed
from graphfill.io.network import LONGITUDE_LATITUDE, Network
from graphfill.io.options import how_to_set
from graphfill.plots.placement import place_nodes
from graphfill.support.arrays import Floats, Ints

WEB_MERCATOR = "EPSG:3857"
_LAST_LATITUDE = 85  # Web Mercator ends there.
_EQUATOR = 2 * np.pi * 6_378_137
_LONG_IN_DEGREES = 0.1
_DEGREES = (
    "The picture takes the coordinates for longitude and latitude. If they are not, name their "
    f"system with {how_to_set('crs')}."
)


@dataclass(frozen=True, eq=False)
class Geometry:
    """Edge e runs from its tail through `points[starts[e] : starts[e + 1]]`. NaN is not drawn.

    Attributes:
        nodes: Shape (n_nodes, 2).
        is_map: False for a drawing of a graph that has no coordinates.
        metres: The length on the ground of one unit at the map's centre, if that is known.
        is_mercator: Whether the units are those of web maps.
        notes: Sentences on what was assumed.
    """

    graph: Graph
    nodes: Floats
    points: Floats
    starts: Ints
    is_map: bool = False
    metres: float | None = None
    is_mercator: bool = False
    notes: tuple[str, ...] = ()

    @classmethod
    def straight(cls, graph: Graph, nodes: Floats) -> Self:
        ends = nodes[np.column_stack([graph.tail, graph.head]).ravel()]
        return cls(graph, nodes, ends, 2 * np.arange(graph.n_edges + 1))

    @classmethod
    def of(cls, network: Network) -> Self:
        graph, places = network.graph, network.coordinates
        placed = np.empty((0, 2)) if places is None else places[np.isfinite(places).all(axis=1)]
        if places is None or not len(placed) or not np.ptp(placed, axis=0).any():
            return cls.straight(graph, place_nodes(graph))
        if network.geometry is None:
            places = _without_blanks(places, placed)
        geometry = replace(cls.straight(graph, places), is_map=True, metres=network.map_unit)
        if network.geometry is not None:
            geometry = geometry._bent(network)
        if network.crs is None and network.map_unit is None and geometry._looks_like_degrees():
            return replace(geometry._projected(LONGITUDE_LATITUDE), notes=(_DEGREES,))
        return geometry._projected(network.crs) if is_on_earth(network.crs) else geometry

    def _looks_like_degrees(self) -> bool:
        """A drawing's own grid starts near its origin, and seldom has lines so short."""
        is_remote = np.ptp(self.bounds, axis=0).max() < np.abs(self.bounds).max() / 4
        has_short_lines = np.mean(np.hypot(*self._steps.T) >= _LONG_IN_DEGREES) < 0.1
        return bool(could_be_degrees(self.bounds) and is_remote and has_short_lines)

    def _bent(self, network: Network) -> Self:
        assert network.geometry is not None
        lines, backwards = joined_up(network.geometry), is_drawn_backwards(network)
        lines[backwards] = shapely.reverse(lines[backwards])
        sizes = shapely.get_num_coordinates(lines)
        is_drawn = sizes > 1
        sizes[~is_drawn] = 2
        points, on_drawn = np.empty((sizes.sum(), 2)), is_drawn.repeat(sizes)
        points[on_drawn] = shapely.get_coordinates(lines[is_drawn])
        points[~on_drawn] = self.points[~is_drawn.repeat(2)]
        return replace(self, points=points, starts=np.append(0, np.cumsum(sizes)))

    def _projected(self, crs: str | None) -> Self:
        """In Web Mercator, which keeps angles and has north up. Polar maps stay as they are."""
        centre = transformed(np.nanmedian(self.nodes, axis=0)[None], crs, LONGITUDE_LATITUDE)
        if not abs(latitude := centre[0, 1]) < _LAST_LATITUDE:
            return self
        nodes, points = (transformed(each, crs, WEB_MERCATOR) for each in (self.nodes, self.points))
        if 2 * _span(nodes[:, 0] % _EQUATOR) < _span(nodes[:, 0]):  # It lies across longitude 180°.
            nodes, points = (each + (each < 0) * [_EQUATOR, 0] for each in (nodes, points))
        metres = float(np.cos(np.radians(latitude)))
        return replace(self, nodes=nodes, points=points, metres=metres, is_mercator=True)

    @cached_property
    def bounds(self) -> Floats:
        """The lower left corner, and the upper right one."""
        both = self.nodes, self.points
        corners = np.vstack([end.reduce(each) for each in both for end in (np.fmin, np.fmax)])
        return np.array([np.nanmin(corners, axis=0), np.nanmax(corners, axis=0)])

    @cached_property
    def lane(self) -> Floats:
        """By how many of its own widths each edge lies to the right of its line.

        Edges that join the same two nodes lie side by side, and opposite ones each on its right.
        """
        graph = self.graph
        pair = pair_keys(graph.tail, graph.head, graph.n_nodes)
        order = np.argsort(2 * pair + (graph.tail < graph.head), kind="stable")
        firsts = np.flatnonzero(np.diff(pair[order], prepend=-1))
        counts = np.diff(firsts, append=graph.n_edges)
        lane = np.empty(graph.n_edges)
        lane[order] = np.arange(graph.n_edges) - np.repeat(firsts + (counts - 1) / 2, counts)
        return np.where(graph.tail > graph.head, -lane, lane)

    @cached_property
    def sideways(self) -> Floats:
        """The same as a vector at each point."""
        ahead = np.nan_to_num(_unit(self._steps))
        along = _unit(ahead + np.roll(ahead, 1, axis=0))
        return self.lane.repeat(np.diff(self.starts))[:, None] * rightward(along)

    def along(self, share: Floats | float) -> tuple[Floats, Floats]:
        """The point at this share of each edge's length, and the unit vector to its head there."""
        lengths = np.nan_to_num(np.hypot(*self._steps.T))
        reached = np.cumsum(lengths) - lengths
        first, last = self.starts[:-1], self.starts[1:] - 1
        goal = reached[first] + share * (reached[last] - reached[first])
        step = np.clip(np.searchsorted(reached, goal) - 1, first, last - 1)
        heading = _unit(self._steps[step])
        return self.points[step] + (goal - reached[step])[:, None] * heading, heading

    def places(self, of: str) -> Floats:
        """Where the markers of "nodes" or of "edges" stand."""
        return self.nodes if of == "nodes" else self._middles

    @cached_property
    def _middles(self) -> Floats:
        return self.along(0.5)[0]

    @cached_property
    def _steps(self) -> Floats:
        """From each point to the next of its line, and 0 from the last."""
        steps = np.diff(self.points, axis=0, append=0)
        steps[self.starts[1:] - 1] = 0
        return steps

    @property
    def pen(self) -> float:
        """The width of an ordinary line in points: the more edges, the finer."""
        return float(np.clip(7.5 / max(self.graph.n_edges, 1) ** 0.25, 0.2, 1.8))

    @property
    def dot(self) -> float:
        """Likewise the diameter of a node."""
        return float(np.clip(60 / self.graph.n_nodes**0.35, 1, 8))


def _without_blanks(places: Floats, placed: Floats) -> Floats:
    """Exports write (0, 0) for a missing place. Far from all others, it would squeeze the map."""
    others = placed[placed.any(axis=1)]
    if len(others) > 2 and 0 < 20 * np.ptp(others, axis=0).max() < np.abs(others).max():
        return np.where(places.any(axis=1, keepdims=True), places, np.nan)
    return places


def _span(values: Floats) -> float:
    return float(np.nanmax(values) - np.nanmin(values))


def rightward(headings: Floats) -> Floats:
    return headings[:, ::-1] * [1, -1]


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.hypot(*vectors.T), 1e-300)[:, None]
