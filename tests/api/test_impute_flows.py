import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from user_files import EXAMPLES, LOOP, frame

from graphfill import impute_flows

METHODS = ["auto", "flowssl", "LineGraph", "ZEROFILL"]
TWINS = "a,b,10 / b,a,2 / b,c, / c,b,1 / c,a, / a,c,"


@pytest.mark.parametrize("method", METHODS)
def test_the_table_keeps_the_inputs_rows_readings_and_columns(method):
    edges = frame(LOOP).assign(flow=[0.1 + 0.2, 1 / 7, None, None, None], road=list("vwxyz"))
    edges.index = [9, 9, 7, 6, 5]
    before = edges.copy()
    table = impute_flows(edges, method).table
    pd.testing.assert_frame_equal(edges, before)
    assert list(table) == ["source", "target", "flow", "low", "high", "status", "road"]
    assert table.index.equals(pd.RangeIndex(5))
    assert table["flow"][:2].tolist() == [0.1 + 0.2, 1 / 7]
    assert table["road"].tolist() == list("vwxyz")
    if method == "auto":
        assert table["flow"].between(table["low"], table["high"]).all()
    else:
        assert table[["low", "high"]].isna().all(axis=None)


def test_columns_named_like_ours_are_kept_under_another_name():
    result = impute_flows(frame(LOOP).assign(status="open", input_status="old", low=1))
    assert result.table.iloc[0, 5:].to_dict() == {
        "status": "given",
        "input_input_status": "open",
        "input_status": "old",
        "input_low": 1,
    }
    assert "'low' comes back as 'input_low'" in result.summary


def test_graphs_matrices_and_tables_give_the_same_flows():
    graph = nx.DiGraph([(0, 1, {"flow": 4.0}), (1, 2), (2, 0)])
    matrix = sparse.csr_array(([4.0, np.nan, np.nan], ([0, 1, 2], [1, 2, 0])))
    for edges in graph, matrix, frame("0,1,4 / 1,2, / 2,0,"):
        table = impute_flows(edges).table
        assert table["source"].tolist() == [0, 1, 2]
        assert_allclose(table["flow"], 4, atol=0.2)


def test_readings_join_by_id_or_by_end_nodes():
    edges = frame(LOOP).drop(columns="flow").assign(id=list("vwxyz"))
    for readings in {"v": 10, "w": 7}, {("a", "b"): 10, ("c", "b"): -7}:
        flow = impute_flows(edges, readings=readings).table["flow"]
        assert_allclose(flow, [10, 7, 3, 7, 3], atol=0.2)


def test_each_period_is_imputed_and_an_empty_one_is_unknown():
    edges = frame("a,b,4,, / b,c,,9, / c,a,,,", "source,target,am,pm,night")
    table = impute_flows(edges, period_columns=("am", "pm", "night")).table
    assert table["period"].tolist() == ["am"] * 3 + ["pm"] * 3 + ["night"] * 3
    assert_allclose(table["flow"], [4] * 3 + [9] * 3 + [np.nan] * 3, atol=0.2)
    assert table.index[table["status"] == "given"].tolist() == [0, 4]


def test_a_water_models_demands_follow_the_time_of_the_readings():
    readings = pd.DataFrame({"pipe": ["P1"], "03:00": [40.0], "07:00": [80.0]})
    result = impute_flows(EXAMPLES / "town.inp", readings=readings)
    night, morning = result.table.query("target == 'Tower'")["flow"]
    # The town draws 31 L/s at night and 99 in the morning, and the tank makes up the difference.
    assert morning < 0 < night
    assert "LPS" in result.summary


@pytest.mark.parametrize("method", METHODS)
def test_a_closed_pipe_carries_no_flow(closed_pipe_model, method):
    table = impute_flows(closed_pipe_model, method, readings={"main": 5}).table.set_index("id")
    assert table["flow"]["shut"] == 0


def test_twins_without_negative_readings_are_one_way_links():
    result = impute_flows(frame(TWINS))
    assert "opposite twin" in result.summary
    assert (result.table[["flow", "low"]] >= 0).all(axis=None)


@pytest.mark.parametrize(
    ("rows", "nonnegative"), [(TWINS, False), (TWINS.replace("2", "-2"), None), (LOOP, None)]
)
def test_other_flows_are_signed(rows, nonnegative):
    assert "a negative one back" in impute_flows(frame(rows), nonnegative=nonnegative).summary


def test_a_negative_reading_on_a_one_way_link_is_refused():
    with pytest.raises(ValueError, match="negative reading"):
        impute_flows(frame("a,b,-1 / b,c,"), nonnegative=True)


def test_a_two_way_count_is_shared_as_conservation_suggests():
    edges = frame("a,b,1000 / b,a, / b,c,200 / c,a,200")
    table = impute_flows(edges, two_way=True).table
    assert table["flow"][:2].sum() == pytest.approx(1000)
    assert table["flow"][0] == pytest.approx(600, abs=20)
    assert table["status"].tolist() == ["estimated", "estimated", "given", "given"]


def test_one_direction_of_a_two_way_count_does_not_vouch_for_the_other():
    roads = pd.read_csv(EXAMPLES / "roads.csv").query("source < target")[::2]
    noise = np.random.default_rng(0).lognormal(5, 1.5, len(roads))
    counts = dict(zip(roads["id"], noise, strict=True))
    result = impute_flows(EXAMPLES / "roads.csv", readings=counts, two_way=True)
    assert result.cross_validated_error > 0.6


def test_netting_merges_a_roads_two_directions():
    table = impute_flows(frame("a,b,10 / b,a,4 / b,c, / a,c,"), net=True).table
    assert table[["source", "target"]].sum(axis="columns").tolist() == ["ab", "ac", "bc"]
    assert_allclose(table["flow"], [6, -6, 6], atol=0.2)


def test_a_known_demand_is_taken_off_the_flow():
    demands = pd.DataFrame({"node": ["j"], "demand": [30]})
    assert impute_flows(frame("s,j,100 / j,b,"), nodes=demands).table["flow"][1] == pytest.approx(
        70, abs=1
    )


def test_a_boundary_node_takes_up_the_imbalance():
    edges = frame("s,a,100 / a,b, / b,t,60")
    assert impute_flows(edges, boundary=["a"]).table["flow"][1] == pytest.approx(60, abs=1)
    assert impute_flows(edges, boundary="b").table["flow"][1] == pytest.approx(100, abs=1)


def test_estimates_stay_within_capacities():
    table = impute_flows(frame("s,j,100 / j,a, / j,b,").assign(capacity=[200, 20, 200])).table
    assert table["flow"][1] <= table["high"][1] == pytest.approx(20, abs=0.01)


def test_the_more_exact_of_two_readings_counts_for_more():
    edges = frame("s,a,100 / a,b, / b,t,80").assign(error=[1, None, 20])
    table = impute_flows(edges).table
    assert table["flow"].tolist() == [100, pytest.approx(100, abs=3), 80]


def test_a_dead_meter_is_pointed_out():
    counts = pd.read_csv(EXAMPLES / "counts.csv").set_index("id")["count"]
    full = impute_flows(EXAMPLES / "roads.csv", readings=counts).table.set_index("id")["flow"]
    dead = full.filter(items=["L40"])
    result = impute_flows(EXAMPLES / "roads.csv", readings=full.mask(full.index == "L40", 0))
    del result.table["id"]
    assert result.suspects["id"].iloc[0] == "L40"
    assert result.suspects["expected"].iloc[0] == pytest.approx(dead.item(), rel=0.2)
    assert "L40" in result.summary
    assert f"{result.cross_validated_error:.0%}" in result.summary


def test_a_published_method_says_what_it_ignores():
    summary = impute_flows(frame(LOOP).assign(capacity=50), "linegraph", ["a"], True).summary
    assert "LineGraph ignores boundary nodes, capacities and that flows are nonnegative" in summary


def test_capacities_per_hour_do_not_cut_counts_per_day_short():
    roads = pd.DataFrame({"source": list("abc"), "target": list("bcd"), "capacity": 1800})
    result = impute_flows(roads.assign(flow=[20_000, None, 20_000]))
    assert result.table["flow"][1] == pytest.approx(20_000, rel=0.01)
