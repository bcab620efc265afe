import numpy as np
import pytest
from auto_flows import estimate, parse, pose
from numpy.testing import assert_allclose

from graphfill.flows.auto.imputation import impute
from graphfill.problems import Readings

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
    ("a,b,0 / b,c,", [NAN]),
    ("a,a,1 / b,b,", [NAN]),
]


def hidden(rows, **known):
    graph, flow = parse(rows)
    return estimate(graph, flow, **known).flow[np.isnan(flow)]


@pytest.mark.parametrize(("rows", "answer"), DETERMINED, ids=range(len(DETERMINED)))
@pytest.mark.parametrize("counts", [False, True])
@pytest.mark.parametrize("unit", [1.0, 1e9, 1e-9])
def test_conservation_fixes_the_flow_in_any_unit(rows, answer, counts, unit):
    graph, flow = parse(rows)
    found = estimate(graph, unit * flow, counts=counts)
    unread = np.isnan(flow)
    assert_allclose(found.flow[unread] / unit, answer, atol=0.01)
    assert np.array_equal(found.flow[~unread], unit * flow[~unread])
    assert np.array_equal(np.isnan(found.low), np.isnan(found.flow))
    assert not np.any((found.low > found.flow) | (found.high < found.flow))
    assert found.suspects is None or found.suspects.size == 0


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
    leaving, entering = hidden(rows, counts=True)
    assert leaving >= 0
    assert entering - leaving == pytest.approx(30, abs=0.01)


def test_a_closed_pipe_carries_nothing_unless_it_has_a_reading():
    assert_allclose(hidden("s,a,10 / a,b, / a,b,", closed=[False, True, False]), [0, 10], atol=0.01)
    assert_allclose(hidden("s,a,10 / a,b,4 / a,b,", closed=[False, True, False]), [6], atol=0.01)


def test_readings_are_weighed_by_their_stated_errors():
    graph, flow = parse("a,b,100 / b,c, / c,d,110")
    found = estimate(graph, flow, error=np.array([1, NAN, 3]))
    assert_allclose(found.flow, [100, 101, 110], atol=0.1)
    assert found.low[0] < 99 and found.high[0] > 101


def test_a_sum_of_two_directions_is_split_as_conservation_demands():
    graph, _ = parse("a,b, / b,a, / b,c, / c,a,")
    readings = Readings.on(
        np.array([0, 2, 3]), np.array([1e3, 200, 200]), opposite=np.array([1, -1, -1])
    )
    found = impute(pose(graph, counts=True).reading(readings))
    assert_allclose(found.flow, [600, 400, 200, 200], atol=0.1)


def test_readings_that_disagree_widen_the_interval_between_them():
    found = estimate(*parse("a,b,100 / b,c, / c,d,90"))
    assert found.low[1] <= 90 < found.flow[1] < 100 <= found.high[1]
    assert found.suspects.size == 0


def test_a_dead_meter_is_blamed_and_its_neighbours_are_not():
    found = estimate(*parse("a,b,10 / b,c,10 / c,d,0 / d,e,10 / e,f,10"))
    assert found.suspects.tolist() == [2]
    assert found.held_out[2] == pytest.approx(10, abs=0.01)


def test_a_loss_between_two_meters_is_blamed_on_neither():
    found = estimate(*parse("a,b,100 / b,c, / c,d,10"))
    assert found.suspects.size == 0
    assert found.low[1] <= 10 and found.high[1] >= 100


def test_a_capacity_never_cuts_off_what_the_readings_imply():
    rows = "s,j,100 / t,j,50 / j,a,"
    assert_allclose(hidden(rows, capacity=[200, 200, 100]), [150], atol=0.01)


def test_a_model_of_the_flows_is_corrected_by_the_readings_and_keeps_its_demands():
    found = hidden("s,j,110 / j,a, / j,b, / b,c,", prior=[100, 30, 60, 20])
    assert_allclose(found, [33, 66, 22], rtol=0.1)


def test_a_long_path_with_equal_readings_carries_that_flow_throughout():
    rows = " / ".join(f"{n},{n + 1},{'' if n % 250 else 100}" for n in range(5000))
    assert_allclose(hidden(rows), 100)


def test_junctions_that_balance_vouch_for_an_exit_that_is_far_busier_than_the_ramps():
    off, on = [170, 140, 294, 217, 96, 127, 148, 166], [232, 249, 188, 219, 288, 304, 220, 83]
    main = 1062 + np.cumsum([0, *np.subtract(on, off)])
    rows = [f"n{i},n{i + 1},{flow if i not in (5, 8) else ''}" for i, flow in enumerate(main)]
    rows += [f"n{i + 1},x{i},{flow}" for i, flow in enumerate(off)]
    rows += [f"e{i},n{i + 1},{flow if i != 2 else ''}" for i, flow in enumerate(on)]
    found = estimate(*parse(" / ".join(rows)))
    assert_allclose(found.flow, [*main, *off, *on], rtol=0.01)
