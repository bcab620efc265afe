"""The choice of nodes to label, against brute force and on graphs with a known answer."""

from dataclasses import replace
from itertools import combinations, islice

import numpy as np
import pytest
from labeled_graphs import alike, graph_of, path_graph, random_graph
from numpy.random import default_rng

from graphfill.errors import InputError
from graphfill.nodes import selection
from graphfill.nodes.planted import planted_graph
from graphfill.nodes.selection import NODE_CHOOSERS, choose_nodes, greedy_picks
from graphfill.problems import UNKNOWN, LabelProblem, NodeProblem


def chosen(graph, budget, labeled=(), method="Auto", **known):
    labels = np.full(graph.n_nodes, UNKNOWN)
    labels[list(labeled)] = 0
    problem = LabelProblem(NodeProblem(graph, labels, 1, **known), budget, labels == UNKNOWN)
    return choose_nodes(NODE_CHOOSERS[method], problem, default_rng(0))


def cliques(*sizes):
    group = np.repeat(np.arange(len(sizes)), sizes)
    pairs = [(u, v) for u, v in combinations(range(group.size), 2) if group[u] == group[v]]
    return graph_of(pairs, group.size), group


def variances(kernel, labeled, noise):
    """A Gaussian process's posterior variance at each node, from its dense covariance."""
    seen = kernel[np.ix_(labeled, labeled)] + noise * np.eye(len(labeled))
    return np.diag(kernel - kernel[:, labeled] @ np.linalg.solve(seen, kernel[labeled]))


@pytest.mark.parametrize(("seed", "n_labeled", "noise"), [(0, 0, 1), (1, 5, 0.05), (2, 20, 4)])
def test_each_pick_lowers_the_summed_variance_most(seed, n_labeled, noise, monkeypatch):
    monkeypatch.setattr(selection, "_ROUND", 7)
    monkeypatch.setattr(selection, "_ROWS_AT_A_TIME", 16)
    rng = default_rng(seed)
    coordinates, component = rng.normal(0, 0.4, (60, 9)), rng.geometric(0.3, 60) - 1
    labeled = list(range(n_labeled))
    candidates = (np.arange(60) >= n_labeled) & (rng.random(60) < 0.8)
    slopes, levels = coordinates @ coordinates.T, 1.0 * (component[:, None] == component)

    def gain(node):
        fall = [
            variances(kernel, labeled, noise) - variances(kernel, [*labeled, node], noise)
            for kernel in (slopes, levels)
        ]
        return np.sum(fall) - fall[1][node]

    picks = greedy_picks(coordinates, component, np.arange(n_labeled), candidates, noise)
    for pick in islice(picks, 25):
        assert pick == max(set(np.flatnonzero(candidates)) - set(labeled), key=gain)
        labeled.append(pick)
    assert len(labeled) == n_labeled + 25


@pytest.mark.parametrize("method", NODE_CHOOSERS)
def test_a_smaller_budget_gets_a_prefix_up_to_every_candidate(method, monkeypatch):
    monkeypatch.setattr(selection, "_ROUND", 8)
    monkeypatch.setattr(selection, "_SAMPLE", 30)
    graph = random_graph(default_rng(0), 100, 120, weighted=True)
    everything = chosen(graph, 97, [0, 1, 2], method)
    assert sorted(everything) == list(range(3, 100))
    for budget in (0, 1, 8, 20):
        assert list(chosen(graph, budget, [0, 1, 2], method)) == list(everything[:budget])


def test_two_batches_are_as_one():
    graph, _ = planted_graph(300, 4, alike(3, 0.9), default_rng(0))
    both = chosen(graph, 12)
    assert list(chosen(graph, 6, both[:6])) == list(both[6:])


def test_each_community_without_a_label_gets_one():
    graph, classes = planted_graph(600, 6, alike(6, 0.9), default_rng(0))
    labeled = [np.argmax(classes == each) for each in (0, 1)]
    assert sorted(classes[chosen(graph, 4, labeled)]) == [2, 3, 4, 5]


def test_each_block_gets_a_label_where_unlike_links_to_unlike():
    graph, classes = planted_graph(600, 6, np.eye(4)[[1, 0, 3, 2]] * 0.92 + 0.02, default_rng(0))
    assert sorted(classes[chosen(graph, 4)]) == [0, 1, 2, 3]


def test_large_components_come_first_and_lone_nodes_last():
    graph, group = cliques(1, 8, 12, 1, 10, *[2] * 20, 1)
    order = group[chosen(graph, graph.n_nodes)]
    assert list(order[:3]) == [2, 4, 1]
    assert set(order[-3:]) == {0, 3, 25}


def test_more_components_than_coordinates_get_a_label_each():
    graph, group = cliques(*[3] * 200)
    assert np.unique(group[chosen(graph, 200)]).size == 200


@pytest.mark.parametrize("n_edges", [0, 600])
def test_attributes_tell_groups_apart_that_the_edges_do_not(n_edges):
    rng, group = default_rng(0), np.arange(400) % 5
    graph = random_graph(rng, 400, n_edges)
    features = np.eye(5)[group] + rng.normal(0, 0.05, (400, 5))
    assert sorted(group[chosen(graph, 5, features=features)]) == [0, 1, 2, 3, 4]
    assert sorted(group[chosen(graph, 5, attributes={"kind": group})]) == [0, 1, 2, 3, 4]


def test_the_unit_of_the_weights_does_not_matter():
    graph = random_graph(default_rng(0), 200, 600, weighted=True)
    assert list(chosen(replace(graph, weight=1024 * graph.weight), 10)) == list(chosen(graph, 10))


@pytest.mark.parametrize("graph", [path_graph(2), path_graph(3), graph_of([(0, 0)], 3)])
def test_the_smallest_graphs_are_ranked_whole(graph):
    assert sorted(chosen(graph, graph.n_nodes)) == list(range(graph.n_nodes))


@pytest.mark.parametrize("answer", [[1], [1, 1], [0, 1], [1, 9], [[1, 2]], [1, 2.5], None])
def test_a_method_must_give_different_candidates(answer):
    labels = np.array([0, UNKNOWN, UNKNOWN])
    problem = LabelProblem(NodeProblem(path_graph(3), labels, 1), 2, labels == UNKNOWN)
    with pytest.raises(InputError, match="2 different candidates"):
        choose_nodes(lambda problem, rng: answer, problem, default_rng(0))
