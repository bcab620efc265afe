"""Readings over time on a road network: the input, graphfill's call, and the rival's."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapes
from references import flows as references
from scipy.signal import lfilter

import graphfill
from benchmarks.speed.commands import Command
from benchmarks.speed.flows import numbered
from graphfill.flows.synthetic import synthetic_flow
from graphfill.support.arrays import Floats

METERED_SHARE = 0.2
LOST_SHARE = 0.1
_N_PATTERNS = 3
_PERSISTENCE = 0.9


class Logged(NamedTuple):
    edges: pd.DataFrame
    readings: pd.DataFrame


def hourly(shape: str, n_edges: int, folder: Path) -> Logged:
    """The shape is the length, as in 672_hours. Flows mix patterns with cycles of their own."""
    graph, rng = shapes.make("road", n_edges), np.random.default_rng(1)
    hours = np.arange(int(shape.removesuffix("_hours")))
    metered = np.flatnonzero(rng.random(graph.n_edges) < METERED_SHARE)
    patterns = np.array([synthetic_flow(graph, rng)[metered] for _ in range(_N_PATTERNS)])
    cycles = 1 + 0.5 * np.sin(2 * np.pi * (hours[:, None] / 24 + rng.random(_N_PATTERNS)))
    drift = lfilter([0.02], [1, -_PERSISTENCE], rng.normal(size=(hours.size, metered.size)), 0)
    flow = 1000 * cycles @ patterns * (1 + drift)
    hour, meter = np.nonzero(rng.random(flow.shape) > LOST_SHARE)
    times = pd.date_range("2024-01-01", periods=hours.size, freq="h")
    return Logged(
        pd.DataFrame({"id": np.arange(graph.n_edges), "source": graph.tail, "target": graph.head}),
        pd.DataFrame({"id": metered[meter], "time": times[hour], "flow": flow[hour, meter]}),
    )


def hourly_files(shape: str, n_edges: int, folder: Path) -> Command:
    edges, readings = hourly(shape, n_edges, folder)
    edges.to_csv(folder / "edges.csv", index=False)
    readings.to_csv(folder / "readings.csv", index=False, float_format="%.3f")
    return Command("impute edges.csv --readings readings.csv -o flows.csv", folder)


def impute(method: str, logged: Logged) -> pd.DataFrame:
    return graphfill.impute_flows(logged.edges, method, readings=logged.readings).table


def impute_by_lsqr(logged: Logged) -> list[Floats]:
    graph = numbered(logged.edges)[0]
    by_period = logged.readings.pivot(index="time", columns="id", values="flow")
    flows = by_period.reindex(columns=logged.edges["id"]).to_numpy()
    return [references.flow_ssl_lsqr(graph, flow) for flow in flows]
