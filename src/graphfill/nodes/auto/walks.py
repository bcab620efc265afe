"""Class scores from random walks that start at the seeds."""

from collections.abc import Iterator

import numpy as np

from graphfill.arrays import Floats
from graphfill.nodes.labeled import LabeledGraph
from graphfill.nodes.products import neighbour_sums

DEPTHS = (1, 2, 4, 8, 16, 32)


def unit_rows(values: Floats) -> Floats:
    """Each row's direction, however faint the row. Rows of zeros stay so."""
    lengths = np.sqrt(np.einsum("vc,vc->v", values, values))
    return values / np.where(lengths > 0, lengths, 1)[:, None]


def walks(labeled: LabeledGraph) -> Iterator[Floats]:
    """(D⁻¹W)ᵗ D⁻¹X for t = 1, 2, …, with X centred by the seeds' class shares."""
    graph = labeled.graph
    degree = np.where(graph.degree > 0, graph.degree, 1)[:, None]
    state = labeled.one_hot()
    state[labeled.seeds] -= state[labeled.seeds].mean(axis=0)
    state /= degree
    while True:
        state = neighbour_sums(graph, state) / degree
        yield state


def walk_scores(labeled: LabeledGraph) -> tuple[list[Floats], Floats]:
    """Poisson learning stopped at each of `DEPTHS`, and the verdict of even walks alone."""
    total, even = np.zeros((2, labeled.graph.n_nodes, labeled.n_classes))
    scores = []
    for length, state in zip(range(1, DEPTHS[-1] + 1), walks(labeled), strict=False):
        total += state
        if length % 2 == 0 and length <= 12:
            even += unit_rows(state)
        if length in DEPTHS:
            scores.append(unit_rows(total))
    return scores, unit_rows(even)
