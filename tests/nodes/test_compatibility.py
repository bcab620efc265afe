import numpy as np
import pytest
from labeled_graphs import labeled_path, planted_labeled, random_labeled
from numpy.testing import assert_allclose, assert_array_equal
from references import nodes as reference
from scipy.optimize import minimize

from graphfill.errors import InputError
from graphfill.graph import Graph
from graphfill.nodes.compatibility import dce, dcer, lce, mce
from graphfill.nodes.energy import Energy, evaluate
from graphfill.nodes.holdout import holdout
from graphfill.nodes.optimizers import from_parameters
from graphfill.nodes.paths import path_statistics
from graphfill.nodes.propagation import linbp, predict
from graphfill.problems import UNKNOWN, NodeProblem

OPTIMIZERS = ["SLSQP", "BFGS"]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_holdout_refuses_a_hundred_classes(rng):
    labeled = NodeProblem(Graph(100, np.arange(99), np.arange(1, 100)), np.arange(100), 100)
    with pytest.raises(InputError, match=r"at most 50 classes, not 100.* Auto or DCEr"):
        holdout(labeled, rng)


def test_three_parameters_give_the_papers_matrix():
    a, b, c = 0.1, 0.3, 0.5
    expected = [[a, b, 1 - a - b], [b, c, 1 - b - c], [1 - a - b, 1 - b - c, a + 2 * b + c - 1]]
    assert_allclose(from_parameters(np.array([a, b, c]), 3), expected)


def test_the_gradient_belongs_to_the_unsquared_energy(rng):
    statistics, matrix, step = rng.random((5, 4, 4)), *rng.random((2, 4, 4))
    matrix, step = (matrix + matrix.T) / 4, 1e-6 * (step + step.T)
    value, gradient = evaluate(Energy(statistics, 10.0 ** np.arange(5), np.eye(4), 0.0), matrix)
    rise = reference.energy(matrix + step, statistics) - reference.energy(matrix - step, statistics)
    assert value == pytest.approx(reference.energy(matrix, statistics))
    assert np.sum(gradient * step) == pytest.approx(rise / 2)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("constrained", [False, True])
@pytest.mark.parametrize("estimator", [mce, lce])
def test_convex_estimators_reach_the_minimum_of_their_definition(
    estimator, constrained, optimizer, rng
):
    labeled = random_labeled(rng, 40, 30, 4, weighted=True)
    seeds, observed = reference.one_hot(labeled.labels, 4), path_statistics(labeled, 1)[0]

    def loss(matrix):
        if estimator is mce:
            return np.linalg.norm(matrix - observed)
        return np.linalg.norm(seeds - labeled.graph.adjacency @ seeds @ matrix)

    positive = {"type": "ineq", "fun": lambda x: reference.from_parameters(x, 4).ravel() - 1e-5}
    best = minimize(
        lambda x: loss(reference.from_parameters(x, 4)),
        reference.uniform_parameters(4),
        method="SLSQP",
        constraints=[positive] * constrained,
        tol=1e-12,
    )
    found = estimator(labeled, rng, constrained=constrained, optimizer=optimizer)
    assert loss(found) == pytest.approx(best.fun, abs=1e-5)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("scaling_factor", [0, 1, 10, 100, 1000])
@pytest.mark.parametrize("estimator", [dce, dcer])
def test_distant_estimators_recover_the_planted_matrix(estimator, scaling_factor, optimizer, rng):
    labeled, planted = planted_labeled(rng, 0.3)
    found = estimator(labeled, rng, scaling_factor=scaling_factor, optimizer=optimizer)
    assert_allclose(found, planted, atol=0.04)


@pytest.mark.parametrize("constrained", [False, True])
def test_42_classes_give_a_valid_matrix_below_the_planted_ones_energy(constrained, rng):
    labeled, planted = planted_labeled(rng, 0.3, n_classes=42, skew=80)
    found = dcer(labeled, rng, constrained=constrained, restarts=2)
    statistics = path_statistics(labeled, 5)
    assert reference.energy(found, statistics) < reference.energy(planted, statistics)
    assert_allclose(found, found.T, atol=1e-12)
    assert_allclose(found.sum(axis=1), 1)
    assert (found.min() > 0) == constrained


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("estimator", [mce, lce, dce])
def test_without_adjacent_seeds_a_search_from_the_uniform_point_stays(estimator, optimizer, rng):
    labeled = labeled_path([0, UNKNOWN, 1, UNKNOWN, UNKNOWN, 2, UNKNOWN, 0], 3)
    assert_allclose(estimator(labeled, rng, optimizer=optimizer), 1 / 3, atol=1e-9)


def test_restarts_or_a_good_start_find_what_the_uniform_point_misses(rng):
    labeled, planted = planted_labeled(rng, 0.003)
    assert not path_statistics(labeled, 1).any()
    assert_allclose(dce(labeled, rng), 1 / 3)
    assert_allclose(dce(labeled, rng, start=planted), planted, atol=0.1)
    assert_allclose(dcer(labeled, rng), planted, atol=0.1)


def test_more_restarts_from_the_same_generator_never_raise_the_energy(rng):
    labeled, _ = planted_labeled(rng, 0.02, n_classes=6)
    found = [dcer(labeled, np.random.default_rng(1), restarts=r) for r in (1, 2, 3, 5, 10, 50)]
    energies = [reference.energy(matrix, path_statistics(labeled, 5)) for matrix in found]
    assert np.diff(energies).max() < 1e-9 < energies[0] - energies[-1]


@pytest.mark.parametrize("n_classes", [1, 2, 3])
@pytest.mark.parametrize("estimator", [mce, lce, dce, dcer, holdout])
@pytest.mark.parametrize("first", [UNKNOWN, 0])
def test_fewer_than_two_seeds_give_the_uniform_point(estimator, n_classes, first, rng):
    found = estimator(labeled_path([first, UNKNOWN, UNKNOWN], n_classes), rng)
    assert_allclose(found, np.full((n_classes, n_classes), 1 / n_classes))


def test_dcer_with_linbp_labels_as_plain_scipy_does(rng):
    labeled, _ = planted_labeled(rng, 0.05, n_nodes=1000)
    graph = labeled.graph
    expected = reference.classify_by_dcer(1000, graph.tail, graph.head, labeled.labels, 3, rng)
    assert np.mean(predict(linbp(labeled, dcer(labeled, rng))) == expected) >= 0.999


def test_holdout_finds_what_plain_scipy_does(rng):
    labeled, _ = planted_labeled(rng, 0.1, n_nodes=500)
    edges = labeled.graph.tail, labeled.graph.head
    expected = reference.holdout(500, *edges, labeled.labels, 3, np.random.default_rng(1))
    assert_allclose(holdout(labeled, np.random.default_rng(1)), expected)


def test_reusing_walks_does_not_change_holdout(rng):
    labeled, _ = planted_labeled(rng, 0.1, n_nodes=500)
    reused = holdout(labeled, np.random.default_rng(1), splits=3)
    assert_array_equal(
        reused, holdout(labeled, np.random.default_rng(1), splits=3, reuse_walks=False)
    )


@pytest.mark.parametrize(
    "estimator, options",
    [
        (dce, {"scaling_factor": -1}),
        (dce, {"optimizer": "Newton"}),
        (dcer, {"restarts": 0}),
        (holdout, {"splits": 0}),
    ],
)
def test_impossible_options_are_refused(estimator, options, rng):
    with pytest.raises(InputError):
        estimator(labeled_path([0, 1], 2), rng, **options)
