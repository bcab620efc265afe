"""What to expect of each link before conservation spreads the readings: its flow and its size."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from graphfill.flows.auto.gaussian import solver_for
from graphfill.flows.auto.layout import Layout
from graphfill.flows.auto.structure import standardised
from graphfill.flows.incidence import divergence, gradient
from graphfill.problems import FlowProblem
from graphfill.support.arrays import Floats, Ints, Mask

# A node's leak variance, over that of its links, when it conserves flow and when it is open.
TIGHT, OPEN = 1e-9, 1e3
# Prior slopes of a one-way edge's log count. It takes many counts to move them.
COUNT_SLOPES = {"routes": 0.15, "currents": 0.15, "centrality": 0.15, "capacity": 0.4}
COUNT_PRECISION = 40.0
COUNT_ROUNDS = 12
# How far the level of all counts together may be off.
LEVEL_ERROR = 0.3
HYDRAULIC_ROUNDS = 8
WIDEST_RATIO = 1e3
# How far one direction's count is from half of the road's, over its size.
ROUGH_SPLIT = 0.4
# Flows are taken as at least this share of their mean, where they set a conductance or a size.
TRICKLE = 0.05


@dataclass(frozen=True)
class Expectation:
    """Flows are in multiples of `unit`, which makes a typical one about 1, or is 0 if all are.

    Attributes:
        readings: Per link; NaN where unread.
        noise: The variance of each reading's stated error; ∞ where unread.
        summed: Pairs of links, shape (2, n_pairs), whose readings are each half of one count.
        lowest: The least flow that each link can carry.
        highest: The most.
        boundary: Nodes that the user has declared open.
        supply_error: Per node; NaN where the supply is not stated.
        mean: A flow that meets the stated supplies, and is conserved at other inner nodes.
        trends: Rows of such flows, of which unknown multiples ~ N(0, 1) add to `mean`.
        size: How far each link's flow may stray from the mean, up to a common factor.
    """

    unit: float
    one_way: bool
    readings: Floats
    noise: Floats
    summed: Ints
    lowest: Floats
    highest: Floats
    boundary: Mask
    supply_error: Floats
    mean: Floats
    trends: Floats
    size: Floats

    @property
    def read(self) -> Mask:
        return np.isfinite(self.noise)

    @property
    def is_half(self) -> Mask:
        return np.isin(np.arange(self.noise.size), self.summed)


def expect(layout: Layout, flow: Floats, problem: FlowProblem) -> Expectation:
    readings, supply = layout.on_links(flow), layout.on_nodes(problem.supply)
    reading_error = layout.on_links(problem.reading_error, 0.0)
    supply_error = np.where(np.isnan(supply), np.nan, layout.on_nodes(problem.supply_error, 0.0))
    typical = max(map(_typical, (readings, supply)))
    typical = typical or max(map(_typical, (reading_error, supply_error)))
    capacity = layout.on_links(problem.capacity, np.inf)
    if np.sum(np.abs(readings) > capacity) > np.sum(np.abs(readings) <= capacity):
        capacity[:] = np.inf
    for values in readings, supply, reading_error, supply_error, capacity:
        values /= typical or 1.0

    boundary = (layout.on_nodes(problem.boundary, 0.0) > 0) & np.isnan(supply)
    is_open = (boundary | (layout.degree == 1)) & np.isnan(supply)
    # Where supplies don't add up and no node is open, the least certain give way.
    doubt = np.nan_to_num(supply_error / (_typical(supply_error) or 1.0)) ** 2
    openness = np.where(is_open, OPEN, TIGHT + 1e-6 * doubt)
    supply = np.nan_to_num(supply)
    carry = partial(_carry, layout, openness)

    mean: Floats = np.zeros(readings.size)
    trends: list[Floats] = []
    if problem.nonnegative:
        size = _expected_counts(layout, readings, capacity)
        counts = np.where(layout.is_difference, 0.0, size)
        mean = counts + carry(size**2, -divergence(layout.links, counts))
        trends.append(LEVEL_ERROR * mean)
    elif problem.resistance is not None:
        size = np.sqrt(_conductance(layout, problem, openness, supply))
    else:
        size = np.sqrt(_relative(capacity))
    if supply.any():
        mean = mean + carry(size**2, supply)
        # Demands rise and fall together, with the hour and the weather.
        trends.append(carry(size**2, np.sign(supply) * np.nan_to_num(supply_error)))
        # Errors grow with the flow. Variances of parallel pipes stay in the ratio of their flows.
        size = size**0.25 * _magnitude(mean) ** 0.375

    noise = np.where(np.isnan(readings), np.inf, reading_error**2)
    summed, lowest = _summed_links(layout, problem, readings), -capacity
    if problem.nonnegative:
        lowest = np.where(layout.is_difference, -np.inf, 0.0)
        capacity[summed] = np.minimum(capacity[summed], 2 * readings[summed])
    if not layout.exact:
        # With no field for the split, one half is read roughly and stands for both.
        noise[summed[0]] += (ROUGH_SPLIT * size[summed[0]]) ** 2
        noise[summed[1]] = np.inf
    return Expectation(
        unit=typical,
        one_way=problem.nonnegative,
        readings=readings,
        noise=noise,
        summed=summed,
        lowest=lowest,
        highest=capacity,
        boundary=boundary,
        supply_error=supply_error,
        mean=mean,
        trends=np.reshape(trends, (-1, readings.size)),
        size=size,
    )


def _summed_links(layout: Layout, problem: FlowProblem, readings: Floats) -> Ints:
    sums = problem.readings[problem.readings.is_sum]
    pairs = np.column_stack([sums.edge, sums.opposite])
    links = np.searchsorted(layout.edges, pairs[np.isin(pairs, layout.edges).all(axis=1)].T)
    links = links[:, ~np.isnan(readings[links]).any(axis=0)]
    return np.take_along_axis(links, np.argsort(layout.rank[links], axis=0), axis=0)


def _typical(values: Floats) -> float:
    """The root mean square of the known values, safe from overflow; 0 if there are none."""
    known = np.abs(values[~np.isnan(values)])
    largest = known.max(initial=0.0)
    return float(largest and largest * np.sqrt(np.mean((known / largest) ** 2)))


def _relative(values: Floats) -> Floats:
    """`values` over their median, within bounds; 1 where unknown or unlimited."""
    usable = np.isfinite(values) & (values > 0)
    ratio = values / (np.median(values[usable]) if usable.any() else 1.0)
    return np.where(np.isfinite(ratio), np.clip(ratio, 1 / WIDEST_RATIO, WIDEST_RATIO), 1.0)


def _magnitude(flow: Floats) -> Floats:
    return np.abs(flow) / (np.abs(flow).mean() or 1.0) + TRICKLE


def _carry(layout: Layout, openness: Floats, conductance: Floats, supply: Floats) -> Floats:
    """The flow of least energy that takes `supply` to the open nodes."""
    links = layout.links
    leak = openness * layout.around(conductance)
    solver = solver_for(links, conductance, leak, exact=layout.exact)
    return conductance * gradient(links, solver.solve(supply))


def _conductance(layout: Layout, problem: FlowProblem, openness: Floats, supply: Floats) -> Floats:
    """Flow per unit of head lost, at the flows that the expected demands cause."""
    resistance, exponent = layout.on_links(problem.resistance, 0.0), problem.resistance_exponent
    # Pumps and valves state no resistance. They count as the widest of pipes.
    least = resistance[resistance > 0].min(initial=np.inf)
    conductance = at_equal_loss = _relative(np.maximum(resistance, least) ** (-1 / exponent))
    for _ in range(HYDRAULIC_ROUNDS if exponent != 1 and supply.any() else 0):
        flow = _magnitude(_carry(layout, openness, conductance, supply))
        implied = _relative(at_equal_loss**exponent / flow ** (exponent - 1))
        conductance = np.sqrt(conductance * implied)  # Undamped, the iteration oscillates.
    return conductance


def _expected_counts(layout: Layout, readings: Floats, capacity: Floats) -> Floats:
    """A ridge Poisson regression of the counts on the structure."""
    ends = np.stack([layout.ends.tail, layout.ends.head])
    columns = layout.features | {
        "two_way": standardised(1.0 * (layout.road >= 0)),
        "spur": standardised(1.0 * (layout.degree[ends] == 1).any(axis=0)),
        "capacity": standardised(layout.extended(np.log(_relative(capacity[: layout.edges.size])))),
    }
    features = np.stack([np.ones(readings.size), *columns.values()])
    centre = np.array([-0.5, *(COUNT_SLOPES.get(name, 0.0) for name in columns)])
    precision = np.array([0.01, *(COUNT_PRECISION for _ in columns)])
    read = ~np.isnan(readings)
    known, counts = features[:, read], np.maximum(readings[read], 0.0)
    slopes = centre.copy()
    for _ in range(COUNT_ROUNDS):
        fitted = np.exp(slopes @ known)
        score = known @ (counts - fitted) - precision * (slopes - centre)
        step = np.linalg.solve((known * fitted) @ known.T + np.diag(precision), score)
        slopes += step / max(1.0, np.abs(step).max())
    return np.clip(np.exp(slopes @ features), 0.01, 100.0)
