"""What every way of choosing edges to measure shares, and the simplest way.

A chooser returns `budget` different edges, best first, so that a prefix serves a smaller budget.
It picks among the `allowed` edges that are not `measured` yet.
"""

import numpy as np

from graphfill.errors import InputError
from graphfill.graph import Graph
from graphfill.support.arrays import Ints, Mask


def random_edges(
    graph: Graph,
    budget: int,
    rng: np.random.Generator,
    *,
    measured: Mask | None = None,
    allowed: Mask | None = None,
) -> Ints:
    """Random: a prefix of a random order of the edges."""
    candidates = candidate_edges(graph, budget, measured, allowed)
    return topped_up(np.empty(0, np.int64), candidates, budget, rng)


def candidate_edges(graph: Graph, budget: int, measured: Mask | None, allowed: Mask | None) -> Mask:
    """The edges that may be chosen, which must number at least `budget`."""
    candidates = np.ones(graph.n_edges, bool) if allowed is None else allowed
    if measured is not None:
        candidates = candidates & ~measured
    if budget < 0:
        raise InputError(f"The budget must be at least 0, not {budget}.")
    if budget > candidates.sum():
        raise InputError(
            f"A budget of {budget} is more than the {candidates.sum()} candidate edges."
        )
    return candidates


def topped_up(chosen: Ints, candidates: Mask, budget: int, rng: np.random.Generator) -> Ints:
    """`chosen`, then the other candidates in random order, up to `budget` edges."""
    others = candidates.copy()
    others[chosen] = False
    return np.concatenate([chosen, rng.permutation(np.flatnonzero(others))])[:budget]
