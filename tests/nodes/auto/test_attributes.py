"""Auto with node attributes and directed edges."""

import pickle
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from labeled_graphs import alike, graph_of, random_graph
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import logit
from sklearn.feature_extraction.text import TfidfTransformer

from graphfill import classify_nodes
from graphfill.bench.experiments.sampling import draw_seeds
from graphfill.graph import Graph
from graphfill.nodes.attributes import attribute_blocks, attribute_matrix
from graphfill.nodes.auto import tallies
from graphfill.nodes.auto.classification import estimate_classes
from graphfill.nodes.auto.views import attribute_views, views_from
from graphfill.nodes.planted import planted_graph
from graphfill.problems import UNKNOWN, NodeProblem


def estimate(problem):
    return estimate_classes(problem, None)


def share_right(problem, classes):
    return np.mean((estimate(problem).classes == classes)[problem.labels == UNKNOWN])


def communities(own_share, labeled, n_nodes=1000, seed=0):
    rng = np.random.default_rng(seed)
    graph, classes = planted_graph(n_nodes, 3, alike(3, own_share), rng)
    return NodeProblem(graph, draw_seeds(classes, labeled, rng), 3), classes, rng


def documents(classes, rng, n_words=600):
    """Each class favours thirty words."""
    chances = np.full((3, n_words), 0.02)
    chances[:, :90] += 0.07 * np.repeat(np.eye(3), 30, axis=1)
    return (rng.random((classes.size, n_words)) < chances[classes]).astype(float)


@pytest.mark.parametrize("own_share", [0.7, 0.02])
def test_graph_and_attributes_together_beat_either(own_share):
    problem, classes, rng = communities(own_share, 0.1)
    both = replace(problem, features=documents(classes, rng))
    alone = problem, replace(both, graph=graph_of([], classes.size))
    assert share_right(both, classes) > 0.03 + max(share_right(each, classes) for each in alone)


@pytest.mark.parametrize("labeled", [0.01, 0.1])
@pytest.mark.parametrize("width", [10, 500])
def test_attributes_of_pure_noise_cost_next_to_nothing(width, labeled):
    costs = []
    for seed in range(3):
        problem, classes, rng = communities(0.8, labeled, seed=seed)
        noise = rng.normal(size=(1000, width)) if width < 100 else rng.random((1000, width)) < 0.03
        noisy = replace(problem, features=noise.astype(float))
        costs.append(share_right(problem, classes) - share_right(noisy, classes))
    assert np.mean(costs) < 0.01


def test_dense_and_sparse_storage_give_the_same_answer():
    problem, classes, rng = communities(0.6, 0.1, n_nodes=300)
    for words in (documents(classes, rng), documents(classes, rng, 100)):
        dense, thin = (replace(problem, features=f) for f in (words, sparse.csr_array(words)))
        assert_array_equal(estimate(dense).probabilities, estimate(thin).probabilities)


def test_the_unit_and_the_origin_of_a_number_do_not_matter():
    problem, classes, rng = communities(0.6, 0.1, n_nodes=300)
    income = rng.lognormal(classes)
    income[::7] = np.nan
    plain, other = (replace(problem, attributes={"x": x}) for x in (income, 1e30 * (income + 5)))
    assert_allclose(attribute_matrix(plain), attribute_matrix(other), atol=1e-5)


def test_words_are_tf_idf_along_its_principal_axes():
    problem, classes, rng = communities(0.6, 0.1, n_nodes=200)
    counts = documents(classes, rng)
    block = attribute_blocks(replace(problem, features=counts))["words"]
    weighted = TfidfTransformer().fit_transform(counts).toarray()
    assert_allclose(block.columns.toarray(), weighted, atol=1e-6)
    singular = np.linalg.svd(weighted - weighted.mean(axis=0), compute_uv=False)
    assert_allclose(np.linalg.norm(block.coordinates, axis=0)[1:51], singular[:50], rtol=1e-3)


def test_the_number_of_words_can_tell_the_class():
    problem, classes, rng = communities(1 / 3, 0.3, n_nodes=600)
    words = rng.random((600, 2000)) < 0.004 * 3.0 ** classes[:, None]
    assert share_right(replace(problem, features=words.astype(float)), classes) > 0.95


def test_views_match_dense_walks_from_either_end():
    rng = np.random.default_rng(0)
    graph, own = random_graph(rng, 30, 35, weighted=True), rng.normal(size=(30, 4))
    own = (own - own.mean(axis=0)).astype(np.float32)
    weights = graph.adjacency.toarray()
    step = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    lazy = weights + weights[weights > 0].mean() * np.eye(30)
    lazy /= lazy.sum(axis=1, keepdims=True)
    views = attribute_views(graph, own, 0.6)
    assert_allclose(views["far"], step @ step @ own, atol=1e-5)
    assert_allclose(
        views["diffused"], np.linalg.solve(np.eye(30) - 0.4 * lazy, 0.6 * own), atol=1e-3
    )
    for view, rows in views_from(graph, np.arange(30), sparse.csr_array(own + 2), 0.6).items():
        assert_allclose(rows, views[view], atol=1e-4)


def test_messages_from_a_tally_are_near_those_of_enumeration():
    star = graph_of((0, leaf) for leaf in range(1, 11)).adjacency
    is_free, is_member = np.arange(11) > 2, np.eye(11)[1]
    pull, precision = 1.5 * np.eye(11)[0], 0.3 * np.eye(11)[0]
    found = tallies._propagated(star.indptr, star.indices, is_free, is_member, pull, precision, 0.0)
    states = np.array(list(product([0, 1], repeat=8)))
    tally = 1 + states.sum(axis=1)
    weights = np.exp(1.5 * tally - 0.3 * tally**2 / 2)
    assert_allclose(found[3:], logit(weights @ states / weights.sum()), atol=0.01)


def test_nodes_that_no_label_reaches_are_classified_if_they_have_an_attribute():
    rng = np.random.default_rng(0)
    classes = np.arange(300) % 2
    size = classes + 0.2 * rng.normal(size=300)
    size[-5:] = np.nan
    graph = replace(random_graph(rng, 200, 600), n_nodes=300)
    labels = np.where(np.arange(300) < 40, classes, UNKNOWN)
    found = estimate(NodeProblem(graph, labels, 2, attributes={"size": size}))
    assert np.mean(found.classes[200:-5] == classes[200:-5]) > 0.95
    assert (found.classes[-5:] == UNKNOWN).all()


def test_one_label_for_each_class_is_enough_to_learn_from_attributes():
    rng = np.random.default_rng(0)
    classes = np.arange(90) % 3
    features = np.eye(3)[classes] + 0.1 * rng.normal(size=(90, 3))
    labels = np.where(np.arange(90) < 3, classes, UNKNOWN)
    found = estimate(NodeProblem(graph_of([], 90), labels, 3, features=features))
    assert_array_equal(found.classes, classes)


def test_a_category_with_hundreds_of_levels_is_learned_beside_numbers():
    problem, classes, rng = communities(1 / 3, 0.5, n_nodes=1500)
    postcode = 3 * rng.integers(70, size=1500) + classes
    problem = replace(problem, attributes={"age": rng.normal(size=1500), "postcode": postcode})
    found = estimate(problem)
    assert np.mean((found.classes == classes)[problem.labels == UNKNOWN]) > 0.9
    assert next(iter(found.importance)) == "postcode"


def test_direction_tells_senders_from_receivers():
    rng = np.random.default_rng(0)
    classes = rng.integers(2, size=1000)
    ends = [rng.choice(1000, 4000, p=p / p.sum()) for p in (1 + 3.0 * classes, 4 - 3.0 * classes)]
    problem = NodeProblem(Graph(1000, *ends), draw_seeds(classes, 0.05, rng), 2, directed=True)
    best = np.mean(
        (np.bincount(ends[0], minlength=1000) > np.bincount(ends[1], minlength=1000)) == classes
    )
    assert share_right(problem, classes) > best - 0.03
    assert next(iter(estimate(problem).evidence)) == "edges' direction"


def test_a_direction_that_means_nothing_changes_nothing():
    problem, _, rng = communities(0.7, 0.1)
    ends = rng.permuted([problem.graph.tail, problem.graph.head], axis=0)
    directed = replace(problem, graph=Graph(1000, *ends), directed=True)
    assert_array_equal(estimate(directed).probabilities, estimate(problem).probabilities)


@pytest.fixture(scope="module")
def customers():
    """Their own age and their friends' spending decide the class. The last has no friend."""
    rng = np.random.default_rng(0)
    graph = replace(random_graph(rng, 799, 1600), n_nodes=800)
    nodes = pd.DataFrame(rng.normal(size=(800, 3)), columns=["age", "spending", "height"])
    friends = graph.neighbour_sums(nodes["spending"].to_numpy()) / np.maximum(graph.degree, 1)
    labels = pd.Series(np.where(nodes["age"] + 2 * friends > 0, "stays", "leaves"))[:300]
    edges = pd.DataFrame({"source": graph.tail, "target": graph.head})
    return (
        classify_nodes(edges, labels, nodes=nodes.rename_axis("node").reset_index()),
        nodes,
        friends,
    )


def test_the_summary_names_the_columns_that_matter(customers):
    result, _, _ = customers
    assert result.importance[["age", "spending"]].sum() > 0.9
    assert "rest on the graph and the attributes" in result.summary
    assert "height" not in result.summary


def test_an_explanation_follows_the_rule_behind_the_classes(customers):
    result, nodes, friends = customers
    labels = result.table.set_index("node")["label"]
    found, true = [], []
    for node in range(300, 330):
        reasons = result.explain(node).set_index(["evidence", "attribute"])["log_odds"]
        keys = ("own attributes", "age"), ("neighbours' attributes", "spending")
        found += [reasons.get(key, 0) * (1 if labels[node] == "stays" else -1) for key in keys]
        true += [nodes["age"][node], 2 * friends[node]]
    assert np.corrcoef(found, true)[0, 1] > 0.85
    assert "neighbours' attributes" not in set(result.explain(799)["evidence"])


def test_only_an_estimate_has_reasons_and_they_survive_pickling(customers):
    result = pickle.loads(pickle.dumps(customers[0]))
    assert result.explain(400).equals(customers[0].explain(400))
    with pytest.raises(ValueError, match="is given"):
        result.explain(0)
    with pytest.raises(ValueError, match="no node 'nobody'"):
        result.explain("nobody")


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.data())
def test_any_small_problem_gets_probabilities_and_reasons(data):
    n_nodes = data.draw(st.integers(1, 14))

    def per_node(values):
        return np.array(data.draw(st.lists(values, min_size=n_nodes, max_size=n_nodes)))

    node = st.integers(0, n_nodes - 1)
    number = st.sampled_from([np.nan, np.inf, 0.0, 1.0, -2.5, 1e-200, 1e200])
    words = sparse.csr_array(
        np.eye(300)[per_node(st.integers(0, 3))] * per_node(st.booleans())[:, None]
    )
    problem = NodeProblem(
        graph_of(data.draw(st.lists(st.tuples(node, node), max_size=25)), n_nodes),
        per_node(st.integers(-1, 2)),
        3,
        attributes={"number": per_node(number), "level": per_node(st.integers(-1, 2))},
        features=data.draw(st.sampled_from([None, words])),
        directed=data.draw(st.booleans()),
        class_shares=data.draw(st.sampled_from([None, np.array([0.9, 0.1, 0])])),
    )
    with np.errstate(divide="raise", invalid="raise"):
        found = estimate(problem)
        known = found.classes != UNKNOWN
        assert_allclose(found.probabilities[known].sum(axis=1), 1, rtol=1e-5)
        for each in np.flatnonzero(known)[: 2 * bool(found.explain)]:
            assert np.isfinite([reason.log_odds for reason in found.explain(each)]).all()
