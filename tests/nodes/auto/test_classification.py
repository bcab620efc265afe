import os
import subprocess
import sys
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from labeled_graphs import alike, graph_of
from numpy.testing import assert_allclose, assert_array_equal

from graphfill.bench.experiments.sampling import draw_seeds
from graphfill.nodes.auto.classification import estimate_classes
from graphfill.nodes.auto.priors import DEFAULT_PRIORS
from graphfill.nodes.planted import planted_graph, skewed_compatibility
from graphfill.problems import UNKNOWN, NodeProblem


def path(n_nodes):
    return graph_of((node, node + 1) for node in range(n_nodes - 1))


def estimate(graph, labels, n_classes=None):
    if isinstance(labels, dict):
        labels = np.array([labels.get(node, UNKNOWN) for node in range(graph.n_nodes)])
    labeled = NodeProblem(graph, labels, n_classes or labels.max() + 1)
    return estimate_classes(labeled, np.random.default_rng(0))


def planted(compatibility, fraction, *, n_nodes=1500, edges_per_node=10, seed=0):
    rng = np.random.default_rng(seed)
    graph, classes = planted_graph(n_nodes, edges_per_node, compatibility, rng)
    return graph, classes, draw_seeds(classes, fraction, rng)


def share_right(found, classes, labels):
    return np.mean((found.classes == classes)[labels == UNKNOWN])


def test_nine_labels_classify_the_papers_planted_graph():
    compatibility = skewed_compatibility(3, 3)
    graph, classes, labels = planted(compatibility, 0.0009, n_nodes=10_000, edges_per_node=25)
    found = estimate(graph, labels)
    assert share_right(found, classes, labels) > 0.99
    assert_allclose(found.compatibility, compatibility, atol=0.05)
    assert found.informative


@pytest.mark.parametrize("labels_per_class", [1, 10])
@pytest.mark.parametrize("own_share", [0.8, 0.0])
def test_it_need_not_be_told_whether_like_links_to_like(own_share, labels_per_class):
    graph, classes, labels = planted(alike(3, own_share), labels_per_class / 500)
    assert share_right(estimate(graph, labels), classes, labels) > 0.98


def test_probabilities_and_the_cross_validated_accuracy_match_what_happens():
    graph, classes, labels = planted(alike(3, 0.6), 0.2, n_nodes=5000, edges_per_node=2.5)
    found = estimate(graph, labels)
    hidden = labels == UNKNOWN
    confidence, right = found.probabilities[hidden].max(axis=1), (found.classes == classes)[hidden]
    assert 0.5 < right.mean() < 0.8
    assert found.cross_validated_accuracy == pytest.approx(right.mean(), abs=0.05)
    for third in np.array_split(np.argsort(confidence), 3):
        assert confidence[third].mean() == pytest.approx(right[third].mean(), abs=0.06)


@pytest.mark.parametrize("seed", range(3))
def test_classes_that_ignore_the_graph_are_reported_as_such(seed):
    graph, _, _ = planted(alike(3, 0.8), 0.1, edges_per_node=3, seed=seed)
    rng = np.random.default_rng(seed)
    classes = rng.choice(2, graph.n_nodes, p=[0.3, 0.7])
    labels = draw_seeds(classes, 0.2, rng)
    found = estimate(graph, labels)
    assert not found.informative
    assert share_right(found, classes, labels) > classes.mean() - 0.02
    assert "tells nothing" in found.notes[0]


def test_equal_classes_that_ignore_the_graph_still_get_a_guess():
    graph, _, labels = planted(alike(2, 0.5), 0.3, edges_per_node=3)
    found = estimate(graph, labels)
    assert (found.classes != UNKNOWN).all()
    assert found.probabilities[labels == UNKNOWN].max(axis=1).mean() < 0.55


@pytest.mark.parametrize("compatibility", [alike(40, 0.6), skewed_compatibility(40, 60)])
def test_forty_classes_are_told_apart(compatibility):
    graph, classes, labels = planted(compatibility, 0.1, n_nodes=1200, edges_per_node=6)
    assert share_right(estimate(graph, labels), classes, labels) > 0.95


def test_a_class_with_a_single_label_keeps_its_community():
    graph, classes, labels = planted(alike(3, 0.9), 0.1)
    labels[np.flatnonzero(labels == 2)[1:]] = UNKNOWN
    found = estimate(graph, labels)
    assert np.mean(found.classes[classes == 2] == 2) > 0.9


def test_classes_that_follow_degree_alone_are_found():
    graph = graph_of(nx.barabasi_albert_graph(1500, 3, seed=0).edges)
    classes = np.digitize(np.diff(graph.adjacency.indptr), [4, 8])
    labels = draw_seeds(classes, 0.1, np.random.default_rng(0))
    assert share_right(estimate(graph, labels), classes, labels) > 0.9


def test_a_hub_that_touches_every_node_does_not_spread_its_class():
    graph, classes, labels = planted(alike(2, 0.95), 0.02, edges_per_node=4)
    hub = graph.n_nodes
    spokes = [(hub, node) for node in range(hub)]
    with_hub = graph_of([*zip(graph.tail, graph.head, strict=True), *spokes])
    found = estimate(with_hub, np.append(labels, 0))
    assert np.mean(found.classes[:hub] == classes) > 0.98


def test_a_long_path_is_known_near_its_labels_and_unknown_between():
    found = estimate(path(1000), {0: 0, 999: 1})
    reach = DEFAULT_PRIORS.horizon + 1
    assert_array_equal(found.classes, np.repeat([0, UNKNOWN, 1], [reach, 1000 - 2 * reach, reach]))
    assert np.isnan(found.probabilities[500]).all()


def test_far_from_a_rare_class_the_commonest_class_does_not_take_over():
    found = estimate(path(1000), {0: 0, 1: 0, 2: 0, 3: 0, 999: 1})
    assert set(found.classes[500:]) == {UNKNOWN, 1}


@pytest.mark.parametrize("side", [4, 6, 7, 8, 9, 10, 12, 30])
def test_two_labels_split_a_grid_into_regions_not_a_chequerboard(side):
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side))
    found = estimate(graph_of(grid.edges), {0: 0, side * side - 2: 1})
    assert (found.classes[:side][:3] == 0).all()
    assert (found.classes[-3:] == 1).all()


def test_a_component_without_a_label_is_unknown():
    found = estimate(graph_of([(0, 1), (1, 2), (2, 3), (4, 5)]), {0: 0, 3: 1})
    assert_array_equal(found.classes, [0, 0, 1, 1, UNKNOWN, UNKNOWN])
    assert np.isnan(found.cross_validated_accuracy)


@pytest.mark.parametrize("labels", [{0: 0, 2: 1}, {0: 0, 1: 0, 3: 1, 4: 1}, {0: 1, 40: 0}])
def test_the_middle_of_a_symmetric_path_is_unknown(labels):
    found = estimate(path(max(labels) + 1), labels)
    assert_array_equal(np.flatnonzero(found.classes == UNKNOWN), [max(labels) // 2])


def test_one_class_fills_its_components_only():
    found = estimate(graph_of([(0, 1), (1, 2), (3, 4)]), {0: 1}, n_classes=2)
    assert_array_equal(found.classes, [1, 1, 1, UNKNOWN, UNKNOWN])
    assert_array_equal(found.probabilities[2], [0, 1])
    assert not found.informative


def test_without_labels_every_node_is_unknown():
    assert (estimate(path(3), {}, n_classes=2).classes == UNKNOWN).all()


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_weights_reveal_classes_in_a_complete_graph_whatever_their_unit(unit):
    classes = np.arange(40) % 2
    edges = np.array(list(combinations(range(40), 2)))
    weight = np.where(classes[edges[:, 0]] == classes[edges[:, 1]], 5.0, 1.0)
    found = estimate(graph_of(edges, weight=unit * weight), {0: 0, 1: 1, 2: 0, 3: 1})
    assert_array_equal(found.classes, classes)


def test_with_every_node_labeled_the_compatibilities_are_counts():
    found = estimate(graph_of([(0, 1), (1, 2), (2, 3), (1, 3)]), {0: 0, 1: 0, 2: 1, 3: 1})
    assert_allclose(found.compatibility, [[2 / 4, 2 / 4], [2 / 4, 2 / 4]])
    found = estimate(path(4), {0: 0, 1: 0, 2: 0, 3: 1})
    assert_allclose(found.compatibility, [[4 / 5, 1 / 5], [1, 0]])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.data())
def test_any_small_graph_gets_probabilities_that_agree_with_its_classes(data):
    n_nodes = data.draw(st.integers(1, 12))
    node = st.integers(0, n_nodes - 1)
    edges = data.draw(st.lists(st.tuples(node, node), max_size=30))
    weights = st.lists(st.sampled_from([0, 1e-3, 1, 50]), min_size=len(edges), max_size=len(edges))
    weight = data.draw(st.none() | weights.map(lambda values: np.array(values, dtype=float)))
    labels = np.array(data.draw(st.lists(st.integers(-1, 3), min_size=n_nodes, max_size=n_nodes)))
    graph = graph_of(edges, n_nodes, weight)
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        found = estimate(graph, labels, n_classes=4)
    seeds, known = labels != UNKNOWN, found.classes != UNKNOWN
    assert_array_equal(found.classes[seeds], labels[seeds])
    assert not known[~np.isin(graph.component, graph.component[seeds])].any()
    assert_allclose(found.probabilities[known].sum(axis=1), 1, rtol=1e-6)
    assert_array_equal(found.probabilities[known].argmax(axis=1), found.classes[known])
    assert np.isnan(found.probabilities[~known]).all()


def test_threads_change_no_bit():
    script = """
import hashlib, numpy as np
from graphfill.nodes.auto.classification import estimate_classes
from graphfill.problems import NodeProblem
from graphfill.nodes.planted import planted_graph, skewed_compatibility
from graphfill.bench.experiments.sampling import draw_seeds
rng = np.random.default_rng(0)
graph, classes = planted_graph(4000, 5, skewed_compatibility(3, 4), rng)
found = estimate_classes(NodeProblem(graph, draw_seeds(classes, 0.1, rng), 3), rng)
print(hashlib.sha256(found.probabilities.tobytes() + found.compatibility.tobytes()).hexdigest())
"""

    def digest(threads):
        names = ("NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS")
        environment = os.environ | dict.fromkeys(names, threads)
        return subprocess.check_output([sys.executable, "-c", script], env=environment)

    assert digest("1") == digest("3")


def test_nodes_with_the_same_neighbours_can_share_a_class_that_nothing_else_explains():
    rng = np.random.default_rng(0)
    family = np.repeat(np.arange(300), 6)
    anchors = family.size + rng.integers(400, size=(300, 3))
    graph = graph_of(
        zip(np.repeat(np.arange(family.size), 3), anchors[family].ravel(), strict=True)
    )
    classes = np.full(graph.n_nodes, UNKNOWN)
    classes[: family.size] = rng.integers(3, size=300)[family]
    labels = draw_seeds(classes, 0.3, rng)
    has_labeled_twin = np.isin(family, family[labels[: family.size] != UNKNOWN])
    right = (estimate(graph, labels).classes == classes)[: family.size]
    assert right[has_labeled_twin].mean() > 0.99


@pytest.mark.parametrize("seed", range(5))
def test_two_labels_split_a_tree_into_branches(seed):
    tree = nx.random_labeled_tree(400, seed=seed)
    far = nx.periphery(tree)[0]
    distance = nx.shortest_path_length(tree, far)
    other = next(node for node in tree if distance[node] == 15)
    found = estimate(graph_of(tree.edges), {far: 0, other: 1})
    assert sum(found.classes[a] != found.classes[b] for a, b in tree.edges) <= 5


def test_where_all_nodes_look_alike_the_commonest_class_wins_and_a_draw_is_unknown():
    star = graph_of((0, leaf) for leaf in range(1, 30))
    assert estimate(star, {1: 0, 2: 0, 3: 1, 4: 1, 5: 1, 6: 1, 7: 1}).classes[-1] == 1
    assert estimate(star, {1: 0, 2: 0, 3: 1, 4: 1}).classes[-1] == UNKNOWN


def test_the_one_class_with_several_labels_does_not_swallow_the_others():
    graph, classes, _ = planted(alike(6, 0.8), 0.1)
    seeds = [*np.flatnonzero(classes == 0)[:6], *(np.argmax(classes == c) for c in range(1, 6))]
    found = estimate(graph, {seed: classes[seed] for seed in seeds})
    assert np.mean(found.classes == classes) > 0.95
    assert np.isnan(found.cross_validated_accuracy)


def test_three_labels_a_side_reveal_a_small_two_sided_graph():
    network = nx.convert_node_labels_to_integers(nx.davis_southern_women_graph())
    classes = np.array([side for _, side in network.nodes(data="bipartite")])
    found = estimate(
        graph_of(network.edges), {node: classes[node] for node in (0, 8, 13, 20, 25, 29)}
    )
    assert_array_equal(found.classes, classes)
