"""Operations on the rows of a tall array with one column for each class."""

import numpy as np
from scipy.special import softmax

from graphfill.support.arrays import Floats


def row_sums(values: Floats) -> Floats:
    """Shape (n, 1). Along short rows, this is several times quicker than `sum`."""
    return np.einsum("vc->v", values)[:, None]


def unit_rows(values: Floats) -> Floats:
    """Each row scaled to length one. Rows of zeros stay so."""
    lengths = np.sqrt(np.einsum("vc,vc->v", values, values))
    return values / np.where(lengths > 0, lengths, 1)[:, None]


def sharpen(scores: Floats, sharpness: float) -> Floats:
    """Class probabilities in the direction of each row's scores, however faint those are."""
    return softmax(sharpness * unit_rows(scores), axis=1)
