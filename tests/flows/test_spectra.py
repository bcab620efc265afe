import numpy as np
import pytest
from numpy.testing import assert_allclose
from shapes import SHAPES, from_pairs, make

from graphfill.errors import InputError
from graphfill.flows import synthetic
from graphfill.flows.spectrum import cut_spaces, cycle_basis, decompose, energy_by_singular_value
from graphfill.flows.synthetic import synthetic_flow

every_shape = pytest.mark.parametrize("shape", SHAPES)


@every_shape
def test_both_bases_diagonalise_their_laplacians_in_ascending_order(shape):
    graph = make(shape, 100)
    incidence, spectrum = graph.incidence.toarray(), decompose(graph)
    for laplacian, values, basis in [
        (incidence @ incidence.T, spectrum.vertex_values, spectrum.vertex_basis),
        (incidence.T @ incidence, spectrum.edge_values, spectrum.edge_basis),
    ]:
        assert_allclose(basis.T @ basis, np.eye(len(basis)), atol=1e-12)
        assert_allclose(basis.T @ laplacian @ basis, np.diag(values**2), atol=1e-11)
        assert (np.diff(values) >= 0).all()


@every_shape
def test_the_cycle_basis_spans_the_divergence_free_flows(shape):
    graph = make(shape, 100)
    incidence, basis = graph.incidence.toarray(), cycle_basis(graph)
    assert basis.shape[1] == graph.n_edges - np.linalg.matrix_rank(incidence)
    assert_allclose(incidence @ basis, 0, atol=1e-12)


def test_one_edge_of_a_triangle_has_a_third_of_its_energy_in_the_cycle():
    triangle = from_pairs([(0, 1), (1, 2), (2, 0)])
    sigmas, shares = energy_by_singular_value(cut_spaces(triangle), np.array([5.0, 0.0, 0.0]))
    assert_allclose(sigmas, [0, np.sqrt(3)])
    assert_allclose(shares, [1 / 3, 2 / 3])


def test_a_dense_spectrum_of_a_large_graph_is_refused():
    with pytest.raises(InputError, match="10,000"):
        decompose(make("grid", 11_000))


@every_shape
def test_a_synthetic_flow_has_the_papers_energy_in_every_space(shape):
    graph = make(shape, 150)
    spectrum = decompose(graph)
    coefficients = synthetic_flow(graph, np.random.default_rng(0)) @ spectrum.edge_basis
    space = np.cumsum(np.diff(spectrum.edge_values, prepend=0) > 1e-9)
    expected = 0.02 / (spectrum.edge_values + 0.1)
    assert_allclose(np.bincount(space, coefficients**2), np.bincount(space, expected**2))


@every_shape
def test_a_large_graphs_synthetic_flow_is_noise_through_the_papers_filter(shape, monkeypatch):
    monkeypatch.setattr(synthetic, "DENSE_NODES", 0)
    graph = make(shape, 300)
    _, _, sigmas, basis = decompose(graph)
    noise = np.random.default_rng(0).standard_normal(graph.n_edges)
    expected = basis @ (0.02 / (sigmas + 0.1) * (noise @ basis))
    error = synthetic_flow(graph, np.random.default_rng(0)) - expected
    assert np.linalg.norm(error) < 1e-3 * np.linalg.norm(expected)
