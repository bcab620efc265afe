import numpy as np
import pytest
import shapes
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.sparse.csgraph import connected_components

from graphfill.flows.incidence import subgraph
from graphfill.graph import Graph
from graphfill.orientation import is_mostly_paired

N_NODES = 6
nodes = st.integers(0, N_NODES - 1)
edge_lists = st.lists(st.tuples(nodes, nodes, st.integers(0, 4)), max_size=25)


def columns(edges):
    return np.array(edges, dtype=int).reshape(-1, 3).T


@given(edge_lists, st.booleans())
def test_adjacency_sums_repeated_edges_but_not_copies_and_has_no_loop(edges, weighted):
    tail, head, weight = columns(edges)
    listed = np.zeros((N_NODES, N_NODES))
    for a, b, value in edges:
        listed[a, b] += (a != b) * (value if weighted else 1)
    are_copies = np.all((listed == listed.T) | (listed * listed.T == 0))
    expected = np.maximum(listed, listed.T) if are_copies else listed + listed.T
    expected = expected if weighted else expected > 0
    adjacency = Graph(N_NODES, tail, head, weight if weighted else None).adjacency
    assert_array_equal(adjacency.toarray(), expected)
    assert adjacency.nnz == np.count_nonzero(expected)
    assert adjacency.has_canonical_format
    assert adjacency.indices.dtype == adjacency.indptr.dtype == np.int32


def test_adjacency_is_right_where_a_product_of_32_bit_nodes_would_overflow():
    tail, head = np.array([[99_999], [70_000]], dtype=np.int32)
    rows, cols = Graph(100_000, tail, head).adjacency.nonzero()
    assert (rows.tolist(), cols.tolist()) == ([70_000, 99_999], [99_999, 70_000])


@given(edge_lists)
def test_incidence_has_one_signed_column_for_each_edge(edges):
    tail, head, _ = columns(edges)
    identity = np.eye(N_NODES)
    expected = identity[:, tail] - identity[:, head]
    assert_array_equal(Graph(N_NODES, tail, head).incidence.toarray(), expected)


def test_components_ignore_direction():
    graph = Graph(5, np.array([0, 2, 3]), np.array([1, 1, 3]))
    assert graph.component.tolist() == [0, 0, 0, 1, 2]


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1))
def test_a_graph_is_mostly_paired_if_most_edges_have_an_opposite(pairs):
    n_paired = sum(tail != head and (head, tail) in pairs for tail, head in pairs)
    assert is_mostly_paired(Graph(3, *np.transpose(pairs))) == (2 * n_paired > len(pairs))


@pytest.mark.parametrize("shape", shapes.SHAPES)
def test_components_are_scipys(shape):
    graph = shapes.make(shape, 600)
    graph = subgraph(graph, np.random.default_rng(0).permutation(graph.n_edges)[:300])
    assert_array_equal(graph.component, connected_components(graph.adjacency)[1])
