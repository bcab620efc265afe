"""The rival accounts of a network that the readings choose among.

Each gives the model's variances as log-linear regressions, with Gaussian priors on the slopes.
The priors of the leaks' and the fields' variances are relative to the edges'.
"""

from dataclasses import dataclass, replace

import numpy as np

from graphfill.arrays import Floats, Mask
from graphfill.flows.auto.expectation import Expectation
from graphfill.flows.auto.fields import corridors, districts, potential
from graphfill.flows.auto.gaussian import Field
from graphfill.flows.auto.layout import Layout

# With fewer readings than this, nothing can be learnt about conservation, so it is trusted.
FEW_READINGS = 20
# With this many, the flexible account can imitate the others.
MANY_READINGS = 500
# Until readings say otherwise, large flows are on edges that join distant parts and pass few junctions.
EDGE_SLOPES = {"routes": 0.1, "currents": 0.2, "busier_end": -0.3}
K = dict(sd=0.4, leak=0.03, start=2.0, dead=1.0, diff=0.0, cor=(1, 2), pot=1.0, fs=0.0)


@dataclass(frozen=True)
class Term:
    """One feature of a log variance, the prior of its slope, and how far above that to start."""

    feature: Floats | Mask | float
    centre: float
    sd: float
    head_start: float = 0.0


@dataclass(frozen=True)
class Regression:
    """Variance = base · exp(Σ slope · feature). The first term is the intercept."""

    base: Floats
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class Hypothesis:
    """`log_odds` is its prior weight. If `heavy_tailed`, single edges and nodes may stand out."""

    edge: Regression
    leak: Regression
    fields: tuple[Field, ...] = ()
    log_odds: float = 0.0
    heavy_tailed: bool = False

    @property
    def field(self) -> Regression:
        separately = np.eye(len(self.fields))
        return Regression(
            np.ones(len(self.fields)), tuple(Term(row, K["fs"], 1.8) for row in separately)
        )


def hypotheses(layout: Layout, expected: Expectation) -> list[Hypothesis]:
    """The accounts worth weighing, given how much has been read."""
    n_readings = expected.read.sum()
    if n_readings < FEW_READINGS:
        return [strict(layout, expected)]
    if n_readings >= MANY_READINGS:
        return [flexible(layout, expected)]
    if not layout.exact:  # Evidence needs a determinant.
        return [plain(layout, expected)]
    return [plain(layout, expected), flexible(layout, expected)]


def strict(layout: Layout, expected: Expectation) -> Hypothesis:
    """Inner nodes conserve flow exactly, and dead ends are open."""
    leak = _leaks(expected, _open_nodes(layout, expected), Term(1.0, np.log(10.0), 1.5))
    return Hypothesis(_edges(layout, expected), leak)


def tightened(hypothesis: Hypothesis, layout: Layout, expected: Expectation) -> Hypothesis:
    """The same account, but with no leak at all at inner nodes, which tuning can only approach."""
    leak = replace(hypothesis.leak, base=hypothesis.leak.base * _open_nodes(layout, expected))
    return replace(hypothesis, leak=leak, log_odds=-3.0)


def plain(layout: Layout, expected: Expectation) -> Hypothesis:
    """All nodes leak about as much as FlowSSL assumes. It takes clear evidence to depart from it."""
    terms = Term(1.0, np.log(0.1**2), 0.4), Term(expected.boundary, np.log(100.0), 1.5)
    leak = _leaks(expected, layout.degree > 0, *terms)
    return Hypothesis(_edges(layout, expected), leak, log_odds=2.0)


def flexible(layout: Layout, expected: Expectation) -> Hypothesis:
    """Edges and nodes differ by their place in the network, and flow follows smooth fields."""
    # The expected counts of one-way edges have drawn on the structure already.
    slopes = {} if expected.one_way else EDGE_SLOPES
    terms = [
        Term(values, slopes.get(name, 0.0), K["sd"]) for name, values in layout.features.items()
    ]
    junction = layout.degree > 0
    log_degree = np.log(np.maximum(layout.degree, 1))
    leak = _leaks(
        expected,
        junction,
        # From the tight side, the search can be trapped into explaining leaks as large flows.
        Term(1.0, np.log(K["leak"]), 2.0, head_start=K["start"]),
        Term(layout.degree == 1, K["dead"], 1.0),
        Term(log_degree - log_degree[junction].mean(), 0.0, 0.7),
        Term(expected.boundary, np.log(100.0), 2.0),
    )
    edge = _edges(layout, expected, *terms)
    return Hypothesis(edge, leak, _fields(layout, expected), heavy_tailed=True)


def _open_nodes(layout: Layout, expected: Expectation) -> Mask:
    return (layout.degree == 1) | expected.boundary


def _edges(layout: Layout, expected: Expectation, *terms: Term) -> Regression:
    # Counts scatter by about their own size, however well a few of them happen to be predicted.
    level = Term(1.0, 0.0, 0.7 if expected.one_way else 3.0)
    difference = Term(layout.is_difference, K["diff"], 1.5)
    return Regression(expected.size**2, (level, difference, *terms))


def _leaks(expected: Expectation, may_leak: Mask, *terms: Term) -> Regression:
    """A node whose supply is stated leaks by that statement's error, and no more."""
    return Regression(1.0 * (may_leak & np.isnan(expected.supply_error)), terms)


def _fields(layout: Layout, expected: Expectation) -> tuple[Field, ...]:
    """As many as the layout affords, the most useful first."""
    size = expected.size
    choices = [(potential, K["pot"] * size**2), (corridors, K["cor"][0] * size)]
    if expected.one_way:
        choices = [
            (corridors, K["cor"][1] * size),
            (districts, size),
            (potential, np.ones(size.size)),
        ]
    return tuple(make(layout, scale) for make, scale in choices[: layout.n_fields])
