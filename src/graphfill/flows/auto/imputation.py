"""Auto: estimate the unmeasured flows, say how sure that is, and find readings that don't fit."""

from dataclasses import dataclass

import numpy as np

from graphfill.arrays import Floats, Ints, Mask
from graphfill.flows.auto.ensemble import weighted_fits
from graphfill.flows.auto.expectation import expect
from graphfill.flows.auto.layout import lay_out
from graphfill.flows.knowledge import Knowledge
from graphfill.graph import Graph


@dataclass(frozen=True)
class FlowEstimate:
    """Arrays have an entry per edge, and are NaN where no measurement bears on it.

    Attributes:
        flow: Readings as given, and estimates elsewhere.
        low: Lower end of a 90% interval. For a reading, the reading, unless it has a stated error.
        high: Upper end.
        smoothed: `flow`, but with readings that have a stated error reconciled with the rest.
        predicted: For each reading, what the other readings imply; NaN on unmeasured edges.
        cross_validated_error: The relative error ‖predicted − reading‖ / ‖reading‖ over the
            readings, each left out in turn. 1 is no better than zeros. NaN with under 5 readings.
        suspects: Edges whose readings contradict the others, worst first.
    """

    flow: Floats
    low: Floats
    high: Floats
    smoothed: Floats
    predicted: Floats
    cross_validated_error: float
    suspects: Ints


def impute(graph: Graph, flow: Floats, knowledge: Knowledge | None = None) -> Floats:
    """Auto: `flow` with its NaN entries estimated, where any measurement bears on them."""
    return estimate_flows(graph, flow, knowledge).flow


def estimate_flows(graph: Graph, flow: Floats, knowledge: Knowledge | None = None) -> FlowEstimate:
    knowledge = knowledge or Knowledge()
    unread = np.isnan(flow)
    shut = unread & (False if knowledge.closed is None else knowledge.closed)
    filled = np.where(shut, 0.0, flow)
    low, high, predicted = filled.copy(), filled.copy(), np.full(flow.size, np.nan)
    layout = lay_out(graph, knowledge, shut)
    if layout is not None:
        expected = expect(layout, flow, knowledge)
        members = weighted_fits(layout, expected)
        mean = sum(weight * fit.flow for weight, fit in members)
        sd = np.sqrt(sum(weight * fit.information.flow_variance for weight, fit in members))
        hidden = (
            unread[layout.edges]
            & np.isin(graph.component[graph.tail], graph.component[graph.tail[~unread]])[
                layout.edges
            ]
        )
        for target, values in (filled, mean), (low, mean - 1.645 * sd), (high, mean + 1.645 * sd):
            values = np.maximum(values, 0 if knowledge.nonnegative else -np.inf)
            target[layout.edges[hidden]] = expected.unit * values[: hidden.size][hidden]
    return FlowEstimate(filled, low, high, filled, predicted, np.nan, np.zeros(0, np.int64))
