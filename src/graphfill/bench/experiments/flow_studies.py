"""The flow paper's results other than its sweeps."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from graphfill.bench.experiments.edge_tables import edge_table
from graphfill.bench.experiments.flow_splits import labeled_count
from graphfill.bench.experiments.prepared import Prepared
from graphfill.bench.experiments.seeding import generator
from graphfill.flows.bisection import recursive_bisection
from graphfill.flows.exchange import curl, fair_rates, shift_within_spread
from graphfill.flows.imputation import flow_ssl
from graphfill.flows.rrqr import rrqr
from graphfill.flows.sensors import random_edges
from graphfill.flows.spectrum import cut_spaces, cycle_basis, decompose, energy_by_singular_value
from graphfill.flows.synthetic import synthetic_flow
from graphfill.graph import Graph
from graphfill.nodes.baselines import harmonic_scores
from graphfill.problems import UNKNOWN, NodeProblem
from graphfill.support.arrays import Floats, Ints

Datasets = Mapping[str, Prepared]


def two_problems(datasets: Datasets, seed: int) -> pd.DataFrame:
    """Labels spread over the nodes of a small street grid, and flows filled in on its edges."""
    graph, coordinates = _street_grid(5, 4)
    rng = generator(seed, "two problems")
    labels = np.full(graph.n_nodes, UNKNOWN)
    labels[[0, -1]] = 0, 1
    smooth = harmonic_scores(NodeProblem(graph, labels, 2))[:, 1]
    flow = synthetic_flow(graph, rng)
    readings = _readings(flow, rrqr(graph, labeled_count(0.4, graph.n_edges), rng))
    table = edge_table(graph, coordinates, label=labels, score=smooth)
    return table.assign(reading=readings, estimate=flow_ssl(graph, readings))


def reconstruction(datasets: Datasets, seed: int, *, fraction: float) -> pd.DataFrame:
    ((name, data),) = datasets.items()
    count = labeled_count(fraction, data.graph.n_edges)
    readings = _readings(data.flow, random_edges(data.graph, count, generator(seed, name, 0)))
    return _map_table(data).assign(
        flow=data.flow, reading=readings, estimate=flow_ssl(data.graph, readings)
    )


def sensor_choices(datasets: Datasets, seed: int, *, fraction: float) -> pd.DataFrame:
    ((name, data),) = datasets.items()
    edges = np.arange(data.graph.n_edges)
    tables = []
    for method, choose in {"RRQR": rrqr, "RB": recursive_bisection}.items():
        chosen = choose(data.graph, labeled_count(fraction, edges.size), generator(seed, name, 0))
        tables.append(_map_table(data).assign(method=method, chosen=np.isin(edges, chosen)))
    return pd.concat(tables)


def spectral_bases(datasets: Datasets, seed: int) -> pd.DataFrame:
    """Every singular vector of the incidence matrix of two squares that share a side."""
    graph, coordinates = _street_grid(3, 2)
    spectrum = decompose(graph)
    tables = [
        edge_table(graph, coordinates, signal=vector).assign(basis="vertex", rank=rank, sigma=sigma)
        for rank, (sigma, vector) in enumerate(
            zip(spectrum.vertex_values, spectrum.vertex_basis.T, strict=True)
        )
    ]
    tables += [
        edge_table(graph, coordinates).assign(basis="edge", rank=rank, sigma=sigma, flow=vector)
        for rank, (sigma, vector) in enumerate(
            zip(spectrum.edge_values, spectrum.edge_basis.T, strict=True)
        )
    ]
    return pd.concat(tables)


def spectral_energy(datasets: Datasets, seed: int) -> pd.DataFrame:
    """The share of each flow's energy up to each σ, and that of white noise on the same graph."""
    tables = []
    for name, data in datasets.items():
        spaces = cut_spaces(data.graph)
        sigmas, shares = energy_by_singular_value(spaces, data.flow)
        noise = generator(seed, name, "noise").standard_normal(data.graph.n_edges)
        _, noise_shares = energy_by_singular_value(spaces, noise)
        columns = {"sigma": sigmas, "energy": shares.cumsum(), "noise": noise_shares.cumsum()}
        tables.append(pd.DataFrame({"dataset": name, **columns}))
    return pd.concat(tables)


def exact_recovery(
    datasets: Datasets, seed: int, *, side: int, trials: int, ridges: Sequence[float]
) -> pd.DataFrame:
    """Lemma 2.1: recover a divergence-free flow from c labels, chosen well or at random."""
    graph, _ = _street_grid(side, side)
    cycles = cycle_basis(graph)
    rows = []
    for trial in range(trials):
        rng = generator(seed, "lemma", trial)
        flow = cycles @ rng.standard_normal(cycles.shape[1])
        for method, choose in {"RRQR": rrqr, "Random": random_edges}.items():
            readings = _readings(flow, choose(graph, cycles.shape[1], rng))
            for ridge in ridges:
                error = np.linalg.norm(flow_ssl(graph, readings, ridge=ridge) - flow)
                rows.append((method, ridge, trial, error / np.linalg.norm(flow)))
    return pd.DataFrame(rows, columns=["method", "ridge", "trial", "relative_error"])


def perturbed_recovery(
    datasets: Datasets, seed: int, *, side: int, trials: int, sizes: Sequence[float]
) -> pd.DataFrame:
    """Theorem 2.2: after adding δ, the error is at most (1/σ_min(V_C^L) + 1) ‖δ‖."""
    graph, _ = _street_grid(side, side)
    cycles = cycle_basis(graph)
    labeled = rrqr(graph, cycles.shape[1], generator(seed, "theorem"))
    amplification = 1 / np.linalg.svd(cycles[labeled], compute_uv=False)[-1] + 1
    rows = []
    for trial in range(trials):
        rng = generator(seed, "theorem", trial)
        conserved = cycles @ rng.standard_normal(cycles.shape[1])
        direction = rng.standard_normal(graph.n_edges)
        for size in sizes:
            flow = conserved + size * direction / np.linalg.norm(direction)
            error = np.linalg.norm(flow_ssl(graph, _readings(flow, labeled), ridge=1e-7) - flow)
            rows += [("RRQR", size, trial, error), ("Bound", size, trial, amplification * size)]
    return pd.DataFrame(rows, columns=["method", "perturbation", "trial", "error"])


def exchange_rates(datasets: Datasets, seed: int) -> pd.DataFrame:
    """Log rates per pair. The last two columns repeat the norm of the curl over all triangles."""
    (market,) = datasets.values()
    graph, names = market.graph, np.array(market.currencies)
    mid, rate = (market.bid + market.ask) / 2, fair_rates(graph, market.bid, market.ask)
    table = pd.DataFrame({"base": names[graph.tail], "quote": names[graph.head]})
    triangles = curl(graph)
    return table.assign(
        bid=market.bid,
        ask=market.ask,
        rate=rate,
        shift=shift_within_spread(rate, market.bid, market.ask),
        curl_of_mids=np.linalg.norm(triangles @ mid),
        curl_of_rates=np.linalg.norm(triangles @ rate),
    )


def _street_grid(width: int, height: int) -> tuple[Graph, Floats]:
    nodes = np.arange(width * height).reshape(height, width)
    tail = np.concatenate([nodes[:, :-1].ravel(), nodes[:-1].ravel()])
    head = np.concatenate([nodes[:, 1:].ravel(), nodes[1:].ravel()])
    coordinates = np.column_stack([nodes.ravel() % width, nodes.ravel() // width])
    return Graph(nodes.size, tail, head), coordinates.astype(float)


def _map_table(data: Prepared) -> pd.DataFrame:
    assert data.coordinates is not None, "a map needs a dataset with coordinates"
    return edge_table(data.graph, data.coordinates)


def _readings(flow: Floats, labeled: Ints) -> Floats:
    readings = np.full(flow.size, np.nan)
    readings[labeled] = flow[labeled]
    return readings
