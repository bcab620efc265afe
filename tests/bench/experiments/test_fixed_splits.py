"""A benchmark's own splits, from its files to the scores of a sweep."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from graphfill.bench.config.datasets import Dataset
from graphfill.bench.config.sweeps import NodeSweep
from graphfill.bench.experiments.node_sweep import sweep_nodes
from graphfill.bench.experiments.prepare import prepare_dataset
from graphfill.bench.experiments.prepared import load_prepared
from graphfill.errors import InputError

NODES = np.arange(20)
EDGES, CLASSES = np.column_stack([NODES, np.roll(NODES, 1)]), NODES % 2
ROLES = np.repeat(["train", "val", "test", ""], [6, 4, 4, 6])
ROLES = np.array([ROLES, np.roll(ROLES, 4)])
MASKS = {role: role == ROLES for role in ("train", "val", "test")}
PREPARED = Path("prepared.npz")
RIGHT_ON_THE_TEST_NODES = """
import numpy as np

def classify(labeled, rng):
    node = np.arange(20)
    is_tested = (node > labeled.seeds.max()) & (node <= labeled.seeds.max() + 4)
    return np.where(is_tested, node % 2, 1 - node % 2)
"""


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def prepared(**keys):
    prepare_dataset("ring", Dataset(task="nodes", **keys), 0, PREPARED)
    return load_prepared(PREPARED)


def from_arrays(**masks):
    np.savez("ring.npz", edges=EDGES, node_labels=CLASSES, **masks)
    return prepared(path="ring.npz")


def sets(data):
    return [[sorted(nodes) for nodes in kind] for kind in (data.seed_sets, data.test_sets)]


EXPECTED = [[[*range(10)], [*range(4, 14)]], [[*range(10, 14)], [*range(14, 18)]]]


def test_a_classifier_that_is_right_on_the_test_nodes_scores_one():
    from_arrays(**{f"{role}_masks": masks for role, masks in MASKS.items()})
    Path("oracle.py").write_text(RIGHT_ON_THE_TEST_NODES)
    methods = {"Mine": {"classifier": "oracle.py:classify"}}
    sweep = NodeSweep(fractions=0.5, trials=3, methods=methods)
    sweep_nodes("ring", sweep, 0, Path("out.csv"), PREPARED)
    table = pd.read_csv("out.csv")
    assert table["split"].tolist() == ["random"] * 3 + ["fixed"] * 2
    columns = ["accuracy", "balanced_accuracy", "macro_f1", "n_given", "n_scored"]
    assert table[columns][3:].to_numpy().tolist() == [[1, 1, 1, 10, 4]] * 2
    assert (table["accuracy"][:3] < 1).all()


def test_pygs_masks_have_a_column_for_each_split():
    data = from_arrays(**{f"{role}_mask": masks.T for role, masks in MASKS.items()})
    assert sets(data) == EXPECTED


def test_a_role_that_is_left_out_falls_to_the_other_nodes():
    assert sets(from_arrays(train_mask=NODES < 5)) == [[[*range(5)]], [[*range(5, 20)]]]
    assert sets(from_arrays(test_mask=NODES >= 5)) == [[[*range(5)]], [[*range(5, 20)]]]


def test_a_test_node_is_never_trained_on():
    with pytest.raises(InputError, match="tests 2 nodes that it also trains on"):
        from_arrays(train_mask=NODES < 5, test_mask=NODES > 2)


@pytest.mark.parametrize("key", ["labels", "nodes"])
@pytest.mark.parametrize(
    "columns",
    [
        {f"split_{number}": roles for number, roles in enumerate(ROLES)},
        {f"{role}_mask_{n}": masks[n] for role, masks in MASKS.items() for n in (1, 0)},
    ],
)
def test_a_table_gives_its_splits_and_all_its_labels(key, columns):
    pd.DataFrame(EDGES, columns=["source", "target"]).to_csv("edges.csv", index=False)
    table = pd.DataFrame({"node": NODES, "label": CLASSES, "size": NODES % 3 / 2, **columns})
    table[::-1].to_csv("nodes.csv", index=False)
    data = prepared(path="edges.csv", **{key: "nodes.csv"})
    ids = pd.unique(EDGES.ravel())
    found = [[sorted(ids[nodes]) for nodes in kind] for kind in sets(data)]
    assert (found, list(data.node_attributes)) == (EXPECTED, ["size"])
    assert data.classes.tolist() == CLASSES[ids].tolist()


def test_a_table_of_labels_keeps_those_outside_its_one_train_mask():
    np.savez("ring.npz", edges=EDGES)
    masks = {f"{role}_mask": masks[0] for role, masks in MASKS.items()}
    pd.DataFrame({"node": NODES, "label": CLASSES, **masks}).to_csv("roles.csv", index=False)
    data = prepared(path="ring.npz", labels="roles.csv")
    assert sets(data) == [kind[:1] for kind in EXPECTED]
    assert data.classes.tolist() == CLASSES.tolist()


def test_a_misspelt_role_is_refused():
    np.savez("ring.npz", edges=EDGES)
    Path("roles.csv").write_text("node,label,split\n0,a,train\n1,b,tset\n")
    with pytest.raises(InputError, match=r"line 3.*'tset' \(split\) is not train, val"):
        prepared(path="ring.npz", labels="roles.csv")
