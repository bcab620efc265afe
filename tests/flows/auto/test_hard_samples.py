"""Readings that are no clean random sample, and networks that are cut or padded."""

from dataclasses import replace

import numpy as np
import pytest
from auto_flows import (
    coverage,
    cut,
    estimate,
    food_web,
    hidden_error,
    net_traffic,
    pose,
    rho,
    traffic,
)
from numpy.testing import assert_allclose
from shapes import hide, make

from graphfill.flows.auto.gaussian_process import Covariance, held_out_residuals
from graphfill.flows.auto.imputation import impute
from graphfill.graph import Graph
from graphfill.problems import Readings


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("counts", [False, True])
@pytest.mark.parametrize("repeated", [False, True])
def test_cutting_every_road_into_pieces_changes_nothing(rng, counts, repeated):
    graph, truth = (traffic if counts else net_traffic)(150, rng)
    readings, boundary = hide(truth, 0.3, rng), np.diff(graph.adjacency.indptr) <= 2
    whole = estimate(graph, readings, counts=counts, boundary=boundary)
    pieces, edge = cut(graph, 30)
    on_pieces = np.where(repeated | (np.arange(edge.size) % 30 == 7), readings[edge], np.nan)
    found = estimate(pieces, on_pieces, counts=counts, boundary=np.pad(boundary, (0, edge.size)))
    assert_allclose(found.flow, whole.flow[edge], atol=0.02 * truth.std())
    assert found.cross_validated_error == pytest.approx(whole.cross_validated_error, abs=0.01)


@pytest.mark.parametrize("counts", [False, True])
def test_cutting_roads_unevenly_costs_little(rng, counts):
    graph, truth = (traffic if counts else net_traffic)(300, rng)
    readings = hide(truth, 0.4, rng)
    pieces, edge = cut(graph, rng.integers(1, 30, graph.n_edges))
    first = np.diff(edge, prepend=-1) > 0
    found = estimate(pieces, np.where(first, readings[edge], np.nan), counts=counts)
    error = hidden_error(replace(found, flow=found.flow[first]), truth, readings)
    assert error < 1.1 * hidden_error(estimate(graph, readings, counts=counts), truth, readings)


def test_an_unread_path_of_any_length_beside_the_network_changes_nothing(rng):
    graph, truth = net_traffic(150, rng)
    readings, path = hide(truth, 0.3, rng), graph.n_nodes + np.arange(100_001)
    both = Graph(path[-1] + 2, np.r_[graph.tail, path], np.r_[graph.head, path + 1])
    found = estimate(both, np.r_[readings, np.full(path.size, np.nan)])
    assert_allclose(found.flow[:150], estimate(graph, readings).flow)
    assert np.isnan(found.flow[150:]).all()


@pytest.mark.parametrize("n_readings", [19, 499])
def test_one_more_reading_on_an_island_moves_the_error_little(rng, n_readings):
    graph, truth = net_traffic(700, rng)
    n, changes = graph.n_nodes, []
    with_island = Graph(n + 2, np.r_[graph.tail, n], np.r_[graph.head, n + 1])
    for _ in range(4):
        readings = hide(truth, n_readings / 700, rng)
        more = estimate(with_island, np.r_[readings, np.nanstd(readings)])
        error = hidden_error(replace(more, flow=more.flow[:-1]), truth, readings)
        changes.append(error - hidden_error(estimate(graph, readings), truth, readings))
    assert np.mean(np.abs(changes)) < 0.05


def test_a_count_on_both_directions_is_held_out_from_both(rng):
    trials = []
    for _ in range(4):
        graph, truth = traffic(400, rng)
        truth = np.tile((truth[:400] + truth[400:]) * rng.lognormal(0, 0.25, 400), 2)
        readings = np.where(np.tile(rng.random(400) < 0.5, 2), truth, np.nan)
        found = estimate(graph, readings, counts=True)
        ratio = found.cross_validated_error / hidden_error(found, truth, readings)
        trials.append((ratio, coverage(found, truth, readings)))
    ratio, covered = np.mean(trials, axis=0)
    assert 0.8 < ratio < 1.25
    assert 0.85 <= covered <= 0.95


def test_smooth_counts_are_not_read_back_from_their_neighbours(rng):
    roads, trials = make("grid", 120), []
    graph = Graph(roads.n_nodes, np.r_[roads.tail, roads.head], np.r_[roads.head, roads.tail])
    for _ in range(6):
        truth = np.tile(rng.lognormal(6, 0.4, roads.n_edges), 2) * rng.lognormal(
            0, 0.03, graph.n_edges
        )
        readings = hide(truth, 0.5, rng)
        found = estimate(graph, readings, counts=True)
        ratio = found.cross_validated_error / hidden_error(found, truth, readings)
        trials.append((ratio, coverage(found, truth, readings)))
    ratio, covered = np.mean(trials, axis=0)
    assert 0.8 < ratio < 1.25
    assert covered >= 0.85


@pytest.mark.parametrize("placeholder", [np.nan, 0.0])
def test_a_column_that_only_counted_links_have_fools_nothing(rng, placeholder):
    graph, truth = traffic(200, rng)
    readings = hide(truth, 0.3, rng)
    last_year = np.where(np.isnan(readings), placeholder, 1.02 * readings + 1)
    found = estimate(graph, readings, counts=True, attributes={"last year": last_year})
    assert_allclose(found.flow, estimate(graph, readings, counts=True).flow)


def test_useless_columns_cost_next_to_nothing(rng):
    graph, truth = traffic(300, rng)
    readings = hide(truth, 0.3, rng)
    noise = {
        f"{n}": rng.normal(size=600) if n % 2 else rng.integers(8, size=600) for n in range(20)
    }
    plain, noisy = (estimate(graph, readings, counts=True, attributes=a) for a in ({}, noise))
    assert hidden_error(noisy, truth, readings) < 1.03 * hidden_error(plain, truth, readings)
    assert max(noisy.importance.values()) < 0.05  # The least that a summary names.


def test_a_model_s_own_counts_help_in_any_unit(rng):
    graph, truth = traffic(300, rng)
    readings, prior = hide(truth, 0.1, rng), 24 * truth * rng.lognormal(0, 0.2, 600)
    alone, helped = (estimate(graph, readings, counts=True, prior=p) for p in (None, prior))
    assert hidden_error(helped, truth, readings) < 0.5 * hidden_error(alone, truth, readings)


def test_counts_at_whole_junctions_are_held_out_junction_by_junction(rng):
    graph, truth = traffic(500, rng)
    chosen = rng.random(graph.n_nodes) < 0.12
    readings = np.where(chosen[graph.tail] | chosen[graph.head], truth, np.nan)
    found = estimate(graph, readings, counts=True)
    assert coverage(found, truth, readings) >= 0.85
    assert found.cross_validated_error > 0.7 * hidden_error(found, truth, readings)


def test_the_directions_of_a_two_way_sum_add_up_and_are_covered(rng):
    graph, truth = traffic(300, rng)
    roads = np.flatnonzero(rng.random(300) < 0.4)
    sums = Readings.on(roads, truth[roads] + truth[roads + 300], opposite=roads + 300)
    found = impute(pose(graph, counts=True).reading(sums))
    assert_allclose(sums.under(found.flow), sums.value, atol=1e-9)
    assert np.mean(((found.low <= truth) & (truth <= found.high))[np.r_[roads, roads + 300]]) > 0.85


@pytest.mark.parametrize("n_readings", [1, 3, 9])
def test_intervals_cover_from_the_first_reading_where_every_node_draws_water(rng, n_readings):
    graph = make("road", 40)
    shares = []
    for _ in range(8):
        demand = rng.lognormal(0, 0.5, graph.n_nodes)
        demand[rng.integers(graph.n_nodes)] -= demand.sum()
        truth = np.linalg.lstsq(graph.incidence.toarray(), -demand)[0]
        readings = hide(truth, n_readings / 40, rng)
        found = estimate(graph, readings)
        shares.append(coverage(found, truth, readings))
        assert found.suspects.size == 0
    assert np.mean(shares) >= 0.8


def test_flows_of_very_unequal_size_are_no_worse_than_zeros(rng):
    gaps = []
    for _ in range(6):
        graph, truth = food_web(rng)
        readings = hide(truth, 0.4, rng)
        gaps.append(rho(truth, estimate(graph, readings).flow) - rho(truth, readings))
    assert np.mean(gaps) > -0.05


def test_a_site_s_held_out_residuals_are_those_of_a_fit_without_it(rng):
    basis, target, site = rng.normal(size=(9, 3)), rng.normal(size=9), np.arange(9) // 2
    covariance = Covariance(
        basis, np.array([0, 0, 1]), np.exp(-np.abs(basis[:, :1] - basis[:, 0]))[None]
    )
    precision = covariance.precision(np.array([1.0, 2.0, 0.5, 0.1]), np.zeros(9, bool))
    matrix = (basis * [1, 1, 2]) @ basis.T + 0.5 * covariance.kernels[0] + 0.1 * np.eye(9)
    residual = held_out_residuals(precision, precision @ target, site)
    for out in (site == number for number in range(5)):
        predicted = matrix[out][:, ~out] @ np.linalg.solve(matrix[~out][:, ~out], target[~out])
        assert_allclose(residual[out], target[out] - predicted)


def test_flows_that_follow_an_attribute_exactly_are_learnt(rng):
    graph, lanes = make("road", 2000), rng.integers(1, 4, 2000)
    truth = 900.0 * lanes
    readings, everywhere = hide(truth, 0.4, rng), np.ones(graph.n_nodes, bool)
    known = {"attributes": {"lanes": lanes}, "boundary": everywhere}
    assert hidden_error(estimate(graph, readings, counts=True, **known), truth, readings) < 0.01
