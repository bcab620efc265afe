"""Classify nodes without being told whether like links to like, and say how well that went."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra

from graphfill.estimates import ClassEstimate
from graphfill.nodes.auto.model import Fit, fit_model
from graphfill.nodes.auto.priors import DEFAULT_PRIORS, ClassPriors
from graphfill.problems import UNKNOWN, NodeProblem
from graphfill.support.arrays import Floats, Ints
from graphfill.support.blas import one_blas_thread


def estimate_classes(
    problem: NodeProblem, rng: np.random.Generator, *, priors: ClassPriors = DEFAULT_PRIORS
) -> ClassEstimate:
    """Stack random walks, block models and regressions by how well they predict held-out labels.

    A class without a seed has probability zero. `rng` is not used: the same graph and labels always
    give the same answer.
    """
    graph, seeds = problem.graph, problem.seeds
    present, seed_classes = np.unique(problem.labels[seeds], return_inverse=True)
    distances = dijkstra(
        graph.adjacency, indices=seeds, unweighted=True, limit=priors.horizon, min_only=True
    )
    probabilities = np.zeros((graph.n_nodes, problem.n_classes))
    known = np.isfinite(distances)
    validation = _Validation()
    with one_blas_thread():
        if present.size > 1 and graph.n_links:
            labels = np.full(graph.n_nodes, UNKNOWN)
            labels[seeds] = seed_classes
            fit = fit_model(NodeProblem(graph, labels, present.size), distances, priors)
            probabilities[:, present] = fit.probabilities
            known &= ~fit.tied
            validation = _validation(fit, np.bincount(seed_classes))
        else:
            probabilities[:, present] = 1
        known[seeds] = True
        probabilities[seeds] = problem.seed_rows()
        probabilities[~known] = 0
        compatibility = _compatibility(problem, probabilities, priors.compatibility_pseudocount)
    classes = np.where(known, probabilities.argmax(axis=1), UNKNOWN)
    probabilities[~known] = np.nan
    note = _summary(validation, problem.n_classes)
    return ClassEstimate(
        classes, probabilities, compatibility, validation.accuracy, validation.informative, (note,)
    )


class _Validation(NamedTuple):
    """How the held-out labels were predicted."""

    accuracy: float = np.nan
    majority_accuracy: float = np.nan
    informative: bool | None = None


def _validation(fit: Fit, counts: Ints) -> _Validation:
    if fit.informative is None:
        return _Validation()
    predictable = 1 - np.sum(counts == 1) / counts.sum()  # A class's only label, held out, is lost.
    return _Validation(
        float(predictable * fit.right.mean()),
        float(predictable * np.bincount(fit.truth).max() / fit.truth.size),
        fit.informative,
    )


def _summary(validation: _Validation, n_classes: int) -> str:
    if n_classes == 1:
        return "All labels name one class, so the graph has no classes to tell apart."
    if validation.informative is None:
        return (
            "There are too few labels to cross-validate, so the estimates rest on the pattern of "
            "the edges and are unchecked."
        )
    warning = (
        "As far as these labels show, the graph tells nothing about the classes: "
        "treat the estimates as guesses. "
    )
    return (
        f"{'' if validation.informative else warning}"
        f"Cross-validated accuracy: {validation.accuracy:.0%}, "
        f"against {validation.majority_accuracy:.0%} for always naming the commonest class."
    )


def _compatibility(problem: NodeProblem, probabilities: Floats, pseudocount: float) -> Floats:
    """The expected classes at the ends of edges, with each row scaled to sum to one.

    Uncertainty about both ends blurs the pattern. So edges at a seed count in full, and all edges
    together as `pseudocount` more for each class.
    """
    graph, seeds = problem.graph, problem.seeds
    around = graph.neighbour_sums(probabilities)
    at_seeds = probabilities[seeds].T @ around[seeds]
    weight = pseudocount * problem.n_classes / max(2 * graph.n_links, 1)
    pairs = at_seeds + at_seeds.T + weight * probabilities.T @ around
    totals = pairs.sum(axis=1, keepdims=True)
    return pairs / np.where(totals > 0, totals, np.nan)
