"""One thing spelled twice, the wrong column, and rows that look like comments."""

import networkx as nx
import pandas as pd
import pytest

from graphfill.errors import InputError
from graphfill.io.load import read_labeled_network
from graphfill.io.options import ReadOptions

TWINS = [("Café", "Cafe\u0301"), ("a b", "a\u00a0b"), ("ab", "ab\u200b"), ("101", "101.0")]


@pytest.mark.parametrize(("one", "other"), [*TWINS, ("ab", "ab ")])
def test_ids_and_classes_that_look_the_same_are_one(one, other):
    edges = pd.DataFrame({"source": ["x", other], "target": [one, "y"]})
    network = read_labeled_network(edges, labels={"x": one, "y": other, other: "z"})
    assert list(network.node_ids) == ["x", one, "y"]
    assert list(network.labels) == [one, "z", one]


def test_classes_in_a_graph_follow_the_same_rule():
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, {0: "Café", 1: "Cafe\u0301", 2: "bar"}, "class")
    assert list(read_labeled_network(graph).labeled()[1]) == ["Café", "bar"]


@pytest.mark.parametrize(
    ("one", "other"), [("Market", "MARKET"), ("mill", "Mill"), ("007", "7"), ("a  b", "a b")]
)
def test_ids_that_nearly_match_stay_apart_with_a_note(read, one, other):
    network = read(f"from,to / x,{one} / {other},y")
    assert network.graph.n_nodes == 4
    assert f"{one!r} and {other!r} are two nodes" in network.notes[0]


@pytest.mark.parametrize("ids", [["1", "1.0", "1.1"], ["1e+05", "1E10", "a+1"]])
def test_ids_that_only_look_like_numbers_are_kept(read, ids):
    assert list(read("from,to / {0},{1} / {1},{2}".format(*ids)).node_ids) == ids


@pytest.mark.parametrize("rounded", ["1.12346E+11", "1,12346E+11", "2E+11", "1.12346e+11"])
def test_rounded_ids_are_refused(read, write, rounded):
    with pytest.raises(InputError, match=r"line 3: .*rounded"):
        read(f"from;to / a;b / b;{rounded}")
    with pytest.raises(InputError, match=r"line 2: .*rounded"):
        read("id,from,to / 112345678901,a,b", f"id;flow / {rounded};5")
    with pytest.raises(InputError, match="rounded"):
        read_labeled_network(write("a,b / b,c"), labels={"a": "x", rounded: "y"})


def test_ids_too_long_for_their_floats_are_refused(read):
    with pytest.raises(InputError, match="rounded"):
        read(pd.DataFrame({"source": [2.0**60], "target": [1.0]}))


@pytest.fixture
def classes(write):
    def read(header, row, n_rows=12, **options):
        edges = write(" / ".join(f"{n},{n + 1}" for n in range(11)))
        lines = [row.format(n=n, half=n % 2) for n in range(n_rows)]
        labels = write(" / ".join([header, *lines]), "labels.csv")
        return list(read_labeled_network(edges, ReadOptions(**options), labels=labels).labeled()[1])

    return read


@pytest.mark.parametrize("n_rows", [3, 12])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Id,Label,timeset,modularity_class", "{n},Name {n},,{half}"),
        ("Id,Label,timeset,modularity_class", "{n},,,{half}"),
        ("Id,Label,timeset,Category", "{n},{n},2,{half}"),
        ("id,name,louvain_community", "{n},Name {n},{half}"),
    ],
)
def test_names_are_not_taken_for_classes(classes, header, row, n_rows):
    assert classes(header, row, n_rows) == ["0", "1"]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Id,Label", "{n},Name {n}"),
        ("Id,Label,party,age", "{n},Name {n},{half},30"),
        ("Id,Label,modularity_class,cluster", "{n},Name {n},{half},{half}"),
    ],
)
def test_names_with_no_clear_classes_beside_them_need_a_choice(classes, header, row):
    with pytest.raises(InputError, match="--label-column"):
        classes(header, row)
    assert len(classes(header, row, label_column="Label")) == 12


@pytest.mark.parametrize("other", ["age", "group", "value"])
def test_each_class_may_have_one_labeled_node(classes, other):
    assert len(classes(f"node,label,{other}", "{n},class {n},30", n_rows=4)) == 4


@pytest.mark.parametrize(
    "text",
    ["ann bob / #python #rust / #rust bob", "# tags / #python #rust / #rust bob / ann bob"],
)
def test_hashtags_are_ids(read, text):
    assert sorted(read(text).node_ids) == ["#python", "#rust", "ann", "bob"]


@pytest.mark.parametrize(
    ("text", "line"),
    [("a b / #python c / b c", 2), ("#x b / a b / b c", 1), ("a,b / # 1,c / b,c", 2)],
)
def test_a_comment_among_the_rows_is_counted(read, text, line):
    network = read(text)
    assert network.graph.n_edges == 2
    assert f"skipped 1 line among the rows as comments, such as line {line}" in network.notes[0]


def test_a_label_may_be_for_a_hashtag(write):
    labels = write("#python language / ann person", "labels.txt")
    assert list(read_labeled_network(write("ann #python"), labels=labels).labels) == [
        "person",
        "language",
    ]


def test_one_bad_byte_does_not_garble_the_rest(read):
    with pytest.raises(InputError, match=r"line 3: .*--encoding"):
        read("from,to\nZürich,b\n".encode() + b"b,Pr\xe9\n")


def test_utf16_without_a_mark_is_read_when_it_is_named(read):
    assert list(read("a,b\nb,c\n".encode("utf-16-le"), encoding="utf-16-le").node_ids) == list(
        "abc"
    )
