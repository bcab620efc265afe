"""Which edges can be estimated at all. The others stay unknown."""

import numpy as np

from graphfill.flows.auto.layout import Layout
from graphfill.flows.auto.observations import FEWEST_TO_VALIDATE, Observations
from graphfill.flows.incidence import subgraph
from graphfill.graph import Graph
from graphfill.problems import UNKNOWN, FlowProblem
from graphfill.support.arrays import Mask


def within_reach(problem: FlowProblem) -> Mask:
    """The edges that can carry flow, in the parts of the network about which anything is known."""
    graph = problem.graph
    edges = ~problem.shut & (graph.tail != graph.head)
    known = problem.measured | _described(problem)
    part = subgraph(graph, edges).component
    informed = part[graph.tail[known & edges]]
    if problem.supply is not None:
        informed = np.append(informed, part[~np.isnan(problem.supply)])
    return edges & np.isin(part[graph.tail], informed)


def _described(problem: FlowProblem) -> Mask:
    """The edges that a model's flow, or for counts an attribute, can speak for."""
    columns = [] if problem.prior is None else [problem.prior]
    if problem.nonnegative:
        columns += problem.attributes.values()
    filled = [~np.isnan(c) if c.dtype.kind == "f" else c != UNKNOWN for c in columns]
    return np.any([np.zeros(problem.graph.n_edges, bool), *filled], axis=0)


def estimable(layout: Layout, observed: Observations) -> Mask:
    """The chains that a reading or a stated supply bears on.

    A boundary node takes up any flow, so it connects nothing. Links beyond it, or on an island, can
    only resemble the read ones, and it takes a few sites to check that.
    """
    problem = layout.chains.problem
    graph, own = problem.graph, np.arange(problem.graph.n_edges)
    if observed.n_sites >= FEWEST_TO_VALIDATE:
        return np.ones(own.size, bool)
    ends = np.stack([graph.tail, graph.head])
    is_open = layout.on_nodes(problem.boundary, 0.0) > 0
    is_open &= np.isnan(layout.on_nodes(problem.supply))
    ends = np.where(is_open[ends], graph.n_nodes + layout.road[own], ends)
    part = Graph(graph.n_nodes + own.size, *ends).component
    informed = part[ends[0, problem.measured]]
    if problem.supply is not None:
        informed = np.append(informed, part[np.flatnonzero(~np.isnan(problem.supply))])
    modelled = False if problem.prior is None else ~np.isnan(problem.prior)
    return np.isin(part[ends[0]], informed) | modelled
