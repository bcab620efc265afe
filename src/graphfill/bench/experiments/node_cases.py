"""The graphs and seed sets that a sweep over classes visits. Every method gets the same ones."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphfill.bench.config.fields import combinations
from graphfill.bench.config.sweeps import NodeSweep, PlantedGraph
from graphfill.bench.experiments.prepared import Prepared
from graphfill.bench.experiments.sampling import draw_seeds
from graphfill.bench.experiments.seeding import generator
from graphfill.bench.experiments.truth import Exam, Truth
from graphfill.nodes.planted import planted_graph, skewed_compatibility
from graphfill.problems import UNKNOWN
from graphfill.support.arrays import Ints
from graphfill.support.progress import track

_FEWEST_TRIALS = 3


@dataclass(frozen=True)
class Case:
    """One seed set. `fixed` marks a set that came with the dataset, instead of being drawn."""

    truth: Truth
    exam: Exam
    setting: Mapping[str, Any]
    fraction: float
    trial: int
    fixed: bool = False


def plant(settings: PlantedGraph, rng: np.random.Generator) -> Truth:
    if settings.compatibility is None:
        matrix = skewed_compatibility(settings.classes, settings.skew)
    else:
        matrix = np.array(settings.compatibility)
    prior = None if settings.prior is None else np.array(settings.prior) / sum(settings.prior)
    graph, classes = planted_graph(
        settings.nodes, settings.mean_degree / 2, matrix, rng, prior=prior, degrees=settings.degrees
    )
    return Truth(graph, classes, len(matrix), planted=matrix)


def cases(name: str, sweep: NodeSweep, seed: int, data: Prepared | None) -> Iterator[Case]:
    """Every case that some method of `sweep` runs on, graph by graph."""
    wanted = {f for method in sweep.methods.values() for f in method.fractions or sweep.fractions}
    runs = [
        (setting, trial)
        for setting in combinations(sweep.vary)
        for trial in range(_count_trials(sweep, setting))
    ]
    truth = None if data is None else data.truth
    for setting, trial in track(runs, f"Sweeping {name}"):
        keys = name, *setting.values(), trial
        if data is None and (trial == 0 or not sweep.same_graph):
            assert sweep.graph is not None
            truth = None  # Free the last graph before planting the next.
            settings = PlantedGraph.model_validate(dict(sweep.graph) | setting)
            truth = plant(settings, generator(seed, *keys, "graph"))
        assert truth is not None
        for fraction, labels in _seed_sets(truth.labels, sweep, wanted, seed, keys):
            yield Case(truth, truth.exam(labels), setting, fraction, trial)
    if data is not None and (exams := data.fixed_exams()):
        share = np.mean([exam.labels != UNKNOWN for exam in exams])
        for trial, exam in enumerate(exams):
            yield Case(data.truth, exam, {}, float(f"{share:.4g}"), trial, fixed=True)


def _count_trials(sweep: NodeSweep, setting: Mapping[str, Any]) -> int:
    trials = max(method.trials or sweep.trials for method in sweep.methods.values())
    if sweep.fewer_trials_past is None or "nodes" not in setting:
        return trials
    return min(trials, max(_FEWEST_TRIALS, trials * sweep.fewer_trials_past // setting["nodes"]))


def _seed_sets(
    classes: Ints, sweep: NodeSweep, wanted: set[float], seed: int, keys: tuple[Any, ...]
) -> Iterator[tuple[float, Ints]]:
    """Walk down the fractions. Nesting follows the sweep's own, whatever else is `wanted`."""
    nested, larger = sweep.sampling == "nested", None
    for fraction in sorted(wanted | set(sweep.fractions if nested else ()), reverse=True):
        rng = generator(seed, *keys, fraction)
        labels = draw_seeds(
            classes, fraction, rng, stratified=sweep.sampling != "plain", within=larger
        )
        if nested and fraction in sweep.fractions:
            larger = labels
        if fraction in wanted:
            yield fraction, labels
