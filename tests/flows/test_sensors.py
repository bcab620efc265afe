import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from references.flows import rrqr_dense, rrqr_gram_schmidt
from shapes import SHAPES, from_pairs, make

from graphfill.errors import InputError
from graphfill.flows.bisection import recursive_bisection
from graphfill.flows.incidence import cycle_rank, subgraph
from graphfill.flows.rrqr import rrqr
from graphfill.flows.sensors import random_edges

KITE = [(0, 1), (1, 2), (2, 0), (2, 3), (3, 0)]
every_shape = pytest.mark.parametrize("shape", SHAPES)
every_chooser = pytest.mark.parametrize("choose", [random_edges, rrqr, recursive_bisection])


def seeded(seed=0):
    return np.random.default_rng(seed)


@every_chooser
@every_shape
def test_a_smaller_budget_gets_a_prefix_of_an_order_of_all_edges(choose, shape):
    graph = make(shape, 700)
    order = choose(graph, graph.n_edges, seeded())
    assert_array_equal(np.sort(order), np.arange(graph.n_edges))
    for budget in (0, 3, 100, graph.n_edges - 1):
        assert_array_equal(choose(graph, budget, seeded()), order[:budget])


@every_chooser
@every_shape
def test_only_allowed_unmeasured_edges_are_chosen(choose, shape):
    graph = make(shape, 100)
    measured, allowed = seeded().random((2, graph.n_edges)) < [[0.2], [0.7]]
    candidates = np.flatnonzero(allowed & ~measured)
    chosen = choose(graph, candidates.size, seeded(), measured=measured, allowed=allowed)
    assert_array_equal(np.sort(chosen), candidates)


@every_chooser
@pytest.mark.parametrize("pairs", [[(0, 1)], [(0, 0)], [(0, 1), (1, 0)], [(0, 1), (2, 3)]])
@pytest.mark.parametrize("n_nodes", [None, 500])
def test_the_smallest_graphs_have_an_order_too(choose, pairs, n_nodes):
    chosen = choose(from_pairs(pairs, n_nodes), len(pairs), seeded())
    assert sorted(chosen) == list(range(len(pairs)))


@every_chooser
def test_a_budget_beyond_the_candidates_names_their_number(choose):
    with pytest.raises(InputError, match="5 candidate"):
        choose(from_pairs(KITE), 6, seeded())


def test_rrqr_leaves_a_spanning_tree_and_then_goes_on():
    graph = from_pairs(KITE)
    tree = subgraph(graph, np.setdiff1d(np.arange(5), rrqr(graph, 2, seeded())))
    assert tree.n_edges == 3
    assert (tree.component == 0).all()
    assert len(set(rrqr(graph, 4, seeded()))) == 4


@every_shape
@pytest.mark.parametrize("lazy_paths", [0, np.inf])
@pytest.mark.parametrize("effort", [500, 1e6])
def test_rrqr_is_column_pivoting_with_ties_to_the_earliest_edge(
    shape, lazy_paths, effort, monkeypatch
):
    monkeypatch.setattr("graphfill.flows.rrqr.LAZY_PATHS_IN_CACHE", lazy_paths)
    monkeypatch.setattr("graphfill.flows.rrqr.FEW_PIVOTS_EFFORT", 0)
    monkeypatch.setattr("graphfill.flows.rrqr.EFFORT_PER_EDGE", effort)
    graph = make(shape, 300)
    assert_array_equal(rrqr(graph, cycle_rank(graph), seeded()), rrqr_gram_schmidt(graph))


@every_shape
def test_rrqr_treats_measured_edges_as_already_pivoted(shape):
    graph = make(shape, 200)
    measured, allowed = seeded().random((2, graph.n_edges)) < [[0.03], [0.5]]
    expected = rrqr_gram_schmidt(graph, np.flatnonzero(measured), allowed)
    chosen = rrqr(graph, expected.size + 1, seeded(), measured=measured, allowed=allowed)
    assert_array_equal(chosen[:-1], expected)


def test_rrqr_has_the_pivots_of_lapack_until_the_first_tie():
    graph = make("random", 300, seed=1)
    graph = subgraph(graph, np.unique(np.sort([graph.tail, graph.head], 0), True, axis=1)[1])
    graph = subgraph(graph, graph.tail != graph.head)
    assert_array_equal(rrqr(graph, 100, seeded()), rrqr_dense(graph)[:100])


def test_rrqr_measures_a_path_between_boundary_nodes_before_a_dead_end():
    graph, boundary = from_pairs([(1, 3), (0, 1), (1, 2)]), np.array([True, False, True, False])
    assert rrqr(graph, 1, seeded(), boundary=boundary).tolist() == [1]


def test_rrqr_names_the_largest_budget_that_it_accepts(monkeypatch):
    monkeypatch.setattr("graphfill.flows.rrqr.MAX_PIVOT_WORK", 1e6)
    graph = make("grid", 4000)
    with pytest.raises(InputError, match="limited to a budget") as refusal:
        rrqr(graph, 1000, seeded())
    largest = int(re.search(r"budget of (\d+)", str(refusal.value))[1])
    assert rrqr(graph, largest, seeded()).size == largest
    with pytest.raises(InputError):
        rrqr(graph, largest + 1, seeded())


def test_rrqr_refuses_a_graph_whose_factor_would_be_huge():
    with pytest.raises(InputError, match="RB"):
        rrqr(make("random", 100_000), 10, seeded())


@pytest.mark.parametrize("seed", range(5))
def test_bisection_first_cuts_between_communities(seed):
    cliques = [(i + k, j + k) for k in (0, 8, 16) for i in range(8) for j in range(i)]
    graph = from_pairs([(7, 8), (15, 16), *cliques])
    assert recursive_bisection(graph, 1, seeded(seed))[0] in (0, 1)


def test_bisection_splits_the_largest_cluster_first():
    path = from_pairs([(node, node + 1) for node in range(999)])
    cuts = np.sort(recursive_bisection(path, 31, seeded()))
    assert np.diff(np.r_[-1, cuts, 999]).max() <= 2 * 1000 / 32
