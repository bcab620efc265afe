"""Every method for classes, by name, and the one way in which all front ends call them.

To add a method, write a function from a problem to an estimate, and give it a line in a dict.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from graphfill.errors import InputError
from graphfill.estimates import ClassEstimate
from graphfill.nodes import baselines, compatibility, holdout
from graphfill.nodes.auto import classification
from graphfill.nodes.propagation import linbp, predict
from graphfill.problems import UNKNOWN, NodeProblem
from graphfill.support.arrays import Floats

CLASSIFIERS: dict[str, Callable[[NodeProblem, Generator], ClassEstimate]] = {
    "Auto": classification.estimate_classes,
    "Harmonic": baselines.harmonic,
    "Poisson": baselines.poisson,
}

# Each gives a compatibility matrix, which LinBP then propagates.
ESTIMATORS: dict[str, Callable[[NodeProblem, Generator], Floats]] = {
    "DCEr": compatibility.dcer,
    "DCE": compatibility.dce,
    "LCE": compatibility.lce,
    "MCE": compatibility.mce,
    "Holdout": holdout.holdout,
    "Homophily": compatibility.homophily,
}


def classify(
    method: Callable[..., Any], problem: NodeProblem, rng: Generator, **propagation: Any
) -> ClassEstimate:
    """Run a method that gives an estimate, a class per node, or a matrix for `propagated`.

    Labels stay as given.
    """
    found = method(problem, rng)
    if not isinstance(found, ClassEstimate):
        found = np.asarray(found)
        is_matrix = found.shape == (problem.n_classes,) * 2
        found = propagated(problem, found, **propagation) if is_matrix else ClassEstimate(found)
    shape = problem.graph.n_nodes, problem.n_classes
    classes, probabilities = np.asarray(found.classes), found.probabilities
    if classes.shape != shape[:1] or not np.isin(classes, range(UNKNOWN, shape[1])).all():
        raise InputError(
            f"The method must return one class per node, from -1 to {shape[1] - 1}, or a matrix of "
            f"classes by classes, but gave an array of shape {classes.shape}."
        )
    classes = np.where(problem.labels == UNKNOWN, classes, problem.labels).astype(np.int64)
    if probabilities is not None:
        probabilities = np.array(probabilities, float)
        if probabilities.shape != shape:
            raise InputError(f"The probabilities must have the shape {shape}.")
        probabilities[np.flatnonzero(classes == UNKNOWN)] = np.nan
        probabilities[problem.seeds] = problem.seed_rows()
    return replace(found, classes=classes, probabilities=probabilities)


def propagated(
    problem: NodeProblem, matrix: Floats, *, margin: float = 0.0, **options: Any
) -> ClassEstimate:
    """LinBP's classes under a compatibility matrix. A lead of `margin` or less is a tie."""
    # NumPy is slow along short rows.
    beliefs = np.asfortranarray(linbp(problem, matrix, **options))
    # LinBP's beliefs are small departures from the uniform distribution.
    shares = np.maximum(beliefs - beliefs.mean(axis=1, keepdims=True) + 1 / problem.n_classes, 0)
    shares /= shares.sum(axis=1, keepdims=True)
    note = "The probabilities are LinBP's beliefs, which are not calibrated. Auto's are."
    return ClassEstimate(predict(beliefs, margin=margin), shares, matrix, notes=(note,))
