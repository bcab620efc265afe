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


def row_softmax(logits: Floats) -> Floats:
    """SciPy's spends most of its time on the maxima and sums of short rows."""
    weights = logits - reduce(np.maximum, logits.T)[:, None]
    np.exp(weights, out=weights)
    weights /= row_sums(weights)
    return weights


def sharpen(scores: Floats, sharpness: float) -> Floats:
    """Class probabilities in the direction of each row's scores, however faint those are."""
    return row_softmax(sharpness * unit_rows(scores))
