"""Choose the edges to measure, from the structure alone or from the readings so far."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from graphfill.arrays import Floats, Ints, Mask
from graphfill.flows.auto.design import choose_greedily
from graphfill.flows.auto.expectation import expect
from graphfill.flows.auto.hypotheses import flexible
from graphfill.flows.auto.layout import lay_out
from graphfill.flows.auto.learning import Learner
from graphfill.flows.auto.structure import fingerprints
from graphfill.flows.knowledge import Knowledge
from graphfill.flows.sensors import candidate_edges
from graphfill.graph import Graph

K = dict(rounds=5, tail_rounds=5, few=10)


@dataclass(frozen=True)
class SensorPlan:
    """The `edges` to measure, best first, and the model's `expected_error` once each is added.

    That is the root mean square error over all edges, as a share of what it is before the first.
    """

    edges: Ints
    expected_error: Floats


def plan_sensors(
    graph: Graph,
    budget: int,
    flow: Floats | None = None,
    knowledge: Knowledge | None = None,
    *,
    allowed: Mask | None = None,
) -> SensorPlan:
    """Choose `budget` of the `allowed` edges that are not closed and have no reading in `flow`."""
    knowledge = knowledge or Knowledge()
    flow = np.full(graph.n_edges, np.nan) if flow is None else flow
    shut = np.isnan(flow) & (False if knowledge.closed is None else knowledge.closed)
    candidates = candidate_edges(graph, budget, shut | ~np.isnan(flow), allowed)
    layout = lay_out(graph, knowledge, shut)
    edges, errors = np.zeros(0, np.int64), np.ones(1)
    if layout is not None and budget > 0:
        expected = expect(layout, flow, knowledge)
        learner = Learner(layout, expected, flexible(layout, expected))
        if expected.read.sum() >= K["few"]:
            learner.tune(K["rounds"])
            learner.tune(K["tail_rounds"], tails=True)
        variances = learner.variances()
        variances = replace(variances, leak=variances.leak + 1e-6)
        free = layout.on_links(candidates, 0.0) > 0
        marks = fingerprints(graph)
        rank = marks[layout.ends.tail] + marks[layout.ends.head]
        links, totals = choose_greedily(
            learner._model, variances, min(budget, free.sum()), free, ~layout.is_difference, rank
        )
        edges = layout.edges[links]
        errors = np.sqrt(totals / totals[0]) if links.size else errors
    loops = np.flatnonzero(candidates & (graph.tail == graph.head))[: budget - edges.size]
    return SensorPlan(np.append(edges, loops), np.pad(errors, (0, loops.size), "edge")[1:])


def adaptive(
    graph: Graph,
    budget: int,
    rng: np.random.Generator,
    *,
    read: Callable[[Ints], Floats],
    knowledge: Knowledge | None = None,
) -> Ints:
    """Adaptive: choose 1% of the edges at a time, and `read` them before choosing more."""
    candidate_edges(graph, budget, None if knowledge is None else knowledge.closed, None)
    flow = np.full(graph.n_edges, np.nan)
    chosen = np.zeros(0, np.int64)
    for percent in range(1, 101):
        count = min(budget, math.ceil(percent * graph.n_edges / 100)) - chosen.size
        if count > 0:
            edges = plan_sensors(graph, count, flow, knowledge).edges
            flow[edges] = read(edges)
            chosen = np.append(chosen, edges)
    return chosen
