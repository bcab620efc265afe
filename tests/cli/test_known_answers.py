"""Inputs that break similar tools, from the file to the printed table, with default methods."""

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from user_files import LOOP, graphfill, write


@pytest.fixture
def impute(tmp_path):
    return lambda rows, *options: graphfill("impute", write(tmp_path / "e.csv", rows), *options)


@pytest.fixture
def classify(tmp_path):
    def run(edges, labels):
        edges = write(tmp_path / "edges.csv", edges, "source,target")
        return graphfill("classify", edges, write(tmp_path / "labels.csv", labels, "node,label"))

    return run


CHAIN = " / ".join(f"n{i},n{i + 1},{'' if i else 100}" for i in range(100))
FLOWS = {
    "flow leaves at dead ends": ("s,j,100 / j,a,30 / j,b,", [100, 30, 70], 1),
    "parallel dead ends share": ("s,j,100 / j,a,30 / j,b, / j,b,", [100, 30, 35, 35], 1),
    "a chain does not leak": (CHAIN, [100] * 100, 1),
    "conservation fixes the value": (LOOP, [10, 7, 3, 7, 3], 0.2),
    "a reversed row is negative": (LOOP.replace("b,d", "d,b"), [10, 7, -3, 7, 3], 0.2),
    "zero is a measurement": (LOOP.replace("7", "0"), [10, 0, 10, 0, 10], 0.2),
    "parallel pipes stay apart": ("a,b,3 / a,b,2 / b,c, / c,a,", [3, 2, 5, 5], 0.2),
    "no reading bears on it": ("a,b,4 / b,c, / c,a, / x,y,", [4, 4, 4, np.nan], 0.2),
}


@pytest.mark.parametrize("unit", [1, 1e9, 1e-9])
@pytest.mark.parametrize("case", FLOWS)
def test_flows_have_their_known_values_in_any_unit(impute, case, unit):
    rows, expected, tolerance = FLOWS[case]
    cells = [row.split(",") for row in rows.split(" / ")]
    table = impute(" / ".join(f"{s},{t},{f and float(f) * unit}" for s, t, f in cells)).table
    assert_allclose(table["flow"] / unit, expected, atol=tolerance)
    assert table[["source", "target"]].to_numpy().tolist() == [row[:2] for row in cells]
    assert table["status"].tolist() == [
        "given" if row[2] else "unknown" if np.isnan(value) else "estimated"
        for row, value in zip(cells, expected, strict=True)
    ]


def test_flowssl_makes_a_dead_end_conserve_flow(impute):
    table = impute("s,j,100 / j,a,30 / j,b,", "--method", "flowssl").table
    assert table["flow"][2] == pytest.approx(70 / 2.01)


def test_an_unknown_flow_is_an_empty_cell(impute):
    assert impute("a,b,4 / b,c, / c,a, / x,y,").out.endswith("\nx,y,,,,unknown\n")


def test_ids_are_text(impute):
    table = impute("007,7,5 / 7,NA, / NA,007,").table
    assert table["source"].tolist() == ["007", "7", "NA"]
    assert_allclose(table["flow"], 5, atol=0.2)


def test_budgets_past_the_cycle_rank_are_served_up_to_the_candidates(tmp_path):
    path = write(tmp_path / "e.csv", "a,b / b,c / c,a / c,d / d,a", "source,target")
    two, four, six = (graphfill("sensors", path, "--method=rrqr", "--budget", n) for n in (2, 4, 6))
    rest = nx.Graph(["ab", "bc", "ca", "cd", "da"])
    rest.remove_edges_from(two.table[["source", "target"]].to_numpy())
    assert nx.is_tree(rest)
    assert four.table["row"].nunique() == 4
    assert "5 candidate" in six.error


@pytest.mark.parametrize("word", ["lots", "inf"])
def test_a_flow_that_is_no_number_is_refused_with_its_line(impute, word):
    error = impute(f"a,b,12 / b,c,{word} / c,a,").error
    assert all(part in error for part in ("e.csv", "line 3", word))


def test_nothing_to_impute_from_is_refused(impute, tmp_path):
    assert "nothing to impute from" in impute("a,b, / b,c,").error
    (tmp_path / "blank.csv").touch()
    assert "empty" in graphfill("impute", tmp_path / "blank.csv").error


def test_two_readings_for_one_edge_are_refused_with_both_lines(impute, tmp_path):
    readings = write(tmp_path / "r.csv", "a,b,1 / b,c,2 / a,b,3")
    assert "lines 2 and 4" in impute("a,b, / b,c,", "--readings", readings).error


def test_a_component_without_a_label_is_unknown_and_counted(classify):
    outcome = classify("a,b / b,c / c,d / x,y", "a,red / d,blue")
    table = outcome.table.set_index("node")
    assert table.index[table["status"] == "unknown"].tolist() == ["x", "y"]
    assert table.loc[["x", "y"], ["label", "probability"]].isna().all(axis=None)
    assert "2 nodes with no path to a labeled node" in outcome.err


def test_no_label_value_is_magic(classify):
    table = classify("a,b / b,c / c,d", "a,-1 / b, / c,0 / d,pump house").table
    given = table[table["status"] == "given"]
    assert given[["node", "label"]].to_numpy().tolist() == [
        ["a", "-1"],
        ["c", "0"],
        ["d", "pump house"],
    ]


def test_a_label_for_an_absent_node_comes_back_with_a_note(classify):
    outcome = classify("a,b / b,c", "a,red / z,blue")
    assert outcome.table.iloc[-1].tolist() == ["z", "blue", 1, "given"]
    assert "'z'" in outcome.err


def test_labels_that_match_no_node_are_refused_with_an_id_from_each_file(classify):
    error = classify("a,b / b,c", "y,red / z,blue").error
    assert "'a'" in error
    assert "'y'" in error


def test_two_labels_for_one_node_are_refused_with_both_lines(classify):
    assert "lines 2 and 3" in classify("a,b", "a,red / a,blue").error


def test_repeated_and_reversed_edges_count_once_in_every_format(classify, tmp_path):
    repeated = classify("1,2 / 1,2 / 2,1 / 2,3", "1,red / 3,blue")
    assert "2 edges" in repeated.err
    assert repeated.out == classify("1,2 / 2,3", "1,red / 3,blue").out
    nodes = "".join(f"node [ id {node} ]\n" for node in "123")
    edges = "".join(f"edge [ source {s} target {t} ]\n" for s, t in ["12", "12", "21", "23"])
    (tmp_path / "g.gml").write_text(f"graph [\n{nodes}{edges}]\n")
    assert graphfill("classify", tmp_path / "g.gml", tmp_path / "labels.csv").out == repeated.out
