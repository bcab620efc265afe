"""Fill the gaps of each meter's series, and spread the whole series over the other edges."""

from dataclasses import replace
from functools import partial

import numpy as np

from graphfill.estimates import FlowEstimate
from graphfill.flows.auto.physics.estimation import estimate_state, follows_physics
from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.auto.series.gaps import Filled, fill_gaps
from graphfill.flows.auto.series.meters import Meters, tabulate
from graphfill.flows.auto.series.spreading import spread
from graphfill.flows.auto.series.supplies import with_learnt_supplies
from graphfill.flows.auto.snapshot import impute_snapshot
from graphfill.flows.periods import each_period
from graphfill.problems import FlowProblem
from graphfill.support.arrays import Ints, Mask

# So few periods show too little of a meter's habits. The network must check each of them.
FEW_PERIODS = 8


def impute_each_period(problem: FlowProblem, priors: FlowPriors) -> FlowEstimate:
    """From that period's readings alone, though all periods of a series judge the supplies."""
    if follows_physics(problem, priors):
        return estimate_state(problem, priors)
    method = _impute_periods if priors.has("series") else each_period(_impute_periods)
    return method(problem, priors)


def _impute_periods(problem: FlowProblem, priors: FlowPriors) -> FlowEstimate:
    method = partial(each_period(impute_snapshot), priors=priors)
    return with_learnt_supplies(method, problem, priors)


def impute_series(problem: FlowProblem, priors: FlowPriors) -> FlowEstimate:
    has_physics, meters = follows_physics(problem, priors), tabulate(problem)
    informed = _informed(problem) | has_physics
    if problem.n_periods <= FEW_PERIODS:
        found = impute_each_period(problem, priors)
        if has_physics or meters.series.read[informed[meters.periods]].all():
            return found
        assert found.suspects is not None
        gross = meters.cells_of(found.suspects)
        if not (sound := meters.series.without(gross)).read.any():
            return found
        filled = fill_gaps(problem, replace(meters, series=sound), priors)
        filled = replace(filled, faulty=filled.faulty | gross)
    else:
        filled = fill_gaps(problem, meters, priors, modelled=has_physics)

    if has_physics:
        found = _by_physics(problem, meters, filled, informed, priors)
    else:
        noise = np.where(filled.estimated, filled.sd**2, meters.series.noise)
        whole = replace(meters, series=replace(meters.series, values=filled.flow, noise=noise))
        method = partial(spread, meters=meters, filled=filled, priors=priors)
        found = with_learnt_supplies(method, problem, priors, whole)
    return _finished(problem, meters, filled, informed, found)


def _informed(problem: FlowProblem) -> Mask:
    """The periods that have a reading, a time, or supplies of their own."""
    informed = np.bincount(problem.readings.period, minlength=problem.n_periods) > 0
    if problem.timeline is not None:
        informed |= ~np.isnan(problem.timeline.elapsed)
    if problem.supply is not None and problem.supply.ndim == 2:
        informed |= ~np.isnan(problem.supply).all(axis=1)
    return informed


def _by_physics(
    problem: FlowProblem, meters: Meters, filled: Filled, informed: Mask, priors: FlowPriors
) -> FlowEstimate:
    """Each filled gap counts as a reading with an error."""
    sound = np.flatnonzero(~filled.faulty[meters.cells])
    row, meter = cells = np.nonzero(filled.estimated & informed[meters.periods, None])
    error = filled.sd[cells]
    fills = replace(
        meters.first[meter], value=filled.flow[cells], error=error, period=meters.periods[row]
    )
    found = estimate_state(problem.reading(problem.readings[sound] + fills), priors)
    assert found.held_out is not None
    assert found.suspects is not None
    held_out = filled.flow[meters.cells]
    held_out[sound] = found.held_out[: sound.size]
    return replace(
        found, held_out=held_out, suspects=sound[found.suspects[found.suspects < sound.size]]
    )


def _finished(
    problem: FlowProblem, meters: Meters, filled: Filled, informed: Mask, found: FlowEstimate
) -> FlowEstimate:
    assert found.held_out is not None
    for table in found.flow, found.low, found.high:
        assert table is not None
        table[~informed] = np.nan
    is_faulty = filled.faulty[meters.cells]
    held_out = np.where(is_faulty, filled.flow[meters.cells], found.held_out)
    suspects: Ints = np.union1d(np.flatnonzero(is_faulty), np.asarray(found.suspects))
    miss = np.abs(held_out - problem.readings.value)[suspects]
    gap_error = filled.error if filled.estimated.any() else np.nan
    only_gaps = (problem.measured | problem.shut).all() and not np.isnan(gap_error)
    return replace(
        found,
        held_out=held_out,
        suspects=suspects[np.argsort(-miss, kind="stable")],
        cross_validated_error=gap_error if only_gaps else found.cross_validated_error,
        gap_error=gap_error,
    )
