"""Which readings a method is shown, and how they are spoilt. Sites are read or hidden whole."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.random import Generator

from graphfill.bench.config.comparisons import Split
from graphfill.bench.experiments.flow_scores import FlowCase
from graphfill.errors import InputError
from graphfill.flows.methods import choose_sensors
from graphfill.problems import FlowProblem, Readings, SensorProblem
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.support.validation import Function

_BUSY_QUANTILE = 0.9
_LEGS_OF_A_JUNCTION = 3


def labeled_count(fraction: float, n_edges: int) -> int:
    """⌈fraction · n_edges⌉, without the round-off that makes 0.07 · 100 exceed 7."""
    return math.ceil(round(fraction * n_edges, 9))


def chosen_sites(truth: FlowProblem, chooser: Function, budget: int, rng: Generator) -> Ints:
    """The sites to read, best first. A site's first edge stands for it."""
    readings, flow = truth.readings, truth.averaged().flow
    sites, first = np.unique(readings.site, return_index=True)
    site_of = np.full(flow.size, -1)
    site_of[readings.edge[first]] = sites
    seen = [np.empty(0, int)]

    def read(edges: Ints) -> Floats:
        seen.append(np.ravel(edges))
        return flow[edges]

    unread = replace(truth, closed=truth.shut).reading(readings[:0]).averaged()
    order = choose_sensors(chooser, SensorProblem(unread, budget, site_of >= 0, read), rng).edges
    asked = pd.unique(np.concatenate(seen))
    asked = asked[site_of[asked] >= 0][:budget]
    if not np.array_equal(asked, order[: asked.size]):
        raise InputError("A chooser of sensors must return the edges that it read first, in order.")
    return site_of[order]


def flow_cases(
    truth: FlowProblem, among: Mask, split: Split, chooser: Function, rng: Generator
) -> list[FlowCase]:
    """One trial's case, or one for each fold. Only the edges `among` may be read."""
    offered, number = _as_sums(truth) if split.two_way else (truth, np.arange(len(truth.readings)))
    readings = offered.readings
    eligible = offered.reading(readings[among[readings.edge]])
    only_in_a_sum = readings.is_sum[number] & ~truth.readings.is_sum
    cases = []
    for sites in _sites_to_read(eligible, split, chooser, rng):
        read = np.isin(readings.site, sites)
        hidden = ~read[number] | only_in_a_sum
        if not hidden.any():
            raise InputError("The split hides no reading, so there is nothing to score.")
        cases.append(FlowCase(offered.reading(readings[read]), truth.readings, hidden))
    return cases


def with_noise(case: FlowCase, noise: float, rng: Generator) -> FlowCase:
    """A lognormal factor with mean 1 on each reading, so that a count stays a count."""
    spread = math.sqrt(math.log1p(noise**2))
    return _scaled(case, rng.lognormal(-(spread**2) / 2, spread, len(case.problem.readings)))


def with_gross_error(case: FlowCase, factor: float, rng: Generator) -> FlowCase:
    size = np.abs(case.problem.readings.value)
    wrong = rng.choice(np.flatnonzero(size >= np.quantile(size, _BUSY_QUANTILE)), 1)
    factors = np.ones(size.size)
    factors[wrong] = factor
    return replace(_scaled(case, factors), gross=wrong)


def without_gross_errors(case: FlowCase) -> FlowCase:
    readings = case.problem.readings
    sound = readings[np.delete(np.arange(len(readings)), case.gross)]
    return replace(case, problem=case.problem.reading(sound), gross=case.gross[:0])


def _scaled(case: FlowCase, factors: Floats) -> FlowCase:
    readings = case.problem.readings
    spoilt = replace(readings, value=readings.value * factors)
    return replace(case, problem=case.problem.reading(spoilt))


def _sites_to_read(
    problem: FlowProblem, split: Split, chooser: Function, rng: Generator
) -> list[Ints]:
    sites = np.unique(problem.readings.site)
    count = split.folds or split.count or labeled_count(split.share or 0, sites.size)
    if not 0 < count <= sites.size:
        raise InputError(f"The split needs {max(count, 1):,} sites, and has {sites.size:,}.")
    if split.folds:
        return [np.setdiff1d(sites, fold) for fold in np.array_split(rng.permutation(sites), count)]
    pickers: dict[str, Callable[[], Ints]] = {
        "random": lambda: chosen_sites(problem, chooser, count, rng),
        "busiest": lambda: _busiest_first(problem.readings)[:count],
        "junctions": lambda: _at_junctions(problem, count, rng),
    }
    return [pickers[split.pick]()]


def _busiest_first(readings: Readings) -> Ints:
    return pd.unique(readings.site[np.argsort(-np.abs(readings.value), kind="stable")])


def _at_junctions(problem: FlowProblem, count: int, rng: Generator) -> Ints:
    """The sites on all legs of random junctions, until there are at least `count`."""
    graph, readings = problem.graph, problem.readings
    is_junction = (graph.adjacency != 0).sum(axis=1) >= _LEGS_OF_A_JUNCTION
    turn = np.where(is_junction, rng.permutation(graph.n_nodes), np.inf)
    read_at = pd.Series(np.minimum(turn[graph.tail], turn[graph.head])[readings.edge])
    first_read_at = read_at.groupby(readings.site).min()
    last = first_read_at.nsmallest(count).max()
    if np.isinf(last):
        raise InputError(f"Fewer than {count:,} sites lie at a junction.")
    return first_read_at.index[first_read_at <= last].to_numpy()


def _as_sums(truth: FlowProblem) -> tuple[FlowProblem, Ints]:
    """Add up the readings of opposite links, and give the new number of each old reading."""
    readings, graph = truth.readings, truth.graph
    tail, head = graph.tail[readings.edge], graph.head[readings.edge]
    road = np.array([readings.period, np.minimum(tail, head), np.maximum(tail, head)])
    _, group = np.unique(road, axis=1, return_inverse=True)
    forward = np.bincount(group, tail < head)
    is_pair = (
        (np.bincount(group) == 2) & (forward == 1) & (np.bincount(group, readings.is_sum) == 0)
    )
    pairs = np.flatnonzero(is_pair[group])
    one, other = pairs[np.argsort(group[pairs], kind="stable")].reshape(-1, 2).T
    if one.size == 0:
        raise InputError("No two opposite links both have a reading, so there is no two-way sum.")
    opposite, value, error = readings.opposite.copy(), readings.value.copy(), readings.error.copy()
    opposite[one] = readings.edge[other]
    value[one] += value[other]
    error[one] = np.hypot(error[one], error[other])
    stands_in = np.arange(len(readings))
    stands_in[other] = one
    kept, number = np.unique(stands_in, return_inverse=True)
    sums = replace(readings, opposite=opposite, value=value, error=error)[kept]
    return replace(truth, readings=sums, counts=True), number
