"""Lay a network out for the model: everything that is settled before any reading is seen."""

from dataclasses import dataclass

import numpy as np

from graphfill.flows.auto.routes import assign_traffic
from graphfill.flows.auto.structure import edge_features, fingerprints, neighbour_counts
from graphfill.flows.incidence import subgraph, sum_at_ends
from graphfill.graph import Graph, pair_keys
from graphfill.linalg.fill import can_factor
from graphfill.problems import FlowProblem
from graphfill.support.arrays import Floats, Ints, Mask

# Tuning factors the system about 30 times, so one factorisation may cost only this much work.
WORK_PER_EDGE, LEAST_WORK, MOST_WORK = 8000, 1e7, 3e8
# About how many times dearer a factorisation is with one field, with two, and with three.
SIGNED_FIELD_COSTS, ONE_WAY_FIELD_COSTS = (8, 60), (40, 100, 250)
MOST_EDGES_WITH_FIELDS = 100_000
# A shorter list of boundary nodes can't be where all trips start and end.
FEWEST_ZONES = 10


@dataclass(frozen=True, eq=False)
class Layout:
    """The links that the model works on.

    The first links are the network's `edges` that can carry flow between two nodes. Where one-way
    edges run both ways between u and v, they run instead between u and a new midpoint, and one more
    link carries their difference on to v. The variance of that link ties the two directions.

    Attributes:
        links: The network's nodes, then the midpoints; the edges, then the differences.
        ends: The same links between the network's own nodes.
        road: For each link, the number of its two-way road, or −1.
        features: For each link, from `structure.edge_features`.
        turns: How likely traffic passes from one of the `edges` to the next.
        degree: Distinct neighbours of each node; 0 for a midpoint.
        rank: A hash of each link's surroundings, to break ties.
        factorable: Whether the system can be factored a few times.
        exact: Whether it is cheap enough to factor at every step of tuning.
        n_fields: With how many fields it still is.
    """

    edges: Ints
    links: Graph
    ends: Graph
    road: Ints
    features: dict[str, Floats]
    turns: Graph
    degree: Ints
    rank: Ints
    factorable: bool
    exact: bool
    n_fields: int

    @property
    def is_difference(self) -> Mask:
        return np.arange(self.links.n_edges) >= self.edges.size

    def on_links(self, per_edge: Floats | Mask | None, missing: float = np.nan) -> Floats:
        """An array over the network's edges, as one over the links."""
        return _padded(None if per_edge is None else per_edge[self.edges], self.road.size, missing)

    def on_nodes(self, per_node: Floats | Mask | None, missing: float = np.nan) -> Floats:
        """An array over the network's nodes, extended to the midpoints."""
        return _padded(per_node, self.links.n_nodes, missing)

    def around(self, per_link: Floats) -> Floats:
        """Each node's total over its links, whichever end of a road has the midpoint."""
        totals = sum_at_ends(self.links, per_link)
        totals[: self.ends.n_nodes] = sum_at_ends(self.ends, per_link)
        return np.maximum(totals, 1e-3)  # A node without links still needs an equation.

    def extended(self, values: Floats) -> Floats:
        """`values` of the `edges`, then for each difference the mean over its road's directions."""
        return _extended(values, self.road)


def lay_out(graph: Graph, problem: FlowProblem, shut: Mask) -> Layout | None:
    """The layout without loops and `shut` edges, or None if that leaves nothing."""
    edges = np.flatnonzero(~shut & (graph.tail != graph.head))
    if edges.size == 0:
        return None
    return _layout(graph, edges, problem)


def _layout(network: Graph, edges: Ints, problem: FlowProblem) -> Layout:
    graph, one_way = subgraph(network, edges), problem.nonnegative
    degree, marks = neighbour_counts(graph), fingerprints(graph)
    factorable, exact, n_fields = _affordable(graph, marks, one_way)
    # Unless costs are known, routes avoid junctions, the more so the larger these are.
    terminals, cost = degree > 0, 1.0 * (degree[graph.tail] + degree[graph.head])
    if problem.travel_cost is not None:
        cost = problem.travel_cost[edges]
        if problem.boundary is not None and problem.boundary[terminals].sum() >= FEWEST_ZONES:
            terminals &= problem.boundary
    traffic = assign_traffic(graph, terminals, marks, cost, directed=one_way)
    links, ends, road = (
        _tie_directions(graph) if one_way else (graph, graph, np.full(edges.size, -1))
    )
    features = edge_features(graph, traffic, exact=exact)
    return Layout(
        edges=edges,
        links=links,
        ends=ends,
        road=road,
        features={name: _extended(values, road) for name, values in features.items()},
        turns=traffic.turns,
        degree=np.pad(degree, (0, links.n_nodes - degree.size)),
        # Unequal multiples tell a road's two directions apart.
        rank=marks[ends.tail] * (1 + one_way) + marks[ends.head],
        factorable=factorable,
        exact=exact,
        n_fields=n_fields,
    )


def _affordable(graph: Graph, marks: Ints, one_way: bool) -> tuple[bool, bool, int]:
    """`factorable`, `exact` and `n_fields`. Renumbering keeps row order out of it."""
    number = np.argsort(np.argsort(marks))
    renumbered = Graph(graph.n_nodes, number[graph.tail], number[graph.head])
    work = float(np.clip(WORK_PER_EDGE * graph.n_edges, LEAST_WORK, MOST_WORK))
    if not can_factor(renumbered, work):
        return can_factor(renumbered), False, 0
    if graph.n_edges > MOST_EDGES_WITH_FIELDS:
        return True, True, 0
    costs = ONE_WAY_FIELD_COSTS if one_way else SIGNED_FIELD_COSTS
    return True, True, sum(can_factor(renumbered, work / cost) for cost in costs)


def _tie_directions(graph: Graph) -> tuple[Graph, Graph, Ints]:
    n = graph.n_nodes
    upward, pairs = graph.tail <= graph.head, pair_keys(graph.tail, graph.head, n)
    roads = np.intersect1d(pairs[upward], pairs[~upward])
    road = np.where(np.isin(pairs, roads), np.searchsorted(roads, pairs), -1)
    near, far = np.divmod(roads, n)
    numbers = np.arange(roads.size)
    tail = np.where((road >= 0) & ~upward, n + road, graph.tail)
    head = np.where((road >= 0) & upward, n + road, graph.head)
    links = Graph(n + roads.size, np.append(tail, n + numbers), np.append(head, far))
    ends = Graph(n, np.append(graph.tail, near), np.append(graph.head, far))
    return links, ends, np.append(road, numbers)


def _extended(values: Floats, road: Ints) -> Floats:
    road = road[: values.size]
    totals = np.bincount(road[road >= 0], values[road >= 0])
    return np.append(values, totals / np.bincount(road[road >= 0]))


def _padded(values: Floats | Mask | None, size: int, missing: float) -> Floats:
    padded = np.full(size, missing)
    if values is not None:
        padded[: values.size] = np.where(np.isnan(values), missing, values)
    return padded
