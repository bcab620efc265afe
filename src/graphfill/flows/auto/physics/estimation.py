"""Estimate the state of a water or a power model in every period, and plan its meters."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from graphfill.estimates import COVERAGE, FlowEstimate, SensorPlan
from graphfill.flows.auto.observations import FEWEST_TO_VALIDATE, typical
from graphfill.flows.auto.physics.calibration import Calibration, as_leak, calibrate
from graphfill.flows.auto.physics.equations import Equations
from graphfill.flows.auto.physics.errors import N_NOISE
from graphfill.flows.auto.physics.faults import Fault
from graphfill.flows.auto.physics.instruments import find_instruments
from graphfill.flows.auto.physics.linearised import Assumptions, Fit, Linearised, linearise
from graphfill.flows.auto.physics.uncertainty import Posterior, best_meters
from graphfill.flows.auto.priors import FlowPriors
from graphfill.problems import FlowProblem, SensorProblem
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.support.jit import map_threads
from graphfill.support.progress import track

USES = ("boundary", "supply", "capacity", "reading_error", "resistance", "prior", "physics")
# The covariances of the instruments with each other and with the state are held in full.
MOST_INSTRUMENTS, MOST_ENTRIES = 4000, 5e7
# Longer series share so many linearisations, each among the periods most like it.
MOST_REGIMES = 32
# A leak that does not last is reported if it is large, and so many standard deviations, since
# many periods have many chances to show one.
PLAIN_BURST = 6
SETTLING_INSTRUMENTS = 50
INTERVAL_DRAWS, DESIGN_DRAWS = 128, 600


def follows_physics(problem: FlowProblem, priors: FlowPriors) -> bool:
    """Whether the problem has a solved model that applies to it, and is not too large."""
    if problem.physics is None or problem.prior is None or problem.supply is None:
        return False
    applies = problem.prior.any() and not (problem.nonnegative or problem.readings.is_sum.any())
    return bool(applies and priors.has("physics") and not _is_too_large(problem))


def _is_too_large(problem: FlowProblem) -> bool:
    count, physics = problem.measured.sum(), problem.physics
    if physics is not None and physics.gauged is not None:
        count += np.sum(~np.isnan(np.atleast_2d(physics.gauged)).all(axis=0))
    size = problem.graph.n_edges + problem.graph.n_nodes
    return bool(count > MOST_INSTRUMENTS or count * size > MOST_ENTRIES)


class _Regime(NamedTuple):
    """Periods that share the linearisation of the one in their `middle`."""

    middle: int
    periods: Ints


class _Corrected(NamedTuple):
    """A row per period, in the equations' units.

    Attributes:
        held_out: For each instrument, as is `is_gross`.
        is_broken: For each equation.
        bursts: Large leaks, each with its period.
    """

    flow: Floats
    variance: Floats
    held_out: Floats
    is_gross: Mask
    is_broken: Mask
    bursts: list[tuple[Fault, int]]


def estimate_state(problem: FlowProblem, priors: FlowPriors) -> FlowEstimate:
    """A period without a reading gets the model's flows, with the faults that last."""
    calibration = _calibrated(problem, priors)
    equations, instruments = calibration.assumed.equations, calibration.assumed.instruments
    found = _correct_each_period(calibration)
    # More instruments settle the errors' scales, but errors keep their heavy tails.
    df = priors.sound_df * (1 + min(instruments.reads.size / SETTLING_INSTRUMENTS, 1.0))
    margin = stdtrit(df, (1 + COVERAGE) / 2) * np.sqrt(found.variance)
    ends = np.array([found.flow, found.flow - margin, found.flow + margin])
    switched_in = found.is_broken[:, equations.edges] & equations.physics.switchable
    switched_in[:, calibration.outages] = True
    is_switched = switched_in.any(axis=0)
    flow, low, high = _as_given(problem, equations.flow_unit * ends, problem.shut & ~is_switched)
    held_out, error, suspects = _validation(problem, calibration.assumed, found)

    leaks = calibration.leaks
    if found.bursts and not leaks:
        worst, period = max(found.bursts, key=lambda burst: -burst[0].size / burst[0].error)
        leaks = [as_leak(worst, equations, period if problem.n_periods > 1 else None)]
    bad_gauges = instruments.reads[instruments.is_gauge & found.is_gross.any(axis=0)]
    return FlowEstimate(
        flow=flow,
        low=low,
        high=high,
        held_out=held_out,
        cross_validated_error=error,
        suspects=suspects,
        uses=USES,
        leaks=tuple(leaks),
        suspect_gauges=bad_gauges - equations.n_edges,
        switched=np.flatnonzero(is_switched),
        switched_in=switched_in[:, is_switched],
    )


def _correct_each_period(calibration: Calibration) -> _Corrected:
    assumed, equations = calibration.assumed, calibration.assumed.equations
    flow, variance = np.empty((2, equations.n_periods, equations.n_edges))
    held_out = np.full(assumed.trusted.shape, np.nan)
    is_gross = ~np.isnan(assumed.instruments.value) & ~assumed.trusted
    is_broken = np.zeros((equations.n_periods, equations.size), bool)

    surprises, bursts = np.full(equations.n_periods, np.inf), dict[int, list[Fault]]()
    is_distrusted = is_gross.copy()

    def correct(regime: _Regime) -> None:
        middle, periods = regime
        model = linearise(assumed, middle, calibration.models.get(middle))
        posterior = _best_read(model, periods, INTERVAL_DRAWS)
        for period, roughly in zip(periods.tolist(), model.expected(periods), strict=True):
            expected, fit = model.careful_fit(period, roughly)
            if (count := model.n_surprises(fit)) >= surprises[period] and period != middle:
                continue
            surprises[period] = count
            change, variance[period] = posterior.given(fit)
            flow[period] = expected[equations.edges] + change
            held_out[period] = _held_out(assumed, period, flow[period], fit)
            is_gross[period], is_broken[period] = is_distrusted[period], False
            is_gross[period, fit.gross] = is_broken[period, fit.broken] = True
            bursts[period] = [fault for fault in fit.breaches if _is_burst(fault, assumed)]

    def correct_and_check(regime: _Regime) -> None:
        """A burst in another period than the middle may be only the linearisation's error."""
        correct(regime)
        doubtful = np.array(
            [p for p in regime.periods.tolist() if bursts[p] and p != regime.middle]
        )
        if doubtful.size:
            correct(_Regime(int(doubtful[surprises[doubtful].argmax()]), doubtful))

    # Each regime holds its own covariances, so only small ones are corrected side by side.
    regimes = list(_regimes(assumed))
    at_once = max(
        int(MOST_ENTRIES / (assumed.instruments.reads.size + INTERVAL_DRAWS) / equations.size), 1
    )
    for start in track(range(0, len(regimes), at_once), "Correcting the model"):
        map_threads(correct_and_check, regimes[start : start + at_once])
    # Where devices have switched, flow through an unmetered one may pass for a burst.
    steady = np.flatnonzero(~is_broken[:, equations.edges].any(axis=1)).tolist()
    plain = [(fault, period) for period in steady for fault in bursts[period]]
    return _Corrected(flow, variance, held_out, is_gross, is_broken, plain)


def _validation(
    problem: FlowProblem, assumed: Assumptions, found: _Corrected
) -> tuple[Floats, float, Ints]:
    """What the other sites predict of each reading, how far off that is, and the suspects."""
    readings = problem.readings
    at = readings.period, assumed.instruments.column
    held_out, error = assumed.equations.flow_unit * found.held_out[at], np.nan
    miss, suspects = np.abs(held_out - readings.value), np.flatnonzero(found.is_gross[at])
    # Only its own meter can tell that a device has switched.
    sound = ~found.is_gross[at] & ~found.is_broken[readings.period, readings.edge]
    if np.unique(readings.site).size >= FEWEST_TO_VALIDATE and readings.value[sound].any():
        error = typical(miss[sound]) / typical(readings.value[sound])
    return held_out, error, suspects[np.argsort(-miss[suspects], kind="stable")]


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


def _is_burst(fault: Fault, assumed: Assumptions) -> bool:
    usual = assumed.priors.physics.leak_size * assumed.equations.total_demand
    return -fault.size > max(PLAIN_BURST * fault.error, usual)


def _calibrated(problem: FlowProblem, priors: FlowPriors) -> Calibration:
    equations, timeline = Equations(problem), problem.timeline
    assumed = Assumptions.at_first(equations, find_instruments(problem, equations), priors)
    elapsed = np.arange(problem.n_periods) if timeline is None else timeline.elapsed
    return calibrate(assumed, np.argsort(elapsed, kind="stable"))


def _regimes(assumed: Assumptions) -> Iterator[_Regime]:
    """Cover the periods by Gonzalez's farthest points, in the model's flows and in the readings."""
    equations = assumed.equations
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
    for each in np.unique(centre):
        periods = np.flatnonzero(centre == each)
        members = features[periods]
        middle = periods[((members - members.mean(axis=0)) ** 2).sum(axis=1).argmin()]
        yield _Regime(int(middle), periods)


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
    precision = fit.precision - fit.effects @ fit.size_covariance @ fit.effects.T
    miss = fit.weights / np.maximum(np.diag(precision), 1e-9 * np.diag(fit.precision))
    for site in instruments.shared_sites:
        if (rows := instruments.site[fit.used] == site).any():
            miss[rows] = np.linalg.lstsq(precision[np.ix_(rows, rows)], fit.weights[rows])[0]
    predicted[fit.used] = instruments.value[period, fit.used] - miss
    return predicted


def _as_given(problem: FlowProblem, found: Floats, shut: Mask) -> Floats:
    """The flows and their intervals' ends, with no one-way edge reversed and no shut one in use."""
    assert problem.physics is not None
    found = np.where(problem.physics.one_way, np.maximum(found, 0.0), found)
    flow, low, high = found.reshape(3, *problem.shape)
    flow, low, high = np.where(shut, 0.0, [flow, low, high])
    return np.array([flow, np.minimum(low, flow), np.maximum(high, flow)])
