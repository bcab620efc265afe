"""How long a meter's departures from its pattern last.

A departure is the sum of a part that fades exponentially and one that is new in every period.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from graphfill.flows.auto.priors import FlowPriors
from graphfill.support.arrays import Floats
from graphfill.support.jit import kernel, vector_kernel

MEMORIES = 2.0 ** np.arange(-1.0, 11.0, 1.5)
LOG_ODDS = np.array([-2.0, -0.5, 1.0, 2.5, 4.5, 8.0])
LEAST_VARIANCE = 1e-8
POOLING_ROUNDS = 4


class Persistence(NamedTuple):
    """For each meter.

    Attributes:
        memory: The steps in which the lasting part fades to 1/e.
        lasting: That part's variance.
        passing: The variance of the other.
    """

    memory: Floats
    lasting: Floats
    passing: Floats

    @property
    def variance(self) -> Floats:
        return self.lasting + self.passing


def fit_persistence(
    departure: Floats, noise: Floats, steps: Floats, spent: Floats, priors: FlowPriors
) -> tuple[Persistence, float]:
    """Posterior means over a grid, with a prior that the meters teach one another.

    `noise` is in multiples of each meter's variance, and its pattern has `spent` so many degrees of
    freedom. Also returns the log likelihood.
    """
    share = expit(LOG_ODDS)
    by_meter, stated = (np.ascontiguousarray(table.T) for table in (departure, noise))
    squares, log_spread = _filter_on_grid(by_meter, stated, steps, MEMORIES, share)
    count = np.isfinite(noise).sum(axis=0)[:, None]
    free, belief = np.maximum(count - spent[:, None], 0.0), priors.series.departure_df
    # What meters usually have, at each point of the grid.
    own = np.log((squares + LEAST_VARIANCE) / np.maximum(free, 0.1))
    say = np.minimum(np.maximum(free - 1, 0.0), belief)
    usual = np.exp(
        ((say * own).sum(axis=0) + 2 * np.log(priors.series.departure_sd)) / (say.sum() + 1)
    )
    # The prior gives way to a meter that is far steadier than the others.
    usual = np.where(
        free > 1, np.exp((belief * np.log(usual) + free * own) / (belief + free)), usual
    )
    variance = (squares + belief * usual) / (free + belief) + LEAST_VARIANCE
    likelihood = -(count * np.log(variance) + log_spread + squares / variance) / 2

    # A reading that its own pattern took up is no evidence of a small variance.
    evidence = priors.likelihood_power * likelihood * free / np.maximum(count, 1)
    odds = np.ones(likelihood.shape[1])
    for _ in range(POOLING_ROUNDS):
        weights = softmax(evidence + np.log(odds), axis=1)
        odds = weights.sum(axis=0) + 1 / odds.size
    memory = np.exp(weights @ np.log(MEMORIES).repeat(share.size))
    total = np.exp((weights * np.log(variance)).sum(axis=1))
    log_odds = weights @ np.tile(LOG_ODDS, MEMORIES.size)
    lasting, passing = total * expit([log_odds, -log_odds]) + LEAST_VARIANCE
    return Persistence(memory, lasting, passing), float((weights * likelihood).sum())


@vector_kernel
def _filter_on_grid(
    departure: Floats, noise: Floats, steps: Floats, memories: Floats, shares: Floats
) -> tuple[Floats, Floats]:
    """For each meter, memory and share: Σ innovation² / spread and Σ log spread, at variance 1."""
    size = memories.size * shares.size
    squares, log_spread = np.zeros((len(departure), size)), np.zeros((len(departure), size))
    share, fading = np.empty(size), np.zeros(size)
    for point in range(size):
        share[point] = shares[point % shares.size]
    for meter in range(len(departure)):
        mean, doubt, product, total = np.zeros(size), share.copy(), np.ones(size), np.zeros(size)
        last, gap, count = steps[0], -1.0, 0
        for row in range(steps.size):
            value, stated = departure[meter, row], noise[meter, row]
            if stated > 1e30:
                continue
            if steps[row] - last != gap:
                gap = steps[row] - last
                for k in range(memories.size):
                    fading[k * shares.size : (k + 1) * shares.size] = np.exp(-gap / memories[k])
            last, count = steps[row], count + 1
            for k in range(size):
                before = share[k] + fading[k] ** 2 * (doubt[k] - share[k])
                spread, innovation = before + 1 - share[k] + stated, value - fading[k] * mean[k]
                gain = before / spread
                mean[k], doubt[k] = value - (1 - gain) * innovation, before * (1 - gain)
                total[k] += innovation**2 / spread
                product[k] *= spread
            if count % 8 == 0:  # Logarithms are dear.
                log_spread[meter] += np.log(product)
                product[:] = 1.0
        squares[meter] = total
        log_spread[meter] += np.log(product)
    return squares, log_spread


@kernel
def whitened(
    columns: Floats, noise: Floats, steps: Floats, memory: float, lasting: float, passing: float
) -> Floats:
    """The standardised innovations of each column, were it this meter's departures."""
    result, mean = np.empty(columns.shape), np.zeros(columns.shape[1])
    doubt = lasting
    for row in range(steps.size):
        fading = np.exp(-(steps[row] - steps[max(row - 1, 0)]) / memory)
        before = lasting + fading**2 * (doubt - lasting)
        spread = before + passing + noise[row]
        gain, weight = before / spread, 1 / np.sqrt(spread)
        doubt = before * (1 - gain)
        for k in range(mean.size):
            innovation = columns[row, k] - fading * mean[k]
            mean[k] = fading * mean[k] + gain * innovation
            result[row, k] = weight * innovation
    return result
