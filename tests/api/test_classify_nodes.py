import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from user_files import frame

from graphfill import classify_nodes

METHODS = ["auto", "dcer", "DCE", "lce", "mce", "holdout", "homophily", "harmonic", "poisson"]


def two_groups(inside, between):
    graph = nx.stochastic_block_model([30, 30], [[inside, between], [between, inside]], seed=0)
    for _, attributes in graph.nodes(data=True):
        del attributes["block"]
    return graph, pd.Series(["left"] * 30 + ["right"] * 30)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_two_communities(method):
    graph, truth = two_groups(0.4, 0.02)
    table = classify_nodes(graph, truth[::3], method).table.set_index("node").sort_index()
    assert (table["label"] == truth).mean() > 0.9
    assert table.index[table["status"] == "given"].equals(truth[::3].index)


@pytest.mark.parametrize("method", ["auto", "dcer"])
def test_opposites_that_attract_show_in_the_compatibilities(method):
    graph, truth = two_groups(0.02, 0.3)
    result = classify_nodes(graph, truth[::3], method, probabilities=True)
    assert result.compatibility.loc["left", "right"] > 0.8
    table = result.table
    assert (table["label"] == truth[table["node"]].to_numpy()).mean() > 0.9
    chances = table[["probability_left", "probability_right"]]
    assert_allclose(chances.sum(axis="columns"), 1)
    assert_allclose(chances.max(axis="columns"), table["probability"])
    assert_allclose(result.probabilities.loc[table["node"]], chances)


def test_the_summary_says_when_the_graph_tells_nothing():
    graph, truth = two_groups(0.15, 0.15)
    result = classify_nodes(graph, truth[::2])
    assert result.informative is False
    assert "the graph tells nothing" in result.summary


def test_the_summary_gives_the_cross_validated_accuracy():
    graph, truth = two_groups(0.4, 0.02)
    result = classify_nodes(graph, truth[::3])
    assert result.informative
    assert result.cross_validated_accuracy > 0.9
    assert f"accuracy: {result.cross_validated_accuracy:.0%}" in result.summary


@pytest.mark.parametrize("classes", [(-1, 0), (True, False), (1.5, "x"), (("a", 1), ("b", 2))])
def test_nodes_and_classes_come_back_as_they_were_given(classes):
    graph = nx.Graph([((0, 0), 1), ("a", 2), ("x", "y")])
    labels = {(0, 0): classes[0], "a": classes[1]}
    table = classify_nodes(graph, labels).table
    assert table["node"].tolist() == list(graph)
    assert list(map(repr, table["label"][:4])) == [repr(c) for c in classes for _ in range(2)]
    assert table["label"][4:].isna().all()


def test_weights_count_only_when_asked_for():
    edges = frame("a,m,1 / b,m,1 / c,m,9", "source,target,weight")
    labels = {"a": "red", "b": "red", "c": "blue"}
    for weighted, expected in (False, "red"), (True, "blue"):
        table = classify_nodes(edges, labels, "harmonic", weighted=weighted).table
        assert table.set_index("node")["label"]["m"] == expected


@pytest.mark.parametrize("method", METHODS)
def test_a_single_class_spreads_no_further_than_its_component(method):
    table = classify_nodes(frame("a,b / x,y", "source,target"), {"a": "red"}, method).table
    assert table["status"][2:].tolist() == ["unknown"] * 2
    assert np.isin(table["label"].dropna(), "red").all()


def test_classes_may_come_from_the_graph_itself():
    graph = nx.path_graph(4)
    nx.set_node_attributes(graph, {0: "red", 3: "blue"}, "label")
    table = classify_nodes(graph).table
    assert table["label"].tolist() == ["red", "red", "blue", "blue"]
    assert table["input_label"].notna().tolist() == [True, False, False, True]


def test_dcer_takes_an_optimizer_as_dce_does():
    edges = pd.DataFrame({"source": [0, 1, 2], "target": [1, 2, 3]})
    with pytest.raises(ValueError, match="Unknown optimizer 'Newton'"):
        classify_nodes(edges, {0: "a", 1: "b"}, "dcer", optimizer="Newton")
