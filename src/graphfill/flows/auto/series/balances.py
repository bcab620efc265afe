"""Keep conservation among the meters.

The edges without a meter join the nodes into zones, whose inflow and outflow the meters see whole.
A zone loses a steady share of what passes it, up to a random part. Both are learnt, and may be 0.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from graphfill.flows.auto.observations import RESOLUTION
from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.incidence import gradient, subgraph
from graphfill.graph import Graph
from graphfill.linalg.factor import Factor
from graphfill.linalg.fill import can_factor
from graphfill.problems import FlowProblem, Readings
from graphfill.support.arrays import Floats, Ints, Mask

# The standard deviations of a zone's loss that are tried, as shares of what passes it.
LOSS_SDS = np.geomspace(RESOLUTION, 1.0, 10)
# The rows of about so many cells are solved as one system.
CELLS_AT_ONCE = 200_000


@dataclass(frozen=True, eq=False)
class Zones:
    """The zones of a network.

    Attributes:
        links: Its nodes are the zones, and last the outside. Its edges are the meters, and then
            the supplies that vary.
        closed: The zones in which flow may be conserved.
        steady: Shape (2, n_zones): each supply that does not vary, and its variance.
        supplies: Shape (2, n_periods, n_varying): the same for those that do.
        at: A node of each zone whose supply varies.
        members: Shape (n_nodes, n_zones): 1 where a node with a stated supply lies in a zone.
        n_nodes: Of each zone.
    """

    links: Graph
    closed: Mask
    steady: Floats
    supplies: Floats
    at: Ints
    members: sparse.csr_array
    n_nodes: Ints

    @cached_property
    def incidence(self) -> sparse.csr_array:
        """That of the closed zones."""
        incidence = sparse.csr_array(self.links.incidence)[self.closed]
        incidence.eliminate_zeros()
        return incidence

    @cached_property
    def checked(self) -> Mask:
        """The links that some balance bears on."""
        return np.bincount(self.incidence.indices, minlength=self.links.n_edges) > 0

    def imbalance(self, flow: Floats) -> tuple[Floats, Floats]:
        """In each row and closed zone: what the links bring in excess, and what passes it."""
        supply = self.steady[0, self.closed]
        passing = np.abs(flow) @ abs(self.incidence).T + np.abs(supply)
        usual = np.nansum(passing, axis=0) / np.maximum(np.isfinite(passing).sum(axis=0), 1)
        return flow @ self.incidence.T - supply, (passing + 0.05 * usual) / 2 + 1e-100

    def reconciled(
        self, flow: Floats, variance: Floats, trust: float, priors: FlowPriors
    ) -> tuple[Floats, Floats]:
        """Condition the flow of each link in each row on the balances.

        The meters' model may know them already, so they count by the share `trust`, unless a row
        without gaps has shown them to be exact.
        """
        links, used = self.links, self.checked
        if not (priors.has("balances") and used.any() and can_factor(links)):
            return flow, variance
        excess, passing = self.imbalance(flow)
        excess, doubt = excess / passing, self.steady[1, self.closed]
        unsettled = variance @ abs(self.incidence).T
        loss, leak = _losses(excess, (unsettled + doubt) / passing**2, priors)
        is_exact = (leak < RESOLUTION**2) & (unsettled == 0).any(axis=0)
        doubt = doubt + ~is_exact * unsettled * (1 / max(trust, 1e-6) - 1)

        excesses, leaks = np.zeros((2, len(flow), links.n_nodes))
        excesses[:, self.closed] = (excess - loss) * passing
        leaks[:] = 1e12 * variance.max() + 1e-100
        leaks[:, self.closed] = leak * passing**2 + doubt
        flow, variance = flow.copy(), variance.copy()
        n_rows = max(CELLS_AT_ONCE // links.n_edges, 1)
        for start in range(0, len(flow), n_rows):
            rows = slice(start, start + n_rows)
            _project(links, used, flow[rows], variance[rows], excesses[rows], leaks[rows])
        return flow, variance


def find_zones(problem: FlowProblem, meters: Readings) -> Zones:
    graph, is_net = problem.graph, ~meters.is_sum & ~problem.totals[meters.edge]
    is_known = problem.shut.copy()
    is_known[meters.edge[is_net]] = True
    zone = subgraph(graph, ~is_known).component
    outside = zone.max() + 1

    supply = np.full((1, graph.n_nodes), np.nan) if problem.supply is None else problem.supply
    error = np.zeros(graph.n_nodes) if problem.supply_error is None else problem.supply_error
    supply, error = np.atleast_2d(supply, error)
    stated = np.flatnonzero(~np.isnan(supply).all(axis=0))
    members = sparse.csr_array(
        (np.ones(stated.size), (stated, zone[stated])), (zone.size, outside + 1)
    )
    totals = np.stack(np.broadcast_arrays(supply @ members, np.nan_to_num(error) ** 2 @ members))
    varying = np.flatnonzero((totals[0] != totals[0, 0]).any(axis=0))
    steady = totals[:, 0].copy()
    steady[:, varying] = 0.0

    is_open = np.diff(subgraph(graph, ~problem.shut).adjacency.indptr) == 1
    if problem.boundary is not None:
        is_open |= problem.boundary
    is_open[stated] = False
    is_open[graph.tail[problem.totals]] = True
    closed = np.bincount(np.append(zone[is_open], outside)) == 0
    tail, head = zone[graph.tail[meters.edge]], zone[graph.head[meters.edge]]
    links = Graph(
        outside + 1,
        np.append(tail, [outside] * varying.size).astype(np.int64),
        np.append(head, varying),
    )
    supplies = np.broadcast_to(totals[..., varying], (2, problem.n_periods, varying.size))
    at = np.unique(zone, return_index=True)[1][varying]
    return Zones(links, closed, steady, supplies, at, members, np.append(np.bincount(zone), 0))


def _losses(excess: Floats, doubt: Floats, priors: FlowPriors) -> tuple[Floats, Floats]:
    """The likeliest mean and variance of each zone's loss, given `excess` ~ N(loss, doubt)."""

    def fitted(sd: float, mean_sd: float) -> tuple[Floats, Floats, Floats]:
        weight = 1 / (doubt + sd**2)
        pull, precision = (weight * excess).sum(axis=0), weight.sum(axis=0) + mean_sd**-2
        misfit = (weight * excess**2 - np.log(weight)).sum(axis=0) - pull**2 / precision
        # The errors of filled gaps persist from row to row, so the rows overstate the evidence.
        evidence = -priors.likelihood_power * (misfit + np.log(precision * mean_sd**2)) / 2
        return evidence, pull / precision, np.full(pull.size, sd**2)

    tight = RESOLUTION**2
    found = np.array(
        [fitted(tight, tight), *(fitted(sd, priors.series.loss_sd) for sd in LOSS_SDS)]
    )
    found[0, 0] += priors.tight_log_odds
    _, loss, variance = found[found[:, 0].argmax(axis=0), :, np.arange(excess.shape[1])].T
    return loss, variance


def _project(
    links: Graph, used: Mask, flow: Floats, variance: Floats, excess: Floats, leak: Floats
) -> None:
    """Share each excess out among the uncertain flows and the leak, in place."""
    row, link = cells = np.nonzero(used & (variance > 0))
    if row.size == 0:
        return
    zones, ends = np.unique(
        row * links.n_nodes + np.stack([links.tail[link], links.head[link]]), return_inverse=True
    )
    stacked, weight = Graph(zones.size, *ends), variance[cells]
    floor = 1e-10 * np.bincount(ends.ravel(), np.tile(weight, 2))
    factor = Factor(stacked, weight, leak.ravel()[zones] + floor)
    flow[cells] -= weight * gradient(stacked, factor.solve(excess.ravel()[zones]))
    variance[cells] = weight * np.maximum(1 - weight * factor.resistances(), 0.0)
