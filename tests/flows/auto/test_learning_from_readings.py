import numpy as np
import pytest
from auto_flows import conserved_flow, net_traffic, rewritten, rho, traffic
from graphfill.flows.knowledge import Knowledge
from numpy.testing import assert_allclose
from shapes import SHAPES, hide, make

from graphfill.flows.auto import layout
from graphfill.flows.auto.imputation import estimate_flows, impute
from graphfill.flows.auto.sensors import plan_sensors
from graphfill.flows.imputation import flow_ssl
from graphfill.flows.rrqr import rrqr
from graphfill.flows.synthetic import synthetic_flow
from graphfill.graph import Graph

ONE_WAY = Knowledge(nonnegative=True)


def coverage(estimate, truth, readings):
    judged = np.isnan(readings) & ~np.isnan(estimate.flow)
    return np.mean(((estimate.low <= truth) & (truth <= estimate.high))[judged])


@pytest.mark.parametrize("shape", SHAPES)
def test_tuning_costs_little_where_flowssl_is_the_right_model(shape):
    rng = np.random.default_rng(0)
    graph = make(shape, 600)
    truth = synthetic_flow(graph, rng)
    readings = hide(truth, 0.4, rng)
    assert rho(truth, impute(graph, readings)) > rho(truth, flow_ssl(graph, readings)) - 0.01


def test_flow_that_enters_everywhere_is_not_forced_to_balance():
    rng = np.random.default_rng(0)
    graph = make("grid", 600)
    truth = np.linalg.lstsq(graph.incidence.toarray(), rng.normal(size=graph.n_nodes))[0]
    readings = hide(truth, 0.4, rng)
    published = max(rho(truth, flow_ssl(graph, readings)), rho(truth, readings))
    assert rho(truth, impute(graph, readings)) > published + 0.1


def test_a_conserved_flow_is_recovered_from_one_reading_per_cycle():
    rng = np.random.default_rng(0)
    graph = make("grid", 200)
    truth = conserved_flow(graph, rng)
    readings = np.full(truth.size, np.nan)
    chosen = rrqr(graph, graph.n_edges - graph.n_nodes + 1, rng)
    readings[chosen] = truth[chosen]
    assert_allclose(impute(graph, readings), truth, atol=0.03 * truth.std())


def test_one_way_counts_beat_the_mean_count_and_are_never_negative():
    rng = np.random.default_rng(0)
    graph, truth = traffic(300, rng)
    readings = hide(truth, 0.2, rng)
    estimate = estimate_flows(graph, readings, ONE_WAY)
    of_mean = np.where(np.isnan(readings), np.nanmean(readings), readings)
    assert np.linalg.norm(estimate.flow - truth) < 0.7 * np.linalg.norm(of_mean - truth)
    assert estimate.low.min() >= 0


@pytest.mark.parametrize("noise", [0.0, 0.1])
@pytest.mark.parametrize(
    ("shape", "factored"), [("road", "always"), ("road", "once"), ("random", "never")]
)
def test_intervals_and_the_cross_validated_error_hold_for_hidden_edges(
    noise, shape, factored, monkeypatch
):
    if factored != "always":
        monkeypatch.setattr(layout, "_affordable", lambda *_: (factored == "once", False, 0))
    rng = np.random.default_rng(0)
    graph = make(shape, 2000)
    truth = synthetic_flow(graph, rng)
    readings = hide(truth * (1 + noise * rng.normal(size=truth.size)), 0.5, rng)
    estimate, unread = estimate_flows(graph, readings), np.isnan(readings)
    error = np.linalg.norm((np.nan_to_num(estimate.flow) - truth)[unread]) / np.linalg.norm(
        truth[unread]
    )
    assert 0.85 <= coverage(estimate, truth, readings) <= 0.95
    assert estimate.cross_validated_error == pytest.approx(error, abs=0.07)


def test_dead_meters_are_found_among_many_readings():
    rng = np.random.default_rng(0)
    graph = make("road", 500)
    truth = conserved_flow(graph, rng)
    readings = hide(truth, 0.9, rng)
    assert estimate_flows(graph, readings).suspects.size == 0
    dead = np.nanargmax(np.abs(readings))
    readings[dead] = 0.0
    assert estimate_flows(graph, readings).suspects.tolist() == [dead]


@pytest.mark.parametrize("dead", [10, 30, 59])
def test_a_zero_is_blamed_before_a_leak_or_a_neighbour(dead):
    """On the last edge, a leak at its inner end would explain the readings as well."""
    chain = Graph(61, np.arange(60), np.arange(1, 61))
    readings = np.where(np.arange(60) == dead, 0.0, 100.0)
    assert estimate_flows(chain, readings).suspects.tolist() == [dead]


@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("fraction", [0.03, 0.3])
def test_units_row_order_and_direction_do_not_matter(one_way, fraction):
    rng = np.random.default_rng(0)
    graph, truth = (traffic if one_way else net_traffic)(150, rng)
    readings, knowledge = hide(truth, fraction, rng), Knowledge(nonnegative=one_way)
    other, rows, signs = rewritten(graph, rng, flip=not one_way)
    first = estimate_flows(graph, readings, knowledge)
    second = estimate_flows(other, 1e7 * signs * readings[rows], knowledge)
    tolerance = 1e-4 * truth.std()
    assert_allclose(second.flow / 1e7, signs * first.flow[rows], atol=tolerance)
    assert_allclose(
        (second.high - second.low) / 1e7, (first.high - first.low)[rows], atol=10 * tolerance
    )
    assert np.array_equal(impute(graph, readings, knowledge), first.flow)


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
    } | {name: sizes(m) for name in ("capacity", "reading_error", "resistance", "travel_cost")}
    known = {name: values for name, values in facts.items() if rng.random() < 0.3}
    return graph, flow, Knowledge(nonnegative=one_way, resistance_exponent=1.852, **known)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_any_input_gives_ordered_bounded_estimates_and_a_full_plan(seed):
    graph, flow, knowledge = random_case(np.random.default_rng(seed))
    estimate, unread = estimate_flows(graph, flow, knowledge), np.isnan(flow)
    assert np.array_equal(estimate.flow[~unread], flow[~unread])
    known = ~np.isnan(estimate.flow)
    ordered = np.array([estimate.low, estimate.flow, estimate.high])[:, known]
    assert np.isfinite(ordered).all()
    assert np.all(np.diff(ordered, axis=0) >= 0)
    assert not knowledge.nonnegative or np.all(ordered >= 0)
    if knowledge.capacity is not None:
        assert not np.any(np.abs(estimate.flow[unread]) > 1.000001 * knowledge.capacity[unread])

    free = np.flatnonzero(unread & ~layout.shut_edges(flow, knowledge))
    plan = plan_sensors(graph, free.size, flow, knowledge)
    assert sorted(plan.edges) == free.tolist()
    assert np.all(np.diff([1, *plan.expected_error, 0]) <= 0)


def test_slightly_noisy_readings_are_not_held_to_exact_conservation():
    rng = np.random.default_rng(0)
    graph = make("road", 1200)
    truth = conserved_flow(graph, rng)
    readings = hide(truth + 0.03 * truth.std() * rng.normal(size=truth.size), 0.5, rng)
    estimate = estimate_flows(graph, readings)
    assert estimate.suspects.size == 0
    assert 0.85 <= coverage(estimate, truth, readings) <= 0.97
