"""The direction, the weights and the classes of a problem, as the input gives them."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from graphfill.errors import InputError
from graphfill.io.load import read_labeled_network
from graphfill.io.options import ReadOptions

CYCLE = [(9, 10), (10, 11), (11, 9)]
SORTED = [(10, 11), (9, 11), (9, 10)]


def problem(edges, labels=None, shares=None, **options):
    network = read_labeled_network(edges, ReadOptions(**options), labels=labels or {9: "a"})
    return network.labeled(shares)


def matrix(pairs):
    return sparse.coo_array((np.ones(len(pairs)), tuple(np.transpose(pairs))), shape=(12, 12))


@pytest.mark.parametrize("form", [list, np.array, matrix, "csv"])
@pytest.mark.parametrize(
    ("pairs", "directed"),
    [
        (CYCLE, True),
        (SORTED, False),
        ([pair[::-1] for pair in SORTED], False),
        (CYCLE + [pair[::-1] for pair in CYCLE], False),
    ],
)
def test_a_list_has_a_direction_unless_it_is_sorted_or_symmetric(form, pairs, directed, write):
    edges = write(" / ".join(f"{a},{b}" for a, b in pairs)) if form == "csv" else form(pairs)
    assert problem(edges)[0].directed is directed


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("pairs", [CYCLE, SORTED])
def test_a_graph_says_whether_it_is_directed(kind, pairs, tmp_path):
    graph = kind(pairs)
    nx.write_gml(graph, tmp_path / "graph.gml")
    nx.write_graphml(graph, tmp_path / "graph.graphml")
    for edges in graph, tmp_path / "graph.gml", tmp_path / "graph.graphml":
        assert problem(edges)[0].directed is graph.is_directed()


def test_the_user_has_the_last_word_on_direction():
    assert not problem(CYCLE, directed=False)[0].directed
    assert problem(SORTED, directed=True)[0].directed


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([(9, 1, 2), (9, 1, 3), (9, 2, 4)], [5, 4]),
        ([(9, 1, 2), (1, 9, 3), (9, 2, 4), (2, 9, 4)], [5, 8]),
        ([(9, 1, 3), (1, 9, 3), (9, 2, 4)], [3, 4]),
    ],
)
def test_weights_of_repeated_rows_add_up_but_a_mirrored_row_is_a_copy(rows, expected):
    assert problem(rows, weighted=True)[0].graph.adjacency.toarray()[0, 1:].tolist() == expected


@pytest.mark.parametrize("kind", [int, str])
def test_classes_that_are_numbers_sort_as_numbers(kind):
    classes = [*map(kind, [-2, -1, *range(12)]), "a", "b"]
    labeled, names = problem(nx.path_graph(16), dict(enumerate(classes[::-1])))
    assert list(names) == classes
    assert labeled.labels.tolist() == list(range(16))[::-1]


THREE = {9: "b", 10: "a", 11: 7}


@pytest.mark.parametrize(
    "shares",
    [{"b": 0.5, "a": 0.3, 7: 0.2}, pd.Series({"7": 0.2, "b": 0.5}), {7: 0.201, "a": 0.3, "b": 0.5}],
)
def test_shares_follow_the_order_of_the_classes(shares):
    found = problem(CYCLE, THREE, shares)[0].class_shares
    assert_allclose(found, [0.2, 0.3, 0.5], atol=0.001)
    assert found.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("shares", "cause"),
    [
        ([0.2, 0.3, 0.5], "maps classes to shares"),
        ({"c": 0.5}, "no node has that label"),
        ({"a": 0.5}, "lacks '7' and 'b'"),
        ({"a": 30, "b": 50}, "at most 1"),
        ({"a": np.nan, "b": 0.5}, "above 0"),
        ({"a": 0.5, "b": 0.5}, "no share for '7'"),
        ({"a": 0.2, "b": 0.2, 7: 0.2}, "add up to 1, not to 0.6"),
        ({7: 0.2, "7": 0.2}, "twice"),
    ],
)
def test_wrong_shares_are_refused(shares, cause):
    with pytest.raises(InputError, match=cause):
        problem(CYCLE, THREE, shares)


@pytest.mark.parametrize("labels", [None, {}, {9: None}, pd.DataFrame(columns=["node", "label"])])
def test_a_job_may_do_without_labels(labels):
    nodes = pd.DataFrame({"node": [9, 10, 12], "age": [5, 6, 7]})
    network = read_labeled_network(CYCLE, labels=labels, nodes=nodes, needs_labels=False)
    labeled, _ = network.labeled(needs_labels=False)
    assert (labeled.labels.tolist(), list(labeled.attributes)) == ([-1] * 4, ["age"])
