"""Auto: estimate the unmeasured flows, say how sure that is, and find readings that don't fit."""

from dataclasses import replace

import numpy as np

from graphfill.estimates import FlowEstimate
from graphfill.flows.auto.priors import DEFAULT_PRIORS, FlowPriors
from graphfill.flows.auto.series.imputation import impute_each_period, impute_series
from graphfill.problems import FlowProblem


def impute(problem: FlowProblem, *, priors: FlowPriors = DEFAULT_PRIORS) -> FlowEstimate:
    is_series = problem.n_periods > 1 and len(problem.readings) and priors.has("series")
    found = (impute_series if is_series else impute_each_period)(problem, priors)
    if found.low is None or found.high is None:
        return found
    # A reading comes back as it was given, with an interval only if it states an error.
    flow = np.where(problem.given, problem.flow, found.flow)
    is_exact = problem.given & ~(problem.reading_error > 0)
    low, high = (np.where(is_exact, flow, end) for end in (found.low, found.high))
    return replace(found, flow=flow, low=np.minimum(low, flow), high=np.maximum(high, flow))
