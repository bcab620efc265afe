"""Let a method that knows of one time only take a problem with several periods."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec

import numpy as np

from graphfill.estimates import FlowEstimate
from graphfill.problems import FlowProblem
from graphfill.support.arrays import Floats, Ints
from graphfill.support.progress import track

Parameters = ParamSpec("Parameters")


def each_period(
    method: Callable[Concatenate[FlowProblem, Parameters], FlowEstimate],
) -> Callable[Concatenate[FlowProblem, Parameters], FlowEstimate]:
    """Impute each period on its own. One without a reading stays unknown."""

    @wraps(method)
    def impute(
        problem: FlowProblem, /, *args: Parameters.args, **kwargs: Parameters.kwargs
    ) -> FlowEstimate:
        if problem.n_periods == 1:
            return method(problem, *args, **kwargs)
        parts = {
            period: (numbers, method(own, *args, **kwargs))
            for period, (numbers, own) in enumerate(track(list(problem.periods()), "period"))
            if numbers.size
        }
        return _joined(problem, parts)

    return impute


def _joined(problem: FlowProblem, parts: dict[int, tuple[Ints, FlowEstimate]]) -> FlowEstimate:
    estimates = [estimate for _, estimate in parts.values()]
    if not estimates:
        return FlowEstimate(np.full(problem.shape, np.nan))

    def rows(name: str) -> Floats:
        full = np.full(problem.shape, np.nan)
        for period, (_, estimate) in parts.items():
            full[period] = getattr(estimate, name)
        return full

    first, held_out, suspects = estimates[0], np.full(len(problem.readings), np.nan), []
    for numbers, estimate in parts.values():
        held_out[numbers] = estimate.held_out
        if estimate.suspects is not None:
            suspects.append(numbers[estimate.suspects])
    errors = np.array([estimate.cross_validated_error for estimate in estimates])
    return FlowEstimate(
        flow=rows("flow"),
        low=None if first.low is None else rows("low"),
        high=None if first.high is None else rows("high"),
        held_out=None if first.held_out is None else held_out,
        cross_validated_error=np.nan if np.isnan(errors).all() else float(np.nanmean(errors)),
        suspects=np.concatenate(suspects) if suspects else None,
        unrepresented=None if first.unrepresented is None else rows("unrepresented"),
        importance={
            name: sum(each.importance.get(name, 0.0) for each in estimates) / len(estimates)
            for estimate in estimates
            for name in estimate.importance
        },
        uses=first.uses,
        notes=first.notes,
    )
