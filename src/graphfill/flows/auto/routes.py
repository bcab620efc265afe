"""Where traffic would go if every trip took what its driver believes is the fastest route."""

from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.special import ndtri

from graphfill.graph import Graph
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.support.jit import kernel, map_threads

# Routes start from as many origins as this many arc visits allow, but from no fewer than 32.
ARC_VISITS, FEWEST_ORIGINS = 4_000_000, 32
# Costs are whole numbers, with this many steps to a typical edge, so that ties are exact.
COST_STEPS = 64
# Each origin misjudges each edge's cost by a factor that their hashes draw from a table this long.
TABLE_SIZE = 251
# Turns are not followed through a node with more ways out than this.
MOST_EXITS = 12
# The origins are shared out in so many parts, whatever the number of threads.
N_PARTS = 4


class Trips(NamedTuple):
    """Kinds of trip, an entry for each. Turns and closeness are those of the first kind.

    Attributes:
        ends: Shape (n_nodes, n_kinds): how many trips start and end at each node.
        half_length: A trip of this many typical edges is half as frequent as a very short one.
        horizon: Trips fall off exponentially once they have passed this share of all destinations.
    """

    ends: Floats
    half_length: Floats
    horizon: Floats


class Traffic(NamedTuple):
    """Arc e runs along edge e, and arc n_edges + e against it.

    Attributes:
        loads: Shape (n_edges, n_kinds): the trips on each edge.
        closeness: Per node, how near it lies to the origins.
        turns: Joins each arc to those that trips take next; its weights count those trips.
    """

    loads: Floats
    closeness: Floats
    turns: Graph


def assign_traffic(
    graph: Graph, both_ways: Mask, cost: Floats, trips: Trips, marks: Ints, misjudgement: float
) -> Traffic:
    """Brandes's betweenness. `marks`, a hash per node, stand in for random numbers."""
    n_edges = graph.n_edges
    # With neighbours near each other in memory, a search takes half the time.
    by_place = reverse_cuthill_mckee(graph.adjacency, symmetric_mode=True)
    place = np.argsort(by_place)
    graph, marks = Graph(graph.n_nodes, place[graph.tail], place[graph.head]), marks[by_place]
    trips = trips._replace(ends=trips.ends[by_place])
    arcs = np.flatnonzero(np.append(np.ones(n_edges, bool), both_ways))
    tail, head = np.append(graph.tail, graph.head), np.append(graph.head, graph.tail)
    arcs = arcs[np.argsort(tail[arcs], kind="stable")]
    edge, tail, head = arcs % n_edges, tail[arcs], head[arcs].astype(np.int64)
    starts = np.searchsorted(tail, np.arange(graph.n_nodes + 1))
    exits = np.diff(starts)[head]
    exits[exits > MOST_EXITS] = 0
    turn_starts = np.append(0, np.cumsum(exits))

    origins = _origins(
        trips.ends.sum(axis=1) > 0, marks, max(FEWEST_ORIGINS, ARC_VISITS // arcs.size)
    )
    typical = np.median(cost[cost > 0]) if (cost > 0).any() else 1.0
    length = COST_STEPS * np.clip(np.nan_to_num(cost / typical, nan=1.0), 0.0, 1e4)
    factors = np.exp(misjudgement * ndtri((np.arange(TABLE_SIZE) + 0.5) / TABLE_SIZE))
    network = starts, head, turn_starts, length[edge], marks[tail] + marks[head], factors
    reach = trips.horizon * np.maximum(trips.ends.sum(axis=0), 1e-9)
    kinds = trips.ends, COST_STEPS * trips.half_length, reach

    def route(part: Ints) -> tuple[Floats, Floats, Floats]:
        on_arcs = np.zeros((arcs.size, trips.horizon.size))
        totals = on_arcs, np.zeros(graph.n_nodes), np.zeros(turn_starts[-1])
        for origin in part:
            _route_from(origin, marks[origin], *network, *kinds, *totals)
        return totals

    parts = map_threads(route, np.array_split(origins, N_PARTS))
    on_arcs, closeness, turn_load = (reduce(np.add, each) for each in zip(*parts, strict=True))
    loads = np.column_stack([np.bincount(edge, load, n_edges) for load in on_arcs.T]).astype(float)

    arriving = np.repeat(np.arange(arcs.size), exits)
    leaving = np.arange(arriving.size) + (starts[head] - turn_starts[:-1])[arriving]
    used = turn_load > 0
    turns = Graph(2 * n_edges, arcs[arriving[used]], arcs[leaving[used]], turn_load[used])
    return Traffic(loads, closeness[place], turns)


def _origins(terminals: Mask, marks: Ints, most: int) -> Ints:
    """A sample of the terminals, with all or none of those that look alike."""
    nodes = np.flatnonzero(terminals)
    if nodes.size <= most:
        return nodes
    return nodes[marks[nodes] < np.partition(marks[nodes], most)[most]]


@kernel
def _sift_up(heap: Ints, hole: int, key: int) -> None:
    """The heap starts at index 1."""
    while hole > 1 and heap[hole >> 1] > key:
        heap[hole] = heap[hole >> 1]
        hole >>= 1
    heap[hole] = key


@kernel
def _drop_first(heap: Ints, n_left: int) -> None:
    """Unlike `heapq`, this picks the lesser child without a branch, which no processor foresees."""
    hole = 1
    while 2 * hole <= n_left:
        lesser = 2 * hole + (heap[2 * hole + 1] < heap[2 * hole])
        heap[hole], hole = heap[lesser], lesser
    _sift_up(heap, hole, heap[n_left + 1])


@kernel
def _route_from(
    origin: int,
    origin_mark: int,
    starts: Ints,
    head: Ints,
    turn_starts: Ints,
    length: Floats,
    arc_marks: Ints,
    factors: Floats,
    trip_ends: Floats,
    half_length: Floats,
    reach: Floats,
    loads: Floats,
    closeness: Floats,
    turn_load: Floats,
) -> None:
    """Add one origin's trips to the last three arguments."""
    n, n_kinds = trip_ends.shape
    distance, settled = np.full(n, -1, np.int64), np.empty(n, np.int64)
    judged, carried = np.empty(head.size, np.int64), np.empty(head.size)
    log_routes, beyond = np.zeros(n), np.empty((n, n_kinds))  # Routes can outnumber any float.
    passed, frequency = np.zeros(n_kinds), np.ones(n_kinds)
    distance[origin], n_settled, frontier = 0, 0, 0
    heap, n_waiting = np.empty(head.size + 2, np.int64), 1
    heap[1] = origin
    while n_waiting:
        reached, node = divmod(heap[1], n)
        n_waiting -= 1
        _drop_first(heap, n_waiting)
        if reached > distance[node]:
            continue
        settled[n_settled] = node
        n_settled += 1
        for kind in range(n_kinds):
            if reached > frontier:
                frequency[kind] = np.exp(-passed[kind] / reach[kind])
                frequency[kind] /= 1 + reached / half_length[kind]
            passed[kind] += trip_ends[node, kind]
            beyond[node, kind] = trip_ends[origin, kind] * trip_ends[node, kind] * frequency[kind]
        frontier = reached
        closeness[node] += 1 / (1 + reached / half_length[0])
        for arc in range(starts[node], starts[node + 1]):
            factor = factors[(arc_marks[arc] ^ origin_mark) % TABLE_SIZE]
            judged[arc] = int(length[arc] * factor + 1.01)
            onward, total = head[arc], reached + judged[arc]
            if distance[onward] < 0 or total < distance[onward]:
                distance[onward], log_routes[onward] = total, log_routes[node]
                n_waiting += 1
                _sift_up(heap, n_waiting, total * n + onward)
            elif total == distance[onward]:
                log_routes[onward] = np.logaddexp(log_routes[onward], log_routes[node])
    for node in settled[:n_settled][::-1]:
        for arc in range(starts[node], starts[node + 1]):
            onward, carried[arc] = head[arc], 0.0
            if distance[onward] != distance[node] + judged[arc]:
                continue
            fewer = log_routes[node] - log_routes[onward]
            share = np.exp(fewer) if fewer else 1.0
            for kind in range(n_kinds):
                loads[arc, kind] += share * beyond[onward, kind]
                beyond[node, kind] += share * beyond[onward, kind]
            carried[arc] = share * beyond[onward, 0]
            for exit_ in range(turn_starts[arc + 1] - turn_starts[arc]):
                turn_load[turn_starts[arc] + exit_] += share * carried[starts[onward] + exit_]
