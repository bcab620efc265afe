import numpy as np
import pytest
from auto_flows import conserved_flow, net_traffic, parse, rewritten, rho, traffic
from graphfill.flows.knowledge import Knowledge
from numpy.testing import assert_allclose
from shapes import hide, make

from graphfill.errors import InputError
from graphfill.flows.auto import design
from graphfill.flows.auto.gaussian import Gaussian, Variances
from graphfill.flows.auto.imputation import impute
from graphfill.flows.auto.layout import lay_out
from graphfill.flows.auto.routes import assign_traffic
from graphfill.flows.auto.sensors import adaptive, plan_sensors
from graphfill.flows.incidence import cycle_rank, subgraph


def read_only(truth, edges):
    readings = np.full(truth.size, np.nan)
    readings[edges] = truth[edges]
    return readings


def test_each_pick_is_the_one_that_lowers_the_total_variance_most(monkeypatch):
    monkeypatch.setattr(design, "BATCH", 4)
    rng = np.random.default_rng(0)
    graph = make("road", 40)
    variances = Variances(
        0.5 + rng.random(40), np.full(graph.n_nodes, 0.1), np.full(40, np.inf), np.zeros(0)
    )
    layout, model = lay_out(graph, Knowledge(), np.zeros(40, bool)), Gaussian(graph, (), exact=True)
    edges, totals = design.Design(layout, model, variances, np.ones(40, bool)).choose(10)

    incidence = graph.incidence.toarray()
    covariance = np.linalg.inv(np.diag(1 / variances.edge) + incidence.T @ incidence / 0.1)
    for edge, total in zip(edges, totals[1:], strict=True):
        assert edge == np.argmax((covariance**2).sum(axis=0) / (covariance.diagonal() + 1e-9))
        covariance -= np.outer(covariance[edge], covariance[edge]) / covariance[edge, edge]
        assert total == pytest.approx(np.trace(covariance), rel=1e-3)


def test_as_many_sensors_as_cycles_leave_a_spanning_tree():
    graph, _ = parse("a,b, / b,c, / c,a, / c,d, / d,a,")
    unread = np.setdiff1d(np.arange(5), plan_sensors(graph, 2).edges)
    assert cycle_rank(subgraph(graph, unread)) == 0


def test_read_closed_and_forbidden_edges_get_no_sensor_and_loops_come_last():
    graph, flow = parse("a,a, / a,b,1 / b,c, / c,a, / c,d, / d,a,")
    knowledge, allowed = Knowledge(closed=np.arange(6) == 2), np.arange(6) != 3
    plan = plan_sensors(graph, 3, flow, knowledge, allowed=allowed)
    assert sorted(plan.edges[:2]) == [4, 5]
    assert plan.edges[2] == 0
    assert plan.expected_error.size == 3
    assert plan_sensors(graph, 0).edges.size == 0
    with pytest.raises(InputError, match="3 candidate"):
        plan_sensors(graph, 4, flow, knowledge, allowed=allowed)


@pytest.mark.parametrize("in_groups", [False, True])
def test_chosen_sensors_beat_random_ones_and_the_expected_error_falls(in_groups, monkeypatch):
    if in_groups:
        monkeypatch.setattr(design, "MOST_SINGLE_WORK", 0)
    rng = np.random.default_rng(0)
    graph = make("road", 400)
    truth, plan = conserved_flow(graph, rng), plan_sensors(graph, 120)
    assert np.unique(plan.edges).size == 120
    assert np.all(np.diff([1, *plan.expected_error]) <= 0)
    at_random = np.mean([rho(truth, impute(graph, hide(truth, 0.3, rng))) for _ in range(3)])
    assert rho(truth, impute(graph, read_only(truth, plan.edges))) > at_random + 0.03


@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("fraction", [0.0, 0.2])
def test_the_plan_ignores_units_row_order_and_direction(one_way, fraction):
    rng = np.random.default_rng(0)
    graph, truth = (traffic if one_way else net_traffic)(150, rng)
    readings, knowledge = hide(truth, fraction, rng), Knowledge(nonnegative=one_way)
    other, rows, signs = rewritten(graph, rng, flip=not one_way)
    first = plan_sensors(graph, 15, readings, knowledge)
    second = plan_sensors(other, 15, 1e-6 * signs * readings[rows], knowledge)
    assert rows[second.edges].tolist() == first.edges.tolist()
    assert_allclose(second.expected_error, first.expected_error, rtol=1e-5)


def test_adaptive_reads_only_what_it_chose_a_hundredth_at_a_time():
    rng = np.random.default_rng(0)
    graph, asked = make("untidy", 300), []
    truth = rng.normal(size=graph.n_edges)

    def read(edges):
        asked.append(edges)
        return truth[edges]

    chosen = adaptive(graph, 40, rng, read=read)
    assert np.concatenate(asked).tolist() == chosen.tolist()
    assert np.unique(chosen).size == 40
    assert max(edges.size for edges in asked) == np.ceil(graph.n_edges / 100)


def test_adaptive_sensors_follow_the_flow_to_where_it_is():
    rng = np.random.default_rng(0)
    graph = make("grid", 420)
    busy = graph.head < graph.n_nodes / 3
    truth = rng.normal(size=graph.n_edges) * np.where(busy, 1.0, 0.02)
    assert busy[adaptive(graph, 130, rng, read=truth.__getitem__)].mean() > 1.5 * busy.mean()


def test_routes_on_a_tree_are_counted_once_per_pair_with_their_turns():
    graph, _ = parse("a,b, / b,c, / b,d,")
    terminals = np.array([True, False, True, False])
    routes = assign_traffic(graph, terminals, np.arange(4), np.ones(3), directed=False)
    assert_allclose(routes.load, np.array([1, 1, 0]) * routes.load[0])
    assert sorted(zip(routes.turns.tail, routes.turns.head, strict=True)) == [(0, 1), (4, 3)]
    assert routes.turns.weight.sum() == pytest.approx(routes.load[0])
