"""Fill the gaps in the meters' series, and set their faulty readings aside.

A trial fit goes without the odd readings, and without some sound ones. It shows which of the first
are faults, and by the second how far the model can be trusted. The final fit has all that is sound.
"""

from dataclasses import dataclass, replace

import numpy as np

from graphfill.flows.auto.observations import RESOLUTION
from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.auto.series.balances import Zones, find_zones
from graphfill.flows.auto.series.faults import find_faults, find_oddities
from graphfill.flows.auto.series.meters import Meters, Series
from graphfill.flows.auto.series.model import fit_series
from graphfill.flows.auto.series.neighbourhoods import Neighbourhood, neighbourhoods
from graphfill.flows.auto.series.trial import Trial, trials
from graphfill.flows.auto.series.trust import blended, earned_trust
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
        error: The error on readings that were hidden as the gaps are, over their size.
    """

    flow: Floats
    low: Floats
    high: Floats
    estimated: Mask
    faulty: Mask
    error: float


def fill_gaps(
    problem: FlowProblem, meters: Meters, priors: FlowPriors, *, modelled: bool = False
) -> Filled:
    """If the problem is `modelled`, its model's flows inform the meters, and not its balances."""
    zones = find_zones(_without_balances(problem) if modelled else problem, meters.first)
    series, places, is_checked = _with_companions(problem, meters, zones, modelled)
    is_meter = np.arange(series.values.shape[1]) < len(meters.first)
    is_checked &= priors.has("gross_errors")

    with stage("Checking the meters"):
        odd = find_oddities(series, is_checked)
        first = next(further := trials(series.without(odd.cells), is_meter, places, priors))
        faulty = find_faults(series, odd, first.fit, zones) & is_checked
        series = series.without(faulty)
        if not (estimated := ~series.read[:, is_meter]).any():
            values = meters.series.values
            return Filled(values, values, values, estimated, estimated, np.nan)
        tried = [Trial(cells & ~faulty, fit) for cells, fit in (first, *further)]
        trust = earned_trust(tried, series, zones)
    del first, tried

    with stage("Filling the gaps"):
        fit = fit_series(series, places, priors, ROUNDS)
        flow, spread = blended(fit, zones, trust)
    centre, margin = fit.scale.of(flow), trust.reach * np.hypot(spread, RESOLUTION)
    ends = flow, fit.scale.flow(centre - margin), fit.scale.flow(centre + margin)
    flow, low, high = (
        np.maximum(
            series.completed(table).values[:, is_meter], 0.0 if problem.nonnegative else -np.inf
        )
        for table in (flow, np.minimum.reduce(ends), np.maximum.reduce(ends))
    )
    return Filled(flow, low, high, estimated, faulty[:, is_meter], trust.error)


def _without_balances(problem: FlowProblem) -> FlowProblem:
    everywhere = np.ones(problem.graph.n_nodes, bool)
    return replace(problem, supply=None, supply_error=None, boundary=everywhere)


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
    series = series.beside(*further)
    places = neighbourhoods(graph, np.hstack([ends, at]), series.well_read)
    return series, places, np.pad(is_checked, [(0, 0), (0, at.shape[1])])
