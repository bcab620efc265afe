"""RRQR: the pivots of QR with column pivoting on a basis of the cycle space, without the basis.

An edge's row in an orthonormal basis of ker B has squared norm 1 − its effective resistance, and
pivoting on an edge deletes it from the graph. So the pivot order is: take the edge of least
resistance, delete it, and repeat until no cycle is left.
"""

from functools import lru_cache

import numpy as np

from graphfill.errors import InputError
from graphfill.flows.incidence import cycle_rank, subgraph
from graphfill.flows.sensors import candidate_edges, topped_up
from graphfill.graph import Graph
from graphfill.linalg.factor import Factor
from graphfill.linalg.fill import NEGLIGIBLE_WORK, predicted_work
from graphfill.linalg.rank_one import COLUMN_COST, delete_eagerly, delete_lazily, path_lengths
from graphfill.linalg.solver import grounding
from graphfill.support.arrays import Ints, Mask
from graphfill.support.progress import track

# Size limits: a factor like a dense block of 4,500 nodes, and pivots that take several minutes.
MAX_WORK = 3e10
MAX_PIVOT_WORK = 5e11
PROGRESS_STEP = 5000

# The rest sets only the speed. Costs are counted in entries of the factor visited.
# A factorisation is used for this long per unit of its work and per edge, then made afresh.
EFFORT_PER_WORK, EFFORT_PER_EDGE = 20.0, 12_000.0
# A lazy deletion costs as much as a pass over the factor of this many paths; far more while that
# pass is short enough to stay in the processor's cache.
LAZY_PATHS, LAZY_PATHS_IN_CACHE, CACHE_ENTRIES = 8, 100, 500_000
# A few pivots are found eagerly: one lazy deletion can leave a whole long chain stale.
FEW_PIVOTS_EFFORT = 0.05


def rrqr(
    graph: Graph,
    budget: int,
    rng: np.random.Generator,
    *,
    measured: Mask | None = None,
    allowed: Mask | None = None,
    boundary: Mask | None = None,
) -> Ints:
    """The edges that best pin down a divergence-free flow.

    Measured edges count as already pivoted. Of tied edges the earliest wins. Once no candidate
    lies on a cycle of unmeasured edges, the rest follow in random order. Flow need not be
    conserved at `boundary` nodes, which amounts to merging them.
    """
    candidates = candidate_edges(graph, budget, measured, allowed)
    if boundary is not None:
        merged = np.where(boundary, boundary.argmax(), np.arange(graph.n_nodes))
        graph = Graph(graph.n_nodes, merged[graph.tail], merged[graph.head])
    if candidates.all():
        pivots = _unrestricted_pivots(graph, min(budget, cycle_rank(graph)))
    else:
        edges = np.arange(graph.n_edges) if measured is None else np.flatnonzero(~measured)
        pivots = edges[_pivots(subgraph(graph, edges), candidates[edges], budget)]
    return topped_up(pivots, candidates, budget, rng)


@lru_cache(maxsize=1)  # Each trial of a sweep asks again.
def _unrestricted_pivots(graph: Graph, count: int) -> Ints:
    return _pivots(graph, np.ones(graph.n_edges, bool), count)


def _pivots(graph: Graph, candidates: Mask, count: int) -> Ints:
    count = min(count, cycle_rank(graph))
    is_loop = graph.tail == graph.head
    pivots = np.flatnonzero(is_loop & candidates)[:count]  # A loop has no resistance at all.
    if pivots.size < count:
        _check_size(graph, count)
    edges = np.flatnonzero(~is_loop)
    for milestone in track(range(0, count, PROGRESS_STEP), "RRQR"):
        while pivots.size < min(milestone + PROGRESS_STEP, count) and candidates[edges].any():
            rest = _without_isolated_nodes(subgraph(graph, edges))
            deleted, on_cycle = _delete_some(rest, candidates[edges], count - pivots.size)
            pivots = np.concatenate([pivots, edges[deleted]])
            on_cycle[deleted] = False
            edges = edges[on_cycle]  # A bridge affects no other edge's resistance.
    return pivots


def _check_size(graph: Graph, count: int) -> None:
    if graph.n_nodes**3 / 3 <= NEGLIGIBLE_WORK:
        return
    work = predicted_work(graph, MAX_WORK)
    if work > MAX_WORK:
        raise InputError(
            f"This network of {graph.n_edges:,} edges is too large and too densely knit for RRQR: "
            f"factoring its Laplacian would take over {MAX_WORK:.0e} operations. Use RB instead."
        )
    per_pivot = work ** (2 / 3)  # About the size of the factor's dense last block.
    if count * per_pivot > MAX_PIVOT_WORK:
        raise InputError(
            f"On this network of {graph.n_edges:,} edges RRQR is limited to a budget of "
            f"{int(MAX_PIVOT_WORK / per_pivot):,}. Lower the budget, or use RB instead."
        )


def _delete_some(graph: Graph, candidates: Mask, count: int) -> tuple[Ints, Mask]:
    """The next pivots, as many as one factorisation is worth; and the edges that lay on a cycle.

    The graph thins out as edges go, so starting afresh now and then shrinks the factor.
    """
    factor = Factor(graph, np.ones(graph.n_edges), grounding(graph.component))
    resistances = factor.resistances()
    ceiling = 1 - 0.5 / graph.n_nodes  # A bridge has 1; an edge on a cycle, at most 1 − 1/n.
    on_cycle = resistances < ceiling
    edges = np.flatnonzero(on_cycle & candidates)
    if edges.size == 0:
        return edges, on_cycle
    ends = factor.position[np.column_stack([graph.tail, graph.head])[edges]].astype(np.uint32)
    starts, rows, _, _ = factor.triangle
    problem = factor.triangle[:], ends, resistances[edges], ceiling
    effort = EFFORT_PER_WORK * (np.diff(starts) ** 2).sum() + EFFORT_PER_EDGE * graph.n_edges
    whole = rows.size + COLUMN_COST * graph.n_nodes
    path = path_lengths(starts, rows)[ends.min(axis=1)].mean()
    are_few = count * whole < FEW_PIVOTS_EFFORT * effort
    if are_few or whole < path * (LAZY_PATHS_IN_CACHE if whole < CACHE_ENTRIES else LAZY_PATHS):
        deleted = delete_eagerly(*problem, min(count, int(effort / whole)))
    else:
        deleted = delete_lazily(*problem, count, effort)
    return edges[deleted], on_cycle


def _without_isolated_nodes(graph: Graph) -> Graph:
    nodes, ends = np.unique(np.concatenate([graph.tail, graph.head]), return_inverse=True)
    return Graph(nodes.size, ends[: graph.n_edges], ends[graph.n_edges :])
