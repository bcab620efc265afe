"""Loggers on a water network: an EPANET model, and readings of a network whose demands differ."""

from pathlib import Path

import numpy as np
import pandas as pd
import shapes

import graphfill
from benchmarks.speed.commands import Command
from benchmarks.speed.series import LOST_SHARE
from graphfill.graph import Graph
from graphfill.io.load import read_network
from graphfill.support.arrays import Floats

METERED_SHARE = 0.1
_STEPS_PER_DAY = 288
_TOTAL_DEMAND = 100.0


def logged(shape: str, n_edges: int, folder: Path) -> Command:
    """The shape is the length, as in 7_days, with a reading every five minutes."""
    graph, rng = shapes.make("grid", n_edges), np.random.default_rng(1)
    demand = np.full(graph.n_nodes, _TOTAL_DEMAND / graph.n_nodes)
    (folder / "model.inp").write_text(_model(graph, demand))
    (folder / "real.inp").write_text(_model(graph, demand * rng.lognormal(0.1, 0.3, demand.size)))
    steps = _STEPS_PER_DAY * int(shape.removesuffix("_days"))
    times = pd.date_range("2024-01-01", periods=steps, freq="5min")
    at_times = pd.DataFrame({"id": "Pump", "time": times, "flow": _TOTAL_DEMAND})
    real = read_network(folder / "real.inp", readings=at_times)

    is_metered = rng.random(real.graph.n_edges) < METERED_SHARE
    is_metered |= real.edge_ids.isin(["Pump", "Riser"])
    step, edge = np.nonzero(is_metered & (rng.random(real.problem.shape) > LOST_SHARE))
    flow = real.problem.prior[step, edge] * rng.normal(1, 0.02, step.size)
    readings = pd.DataFrame({"id": real.edge_ids[edge], "time": times[step], "flow": flow})
    readings.to_csv(folder / "readings.csv", index=False, float_format="%.3f")
    return Command("impute model.inp --readings readings.csv -o flows.csv", folder)


def impute(command: Command) -> pd.DataFrame:
    model, readings = command.folder / "model.inp", command.folder / "readings.csv"
    return graphfill.impute_flows(model, readings=readings).table


def _model(graph: Graph, demand: Floats) -> str:
    """A pump at one corner fills a tank at the other, and stops when that is nearly full."""
    pipes = enumerate(zip(graph.tail, graph.head, strict=True))
    sections = {
        "JUNCTIONS": [f"J{node} 0 {amount} day" for node, amount in enumerate(demand)],
        "RESERVOIRS": ["Well 0"],
        "TANKS": ["Tower 40 5 0 10 25 0"],
        "PIPES": [
            *(f"P{pipe} J{tail} J{head} 100 250 120" for pipe, (tail, head) in pipes),
            f"Riser J{graph.n_nodes - 1} Tower 100 400 120",
        ],
        "PUMPS": ["Pump Well J0 HEAD curve"],
        "CURVES": [f"curve {1.5 * _TOTAL_DEMAND} 50"],
        "CONTROLS": [
            "LINK Pump CLOSED IF NODE Tower ABOVE 8",
            "LINK Pump OPEN IF NODE Tower BELOW 3",
        ],
        "PATTERNS": ["day 0.4 0.5 1.6 1.2 1.1 1.0 1.5 0.7"],
        "TIMES": ["Pattern Timestep 3:00"],
        "OPTIONS": ["Units LPS"],
    }
    return "\n".join(line for name, rows in sections.items() for line in (f"[{name}]", *rows))
