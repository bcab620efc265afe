"""What the node paper's figures show besides its methods: ideal estimates, statistics and steps.

Each has an estimator's signature, and may also ask for the `truth`. A probe returns the columns
that it measures, or nothing if it is only there to be timed.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from graphfill.bench.experiments.truth import Truth
from graphfill.nodes.compatibility import dce
from graphfill.nodes.paths import explicit_powers, path_statistics
from graphfill.nodes.propagation import linbp
from graphfill.problems import UNKNOWN, NodeProblem
from graphfill.support.arrays import Floats
from graphfill.support.banded import largest_eigenvalue


def gold_standard(labeled: NodeProblem, rng: Generator, *, truth: Truth) -> Floats:
    return truth.compatibility


def global_minimum(labeled: NodeProblem, rng: Generator, *, truth: Truth, **options: Any) -> Floats:
    """DCE started at the true H."""
    return dce(labeled, rng, start=truth.compatibility, **options)


def heuristic(labeled: NodeProblem, rng: Generator, *, matrix: list[list[float]]) -> Floats:
    """A matrix of high and low entries, set from knowledge of the domain."""
    return np.array(matrix, dtype=float)


def chance(labeled: NodeProblem, rng: Generator) -> dict[str, float]:
    return dict.fromkeys(["accuracy", "balanced_accuracy"], 1 / labeled.n_classes)


def labeled_edges(labeled: NodeProblem, rng: Generator) -> dict[str, float]:
    """The share of edges with both ends labeled."""
    is_seed, graph = labeled.labels != UNKNOWN, labeled.graph
    return {"share": float(np.mean(is_seed[graph.tail] & is_seed[graph.head]))}


def path_entry(
    labeled: NodeProblem, rng: Generator, *, path_length: int, backtracking: bool
) -> dict[str, float]:
    return _largest_entry(
        path_statistics(labeled, path_length, backtracking=backtracking)[-1], path_length
    )


def true_power(
    labeled: NodeProblem, rng: Generator, *, truth: Truth, path_length: int
) -> dict[str, float]:
    return _largest_entry(np.linalg.matrix_power(truth.compatibility, path_length), path_length)


def _largest_entry(matrix: Floats, path_length: int) -> dict[str, float]:
    """Classes 1 and 2 attract, so paths from class 1 end most often in 2, 1, 2, 1…"""
    return {"entry": float(matrix[0, path_length % 2])}


def explicit_power(labeled: NodeProblem, rng: Generator, *, path_length: int) -> None:
    explicit_powers(labeled.graph, path_length)


def factorized(labeled: NodeProblem, rng: Generator, *, path_length: int) -> None:
    path_statistics(labeled, path_length)


def propagation(labeled: NodeProblem, rng: Generator, *, truth: Truth) -> None:
    linbp(labeled, truth.compatibility)


def radius(labeled: NodeProblem, rng: Generator) -> None:
    """ρ(W) afresh, instead of the value that the graph remembers."""
    largest_eigenvalue(labeled.graph.banded)


REFERENCES: dict[str, Callable[..., Floats]] = {
    "GS": gold_standard,
    "GlobalMinimum": global_minimum,
    "Heuristic": heuristic,
}
PROBES: dict[str, Callable[..., dict[str, float] | None]] = {
    "Chance": chance,
    "LabeledEdges": labeled_edges,
    "PathEntry": path_entry,
    "TruePower": true_power,
    "ExplicitPower": explicit_power,
    "Factorized": factorized,
    "LinBP": propagation,
    "SpectralRadius": radius,
}
SEE_THE_TRUTH = ("GS", "GlobalMinimum", "TruePower", "LinBP")
