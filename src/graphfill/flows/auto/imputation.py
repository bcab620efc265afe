"""Auto: estimate the unmeasured flows, say how sure that is, and find readings that don't fit."""

import numpy as np

from graphfill.estimates import FlowEstimate
from graphfill.flows.auto.averaging import average_models
from graphfill.flows.auto.chains import find_chains
from graphfill.flows.auto.covariates import describe
from graphfill.flows.auto.intervals import Margins, margins
from graphfill.flows.auto.layout import Layout, lay_out
from graphfill.flows.auto.models import Candidates
from graphfill.flows.auto.observations import FEWEST_TO_VALIDATE, Observations, observe, typical
from graphfill.flows.auto.physics.estimation import estimate_state, follows_physics
from graphfill.flows.auto.posterior import Posterior
from graphfill.flows.auto.prior_flow import prior_flow
from graphfill.flows.auto.priors import DEFAULT_PRIORS, FlowPriors
from graphfill.flows.auto.propensity import unrepresented
from graphfill.flows.auto.reach import estimable, within_reach
from graphfill.flows.periods import each_period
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


def impute(problem: FlowProblem, *, priors: FlowPriors = DEFAULT_PRIORS) -> FlowEstimate:
    if follows_physics(problem, priors):
        return estimate_state(problem, priors)
    return _by_conservation(problem, priors)


@each_period
def _by_conservation(problem: FlowProblem, priors: FlowPriors) -> FlowEstimate:
    if not (edges := within_reach(problem)).any():
        return _readings_alone(problem)
    layout = lay_out(find_chains(problem, edges), priors)
    observed = observe(layout)
    if observed.unit == 0:  # Zeros alone say nothing of how large other flows are.
        return _readings_alone(problem)
    covariates = describe(layout, observed, priors)
    expected = prior_flow(layout, observed, covariates, priors)
    found = average_models(Candidates(layout, expected, priors), observed)
    unlike = unrepresented(layout, observed, covariates, priors)
    spans = margins(layout, observed, found, unlike, priors)

    flow, low, high = _on_edges(problem, layout, observed, found, spans)
    held_out, error, suspects = _validation(problem, layout, observed, found)
    return FlowEstimate(
        flow=flow,
        low=low,
        high=high,
        held_out=held_out,
        cross_validated_error=error,
        suspects=suspects,
        unrepresented=np.where(edges & ~problem.measured, unlike[layout.chains.of_edge], 0.0),
        importance={} if expected.prediction is None else expected.prediction.importance,
        uses=USES,
    )


def _known(problem: FlowProblem) -> Floats:
    return np.where(problem.given | problem.shut, problem.flow, np.nan)


def _readings_alone(problem: FlowProblem) -> FlowEstimate:
    known, held_out = _known(problem), np.full(len(problem.readings), np.nan)
    return FlowEstimate(problem.flow, known, known, held_out, uses=USES)


def _on_edges(
    problem: FlowProblem, layout: Layout, observed: Observations, found: Posterior, spans: Margins
) -> tuple[Floats, Floats, Floats]:
    """The flow of each posed edge and the ends of its interval, in the readings' own unit."""
    chains, known = layout.chains, _known(problem)
    per_chain = np.where(estimable(layout, observed), layout.on_chains(found.flow), np.nan)
    flow = observed.unit * chains.on_edges(per_chain)
    of_reading, elsewhere = (observed.unit * each[:, chains.of_edge] for each in spans)
    span = np.where(problem.given, of_reading, elsewhere)
    below, above = np.where(chains.sign > 0, span, span[::-1])
    low, high = np.maximum(flow - below, 0.0 if layout.counts else -np.inf), flow + above
    is_exact = (chains.of_edge == NO_EDGE) | (problem.given & ~(problem.reading_error > 0))
    low, high = np.where(is_exact, known, [low, high])
    flow = np.where(is_exact | problem.given, known, flow)
    return flow, np.minimum(low, flow), np.maximum(high, flow)


def _validation(
    problem: FlowProblem, layout: Layout, observed: Observations, found: Posterior
) -> tuple[Floats, float, Ints]:
    """What the other sites predict of each posed reading, how far off that is, and the suspects."""
    chains, readings = layout.chains, problem.readings
    chain = chains.of_edge[readings.edge]
    # A count of both directions stands on the first of the twins.
    link = np.where(layout.is_net[chain], layout.road[chain], chain)
    is_judged = (chain != NO_EDGE) & (observed.n_sites > 1)
    predicted = np.maximum(found.held_out, 0.0) if layout.counts else found.held_out
    factor = observed.unit * chains.sign[readings.edge] * (1 + readings.is_sum)
    miss = np.abs(observed.value - predicted) / np.sqrt(found.held_out_variance)
    is_gross = is_judged & (found.gross[link] > 0.5)
    held_out = np.where(is_judged, factor * predicted[link], np.nan)
    suspects = np.flatnonzero(is_gross)
    sound, error = is_judged & ~is_gross, np.nan
    if observed.n_sites >= FEWEST_TO_VALIDATE and (size := typical(readings.value[sound])):
        error = typical((held_out - readings.value)[sound]) / size
    return held_out, error, suspects[np.argsort(-miss[link[suspects]], kind="stable")]
