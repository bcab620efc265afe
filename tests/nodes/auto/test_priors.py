"""Each part of Auto improves the predictions on some graph, and a caller can set the priors."""

from dataclasses import fields
from functools import partial
from typing import get_args

import networkx as nx
import numpy as np
import pytest
from labeled_graphs import alike, graph_of, random_graph
from numpy.testing import assert_array_equal

from graphfill import ClassPriors, classify_nodes
from graphfill.bench.experiments.sampling import draw_seeds
from graphfill.graph import Graph
from graphfill.nodes.auto.classification import estimate_classes
from graphfill.nodes.auto.priors import Part
from graphfill.nodes.planted import planted_graph, skewed_compatibility
from graphfill.problems import UNKNOWN, NodeProblem


def planted(compatibility, n_nodes, edges_per_node, rng):
    return planted_graph(n_nodes, edges_per_node, compatibility, rng)


sparse_communities = partial(planted, alike(3, 0.9), 600, 2)
many_communities = partial(planted, alike(20, 0.4), 400, 8)
three_sides = partial(planted, alike(3, 0), 600, 5)


def grid(side):
    return nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side))


def regions_of_a_grid(rng):
    places = np.indices((24, 24)).reshape(2, -1, 1)
    distances = np.sum((places - 24 * rng.random((2, 1, 4))) ** 2, axis=0)
    return graph_of(grid(24).edges), distances.argmin(axis=1)


def chequerboards_with_colours_of_their_own(rng):
    boards = nx.disjoint_union_all([grid(4)] * 40)
    is_black = np.indices((4, 4)).sum(axis=0).ravel() % 2
    return graph_of(boards.edges), rng.integers(3, size=(40, 2))[:, is_black].ravel()


def hubs_whose_leaves_have_the_next_class(rng):
    hubs, classes = np.repeat(np.arange(150), 4), rng.integers(4, size=150)
    edges = [*nx.path_graph(150).edges, *zip(hubs, range(150, 750), strict=True)]
    return graph_of(edges), np.append(classes, (classes[hubs] + 1) % 4)


def families_with_the_same_neighbours(rng):
    family = np.repeat(np.arange(150), 4)
    parents = family.size + rng.integers(60, size=(150, 3))
    graph = Graph(660, np.repeat(np.arange(family.size), 3), parents[family].ravel())
    return graph, np.append(rng.integers(3, size=150)[family], [UNKNOWN] * 60)


def classes_by_degree(rng):
    graph = graph_of(nx.barabasi_albert_graph(600, 3, seed=rng).edges)
    return graph, np.digitize(graph.degree, [4, 8])


def two_classes_of_many_blocks(n_blocks, skew, n_nodes, edges_per_node, rng):
    graph, blocks = planted(skewed_compatibility(n_blocks, skew), n_nodes, edges_per_node, rng)
    return graph, rng.permutation(n_blocks)[blocks] % 2


def classes_that_ignore_the_graph(rng):
    return sparse_communities(rng)[0], rng.choice(2, 600, p=[0.2, 0.8])


def senders_and_receivers(rng):
    classes = rng.integers(2, size=600)
    ends = [rng.choice(600, 2400, p=p / p.sum()) for p in (1 + 3.0 * classes, 4 - 3.0 * classes)]
    return Graph(600, *ends), classes, {"directed": True}


def faint_attributes(make_graph, width, rng):
    graph, classes = make_graph(rng)
    means = rng.normal(size=(classes.max() + 1, width)) / width**0.5
    return graph, classes, {"features": means[classes] + rng.normal(size=(classes.size, width))}


def attributes_that_share_a_factor(rng):
    graph, classes = random_graph(rng, 600, 300), rng.integers(2, size=600)
    features = np.outer(classes - 0.5, rng.normal(size=200)) / 3 + rng.normal(size=(600, 200))
    return graph, classes, {"features": features}


def classes_by(rule, width, rng):
    """`rule` takes a node's attributes, and their standardised sums over one step and over two."""
    graph, own = random_graph(rng, 600, 1200), rng.normal(size=(600, width))
    near = graph.neighbour_sums(own) / np.maximum(graph.degree, 1)[:, None]
    far = graph.neighbour_sums(near) / np.maximum(graph.degree, 1)[:, None]
    classes = rule(own, near / near.std(), far / far.std()) > 0
    return graph, classes.astype(int), {"features": own}


def counts_of_infected_contacts(rng):
    graph, classes = random_graph(rng, 600, 1500), (rng.random(600) < 0.3).astype(int)
    share = graph.neighbour_sums(classes.astype(float)) / np.maximum(graph.degree, 1)
    return graph, classes, {"features": share[:, None]}


# For each part, a graph that needs it and the labeled share of its nodes.
NEEDED_ON = {
    "poisson": (sparse_communities, 0.005),
    "smoothed_poisson": (many_communities, 0.05),
    "short_walks": (hubs_whose_leaves_have_the_next_class, 0.4),
    "even_walks": (chequerboards_with_colours_of_their_own, 0.2),
    "harmonic": (regions_of_a_grid, 0.02),
    "twins": (families_with_the_same_neighbours, 0.3),
    "even_blocks": (many_communities, 0.05),
    "odd_blocks": (three_sides, 0.005),
    "degree_ridge": (classes_by_degree, 0.04),
    "spectral_ridge": (partial(two_classes_of_many_blocks, 100, 2000, 1000, 2), 0.15),
    "coarse_ridge": (partial(two_classes_of_many_blocks, 10, 20, 800, 4), 0.05),
    "joint_ridge": (hubs_whose_leaves_have_the_next_class, 0.4),
    "direction_ridge": (senders_and_receivers, 0.1),
    "own_ridge": (attributes_that_share_a_factor, 0.04),
    "near_ridge": (partial(classes_by, lambda own, near, far: near.sum(axis=1), 20), 0.1),
    "diffused_ridge": (
        partial(faint_attributes, partial(planted, alike(3, 0.8), 600, 2), 50),
        0.03,
    ),
    "context_ridge": (partial(classes_by, lambda own, near, far: (own - far).sum(axis=1), 5), 0.2),
    "screening": (partial(classes_by, lambda own, near, far: own[:, :4].sum(axis=1), 200), 0.2),
    "tallies": (counts_of_infected_contacts, 0.5),
    "boosting": (partial(classes_by, lambda own, near, far: own[:, 0] * own[:, 1], 3), 0.4),
    "null_model": (classes_that_ignore_the_graph, 0.02),
    "edge_odds": (three_sides, 0.005),
}


def draw(make_graph, share, seed):
    rng = np.random.default_rng(seed)
    graph, classes, *known = make_graph(rng)
    labels = draw_seeds(classes, share, rng)
    return NodeProblem(graph, labels, classes.max() + 1, **dict(*known)), classes


def estimate(problem, seed=0, **priors):
    return estimate_classes(problem, np.random.default_rng(seed), priors=ClassPriors(**priors))


def log_loss(problem, classes, **priors):
    """Over the hidden nodes that get a class, if their own has a label."""
    found = estimate(problem, **priors)
    scored = (problem.labels == UNKNOWN) & (found.classes != UNKNOWN)
    scored &= np.isin(classes, problem.labels[problem.seeds])
    return -np.log(found.probabilities[scored, classes[scored]]).mean()


def test_every_part_is_tried_here_or_on_labels_that_are_no_fair_sample():
    assert {*NEEDED_ON, "label_shift", "unlike_nodes"} == set(get_args(Part))


@pytest.mark.parametrize("part", NEEDED_ON)
def test_the_log_loss_rises_without_the_part(part):
    cases = [draw(*NEEDED_ON[part], seed) for seed in range(3)]
    rises = [log_loss(*case, without=[part]) - log_loss(*case) for case in cases]
    assert np.mean(rises) > 0.005


def test_without_any_part_the_base_rates_remain():
    problem, _ = draw(classes_that_ignore_the_graph, 0.1, 0)
    found = estimate(problem, without=get_args(Part))
    hidden = (problem.labels == UNKNOWN) & (found.classes != UNKNOWN)
    assert found.probabilities[hidden, 1] == pytest.approx(
        np.mean(problem.labels[problem.seeds]), abs=0.05
    )


def test_the_answer_does_not_depend_on_the_generator():
    problem, _ = draw(three_sides, 0.05, 0)
    assert_array_equal(estimate(problem, 1).probabilities, estimate(problem, 2).probabilities)


def test_the_docs_give_every_prior_and_its_default(pytestconfig):
    page = (pytestconfig.rootpath / "docs/auto-classes.md").read_text(encoding="utf-8")
    for prior in fields(ClassPriors)[1:]:
        assert f"| `{prior.name}` | {prior.default:g} |" in page
    assert all(f"`{part}`" in page for part in get_args(Part))


@pytest.mark.parametrize("priors", [{"horizon": 2}, ClassPriors(horizon=2)])
def test_a_caller_can_replace_the_priors(priors):
    table = classify_nodes(nx.path_graph(9), {0: "a", 8: "b"}, priors=priors).table
    assert "".join(table["label"].fillna("?")) == "aaa???bbb"


@pytest.mark.parametrize(
    ("priors", "cause"),
    [
        ({"horizn": 2}, "no key 'horizn'"),
        ({"weight_sd": 0}, "greater than 0"),
        ({"null_odds": np.nan}, "finite"),
        ({"without": ["triplets"]}, "'twins'"),
    ],
)
def test_bad_priors_are_refused(priors, cause):
    with pytest.raises(ValueError, match=cause):
        classify_nodes(nx.path_graph(9), {0: "a", 8: "b"}, priors=priors)
