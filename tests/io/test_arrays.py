"""Arrays, lists of pairs, and PyTorch Geometric's graphs."""

from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from network_files import rows

from graphfill import classify_nodes
from graphfill.errors import InputError
from graphfill.io.load import read_labeled_network, read_network

PAIRS = [(0, 1), (1, 2), (2, 3), (3, 4)]
EDGE_INDEX = np.array(PAIRS).T
PYG = {
    "edge_index": EDGE_INDEX,
    "x": np.arange(12.0).reshape(6, 2),
    "y": np.array([7, 7, 8, 8, 8, 7]),
    "train_mask": np.array([1, 0, 0, 0, 1, 0], bool),
}


class Tensor:
    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array

    def __iter__(self):
        return iter(self.array)


@pytest.mark.parametrize(
    "edges",
    [
        PAIRS,
        [list(pair) for pair in PAIRS],
        EDGE_INDEX,
        EDGE_INDEX.T,
        EDGE_INDEX.T.astype(float),
        EDGE_INDEX.tolist(),
        tuple(EDGE_INDEX),
        Tensor(EDGE_INDEX),
        {"edge_index": EDGE_INDEX},
        nx.path_graph(5).edges,
        nx.path_graph(5).edges(data=True),
        nx.to_numpy_array(nx.path_graph(5)),
    ],
)
def test_edges_come_in_any_shape(edges):
    assert rows(read_network(edges)) == PAIRS


def test_a_third_entry_is_the_flow():
    triples = [(10, 20, 1.5), (20, 30, None)]
    assert rows(read_network(triples)) == rows(read_network(np.array(triples, float))) == triples


@pytest.mark.parametrize(
    "edges", [np.array([[0, 1], [2, 3]]), [[0, 1, 2], [1, 2, 0]], 1 - np.eye(3, dtype=int)]
)
def test_a_shape_that_can_be_read_in_two_ways_is_refused(edges):
    with pytest.raises(InputError, match="may or may not be edges"):
        read_network(edges)


@pytest.mark.parametrize("edges", [["ab", "cd"], [1, 2], [], 5, {"a": "b"}, np.zeros((2, 2, 2))])
def test_what_holds_no_pairs_is_refused(edges):
    with pytest.raises(InputError):
        read_network(edges)


def test_arrays_may_be_saved_one_by_one(tmp_path):
    np.save(tmp_path / "edges.npy", EDGE_INDEX)
    np.save(tmp_path / "y.npy", PYG["y"][:5])
    network = read_labeled_network(tmp_path / "edges.npy", labels=tmp_path / "y.npy")
    assert list(network.labels) == [7, 7, 8, 8, 8]


def test_only_the_training_labels_of_a_pyg_graph_are_given(tmp_path):
    np.savez(tmp_path / "data.npz", **PYG)
    data = SimpleNamespace(**{name: Tensor(array) for name, array in PYG.items()})
    splits = PYG | {"train_mask": np.column_stack([PYG["train_mask"], ~PYG["train_mask"]])}
    for graph in data, PYG, splits, tmp_path / "data.npz":
        result = classify_nodes(graph, method="harmonic")
        assert list(result.table["status"] == "given") == list(PYG["train_mask"])
        assert "Harmonic ignores the nodes' attributes" in result.summary
        network = read_labeled_network(graph)
        assert np.array_equal(network.node_features, PYG["x"])
        assert (list(network.labels), list(network.seed_sets[0])) == (list(PYG["y"]), [0, 4])


def test_a_train_mask_also_holds_in_a_networkx_graph():
    graph = nx.path_graph(6)
    for name in "x", "y", "train_mask":
        nx.set_node_attributes(graph, dict(enumerate(PYG[name].tolist())), name)
    status = classify_nodes(graph, method="harmonic").table["status"]
    assert list(status == "given") == list(PYG["train_mask"])


def test_labels_may_be_a_tensor_or_a_masked_array():
    masked = np.ma.array(PYG["y"], mask=~PYG["train_mask"])
    assert read_labeled_network(PYG, labels=masked).labels.dropna().to_dict() == {0: 7, 4: 8}
    column = Tensor(PYG["y"][:, None])
    assert list(read_labeled_network(PYG, labels=column).labels) == list(PYG["y"])
