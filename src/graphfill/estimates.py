"""What a method returns. All but the first field are optional, so any method can have them."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from graphfill.support.arrays import Floats, Ints, Mask

# The share of true values that an interval should hold.
COVERAGE = 0.9


@dataclass(frozen=True, eq=False)
class Leak:
    """Flow that leaves at one node, beyond its demand. A negative `size` enters there.

    Attributes:
        error: The standard deviation of `size`.
        nodes: Where it may be, likeliest first.
        probabilities: That it is at each of them.
        since: A period by which it had started, unless it was there from the first.
    """

    size: float
    error: float
    nodes: Ints
    probabilities: Floats
    since: int | None = None


@dataclass(frozen=True, eq=False)
class FlowEstimate:
    """Flows have the problem's `shape`, and are NaN where nothing bears on them.

    Attributes:
        low: Lower end of each flow's 90% interval.
        high: Upper end.
        held_out: For each reading, what the other sites' readings imply.
        cross_validated_error: ‖held-out prediction − reading‖ / ‖reading‖; 1 is no better than 0s.
        gap_error: The same for readings that were hidden as the gaps in the meters' series are.
        suspects: The numbers of the readings that contradict the others, worst first.
        unrepresented: For each flow, the share of edges like it that no reading stands for.
        importance: Each attribute's share in how the estimates differ from edge to edge.
        uses: The fields of the problem that the method drew on, if it says so.
        notes: Sentences for the summary.
        leaks: Flow that goes missing from a water or a power model.
        suspect_gauges: The nodes at which a reading of the head contradicts the others.
        switched: The edges that the readings show in another state than the model's.
        switched_in: The periods in which they are, with a row per period and a column for each.
    """

    flow: Floats
    low: Floats | None = None
    high: Floats | None = None
    held_out: Floats | None = None
    cross_validated_error: float = np.nan
    suspects: Ints | None = None
    unrepresented: Floats | None = None
    importance: Mapping[str, float] = field(default_factory=dict)
    uses: Collection[str] | None = None
    notes: tuple[str, ...] = ()
    leaks: tuple[Leak, ...] = ()
    suspect_gauges: Ints | None = None
    switched: Ints | None = None
    switched_in: Mask | None = None
    gap_error: float = np.nan


@dataclass(frozen=True, eq=False)
class SensorPlan:
    """The `edges` to measure, best first, so that a prefix serves a smaller budget.

    Attributes:
        expected_error: The root mean square error over all edges once each is added, as a share of
            what it is before the first.
        uses: As in `FlowEstimate`.
    """

    edges: Ints
    expected_error: Floats | None = None
    uses: Collection[str] | None = None


Evidence: TypeAlias = Literal[
    "labels around",
    "place in the graph",
    "edges' direction",
    "own attributes",
    "neighbours' attributes",
]


class Reason(NamedTuple):
    """What a kind of `evidence`, or one `attribute` of it, adds to the `log_odds` of a class."""

    evidence: Evidence
    attribute: str | None
    log_odds: float


@dataclass(frozen=True, eq=False)
class ClassEstimate:
    """`classes` holds each node's class, or `UNKNOWN` where nothing bears on it or classes tie.

    Attributes:
        probabilities: Shape (n_nodes, n_classes); NaN for unknown nodes.
        compatibility: Entry [r, s] is the share of class r's edge weight that leads to class s.
        cross_validated_accuracy: The share of estimates that held-out labels show to be right.
        informative: Whether those labels show the graph or the attributes to bear on the classes.
        notes: Sentences for the summary.
        accuracy_interval: The 90% interval of that accuracy.
        evidence: The share of each kind of evidence in how the probabilities differ among nodes.
        importance: Likewise each attribute's share, among the attributes.
        explain: Takes the number of an estimated node, and gives the reasons for its class.
    """

    classes: Ints
    probabilities: Floats | None = None
    compatibility: Floats | None = None
    cross_validated_accuracy: float = np.nan
    informative: bool | None = None
    notes: tuple[str, ...] = ()
    accuracy_interval: tuple[float, float] = (np.nan, np.nan)
    evidence: Mapping[Evidence, float] = field(default_factory=dict)
    importance: Mapping[str, float] = field(default_factory=dict)
    explain: Callable[[int], list[Reason]] | None = field(default=None, compare=False, repr=False)
