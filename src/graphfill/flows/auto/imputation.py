"""Auto: estimate the unmeasured flows, say how sure that is, and find readings that don't fit."""

import numpy as np

from graphfill.estimates import FlowEstimate
from graphfill.flows.auto.ensemble import mean_flow, tuned_ensemble
from graphfill.flows.auto.expectation import Expectation, expect
from graphfill.flows.auto.hypotheses import FEW_READINGS
from graphfill.flows.auto.intervals import uncertainty
from graphfill.flows.auto.layout import Layout, lay_out
from graphfill.flows.auto.suspects import suspects
from graphfill.flows.periods import each_period
from graphfill.graph import Graph
from graphfill.problems import FlowProblem
from graphfill.support.arrays import Floats, Mask

FEWEST_TO_VALIDATE = 5


USES = (
    "boundary",
    "supply",
    "capacity",
    "reading_error",
    "resistance",
    "travel_cost",
    "nonnegative",
)


@each_period
def impute(problem: FlowProblem) -> FlowEstimate:
    graph, flow, shut = problem.graph, problem.flow, problem.shut
    given, layout = np.where(shut, 0.0, flow), lay_out(graph, problem, shut)
    blank = np.full(flow.size, np.nan)
    if layout is None:
        return FlowEstimate(given, given, given, problem.readings.under(blank), uses=USES)
    expected = expect(layout, flow, problem)
    ensemble = tuned_ensemble(layout, expected)
    mean = mean_flow(ensemble, expected)
    low, high, predicted = uncertainty(ensemble, expected, mean)
    estimable, unit = _estimable(layout, expected), expected.unit
    uncertain = estimable | (expected.read & (expected.noise > 0))
    filled = _filled(given, layout, estimable, unit * mean)
    return FlowEstimate(
        flow=filled,
        low=np.minimum(filled, _filled(given, layout, uncertain, unit * low)),
        high=np.maximum(filled, _filled(given, layout, uncertain, unit * high)),
        held_out=problem.readings.under(_filled(blank, layout, expected.read, unit * predicted)),
        uses=USES,
        cross_validated_error=_relative_error(
            predicted[expected.read], expected.readings[expected.read]
        ),
        suspects=np.flatnonzero(
            np.isin(
                problem.readings.edge, layout.edges[suspects(layout, expected, ensemble.likeliest)]
            )
        ),
    )


def _estimable(layout: Layout, expected: Expectation) -> Mask:
    """The links, not read on their own, that a reading or a stated supply is connected to.

    A boundary node takes up any flow, so it connects nothing, unless there are enough readings to
    learn how flows on either side of it go together.
    """
    links = layout.links
    ends = np.stack([links.tail, links.head])
    if expected.read.sum() < FEW_READINGS:
        ends = np.where(expected.boundary[ends], links.n_nodes + np.arange(links.n_edges), ends)
    part = Graph(links.n_nodes + links.n_edges, ends[0], ends[1]).component
    informed = np.zeros(part.size, bool)
    informed[part[ends[0, expected.read]]] = True
    informed[part[np.flatnonzero(~np.isnan(expected.supply_error))]] = True
    return informed[part[ends[0]]] & (~expected.read | expected.is_half) & ~layout.is_difference


def _filled(per_edge: Floats, layout: Layout, which: Mask, per_link: Floats) -> Floats:
    filled, links = per_edge.copy(), np.flatnonzero(which)
    filled[layout.edges[links]] = per_link[links]
    return filled


def _relative_error(predicted: Floats, readings: Floats) -> float:
    if readings.size < FEWEST_TO_VALIDATE or not readings.any():
        return np.nan
    return float(np.linalg.norm(predicted - readings) / np.linalg.norm(readings))
