"""Hide flows, fill them in and score the result, over labeled fractions and trials."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from graphfill.arrays import Floats, Ints
from graphfill.config.sweeps import FlowMethod, FlowSweep
from graphfill.errors import InputError
from graphfill.experiments.calling import accepts, blaming, call
from graphfill.experiments.prepared import Prepared, load_prepared
from graphfill.experiments.seeding import generator
from graphfill.experiments.tables import write_table
from graphfill.flows.scoring import flow_scores
from graphfill.progress import track


def sweep_flows(name: str, sweep: FlowSweep, seed: int, prepared: Path, output: Path) -> None:
    data = load_prepared(prepared)
    runs = [
        (label, method, trial)
        for label, method in sweep.methods.items()
        for trial in range(method.trials or sweep.trials)
    ]
    rows = []
    for label, method, trial in track(runs, f"Sweeping {name}"):
        truth = data.flows[trial % len(data.flows)]
        # Methods get equal generators, so those that label at random label the same edges.
        rng = generator(seed, name, trial)
        with blaming(label, name):
            curve = _curve(data, truth, method, method.fractions or sweep.fractions, rng)
            for fraction, scores in curve:
                point = {"labeled_fraction": fraction, "trial": trial}
                rows.append({"dataset": name, "method": label, **point, **scores})
    write_table(pd.DataFrame(rows), output)


def labeled_count(fraction: float, n_edges: int) -> int:
    """⌈fraction · n_edges⌉, without the round-off that makes 0.07 · 100 exceed 7."""
    return math.ceil(round(fraction * n_edges, 9))


def _curve(
    data: Prepared,
    truth: Floats,
    method: FlowMethod,
    fractions: tuple[float, ...],
    rng: np.random.Generator,
) -> Iterator[tuple[float, dict[str, float]]]:
    n_measured = int(np.count_nonzero(~np.isnan(truth)))
    order = _choose(data, truth, method, labeled_count(max(fractions), n_measured), rng)
    for fraction in fractions:
        labeled = np.zeros(truth.size, bool)
        labeled[order[: labeled_count(fraction, n_measured)]] = True
        estimate = call(
            method.imputer,
            data.graph,
            np.where(labeled, truth, np.nan),
            parameters=method.parameters,
            offers={"knowledge": data.knowledge},
        )
        if np.shape(estimate) != truth.shape:
            raise InputError(f"{method.imputer} must return {truth.size} flows, one per edge.")
        yield fraction, flow_scores(np.asarray(estimate), truth, labeled)


def _choose(
    data: Prepared, truth: Floats, method: FlowMethod, budget: int, rng: np.random.Generator
) -> Ints:
    """The edges to label, best first, among those whose flow was measured."""
    allowed = ~np.isnan(truth)
    seen = [np.empty(0, int)]

    def read(edges: Ints) -> Floats:
        seen.append(np.ravel(edges))
        return truth[edges]

    # A chooser that can't be told what is allowed ranks enough edges to spare the others.
    spare = 0 if accepts(method.sensors, "allowed") else int(np.count_nonzero(~allowed))
    offers = {"allowed": allowed.copy(), "read": read, "knowledge": data.knowledge}
    arguments = data.graph, budget + spare, rng
    order = np.asarray(
        call(method.sensors, *arguments, parameters=method.sensor_parameters, offers=offers)
    )
    if order.ndim != 1 or np.intersect1d(order, np.arange(truth.size)).size != budget + spare:
        raise InputError(f"{method.sensors} must return {budget + spare} different edge numbers.")
    readings = pd.unique(np.concatenate(seen))
    if not np.array_equal(readings, order[: readings.size]):
        raise InputError(f"{method.sensors} must return the edges that it read first, in order.")
    return order[allowed[order]][:budget]
