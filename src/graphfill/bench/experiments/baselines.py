"""What a practitioner would do without graphfill. None of it uses the network's structure."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from graphfill.bench.experiments.state_estimate import state_estimate
from graphfill.errors import InputError
from graphfill.estimates import FlowEstimate
from graphfill.flows.periods import each_period
from graphfill.problems import FlowProblem
from graphfill.support.arrays import Floats, Ints
from graphfill.timeline import DAY, MINUTE, Timeline


@each_period
def class_mean(problem: FlowProblem, *, attribute: str | None = None) -> FlowEstimate:
    """The mean reading of each edge's road class, or of all edges if its class has none.

    The class is the `attribute`, by default the first that is a category.
    """
    categories = [values for values in problem.attributes.values() if _is_category(values)]
    if attribute is not None and attribute not in problem.attributes:
        raise InputError(f"The dataset's `attributes` do not include {attribute!r}.")
    classes = problem.attributes[attribute] if attribute else next(iter(categories), None)
    read, flow = problem.measured, problem.flow
    estimate = np.full(flow.size, flow[read].mean())
    if classes is not None:
        _, group = np.unique(classes, return_inverse=True)
        size = np.bincount(group, read)[group]
        total = np.bincount(group, np.where(read, flow, 0))[group]
        np.divide(total, size, out=estimate, where=size > 0)
    return FlowEstimate(estimate)


@each_period
def random_forest(problem: FlowProblem, *, trees: int = 200) -> FlowEstimate:
    """Breiman's forest for regression, on the attributes and on each edge's midpoint."""
    from sklearn.ensemble import RandomForestRegressor

    columns = [
        values[:, None] == np.unique(values) if _is_category(values) else values
        for values in problem.attributes.values()
    ]
    if (points := problem.coordinates) is not None:
        columns.append((points[problem.graph.tail] + points[problem.graph.head]) / 2)
    if not columns:
        raise InputError("A forest needs attributes or coordinates.")
    features, read = np.column_stack(columns), problem.measured
    forest = RandomForestRegressor(trees, max_features=1 / 3, random_state=0)
    return FlowEstimate(forest.fit(features[read], problem.flow[read]).predict(features))


def prior_as_it_is(problem: FlowProblem) -> FlowEstimate:
    """A model's own flows, which no reading corrects."""
    if problem.prior is None:
        raise InputError("The dataset has no prior. Name its column as `prior_column`.")
    return FlowEstimate(np.broadcast_to(problem.prior, problem.shape))


def linear_interpolation(problem: FlowProblem) -> FlowEstimate:
    """A straight line through each gap in an edge's readings, and a level one at either end."""
    when, flow = _timeline(problem).elapsed, np.atleast_2d(problem.flow)
    order = problem.chronology
    for series in flow.T:
        if (read := order[~np.isnan(series + when)[order]]).size:
            series[:] = np.interp(when, when[read], series[read])
    return FlowEstimate(_or_edge_mean(flow, problem))


def time_of_day_mean(problem: FlowProblem) -> FlowEstimate:
    """Each edge's mean reading at that time of day, or its overall mean if it has none then."""
    clock = _timeline(problem).clock
    time_of_day = np.zeros(problem.n_periods) if clock is None else clock % DAY // MINUTE
    means = pd.DataFrame(np.atleast_2d(problem.flow)).groupby(time_of_day).transform("mean")
    return FlowEstimate(_or_edge_mean(means.to_numpy(), problem))


def _timeline(problem: FlowProblem) -> Timeline:
    if problem.timeline is None:
        raise InputError("The dataset's readings have no times.")
    return problem.timeline


def _or_edge_mean(flow: Floats, problem: FlowProblem) -> Floats:
    return np.where(np.isnan(flow), problem.averaged().flow, flow).reshape(problem.shape)


def _is_category(values: Floats | Ints) -> bool:
    return values.dtype.kind != "f"


FLOW_BASELINES: dict[str, Callable[[FlowProblem], FlowEstimate]] = {
    "ClassMean": class_mean,
    "Forest": random_forest,
    "Prior": prior_as_it_is,
    "StateEstimate": state_estimate,
    "Interpolation": linear_interpolation,
    "TimeOfDayMean": time_of_day_mean,
}
