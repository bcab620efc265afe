"""Run each method on each case of a sweep over classes, and score or time it."""

import time
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphfill.bench.config.fields import combinations
from graphfill.bench.config.sweeps import NodeMethod, NodeSweep
from graphfill.bench.experiments.calling import blaming, find_method
from graphfill.bench.experiments.node_cases import Case, cases
from graphfill.bench.experiments.node_scores import CLASS_SCORES, class_scores
from graphfill.bench.experiments.prepared import load_prepared
from graphfill.bench.experiments.references import SEE_THE_TRUTH
from graphfill.bench.experiments.registries import NODE_METHODS
from graphfill.bench.experiments.seeding import generator
from graphfill.bench.experiments.tables import FIXED, RANDOM, as_cells, write_table
from graphfill.errors import InputError
from graphfill.nodes.methods import classify
from graphfill.problems import NodeProblem

_KEYS = ["dataset", "method", "labeled_fraction", "split", "trial"]

_warmed_up: set[str] = set()


def sweep_nodes(
    name: str, sweep: NodeSweep, seed: int, output: Path, prepared: Path | None = None
) -> None:
    data = None if prepared is None else load_prepared(prepared)
    rows: list[dict[str, Any]] = []
    is_timed = sweep.score == "seconds"
    for case in cases(name, sweep, seed, data):
        # Methods that see the same problem share what has been worked out for it.
        posed = cache(partial(case.truth.labeled, case.exam.labels))
        for label, method in sweep.methods.items():
            for variant in _variants(sweep, method, case):
                with blaming(label, name):
                    run = _Run(
                        method, case, variant, (seed, name, case.fraction, case.trial), is_timed
                    )
                    scores = run.time() if is_timed else run.score(posed(method.without), sweep)
                keys = name, label, case.fraction, FIXED if case.fixed else RANDOM, case.trial
                rows.append(
                    dict(zip(_KEYS, keys, strict=True))
                    | as_cells({**case.setting, **variant})
                    | scores
                )
    table = pd.DataFrame(rows)
    if table.empty:  # `up_to` ruled out every case, and later steps still need the header.
        table = pd.DataFrame(columns=list(dict.fromkeys([*_KEYS, sweep.score, *CLASS_SCORES])))
    write_table(table[sorted(table, key=CLASS_SCORES.__contains__)], output)


def _variants(sweep: NodeSweep, method: NodeMethod, case: Case) -> list[dict[str, Any]]:
    """The values of the varied parameters at which `method` runs on `case`."""
    if case.fixed:
        runs = method.fixed_splits is None or case.trial < method.fixed_splits
    else:
        on_its_grid = case.fraction in (method.fractions or sweep.fractions)
        runs = on_its_grid and case.trial < (method.trials or sweep.trials)
    if not runs:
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
        self,
        method: NodeMethod,
        case: Case,
        variant: Mapping[str, Any],
        keys: tuple[Any, ...],
        is_timed: bool,
    ) -> None:
        special = (each for each in method.special if _is_within(each.up_to, case, variant))
        exceptions = next((each.parameters for each in special), {})
        (name,) = method.functions
        parameters = {**method.parameters, **exceptions, **variant}
        function = find_method(name, NODE_METHODS, parameters, timed=is_timed)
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
        return class_scores(estimate, self._case.exam)

    def time(self) -> dict[str, float]:
        """CPU seconds on one thread, from the graph and ρ(W), with nothing else shared."""
        case = self._case
        _ = case.truth.graph.spectral_radius
        posed = partial(case.truth.labeled, case.exam.labels, self._method.without)
        (function,) = self._method.functions
        if function not in _warmed_up:  # Loading and compiling stay off the clock.
            _warmed_up.add(function)
            self._call(posed())
        labeled = posed()
        started = time.process_time()
        self._call(labeled)
        return {"seconds": time.process_time() - started}

    def _call(self, labeled: NodeProblem) -> Any:
        return self._function(labeled, generator(*self._keys, "method"))
