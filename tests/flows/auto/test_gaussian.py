import numpy as np
import pytest
from numpy.testing import assert_allclose
from shapes import from_pairs, hide, make

from graphfill.flows.auto.gaussian import Field, Gaussian, Variances
from graphfill.flows.auto.resistance import local_inverse
from graphfill.flows.imputation import flow_ssl
from graphfill.graph import Graph

N_NODES, N_EDGES = 8, 15


def loopless(n_nodes, n_edges, rng):
    tail = rng.integers(n_nodes, size=n_edges)
    return Graph(n_nodes, tail, (tail + rng.integers(1, n_nodes, size=n_edges)) % n_nodes)


def random_field(n_takes, rng):
    takes = np.array([rng.permutation(6)[:n_takes] for _ in range(N_EDGES)]).T
    loadings = rng.normal(size=takes.shape)
    return Field(loopless(6, 9, rng), rng.random(9), 0.1 + rng.random(6), takes, loadings)


def dense_covariances(graph, fields, variances):
    """Of the flows, and of the readings, once the balances are imposed."""
    flows, readings = np.diag(variances.edge), np.diag(variances.noise.clip(max=1e100))
    for field, variance in zip(fields, variances.field, strict=True):
        steps = field.graph.incidence.toarray()
        precision = (steps * field.stiffness) @ steps.T + np.diag(field.nugget)
        loadings = np.einsum("se,sev->ev", field.loadings, np.eye(6)[field.takes])
        flows += variance * loadings @ np.linalg.solve(precision, loadings.T)
    incidence = graph.incidence.toarray()
    balances = incidence @ flows @ incidence.T + np.diag(variances.leak)
    flows -= flows @ incidence.T @ np.linalg.solve(balances, incidence @ flows)
    return flows, flows + readings


@pytest.mark.parametrize("kinds", [[], [2], [1, 2, 1]])
@pytest.mark.parametrize("seed", range(3))
def test_the_sparse_system_agrees_with_dense_conditioning(kinds, seed):
    rng = np.random.default_rng(seed)
    graph = loopless(N_NODES, N_EDGES, rng)
    graph.head[:2] = graph.tail[:2]
    fields = tuple(random_field(kind, rng) for kind in kinds)
    noise = rng.choice([0.0, 0.3, np.inf, np.inf], N_EDGES)
    variances = Variances(
        0.1 + rng.random(N_EDGES), rng.random(N_NODES), noise, 1 + rng.random(len(kinds))
    )
    readings, read = rng.normal(size=N_EDGES), np.isfinite(noise)
    prior, of_readings = dense_covariances(graph, fields, variances)
    inverse = np.linalg.inv(of_readings[read][:, read])
    posterior = prior - prior[:, read] @ inverse @ prior[read]

    model = Gaussian(graph, fields, exact=True)
    model.condition(Variances(variances.edge, variances.leak, noise + np.inf, variances.field))
    unread_determinant = model.log_determinant()
    model.condition(variances)
    solution, information = model.solve(readings), model.information()
    assert_allclose(solution.flow, prior[:, read] @ inverse @ readings[read], atol=1e-9)
    assert_allclose(information.flow_variance, posterior.diagonal(), atol=1e-9)
    assert_allclose(model.covariance_times(readings), posterior @ readings, atol=1e-9)
    assert_allclose(solution.noise_dual[read], inverse @ readings[read], atol=1e-9)
    assert_allclose(information.noise[read], inverse.diagonal(), atol=1e-9)
    assert model.log_determinant() - unread_determinant == pytest.approx(
        -np.linalg.slogdet(inverse)[1]
    )


@pytest.mark.parametrize("exact", [True, False])
def test_with_equal_variances_and_no_field_the_mean_is_flowssl(exact):
    rng = np.random.default_rng(0)
    graph = make("road", 400)
    flow = hide(rng.normal(size=graph.n_edges), 0.3, rng)
    noise = np.where(np.isnan(flow), np.inf, 0.0)
    model = Gaussian(graph, (), exact=exact)
    model.condition(Variances(np.ones(flow.size), np.full(graph.n_nodes, 0.01), noise, np.zeros(0)))
    assert_allclose(model.solve(np.nan_to_num(flow)).flow, flow_ssl(graph, flow), atol=1e-5)


def test_belief_propagation_is_exact_on_a_tree_with_parallel_edges():
    rng = np.random.default_rng(0)
    graph = from_pairs([(node, rng.integers(node)) for node in range(1, 20)] + [(0, 1), (1, 0)])
    weight, diagonal = rng.random(graph.n_edges), rng.random(graph.n_nodes)
    incidence = graph.incidence.toarray()
    inverse = np.linalg.inv((incidence * weight) @ incidence.T + np.diag(diagonal))
    own, resistance = local_inverse(graph, weight, diagonal)
    assert_allclose(own, inverse.diagonal())
    assert_allclose(resistance, (incidence.T @ inverse @ incidence).diagonal())


def test_belief_propagation_finds_no_earth_in_a_closed_piece_with_cycles():
    clique = [(one, other) for one in range(5) for other in range(one)]
    graph = from_pairs([*clique, (4, 5)])
    weight, diagonal = np.append(np.ones(10), 0.0), np.append(np.full(5, 1e-6), 1.0)
    own, resistance = local_inverse(graph, weight, diagonal)
    assert_allclose([*own[:5], resistance[-1]], 1 / 5e-6, rtol=1e-3)
