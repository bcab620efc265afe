"""What a method is given: all that is known of a network, as arrays.

Python, the command line and the pipeline all pose these, so they solve the same problem.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from graphfill.errors import InputError
from graphfill.graph import Graph
from graphfill.orientation import (
    has_opposite,
    is_drawn_as_traffic,
    is_drawn_at_random,
    is_mostly_paired,
)
from graphfill.physics import Physics
from graphfill.support.arrays import Attribute, Floats, Ints, Mask, Matrix
from graphfill.timeline import Timeline

UNKNOWN = -1
NO_EDGE = -1
# Signed flows hardly ever give so many positive readings and no negative one.
_MANY_POSITIVE = 20


@dataclass(frozen=True, eq=False)
class Readings:
    """Observations of the flow. Each array has an entry per reading.

    Attributes:
        edge: The edge that was read.
        opposite: The edge whose flow is counted with it, or `NO_EDGE`.
        value: The flow on `edge`, plus that on `opposite`.
        error: Its standard deviation; NaN where none is stated.
        period: When it was taken, from 0.
        site: A number shared by the readings of one counting site, which are held out together.
    """

    edge: Ints
    opposite: Ints
    value: Floats
    error: Floats
    period: Ints
    site: Ints

    @classmethod
    def on(cls, edge: Ints, value: Floats, **details: Any) -> Self:
        """Unless `details` say otherwise: exact readings of one time, each edge a site."""
        usual = {
            "opposite": np.full(edge.size, NO_EDGE),
            "error": np.full(edge.size, np.nan),
            "period": np.zeros(edge.size, np.int64),
            "site": edge,
        }
        return cls(edge=edge, value=value, **(usual | details))

    @classmethod
    def of(cls, flow: Floats, error: Floats | None = None) -> Self:
        """From a flow per edge, or a row of them per period, with NaN where there is no reading."""
        read = ~np.isnan(flow)
        period, edge = np.nonzero(np.atleast_2d(read))
        stated = {} if error is None else {"error": error[read]}
        return cls.on(edge, flow[read].astype(float), period=period, **stated)

    def __len__(self) -> int:
        return self.value.size

    def __getitem__(self, which: Ints | Mask | slice) -> Self:
        return type(self)(*(getattr(self, each.name)[which] for each in fields(self)))

    def __add__(self, other: Self) -> Self:
        names = [each.name for each in fields(self)]
        return type(self)(*(np.append(getattr(self, n), getattr(other, n)) for n in names))

    @property
    def is_sum(self) -> Mask:
        return self.opposite != NO_EDGE

    def under(self, flow: Floats) -> Floats:
        """What each reading would be, given a flow per edge or a row of them per period."""
        flow = np.atleast_2d(flow)
        with_it = np.where(self.is_sum, flow[self.period, self.opposite], 0.0)
        return flow[self.period, self.edge] + with_it


@dataclass(frozen=True, eq=False)
class FlowProblem:
    """A network with readings of its flow, which is positive from an edge's tail to its head.

    Each array has an entry per node or per edge. NaN, or no array, means not known. What depends on
    the readings, such as `nonnegative`, is a property, so hidden readings never bear on it.

    Attributes:
        n_periods: The readings' periods. With several, flows have a row per period.
        timeline: When they were, unless all are only names.
        counts: Whether the input says that flows are counts, which can't be negative. None leaves
            that to the graph and the readings.
        two_way: Edges whose count is the total of both directions, however they are drawn. None
            leaves that to `totals`.
        closed: Edges that carry no flow, unless a reading shows otherwise.
        boundary: Nodes where any amount of flow may enter or leave.
        named_boundary: Those of them that the user named. The paper's methods open only these.
        supply: Expected net inflow from outside at each node; demand is negative. It may have a
            row per period.
        supply_error: Standard deviation of `supply`; 0 makes it exact unless readings refute that.
        capacity: The flow that each edge is rated for.
        resistance: Hydraulic or electrical resistance of each edge, up to one common factor.
        resistance_exponent: Head loss is resistance · |flow|^exponent: 1 for power lines, 1.852
            under Hazen-Williams, 2 under Darcy-Weisbach.
        travel_cost: Free-flow time or length of each road.
        prior: A model's own flow on each edge. It may have a row per period.
        physics: The laws behind `prior`, if it is the solution of a water or a power model.
        attributes: Columns that describe the edges. Floats are numbers, with NaN for a gap.
            Integers are the codes of categories, with `UNKNOWN` for a gap.
        coordinates: Shape (n_nodes, 2).
        meter_noise: The relative standard deviation of the readings that state no error.
    """

    graph: Graph
    readings: Readings = field(default_factory=lambda: Readings.of(np.empty(0)))
    n_periods: int = 1
    timeline: Timeline | None = None
    counts: bool | None = None
    two_way: Mask | None = None
    closed: Mask | None = None
    boundary: Mask | None = None
    named_boundary: Mask | None = None
    supply: Floats | None = None
    supply_error: Floats | None = None
    capacity: Floats | None = None
    resistance: Floats | None = None
    resistance_exponent: float = 1.0
    travel_cost: Floats | None = None
    prior: Floats | None = None
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    coordinates: Floats | None = None
    physics: Physics | None = None
    meter_noise: float = 0.0

    @property
    def shape(self) -> tuple[int, ...]:
        """That of an array of flows."""
        n_edges = self.graph.n_edges
        return (n_edges,) if self.n_periods == 1 else (self.n_periods, n_edges)

    @property
    def chronology(self) -> Ints:
        """The periods in order of time. Those that are only names come last, as they were given."""
        if self.timeline is None:
            return np.arange(self.n_periods)
        return self.timeline.elapsed.argsort(kind="stable")

    def loading(self, flow: Floats) -> Floats:
        """Each flow's size over its edge's capacity, or NaN."""
        rating = np.nan if self.capacity is None else self.capacity
        return np.abs(flow) / np.where((rating > 0) & np.isfinite(rating), rating, np.nan)

    @property
    def flow(self) -> Floats:
        """Each edge's reading, its half of a sum, or 0 if it is `shut`; NaN elsewhere."""
        flow = self._on_edges(self.readings.value / (1 + self.readings.is_sum))
        flow[..., self.shut] = 0.0
        return flow

    @property
    def reading_error(self) -> Floats:
        """The stated standard deviation of each entry of `flow`."""
        return self._on_edges(self.readings.error / np.sqrt(1 + self.readings.is_sum))

    @property
    def given(self) -> Mask:
        """The entries of `flow` that were read on their own."""
        return ~np.isnan(self._on_edges(np.where(self.readings.is_sum, np.nan, 0.0)))

    @cached_property
    def measured(self) -> Mask:
        """The edges that some reading covers."""
        measured = np.zeros(self.graph.n_edges, bool)
        measured[self.readings.edge] = measured[self.readings.opposite[self.readings.is_sum]] = True
        return measured

    @property
    def shut(self) -> Mask:
        """The closed edges that no reading shows to be in use."""
        return ~self.measured & (False if self.closed is None else self.closed)

    @cached_property
    def looks_like_counts(self) -> bool:
        """Whether the input says so, or most edges have an opposite twin."""
        if self.counts is not None:
            return self.counts
        return is_mostly_paired(self.graph)

    @cached_property
    def why_counts(self) -> Literal["input", "twins", "circuits", "readings"] | None:
        """What shows flows to be counts, if anything. Those through a resistance can reverse."""
        value = self.readings.value
        if (value < 0).any():
            return None
        if self.counts is not None:
            return "input" if self.counts else None
        if self.looks_like_counts:
            return "twins"
        if self.resistance is not None:
            return None
        if np.unique(self.readings.edge[value > 0]).size >= _MANY_POSITIVE:
            return "readings"
        return "circuits" if is_drawn_as_traffic(self.graph) else None

    @property
    def nonnegative(self) -> bool:
        """Whether flows are taken as counts."""
        return self.why_counts is not None

    @cached_property
    def totals(self) -> Mask:
        """The edges whose flow is taken as the total of both directions."""
        if self.nonnegative and self.two_way is not None:
            return self.two_way
        if self.nonnegative and self.counts is None and is_drawn_at_random(self.graph):
            return ~has_opposite(self.graph)
        return np.zeros(self.graph.n_edges, bool)

    def reading(self, readings: Readings) -> Self:
        """The same network with other readings."""
        return replace(self, readings=readings)

    def periods(self) -> Iterator[tuple[Ints, Self]]:
        """For each period, the numbers of its readings and its own problem."""
        order = np.argsort(self.readings.period, kind="stable")
        starts = np.searchsorted(self.readings.period[order], np.arange(1, self.n_periods))
        for period, numbers in enumerate(np.split(order, starts)):
            readings = replace(self.readings[numbers], period=np.zeros_like(numbers))
            yield numbers, self._at_one_time(readings, lambda rows: rows[period])  # noqa: B023

    def averaged(self) -> Self:
        """One period, with each edge's mean reading."""
        if self.n_periods == 1:
            return self
        _, first, group = np.unique(self.readings.edge, return_index=True, return_inverse=True)
        value, error = (
            np.bincount(group, values) / np.bincount(group)
            for values in (self.readings.value, self.readings.error)
        )
        means = replace(self.readings[first], value=value, error=error, period=0 * first)
        return self._at_one_time(means, lambda rows: rows.mean(axis=0))

    def _at_one_time(self, readings: Readings, of_rows: Callable[[Floats], Floats]) -> Self:
        supply, error, prior = (
            values if values is None or values.ndim == 1 else of_rows(values)
            for values in (self.supply, self.supply_error, self.prior)
        )
        return replace(
            self,
            readings=readings,
            n_periods=1,
            timeline=None,
            counts=self.nonnegative,
            two_way=self.totals,
            closed=self.shut,
            supply=supply,
            supply_error=error,
            prior=prior,
            physics=self.physics and self.physics.at_one_time(of_rows),
        )

    def _on_edges(self, per_reading: Floats) -> Floats:
        readings, sums = self.readings, self.readings.is_sum
        spread = np.full((self.n_periods, self.graph.n_edges), np.nan)
        spread[readings.period[sums], readings.opposite[sums]] = per_reading[sums]
        spread[readings.period, readings.edge] = per_reading
        return spread.reshape(self.shape)


@dataclass(frozen=True, eq=False)
class SensorProblem:
    """Choose `budget` of the `candidates` to measure next, given what `flows` knows so far.

    Attributes:
        read: Takes edges that were chosen and gives their flows, where they can be had at once.
    """

    flows: FlowProblem
    budget: int
    candidates: Mask
    read: Callable[[Ints], Floats] | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.budget <= self.candidates.sum():
            raise InputError(
                f"The budget must lie between 0 and the {self.candidates.sum():,} candidate "
                f"edges, not {self.budget:,}."
            )


@dataclass(frozen=True, eq=False)
class NodeProblem:
    """A graph in which `labels[v]` is node v's class, from 0 to n_classes − 1, or `UNKNOWN`.

    Attributes:
        attributes: Columns that describe the nodes, coded as those of a `FlowProblem` are.
        features: A dense or sparse matrix with a row for each node, and NaN for a gap.
        directed: Whether the input tells an edge's tail from its head.
        class_shares: Each class's share of all nodes, if that is known.
    """

    graph: Graph
    labels: Ints
    n_classes: int
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    features: Matrix | None = None
    directed: bool = False
    class_shares: Floats | None = None

    @cached_property
    def seeds(self) -> Ints:
        """The labeled nodes."""
        return np.flatnonzero(self.labels != UNKNOWN)

    def hiding(self, nodes: Ints) -> Self:
        """The same graph, without the labels of `nodes`."""
        labels = self.labels.copy()
        labels[nodes] = UNKNOWN
        return replace(self, labels=labels)

    def seed_rows(self) -> Floats:
        """The rows of `one_hot` that belong to the seeds."""
        return np.eye(self.n_classes)[self.labels[self.seeds]]

    def one_hot(self) -> Floats:
        """X, shape (n_nodes, n_classes): a one in each seed's class, zeros elsewhere."""
        matrix = np.zeros((self.graph.n_nodes, self.n_classes))
        matrix[self.seeds, self.labels[self.seeds]] = 1
        return matrix


@dataclass(frozen=True, eq=False)
class LabelProblem:
    """Choose `budget` of the `candidates` to label next, given what `nodes` knows so far."""

    nodes: NodeProblem
    budget: int
    candidates: Mask

    def __post_init__(self) -> None:
        if not 0 <= self.budget <= self.candidates.sum():
            raise InputError(
                f"The budget must lie between 0 and the {self.candidates.sum():,} candidate "
                f"nodes, not {self.budget:,}."
            )
