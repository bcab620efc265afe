"""Networks and flows for the tests of Auto."""

import numpy as np
from scipy.linalg import null_space
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from shapes import from_pairs, make

from graphfill.flows.auto.imputation import impute
from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.auto.sensors import plan_sensors
from graphfill.graph import Graph
from graphfill.problems import FlowProblem, Readings, SensorProblem


def pose(graph, flow=None, error=None, **known):
    """Flows are signed unless `counts` says otherwise."""
    known = {k: np.array(v) if isinstance(v, list) else v for k, v in known.items()}
    flow = np.full(graph.n_edges, np.nan) if flow is None else flow
    return FlowProblem(graph, Readings.of(flow, error), **({"counts": False} | known))


def estimate(graph, flow, without=(), **known):
    return impute(pose(graph, flow, **known), priors=FlowPriors(without=without))


def plan(graph, budget, flow=None, **known):
    flows = pose(graph, flow, **known)
    return plan_sensors(SensorProblem(flows, budget, ~flows.measured & ~flows.shut), None)


def suspected(found, readings):
    return np.flatnonzero(~np.isnan(readings))[found.suspects].tolist()


def hidden_error(found, truth, readings):
    unread = np.isnan(readings)
    return np.linalg.norm((np.nan_to_num(found.flow) - truth)[unread]) / np.linalg.norm(
        truth[unread]
    )


def coverage(found, truth, readings):
    judged = np.isnan(readings) & ~np.isnan(found.flow)
    return np.mean(((found.low <= truth) & (truth <= found.high))[judged])


def cut(graph, n_pieces):
    """Each edge as a path of so many pieces, and the edge that each piece is of."""
    edge = np.repeat(np.arange(graph.n_edges), n_pieces)
    is_last = np.diff(edge, append=-1) != 0
    head = np.where(is_last, graph.head[edge], graph.n_nodes + np.arange(edge.size))
    tail = np.where(np.roll(is_last, 1), graph.tail[edge], np.roll(head, 1))
    return Graph(graph.n_nodes + edge.size, tail, head), edge


def parse(rows):
    """'a,b,3 / b,c,' as a graph and its readings. Nodes are numbered as they appear."""
    cells, numbers = [row.strip().split(",") for row in rows.split("/")], {}
    pairs = [[numbers.setdefault(name, len(numbers)) for name in row[:2]] for row in cells]
    return from_pairs(pairs), np.array([float(row[2] or "nan") for row in cells])


def conserved_flow(graph, rng):
    """A random flow that enters and leaves at dead ends only."""
    inner = np.diff(graph.adjacency.indptr) > 1
    basis = null_space(graph.incidence.toarray()[inner])
    # A projection, because the basis itself differs between LAPACKs and thread counts.
    return basis @ (basis.T @ rng.normal(size=graph.n_edges))


def traffic(n_roads, rng):
    """Two-way roads, and the counts from trips of unequal demand along shortest routes."""
    roads = make("road", n_roads)
    graph = Graph(roads.n_nodes, np.r_[roads.tail, roads.head], np.r_[roads.head, roads.tail])
    length = np.tile(rng.lognormal(0, 0.4, n_roads), 2)
    before = dijkstra(csr_array((length, (graph.tail, graph.head))), return_predecessors=True)[1]
    link = {pair: e for e, pair in enumerate(zip(graph.tail, graph.head, strict=True))}
    counts, zones = np.zeros(graph.n_edges), rng.permutation(graph.n_nodes)[: graph.n_nodes // 6]
    for origin, node in rng.choice(zones, (5 * n_roads, 2)):
        demand = rng.lognormal()
        while node != origin:
            counts[link[before[origin, node], node]] += demand
            node = before[origin, node]
    return graph, counts


def net_traffic(n_roads, rng):
    """The same trips, with one signed edge for each road."""
    _, counts = traffic(n_roads, rng)
    return make("road", n_roads), counts[:n_roads] - counts[n_roads:]


def food_web(rng, n_nodes=60):
    """Each species loses most of what it takes in, and feeds a dozen others very unequally."""
    intake, rows = np.pad(rng.lognormal(0, 2, 6), (0, n_nodes - 6)), []
    for prey in range(n_nodes - 1):
        eaters = rng.permutation(np.arange(max(prey + 1, 6), n_nodes))[:12]
        shares = rng.lognormal(0, 3, eaters.size)
        eaten = intake[prey] * rng.uniform(0.05, 0.6) * shares / shares.sum()
        intake[eaters] += eaten
        rows.append((np.full(eaters.size, prey), eaters, eaten))
    tail, head, flow = map(np.concatenate, zip(*rows, strict=True))
    return Graph(n_nodes, tail, head), flow


def rewritten(graph, rng, *, flip):
    """The same network with nodes renumbered and rows shuffled; also the rows and their signs."""
    number, rows = rng.permutation(graph.n_nodes), rng.permutation(graph.n_edges)
    signs = rng.choice([-1.0, 1.0] if flip else [1.0], graph.n_edges)
    ends = number[np.array([graph.tail, graph.head])[:, rows]]
    return Graph(graph.n_nodes, *np.where(signs > 0, ends, ends[::-1])), rows, signs


def rho(truth, estimate):
    return np.corrcoef(truth, np.nan_to_num(estimate))[0, 1]
