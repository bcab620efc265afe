"""Choose the nodes to label next: every method by name, and the one way to call them.

Auto takes each class's indicator for a noisy linear function of the nodes' coordinates, with a
level for each component. It picks, one at a time, the node whose label would most lower the summed
variance of all nodes. That is greedy V-optimal design (Ji and Han 2012), in a model of low rank.
"""

from collections.abc import Callable, Iterator
from typing import Annotated, Any

import numpy as np
from numpy.random import Generator
from pydantic import Field

from graphfill.errors import InputError
from graphfill.nodes.coordinates import node_coordinates
from graphfill.problems import LabelProblem
from graphfill.support.arrays import Floats, Ints, Mask

# A round picks so many nodes from a sample of so many, so a pick costs the same in any graph.
_ROUND, _SAMPLE = 256, 8192
_ROWS_AT_A_TIME = 65_536


def reduce_variance(
    problem: LabelProblem,
    rng: Generator,
    *,
    noise: Annotated[float, Field(ge=0.01, allow_inf_nan=False)] = 1.0,
) -> Ints:
    """`noise` is a label's variance about the model. `rng` is not used."""
    nodes = problem.nodes
    picks = greedy_picks(
        node_coordinates(nodes), nodes.graph.component, nodes.seeds, problem.candidates, noise
    )
    return np.fromiter(picks, np.int64, problem.budget)


def at_random(problem: LabelProblem, rng: Generator) -> Ints:
    return rng.permutation(np.flatnonzero(problem.candidates))[: problem.budget]


NODE_CHOOSERS: dict[str, Callable[[LabelProblem, Generator], Ints]] = {
    "Auto": reduce_variance,
    "Random": at_random,
}


def choose_nodes(method: Callable[..., Any], problem: LabelProblem, rng: Generator) -> Ints:
    """Run a method that gives the numbers of `problem.budget` candidates, best first."""
    nodes = np.asarray(method(problem, rng))
    candidates = np.flatnonzero(problem.candidates)
    if nodes.shape != (problem.budget,) or np.isin(candidates, nodes).sum() != problem.budget:
        raise InputError(
            f"The method must return the numbers of {problem.budget:,} different candidates."
        )
    return nodes.astype(np.int64)


def greedy_picks(
    coordinates: Floats, component: Ints, labeled: Ints, candidates: Mask, noise: float
) -> Iterator[int]:
    """The candidates in turn, each the one that lowers the summed variance most.

    The slopes on the coordinates and the components' levels are standard normal. Each of the two
    learns from the labels as if the other were known, which keeps their posteriors apart.
    """
    slopes = _Slopes(coordinates, labeled, noise)
    sizes = np.bincount(component)
    n_labels = np.bincount(component[labeled], minlength=sizes.size)
    left, rng = candidates.copy(), np.random.default_rng(0)
    while left.any():
        sample = rng.permutation(np.flatnonzero(left))[:_SAMPLE]
        slopes.consider(coordinates[sample])
        home = component[sample]
        for _ in range(min(_ROUND, sample.size)):
            level = noise / (noise + n_labels[home])
            gains = slopes.gains() + (sizes[home] - 1) * level**2 / (level + noise)
            best = int(np.where(left[sample], gains, -np.inf).argmax())
            slopes.observe(best)
            n_labels[home[best]] += 1
            left[sample[best]] = False
            yield int(sample[best])


class _Slopes:
    """The posterior covariance C of the slopes, and what a label at each considered row x gains.

    With G = Σ x xᵀ over all nodes, the summed variance is tr(G C). A label lowers it by
    xᵀC G C x / (xᵀC x + noise). Both forms follow each label by an update of rank one.
    """

    def __init__(self, coordinates: Floats, labeled: Ints, noise: float) -> None:
        self.noise, self.gram = noise, _gram(coordinates)
        precision = np.eye(len(self.gram)) + _gram(coordinates[labeled]) / noise
        self.covariance = np.linalg.inv(precision)

    def consider(self, rows: Floats) -> None:
        self.rows = rows.astype(float)
        moved = self.rows @ self.covariance
        self.variance = np.einsum("vd,vd->v", moved, self.rows)
        self.reach = np.einsum("vd,vd->v", moved @ self.gram, moved)

    def gains(self) -> Floats:
        return self.reach / (self.variance + self.noise)

    def observe(self, row: int) -> None:
        step = self.covariance @ self.rows[row] / np.sqrt(self.variance[row] + self.noise)
        spread = self.gram @ step
        along, across = self.rows @ step, self.rows @ (self.covariance @ spread)
        self.reach += along * (along * (step @ spread) - 2 * across)
        self.variance -= along**2
        self.covariance -= np.outer(step, step)


def _gram(rows: Floats) -> Floats:
    """rowsᵀ rows in double precision, without a copy of all rows in it."""
    gram = np.zeros((rows.shape[1],) * 2)
    for start in range(0, len(rows), _ROWS_AT_A_TIME):
        part = rows[start : start + _ROWS_AT_A_TIME].astype(float)
        gram += part.T @ part
    return gram
