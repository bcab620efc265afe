"""Condition a Gaussian model of flow on readings.

Before anything is known, each edge's flow is the sum of two parts:

    flow = loading_tail · field[tail] + loading_head · field[head] + own,   own ~ N(0, edge variance)

The field is smooth over the nodes. The model is then told that each node balances, up to a leak
~ N(0, leak variance), and that each reading is the flow plus noise. Without the field, and with
equal variances, its mean is FlowSSL's.

With φ the multipliers of the balances, the mean solves one sparse quasi-definite system,

    [ B W Bᵀ + D     B K A        ] [  φ  ]   [ −B (1 − K) y ]
    [ Aᵀ K Bᵀ      −(Q + Aᵀ P A)  ] [field] = [ −Aᵀ P y      ]

where A holds the loadings, Q is the field's precision and D the leak variances. For an edge with
variance v and noise r, P = 1/(v + r), K = r/(v + r) and W = K v. Unread edges have r = ∞.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphfill.arrays import Floats, Ints
from graphfill.flows.auto.resistance import local_inverse
from graphfill.graph import Graph
from graphfill.linalg.factor import Factor
from graphfill.linalg.solver import Solver


@dataclass(frozen=True)
class Field:
    """A value per node, with precision B diag(stiffness) Bᵀ + anchor · I, over its variance.

    `graph` says which two values each edge takes up, and `loadings`, shape (2, n_edges), how much.
    """

    graph: Graph
    loadings: Floats
    stiffness: Floats
    anchor: float

    def energy(self, values: Floats) -> float:
        steps = values[self.graph.tail] - values[self.graph.head]
        return float(self.stiffness @ steps**2 + self.anchor * values @ values)


@dataclass(frozen=True)
class Variances:
    """Of each edge's own part, each node's leak, each reading (∞ where unread), and the field."""

    edge: Floats
    leak: Floats
    noise: Floats
    field: float = 1.0


class Solution(NamedTuple):
    """The posterior mean. A pull is an unknown's mean over its prior variance."""

    flow: Floats
    edge_pull: Floats
    leak_pull: Floats
    noise_pull: Floats
    field: Floats


class Information(NamedTuple):
    """For each unknown, (prior variance − posterior variance) / prior variance².

    That is the precision with which the rest of the model predicts it, and pull / information is
    the error of that prediction: for a reading, its leave-one-out residual.
    """

    flow_variance: Floats
    edge: Floats
    leak: Floats
    noise: Floats
    field_energy: float


class Gaussian:
    """The model on one graph. `condition` sets its variances, and may be called again and again.

    If `exact`, the system is factored. If not, there can be no field, means come from an iterative
    solver and variances from each edge's surroundings.
    """

    def __init__(self, graph: Graph, field: Field | None, *, exact: bool) -> None:
        self.graph, self.field, self.exact = graph, field, exact
        self._solver: Factor | Solver | None = None

    @cached_property
    def _pattern(self) -> Graph:
        return self.graph if self.field is None else coupled(self.graph, self.field.graph)

    def condition(self, variances: Variances) -> None:
        self.variances = variances
        self._precision = 1 / (variances.edge + variances.noise)
        self._trust = variances.edge * self._precision
        self._kept = np.divide(
            1, 1 + variances.edge / np.maximum(variances.noise, 1e-100), dtype=float
        )
        self._weight = self._kept * variances.edge
        entries = self._entries()
        if self._solver is None:
            self._solver = (Factor if self.exact else Solver)(self._pattern, *entries)
        else:
            self._solver.refactor(*entries)

    def _entries(self) -> tuple[Floats, Floats]:
        """The system in the form that the solvers take: a Laplacian's weights, plus a diagonal."""
        if self.field is None:
            return self._weight, self.variances.leak
        field, pattern = self.field, self._pattern
        first, second = field.loadings
        stiffness = field.stiffness / self.variances.field
        near, far = self._kept * first, self._kept * second
        across = self._precision * first * second - stiffness
        weight = np.concatenate([self._weight, across, -near, -far, near, far])
        # Each pair of couplings cancels in the field's rows, but not in the balances'.
        total = (first + second) * self._precision
        diagonal = np.concatenate(
            [
                self.variances.leak + _scatter(self.graph, near + far, -near - far),
                -field.anchor / self.variances.field
                - _scatter(field.graph, first * total, second * total),
            ]
        )
        assert weight.size == pattern.n_edges
        return weight, diagonal

    def _respond(self, through_balance: Floats, through_field: Floats) -> tuple[Floats, ...]:
        """Solve for the right-hand side [B x; Aᵀ z]; return φ, Bᵀφ, the field and A field."""
        assert self._solver is not None
        graph, field = self.graph, self.field
        rhs = _scatter(graph, through_balance, -through_balance)
        if field is None:
            multiplier = self._solver.solve(rhs)
            drop = multiplier[graph.tail] - multiplier[graph.head]
            return multiplier, drop, np.zeros(0), np.zeros(graph.n_edges)
        rhs = np.concatenate([rhs, _scatter(field.graph, *(field.loadings * through_field))])
        multiplier, values = np.split(self._solver.solve(rhs), [graph.n_nodes])
        first, second = field.loadings
        shared = first * values[field.graph.tail] + second * values[field.graph.head]
        return multiplier, multiplier[graph.tail] - multiplier[graph.head], values, shared

    def solve(self, readings: Floats) -> Solution:
        """`readings` has an entry per edge, which counts for nothing where the edge is unread."""
        multiplier, drop, values, shared = self._respond(
            -self._trust * readings, -self._precision * readings
        )
        surprise = self._precision * (readings - shared)
        return Solution(
            flow=self._trust * readings + self._kept * shared + self._weight * drop,
            edge_pull=surprise + self._kept * drop,
            leak_pull=-multiplier,
            noise_pull=surprise - self._trust * drop,
            field=values,
        )

    def covariance_times(self, vector: Floats) -> Floats:
        """The product of the flows' posterior covariance with `vector`."""
        _, drop, _, shared = self._respond(self._weight * vector, self._kept * vector)
        return self._weight * (vector - drop) - self._kept * shared

    def information(self) -> Information:
        graph, field = self.graph, self.field
        if isinstance(self._solver, Factor):
            own, across = self._solver.selected_inverse()
            between = across.reshape(-1, graph.n_edges)
            balance = own[graph.tail] + own[graph.head] - 2 * between[0]
        else:
            own, balance = local_inverse(graph, self._weight, self.variances.leak)
        mixed = shared = np.zeros(graph.n_edges)
        energy = 0.0
        if field is not None:
            first, second = field.loadings
            of_field = own[graph.n_nodes :]
            at_tail, at_head = of_field[field.graph.tail], of_field[field.graph.head]
            mixed = first * (between[2] - between[4]) + second * (between[3] - between[5])
            shared = first**2 * at_tail + second**2 * at_head + 2 * first * second * between[1]
            steps = at_tail + at_head - 2 * between[1]
            energy = -float(field.stiffness @ steps + field.anchor * of_field.sum())

        def quadratic(on_balance: Floats, on_field: Floats) -> Floats:
            return on_balance * (on_balance * balance + 2 * on_field * mixed) + on_field**2 * shared

        return Information(
            flow_variance=np.maximum(self._weight - quadratic(self._weight, self._kept), 0.0),
            edge=self._precision + quadratic(self._kept, -self._precision),
            leak=own[: graph.n_nodes],
            noise=self._precision + quadratic(self._trust, self._precision),
            field_energy=energy,
        )

    def log_determinant(self) -> float:
        """Up to a constant that readings don't change, that of the readings' covariance."""
        assert isinstance(self._solver, Factor)
        read = self._precision[self._precision > 0]
        return float(np.log(np.abs(self._solver.triangle.pivots)).sum() - np.log(read).sum())


def coupled(graph: Graph, field: Graph) -> Graph:
    """The system's pattern: the balances, the field, and the four ways in which an edge joins them."""
    first: Ints = field.tail + graph.n_nodes
    second: Ints = field.head + graph.n_nodes
    return Graph(
        graph.n_nodes + field.n_nodes,
        np.concatenate([graph.tail, first, graph.tail, graph.tail, graph.head, graph.head]),
        np.concatenate([graph.head, second, first, second, first, second]),
    )


def _scatter(graph: Graph, at_tail: Floats, at_head: Floats) -> Floats:
    n = graph.n_nodes
    return np.bincount(graph.tail, at_tail, n) + np.bincount(graph.head, at_head, n)
