"""Flow jobs through Python, by graphfill and by the rivals."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import shapes
from references import flows as references
from scipy.sparse.linalg import splu

import graphfill
from benchmarks.speed.inputs import MEASURED_SHARE, Sweep
from graphfill.flows.imputation import flow_ssl
from graphfill.flows.incidence import cycle_rank, gradient, n_components, subgraph
from graphfill.flows.synthetic import synthetic_flow
from graphfill.graph import Graph
from graphfill.linalg.factor import Factor
from graphfill.support.arrays import Floats, Ints

COUNTED_SHARE = 0.1


def two_way_counts(shape: str, n_edges: int, folder: Path) -> pd.DataFrame:
    """Each road in both directions, with the traffic between all nodes and a few centres."""
    roads, rng = shapes.make(shape, n_edges // 2), np.random.default_rng(1)
    ease, is_centre = rng.lognormal(size=roads.n_edges), rng.random(roads.n_nodes) < 0.002
    potential = Factor(roads, ease, is_centre + 1e-9).solve(rng.lognormal(size=roads.n_nodes))
    counts = np.abs(ease * gradient(roads, potential)) * rng.lognormal(0, 0.1, (2, roads.n_edges))
    source, target = np.r_[roads.tail, roads.head], np.r_[roads.head, roads.tail]
    flow = shapes.hide(counts.ravel(), COUNTED_SHARE, rng)
    return pd.DataFrame({"source": source, "target": target, "flow": flow})


def numbered(edges: pd.DataFrame) -> tuple[Graph, pd.Index]:
    """What any rival must do first, since ids are not positions: the graph, and its nodes' ids."""
    ends, ids = pd.factorize(pd.concat([edges["source"], edges["target"]]))
    return Graph(len(ids), *ends.reshape(2, -1)), ids


def impute(method: str, edges: pd.DataFrame) -> pd.DataFrame:
    return graphfill.impute_flows(edges, method).table


def impute_by_lsqr(edges: pd.DataFrame) -> pd.DataFrame:
    return edges.assign(flow=references.flow_ssl_lsqr(numbered(edges)[0], edges["flow"].to_numpy()))


def table_gap(_: object, ours: pd.DataFrame, theirs: pd.DataFrame) -> float:
    return flow_gap(_, ours["flow"].to_numpy(), theirs["flow"].to_numpy())


def flow_gap(_: object, ours: Floats, theirs: Floats) -> float:
    """The relative difference. LSQR gives 0 where graphfill says unknown."""
    return float(np.linalg.norm(np.nan_to_num(ours) - theirs) / np.linalg.norm(theirs))


def sweep(inputs: Sweep) -> list[Floats]:
    graph = replace(inputs.graph)  # A copy remembers nothing from an earlier call.
    return [flow_ssl(graph, flow) for flow in inputs.flows]


def sweep_by_lsqr(inputs: Sweep) -> list[Floats]:
    graph = replace(inputs.graph)
    return [references.flow_ssl_lsqr(graph, flow) for flow in inputs.flows]


def choose(method: str, share: float, edges: pd.DataFrame) -> Ints:
    return graphfill.select_sensors(edges, int(share * len(edges)), method).table["row"].to_numpy()


def choose_by_dense_qr(edges: pd.DataFrame) -> Ints:
    return references.rrqr_dense(numbered(edges)[0])[: int(MEASURED_SHARE * len(edges))]


def choose_by_sklearn(edges: pd.DataFrame) -> Ints:
    budget = int(MEASURED_SHARE * len(edges))
    return references.recursive_bisection_sklearn(numbered(edges)[0], budget)


def volume_gap(edges: pd.DataFrame, ours: Ints, theirs: Ints) -> float:
    """Ties make pivots differ, so compare what they maximise: the log volume, per pivot.

    By the matrix-tree theorem, it follows from the number of spanning forests that are left.
    """
    graph = numbered(edges)[0]

    def log_forests(pivots: Ints) -> float:
        rest = subgraph(graph, np.delete(np.arange(graph.n_edges), pivots[: theirs.size]))
        if cycle_rank(rest) != cycle_rank(graph) - theirs.size:
            return np.inf
        free = np.delete(np.arange(graph.n_nodes), np.unique(rest.component, return_index=True)[1])
        incidence = rest.incidence.tocsr()[free]
        return np.log(np.abs(splu((incidence @ incidence.T).tocsc()).U.diagonal())).sum()

    return abs(log_forests(ours) - log_forests(theirs)) / theirs.size


def pieces_gap(edges: pd.DataFrame, ours: Ints, theirs: Ints) -> float:
    """2-means starts at random, so compare how many pieces the cuts leave, per edge cut."""
    graph = numbered(edges)[0]
    pieces = [
        n_components(subgraph(graph, np.delete(np.arange(graph.n_edges), cut)))
        for cut in (ours, theirs)
    ]
    return abs(pieces[0] - pieces[1]) / ours.size


def synthesise(graph: Graph) -> Floats:
    return synthetic_flow(replace(graph), np.random.default_rng(0))


def synthesise_by_svd(graph: Graph) -> Floats:
    _, sigmas, right = np.linalg.svd(graph.incidence.toarray())
    return 0.02 / (np.pad(sigmas, (0, graph.n_edges - sigmas.size)) + 0.1) @ right


def divergence_gap(graph: Graph, ours: Floats, theirs: Floats) -> float:
    """The singular vectors are not unique, but the norms of the flow and its divergence are."""
    norms = np.array(
        [[np.linalg.norm(v) for v in (f, graph.incidence @ f)] for f in (ours, theirs)]
    )
    return float(np.abs(norms[0] / norms[1] - 1).max())


def find_fair_rates(quotes: pd.DataFrame) -> pd.DataFrame:
    return graphfill.fair_rates(quotes).table
