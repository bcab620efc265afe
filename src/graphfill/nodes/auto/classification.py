"""Classify nodes without being told whether like links to like."""

from dataclasses import dataclass

import numpy as np

from graphfill.arrays import Floats, Ints
from graphfill.nodes.auto.blocks import block_evidence
from graphfill.nodes.auto.pooling import fit_pool, log_softmax
from graphfill.nodes.auto.walks import walk_scores
from graphfill.nodes.labeled import UNKNOWN, LabeledGraph
from graphfill.nodes.products import neighbour_sums
from graphfill.nodes.propagation import predict


@dataclass(frozen=True, eq=False)
class ClassEstimate:
    """What `estimate_classes` found.

    `classes` holds each node's class: a seed's as given, and `UNKNOWN` where no label is in reach
    or the best classes tie. `probabilities`, shape (n_nodes, n_classes), is one-hot for seeds and
    NaN for unknown nodes. `compatibility[r, s]` is the share of class r's edge weight that leads
    to class s; the row of a class without edges is NaN.

    `cross_validated_accuracy` is the share of held-out labels that were predicted right, and
    `commonest_share` what always naming the commonest class scores on them. Both are NaN when no
    label can be held out, as when each class has only one. `informative` says that the held-out
    labels show the graph to bear on the classes.
    """

    classes: Ints
    probabilities: Floats
    compatibility: Floats
    cross_validated_accuracy: float
    commonest_share: float
    informative: bool


def classify(labeled: LabeledGraph, rng: np.random.Generator) -> Ints:
    """Each node's most probable class, or `UNKNOWN`."""
    return estimate_classes(labeled, rng).classes


def estimate_classes(labeled: LabeledGraph, rng: np.random.Generator) -> ClassEstimate:
    """Pool random walks and a block model by how well each predicts held-out labels."""
    graph, seeds, k = labeled.graph, labeled.seeds, labeled.n_classes
    counts = np.bincount(labeled.labels[seeds], minlength=k)
    tested = rng.permutation(seeds[counts[labeled.labels[seeds]] > 1])
    tested = tested[np.argsort(labeled.labels[tested], kind="stable")]
    folds = [tested[first::5] for first in range(min(5, tested.size))]
    everything = _scores(labeled)
    held_out = np.zeros_like(everything)
    for fold in folds:
        labels = labeled.labels.copy()
        labels[fold] = UNKNOWN
        held_out[fold] = _scores(LabeledGraph(graph, labels, k))[fold]
    offset, truth = np.log(counts + 1e-9), labeled.labels[tested]
    mean = np.array([0, 0, 0, 0, 1, 1, 0.0])
    pool = fit_pool(held_out[tested], offset, truth, mean, np.ones(7))
    probabilities = np.exp(log_softmax(offset + pool.weights @ everything))
    probabilities[seeds] = labeled.one_hot()[seeds]
    reached = np.isin(graph.component, graph.component[seeds])
    classes = np.where(reached, predict(probabilities), UNKNOWN)
    pairs = probabilities.T @ neighbour_sums(graph, probabilities)
    probabilities[classes == UNKNOWN] = np.nan
    accuracy = np.mean(pool.held_out.argmax(axis=1) == truth) if truth.size else np.nan
    commonest = np.mean(truth == counts.argmax()) if truth.size else np.nan
    return ClassEstimate(
        classes,
        probabilities,
        pairs / pairs.sum(axis=1, keepdims=True),
        float(accuracy),
        float(commonest),
        bool(accuracy > commonest),
    )


def _scores(labeled: LabeledGraph) -> Floats:
    poisson, even = walk_scores(labeled)
    evidence = block_evidence(labeled, np.exp(log_softmax(4 * even)))
    return np.stack([*poisson, np.maximum(log_softmax(evidence), -5)], axis=1)
