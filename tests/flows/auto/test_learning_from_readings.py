import numpy as np
import pytest
from auto_flows import (
    conserved_flow,
    coverage,
    estimate,
    net_traffic,
    plan,
    pose,
    rewritten,
    rho,
    suspected,
    traffic,
)
from numpy.testing import assert_allclose
from shapes import SHAPES, hide, make

from graphfill.flows.auto import layout
from graphfill.flows.imputation import flow_ssl
from graphfill.flows.rrqr import rrqr
from graphfill.flows.synthetic import synthetic_flow
from graphfill.graph import Graph


@pytest.mark.parametrize("shape", SHAPES)
def test_tuning_costs_little_where_flowssl_is_the_right_model(shape):
    rng = np.random.default_rng(0)
    graph = make(shape, 600)
    truth = synthetic_flow(graph, rng)
    readings = hide(truth, 0.4, rng)
    assert rho(truth, estimate(graph, readings).flow) > rho(truth, flow_ssl(graph, readings)) - 0.01


def test_flow_that_enters_everywhere_is_not_forced_to_balance():
    rng = np.random.default_rng(0)
    graph = make("grid", 600)
    truth = np.linalg.lstsq(graph.incidence.toarray(), rng.normal(size=graph.n_nodes))[0]
    readings = hide(truth, 0.4, rng)
    published = max(rho(truth, flow_ssl(graph, readings)), rho(truth, readings))
    assert rho(truth, estimate(graph, readings).flow) > published + 0.1


def test_a_conserved_flow_is_recovered_from_one_reading_per_cycle():
    rng = np.random.default_rng(0)
    graph = make("grid", 200)
    truth = conserved_flow(graph, rng)
    readings = np.full(truth.size, np.nan)
    chosen = rrqr(graph, graph.n_edges - graph.n_nodes + 1, rng)
    readings[chosen] = truth[chosen]
    assert_allclose(estimate(graph, readings).flow, truth, atol=0.03 * truth.std())


def test_one_way_counts_beat_the_mean_count_and_are_never_negative():
    rng = np.random.default_rng(0)
    graph, truth = traffic(300, rng)
    readings = hide(truth, 0.2, rng)
    found = estimate(graph, readings, counts=True)
    of_mean = np.where(np.isnan(readings), np.nanmean(readings), readings)
    assert np.linalg.norm(found.flow - truth) < 0.7 * np.linalg.norm(of_mean - truth)
    assert found.low.min() >= 0


@pytest.mark.parametrize("noise", [0.0, 0.1])
@pytest.mark.parametrize(
    ("shape", "factored"), [("road", "always"), ("road", "once"), ("random", "never")]
)
def test_intervals_and_the_cross_validated_error_hold_for_hidden_edges(
    noise, shape, factored, monkeypatch
):
    if factored != "always":
        monkeypatch.setattr(
            layout, "_budget", lambda *_: layout.Budget(factored == "once", False, 0)
        )
    rng = np.random.default_rng(0)
    graph = make(shape, 2000)
    truth = synthetic_flow(graph, rng)
    readings = hide(truth * (1 + noise * rng.normal(size=truth.size)), 0.5, rng)
    found, unread = estimate(graph, readings), np.isnan(readings)
    error = np.linalg.norm((np.nan_to_num(found.flow) - truth)[unread]) / np.linalg.norm(
        truth[unread]
    )
    assert 0.85 <= coverage(found, truth, readings) <= 0.95
    assert found.cross_validated_error == pytest.approx(error, abs=0.07)


def test_dead_meters_are_found_among_many_readings():
    rng = np.random.default_rng(0)
    graph = make("road", 500)
    truth = conserved_flow(graph, rng)
    readings = hide(truth, 0.9, rng)
    assert estimate(graph, readings).suspects.size == 0
    dead = np.nanargmax(np.abs(readings))
    readings[dead] = 0.0
    assert suspected(estimate(graph, readings), readings) == [dead]


@pytest.mark.parametrize("dead", [10, 30])
def test_a_dead_meter_between_equal_readings_is_blamed(dead):
    chain = Graph(61, np.arange(60), np.arange(1, 61))
    readings = np.where(np.arange(60) == dead, 0.0, 100.0)
    assert estimate(chain, readings).suspects.tolist() == [dead]


@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("fraction", [0.03, 0.3])
def test_units_row_order_and_direction_do_not_matter(one_way, fraction):
    rng = np.random.default_rng(0)
    graph, truth = (traffic if one_way else net_traffic)(150, rng)
    readings = hide(truth, fraction, rng)
    other, rows, signs = rewritten(graph, rng, flip=not one_way)
    first = estimate(graph, readings, counts=one_way)
    second = estimate(other, 1e7 * signs * readings[rows], counts=one_way)
    tolerance = 1e-4 * truth.std()
    assert_allclose(second.flow / 1e7, signs * first.flow[rows], atol=tolerance)
    assert_allclose(
        (second.high - second.low) / 1e7, (first.high - first.low)[rows], atol=10 * tolerance
    )


def random_case(rng):
    """An untidy multigraph, readings of wildly different sizes, and any mix of knowledge."""
    n, m = rng.integers(2, 40), rng.integers(1, 90)
    graph, one_way = Graph(n, *rng.integers(n, size=(2, m))), rng.random() < 0.5
    flow = rng.normal(size=m) * rng.lognormal(0, rng.choice([0, 4]), m) * (rng.random(m) < 0.8)
    flow = hide(np.abs(flow) if one_way else flow, rng.random(), rng)

    def sizes(count):
        return rng.choice([np.nan, 0.0, 1.0, 1.0], count) * rng.lognormal(0, 2, count)

    facts = {
        "boundary": rng.random(n) < 0.2,
        "closed": rng.random(m) < 0.1,
        "supply": sizes(n) * rng.choice([-1, 1], n),
        "supply_error": sizes(n),
        "two_way": rng.random(m) < 0.5,
        "coordinates": np.column_stack([sizes(n), sizes(n)]),
        "attributes": {"width": sizes(m), "kind": rng.integers(-1, 3, m)},
    } | {name: sizes(m) for name in ("capacity", "error", "resistance", "travel_cost", "prior")}
    known = {name: values for name, values in facts.items() if rng.random() < 0.3}
    return graph, flow, known | {"counts": one_way, "resistance_exponent": 1.852}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(60))
def test_any_input_gives_ordered_bounded_estimates_and_a_full_plan(seed):
    graph, flow, facts = random_case(np.random.default_rng(seed))
    found, unread = estimate(graph, flow, **facts), np.isnan(flow)
    assert np.array_equal(found.flow[~unread], flow[~unread])
    known = ~np.isnan(found.flow)
    ordered = np.array([found.low, found.flow, found.high])[:, known]
    assert np.isfinite(ordered).all()
    assert np.all(np.diff(ordered, axis=0) >= 0)
    assert not facts["counts"] or np.all(ordered >= 0)

    free = np.flatnonzero(unread & ~pose(graph, flow, **facts).shut)
    chosen = plan(graph, free.size, flow, **facts)
    assert sorted(chosen.edges) == free.tolist()
    assert np.all(np.diff([1, *chosen.expected_error, 0]) <= 0)


def test_slightly_noisy_readings_are_not_held_to_exact_conservation():
    rng = np.random.default_rng(0)
    graph = make("road", 1200)
    truth = conserved_flow(graph, rng)
    readings = hide(truth + 0.03 * truth.std() * rng.normal(size=truth.size), 0.5, rng)
    found = estimate(graph, readings)
    assert found.suspects.size == 0
    assert 0.85 <= coverage(found, truth, readings) <= 0.97
