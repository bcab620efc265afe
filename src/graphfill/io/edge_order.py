"""Whether the order of an edge's two ends says anything."""

import numpy as np
import pandas as pd

from graphfill.graph import Graph
from graphfill.io.ids import spelled
from graphfill.support.arrays import Ints

# A few edges settle most lists, without sorting millions.
_EDGES_SAMPLED = 1000


def tells_direction(graph: Graph, node_ids: pd.Index | None) -> bool:
    """Not if every edge is listed both ways, or if each has its ends sorted by these ids."""
    proper = graph.tail != graph.head
    kept = slice(None) if proper.all() else proper
    tail, head = (end[kept].astype(np.int64, copy=False) for end in (graph.tail, graph.head))
    if not tail.size:
        return False
    if node_ids is not None:
        some = slice(None, None, 1 + tail.size // _EDGES_SAMPLED)
        if _is_sorted(tail[some], head[some], node_ids) and _is_sorted(tail, head, node_ids):
            return False
    if not np.any((tail == head[0]) & (head == tail[0])):
        return True
    if graph.weight is not None:
        sent, got = (np.bincount(end, graph.weight[kept], graph.n_nodes) for end in (tail, head))
        if not np.allclose(sent, got, atol=0):
            return True
    return not np.array_equal(_distinct(tail << 32 | head), _distinct(head << 32 | tail))


def _is_sorted(tail: Ints, head: Ints, ids: pd.Index) -> bool:
    """Text may be sorted by its letters or, as 9 and 10 are, by its length first."""
    if ids.dtype.kind in "iuf":
        orders = [np.asarray(ids[tail] < ids[head])]
    else:
        one, other = spelled(ids[tail]), spelled(ids[head])
        longer = np.asarray(other.str.len() - one.str.len())
        by_letters = np.asarray(one < other)
        orders = [by_letters, np.where(longer == 0, by_letters, longer > 0)]
    return any(rising.all() or not rising.any() for rising in orders)


def _distinct(keys: Ints) -> Ints:
    keys.sort()
    return keys[np.diff(keys, prepend=-1) > 0]
