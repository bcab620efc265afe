"""RB: measure the edges that recursive spectral bisection cuts, which are the bottlenecks."""

import heapq

import numpy as np

from graphfill.flows.sensors import candidate_edges, topped_up
from graphfill.graph import Graph
from graphfill.linalg.embedding import spectral_embedding
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.support.jit import kernel, vector_kernel

MAX_LLOYD_STEPS = 300
# Lloyd's steps end when the centres' squared shift is this share of the cluster's variance.
SETTLED = 5e-5


def recursive_bisection(
    graph: Graph,
    budget: int,
    rng: np.random.Generator,
    *,
    measured: Mask | None = None,
    allowed: Mask | None = None,
) -> Ints:
    """Split the largest cluster by 2-means, take the candidates that the split cuts, and repeat.

    Nodes are embedded once, by the two Laplacian eigenvectors with the smallest non-zero
    eigenvalues. A cut's edges come in their own order. Loops, which nothing cuts, come last.
    """
    candidates = candidate_edges(graph, budget, measured, allowed)
    edges = np.flatnonzero(candidates & (graph.tail != graph.head))
    if min(budget, edges.size) > 0:
        x, y = spectral_embedding(graph, 2).T
        ends = graph.tail[edges].astype(np.int64), graph.head[edges].astype(np.int64)
        draws = rng.random((graph.n_nodes, 2))
        edges = edges[_cut_order(x.copy(), y.copy(), *ends, budget, draws)]
    return topped_up(edges, candidates, budget, rng)


@kernel
def _cut_order(x: Floats, y: Floats, tail: Ints, head: Ints, budget: int, draws: Floats) -> Ints:
    """Edges in the order in which they are cut, until there are at least `budget`.

    A cluster is a range of `nodes`, with its coordinates in the same range of `x` and `y`, and
    its inner edges in a range of `edges`.
    """
    nodes, edges = np.arange(x.size), np.arange(tail.size)
    side, side_of = np.zeros(x.size, np.bool_), np.zeros(x.size, np.bool_)
    spare, cut = np.empty(tail.size, np.int64), np.empty(tail.size, np.int64)
    heap = [(-x.size, 0, 0, tail.size)]
    n_cut = n_splits = 0
    while heap and n_cut < budget:
        minus_size, start, first_edge, end_edge = heapq.heappop(heap)
        end = start - minus_size
        _two_means(x[start:end], y[start:end], side[start:end], draws[n_splits])
        n_splits += 1

        middle = start
        for place in range(start, end):
            side_of[nodes[place]] = side[place]
            if side[place]:
                nodes[place], nodes[middle] = nodes[middle], nodes[place]
                x[place], x[middle] = x[middle], x[place]
                y[place], y[middle] = y[middle], y[place]
                middle += 1

        middle_edge, n_spare = first_edge, 0
        for edge in edges[first_edge:end_edge]:
            if side_of[tail[edge]] != side_of[head[edge]]:
                cut[n_cut] = edge
                n_cut += 1
            elif side_of[tail[edge]]:
                edges[middle_edge] = edge
                middle_edge += 1
            else:
                spare[n_spare] = edge
                n_spare += 1
        for offset in range(n_spare):
            edges[middle_edge + offset] = spare[offset]

        if middle_edge > first_edge:
            heapq.heappush(heap, (start - middle, start, first_edge, middle_edge))
        if n_spare > 0:
            heapq.heappush(heap, (middle - end, middle, middle_edge, middle_edge + n_spare))
    return cut[:n_cut]


@vector_kernel
def _two_means(x: Floats, y: Floats, side: Mask, draws: Floats) -> None:
    """Fill `side` by Lloyd's method from a k-means++ start; in halves, if the points coincide."""
    n = x.size
    first = int(draws[0] * n)
    origin_x, origin_y = x[first], y[first]  # Working relative to a member keeps the digits.
    sum_x = sum_y = squares = 0.0
    for point in range(n):
        dx, dy = x[point] - origin_x, y[point] - origin_y
        sum_x, sum_y, squares = sum_x + dx, sum_y + dy, squares + dx * dx + dy * dy
    variance = (squares - (sum_x * sum_x + sum_y * sum_y) / n) / n

    ax = ay = bx = by = 0.0
    remaining = draws[1] * squares
    for point in range(n):
        bx, by = x[point] - origin_x, y[point] - origin_y
        remaining -= bx * bx + by * by
        if remaining < 0:
            break

    for _ in range(MAX_LLOYD_STEPS):
        threshold = (bx * bx + by * by - ax * ax - ay * ay) / 2
        count = near_x = near_y = 0.0
        for point in range(n):
            dx, dy = x[point] - origin_x, y[point] - origin_y
            nearer_b = dx * (bx - ax) + dy * (by - ay) > threshold
            side[point] = nearer_b
            share = 1.0 if nearer_b else 0.0
            count, near_x, near_y = count + share, near_x + share * dx, near_y + share * dy
        if count == 0 or count == n:
            for point in range(n):
                side[point] = 2 * point < n
            return
        new_ax, new_ay = (sum_x - near_x) / (n - count), (sum_y - near_y) / (n - count)
        new_bx, new_by = near_x / count, near_y / count
        shift = (new_ax - ax) ** 2 + (new_ay - ay) ** 2 + (new_bx - bx) ** 2 + (new_by - by) ** 2
        if shift <= SETTLED * variance:
            return
        ax, ay, bx, by = new_ax, new_ay, new_bx, new_by
