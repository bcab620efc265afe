"""Seeded inputs as users hold them. Each is made from a shape, a size and a folder for files."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapes
from scipy import sparse

from graphfill.graph import Graph
from graphfill.nodes.planted import planted_graph, skewed_compatibility
from graphfill.support.arrays import Floats, Ints

MEASURED_SHARE = 0.4
LABELED_SHARE = 0.01
MANY_LABELED_SHARE = 0.3
LEAST_LABELS = 100
N_CLASSES = 3
PLANTED_EDGES_PER_NODE = 5


class Labeled(NamedTuple):
    """A graph and the known labels. `classes`, by node id, is for checking only."""

    edges: pd.DataFrame | sparse.csr_array
    labels: pd.Series
    classes: Ints
    features: Floats | None = None


class Sweep(NamedTuple):
    graph: Graph
    flows: list[Floats]


def size(shape: str, n_edges: int, folder: Path) -> int:
    return n_edges


def graph(shape: str, n_edges: int, folder: Path) -> Graph:
    return shapes.make(shape, n_edges)


def edge_table(shape: str, n_edges: int, folder: Path) -> pd.DataFrame:
    return _edges(shapes.make(shape, n_edges))


def flow_table(shape: str, n_edges: int, folder: Path) -> pd.DataFrame:
    edges, rng = edge_table(shape, n_edges, folder), np.random.default_rng(1)
    return edges.assign(flow=shapes.hide(rng.normal(size=len(edges)), MEASURED_SHARE, rng))


def flow_sweep(shape: str, n_edges: int, folder: Path) -> Sweep:
    """One flow, measured on 5%, 10%, … 95% of the edges."""
    network, rng = shapes.make(shape, n_edges), np.random.default_rng(1)
    flow = rng.normal(size=network.n_edges)
    return Sweep(network, [shapes.hide(flow, share, rng) for share in np.arange(1, 20) / 20])


def opposites(shape: str, n_edges: int, folder: Path) -> Labeled:
    """Classes that attract each other in pairs, as in the node paper."""
    return _labeled(shape, n_edges, skewed_compatibility(N_CLASSES, 8))


def alike(shape: str, n_edges: int, folder: Path) -> Labeled:
    """Classes that keep to themselves."""
    return _labeled(shape, n_edges, (1 + 7 * np.eye(N_CLASSES)) / (7 + N_CLASSES))


def opposites_as_matrix(shape: str, n_edges: int, folder: Path) -> Labeled:
    labeled = opposites(shape, n_edges, folder)
    links = Graph(labeled.classes.size, *labeled.edges.to_numpy().T).adjacency
    return labeled._replace(edges=links)


def many_classes(shape: str, n_edges: int, folder: Path) -> Labeled:
    """The shape is as in 1000_classes. Most edges stay in a class."""
    n_nodes, n_classes = n_edges // PLANTED_EDGES_PER_NODE, _count_in(shape)
    rng, classes = np.random.default_rng(0), np.arange(n_nodes) % n_classes
    tail, anyone = np.arange(n_edges) % n_nodes, rng.integers(n_nodes, size=n_edges)
    fellow = anyone - classes[anyone] + classes[tail]
    head = np.where(rng.random(n_edges) < 0.7, fellow, anyone) % n_nodes
    seeds = np.flatnonzero(rng.random(n_nodes) < MANY_LABELED_SHARE)
    return Labeled(_edges(Graph(n_nodes, tail, head)), pd.Series(classes[seeds], seeds), classes)


def attributed(shape: str, n_edges: int, folder: Path) -> Labeled:
    """The shape is as in 128_attributes. Each tells a little about the class."""
    labeled, rng = opposites_as_matrix("planted", n_edges, folder), np.random.default_rng(2)
    means = 0.1 * rng.normal(size=(N_CLASSES, _count_in(shape)))
    return labeled._replace(features=rng.normal(means[labeled.classes]))


def plant(n_edges: int, compatibility: Floats) -> tuple[Graph, Ints]:
    n_nodes, rng = n_edges // PLANTED_EDGES_PER_NODE, np.random.default_rng(0)
    return planted_graph(n_nodes, PLANTED_EDGES_PER_NODE, compatibility, rng)


def edge_file(shape: str, n_edges: int, folder: Path) -> Path:
    """A CSV file of a random graph. Here the shape is the kind of ids."""
    spellings: dict[str, Callable[[pd.Series], pd.Series]] = {
        "numbers": lambda ids: ids,
        "short_names": lambda ids: "n" + ids.astype(str),
        "long_names": lambda ids: "junction-" + ids.astype(str),
    }
    edges = edge_table("random", n_edges, folder).apply(spellings[shape])
    edges.to_csv(folder / "edges.csv", index=False)
    return folder / "edges.csv"


def flow_file(shape: str, n_edges: int, folder: Path) -> Path:
    flow_table(shape, n_edges, folder).to_csv(folder / "edges.csv", index=False)
    return folder / "edges.csv"


def quotes(shape: str, n_edges: int, folder: Path) -> pd.DataFrame:
    """Bids and asks around consistent prices, for every pair of currencies."""
    n_currencies, rng = round(np.sqrt(2 * n_edges) + 0.5), np.random.default_rng(0)
    base, quote = np.triu_indices(n_currencies, 1)
    value, names = rng.normal(size=n_currencies), "C" + pd.RangeIndex(n_currencies).astype(str)
    mid = np.exp(value[base] - value[quote] + 1e-3 * rng.normal(size=base.size))
    return pd.DataFrame(
        {"base": names[base], "quote": names[quote], "bid": mid / 1.001, "ask": mid * 1.001}
    )


def _count_in(shape: str) -> int:
    return int(shape.partition("_")[0])


def _edges(network: Graph) -> pd.DataFrame:
    return pd.DataFrame({"source": network.tail, "target": network.head})


def _labeled(shape: str, n_edges: int, compatibility: Floats) -> Labeled:
    rng = np.random.default_rng(1)
    if shape == "planted":
        network, classes = plant(n_edges, compatibility)
    else:
        network = shapes.make(shape, n_edges)
        classes = _inherited_classes(network, compatibility, rng)
    linked = np.flatnonzero(np.bincount(np.r_[network.tail, network.head]))
    seeds = rng.choice(linked, max(LEAST_LABELS, int(LABELED_SHARE * linked.size)), replace=False)
    return Labeled(_edges(network), pd.Series(classes[seeds], seeds), classes)


def _inherited_classes(network: Graph, compatibility: Floats, rng: np.random.Generator) -> Ints:
    """Each node draws its class from the row of its earliest neighbour's."""
    parent = np.arange(network.n_nodes)
    ends = network.tail, network.head
    np.minimum.at(parent, np.maximum(*ends), np.minimum(*ends))
    draws = rng.random((network.n_nodes, 1, 1))
    given_parent = (draws > compatibility.cumsum(axis=1)[:, :-1]).sum(axis=2)
    classes = rng.integers(N_CLASSES, size=network.n_nodes)
    for node in range(network.n_nodes):
        classes[node] = given_parent[node, classes[parent[node]]]
    return classes
