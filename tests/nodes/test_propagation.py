import numpy as np
import pytest
from labeled_graphs import labeled_path, path_graph, random_graph, random_labeled
from numpy.testing import assert_allclose
from references import nodes as reference

from graphfill.graph import Graph
from graphfill.nodes.planted import skewed_compatibility
from graphfill.nodes.propagation import PUBLISHED_MARGIN, linbp, predict
from graphfill.problems import UNKNOWN, NodeProblem

LOPSIDED = np.array([[0.0476, 0.476, 0.476], [0.0476, 0.476, 0.476], [0.476, 0.476, 0.0476]])


def star(n_leaves):
    return Graph(n_leaves + 1, np.zeros(n_leaves, dtype=int), np.arange(1, n_leaves + 1))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_edges", [0, 1, 100, 600, 20_000])
def test_the_spectral_radius_has_three_digits(n_edges, weighted):
    graph = random_graph(np.random.default_rng(0), 300, n_edges, weighted=weighted)
    expected = np.linalg.eigvalsh(graph.adjacency.toarray())[-1]
    assert graph.spectral_radius == pytest.approx(expected, rel=1e-3)


def test_the_spectral_radius_of_paths_and_stars_is_the_known_one():
    assert path_graph(50_000).spectral_radius == pytest.approx(2, rel=1e-3)
    assert star(10_000).spectral_radius == pytest.approx(100, rel=1e-3)
    assert star(1_000_000).spectral_radius == pytest.approx(1000, rel=1e-3)


@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("compatibility", [np.eye(2), skewed_compatibility(7, 3), LOPSIDED])
def test_beliefs_are_those_of_the_plain_iteration(compatibility, weighted, centred):
    n_classes = len(compatibility)
    labeled = random_labeled(np.random.default_rng(0), 40, 90, n_classes, weighted=weighted)
    seeds, radius = reference.one_hot(labeled.labels, n_classes), labeled.graph.spectral_radius
    expected = reference.linbp(
        labeled.graph.adjacency, seeds, compatibility, radius, centred=centred
    )
    beliefs = linbp(labeled, compatibility, centred=centred)
    assert_allclose(beliefs, expected, atol=1e-12)


@pytest.mark.parametrize("n_classes", [2, 3, 5])
def test_evidence_that_cancels_is_a_tie(n_classes):
    labeled = labeled_path([0, UNKNOWN, UNKNOWN, UNKNOWN, 1], n_classes)
    compatibility = 0.7 * np.eye(n_classes) + 0.3 / n_classes
    beliefs = linbp(labeled, compatibility)
    assert predict(beliefs).tolist() == [0, 0, UNKNOWN, 1, 1]


def test_faint_beliefs_ten_steps_from_a_seed_are_not_ties():
    hub, chain = star(40_000), np.arange(40_000, 40_012)
    graph = Graph(40_012, np.r_[hub.tail, chain[:-1]], np.r_[hub.head, chain[1:]])
    labels = np.full(graph.n_nodes, UNKNOWN)
    labels[chain[0]] = 1
    beliefs = linbp(NodeProblem(graph, labels, 2), np.eye(2))[chain]
    assert predict(beliefs).tolist() == [1] * 11 + [UNKNOWN]
    assert predict(beliefs, margin=PUBLISHED_MARGIN).tolist() == [1] * 4 + [UNKNOWN] * 8


@pytest.mark.parametrize("compatibility", [np.full((3, 3), 1 / 3), np.ones((1, 1))])
def test_a_flat_compatibility_decides_nothing(compatibility):
    beliefs = linbp(labeled_path([0, UNKNOWN], len(compatibility)), compatibility)
    assert predict(beliefs).tolist() == [0, UNKNOWN]
