"""Hide flows, fill them in and score the result, over labeled fractions and trials."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from graphfill.bench.config.sweeps import FlowMethod, FlowSweep
from graphfill.bench.experiments.calling import blaming, find_method
from graphfill.bench.experiments.flow_scores import FlowCase, flow_scores
from graphfill.bench.experiments.flow_splits import chosen_sites, labeled_count
from graphfill.bench.experiments.prepared import load_prepared
from graphfill.bench.experiments.registries import FLOW_METHODS
from graphfill.bench.experiments.seeding import generator
from graphfill.bench.experiments.tables import write_table
from graphfill.flows.methods import SENSOR_CHOOSERS, impute
from graphfill.problems import FlowProblem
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


def _curve(
    truth: FlowProblem, method: FlowMethod, fractions: tuple[float, ...], rng: np.random.Generator
) -> Iterator[tuple[float, dict[str, float]]]:
    imputer = find_method(method.imputer, FLOW_METHODS, method.parameters)
    chooser = find_method(method.sensors, SENSOR_CHOOSERS, method.sensor_parameters)
    readings = truth.readings
    n_sites = np.unique(readings.site).size
    order = chosen_sites(truth, chooser, labeled_count(max(fractions), n_sites), rng)
    for fraction in fractions:
        labeled = np.isin(readings.site, order[: labeled_count(fraction, n_sites)])
        case = FlowCase(truth.reading(readings[labeled]), readings, ~labeled)
        yield fraction, flow_scores([(case, impute(imputer, case.problem))])
