"""Fill the gaps in the meters' series, and set their faulty readings aside.

A trial fit goes without the odd readings, and without some sound ones. It shows which of the first
are faults, and by the second how far the model can be trusted. The final fit has all that is sound.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from graphfill.estimates import COVERAGE
from graphfill.flows.auto.observations import RESOLUTION
from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.auto.series.balances import Zones, find_zones
from graphfill.flows.auto.series.faults import beyond_the_model, find_faults, find_oddities
from graphfill.flows.auto.series.meters import Meters, Series
from graphfill.flows.auto.series.model import fit_series
from graphfill.flows.auto.series.neighbourhoods import Neighbourhood, neighbourhoods
from graphfill.flows.auto.series.scales import FLOOR, switches
from graphfill.flows.auto.series.trial import Trial, trials
from graphfill.flows.auto.series.trust import blended, earned_trust, fills_of
from graphfill.problems import FlowProblem
from graphfill.support.arrays import Floats, Mask
from graphfill.support.progress import stage

ROUNDS = 7


@dataclass(frozen=True, eq=False)
class Filled:
    """Tables like the meters' own. A sound reading stands as it is, with an interval of no width.

    Attributes:
        estimated: The gaps, and the readings that were set aside.
        faulty: Those readings.
        balanced: The meters that some balance bears on.
        error: The error on readings that were hidden as the gaps are, over their size.
    """

    flow: Floats
    low: Floats
    high: Floats
    estimated: Mask
    faulty: Mask
    balanced: Mask
    error: float

    @property
    def sd(self) -> Floats:
        """The standard deviation that each interval implies."""
        return (self.high - self.low) / (2 * ndtri((1 + COVERAGE) / 2))


def fill_gaps(
    problem: FlowProblem, meters: Meters, priors: FlowPriors, *, modelled: bool = False
) -> Filled:
    """If the problem is `modelled`, its model's flows inform the meters, and not its balances."""
    zones = find_zones(_without_balances(problem) if modelled else problem, meters.first)
    model = _modelled_flows(problem, meters) if modelled else None
    series, places = _with_companions(problem, meters, zones, model)
    is_meter = np.arange(series.values.shape[1]) < len(meters.first)
    is_checked = is_meter & priors.has("gross_errors")
    balanced = zones.checked[: len(meters.first)]

    with stage("Checking the meters"):
        odd = find_oddities(series, is_checked)
        if model is not None and problem.physics is not None:
            odd = beyond_the_model(
                odd, series, model, problem.physics.switchable[meters.first.edge]
            )
        first = next(further := trials(series.without(odd.cells), is_meter, places, priors))
        faulty = find_faults(series, odd, first.fit, zones) & is_checked
        # A meter that reads 0 where no balance checks it may be right after all.
        may_be_zero = faulty & (series.values == 0)
        may_be_zero[:, is_meter] &= ~balanced
        series = series.without(faulty)
        if not (estimated := ~series.read[:, is_meter]).any():
            values = meters.series.values
            return Filled(values, values, values, estimated, estimated, balanced, np.nan)
        tried = [Trial(cells & ~faulty, fit) for cells, fit in (first, *further)]
        trust = earned_trust(tried, series, zones)
    del first, tried

    with stage("Filling the gaps"):
        fit = fit_series(series, places, priors, ROUNDS)
        flow, spread = blended(fills_of(fit), zones, trust)
    centre, margin = fit.scale.of(flow), trust.reach * np.hypot(spread, RESOLUTION)
    ends = [flow, fit.scale.flow(centre - margin), fit.scale.flow(centre + margin)]
    ends.append(np.where(may_be_zero, 0.0, flow))
    share = series.values / fit.scale.size
    is_one_way = (fit.scale.power < 1) | (switches(share) & ~(share < -FLOOR).any(axis=0))
    way = np.where(is_one_way, np.sign(fit.scale.size), 1.0 * problem.nonnegative)
    flow, low, high = (
        series.completed(np.where(table * way < 0, 0.0, table)).values[:, is_meter]
        for table in (flow, np.minimum.reduce(ends), np.maximum.reduce(ends))
    )
    return Filled(flow, low, high, estimated, faulty[:, is_meter], balanced, trust.error)


def _without_balances(problem: FlowProblem) -> FlowProblem:
    everywhere = np.ones(problem.graph.n_nodes, bool)
    return replace(problem, supply=None, supply_error=None, boundary=everywhere)


def _modelled_flows(problem: FlowProblem, meters: Meters) -> Floats:
    assert problem.prior is not None
    return np.broadcast_to(problem.prior, problem.shape)[np.ix_(meters.periods, meters.first.edge)]


def _with_companions(
    problem: FlowProblem, meters: Meters, zones: Zones, model: Floats | None
) -> tuple[Series, list[Neighbourhood]]:
    """Supplies that vary, or a `model`'s flows, become further columns."""
    graph, edge = problem.graph, meters.first.edge
    ends = np.stack([graph.tail[edge], graph.head[edge]])
    further, at = zones.supplies[:, meters.periods], np.stack([zones.at] * 2)
    if model is not None:
        varies = np.ptp(model, axis=0) > 0
        further, at = np.stack([model, 0 * model])[..., varies], ends[:, varies]
    well_read = np.pad(meters.series.well_read, (0, at.shape[1]), constant_values=True)
    return meters.series.beside(*further), neighbourhoods(graph, np.hstack([ends, at]), well_read)
