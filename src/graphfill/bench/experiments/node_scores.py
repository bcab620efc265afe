"""How many of the hidden classes a method got right, and whether its probabilities hold."""

import numpy as np

from graphfill.bench.experiments.truth import Exam
from graphfill.estimates import ClassEstimate
from graphfill.problems import UNKNOWN
from graphfill.support.arrays import Floats, Ints, Mask

# Each column of a table of class scores, and its heading.
CONFIDENCE_SCORES = {
    "log_loss": "Log loss",
    "calibration_error": "Calibration error",
    "stated_accuracy": "Stated accuracy",
}
CLASS_SCORES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "macro_f1": "Macro F1",
    "roc_auc": "ROC-AUC",
    **CONFIDENCE_SCORES,
    "n_given": "Labels given",
    "n_scored": "Nodes scored",
}

_BINS = 10
_LEAST_PROBABILITY = 1e-15


def class_scores(estimate: ClassEstimate, exam: Exam) -> dict[str, float]:
    """Each of `CLASS_SCORES`; NaN where a part is lacking."""
    labels, answers = exam
    nodes = np.flatnonzero(_scored(answers, labels))
    predicted, truth, probabilities = (
        estimate.classes[nodes],
        answers[nodes],
        estimate.probabilities,
    )
    return {
        "accuracy": accuracy(estimate.classes, answers, labels, balanced=False),
        "balanced_accuracy": accuracy(estimate.classes, answers, labels, balanced=True),
        "macro_f1": macro_f1(predicted, truth),
        "roc_auc": np.nan if probabilities is None else roc_auc(probabilities[nodes], truth),
        **confidence_scores(estimate, answers, labels),
        "n_given": int(np.count_nonzero(labels != UNKNOWN)),
        "n_scored": nodes.size,
    }


def macro_f1(predicted: Ints, truth: Ints) -> float:
    """The mean F1 of the classes that are true of some node, or predicted for one."""
    sizes = np.bincount(np.concatenate([truth, predicted[predicted != UNKNOWN]]))
    right = np.bincount(truth[predicted == truth], minlength=sizes.size)
    return float(np.mean(2 * right[sizes > 0] / sizes[sizes > 0])) if truth.size else np.nan


def roc_auc(probabilities: Floats, truth: Ints) -> float:
    """The mean over the true classes of the area for that class against the rest.

    An unknown node counts as equally likely in each class.
    """
    present, n_classes = np.flatnonzero(np.bincount(truth)), probabilities.shape[1]
    if present.size < 2:
        return np.nan
    areas = []
    for label in present[1:] if n_classes == 2 else present:
        chances = np.nan_to_num(probabilities[:, label], nan=1 / n_classes)
        own, others = np.sort(chances[truth == label]), np.sort(chances[truth != label])
        beaten = others.searchsorted(own, "left") + others.searchsorted(own, "right")
        areas.append(beaten.mean() / 2 / others.size)
    return float(np.mean(areas))


def accuracy(predicted: Ints, classes: Ints, labels: Ints, *, balanced: bool) -> float:
    """The share of right predictions among nodes with a known class that are not seeds.

    `balanced` averages the shares of the classes that have such nodes. Predicting `UNKNOWN` is
    wrong. With no node to score, the result is NaN.
    """
    scored = _scored(classes, labels)
    truth = classes[scored]
    if truth.size == 0:
        return np.nan
    right = predicted[scored] == truth
    if not balanced:
        return float(right.mean())
    sizes = np.bincount(truth)
    return float(np.mean(np.bincount(truth, weights=right)[sizes > 0] / sizes[sizes > 0]))


def confidence_scores(estimate: ClassEstimate, classes: Ints, labels: Ints) -> dict[str, float]:
    """Each of `CONFIDENCE_SCORES`, on the nodes that `accuracy` scores; NaN for a lacking part.

    An unknown node counts as equally likely in each class, and has no confidence to calibrate.
    """
    scores = dict.fromkeys(CONFIDENCE_SCORES, np.nan)
    scores["stated_accuracy"] = estimate.cross_validated_accuracy
    nodes, probabilities = np.flatnonzero(_scored(classes, labels)), estimate.probabilities
    if probabilities is None or nodes.size == 0:
        return scores
    of_truth = np.nan_to_num(probabilities[nodes, classes[nodes]], nan=1 / probabilities.shape[1])
    scores["log_loss"] = float(-np.log(of_truth.clip(_LEAST_PROBABILITY)).mean())
    confidence = probabilities[nodes, estimate.classes[nodes]]
    if (stated := ~np.isnan(confidence)).any():
        right = estimate.classes[nodes] == classes[nodes]
        scores["calibration_error"] = calibration_error(confidence[stated], right[stated])
    return scores


def calibration_error(confidence: Floats, right: Mask) -> float:
    """The gap between confidence and accuracy in bins of equal width, weighted by their sizes."""
    bins = (confidence * _BINS).astype(int).clip(0, _BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / confidence.size)


def _scored(classes: Ints, labels: Ints) -> Mask:
    return (labels == UNKNOWN) & (classes != UNKNOWN)
