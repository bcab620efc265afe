"""Each meter's level and pattern: a regression on waves, with a prior that all meters teach."""

from typing import NamedTuple

import numpy as np

from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.auto.series.cycles import Waves
from graphfill.flows.auto.series.meters import Series
from graphfill.flows.auto.series.persistence import Persistence, whitened
from graphfill.support.arrays import Floats, Ints

# The prior is learnt from at most so many meters, and the others are fitted so many at a time.
TEACHERS = 128
OWN_ROUNDS, SHARED_ROUNDS, LEVEL_ROUNDS = 3, 3, 4


class Patterns(NamedTuple):
    """The fits of all meters.

    Attributes:
        values: Shape (n_rows, n_meters).
        variance: That of a meter's fitted pattern, in the mean over the rows.
        spent: The degrees of freedom that each fit took.
    """

    values: Floats
    variance: Floats
    spent: Floats


class _Evidence(NamedTuple):
    """XᵀC⁻¹X and XᵀC⁻¹y for each meter, with C the covariance of its departures."""

    gram: Floats
    moment: Floats

    def posterior(self, mean: Floats, precision: Floats) -> tuple[Floats, Floats]:
        """How far the coefficients are from the prior's `mean`, and their covariance."""
        covariance = np.linalg.inv(self.gram + precision)
        return np.matvec(covariance, self.moment - np.matvec(self.gram, mean)), covariance


def fit_patterns(
    series: Series, waves: Waves, persistence: Persistence, priors: FlowPriors
) -> Patterns:
    read, basis, level = series.read, waves.values, np.nanmean(series.values)

    def evidence(meters: Ints) -> _Evidence:
        products = np.empty((meters.size, basis.shape[1] + 1, basis.shape[1] + 1))
        for product, meter in zip(products, meters, strict=True):
            rows = np.flatnonzero(read[:, meter])
            columns = np.column_stack([basis[rows], series.values[rows, meter] - level])
            own = (values[meter] for values in persistence)
            white = whitened(columns, series.noise[rows, meter], series.steps[rows], *own)
            product[:] = white.T @ white
        return _Evidence(products[:, :-1, :-1], products[:, :-1, -1])

    order = np.argsort(~series.well_read, kind="stable")
    n_teachers = min(TEACHERS, series.well_read.sum())
    teachers, *others = np.split(order, range(n_teachers, order.size, TEACHERS))
    taught = evidence(teachers)
    means, precision, strength = _prior(taught, waves.family, priors)

    coefficients = np.empty((order.size, basis.shape[1]))
    variance, spent = np.empty((2, order.size))
    mean_square = basis.T @ basis / len(basis)
    for meters in teachers, *others:
        seen, mean, scale = taught, means, strength
        if meters is not teachers:
            seen, mean, scale = evidence(meters), means.mean(axis=0), np.ones(meters.size)
        shift, covariance = seen.posterior(mean, precision / scale[:, None, None])
        coefficients[meters] = mean + shift
        variance[meters] = np.einsum("mjk,jk->m", covariance, mean_square)
        spent[meters] = np.einsum("mjk,mjk->m", covariance, seen.gram)
    return Patterns(level + basis @ coefficients.T, variance, spent)


def levelled(patterns: Patterns, series: Series, persistence: Persistence) -> Patterns:
    """A meter that was read only in a busy season is not busy itself.

    Its level moves until its departures are on average what the other meters' predict of them.
    """
    read, count = series.read, np.maximum(series.read.sum(axis=0), 1)
    departure, shift = np.nan_to_num(series.values - patterns.values), np.zeros(count.size)
    weight = read * (1 - patterns.spent / count) / persistence.variance
    total = weight.sum(axis=1)[:, None] - weight + 0.1 / np.median(persistence.variance)
    for _ in range(LEVEL_ROUNDS):
        pull = weight * (moved := departure - shift)
        others = (pull.sum(axis=1)[:, None] - pull) / total
        others -= others.mean(axis=0)
        slope = np.clip(np.vdot(pull, others) / (np.vdot(weight * others, others) + 1), 0.0, 1.0)
        shift += (read * (moved - slope * others)).sum(axis=0) / count
    return patterns._replace(values=patterns.values + shift)


def _prior(taught: _Evidence, family: Ints, priors: FlowPriors) -> tuple[Floats, Floats, Floats]:
    """Each teacher's prior mean, the common precision, and each one's multiple of the variance."""
    n_teachers, belief = len(taught.gram), priors.series.pattern_df
    variance, strength = np.full(family.size, priors.series.pattern_sd**2), np.ones(n_teachers)
    mean = np.zeros_like(taught.moment)
    for number in range(OWN_ROUNDS + SHARED_ROUNDS):
        scale = strength[:, None]
        shift, covariance = taught.posterior(mean, np.diag(1 / variance) / scale[..., None])
        if number == OWN_ROUNDS - 1 and n_teachers > 1:
            mean = (shift.sum(axis=0) - shift) / (n_teachers - 1)  # That of the others.
            shift, covariance = taught.posterior(mean, np.diag(1 / variance) / scale[..., None])
        # MacKay's steps: a variance is the sum of squares over the coefficients that data settled.
        settled = np.maximum(1 - np.diagonal(covariance, 0, 1, 2) / (scale * variance), 0.0)
        squares = shift**2 / scale
        explained = (squares / variance).sum(axis=1) * strength
        seen, known = (np.bincount(family, each.sum(axis=0))[family] for each in (squares, settled))
        variance = (seen + 0.1 * variance) / (known + 0.1) + 1e-12
        variance[0] = (
            1.0  # Each meter's size has already taken up its level, which would seem sure.
        )
        strength = (explained + belief) / (settled.sum(axis=1) + belief)
    # One step of EM finds the ways in which the meters' patterns differ together.
    shift, covariance = taught.posterior(mean, np.diag(1 / variance) / strength[:, None, None])
    scatter = (shift.T / strength) @ shift + np.tensordot(1 / strength, covariance, 1)
    shared = (scatter + priors.series.pattern_pooling * np.diag(variance)) / (
        n_teachers + priors.series.pattern_pooling
    )
    shared[0, 0] += 1.0
    return mean, np.linalg.inv(shared), strength
