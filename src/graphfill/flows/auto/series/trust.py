"""Blend the model with its simple rivals and with the balances, as far as trials bear them out."""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import maximum_filter1d
from scipy.optimize import nnls

from graphfill.estimates import COVERAGE
from graphfill.flows.auto.intervals import calibrated_quantile
from graphfill.flows.auto.observations import FEWEST_TO_VALIDATE, RESOLUTION, typical
from graphfill.flows.auto.series.balances import Zones
from graphfill.flows.auto.series.meters import UNRELATED, Series
from graphfill.flows.auto.series.model import SeriesFit
from graphfill.flows.auto.series.scales import Scale
from graphfill.flows.auto.series.trial import Trial
from graphfill.support.arrays import Floats, Ints, Mask

# In standard deviations.
RIVAL_REACH = 4.0
# A cell is near a reading that is at most so many rows away.
NEAR = 3


class Trust(NamedTuple):
    """What the trials showed.

    Attributes:
        fills: The shares of the model and of its rivals, as in `Fills`. There is a row for the
            cells far from their meter's readings, and one for those near.
        balances: How far those are enforced.
        reach: The standard deviations that an interval must reach.
        error: That on the hidden readings, over their size.
    """

    fills: Floats
    balances: float = 1.0
    reach: float = np.nan
    error: float = np.nan


class Fills(NamedTuple):
    """What may go into the gaps of a fit.

    Attributes:
        tables: The model, a straight line, a smooth curve, and the mean at that time of day.
        is_near: The cells that are near a reading of their meter.
    """

    fit: SeriesFit
    tables: Floats
    is_near: Mask


def blended(fills: Fills, zones: Zones, trust: Trust) -> tuple[Floats, Floats]:
    """The flows, and their standard deviations on the scale."""
    fit, (far, near) = fills.fit, np.tensordot(trust.fills, fills.tables, 1)
    series, variance = fit.series, fit.in_flows[1]
    flow = series.completed(np.where(fills.is_near, near, far)).values
    left = np.where(series.read, series.noise, variance)
    flow, left = zones.reconciled(flow, left, trust.balances, fit.priors)
    return flow, np.sqrt(fit.doubt * fit.variance * left / (variance + 1e-300))


def earned_trust(trials: list[Trial], series: Series, zones: Zones) -> Trust:
    """`series` has the readings that the trials hid."""
    priors, hidden = trials[0].fit.priors, [np.nonzero(trial.cells) for trial in trials]
    cells = row, meter = tuple(np.hstack(hidden))
    truth = series.values[cells]
    offers = [(fills_of(trial.fit), trial.cells) for trial in trials]

    def tried(trust: Trust) -> Floats:
        return np.hstack([[t[at] for t in blended(fills, zones, trust)] for fills, at in offers])

    trust = Trust(np.eye(4)[[0, 0]])
    if priors.has("blending") and truth.size:
        errors = np.hstack([[table[at] for table in fills.tables] for fills, at in offers]) - truth
        # Large meters count for more than small ones, but a few of them don't decide alone.
        usual = np.bincount(meter, np.mean(errors**2, axis=0))[meter] / np.bincount(meter)[meter]
        weight = np.where(usual > 0, usual, np.inf) ** -0.25
        is_near = np.hstack([fills.is_near[at] for fills, at in offers])
        shares = np.array([_earned((weight * errors)[:, c], row[c]) for c in (~is_near, is_near)])
        mixed, balanced = np.choose(is_near, shares @ errors), tried(Trust(shares))[0] - truth
        trust = Trust(shares, _shares(weight * np.array([balanced, mixed]))[0])

    flow, spread = tried(trust)
    scale = Scale.joined(
        [trial.fit.scale[meters] for trial, (_, meters) in zip(trials, hidden, strict=True)]
    )
    spread = np.hypot(spread, np.sqrt(series.noise[cells]) * scale.slope(truth))
    scores = np.abs(scale.of(truth) - scale.of(flow)) / np.hypot(spread, RESOLUTION)
    df = max(scores.size, priors.series.departure_df)
    trust = trust._replace(
        reach=calibrated_quantile(scores, spread < RESOLUTION, COVERAGE, df, priors)
    )
    if truth.size < FEWEST_TO_VALIDATE or not truth.any():
        return trust
    return trust._replace(error=typical(flow - truth) / typical(truth))


def fills_of(fit: SeriesFit) -> Fills:
    series, flow = fit.series, fit.in_flows[0]
    (line, curve), timed = np.stack([flow] * 2), series.steps < UNRELATED
    for meter, read in enumerate(series.read.T & timed):
        when, first = np.unique(series.steps[read], return_index=True)
        if when.size:
            values, steps = series.values[read, meter][first], series.steps[timed]
            line[timed, meter] = curve[timed, meter] = np.interp(steps, when, values)
        if when.size > 2:
            curve[timed, meter] = PchipInterpolator(when, values)(steps.clip(when[0], when[-1]))
    total, count = np.zeros((2, fit.slot.max() + 1, flow.shape[1]))
    np.add.at(total, fit.slot, np.nan_to_num(series.values))
    np.add.at(count, fit.slot, 1.0 * series.read)
    means = np.where(count[fit.slot], (total / np.maximum(count, 1))[fit.slot], flow)
    # The trials vouch for no rival in gaps unlike theirs, so rivals stay within the model's reach.
    room = RIVAL_REACH * np.sqrt(fit.in_flows[1])
    rivals = (np.clip(each, flow - room, flow + room) for each in (line, curve, means))
    is_near = maximum_filter1d(series.read, 2 * NEAR + 1, axis=0)
    return Fills(fit, np.array([flow, *rivals]), is_near)


def _earned(errors: Floats, row: Ints) -> Floats:
    """The rivals together get only as much as they earn both early and late."""
    shares, is_early = _shares(errors), row < (np.median(row) if row.size else 0)
    own = max(_shares(errors[:, half])[0] for half in (is_early, ~is_early))
    rivals = shares[1:] * min((1 - own) / (shares[1:].sum() + 1e-100), 1.0)
    return np.append(1 - rivals.sum(), rivals)


def _shares(errors: Floats) -> Floats:
    """Shares that sum to 1 and give the least squared error. The first row is the default's."""
    n_fills, unit = len(errors), typical(errors[0])
    if unit == 0:
        return np.eye(n_fills)[0]
    # Each rival starts with a miss against it. The last row sets the scale, which cancels.
    rows = np.vstack([errors.T / unit, np.eye(n_fills)[1:], np.ones(n_fills)])
    weights = nnls(rows, np.append(np.zeros(len(rows) - 1), 1.0))[0]
    return weights / weights.sum()
