"""Sum a series up as multiples of one typical period, and what deviates from those."""

from dataclasses import dataclass, replace

import numpy as np

from graphfill.flows.auto.layout import Layout
from graphfill.flows.auto.models import Candidates
from graphfill.flows.auto.observations import RESOLUTION, Observations, typical
from graphfill.flows.auto.series.meters import Meters
from graphfill.flows.auto.tuning import Tuner, unread
from graphfill.problems import UNKNOWN, FlowProblem
from graphfill.support.arrays import Floats, Mask

POWER_ITERATIONS = 12
ROWS_TO_COMPARE, COMPONENTS = 128, 3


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

    def on_links(self, layout: Layout, per_meter: Floats) -> Floats:
        """Move rows of values from the meters to the links that they read. The others get 0."""
        link, factor = layout.links_read(self.problem.readings)
        values = np.zeros((len(per_meter), layout.links.n_edges + 1))  # The last serves `NO_EDGE`.
        values[:, link] = per_meter / factor
        return values[:, :-1]

    def deviations(self, layout: Layout, rows: slice) -> tuple[Floats, Floats]:
        """Those of the read links, and of the supplies at the layout's nodes."""
        nodes, usual = layout.chains.nodes, self.problem.supply
        supply = self.supply[rows][:, nodes]
        if usual is not None:
            supply = supply - self.multiple[rows, None] * np.nan_to_num(usual[nodes])
        return self.on_links(layout, self.deviation[rows]), supply

    def as_one_reading(
        self, candidates: Candidates, observed: Observations, sound: Mask
    ) -> tuple[Candidates, Observations]:
        """The deviations as a problem of one time, to which a model can be tuned.

        Its readings are the sum of their leading principal components, less what changing supplies
        explain. They are about a mean of 0, and no gross error is sought among them.
        """
        layout, expected = candidates.layout, candidates.flow
        rows = slice(None, None, 1 + len(self.deviation) // ROWS_TO_COMPARE)
        deviation, supply = self.deviations(layout, rows)
        if supply.any():
            untuned = Tuner(candidates, candidates.flexible(), observed)
            untuned.gaussian.condition(unread(untuned.variances()))
            deviation = deviation - untuned.gaussian.spread(0 * deviation, supply)[0]
        leading = np.linalg.svd(deviation[:, sound], full_matrices=False)[0][:, :COMPONENTS]
        weights = (leading * np.sign(np.sum(leading**3, axis=0))).sum(axis=1) / len(leading) ** 0.5
        value = np.where(np.isnan(observed.value) | (observed.read & ~sound), np.nan, 0.0)
        value[sound] = weights @ deviation[:, sound]
        unit = max(typical(value), RESOLUTION * observed.unit)

        ratio, nothing = observed.unit / unit, 0 * expected.mean
        expected = replace(
            expected,
            mean=nothing,
            trends=expected.trends[:0],
            imbalance=nothing,
            supply_error=ratio * expected.supply_error,
        )
        priors = replace(candidates.priors, without=candidates.priors.without | {"gross_errors"})
        noise = np.where(np.isnan(value), np.inf, ratio**2 * observed.noise)
        site = np.where(sound, observed.site, UNKNOWN)
        observed = Observations(unit, value / unit, noise, site, observed.original, nothing)
        return Candidates(layout, expected, priors), observed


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
    supply: Floats = np.zeros((1, problem.graph.n_nodes))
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
