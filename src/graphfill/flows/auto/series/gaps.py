"""Fill the gaps in the meters' series, and set their faulty readings aside.

A rough fit goes without the odd readings, and without a trial of hidden ones. It shows which of the
first are faults, and by the second how far the model can be trusted. The final fit has all that is
sound.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from graphfill.estimates import COVERAGE
from graphfill.flows.auto.intervals import calibrated_quantile
from graphfill.flows.auto.observations import FEWEST_TO_VALIDATE, RESOLUTION, typical
from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.auto.series.balances import Zones, find_zones
from graphfill.flows.auto.series.faults import find_faults, find_oddities
from graphfill.flows.auto.series.meters import Meters, Series
from graphfill.flows.auto.series.model import SeriesFit, fit_series
from graphfill.flows.auto.series.neighbourhoods import Neighbourhood, neighbourhoods
from graphfill.flows.auto.series.trial import blend_weights, simple_fills, trial_cells
from graphfill.problems import FlowProblem
from graphfill.support.arrays import Floats, Mask
from graphfill.support.progress import stage

ROUGH_ROUNDS, ROUNDS = 3, 7


@dataclass(frozen=True, eq=False)
class Filled:
    """Tables like the meters' own. A sound reading stands as it is, with an interval of no width.

    Attributes:
        estimated: The gaps, and the readings that were set aside.
        faulty: Those readings.
        error: The error on readings that were hidden as the gaps are, over their size.
    """

    flow: Floats
    low: Floats
    high: Floats
    estimated: Mask
    faulty: Mask
    error: float


class Trust(NamedTuple):
    """The shares of the model and of its simple rivals, and how far balances are enforced."""

    fills: Floats
    balances: float


def fill_gaps(
    problem: FlowProblem, meters: Meters, priors: FlowPriors, *, modelled: bool = False
) -> Filled:
    """If the problem is `modelled`, its model's flows inform the meters, and not its balances."""
    everywhere = np.ones(problem.graph.n_nodes, bool)
    balanced = (
        replace(problem, supply=None, supply_error=None, boundary=everywhere)
        if modelled
        else problem
    )
    zones = find_zones(balanced, meters.first)
    series, places, is_checked = _with_companions(problem, meters, zones, modelled)
    is_meter = np.arange(series.values.shape[1]) < len(meters.first)
    is_checked &= priors.has("gross_errors")

    with stage("Checking the meters"):
        odd = find_oddities(series, is_checked)
        trial = trial_cells(series.read & ~odd.cells & is_meter)
        rough = fit_series(series.without(odd.cells | trial), places, priors, ROUGH_ROUNDS)
        faulty = find_faults(series, odd, rough) & is_checked
        series, trial = series.without(faulty), trial & ~faulty.any(axis=0)
        if not (estimated := ~series.read[:, is_meter]).any():
            return Filled(*[meters.series.values] * 3, estimated, estimated, np.nan)
        truth = series.values[trial]
        trust = _trust(rough, zones, trial, truth)
        reach, error = _calibration(rough, zones, trust, trial, truth, series.noise[trial])
    del rough

    with stage("Filling the gaps"):
        fit = fit_series(series, places, priors, ROUNDS)
        flow, spread = _blended(fit, zones, trust)
    centre, margin = fit.scale.of(flow), reach * np.hypot(spread, RESOLUTION)
    below, above = fit.scale.flow(centre - margin), fit.scale.flow(centre + margin)
    tables = (
        flow,
        np.minimum(np.minimum(below, above), flow),
        np.maximum(np.maximum(below, above), flow),
    )
    lowest = 0.0 if problem.nonnegative else -np.inf
    flow, low, high = (
        np.maximum(fit.series.completed(t).values[:, is_meter], lowest) for t in tables
    )
    return Filled(flow, low, high, estimated, faulty[:, is_meter], error)


def _with_companions(
    problem: FlowProblem, meters: Meters, zones: Zones, modelled: bool
) -> tuple[Series, list[Neighbourhood], Mask]:
    """Supplies that vary, or a model's flows, become further columns.

    Also returns the cells that may be faults. A model vouches for those that agree with it.
    """
    graph, edge, series = problem.graph, meters.first.edge, meters.series
    ends, is_checked = np.stack([graph.tail[edge], graph.head[edge]]), series.read.copy()
    further, at = zones.supplies[:, meters.periods], np.stack([zones.at] * 2)
    if modelled:
        assert problem.prior is not None
        assert problem.physics is not None
        flows = np.broadcast_to(problem.prior, problem.shape)[np.ix_(meters.periods, edge)]
        is_off = problem.physics.switchable[edge] & (series.values == 0)
        is_checked &= ~is_off & ~((series.values == 0) & (flows == 0))
        varies = np.ptp(flows, axis=0) > 0
        further, at = np.stack([flows, 0 * flows])[..., varies], ends[:, varies]
    places = neighbourhoods(graph, np.hstack([ends, at]))
    return series.beside(*further), places, np.pad(is_checked, [(0, 0), (0, at.shape[1])])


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
    # A simple rival gets only as much as it earns in both halves of the trial.
    halves = np.array_split(weight * errors, 2, axis=1)
    shares = np.minimum(*(blend_weights(half, rough.priors) for half in halves))
    shares[0] += 1 - shares.sum()
    balanced = _blended(rough, zones, Trust(shares, 1.0))[0][trial] - truth
    balances = blend_weights(weight * np.array([balanced, shares @ errors]), rough.priors)[0]
    return Trust(shares, balances)


def _calibration(
    rough: SeriesFit, zones: Zones, trust: Trust, trial: Mask, truth: Floats, noise: Floats
) -> tuple[float, float]:
    """The standard deviations that an interval must reach, and the trial's relative error."""
    flow, spread = (table[trial] for table in _blended(rough, zones, trust))
    scale = rough.scale[np.nonzero(trial)[1]]
    spread = np.hypot(spread, np.sqrt(noise) * scale.slope(truth))
    scores = np.abs(scale.of(truth) - scale.of(flow)) / np.hypot(spread, RESOLUTION)
    df = max(scores.size, rough.priors.series.departure_df)
    reach = calibrated_quantile(scores, spread < RESOLUTION, COVERAGE, df, rough.priors)
    if truth.size < FEWEST_TO_VALIDATE or not truth.any():
        return reach, np.nan
    return reach, typical(flow - truth) / typical(truth)
