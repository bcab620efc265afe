"""The nodes' attributes as one matrix of numbers, without gaps."""

import numpy as np
from scipy import sparse

from graphfill.problems import UNKNOWN, NodeProblem
from graphfill.support.arrays import Attribute, Matrix


def attribute_matrix(problem: NodeProblem) -> Matrix:
    """A row for each node: standardised numbers, one-hot categories, and then the features.

    A gap takes its column's mean. The matrix is sparse if the features are.
    """
    blocks = [_encoded(values) for values in problem.attributes.values()]
    if sparse.issparse(problem.features):
        return sparse.hstack([*map(sparse.csr_array, blocks), problem.features], format="csr")
    if problem.features is not None:
        blocks += map(_encoded, problem.features.T.astype(float))
    return np.column_stack([np.empty((problem.graph.n_nodes, 0)), *blocks]).astype(np.float32)


def _encoded(values: Attribute) -> Matrix:
    if values.dtype.kind != "f":
        return values[:, None] == np.unique(values[values != UNKNOWN])
    known = values[np.isfinite(values)]
    if not known.size:
        return np.empty((values.size, 0))
    return np.where(np.isfinite(values), values - known.mean(), 0)[:, None] / (known.std() or 1)
