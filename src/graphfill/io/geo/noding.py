"""Find where the lines of a map meet, and cut them there.

A *strand* is a connected part of a line. A *contact* is a spot on a strand where it may meet
another: an end, a shared vertex, or the foot of an end that lies on it or falls just short. The
contacts at one place make a node, or one node for each level that passes through.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from graphfill.graph import Graph
from graphfill.io.geo.systems import Ground
from graphfill.support.arrays import Floats, Geometries, Ints, Mask

# Ends closer than this share of the map's extent differ by rounding: 1 cm on a map of 100 km.
_ROUNDING = 1e-7
# An end that already meets a line is less likely to have missed one, so it reaches less far.
_JOINED_REACH = 0.2
# A dead end within this many gaps of another line is worth a note.
_NEAR_MISS = 5
# Heights that differ by more, in the map's unit, leave room for a vehicle between them.
_CLEARANCE = 2.0
# In place of a neighbouring vertex: beyond an end, and on either side of a foot.
_NOTHING, _BEFORE_FOOT, _AFTER_FOOT = -1, -2, -3


@dataclass(frozen=True, eq=False)
class Noding:
    """The pieces of the lines, line by line and in order along each.

    Attributes:
        graph: An edge per piece. The lines' own ends are the first nodes.
        line: The line that each piece is part of.
        ends: Shape (2, n_lines): the nodes where each line starts and ends.
        near_misses: The lines with a dead end close to another line that they do not meet.
    """

    graph: Graph
    line: Ints
    pieces: Geometries
    lengths: Floats
    ends: Ints
    coordinates: Floats
    n_gaps_closed: int
    near_misses: Ints


@dataclass(frozen=True, eq=False)
class _Strands:
    """All vertices in a row. A spot is a vertex's number plus the share of the way to the next."""

    line: Ints
    flat: Geometries
    points: Floats
    of_vertex: Ints
    first: Ints
    last: Ints
    mileage: Floats

    @classmethod
    def of(cls, lines: Geometries, ground: Ground) -> Self:
        parts, line = shapely.get_parts(joined_up(lines), return_index=True)
        points, strand = shapely.get_coordinates(parts, include_z=True, return_index=True)
        starts = np.diff(strand, prepend=-1) > 0
        stays = ~starts & (points[:, :2] == np.roll(points[:, :2], 1, axis=0)).all(axis=1)
        is_dot = np.bincount(strand, ~stays) == 1
        points, strand = (values[~stays | is_dot[strand]] for values in (points, strand))
        first, last = _runs(strand)
        flat = points[:, :2] @ ground.matrix
        steps = np.hypot(*np.diff(flat, axis=0, prepend=flat[:1]).T)
        steps[first] = ground.grain
        drawn = shapely.linestrings(flat, indices=strand)
        return cls(line, drawn, points, strand, first, last, np.cumsum(steps))

    def at(self, spots: Floats, values: Floats) -> Floats:
        """Interpolate `values`, which have an entry per vertex."""
        before, after = np.floor(spots).astype(np.int64), np.ceil(spots).astype(np.int64)
        return values[before] + ((spots - before) * (values[after] - values[before]).T).T

    def between(self, start: Floats, end: Floats) -> Geometries:
        """What `shapely.ops.substring` gives, for many pieces at once."""
        first = np.floor(start)
        n_points = (np.ceil(end) - first + 1).astype(np.int64)
        piece = np.repeat(np.arange(start.size), n_points)
        spots = np.arange(piece.size) + (first - np.cumsum(n_points) + n_points)[piece]
        points = self.at(np.clip(spots, start[piece], end[piece]), self.points[:, :2])
        return shapely.linestrings(points, indices=piece)


def joined_up(lines: Geometries) -> Geometries:
    """Lines whose parts are put in order, and turned only where they would not join otherwise."""
    lines = lines.copy()
    several = np.flatnonzero(shapely.get_num_geometries(lines) > 1)
    along = shapely.line_merge(lines[several], directed=True)
    anyhow = shapely.line_merge(lines[several])
    best = np.where(
        shapely.get_num_geometries(along) > shapely.get_num_geometries(anyhow), anyhow, along
    )
    lines[several] = np.where(shapely.is_empty(best), shapely.get_geometry(lines[several], 0), best)
    return lines


def node_lines(lines: Geometries, levels: Ints, ground: Ground, gap: float) -> Noding:
    """`levels` has a row per line: its level at its start, on its way and at its end.

    A dead end joins a line that lies within `gap`.
    """
    strands = _Strands.of(lines, ground)
    contacts = _shared_vertices(strands)
    contacts, n_gaps_closed = _with_feet(strands, contacts, ground, gap)
    column = 1 - contacts["before"].eq(_NOTHING) + contacts["after"].eq(_NOTHING)
    contacts["level"] = levels[strands.line[contacts["strand"]], column]
    contacts["place"] = _by_level(strands, contacts)
    # Lines that run together, as a road's two directions do, meet only where they part.
    place = contacts["place"].to_numpy()
    has_end = np.bincount(place, _is_end(contacts)) > 0
    contacts = contacts[(has_end | (_n_arms(contacts, place) > 2))[place]]

    strand, spot, place = (contacts[name].to_numpy() for name in ("strand", "spot", "place"))
    first, last = _runs(strands.line[strand])
    own_ends = np.column_stack([first, last]).ravel()
    order = np.concatenate([own_ends, np.arange(place.size)])
    numbers = pd.factorize(place[order])[0]
    node, where = numbers[own_ends.size :], order[np.unique(numbers, return_index=True)[1]]

    start = np.flatnonzero(np.diff(strand) == 0)
    lengths = np.diff(strands.at(spot, strands.mileage))[start]
    longest = pd.Series(lengths).groupby(strand[start]).transform("max").to_numpy()
    # An overshoot, or the step between two feet, lies within one node.
    real = (node[start] != node[start + 1]) | (lengths > 2 * gap) | (lengths == longest)
    start, lengths = start[real], lengths[real]
    graph = Graph(where.size, node[start], node[start + 1])
    coordinates = strands.at(spot[where], strands.points[:, :2])
    nearly = _near_misses(graph, coordinates @ ground.matrix, strand[start], strands, gap)
    return Noding(
        graph,
        line=strands.line[strand[start]],
        pieces=strands.between(spot[start], spot[start + 1]),
        lengths=lengths,
        ends=np.stack([node[first], node[last]]),
        coordinates=coordinates,
        n_gaps_closed=n_gaps_closed,
        near_misses=np.unique(strands.line[nearly]),
    )


def _shared_vertices(strands: _Strands) -> pd.DataFrame:
    """The contacts at ends and at shared vertices, with the places of the vertices beside them."""
    x, y, _ = strands.points.T
    place, distinct = pd.factorize(x + 1j * y)
    ends = np.unique(place[np.append(strands.first, strands.last)])
    points = np.column_stack([distinct.real, distinct.imag])[ends]
    # Each end is tied to its few nearest, which keeps a dense cluster from taking n² pairs.
    radius = _ROUNDING * np.ptp(points, axis=0).max()
    near = KDTree(points).query(points, k=8, distance_upper_bound=radius)[1]
    end, rank = np.nonzero(near < ends.size)
    place = Graph(distinct.size, ends[end], ends[near[end, rank]]).component[place].astype(np.int64)

    before, after = np.roll(place, 1), np.roll(place, -1)
    before[strands.first] = after[strands.last] = _NOTHING
    vertices = pd.DataFrame(
        {"strand": strands.of_vertex, "place": place, "before": before, "after": after}
    ).assign(spot=np.arange(place.size, dtype=float), reach=0.0)
    return vertices[_is_end(vertices) | (np.bincount(place) > 1)[place]]


def _with_feet(
    strands: _Strands, contacts: pd.DataFrame, ground: Ground, gap: float
) -> tuple[pd.DataFrame, int]:
    """Add a contact where an end lies on a segment or just short of it, and count those short."""
    ends = contacts[_is_end(contacts)]
    ends = ends.assign(length=shapely.length(strands.flat)[ends["strand"]])
    ends = ends.sort_values("length", kind="stable").drop_duplicates("place")
    place = ends["place"].to_numpy()
    is_dead = _n_arms(contacts, contacts["place"].to_numpy())[place] == 1
    rounding = _ROUNDING * _extent(strands.flat)
    reach = np.maximum(gap * np.where(is_dead, 1, _JOINED_REACH), rounding)
    # A short line must not reach back to what its other end meets.
    reach = np.minimum(reach, ends["length"].to_numpy() / 2)
    points = strands.at(ends["spot"].to_numpy(), strands.points[:, :2]) @ ground.matrix

    end, strand, distance = _lines_near(points, reach, strands, place, contacts)
    along = shapely.line_locate_point(strands.flat[strand], shapely.points(points[end]))
    mileage = strands.mileage[strands.first[strand]] + along
    spot = np.interp(mileage, strands.mileage, np.arange(strands.mileage.size))
    to_end = np.minimum(along, shapely.length(strands.flat[strand]) - along)
    # Of lines that pass side by side, only the nearest is meant.
    nearest = pd.Series(distance).groupby(end).transform("min").to_numpy()
    meant = (distance <= nearest + rounding) | (to_end <= reach[end])
    feet = pd.DataFrame(
        {
            "strand": strand,
            "place": place[end],
            "before": _BEFORE_FOOT,
            "after": _AFTER_FOOT,
            "spot": np.clip(spot, strands.first[strand], strands.last[strand]),
            "reach": reach[end],
        }
    )[meant]
    contacts = pd.concat([contacts, feet], ignore_index=True).sort_values("spot", kind="stable")
    n_short = np.unique(end[nearest > rounding]).size
    return _with_close_ones_merged(strands, contacts), n_short


def _lines_near(
    points: Floats, reach: Floats, strands: _Strands, place: Ints, contacts: pd.DataFrame
) -> tuple[Ints, Ints, Floats]:
    """Each point and strand in `reach` with no contact at the point's `place`, and the distance."""
    boxes = shapely.box(*(points.T - reach), *(points.T + reach))
    point, strand = shapely.STRtree(strands.flat).query(boxes)
    known = contacts["place"] * strands.line.size + contacts["strand"]
    new = ~pd.Index(place[point] * strands.line.size + strand).isin(known)
    point, strand = point[new], strand[new]
    distance = shapely.distance(shapely.points(points[point]), strands.flat[strand])
    near = distance <= reach[point]
    return point[near], strand[near], distance[near]


def _with_close_ones_merged(strands: _Strands, contacts: pd.DataFrame) -> pd.DataFrame:
    """A foot becomes one with the nearer contact beside it on its strand, if that is in reach."""
    strand, spot, place, reach = (
        contacts[name].to_numpy() for name in ("strand", "spot", "place", "reach")
    )
    step = np.where(np.diff(strand) == 0, np.diff(strands.at(spot, strands.mileage)), np.inf)
    back, on = np.append(np.inf, step), np.append(step, np.inf)
    is_foot = contacts["before"].eq(_BEFORE_FOOT).to_numpy()
    foot = np.flatnonzero(is_foot & (np.minimum(back, on) <= reach))
    other = foot + np.where(back[foot] <= on[foot], -1, 1)
    merged = Graph(place.max() + 1, place[foot], place[other]).component[place].astype(np.int64)
    run = Graph(place.size, foot, other).component
    # Each run of contacts keeps its vertex, or else its first foot.
    has_vertex = (np.bincount(run, ~is_foot) > 0)[run]
    kept = ~is_foot | (~has_vertex & (np.diff(run, prepend=-1) > 0))
    return contacts.assign(place=merged)[kept].reset_index(drop=True)


def _by_level(strands: _Strands, contacts: pd.DataFrame) -> Ints:
    """Part the places where levels pass over each other.

    A level that only arrives, as a bridge does at its abutment, joins the nearest one that it can.
    """
    height = strands.at(contacts["spot"].to_numpy(), strands.points[:, 2])
    is_foot = contacts["before"].eq(_BEFORE_FOOT)
    spots = contacts.assign(height=height, is_end=_is_end(contacts), is_foot=is_foot)
    spots = spots.sort_values(["place", "level", "height"])
    steps = spots[["place", "level", "height"]].diff().fillna(0).abs()
    deck = (steps > [0, 0, _CLEARANCE]).any(axis="columns").cumsum()
    decks = spots.groupby(deck)[["place", "level", "height", "is_end", "is_foot"]].max()
    deck = deck.sort_index().to_numpy()
    decks = decks.assign(deck=np.arange(len(decks)), n_arms=_n_arms(contacts, deck))
    decks = decks[decks["place"].duplicated(keep=False)]

    pairs = decks[decks["n_arms"] == 1].merge(decks, on="place", suffixes=("", "_met"))
    rise = (pairs["height"] - pairs["height_met"]).abs().fillna(0)
    passes_by = (rise > _CLEARANCE) | (pairs["is_foot_met"] & (pairs["level_met"] != 0))
    pairs = pairs.assign(rise=rise, climb=(pairs["level"] - pairs["level_met"]).abs())
    pairs = pairs[(pairs["deck"] != pairs["deck_met"]) & (pairs["is_end_met"] | ~passes_by)]
    pairs = pairs.sort_values(["rise", "climb"]).drop_duplicates("deck")
    ramps = Graph(deck.max() + 1, pairs["deck"].to_numpy(), pairs["deck_met"].to_numpy())
    return ramps.component[deck].astype(np.int64)


def _near_misses(graph: Graph, points: Floats, strand: Ints, strands: _Strands, gap: float) -> Ints:
    """The strands with a dead end near a strand that meets neither it nor the node before it."""
    ends, strand = np.append(graph.tail, graph.head), np.tile(strand, 2)
    slot = np.flatnonzero((np.diff(graph.adjacency.indptr) == 1)[ends])
    before = np.append(graph.head, graph.tail)[slot]
    touching = pd.DataFrame({"place": ends, "strand": strand})
    reach = np.full(slot.size, _NEAR_MISS * gap)
    end, _, distance = _lines_near(points[ends[slot]], reach, strands, before, touching)
    return strand[slot[end[distance > gap]]]


def _is_end(contacts: pd.DataFrame) -> Mask:
    return (contacts["before"].eq(_NOTHING) | contacts["after"].eq(_NOTHING)).to_numpy()


def _n_arms(contacts: pd.DataFrame, group: Ints) -> Ints:
    """How many ways lead out of each group of contacts. Lines that coincide are one way."""
    towards = np.append(contacts["before"], contacts["after"])
    arms = pd.DataFrame({"group": np.tile(group, 2), "towards": towards})[towards != _NOTHING]
    return np.bincount(arms.drop_duplicates()["group"], minlength=group.max() + 1)


def _runs(numbers: Ints) -> tuple[Ints, Ints]:
    """Where each of these sorted numbers stands first, and last."""
    first = np.flatnonzero(np.diff(numbers, prepend=-1))
    return first, np.append(first[1:], numbers.size) - 1


def _extent(geometries: Geometries) -> float:
    return float(np.ptp(shapely.total_bounds(geometries).reshape(2, 2), axis=0).max())
