from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.sparse.csgraph import dijkstra
from scipy.special import log_softmax, softmax

from graphfill.bench.experiments.sampling import draw_seeds
from graphfill.graph import Graph
from graphfill.nodes.auto import blocks, ridge
from graphfill.nodes.auto.features import spectral_embedding
from graphfill.nodes.auto.learners import label_scores
from graphfill.nodes.auto.logit import fit_logit
from graphfill.nodes.auto.priors import DEFAULT_PRIORS
from graphfill.nodes.auto.starts import odd_path_compatibility
from graphfill.nodes.auto.walks import distances_to_seeds, walk_scores
from graphfill.nodes.baselines import poisson_scores
from graphfill.nodes.planted import planted_graph, skewed_compatibility
from graphfill.problems import UNKNOWN, NodeProblem


def small_planted(fraction):
    rng = np.random.default_rng(0)
    graph, classes = planted_graph(300, 8, skewed_compatibility(3, 12), rng)
    return NodeProblem(graph, draw_seeds(classes, fraction, rng), 3), classes


@pytest.mark.parametrize("classes", [np.arange(3), (0, 1, 2)])
def test_belief_propagation_on_a_tree_matches_enumeration(classes):
    graph = Graph(6, np.array([0, 1, 1, 3, 3]), np.array([1, 2, 3, 4, 5]))
    labels = np.array([0, UNKNOWN, UNKNOWN, UNKNOWN, 2, UNKNOWN])
    affinity = np.array([[0.2, 2.0, 0.8], [2.0, 0.5, 0.4], [0.8, 0.4, 1.9]])
    prior, links = np.array([0.5, 0.3, 0.2]), graph.adjacency
    degree = np.diff(links.indptr)
    beliefs = np.where(labels[:, None] == UNKNOWN, 1 / 3, np.eye(3)[labels])
    messages, volume = np.repeat(beliefs, degree, axis=0), degree @ beliefs
    for _ in range(100):
        pairs, sizes = np.zeros((3, 3)), 1e9 * prior
        fixed = (classes, links.indptr, links.indices, labels, np.array([affinity, affinity]))
        blocks._sweep(*fixed, sizes, volume, messages, beliefs, np.zeros((6, 3)), pairs)

    own = prior * np.exp(-np.outer(degree, affinity @ (degree @ beliefs)) / links.nnz)
    marginals, edges = np.zeros((6, 3)), np.zeros((3, 3))
    for classes in map(np.array, product(range(3), repeat=6)):
        if classes[0] == 0 and classes[4] == 2:
            ends = classes[graph.tail], classes[graph.head]
            weight = own[np.arange(6), classes].prod() * affinity[ends].prod()
            marginals[np.arange(6), classes] += weight
            np.add.at(edges, ends, weight)
    total = marginals[0].sum()
    assert_allclose(beliefs, marginals / total, atol=1e-5)
    assert_allclose(pairs * affinity, (edges + edges.T) / total, atol=1e-5)


def test_blocks_that_start_under_the_wrong_names_end_under_the_right_ones():
    labeled, classes = small_planted(0.02)
    start = 0.9 * np.eye(3)[(classes + 1) % 3] + 0.1 / 3
    logs = blocks.block_log_likelihood(labeled, start)
    assert_array_equal(logs.argmax(axis=1), classes)


def test_distances_to_the_seeds_are_dijkstras():
    labeled, _ = small_planted(0.01)
    exact = dijkstra(labeled.graph.adjacency, indices=labeled.seeds, limit=2, min_only=True)
    assert np.isinf(exact).any()
    assert_array_equal(distances_to_seeds(labeled, 2), exact)


def test_arrows_are_the_distinct_directed_edges():
    rng = np.random.default_rng(0)
    (tail, head), weight = rng.integers(70, size=(2, 900)), rng.integers(3, size=900) / 2
    dense = np.zeros((70, 70))
    dense[tail[weight > 0], head[weight > 0]] = 1
    np.fill_diagonal(dense, 0)
    forth, back = Graph(70, tail, head, weight).arrows()
    assert_array_equal(forth.times(np.eye(70)), dense)
    assert_array_equal(back.times(np.eye(70)), dense.T)


def test_odd_paths_recover_the_pattern_of_the_planted_compatibilities():
    found = odd_path_compatibility(small_planted(0.05)[0])
    assert np.corrcoef(found.ravel(), skewed_compatibility(3, 12).ravel())[0, 1] > 0.97


def test_long_walks_point_where_poisson_learning_does():
    labeled, _ = small_planted(0.1)
    exact = (
        poisson_scores(labeled)
        - (labeled.one_hot() - (labeled.labels != UNKNOWN)[:, None] / 3)
        / labeled.graph.adjacency.sum(axis=1)[:, None]
    )
    direction = exact / np.linalg.norm(exact, axis=1, keepdims=True)
    assert_allclose(walk_scores(labeled, 200, DEFAULT_PRIORS)["poisson"], direction, atol=1e-4)


def test_held_out_scores_do_not_depend_on_the_held_out_label():
    labeled, _ = small_planted(0.1)
    fold = labeled.seeds[:4]
    labels = labeled.labels.copy()
    labels[fold] = (labels[fold] + 1) % 3
    before, after = (
        label_scores(each, [fold], 32, DEFAULT_PRIORS)
        for each in (labeled, NodeProblem(labeled.graph, labels, 3))
    )
    for name, score in before.items():
        assert_array_equal(score.held_out, after[name].held_out)
    assert not np.array_equal(before["poisson"].final, after["poisson"].final)


def test_the_first_coordinates_span_the_eigenvectors_of_largest_magnitude():
    graph = small_planted(0.1)[0].graph
    matrix = graph.adjacency.toarray()
    scale = (matrix.sum(axis=1) + matrix.sum(axis=1).mean()) ** -0.5
    values, vectors = np.linalg.eigh(scale[:, None] * matrix * scale)
    leading = vectors[:, np.argsort(-np.abs(values))[:3]]
    cosines = np.linalg.svd(leading.T @ spectral_embedding(graph)[:, :3], compute_uv=False)
    assert_allclose(cosines, 1, atol=1e-3)


@pytest.mark.parametrize("width", [4, 20])
def test_ridge_averages_gaussian_processes_by_their_evidence_with_and_without_a_row(width):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(12, width))
    targets = np.eye(3)[features[:, :3].argmax(axis=1)] - 1 / 3
    spreads = [np.ones(width), rng.random(width)]

    def solve(rows):
        seen, evidences, solutions = features[rows], [], []
        for spread, penalty in product(spreads, ridge._PENALTIES):
            prior = np.diag(spread**2 / penalty)
            covariance = seen @ prior @ seen.T + np.eye(len(seen))
            duals = np.linalg.solve(covariance, targets[rows])
            misfit = np.sum(duals * targets[rows])
            evidences.append(-len(seen) * np.log(misfit) - np.linalg.slogdet(covariance)[1])
            solutions.append(prior @ seen.T @ duals)
        return np.tensordot(softmax(evidences), solutions, 1)

    coefficients, held_out = ridge.fit_ridge(features, targets, spreads)
    assert_allclose(coefficients, solve(slice(None)), atol=1e-6)
    left_out = [features[row] @ solve(np.arange(12) != row) for row in range(12)]
    assert_allclose(held_out, left_out, atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_the_logit_matches_a_general_optimiser_with_and_without_a_label(seed):
    rng = np.random.default_rng(seed)
    truth = rng.integers(4, size=80)
    scores = rng.normal(size=(80, 3, 4)) + np.array([1, -1, 0.5])[:, None] * np.eye(4)[truth, None]
    mean = np.array([0.5, 0.5, 0])

    def optimum(rows):
        def loss(weights):
            likelihood = log_softmax(weights @ scores[rows], axis=1)[range(len(rows)), truth[rows]]
            return np.sum((weights - mean) ** 2) / 2 / 0.7**2 - likelihood.sum()

        return minimize(loss, mean, bounds=[(0, None)] * 3, tol=1e-12).x

    logit = fit_logit(scores.transpose(1, 0, 2), truth, mean, 0.7)
    assert_allclose(logit.weights, optimum(np.arange(80)), atol=1e-3)
    assert logit.weights[1] == 0
    assert_allclose(logit.held_out[0], softmax(optimum(np.arange(1, 80)) @ scores[0]), atol=2e-3)
