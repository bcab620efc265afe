"""Meters and gauges on a simulated water or power network."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from graphfill.bench.config.comparisons import Split
from graphfill.bench.experiments.flow_scores import FlowCase
from graphfill.bench.experiments.flow_splits import labeled_count
from graphfill.bench.experiments.simulation import Simulated
from graphfill.errors import InputError
from graphfill.problems import FlowProblem, Readings
from graphfill.support.arrays import Mask

# The standard deviation of a reading of a pressure, in metres.
_GAUGE_ERROR = 0.1


def model_case(
    model: FlowProblem, simulated: Simulated, number: int, split: Split, rng: Generator
) -> FlowCase:
    """Trials take the draws that have a solution in turn. A larger share adds to a smaller one."""
    physics, graph, state = model.physics, model.graph, int(split.leak)
    assert physics is not None and model.prior is not None
    if split.count or split.folds or split.gaps or split.among or split.pick != "random":
        raise InputError("A simulated network is read at a random `share` of its edges.")
    solved = np.flatnonzero(~np.isnan(simulated.flow[state]).any(axis=(1, 2)))
    if not solved.size:
        raise InputError("No draw of the simulated network has a solution.")
    draw = solved[number % solved.size]
    flow, head = simulated.flow[state, draw], simulated.head[state, draw]
    if split.exact:
        flow, head = np.atleast_2d(model.prior, physics.head)

    is_fixed = ~np.isnan(physics.head_error)
    at_sources = split.sources & (is_fixed[graph.tail] | is_fixed[graph.head] | simulated.is_pump)
    is_read = at_sources | _some(~at_sources, split.share or 0, rng)
    truth = Readings.of(flow)
    readings = truth[is_read[truth.edge]]
    noise = split.noise * np.abs(readings.value) + split.noise_floor
    readings = replace(readings, value=rng.normal(readings.value, noise))
    if split.gauges:
        gauged = rng.normal(head, _GAUGE_ERROR * physics.metre)
        gauged[:, ~_some(~is_fixed, split.gauges, rng)] = np.nan
        physics = replace(physics, gauged=gauged.reshape(physics.head.shape))
    problem = replace(model, readings=readings, physics=physics)
    leak_node = int(simulated.leak_node[draw]) if split.leak else None
    return FlowCase(problem, truth, ~is_read[truth.edge], leak_node=leak_node)


def _some(among: Mask, share: float, rng: Generator) -> Mask:
    chosen = np.zeros(among.size, bool)
    chosen[rng.permutation(np.flatnonzero(among))[: labeled_count(share, int(among.sum()))]] = True
    return chosen
