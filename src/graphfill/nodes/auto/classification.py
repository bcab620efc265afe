"""Classify nodes without being told whether like links to like."""

from typing import NamedTuple

import numpy as np

from graphfill.estimates import ClassEstimate
from graphfill.nodes.auto.hypotheses import Mixture, accounts, fit_mixture
from graphfill.nodes.auto.ridge import regress
from graphfill.nodes.auto.scores import Score, cross_validated_scores
from graphfill.nodes.auto.traits import places, roles, surroundings
from graphfill.nodes.auto.walks import seed_distances, walk_length
from graphfill.problems import UNKNOWN, NodeProblem
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.support.blas import one_blas_thread

# A regression on the other models' scores needs so many tested labels, in all and for each class.
_STACK_LABELS, _STACK_LABELS_PER_CLASS = 100, 20
_EXTRA_LABELS = 4  # For each class: a few labels say little about which classes are common.
_TRAITS = {"roles": roles, "places": places, "surroundings": surroundings}
_TIE = 1e-6
_FILLER_EDGES = 300  # For each class.


def estimate_classes(labeled: NodeProblem, rng: np.random.Generator) -> ClassEstimate:
    """Pool walks, block models and node traits by how well each predicts held-out labels.

    A class without a seed has probability zero.
    """
    graph, seeds = labeled.graph, labeled.seeds
    present, seed_classes = np.unique(labeled.labels[seeds], return_inverse=True)
    distances = seed_distances(labeled)
    probabilities = np.zeros((graph.n_nodes, labeled.n_classes))
    known = np.isfinite(distances)
    record = _Record()
    with one_blas_thread():
        if present.size > 1 and graph.adjacency.nnz:
            labels = np.full(graph.n_nodes, UNKNOWN)
            labels[seeds] = seed_classes
            compact = NodeProblem(graph, labels, present.size)
            probabilities[:, present], tied, record = _infer(compact, distances, rng)
            known &= ~tied
        else:
            probabilities[:, present] = 1
        known[seeds] = True
        probabilities[seeds] = labeled.seed_rows()
        probabilities[~known] = 0
        compatibility = _compatibility(labeled, probabilities)
    classes = np.where(known, probabilities.argmax(axis=1), UNKNOWN)
    probabilities[~known] = np.nan
    informative = None if np.isnan(record.accuracy) else record.informative
    note = _verdict(record, labeled.n_classes)
    return ClassEstimate(
        classes, probabilities, compatibility, record.accuracy, informative, (note,)
    )


class _Record(NamedTuple):
    """How the held-out labels were predicted."""

    accuracy: float = np.nan
    commonest_share: float = np.nan
    informative: bool = False


def _verdict(record: _Record, n_classes: int) -> str:
    if n_classes == 1:
        return "All labels name one class, so the graph has no classes to tell apart."
    if np.isnan(record.accuracy):
        return (
            "There are too few labels to cross-validate, so the estimates rest on the pattern of "
            "the edges and are unchecked."
        )
    doubt = (
        "As far as these labels show, the graph tells nothing about the classes: "
        "treat the estimates as guesses. "
    )
    return (
        f"{'' if record.informative else doubt}Cross-validated accuracy: {record.accuracy:.0%}, "
        f"against {record.commonest_share:.0%} for always naming the commonest class."
    )


def _infer(
    labeled: NodeProblem, distances: Floats, rng: np.random.Generator
) -> tuple[Floats, Mask, _Record]:
    """Probabilities, ties and the held-out record, given two or more classes, each with a seed."""
    graph, k = labeled.graph, labeled.n_classes
    counts = np.bincount(labeled.labels[labeled.seeds])
    base_rates = counts / counts.sum()
    tested, scores = cross_validated_scores(labeled, walk_length(labeled, distances), rng)
    truth = labeled.labels[tested]
    features = list(scores.values())
    constant = np.broadcast_to(np.log(counts + _EXTRA_LABELS), (graph.n_nodes, k))
    scores["base rates"] = Score(constant, constant[tested])
    candidates = accounts(graph, scores, base_rates)
    if not tested.size:
        probabilities = fit_mixture(candidates, scores, truth, base_rates).probabilities(scores)
        return probabilities, _ties(probabilities, scores), _Record()

    targets = np.eye(k)[truth]
    targets -= targets.mean(axis=0)
    for name, describe in _TRAITS.items():
        traits = describe(graph)
        features.append(Score(traits, traits[tested]))
        scores[name] = regress(features[-1:], targets)
    mixture = fit_mixture(candidates, scores, truth, base_rates)
    informative = _record(mixture, truth, counts).informative
    # Neighbouring seeds appear in each other's scores, which flatters this regression a little.
    # So it may refine a pattern, but is no witness that there is one.
    if informative and tested.size >= max(_STACK_LABELS, _STACK_LABELS_PER_CLASS * k):
        scores["stack"] = regress(features, targets)
        mixture = fit_mixture(candidates, scores, truth, base_rates)

    probabilities = mixture.probabilities(scores)
    record = _record(mixture, truth, counts)._replace(informative=informative)
    return probabilities, _ties(probabilities, scores), record


def _record(mixture: Mixture, truth: Ints, counts: Ints) -> _Record:
    """Empty if the tested labels are so few that even perfect predictions would not convince."""
    # In nats. More labels let the pools fit more of their noise, so the bar rises slowly.
    convincing = max(2, 0.75 * np.log(truth.size))
    if mixture.best_gain <= convincing:
        return _Record()
    predictable = 1 - np.sum(counts == 1) / counts.sum()  # A class's only label, held out, is lost.
    return _Record(
        float(predictable * mixture.right.mean()),
        float(predictable * np.bincount(truth).max() / truth.size),
        bool(mixture.gain > convincing),
    )


def _ties(probabilities: Floats, scores: dict[str, Score]) -> Mask:
    """Nodes whose two likeliest classes have as many seeds, and whose walks arrive alike.

    Only the order of updates, or the draw of the folds, would choose between those classes.
    """
    best = np.argpartition(probabilities, -2, axis=1)[:, -2:]
    tied = np.ones(len(best), dtype=bool)
    for name in ("base rates", "far lead", "even lead", "near share"):
        first, second = np.take_along_axis(scores[name].final, best, axis=1).T
        tied &= np.abs(first - second) < _TIE
    return tied


def _compatibility(labeled: NodeProblem, probabilities: Floats) -> Floats:
    """The expected classes at the ends of edges, with each row scaled to sum to one.

    Doubt about both ends blurs the pattern, so edges at a seed lead. All others fill in for them.
    """
    around = labeled.graph.neighbour_sums(probabilities)
    at_seeds = probabilities[labeled.seeds].T @ around[labeled.seeds]
    filler = _FILLER_EDGES * labeled.n_classes / max(labeled.graph.adjacency.nnz, 1)
    pairs = at_seeds + at_seeds.T + filler * probabilities.T @ around
    totals = pairs.sum(axis=1, keepdims=True)
    return pairs / np.where(totals > 0, totals, np.nan)
