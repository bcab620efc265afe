"""The rival accounts of a network that the readings choose among.

Each gives the model's variances as log-linear regressions, with Gaussian priors on the slopes.
"""

from dataclasses import dataclass

import numpy as np

from graphfill.arrays import Floats, Mask
from graphfill.flows.auto.expectation import Expectation
from graphfill.flows.auto.gaussian import Field
from graphfill.flows.auto.layout import Layout

# With fewer readings than this, nothing can be learnt about conservation, so it is trusted.
FEW_READINGS = 20
# With this many, the flexible account can imitate the others.
MANY_READINGS = 500

SLOPES = {"routes": 0.1, "currents": 0.2, "busier_end": -0.3}
SLOPE_SD = 0.4
K = dict(
    plain_leak=0.01,
    plain_sd=0.4,
    leak=0.03,
    leak_sd=2.0,
    start=2.0,
    field=1.0,
    noise=1e-14,
    dead=1.0,
    anchor=0.05,
    lfield=2.0,
    nf=0.0,
)


@dataclass(frozen=True)
class Term:
    """One feature of a log variance, with the prior of its slope and the first value to try."""

    feature: Floats | Mask | float
    centre: float
    sd: float
    head_start: float = 0.0


@dataclass(frozen=True)
class Regression:
    """Variance = fixed + base · exp(Σ slope · feature). Only those with a base are learnt."""

    fixed: Floats
    base: Floats
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class Hypothesis:
    edge: Regression
    leak: Regression
    noise: Regression
    field_variance: Regression
    field: Field | None
    heavy_tailed: bool


def hypotheses(layout: Layout, expected: Expectation) -> list[Hypothesis]:
    """The accounts worth weighing, given how much has been read."""
    n_readings = expected.read.sum()
    if n_readings < FEW_READINGS:
        return [strict(layout, expected)]
    if n_readings >= MANY_READINGS or not layout.exact:
        return [flexible(layout, expected)]
    return [account(layout, expected) for account in (strict, plain, flexible)]


def strict(layout: Layout, expected: Expectation) -> Hypothesis:
    """Inner nodes conserve flow exactly, and dead ends are open."""
    dead_end = _dead_ends(layout)
    leak = _leaks(expected, dead_end | expected.boundary, Term(1.0, np.log(10.0), 1.5))
    return _uniform(layout, expected, leak)


def plain(layout: Layout, expected: Expectation) -> Hypothesis:
    """All nodes leak a little, about as much as FlowSSL assumes."""
    terms = (
        Term(1.0, np.log(K["plain_leak"]), K["plain_sd"]),
        Term(expected.boundary, np.log(100.0), 1.5),
    )
    return _uniform(layout, expected, _leaks(expected, _junctions(layout), *terms))


def flexible(layout: Layout, expected: Expectation) -> Hypothesis:
    """Edges and nodes differ by their place in the network, and flow follows a smooth field."""
    one_way = expected.level is not None
    slopes = {} if one_way else SLOPES
    edge_terms = [
        Term(layout.extended(values), slopes.get(name, 0.0), SLOPE_SD)
        for name, values in layout.features.items()
    ]
    log_degree = np.log(np.maximum(layout.degree, 1))
    leak = _leaks(
        expected,
        _junctions(layout),
        # From the leaky side, the search is not trapped by explaining leaks as large flows.
        Term(1.0, np.log(K["leak"]), K["leak_sd"], head_start=K["start"]),
        Term(_dead_ends(layout), K["dead"], 1.0),
        Term(layout.on_nodes(log_degree - log_degree.mean(), 0.0), 0.0, 0.7),
        Term(expected.boundary, np.log(100.0), 2.0),
    )
    unstated = expected.read & np.isnan(expected.reading_error)
    noise = Regression(
        _stated_noise(expected),
        1.0 * unstated,
        (Term(1.0, np.log(K["noise"]), 3.0),),
    )
    return Hypothesis(
        edge=_edges(layout, expected, *edge_terms),
        leak=leak,
        noise=noise,
        field_variance=_field_variance(),
        field=_field(layout, expected),
        heavy_tailed=True,
    )


def _uniform(layout: Layout, expected: Expectation, leak: Regression) -> Hypothesis:
    noise = Regression(_stated_noise(expected), np.zeros(layout.links.n_edges), ())
    field = None if expected.level is None else _field(layout, expected)
    return Hypothesis(_edges(layout, expected), leak, noise, _field_variance(), field, False)


def _dead_ends(layout: Layout) -> Mask:
    return layout.on_nodes(layout.degree == 1, 0.0) > 0


def _junctions(layout: Layout) -> Mask:
    """All nodes but the midpoints."""
    return np.arange(layout.links.n_nodes) < layout.ends.n_nodes


def _edges(layout: Layout, expected: Expectation, *terms: Term) -> Regression:
    terms = (Term(1.0, 0.0, 3.0), *terms)
    if expected.level is not None:
        terms += (Term(layout.is_difference, 0.0, 1.5),)
    return Regression(np.zeros(expected.size.size), expected.size**2, terms)


def _leaks(expected: Expectation, may_leak: Mask, *terms: Term) -> Regression:
    stated = ~np.isnan(expected.supply_error)
    return Regression(np.nan_to_num(expected.supply_error) ** 2, 1.0 * (may_leak & ~stated), terms)


def _stated_noise(expected: Expectation) -> Floats:
    return np.where(expected.read, np.nan_to_num(expected.reading_error) ** 2, np.inf)


def _field_variance() -> Regression:
    return Regression(np.zeros(1), np.ones(1), (Term(1.0, 0.0, 1.8),))


def _field(layout: Layout, expected: Expectation) -> Field | None:
    """For signed flows a potential that they run down; for counts, the local level of traffic."""
    if not layout.affords_field:
        return None
    if expected.level is None:
        conductance = expected.size**2
        return Field(
            layout.ends, np.stack([conductance, -conductance]), conductance / K["field"], 1e-4
        )
    share = np.where(layout.is_difference, 0.0, expected.size / 2)
    return Field(
        layout.ends, np.stack([share, share]), (share > 0) / K["lfield"], K["anchor"] / K["lfield"]
    )
