"""Estimate the state of a water or a power model in every period, and plan its meters."""

from collections.abc import Iterator

import numpy as np
from scipy.special import stdtrit

from graphfill.estimates import COVERAGE, FlowEstimate, SensorPlan
from graphfill.flows.auto.observations import FEWEST_TO_VALIDATE, typical
from graphfill.flows.auto.physics.calibration import Calibration, calibrate
from graphfill.flows.auto.physics.equations import Equations
from graphfill.flows.auto.physics.errors import N_NOISE
from graphfill.flows.auto.physics.instruments import find_instruments
from graphfill.flows.auto.physics.linearised import Assumptions, Fit, Linearised, linearise
from graphfill.flows.auto.physics.uncertainty import Posterior, best_meters
from graphfill.flows.auto.priors import FlowPriors
from graphfill.problems import FlowProblem, SensorProblem
from graphfill.support.arrays import Floats, Ints
from graphfill.support.progress import track

USES = ("boundary", "supply", "reading_error", "resistance", "prior")
# The covariances of the instruments with each other and with the state are held in full.
MOST_INSTRUMENTS, MOST_ENTRIES = 4000, 1e8
# Longer series share so many linearisations, each among the periods most like it.
MOST_REGIMES = 32
INTERVAL_DRAWS, DESIGN_DRAWS = 128, 600


def follows_physics(problem: FlowProblem, priors: FlowPriors) -> bool:
    """Whether the problem has a solved model that applies to it, and is not too large."""
    if problem.physics is None or problem.prior is None or problem.supply is None:
        return False
    applies = problem.prior.any() and not (problem.nonnegative or problem.readings.is_sum.any())
    return bool(applies and priors.has("physics") and not is_too_large(problem))


def is_too_large(problem: FlowProblem) -> bool:
    count, physics = problem.measured.sum(), problem.physics
    if physics is not None and physics.gauged is not None:
        count += np.sum(~np.isnan(np.atleast_2d(physics.gauged)).all(axis=0))
    size = problem.graph.n_edges + problem.graph.n_nodes
    return bool(count > MOST_INSTRUMENTS or count * size > MOST_ENTRIES)


def estimate_state(problem: FlowProblem, priors: FlowPriors) -> FlowEstimate:
    """A period without a reading gets the model's flows, with the faults that last."""
    calibration = _calibrated(problem, priors)
    assumed = calibration.assumed
    equations, instruments = assumed.equations, assumed.instruments
    flow, variance = np.empty((2, problem.n_periods, equations.n_edges))
    held_out = np.full(instruments.value.shape, np.nan)
    is_gross = ~np.isnan(instruments.value) & ~assumed.trusted
    is_switched = np.zeros(flow.shape, bool)
    for model, periods in _regimes(calibration):
        posterior = _best_read(model, periods, INTERVAL_DRAWS)
        for period, expected in zip(periods, model.expected(periods), strict=True):
            fit = model.fit(period, expected)
            change, variance[period] = posterior.given(fit)
            flow[period] = expected[equations.edges] + change
            held_out[period] = _held_out(assumed, period, flow[period], fit)
            is_gross[period, fit.gross] = True
            is_switched[period, fit.switched] = True

    readings = problem.readings
    at = readings.period, instruments.column
    predicted = equations.flow_unit * held_out[at]
    suspects, error = np.flatnonzero(is_gross[at]), np.nan
    miss = np.abs(predicted - readings.value)
    # Only its own meter can tell that a device has switched.
    sound = ~is_gross[at] & ~is_switched[readings.period, readings.edge]
    if np.unique(readings.site).size >= FEWEST_TO_VALIDATE and readings.value[sound].any():
        error = typical(miss[sound]) / typical(readings.value[sound])
    margin = stdtrit(priors.physics.scale_df, (1 + COVERAGE) / 2) * np.sqrt(variance)
    flow, low, high = _as_given(
        problem, equations.flow_unit * (flow + [[[0]], [[-1]], [[1]]] * margin)
    )
    return FlowEstimate(
        flow=flow,
        low=low,
        high=high,
        held_out=predicted,
        cross_validated_error=error,
        suspects=suspects[np.argsort(-miss[suspects], kind="stable")],
        uses=USES,
        leaks=tuple(calibration.leaks),
        suspect_gauges=instruments.reads[instruments.is_gauge & is_gross.any(axis=0)]
        - equations.n_edges,
        switched=np.union1d(calibration.outages, np.flatnonzero(is_switched.any(axis=0))),
    )


def plan_meters(problem: SensorProblem, priors: FlowPriors) -> SensorPlan:
    """Plan for the period in which the model's flows are nearest to their mean size."""
    calibration = _calibrated(problem.flows, priors)
    assumed, equations = calibration.assumed, calibration.assumed.equations
    sizes = np.abs(equations.modelled[:, equations.edges])
    period = int(np.abs(sizes - sizes.mean(axis=0)).sum(axis=1).argmin())
    model = linearise(assumed, period, calibration.models.get(period))
    posterior = _best_read(model, np.arange(equations.n_periods), DESIGN_DRAWS)
    relative, floor, _ = assumed.scales[-N_NOISE:]
    noise = relative * (priors.meter_error * model.state[equations.edges]) ** 2
    noise += floor * priors.physics.meter_floor**2
    edges, totals = best_meters(posterior.deviations, noise, problem.candidates, problem.budget)
    return SensorPlan(edges, np.sqrt(totals[1:] / totals[0]) if totals[0] else totals[1:] + 1, USES)


def _calibrated(problem: FlowProblem, priors: FlowPriors) -> Calibration:
    equations, timeline = Equations(problem), problem.timeline
    assumed = Assumptions.at_first(equations, find_instruments(problem, equations), priors)
    elapsed = np.arange(problem.n_periods) if timeline is None else timeline.elapsed
    return calibrate(assumed, np.argsort(elapsed, kind="stable"))


def _regimes(calibration: Calibration) -> Iterator[tuple[Linearised, Ints]]:
    """Cover the periods by Gonzalez's farthest points, in the model's flows and in the readings."""
    assumed, equations = calibration.assumed, calibration.assumed.equations
    modelled = equations.modelled[:, assumed.instruments.reads]
    read = np.where(assumed.trusted, assumed.instruments.value, modelled)
    is_held = equations.total_demand * equations.holds_flow[:, equations.physics.switchable]
    flows = equations.modelled[:, equations.edges], read[:, ~assumed.instruments.is_gauge]
    features = np.hstack([*flows, is_held])
    lengths = (features**2).sum(axis=1)
    distance, centre = np.full(len(features), np.inf), np.zeros(len(features), np.int64)
    for _ in range(min(MOST_REGIMES, len(features))):
        farthest = distance.argmax()
        away = lengths + lengths[farthest] - 2 * features @ features[farthest]
        away[farthest] = -np.inf
        centre[away < distance] = farthest
        distance = np.minimum(distance, away)
    for each in track(np.unique(centre).tolist(), "period"):
        periods = np.flatnonzero(centre == each)
        members = features[periods]
        middle = periods[((members - members.mean(axis=0)) ** 2).sum(axis=1).argmin()]
        yield linearise(assumed, middle, calibration.models.get(middle)), periods


def _best_read(model: Linearised, periods: Ints, n_draws: int) -> Posterior:
    """With each instrument as exact as in any of these periods."""
    assumed = model.assumed
    noises = np.where(assumed.trusted[periods], [*map(assumed.noise, periods)], np.inf).min(axis=0)
    used = np.flatnonzero(np.isfinite(noises))
    return Posterior(model, used, noises[used], n_draws)


def _held_out(assumed: Assumptions, period: int, flow: Floats, fit: Fit) -> Floats:
    """What the other sites predict for each meter."""
    instruments = assumed.instruments
    predicted = flow[np.where(instruments.is_gauge, 0, instruments.reads)]
    rows = np.flatnonzero(np.diag(fit.precision) > 0)
    sound = fit.used[rows]
    miss = fit.weights[rows] / np.diag(fit.precision)[rows]
    for site in instruments.shared_sites:
        if (together := instruments.site[sound] == site).any():
            block = fit.precision[np.ix_(rows[together], rows[together])]
            miss[together] = np.linalg.lstsq(block, fit.weights[rows[together]])[0]
    predicted[sound] = instruments.value[period, sound] - miss
    return predicted


def _as_given(problem: FlowProblem, found: Floats) -> Floats:
    """The flows and their intervals' ends, with readings untouched and no one-way edge reversed."""
    assert problem.physics is not None
    found = np.where(problem.physics.one_way, np.maximum(found, 0.0), found)
    flow, low, high = found.reshape(3, *problem.shape)
    known, is_known = problem.flow, problem.given | problem.shut
    low, high = np.where(is_known & ~(problem.reading_error > 0), known, [low, high])
    flow = np.where(is_known, known, flow)
    return np.array([flow, np.minimum(low, flow), np.maximum(high, flow)])
