"""What is known of the nodes, from a dataset's files to the methods of a comparison."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from graphfill.bench.config.comparisons import Comparison
from graphfill.bench.config.datasets import Dataset
from graphfill.bench.experiments.comparisons import compare_methods
from graphfill.bench.experiments.node_baselines import gradient_boosting, logistic_regression
from graphfill.bench.experiments.prepare import prepare_dataset
from graphfill.bench.experiments.prepared import load_prepared
from graphfill.bench.experiments.sampling import draw_by_count
from graphfill.bench.experiments.tables import read_table
from graphfill.graph import Graph
from graphfill.problems import UNKNOWN, NodeProblem

NODES = np.arange(300)
RING = Graph(300, NODES, np.roll(NODES, 1))
SIZE = np.random.default_rng(0).normal(size=300)
# Only its neighbours' sizes tell a node's class.
CLASSES = (np.roll(SIZE, 1) + np.roll(SIZE, -1) > 0).astype(int)
WORDS = sparse.random_array((300, 500), density=0.01, rng=0, format="csr")
PREPARED = Path("prepared.npz")
PEEKING = """
import numpy as np
from graphfill.estimates import ClassEstimate

def count(labeled, rng, times=1):
    seen = len(labeled.attributes) + (labeled.features is not None) + labeled.directed
    return ClassEstimate(np.zeros(300, int), cross_validated_accuracy=seen * times)
"""
CHOOSING = f"""
import numpy as np

def last(problem, rng):
    return np.flatnonzero(problem.candidates)[-problem.budget:]

def wrong_on_the_last(labeled, rng):
    return np.array({(1 - CLASSES).tolist()}) ^ (np.arange(300) >= 270)
"""


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savez("ring.npz", edges=np.column_stack([RING.tail, RING.head]), node_labels=CLASSES)
    pd.DataFrame({"node": NODES, "size": SIZE, "age": SIZE**2}).to_csv("nodes.csv", index=False)
    sparse.save_npz("words.npz", WORDS)
    dataset = Dataset(
        task="nodes",
        path="ring.npz",
        nodes="nodes.csv",
        features="words.npz",
        attributes="size",
        class_shares={0: 0.3},
        class_order=["1", "0"],
    )
    prepare_dataset("ring", dataset, 0, PREPARED)
    return load_prepared(PREPARED)


def test_a_prepared_dataset_keeps_all_that_is_known_of_its_nodes(data):
    labeled = data.truth.labeled(data.classes)
    assert list(labeled.attributes) == ["size"]
    np.testing.assert_allclose(labeled.attributes["size"], SIZE)
    assert sparse.issparse(labeled.features)
    assert (labeled.features != WORDS).nnz == 0
    assert labeled.directed
    assert labeled.class_shares == pytest.approx([0.7, 0.3])


def test_a_method_gets_all_of_it_unless_that_is_withheld(data):
    Path("peeking.py").write_text(PEEKING)
    mine = {"classifier": "peeking.py:count"}
    methods = {
        "All": mine | {"vary": {"times": [1, 10]}},
        "Plain": mine | {"without": "attributes"},
    }
    split = {"per_class": 20, "count": 50, "test": 100}
    comparison = Comparison(datasets=["ring"], splits={"few": split}, methods=methods)
    compare_methods("ring", comparison, 0, Path("out.csv"), PREPARED)
    table = read_table(Path("out.csv")).set_index("method")
    assert table["stated_accuracy"].to_dict() == {
        "All, times=1": 3,
        "All, times=10": 30,
        "Plain": 1,
    }
    assert table[["n_given", "n_scored"]].drop_duplicates().to_numpy().tolist() == [[90, 100]]


def test_a_class_gives_its_count_of_labels_or_all_that_it_has():
    classes = np.repeat([0, 1, 2, UNKNOWN], [50, 30, 3, 9])
    labels = draw_by_count(classes, 5, 0, np.random.default_rng(0))
    assert np.bincount(labels[labels != UNKNOWN]).tolist() == [5, 5, 3]


@pytest.mark.parametrize("baseline", [logistic_regression, gradient_boosting])
def test_a_baseline_learns_from_the_neighbours_and_bears_a_class_without_labels(baseline):
    labels = np.where(NODES < 150, 2 * CLASSES, UNKNOWN)
    estimate = baseline(NodeProblem(RING, labels, 3, {"size": SIZE}), np.random.default_rng(0))
    assert np.mean(estimate.classes[150:] == 2 * CLASSES[150:]) > 0.9
    assert estimate.probabilities[:, [0, 2]].sum(axis=1) == pytest.approx(1)


def test_a_budget_adds_labels_at_the_chosen_nodes_which_are_then_not_scored(data):
    Path("own.py").write_text(CHOOSING)
    last = {"classifier": "own.py:wrong_on_the_last", "budget": 30}
    methods = {"Last": last | {"chooser": "own.py:last"}, "Auto": last | {"chooser": "auto"}}
    comparison = Comparison(datasets=["ring"], splits={"few": {"count": 5}}, methods=methods)
    compare_methods("ring", comparison, 0, Path("out.csv"), PREPARED)
    table = read_table(Path("out.csv")).set_index("method")
    assert table[["n_given", "n_scored"]].to_numpy().tolist() == [[35, 265]] * 2
    assert table["accuracy"]["Last"] == 1 > table["accuracy"]["Auto"]
