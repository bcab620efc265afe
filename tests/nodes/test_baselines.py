import numpy as np
import pytest
from labeled_graphs import labeled_path, random_labeled
from numpy.testing import assert_allclose

from graphfill.graph import Graph
from graphfill.nodes.baselines import harmonic, harmonic_scores, poisson, poisson_scores
from graphfill.problems import UNKNOWN, NodeProblem


@pytest.fixture(params=[(30, False), (300, True)])
def labeled(request):
    n_nodes, weighted = request.param
    return random_labeled(np.random.default_rng(0), n_nodes, 6 * n_nodes, weighted=weighted)


def laplacian(graph):
    weights = graph.adjacency.toarray()
    return np.diag(weights.sum(axis=1)) - weights


def test_harmonic_scores_match_a_dense_solve(labeled):
    free, matrix, expected = labeled.labels == UNKNOWN, laplacian(labeled.graph), labeled.one_hot()
    expected[free] = np.linalg.solve(matrix[free][:, free], -matrix[free] @ expected)
    assert_allclose(harmonic_scores(labeled), expected, atol=1e-8)


def test_poisson_scores_match_a_dense_solve(labeled):
    matrix, sources = laplacian(labeled.graph) / labeled.graph.adjacency.max(), labeled.one_hot()
    sources[labeled.seeds] -= sources[labeled.seeds].mean(axis=0)
    expected = np.linalg.pinv(matrix, rtol=1e-10) @ sources
    expected -= np.average(expected, axis=0, weights=matrix.diagonal())
    assert_allclose(poisson_scores(labeled), expected, atol=1e-7)


@pytest.mark.parametrize("classify", [harmonic, poisson])
def test_a_long_path_splits_at_its_middle(classify):
    classes = classify(labeled_path([0, *[UNKNOWN] * 999, 1], 2), np.random.default_rng(0)).classes
    assert classes.tolist() == [0] * 500 + [UNKNOWN] + [1] * 500


@pytest.mark.parametrize("classify", [harmonic, poisson])
def test_a_component_takes_its_only_class_or_stays_unknown(classify):
    graph = Graph(8, np.array([0, 2, 4, 3]), np.array([1, 3, 5, 4]), np.array([1.0, 2, 1, 0]))
    labels = np.array([0, UNKNOWN, 2, UNKNOWN, UNKNOWN, UNKNOWN, 1, UNKNOWN])
    classes = classify(NodeProblem(graph, labels, 3), np.random.default_rng(0)).classes
    assert classes.tolist() == [0, 0, 2, 2, UNKNOWN, UNKNOWN, 1, UNKNOWN]


@pytest.mark.parametrize("classify", [harmonic, poisson])
@pytest.mark.parametrize("labels", [[UNKNOWN], [UNKNOWN] * 3, [0, 1, 0]])
def test_labels_come_back_as_given_when_all_or_none_are_known(classify, labels):
    assert classify(labeled_path(labels, 2), np.random.default_rng(0)).classes.tolist() == labels
