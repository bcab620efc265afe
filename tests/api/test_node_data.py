"""What users know of their nodes goes in, and the classes go back into their graph."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from graphfill import classify_nodes, select_sensors
from graphfill.nodes.methods import CLASSIFIERS, ESTIMATORS

ENDS = {0: "red", 3: "blue"}


def planted():
    graph = nx.stochastic_block_model([30, 30], [[0.3, 0.05], [0.05, 0.3]], seed=0)
    return nx.to_pandas_edgelist(graph), pd.Series(np.repeat(["a", "b"], 30))


@pytest.mark.parametrize("method", CLASSIFIERS | ESTIMATORS)
def test_extreme_weights_give_what_ordinary_ones_do(method):
    edges, truth = planted()
    uneven = np.random.default_rng(0).choice([0.25, 0.5, 1], len(edges))
    for weights, scales in (1, [1e40, 1e-50, 3e-4]), (uneven, [2.0**1000, 2.0**-200]):
        plain, *scaled = (
            classify_nodes(edges.assign(weight=scale * weights), truth[::4], method, weighted=True)
            for scale in (1, *scales)
        )
        for result in scaled:
            pd.testing.assert_frame_equal(result.table, plain.table)


def test_repeated_transactions_count_as_their_sum():
    rows = [("m", "a", 1)] * 5 + [("m", "b", 3)]
    result = classify_nodes(rows, {"a": "often", "b": "once"}, "harmonic", weighted=True)
    assert result.table["label"][0] == "often"
    assert "the weights of repeats add up" in result.summary


def test_a_users_classifier_gets_all_that_is_known():
    def by_age(problem, rng):
        assert problem.directed
        assert problem.class_shares.tolist() == [0.25, 0.75]
        return (problem.attributes["age"] < 18).astype(int)

    nodes = pd.DataFrame({"node": list("abcd"), "age": [40, 8, 50, 9]})
    labels, edges = {"a": "adult", "b": "child"}, [("a", "b"), ("c", "b")]
    result = classify_nodes(edges, labels, by_age, nodes=nodes, class_shares={"adult": 0.25})
    assert result.table["label"].tolist() == ["adult", "child", "adult", "child"]
    assert "ignores" not in result.summary

    result = classify_nodes(edges, labels, "dcer", nodes=nodes, class_shares={"adult": 0.25})
    assert "DCEr ignores the nodes' attributes and the classes' shares" in result.summary
    assert result.table.iloc[3][["node", "status"]].tolist() == ["d", "unknown"]


def test_the_result_goes_onto_a_copy_of_the_input_or_onto_a_given_graph(tmp_path):
    graph = nx.path_graph(4)
    graph.add_node(4, town="Ulm")
    result = classify_nodes(graph, ENDS, "dcer", probabilities=True)
    copy = result.to_networkx()
    assert not graph.nodes[1]
    assert result.to_networkx(graph) is graph
    assert dict(copy.nodes(data=True)) == dict(graph.nodes(data=True))
    assert graph.nodes[4] == {"town": "Ulm", "status": "unknown"}
    assert graph.nodes[0] == {
        **{"label": "red", "probability": 1, "status": "given"},
        **{"probability_blue": 0, "probability_red": 1},
    }
    nx.write_graphml(graph, tmp_path / "graph.graphml")
    with pytest.raises(ValueError, match="no node such as '0'"):
        result.to_networkx(nx.Graph([("a", "b")]))


def test_a_table_of_edges_becomes_a_graph_with_its_columns():
    edges = pd.DataFrame({"source": [0, 2, 2], "target": [1, 1, 3], "km": [5, 6, 7]})
    graph = classify_nodes(edges, ENDS, "harmonic").to_networkx()
    assert list(graph.edges(data="km")) == [(0, 1, 5), (2, 1, 6), (2, 3, 7)]
    assert dict(graph.nodes(data="label")) == {0: "red", 1: "red", 2: "blue", 3: "blue"}


def test_the_users_own_attributes_stay():
    graph = nx.path_graph(4)
    nx.set_node_attributes(graph, "active", "status")
    for _ in range(2):
        classify_nodes(graph, ENDS, "harmonic").to_networkx(graph)
        ours = {"graphfill_label": "red", "graphfill_status": "estimated"}
        assert graph.nodes[1] == {"status": "active", **ours}


@pytest.mark.parametrize("labels", [None, ENDS])
def test_a_result_that_was_written_back_does_not_feed_the_next(labels):
    def check(problem, rng):
        assert problem.seeds.tolist() == [0, 3]
        assert not problem.attributes
        return np.zeros(4, int)

    graph = nx.path_graph(4)
    nx.set_node_attributes(graph, ENDS, "label")
    classify_nodes(graph, probabilities=True).to_networkx(graph)
    classify_nodes(graph, labels, check).to_networkx(graph)
    assert [label for _, label in graph.nodes(data="label")] == ["red", "blue", "blue", "blue"]


def test_chosen_sensors_go_onto_their_edges():
    graph = nx.wheel_graph(6)
    plan = select_sensors(graph, 2, "rrqr")
    ranks = nx.get_edge_attributes(plan.add_to(graph), "sensor_rank")
    assert ranks == plan.table.set_index(["source", "target"])["rank"].to_dict()
