"""Lay the chains of a network out as the links of the model."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphfill.flows.auto.chains import Chains
from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.auto.routes import Trips, assign_traffic
from graphfill.flows.auto.structure import edge_features, fingerprints
from graphfill.flows.incidence import sum_at_ends
from graphfill.graph import Graph
from graphfill.linalg.fill import can_factor, predicted_work
from graphfill.problems import NO_EDGE, FlowProblem, Readings
from graphfill.support.arrays import Floats, Ints, Mask

# Tuning factors the system about 30 times, so one factorisation may cost only this much work.
WORK_PER_EDGE, LEAST_WORK, MOST_WORK = 8000, 1e7, 3e8
# About how many times dearer a factorisation is with one field, and with two.
SIGNED_FIELD_COSTS, COUNT_FIELD_COSTS = (8, 60), (20, 100)
# Tuning needs so many chains and so many readings. It takes all, unless that is twice as many.
TUNING_CHAINS, TUNING_READINGS = 8000, 2000
# A twentieth costs little beside the rest of the work, and steadies the slopes.
LEAST_TUNING_SHARE = 0.05
# After tuning on a sample, few factorisations of the whole remain, and each may cost more.
SAMPLED_WORK_PER_EDGE, MOST_SAMPLED_WORK = 30_000, 2e10
# A shorter list of boundary nodes can't be where all trips start and end.
FEWEST_ZONES = 10


class Budget(NamedTuple):
    """Whether the system can be factored at all, or at every step, and with how many fields."""

    factorable: bool
    exact: bool
    n_fields: int


@dataclass(frozen=True, eq=False)
class Layout:
    """The first links are the chains. Each pair of twins then adds a midpoint and a tie.

    Twins between u and v run instead between u and the midpoint, and the tie carries their
    difference on to v. The smaller its variance, the more alike are the two directions. Where they
    were counted together, the first twin stands for their mean, and the second for their
    difference. A mean, like any two-way total, is a loop, since no balance bears on it.

    Attributes:
        links: The graph on which flow is conserved.
        ends: The same links between the network's own nodes.
        twins: Shape (2, n_ties): the twins of each tie.
        pooled: The ties whose twins were counted together.
        road: For each link, the first of its twins, or else itself.
        degree: The roads at each node: 1 at a dead end, and 0 at a midpoint.
        rank: A hash of each link's surroundings, to break ties.
        features: For each chain, from `structure.edge_features`.
        loads: For each chain, the trips of each kind on its road.
        turns: How many trips pass from one chain to the next, as in `routes.Traffic`.
    """

    chains: Chains
    links: Graph
    ends: Graph
    twins: Ints
    pooled: Mask
    road: Ints
    degree: Ints
    rank: Ints
    features: dict[str, Floats]
    loads: Floats
    turns: Graph
    budget: Budget

    @property
    def counts(self) -> bool:
        return self.chains.problem.nonnegative

    @property
    def ties(self) -> Ints:
        return np.arange(self.chains.twin.size, self.links.n_edges)

    @property
    def is_net(self) -> Mask:
        """The links that carry a difference between two directions."""
        is_net = np.zeros(self.links.n_edges, bool)
        is_net[self.ties] = is_net[self.twins[1, self.pooled]] = True
        return is_net

    @property
    def carriers(self) -> Ints:
        """The link of each chain. A count of both directions stands on the first of the twins."""
        chains = np.arange(self.chains.twin.size)
        return np.where(self.is_net[chains], self.road[chains], chains)

    def links_read(self, readings: Readings) -> tuple[Ints, Floats]:
        """Each posed reading's link, or `NO_EDGE`, and the multiple of its flow that is read."""
        link = np.append(self.carriers, NO_EDGE)[self.chains.of_edge[readings.edge]]
        return link, self.chains.sign[readings.edge] * (1 + readings.is_sum)

    def on_links(self, values: Floats) -> Floats:
        """Extend values from the chains to the ties. Net links get those of their roads."""
        values, (first, second) = values[: self.chains.twin.size].copy(), self.twins
        values[second[self.pooled]] = values[first[self.pooled]]
        return np.concatenate([values, (values[first] + values[second]) / 2])

    def on_nodes(self, values: Floats | Mask | None, missing: float = np.nan) -> Floats:
        """Extend values from the network's nodes to the midpoints."""
        extended = np.full(self.links.n_nodes, missing)
        if values is not None:
            extended[: values.size] = np.where(np.isnan(values), missing, values)
        return extended

    def on_chains(self, flow: Floats) -> Floats:
        """The flows of the chains, from those of the links."""
        first, second = self.twins[:, self.pooled]
        mean, flow = flow[..., first], flow[..., : self.chains.twin.size].copy()
        half_difference = np.clip(flow[..., second] / 2, -mean, mean)
        flow[..., first], flow[..., second] = mean + half_difference, mean - half_difference
        return flow

    def around(self, per_link: Floats) -> Floats:
        """Each node's total over its links, whichever end of a road has the midpoint."""
        totals = sum_at_ends(self.links, per_link)
        totals[: self.ends.n_nodes] = sum_at_ends(self.ends, per_link)
        return np.maximum(totals, 1e-3)  # A node without links still needs an equation.

    def largest_nearby(self, per_link: NDArray[Any]) -> NDArray[Any]:
        """The largest value among each link and those that share an end with it."""
        ends = self.ends
        at_nodes = np.full(ends.n_nodes, per_link.min())
        np.maximum.at(at_nodes, ends.tail, per_link)
        np.maximum.at(at_nodes, ends.head, per_link)
        return np.maximum(at_nodes[ends.tail], at_nodes[ends.head])


def lay_out(chains: Chains, priors: FlowPriors) -> Layout:
    problem, twin = chains.problem, chains.twin
    graph, counts, own = problem.graph, problem.nonnegative, np.arange(twin.size)
    marks = fingerprints(graph)
    # Unequal multiples tell a road's two directions apart.
    rank = marks[graph.tail] * np.where(twin == NO_EDGE, 1, 2) + marks[graph.head]
    other = np.where(twin == NO_EDGE, own, twin)
    first = np.flatnonzero((rank > rank[other]) | ((rank == rank[other]) & (own < other)))
    twins = np.stack([first, twin[first]])
    flow = problem.flow
    pooled = (flow[first] == flow[twin[first]]) & ((flow[first] > 0) | ~problem.given[first])
    links, ends = _links(graph, problem.totals, twins, pooled)
    road = own.copy()
    road[twins[1]] = first

    roads = np.concatenate([graph.tail[road == own], graph.head[road == own]])
    degree = np.where(chains.dead_end, 1, np.bincount(roads, minlength=graph.n_nodes))
    budget = _budget(graph, marks, counts, tuning_share(problem))
    # Unless costs are known, routes avoid junctions, the more so the larger these are.
    cost, zones = 1.0 * (degree[graph.tail] + degree[graph.head]), degree > 0
    if problem.travel_cost is not None:
        cost = problem.travel_cost
        if problem.boundary is not None and problem.boundary.sum() >= FEWEST_ZONES:
            zones = problem.boundary
    trips = _trips(zones, degree == 1, priors)
    both_ways = problem.totals | (not counts)
    traffic = assign_traffic(graph, both_ways, cost, trips, marks, priors.misjudgement)
    return Layout(
        chains=chains,
        links=links,
        ends=ends,
        twins=twins,
        pooled=pooled,
        road=np.append(road, first),
        degree=np.pad(degree, (0, first.size)),
        rank=np.append(rank, rank[first] + 1),
        features=edge_features(graph, degree, traffic, exact=budget.exact),
        loads=(traffic.loads + traffic.loads[other]) / 2,
        turns=traffic.turns,
        budget=budget,
    )


def _links(graph: Graph, totals: Mask, twins: Ints, pooled: Mask) -> tuple[Graph, Graph]:
    first, second = twins
    near, far, midpoint = (
        graph.tail[first],
        graph.head[first],
        graph.n_nodes + np.arange(first.size),
    )
    ends = np.stack([np.append(graph.tail, near), np.append(graph.head, far)])
    ends[:, second[pooled]] = near[pooled], far[pooled]
    tail, head = ends.copy()
    head[np.flatnonzero(totals)] = graph.tail[totals]
    head[first] = np.where(pooled, near, midpoint)
    tail[second], head[second] = np.where(pooled, [near, midpoint], [midpoint, near])
    tail[graph.n_edges :] = midpoint
    return Graph(graph.n_nodes + first.size, tail, head), Graph(graph.n_nodes, *ends)


def _trips(zones: Mask, dead_ends: Mask, priors: FlowPriors) -> Trips:
    """Trips that thin out with length, local ones, those of any length, and through traffic."""
    horizon = np.array([np.inf, *priors.trip_horizons, np.inf, np.inf])
    half_length = np.append(priors.trip_length, np.full(horizon.size - 1, np.inf))
    ends = np.column_stack([zones] * (horizon.size - 1) + [zones & dead_ends])
    return Trips(ends.astype(float), half_length, horizon)


def tuning_share(problem: FlowProblem) -> float:
    """The share of a network of chains on which to tune the model."""
    n_read = max(int(problem.measured.sum()), 1)
    share = max(TUNING_CHAINS / problem.graph.n_edges, TUNING_READINGS / n_read, LEAST_TUNING_SHARE)
    return share if share < 0.5 else 1.0


def _budget(graph: Graph, marks: Ints, counts: bool, share: float) -> Budget:
    """Renumbering keeps row order out of it."""
    number = np.argsort(np.argsort(marks))
    renumbered = Graph(graph.n_nodes, number[graph.tail], number[graph.head])
    allowed = np.clip(WORK_PER_EDGE * graph.n_edges, LEAST_WORK, MOST_WORK)
    if share < 1:
        by_sample = MOST_WORK / share**1.5  # So does the work grow with the size of a map.
        allowed = min(SAMPLED_WORK_PER_EDGE * graph.n_edges, by_sample, MOST_SAMPLED_WORK)
    work = graph.n_nodes**3 / 3
    costs = COUNT_FIELD_COSTS if counts else SIGNED_FIELD_COSTS
    if work * max(costs) > allowed:
        work = min(work, predicted_work(renumbered, allowed))
    if work > allowed:
        return Budget(can_factor(renumbered), False, 0)
    return Budget(True, True, sum(bool(work * cost <= allowed) for cost in costs))
