"""Node jobs through Python, by graphfill and by the rivals. An answer is a class per node id."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from references import nodes as references
from scipy import sparse

import graphfill
from benchmarks.speed import inputs
from benchmarks.speed.flows import numbered
from benchmarks.speed.inputs import N_CLASSES, Labeled
from graphfill.nodes.planted import skewed_compatibility
from graphfill.problems import UNKNOWN
from graphfill.support.arrays import Ints

BUDGET = 20


def classify(method: str, labeled: Labeled) -> pd.Series:
    found = graphfill.classify_nodes(
        labeled.edges, labeled.labels, method, features=labeled.features
    )
    return found.table.set_index("node")["label"]


def choose(labeled: Labeled) -> pd.DataFrame:
    return graphfill.select_nodes(labeled.edges, labeled.labels, BUDGET).table


def classify_by_scipy(reference: Callable[..., Ints], labeled: Labeled) -> pd.Series:
    graph, ids = numbered(labeled.edges)
    labels = labeled.labels.reindex(ids, fill_value=UNKNOWN).to_numpy()
    rng = np.random.default_rng(0)
    return pd.Series(reference(graph.n_nodes, graph.tail, graph.head, labels, N_CLASSES, rng), ids)


def classify_matrix_by_scipy(labeled: Labeled) -> pd.Series:
    """DCEr with LinBP on the matrix as it is, with nothing to number, check or convert."""
    matrix, rng = labeled.edges, np.random.default_rng(0)
    labels = labeled.labels.reindex(range(matrix.shape[0]), fill_value=UNKNOWN).to_numpy()
    seeds = references.one_hot(labels, N_CLASSES)
    compatibility, radius = references.dcer(matrix, seeds, rng), references.spectral_radius(matrix)
    return pd.Series(references.predict(references.linbp(matrix, seeds, compatibility, radius)))


def classify_by_sknetwork(labeled: Labeled) -> pd.Series:
    from sknetwork.classification import DiffusionClassifier

    graph, ids = numbered(labeled.edges)
    adjacency = sparse.csr_matrix(references.adjacency(graph.n_nodes, graph.tail, graph.head))
    labels = labeled.labels.reindex(ids, fill_value=UNKNOWN).to_numpy()
    return pd.Series(DiffusionClassifier().fit_predict(adjacency, labels), ids)


def classify_by_networkx(labeled: Labeled) -> pd.Series:
    import networkx as nx

    graph = nx.from_pandas_edgelist(labeled.edges)
    nx.set_node_attributes(graph, labeled.labels.to_dict(), "label")
    return pd.Series(nx.node_classification.harmonic_function(graph), list(graph))


def disagreement(labeled: Labeled, ours: pd.Series, theirs: pd.Series) -> float:
    """The share of nodes with another class, among those to which the rival gives one."""
    theirs = theirs[theirs != UNKNOWN]
    return float(np.mean(ours[theirs.index] != theirs))


def accuracy_shortfall(labeled: Labeled, ours: pd.Series, theirs: pd.Series) -> float:
    """For rivals that answer by other steps: how much more accurate they are."""
    right = [np.mean(answer == labeled.classes[answer.index]) for answer in (ours, theirs)]
    return float(right[1] - right[0])


def plant(n_edges: int) -> int:
    return inputs.plant(n_edges, skewed_compatibility(N_CLASSES, 8))[0].n_edges


def plant_by_networkx(n_edges: int) -> int:
    """A block model with the same expected counts. It does not control the degrees."""
    import networkx as nx

    per_class = n_edges // inputs.PLANTED_EDGES_PER_NODE // N_CLASSES
    chances = skewed_compatibility(N_CLASSES, 8) * 2 * inputs.PLANTED_EDGES_PER_NODE / per_class
    return nx.stochastic_block_model([per_class] * N_CLASSES, chances, seed=0).number_of_edges()


def count_gap(_: object, ours: int, theirs: int) -> float:
    return abs(ours / theirs - 1)
