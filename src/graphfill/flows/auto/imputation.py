"""Auto: estimate the unmeasured flows, say how sure that is, and find readings that don't fit."""

from dataclasses import dataclass

import numpy as np

from graphfill.arrays import Floats, Ints, Mask
from graphfill.flows.auto.ensemble import mean_flow, tuned_ensemble
from graphfill.flows.auto.expectation import Expectation, expect
from graphfill.flows.auto.hypotheses import FEW_READINGS
from graphfill.flows.auto.intervals import uncertainty
from graphfill.flows.auto.layout import Layout, lay_out, shut_edges
from graphfill.flows.auto.suspects import suspects
from graphfill.flows.knowledge import Knowledge
from graphfill.graph import Graph

FEWEST_TO_VALIDATE = 5


@dataclass(frozen=True)
class FlowEstimate:
    """Arrays have an entry per edge, and are NaN where no measurement bears on it.

    Attributes:
        flow: Readings as given, and estimates elsewhere.
        low: Lower end of a 90% interval. For a reading, the reading, unless it has a stated error.
        high: Upper end.
        predicted: For each reading, what the other readings imply; NaN on unmeasured edges.
        cross_validated_error: The relative error ‖predicted − reading‖ / ‖reading‖ over the
            readings, each left out in turn. 1 is no better than zeros. NaN with under 5 readings.
        suspects: Edges whose readings contradict the others, worst first.
    """

    flow: Floats
    low: Floats
    high: Floats
    predicted: Floats
    cross_validated_error: float
    suspects: Ints


def impute(graph: Graph, flow: Floats, knowledge: Knowledge | None = None) -> Floats:
    """Auto: `flow` with its NaN entries estimated, where any measurement bears on them."""
    knowledge = knowledge or Knowledge()
    shut = shut_edges(flow, knowledge)
    given, layout = np.where(shut, 0.0, flow), lay_out(graph, knowledge, shut)
    if layout is None:
        return given
    expected = expect(layout, flow, knowledge)
    mean = mean_flow(tuned_ensemble(layout, expected), expected)
    return _filled(given, layout, _estimable(layout, expected), expected.unit * mean)


def estimate_flows(graph: Graph, flow: Floats, knowledge: Knowledge | None = None) -> FlowEstimate:
    """What `impute` gives, with intervals and checks."""
    knowledge = knowledge or Knowledge()
    shut = shut_edges(flow, knowledge)
    given, layout = np.where(shut, 0.0, flow), lay_out(graph, knowledge, shut)
    blank = np.full(flow.size, np.nan)
    if layout is None:
        return FlowEstimate(given, given, given, blank, np.nan, np.zeros(0, np.int64))
    expected = expect(layout, flow, knowledge)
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
        predicted=_filled(blank, layout, expected.read, unit * predicted),
        cross_validated_error=_relative_error(
            predicted[expected.read], expected.readings[expected.read]
        ),
        suspects=layout.edges[suspects(layout, expected, ensemble.likeliest)],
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
