"""Intervals: the model's standard deviations, scaled by how well it predicts held-out sites."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from graphfill.estimates import COVERAGE
from graphfill.flows.auto.layout import Layout
from graphfill.flows.auto.observations import RESOLUTION, Observations
from graphfill.flows.auto.posterior import Posterior, looseness
from graphfill.flows.auto.prior_flow import ceilings
from graphfill.flows.auto.priors import FlowPriors
from graphfill.support.arrays import Floats, Mask

# Where conservation settles most readings, the others still get this share of the coverage.
UNSETTLED_COVERAGE = 0.85
# An estimate beyond its capacity shows that to be no bound, by this multiple of the excess.
OVERRULED = 10


class Margins(NamedTuple):
    """How far each chain's interval reaches down and up. Both have the shape (2, n_chains).

    Attributes:
        of_reading: At a reading of the chain's own.
        elsewhere: On its other pieces.
    """

    of_reading: Floats
    elsewhere: Floats


def margins(
    layout: Layout, observed: Observations, found: Posterior, unlike: Floats, priors: FlowPriors
) -> Margins:
    """`unlike` is the share of links like each one that the readings don't represent."""
    sound = observed.read & (found.gross < 0.5)
    quantiles = _quantiles(layout, observed, found, sound, priors)
    loose = looseness(found.variance, found.prior_variance) * ~sound
    # Margins from independent causes add up in their squares.
    of_reading = quantiles**2 * found.variance
    elsewhere = of_reading + (quantiles * RESOLUTION) ** 2
    elsewhere += sound * _along_chains(layout, found, quantiles, priors)
    down, up = priors.unrepresented_reach
    reach = np.outer([down, up], found.flow) if layout.counts else down * np.sqrt(found.variance)
    elsewhere += loose * (unlike * reach) ** 2
    first, second = layout.twins[:, layout.pooled]
    of_reading[:, second], elsewhere[:, second] = of_reading[:, first], elsewhere[:, first]
    elsewhere[:, layout.twins] += _between_directions(layout, found, quantiles, loose, priors)

    n_chains, flow = layout.chains.twin.size, layout.on_chains(found.flow)
    room = ceilings(layout, observed, sound)[:n_chains] + np.stack([flow, -flow])
    room = np.maximum(room, -OVERRULED * room)
    of_reading, elsewhere = np.sqrt([of_reading[:, :n_chains], elsewhere[:, :n_chains]])
    return Margins(of_reading, np.minimum(elsewhere, room))


def _quantiles(
    layout: Layout, observed: Observations, found: Posterior, sound: Mask, priors: FlowPriors
) -> Floats:
    """Shape (2, 1): how many standard deviations an interval reaches down and up."""
    spread = np.sqrt(found.held_out_variance[sound] + RESOLUTION**2)
    scores, settled = (observed.value - found.held_out)[sound] / spread, spread < 3 * RESOLUTION
    # Where conservation settles a flow, a miss is the meter's, and says nothing of loose flows.
    scores[settled] = 0.0
    # Counts are skewed. Signed flows can't be, since an edge may be written either way.
    sides, level = (-scores, scores), (1 + COVERAGE) / 2
    if not layout.counts:
        sides, level = (np.abs(scores),) * 2, COVERAGE
    problem = layout.chains.problem
    # The flows' scale is known from the readings, and from any supplies or model.
    df = max(1, scores.size + 2 * (problem.supply is not None or problem.prior is not None))
    return np.array([[calibrated_quantile(side, settled, level, df, priors)] for side in sides])


def _between_directions(
    layout: Layout, found: Posterior, quantiles: Floats, loose: Floats, priors: FlowPriors
) -> Floats:
    """For each pair of twins, the squared margin of their split, which no sum of both can show."""
    readings = layout.chains.problem.readings
    share_of_sums = readings.is_sum.sum() / max(len(readings), 1)
    half = layout.on_links(found.flow)[layout.ties]
    assumed = share_of_sums * (2 * priors.split_sd * half) ** 2 * loose[layout.ties]
    return assumed + layout.pooled * quantiles.max() ** 2 * found.variance[layout.twins[1]] / 4


def _along_chains(
    layout: Layout, found: Posterior, quantiles: Floats, priors: FlowPriors
) -> Floats:
    """The squared margin for how far a flow may be from a reading elsewhere on its chain."""
    if not layout.counts:
        return quantiles**2 * found.leak
    modelled = quantiles**2 * (found.leak + priors.drift * found.held_out_variance)
    steps = layout.chains.steps[layout.chains.steps > 0]  # Equal readings may be copies.
    seen = np.quantile(steps, COVERAGE) if steps.size else 0.0
    trust = steps.size / (steps.size + priors.few_readings)
    return trust * (seen * found.flow) ** 2 + (1 - trust) * modelled


def calibrated_quantile(
    scores: Floats, settled: Mask, level: float, df: float, priors: FlowPriors
) -> float:
    """The scores' quantile, drawn towards that of Student's t while they are few."""
    count, belief = int(np.count_nonzero(~settled)), priors.quantile_readings
    modelled = float(stdtrit(df, (1 + COVERAGE) / 2))
    if count == 0:
        return modelled
    overall = float(np.quantile(scores, min(1.0, level * (scores.size + 1) / scores.size)))
    observed = max(overall, float(np.quantile(scores[~settled], UNSETTLED_COVERAGE * level)), 0.0)
    blend = (count * observed + belief * modelled) / (count + belief)
    # The variances were fitted to the same readings, which flatters their residuals.
    return blend * (1 + belief / (count + belief)) ** 0.5
