"""Run each method on each case of a sweep over classes, and score or time it."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphfill.config.sweeps import PROBES, REFERENCES, NodeMethod, NodeSweep
from graphfill.errors import InputError
from graphfill.experiments.calling import blaming, call
from graphfill.experiments.node_cases import Case, cases, combinations
from graphfill.experiments.prepared import load_prepared
from graphfill.experiments.seeding import generator
from graphfill.experiments.tables import write_table
from graphfill.nodes.labeled import LabeledGraph
from graphfill.nodes.propagation import PUBLISHED_MARGIN, linbp, predict, spectral_radius
from graphfill.nodes.scoring import accuracy

_SEES_THE_TRUTH = {*REFERENCES.values(), *PROBES.values()}
_warmed_up: set[str] = set()


def sweep_nodes(
    name: str, sweep: NodeSweep, seed: int, output: Path, prepared: Path | None = None
) -> None:
    data = None if prepared is None else load_prepared(prepared)
    rows: list[dict[str, Any]] = []
    for case in cases(name, sweep, seed, data):
        labeled = case.truth.labeled(case.labels)  # Shared, with all that is derived from it.
        for label, method in sweep.methods.items():
            for variant in _variants(sweep, method, case):
                columns = {**case.setting, **variant, "labeled_fraction": case.fraction}
                run = _Run(method, case, variant, (seed, name, case.fraction, case.trial))
                with blaming(label, name):
                    scores = run.time() if sweep.score == "seconds" else run.score(labeled, sweep)
                rows.append(
                    {"dataset": name, "method": label, **columns, "trial": case.trial, **scores}
                )
    table = pd.DataFrame(rows)
    if table.empty:  # `up_to` ruled out every case, and later steps still need the header.
        score = sweep.score.removeprefix("balanced_")
        table = pd.DataFrame(columns=["dataset", "method", "labeled_fraction", "trial", score])
    write_table(table, output)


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
        self._parameters = {**method.parameters, **exceptions, **variant}
        self._method, self._case, self._keys = method, case, keys

    def score(self, labeled: LabeledGraph, sweep: NodeSweep) -> dict[str, float]:
        method, truth = self._method, self._case.truth
        result = self._call(labeled)
        if method.probe:
            return result
        result = np.asarray(result)
        if method.estimator:
            self._check_shape(result, (truth.n_classes,) * 2, "a matrix of classes by classes")
            if sweep.score == "l2_error":
                return {"l2_error": float(np.linalg.norm(result - truth.compatibility))}
            beliefs = linbp(labeled, result, centred=method.centred, reuse_walks=True)
            result = predict(beliefs, margin=PUBLISHED_MARGIN)
        self._check_shape(result, truth.classes.shape, "one class per node")
        balanced = sweep.score == "balanced_accuracy"
        return {"accuracy": accuracy(result, truth.classes, labeled.labels, balanced=balanced)}

    def time(self) -> dict[str, float]:
        """CPU seconds on one thread, from the graph and ρ(W), with nothing else shared."""
        case = self._case
        spectral_radius(case.truth.graph)
        (function,) = self._method.functions
        if function not in _warmed_up:  # Loading and compiling stay off the clock.
            _warmed_up.add(function)
            self._call(case.truth.labeled(case.labels))
        labeled = case.truth.labeled(case.labels)
        started = time.process_time()
        self._call(labeled)
        return {"seconds": time.process_time() - started}

    def _call(self, labeled: LabeledGraph) -> Any:
        (function,) = self._method.functions
        offers = {"truth": self._case.truth} if function in _SEES_THE_TRUTH else {}
        rng = generator(*self._keys, "method")
        return call(function, labeled, rng, parameters=self._parameters, offers=offers)

    def _check_shape(self, result: Any, shape: tuple[int, ...], meaning: str) -> None:
        if result.shape != shape:
            raise InputError(
                f"{self._method.functions[0]} must return {meaning}, of shape {shape}, "
                f"but gave {result.shape}."
            )
