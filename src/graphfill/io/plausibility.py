"""Readings that parse well but can hardly be flows: codes, running totals, and another unit."""

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.ids import spell
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions
from graphfill.io.tables import names
from graphfill.io.tables.missing import IF_NONE, IF_TRUE
from graphfill.io.units import size_of
from graphfill.problems import FlowProblem
from graphfill.support.arrays import Floats

# These are also ordinary flows, so only the rest of the input can tell.
_USUAL_CODES, _RARE_CODES = (-1, -9, -99, -99.9, -99.99), (-2, -3, -4, -5, -6, -7, -8, -88)
_ENOUGH_TO_TELL = 20
_FAR = 30
# A meter's total has grown over so many steps at least. A flow that rises so evenly is rare.
_STEPS_BEHIND = 100
_MANY_STEPS = 12
_LEAST_TOTAL = 10_000
# A model that is out of date may be this far off.
_USUAL_MISFIT = 3
_HOW_TO_STATE_UNIT = "name their unit in the header, as in flow (m3/h)"
_IF_OTHER_UNIT = f"If they are flows in another unit, {_HOW_TO_STATE_UNIT}."


def plausible(network: Network, options: ReadOptions, nonnegative: bool | None) -> Network:
    """Stop where a reading is likelier to be something else, and note where it merely may be."""
    if not len(network.problem.readings):
        return network
    if options.missing is None and network.problem.resistance is None:
        _refuse_mostly_zeros(network)
    if options.missing != () and nonnegative is None:
        network = network.noting(*_small_codes(network, options))
    if network.problem.n_periods > 1:
        network = network.noting(*_running_totals(network))
    return network if network.problem.physics is None else network.noting(*_off_scale(network))


def _small_codes(network: Network, options: ReadOptions) -> list[str]:
    """A value such as −1 is suspect if no other reading is negative."""
    problem, value = network.problem, network.problem.readings.value
    negative, positive = problem.readings[value < 0], value[value > 0]
    codes = np.unique(negative.value)
    if not 0 < codes.size <= 2 or not np.isin(codes, _USUAL_CODES + _RARE_CODES).all():
        return []
    code, is_usual = codes[0], np.isin(codes, _USUAL_CODES).all()
    is_far_below = positive.size > 0 and np.median(positive) > _FAR * -code
    if problem.resistance is None and (
        problem.looks_like_counts
        or names.is_count(network.flow_name)
        or network.directions is not None
        or options.two_way
    ):
        is_code = is_usual or is_far_below or names.is_daily_traffic(network.flow_name)
    elif not is_usual:
        return []
    elif problem.physics is not None:
        assert problem.prior is not None
        modelled = np.atleast_2d(problem.prior)[:, negative.edge]
        is_code = modelled.min() > _USUAL_MISFIT**2 * -code or -code > _modelled(problem).max() > 0
    else:
        is_code = is_far_below and (positive.size >= _ENOUGH_TO_TELL or len(negative) > 2)
    cause = (
        f"{_source(network)}: {network.describe_edge(negative.edge[0])} reads "
        f"{spell(negative.value[0])}, and no other value is negative. {IF_NONE}"
    )
    if is_code:
        raise InputError(f"{cause} If it is a flow, set nonnegative=False (--signed).")
    return [cause]


def _refuse_mostly_zeros(network: Network) -> None:
    """A layer with a row for every road often has 0 for those that nobody counted."""
    problem = network.problem
    # A sum of two directions is one reading, on the first of its links.
    n_read = np.count_nonzero(np.bincount(problem.readings.edge))
    in_use = problem.readings.edge[problem.readings.value != 0]
    n_zero = n_read - np.count_nonzero(np.bincount(in_use))
    if names.is_daily_traffic(network.flow_name):
        usual = 0.2  # An open road has some traffic in a day.
    elif problem.measured.sum() >= 0.9 * problem.graph.n_edges:
        usual = 0.5
    else:
        usual = 0.8 if names.is_count(network.flow_name) else 1.0
    if n_read > n_zero > max(usual * n_read, 5) and not (problem.readings.value < 0).any():
        raise InputError(
            f"{_source(network)}: {n_zero:,} of the {n_read:,} edges with a reading read 0. "
            f"{IF_NONE} {IF_TRUE}"
        )


def _running_totals(network: Network) -> list[str]:
    """Stop at a meter that never falls, and stands far above its own steps or the other flows."""
    problem = network.problem
    readings = problem.readings[np.argsort(problem.readings.period, kind="stable")]
    sizes = pd.Series(np.abs(readings.value))
    step, size = (
        sizes.groupby(readings.edge).diff().groupby(readings.edge),
        sizes.groupby(readings.edge),
    )
    first, last, n_steps = size.min(), size.max(), step.count()
    # A table may list the latest time first.
    rises = ((step.min() >= 0) | (step.max() <= 0)) & (last > first)
    age = (first * n_steps / (last - first)).where(rises, 0)
    is_long = rises & (n_steps >= _MANY_STEPS) & (step.median() != 0)

    if problem.physics is not None:
        is_total = (last > _FAR * _modelled(problem).max()) & (is_long | (age > _STEPS_BEHIND))
    elif names.is_running_total(network.flow_name):
        is_total = rises & (n_steps > 1)
    elif size_of(network.unit or "") or names.is_daily_traffic(network.flow_name):
        return []
    else:
        has_grown = is_long & (last > _MANY_STEPS * first)
        is_old = (first > _LEAST_TOTAL) & (age * n_steps.clip(upper=2) > 10 * _STEPS_BEHIND)
        flows = last[~rises & (last > first)]
        is_total = is_old & (flows.empty or first > _FAR * flows.max())
        is_total |= has_grown & (last > _FAR * flows.max())
    for edge in [*is_total.index[is_total], *is_long.index[is_long]][:1]:
        cause = (
            f"{_source(network)}: {network.describe_edge(edge)} goes from {spell(first[edge])} to "
            f"{spell(last[edge])} and never back, as a meter's running total does. A flow is the "
            "difference between two such readings, divided by their time apart."
        )
        if is_total.any():
            raise InputError(f"{cause} If these are flows, {_HOW_TO_STATE_UNIT}.")
        return [cause]
    return []


def _off_scale(network: Network) -> list[str]:
    """Question readings that are many times a model's own flows, or a small part of them."""
    readings, modelled = network.problem.readings, _modelled(network.problem)
    expected, size = modelled[readings.period, readings.edge], np.abs(readings.value)
    if not (telling := (expected > 0.01 * modelled.max()) & (size > 0)).any():
        return []
    ratios = np.sort(size[telling] / expected[telling])
    # Of two middle values, take the one nearer to 1: a single bad meter is no change of unit.
    ratio = np.clip(1, ratios[(ratios.size - 1) // 2], ratios[ratios.size // 2])
    if 1 / _USUAL_MISFIT <= ratio <= _USUAL_MISFIT:
        return []
    cause = (
        f"{_source(network)}: the readings are about {float(f'{ratio:.2g}'):,g} times the flows "
        f"that {network.name} itself gives, in {network.unit}."
    )
    if size_of(network.readings_unit or "") and ratio < _FAR**2:
        return [f"{cause} Check their unit."]
    # A pump that runs, or a valve that is shut, against the model can explain a single meter.
    is_too_large = ratio > _FAR and size.max() > _USUAL_MISFIT * modelled.max()
    is_too_small = ratios[-1] < 0.1 / _FAR and np.unique(readings.edge[telling]).size > 1
    if is_too_large or is_too_small:
        raise InputError(f"{cause} A meter's running total is no flow. {_IF_OTHER_UNIT}")
    return [f"{cause} {_IF_OTHER_UNIT}"]


def _modelled(problem: FlowProblem) -> Floats:
    """The size of the model's own flows, with a row per period."""
    assert problem.prior is not None
    sizes = np.abs(np.nan_to_num(problem.prior))
    return np.broadcast_to(sizes, (problem.n_periods, problem.graph.n_edges))


def _source(network: Network) -> str:
    return network.readings_name or network.name
