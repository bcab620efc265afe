"""The methods of Jia et al. (KDD 2019), from a problem to an estimate.

They use the graph and the readings, take half of a sum for each of its edges, and hold a closed
edge at 0.
"""

from numpy.random import Generator

from graphfill.estimates import FlowEstimate, SensorPlan
from graphfill.flows import bisection, imputation, sensors
from graphfill.flows import rrqr as pivoting
from graphfill.flows.periods import each_period
from graphfill.problems import FlowProblem, SensorProblem


@each_period
def zero_fill(problem: FlowProblem) -> FlowEstimate:
    return FlowEstimate(imputation.zero_fill(problem.graph, problem.flow), uses=())


@each_period
def line_graph(problem: FlowProblem) -> FlowEstimate:
    return FlowEstimate(imputation.line_graph(problem.graph, problem.flow), uses=())


@each_period
def flow_ssl(problem: FlowProblem, *, ridge: float = 0.1) -> FlowEstimate:
    boundary = problem.named_boundary
    flow = imputation.flow_ssl(problem.graph, problem.flow, ridge=ridge, boundary=boundary)
    return FlowEstimate(flow, uses=["named_boundary"])


def random_edges(problem: SensorProblem, rng: Generator) -> SensorPlan:
    graph = problem.flows.graph
    edges = sensors.random_edges(graph, problem.budget, rng, allowed=problem.candidates)
    return SensorPlan(edges, uses=())


def rrqr(problem: SensorProblem, rng: Generator) -> SensorPlan:
    flows = problem.flows
    edges = pivoting.rrqr(
        flows.graph,
        problem.budget,
        rng,
        measured=flows.measured | flows.shut,
        allowed=problem.candidates,
        boundary=flows.named_boundary,
    )
    return SensorPlan(edges, uses=["named_boundary"])


def recursive_bisection(problem: SensorProblem, rng: Generator) -> SensorPlan:
    graph = problem.flows.graph
    edges = bisection.recursive_bisection(graph, problem.budget, rng, allowed=problem.candidates)
    return SensorPlan(edges, uses=())
