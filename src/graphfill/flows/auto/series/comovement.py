"""What moves together: the covariances of the meters' departures from their patterns."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import eigh

from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.auto.series.delays import Delays, find_delays
from graphfill.flows.auto.series.neighbourhoods import Neighbourhood
from graphfill.flows.auto.series.persistence import Persistence
from graphfill.flows.auto.series.smoother import Rows, Smoothed, smooth
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.support.jit import map_threads

# Covariances are learnt from stretches of rows, which hold about so many cells at most.
STRETCH, MOST_CELLS, MOST_STRETCHES, FEWEST_STRETCHES = 96, 150_000, 16, 3
# A step of length 1 would reach the mode at once if there were no gaps.
LONG_STEP = 1.5
FACTOR_ROUNDS = 5
# A reading bears on the others as if it were at most so many standard deviations off.
WILDEST = 15.0


@dataclass(frozen=True, eq=False)
class Local:
    """The model of one neighbourhood. Its columns are the meters, then the common factor.

    Attributes:
        memory: As in `Persistence`. All columns share it, so that sums of flows keep it too.
        covariances: Of the lasting part and of the passing one.
        usual: The covariances towards which both are drawn.
        volatility: Shape (n_rows, 2): multiples of both, which give them Student's tails.
    """

    place: Neighbourhood
    memory: float
    covariances: Floats
    usual: Floats
    volatility: Floats

    def smooth(self, columns: "Columns", rows: Ints, *, predict: bool) -> Smoothed:
        fading = np.exp(-np.diff(columns.steps[rows], prepend=-np.inf) / self.memory)
        multiples = self.volatility[rows] * np.column_stack([1 - fading**2, np.ones(rows.size)])
        given = Rows(*columns.of(self.place, rows), fading, multiples)
        return smooth(given, self.covariances, predict=predict)

    def doubt(self, read: Mask) -> Floats:
        """The factor on each own cell's variance that allows for the error of the covariances.

        Each reading of another meter adds the more, the fewer times the two were read together.
        """
        lasting, whole = np.trace(self.covariances[0]), np.trace(self.covariances.sum(axis=0))
        counted = 1.0 * read[:, self.place.meters]
        independent = counted.T @ counted / (1 + (lasting / whole) ** 2 * self.memory)
        weight = (1 - np.eye(len(independent))) / (independent + 1)
        return 1 + counted @ weight[:, : self.place.n_own]

    def improved(self, columns: "Columns", rows: Ints, length: float, priors: FlowPriors) -> Self:
        found = self.smooth(columns, rows, predict=False)
        belief = (
            priors.series.correlation_pooling * self.usual.shape[1] + priors.series.departure_df
        )
        covariances = [
            _scoring_step(covariance, seen, expected, target, belief, length)
            for covariance, seen, expected, target in zip(
                self.covariances, found.moments[0], found.moments[1], self.usual, strict=True
            )
        ]
        volatility, df = self.volatility.copy(), np.array(priors.series.volatility_df)
        seen, expected = found.row_moments.swapaxes(0, 1)
        volatility[rows] = (df + volatility[rows] * seen) / (df + expected)
        return replace(self, covariances=np.array(covariances), volatility=volatility)


class Columns:
    """The standardised departures, and the common factor as those outside a place show it."""

    def __init__(
        self, departure: Floats, noise: Floats, steps: Floats, spread: Floats, loading: Floats
    ) -> None:
        self.steps, self._loading = steps, loading
        self.read, self._noise = np.isfinite(noise), noise / spread**2
        self.departure = np.where(self.read, np.clip(departure / spread, -WILDEST, WILDEST), 0.0)
        self._pull, self._weight = self.departure @ loading, self.read @ loading**2

    def of(self, place: Neighbourhood, rows: Ints) -> tuple[Floats, Floats]:
        cells, loading = np.ix_(rows, place.meters), self._loading[place.meters]
        departure = self.departure[cells]
        weight = self._weight[rows] - self.read[cells] @ loading**2
        doubt = np.divide(1, weight, out=np.full(rows.size, np.inf), where=weight > 1e-6)
        factor = (self._pull[rows] - departure @ loading) * np.nan_to_num(doubt, posinf=0.0)
        return np.column_stack([departure, factor]), np.column_stack([self._noise[cells], doubt])


@dataclass(frozen=True, eq=False)
class Comovement:
    """The local models of a whole network.

    Attributes:
        steps: Those of the rows that the models see, which are the tables' rows after `delays`.
        spread: Each meter's standard deviation, in which its departures are measured.
        loading: Its correlation with the factor that moves the whole network most.
    """

    steps: Floats
    spread: Floats
    loading: Floats
    delays: Delays
    models: list[Local]

    def tuned(self, departure: Floats, noise: Floats, rounds: int, priors: FlowPriors) -> Self:
        columns = self._columns(departure, noise)
        every, some = np.arange(self.steps.size), _learning_rows(*columns.read.shape)

        def tune(model: Local) -> Local:
            for _ in range(rounds - 1):
                model = model.improved(columns, some, LONG_STEP, priors)
            return model.improved(columns, every, 1.0, priors)

        return replace(self, models=map_threads(tune, self.models))

    def predict(self, departure: Floats, noise: Floats) -> tuple[Floats, Floats]:
        """Each departure from all other readings, and its variance."""
        columns = self._columns(departure, noise)
        mean, variance = np.empty((2, *columns.read.shape))

        def fill(model: Local) -> None:
            found, own = model.smooth(columns, np.arange(len(mean)), predict=True), model.place.own
            mean[:, own], variance[:, own] = (each[:, : own.size] for each in found[:2])

        map_threads(fill, self.models)
        mean, variance = self.delays.restored(mean), self.delays.restored(variance)
        return mean * self.spread, np.maximum(variance, 1e-12) * self.spread**2

    def doubt(self, read: Mask) -> Floats:
        read = self.delays.aligned(read, False)
        factor = np.empty(read.shape)
        for model in self.models:
            factor[:, model.place.own] = model.doubt(read)
        return self.delays.restored(factor)

    def from_others(self, departure: Floats) -> Floats:
        """Each entry of a table without gaps, from the other meters' entries in its row."""
        standard = self.delays.aligned(departure / self.spread, 0.0)
        predicted = np.empty(standard.shape)
        for model in self.models:
            meters, own = model.place.meters, model.place.own
            precision = np.linalg.inv(model.covariances.sum(axis=0)[:-1, :-1])
            surprise = standard[:, meters] @ (precision / np.diag(precision))[:, : own.size]
            predicted[:, own] = standard[:, own] - surprise
        return self.delays.restored(predicted) * self.spread

    def _columns(self, departure: Floats, noise: Floats) -> Columns:
        aligned = self.delays.aligned(departure, np.nan), self.delays.aligned(noise, np.inf)
        return Columns(*aligned, self.steps, self.spread, self.loading)


def start_comovement(
    departure: Floats,
    steps: Floats,
    persistence: Persistence,
    places: list[Neighbourhood],
    priors: FlowPriors,
) -> Comovement:
    """Before tuning, any two meters of a neighbourhood are equally alike."""
    delays, spread = find_delays(departure, steps, places), np.sqrt(persistence.variance)
    steps, standard = delays.continued(steps), delays.aligned(departure / spread, np.nan)
    read, standard = ~np.isnan(standard), np.nan_to_num(standard)
    loading = np.full(spread.size, 0.5)
    for _ in range(FACTOR_ROUNDS):
        factor = standard @ loading / (read @ loading**2 + 1)
        factor /= np.sqrt(np.mean(factor**2)) or 1.0
        loading = factor @ standard / (factor**2 @ read + 1)

    def start(place: Neighbourhood) -> Local:
        meters = place.meters
        share = persistence.lasting[meters] / persistence.variance[meters]
        share = np.append(share, np.median(share))
        squares = (standard[:, meters] ** 2).sum(axis=1)
        products = (standard[:, meters].sum(axis=1) ** 2 - squares).sum()
        pairs = (read[:, meters].sum(axis=1) - 1) @ squares
        usual = np.eye(share.size)
        usual[:-1, :-1] = np.clip(
            (products + priors.series.meter_correlation) / (pairs + 1), 0.0, 0.99
        )
        np.fill_diagonal(usual, 1.0)
        sd, memory = np.sqrt([share, 1 - share]), np.exp(np.log(persistence.memory[meters]).mean())
        covariances = sd[:, :, None] * usual * sd[:, None]
        return Local(place, memory, covariances, covariances, np.ones((steps.size, 2)))

    return Comovement(steps, spread, loading, delays, [start(place) for place in places])


def _learning_rows(n_rows: int, n_meters: int) -> Ints:
    count = np.clip(MOST_CELLS // (STRETCH * n_meters), FEWEST_STRETCHES, MOST_STRETCHES)
    if n_rows <= count * STRETCH:
        return np.arange(n_rows)
    starts = np.linspace(0, n_rows - STRETCH, count).astype(np.int64)
    return (starts[:, None] + np.arange(STRETCH)).ravel()


def _scoring_step(
    covariance: Floats, seen: Floats, expected: Floats, target: Floats, belief: float, length: float
) -> Floats:
    """Move towards the mode under an inverse Wishart prior about `target`.

    In coordinates where the covariance is I, the step of Zhou, Hu, Zhou and Lange (2019) is the X
    with X expected X = seen. EM would take many times as many steps.
    """
    root = np.linalg.cholesky(covariance)
    inverse = np.linalg.inv(root)
    seen = root.T @ seen @ root + belief * inverse @ target @ inverse.T
    expected = root.T @ expected @ root + belief * np.eye(len(root))
    ratios, directions = eigh(expected @ seen @ expected, expected)
    values, vectors = eigh(directions * np.sqrt(np.maximum(ratios, 0.0)) @ directions.T)
    moved = root @ vectors * np.clip(values, 0.1, 3.0) ** length
    return moved @ moved.T + 1e-7 * np.diag((moved**2).sum(axis=1))
