"""Supplies and readings that state no error are exact until they contradict each other."""

import numpy as np
import pytest
from auto_flows import coverage, estimate, hidden_error, suspected
from numpy.testing import assert_allclose, assert_array_equal
from series import fill
from shapes import from_pairs, hide

N_NODES = 60


def town(rng):
    """A tree that node 0 feeds: its demands, the flows that they cause, and some readings."""
    graph = from_pairs([(0, 1), *((rng.integers(max(i - 5, 1), i), i) for i in range(2, N_NODES))])
    supply = np.append(np.nan, -rng.lognormal(0, 0.5, N_NODES - 1))
    truth = np.linalg.solve(graph.incidence.toarray()[1:], supply[1:])
    return graph, supply, truth, hide(truth, 0.25, rng)


def looped_town(rng):
    """The same with eight more pipes, and currents for flows."""
    tree, supply, _, _ = town(rng)
    more = [(i, i + 6) for i in rng.choice(np.arange(1, N_NODES - 6), 8, replace=False)]
    graph = from_pairs([*zip(tree.tail, tree.head, strict=True), *more])
    incidence = graph.incidence.toarray()[1:]
    weighted = incidence * rng.lognormal(0, 0.5, graph.n_edges)
    truth = weighted.T @ np.linalg.solve(weighted @ incidence.T, supply[1:])
    return graph, supply, truth, hide(truth, 0.4, rng)


def noisy(readings, rng):
    return readings * rng.normal(1, 0.02, readings.shape)


def width(found, readings):
    return np.mean((found.high - found.low)[..., np.isnan(readings)])


def test_intervals_cover_although_demands_are_biased_and_noisy():
    rng, scores = np.random.default_rng(0), []
    for bias in 0.8, 1.0, 1.2, 1.2:
        graph, supply, truth, readings = town(rng)
        supply *= bias * rng.lognormal(0, 0.2, N_NODES)
        both = (estimate(graph, readings, off, supply=supply) for off in ((), ["rough_supplies"]))
        scores.append([[f(one, truth, readings) for f in (coverage, hidden_error)] for one in both])
    (covered, error), (covered_without, error_without) = np.mean(scores, axis=0)
    assert covered_without < 0.5
    assert 0.8 < covered < 0.98
    assert error < error_without


def test_a_common_bias_is_undone_and_a_demand_of_zero_stays_exact():
    graph = from_pairs([(0, 1), (1, 2), (1, 3), (1, 4), (1, 5)])
    readings, supply = np.array([60, 10, np.nan, np.nan, np.nan]), [np.nan, 0, -8, -16, -24, 0]
    found = estimate(graph, readings, supply=supply)
    assert_allclose(found.flow, [60, 10, 20, 30, 0], atol=0.1)
    assert found.high[4] - found.low[4] < 0.01 * 60
    assert "scaled by 1.24" in found.notes[0]  # With only two zones, the prior shrinks 1.25 a bit.


def test_average_demands_take_on_the_pattern_of_a_series():
    rng = np.random.default_rng(0)
    graph, supply, truth, readings = town(rng)
    truth = np.outer(1 + 0.4 * np.sin(np.arange(24) * np.pi / 12), truth)
    supply *= 0.8 * rng.lognormal(0, 0.2, N_NODES)
    table = truth + 0 * readings
    assert 0.8 < coverage(fill(graph, table, supply=supply), truth, table) < 1


@pytest.mark.parametrize("case", ["exact", "wrong meter", "unlisted demands"])
def test_exact_demands_are_left_alone(case):
    rng = np.random.default_rng(0)
    graph, supply, _, readings = town(rng)
    wrong = [np.nanargmax(readings)] if case == "wrong meter" else []
    readings[wrong] *= 3
    if case == "unlisted demands":
        supply[::3] = np.nan
    whole, without = (
        estimate(graph, readings, off, supply=supply)
        for off in ((), ["rough_supplies", "noisy_meters"])
    )
    assert_array_equal([whole.flow, whole.low], [without.flow, without.low])
    assert set(wrong) <= set(suspected(whole, readings))
    assert not whole.notes


def test_noisy_meters_do_not_spoil_the_flows_that_exact_demands_settle():
    rng = np.random.default_rng(0)
    graph, supply, truth, readings = town(rng)
    readings = noisy(readings, rng)
    whole, without = (
        estimate(graph, readings, off, supply=supply) for off in ((), ["noisy_meters"])
    )
    assert coverage(whole, truth, readings) > 0.9
    assert hidden_error(whole, truth, readings) < hidden_error(without, truth, readings) / 2
    assert "Each reading with no stated error" in whole.notes[-1]
    read = ~np.isnan(readings)
    assert_array_equal([whole.low[read], whole.high[read]], [readings[read]] * 2)


@pytest.mark.parametrize("n_periods", [1, 12])
def test_learnt_noise_gives_about_the_intervals_of_stated_noise(n_periods):
    rng = np.random.default_rng(0)
    graph, supply, _, readings = looped_town(rng)
    table = noisy(np.tile(readings, (n_periods, 1)), rng)
    learnt, stated = (
        fill(graph, table, supply=supply, error=error) for error in (None, 0.02 * abs(table))
    )
    assert width(learnt, readings) == pytest.approx(width(stated, readings), rel=0.25)


def test_a_miss_on_a_settled_flow_does_not_widen_the_intervals_on_loops():
    rng = np.random.default_rng(0)
    graph, supply, _, readings = looped_town(rng)
    exact, rough = (
        estimate(graph, each, ["noisy_meters", "rough_supplies"], supply=supply)
        for each in (readings, noisy(readings, rng))
    )
    assert width(rough, readings) < 2 * width(exact, readings)


def test_a_reading_far_too_high_is_not_excused_by_its_own_noise():
    graph = from_pairs([(0, 1), *((1, leaf) for leaf in range(2, 6))])
    readings = np.array([100, 10.2, 19.6, 90, 40.8])
    found = estimate(graph, readings, supply=[np.nan, 0, -10, -20, -30, -40])
    assert "Each reading with no stated error" in found.notes[-1]
    assert suspected(found, readings) == [3]
