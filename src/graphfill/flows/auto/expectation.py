"""What to expect of each link before conservation spreads the readings: its flow and its size."""

from dataclasses import dataclass

import numpy as np

from graphfill.arrays import Floats, Mask
from graphfill.flows.auto.layout import Layout
from graphfill.flows.incidence import divergence, gradient, sum_at_ends
from graphfill.flows.knowledge import Knowledge
from graphfill.linalg.factor import Factor
from graphfill.linalg.solver import Solver

# A node's leak variance, over that of its links, when it conserves flow and when it is open.
TIGHT, OPEN = 1e-9, 1e3
# Prior slopes of a one-way edge's log mean, and their precision in readings.
COUNT_SLOPES = {"routes": 0.15, "currents": 0.15, "centrality": 0.15}
COUNT_PRECISION = 40.0
COUNT_ROUNDS = 12
DIFFERENCE_SIZE = 0.7
SIZE_POWER = 1.0
HYDRAULIC_ROUNDS = 8
CONDUCTANCE_POWER = 1.0


@dataclass(frozen=True)
class Expectation:
    """Flows are in multiples of `unit`, which makes a typical one about 1.

    Attributes:
        readings: Per link; NaN where unread.
        reading_error: Per link; NaN where not stated.
        boundary: Nodes that the user has declared open.
        supply_error: Per node; NaN where the supply is not stated.
        mean: A flow that meets the stated supplies, and is conserved at other inner nodes.
        trends: Rows of such flows, of which unknown multiples ~ N(0, 1) add to `mean`.
        size: How far each link's flow may stray from the mean, up to a common factor.
        level: For one-way links, the expected count.
    """

    unit: float
    readings: Floats
    reading_error: Floats
    boundary: Mask
    supply_error: Floats
    mean: Floats
    trends: Floats
    size: Floats
    level: Floats | None

    @property
    def read(self) -> Mask:
        return ~np.isnan(self.readings)


def expect(layout: Layout, flow: Floats, knowledge: Knowledge) -> Expectation:
    links = layout.links
    readings, supply = layout.on_links(flow), layout.on_nodes(knowledge.supply)
    stated = ~np.isnan(supply)
    supply_error = np.where(stated, layout.on_nodes(knowledge.supply_error, 0.0), np.nan)
    unit = _typical(readings) or _typical(supply) or _typical(supply_error) or 1.0
    readings, supply, supply_error = (
        readings / unit,
        np.nan_to_num(supply) / unit,
        supply_error / unit,
    )
    boundary = (layout.on_nodes(knowledge.boundary, 0.0) > 0) & ~stated
    is_open = boundary | (layout.on_nodes(layout.degree == 1, 0.0) > 0) & ~stated
    # Where supplies don't add up and no node is open, the least certain give way.
    doubt = np.nan_to_num(supply_error / (_typical(supply_error) or 1.0)) ** 2
    openness = np.where(is_open, OPEN, TIGHT + 1e-5 * doubt)

    mean, trends, level = np.zeros(links.n_edges), [], None
    size = np.ones(links.n_edges)
    if knowledge.nonnegative:
        level = layout.extended(_expected_counts(layout, readings[: layout.edges.size]))
        size = level**SIZE_POWER * np.where(layout.is_difference, DIFFERENCE_SIZE, 1.0)
        counts = np.where(layout.is_difference, 0.0, level)
        mean = counts + _carry(layout, size**2, openness, -divergence(links, counts))
        trends.append(0.3 * mean)
    elif knowledge.resistance is not None:
        size = np.sqrt(_conductance(layout, knowledge, openness, supply)) ** CONDUCTANCE_POWER
    elif knowledge.capacity is not None:
        size = np.sqrt(_relative(layout.on_links(knowledge.capacity)))
    if supply.any():
        mean = mean + _carry(layout, size**2, openness, supply)
        # Demands rise and fall together, with the hour and the weather.
        together = np.sign(supply) * np.nan_to_num(supply_error)
        trends.append(_carry(layout, size**2, openness, together))
    return Expectation(
        unit=unit,
        readings=readings,
        reading_error=layout.on_links(knowledge.reading_error) / unit,
        boundary=boundary,
        supply_error=supply_error,
        mean=mean,
        trends=np.reshape(trends, (-1, links.n_edges)),
        size=size,
        level=level,
    )


def _typical(values: Floats) -> float:
    """The root mean square of the known values, safe from overflow; 0 if there are none."""
    known = np.abs(values[~np.isnan(values)])
    largest = known.max(initial=0.0)
    return float(largest and largest * np.sqrt(np.mean((known / largest) ** 2)))


def _relative(values: Floats) -> Floats:
    """Positive `values` over their median, within bounds; 1 where unknown."""
    usable = np.isfinite(values) & (values > 0)
    median = np.median(values[usable]) if usable.any() else 1.0
    return np.clip(np.nan_to_num(values / median, nan=1.0), 1e-3, 1e3)


def _carry(layout: Layout, conductance: Floats, openness: Floats, supply: Floats) -> Floats:
    """The flow of least energy that takes `supply` to the open nodes."""
    links = layout.links
    leak = openness * np.maximum(sum_at_ends(links, conductance), 1e-3)
    solver = (Factor if layout.exact else Solver)(links, conductance, leak)
    return conductance * gradient(links, solver.solve(supply))


def _conductance(layout: Layout, knowledge: Knowledge, openness: Floats, supply: Floats) -> Floats:
    """Flow per unit of head lost, at the flows that the expected demands cause."""
    resistance = layout.on_links(knowledge.resistance)
    exponent = knowledge.resistance_exponent
    with np.errstate(divide="ignore"):
        # Pumps and valves have no resistance of their own, and sit on mains.
        at_equal_loss = np.nan_to_num(resistance, nan=0.0) ** (-1 / exponent)
    conductance = at_equal_loss = _relative(at_equal_loss)
    if exponent == 1 or not supply.any():
        return conductance
    for _ in range(HYDRAULIC_ROUNDS):
        flow = np.abs(_carry(layout, conductance, openness, supply))
        flow += 0.05 * flow.mean() + 1e-100
        conductance = np.sqrt(
            conductance * _relative(at_equal_loss**exponent / flow ** (exponent - 1))
        )
    return conductance


def _expected_counts(layout: Layout, readings: Floats) -> Floats:
    """A ridge Poisson regression of the counts on the structure."""
    dead_end = layout.degree == 1
    spur = (dead_end[layout.ends.tail] | dead_end[layout.ends.head])[: readings.size]
    columns = layout.features | {
        "two_way": layout.two_way - layout.two_way.mean(),
        "spur": spur - spur.mean(),
    }
    features = np.stack([np.ones(readings.size), *columns.values()])
    centre = np.array([-0.5, *(COUNT_SLOPES.get(name, 0.0) for name in columns)])
    precision = np.array(
        [0.01, *[COUNT_PRECISION] * (len(columns) - 2), *[COUNT_PRECISION / 5] * 2]
    )
    read = ~np.isnan(readings)
    known, counts = features[:, read], np.maximum(readings[read], 0.0)
    slopes = centre.copy()
    for _ in range(COUNT_ROUNDS):
        fitted = np.exp(slopes @ known)
        score = known @ (counts - fitted) - precision * (slopes - centre)
        step = np.linalg.solve((known * fitted) @ known.T + np.diag(precision), score)
        slopes += step / max(1.0, np.abs(step).max())
    return np.clip(np.exp(slopes @ features), 0.01, 100.0)
