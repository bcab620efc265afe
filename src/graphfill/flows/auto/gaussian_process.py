"""A Gaussian process whose covariance is a weighted sum, fitted by marginal likelihood."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, lapack

from graphfill.support.arrays import Floats, Ints, Mask

# The noise variance of an observation that is set aside.
IGNORED = 1e6


@dataclass(frozen=True)
class Covariance:
    """K = Σⱼ vⱼ ΦⱼΦⱼᵀ + Σₖ vₖ Kₖ + v I, among the observations. The weights come in that order.

    Attributes:
        basis: The columns of all Φⱼ, side by side.
        group: The j of each column.
        kernels: Shape (n_kernels, n, n).
    """

    basis: Floats
    group: Ints
    kernels: Floats

    def of_first(self, n: int) -> "Covariance":
        used = self.basis[:n].any(axis=0)
        return Covariance(
            self.basis[:n, used], self.group[used], np.ascontiguousarray(self.kernels[:, :n, :n])
        )

    def precision(self, weights: Floats, ignored: Mask) -> Floats:
        matrix = (self.basis * weights[self.group]) @ self.basis.T
        matrix += np.tensordot(weights[-1 - len(self.kernels) : -1], self.kernels, 1)
        matrix[np.diag_indices_from(matrix)] += weights[-1] + IGNORED * ignored
        lower, _ = lapack.dpotri(cholesky(matrix.T, lower=True, overwrite_a=True), lower=True)
        return lower + np.tril(lower, -1).T

    def improved(
        self, weights: Floats, precision: Floats, dual: Floats, expected: Floats, df: float
    ) -> Floats:
        """MacKay's step, under gamma priors that have `df` degrees of freedom about `expected`."""
        n_groups = weights.size - 1 - len(self.kernels)
        fit = [
            *np.bincount(self.group, (dual @ self.basis) ** 2, n_groups),
            *(self.kernels @ dual @ dual),
            dual @ dual,
        ]
        trace = [
            *np.bincount(self.group, (precision @ self.basis * self.basis).sum(axis=0), n_groups),
            *np.tensordot(self.kernels, precision, 2),
            precision.trace(),
        ]
        return (weights * fit + df) / (trace + df / expected)


def held_out_residuals(precision: Floats, dual: Floats, site: Ints) -> Floats:
    """Each observation less what those at other sites predict."""
    residual = dual / precision.diagonal()
    for shared in np.flatnonzero(np.bincount(site) > 1):
        rows = np.flatnonzero(site == shared)
        residual[rows] = np.linalg.solve(precision[np.ix_(rows, rows)], dual[rows])
    return residual
