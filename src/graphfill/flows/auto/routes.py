"""Where traffic would go if every trip took what its driver believes is the shortest route."""

import heapq
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from graphfill.graph import Graph
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.support.jit import kernel

# Routes start from as many origins as this many edge visits allow, but from no fewer than 32.
EDGE_VISITS = 2_000_000
FEWEST_ORIGINS = 32
# Costs are whole numbers, with this many steps to a typical edge, so that ties are exact.
COST_STEPS = 64
# Each origin misjudges each edge's cost by a log-normal factor, drawn from a table by their hashes.
MISJUDGEMENT, TABLE_SIZE = 0.4, 251
# A trip of this many typical edges is half as frequent as a very short one.
TRIP_LENGTH = 10
# Turns are not followed through a node with more ways out than this.
MOST_EXITS = 12


class Traffic(NamedTuple):
    """Trips between all terminals, by arc: arc e runs along edge e, and arc n_edges + e against it.

    Attributes:
        load: Trips per edge.
        closeness: Per node, how near it lies to the origins.
        turns: Joins each arc to those that trips take next; its weights count those trips.
    """

    load: Floats
    closeness: Floats
    turns: Graph


def assign_traffic(
    graph: Graph, terminals: Mask, marks: Ints, cost: Floats, *, directed: bool
) -> Traffic:
    """Brandes's betweenness. `marks`, a hash per node, stand in for random numbers."""
    tail, head = graph.tail, graph.head
    if not directed:
        tail, head = np.append(tail, head), np.append(head, tail)
    arcs = np.argsort(tail, kind="stable")
    edge, tail, head = arcs % graph.n_edges, tail[arcs], head[arcs].astype(np.int64)
    starts = np.searchsorted(tail, np.arange(graph.n_nodes + 1))
    exits = np.diff(starts)[head]
    exits[exits > MOST_EXITS] = 0
    turn_starts = np.append(0, np.cumsum(exits))

    origins = _origins(terminals, marks, max(FEWEST_ORIGINS, EDGE_VISITS // graph.n_edges))
    typical = np.median(cost[cost > 0]) if (cost > 0).any() else 1.0
    length = COST_STEPS * np.clip(np.nan_to_num(cost / typical, nan=1.0), 0.0, 1e4)
    factors = np.exp(MISJUDGEMENT * ndtri((np.arange(TABLE_SIZE) + 0.5) / TABLE_SIZE))
    load, closeness, turn_load = _accumulate(
        starts,
        head,
        turn_starts,
        length[edge],
        marks[tail] + marks[head],
        marks,
        factors,
        origins,
        terminals * 1.0,
    )
    arriving = np.repeat(np.arange(arcs.size), exits)
    leaving = np.arange(arriving.size) + (starts[head] - turn_starts[:-1])[arriving]
    used = turn_load > 0
    turns = Graph(arcs.size, arcs[arriving[used]], arcs[leaving[used]], turn_load[used])
    return Traffic(np.bincount(edge, load, graph.n_edges).astype(float), closeness, turns)


def _origins(terminals: Mask, marks: Ints, most: int) -> Ints:
    """A sample of the terminals, with all or none of those that look alike."""
    nodes = np.flatnonzero(terminals)
    if nodes.size <= most:
        return nodes
    return nodes[marks[nodes] < np.partition(marks[nodes], most)[most]]


@kernel
def _accumulate(
    starts: Ints,
    head: Ints,
    turn_starts: Ints,
    length: Floats,
    arc_marks: Ints,
    node_marks: Ints,
    factors: Floats,
    origins: Ints,
    demand: Floats,
) -> tuple[Floats, Floats, Floats]:
    n = demand.size
    load, closeness, turn_load = np.zeros(head.size), np.zeros(n), np.zeros(turn_starts[-1])
    distance, settled = np.full(n, -1, np.int64), np.empty(n, np.int64)
    judged, carried = np.empty(head.size, np.int64), np.empty(head.size)
    log_routes, beyond = np.zeros(n), np.zeros(n)  # On a grid, routes outnumber any float.
    for origin in origins:
        distance[origin], log_routes[origin] = 0, 0.0
        heap = [np.int64(origin)]
        n_settled = 0
        while heap:
            reached, node = divmod(heapq.heappop(heap), n)
            if reached > distance[node]:
                continue
            settled[n_settled] = node
            n_settled += 1
            for arc in range(starts[node], starts[node + 1]):
                factor = factors[(arc_marks[arc] ^ node_marks[origin]) % TABLE_SIZE]
                judged[arc] = int(length[arc] * factor + 1.01)
                onward, total = head[arc], reached + judged[arc]
                if distance[onward] < 0 or total < distance[onward]:
                    distance[onward], log_routes[onward] = total, log_routes[node]
                    heapq.heappush(heap, total * n + onward)
                elif total == distance[onward]:
                    log_routes[onward] = np.logaddexp(log_routes[onward], log_routes[node])
        for node in settled[:n_settled][::-1]:
            nearness = 1 / (1 + distance[node] / (TRIP_LENGTH * COST_STEPS))
            closeness[node] += nearness
            beyond[node] = demand[node] * nearness
            for arc in range(starts[node], starts[node + 1]):
                onward, carried[arc] = head[arc], 0.0
                if distance[onward] == distance[node] + judged[arc]:
                    share = np.exp(log_routes[node] - log_routes[onward])
                    carried[arc] = share * beyond[onward]
                    load[arc] += carried[arc]
                    beyond[node] += carried[arc]
                    for exit_ in range(turn_starts[arc + 1] - turn_starts[arc]):
                        turn_load[turn_starts[arc] + exit_] += (
                            share * carried[starts[onward] + exit_]
                        )
        for node in settled[:n_settled]:
            distance[node] = -1
    return load, closeness, turn_load
