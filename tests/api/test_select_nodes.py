"""`select_nodes` and `graphfill next-labels`, as a user calls them."""

import io
import json
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from user_files import graphfill

from graphfill import classify_nodes, select_nodes

EXAMPLES = Path(__file__).parents[2] / "data" / "examples"
TRADES, ROLES = EXAMPLES / "trades.csv", EXAMPLES / "roles.csv"
CAVES = nx.connected_caveman_graph(8, 10)


def test_the_table_ranks_nodes_without_a_label():
    result = select_nodes(TRADES, ROLES, 10)
    assert list(result.table) == ["rank", "node"]
    assert list(result.table["rank"]) == list(range(1, 11))
    assert result.table["node"].nunique() == 10
    assert not set(result.table["node"]) & set(pd.read_csv(ROLES)["node"])
    assert result.notes[:2] == (
        "10 nodes to label by Auto, best first, among 127 candidates (left out: 24 labeled).",
        "The choice rests on the edges.",
    )
    assert result.table[:4].equals(select_nodes(TRADES, ROLES, 4, seed=7).table)


def test_one_chosen_label_in_each_cave_classifies_them_all():
    nodes = select_nodes(CAVES, None, 8).table["node"]
    table = classify_nodes(CAVES, {node: node // 10 for node in nodes}).table
    assert list(table["label"]) == list(table["node"] // 10)


@pytest.mark.parametrize(
    "labels",
    [{}, [], pd.Series(dtype=object), pd.DataFrame(columns=["node", "label"]), {3: None}],
)
def test_empty_labels_are_as_none(labels):
    assert select_nodes(CAVES, labels, 3).table.equals(select_nodes(CAVES, None, 3).table)


def test_labels_of_one_class_steer_the_choice_elsewhere():
    nodes = select_nodes(CAVES, dict.fromkeys([5, 15, 25, 35], "a"), 4).table["node"]
    assert sorted(nodes // 10) == [4, 5, 6, 7]


def test_attributes_count_unless_they_are_switched_off():
    ring = nx.cycle_graph(60)
    kinds = pd.DataFrame({"node": range(60), "kind": list("abc") * 20})
    result = select_nodes(ring, {}, 3, nodes=kinds)
    assert sorted(result.table["node"] % 3) == [0, 1, 2]
    assert "the edges and the nodes' attributes" in result.summary
    plain = select_nodes(ring, {}, 3, nodes=kinds, attributes=[])
    assert plain.table["node"].equals(select_nodes(ring, {}, 3).table["node"])
    features = sparse.csr_array(np.eye(3)[np.arange(60) % 3])
    assert sorted(select_nodes(ring, {}, 3, features=features).table["node"] % 3) == [0, 1, 2]


def test_only_allowed_nodes_are_chosen():
    result = select_nodes(CAVES, {1: "a"}, 2, allowed=[1, 2, 3, 45])
    assert result.table["node"][0] == 45
    assert result.table["node"][1] in (2, 3)
    assert "3 candidates (left out: 1 labeled and 76 not allowed)" in result.summary


def test_the_summary_counts_the_nodes_that_no_label_will_reach():
    graph = nx.disjoint_union(nx.path_graph(9), nx.path_graph(2))
    assert "leaves 2 nodes with no path" in select_nodes(graph, None, 1).summary


@pytest.mark.parametrize(
    ("labels", "budget", "options", "message"),
    [
        ({}, 0, {}, "budget must be a whole number of at least 1"),
        ({0: "a"}, 80, {}, r"only 79 candidates \(left out: 1 labeled\), too few"),
        (dict.fromkeys(CAVES, "?"), 1, {}, "stands for none, name it with .*missing"),
        ({}, 1, {"allowed": [99]}, "99"),
        ({}, 1, {"method": "best"}, "Choose from Auto, Random"),
        ({}, 1, {"noise": 0}, "noise can't be 0"),
    ],
)
def test_bad_input_names_its_cause(labels, budget, options, message):
    with pytest.raises(ValueError, match=message):
        select_nodes(CAVES, labels, budget, **options)


def test_the_chosen_nodes_are_drawn_and_saved_at_their_places(tmp_path):
    places = pd.DataFrame({"node": range(80), "x": np.arange(80), "y": np.arange(80) % 10})
    result = select_nodes(CAVES, {0: "a"}, 3, nodes=places)
    expected = [[node, node % 10] for node in result.table["node"]]
    (axes,) = result.plot(tmp_path / "next.png").axes
    assert [(t.get_text(), list(t.xy)) for t in axes.texts] == list(
        zip("123", expected, strict=True)
    )
    result.save(tmp_path / "next.geojson")
    features = json.loads((tmp_path / "next.geojson").read_text("utf-8"))["features"]
    assert [feature["geometry"]["coordinates"] for feature in features] == expected


@pytest.mark.parametrize("labels", [[], [ROLES]])
def test_the_command_gives_the_functions_table(labels):
    outcome = graphfill("next-labels", TRADES, *labels, "--budget", 5)
    expected = select_nodes(TRADES, next(iter(labels), None), 5)
    assert pd.read_csv(io.StringIO(outcome.out)).equals(expected.table)
    assert expected.summary in outcome.err
