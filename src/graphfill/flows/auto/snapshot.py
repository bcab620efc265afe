"""Auto for readings of one time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphfill.estimates import FlowEstimate
from graphfill.flows.auto.averaging import average_models
from graphfill.flows.auto.chains import find_chains
from graphfill.flows.auto.covariates import describe
from graphfill.flows.auto.intervals import Margins, margins
from graphfill.flows.auto.layout import Layout, lay_out
from graphfill.flows.auto.models import Candidates
from graphfill.flows.auto.observations import FEWEST_TO_VALIDATE, Observations, observe, typical
from graphfill.flows.auto.posterior import Posterior
from graphfill.flows.auto.prior_flow import prior_flow
from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.auto.propensity import unrepresented
from graphfill.flows.auto.reach import estimable, within_reach
from graphfill.problems import NO_EDGE, FlowProblem
from graphfill.support.arrays import Floats, Ints

USES = (
    "boundary",
    "supply",
    "capacity",
    "reading_error",
    "resistance",
    "travel_cost",
    "nonnegative",
    "prior",
)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The tuned model of a problem.

    Attributes:
        unlike: For each link, the share of those like it that no reading stands for.
    """

    problem: FlowProblem
    candidates: Candidates
    observed: Observations
    found: Posterior
    unlike: Floats
    spans: Margins

    @property
    def layout(self) -> Layout:
        return self.candidates.layout

    @cached_property
    def estimate(self) -> FlowEstimate:
        problem, chains = self.problem, self.layout.chains
        flow = self.on_edges(self.found.flow)
        of_reading, elsewhere = (
            self.observed.unit * each[:, chains.of_edge] for each in self.spans
        )
        span = np.where(problem.given, of_reading, elsewhere)
        below, above = np.where(chains.sign > 0, span, span[::-1]) * (chains.of_edge != NO_EDGE)
        held_out, error, suspects = self._validation()
        prediction = self.candidates.flow.prediction
        is_estimated = (chains.of_edge != NO_EDGE) & ~problem.measured
        return FlowEstimate(
            flow=flow,
            low=np.maximum(flow - below, 0.0 if self.layout.counts else -np.inf),
            high=flow + above,
            held_out=held_out,
            cross_validated_error=error,
            suspects=suspects,
            unrepresented=np.where(is_estimated, self.unlike[chains.of_edge], 0.0),
            importance={} if prediction is None else prediction.importance,
            uses=USES,
        )

    def on_edges(self, flow: Floats) -> Floats:
        """The flows of the posed edges in the readings' own unit, from those of the links."""
        layout, chains = self.layout, self.layout.chains
        per_chain = np.where(estimable(layout, self.observed), layout.on_chains(flow), np.nan)
        flow = self.observed.unit * chains.on_edges(per_chain)
        return np.where(chains.of_edge == NO_EDGE, _known(self.problem), flow)

    def _validation(self) -> tuple[Floats, float, Ints]:
        """What the other sites predict of each reading, how far off that is, and the suspects."""
        found, observed, readings = self.found, self.observed, self.problem.readings
        link, factor = self.layout.links_read(readings)
        is_judged = (link != NO_EDGE) & (observed.n_sites > 1)
        predicted = np.maximum(found.held_out, 0.0) if self.layout.counts else found.held_out
        miss = np.abs(observed.value - predicted) / np.sqrt(found.held_out_variance)
        is_gross = is_judged & (found.gross[link] > 0.5)
        held_out = np.where(is_judged, observed.unit * factor * predicted[link], np.nan)
        suspects = np.flatnonzero(is_gross)
        sound, error = is_judged & ~is_gross, np.nan
        if observed.n_sites >= FEWEST_TO_VALIDATE and (size := typical(readings.value[sound])):
            error = typical((held_out - readings.value)[sound]) / size
        return held_out, error, suspects[np.argsort(-miss[link[suspects]], kind="stable")]


def impute_snapshot(problem: FlowProblem, priors: FlowPriors) -> FlowEstimate:
    snapshot = fit_snapshot(problem, priors)
    return readings_alone(problem) if snapshot is None else snapshot.estimate


def fit_snapshot(problem: FlowProblem, priors: FlowPriors) -> Snapshot | None:
    """None if nothing can be estimated."""
    if not (edges := within_reach(problem)).any():
        return None
    layout = lay_out(find_chains(problem, edges), priors)
    observed = observe(layout)
    if observed.unit == 0:  # Zeros alone say nothing of how large other flows are.
        return None
    covariates = describe(layout, observed, priors)
    expected = prior_flow(layout, observed, covariates, priors)
    candidates = Candidates(layout, expected, priors)
    found = average_models(candidates, observed)
    unlike = unrepresented(layout, observed, covariates, priors)
    spans = margins(layout, observed, found, unlike, priors)
    return Snapshot(problem, candidates, observed, found, unlike, spans)


def readings_alone(problem: FlowProblem) -> FlowEstimate:
    known, held_out = _known(problem), np.full(len(problem.readings), np.nan)
    none = np.empty(0, np.int64)
    return FlowEstimate(problem.flow, known, known, held_out, suspects=none, uses=USES)


def _known(problem: FlowProblem) -> Floats:
    return np.where(problem.given | problem.shut, problem.flow, np.nan)
