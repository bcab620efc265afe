import networkx as nx
import numpy as np
import pytest
from auto_flows import (
    conserved_flow,
    estimate,
    net_traffic,
    parse,
    plan,
    pose,
    rewritten,
    rho,
    traffic,
)
from numpy.testing import assert_allclose
from shapes import hide, make

from graphfill.flows.auto import design
from graphfill.flows.auto.chains import find_chains
from graphfill.flows.auto.gaussian import Gaussian, Variances
from graphfill.flows.auto.layout import lay_out
from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.auto.routes import Trips, assign_traffic
from graphfill.flows.auto.sensors import adaptive, plan_sensors
from graphfill.flows.incidence import cycle_rank, subgraph
from graphfill.problems import SensorProblem


def adaptively(graph, budget, read):
    return adaptive(
        SensorProblem(pose(graph), budget, np.ones(graph.n_edges, bool), read), None
    ).edges


def read_only(truth, edges):
    readings = np.full(truth.size, np.nan)
    readings[edges] = truth[edges]
    return readings


def test_each_pick_is_the_one_that_lowers_the_total_variance_most(monkeypatch):
    monkeypatch.setattr(design, "BATCH", 4)
    rng = np.random.default_rng(0)
    chains = find_chains(pose(make("road", 40), boundary=np.ones(31, bool)), np.ones(40, bool))
    graph = chains.problem.graph
    variances = Variances(
        0.5 + rng.random(40), np.full(graph.n_nodes, 0.1), np.full(40, np.inf), np.zeros(0)
    )
    layout, model = lay_out(chains, FlowPriors()), Gaussian(graph, (), exact=True)
    edges, totals = design.Design(layout, model, variances, np.ones(40, bool)).choose(10)

    incidence = graph.incidence.toarray()
    covariance = np.linalg.inv(np.diag(1 / variances.edge) + incidence.T @ incidence / 0.1)
    for edge, total in zip(edges, totals[1:], strict=True):
        assert edge == np.argmax((covariance**2).sum(axis=0) / (covariance.diagonal() + 1e-9))
        covariance -= np.outer(covariance[edge], covariance[edge]) / covariance[edge, edge]
        assert total == pytest.approx(np.trace(covariance), rel=1e-3)


def test_as_many_sensors_as_cycles_leave_a_spanning_tree():
    graph, _ = parse("a,b, / b,c, / c,a, / c,d, / d,a,")
    unread = np.setdiff1d(np.arange(5), plan(graph, 2).edges)
    assert cycle_rank(subgraph(graph, unread)) == 0


def test_read_closed_and_forbidden_edges_get_no_sensor_and_loops_come_last():
    graph, flow = parse("a,a, / a,b,1 / b,c, / c,a, / c,d, / d,a,")
    flows = pose(graph, flow, closed=np.arange(6) == 2)
    chosen = plan_sensors(SensorProblem(flows, 3, np.isin(np.arange(6), [0, 4, 5])), None)
    assert sorted(chosen.edges[:2]) == [4, 5]
    assert chosen.edges[2] == 0
    assert chosen.expected_error.size == 3
    assert plan(graph, 0).edges.size == 0


@pytest.mark.parametrize("in_groups", [False, True])
def test_chosen_sensors_beat_random_ones_and_the_expected_error_falls(in_groups, monkeypatch):
    if in_groups:
        monkeypatch.setattr(design, "MOST_SINGLE_WORK", 0)
    rng = np.random.default_rng(0)
    graph = make("road", 400)
    truth, chosen = conserved_flow(graph, rng), plan(graph, 120)
    assert np.unique(chosen.edges).size == 120
    assert np.all(np.diff([1, *chosen.expected_error]) <= 0)
    at_random = np.mean([rho(truth, estimate(graph, hide(truth, 0.3, rng)).flow) for _ in range(3)])
    assert rho(truth, estimate(graph, read_only(truth, chosen.edges)).flow) > at_random + 0.03


@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("fraction", [0.0, 0.2])
def test_the_plan_ignores_units_row_order_and_direction(one_way, fraction):
    rng = np.random.default_rng(0)
    graph, truth = (traffic if one_way else net_traffic)(150, rng)
    readings = hide(truth, fraction, rng)
    other, rows, signs = rewritten(graph, rng, flip=not one_way)
    first = plan(graph, 15, readings, counts=one_way)
    second = plan(other, 15, 1e-6 * signs * readings[rows], counts=one_way)
    assert rows[second.edges].tolist() == first.edges.tolist()
    assert_allclose(second.expected_error, first.expected_error, rtol=1e-5)


def test_adaptive_reads_only_what_it_chose_a_hundredth_at_a_time():
    rng = np.random.default_rng(0)
    graph, asked = make("untidy", 300), []
    truth = rng.normal(size=graph.n_edges)

    def read(edges):
        asked.append(edges)
        return truth[edges]

    chosen = adaptively(graph, 40, read)
    assert np.concatenate(asked).tolist() == chosen.tolist()
    assert np.unique(chosen).size == 40
    assert max(edges.size for edges in asked) == np.ceil(graph.n_edges / 100)


def test_adaptive_sensors_follow_the_flow_to_where_it_is():
    rng = np.random.default_rng(0)
    graph = make("grid", 420)
    busy = graph.head < graph.n_nodes / 3
    truth = rng.normal(size=graph.n_edges) * np.where(busy, 1.0, 0.02)
    assert busy[adaptively(graph, 130, truth.__getitem__)].mean() > 1.5 * busy.mean()


def test_routes_on_a_tree_are_counted_once_per_pair_with_their_turns():
    graph, _ = parse("a,b, / b,c, / b,d,")
    trips = Trips(np.array([[1.0], [0], [1], [0]]), np.array([np.inf]), np.array([np.inf]))
    routes = assign_traffic(graph, np.ones(3, bool), np.ones(3), trips, np.arange(4), 0.3)
    assert_allclose(routes.loads[:, 0], [2, 2, 0])
    assert sorted(zip(routes.turns.tail, routes.turns.head, strict=True)) == [(0, 1), (4, 3)]
    assert_allclose(routes.turns.weight, 1)


def test_without_misjudgement_or_decay_loads_are_the_edges_betweenness():
    graph = make("grid", 60)
    trips = Trips(np.ones((graph.n_nodes, 1)), np.array([np.inf]), np.array([np.inf]))
    ones = np.ones(graph.n_edges)
    routes = assign_traffic(graph, ones > 0, ones, trips, np.arange(graph.n_nodes), 0.0)
    pairs = list(zip(graph.tail.tolist(), graph.head.tolist(), strict=True))
    known = nx.edge_betweenness_centrality(nx.DiGraph(nx.Graph(pairs)), normalized=False)
    assert_allclose(routes.loads[:, 0], [2 * known[pair] for pair in pairs])
