"""Sum a series up as multiples of one typical period, and what deviates from those."""

from dataclasses import dataclass, replace

import numpy as np

from graphfill.flows.auto.observations import typical
from graphfill.flows.auto.series.meters import Meters
from graphfill.problems import FlowProblem
from graphfill.support.arrays import Floats

POWER_ITERATIONS = 12
ROWS_TO_COMPARE = 500


@dataclass(frozen=True, eq=False)
class Typical:
    """Tables have the meters' rows.

    Attributes:
        problem: The typical period. It has a reading for each meter, in their order.
        multiple: Of that period, in each row. Their mean square is 1.
        deviation: The rest of each meter's flow.
        supply: Each node's supply, or 0 where none is stated.
    """

    problem: FlowProblem
    multiple: Floats
    deviation: Floats
    supply: Floats

    def supply_deviation(self, rows: slice) -> Floats:
        usual = 0.0 if self.problem.supply is None else np.nan_to_num(self.problem.supply)
        return self.supply[rows] - self.multiple[rows, None] * usual

    def main_deviations(self, count: int) -> tuple[Floats, Floats]:
        """The leading principal components at the meters and at the nodes, at their usual size."""
        rows = slice(None, None, 1 + len(self.deviation) // ROWS_TO_COMPARE)
        deviation = self.deviation[rows]
        weights = (
            np.linalg.svd(deviation, full_matrices=False)[0][:, :count].T / len(deviation) ** 0.5
        )
        return weights @ deviation, weights @ self.supply_deviation(rows)


def typical_period(problem: FlowProblem, meters: Meters, flow: Floats) -> Typical:
    """The leading singular vector of `flow`. Unlike the mean, it survives flows that turn."""
    scaled = flow / (typical(flow) or 1.0)
    multiple = np.ones(len(flow)) + scaled @ scaled[np.abs(scaled).sum(axis=1).argmax()]
    for _ in range(POWER_ITERATIONS * flow.any()):
        multiple = scaled @ (multiple @ scaled)
        multiple /= typical(multiple)
    multiple *= np.sign(multiple.sum()) or 1.0
    value, series = multiple @ flow / len(flow), meters.series

    error = np.sqrt(np.where(series.read, series.noise, 0.0)).sum(axis=0) / series.read.sum(axis=0)
    error = np.where(error > 0, error, np.nan)
    readings = replace(meters.first, value=value, error=error, period=0 * meters.first.period)
    one = problem.averaged().reading(readings)
    supply = np.zeros((1, problem.graph.n_nodes))
    if problem.supply is not None:
        supply = _without_gaps(problem.supply, meters)
        usual = np.broadcast_to(supply, (len(flow), supply.shape[1])).T @ multiple / len(flow)
        one = replace(one, supply=usual)
    supply = np.broadcast_to(np.nan_to_num(supply), (len(flow), supply.shape[1]))
    return Typical(one, multiple, flow - np.outer(multiple, value), supply)


def _without_gaps(supply: Floats, meters: Meters) -> Floats:
    """In the meters' rows. A node whose supply is never stated keeps its NaN."""
    if supply.ndim == 1:
        return supply[None]
    supply, steps = supply[meters.periods], meters.series.steps
    unstated = np.isnan(supply)
    for node in np.flatnonzero(unstated.any(axis=0) & ~unstated.all(axis=0)):
        stated = ~unstated[:, node]
        supply[:, node] = np.interp(steps, steps[stated], supply[stated, node])
    return supply
