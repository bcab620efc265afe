"""Run a comparison's methods on one dataset. Every method gets the same splits."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from graphfill.bench.config.comparisons import Comparison, Contender, Split
from graphfill.bench.experiments.calling import blaming, find_method
from graphfill.bench.experiments.flow_scores import FlowCase, flow_scores, ratio
from graphfill.bench.experiments.flow_splits import flow_cases, with_gross_error, with_noise
from graphfill.bench.experiments.node_cases import plant
from graphfill.bench.experiments.node_scores import accuracy, confidence_scores
from graphfill.bench.experiments.prepared import Prepared, load_prepared
from graphfill.bench.experiments.references import SEE_THE_TRUTH
from graphfill.bench.experiments.registries import FLOW_METHODS, NODE_METHODS
from graphfill.bench.experiments.sampling import draw_seeds
from graphfill.bench.experiments.seeding import generator
from graphfill.bench.experiments.tables import write_table
from graphfill.bench.experiments.truth import Truth
from graphfill.errors import InputError
from graphfill.flows.methods import SENSOR_CHOOSERS, impute
from graphfill.nodes.methods import classify
from graphfill.problems import FlowProblem
from graphfill.support.progress import track

KEYS = ["dataset", "split", "method"]


def compare_methods(
    name: str, comparison: Comparison, seed: int, output: Path, prepared: Path | None = None
) -> None:
    """Write a row of scores for each split, method and trial on the dataset `name`."""
    data = None if prepared is None else load_prepared(prepared)
    rows = []
    for split_label, split, trial in track(list(_trials(comparison, data)), f"Comparing on {name}"):
        for label, method in comparison.methods.items():
            with blaming(label, name):
                if data is None:
                    truth = plant(comparison.graphs[name], generator(seed, name, trial, "graph"))
                    scores = _on_classes(truth, data, split, method, seed, name, trial)
                elif comparison.task == "nodes":
                    truth = Truth(data.graph, data.classes, data.n_classes)
                    scores = _on_classes(truth, data, split, method, seed, name, trial)
                else:
                    posed = data.posed(net=comparison.net)
                    scores = _on_flows(posed, split, method, seed, name, trial)
            rows.append([name, split_label, label, trial, *map(scores.get, comparison.headings)])
    write_table(pd.DataFrame(rows, columns=[*KEYS, "trial", *comparison.headings]), output)


def _trials(comparison: Comparison, data: Prepared | None) -> Iterator[tuple[str, Split, int]]:
    for label, split in comparison.splits.items():
        count = split.trials or comparison.trials
        if split.seed_sets:
            count = min(count, len(data.seed_sets) if data else 0)
        yield from ((label, split, trial) for trial in range(count))


def _on_flows(
    data: Prepared, split: Split, method: Contender, seed: int, name: str, trial: int
) -> dict[str, float]:
    imputer = find_method(method.function, FLOW_METHODS, method.parameters)
    chooser = find_method(method.sensors, SENSOR_CHOOSERS, method.sensor_parameters)
    blank = FlowProblem(data.graph)
    truth = replace(data.trial(trial), **{key: getattr(blank, key) for key in method.without})

    def score(cases: list[FlowCase]) -> dict[str, float]:
        if not all(case.hidden.any() for case in cases):
            raise InputError("The split hides no reading, so there is nothing to score.")
        return flow_scores([(case, impute(imputer, case.problem)) for case in cases])

    # The generator is the sweep's, so a random share is the same sites there and here.
    cases = list(flow_cases(truth, data.columns, split, chooser, generator(seed, name, trial)))
    faults = generator(seed, name, trial, "faults")
    if split.noise:
        cases = [with_noise(case, split.noise, faults) for case in cases]
    clean = score(cases)
    if split.gross_error is None:
        return clean
    spoilt = score([with_gross_error(case, split.gross_error, faults) for case in cases])
    return spoilt | {"error_over_clean": ratio(spoilt["rmse"], clean["rmse"])}


def _on_classes(
    truth: Truth,
    data: Prepared | None,
    split: Split,
    method: Contender,
    seed: int,
    name: str,
    trial: int,
) -> dict[str, float]:
    if split.share:
        labels = draw_seeds(truth.labels, split.share, generator(seed, name, trial, split.share))
    else:
        assert data is not None
        labels = truth.labels_of(data.seed_sets[trial])
    function = find_method(method.function, NODE_METHODS, method.parameters)
    if method.function in SEE_THE_TRUTH:
        function = partial(function, truth=truth)
    estimate = classify(function, truth.labeled(labels), generator(seed, name, trial, "method"))
    return {
        "accuracy": accuracy(estimate.classes, truth.labels, labels, balanced=False),
        "balanced_accuracy": accuracy(estimate.classes, truth.labels, labels, balanced=True),
        **confidence_scores(estimate, truth.labels, labels),
    }
