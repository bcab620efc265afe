"""Every method for flows, by name, and the one way in which all front ends call them.

To add a method, write a function from a problem to an estimate, and give it a line in a dict.
"""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from graphfill.errors import InputError
from graphfill.estimates import FlowEstimate, SensorPlan
from graphfill.flows import papers
from graphfill.flows.auto import imputation, sensors
from graphfill.flows.periods import each_period
from graphfill.problems import FlowProblem, SensorProblem
from graphfill.support.arrays import Floats

IMPUTERS: dict[str, Callable[[FlowProblem], FlowEstimate]] = {
    "Auto": imputation.impute,
    "FlowSSL": papers.flow_ssl,
    "LineGraph": papers.line_graph,
    "ZeroFill": papers.zero_fill,
}

SENSOR_CHOOSERS: dict[str, Callable[[SensorProblem, Generator], SensorPlan]] = {
    "Auto": sensors.plan_sensors,
    "Adaptive": sensors.adaptive,
    "RRQR": papers.rrqr,
    "RB": papers.recursive_bisection,
    "Random": papers.random_edges,
}


def impute(method: Callable[..., Any], problem: FlowProblem) -> FlowEstimate:
    """Run `method(problem)`, or `method(graph, flow)` on each period. Readings stay as given."""

    def on_arrays(period: FlowProblem) -> FlowEstimate:
        flow = method(period.graph, period.flow, **_asked_for(method, knowledge=period))
        return _checked(flow, period)

    found = method(problem) if _takes_a_problem(method) else each_period(on_arrays)(problem)
    estimate = _checked(found, problem)
    # Adding 0 turns −0.0 into 0.0.
    return replace(estimate, flow=np.where(problem.given, problem.flow, estimate.flow + 0.0))


def choose_sensors(
    method: Callable[..., Any], problem: SensorProblem, rng: Generator
) -> SensorPlan:
    """Run `method(problem, rng)`, or `method(graph, budget, rng)`."""
    candidates, count = problem.candidates, problem.budget
    if _takes_a_problem(method):
        found = method(problem, rng)
    else:
        offers = {
            "allowed": candidates.copy(),
            "read": problem.read,
            "knowledge": problem.flows.averaged(),
        }
        asked = _asked_for(method, **offers)
        if "allowed" not in asked:  # It must rank enough edges to spare those that are not.
            count += int(np.count_nonzero(~candidates))
        found = method(problem.flows.graph, count, rng, **asked)
    plan = found if isinstance(found, SensorPlan) else SensorPlan(found)
    edges = np.asarray(plan.edges)
    if edges.ndim != 1 or np.intersect1d(edges, np.arange(candidates.size)).size != count:
        raise InputError(f"The method must return {count} different edge numbers.")
    edges = edges.astype(np.int64)
    if candidates[edges].sum() < problem.budget:
        raise InputError("The method must choose among the edges that are allowed.")
    return replace(plan, edges=edges[candidates[edges]][: problem.budget])


def _takes_a_problem(method: Callable[..., Any]) -> bool:
    names = list(inspect.signature(method).parameters)
    return names[:1] == ["problem"] or (len(names) == 1 and names != ["args"])


def _asked_for(method: Callable[..., Any], **offers: Any) -> dict[str, Any]:
    """A function on arrays gets what its parameters name."""
    return {name: offers[name] for name in inspect.signature(method).parameters if name in offers}


def _checked(found: Any, problem: FlowProblem) -> FlowEstimate:
    estimate = found if isinstance(found, FlowEstimate) else FlowEstimate(found)

    def as_flows(values: Any) -> Floats:
        if np.shape(values) != problem.shape:
            each = " in each period" * (problem.n_periods > 1)
            raise InputError(
                f"The method must return {problem.graph.n_edges} flows{each}, one per edge."
            )
        return np.asarray(values, float)

    if (estimate.low is None) != (estimate.high is None):
        raise InputError("The method must return both low and high, or neither.")
    if estimate.low is not None:
        low, high = as_flows(estimate.low), as_flows(estimate.high)
        if (low > high).any():
            raise InputError("The method returned an interval whose low is above its high.")
        estimate = replace(estimate, low=low, high=high)
    if estimate.suspects is not None:
        estimate = replace(estimate, suspects=np.asarray(estimate.suspects, np.int64))
    return replace(estimate, flow=as_flows(estimate.flow))
