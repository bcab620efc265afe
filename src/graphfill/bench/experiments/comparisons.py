"""Run a comparison's methods on one dataset. Every method gets the same splits."""

import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

from graphfill.bench.config.comparisons import Comparison, Contender, Split
from graphfill.bench.experiments.calling import blaming, find_method
from graphfill.bench.experiments.flow_scores import FlowCase, flow_scores, ratio
from graphfill.bench.experiments.flow_splits import (
    flow_cases,
    with_gross_error,
    with_noise,
    without_gross_errors,
)
from graphfill.bench.experiments.flow_sweep import flow_functions
from graphfill.bench.experiments.model_splits import model_case
from graphfill.bench.experiments.node_cases import plant
from graphfill.bench.experiments.node_scores import class_scores
from graphfill.bench.experiments.prepared import Prepared, load_prepared
from graphfill.bench.experiments.references import SEE_THE_TRUTH
from graphfill.bench.experiments.registries import NODE_METHODS
from graphfill.bench.experiments.sampling import draw_by_count, draw_seeds, draw_tested
from graphfill.bench.experiments.seeding import generator
from graphfill.bench.experiments.series_splits import gap_case, is_series
from graphfill.bench.experiments.tables import KEYS, write_table
from graphfill.bench.experiments.truth import Exam, Truth
from graphfill.errors import InputError
from graphfill.flows.methods import impute
from graphfill.nodes.methods import classify
from graphfill.nodes.selection import NODE_CHOOSERS, choose_nodes
from graphfill.problems import UNKNOWN, FlowProblem, LabelProblem
from graphfill.support.progress import track

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Trial:
    seed: int
    dataset: str
    number: int
    label: str
    split: Split

    def rng(self, *purpose: object) -> Generator:
        """With no purpose it is the sweep's, so a random share is the same sites there and here."""
        return generator(self.seed, self.dataset, self.number, *purpose)


def compare_methods(
    name: str, comparison: Comparison, seed: int, output: Path, prepared: Path | None = None
) -> None:
    """Write a row of scores for each split, trial and method. Times vary, and go to the log."""
    data = None if prepared is None else load_prepared(prepared)
    rows = []
    for trial in track(list(_trials(name, comparison, seed, data)), f"Comparing on {name}"):
        if data is not None and comparison.task == "flows":
            score = partial(_on_flows, data.posed(net=comparison.net), trial)
        else:
            score = partial(_on_classes, *_labeled(comparison, data, trial), trial)
        for label, method in comparison.methods.items():
            started = time.process_time()
            with blaming(label, name):
                scores = score(method)
            logger.info("%s, %s: %.2f s of CPU.", trial.label, label, time.process_time() - started)
            rows.append(
                [name, trial.label, label, trial.number, *map(scores.get, comparison.headings)]
            )
    write_table(pd.DataFrame(rows, columns=[*KEYS, "trial", *comparison.headings]), output)


def _trials(
    name: str, comparison: Comparison, seed: int, data: Prepared | None
) -> Iterator[_Trial]:
    for label, split in comparison.splits.items():
        count = split.trials or comparison.trials
        if split.gaps and (data is None or not is_series(data.posed(net=comparison.net).problem)):
            logger.info("%s: %s has no readings over time to leave gaps in.", label, name)
            continue
        if split.seed_sets:
            if data is None or not data.seed_sets:
                raise InputError(
                    f"The split {label!r} needs masks or `seed_sets`, and {name} has none."
                )
            count = min(count, len(data.seed_sets))
        yield from (_Trial(seed, name, number, label, split) for number in range(count))


def _on_flows(data: Prepared, trial: _Trial, method: Contender) -> dict[str, float]:
    imputer, chooser = flow_functions(method, method.variant)
    withheld = {key: getattr(FlowProblem(data.graph), key) for key in method.without}
    truth, split = replace(data.trial(trial.number), **withheld), trial.split

    def score(cases: list[FlowCase]) -> dict[str, float]:
        return flow_scores([(case, impute(imputer, case.problem)) for case in cases])

    among = data.edges_with(split.among)
    if data.simulated is not None:
        if method.sensors != "Random":
            raise InputError("A simulated network is read at random, so leave out `sensors`.")
        case = model_case(data.problem, data.simulated, trial.number, split, trial.rng())
        cases = [replace(case, problem=replace(case.problem, **withheld))]
    elif split.needs_simulation:
        raise InputError(f"The split {trial.label!r} needs a dataset with `flows: simulated`.")
    elif split.gaps:
        cases = [gap_case(truth, among, split, trial.rng())]
    else:
        cases = flow_cases(truth, among, split, chooser, trial.rng())
    faults = trial.rng("faults")
    if split.noise and data.simulated is None:
        cases = [with_noise(case, split.noise, faults) for case in cases]
    if split.gross_error is None:
        return score(cases)
    spoilt = [with_gross_error(case, split.gross_error, faults) for case in cases]
    scores = score(spoilt)
    # In a simulated network, one meter may be all that tells whether a pump runs.
    if data.simulated is not None:
        absent = score([without_gross_errors(case) for case in spoilt])
        return scores | {"error_over_absent": ratio(scores["rmse"], absent["rmse"])}
    return scores | {"error_over_clean": ratio(scores["rmse"], score(cases)["rmse"])}


def _labeled(comparison: Comparison, data: Prepared | None, trial: _Trial) -> tuple[Truth, Exam]:
    split = trial.split
    truth = data.truth if data else plant(comparison.graphs[trial.dataset], trial.rng("graph"))
    if data and split.seed_sets:
        return truth, data.fixed_exams()[trial.number]
    if split.share:
        labels = draw_seeds(truth.labels, split.share, trial.rng(split.share))
    else:
        labels = draw_by_count(truth.labels, split.per_class or 0, split.count or 0, trial.rng())
    return truth, truth.exam(
        labels, draw_tested(truth.labels, labels, split.test, trial.rng("test"))
    )


def _on_classes(truth: Truth, exam: Exam, trial: _Trial, method: Contender) -> dict[str, float]:
    function = find_method(method.function, NODE_METHODS, method.parameters | method.variant)
    if method.function in SEE_THE_TRUTH:
        function = partial(function, truth=truth)
    if method.budget:
        exam = _with_more_labels(truth, exam, trial, method, method.budget)
    labeled = truth.labeled(exam.labels, method.without)
    return class_scores(classify(function, labeled, trial.rng("method")), exam)


def _with_more_labels(
    truth: Truth, exam: Exam, trial: _Trial, method: Contender, budget: int
) -> Exam:
    known = truth.labeled(exam.labels, method.without)
    problem = LabelProblem(known, budget, exam.labels != truth.labels)
    chooser = find_method(method.chooser, NODE_CHOOSERS, {})
    seeds = np.append(known.seeds, choose_nodes(chooser, problem, trial.rng("chooser")))
    return truth.exam(truth.labels_of(seeds), np.flatnonzero(exam.answers != UNKNOWN))
