"""Predict what a sparse factorisation would cost, without doing it."""

import heapq

import numpy as np

from graphfill.graph import Graph
from graphfill.support.arrays import Ints
from graphfill.support.jit import kernel

# Work is the sum of the squared column lengths of L. About 3e9 of it takes a second.
# By default a factorisation may cost what a large planar grid's does, edge for edge.
WORK_PER_EDGE = 3e4
NEGLIGIBLE_WORK = 3e8

_NODE, _CLIQUE, _GONE = 0, 1, 2


def can_factor(graph: Graph, max_work: float | None = None) -> bool:
    """Whether factoring a matrix with this graph's pattern takes at most about `max_work`."""
    if max_work is None:
        max_work = max(NEGLIGIBLE_WORK, WORK_PER_EDGE * graph.n_edges)
    return graph.n_nodes**3 / 3 <= max_work or predicted_work(graph, max_work) <= max_work


def predicted_work(graph: Graph, limit: float) -> float:
    """The work under a minimum-degree ordering, or infinity as soon as it must exceed `limit`."""
    adjacency = graph.adjacency
    # Like AMD, leave the few very large hubs to the end, where they lengthen every column.
    ordinary = np.diff(adjacency.indptr) <= 10 * np.sqrt(graph.n_nodes)
    if not ordinary.all():
        adjacency = adjacency[ordinary][:, ordinary]
    starts, links = adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int32)
    return _eliminate(starts, links, np.diff(starts), int((~ordinary).sum()), float(limit))


@kernel
def _eliminate(starts: Ints, links: Ints, n_links: Ints, n_hubs: int, limit: float) -> float:
    """Approximate minimum degree (Amestoy, Davis and Duff), keeping only the column lengths.

    An eliminated node stands for the clique of its neighbours, listed in `members`, so a node's
    `links` name nodes and cliques and never grow.
    """
    n = n_links.size
    state = np.zeros(n, np.int8)
    degree, queued = n_links.copy(), n_links.copy()
    first, size = np.zeros(n, np.int64), np.zeros(n, np.int64)
    outside, seen = np.zeros(n, np.int64), np.full(n, -1, np.int64)
    members, used = np.empty(2 * n, np.int32), 0
    heap = [degree[node] * n + node for node in range(n)]
    heapq.heapify(heap)
    work = n_hubs**3 / 3
    while heap:
        key, pivot = divmod(heapq.heappop(heap), n)
        if state[pivot] != _NODE or key != queued[pivot]:
            continue
        if degree[pivot] > key:
            queued[pivot] = degree[pivot]
            heapq.heappush(heap, degree[pivot] * n + pivot)
            continue
        if used + n > members.size:
            members = np.concatenate((members, members))

        # The pivot's clique swallows those that it was in.
        state[pivot], first[pivot] = _CLIQUE, used
        for entry in range(starts[pivot], starts[pivot] + n_links[pivot]):
            link = links[entry]
            reached = links[entry : entry + 1]
            if state[link] == _CLIQUE:
                reached = members[first[link] : first[link] + size[link]]
                state[link] = _GONE
            for node in reached:
                if state[node] == _NODE and seen[node] != pivot:
                    seen[node], members[used] = pivot, node
                    used += 1
        clique = members[first[pivot] : used]
        work += float(clique.size + n_hubs) ** 2
        if work + float(clique.size) ** 3 / 3 > limit:
            return np.inf

        # How much of each neighbouring clique lies outside the new one.
        for node in clique:
            for link in links[starts[node] : starts[node] + n_links[node]]:
                if state[link] == _CLIQUE:
                    if seen[link] != pivot:
                        seen[link], outside[link] = pivot, size[link]
                    outside[link] -= 1
        outside[pivot] = 0

        n_left = clique.size
        for node in clique:
            kept, beyond = starts[node], 0
            for link in links[starts[node] : starts[node] + n_links[node]]:
                if state[link] == _CLIQUE and outside[link] > 0:
                    beyond += outside[link]
                elif state[link] == _NODE and seen[link] != pivot:
                    beyond += 1
                else:
                    continue
                links[kept] = link
                kept += 1
            if beyond == 0:  # It has no other neighbours, so it goes with the pivot.
                state[node] = _GONE
                n_left -= 1
                work += float(n_left + n_hubs) ** 2
                continue
            links[kept] = pivot
            n_links[node], degree[node] = kept + 1 - starts[node], beyond
            clique[size[pivot]] = node
            size[pivot] += 1

        used = first[pivot] + n_left
        for node in clique[:n_left]:
            degree[node] += n_left - 1
            if degree[node] < queued[node]:
                queued[node] = degree[node]
                heapq.heappush(heap, degree[node] * n + node)
    return work
