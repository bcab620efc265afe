"""Hide flows, fill them in and score the result, over labeled fractions and trials."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphfill.bench.config.comparisons import Contender
from graphfill.bench.config.fields import combinations
from graphfill.bench.config.sweeps import FlowMethod, FlowSweep
from graphfill.bench.experiments.calling import blaming, find_method, takes
from graphfill.bench.experiments.flow_scores import FLOW_SCORES, FlowCase, flow_scores
from graphfill.bench.experiments.flow_splits import chosen_sites, labeled_count
from graphfill.bench.experiments.prepared import load_prepared
from graphfill.bench.experiments.registries import FLOW_METHODS
from graphfill.bench.experiments.seeding import generator
from graphfill.bench.experiments.tables import as_cells, write_table
from graphfill.flows.methods import SENSOR_CHOOSERS, impute
from graphfill.problems import FlowProblem
from graphfill.support.progress import track
from graphfill.support.validation import Function


def sweep_flows(name: str, sweep: FlowSweep, seed: int, prepared: Path, output: Path) -> None:
    data = load_prepared(prepared)
    runs = [
        (label, method, variant, trial)
        for label, method in sweep.methods.items()
        for variant in combinations(method.vary)
        for trial in range(method.trials or sweep.trials)
    ]
    rows = []
    for label, method, variant, trial in track(runs, f"Sweeping {name}"):
        truth = data.trial(trial)
        # Methods get equal generators, so those that label at random label the same edges.
        rng = generator(seed, name, trial)
        with blaming(label, name):
            curve = _curve(
                truth, *flow_functions(method, variant), method.fractions or sweep.fractions, rng
            )
            for fraction, scores in curve:
                point = {"labeled_fraction": fraction, "trial": trial, **as_cells(variant)}
                rows.append({"dataset": name, "method": label, **point, **scores})
    table = pd.DataFrame(rows)
    write_table(table[sorted(table, key=FLOW_SCORES.__contains__)], output)


def flow_functions(
    method: FlowMethod | Contender, variant: Mapping[str, Any]
) -> tuple[Function, Function]:
    """The imputer and the chooser. A varied parameter is the chooser's if only that one has it."""
    imputer = partial(find_method, str(method.imputer), FLOW_METHODS)
    chooser = partial(find_method, method.sensors, SENSOR_CHOOSERS)
    to_imputer, to_chooser = dict(method.parameters), dict(method.sensor_parameters)
    for key, value in variant.items():
        is_the_choosers = takes(chooser({}), key) and not takes(imputer({}), key)
        (to_chooser if is_the_choosers else to_imputer)[key] = value
    return imputer(to_imputer), chooser(to_chooser)


def _curve(
    truth: FlowProblem,
    imputer: Function,
    chooser: Function,
    fractions: tuple[float, ...],
    rng: np.random.Generator,
) -> Iterator[tuple[float, dict[str, float]]]:
    readings = truth.readings
    n_sites = np.unique(readings.site).size
    order = chosen_sites(truth, chooser, labeled_count(max(fractions), n_sites), rng)
    for fraction in fractions:
        labeled = np.isin(readings.site, order[: labeled_count(fraction, n_sites)])
        case = FlowCase(truth.reading(readings[labeled]), readings, ~labeled)
        yield fraction, flow_scores([(case, impute(imputer, case.problem))])
