"""The readings as the model sees them: one per link, in one unit, and grouped by site."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from graphfill.flows.auto.layout import Layout
from graphfill.flows.auto.routes import MOST_EXITS
from graphfill.graph import Graph
from graphfill.problems import NO_EDGE, UNKNOWN
from graphfill.support.arrays import Floats, Ints, Mask

FEWEST_TO_VALIDATE = 5
# Differences below this share of a typical flow are rounding.
RESOLUTION = 1e-3
# Equal counts with at most this many links between them are copies of one.
COPY_REACH = 3
# So that gross errors can't set the unit, no reading counts as more than this multiple of the
# given quantile.
UNIT_CAP, UNIT_QUANTILE = 5.0, 0.85


@dataclass(frozen=True, eq=False)
class Observations:
    """Each array has an entry per link.

    Attributes:
        unit: What `value` is in multiples of, so that a typical one is about 1. It is 0 if all
            readings and supplies are.
        value: NaN where unread. Equal counts in both directions also read 0 on their tie.
        noise: The variance of each reading's error; ∞ where unread.
        site: Readings that are held out together share a number, from 0; `UNKNOWN` elsewhere.
        original: The link of which this one's reading is a copy, or else itself.
        relative: The share of the flow that a reading's error is, where that was learnt; else 0.
    """

    unit: float
    value: Floats
    noise: Floats
    site: Ints
    original: Ints
    relative: Floats

    @cached_property
    def read(self) -> Mask:
        """The links with a reading of their own."""
        return self.site != UNKNOWN

    @property
    def n_sites(self) -> int:
        return int(self.site.max()) + 1


def observe(layout: Layout) -> Observations:
    problem, n_links = layout.chains.problem, layout.links.n_edges
    value, error = layout.on_links(problem.flow), layout.on_links(problem.reading_error)
    value[layout.is_net], error[layout.is_net] = np.nan, np.nan
    read = ~np.isnan(value)
    supply, supply_error = (
        layout.on_nodes(each) for each in (problem.supply, problem.supply_error)
    )
    unit = max(typical(_capped(value[read])), typical(supply))
    unit = unit or max(typical(error), typical(supply_error))

    original = np.arange(n_links)
    if layout.counts:
        original = _originals(layout, value)
    readings = problem.readings
    stated = np.where(layout.is_net[readings.edge], layout.road[readings.edge], readings.edge)
    together = [(stated, n_links + readings.site), (np.arange(n_links), original)]
    together += _counted_together(layout, read)
    tail, head = map(np.concatenate, zip(*together, strict=True))
    group = Graph(2 * n_links, tail, head).component[:n_links]

    value[layout.ties[layout.pooled & problem.given[layout.twins[0]]]] = 0.0
    noise = np.where(np.isnan(value), np.inf, np.nan_to_num(error / (unit or 1.0)) ** 2)
    value /= unit or 1.0
    relative = problem.meter_noise * ~(error > 0)
    noise += np.nan_to_num(relative * value) ** 2
    site = _numbered(group, read, layout.rank, value)
    return Observations(unit, value, noise, site, original, relative)


def typical(values: Floats) -> float:
    """The root mean square of the known values, safe from overflow; 0 if there are none."""
    known = np.abs(values[~np.isnan(values)])
    largest = known.max(initial=0.0)
    return float(largest and largest * np.sqrt(np.mean((known / largest) ** 2)))


def _capped(values: Floats) -> Floats:
    sizes = np.abs(values)
    if not sizes.any():
        return sizes
    return np.minimum(
        sizes, UNIT_CAP * np.quantile(sizes[sizes > 0], UNIT_QUANTILE, method="lower")
    )


def _numbered(group: Ints, read: Mask, rank: Ints, value: Floats) -> Ints:
    """Number the groups in an order that is as good as random, but owes nothing to the rows'."""
    links = np.flatnonzero(read)
    links = links[np.lexsort((np.abs(value[links]), rank[links]))]
    _, first, which = np.unique(group[links], return_index=True, return_inverse=True)
    site = np.full(read.size, UNKNOWN)
    site[links] = np.argsort(np.argsort(first))[which]
    return site


def _originals(layout: Layout, value: Floats) -> Ints:
    """One count often stands on both carriageways of a road, or on several blocks of it."""
    ends, original = layout.ends, np.arange(value.size)
    links = np.flatnonzero(value > 0)
    _, count, repeats = np.unique(value[links], return_inverse=True, return_counts=True)
    links, count = links[repeats[count] > 1], count[repeats[count] > 1]
    links, count = (each[np.argsort(layout.rank[links])] for each in (links, count))
    if links.size == 0:
        return original
    ones, rows = np.ones(links.size, bool), np.arange(links.size)
    near = sparse.csr_array((ones, (rows, ends.tail[links])), shape=(links.size, ends.n_nodes))
    near += sparse.csr_array((ones, (rows, ends.head[links])), shape=near.shape)
    # No road runs through a hub, and all the network would be near one.
    no_hubs = sparse.diags_array(layout.degree[: ends.n_nodes] <= MOST_EXITS, dtype=bool)
    near, step = near @ no_hubs, ends.adjacency.astype(bool) @ no_hubs
    for _ in range((COPY_REACH + 1) // 2):
        near += near @ step
    # Readings are copies if they have one value and are near one node.
    row, node = near.nonzero()
    meeting = np.unique(count[row] * ends.n_nodes + node, return_inverse=True)[1]
    group = Graph(links.size + row.size, row, links.size + meeting).component[: links.size]
    first = links[np.unique(group, return_index=True)[1]][group]
    # But a small count, which recurs in many places, often meets itself by chance.
    n_equal, n_near = np.bincount(meeting)[meeting], np.bincount(node)[node]
    by_chance = (repeats[count[row]] - n_equal) / repeats.sum() * (n_near - 1)
    excess = np.bincount(count[row], n_equal - 1 - 2 * by_chance, repeats.size)
    is_copy = (excess[count] > 0) | (np.bincount(group)[group] == repeats[count])
    original[links[is_copy]] = first[is_copy]
    return original


def _counted_together(layout: Layout, read: Mask) -> list[tuple[Ints, Ints]]:
    """Pairs of links of one site, where surveys tend to take whole roads or whole junctions."""
    pairs, twins = [], layout.twins[:, ~layout.pooled]
    if (of_twins := read[twins]).any() and _above_chance(of_twins[::-1][of_twins], of_twins.mean()):
        pairs.append(tuple(twins))

    roads = np.flatnonzero(layout.road == np.arange(read.size))
    twin = layout.chains.twin[roads]
    counted = read[roads] | (read[twin] & (twin != NO_EDGE))
    ends = np.stack([layout.ends.tail[roads], layout.ends.head[roads]])
    n_legs = np.bincount(ends.ravel())
    whole = (np.bincount(ends.ravel(), np.tile(counted, 2)) == n_legs) & (n_legs > 2)
    by_chance = np.where(n_legs > 2, counted.mean() ** (n_legs - 1.0), 0.0)[ends[:, counted]]
    at_whole = whole[ends].any(axis=0)
    if counted.any() and _above_chance(at_whole[counted], 1 - np.prod(1 - by_chance, 0).mean()):
        # A road between two such junctions joins one, or sites would grow without bound.
        hashed = np.zeros(n_legs.size, np.int64)
        np.maximum.at(hashed, ends.ravel(), np.tile(layout.rank[roads] % 2**31, 2))
        side = np.argmax(np.where(whole, hashed, -1)[ends], axis=0)
        junction = ends[side, np.arange(roads.size)][at_whole]
        _, first, which = np.unique(junction, return_index=True, return_inverse=True)
        pairs += [(roads[at_whole], roads[at_whole][first][which]), tuple(twins)]
    return pairs


def _above_chance(events: Mask, by_chance: float) -> bool:
    """Whether they happen nearer to always than to as often as chance would have it."""
    return bool(events.mean() > (1 + by_chance) / 2)
