import numpy as np
import pytest
from labeled_graphs import random_graph
from numpy.testing import assert_allclose, assert_array_equal

from graphfill.support import banded


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_nodes, n_edges", [(9, 20), (9, 20_000), (3001, 20_000)])
@pytest.mark.parametrize("shape", [(), (0,), (1,), (2,), (3,), (4,), (5,), (42,)])
def test_the_product_is_scipys(n_nodes, n_edges, shape, weighted):
    rng = np.random.default_rng(0)
    graph = random_graph(rng, n_nodes, n_edges, weighted=weighted)
    values, base = rng.random((2, n_nodes, *shape))
    assert_allclose(graph.neighbour_sums(values), graph.adjacency @ values)
    expected = base + graph.adjacency.power(3) @ values
    graph.neighbour_sums(values, onto=base, power=3)
    assert_allclose(base, expected)


def test_bands_of_several_tiles_give_the_same_bytes_on_any_number_of_threads(monkeypatch):
    rng = np.random.default_rng(0)
    graph = random_graph(rng, 600_000, 320_000)
    values = rng.normal(size=(graph.n_nodes, 2))
    for threads in (1, 3):
        monkeypatch.setattr(banded, "thread_count", lambda threads=threads: threads)
        assert_array_equal(graph.neighbour_sums(values), graph.adjacency @ values)
