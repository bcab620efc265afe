"""Probabilities and the stated accuracy hold for unlabeled nodes, however labels were chosen."""

import numpy as np
import pytest
from labeled_graphs import alike, random_graph

from graphfill.graph import Graph
from graphfill.nodes.auto.classification import estimate_classes
from graphfill.nodes.auto.priors import ClassPriors
from graphfill.problems import UNKNOWN, NodeProblem


def block_graph(blocks, chances, n_tries, rng, activity=None):
    tail, head = rng.choice(blocks.size, size=(2, n_tries), p=activity)
    kept = rng.random(n_tries) < chances[blocks[tail], blocks[head]]
    return Graph(blocks.size, tail[kept], head[kept])


def estimate(graph, classes, seeds, without=(), **known):
    labels = np.full(classes.size, UNKNOWN)
    labels[seeds] = classes[seeds]
    problem = NodeProblem(graph, labels, classes.max() + 1, **known)
    found = estimate_classes(problem, None, priors=ClassPriors(without=without))
    return found, (labels == UNKNOWN) & (found.classes != UNKNOWN)


def rare_fraud(seed):
    rng = np.random.default_rng(seed)
    classes = (rng.random(5000) < 0.03).astype(int)
    graph = block_graph(classes, np.array([[0.02, 0.01], [0.01, 1]]), 750_000, rng)
    return graph, classes, np.concatenate([np.flatnonzero(classes == c)[:40] for c in (0, 1)])


@pytest.mark.parametrize("seed", range(3))
def test_as_many_labels_for_a_rare_class_do_not_make_it_common(seed):
    graph, classes, seeds = rare_fraud(seed)
    found, hidden = estimate(graph, classes, seeds)
    naive, _ = estimate(graph, classes, seeds, without=["label_shift"])
    share = classes[hidden].mean()
    errors = [abs(each.probabilities[hidden, 1].mean() - share) for each in (found, naive)]
    assert errors[0] < min(0.04, errors[1] / 2)
    right = np.mean((found.classes == classes)[hidden])
    assert found.cross_validated_accuracy == pytest.approx(right, abs=0.05)
    assert any("class_shares" in note for note in found.notes)


def test_known_shares_are_those_of_the_probabilities():
    graph, classes, seeds = rare_fraud(0)
    found, _ = estimate(graph, classes, seeds, class_shares=np.array([0.97, 0.03]))
    assert np.nanmean(found.probabilities[:, 1]) == pytest.approx(0.03, abs=0.001)


@pytest.mark.parametrize("seed", range(3))
def test_labels_on_hubs_alone_lower_the_confidence_and_state_no_accuracy(seed):
    rng = np.random.default_rng(seed)
    blocks, activity = rng.integers(2, size=3000), rng.pareto(1.5, 3000) + 1
    graph = block_graph(blocks, alike(2, 0.9), 20_000, rng, activity / activity.sum())
    hubs = np.argsort(-graph.degree)[:100]
    found, hidden = estimate(graph, blocks, hubs)
    naive, _ = estimate(graph, blocks, hubs, without=["unlike_nodes"])
    assert np.isnan(found.cross_validated_accuracy)
    assert naive.cross_validated_accuracy > 0.9
    assert found.probabilities[hidden].max(axis=1).mean() < 0.76
    assert any("no fair sample" in note for note in found.notes)


@pytest.mark.parametrize("seed", range(3))
def test_one_class_labeled_on_users_and_the_other_on_items_states_no_accuracy(seed):
    rng = np.random.default_rng(seed)
    topic, is_item = rng.integers(2, size=(2, 2000))
    chances = np.kron(alike(2, 0.85), alike(2, 0))
    graph = block_graph(2 * topic + is_item, chances, 40_000, rng)
    found, _ = estimate(graph, topic, np.flatnonzero(topic == is_item)[:40])
    assert np.isnan(found.cross_validated_accuracy)
    assert np.nanmax(found.probabilities[topic != is_item], axis=1).mean() < 0.85


@pytest.mark.parametrize("share", [0.02, 0.3, 0.95])
def test_a_fair_sample_is_left_alone_and_its_interval_holds_the_accuracy(share):
    n_held = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        classes, activity = rng.choice(3, 1500, p=[0.6, 0.3, 0.1]), rng.pareto(2, 1500) + 1
        graph = block_graph(classes, alike(3, 0.7), 12_000, rng, activity / activity.sum())
        found, hidden = estimate(graph, classes, np.flatnonzero(rng.random(1500) < share))
        assert not any("fair sample" in note or "class_shares" in note for note in found.notes)
        low, high = found.accuracy_interval
        noise = 0.5 / np.sqrt(hidden.sum())  # The hidden nodes are a sample too.
        n_held += low - noise <= np.mean((found.classes == classes)[hidden]) <= high + noise
    assert n_held >= 7


def test_luck_is_rarely_taken_for_a_pattern():
    n_informative = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        found, _ = estimate(random_graph(rng, 200, 600), rng.integers(2, size=200), np.arange(30))
        n_informative += bool(found.informative)
    assert n_informative <= 3


def test_on_a_graph_that_tells_nothing_few_labels_do_as_well_as_the_commonest_class():
    losses = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        classes = rng.choice(2, 3000, p=[0.7, 0.3])
        found, hidden = estimate(random_graph(rng, 3000, 9000), classes, np.arange(30))
        commonest = np.bincount(classes[:30]).argmax()
        losses.append(
            np.mean((classes == commonest)[hidden] * 1.0 - (found.classes == classes)[hidden])
        )
    assert np.mean(losses) < 0.01
