"""How much traffic each edge would carry if every trip took a shortest route."""

import heapq

import numpy as np

from graphfill.arrays import Floats, Ints, Mask
from graphfill.graph import Graph
from graphfill.jit import kernel

# Routes start from as many origins as this many edge visits allow, but from no fewer than 48.
EDGE_VISITS = 4_000_000
FEWEST_ORIGINS = 48
# Costs are rounded to this many steps per typical edge, so that near ties share the traffic.
COST_STEPS = 8
NEARBY = 10 * COST_STEPS


def shortest_routes(
    graph: Graph, terminals: Mask, rank: Ints, cost: Floats, *, directed: bool
) -> tuple[Floats, Floats]:
    """Each edge's betweenness (Brandes) among the `terminals`, and each node's closeness to them.

    Origins are sampled in order of `rank`.
    """
    edge = np.arange(graph.n_edges)
    tail, head = graph.tail, graph.head
    if not directed:
        tail, head, edge = np.append(tail, head), np.append(head, tail), np.tile(edge, 2)
    order = np.argsort(tail, kind="stable")
    starts = np.searchsorted(tail[order], np.arange(graph.n_nodes + 1))
    origins = np.flatnonzero(terminals)
    origins = origins[np.argsort(rank[origins], kind="stable")]
    origins = origins[: max(FEWEST_ORIGINS, EDGE_VISITS // graph.n_edges)]
    length = _whole_lengths(cost)[edge[order]]
    load, closeness = _accumulate(starts, head[order].astype(np.int64), length, origins, terminals * 1.0)
    return np.bincount(edge[order], load, graph.n_edges), closeness


def _whole_lengths(cost: Floats) -> Ints:
    typical = np.median(cost[cost > 0]) if (cost > 0).any() else 1.0
    steps = COST_STEPS * np.nan_to_num(cost / typical, nan=1.0)
    return np.clip(steps + 0.501, 1, 1e6).astype(np.int64)


@kernel
def _accumulate(starts: Ints, head: Ints, length: Ints, origins: Ints, demand: Floats) -> tuple[Floats, Floats]:
    n = demand.size
    load, closeness = np.zeros(head.size), np.zeros(n)
    distance = np.full(n, -1, np.int64)
    settled = np.empty(n, np.int64)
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
                onward, total = head[arc], reached + length[arc]
                if distance[onward] < 0 or total < distance[onward]:
                    distance[onward], log_routes[onward] = total, log_routes[node]
                    heapq.heappush(heap, total * n + onward)
                elif total == distance[onward]:
                    log_routes[onward] = np.logaddexp(log_routes[onward], log_routes[node])
        for node in settled[:n_settled][::-1]:
            beyond[node] = demand[node]
            for arc in range(starts[node], starts[node + 1]):
                onward = head[arc]
                if distance[onward] == distance[node] + length[arc]:
                    share = np.exp(log_routes[node] - log_routes[onward]) * beyond[onward]
                    load[arc] += share
                    beyond[node] += share
        for node in settled[:n_settled]:
            closeness[node] += 1 / (distance[node] + NEARBY)
            distance[node] = -1
    return load, closeness
