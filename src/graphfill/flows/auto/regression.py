"""Predict the size of each link's flow from what the link is like, and from the readings near it.

A Gaussian process fits the square root of the readings. Extra trees then fit what it misses.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from operator import call

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from graphfill.flows.auto import fields
from graphfill.flows.auto.covariates import Covariate, midpoints
from graphfill.flows.auto.gaussian import Field
from graphfill.flows.auto.gaussian_process import Covariance, held_out_residuals
from graphfill.flows.auto.gross_errors import gross_log_odds
from graphfill.flows.auto.layout import Layout
from graphfill.flows.auto.observations import RESOLUTION, Observations
from graphfill.flows.auto.priors import FlowPriors
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.support.jit import map_threads
from graphfill.support.progress import stage, track

# The process takes at most so many readings, and fewer where its kernels would outgrow memory.
MOST_READINGS, FEWEST_READINGS, MOST_KERNEL_ENTRIES = 3000, 30, 25_000_000
# Its variances are fitted to the first of those.
TUNING_READINGS, ROUNDS = 700, 6
N_FOLDS, TREES_PER_FOLD, MOST_TREE_READINGS = 5, 16, 20_000


@dataclass(frozen=True)
class Prediction:
    """Per link, in the observations' unit.

    Attributes:
        size: For a link that was read, what the other sites predict.
        refined: The same, after the readings that the process had no room for. It sets no
            variance, since a main road that it took for a side road would seem a gross error.
        additive: The same without the local kernels and the trees. A reading's neighbours would
            give it away through those.
        gross: The readings that were set aside as gross errors.
        importance: The share of each attribute in the variance of `size`.
    """

    size: Floats
    refined: Floats
    additive: Floats
    gross: Mask
    importance: dict[str, float] = field(default_factory=dict)


def regress(
    layout: Layout,
    observed: Observations,
    covariates: list[Covariate],
    guess: Floats,
    priors: FlowPriors,
) -> Prediction:
    """`guess` is the size to expect of each link before any reading, up to a common factor."""
    size = np.abs(observed.value)
    read = np.flatnonzero(observed.read & (observed.original == np.arange(size.size)))
    read = read[np.lexsort((layout.rank[read], observed.site[read]))]
    if read.size == 0:
        return Prediction(guess, guess, guess, np.zeros(size.size, bool))
    most = np.clip(MOST_KERNEL_ENTRIES // size.size, FEWEST_READINGS, MOST_READINGS)
    # Readings are typically 1. Capped, gross errors hardly move the level.
    start = np.sqrt(guess) * np.sqrt(np.minimum(size[read], 3.0)).sum() / np.sqrt(guess[read]).sum()
    process = _Process(size, read[:most], observed.site, start, covariates, priors)
    process.tune()
    root, variance, parts = process.predict(TUNING_READINGS)
    additive = (root**2 + variance.mean())[observed.original]
    roads = None
    if layout.counts and priors.has("local_kernels"):
        roads = fields.corridors(layout, priors.road_nugget, priors, signed=False)
        process.add_kernels(_local_kernels(layout, roads, process, priors))
        process.tune()
        root, variance, parts = process.predict(MOST_READINGS)
    predicted, gross = root**2 + variance.mean(), np.zeros(size.size, bool)
    gross[read] = _gross_log_odds(size[read], root[read], variance[read], priors) > 0

    sound = read[~gross[read]][:MOST_TREE_READINGS]
    is_enough = np.unique(observed.site[sound]).size >= N_FOLDS * priors.leaf_size
    if layout.counts and priors.has("trees") and is_enough:
        columns = [each.columns for each in covariates] + [root[:, None]]
        columns += [] if (points := midpoints(layout)) is None else [points]
        correction, use = _trees(columns, size - predicted, sound, observed.site, priors)
        corrected = np.maximum(predicted + correction, predicted / 10)
        parts += use[: parts.size] * np.var(np.sqrt(corrected) - np.sqrt(predicted))
        predicted = corrected
    refined = predicted
    if roads is not None and read.size > most:
        sound = read[~gross[read]]
        residual = (size - predicted)[sound]
        along = fields.smoothed(roads, sound, residual, observed.site[sound] % N_FOLDS)
        along *= max(_slope(residual, along[sound]), 0.0)
        refined = np.maximum(predicted + along, predicted / 10)
    shares = parts / max(parts.sum(), root.var(), 1e-12)
    importance = {c.attribute: s for c, s in zip(covariates, shares, strict=True) if c.attribute}
    copied = observed.original
    return Prediction(predicted[copied], refined[copied], additive, gross[copied], importance)


class _Process:
    """Of the square root of `size`, about `start`, given its values on the links `read`."""

    def __init__(
        self,
        size: Floats,
        read: Ints,
        site: Ints,
        start: Floats,
        covariates: list[Covariate],
        priors: FlowPriors,
    ) -> None:
        self.read, self._size, self._site = read, size[read], site[read]
        self._start, self._priors = start, priors
        level = sparse.csr_array(np.column_stack([np.ones(size.size), start]))
        bases = [each.basis for each in covariates] + [level]
        group = np.repeat(np.arange(len(bases)), [basis.shape[1] for basis in bases])
        basis = sparse.hstack(bases, format="csr")
        used = np.unique(basis[read].indices)
        self._basis, self._unused = basis, np.isin(np.arange(group.size), used, invert=True)
        self._group, self._kernels = group, list[Floats]()
        no_kernels = np.empty((0, read.size, read.size))
        self._covariance = Covariance(basis[read][:, used].toarray(), group[used], no_kernels)

        self._is_attribute = np.array([each.attribute is not None for each in covariates] + [False])
        shared = np.where(self._is_attribute, self._is_attribute.sum(), 1)[:-1]
        expected = [*priors.group_variance / shared, priors.level_variance, priors.group_variance]
        self._weights = self._expected = np.array(expected)
        self._gross = np.zeros(read.size, bool)

    def tune(self) -> None:
        covariance, df = self._covariance.of_first(TUNING_READINGS), self._priors.variance_df
        for _ in track(range(ROUNDS), "Learning from the links"):
            precision, dual = self._screened(covariance)
            self._weights = covariance.improved(self._weights, precision, dual, self._expected, df)
            # Readings that follow an attribute exactly would leave no noise, and no inverse.
            self._weights[-1] = max(self._weights[-1], RESOLUTION**2)

    def similarity(self) -> Floats:
        """Of each link to each read one, in the attributes that have proved to matter."""
        relevance = np.sqrt(self._weights[: self._is_attribute.size]) * self._is_attribute
        relevance *= self._priors.dissimilarity / (relevance.sum() or 1.0)
        points = self._basis @ sparse.diags_array(np.sqrt(relevance[self._group]))
        half_square = (points**2).sum(axis=1) / 2
        used = ~self._unused
        products = points[:, used] @ points[self.read][:, used].toarray().T
        products -= half_square[:, None]
        products -= half_square[self.read]
        return np.exp(products, out=products)

    def add_kernels(self, kernels: list[Floats]) -> None:
        """Each has a row per link and a column per read link."""
        self._kernels, new = kernels, [self._priors.local_variance] * len(kernels)
        among_read = np.array([kernel[self.read] for kernel in kernels])
        self._covariance = replace(self._covariance, kernels=among_read)
        self._weights = np.insert(self._weights, -1, new)
        self._expected = np.insert(self._expected, -1, new)

    def predict(self, most: int) -> tuple[Floats, Floats, Floats]:
        """From the first readings: each link's root, its variance, and each covariate's part."""
        precision, dual = self._screened(self._covariance.of_first(most))
        read, sound, weights = self.read[:most], ~self._gross[:most], self._weights
        slopes = weights[self._group] * (dual @ self._basis[read])
        root = self._start + self._basis @ slopes
        for weight, kernel in zip(weights[self._is_attribute.size :], self._kernels, strict=False):
            root += weight * (kernel[:, :most] @ dual)
        root[read] = np.sqrt(self._size[:most]) - held_out_residuals(
            precision, dual, self._site[:most]
        )
        n_covariates = self._is_attribute.size - 1
        parts = [np.var(self._basis @ (slopes * (self._group == j))) for j in range(n_covariates)]
        variance = np.full(root.size, np.median(1 / precision.diagonal()[sound]))
        variance[read[sound]] = 1 / precision.diagonal()[sound]
        return np.maximum(root, 0.0), variance, np.array(parts)

    def _screened(self, covariance: Covariance) -> tuple[Floats, Floats]:
        """K⁻¹ and K⁻¹y for the first readings, once the worst gross errors are set aside."""
        first = slice(len(covariance.basis))
        size, gross = self._size[first], self._gross[first]
        target = np.sqrt(size) - self._start[self.read[first]]
        precision = covariance.precision(self._weights, gross)
        variance = 1 / precision.diagonal()
        root = np.sqrt(size) - precision @ target * variance
        variance[gross] = np.median(variance[~gross])
        odds = _gross_log_odds(size, root, variance, self._priors)
        # One gross error makes its neighbours look bad too, so only the worst go at once.
        doubted = (odds > 0) & (gross | (odds >= odds[~gross].max() / 2))
        if np.any(doubted != gross) and not doubted.all():
            self._gross[first] = doubted
            precision = covariance.precision(self._weights, doubted)
        return precision, precision @ target


def _gross_log_odds(size: Floats, root: Floats, variance: Floats, priors: FlowPriors) -> Floats:
    """Judged on the readings' own scale, by the moments of a squared normal."""
    root = np.maximum(root, 0.0)
    return gross_log_odds(size, root**2, 4 * root**2 * variance + 2 * variance**2, priors)


def _local_kernels(
    layout: Layout, roads: Field, process: _Process, priors: FlowPriors
) -> list[Floats]:
    """Flows are alike along a road, and on similar links that are near in the graph or the map."""
    read = process.read
    shared = [roads, fields.districts(layout, priors)] if layout.budget.factorable else [roads]
    jobs: list[Callable[[], Floats]] = [process.similarity]
    jobs += [partial(fields.covariance, each, read) for each in shared]
    similarity, along_roads, *nearby = map_threads(call, jobs)
    kernels = [along_roads, similarity, *(np.multiply(similarity, k, out=k) for k in nearby)]
    if (points := midpoints(layout)) is not None:
        distance = cdist(points, points[read])
        for reach in priors.map_ranges:
            kernel = distance / -reach
            kernels.append(np.multiply(similarity, np.exp(kernel, out=kernel), out=kernel))
    return kernels


def _trees(
    columns: list[Floats], residual: Floats, read: Ints, site: Ints, priors: FlowPriors
) -> tuple[Floats, Floats]:
    """A correction for each link, and the share of each group of `columns` in it.

    A read link's comes from trees that never saw its site. Together those show how far to trust it.
    """
    from sklearn.tree import ExtraTreeRegressor

    # Rounding keeps noise in the last digits from choosing between splits.
    table, target = np.hstack(columns).round(4).astype(np.float32, "C"), residual[read].round(6)
    fold, correction, use = site[read] % N_FOLDS, np.zeros(len(table)), np.zeros(table.shape[1])
    held_out = np.zeros(read.size)

    def grow(number: int) -> tuple[Floats, Floats]:
        """A forest's own class swaps the process's warning filters, so threads can't share it."""
        seeds = np.random.RandomState(number).randint(2**31 - 1, size=TREES_PER_FOLD)
        known = np.asfortranarray(table[read[fold != number]]), target[fold != number]
        total, gains = np.zeros(len(table)), np.zeros(table.shape[1])
        for seed in seeds:
            tree = ExtraTreeRegressor(
                min_samples_leaf=priors.leaf_size, max_features=0.5, random_state=seed
            ).fit(*known, check_input=False)
            total += tree.predict(table, check_input=False)
            gains += tree.feature_importances_
        return total / TREES_PER_FOLD, gains / (gains.sum() or 1.0)

    with stage("Growing trees"):
        forests = map_threads(grow, np.unique(fold))
    for number, (predicted, gains) in zip(np.unique(fold), forests, strict=True):
        held_out[fold == number] = predicted[read[fold == number]]
        correction += predicted / N_FOLDS
        use += gains / N_FOLDS
    correction[read] = held_out
    trust = np.clip(_slope(target, held_out), 0, 1)
    group = np.repeat(np.arange(len(columns)), [block.shape[1] for block in columns])
    return trust * correction, np.bincount(group, use).astype(float)


def _slope(residual: Floats, held_out: Floats) -> float:
    """The multiple of a correction that best meets the residuals, by ridge regression."""
    return float(held_out @ residual / (held_out @ held_out + np.mean(residual**2) + 1e-12))
