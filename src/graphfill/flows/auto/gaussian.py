"""Condition a Gaussian model of flow on readings.

Before anything is known, the flows are A z + e. Each edge's own part e is independent, with
variance v. The fields z are what edges share; they have a sparse precision Q. The model is then
told that each node balances, up to a leak with variance D, and that each reading y is the flow
plus noise of variance r. With no field and equal variances, its mean is FlowSSL's.

With φ the multipliers of the balances, the mean solves one sparse quasi-definite system,

    [ B W Bᵀ + D     B K A        ] [ φ ]   [ −B (1 − K) y ]
    [ Aᵀ K Bᵀ      −(Q + Aᵀ P A)  ] [ z ] = [ −Aᵀ P y      ]

where P = 1/(v + r), K = r/(v + r) and W = K v. An unread edge has r = ∞.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from graphfill.arrays import Floats, Ints
from graphfill.flows.auto.resistance import local_inverse
from graphfill.flows.incidence import divergence, gradient
from graphfill.graph import Graph
from graphfill.linalg.factor import Factor
from graphfill.linalg.solver import Solver

ITERATIVE_TOLERANCE = 1e-8


@dataclass(frozen=True)
class Field:
    """A value per node of `graph`, with precision B diag(stiffness) Bᵀ + diag(anchor).

    Edge e of the network takes up Σₛ loadings[s, e] · value[takes[s, e]].
    """

    graph: Graph
    stiffness: Floats
    anchor: Floats
    takes: Ints
    loadings: Floats


@dataclass(frozen=True)
class Variances:
    """Of each edge's own part, each node's leak, each reading (∞ where unread), and each field."""

    edge: Floats
    leak: Floats
    noise: Floats
    field: Floats


class Solution(NamedTuple):
    """The posterior mean. A pull is an unknown's mean over its prior variance."""

    flow: Floats
    edge_pull: Floats
    leak_pull: Floats
    noise_pull: Floats
    field_energy: Floats


class Information(NamedTuple):
    """For each unknown, (prior variance − posterior variance) / prior variance².

    That is the precision with which the rest of the model predicts it, and pull / information is
    the error of that prediction: for a reading, its leave-one-out residual. `field_energy` is what
    each field's uncertainty adds to the expected zᵀQz.
    """

    flow_variance: Floats
    edge: Floats
    leak: Floats
    noise: Floats
    field_energy: Floats


class Gaussian:
    """The model on one graph. `condition` sets its variances, and may be called again and again.

    If `exact`, the system is factored. If not, there can be no field, means come from an iterative
    solver and variances from each edge's surroundings.

    The solvers take a symmetric matrix as the weighted Laplacian of a graph, plus a diagonal. That
    graph is `pattern`. Its nodes are the balances, then the fields' values. Its edges are the
    network's; then each value that an edge takes, joined to the edge's tail, to its head and to the
    edge's other values; then the fields' own.
    """

    def __init__(self, graph: Graph, fields: tuple[Field, ...], *, exact: bool) -> None:
        self.graph, self.fields, self.exact = graph, fields, exact
        self._solver: Factor | Solver | None = None
        starts = np.cumsum([graph.n_nodes, *(field.graph.n_nodes for field in fields)])
        placed = list(zip(fields, starts, strict=False))
        self._takes = [row + start for field, start in placed for row in field.takes]
        self._loadings = [row for field in fields for row in field.loadings]
        self._spans = [slice(start, start + field.graph.n_nodes) for field, start in placed]
        blocks = [(graph.tail, graph.head)]
        blocks += [(end, taken) for end in (graph.tail, graph.head) for taken in self._takes]
        blocks += combinations(self._takes, 2)
        blocks += [(field.graph.tail + start, field.graph.head + start) for field, start in placed]
        self._block_starts = np.cumsum([tail.size for tail, _ in blocks])[:-1]
        tails, heads = zip(*blocks, strict=True)
        self.pattern = Graph(int(starts[-1]), np.concatenate(tails), np.concatenate(heads))

    def condition(self, variances: Variances) -> None:
        self._leak = variances.leak
        self._precision = 1 / (variances.edge + variances.noise)
        self._trust = variances.edge * self._precision
        self._kept = 1 / (1 + variances.edge / np.maximum(variances.noise, 1e-100))
        self._weight = self._kept * variances.edge
        entries = self._entries(variances)
        if self._solver is None:
            self._solver = solver_for(self.pattern, *entries, exact=self.exact)
        else:
            self._solver.refactor(*entries)

    def _entries(self, variances: Variances) -> tuple[Floats, Floats]:
        """The pattern's weights, which are the negated entries, and the system's row sums."""
        scaled = list(zip(self.fields, variances.field, strict=True))
        coupling = [self._kept * loading for loading in self._loadings]
        weights = [self._weight, *(-each for each in coupling), *coupling]
        weights += [self._precision * one * other for one, other in combinations(self._loadings, 2)]
        weights += [-field.stiffness / variance for field, variance in scaled]
        row_sums = np.concatenate(
            [variances.leak, *(-field.anchor / variance for field, variance in scaled)]
        )
        if self.fields:
            total = np.sum(self._loadings, axis=0)
            row_sums += self._gathered(self._kept * total, -self._precision * total)
        return np.concatenate(weights), row_sums

    def _gathered(self, for_balances: Floats, for_fields: Floats) -> Floats:
        """[B x; Aᵀ x′], for a value x and a value x′ on each edge."""
        total = np.zeros(self.pattern.n_nodes)
        total[: self.graph.n_nodes] = divergence(self.graph, for_balances)
        for taken, loading in zip(self._takes, self._loadings, strict=True):
            total += np.bincount(taken, loading * for_fields, total.size)
        return total

    def _respond(self, for_balances: Floats, for_fields: Floats) -> tuple[Floats, Floats, Floats]:
        """The solution [φ; z] for that right-hand side, with Bᵀφ and A z."""
        assert self._solver is not None
        values = self._solver.solve(self._gathered(for_balances, for_fields))
        shared = np.zeros(self.graph.n_edges)
        for taken, loading in zip(self._takes, self._loadings, strict=True):
            shared += loading * values[taken]
        return values, gradient(self.graph, values), shared

    def solve(self, readings: Floats) -> Solution:
        """`readings` has an entry per edge, which counts for nothing where the edge is unread."""
        values, drop, shared = self._respond(-self._trust * readings, -self._precision * readings)
        surprise = self._precision * (readings - shared)
        energies = [
            field.stiffness @ gradient(field.graph, values[span]) ** 2
            + field.anchor @ values[span] ** 2
            for field, span in zip(self.fields, self._spans, strict=True)
        ]
        return Solution(
            flow=self._trust * readings + self._kept * shared + self._weight * drop,
            edge_pull=surprise + self._kept * drop,
            leak_pull=-values[: self.graph.n_nodes],
            noise_pull=surprise - self._trust * drop,
            field_energy=np.array(energies),
        )

    def covariance_times(self, vector: Floats) -> Floats:
        """The product of the flows' posterior covariance with `vector`."""
        _, drop, shared = self._respond(self._weight * vector, self._kept * vector)
        return self._weight * (vector - drop) - self._kept * shared

    def information(self) -> Information:
        mixed, shared = np.zeros((2, self.graph.n_edges))
        if isinstance(self._solver, Factor):
            own, across = self._solver.selected_inverse()
            blocks = iter(np.split(across, self._block_starts))
            balance = _spread(self.graph, own, next(blocks))
            for sign in 1, -1:
                for loading in self._loadings:
                    mixed += sign * loading * next(blocks)
            for taken, loading in zip(self._takes, self._loadings, strict=True):
                shared += loading**2 * own[taken]
            for one, other in combinations(self._loadings, 2):
                shared += 2 * one * other * next(blocks)
            energies = [
                -field.stiffness @ _spread(field.graph, own[span], block) - field.anchor @ own[span]
                for field, span, block in zip(self.fields, self._spans, blocks, strict=True)
            ]
        else:
            own, balance = local_inverse(self.graph, self._weight, self._leak)
            energies = []

        def quadratic(on_balance: Floats, on_field: Floats) -> Floats:
            return on_balance * (on_balance * balance + 2 * on_field * mixed) + on_field**2 * shared

        return Information(
            flow_variance=np.maximum(self._weight - quadratic(self._weight, self._kept), 0.0),
            edge=self._precision + quadratic(self._kept, -self._precision),
            leak=own[: self.graph.n_nodes],
            noise=self._precision + quadratic(self._trust, self._precision),
            field_energy=np.array(energies),
        )

    def log_determinant(self) -> float:
        """That of the readings' covariance, plus what this would be with no readings."""
        assert isinstance(self._solver, Factor)
        read = self._precision[self._precision > 0]
        return float(np.log(np.abs(self._solver.triangle.pivots)).sum() - np.log(read).sum())


def solver_for(graph: Graph, weight: Floats, diagonal: Floats, *, exact: bool) -> Factor | Solver:
    if exact:
        return Factor(graph, weight, diagonal)
    return Solver(graph, weight, diagonal, tolerance=ITERATIVE_TOLERANCE)


def _spread(graph: Graph, own: Floats, across: Floats) -> Floats:
    """bᵀZb for each edge, from Z's diagonal and its entries between the edges' ends."""
    return own[graph.tail] + own[graph.head] - 2 * across
