"""Whether the order of an edge's two ends says anything."""

import numpy as np
import pandas as pd

from graphfill.graph import Graph
from graphfill.io.ids import spelled


def tells_direction(graph: Graph, node_ids: pd.Index | None) -> bool:
    """Not if every edge is listed both ways, or if each has its ends sorted by these ids."""
    proper = graph.tail != graph.head
    tail, head = (end[proper].astype(np.int64) for end in (graph.tail, graph.head))
    for rank in [] if node_ids is None else _ranks(node_ids):
        if np.sum(rank[tail] < rank[head]) in (0, tail.size):
            return False
    weight = np.ones(tail.size) if graph.weight is None else graph.weight[proper]
    leaving, arriving = (np.bincount(end, weight, graph.n_nodes) for end in (tail, head))
    if graph.weight is not None and not np.allclose(leaving, arriving, atol=0):
        return True
    if not np.array_equal(leaving > 0, arriving > 0):
        return True
    along, against = (_distinct(keys) for keys in (tail << 32 | head, head << 32 | tail))
    return not np.array_equal(along, against)


def _ranks(ids: pd.Index) -> list[np.ndarray]:
    """Text may be sorted by its letters or, as n9 and n10 are, by its length first."""
    if ids.dtype.kind in "iuf":
        return [np.asarray(ids)]
    ids = spelled(ids)
    by_letters = np.argsort(ids.argsort())
    return [by_letters, ids.str.len().to_numpy(np.int64) * len(ids) + by_letters]


def _distinct(keys: np.ndarray) -> np.ndarray:
    keys.sort()
    return keys[np.diff(keys, prepend=-1) > 0]
