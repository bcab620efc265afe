"""What the directions of a graph's edges say of the kind of flow on them."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphfill.graph import Graph, pair_keys
from graphfill.support.arrays import Ints, Mask

# Beside opposite pairs, so few nodes without a way through may be mere gaps in a one-way network.
_FEW_BLOCKED = 5


def has_opposite(graph: Graph) -> Mask:
    """The edges for which another runs between the same two nodes, the other way."""
    return opposites(graph)[1] > 0


def is_mostly_paired(graph: Graph) -> bool:
    """Whether most edges have an opposite. Every job asks, so this only counts, by one sort."""
    keys = np.sort(
        pair_keys(graph.tail, graph.head, graph.n_nodes) << 1 | (graph.tail > graph.head)
    )
    pairs = keys >> 1
    both_ways = pairs[1:][keys[1:] ^ keys[:-1] == 1]
    n_paired = np.searchsorted(pairs, both_ways, "right") - np.searchsorted(pairs, both_ways)
    return bool(2 * n_paired.sum() > graph.n_edges)


def opposites(graph: Graph) -> tuple[Ints, Ints]:
    """For each edge, the first of its opposite edges, and how many there are."""
    first, count = edges_between(graph, graph.head, graph.tail)
    return first, count * (graph.tail != graph.head)


def edges_between(graph: Graph, tail: Ints, head: Ints) -> tuple[Ints, Ints]:
    """For each pair of nodes, the first edge from tail to head, and how many there are.

    A negative number stands for a node that the graph lacks.
    """
    order = np.argsort(keys := graph.tail.astype(np.int64) << 32 | graph.head, kind="stable")
    by_tail = np.argsort(tail, kind="stable")  # A search in order stays in the cache.
    wanted = (tail.astype(np.int64) << 32 | head)[by_tail]
    first, last = np.empty((2, tail.size), np.int64)
    first[by_tail], last[by_tail] = (
        np.searchsorted(keys[order], wanted, side) for side in ("left", "right")
    )
    return order[np.minimum(first, graph.n_edges - 1)], last - first


def is_drawn_at_random(graph: Graph) -> bool:
    """Whether edges point as a map's lines do, and not as traffic runs."""
    blocked, by_chance = _blocked_junctions(graph)
    return 2 * blocked > by_chance and (blocked > _FEW_BLOCKED or not has_opposite(graph).any())


def is_drawn_as_traffic(graph: Graph) -> bool:
    """Whether one can pass through junctions and come back round. Water runs in no circles."""
    blocked, by_chance = _blocked_junctions(graph)
    if 2 * (blocked + _FEW_BLOCKED) > by_chance:
        return False
    arcs = sparse.coo_array(
        (np.ones(graph.n_edges), (graph.tail, graph.head)), (graph.n_nodes,) * 2
    )
    part = connected_components(arcs, connection="strong")[1]
    return bool(np.mean(part[graph.tail] == part[graph.head]) > 0.5)


def _blocked_junctions(graph: Graph) -> tuple[int, float]:
    """How many have edges that all arrive or all leave, and how many would by chance."""
    leaving, arriving = (np.bincount(e, minlength=graph.n_nodes) for e in (graph.tail, graph.head))
    degree = leaving + arriving
    blocked = np.sum((degree > 1) & (leaving * arriving == 0))
    return int(blocked), float(np.sum(0.5 ** (degree[degree > 1] - 1)))
