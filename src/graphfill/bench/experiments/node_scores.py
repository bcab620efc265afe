"""How many of the hidden classes a method got right."""

import numpy as np

from graphfill.problems import UNKNOWN
from graphfill.support.arrays import Ints


def accuracy(predicted: Ints, classes: Ints, labels: Ints, *, balanced: bool) -> float:
    """The share of right predictions among nodes with a known class that are not seeds.

    `balanced` averages the shares of the classes that have such nodes. Predicting `UNKNOWN` is
    wrong. With no node to score, the result is NaN.
    """
    scored = (labels == UNKNOWN) & (classes != UNKNOWN)
    truth = classes[scored]
    if truth.size == 0:
        return np.nan
    right = predicted[scored] == truth
    if not balanced:
        return float(right.mean())
    sizes = np.bincount(truth)
    return float(np.mean(np.bincount(truth, weights=right)[sizes > 0] / sizes[sizes > 0]))
