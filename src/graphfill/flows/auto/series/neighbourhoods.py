"""Group the meters that lie close together, so that work grows only with their number."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra

from graphfill.graph import Graph
from graphfill.support.arrays import Floats, Ints, Mask

# A group has at most so many meters, and is modelled with so many well-read ones nearest to it.
GROUP, AROUND = 24, 16


class Neighbourhood(NamedTuple):
    """The first `n_own` of `meters` are estimated here. The others only inform them."""

    meters: Ints
    n_own: int

    @property
    def own(self) -> Ints:
        return self.meters[: self.n_own]


def neighbourhoods(graph: Graph, ends: Ints, well_read: Mask) -> list[Neighbourhood]:
    """`ends` has the shape (2, n_meters): the nodes between which each meter lies."""
    everyone = np.arange(ends.shape[1])
    if everyone.size <= GROUP + AROUND:
        return [Neighbourhood(everyone, everyone.size)]

    def distance(meters: Ints) -> Floats:
        nodes = np.unique(ends[:, meters])
        hops = dijkstra(graph.adjacency, indices=nodes, unweighted=True, min_only=True)
        return np.minimum(hops, graph.n_nodes)[ends].sum(axis=0)

    def groups(meters: Ints) -> Iterator[Ints]:
        """Cut across the line between two meters that lie far apart."""
        n_groups = -(-meters.size // GROUP)
        if n_groups == 1:
            yield meters
            return
        one = distance(meters[[distance(meters[:1])[meters].argmax()]])[meters]
        other = distance(meters[[one.argmax()]])[meters]
        order = meters[np.lexsort((one, one - other))]
        for half in np.split(order, [meters.size * (n_groups // 2) // n_groups]):
            yield from groups(np.sort(half))

    found = []
    for group in groups(everyone):
        away = distance(group) + 3 * graph.n_nodes * ~well_read
        away[group] = np.inf
        around = np.argsort(away, kind="stable")[:AROUND]
        found.append(Neighbourhood(np.append(group, around), group.size))
    return found
