"""Which columns and matrices describe the nodes, and that each row meets its own node."""

from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import mmwrite

from graphfill.errors import InputError
from graphfill.io.load import read_labeled_network
from graphfill.io.options import ReadOptions

N = 12
# The path through the nodes 0 to 11 mentions them in another order.
PATH = [7, 2, 11, 0, 5, 9, 1, 10, 4, 8, 3, 6]
EDGES = pd.DataFrame({"source": PATH[:-1], "target": PATH[1:]})
LABELS = {2: "red", 3: "blue"}
X = np.column_stack([100.5 + np.arange(N), np.arange(N) % 2])


def read(edges=EDGES, labels=LABELS, nodes=None, features=None, **options):
    return read_labeled_network(
        edges, ReadOptions(**options), labels=labels, nodes=nodes, features=features
    )


def columns(network):
    """All that a method learns of the nodes, by their ids as text."""
    problem = network.labeled()[0]
    frame = pd.DataFrame(dict(problem.attributes), index=range(problem.graph.n_nodes))
    if problem.features is not None:
        frame = frame.join(pd.DataFrame(sparse.csr_array(problem.features).toarray()))
    return frame.set_axis(network.node_ids.astype(str))


def assert_holds_x(network, ids=range(N)):
    assert_array_equal(columns(network).loc[list(map(str, ids))], X)


def test_a_table_gives_numbers_categories_booleans_and_dates(write):
    text = (
        "node,age,town,paid,since / 2,30,Ulm,True,2020-01-01 / 3,,ulm,False,2020-01-11 / "
        "0,41.5,,,2020-03-01 / 1,inf,Kiel,True, / 4,7,Kiel,False,2020-01-02"
    )
    path = write(text, "nodes.csv")
    for nodes in path, pd.read_csv(path), pd.read_csv(path, parse_dates=["since"], index_col=0):
        found = columns(read(nodes=nodes)).loc[["2", "3", "0", "1", "5"]]
        assert_array_equal(found["age"], [30, np.nan, 41.5, np.nan, np.nan])
        assert_array_equal(found["town"], [1, 1, -1, 0, -1])
        assert_array_equal(found["paid"], [1, 0, np.nan, 1, np.nan])
        assert_array_equal(found["since"], [0, 10, 60, np.nan, np.nan])


def test_a_word_or_a_code_among_numbers_is_a_gap():
    sizes = [*map(str, range(50, 59)), "\uff15\uff19", "#DIV/0!", "-99"]
    nodes = pd.DataFrame({"node": range(N), "size": sizes, "rooms": ["1", "2", "3", "4+"] * 3})
    network = read(nodes=nodes, missing=[-99])
    assert_array_equal(columns(network)["size"][["9", "10", "11"]], [59, np.nan, np.nan])
    assert "1 cell among the numbers of 'size' as empty, such as '#DIV/0!'" in network.notes[0]
    assert columns(network)["rooms"]["3"] == 3


def test_a_category_is_one_however_its_accents_are_stored():
    nodes = pd.DataFrame({"node": range(N), "town": ["Z\u00fcrich", "Zu\u0308rich", "Bern"] * 4})
    assert columns(read(nodes=nodes))["town"][["0", "1", "2"]].tolist() == [1, 1, 0]


@pytest.mark.parametrize("ages", ["4,1 / 30,0 / 55,1", "4,1 / 4,0 / 5,1", "4,1 / ,0 / 5,1"])
def test_a_file_without_ids_is_refused(write, ages):
    with pytest.raises(InputError, match="node_column"):
        read(nodes=write(f"age,paid / {ages}", "nodes.csv"))


@pytest.mark.parametrize("names", [["a", "b"], [0, 1]])
def test_the_index_of_a_frame_names_its_nodes(names):
    frame = pd.DataFrame(X, columns=names).iloc[::-1]
    assert_holds_x(read(nodes=frame))
    assert_holds_x(read(nodes=frame.to_dict("index")))
    assert_holds_x(read(features=frame))
    assert_holds_x(read(features=frame.astype(pd.SparseDtype(float, 0))))


@pytest.mark.parametrize("others", [{}, {"height": X[:, 0]}])
def test_whole_numbers_beside_an_index_are_not_taken_for_nodes(others):
    nodes = pd.DataFrame({"children": np.arange(N) % 3, **others})
    assert columns(read(nodes=nodes))["children"].to_dict() == {str(v): v % 3 for v in range(N)}


def test_a_column_of_ids_outranks_the_row_numbers():
    frame = pd.DataFrame({"user": range(N), "a": X[:, 0], "b": X[:, 1]})[::-1]
    assert_holds_x(read(nodes=frame.reset_index(drop=True)))
    assert_holds_x(read(features=frame.reset_index(drop=True)))


def test_row_numbers_are_not_taken_for_ids_that_start_at_one():
    with pytest.raises(InputError, match="no column of node ids"):
        read(EDGES + 1, nodes=pd.DataFrame(X, columns=["a", "b"]))


def test_rows_go_by_node_number_and_not_by_first_mention(tmp_path):
    EDGES.to_csv(tmp_path / "edges.csv", index=False)
    for edges in EDGES, tmp_path / "edges.csv", nx.from_pandas_edgelist(EDGES), EDGES.to_numpy():
        for features in X, sparse.csr_matrix(X), X.tolist(), pd.DataFrame(X):
            assert_holds_x(read(edges, features=features))
    assert_holds_x(read(EDGES + 1, features=X), range(1, N + 1))


def test_a_number_that_no_edge_has_is_a_node():
    assert_holds_x(read(EDGES[~EDGES.isin([9, 11]).any(axis=1)], features=X))


@pytest.mark.parametrize(
    ("edges", "features", "cause"),
    [
        (EDGES * 2, X, "'14' is not among those"),
        (EDGES, X[:-1], "'11' is not among those"),
        (EDGES.astype(str).add("n"), X, "'7n' is not among those"),
        (EDGES + 1, np.vstack([X, X[:1]]), "may be node 0 or node 1"),
        (sparse.eye_array(N - 2, k=1), X, "12 rows, but The matrix has 10 nodes"),
        (EDGES, np.column_stack([PATH, X]), "first column holds the node ids"),
        (EDGES, np.full((N, 2), "a"), "must be a matrix of numbers"),
        (EDGES, np.zeros((N, 2, 2)), "must be a matrix of numbers"),
    ],
)
def test_features_that_may_be_misaligned_are_refused(edges, features, cause):
    labels = {edges.iloc[0, 0]: "red"} if isinstance(edges, pd.DataFrame) else LABELS
    with pytest.raises(InputError, match=cause):
        read(edges, labels, features=features)


def test_a_node_table_gives_the_order_of_rows_where_numbers_do_not():
    ids = [f"{node}n" for node in range(N)]
    edges, nodes = EDGES.astype(str).add("n"), pd.DataFrame({"node": ids})
    assert_holds_x(read(edges, {"2n": "red"}, nodes, sparse.csr_array(X)), ids)
    with pytest.raises(InputError, match=r"row 0 may be about the node '0'.* or about '7'"):
        read(nodes=pd.DataFrame({"node": PATH}), features=X)


SAVERS = {
    "x.npy": lambda path: np.save(path, X),
    "x.npz": lambda path: np.savez(path, X),
    "sparse.npz": lambda path: sparse.save_npz(path, sparse.csc_array(X)),
    "x.mtx": lambda path: mmwrite(path, sparse.coo_array(X)),
    "bare.txt": lambda path: np.savetxt(path, X),
    "indexed.csv": lambda path: pd.DataFrame(X)[::-1].to_csv(path),
    "numbered.csv": lambda path: pd.DataFrame(X).to_csv(path, index=False),
    "named.csv": lambda path: pd.DataFrame(X, columns=["a", "b"]).to_csv(path, index=False),
    "keyed.tsv": lambda path: pd.DataFrame(X)[::-1].to_csv(path, header=False, sep="\t"),
    "x.parquet": lambda path: pd.DataFrame(X, columns=["a", "b"])[::-1].to_parquet(path),
}


@pytest.mark.parametrize("name", SAVERS)
def test_features_come_from_files(name, tmp_path):
    SAVERS[name](tmp_path / name)
    network = read(features=tmp_path / name)
    assert_holds_x(network)
    assert network.graph.n_nodes == N


class SparseTensor:
    layout, shape = "torch.sparse_coo", X.shape

    def to_sparse_coo(self):
        entries = SimpleNamespace(indices=lambda: np.nonzero(X), values=lambda: X[X != 0])
        return SimpleNamespace(coalesce=lambda: entries)


def test_features_come_from_the_graphs_own_file(tmp_path):
    thin, ends = sparse.csr_array(X), EDGES.to_numpy()
    parts = {part: getattr(thin, part) for part in ("data", "indices", "indptr", "shape")}
    for arrays in (
        {"node_features": X},
        {"x": X},
        {f"attr_{part}": array for part, array in parts.items()},
        {f"attr_matrix.{part}": array for part, array in parts.items()},
    ):
        np.savez(tmp_path / "graph.npz", edges=ends, **arrays)
        network = read(tmp_path / "graph.npz")
        assert_holds_x(network)
        assert sparse.issparse(network.node_features) == (len(arrays) > 1)
    for x in X, thin, SparseTensor():
        assert_holds_x(read(SimpleNamespace(edge_index=ends.T, x=x)))


def test_a_node_attribute_may_be_a_vector(tmp_path):
    graph = nx.from_pandas_edgelist(EDGES)
    nx.set_node_attributes(graph, dict(enumerate(X)), "x")
    assert_holds_x(read(graph))
    nx.set_node_attributes(graph, dict(enumerate(X.tolist())), "x")
    nx.write_gml(graph, tmp_path / "graph.gml")
    assert_holds_x(read(tmp_path / "graph.gml"))
    nx.set_node_attributes(graph, dict(enumerate(map(str, X.tolist()))), "x")
    nx.write_graphml(graph, tmp_path / "graph.graphml")
    assert_holds_x(read(tmp_path / "graph.graphml"))


def test_floats_in_the_order_of_the_nodes_are_not_copied():
    single = X.astype(np.float32)
    assert read(EDGES.to_numpy(), features=single).labeled()[0].features is single


def test_features_that_unpack_too_far_are_refused_only_when_they_are_needed(tmp_path):
    np.savez_compressed(tmp_path / "big.npz", edges=EDGES.to_numpy(), x=np.zeros((N, 10**6)))
    with pytest.raises(InputError, match="times its size"):
        read(tmp_path / "big.npz")
    assert read(tmp_path / "big.npz", attributes=[]).node_features is None


def test_one_table_may_hold_the_classes_and_the_attributes(write):
    rows = [f"{v},{a},{LABELS.get(v, '')},{b}" for v, (a, b) in enumerate(X)]
    path = write(" / ".join(["id,a,class,b", *rows, "99,1,,1"]), "people.csv")
    for given in {"labels": path}, {"labels": None, "nodes": path}, {"labels": path, "nodes": path}:
        network = read(**given)
        assert_holds_x(network)
        assert network.labels.set_axis(network.node_ids).dropna().to_dict() == LABELS
        assert 99 in network.node_ids


def test_the_option_chooses_columns_or_none():
    nodes = pd.DataFrame({"node": range(N), "a": X[:, 0], "b": X[:, 1], "c": list("abcdefghijkl")})
    assert list(columns(read(nodes=nodes))) == ["a", "b"]
    assert list(columns(read(nodes=nodes, features=X, attributes=["c"]))) == ["c", 0, 1]
    assert columns(read(nodes=nodes, features=X, attributes=[])).columns.empty
    with pytest.raises(InputError, match="no column 'd'"):
        read(nodes=nodes, attributes=["d"])
    with pytest.raises(InputError, match="the ids or the classes"):
        read(nodes=nodes, attributes=["node"])


def test_ids_splits_and_earlier_results_are_no_attributes():
    half = np.arange(N) < 6
    nodes = pd.DataFrame(
        {
            "node": range(N),
            "name": [f"n{v}" for v in range(N)],
            "customer_id": np.arange(N) ** 2,
            "serial": np.arange(N) + 500,
            "val_mask": half,
            "is_test": ~half,
            "part": np.where(half, "train", "test"),
            "label": "red",
            "probability": X[:, 0],
            "probability_red": X[:, 0],
            "status": np.where(half, "given", "estimated"),
            "checked_by": [LABELS.get(v) and "Ann" for v in range(N)],
            "test": X[:, 0],
            "probability_of_rain": X[:, 0],
            "day": pd.date_range("2020-01-01", periods=N),
            "x": X[:, 0],
            "y": X[:, 0],
        }
    )
    assert list(columns(read(nodes=nodes))) == ["test", "probability_of_rain", "day", "x", "y"]


@pytest.mark.parametrize(
    ("column", "values", "step", "is_kept"),
    [
        ("code", [5, 9], 1, False),
        ("code", [5, 9], 41, True),
        ("class_code", [5, 9], 41, False),
        ("sick", [5, 9], 41, False),
        ("outcome", ["healthy", "ailing"], 41, False),
        ("age_group", [5, 9, 9], 41, True),
    ],
)
def test_a_copy_of_the_classes_is_left_out_on_strong_evidence(column, values, step, is_kept):
    truth = pd.Series(np.resize(["healthy", "ailing"], 300), name="sick")
    nodes = pd.DataFrame({"node": range(300), column: np.resize(values, 300)})
    network = read(nx.path_graph(300), truth[:200:step], nodes)
    assert (column in network.node_attributes) == is_kept
    assert is_kept or column == "sick" or "repeating the classes" in network.notes[-1]


def test_a_copy_of_the_classes_is_used_if_it_is_named():
    club, labels = nx.karate_club_graph(), {0: "teacher", 33: "officer"}
    assert not read(club, labels).node_attributes
    assert list(read(club, labels, attributes=["club"]).node_attributes) == ["club"]
