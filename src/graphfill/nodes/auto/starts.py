"""A first guess at every node's class, from the paths of odd length between seeds."""

import numpy as np

from graphfill.nodes.auto.rows import row_sums
from graphfill.nodes.auto.walks import mean_weight
from graphfill.nodes.paths import path_counts
from graphfill.nodes.propagation import linbp
from graphfill.problems import NodeProblem
from graphfill.support.arrays import Floats

_LENGTHS = np.array([1, 3, 5, 7])
_ROOT = 5


def odd_path_beliefs(problem: NodeProblem) -> Floats:
    """LinBP's centred beliefs under `odd_path_compatibility`."""
    beliefs = linbp(problem, odd_path_compatibility(problem))
    return beliefs - row_sums(beliefs) / problem.n_classes


def odd_path_compatibility(problem: NodeProblem) -> Floats:
    """H, up to the size of its departure from 1/k.

    Paths of length ℓ follow Hˡ, which DCEr inverts by a search with restarts. For odd ℓ the signs
    of H's eigenvalues survive, so one real root of the paths' excess over chance does the job.
    """
    counts = path_counts(problem, _LENGTHS[-1])[_LENGTHS - 1]
    counts = np.maximum(counts, 0) / mean_weight(problem.graph) ** _LENGTHS[:, None, None]
    excess = np.zeros(counts.shape[1:])
    for paths in counts[counts.any(axis=(1, 2))]:
        by_chance = np.outer(paths.sum(axis=1), paths.sum(axis=0) / paths.sum())
        excess += (paths - by_chance) / np.sqrt(np.where(by_chance > 0, by_chance, 1))
    values, vectors = np.linalg.eigh(excess)
    values[np.abs(values) < 1e-9 * np.abs(values).max()] = 0  # A root would magnify rounding error.
    root = vectors * np.sign(values) * np.abs(values) ** (1 / _ROOT) @ vectors.T
    centring = np.eye(problem.n_classes) - 1 / problem.n_classes
    return centring @ root @ centring + 1 / problem.n_classes
