"""Counts as engineers have them, through the public function and with default settings."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from user_files import EXAMPLES

from graphfill import FlowPriors, impute_flows, select_sensors
from graphfill.io.load import read_network
from graphfill.io.options import ReadOptions

ROADS, COUNTS = EXAMPLES / "roads.csv", pd.read_csv(EXAMPLES / "counts.csv")


def table(rows):
    return pd.read_csv(io.StringIO(rows.replace(" / ", "\n")))


@pytest.mark.parametrize("two_way", [False, True])
@pytest.mark.parametrize("middle", ["C,B", "B,C"])
@pytest.mark.parametrize("last", ["C,D", "D,C"])
def test_daily_traffic_on_centrelines_is_a_total_however_they_are_drawn(two_way, middle, last):
    streets = table(f"from,to,aadt / A,B,10000 / {middle}, / {last},10000")
    result = impute_flows(streets, two_way=two_way)
    assert result.table["flow"][1] == pytest.approx(10000)
    assert "total of both directions" in result.summary


def test_totals_at_a_junction_do_not_depend_on_the_drawing():
    one, other = (
        impute_flows(table(f"from,to,aadt / A,B,10000 / {side},4000 / {unread},")).table
        for side, unread in (("B,C", "B,D"), ("C,B", "D,B"))
    )
    assert_allclose(one[["flow", "low", "high"]], other[["flow", "low", "high"]])
    assert 3000 < one["flow"][2] < 14000


def test_one_way_and_two_way_rows_mix():
    streets = table(
        "from,to,count,oneway / A,B,9000,no / C,B,,no / C,D,9000,no / D,E,4000,yes / E,F,,yes"
    )
    assert_allclose(impute_flows(streets).table["flow"][[1, 4]], [9000, 4000])


@pytest.mark.parametrize(
    ("column", "along", "against"),
    [("direction", 1, -1), ("oneway", "yes", -1), ("Dir", "FT", "TF")],
)
def test_a_link_drawn_against_its_traffic_keeps_its_ends_and_a_positive_count(
    column, along, against
):
    streets = table(f"from,to,flow,{column} / A,B,,{along} / C,B,500,{against} / C,D,,{along}")
    result = impute_flows(streets).table
    assert_allclose(result["flow"], 500)
    assert result["source"].tolist() == ["A", "C", "C"]


@pytest.mark.parametrize(("name", "least"), [("count", 0), ("vehicles", 0), ("flow", -30)])
def test_the_column_s_name_tells_counts_from_signed_flows(name, least):
    result = impute_flows(table(f"from,to,{name} / s,j,100 / j,a,130 / j,b,"), flow_column=name)
    assert result.table["flow"][2] == pytest.approx(least, abs=0.1) or result.table["low"][2] == 0
    assert (result.table["low"].min() >= 0) == (least == 0)


def test_many_positive_readings_without_a_twin_are_counts():
    rng = np.random.default_rng(0)
    parent = [rng.integers(node) for node in range(1, 80)]
    flow = np.where(rng.random(79) < 0.5, rng.lognormal(5, 1, 79), np.nan)
    result = impute_flows(pd.DataFrame({"source": parent, "target": range(1, 80), "flow": flow}))
    assert result.table["low"].min() >= 0
    assert "readings is negative" in result.summary


def test_a_single_count_of_zero_leaves_the_rest_unknown():
    result = impute_flows(ROADS, readings={"L2": 0})
    assert result.table["status"].value_counts().to_dict() == {"unknown": 111, "given": 1}
    assert "readings of 0 alone" in result.summary


@pytest.mark.parametrize("typo", [lambda count: 10 * count, lambda count: 99999])
@pytest.mark.parametrize("place", [1, 2, 3, 4])
def test_a_typo_among_the_counts_is_named_kept_and_harmless(typo, place):
    clean, counts = impute_flows(ROADS, readings=COUNTS), COUNTS.copy()
    row = counts["count"].nlargest(place).index[-1]
    counts.loc[row, "count"] = typo(counts.loc[row, "count"])
    result = impute_flows(ROADS, readings=counts)
    assert clean.suspects.empty
    assert result.suspects[["id", "flow"]].to_numpy().tolist() == [counts.loc[row].tolist()]
    estimated = result.table["status"] == "estimated"
    totals = [each.table["flow"][estimated].sum() for each in (result, clean)]
    assert totals[0] == pytest.approx(totals[1], rel=0.1)


def test_a_meter_with_its_sign_flipped_is_named():
    town = read_network(EXAMPLES / "town.inp", readings=EXAMPLES / "meters.xlsx")
    readings = town.problem.readings[town.problem.readings.period == town.periods.index("07:00")]
    flows = dict(zip(town.edge_ids[readings.edge], readings.value, strict=True))
    busiest = max(flows, key=flows.get)
    result = impute_flows(
        EXAMPLES / "town.inp", readings=flows | {busiest: -flows[busiest]}, hour=7
    )
    assert result.suspects["id"].tolist() == [busiest]


def test_an_estimate_above_its_capacity_stands_and_is_named():
    result = impute_flows(table("id,from,to,flow,capacity / in,s,j,150,200 / out,j,a,,100"))
    assert result.table["flow"][1] == pytest.approx(150)
    assert "exceed the capacity of the edge 'out'" in result.summary


def test_attributes_leave_out_ids_readings_and_results():
    streets = table(
        "id,from,to,AAWDT,lanes,Type,low,high,status,osmid,station,model"
        " / a,A,B,10,1,Main,1,2,given,7,x,9 / b,B,C,,2,main ,1,2,given,8,,11"
        " / c,C,D,5,,side,1,2,given,9,x,4"
    )
    options = {"flow_column": "AAWDT", "site_column": "station", "prior_column": "model"}
    problem = read_network(streets, ReadOptions(**options)).problem
    assert list(problem.attributes) == ["lanes", "Type"]
    assert_allclose(problem.attributes["lanes"], [1, 2, np.nan])
    assert problem.attributes["Type"].tolist() == [0, 0, 1]
    assert problem.prior.tolist() == [9, 11, 4]
    assert np.unique(problem.readings.site).size == 1
    assert not read_network(streets, ReadOptions(**options, attributes=[])).problem.attributes


def test_a_prior_and_sites_may_stand_beside_the_readings():
    counts = COUNTS.assign(model=COUNTS["count"] + 1, station=COUNTS.index // 5)
    options = ReadOptions(prior_column="model", site_column="station")
    problem = read_network(ROADS, options, readings=counts).problem
    assert_allclose(problem.prior[problem.readings.edge], problem.readings.value + 1)
    assert np.unique(problem.readings.site).size == 9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"attributes": ["lanes"]}, "no column 'lanes'"),
        ({"attributes": ["id"]}, "holds ids or flows"),
        ({"prior_column": "model"}, "No table has a column 'model'"),
        ({"site_column": "station"}, "No table has a column 'station'"),
        ({"priors": {"gross_shar": 0.1}}, "no key 'gross_shar'"),
    ],
)
def test_a_wrong_column_or_prior_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        impute_flows(ROADS, readings=COUNTS, **options)


def test_the_summary_names_the_column_that_mattered_and_sensors_follow_it():
    rng = np.random.default_rng(0)
    roads = pd.read_csv(ROADS).assign(lanes=rng.choice([1, 4], 112), paint=rng.random(112))
    roads["count"] = (500 * roads["lanes"] * rng.lognormal(0, 0.2, 112)).where(
        rng.random(112) < 0.5
    )
    assert "The columns that mattered, most first: 'lanes'." in impute_flows(roads).summary
    assert (select_sensors(roads, 10).table["lanes"] == 4).mean() >= 0.9


def test_several_typos_do_not_hide_each_other():
    counts = COUNTS.assign(count=COUNTS["count"].mask(COUNTS.index % 9 == 0, 99999))
    assert sorted(impute_flows(ROADS, readings=counts).suspects["id"]) == sorted(COUNTS["id"][::9])


def test_a_model_s_flows_on_the_counted_links_alone_change_nothing():
    result = impute_flows(
        ROADS, readings=COUNTS.assign(model=COUNTS["count"] + 5), prior_column="model"
    )
    assert_allclose(result.table["flow"], impute_flows(ROADS, readings=COUNTS).table["flow"])


def test_the_carriageways_between_two_centrelines_share_their_total():
    streets = table("from,to,aadt,oneway / A,B,10000,no / B,C,,yes / C,B,,yes / D,C,10000,no")
    assert_allclose(impute_flows(streets).table["flow"][[1, 2]], 5000, rtol=0.3)


def test_a_stray_word_among_the_directions_is_noted_and_the_rest_stand():
    path = pd.DataFrame({"from": range(1, 21), "to": range(20), "oneway": ["-1"] * 19 + ["soon"]})
    network = read_network(path.assign(flow=5.0))
    assert network.turned.sum() == 19
    assert "such as 'soon'" in " ".join(network.notes)


def test_pipes_stay_signed_however_many_meters_read_forwards():
    pipes = pd.DataFrame({"pipe": range(30), "from": range(30), "to": range(1, 31), "flow": 1.0})
    assert not read_network(pipes).problem.nonnegative
    assert read_network(pipes.drop(columns="pipe")).problem.nonnegative


def test_a_caller_can_replace_the_priors():
    counts = COUNTS.assign(count=COUNTS["count"].mask(COUNTS.index == 0, 99999))
    assert len(impute_flows(ROADS, readings=counts).suspects) == 1
    trusting = FlowPriors(without={"gross_errors"})
    assert impute_flows(ROADS, readings=counts, priors=trusting).suspects.empty


@pytest.mark.parametrize(("power", "size"), [(0, "lanes"), (-1, "capacity"), (1, "length")])
def test_a_column_computed_from_the_counts_is_left_out_unless_it_is_named(power, size):
    roads = pd.read_csv(EXAMPLES / "model.csv")
    roads[size] = np.random.default_rng(0).uniform(1000, 3000, len(roads)).round()
    volume = roads.merge(COUNTS, how="left")["count"].fillna(roads["modelled"])
    derived = roads.assign(ratio=(volume * roads[size] ** float(power)).round(2))
    honest, found = (impute_flows(each, readings=COUNTS) for each in (roads, derived))
    assert_allclose(found.table[["flow", "low", "high"]], honest.table[["flow", "low", "high"]])
    assert "computed from the readings: 'ratio'." in found.summary
    named = read_network(derived, ReadOptions(attributes=["ratio"]), readings=COUNTS)
    assert list(named.problem.attributes) == ["ratio"]
