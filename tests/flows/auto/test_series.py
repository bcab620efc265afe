"""Readings over time are one problem."""

import numpy as np
import pandas as pd
import pytest
from auto_flows import conserved_flow, parse, rewritten, traffic
from numpy.testing import assert_allclose
from series import covered, fill, hourly, lasting, mains, outages, pose, rmse, scattered
from shapes import from_pairs, hide, make

from graphfill.flows.auto.sensors import plan_sensors
from graphfill.problems import SensorProblem
from graphfill.timeline import DAY, Timeline

FORK = parse("s,j, / j,a, / j,b,")[0]
NAN = np.nan


def simple_error(truth, table):
    frame = pd.DataFrame(table)
    line = frame.interpolate(limit_direction="both")
    usual = frame.groupby(frame.index % 24).transform("mean").fillna(frame.mean())
    return min(rmse(each.to_numpy(), truth, table) for each in (line, usual))


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("gaps", [scattered, outages])
def test_gaps_are_filled_better_than_by_simple_means_and_intervals_cover(gaps, share):
    """The cells of one outage err together, so one network's coverage is rough."""
    rng, coverages = np.random.default_rng(0), []
    for _ in range(3):
        graph, truth = mains(rng)
        found = fill(graph, table := gaps(truth, share, rng))
        assert rmse(found.flow, truth, table) < 0.8 * simple_error(truth, table)
        assert not found.suspects.size
        coverages.append(covered(found, truth, table))
    assert 0.8 < np.mean(coverages) < 0.97


def test_the_stated_error_is_that_of_the_gaps():
    rng = np.random.default_rng(0)
    graph, truth = mains(rng)
    found = fill(graph, table := scattered(truth, 0.7, rng))
    true_error = rmse(found.flow, truth, table) / rmse(0, truth, table)
    assert_allclose([found.gap_error, found.cross_validated_error], true_error, rtol=0.3)


@pytest.mark.parametrize("timeline", [None, Timeline(np.arange(336.0))], ids=["names", "steps"])
def test_periods_without_a_clock_still_inform_each_other(timeline):
    rng = np.random.default_rng(0)
    graph, truth = mains(rng)
    table = scattered(truth, 0.5, rng)
    found = fill(graph, table, timeline=timeline)
    assert rmse(found.flow, truth, table) < 0.6 * simple_error(truth, table)


def test_exact_readings_keep_conservation_in_every_period():
    rng = np.random.default_rng(0)
    graph, truth = mains(rng, noise=0)
    table = scattered(truth, 0.6, rng)
    table[:, [2, 9]] = NAN
    imbalance = (fill(graph, table).flow @ graph.incidence.T)[:, 1:8]
    assert np.abs(imbalance).max() < 0.002 * truth.max()


def test_the_balances_settle_a_gap_that_no_other_period_could():
    table = np.array([[100, 30, 70], [120, 90, 30], [110, 10, 100], [150, 120, NAN]])
    assert_allclose(fill(FORK, table).flow[3, 2], 30, atol=0.5)
    assert abs(fill(FORK, table, ["balances"]).flow[3, 2] - 30) > 10


def test_an_edge_without_a_meter_follows_conservation_when_flows_turn():
    tide = 50 * np.sin(np.arange(48) * np.pi / 6)
    truth = np.column_stack([tide, 0.3 * tide + 5, 0.7 * tide - 5])
    assert_allclose(fill(FORK, truth * [1, 1, NAN]).flow, truth, atol=0.3)


def test_edges_without_a_meter_are_no_worse_than_from_each_period_alone():
    rng = np.random.default_rng(0)
    graph, morning = traffic(80, rng)
    hours = np.arange(12)[:, None]
    truth = morning * (1.2 + np.sin(hours / 2)) + np.roll(morning, 80) * (1.2 + np.cos(hours / 2))
    table = hide(np.ones(160), 0.4, rng) * truth
    whole, alone = (fill(graph, table, parts) for parts in ((), ["series"]))
    assert rmse(whole.flow, truth, table) < 1.03 * rmse(alone.flow, truth, table)
    assert covered(whole, truth, table) > 0.8


@pytest.mark.parametrize("hours", [[100], range(96, 108)], ids=["one hour", "half a day"])
def test_a_short_count_takes_its_pattern_from_the_permanent_meters(hours):
    rng = np.random.default_rng(0)
    daily = 1.1 + np.sin(np.arange(336) * np.pi / 12)[:, None]
    truth = daily * [900, 400, 2000, 150] * rng.normal(1, 0.03, (336, 4))
    table = truth * [1, 1, 1, NAN]
    table[hours, 3] = truth[hours, 3]
    found = fill(from_pairs(np.arange(8)), table)
    assert rmse(found.flow, truth, table) < 0.1 * 150
    assert covered(found, truth, table) > 0.8


def test_short_counts_alone_get_intervals_that_allow_for_the_weeks_they_did_not_see():
    rng, coverages = np.random.default_rng(0), []
    for _ in range(3):
        graph, truth = mains(rng, n_pipes=31)
        since = np.arange(336)[:, None] - rng.integers(336 - 12, size=31)
        found = fill(graph, table := np.where((since >= 0) & (since < 12), truth, NAN))
        assert found.gap_error > 0
        coverages.append(covered(found, truth, table))
    assert 0.75 < np.mean(coverages) < 0.97


def test_an_empty_period_is_estimated_from_its_time_or_its_demands_but_not_from_a_name():
    level = np.array([100.0, 110, 120, 130, 140])
    table = np.outer(level * [1, 1, NAN, 1, 1], [1, 0.25, NAN])
    assert_allclose(fill(FORK, table).flow[2], [120, 30, 90], rtol=0.03)
    assert np.isnan(fill(FORK, table, timeline=None).flow[2]).all()
    supply = np.outer(level, [NAN, 0, -0.25, -0.75])
    supply[2] = NAN, 0, -10, -50
    found = fill(FORK, table, timeline=None, supply=supply, supply_error=0 * supply)
    assert_allclose(found.flow[2], [60, 10, 50], atol=1)


def test_supplies_by_period_sharpen_the_gaps():
    rng = np.random.default_rng(0)
    graph = make("road", 20)
    truth = 100 * lasting((200, 20), 3, rng)
    table, supply = outages(truth, 0.6, rng), truth @ graph.incidence.T
    found, without = (fill(graph, table, supply=each) for each in (supply, None))
    assert rmse(found.flow, truth, table) < 0.5 * rmse(without.flow, truth, table)


def test_a_pattern_too_jagged_for_waves_comes_from_blending():
    rng = np.random.default_rng(0)
    truth = np.tile(rng.uniform(10, 20, (96, 2)), (8, 1))
    table, seconds = scattered(truth, 0.8, rng), np.arange(8 * 96) * DAY / 96
    known = {"timeline": Timeline(seconds, seconds)}
    whole, without = (fill(from_pairs(range(4)), table, p, **known) for p in ((), ["blending"]))
    assert rmse(whole.flow, truth, table) < 0.1 * rmse(without.flow, truth, table)


FAULTS = {
    "dies": lambda values: 0 * values,
    "sticks": lambda values: np.full(values.size, values[0]),
    "drifts": lambda values: values * np.linspace(1, 0.6, values.size),
}


@pytest.mark.parametrize("meter", [0, 4, 12])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_failing_meter_is_found_from_when_it_fails_and_spoils_nothing(fault, meter):
    rng = np.random.default_rng(0)
    graph, truth = mains(rng)
    table = truth.copy()
    table[200:, meter] = FAULTS[fault](truth[200:, meter])
    found = fill(graph, table := scattered(table, 0.8, rng))
    suspects = pose(graph, table).readings[found.suspects]
    assert set(suspects.edge) == {meter}
    assert abs(suspects.period.min() - 200) < (30 if fault == "drifts" else 4)
    assert suspects.period.max() > 330
    assert_allclose(found.held_out[found.suspects], truth[suspects.period, meter], rtol=0.3)
    sound = fill(graph, np.where(np.isnan(table), NAN, truth))
    assert rmse(found.flow, truth, table) < 1.5 * rmse(sound.flow, truth, table)


@pytest.mark.parametrize("typo", [10.0, -1.0, 0.01, 1e4])
def test_a_typo_in_a_series_is_the_only_suspect(typo):
    rng = np.random.default_rng(0)
    graph, table = mains(rng)
    table[150, 3] *= typo
    suspects = pose(graph, table).readings[fill(graph, table).suspects]
    assert (suspects.period.tolist(), suspects.edge.tolist()) == ([150], [3])


def test_a_meter_that_is_always_reversed_is_overruled_in_its_gaps():
    rng = np.random.default_rng(0)
    graph, truth = mains(rng)
    table = scattered(truth, 0.9, rng)
    table[:, 3] *= -1
    found = fill(graph, table)
    assert set(pose(graph, table).readings.edge[found.suspects]) == {3}
    assert_allclose(found.flow[np.isnan(table)], truth[np.isnan(table)], rtol=0.3)


def test_a_real_closure_and_a_pump_that_rests_at_night_are_no_faults():
    rng = np.random.default_rng(0)
    graph, truth = mains(rng)
    resting = np.arange(336) % 24 < 8
    for rows, pipes in (slice(200, 260), [7, 3, 1, 0]), (resting, [14, 6, 2, 0]):
        truth[rows] -= np.isin(np.arange(15), pipes) * truth[rows, pipes[0], None]
    assert not fill(graph, scattered(truth, 0.8, rng)).suspects.size


def test_neither_the_unit_nor_the_order_of_rows_and_periods_nor_directions_matter():
    rng = np.random.default_rng(0)
    graph, truth = mains(rng, 100)
    table, order = scattered(truth, 0.6, rng), rng.permutation(100)
    other, rows, signs = rewritten(graph, rng, flip=True)
    timeline = Timeline(*[hourly(100).elapsed[order]] * 2, "monday")
    found = fill(other, 1e6 * signs * table[order][:, rows], timeline=timeline, counts=False)
    expected = fill(graph, table, counts=False).flow[order][:, rows]
    assert_allclose(found.flow / 1e6, signs * expected, rtol=1e-3)


def test_sensors_go_where_the_flow_varies_although_its_mean_is_zero():
    rng, side = np.random.default_rng(0), make("grid", 60)
    pairs = np.column_stack([side.tail, side.head])
    graph = from_pairs(np.vstack([pairs, pairs + side.n_nodes]))
    steady = np.tile(conserved_flow(side, rng), (48, 1))
    tidal = 10 * np.sin(np.arange(48) * np.pi / 6)[:, None] * conserved_flow(side, rng)
    flows = pose(graph, np.hstack([steady, tidal]) * np.tile(hide(np.ones(60), 0.3, rng), 2))
    of_series, of_mean = (
        plan_sensors(SensorProblem(each, 10, ~flows.measured), None).edges
        for each in (flows, flows.averaged())
    )
    assert np.sum(of_series >= 60) >= 9
    assert np.sum(of_mean >= 60) <= 5


def river(rng, lag, n_hours=1200):
    """Seven reaches of a binary tree. Rain falls on all, and takes `lag` hours through each."""
    rain = (rng.random(n_hours) < 0.012) * rng.exponential(1, n_hours) ** 1.5
    flow, hours = np.zeros((n_hours, 7)), np.arange(100)
    for reach in range(6, -1, -1):
        runoff = np.convolve(rain, hours * np.exp(-hours / rng.uniform(3, 10)))[:n_hours]
        flow[:, reach] += rng.uniform(1, 5) * (1 + 5 * runoff) * (1 if reach > 2 else 0.1)
        if reach:
            flow[:, (reach - 1) // 2] += flow[np.maximum(np.arange(n_hours) - lag, 0), reach]
    graph = from_pairs([(reach + 1, (reach + 1) // 2) for reach in range(7)])
    return graph, flow * rng.lognormal(0, 0.02, flow.shape)


@pytest.mark.parametrize("lag", [0, 3])
@pytest.mark.parametrize("gaps", [scattered, outages])
def test_floods_are_sound_and_are_followed_downstream(gaps, lag):
    rng = np.random.default_rng(0)
    graph, truth = river(rng, lag)
    found = fill(graph, table := gaps(truth, 0.5, rng), counts=False)
    assert rmse(found.flow, truth, table) < 0.7 * simple_error(truth, table)
    assert found.low.min() >= 0
    assert found.suspects.size < 0.001 * np.isfinite(table).sum()


def test_counts_of_one_day_are_factored_by_the_season():
    rng, days = np.random.default_rng(0), np.arange(365)
    season = (1 + 0.3 * np.sin(days / 58)) * np.where(days % 7 > 4, 0.7, 1)
    truth = season[:, None] * rng.lognormal(7, 1, 60) * rng.normal(1, 0.03, (365, 60))
    table = np.where(
        (days[:, None] == rng.integers(365, size=60)) | (np.arange(60) < 4), truth, NAN
    )
    apart = from_pairs(np.arange(120).reshape(60, 2))
    found = fill(apart, table, timeline=Timeline(DAY * days, DAY * days, "monday"))
    assert rmse(found.flow / truth, 1, table) < 0.07
    assert covered(found, truth, table) > 0.8


@pytest.mark.parametrize("gain", [0.5, 0.75, 3.0])
@pytest.mark.parametrize("rows", [slice(200, 336), slice(100, 124)], ids=["to the end", "a day"])
@pytest.mark.parametrize("meter", [0, 4, 12])
def test_a_gain_that_changes_is_found_by_the_balances(meter, rows, gain):
    graph, truth = mains(np.random.default_rng(0), noise=0.005)
    table = truth.copy()
    table[rows, meter] *= gain
    suspects = pose(graph, table).readings[fill(graph, table).suspects]
    assert set(suspects.edge) == {meter}
    assert_allclose(
        [suspects.period.min(), suspects.period.max() + 1], [rows.start, rows.stop], atol=2
    )


@pytest.mark.parametrize(
    ("gain", "gap"),
    [(-1, slice(90, 180)), (10, slice(90, 180)), (0.1, slice(90, 180)), (1.5, slice(90, 140))],
)
def test_a_wrong_gain_is_found_and_dated_while_a_gap_hides_it_from_the_balance(gain, gap):
    graph, truth = mains(np.random.default_rng(0), 240, n_pipes=3, noise=0.005)
    table = truth.copy()
    table[100:170, 0] *= gain
    table[gap, 1] = NAN
    found = fill(graph, table)
    suspects = pose(graph, table).readings[found.suspects]
    assert set(suspects.edge) == {0}
    assert sorted(suspects.period) == list(range(100, 170))
    assert_allclose(found.flow[gap, 1], truth[gap, 1], rtol=0.3)


@pytest.mark.parametrize(("factor", "read"), [(-1, 1), (10, 1), (-0.5, NAN), (5, NAN)])
def test_a_real_jump_is_sound_if_a_balance_sees_it_or_its_factor_is_no_slip(factor, read):
    graph, truth = mains(np.random.default_rng(0), 240, n_pipes=3)
    truth[100:170, :2] += (factor - 1) * truth[100:170, [1]]
    assert not fill(graph, truth * [read, 1, 1]).suspects.size


def test_a_reversed_meter_that_is_put_right_is_not_blamed_for_that():
    graph, table = mains(np.random.default_rng(0), 240, n_pipes=3)
    table[:170, 1] *= -1
    suspects = pose(graph, table).readings[fill(graph, table).suspects]
    assert set(suspects.edge) == {1}
    assert sorted(suspects.period) == list(range(170))


def test_a_demand_that_halves_and_a_leak_that_starts_are_no_faults():
    graph, truth = mains(np.random.default_rng(0), noise=0.005)
    halved, leaking = truth.copy(), truth.copy()
    halved[200:, [7, 3, 1, 0]] -= truth[200:, [7]] / 2
    leaking[200:, 0] += 0.3 * truth[:, 0].mean()
    assert not fill(graph, halved).suspects.size
    assert not fill(graph, leaking).suspects.size


def test_intervals_allow_for_a_closure_that_no_balance_can_tell_from_a_dead_meter():
    graph, truth = mains(np.random.default_rng(0), noise=0)
    truth[200:260, [7, 3, 1, 0]] -= truth[200:260, [7]]
    table = truth * np.where(np.isin(np.arange(15), [3, 1, 0]), NAN, 1)
    assert (
        covered(fill(graph, table), truth, np.where(np.arange(336)[:, None] // 20 == 11, table, 0))
        > 0.8
    )


@pytest.mark.parametrize("gaps", [scattered, outages])
def test_pumps_that_switch_at_random_are_filled_about_as_well_as_they_can_be(gaps):
    rng = np.random.default_rng(0)
    runs = [np.repeat(np.arange(200) % 2, rng.integers(8, 24, 200))[:1000] for _ in range(3)]
    truth = np.transpose(runs) * rng.normal([60, 40, 25], 0.4, (1000, 3))
    found = fill(from_pairs([(0, 1), (2, 3), (4, 5)]), table := gaps(truth, 0.5, rng), counts=False)
    assert rmse(found.flow, truth, table) < 1.05 * simple_error(truth, table)
    assert found.low.min() == 0
    assert found.high.max() < 2 * truth.max()


def test_a_meter_that_is_off_throughout_keeps_its_own_gaps_unless_a_balance_overrules_it():
    rng = np.random.default_rng(0)
    graph, level = traffic(80, rng)
    truth = level * (1.5 + np.sin(np.arange(48) / 4))[:, None] * rng.normal(1, 0.01, (48, 160))
    table = scattered(truth, 0.7, rng) * hide(np.ones(160), 0.3, rng)
    meter = np.nanargmax(np.fmax.reduce(table))
    table[:, meter] *= 30
    found, gaps = fill(graph, table), np.isnan(table[:, meter])
    assert meter in pose(graph, table).readings.edge[found.suspects]
    assert_allclose(found.flow[gaps, meter], 30 * truth[gaps, meter], rtol=0.1)
    assert (found.low[gaps, meter] < truth[gaps, meter]).all()
