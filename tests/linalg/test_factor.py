import numpy as np
import pytest
from numpy.testing import assert_allclose
from references.flows import dense_system
from shapes import SHAPES, make

from graphfill.linalg import factor as factor_module
from graphfill.linalg.factor import Factor
from graphfill.linalg.fill import can_factor, predicted_work
from graphfill.linalg.rank_one import climb

every_shape = pytest.mark.parametrize("shape", SHAPES)


def random_values(graph, rng):
    weight = rng.lognormal(size=graph.n_edges) * (rng.random(graph.n_edges) < 0.8)
    return weight, rng.uniform(0.01, 1, graph.n_nodes)


def assert_factors(factor, weight, diagonal):
    inverse = np.linalg.inv(dense_system(factor.graph, weight, diagonal))
    rhs = np.random.default_rng(1).standard_normal((factor.graph.n_nodes, 9))
    for sides in (rhs[:, 0], rhs[:, :2]):
        assert_allclose(factor.solve(sides), inverse @ sides, atol=1e-10)
    assert_triangle(factor, weight, diagonal)


def assert_triangle(factor, weight, diagonal):
    """Check all that is computed from `factor.triangle`, which `climb` changes in place."""
    graph = factor.graph
    matrix = dense_system(graph, weight, diagonal)
    inverse, incidence = np.linalg.inv(matrix), graph.incidence.toarray()
    rhs = np.random.default_rng(1).standard_normal((graph.n_nodes, 9))
    assert_allclose(factor.solve(rhs), inverse @ rhs, atol=1e-10)
    own, across = factor.selected_inverse()
    assert_allclose(own, inverse.diagonal(), atol=1e-10)
    assert_allclose(across, inverse[graph.tail, graph.head], atol=1e-10)
    assert_allclose(factor.resistances(), np.diag(incidence.T @ inverse @ incidence), atol=1e-10)
    assert_allclose(factor.log_determinant(), np.linalg.slogdet(matrix)[1])


@every_shape
def test_a_factor_agrees_with_the_dense_inverse_through_every_change(shape):
    graph, rng = make(shape, 120), np.random.default_rng(0)
    weight, diagonal = random_values(graph, rng)
    factor = Factor(graph, weight, diagonal)
    assert_factors(factor, weight, diagonal)

    for edge in rng.permutation(graph.n_edges)[:40]:
        change = rng.choice([-weight[edge], 2.0])
        first, second = factor.position[[graph.tail[edge], graph.head[edge]]]
        if first != second:
            climb(*factor.triangle, first, second, change, np.zeros((3, graph.n_nodes)))
        weight[edge] += change
    assert_triangle(factor, weight, diagonal)

    weight, diagonal = random_values(graph, rng)
    factor.refactor(weight, diagonal)
    assert_factors(factor, weight, diagonal)


@every_shape
def test_fronts_refactor_a_large_system_and_leave_its_forks_alone(shape, monkeypatch):
    monkeypatch.setattr(factor_module, "MANY_EDGES", 0)
    graph, rng = make(shape, 400), np.random.default_rng(0)
    first, second, third = (random_values(graph, rng) for _ in range(3))
    factor = Factor(graph, *first)
    unchanged, changed = factor.fork(), factor.fork()
    factor.refactor(*second)
    changed.refactor(*third)
    for each, values in ((unchanged, first), (factor, second), (changed, third)):
        assert_factors(each, *values)


@every_shape
def test_predicted_work_is_within_a_factor_of_two_of_the_real_work(shape):
    graph = make(shape, 5000)
    factor = Factor(graph, np.ones(graph.n_edges), np.ones(graph.n_nodes))
    work = (np.diff(factor.triangle.starts) ** 2).sum()
    assert work / 2 <= predicted_work(graph, np.inf) <= 2 * work


def test_a_grid_can_be_factored_and_a_random_graph_of_its_size_cannot():
    assert can_factor(make("grid", 24_000))
    assert not can_factor(make("random", 24_000))
