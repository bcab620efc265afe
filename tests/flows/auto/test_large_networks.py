"""What large networks get, on networks that count as large under lower thresholds."""

import numpy as np
import pytest
from auto_flows import (
    conserved_flow,
    coverage,
    estimate,
    hidden_error,
    net_traffic,
    plan,
    pose,
    suspected,
    traffic,
)
from numpy.testing import assert_allclose, assert_array_equal
from shapes import hide, make

from graphfill.flows.auto import design, fields, gaussian, layout, regression, sample
from graphfill.flows.auto.chains import find_chains
from graphfill.flows.auto.observations import observe
from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.auto.snapshot import fit_snapshot
from graphfill.graph import Graph
from graphfill.linalg import factor
from graphfill.support import jit


def count_as_large(monkeypatch):
    monkeypatch.setattr(layout, "TUNING_CHAINS", 100)
    monkeypatch.setattr(layout, "TUNING_READINGS", 300)
    monkeypatch.setattr(sample, "N_DISTRICTS", 2)
    monkeypatch.setattr(factor, "MANY_EDGES", 0)
    monkeypatch.setattr(gaussian, "MANY_EDGES", 0)


def drawn(graph, readings, **known):
    snapshot = fit_snapshot(pose(graph, readings, **known), FlowPriors())
    return snapshot, sample.draw_sample(snapshot.candidates, snapshot.observed)


@pytest.mark.parametrize("counts", [False, True])
def test_tuning_on_districts_is_about_as_good_as_on_the_whole(counts, monkeypatch):
    rng = np.random.default_rng(0)
    graph, truth = traffic(1500, rng) if counts else net_traffic(3000, rng)
    readings = hide(truth, 0.4, rng)
    on_whole = hidden_error(estimate(graph, readings, counts=counts), truth, readings)
    count_as_large(monkeypatch)
    snapshot, part = drawn(graph, readings, counts=counts)
    assert part.links.size < snapshot.layout.links.n_edges / 2
    assert hidden_error(snapshot.estimate, truth, readings) < on_whole + 0.01
    assert 0.85 < coverage(snapshot.estimate, truth, readings) < 0.97

    # A conserved flow stays so in the sample, except at the cuts.
    links, kept = snapshot.layout.links, part.candidates.layout.links
    flow = rng.normal(size=links.n_edges)
    differs = ~np.isclose(kept.incidence @ flow[part.links], (links.incidence @ flow)[part.nodes])
    assert differs.any()
    assert not differs[~part.is_cut].any()


def test_counts_beyond_the_room_of_the_process_are_followed_along_roads(monkeypatch):
    rng = np.random.default_rng(0)
    graph, truth = traffic(1500, rng)
    readings = hide(truth, 0.2, rng)
    monkeypatch.setattr(regression, "MOST_READINGS", 40)
    snapshot = fit_snapshot(pose(graph, readings, counts=True), FlowPriors())
    prediction, is_net = snapshot.candidates.flow.prediction, snapshot.layout.is_net
    rough, refined = (
        np.linalg.norm((snapshot.on_edges(size * ~is_net) - truth)[np.isnan(readings)])
        for size in (prediction.size, prediction.refined)
    )
    assert refined < 0.95 * rough

    roads = fields.corridors(snapshot.layout, 0.01, FlowPriors(), signed=False)
    links = np.flatnonzero(snapshot.observed.read)
    values, fold = snapshot.observed.value[links], rng.integers(3, size=links.size)
    covariance = fields.covariance(roads, links)

    def kriged(known):
        among = covariance[links[known]][:, known] + np.eye(known.sum())
        return covariance[:, known] @ np.linalg.solve(among, values[known])

    expected = kriged(fold >= 0)
    for number in range(3):
        expected[links[fold == number]] = kriged(fold != number)[links[fold == number]]
    assert_allclose(fields.smoothed(roads, links, values, fold), expected, atol=1e-8)


@pytest.mark.parametrize("shape", ["hubs", "grid"])
def test_small_counts_that_are_equal_by_chance_are_no_copies(shape):
    rng = np.random.default_rng(0)
    graph = make(shape, 4000)
    readings = hide(rng.geometric(0.1, graph.n_edges).astype(float), 0.3, rng)
    degree = np.diff(graph.adjacency.indptr)
    readings[(graph.tail == (node := np.argmax(degree == 4))) | (graph.head == node)] = 777.0
    chains = find_chains(pose(graph, readings, counts=True), np.ones(graph.n_edges, bool))
    observed = observe(layout.lay_out(chains, FlowPriors()))
    assert observed.n_sites > 0.97 * observed.read.sum()
    copies = np.isclose(observed.value * observed.unit, 777.0)
    assert copies.sum() > 1
    assert np.unique(observed.site[copies]).size == 1


def test_a_gross_error_outside_the_districts_is_found_and_conservation_stays_exact(monkeypatch):
    count_as_large(monkeypatch)
    rng = np.random.default_rng(0)
    graph = make("grid", 1200)
    truth = conserved_flow(graph, rng)
    readings = hide(truth, 0.9, rng)
    snapshot, part = drawn(graph, readings)
    outside = ~np.isin(snapshot.layout.chains.of_edge, part.links)
    wrong = np.nanargmax(np.abs(readings) * outside)
    readings[wrong] *= 10
    found = estimate(graph, readings)
    assert suspected(found, readings) == [wrong]
    assert hidden_error(found, truth, readings) < 0.15


def test_a_random_graph_has_no_districts(monkeypatch):
    count_as_large(monkeypatch)
    rng = np.random.default_rng(0)
    assert drawn(make("random", 900), hide(rng.normal(size=900), 0.9, rng))[1] is None


def test_threads_leave_the_result_alone_and_the_row_order_the_districts(monkeypatch):
    count_as_large(monkeypatch)
    rng = np.random.default_rng(0)
    graph, truth = traffic(800, rng)
    readings, found = hide(truth * rng.lognormal(0, 0.05, truth.size), 0.7, rng), []
    for threads in (1, 2):
        monkeypatch.setattr(jit, "thread_count", lambda threads=threads: threads)
        each = estimate(graph, readings, counts=True)
        found.append(np.r_[each.flow, each.high, plan(graph, 20, readings, counts=True).edges])
    assert_array_equal(*found)

    rows, names = rng.permutation(graph.n_edges), rng.permutation(graph.n_nodes)
    shuffled = Graph(graph.n_nodes, names[graph.tail[rows]], names[graph.head[rows]])
    first = estimate(graph, readings, {"trees"}, counts=True)
    again = estimate(shuffled, readings[rows], {"trees"}, counts=True)
    assert_allclose(again.flow, first.flow[rows], atol=1e-6 * truth.std())


def test_sensors_with_room_gain_nearly_as_much_in_groups_as_singly(monkeypatch):
    graph = make("road", 6000)
    singly = plan(graph, 160)
    monkeypatch.setattr(design, "ROOM", 300)
    grouped = plan(graph, 160)
    assert set(grouped.edges) != set(singly.edges)
    assert 1 - grouped.expected_error[-1] > 0.97 * (1 - singly.expected_error[-1])
