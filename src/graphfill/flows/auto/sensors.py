"""Choose the edges to measure, from the structure alone or from the readings so far."""

from dataclasses import replace

import numpy as np

from graphfill.estimates import SensorPlan
from graphfill.flows.auto.design import Design
from graphfill.flows.auto.expectation import expect
from graphfill.flows.auto.hypotheses import FEW_READINGS, flexible
from graphfill.flows.auto.imputation import USES
from graphfill.flows.auto.layout import Layout, lay_out
from graphfill.flows.auto.learning import Learner
from graphfill.graph import Graph
from graphfill.problems import FlowProblem, SensorProblem
from graphfill.support.arrays import Floats, Ints, Mask

ROUNDS, TAIL_ROUNDS = 4, 6
# `adaptive` tunes the model afresh whenever the readings have grown by this factor.
GROWTH = 1.1
# No balance is planned on as exact, which also keeps the gains well conditioned.
LEAST_LEAK = 1e-6
# To seek the leaks that no sensor has seen yet, plans add this many average ones at every node.
UNSEEN_LEAK, LEAST_UNSEEN_LEAK = 2.0, 1e-3


def plan_sensors(problem: SensorProblem, rng: np.random.Generator) -> SensorPlan:
    flows, budget, candidates = problem.flows, problem.budget, problem.candidates
    graph, flow, shut = flows.graph, flows.flow, flows.shut
    layout = lay_out(graph, flows, shut)
    edges, errors = np.zeros(0, np.int64), np.ones(1)
    if layout is not None and budget > 0:
        links, totals = _design(layout, flow, flows, candidates).choose(budget)
        edges, errors = layout.edges[links], np.sqrt(totals / (totals[0] or 1.0))
    edges = _with_loops(graph, edges, candidates, budget)
    return SensorPlan(edges, np.pad(errors, (0, budget + 1 - errors.size), "edge")[1:], USES)


def adaptive(problem: SensorProblem, rng: np.random.Generator) -> SensorPlan:
    if (read := problem.read) is None:
        return plan_sensors(problem, rng)
    flows, budget, candidates = problem.flows, problem.budget, problem.candidates
    graph, flow, shut = flows.graph, flows.flow, flows.shut
    layout = lay_out(graph, flows, shut)
    chosen, tuned_on = np.zeros(0, np.int64), 0
    if layout is not None:
        percents = np.ceil(np.arange(1, 101) * graph.n_edges / 100).astype(np.int64)
        for total in np.unique(np.minimum(percents, min(budget, layout.edges.size))):
            if chosen.size >= GROWTH * tuned_on:
                design = _design(layout, flow, flows, candidates & np.isnan(flow))
                tuned_on = chosen.size
            edges = layout.edges[design.choose(total - chosen.size)[0]]
            flow[edges] = read(edges)
            chosen = np.append(chosen, edges)
    return SensorPlan(_with_loops(graph, chosen, candidates, budget), uses=USES)


def _design(layout: Layout, flow: Floats, problem: FlowProblem, candidates: Mask) -> Design:
    expected = expect(layout, flow, problem)
    learner = Learner(layout, expected, flexible(layout, expected))
    tuned = expected.read.sum() >= FEW_READINGS
    if tuned:
        learner.tune(ROUNDS)
        learner.tune_tails(TAIL_ROUNDS)
    variances = learner.variances()
    leak = variances.leak + LEAST_LEAK
    may_leak = (learner.hypothesis.leak.base > 0) & ~expected.boundary
    if tuned and may_leak.any():
        leak[may_leak] += max(UNSEEN_LEAK * leak[may_leak].mean(), LEAST_UNSEEN_LEAK)
    free = layout.on_links(candidates, 0.0) > 0
    return Design(layout, learner.model, replace(variances, leak=leak), free)


def _with_loops(graph: Graph, edges: Ints, candidates: Mask, budget: int) -> Ints:
    """A loop tells of no other edge, so loops come last."""
    return np.append(edges, np.flatnonzero(candidates & (graph.tail == graph.head)))[:budget]
