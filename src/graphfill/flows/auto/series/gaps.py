"""Fill the gaps in the meters' series, and set their faulty readings aside.

A rough fit goes without the odd readings, and without a trial of hidden ones. It shows which of the
first are faults, and by the second how far the model can be trusted. The final fit has all that is
sound.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from graphfill.estimates import COVERAGE
from graphfill.flows.auto.intervals import calibrated_quantile
from graphfill.flows.auto.observations import FEWEST_TO_VALIDATE, RESOLUTION, typical
from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.auto.series.balances import Zones, find_zones
from graphfill.flows.auto.series.faults import find_faults, find_oddities
from graphfill.flows.auto.series.meters import Meters
from graphfill.flows.auto.series.model import SeriesFit, fit_series
from graphfill.flows.auto.series.neighbourhoods import neighbourhoods
from graphfill.flows.auto.series.trial import blend_weights, simple_fills, trial_cells
from graphfill.problems import FlowProblem
from graphfill.support.arrays import Floats, Mask
from graphfill.support.progress import stage

ROUGH_ROUNDS, ROUNDS = 3, 7


@dataclass(frozen=True, eq=False)
class Filled:
    """Tables like the meters' own. A sound reading stands as it is, with an interval of no width.

    Attributes:
        faulty: The readings that were set aside.
        error: The error on readings that were hidden as the gaps are, over their size.
    """

    flow: Floats
    low: Floats
    high: Floats
    faulty: Mask
    error: float


class Trust(NamedTuple):
    """The shares of the model and of its simple rivals, and how far balances are enforced."""

    fills: Floats
    balances: float


def fill_gaps(problem: FlowProblem, meters: Meters, priors: FlowPriors) -> Filled:
    graph, n_meters = problem.graph, len(meters.first)
    zones = find_zones(problem, meters.first)
    series = meters.series.beside(*zones.supplies[:, meters.periods])
    ends = [np.append(end[meters.first.edge], zones.at) for end in (graph.tail, graph.head)]
    places = neighbourhoods(graph, np.array(ends))
    is_meter = np.arange(series.values.shape[1]) < n_meters

    with stage("Checking the meters"):
        is_checked = is_meter & priors.has("gross_errors")
        odd = find_oddities(series, is_checked)
        trial = trial_cells(series.read & ~odd.cells & is_meter)
        rough = fit_series(series.without(odd.cells | trial), places, priors, ROUGH_ROUNDS)
        faulty = find_faults(series, odd, rough) & is_checked
        trial &= ~faulty.any(axis=0)
        truth = series.values[trial]
        trust = _trust(rough, zones, trial, truth)
        reach, error = _calibration(rough, zones, trust, trial, truth, series.noise[trial])
    del rough

    with stage("Filling the gaps"):
        fit = fit_series(series.without(faulty), places, priors, ROUNDS)
        flow, spread = _blended(fit, zones, trust)
    centre, margin = fit.scale.of(flow), reach * np.hypot(spread, RESOLUTION)
    below, above = fit.scale.flow(centre - margin), fit.scale.flow(centre + margin)
    tables = flow, np.minimum(np.minimum(below, above), flow), np.maximum(np.maximum(below, above), flow)
    lowest = 0.0 if problem.nonnegative else -np.inf
    flow, low, high = (np.maximum(fit.series.completed(t).values[:, is_meter], lowest) for t in tables)
    return Filled(flow, low, high, faulty[:, is_meter], error)


def _fills(fit: SeriesFit) -> list[Floats]:
    flow = fit.in_flows[0]
    return [flow, *simple_fills(fit.series, fit.slot, flow)]


def _blended(fit: SeriesFit, zones: Zones, trust: Trust) -> tuple[Floats, Floats]:
    """The flows after blending and balancing, and their standard deviations on the scale."""
    series, variance = fit.series, fit.in_flows[1]
    flow = series.completed(np.tensordot(trust.fills, _fills(fit), 1)).values
    doubt = np.where(series.read, series.noise, variance)
    flow, doubt = zones.reconciled(flow, doubt, trust.balances, fit.priors)
    return flow, np.sqrt(fit.variance * doubt / (variance + 1e-300))


def _trust(rough: SeriesFit, zones: Zones, trial: Mask, truth: Floats) -> Trust:
    """Large meters count for more than small ones, but a few of them don't decide alone."""
    errors, meter = np.array([fill[trial] - truth for fill in _fills(rough)]), np.nonzero(trial)[1]
    usual = np.bincount(meter, np.mean(errors**2, axis=0))[meter] / np.bincount(meter)[meter]
    weight = np.where(usual > 0, usual, np.inf) ** -0.25
    shares = blend_weights(weight * errors, rough.priors)
    balanced = _blended(rough, zones, Trust(shares, 1.0))[0][trial] - truth
    balances = blend_weights(weight * np.array([shares @ errors, balanced]), rough.priors)[1]
    return Trust(shares, balances)


def _calibration(
    rough: SeriesFit, zones: Zones, trust: Trust, trial: Mask, truth: Floats, noise: Floats
) -> tuple[float, float]:
    """The standard deviations that an interval must reach, and the trial's relative error."""
    flow, spread = (table[trial] for table in _blended(rough, zones, trust))
    scale = rough.scale[np.nonzero(trial)[1]]
    spread = np.hypot(spread, np.sqrt(noise) * scale.slope(truth))
    scores = np.abs(scale.of(truth) - scale.of(flow)) / np.hypot(spread, RESOLUTION)
    df = max(scores.size, rough.priors.departure_df)
    reach = calibrated_quantile(scores, spread < RESOLUTION, COVERAGE, df, rough.priors)
    if truth.size < FEWEST_TO_VALIDATE or not truth.any():
        return reach, np.nan
    return reach, typical(flow - truth) / typical(truth)
