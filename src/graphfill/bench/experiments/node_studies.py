"""The node paper's results other than its sweeps."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from graphfill.bench.config.sweeps import PlantedGraph
from graphfill.bench.experiments.node_cases import plant
from graphfill.bench.experiments.prepared import Prepared
from graphfill.bench.experiments.sampling import draw_seeds
from graphfill.bench.experiments.seeding import generator
from graphfill.nodes.compatibility import dcer, mce
from graphfill.nodes.paths import path_counts
from graphfill.problems import UNKNOWN, NodeProblem
from graphfill.support.arrays import Floats


def compatibilities(
    datasets: Mapping[str, Prepared], seed: int, *, fraction: float, planted: Mapping[str, Any]
) -> pd.DataFrame:
    """The true H of each graph, and what MCE and DCEr make of it from `fraction` of the labels."""
    truths = {"planted": plant(PlantedGraph(**planted), generator(seed, "compatibilities"))}
    truths |= {name: data.truth for name, data in datasets.items()}
    rows = []
    for name, truth in truths.items():
        rng = generator(seed, name, "compatibilities")
        labeled = truth.labeled(draw_seeds(truth.labels, fraction, rng))
        numbers = tuple(str(number + 1) for number in range(truth.n_classes))
        classes = datasets[name].class_names if name in datasets else numbers
        matrices = {
            "GS": truth.compatibility,
            "MCE": mce(labeled, rng, constrained=True),
            "DCEr": dcer(labeled, rng, constrained=True),
        }
        rows += [
            (name, method, classes[row], classes[column], value)
            for method, matrix in matrices.items()
            for (row, column), value in np.ndenumerate(matrix)
        ]
    columns = ["dataset", "method", "row_class", "column_class", "compatibility"]
    return pd.DataFrame(rows, columns=columns)


def path_enumeration(
    datasets: Mapping[str, Prepared], seed: int, *, trials: int, max_length: int
) -> pd.DataFrame:
    """Proposition 4.2: the recurrence's counts beside those from walking every path."""
    rows = []
    for trial in range(trials):
        rng = generator(seed, "enumeration", trial)
        truth = plant(PlantedGraph(nodes=60, mean_degree=4), rng)
        labeled = truth.labeled(draw_seeds(truth.labels, 0.5, rng))
        counted, walked = path_counts(labeled, max_length), _walk_every_path(labeled, max_length)
        rows += [
            (trial, index + 1, walked[index].sum(), np.abs(counted - walked)[index].max())
            for index in range(max_length)
        ]
    return pd.DataFrame(rows, columns=["trial", "path_length", "paths", "largest_difference"])


def _walk_every_path(labeled: NodeProblem, max_length: int) -> Floats:
    neighbours, labels = labeled.graph.adjacency.tolil().rows, labeled.labels
    counts = np.zeros((max_length, labeled.n_classes, labeled.n_classes))
    paths = [(start, None, start) for start in labeled.seeds]
    for count in counts:
        paths = [
            (start, node, onward)
            for start, previous, node in paths
            for onward in neighbours[node]
            if onward != previous
        ]
        for start, _, end in paths:
            if labels[end] != UNKNOWN:
                count[labels[start], labels[end]] += 1
    return counts
