"""Run each method on each case of a sweep over classes, and score or time it."""

import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphfill.bench.config.sweeps import NodeMethod, NodeSweep
from graphfill.bench.experiments.calling import blaming, find_method
from graphfill.bench.experiments.node_cases import Case, cases, combinations
from graphfill.bench.experiments.node_scores import CONFIDENCE_SCORES, accuracy, confidence_scores
from graphfill.bench.experiments.prepared import load_prepared
from graphfill.bench.experiments.references import SEE_THE_TRUTH
from graphfill.bench.experiments.registries import NODE_METHODS
from graphfill.bench.experiments.seeding import generator
from graphfill.bench.experiments.tables import write_table
from graphfill.errors import InputError
from graphfill.nodes.methods import classify
from graphfill.problems import NodeProblem

_warmed_up: set[str] = set()


def sweep_nodes(
    name: str, sweep: NodeSweep, seed: int, output: Path, prepared: Path | None = None
) -> None:
    data = None if prepared is None else load_prepared(prepared)
    rows: list[dict[str, Any]] = []
    for case in cases(name, sweep, seed, data):
        labeled = case.truth.labeled(case.labels)
        for label, method in sweep.methods.items():
            for variant in _variants(sweep, method, case):
                columns = {**case.setting, **variant, "labeled_fraction": case.fraction}
                with blaming(label, name):
                    run = _Run(method, case, variant, (seed, name, case.fraction, case.trial))
                    scores = run.time() if sweep.score == "seconds" else run.score(labeled, sweep)
                rows.append(
                    {"dataset": name, "method": label, **columns, "trial": case.trial, **scores}
                )
    table = pd.DataFrame(rows)
    if table.empty:  # `up_to` ruled out every case, and later steps still need the header.
        score = sweep.score.removeprefix("balanced_")
        table = pd.DataFrame(columns=["dataset", "method", "labeled_fraction", "trial", score])
    write_table(table[sorted(table, key=CONFIDENCE_SCORES.__contains__)], output)


def _variants(sweep: NodeSweep, method: NodeMethod, case: Case) -> list[dict[str, Any]]:
    """The values of the varied parameters at which `method` runs on `case`."""
    on_its_grid = case.fraction in (method.fractions or sweep.fractions)
    if not case.fixed and not (on_its_grid and case.trial < (method.trials or sweep.trials)):
        return []
    return [each for each in combinations(method.vary) if _is_within(method.up_to, case, each)]


def _is_within(limits: Mapping[str, float], case: Case, variant: Mapping[str, Any]) -> bool:
    truth = case.truth
    columns = {"nodes": truth.graph.n_nodes, "classes": truth.n_classes, **case.setting, **variant}
    columns["labeled_fraction"] = case.fraction
    if unknown := limits.keys() - columns:
        raise InputError(f"Config: up_to: no column {min(unknown)!r}; use {', '.join(columns)}.")
    return all(columns[column] <= limit for column, limit in limits.items())


class _Run:
    """One method, with one set of parameters, on one case."""

    def __init__(
        self, method: NodeMethod, case: Case, variant: Mapping[str, Any], keys: tuple[Any, ...]
    ) -> None:
        special = (each for each in method.special if _is_within(each.up_to, case, variant))
        exceptions = next((each.parameters for each in special), {})
        (name,) = method.functions
        function = find_method(name, NODE_METHODS, {**method.parameters, **exceptions, **variant})
        self._function = partial(function, truth=case.truth) if name in SEE_THE_TRUTH else function
        self._method, self._case, self._keys = method, case, keys

    def score(self, labeled: NodeProblem, sweep: NodeSweep) -> dict[str, float]:
        method, truth = self._method, self._case.truth
        if method.probe:
            return self._call(labeled)
        if sweep.score == "l2_error" and method.estimator:
            return {"l2_error": float(np.linalg.norm(self._call(labeled) - truth.compatibility))}
        linbp = {"margin": sweep.margin, "centred": method.centred}
        estimate = classify(self._function, labeled, generator(*self._keys, "method"), **linbp)
        balanced = sweep.score == "balanced_accuracy"
        share = accuracy(estimate.classes, truth.labels, labeled.labels, balanced=balanced)
        return {"accuracy": share, **confidence_scores(estimate, truth.labels, labeled.labels)}

    def time(self) -> dict[str, float]:
        """CPU seconds on one thread, from the graph and ρ(W), with nothing else shared."""
        case = self._case
        _ = case.truth.graph.spectral_radius
        (function,) = self._method.functions
        if function not in _warmed_up:  # Loading and compiling stay off the clock.
            _warmed_up.add(function)
            self._call(case.truth.labeled(case.labels))
        labeled = case.truth.labeled(case.labels)
        started = time.process_time()
        self._call(labeled)
        return {"seconds": time.process_time() - started}

    def _call(self, labeled: NodeProblem) -> Any:
        return self._function(labeled, generator(*self._keys, "method"))
