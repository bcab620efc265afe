"""What the edges' direction says about a node."""

import numpy as np

from graphfill.nodes.auto.features import standardised
from graphfill.nodes.auto.rows import row_sums
from graphfill.problems import NodeProblem
from graphfill.support.arrays import Floats
from graphfill.support.banded import BandedMatrix

Arrows = tuple[BandedMatrix, BandedMatrix]


def directed_degrees(links: Arrows) -> Floats:
    """How much a node sends and receives, and how much those that it does so with."""
    sent, received = (way.row_sums for way in links)
    balance = (sent - received) / (sent + received + 1)
    own = np.column_stack([np.log1p(sent), np.log1p(received), balance]).astype(np.float32)
    own = standardised(own)
    return np.hstack([own, *(0.5 * means for means in directed_means(links, own))])


def directed_means(links: Arrows, values: Floats) -> tuple[Floats, Floats]:
    """The mean over the nodes that each node points to, and over those that point to it."""
    forth, back = (
        way.times(values) / np.maximum(way.row_sums, 1, dtype=np.float32)[:, None] for way in links
    )
    return forth, back


def directed_labels(problem: NodeProblem, links: Arrows) -> Floats:
    """The classes' excess among the seeds that a node points to, that point to it, that share a
    target with it, and that share a source.
    """
    one_hot = problem.one_hot().astype(np.float32)
    base_rates = one_hot.sum(axis=0) / problem.seeds.size
    targets, sources = (way.times(one_hot) for way in links)
    shared = [
        way.times(counts / (row_sums(counts) + 1))
        for way, counts in zip(links, (sources, targets), strict=True)
    ]
    return np.hstack(
        [
            2 * (counts - row_sums(counts) * base_rates) / (row_sums(counts) + 1)
            for counts in (targets, sources, *shared)
        ],
        dtype=np.float32,
    )
