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

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from itertools import combinations
from operator import call
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from graphfill.flows.auto.resistance import local_inverse
from graphfill.flows.incidence import divergence, gradient
from graphfill.graph import Graph
from graphfill.linalg.factor import MANY_EDGES, Factor, edge_resistances
from graphfill.linalg.solver import Solver
from graphfill.support.arrays import Floats, Ints
from graphfill.support.jit import map_threads

Result = TypeVar("Result")

ITERATIVE_TOLERANCE = 1e-8


@dataclass(frozen=True)
class Field:
    """A value per node of `graph`, with precision B diag(stiffness) Bᵀ + diag(nugget).

    Edge e of the network takes up Σₛ loadings[s, e] · value[takes[s, e]].
    """

    graph: Graph
    stiffness: Floats
    nugget: Floats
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
    """The posterior mean. An unknown's dual variable is its mean over its prior variance."""

    flow: Floats
    edge_dual: Floats
    leak_dual: Floats
    noise_dual: Floats
    field_energy: Floats


class Information(NamedTuple):
    """For each unknown, (prior variance − posterior variance) / prior variance².

    That is the precision with which the rest of the model predicts it, and its dual variable over
    this is the error of that prediction: for a reading, its leave-one-out residual. `field_energy`
    is what each field's uncertainty adds to the expected zᵀQz.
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
        nothing = np.zeros((0, graph.n_edges), np.int64)
        self._takes = np.vstack([nothing, *(field.takes + start for field, start in placed)])
        self._loadings = np.vstack([nothing, *(field.loadings for field in fields)])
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
        self._gain = variances.edge * self._precision
        self._kept = 1 / (1 + variances.edge / np.maximum(variances.noise, 1e-100))
        self._weight = self._kept * variances.edge
        self._carried = self._kept * self._loadings
        entries = self._entries(variances)
        if self._solver is None:
            self._solver = solver_for(self.pattern, *entries, exact=self.exact)
        else:
            self._solver.refactor(*entries)

    def _entries(self, variances: Variances) -> tuple[Floats, Floats]:
        """The pattern's weights, which are the negated entries, and the system's row sums."""
        scaled = list(zip(self.fields, variances.field, strict=True))
        weights = [self._weight, *-self._carried, *self._carried]
        weights += [self._precision * one * other for one, other in combinations(self._loadings, 2)]
        weights += [-field.stiffness / variance for field, variance in scaled]
        nuggets = [-field.nugget / variance for field, variance in scaled]
        with_fields = self._gathered(
            self._carried.sum(axis=0),
            -self._precision * self._loadings.sum(axis=0) * self._loadings,
        )
        return np.concatenate(weights), np.concatenate([variances.leak, *nuggets]) + with_fields

    def _gathered(self, for_balances: Floats, for_fields: Floats) -> Floats:
        """B x, then each field value's total of `for_fields`, which is shaped like the loadings."""
        total = np.bincount(self._takes.ravel(), for_fields.ravel(), self.pattern.n_nodes) * 1.0
        total[: self.graph.n_nodes] = divergence(self.graph, for_balances)
        return total

    def _respond(self, for_balances: Floats, for_fields: Floats) -> Floats:
        assert self._solver is not None
        return self._solver.solve(self._gathered(for_balances, for_fields))

    def _flow_from(self, values: Floats) -> Floats:
        """What the solution [φ; z] adds to each flow."""
        from_fields = (self._carried * values[self._takes]).sum(axis=0)
        return self._weight * gradient(self.graph, values) + from_fields

    def solve(self, readings: Floats) -> Solution:
        """`readings` has an entry per edge, which counts for nothing where the edge is unread."""
        values = self._respond(-self._gain * readings, -self._precision * readings * self._loadings)
        drop = gradient(self.graph, values)
        innovation = self._precision * (
            readings - (self._loadings * values[self._takes]).sum(axis=0)
        )
        energies = [
            field.stiffness @ gradient(field.graph, values[span]) ** 2
            + field.nugget @ values[span] ** 2
            for field, span in zip(self.fields, self._spans, strict=True)
        ]
        return Solution(
            flow=self._gain * readings + self._flow_from(values),
            edge_dual=innovation + self._kept * drop,
            leak_dual=-values[: self.graph.n_nodes],
            noise_dual=innovation - self._gain * drop,
            field_energy=np.array(energies),
        )

    def spread(self, readings: Floats, supply: Floats | None = None) -> tuple[Floats, Floats]:
        """The `flow` and the `noise_dual` of `solve` for each row. The first nodes get `supply`."""
        assert self._solver is not None
        into = self._as_matrix(self._gain, self._precision * self._loadings)
        pull = -(into @ readings.T)
        if supply is not None:
            pull[: supply.shape[1]] += supply.T
        values = self._solver.solve(pull)
        flow = self._gain * readings + (self._as_matrix(self._weight, self._carried).T @ values).T
        return flow, self._precision * readings - (into.T @ values).T

    def _as_matrix(self, for_balances: Floats, for_fields: Floats) -> sparse.csc_array:
        """Its product with x is `_gathered` of both arguments times x."""
        rows = np.vstack([self.graph.tail, self.graph.head, self._takes])
        entries = np.vstack([for_balances, -for_balances, for_fields])
        starts = len(rows) * np.arange(self.graph.n_edges + 1)
        shape = self.pattern.n_nodes, self.graph.n_edges
        return sparse.csc_array((entries.T.ravel(), rows.T.ravel(), starts), shape)

    def covariance_times(self, vector: Floats) -> Floats:
        """The product of the flows' posterior covariance with `vector`."""
        values = self._respond(self._weight * vector, self._carried * vector)
        return self._weight * vector - self._flow_from(values)

    def information(self) -> Information:
        n_takes = len(self._takes)
        if isinstance(self._solver, Factor):
            own, across = self._solver.selected_inverse()
            blocks = np.split(across, self._block_starts)
            balance = edge_resistances(self.graph, own, blocks[0])
        else:
            own, balance = local_inverse(self.graph, self._weight, self._leak)
            blocks = []
        at_tail, at_head, among = blocks[1:], blocks[1 + n_takes :], blocks[1 + 2 * n_takes :]

        def quadratic(on_balance: Floats, on_fields: Floats) -> Floats:
            """jᵀZj for each edge, where j weighs the edge's balances and the values it takes."""
            total = on_balance**2 * balance + (on_fields**2 * own[self._takes]).sum(axis=0)
            for row, tail, head in zip(on_fields, at_tail, at_head, strict=False):
                total += 2 * on_balance * row * (tail - head)
            for (one, other), between in zip(combinations(on_fields, 2), among, strict=False):
                total += 2 * one * other * between
            return total

        of_fields = blocks[len(blocks) - len(self.fields) :]
        energies = [
            -field.stiffness @ edge_resistances(field.graph, own[span], block)
            - field.nugget @ own[span]
            for field, span, block in zip(self.fields, self._spans, of_fields, strict=True)
        ]
        into_readings = self._precision * self._loadings
        return Information(
            flow_variance=np.maximum(self._weight - quadratic(self._weight, self._carried), 0.0),
            edge=self._precision + quadratic(self._kept, -into_readings),
            leak=own[: self.graph.n_nodes],
            noise=self._precision + quadratic(self._gain, into_readings),
            field_energy=np.array(energies),
        )

    def information_beside(
        self, variances: Variances, work: Callable[[], Result]
    ) -> tuple[Information, Result]:
        """The information under `variances`, and what comes of `work`, which conditions anew.

        A large system does both at once.
        """
        model, is_first = self, self._solver is None
        if is_first:
            self.condition(variances)

        def informed() -> Information:
            if not is_first:
                model.condition(variances)
            return model.information()

        if not isinstance(self._solver, Factor) or self.pattern.n_edges < MANY_EDGES:
            return informed(), work()
        model = copy(self)
        model._solver = self._solver.fork()
        jobs: list[Callable[[], Any]] = [informed, work]
        information, result = map_threads(call, jobs)
        return information, result

    def log_determinant(self) -> float:
        """That of the readings' covariance, plus what this would be with no readings."""
        assert isinstance(self._solver, Factor)
        read = self._precision[self._precision > 0]
        return self._solver.log_determinant() - float(np.log(read).sum())


def solver_for(graph: Graph, weight: Floats, diagonal: Floats, *, exact: bool) -> Factor | Solver:
    if exact:
        return Factor(graph, weight, diagonal)
    return Solver(graph, weight, diagonal, tolerance=ITERATIVE_TOLERANCE)
