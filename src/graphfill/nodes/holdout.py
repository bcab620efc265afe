"""The baseline that searches for the H under which half of the seeds best predict the rest."""

from collections.abc import Callable

import numpy as np

from graphfill.errors import InputError
from graphfill.nodes.compatibility import uniform_point
from graphfill.nodes.optimizers import from_parameters, to_parameters
from graphfill.nodes.propagation import (
    PUBLISHED_MARGIN,
    linbp,
    predict,
    scaled_coupling,
    walk_sums,
    walk_weights,
)
from graphfill.problems import NodeProblem
from graphfill.support.arrays import Floats, Ints

# The seeds to propagate from, and the other seeds, on which the result is scored.
Split = tuple[NodeProblem, Ints]

# The time grows as the fourth power of the classes, and here passes a minute.
MAX_CLASSES = 50


def holdout(
    labeled: NodeProblem, rng: np.random.Generator, *, splits: int = 1, reuse_walks: bool = True
) -> Floats:
    """Maximise LinBP's accuracy on held-out seeds, over `splits` fixed halvings, by Nelder–Mead.

    `reuse_walks` reads the graph once for each split. Without it, every candidate H is propagated
    through the whole graph, as the paper does. The result is the same.
    """
    from scipy.optimize import minimize

    if splits < 1:
        raise InputError(f"Holdout needs at least one split, not {splits}.")
    n_classes = labeled.n_classes
    if n_classes > MAX_CLASSES:
        raise InputError(
            f"Holdout takes at most {MAX_CLASSES} classes, not {n_classes:,}, since it searches "
            "for every pair's attraction by trial. Use the method Auto or DCEr."
        )
    uniform = uniform_point(n_classes)
    if labeled.seeds.size < 2 or n_classes < 2:
        return uniform
    halvings = [_halve(labeled, rng) for _ in range(splits)]
    truth = np.concatenate([labeled.labels[held_out] for _, held_out in halvings])
    beliefs = _from_walks(halvings) if reuse_walks else _from_propagation(halvings)

    def loss(parameters: Floats) -> float:
        predicted = predict(
            beliefs(from_parameters(parameters, n_classes)), margin=PUBLISHED_MARGIN
        )
        return -np.count_nonzero(predicted == truth) / truth.size

    # Accuracy is a step function, so the method is its budget of evaluations, not a tolerance.
    best = minimize(loss, to_parameters(uniform), method="Nelder-Mead")
    return from_parameters(best.x, n_classes)


def _halve(labeled: NodeProblem, rng: np.random.Generator) -> Split:
    held_out = rng.permutation(labeled.seeds)[labeled.seeds.size // 2 :]
    return labeled.hiding(held_out), held_out


def _from_propagation(halvings: list[Split]) -> Callable[[Floats], Floats]:
    return lambda matrix: np.concatenate(
        [linbp(training, matrix)[held_out] for training, held_out in halvings]
    )


def _from_walks(halvings: list[Split]) -> Callable[[Floats], Floats]:
    graph = halvings[0][0].graph
    walks = np.concatenate([walk_sums(training)[held_out] for training, held_out in halvings])
    return lambda matrix: walks @ walk_weights(scaled_coupling(graph, matrix))
