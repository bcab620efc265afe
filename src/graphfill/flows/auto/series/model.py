"""The model of the meters' series: a scale, patterns, and departures that last and are shared."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.auto.series.comovement import Comovement, start_comovement
from graphfill.flows.auto.series.cycles import Waves, waves
from graphfill.flows.auto.series.meters import UNRELATED, Series
from graphfill.flows.auto.series.neighbourhoods import Neighbourhood
from graphfill.flows.auto.series.patterns import Patterns, fit_patterns, levelled
from graphfill.flows.auto.series.persistence import Persistence, fit_persistence
from graphfill.flows.auto.series.scales import Scale, sizes, switches
from graphfill.support.arrays import Floats, Ints

POWERS = (1.0, 0.5, 0.0)
# The power is chosen on at most so many meters, each with at least so many readings.
POWER_SAMPLE, ENOUGH = 16, 10
# No flow is estimated at more times its meter's size than this multiple of the most that was read.
HEADROOM = 3.0


@dataclass(frozen=True, eq=False)
class SeriesFit:
    """The model, given the readings of `series`.

    Attributes:
        slot: As in `Waves`.
        mean: On the scale, what all other readings predict of each cell.
        variance: The variance of that.
        doubt: How many times larger it may be, since the covariances are only estimates, and a
            short count shows no slow changes.
    """

    series: Series
    scale: Scale
    slot: Ints
    pattern: Floats
    comovement: Comovement
    mean: Floats
    variance: Floats
    doubt: Floats
    priors: FlowPriors

    @cached_property
    def in_flows(self) -> tuple[Floats, Floats]:
        """`mean` and `variance`, in the readings' unit."""
        return self.scale.moments(self.mean, self.variance)

    def from_others(self, series: Series) -> Floats:
        """On the scale, what a meter's pattern and the other meters imply, without its own past."""
        departure = _on_scale(series, self.scale).completed(self.mean).values - self.pattern
        return self.pattern + self.comovement.from_others(departure)

    def given(self, series: Series) -> tuple[Floats, Floats]:
        """What `mean` and `variance` would be with these readings instead."""
        scaled = _on_scale(series, self.scale)
        mean, variance = self.comovement.predict(scaled.values - self.pattern, scaled.noise)
        return self.pattern + mean, variance


def fit_series(
    series: Series,
    places: list[Neighbourhood],
    priors: FlowPriors,
    rounds: int,
    power: float | None = None,
) -> SeriesFit:
    """Without a `power` for the scale, the likeliest is chosen."""
    size = sizes(series.values)
    cycles = waves(series.clock, series.steps, series.values / size)
    scale = _likeliest_scale(series, size, cycles, power, priors)
    scaled = _on_scale(series, scale)
    patterns, persistence, _ = _fit_each_alone(scaled, cycles, priors)
    patterns = levelled(patterns, scaled, persistence)
    departure, noise = scaled.values - patterns.values, scaled.noise
    comovement = start_comovement(departure, series.steps, persistence, places, priors)
    comovement = comovement.tuned(departure, noise, rounds, priors)
    mean, variance = comovement.predict(departure, noise)
    # Where readings settle a departure, they make up for the pattern's error too.
    unsettled = np.minimum(variance / persistence.variance, 1.0)
    variance += unsettled * patterns.variance
    mean += patterns.values
    # Wrong covariances can at most undo what they settled.
    doubt = 1 / (unsettled + (1 - unsettled) / comovement.doubt(series.read))
    doubt += unsettled * _slow_changes(series)
    return SeriesFit(
        series, scale, cycles.slot, patterns.values, comovement, mean, variance, doubt, priors
    )


def _slow_changes(series: Series) -> Floats:
    """Outside the stretch in which a meter was read, the variance that the stretch can't show.

    It is in multiples of the variance within. Each doubling of the time scale adds as much as any
    other, as in 1/f noise, and it counts twice: once at the stretch and once at the cell.
    """
    steps = np.where(series.steps < UNRELATED, series.steps, np.nan)[:, None]
    when = np.where(series.read, steps, np.nan)
    first, last = np.fmin.reduce(when), np.fmax.reduce(when)
    span, beyond = last - first + 1, np.abs(steps - np.clip(steps, first, last))
    return np.nan_to_num(2 * np.log1p(beyond / span) / np.log1p(span))


def _on_scale(series: Series, scale: Scale) -> Series:
    noise = series.noise * scale.slope(np.nan_to_num(series.values)) ** 2
    return replace(series, values=scale.of(series.values), noise=noise)


def _fit_each_alone(
    scaled: Series, cycles: Waves, priors: FlowPriors
) -> tuple[Patterns, Persistence, float]:
    """Also returns the log likelihood."""
    count = scaled.read.sum(axis=0)
    level = np.nansum(scaled.values, axis=0) / np.maximum(count, 1)
    exact = np.where(scaled.read, 0.0, np.inf)
    persistence, _ = fit_persistence(
        scaled.values - level, exact, scaled.steps, 1.0 * (count > 0), priors
    )
    for _ in range(2):
        patterns = fit_patterns(scaled, cycles, persistence, priors)
        departure, noise = scaled.values - patterns.values, scaled.noise / persistence.variance
        persistence, likelihood = fit_persistence(
            departure, noise, scaled.steps, patterns.spent, priors
        )
    return patterns, persistence, likelihood


def _likeliest_scale(
    series: Series, size: Floats, cycles: Waves, shared: float | None, priors: FlowPriors
) -> Scale:
    """Meters whose flow never turns share a power. The others stay linear, and so do pumps."""
    count, share = series.read.sum(axis=0), series.values / size
    is_smooth = ~(share < 0).any(axis=0) & ~switches(share)
    varied = (series.values != np.fmax.reduce(series.values)) & series.read
    is_telling = is_smooth & varied.any(axis=0) & (count >= max(count.max() / 2, ENOUGH))
    sample = np.flatnonzero(is_telling)[:POWER_SAMPLE]
    limit = HEADROOM * np.nanmax(np.abs(share))
    if sample.size == 0:
        return Scale(size, np.ones(size.size), limit)
    some = replace(series, values=series.values[:, sample], noise=series.noise[:, sample])

    def likelihood(power: float) -> float:
        scale = Scale(size[sample], np.full(sample.size, power), limit)
        stretch = np.log(scale.slope(some.values)[some.read]).sum()
        return _fit_each_alone(_on_scale(some, scale), cycles, priors)[2] + stretch

    if shared is None:
        shared = max(POWERS, key=likelihood)
    return Scale(size, np.where(is_smooth, shared, 1.0), limit)
