"""Lay a network out for the model: everything that is settled before any reading is seen."""

from dataclasses import dataclass

import numpy as np

from graphfill.arrays import Floats, Ints, Mask
from graphfill.flows.auto.structure import edge_features, neighbour_counts
from graphfill.flows.incidence import subgraph
from graphfill.flows.knowledge import Knowledge
from graphfill.graph import Graph
from graphfill.linalg.fill import can_factor
from graphfill.memo import remembered

# Tuning factors the system dozens of times, and a field makes each time eight times dearer.
EXACT_WORK_PER_EDGE, MOST_EXACT_WORK = 6000, 2e9
FIELD_WORK_PER_EDGE, MOST_FIELD_WORK = 1000, 1e8
NEGLIGIBLE_WORK = 3e6


@dataclass(frozen=True, eq=False)
class Layout:
    """The links that the model works on.

    The first links are the network's `edges` that can carry flow between two nodes. Where one-way
    edges run both ways between u and v, they run instead between u and a new midpoint, and one more
    link carries their difference on to v. The variance of that link ties the two directions.

    Attributes:
        links: The network's nodes, then the midpoints; the edges, then the differences.
        ends: The same links between the network's own nodes.
        two_way: The `edges` that are a direction of a two-way road.
        road: For each of those, the number of its road.
        features: For the `edges`, from `structure.edge_features`.
        degree: Distinct neighbours of each of the network's nodes.
        exact: Whether the system is cheap enough to factor.
        affords_field: Whether it still is with a field.
    """

    edges: Ints
    links: Graph
    ends: Graph
    two_way: Mask
    road: Ints
    features: dict[str, Floats]
    degree: Ints
    exact: bool
    affords_field: bool

    @property
    def is_difference(self) -> Mask:
        return np.arange(self.links.n_edges) >= self.edges.size

    def extended(self, values: Floats) -> Floats:
        """`values` of the `edges`, then for each difference the mean over its road's directions."""
        totals = np.bincount(self.road, values[self.two_way])
        return np.append(values, totals / np.bincount(self.road))

    def on_links(self, per_edge: Floats | None, missing: float = np.nan) -> Floats:
        """An array over the network's edges, as one over the links."""
        values = np.full(self.links.n_edges, missing)
        if per_edge is not None:
            values[: self.edges.size] = np.where(np.isnan(per_edge), missing, per_edge)[self.edges]
        return values

    def on_nodes(self, per_node: Floats | Mask | None, missing: float = np.nan) -> Floats:
        """An array over the network's nodes, extended to the midpoints."""
        values = np.full(self.links.n_nodes, missing)
        if per_node is not None:
            values[: per_node.size] = np.where(np.isnan(per_node), missing, per_node)
        return values


def lay_out(graph: Graph, knowledge: Knowledge, shut: Mask) -> Layout | None:
    """The layout without loops and `shut` edges, or None if that leaves nothing."""
    edges = np.flatnonzero(~shut & (graph.tail != graph.head))
    if edges.size == 0:
        return None
    if knowledge.boundary is None and knowledge.travel_cost is None and not shut.any():
        return _bare_layout(graph, knowledge.nonnegative)
    return _layout(graph, edges, knowledge)


@remembered
def _bare_layout(graph: Graph, nonnegative: bool) -> Layout:
    edges = np.flatnonzero(graph.tail != graph.head)
    return _layout(graph, edges, Knowledge(nonnegative=nonnegative))


def _layout(network: Graph, edges: Ints, knowledge: Knowledge) -> Layout:
    graph = subgraph(network, edges)

    def affords(per_edge: float, most: float) -> bool:
        return can_factor(graph, np.clip(per_edge * edges.size, NEGLIGIBLE_WORK, most))

    exact = affords(EXACT_WORK_PER_EDGE, MOST_EXACT_WORK)
    terminals, cost = np.ones(graph.n_nodes, bool), None
    if knowledge.travel_cost is not None:
        cost = knowledge.travel_cost[edges]
        if knowledge.boundary is not None and knowledge.boundary.sum() >= 10:
            terminals = knowledge.boundary
    features = edge_features(graph, terminals, cost, directed=knowledge.nonnegative, exact=exact)
    links, ends, road, two_way = _tie_directions(graph, knowledge.nonnegative)
    return Layout(
        edges=edges,
        links=links,
        ends=ends,
        road=road,
        two_way=two_way,
        features=features,
        degree=neighbour_counts(graph),
        exact=exact,
        affords_field=exact and affords(FIELD_WORK_PER_EDGE, MOST_FIELD_WORK),
    )


def _tie_directions(graph: Graph, one_way: bool) -> tuple[Graph, Graph, Ints, Mask]:
    n = graph.n_nodes
    if not one_way:
        return graph, graph, np.zeros(0, np.int64), np.zeros(graph.n_edges, bool)
    low, high = np.sort([graph.tail, graph.head], axis=0).astype(np.int64)
    upward = graph.tail == low
    pairs = low * n + high
    roads = np.intersect1d(pairs[upward], pairs[~upward])
    two_way = np.isin(pairs, roads)
    road = np.searchsorted(roads, pairs)
    near, far = np.divmod(roads, n)
    links = Graph(
        n + roads.size,
        np.append(np.where(two_way & ~upward, n + road, graph.tail), n + np.arange(roads.size)),
        np.append(np.where(two_way & upward, n + road, graph.head), far),
    )
    ends = Graph(n, np.append(graph.tail, near), np.append(graph.head, far))
    return links, ends, road[two_way], two_way
