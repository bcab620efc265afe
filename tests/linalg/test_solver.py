import numpy as np
import pytest
from numpy.testing import assert_allclose
from references.flows import dense_system
from shapes import SHAPES, from_pairs, make

from graphfill.errors import ConvergenceError
from graphfill.linalg import sampled, solver
from graphfill.linalg.embedding import spectral_embedding
from graphfill.linalg.factor import Factor
from graphfill.linalg.reduction import Reduction
from graphfill.linalg.solver import Solver, grounding

every_shape = pytest.mark.parametrize("shape", SHAPES)


@pytest.fixture(params=["conjugate gradients", "factor", "sampled factor"])
def route(request, monkeypatch):
    monkeypatch.setattr(solver, "SMALL_CORE", 0)
    if request.param in ("factor", "sampled factor"):
        monkeypatch.setattr(solver, "TRIAL_ITERATIONS", 0)
        monkeypatch.setattr(solver, "can_factor", lambda graph: request.param == "factor")


@every_shape
def test_every_route_agrees_with_a_dense_solve(shape, route):
    graph, rng = make(shape, 300), np.random.default_rng(0)
    weight, diagonal = rng.lognormal(size=graph.n_edges), grounding(graph.component)
    rhs = rng.standard_normal((graph.n_nodes, 2))
    expected = np.linalg.solve(dense_system(graph, weight, diagonal), rhs)
    solution = Solver(graph, weight, diagonal).solve(rhs)
    assert_allclose(solution, expected, atol=1e-8 * np.abs(expected).max())


@every_shape
def test_edges_without_weight_are_absent(shape):
    graph, rng = make(shape, 600), np.random.default_rng(0)
    weight, diagonal = rng.choice([0.0, 1.0, 3.0], graph.n_edges), np.full(graph.n_nodes, 0.01)
    rhs = rng.standard_normal(graph.n_nodes)
    expected = np.linalg.solve(dense_system(graph, weight, diagonal), rhs)
    assert_allclose(Solver(graph, weight, diagonal).solve(rhs), expected, atol=1e-7)


def test_a_ring_with_branches_leaves_no_core():
    graph = from_pairs([(0, 1), (1, 2), (2, 3), (3, 0), (0, 4), (4, 5), (4, 6), (2, 7), (7, 2)])
    assert Reduction(graph, np.ones(9), np.ones(8)).core.n_nodes == 0


@pytest.mark.parametrize("shape", ["random", "hubs", "grid"])
def test_a_sampled_factor_converges_quickly_on_weights_of_any_spread(shape, monkeypatch):
    monkeypatch.setattr(sampled, "MAX_ITERATIONS", 60)
    graph, rng = make(shape, 5000), np.random.default_rng(0)
    system = Reduction(graph, 10 ** rng.uniform(-4, 4, graph.n_edges), np.full(graph.n_nodes, 1e-6))
    values, rhs = (system.core, system.weight, system.diagonal), rng.random(system.core.n_nodes)
    solution = sampled.SampledCholesky(*values, 1e-10).solve(rhs)
    assert_allclose(solution, Factor(*values).solve(rhs), rtol=1e-6)


def test_a_solver_that_runs_out_of_iterations_says_so(monkeypatch):
    monkeypatch.setattr(sampled, "MAX_ITERATIONS", 2)
    graph = make("grid", 2000)
    hurried = sampled.SampledCholesky(
        graph, np.ones(graph.n_edges), grounding(graph.component), 1e-9
    )
    with pytest.raises(ConvergenceError, match="2 iterations"):
        hurried.solve(np.ones(graph.n_nodes))


@every_shape
@pytest.mark.parametrize("n_edges", [100, 900])
def test_the_embedding_has_the_two_smallest_nonzero_eigenvalues(shape, n_edges):
    graph = make(shape, n_edges)
    laplacian = (graph.incidence @ graph.incidence.T).toarray()
    values = np.linalg.eigvalsh(laplacian)
    embedding = spectral_embedding(graph, 2)
    assert_allclose(embedding.T @ embedding, np.eye(2), atol=1e-6)
    assert_allclose(laplacian @ embedding, embedding * values[values > 1e-9][:2], atol=1e-4)
