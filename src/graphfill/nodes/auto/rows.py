"""Operations on the rows of a tall array with one column for each class."""

from functools import reduce

import numpy as np

from graphfill.support.arrays import Floats


def row_sums(values: Floats) -> Floats:
    """Shape (n, 1). Along short rows, this is several times quicker than `sum`."""
    return np.einsum("vc->v", values)[:, None]


def unit_rows(values: Floats) -> Floats:
    """Each row scaled to length one. Rows of zeros stay so."""
    lengths = np.sqrt(np.einsum("vc,vc->v", values, values))
    return values / np.where(lengths > 0, lengths, 1)[:, None]


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - reduce(np.maximum, logits.T)[:, None]
    return shifted - np.log(row_sums(np.exp(shifted)))


def softmax(logits: Floats) -> Floats:
    return np.exp(log_softmax(logits))


def sharpen(scores: Floats) -> Floats:
    """Fairly confident class probabilities in the direction of each row's scores."""
    return softmax(4 * unit_rows(scores))
