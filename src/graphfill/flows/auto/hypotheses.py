"""The rival accounts of a network that the readings choose among.

Each gives the model's variances as log-linear regressions, with Gaussian priors on the slopes.
As the edges' level is learnt, the priors of the leaks and the fields move with it.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from graphfill.flows.auto.expectation import Expectation
from graphfill.flows.auto.fields import corridors, districts, potential
from graphfill.flows.auto.gaussian import Field
from graphfill.flows.auto.layout import Layout
from graphfill.flows.auto.regression import Regression, Term
from graphfill.flows.incidence import cycle_rank
from graphfill.support.arrays import Mask

# With fewer readings than this, nothing can be learnt about conservation, so it is trusted.
FEW_READINGS = 20
# With this many, the flexible account can imitate the strict and the plain one.
MANY_READINGS = 500
# Until readings say otherwise, the large flows join distant parts and pass few junctions.
EDGE_SLOPES = {"routes": 0.1, "currents": 0.2, "busier_end": -0.3}
SLOPE_SD, FIELD_SD = 0.4, 1.8


@dataclass(frozen=True)
class Hypothesis:
    """One account of a network.

    Attributes:
        fields: What edges share, each with the log variance expected of it.
        log_odds: Its prior weight. The more an account trusts conservation, the higher.
        heavy_tailed: Whether single edges, nodes and regions may depart from the regressions.
    """

    edge: Regression
    leak: Regression
    fields: list[tuple[Field, float]] = field(default_factory=list)
    log_odds: float = 0.0
    heavy_tailed: bool = False

    @property
    def field_variance(self) -> Regression:
        alone = np.eye(len(self.fields))
        terms = [Term(alone[i], centre, FIELD_SD) for i, (_, centre) in enumerate(self.fields)]
        return Regression(np.ones(len(terms)), terms)


def hypotheses(layout: Layout, expected: Expectation) -> list[Hypothesis]:
    """The accounts worth weighing, given how much has been read. The most general comes last."""
    n_readings = expected.read.sum()
    if n_readings < FEW_READINGS:
        return [strict(layout, expected)]
    if not layout.exact:  # Weighing accounts takes a determinant.
        return [(plain if n_readings < MANY_READINGS else flexible)(layout, expected)]
    if expected.one_way:  # The other accounts are of net flow, and say too little about counts.
        return [flexible(layout, expected)]
    accounts = [strict, plain] if n_readings < MANY_READINGS else []
    if layout.n_fields:
        accounts.append(downhill)
    return [account(layout, expected) for account in (*accounts, flexible)]


def strict(layout: Layout, expected: Expectation) -> Hypothesis:
    """Inner nodes conserve flow exactly, and dead ends are open."""
    leak = _leaks(expected, _open_nodes(layout, expected), [Term(1.0, np.log(10.0), 1.5)])
    return Hypothesis(_edges(layout, expected, []), leak, log_odds=4.0)


def plain(layout: Layout, expected: Expectation) -> Hypothesis:
    """All nodes leak about as much as FlowSSL assumes."""
    terms = [Term(1.0, np.log(0.1**2), 0.15), Term(expected.boundary, np.log(100.0), 1.5)]
    leak = _leaks(expected, layout.degree > 0, terms)
    return Hypothesis(_edges(layout, expected, []), leak, log_odds=2.0)


def downhill(layout: Layout, expected: Expectation) -> Hypothesis:
    """Flow enters and leaves everywhere, and runs down a potential with little circulation.

    `flexible` can come to this, but the likelihood has a valley on the way.
    """
    edge = _edges(layout, expected, _by_structure(layout, {}), level=-1.5)
    terms = [Term(1.0, 0.0, 2.0), Term(expected.boundary, 1.0, 2.0), *_by_degree(layout)]
    fields = [(potential(layout, expected.size**2), 4.0)]
    leak = _leaks(expected, layout.degree > 0, terms)
    # A network that is nearly a tree can't show that flow hardly circulates.
    cycle_share = max(cycle_rank(layout.links), 1) / layout.links.n_edges
    log_odds = np.log(min(10 * cycle_share, 2.0))
    return Hypothesis(edge, leak, fields, log_odds, heavy_tailed=True)


def flexible(layout: Layout, expected: Expectation) -> Hypothesis:
    """Edges and nodes differ by their place in the network, and flow follows smooth fields."""
    # The expected counts of one-way edges have drawn on the structure already.
    edge = _edges(layout, expected, _by_structure(layout, {} if expected.one_way else EDGE_SLOPES))
    # A search for the leaks that starts on the tight side can mistake them for large flows.
    searching = expected.read.sum() >= FEW_READINGS and not expected.boundary.any()
    terms = [
        Term(1.0, np.log(0.03), 2.0, head_start=2.0 if searching else 0.0),
        Term(expected.boundary, np.log(30.0), 2.0),
        *_by_degree(layout),
    ]
    size = expected.size
    useful_first = [(potential, size**2), (corridors, size)]
    if expected.one_way:
        useful_first = [(corridors, 2 * size), (districts, size), (potential, np.ones(size.size))]
    fields = [(make(layout, scale), 0.0) for make, scale in useful_first[: layout.n_fields]]
    return Hypothesis(edge, _leaks(expected, layout.degree > 0, terms), fields, heavy_tailed=True)


def tightened(hypothesis: Hypothesis, layout: Layout, expected: Expectation) -> Hypothesis:
    """The same account with no leak at all at inner nodes, which tuning can only approach."""
    leak = _leaks(expected, _open_nodes(layout, expected), hypothesis.leak.terms)
    return replace(hypothesis, leak=leak, log_odds=2.0)


def _open_nodes(layout: Layout, expected: Expectation) -> Mask:
    return (layout.degree == 1) | expected.boundary


def _by_structure(layout: Layout, slopes: dict[str, float]) -> list[Term]:
    return [
        Term(values, slopes.get(name, 0.0), SLOPE_SD) for name, values in layout.features.items()
    ]


def _by_degree(layout: Layout) -> list[Term]:
    log_degree = np.log(np.maximum(layout.degree, 1))
    centred = log_degree - log_degree[layout.degree > 0].mean()
    return [Term(layout.degree == 1, 1.0, 2.0), Term(centred, 0.0, 0.7)]


def _edges(
    layout: Layout, expected: Expectation, terms: list[Term], level: float = 0.0
) -> Regression:
    # Counts scatter by about their own size, however well a few of them happen to be predicted.
    intercept = Term(1.0, level, 0.7 if expected.one_way else 3.0)
    return Regression(expected.size**2, [intercept, Term(layout.is_difference, 0.0, 1.5), *terms])


def _leaks(expected: Expectation, may_leak: Mask, terms: list[Term]) -> Regression:
    """A node whose supply is stated leaks by that statement's error, and no more."""
    return Regression(1.0 * (may_leak & np.isnan(expected.supply_error)), terms)
