"""How many of the hidden classes a method got right, and whether its probabilities hold."""

import numpy as np

from graphfill.estimates import ClassEstimate
from graphfill.problems import UNKNOWN
from graphfill.support.arrays import Floats, Ints, Mask

# Each column of a table of class scores, and its heading.
CONFIDENCE_SCORES = {
    "log_loss": "Log loss",
    "calibration_error": "Calibration error",
    "stated_accuracy": "Stated accuracy",
}
CLASS_SCORES = {"accuracy": "Accuracy", "balanced_accuracy": "Balanced accuracy"}
CLASS_SCORES |= CONFIDENCE_SCORES

_BINS = 10
_LEAST_PROBABILITY = 1e-15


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
