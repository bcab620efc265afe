"""A node table with times gives supplies by period."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from graphfill import impute_flows
from graphfill.errors import InputError
from graphfill.io.joins.node_periods import by_period
from graphfill.io.load import read_network
from graphfill.io.options import ReadOptions

LINE = pd.DataFrame({"id": ["p", "q"], "from": ["s", "a"], "to": ["a", "b"]})
METERS = "id,time,flow / p,08:00,30 / p,09:00,50"


@pytest.fixture
def read(write):
    def network(nodes, readings=METERS, name="nodes.csv", **options):
        nodes = write(nodes, name) if isinstance(nodes, str) else nodes
        return read_network(LINE, ReadOptions(**options), readings=write(readings), nodes=nodes)

    return network


def demand_at_a(network):
    return (-network.problem.supply[..., 1]).tolist()


@pytest.mark.parametrize(
    ("nodes", "options"),
    [
        ("node,time,demand / a,9:00,20 / a,8 am,10", {}),
        ("node,time,supply,x,y,boundary / a,8:00,-10,1,2,no / a,9:00,-20,1,2,no", {}),
        ("node,hour,demand / a,8,10 / a,9,20 / b,,5", {}),
        ("node,time,demand / a,08:00:07,10 / a,08:59:58,20", {}),
        ("node,x,y,demand 08:00,demand 09:00 / a,1,2,10,20", {}),
        ("node,08:00,09:00 / a,10,20", {"name": "demands.csv"}),
        ("time,a,b / 08:00,10,1 / 09:00,20,2", {"node_values": "demand"}),
        ("time,a_demand,a_supply / 08:00,11,1 / 09:00,20,", {}),
        (pd.DataFrame({"a": [-10, -20]}, ["08:00", "09:00"]), {"node_values": "supply"}),
    ],
)
def test_each_layout_gives_the_same_demands(read, nodes, options):
    network = read(nodes, **options)
    assert network.periods == ("08:00", "09:00")
    assert demand_at_a(network) == [10, 20]
    assert not network.problem.supply_error[:, 1].any()


def test_demands_by_period_settle_the_unmetered_edge(write):
    nodes = write("node,time,demand / a,9:00,20 / a,8:00,10", "nodes.csv")
    table = impute_flows(LINE, readings=write(METERS), nodes=nodes).table
    assert_allclose(table.query("id == 'q'")["flow"], [20, 30], rtol=0.02)


def test_other_times_become_periods_and_rows_without_a_time_hold_always(read):
    network = read("node,time,demand / a,10:00,30 / a,08:00,10 / a,09:00,20 / b,,5")
    assert network.periods == ("08:00", "09:00", "10:00")
    assert_array_equal(network.problem.supply[:, 1:], [[-10, -5], [-20, -5], [-30, -5]])
    assert_array_equal(np.diff(network.problem.timeline.elapsed), [3600, 3600])


def test_a_coarser_demand_lasts_for_its_step_and_is_no_longer_exact(read):
    times = ("8:00", "8:30", "9:00", "9:30", "10:30")
    readings = "id,time,flow / " + " / ".join(f"p,{time},30" for time in times)
    network = read("node,time,demand / a,8:00,10 / a,9:00,20", readings)
    assert_array_equal(demand_at_a(network), [10, 10, 20, 20, np.nan])
    assert (network.problem.supply_error[:4, 1] > 0).tolist() == [False, True, False, True]


@pytest.mark.parametrize(
    ("nodes", "demands"),
    [
        ("node,date,demand / a,2024-01-13,10 / a,2024-01-14,20", [10, 10, 20]),
        ("node,hour,demand / a,0,10 / a,12,20", [10, 20, 10]),
        ("node,time,demand / a,Sat 00:00,10 / a,Sun 00:00,20", [10, 10, 20]),
        ("node,month,demand / a,2023-12,10 / a,2024-01,20", [20, 20, 20]),
    ],
)
def test_days_months_and_patterns_spread_over_dated_readings(read, nodes, demands):
    readings = "id,time,flow / p,13/1/2024 0:00,1 / p,13/1/2024 12:00,1 / p,14/1/2024 0:00,1"
    assert demand_at_a(read(nodes, readings)) == demands


@pytest.mark.parametrize("in_utc", [False, True])
def test_the_repeated_hour_has_its_own_demand(read, in_utc):
    times = pd.date_range("2024-10-27 01:00", periods=5, freq="h", tz="Europe/Berlin")
    spelled = times[:4].strftime("%F %R%z" if in_utc else "%F %R")
    readings = "id,time,flow / " + " / ".join(f"p,{time},1" for time in spelled)
    times = times.tz_convert("UTC") if in_utc else times
    network = read(pd.DataFrame({"node": "a", "time": times, "demand": range(5)}), readings)
    assert demand_at_a(network) == [0, 1, 2, 3, 4]
    assert_array_equal(np.diff(network.problem.timeline.elapsed), [3600] * 4)


def test_named_periods_match_by_name(read):
    network = read("node,period,demand / a,PM,2 / a,AM,1 / a,night,3", "id,AM,PM / p,5,6")
    assert dict(zip(network.periods, demand_at_a(network), strict=True)) == {
        "AM": 1,
        "PM": 2,
        "night": 3,
    }


def test_readings_without_times_get_the_mean_demand_and_its_spread(read):
    problem = read("node,time,demand / a,8:00,10 / a,9:00,20", "id,flow / p,30").problem
    assert (problem.supply[1], problem.supply_error[1]) == (-15, 5)


def test_any_column_can_be_had_by_period(read):
    network = read("node,time,pressure / b,9:00,41 / b,8:00,40")
    pressure = by_period(network, network.node_series.table.numbers("pressure"))
    assert_array_equal(pressure, [[np.nan, np.nan, 40], [np.nan, np.nan, 41]])


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("node,time,demand / a,8:00,1 / a,08:00,2", "lines 2 and 3: .* at one time"),
        ("node,08:00,09:00 / a,1,2", "--node-values"),
        ("node,time,demand / a,before,1 / a,after,2", "shares no time"),
    ],
)
def test_an_unclear_table_is_refused(read, nodes, message):
    with pytest.raises(InputError, match=message):
        read(nodes)
