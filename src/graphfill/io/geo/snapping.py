"""Choose the line that each counter stands on.

Every line within reach is a candidate. Its cost is its distance, plus penalties if it runs another
way than the counted traffic, or if another candidate has the counter's street name.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike

from graphfill.io.directions import ALONG, BOTH
from graphfill.io.geo.headings import names_agree, unit_vectors
from graphfill.io.geo.overlay import Overlay
from graphfill.io.geo.shapes import is_drawn_backwards
from graphfill.io.ids import spelled
from graphfill.io.network import Network
from graphfill.io.tables import names
from graphfill.io.tables.table import Table
from graphfill.orientation import has_opposite, is_drawn_at_random
from graphfill.problems import NO_EDGE
from graphfill.support.arrays import Floats, Geometries, Ints, Mask

# A compass point covers 45° to either side.
_QUADRANT = np.sqrt(0.5)
# A line's heading is taken over this many metres to either side, which evens out its kinks.
_SIGHT = 10.0
# A second line is about as likely if its cost is below this multiple of the least, plus metres.
_CLOSE_RATIO, _CLOSE_MARGIN = 1.5, 2.0
# Lines that more of the counts run against than this are no one-way links.
_FEW_AGAINST = 0.1


@dataclass(frozen=True, eq=False)
class Snaps:
    """Each array but `directions` has an entry per counter.

    Attributes:
        edge: The best line, or `NO_EDGE` if none is in reach.
        distance: To that line, or else to the nearest.
        agreement: The cosine between the counter's heading and the way that `edge` is taken.
        two_way: Whether `edge` is known to stand alone for both directions.
        opposite: The nearest line of the same street in the other direction, or `NO_EDGE`.
        twinned: Whether `opposite` joins the same nodes, and so is no carriageway of its own.
        between: Whether `opposite` is about as near as `edge`.
        rival: Whether a line other than these two is about as likely.
        misnamed: Whether no line in reach has the counter's street, as most counters' lines do.
        directions: Which way traffic takes each edge, as stated or as the headings show.
    """

    edge: Ints
    distance: Floats
    agreement: Floats
    two_way: Mask
    opposite: Ints
    twinned: Mask
    between: Mask
    rival: Mask
    misnamed: Mask
    directions: Floats | None


def snap(network: Network, over: Overlay, counters: pd.DataFrame, *, totals: bool) -> Snaps:
    """`counters` has the columns x, y, course, bearing and street.

    `totals` is the user's word that counts are of both directions.
    """
    points = shapely.points(counters[["x", "y"]].to_numpy())
    tree = shapely.STRtree(np.where(network.connectors, np.array(None), over.lines))
    near = _candidates(network, over, tree, points)
    counter, edge = near["counter"].to_numpy(), near["edge"].to_numpy()
    heading = unit_vectors(counters["bearing"].to_numpy())[counter]
    near["agreement"] = _cosine(heading, near["tangent"])
    directions = _directions(network, near, totals=totals)
    way = _ways(network, directions)[edge]
    agreement = np.where(way == BOTH, near["agreement"].abs(), near["agreement"] * way)
    alongside = np.abs(_cosine(counters["course"].to_numpy()[counter], near["tangent"]))
    agreement = np.where(np.isnan(agreement), alongside, agreement)
    named = names_agree(pd.Index(counters["street"])[counter], _streets(network)[edge])
    has_name = np.bincount(counter, named, len(counters)) > 0
    turn = np.nan_to_num(np.maximum(1 - agreement / _QUADRANT, 0))
    cost = near["distance"] + over.reach * (turn + (has_name[counter] & ~named))
    near = near.assign(way=way, named=named, cost=cost).sort_values(["cost", "edge"])

    best = near.drop_duplicates("counter").set_index("counter")
    others = near.join(best.add_suffix("_best"), on="counter").query("edge != edge_best")
    margin = _CLOSE_MARGIN * over.ground.grain
    opposite = _opposites(network, others).set_index("counter")
    opposite["between"] = opposite["distance"] <= _CLOSE_RATIO * opposite["distance_best"] + margin
    rivals = others[
        (others["cost"] <= _CLOSE_RATIO * others["cost_best"] + margin)
        & (others["edge"] != others["counter"].map(opposite["edge"]))
        & ~_runs_on(network, others["edge"].to_numpy(), others["edge_best"].to_numpy())
    ]

    def each(values: pd.Series, otherwise: float) -> Any:
        return values.reindex(range(len(counters)), fill_value=otherwise).to_numpy()

    chosen, has_street = each(best["edge"], NO_EDGE), counters["street"].ne("").to_numpy()
    asked = has_street & (chosen != NO_EDGE)
    return Snaps(
        chosen,
        distance=_distances(over, tree, points, chosen),
        agreement=each(best["agreement"] * np.where(best["way"] < 0, -1, 1), np.nan),
        two_way=each(best["way"] == BOTH, False),
        opposite=each(opposite["edge"], NO_EDGE),
        twinned=each(opposite["is_twin"], False),
        between=each(opposite["between"], False),
        rival=np.isin(np.arange(len(counters)), rivals["counter"]),
        misnamed=asked & ~has_name & (2 * has_name.sum() > asked.sum()),
        directions=directions,
    )


def _candidates(
    network: Network, over: Overlay, tree: shapely.STRtree, points: Geometries
) -> pd.DataFrame:
    """The lines in reach of each point, and which way they point there, from source to target."""
    placed = np.flatnonzero(~np.isnan(shapely.get_x(points) + shapely.get_y(points)))
    counter, edge = tree.query(points[placed], "dwithin", over.reach)
    counter = placed[counter]
    lines, sight = over.lines[edge], _SIGHT * over.ground.grain
    along = shapely.line_locate_point(lines, points[counter])

    def spot(distance: Floats | float) -> Floats:
        return shapely.get_coordinates(shapely.line_interpolate_point(lines, distance)) @ [1, 1j]

    tangent = np.sign(spot(along + sight) - spot(np.maximum(along - sight, 0)))
    tangent[is_drawn_backwards(network)[edge]] *= -1
    return pd.DataFrame(
        {
            "counter": counter,
            "edge": edge,
            "distance": shapely.distance(lines, points[counter]),
            "tangent": tangent,
            "abreast": (along > 0) & (along < shapely.length(lines)),
        }
    )


def _directions(network: Network, near: pd.DataFrame, *, totals: bool) -> Floats | None:
    """Where no column says so, the headings show whether lines are drawn as traffic runs."""
    problem = network.problem
    headed = near.dropna(subset="agreement").groupby("counter")["agreement"]
    if network.directions is not None or not headed.ngroups or is_signed(network):
        return network.directions
    against = (headed.max() < _QUADRANT / 2) & (headed.min() < -_QUADRANT)
    are_streets = totals or against.mean() > _FEW_AGAINST or is_drawn_at_random(problem.graph)
    way = BOTH if are_streets and not problem.looks_like_counts else ALONG
    return np.full(problem.graph.n_edges, way)


def is_signed(network: Network) -> bool:
    return network.problem.counts is False or network.problem.resistance is not None


def _ways(network: Network, directions: Floats | None) -> Floats:
    """1 or −1 for an edge that is taken one way, and 0 for one that may be taken both ways."""
    if is_signed(network):
        return np.full(network.graph.n_edges, BOTH)
    if directions is None:
        directions = np.full(network.graph.n_edges, ALONG * network.problem.looks_like_counts)
    return np.where(has_opposite(network.graph) & (directions == BOTH), ALONG, directions)


def _opposites(network: Network, others: pd.DataFrame) -> pd.DataFrame:
    """For each counter, its best line's twin, or else the nearest carriageway the other way."""
    graph, edge, best = network.graph, others["edge"].to_numpy(), others["edge_best"].to_numpy()
    is_twin = (graph.tail[edge] == graph.head[best]) & (graph.head[edge] == graph.tail[best])
    facing = others["way"] * others["way_best"] * _cosine(others["tangent"], others["tangent_best"])
    streets = _streets(network)
    same_street = (streets[edge] == streets[best]) | names_agree(streets[edge], streets[best])
    # A line that has a twin is half of a street of its own.
    lone = ~has_opposite(graph)
    is_carriageway = others["abreast"] & same_street & lone[edge] & lone[best]
    found = others.assign(is_twin=is_twin)[(facing < -_QUADRANT) & (is_twin | is_carriageway)]
    return found.sort_values("distance", kind="stable").drop_duplicates("counter")


def _runs_on(network: Network, one: Ints, other: Ints) -> Mask:
    """Whether the edges meet where nothing else does, so that they carry the same flow."""
    graph = network.graph
    is_bend = np.diff(graph.adjacency.indptr) == 2
    ends = np.stack([graph.tail, graph.head])
    return ((ends[:, None, one] == ends[None, :, other]) & is_bend[ends[:, other]]).any(axis=(0, 1))


def _distances(over: Overlay, tree: shapely.STRtree, points: Geometries, edge: Ints) -> Floats:
    edge, distance = edge.copy(), np.full(edge.size, np.nan)
    far = np.flatnonzero((edge == NO_EDGE) & ~np.isnan(shapely.get_x(points)))
    found, nearest = tree.query_nearest(points[far], all_matches=False)
    edge[far[found]] = nearest
    known = edge != NO_EDGE
    ties = shapely.get_coordinates(shapely.shortest_line(points[known], over.lines[edge[known]]))
    distance[known] = over.ground.distances(ties[::2], ties[1::2])
    return distance


def _streets(network: Network) -> pd.Index:
    column = Table.of(network.name, network.edge_columns).named(names.STREET)
    if column is None:
        return pd.Index([""]).repeat(network.graph.n_edges)
    return spelled(network.edge_columns[column])


def _cosine(one: ArrayLike, other: ArrayLike) -> Floats:
    """Between unit vectors that are complex numbers."""
    return np.real(np.asarray(one) * np.conj(np.asarray(other)))
