"""Make the probabilities and the stated accuracy hold for the nodes without a label."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from graphfill.estimates import COVERAGE
from graphfill.nodes.auto import sampling
from graphfill.nodes.auto.model import Model
from graphfill.nodes.auto.priors import ClassPriors
from graphfill.problems import NodeProblem
from graphfill.support.arrays import Floats, Ints, Mask, Matrix

# So small a share of nodes unlike the labeled ones can hardly move the accuracy.
_FEW_UNLIKE = 0.03
# Labels that the base rates predict so well are too few to check anything.
_LEAST_LOG_LOSS = 2
# In the accuracy, the mean probability of the estimates counts as so many held-out labels.
_CONFIDENCE_LABELS = 15
# Fewer held-out labels do not show how each class is predicted.
_LABELS_PER_CLASS = 3


@dataclass(frozen=True)
class Calibration:
    """What the held-out labels say of the other nodes.

    Attributes:
        accuracy: The share that should be right, within the `interval`.
        majority_accuracy: The same for always naming the commonest class.
        n_unlike: How many are of a kind that has hardly any labels.
        is_shifted: Whether the classes' shares were estimated to differ from those of the labels.
    """

    accuracy: float = np.nan
    interval: tuple[float, float] = (np.nan, np.nan)
    majority_accuracy: float = np.nan
    n_unlike: int = 0
    is_shifted: bool = False


def calibrated(
    problem: NodeProblem, model: Model, probabilities: Floats, others: Ints, priors: ClassPriors
) -> tuple[Floats, Calibration]:
    """Adjust the `probabilities` of the `others`, the nodes that get an estimate."""
    counts = np.bincount(problem.labels[problem.seeds])
    base_rates = counts / counts.sum()
    held_out, truth = model.mixture.held_out, model.mixture.truth
    unlike = np.zeros(others.size, bool)
    if others.size and (features := _traits(model.inputs)) and priors.has("unlike_nodes"):
        unlike = sampling.unlike_the_labeled(features, problem.seeds, others, priors.rarity)

    is_testable = model.informative and truth.size >= _LABELS_PER_CLASS * counts.size
    are_alike = unlike.sum() <= _FEW_UNLIKE * others.size
    chance, shares, alike = (
        0.0,
        base_rates,
        probabilities[~unlike] if unlike.any() else probabilities,
    )
    if problem.class_shares is not None and others.size:
        chance, alike = 1.0, probabilities
        shares = np.maximum(problem.class_shares * problem.graph.n_nodes - counts, 0) + 1e-9
        shares /= shares.sum()
    elif is_testable and are_alike and others.size and priors.has("label_shift"):
        chance, shares = sampling.estimated_shares(held_out, truth, alike, counts, priors)
    if chance:
        factors = sampling.factors_for(alike, shares)
        probabilities, held_out = (
            (1 - chance) * each + chance * sampling.reweighted(each, factors)
            for each in (probabilities, held_out)
        )
        shares = (1 - chance) * base_rates + chance * shares
    if unlike.any():
        doubtful = probabilities[unlike]
        probabilities[unlike] += priors.doubt * (doubtful.mean(axis=0) - doubtful)

    findings = int(unlike.sum()), problem.class_shares is None and chance > 0.5
    if model.mixture.null_log_loss <= _LEAST_LOG_LOSS or not are_alike:
        return probabilities, Calibration(np.nan, (np.nan, np.nan), np.nan, *findings)
    confidence = (probabilities if others.size else held_out).max(axis=1).mean()
    weights = shares[truth] / np.bincount(truth)[truth]
    weights *= shares[counts > 1].sum() / weights.sum()  # A class's only label, held out, is lost.
    accuracy, interval = _accuracy(held_out.argmax(axis=1) == truth, weights, confidence)
    return probabilities, Calibration(accuracy, interval, float(shares.max()), *findings)


def _traits(inputs: Mapping[str, Matrix]) -> list[Floats]:
    """What is known of a node before any label is seen."""
    return [values for name, values in inputs.items() if name.endswith(("coarse_ridge", "/own"))]


def _accuracy(right: Mask, weights: Floats, confidence: float) -> tuple[float, tuple[float, float]]:
    """The interval is Jeffreys's, for as many labels of equal weight as would be as precise."""
    size = weights.sum() ** 2 / np.sum(weights**2)
    accuracy = (size * (weights @ right) + _CONFIDENCE_LABELS * confidence) / (
        size + _CONFIDENCE_LABELS
    )
    accuracy = min(float(accuracy), 1.0)
    tails = [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2]
    low, high = betaincinv(size * accuracy + 0.5, size * (1 - accuracy) + 0.5, tails)
    return accuracy, (min(float(low), accuracy), max(float(high), accuracy))
