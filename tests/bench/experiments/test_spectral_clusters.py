import numpy as np
import pytest

from graphfill.bench.experiments.spectral_clusters import spectral_clusters
from graphfill.nodes.planted import planted_graph, skewed_compatibility
from graphfill.problems import UNKNOWN, NodeProblem


@pytest.mark.parametrize("matrix", [skewed_compatibility(3, 8), 0.1 + 0.7 * np.eye(3)])
def test_one_label_a_class_names_the_clusters_whether_or_not_like_links_to_like(matrix):
    rng = np.random.default_rng(0)
    graph, classes = planted_graph(600, 15, matrix, rng)
    labels = np.full(classes.size, UNKNOWN)
    _, seeds = np.unique(classes, return_index=True)
    labels[seeds] = classes[seeds]
    assert np.mean(spectral_clusters(NodeProblem(graph, labels, 3), rng).classes == classes) > 0.99
