import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from graphfill.errors import InputError
from graphfill.nodes.planted import planted_graph, skewed_compatibility

SKEW_3 = np.array([[0.2, 0.6, 0.2], [0.6, 0.2, 0.2], [0.2, 0.2, 0.6]])


def test_skew_three_gives_the_papers_matrix():
    assert_allclose(skewed_compatibility(3, 3), SKEW_3)


@pytest.mark.parametrize("degrees", ["power-law", "uniform"])
@pytest.mark.parametrize("n_classes", [2, 3, 8])
@pytest.mark.parametrize("n_nodes, edges_per_node", [(100, 5), (1000, 12.5), (1000, 0.3)])
def test_a_planted_graph_is_simple_and_of_the_size_asked(
    n_nodes, edges_per_node, n_classes, degrees
):
    compatibility, rng = skewed_compatibility(n_classes, 3), np.random.default_rng(0)
    graph, _ = planted_graph(n_nodes, edges_per_node, compatibility, rng, degrees=degrees)
    assert graph.n_edges == graph.adjacency.nnz / 2 == n_nodes * edges_per_node


def test_classes_and_blocks_have_exactly_their_shares():
    prior = np.array([1 / 6, 1 / 3, 1 / 2])
    graph, classes = planted_graph(600, 10, SKEW_3, np.random.default_rng(0), prior=prior)
    blocks = np.bincount(3 * classes[graph.tail] + classes[graph.head]).reshape(3, 3)
    assert np.bincount(classes).tolist() == [100, 200, 300]
    assert_allclose(blocks, 6000 * prior[:, None] * SKEW_3)


@pytest.mark.parametrize("degrees, exponent", [("power-law", 0.3), ("uniform", 0)])
def test_out_degrees_and_in_degrees_follow_their_shape(degrees, exponent):
    graph, classes = planted_graph(3000, 12.5, SKEW_3, np.random.default_rng(0), degrees=degrees)
    shape = np.arange(1, 1001) ** -float(exponent)
    for ends in (graph.tail, graph.head):
        ranked = np.sort(np.bincount(ends)[classes == 1])[::-1]
        # Some c gives ⌈c · shape⌉, with ties at the boundary going either way.
        assert np.max((ranked - 1) / shape) <= np.min(ranked / shape)


def test_the_same_generator_plants_the_same_graph():
    first, second = (planted_graph(200, 5, SKEW_3, np.random.default_rng(1))[0] for _ in range(2))
    assert_array_equal([first.tail, first.head], [second.tail, second.head])


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"edges_per_node": 40}, "too many"),
        ({"n_nodes": 2}, "no nodes"),
        ({"degrees": "normal"}, "power-law"),
        ({"prior": [0.5, 0.5]}, "prior"),
        ({"compatibility": 2 * SKEW_3}, "sum to 1"),
    ],
)
def test_an_impossible_graph_is_refused(options, cause):
    defaults = {"n_nodes": 60, "edges_per_node": 2, "compatibility": SKEW_3}
    with pytest.raises(InputError, match=cause):
        planted_graph(rng=np.random.default_rng(0), **defaults | options)
