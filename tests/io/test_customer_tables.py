"""Node tables as a business exports them: ids anywhere, postcodes, money and defaults."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from graphfill import classify_nodes, select_nodes
from graphfill.errors import InputError
from graphfill.io.load import read_labeled_network, read_network
from graphfill.io.options import ReadOptions

N = 200
NODE = np.arange(N)
EDGES = pd.DataFrame({"source": NODE[:-1], "target": NODE[1:]})
TRUTH = pd.Series(np.where(NODE % 2, "churn", "stay"))
IS_GIVEN = NODE % 5 == 0
CUSTOMERS = pd.DataFrame({"plan": np.resize(list("abc"), N), "spend": NODE + 0.5})


def read(nodes=None, labels=TRUTH[IS_GIVEN], features=None, **options):
    return read_labeled_network(
        EDGES, ReadOptions(**options), labels=labels, nodes=nodes, features=features
    )


def shuffled(frame):
    return frame.sample(frac=1, random_state=0).reset_index(drop=True)


def attribute(cells, name="column", **options):
    nodes = pd.DataFrame({"node": NODE, name: np.resize(cells, N)})
    return read(nodes, **options).node_attributes[name][: len(cells)]


@pytest.mark.parametrize("key", ["customer_id", "customer"])
@pytest.mark.parametrize("place", [1, 2])
def test_ids_are_found_in_any_column(key, place, tmp_path):
    frame = CUSTOMERS.copy()
    frame.insert(place, key, NODE)
    frame = shuffled(frame)
    frame.to_csv(tmp_path / "nodes.csv", index=False)
    for table in frame, tmp_path / "nodes.csv":
        for network in read(table), read(features=table):
            assert_array_equal(network.node_attributes["spend"], NODE + 0.5)
            assert f"the node ids are the column {key!r}" in " ".join(network.notes)
    assert_array_equal(
        read(frame[:120]).node_attributes["spend"][frame[key][:120]], frame["spend"][:120]
    )
    labeled = frame.assign(label=TRUTH[frame[key]].to_numpy())[:50]
    labels = read(labels=labeled).labels.dropna()
    assert labels.to_dict() == TRUTH[frame[key][:50]].to_dict()
    demands = frame.rename(columns={"spend": "demand"})
    assert_array_equal(read_network(EDGES, nodes=demands).problem.supply, -NODE - 0.5)


def test_a_column_of_nodes_that_names_none_is_refused():
    frame = shuffled(CUSTOMERS.assign(node=[f"C{node}" for node in NODE]))
    for given in {"nodes": frame}, {"features": frame}, {"labels": frame.assign(label="stay")}:
        with pytest.raises(InputError, match="has ids such as 'C"):
            read(**given)
    with pytest.raises(InputError, match="has ids such as 'C"):
        read_network(EDGES, nodes=frame.assign(demand=1.0)[["demand", "node"]])


def test_rows_without_ids_go_by_position_and_a_note_says_so():
    frame = CUSTOMERS.assign(rank=np.random.default_rng(0).permutation(N) + 1, row_id=NODE + 1)
    for network in read(frame), read(features=frame):
        assert_array_equal(network.node_attributes["spend"], NODE + 0.5)
        assert "matched by position" in " ".join(network.notes)


@pytest.mark.parametrize(("value", "default"), [(NODE + 9.5, 0), (True, False), ("left", "active")])
def test_a_column_that_was_set_only_on_labeling_is_left_out(value, default):
    nodes = CUSTOMERS.assign(late=np.where(IS_GIVEN & (TRUTH == "churn"), value, default))
    network = read(nodes)
    assert list(network.node_attributes) == ["plan", "spend"]
    assert "but labeled ones: 'late'" in " ".join(network.notes)
    assert list(read(nodes, attributes=["late"]).node_attributes) == ["late"]


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_rare_features_stay_and_one_that_was_set_on_labeling_goes(stored):
    words = (np.random.default_rng(0).random((N, 5000)) < 0.01).astype(float)
    assert (words[~IS_GIVEN].sum(axis=0) == 0).sum() > 500
    words[:, 7] = IS_GIVEN & (TRUTH == "churn")
    network = read(features=stored(words))
    assert "but labeled ones: 'feature 7'." in " ".join(network.notes)
    kept = sparse.csr_array(network.node_features).toarray()
    assert_array_equal(kept, words * (np.arange(5000) != 7))


def test_one_unlabeled_node_makes_no_default():
    truth = pd.Series(np.resize(["a", "b"], 4999))
    features = np.random.default_rng(0).normal(size=(5000, 1))
    network = read_labeled_network(nx.path_graph(5000), labels=truth, features=features)
    assert_array_equal(network.node_features, features)


@pytest.mark.parametrize(
    ("name", "cells", "options"),
    [
        ("area", ["90210", "02134", "10001"], {}),
        ("zip", [90210, 2134, 10001], {}),
        ("Postcode", [90210.0, 2134.0, 10001.0], {}),
        ("branch_code", ["9", "2", "1"], {}),
        ("area", [90210, 2134, 10001], {"categories": "area"}),
    ],
)
def test_codes_are_categories(name, cells, options):
    codes = attribute(cells, name, **options)
    assert codes.dtype.kind == "i"
    assert sorted(codes) == [0, 1, 2]


def test_quantities_stay_quantities():
    assert_array_equal(attribute([120, 4, 77], "lines_of_code"), [120, 4, 77])
    assert_array_equal(attribute(["09", "10", "23"], "hour"), [9, 10, 23])
    with pytest.raises(InputError, match=r"no column 'zap', which the option categories"):
        attribute([1, 2], categories=["zap"])


def test_a_column_of_the_edges_may_be_declared_a_category():
    edges = EDGES[:3].assign(flow=1.0, district=[30, 10, 30])
    problem = read_network(edges, ReadOptions(categories=["district"])).problem
    assert problem.attributes["district"].tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["$1,234", "$987", "n/a"], [1234, 987, np.nan]),
        (["$1,234.50", "-$3.00", "($12.25)", "$ -", "0"], [1234.5, -3, -12.25, 0, 0]),
        (["12.50 €", "1300.00\u00a0€"], [12.5, 1300]),
        (["1.234,50 €", "−12,50 €"], [1234.5, -12.5]),
        (["1.234 €", "987 €"], [1234, 987]),
        (["USD 12.50", "USD 1,000.00"], [12.5, 1000]),
        (["15%", "7.5 %"], [15, 7.5]),
        (["80 m²", "102.5 m²"], [80, 102.5]),
        (["1 year", "12 years"], [1, 12]),
    ],
)
def test_amounts_with_one_unit_are_numbers(cells, values):
    assert_array_equal(attribute(cells), values)


@pytest.mark.parametrize("cells", [["$5", "7 €"], ["Q1", "Q2"], ["4th", "5th"], ["5 kg", "300 g"]])
def test_other_words_with_digits_are_categories(cells):
    assert attribute(cells).dtype.kind == "i"


def test_a_named_column_of_free_text_gets_a_note():
    nodes = CUSTOMERS.assign(remark=[f"call {node} back" for node in NODE], blank=np.nan)
    notes = " ".join(read(nodes, attributes=["remark", "blank"]).notes)
    assert "nothing can be learned from 'remark'" in notes
    assert "'blank', which is empty" in notes


@pytest.mark.parametrize("full", ["age_group", "category", "age"])
def test_the_column_with_blanks_holds_the_classes(full):
    frame = CUSTOMERS.assign(node=NODE, fraud=TRUTH.where(IS_GIVEN), **{full: NODE % 3})
    frame.loc[::7, ["spend", "plan"]] = np.nan
    network = read(labels=frame)
    assert network.labels.dropna().to_dict() == TRUTH[IS_GIVEN].to_dict()
    assert full in network.node_attributes
    with pytest.raises(InputError, match=r"'fraud' and 'vip'.*label_column"):
        read(labels=frame.assign(vip=frame["fraud"]))
    if full != "age":
        assert read(frame, None).label_name == "fraud"
        assert read(labels=frame.dropna(subset="fraud")).label_name == full
        assert read_labeled_network(EDGES, labels=frame, as_benchmark=True).label_name == full


def test_repeats_are_the_weights_where_no_column_is():
    rows = pd.DataFrame([("m", "a")] * 5 + [("m", "b"), ("m", "c")], columns=["source", "target"])
    labels = {"a": "often", "b": "once", "c": "once"}
    for weighted, expected in (True, "often"), (False, "once"):
        assert (
            classify_nodes(rows, labels, "harmonic", weighted=weighted).table.label[0] == expected
        )
    with pytest.raises(InputError, match="weight_column"):
        classify_nodes(rows.drop_duplicates().assign(paid=2), labels, weighted=True)


def test_results_have_the_columns_of_the_node_table(tmp_path):
    nodes = shuffled(CUSTOMERS.assign(node=NODE, visits=NODE % 7, status="gold")[1:])
    result = classify_nodes(EDGES, TRUTH[IS_GIVEN], "harmonic", nodes=nodes)
    table = result.table
    assert list(table)[4:] == ["plan", "spend", "visits", "input_status"]
    assert table["visits"].tolist() == [pd.NA, *NODE[1:] % 7]
    for suffix in "csv", "parquet", "xlsx":
        result.save(tmp_path / f"classes.{suffix}")
    assert_array_equal(pd.read_csv(tmp_path / "classes.csv")["spend"][1:], NODE[1:] + 0.5)
    chosen = select_nodes(EDGES, TRUTH[IS_GIVEN], 5, "random", nodes=nodes).table
    assert_array_equal(chosen["spend"], chosen["node"] + 0.5)


def test_a_row_of_group_names_may_stand_above_the_header(tmp_path):
    rows = shuffled(CUSTOMERS.assign(customer_id=NODE)).to_csv(index=False)
    (tmp_path / "nodes.csv").write_text(f"Contract,,Keys\n{rows}")
    assert_array_equal(read(tmp_path / "nodes.csv").node_attributes["spend"], NODE + 0.5)
