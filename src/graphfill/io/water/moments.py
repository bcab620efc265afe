"""Give a water network its model's solution at the time of each period."""

from dataclasses import replace
from typing import Any

import numpy as np

from graphfill.io.network import Network
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.units import litres_per_second
from graphfill.io.water.engine import EngineError, Run
from graphfill.io.water.model import WaterModel
from graphfill.problems import FlowProblem
from graphfill.support.arrays import Floats, Ints
from graphfill.support.wording import counted
from graphfill.timeline import DAY, HOUR, WEEK

# A longer series of readings repeats the simulation, unless the model's own duration is longer.
_LONGEST_RUN = 2 * WEEK
# In metres, and in L/s: what the engine leaves of its own rounding in a network that is still.
_ABSURD_HEAD, _STILL = 1e5, 2e-3
_MOST_CANDIDATES = 200
# Readings without a time are of the model's start, unless another moment fits this much better.
_BETTER_FIT = 1.5


def with_water_model(network: Network, options: ReadOptions) -> Network:
    """Supplies that a node table states replace the model's, and so does a `prior_column`."""
    model, problem = network.water_model, network.problem
    assert model is not None
    seconds = since_start(model, problem, options.hour)
    ours, theirs = litres_per_second(model.unit), litres_per_second(network.unit or "")
    factor = ours / theirs if ours and theirs else 1.0
    try:
        facts, notes = _solved(network, model, seconds, factor)
    except EngineError as error:
        facts, notes = _unsolved(network, model, seconds, factor, str(error))
    if options.hour is not None:
        notes.append(f"The model is taken at hour {options.hour:g} on its clock.")
    elif not np.isnan(seconds).all():
        notes.append("The model is taken at each period's time.")

    if problem.supply is not None:
        for name in ("supply", "supply_error"):
            facts[name] = np.where(np.isnan(problem.supply), facts[name], getattr(problem, name))
    if problem.prior is not None:
        facts |= {"prior": problem.prior, "physics": None}
    if problem.n_periods == 1:
        physics = facts.pop("physics", None)
        facts = {name: np.atleast_2d(rows)[0] for name, rows in facts.items()}
        facts["physics"] = physics and physics.at_one_time(lambda rows: rows[0])
    return replace(network, water_model=None).knowing(**facts).noting(*notes)


def since_start(model: WaterModel, problem: FlowProblem, hour: float | None) -> Floats:
    """Seconds into the simulation for each period, or NaN if it has no time of day."""
    timeline = problem.timeline
    if hour is not None:
        clock, origin = np.full(problem.n_periods, HOUR * hour), "midnight"
    elif timeline is not None and timeline.clock is not None and timeline.time_of_day:
        clock, origin = timeline.clock, timeline.origin
    else:
        return np.full(problem.n_periods, np.nan)
    if origin == "start":
        seconds = clock
    elif origin == "midnight":
        seconds = clock - model.clock + DAY * (clock < model.clock)
    else:
        seconds = clock - np.nanmin(clock) + (np.nanmin(clock) - model.clock) % DAY
    horizon = model.schedule // DAY * DAY or max(_LONGEST_RUN, model.duration // WEEK * WEEK)
    return np.where(
        (seconds < 0) | (seconds > max(horizon, model.duration)), seconds % horizon, seconds
    )


def _solved(
    network: Network, model: WaterModel, seconds: Floats, factor: float
) -> tuple[dict[str, Any], list[str]]:
    problem, untimed, notes = network.problem, np.isnan(seconds), []
    candidates = np.empty(0)
    if untimed.any():
        span = min(max(model.duration, model.demands.cycle), WEEK)
        candidates = np.arange(0, span, max(min(model.demands.step, HOUR), span / _MOST_CANDIDATES))
    run = model.run(np.append(candidates, seconds[~untimed]))
    run = run._replace(flow=factor * run.flow)
    row = candidates.size + np.cumsum(~untimed) - 1
    if untimed.any():
        flows = run.flow[: candidates.size]
        row[untimed] = _best_fitting(problem, flows)[untimed]
        if np.ptp(flows, axis=0).any():
            notes.append(_on_moments(model, candidates[row[untimed]], len(problem.readings) > 0))
    assert problem.resistance is not None
    run = Run(*(values[row] for values in run))
    if np.abs(run.flow).max() * (litres_per_second(model.unit) or 1.0) < _STILL * factor:
        raise EngineError("nothing flows in it")
    if n_unbalanced := np.count_nonzero(~run.balanced):
        notes.append(f"EPANET's solution is rough in {counted(n_unbalanced, 'period')}.")
    facts = model.facts(run, problem.graph, problem.resistance, problem.resistance_exponent, factor)
    demand = factor * np.where(np.isnan(facts["supply"]), 0.0, np.abs(run.demand))
    unserved = (np.abs(facts["supply"]) < 0.01 * demand) & (demand > 1e-3 * demand.max())
    # Where links close all around a demand, the engine still serves it, at an absurd head.
    unserved |= (demand > 0) & (np.abs(run.head - model.elevation) > _ABSURD_HEAD * model.metre)
    if demand[unserved].sum() > demand.sum() / 2:
        raise EngineError("most of its demand is cut off from every source")
    if (cut_off := unserved.any(axis=0)).any():
        notes.append(
            f"Closed links cut off {counted(cut_off.sum(), 'junction')} with a demand from every "
            f"source, such as {network.node_ids[cut_off.argmax()]!r}."
        )
    return facts, notes


def _best_fitting(problem: FlowProblem, flows: Floats) -> Ints:
    """For each period, the row of `flows` nearest to its readings, or else to the mean size."""
    readings, sizes = problem.readings, np.abs(flows)
    misses = np.abs(np.abs(readings.value) - sizes[:, readings.edge])
    misses += np.abs(readings.value - flows[:, readings.edge])
    misfit = np.array([np.bincount(readings.period, row, problem.n_periods) for row in misses])
    misfit = np.vstack([misfit[0] / _BETTER_FIT, *misfit[1:]])
    # Of moments that differ only by the engine's rounding, the first is taken.
    best = np.argmax(misfit <= misfit.min(axis=0) + 1e-4 * sizes.mean(), axis=0)
    usual = np.abs(sizes - sizes.mean(axis=0)).sum(axis=1).argmin()
    return np.where(np.isin(np.arange(problem.n_periods), readings.period), best, usual)


def _on_moments(model: WaterModel, seconds: Floats, is_read: bool) -> str:
    hours = np.unique(seconds + model.clock) / HOUR
    moment = f"hour {hours[0]:.4g}, which" if hours.size == 1 else "the hour that"
    why = "best fits the readings without a time of day" if is_read else "is its most usual"
    return f"The model is taken at {moment} {why}. Give one with {how_to_set('hour')}."


def _unsolved(
    network: Network, model: WaterModel, seconds: Floats, factor: float, why: str
) -> tuple[dict[str, Any], list[str]]:
    notes = [f"EPANET can't solve {network.name} ({why}), so only its graph and demands are used."]
    if np.isnan(seconds).any() and model.demands.cycle > model.demands.step:
        notes.append(
            "Demands are averaged over their patterns where readings have no time of day. "
            f"Give one with {how_to_set('hour')}."
        )
    times, row = np.unique(seconds, return_inverse=True)
    amounts = factor * np.array([model.demands.supply_at(time) for time in times])[row]
    assert network.problem.boundary is not None
    is_unknown = (model.nodes < 0) | network.problem.boundary
    supply, error = np.where(is_unknown, np.nan, amounts).swapaxes(0, 1)
    return {"supply": supply, "supply_error": error}, notes
