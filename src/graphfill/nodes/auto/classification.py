"""Classify nodes without being told whether like links to like, and say how well that went."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy import sparse

from graphfill.estimates import ClassEstimate
from graphfill.nodes.attributes import attribute_blocks
from graphfill.nodes.auto import summary
from graphfill.nodes.auto.calibration import calibrated
from graphfill.nodes.auto.explanation import Explainer
from graphfill.nodes.auto.model import fit_model
from graphfill.nodes.auto.priors import DEFAULT_PRIORS, ClassPriors
from graphfill.nodes.auto.walks import distances_to_seeds
from graphfill.problems import UNKNOWN, NodeProblem
from graphfill.support.arrays import Floats, Mask, Matrix
from graphfill.support.blas import one_blas_thread

_TIE = 1e-6


def estimate_classes(
    problem: NodeProblem, rng: np.random.Generator, *, priors: ClassPriors = DEFAULT_PRIORS
) -> ClassEstimate:
    """Stack walks, block models, regressions and trees by how well they predict held-out labels.

    A class without a seed has probability zero. `rng` is not used: the same problem always gives
    the same answer.
    """
    seeds = problem.seeds
    present, seed_classes = np.unique(problem.labels[seeds], return_inverse=True)
    labels = np.full(problem.graph.n_nodes, UNKNOWN)
    labels[seeds] = seed_classes
    shares = None if problem.class_shares is None else problem.class_shares[present]
    seen = replace(problem, labels=labels, n_classes=present.size, class_shares=shares)
    with one_blas_thread():
        found = _among_seen_classes(seen, priors)
        probabilities = np.zeros((labels.size, problem.n_classes))
        probabilities[:, present] = found.probabilities
        found, unknown = replace(found, probabilities=probabilities), found.classes == UNKNOWN
        probabilities[unknown] = 0
        probabilities[seeds] = problem.seed_rows()
        compatibility = _compatibility(problem, probabilities, priors.compatibility_pseudocount)
    classes = np.where(unknown, UNKNOWN, probabilities.argmax(axis=1))
    probabilities[unknown] = np.nan
    return replace(found, classes=classes, compatibility=compatibility)


def _among_seen_classes(problem: NodeProblem, priors: ClassPriors) -> ClassEstimate:
    """Every class has a seed. The rows of seeds and of unknown nodes mean nothing."""
    graph, seeds = problem.graph, problem.seeds
    distances = distances_to_seeds(problem, priors.horizon)
    known = np.isfinite(distances)
    blocks = attribute_blocks(problem) if problem.n_classes > 1 else {}
    if problem.n_classes < 2 or not (graph.n_links or blocks):
        note = "All labels name one class, so the graph has no classes to tell apart."
        return ClassEstimate(
            np.where(known, 0, UNKNOWN),
            np.ones((graph.n_nodes, problem.n_classes)),
            notes=(note,) if problem.n_classes == 1 else (),
        )

    model = fit_model(problem, blocks, distances, priors)
    probabilities = model.probabilities(model.inputs)
    if graph.n_links and problem.class_shares is None:
        known &= ~_ties(probabilities, model.inputs)
    if blocks:
        known |= _described(problem)
    known[seeds] = True
    others = np.flatnonzero(known & (problem.labels == UNKNOWN))
    probabilities[others], checks = calibrated(
        problem, model, probabilities[others], others, priors
    )
    classes = np.where(known, probabilities.argmax(axis=1), UNKNOWN)

    explainer = Explainer(problem, blocks, model, priors.restart, classes)
    evidence, importance = explainer.importance(others if model.informative else others[:0])
    return ClassEstimate(
        classes,
        probabilities,
        cross_validated_accuracy=checks.accuracy,
        informative=model.informative,
        notes=(
            *summary.on_accuracy(checks, model.informative, bool(blocks)),
            *summary.on_evidence(evidence, importance),
        ),
        accuracy_interval=checks.interval,
        evidence=evidence,
        importance=importance,
        explain=explainer,
    )


def _described(problem: NodeProblem) -> Mask:
    """The nodes with an attribute that is no gap."""
    described = np.zeros(problem.graph.n_nodes, bool)
    for values in problem.attributes.values():
        described |= np.isfinite(values) if values.dtype.kind == "f" else values != UNKNOWN
    if sparse.issparse(features := problem.features):
        return np.ones_like(described)
    return described if features is None else described | np.isfinite(features).any(axis=1)


def _ties(probabilities: Floats, scores: Mapping[str, Matrix]) -> Mask:
    """Nodes whose two likeliest classes have as many seeds, and whose walks arrive alike.

    Only the order of updates, or the draw of the folds, would choose between those classes.
    """
    best = np.argpartition(probabilities, -2, axis=1)[:, -2:].copy()
    tied = np.ones(len(best), dtype=bool)
    for name in ("base_rates", "poisson", "even_walks", "short_walks"):
        first, second = np.take_along_axis(scores[name], best, axis=1).T
        tied &= np.abs(first - second) < _TIE
    if "balance" in scores:
        first, second = np.take_along_axis(probabilities, best, axis=1).T
        tied &= np.abs(first - second) < _TIE
    return tied


def _compatibility(problem: NodeProblem, probabilities: Floats, pseudocount: float) -> Floats:
    """The expected classes at the ends of edges, with each row scaled to sum to one.

    Uncertainty about both ends blurs the pattern. So edges at a seed count in full, and all edges
    together as `pseudocount` more for each class.
    """
    graph, seeds = problem.graph, problem.seeds
    around = graph.neighbour_sums(probabilities)
    at_seeds = probabilities[seeds].T @ around[seeds]
    weight = pseudocount * problem.n_classes / max(2 * graph.n_links, 1)
    pairs = at_seeds + at_seeds.T + weight * (probabilities.T @ around)
    totals = pairs.sum(axis=1, keepdims=True)
    return pairs / np.where(totals > 0, totals, np.nan)
