"""A network's equations, written about the model's own solution so that it solves them exactly.

A state is the flow on every edge, then the head at every node. There is an equation for each:
an edge obeys its law or holds its setting, and a node balances or keeps its head. Each equation
may be off by an error. Flows are in units of the model's mean flow, and heads of its mean loss.
"""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from graphfill.problems import FlowProblem
from graphfill.support.arrays import Floats, Ints, Mask

# A still pipe has no gradient, so laws are linearised as if at least this much flowed.
TRICKLE = 0.01
# Keeps the equations solvable in a loop without resistance, and in a zone that is cut off.
GIVE = 1e-9


class Equations:
    """Methods take a period's number and one state, or several numbers and a state per row."""

    def __init__(self, problem: FlowProblem) -> None:
        assert problem.physics and problem.prior is not None and problem.supply is not None
        self.physics = physics = problem.physics
        self.graph, self.n_periods = problem.graph, problem.n_periods
        self.n_edges, self.size = self.graph.n_edges, self.graph.n_edges + self.graph.n_nodes
        self.edges, self.nodes = slice(self.n_edges), slice(self.n_edges, None)

        self.flow_unit = float(np.abs(problem.prior).mean())
        self.head_unit = float(np.median(np.abs(physics.resistance))) or 1.0
        self._resistance = physics.resistance / self.head_unit
        self.head_unit *= self.flow_unit**physics.exponent
        self.metre = physics.metre / self.head_unit
        flow, head = problem.prior / self.flow_unit, physics.head / self.head_unit
        self.modelled = np.hstack([self.by_period(flow), self.by_period(head)])
        self.holds_flow = self.by_period(physics.holds_flow)
        self.holds_head = self.by_period(physics.holds_head)

        self.is_fixed = ~np.isnan(physics.head_error)
        has_level = physics.head_error > 0
        self.at_tank = has_level[self.graph.tail] | has_level[self.graph.head]
        self.supply = self.by_period(np.nan_to_num(problem.supply) / self.flow_unit)
        self.mean_demand = np.maximum(-self.supply, 0.0).mean(axis=0)
        self.total_demand = max(self.mean_demand.sum(), 1.0)
        error = np.nan if problem.supply_error is None else problem.supply_error
        self.supply_error = (
            self.by_period(np.nan_to_num(error + 0 * problem.supply)) / self.flow_unit
        )
        named = False if problem.named_boundary is None else problem.named_boundary
        self.is_open = self.by_period(np.isnan(problem.supply) | named) & ~self.is_fixed

    @cached_property
    def refinement(self) -> Floats:
        """The errors in the equations that turn the model's flows into the finer model's."""
        if self.physics.refined is None:
            return np.zeros(self.size)
        flow = self.modelled[0, self.edges]
        change = self.physics.refined / self.flow_unit - flow
        imbalance = ~self.is_fixed * (self.graph.incidence @ change)
        return np.append(self._loss(flow + change) - self._loss(flow), imbalance)

    def by_period(self, values: Any) -> Any:
        return np.broadcast_to(values, (self.n_periods, values.shape[-1]))

    def drop(self, state: Floats) -> Floats:
        head = state[..., self.nodes]
        return head[..., self.graph.tail] - head[..., self.graph.head]

    def gradient(self, flow: Floats) -> Floats:
        """The head that each edge loses per unit of further flow."""
        exponent = self.physics.exponent
        return exponent * self._resistance * np.hypot(flow, TRICKLE) ** (exponent - 1)

    def misfit(self, period: Any, state: Floats, form: "Form") -> Floats:
        """By how much `state` misses each equation."""
        modelled = self.modelled[period]
        flow, change = state[..., self.edges], state - modelled
        loss = self._loss(flow) - self._loss(modelled[..., self.edges])
        on_edges = (
            form.obeys * loss
            + form.holds_flow * np.where(form.shut, flow, change[..., self.edges])
            - form.at_tail * change[..., self.n_edges + self.graph.tail]
            + form.at_head * change[..., self.n_edges + self.graph.head]
        )
        imbalance = (self.graph.incidence @ flow.T).T - self.supply[period]
        lift = change[..., self.nodes]
        on_nodes = np.where(self.is_fixed, lift, imbalance + GIVE * lift)
        return np.concatenate([on_edges, on_nodes], axis=-1)

    def jacobian(self, state: Floats, form: "Form") -> sparse.csc_array:
        edge, node = np.arange(self.n_edges), np.arange(self.n_edges, self.size)
        tail, head, is_free = node[self.graph.tail], node[self.graph.head], 1.0 - self.is_fixed
        own = form.obeys * self.gradient(state[self.edges]) + form.holds_flow + GIVE
        entries: list[tuple[Ints, Ints, Floats]] = [
            (edge, edge, own),
            (edge, tail, -form.at_tail),
            (edge, head, form.at_head),
            (tail, edge, is_free[self.graph.tail]),
            (head, edge, -is_free[self.graph.head]),
            (node, node, np.where(self.is_fixed, 1.0, GIVE)),
        ]
        rows, columns, values = map(np.concatenate, zip(*entries, strict=True))
        return sparse.csc_array((values, (rows, columns)), (self.size, self.size))

    def _loss(self, flow: Floats) -> Floats:
        return self._resistance * flow * np.abs(flow) ** (self.physics.exponent - 1)


class Form:
    """Which equation each edge follows in one period, with the one-way edges `shut` closed."""

    def __init__(self, equations: Equations, period: int, shut: Mask) -> None:
        self.shut = shut
        self.holds_flow = equations.holds_flow[period] | shut
        holds_head = np.where(self.holds_flow, 0, equations.holds_head[period])
        self.obeys = ~self.holds_flow & (holds_head == 0)
        self.at_tail = 1.0 * (self.obeys | (holds_head < 0))
        self.at_head = 1.0 * (self.obeys | (holds_head > 0))
