"""Hide flows, fill them in and score the result, over labeled fractions and trials."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from graphfill.bench.config.sweeps import FlowMethod, FlowSweep
from graphfill.bench.experiments.calling import blaming, find_method
from graphfill.bench.experiments.flow_scores import flow_scores
from graphfill.bench.experiments.prepared import load_prepared
from graphfill.bench.experiments.seeding import generator
from graphfill.bench.experiments.tables import write_table
from graphfill.errors import InputError
from graphfill.flows.methods import IMPUTERS, SENSOR_CHOOSERS, choose_sensors, impute
from graphfill.problems import FlowProblem, SensorProblem
from graphfill.support.arrays import Floats, Ints
from graphfill.support.progress import track


def sweep_flows(name: str, sweep: FlowSweep, seed: int, prepared: Path, output: Path) -> None:
    data = load_prepared(prepared)
    runs = [
        (label, method, trial)
        for label, method in sweep.methods.items()
        for trial in range(method.trials or sweep.trials)
    ]
    rows = []
    for label, method, trial in track(runs, f"Sweeping {name}"):
        truth = data.trial(trial)
        # Methods get equal generators, so those that label at random label the same edges.
        rng = generator(seed, name, trial)
        with blaming(label, name):
            curve = _curve(truth, method, method.fractions or sweep.fractions, rng)
            for fraction, scores in curve:
                point = {"labeled_fraction": fraction, "trial": trial}
                rows.append({"dataset": name, "method": label, **point, **scores})
    write_table(pd.DataFrame(rows), output)


def labeled_count(fraction: float, n_edges: int) -> int:
    """⌈fraction · n_edges⌉, without the round-off that makes 0.07 · 100 exceed 7."""
    return math.ceil(round(fraction * n_edges, 9))


def _curve(
    truth: FlowProblem, method: FlowMethod, fractions: tuple[float, ...], rng: np.random.Generator
) -> Iterator[tuple[float, dict[str, float]]]:
    imputer, readings = find_method(method.imputer, IMPUTERS, method.parameters), truth.readings
    n_sites = np.unique(readings.site).size
    order = _choose(truth, method, labeled_count(max(fractions), n_sites), rng)
    for fraction in fractions:
        labeled = np.isin(readings.site, order[: labeled_count(fraction, n_sites)])
        estimate = impute(imputer, truth.reading(readings[labeled]))
        yield fraction, flow_scores(readings.under(estimate.flow), readings.value, labeled)


def _choose(truth: FlowProblem, method: FlowMethod, budget: int, rng: np.random.Generator) -> Ints:
    """The sites to label, best first. A site's first edge stands for it."""
    readings, flow = truth.readings, truth.averaged().flow
    sites, first = np.unique(readings.site, return_index=True)
    site_of = np.full(flow.size, -1)
    site_of[readings.edge[first]] = sites
    seen = [np.empty(0, int)]

    def read(edges: Ints) -> Floats:
        seen.append(np.ravel(edges))
        return flow[edges]

    unread = replace(truth, closed=truth.shut).reading(readings[:0]).averaged()
    chooser = find_method(method.sensors, SENSOR_CHOOSERS, method.sensor_parameters)
    order = choose_sensors(chooser, SensorProblem(unread, budget, site_of >= 0, read), rng).edges
    asked = pd.unique(np.concatenate(seen))
    asked = asked[site_of[asked] >= 0][:budget]
    if not np.array_equal(asked, order[: asked.size]):
        raise InputError(f"{method.sensors} must return the edges that it read first, in order.")
    return site_of[order]
