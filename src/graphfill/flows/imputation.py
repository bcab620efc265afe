"""The three imputation methods of Jia et al. (KDD 2019).

Each takes one flow per edge, positive from tail to head and NaN where unmeasured, and returns a
new array with the measured values untouched. NaN remains where no measurement bears on an edge:
on a loop, and in a component with no measured edge.
"""

import numpy as np

from graphfill.errors import InputError
from graphfill.flows.incidence import divergence, subgraph, sum_at_ends
from graphfill.flows.routing import route
from graphfill.graph import Graph
from graphfill.linalg.solver import Solver
from graphfill.support.arrays import Floats, Ints, Mask


def zero_fill(graph: Graph, flow: Floats) -> Floats:
    """ZeroFill: 0 on the unmeasured edges."""
    return _filled(flow, _edges_to_estimate(graph, flow), 0.0)


def line_graph(graph: Graph, flow: Floats) -> Floats:
    """LineGraph: minimise Σ (f_e − f_e′)² over pairs of edges that share a node.

    The pairs at a node of degree d add up to d Σ (f_e − y)², at its best when y is their mean.
    Minimising over the unmeasured flows first leaves a Laplacian system in y, so the line graph
    is never built.
    """
    edges = _edges_to_estimate(graph, flow)
    free, measured = subgraph(graph, edges), ~np.isnan(flow)
    degree = sum_at_ends(graph, np.ones(graph.n_edges))
    at_tail, at_head = degree[free.tail], degree[free.head]
    anchor = degree * sum_at_ends(graph, measured.astype(float))
    anchor[sum_at_ends(free, np.ones(edges.size)) == 0] = 1.0  # These nodes take no part.
    solver = Solver(free, at_tail * at_head / (at_tail + at_head), anchor)
    mean = solver.solve(degree * sum_at_ends(graph, np.where(measured, flow, 0.0)))
    estimate = (at_tail * mean[free.tail] + at_head * mean[free.head]) / (at_tail + at_head)
    return _filled(flow, edges, estimate)


def flow_ssl(
    graph: Graph, flow: Floats, *, ridge: float = 0.1, boundary: Mask | None = None
) -> Floats:
    """FlowSSL: minimise ‖Bf‖² + ridge² ‖f‖², with B the incidence matrix.

    A ridge of 0 gives the limit: the smallest of the flows with the least divergence. Flow may
    enter and leave freely at `boundary` nodes, which the paper does not have.
    """
    if not 0 <= ridge < np.inf:
        raise InputError(f"The ridge must be a number of at least 0, not {ridge}.")
    edges = _edges_to_estimate(graph if boundary is None else _cut_at(graph, boundary), flow)
    measured = np.flatnonzero(~np.isnan(flow))
    supply = divergence(subgraph(graph, measured), -flow[measured])
    (estimate,) = route(subgraph(graph, edges), supply, [ridge], boundary=boundary)
    return _filled(flow, edges, estimate)


def _edges_to_estimate(graph: Graph, flow: Floats) -> Ints:
    missing, proper = np.isnan(flow), graph.tail != graph.head
    component = graph.component[graph.tail]
    informed = np.zeros(graph.n_nodes, bool)
    informed[component[np.flatnonzero(proper & ~missing)]] = True
    return np.flatnonzero(missing & proper & informed[component])


def _cut_at(graph: Graph, boundary: Mask) -> Graph:
    """The graph through which readings bear on each other, as none does across a boundary node.

    Each end at such a node gets a node of its own.
    """
    ends = np.array([graph.tail, graph.head], dtype=np.int64)
    is_cut = boundary[ends] & (graph.tail != graph.head)
    ends[is_cut] = graph.n_nodes + np.arange(is_cut.sum())
    return Graph(graph.n_nodes + int(is_cut.sum()), ends[0], ends[1])


def _filled(flow: Floats, edges: Ints, estimate: Floats | float) -> Floats:
    filled = flow.astype(np.float64)
    filled[edges] = estimate
    return filled
