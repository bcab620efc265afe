"""What every method promises. A line in a registry enrols it here."""

from copy import deepcopy
from dataclasses import fields, is_dataclass, replace

import networkx as nx
import numpy as np
import pytest
from numpy.random import default_rng
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

from graphfill.bench.experiments.registries import ALL_CLASSIFIERS, FLOW_METHODS
from graphfill.estimates import ClassEstimate, FlowEstimate, SensorPlan
from graphfill.flows.methods import SENSOR_CHOOSERS, choose_sensors, impute
from graphfill.graph import Graph
from graphfill.nodes.methods import ESTIMATORS, classify
from graphfill.nodes.planted import planted_graph, skewed_compatibility
from graphfill.problems import UNKNOWN, FlowProblem, NodeProblem, Readings, SensorProblem
from graphfill.timeline import HOUR, Timeline

# The DC state estimate takes only a power grid, and is tested on one.
IMPUTERS = [name for name in FLOW_METHODS if name != "StateEstimate"]

# A grid of 40 streets, then a loop, a parallel street, a street apart, and a node without any.
STREETS = np.array(
    [*nx.convert_node_labels_to_integers(nx.grid_2d_graph(5, 5)).edges, (3, 3), (0, 1), (25, 26)]
)
N_NODES = 28


def flow_problem(kind):
    rng = default_rng(0)
    ends = STREETS if kind == "signed" else np.vstack([STREETS, STREETS[:, ::-1]])
    n_edges, n_periods = len(ends), {"periods": 3, "series": 30}.get(kind, 1)
    road_class = rng.integers(3, size=n_edges)
    flow = 100 * (1 + road_class) * rng.lognormal(0, 0.2, (n_periods, n_edges))
    if kind == "signed":
        flow *= rng.choice([-1, 1], n_edges)
    read = (rng.random(flow.shape) < 0.4) & (ends.max(axis=1) < 25)
    readings = Readings.of(np.where(read, flow, np.nan))
    if kind == "sums":
        edge = np.arange(2, 40, 3)
        opposite = edge + len(STREETS)
        readings = Readings.on(edge, flow[0, edge] + flow[0, opposite], opposite=opposite)
    return FlowProblem(
        Graph(N_NODES, *ends.T.copy()),
        readings[:1] if kind == "one reading" else readings,
        n_periods,
        counts=kind != "signed",
        prior=flow[0] * rng.lognormal(0, 0.3, n_edges),
        attributes={"class": road_class, "lanes": np.where(road_class, road_class, np.nan)},
        coordinates=np.column_stack(np.divmod(np.arange(N_NODES), 5.0)),
        timeline=Timeline(*HOUR * np.tile(np.arange(n_periods), (2, 1))),
    )


def node_problem(kind):
    """Three classes on a planted graph, and two more nodes that no label can reach."""
    rng = default_rng(0)
    graph, classes = planted_graph(150, 4, skewed_compatibility(3, 6), rng)
    tail, head = np.append(graph.tail, 150), np.append(graph.head, 151)
    weight = rng.uniform(0.5, 2, tail.size) if kind == "weighted" else None
    seeds = rng.choice(150, 45, replace=False)
    if kind == "one label per class":
        seeds = np.unique(classes, return_index=True)[1]
    labels = np.full(152, UNKNOWN)
    labels[seeds] = classes[seeds]
    size = np.append(classes + rng.normal(size=150), [np.nan, np.nan])
    return NodeProblem(Graph(152, tail, head, weight), labels, 3, attributes={"size": size})


def contents(value):
    if is_dataclass(value):
        return {
            each.name: contents(getattr(value, each.name)) for each in fields(value) if each.compare
        }
    return value


def run_twice(method, problem):
    """The result, which must come again, from a problem that must be left as it was."""
    before = deepcopy(contents(problem))
    first = method(problem)
    assert_equal(contents(problem), before)
    assert_equal(contents(method(problem)), contents(first))
    return first


@pytest.mark.parametrize("kind", ["signed", "counts", "sums", "periods", "series", "one reading"])
@pytest.mark.parametrize("name", IMPUTERS)
def test_an_imputer_keeps_its_contract(name, kind):
    problem = flow_problem(kind)
    estimate = run_twice(lambda problem: impute(FLOW_METHODS[name], problem), problem)
    flow, low, high, given = estimate.flow, estimate.low, estimate.high, problem.given

    assert isinstance(estimate, FlowEstimate)
    assert flow.shape == problem.shape
    assert_array_equal(flow[given], problem.flow[given])
    assert not np.isinf(flow).any()
    assert np.isfinite(flow[..., problem.measured]).any()
    assert (low is None) == (high is None)
    if low is not None:
        estimated = ~given & ~np.isnan(flow)
        assert not (flow < low).any()
        assert not (flow > high).any()
        assert not np.isnan([low[estimated], high[estimated]]).any()
        assert not (problem.nonnegative and (low < 0).any())
    if estimate.held_out is not None:
        assert estimate.held_out.shape == (len(problem.readings),)
    if estimate.suspects is not None:
        assert sorted(estimate.suspects) == sorted(
            {*estimate.suspects} & {*range(len(problem.readings))}
        )
    assert not estimate.cross_validated_error < 0
    assert all(hasattr(problem, fact) for fact in estimate.uses or ())


@pytest.mark.parametrize("kind", ["signed", "counts", "series"])
@pytest.mark.parametrize("name", IMPUTERS)
def test_an_imputer_does_not_care_for_the_unit(name, kind):
    """A factor that is a power of 2 changes no digit."""
    problem, readings = flow_problem(kind), flow_problem(kind).readings
    larger = replace(readings, value=1024 * readings.value)
    scaled = replace(problem, readings=larger, prior=1024 * problem.prior)
    flows = [impute(FLOW_METHODS[name], each).flow for each in (problem, scaled)]
    assert_allclose(flows[1] / 1024, flows[0], rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("budget", [0, 1, 12])
@pytest.mark.parametrize("kind", ["signed", "counts", "no reading"])
@pytest.mark.parametrize("name", SENSOR_CHOOSERS)
def test_a_chooser_of_sensors_keeps_its_contract(name, kind, budget):
    flows = flow_problem(kind)
    if kind == "no reading":
        flows = flows.reading(flows.readings[:0])
    candidates = ~flows.measured & (np.arange(flows.graph.n_edges) % 4 > 0)
    problem = SensorProblem(flows, budget, candidates, lambda edges: flows.prior[edges])
    plan = run_twice(
        lambda each: choose_sensors(SENSOR_CHOOSERS[name], each, default_rng(0)), problem
    )

    assert isinstance(plan, SensorPlan)
    assert plan.edges.size == np.unique(plan.edges).size == budget
    assert candidates[plan.edges].all()
    if plan.expected_error is not None:
        assert plan.expected_error.shape == (budget,)
        assert not (plan.expected_error < 0).any()


@pytest.mark.parametrize("kind", ["plain", "weighted", "one label per class"])
@pytest.mark.parametrize("name", ALL_CLASSIFIERS | ESTIMATORS)
def test_a_method_for_classes_keeps_its_contract(name, kind):
    problem, method = node_problem(kind), (ALL_CLASSIFIERS | ESTIMATORS)[name]
    estimate = run_twice(lambda problem: classify(method, problem, default_rng(0)), problem)
    classes, probabilities = estimate.classes, estimate.probabilities
    known = classes != UNKNOWN

    assert isinstance(estimate, ClassEstimate)
    assert classes.shape == (152,)
    assert_array_equal(classes[problem.seeds], problem.labels[problem.seeds])
    if kind != "one label per class":  # So few may leave all classes tied.
        assert known[:150].mean() > 0.9
    if probabilities is not None:
        assert_array_equal(np.isnan(probabilities).any(axis=1), ~known)
        assert (probabilities[known] >= 0).all()
        assert_allclose(probabilities[known].sum(axis=1), 1, rtol=1e-6)
        assert_allclose(probabilities[known, classes[known]], probabilities[known].max(axis=1))
    if name in ESTIMATORS or estimate.compatibility is not None:
        assert_allclose(estimate.compatibility.sum(axis=1), np.ones(3), rtol=1e-6)
    assert not abs(estimate.cross_validated_accuracy - 0.5) > 0.5
