import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from references.flows import flow_ssl_dense, flow_ssl_lsqr, line_graph_dense
from shapes import SHAPES, from_pairs, hide, make

from graphfill.errors import InputError
from graphfill.flows.imputation import flow_ssl, line_graph, zero_fill
from graphfill.graph import Graph

NAN = np.nan
every_shape = pytest.mark.parametrize("shape", SHAPES)
every_method = pytest.mark.parametrize("method", [zero_fill, line_graph, flow_ssl])


def partly_measured(shape, n_edges, fraction):
    graph, rng = make(shape, n_edges), np.random.default_rng(0)
    return graph, hide(rng.standard_normal(graph.n_edges), fraction, rng)


@st.composite
def tiny_problems(draw):
    node, reading = st.integers(0, 7), st.sampled_from([NAN, NAN, 0.0, 1.0, -2.5])
    rows = draw(st.lists(st.tuples(node, node, reading), min_size=1, max_size=20))
    return from_pairs([row[:2] for row in rows], 9), np.array([row[2] for row in rows])


@every_shape
@pytest.mark.parametrize("ridge", [3.0, 0.1, 2e-3, 9e-4, 1e-5, 1e-12, 0.0])
def test_flow_ssl_solves_the_stacked_least_squares_problem(shape, ridge):
    graph, flow = partly_measured(shape, 200, 0.2)
    # Dense least squares loses its own digits at a ridge that is nearly, but not quite, 0.
    expected = flow_ssl_dense(graph, flow, ridge if ridge > 1e-6 else 0.0)
    assert_allclose(np.nan_to_num(flow_ssl(graph, flow, ridge=ridge)), expected, atol=1e-5)


@every_shape
@pytest.mark.parametrize("fraction", [0.01, 0.4, 0.9])
def test_flow_ssl_agrees_with_lsqr(shape, fraction):
    graph, flow = partly_measured(shape, 4000, fraction)
    expected = flow_ssl_lsqr(graph, flow, tolerance=1e-13)
    assert_allclose(np.nan_to_num(flow_ssl(graph, flow)), expected, atol=1e-7)


@every_shape
def test_line_graph_is_label_propagation_on_the_explicit_line_graph(shape):
    graph, flow = partly_measured(shape, 400, 0.1)
    estimate = np.nan_to_num(line_graph(graph, flow))
    assert_allclose(estimate, line_graph_dense(graph, flow), atol=1e-7)


@given(tiny_problems())
def test_any_tiny_multigraph_gets_the_dense_answers(problem):
    for ridge in (0.1, 0.0):
        estimate = np.nan_to_num(flow_ssl(*problem, ridge=ridge))
        assert_allclose(estimate, flow_ssl_dense(*problem, ridge), atol=1e-9)
    assert_allclose(np.nan_to_num(line_graph(*problem)), line_graph_dense(*problem), atol=1e-9)


@given(tiny_problems(), st.integers(0, 1000))
def test_reversing_an_edge_only_negates_its_flow(problem, seed):
    graph, flow = problem
    keep = np.random.default_rng(seed).random(graph.n_edges) < 0.5
    tail, head = np.where(keep, [graph.tail, graph.head], [graph.head, graph.tail])
    signs = np.where(keep, 1, -1)
    reoriented = flow_ssl(Graph(graph.n_nodes, tail, head), signs * flow)
    assert_allclose(reoriented, signs * flow_ssl(graph, flow), atol=1e-10)


@every_method
@pytest.mark.parametrize("unit", [1e-200, 1e-9, 1e9, 1e200])
def test_units_do_not_matter(method, unit):
    graph, flow = partly_measured("grid", 1000, 0.1)
    assert_allclose(method(graph, unit * flow) / unit, method(graph, flow), atol=1e-8)


@every_method
def test_readings_come_back_untouched_in_a_new_array(method):
    graph, flow = partly_measured("untidy", 300, 0.3)
    before, measured = flow.copy(), ~np.isnan(flow)
    assert_array_equal(method(graph, flow)[measured], before[measured])
    assert_array_equal(flow, before)


@every_method
def test_a_loop_and_a_component_without_readings_stay_unknown(method):
    graph = from_pairs([(0, 1), (1, 2), (2, 0), (3, 4), (1, 1), (3, 3)])
    estimate = method(graph, np.array([4.0, NAN, NAN, NAN, NAN, 9.0]))
    assert np.flatnonzero(np.isnan(estimate)).tolist() == [3, 4]


@every_method
@pytest.mark.parametrize("flow", [[NAN, NAN], [1.0, 2.0]])
def test_with_no_readings_or_no_gaps_nothing_changes(method, flow):
    assert_array_equal(method(from_pairs([(0, 1), (1, 2)]), np.array(flow)), flow)


def test_flow_ssl_makes_a_dead_end_conserve_flow_as_the_paper_does():
    estimate = flow_ssl(from_pairs([(0, 1), (1, 2), (1, 3)]), np.array([100.0, 30.0, NAN]))
    assert_allclose(estimate[2], 70 / 2.01)


@every_shape
@pytest.mark.parametrize("ridge", [0.1, 0.0])
def test_boundary_nodes_drop_out_of_the_objective(shape, ridge):
    graph, flow = partly_measured(shape, 500, 0.1)
    boundary = np.random.default_rng(1).random(graph.n_nodes) < 0.05
    estimate = np.nan_to_num(flow_ssl(graph, flow, ridge=ridge, boundary=boundary))
    assert_allclose(estimate, flow_ssl_dense(graph, flow, ridge, ~boundary), atol=1e-7)


def test_no_reading_bears_on_the_far_side_of_a_boundary_node():
    path, boundary = from_pairs([(0, 1), (1, 2), (2, 3)]), np.array([True, False, True, False])
    estimate = flow_ssl(path, np.array([7.0, NAN, NAN]), ridge=0.0, boundary=boundary)
    assert_allclose(estimate, [7.0, 7.0, NAN])


def test_a_long_path_carries_its_reading_linearly_down_without_a_ridge():
    n = 50_000
    flow = np.r_[1.0, np.full(n - 1, NAN)]
    estimate = flow_ssl(Graph(n + 1, np.arange(n), np.arange(1, n + 1)), flow, ridge=0.0)
    assert_allclose(estimate, 1 - np.arange(n) / n, atol=1e-8)


@pytest.mark.parametrize("ridge", [-1.0, NAN, np.inf])
def test_a_meaningless_ridge_is_refused(ridge):
    with pytest.raises(InputError, match="ridge"):
        flow_ssl(from_pairs([(0, 1)]), np.ones(1), ridge=ridge)
