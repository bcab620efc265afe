"""Join the pieces of each road or pipe into one link, so that it can't matter how it was cut.

A chain runs from junction to junction, through nodes where flow has only one way on. Equal readings
on a chain count once. Where two differ, the chain is parted between them. Pipes and lines can
feed loads on their way, so a chain of signed flow that is longer than most keeps a few inner nodes.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from graphfill.flows.incidence import divergence, subgraph
from graphfill.graph import Graph
from graphfill.orientation import opposites
from graphfill.problems import NO_EDGE, UNKNOWN, FlowProblem, Readings
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.support.jit import kernel

MOST_SEGMENTS = 5


@dataclass(frozen=True, eq=False)
class Chains:
    """A problem with an edge per chain, and its ties to the problem that was posed.

    Attributes:
        twin: For each chain of one-way links, the one in the other direction, or `NO_EDGE`.
        nodes: The posed node that each of its nodes is.
        dead_end: The nodes that had one neighbour.
        of_edge: The chain that each posed edge is a piece of, or `NO_EDGE` if it was left out.
        sign: −1 for a posed edge that points against its chain.
        steps: How far each reading is from the next before a junction, as a share of their mean.
    """

    problem: FlowProblem
    twin: Ints
    nodes: Ints
    dead_end: Mask
    of_edge: Ints
    sign: Floats
    steps: Floats = field(default_factory=lambda: np.empty(0))

    @property
    def n_pieces(self) -> Ints:
        return np.bincount(self.of_edge[self.of_edge != NO_EDGE])

    def on_edges(self, per_chain: Floats) -> Floats:
        """The flows of the posed edges; NaN for those that were left out."""
        return np.where(self.of_edge == NO_EDGE, np.nan, self.sign * per_chain[..., self.of_edge])


def find_chains(problem: FlowProblem, edges: Mask) -> Chains:
    """The chains of these `edges`, among which is no loop."""
    graph = problem.graph
    problem = replace(problem, counts=problem.nonnegative, two_way=problem.totals)
    dead_end = np.diff(subgraph(graph, edges).adjacency.indptr) == 1
    no_twin, numbers = np.full(graph.n_edges, NO_EDGE), np.arange(graph.n_edges)
    chains = Chains(
        problem, no_twin, np.arange(graph.n_nodes), dead_end, numbers, np.ones(graph.n_edges)
    )
    kept = numbers[edges]
    chains = _merged(chains, kept, np.arange(kept.size), np.ones(kept.size, bool))
    # A road's two directions may show as twins only once their own pieces are joined.
    steps = []
    for _ in range(1 + problem.nonnegative):
        onward = _onward(chains)
        ends = np.stack([chains.problem.graph.tail, chains.problem.graph.head])
        partings, found = _partings(chains.problem, *_walk(onward, ends))
        onward[np.isin(ends, partings)] = NO_EDGE
        chains = _merged(chains, *_walk(onward, ends))
        steps.append(found)
    # The last round meets all unequal readings again.
    return replace(chains, steps=np.concatenate([*(s[s == 0] for s in steps[:-1]), steps[-1]]))


def _onward(chains: Chains) -> Ints:
    """Shape (2, n_edges): the edge that continues each one at its tail, and at its head."""
    problem, twin = chains.problem, chains.twin
    graph = problem.graph
    ends, edge = np.stack([graph.tail, graph.head]), np.arange(graph.n_edges)

    def at_nodes(values: Ints | Mask | int, sides: int | slice = slice(None)) -> Ints:
        weights = np.broadcast_to(values, ends.shape)[sides]
        return np.bincount(ends[sides].ravel(), weights.ravel(), graph.n_nodes).astype(np.int64)

    inner = ~chains.dead_end & (at_nodes(graph.tail == graph.head) == 0)
    if problem.boundary is not None:
        inner &= ~problem.boundary
    if problem.supply is not None:
        inner &= np.isnan(problem.supply)
    if problem.prior is not None and not problem.nonnegative:
        inner &= ~(np.abs(divergence(graph, problem.prior)) > 0)
    degree, n_twinned = at_nodes(1), at_nodes(twin != NO_EDGE)
    single = inner & (degree == 2) & (n_twinned == 0)
    if problem.nonnegative:
        n_totals = at_nodes(problem.totals)
        single &= (n_totals == 2) | ((n_totals == 0) & (at_nodes(1, 0) == 1))
    double = inner & (degree == 4) & (n_twinned == 4)
    # Of two edges, the other one's number is their sum less one's own.
    across = np.stack([at_nodes(edge, 1)[graph.tail], at_nodes(edge, 0)[graph.head]]) - twin
    return np.select([single[ends], double[ends]], [at_nodes(edge)[ends] - edge, across], NO_EDGE)


@kernel
def _walk(onward: Ints, ends: Ints) -> tuple[Ints, Ints, Mask]:
    """The edges chain by chain, each one's chain, and whether it points along that."""
    n = ends.shape[1]
    edges, chain, forward = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n, np.bool_)
    seen, place, n_chains = np.zeros(n, np.bool_), 0, 0
    for attempt in range(3):  # From open tails, from open heads, and then round the rings.
        for first in range(n):
            if seen[first] or (attempt < 2 and onward[attempt, first] != NO_EDGE):
                continue
            edge, node = first, ends[attempt % 2, first]
            while edge != NO_EDGE and not seen[edge]:
                side = int(ends[0, edge] == node)
                seen[edge] = True
                edges[place], chain[place], forward[place] = edge, n_chains, side == 1
                place += 1
                edge, node = onward[side, edge], ends[side, edge]
            n_chains += 1
    return edges, chain, forward


def _partings(problem: FlowProblem, edges: Ints, chain: Ints, forward: Mask) -> tuple[Ints, Floats]:
    """The nodes where chains and their segments start, and those beside readings that differ."""
    start = _as_walked(problem.graph, edges, forward)[0]
    flow = problem.flow[edges] * _signs(problem, forward)
    read = np.flatnonzero(~np.isnan(flow))
    one, other, given = read[:-1], read[1:], problem.given[edges]
    parted = (chain[one] == chain[other]) & (
        (flow[one] != flow[other]) | (given[one] != given[other])
    )
    length = np.bincount(chain)
    most = 1 if problem.nonnegative else MOST_SEGMENTS
    n_segments = np.clip(np.round(length / np.quantile(length, 0.25, method="lower")), 1, most)
    marks = _evenly(np.cumsum(length) - length, length, n_segments.astype(np.int64))
    gaps = _evenly(one[parted] + 1, (other - one)[parted] - 1, np.full(parted.sum(), most))
    pairs = flow[np.stack([one, other])[:, chain[one] == chain[other]]]
    steps = np.abs(pairs[0] - pairs[1]) / np.maximum(np.abs(pairs).mean(axis=0), 1e-300)
    return start[np.concatenate([marks, gaps, other[parted]])], steps


def _evenly(first: Ints, length: Ints, n_segments: Ints) -> Ints:
    """Where the segments of each run start. Ties go both ways, whichever way it was walked."""
    numbers = np.arange(MOST_SEGMENTS)[:, None]
    marks = (first + length * numbers / n_segments)[numbers < n_segments]
    return np.append(np.floor(marks + 0.5), np.ceil(marks - 0.5)).astype(np.int64)


def _as_walked(graph: Graph, edges: Ints, forward: Mask) -> Ints:
    ends = np.stack([graph.tail[edges], graph.head[edges]])
    return np.where(forward, ends, ends[::-1])


def _signs(problem: FlowProblem, forward: Mask) -> Floats:
    return np.where(forward | problem.nonnegative, 1.0, -1.0)


def _merged(chains: Chains, edges: Ints, chain: Ints, forward: Mask) -> Chains:
    """Replace `edges`, which come chain by chain, with their chains, and drop all others."""
    old = chains.problem
    first = np.flatnonzero(np.diff(chain, prepend=-1))
    start, end = _as_walked(old.graph, edges, forward)
    nodes, ends = np.unique([start[first], end[np.roll(first, -1) - 1]], return_inverse=True)
    graph = Graph(nodes.size, *ends.reshape(2, -1))
    # The last entry serves `NO_EDGE`.
    of_edge, sign = np.full(old.graph.n_edges + 1, NO_EDGE), np.ones(old.graph.n_edges + 1)
    of_edge[edges], sign[edges] = chain, _signs(old, forward)
    weight = chains.n_pieces[edges]

    def mean(values: Floats) -> Floats:
        """Taken about the least, so that equal values come out to the last bit."""
        least = smallest(values)
        known = ~np.isnan(above := values[edges] - least[chain])
        total, count = (np.bincount(chain, weight * v) for v in (np.nan_to_num(above), known))
        return least + total / np.maximum(count, 1)

    def smallest(values: Floats) -> Floats:
        return np.fmin.reduceat(values[edges], first)

    def commonest(codes: Ints) -> Ints:
        width = codes.max() + 2
        pairs, pair = np.unique(chain * width + codes[edges] + 1, return_inverse=True)
        votes = np.bincount(pair, weight * (codes[edges] != UNKNOWN))
        ranked = pairs[np.lexsort((-votes, pairs // width))]
        return ranked[np.diff(ranked // width, prepend=-1) > 0] % width - 1

    facts: dict[str, Any] = {}
    for name in "boundary", "supply", "supply_error", "coordinates":
        if (values := getattr(old, name)) is not None:
            facts[name] = values[nodes]
    for name in "resistance", "travel_cost":
        if (values := getattr(old, name)) is not None:
            facts[name] = mean(values) * np.bincount(chain)
    problem = FlowProblem(
        graph,
        _merged_readings(old.readings, of_edge, sign),
        counts=old.nonnegative,
        two_way=old.totals[edges[first]],
        capacity=None if old.capacity is None else smallest(old.capacity),
        prior=None if old.prior is None else mean(old.prior * sign[:-1]),
        resistance_exponent=old.resistance_exponent,
        meter_noise=old.meter_noise,
        attributes={
            name: mean(values) if values.dtype.kind == "f" else commonest(values)
            for name, values in old.attributes.items()
        },
        **facts,
    )
    twin = _twins(problem, of_edge[chains.twin[edges[first]]])
    of_posed, sign_of_posed = of_edge[chains.of_edge], sign[chains.of_edge] * chains.sign
    return Chains(
        problem, twin, chains.nodes[nodes], chains.dead_end[nodes], of_posed, sign_of_posed
    )


def _merged_readings(readings: Readings, of_edge: Ints, sign: Floats) -> Readings:
    """A reading per chain. Sites that share a chain become one."""
    readings = readings[of_edge[readings.edge] != NO_EDGE]
    one, other = of_edge[readings.edge], of_edge[readings.opposite]
    chain = np.where(other == NO_EDGE, one, np.minimum(one, other))
    _, first, merged = np.unique(chain, return_index=True, return_inverse=True)
    site = first.size + np.unique(readings.site, return_inverse=True)[1]
    site = Graph(2 * chain.size, merged, site).component[: first.size]
    error = np.full(first.size, np.nan)
    np.fmin.at(error, merged, readings.error)
    opposite = np.where(other == NO_EDGE, NO_EDGE, one + other - chain)[first]
    value = (readings.value * sign[readings.edge])[first]
    return Readings.on(chain[first], value, opposite=opposite, error=error, site=site)


def _twins(problem: FlowProblem, inherited: Ints) -> Ints:
    """Pair up one-way links that are each other's only opposite."""
    twin = inherited.copy()
    free = np.flatnonzero((twin == NO_EDGE) & ~problem.totals & problem.nonnegative)
    opposite, count = opposites(subgraph(problem.graph, free))
    paired = (count == 1) & (count[opposite] == 1)
    twin[free[paired]] = free[opposite[paired]]
    return twin
