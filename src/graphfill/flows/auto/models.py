"""The candidate models of a network, which the readings weigh.

Each gives the variances as log-linear regressions, with normal priors on the slopes. As the edges'
level is learnt, the priors of the leaks and the fields move with it.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from graphfill.flows.auto import fields
from graphfill.flows.auto.gaussian import Field
from graphfill.flows.auto.layout import Layout
from graphfill.flows.auto.prior_flow import TRICKLE, PriorFlow
from graphfill.flows.auto.priors import FlowPriors, Part
from graphfill.flows.auto.variances import Regression, Term
from graphfill.flows.incidence import cycle_rank
from graphfill.support.arrays import Floats, Mask


@dataclass(frozen=True)
class Model:
    """One way in which flow may behave.

    Attributes:
        fields: What links share, each with the log variance expected of it.
        log_odds: Its prior weight. The more a model trusts conservation, the higher.
        leaky: Whether inner nodes may fail to conserve flow.
        heavy_tailed: Whether single links, nodes and regions may depart from the regressions.
    """

    edge: Regression
    leak: Regression
    fields: list[tuple[Field, float]] = field(default_factory=list)
    log_odds: float = 0.0
    leaky: bool = True
    heavy_tailed: bool = False


@dataclass(frozen=True)
class Candidates:
    layout: Layout
    flow: PriorFlow
    priors: FlowPriors

    def simpler(self) -> list[Model]:
        """The rivals of `flexible`. They are models of net flow, which says little of counts."""
        if self.layout.counts or not self.layout.budget.exact:  # Evidence takes a determinant.
            return []
        makers: dict[Part, Model] = {"plain": self.plain()}
        if self.layout.budget.n_fields:
            makers["downhill"] = self.downhill()
        return [model for name, model in makers.items() if self.priors.has(name)]

    def plain(self) -> Model:
        """All nodes leak about as much as FlowSSL assumes."""
        priors = self.priors
        terms = [
            Term(1.0, np.log(priors.small_leak), 0.15),
            Term(self.flow.boundary, np.log(priors.open_leak / priors.small_leak), 1.5),
        ]
        return Model(self._edges([]), self._leaks(True, terms), log_odds=priors.plain_log_odds)

    def downhill(self) -> Model:
        """Flow enters and leaves everywhere, and runs down a potential with little circulation.

        `flexible` can come to this, but the likelihood has a valley on the way.
        """
        layout, priors = self.layout, self.priors
        edge = self._edges(self._by_structure({}), level=-1.5)
        terms = [
            Term(1.0, np.log(priors.open_leak), priors.leak_sd),
            Term(self.flow.boundary, 1.0, priors.leak_sd),
            *self._by_degree(),
        ]
        shared = [(fields.potential(layout, self.flow.size**2, priors), 4.0)]
        # A network that is nearly a tree can't show that flow hardly circulates.
        cycle_share = max(cycle_rank(layout.links), 1) / layout.links.n_edges
        log_odds = np.log(min(10 * cycle_share, 2.0))
        # Where most nodes are said to be open, that flow enters everywhere is no surprise.
        log_odds += priors.tight_log_odds * self.flow.boundary.mean()
        return Model(edge, self._leaks(True, terms), shared, log_odds, heavy_tailed=True)

    def flexible(self) -> Model:
        """Links and nodes differ by their place in the network, and flow follows smooth fields."""
        layout, priors = self.layout, self.priors
        slopes = dict(zip(("routes", "currents", "busier_end"), priors.busy_slopes, strict=True))
        # Expected counts have drawn on the structure already.
        edge = self._edges(self._by_structure({} if layout.counts else slopes))
        # A search for the leaks that starts on the tight side can mistake them for large flows.
        head_start = 0.0 if self.flow.boundary.any() else 2.0
        terms = [
            Term(1.0, np.log(priors.usual_leak), priors.leak_sd, head_start),
            Term(self.flow.boundary, np.log(priors.open_leak / priors.usual_leak), priors.leak_sd),
            *self._by_degree(),
        ]
        useful_first: list[Part] = ["potential", "corridors"]
        if layout.chains.problem.resistance is not None:  # Water and power follow no routes.
            useful_first.pop()
        names = [name for name in useful_first[: layout.budget.n_fields] if priors.has(name)]
        shared = [(self._field(name), 0.0) for name in names]
        return Model(edge, self._leaks(True, terms), shared, heavy_tailed=True)

    def tightened(self, model: Model) -> Model:
        """The same with no leak at all at inner nodes, which tuning can only approach."""
        leak = self._leaks((self.layout.degree == 1) | self.flow.boundary, model.leak.terms)
        return replace(model, leak=leak, log_odds=self.priors.tight_log_odds, leaky=False)

    def _field(self, name: Part) -> Field:
        layout, priors, size = self.layout, self.priors, self.flow.size
        if name == "potential":
            return fields.potential(layout, size if layout.counts else size**2, priors)
        along = fields.corridors(layout, priors.field_nugget, priors, signed=not layout.counts)
        return fields.scaled(along, size)

    def _by_structure(self, slopes: dict[str, float]) -> list[Term]:
        layout, sd = self.layout, self.priors.slope_sd
        if not self.priors.has("variance_slopes"):
            return []
        terms = [
            Term(layout.on_links(values), slopes.get(name, 0.0), sd)
            for name, values in layout.features.items()
        ]
        if layout.counts and (prediction := self.flow.prediction) is not None:
            log_size = _centred(np.log(layout.on_links(prediction.size) + TRICKLE))
            terms.append(Term(log_size, 0.0, sd))
        return terms

    def _by_degree(self) -> list[Term]:
        degree = self.layout.degree
        log_degree = np.log(np.maximum(degree, 1))
        centred = log_degree - log_degree[degree > 0].mean()
        return [Term(degree == 1, 1.0, self.priors.leak_sd), Term(centred, 0.0, 0.7)]

    def _edges(self, terms: list[Term], level: float = 0.0) -> Regression:
        layout = self.layout
        # Counts scatter by about their own size, however well a few of them happen to be predicted.
        intercept = Term(1.0, level, 0.7 if layout.counts else 3.0)
        is_tie = np.arange(layout.links.n_edges) >= layout.chains.twin.size
        return Regression(self.flow.size**2, [intercept, Term(is_tie, 0.0, 1.5), *terms])

    def _leaks(self, may_leak: Mask | bool, terms: list[Term]) -> Regression:
        """A node whose supply is stated leaks by that statement's error, and no more."""
        layout = self.layout
        base = 1.0 * (may_leak & (layout.degree > 0) & np.isnan(self.flow.supply_error))
        if layout.counts:
            base *= layout.around(self.flow.size**2) / layout.around(np.ones(layout.links.n_edges))
        return Regression(base, terms)


def _centred(values: Floats) -> Floats:
    return values - values.mean()
