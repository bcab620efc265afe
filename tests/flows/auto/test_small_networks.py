import numpy as np
import pytest
from auto_flows import parse
from graphfill.flows.knowledge import Knowledge
from numpy.testing import assert_allclose

from graphfill.flows.auto.imputation import estimate_flows, impute

NAN = np.nan
CHAIN = " / ".join(f"{n},{n + 1},{'' if n else 100}" for n in range(100))
DETERMINED = [
    ("s,j,100 / j,a,30 / j,b,", [70]),
    ("s,j,100 / j,a,30 / j,b, / j,b,", [35, 35]),
    (CHAIN, [100] * 99),
    ("a,b,10 / b,c,7 / b,d, / c,a, / d,a,", [3, 7, 3]),
    ("a,b,10 / b,c,0 / b,d, / c,a, / d,a,", [10, 0, 10]),
    ("a,b,4 / b,c, / c,a, / x,y,", [4, 4, NAN]),
    ("a,b,3 / a,b,2 / b,c, / c,a,", [5, 5]),
    ("a,b,4 / b,b, / b,c, / c,c,9", [NAN, 4]),
    ("a,b,0 / b,c,", [0]),
    ("a,a,1 / b,b,", [NAN]),
]


def hidden(rows, **known):
    graph, flow = parse(rows)
    knowledge = Knowledge(
        **{k: np.array(v) if isinstance(v, list) else v for k, v in known.items()}
    )
    return impute(graph, flow, knowledge)[np.isnan(flow)]


@pytest.mark.parametrize(("rows", "answer"), DETERMINED, ids=range(len(DETERMINED)))
@pytest.mark.parametrize("nonnegative", [False, True])
@pytest.mark.parametrize("unit", [1.0, 1e9, 1e-9])
def test_conservation_fixes_the_flow_in_any_unit(rows, answer, nonnegative, unit):
    graph, flow = parse(rows)
    estimate = estimate_flows(graph, unit * flow, Knowledge(nonnegative=nonnegative))
    unread = np.isnan(flow)
    assert_allclose(estimate.flow[unread] / unit, answer, atol=0.01)
    assert np.array_equal(estimate.flow[~unread], unit * flow[~unread])
    assert np.array_equal(np.isnan(estimate.low), np.isnan(estimate.flow))
    assert not np.any((estimate.low > estimate.flow) | (estimate.high < estimate.flow))
    assert estimate.suspects.size == 0


def test_an_edge_written_backwards_gets_the_opposite_sign():
    assert_allclose(hidden("a,b,10 / b,c,7 / d,b, / c,a, / d,a,"), [-3, 7, 3], atol=0.01)


def test_nothing_is_known_beyond_a_boundary_node():
    assert_allclose(
        hidden("a,b,5 / b,c, / c,d,", boundary=[False, False, True, False]), [5, NAN], atol=0.01
    )


def test_a_stated_demand_is_taken_off_the_flow():
    assert_allclose(hidden("a,b,10 / b,c, / c,d,", supply=[NAN, -4, NAN, NAN]), [6, 6], atol=0.01)


def test_demands_alone_bear_on_a_flow():
    assert_allclose(
        hidden("a,b, / b,c, / x,y,1", supply=[NAN, -4, -3, NAN, NAN]), [7, 3], atol=0.01
    )


def test_one_meter_tells_the_hour_for_all_uncertain_demands():
    rows = "r,a, / r,b,20 / r,c,20 / r,d,20"
    known = {"supply": [NAN, -10, -10, -10, -10], "supply_error": [NAN, 5, 5, 5, 5]}
    assert 15 < hidden(rows, **known, boundary=[True, False, False, False, False])[0] <= 20


@pytest.mark.parametrize(("exponent", "shares"), [(1.0, [72, 18]), (2.0, [60, 30])])
@pytest.mark.parametrize("supply", [None, [NAN, 0, -90]])
def test_parallel_pipes_lose_the_same_head(exponent, shares, supply):
    known = {"resistance": [1, 1, 4], "resistance_exponent": exponent, "supply": supply}
    assert_allclose(hidden("s,a,90 / a,b, / a,b,", **known), shares, rtol=0.03)


def test_what_exceeds_a_capacity_takes_the_other_route():
    assert_allclose(hidden("s,a,10 / a,b, / a,b,", capacity=[NAN, 2, NAN]), [2, 8], atol=0.01)


def test_a_one_way_link_stays_at_zero_and_another_makes_up_for_it():
    rows = "s,j,100 / j,a,130 / j,b, / c,j,"
    assert hidden(rows)[0] < 0
    leaving, entering = hidden(rows, nonnegative=True)
    assert leaving >= 0
    assert entering - leaving == pytest.approx(30, abs=0.01)


def test_a_closed_pipe_carries_nothing_unless_it_has_a_reading():
    assert_allclose(hidden("s,a,10 / a,b, / a,b,", closed=[False, True, False]), [0, 10], atol=0.01)
    assert_allclose(hidden("s,a,10 / a,b,4 / a,b,", closed=[False, True, False]), [6], atol=0.01)


def test_readings_are_weighed_by_their_stated_errors():
    graph, flow = parse("a,b,100 / b,c, / c,d,110")
    estimate = estimate_flows(graph, flow, Knowledge(reading_error=np.array([1, NAN, 3])))
    assert_allclose(estimate.flow, [100, 101, 110], atol=0.1)
    assert 1 < estimate.high[1] - estimate.low[1] < 10


def test_a_sum_of_two_directions_is_split_as_conservation_demands():
    graph, flow = parse("a,b,500 / b,a,500 / b,c,200 / c,a,200")
    estimate = estimate_flows(graph, flow, Knowledge(nonnegative=True, summed=np.array([[0, 1]])))
    assert_allclose(estimate.flow, [600, 400, 200, 200], atol=0.1)


def test_readings_that_disagree_widen_the_interval_between_them():
    estimate = estimate_flows(*parse("a,b,100 / b,c, / c,d,90"))
    assert estimate.low[1] <= 90 < estimate.flow[1] < 100 <= estimate.high[1]
    assert estimate.suspects.size == 0


def test_a_dead_meter_is_blamed_and_its_neighbours_are_not():
    estimate = estimate_flows(*parse("a,b,10 / b,c,10 / c,d,0 / d,e,10 / e,f,10"))
    assert estimate.suspects.tolist() == [2]
    assert estimate.predicted[2] == pytest.approx(10, abs=0.01)


def test_readings_that_are_equally_to_blame_are_all_suspects():
    assert sorted(estimate_flows(*parse("a,b,100 / b,c, / c,d,10")).suspects) == [0, 2]
