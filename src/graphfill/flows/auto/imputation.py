"""Auto: estimate the unmeasured flows, say how sure that is, and find readings that don't fit."""

import numpy as np

from graphfill.estimates import FlowEstimate
from graphfill.flows.auto.averaging import Posterior, posterior
from graphfill.flows.auto.chains import find_chains
from graphfill.flows.auto.intervals import margins
from graphfill.flows.auto.layout import Layout, lay_out
from graphfill.flows.auto.models import Candidates
from graphfill.flows.auto.observations import Observations, observe, typical
from graphfill.flows.auto.prior_flow import prior_flow
from graphfill.flows.auto.priors import DEFAULT_PRIORS, FlowPriors
from graphfill.flows.auto.propensity import unrepresented
from graphfill.flows.incidence import subgraph
from graphfill.flows.periods import each_period
from graphfill.graph import Graph
from graphfill.problems import NO_EDGE, UNKNOWN, FlowProblem
from graphfill.support.arrays import Floats, Ints, Mask

FEWEST_TO_VALIDATE = 5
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


@each_period
def impute(problem: FlowProblem, *, priors: FlowPriors = DEFAULT_PRIORS) -> FlowEstimate:
    given = np.where(problem.given | problem.shut, problem.flow, np.nan)
    nothing = FlowEstimate(
        problem.flow, given, given, np.full(len(problem.readings), np.nan), uses=USES
    )
    if not (edges := _within_reach(problem)).any():
        return nothing
    chains = find_chains(problem, edges)
    layout = lay_out(chains, priors)
    observed = observe(layout)
    if observed.unit == 0:  # Zeros alone say nothing of how large other flows are.
        return nothing
    expected = prior_flow(layout, observed, priors)
    found = posterior(Candidates(layout, expected, priors), observed)
    unlike = unrepresented(layout, observed, priors)
    reach = margins(layout, observed, found, unlike, priors)

    unit, estimable = observed.unit, _estimable(layout, observed)
    flow = unit * chains.on_edges(np.where(estimable, layout.on_chains(found.flow), np.nan))
    below, above = unit * np.where(
        problem.given, reach.of_reading[:, chains.of_edge], reach.elsewhere[:, chains.of_edge]
    )
    below, above = np.where(chains.sign > 0, [below, above], [above, below])
    low, high = np.maximum(flow - below, 0.0 if layout.counts else -np.inf), flow + above
    is_exact = ~(problem.reading_error > 0)
    settled = ~edges | (problem.given & is_exact)
    flow, low, high = (np.where(settled, given, values) for values in (flow, low, high))
    flow = np.where(problem.given, given, flow)
    held_out, error, suspects = _validation(problem, layout, observed, found)
    return FlowEstimate(
        flow=flow,
        low=np.minimum(low, flow),
        high=np.maximum(high, flow),
        held_out=held_out,
        cross_validated_error=error,
        suspects=suspects,
        unrepresented=np.where(edges & ~problem.measured, unlike[chains.of_edge], 0.0),
        importance={} if expected.prediction is None else expected.prediction.importance,
        uses=USES,
    )


def _within_reach(problem: FlowProblem) -> Mask:
    """The edges that can carry flow, in the parts of the network about which anything is known."""
    graph = problem.graph
    edges = ~problem.shut & (graph.tail != graph.head)
    known = problem.measured | _described(problem)
    part = subgraph(graph, edges).component
    informed = part[graph.tail[known & edges]]
    if problem.supply is not None:
        informed = np.append(informed, part[~np.isnan(problem.supply)])
    return edges & np.isin(part[graph.tail], informed)


def _described(problem: FlowProblem) -> Mask:
    """The edges that a model's flow, or for counts an attribute, can speak for."""
    columns = [] if problem.prior is None else [problem.prior]
    if problem.nonnegative:
        columns += problem.attributes.values()
    filled = [~np.isnan(c) if c.dtype.kind == "f" else c != UNKNOWN for c in columns]
    return np.any([np.zeros(problem.graph.n_edges, bool), *filled], axis=0)


def _estimable(layout: Layout, observed: Observations) -> Mask:
    """The chains that a reading or a stated supply bears on.

    A boundary node takes up any flow, so it connects nothing. Links beyond it, or on an island, can
    only resemble the read ones, and it takes a few sites to check that.
    """
    problem = layout.chains.problem
    graph, own = problem.graph, np.arange(problem.graph.n_edges)
    if observed.n_sites >= FEWEST_TO_VALIDATE:
        return np.ones(own.size, bool)
    ends = np.stack([graph.tail, graph.head])
    is_open = (layout.on_nodes(problem.boundary, 0.0) > 0) & np.isnan(
        layout.on_nodes(problem.supply)
    )
    ends = np.where(is_open[ends], graph.n_nodes + layout.road[own], ends)
    part = Graph(graph.n_nodes + own.size, *ends).component
    informed = part[ends[0, problem.measured]]
    if problem.supply is not None:
        informed = np.append(informed, part[np.flatnonzero(~np.isnan(problem.supply))])
    modelled = False if problem.prior is None else ~np.isnan(problem.prior)
    return np.isin(part[ends[0]], informed) | modelled


def _validation(
    problem: FlowProblem, layout: Layout, observed: Observations, found: Posterior
) -> tuple[Floats, float, Ints]:
    """What the other sites predict of each posed reading, how far off that is, and the suspects."""
    chains, readings = layout.chains, problem.readings
    chain = chains.of_edge[readings.edge]
    link = np.where(layout.is_net[chain], layout.road[chain], chain)
    is_judged = (chain != NO_EDGE) & (observed.n_sites > 1)
    predicted = np.maximum(found.held_out, 0.0) if layout.counts else found.held_out
    factor = observed.unit * chains.sign[readings.edge] * (1 + readings.is_sum)
    miss = np.abs(observed.value - predicted) / np.sqrt(found.held_out_variance)
    is_gross = is_judged & (found.gross[link] > 0.5)
    held_out, suspects = (
        np.where(is_judged, factor * predicted[link], np.nan),
        np.flatnonzero(is_gross),
    )
    sound, error = is_judged & ~is_gross, np.nan
    if observed.n_sites >= FEWEST_TO_VALIDATE and (size := typical(readings.value[sound])):
        error = typical((held_out - readings.value)[sound]) / size
    return held_out, error, suspects[np.argsort(-miss[link[suspects]], kind="stable")]
