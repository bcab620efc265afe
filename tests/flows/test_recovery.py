"""Lemma 2.1 and Theorem 2.2 of the flow paper."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from references.flows import cycle_basis_dense
from shapes import SHAPES, make

from graphfill.flows.imputation import flow_ssl
from graphfill.flows.rrqr import rrqr


@st.composite
def recoverable_flows(draw):
    """A divergence-free flow, and c edges whose rows of the cycle basis are independent."""
    seed = draw(st.integers(0, 10_000))
    graph = make(draw(st.sampled_from(list(SHAPES))), draw(st.integers(20, 80)), seed)
    rng, basis = np.random.default_rng(seed), cycle_basis_dense(graph)
    rank = basis.shape[1]
    if draw(st.booleans()):
        labeled = list(rrqr(graph, rank, rng))
    else:
        labeled = []
        for edge in rng.permutation(graph.n_edges):
            if np.linalg.matrix_rank(basis[[*labeled, edge]], tol=1e-8) > len(labeled):
                labeled.append(edge)
    return graph, basis @ rng.standard_normal(rank), labeled, basis, rng


def recovered(graph, flow, labeled):
    readings = np.full(graph.n_edges, np.nan)
    readings[labeled] = flow[labeled]
    return np.nan_to_num(flow_ssl(graph, readings, ridge=1e-9))


@given(recoverable_flows())
def test_independent_labels_recover_a_divergence_free_flow_exactly(case):
    graph, flow, labeled, _, _ = case
    assert_allclose(recovered(graph, flow, labeled), flow, atol=1e-10)


@given(recoverable_flows(), st.floats(1e-3, 10))
def test_the_error_from_a_perturbation_is_bounded_by_the_least_singular_value(case, size):
    graph, flow, labeled, basis, rng = case
    perturbation = size * rng.standard_normal(graph.n_edges)
    truth = flow + perturbation
    least = np.linalg.svd(basis[labeled], compute_uv=False).min()
    error = np.linalg.norm(recovered(graph, truth, labeled) - truth)
    assert error <= (1 / least + 1) * np.linalg.norm(perturbation)
