"""Choose the edges to measure, from the structure alone or from the readings so far."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from graphfill.estimates import SensorPlan
from graphfill.flows.auto.chains import find_chains
from graphfill.flows.auto.covariates import describe
from graphfill.flows.auto.design import Design
from graphfill.flows.auto.layout import lay_out
from graphfill.flows.auto.models import Candidates
from graphfill.flows.auto.observations import Observations, observe
from graphfill.flows.auto.physics.estimation import follows_physics, plan_meters
from graphfill.flows.auto.prior_flow import prior_flow
from graphfill.flows.auto.priors import DEFAULT_PRIORS, FlowPriors
from graphfill.flows.auto.sample import draw_sample
from graphfill.flows.auto.series.gaps import fill_gaps
from graphfill.flows.auto.series.meters import tabulate
from graphfill.flows.auto.series.typical import Typical, typical_period
from graphfill.flows.auto.snapshot import USES
from graphfill.flows.auto.structure import fingerprints
from graphfill.flows.auto.tuning import Tuner
from graphfill.problems import NO_EDGE, FlowProblem, Readings, SensorProblem
from graphfill.support.arrays import Floats, Ints, Mask

ROUNDS, TAIL_ROUNDS = 4, 6
# `adaptive` tunes the model afresh whenever the readings have grown by this factor.
GROWTH = 1.1
# No balance is planned on as exact, which also keeps the gains well conditioned.
LEAST_LEAK = 1e-6
# To seek the leaks that no sensor has seen yet, plans add this many average ones at every node.
UNSEEN_LEAK, LEAST_UNSEEN_LEAK = 2.0, 1e-3


def plan_sensors(
    problem: SensorProblem, rng: Generator, *, priors: FlowPriors = DEFAULT_PRIORS
) -> SensorPlan:
    if follows_physics(problem.flows, priors):
        return plan_meters(problem, priors)
    flows, series = problem.flows.averaged(), None
    if problem.flows.n_periods > 1 and len(flows.readings) and priors.has("series"):
        meters = tabulate(problem.flows)
        series = typical_period(
            problem.flows, meters, fill_gaps(problem.flows, meters, priors).flow
        )
        flows = series.problem
    edges, totals = _Planner(flows, problem.candidates, priors, series).choose(problem.budget)
    return SensorPlan(edges, np.sqrt(totals[1:] / totals[0]) if totals[0] else totals[1:] + 1, USES)


def adaptive(
    problem: SensorProblem, rng: Generator, *, priors: FlowPriors = DEFAULT_PRIORS
) -> SensorPlan:
    """Read each hundredth of the edges before choosing the next."""
    if problem.read is None:
        return plan_sensors(problem, rng, priors=priors)
    flows, candidates = problem.flows.averaged(), problem.candidates.copy()
    chosen, tuned_on = np.zeros(0, np.int64), 0
    percents = np.ceil(np.arange(1, 101) * flows.graph.n_edges / 100).astype(np.int64)
    for total in np.unique(np.minimum(percents, problem.budget)):
        if chosen.size >= GROWTH * tuned_on:
            planner, tuned_on = _Planner(flows, candidates, priors), chosen.size
        edges = planner.choose(total - chosen.size)[0]
        flows = flows.reading(flows.readings + Readings.on(edges, problem.read(edges)))
        chosen, candidates[edges] = np.append(chosen, edges), False
    return SensorPlan(chosen, uses=USES)


def _tuned(models: Candidates, observed: Observations) -> Tuner:
    tuner = Tuner(models, models.flexible(), observed)
    if sample := draw_sample(models, observed):
        trial = sample.tuner(tuner.model)
        trial.tune(ROUNDS)
        tuner.adopt(trial, sample.links)
    tuner.tune(1 if sample else ROUNDS)
    tuner.tune_tails(TAIL_ROUNDS if models.priors.has("heavy_tails") and observed.read.any() else 0)
    return tuner


class _Planner:
    """Places one sensor per chain while any is unread. Each call of `choose` gives further ones."""

    def __init__(
        self,
        problem: FlowProblem,
        candidates: Mask,
        priors: FlowPriors,
        series: Typical | None = None,
    ) -> None:
        graph, marks = problem.graph, fingerprints(problem.graph)
        is_loop = graph.tail == graph.head
        # A loop tells of no other edge, so loops come last.
        order = np.lexsort((marks[graph.tail] + marks[graph.head], is_loop))
        self._spare = order[candidates[order]]
        self._design: Design | None = None
        if not (edges := ~problem.shut & ~is_loop).any():
            return
        chains = find_chains(problem, edges)
        layout = lay_out(chains, priors)
        observed = observe(layout)
        expected = prior_flow(layout, observed, describe(layout, observed, priors), priors)
        models = Candidates(layout, expected, priors)
        tuner = _tuned(models, observed)
        variances = tuner.variances()
        if series is not None and observed.unit and (sound := observed.read & ~tuner.gross).any():
            # The deviations from the typical period are to be measured too.
            models, deviations = series.as_one_reading(models, observed, sound)
            more, share = (
                _tuned(models, deviations).variances(),
                (deviations.unit / observed.unit) ** 2,
            )
            variances = replace(
                variances,
                edge=variances.edge + share * more.edge,
                leak=variances.leak + share * more.leak,
                field=variances.field + share * more.field,
            )
        leak = variances.leak + LEAST_LEAK
        may_leak = (tuner.model.leak.base > 0) & ~expected.boundary
        if observed.read.any() and may_leak.any():
            leak[may_leak] += max(UNSEEN_LEAK * leak[may_leak].mean(), LEAST_UNSEEN_LEAK)

        pieces = self._spare[chains.of_edge[self._spare] != NO_EDGE]
        links, first = np.unique(chains.of_edge[pieces], return_index=True)
        self._piece = np.full(layout.links.n_edges, NO_EDGE)
        self._piece[links] = pieces[first]
        free = (self._piece != NO_EDGE) & np.isinf(variances.noise) & ~layout.is_net
        self._design = Design(layout, tuner.gaussian, replace(variances, leak=leak), free)

    def choose(self, budget: int) -> tuple[Ints, Floats]:
        """The edges, and the total variance before the first and after each."""
        edges: Ints = np.zeros(0, np.int64)
        totals: Floats = np.zeros(1)
        if self._design is not None:
            links, totals = self._design.choose(budget)
            edges = self._piece[links]
        edges = np.append(edges, self._spare[~np.isin(self._spare, edges)])
        edges, self._spare = np.split(edges, [budget])
        return edges, np.pad(totals, (0, budget + 1 - totals.size), "edge")
