"""The parts of the model for series, against dense algebra."""

import numpy as np
import pytest
from auto_flows import pose
from numpy.testing import assert_allclose
from scipy.linalg import solve_triangular
from scipy.stats import wishart
from series import lasting
from shapes import hide, make

from graphfill.flows.auto.priors import DEFAULT_PRIORS
from graphfill.flows.auto.series import smoother
from graphfill.flows.auto.series.cycles import waves
from graphfill.flows.auto.series.neighbourhoods import AROUND, GROUP, neighbourhoods
from graphfill.flows.auto.series.persistence import fit_persistence, whitened
from graphfill.flows.auto.series.scales import Scale
from graphfill.flows.auto.snapshot import fit_snapshot
from graphfill.flows.auto.tuning import Tuner


def dense_covariance(fading, multiples, covariances):
    """Of all departures, row by row."""
    n = len(fading)
    carried = np.array([[np.prod(fading[s + 1 : t + 1]) for s in range(n)] for t in range(n)])
    carried = np.tril(carried)
    lasts = np.kron(carried * multiples[:, 0] @ carried.T, covariances[0])
    return lasts + np.kron(np.diag(multiples[:, 1]), covariances[1])


@pytest.fixture(params=[2048, 4], ids=["whole", "in windows"])
def smoothed(request, monkeypatch):
    monkeypatch.setattr(smoother, "WINDOW", request.param)
    rng = np.random.default_rng(0)
    noise = rng.choice([0.0, 0.3, np.inf], (11, 3))
    noise[5] = np.inf
    rows = smoother.Rows(rng.normal(size=(11, 3)), noise, rng.random(11), 1 + rng.random((11, 2)))
    covariances = wishart(4, np.eye(3)).rvs(2, rng)
    return rows, covariances, smoother.smooth(rows, covariances, predict=True)


def test_the_smoother_predicts_each_cell_from_all_other_readings(smoothed):
    rows, covariances, found = smoothed
    whole, noise = dense_covariance(*rows[2:], covariances), rows.noise.ravel()
    for cell in range(noise.size):
        others = np.isfinite(noise) & (np.arange(noise.size) != cell)
        among = whole[np.ix_(others, others)] + np.diag(noise[others])
        weights = np.linalg.solve(among, whole[others, cell])
        assert_allclose(found.mean.flat[cell], weights @ rows.departure.ravel()[others], atol=1e-9)
        assert_allclose(
            found.variance.flat[cell], whole[cell, cell] - weights @ whole[others, cell]
        )


def test_the_smoothers_moments_give_the_likelihoods_gradient(smoothed):
    rows, covariances, found = smoothed
    read, rng = np.isfinite(rows.noise).ravel(), np.random.default_rng(1)

    def likelihood(multiples, covariances):
        whole = dense_covariance(rows.fading, multiples, covariances)[np.ix_(read, read)]
        whole, values = whole + np.diag(rows.noise.ravel()[read]), rows.departure.ravel()[read]
        return -(np.linalg.slogdet(whole)[1] + values @ np.linalg.solve(whole, values)) / 2

    change, log_change = wishart(3, np.eye(3)).rvs(2, rng), rng.normal(size=(11, 2))
    moved = likelihood(rows.multiples * np.exp(1e-7 * log_change), covariances + 1e-7 * change)
    slope = np.sum(np.subtract(*found.moments) * change)
    slope += np.sum((found.row_moments[:, 0] - found.row_moments[:, 1]) * log_change)
    assert_allclose((moved - likelihood(rows.multiples, covariances)) / 1e-7, slope / 2, rtol=1e-4)


def test_whitening_divides_by_the_root_of_the_covariance():
    rng = np.random.default_rng(0)
    steps, noise, columns = np.cumsum(rng.random(9)), rng.random(9), rng.normal(size=(9, 2))
    whole = 2 * np.exp(-np.abs(steps[:, None] - steps) / 3) + np.diag(0.5 + noise)
    expected = solve_triangular(np.linalg.cholesky(whole), columns, lower=True)
    assert_allclose(whitened(columns, noise, steps, 3.0, 2.0, 0.5), expected)


def test_persistence_is_recovered_through_gaps():
    rng = np.random.default_rng(0)
    departure = 2 * lasting((2000, 6), 12, rng) + rng.normal(size=(2000, 6))
    noise = rng.choice([0.0, np.inf], departure.shape)
    found, _ = fit_persistence(departure, noise, np.arange(2000.0), np.zeros(6), DEFAULT_PRIORS)
    assert_allclose(np.mean(found, axis=1), [12, 4, 1], rtol=0.4)


@pytest.mark.parametrize("cycle", [3, 7, 24, 96])
def test_a_cycle_is_found_without_a_clock(cycle):
    rng, steps = np.random.default_rng(0), np.arange(600)
    values = np.exp(np.sin(2 * np.pi * steps / cycle))[:, None] + 0.3 * lasting((600, 8), 4, rng)
    values[rng.random(values.shape) < 0.5] = np.nan
    slot = waves(np.full(600, np.nan), 1.0 * steps, values).slot
    assert slot.tolist() == (steps % cycle).tolist()


@pytest.mark.parametrize("power", [0.0, 0.5, 1.0])
def test_a_scale_can_be_undone_and_knows_its_slope(power):
    scale, flow = Scale(np.array([-7.0]), np.array([power]), 100.0), np.array([-90.0, -1, 0.1, 4])
    assert_allclose(scale.flow(scale.of(flow)), flow, rtol=1e-6)
    assert_allclose((scale.of(flow) - scale.of(flow + 1e-4)) / 1e-4, scale.slope(flow), rtol=1e-3)


@pytest.mark.parametrize("shape", ["road", "hubs", "many_components"])
def test_each_meter_is_estimated_in_one_small_neighbourhood(shape):
    graph = make(shape, 300)
    places = neighbourhoods(graph, np.stack([graph.tail, graph.head]), np.ones(graph.n_edges, bool))
    assert sorted(np.concatenate([place.own for place in places])) == list(range(graph.n_edges))
    assert all(len(set(place.meters)) == place.meters.size <= GROUP + AROUND for place in places)


def test_spreading_many_rows_at_once_is_solving_each():
    rng, graph = np.random.default_rng(0), make("road", 60)
    snapshot = fit_snapshot(pose(graph, hide(rng.normal(size=60), 0.4, rng)), DEFAULT_PRIORS)
    tuner = Tuner(snapshot.candidates, snapshot.candidates.flexible(), snapshot.observed)
    gaussian = tuner.gaussian
    gaussian.condition(tuner.variances())
    rows = rng.normal(size=(9, gaussian.graph.n_edges))
    for row, flow, dual in zip(rows, *gaussian.spread(rows), strict=True):
        solution = gaussian.solve(row)
        assert_allclose([flow, dual], [solution.flow, solution.noise_dual], atol=1e-7)
