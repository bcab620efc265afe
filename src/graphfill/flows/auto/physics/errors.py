"""The kinds of error in a model and in its readings. The scale of each kind is learnt."""

from dataclasses import dataclass

import numpy as np

from graphfill.flows.auto.physics.equations import Equations, Form
from graphfill.flows.auto.physics.instruments import Instruments
from graphfill.flows.auto.priors import FlowPriors
from graphfill.support.arrays import Floats, Ints

# No reading is exact, or two that disagree could not both be true.
RESOLUTION = 1e-4
# So many patterns, those with the most demand, may each be off by a factor of their own.
MOST_GROUPS = 12
N_OWN, N_SHARED, N_NOISE = 6, 6, 3
N_KINDS = N_OWN + N_SHARED + N_NOISE
# The share of each kind's variance that is expected to be the same in all periods.
LASTING = np.concatenate(
    [
        [0.8, 0.5, 0.8, 0.3, 0.95, 0.8],  # Demand, generation, stray supply, head, law, stray flow.
        [0.7, 0.7, 0.3, 0.95, 0.9, 0.7],  # Demand, all supply, heads, laws, refinement, groups.
        [0.3, 0.3, 0.5],  # A meter's share, its floor, and a gauge.
    ]
)


@dataclass(frozen=True, eq=False)
class ModelErrors:
    """Standard deviations in one state. Each row has an entry per equation.

    Attributes:
        own: For each kind, the errors that are independent.
        shared: Errors of which a standard normal multiple is added to all equations at once.
        kind: That of each row of `shared`.
        unknown: Independent errors whose scale is not learnt: the supplies that nothing states.
    """

    own: Floats
    shared: Floats
    kind: Ints
    unknown: Floats

    def scaled(self, scales: Floats) -> tuple[Floats, Floats]:
        """Each equation's own variance, and the shared rows, given a variance for each kind."""
        variance = scales[:N_OWN] @ self.own**2 + self.unknown**2
        return variance, np.sqrt(scales[self.kind])[:, None] * self.shared


def model_errors(
    equations: Equations, period: int, state: Floats, form: Form, priors: FlowPriors
) -> ModelErrors:
    physics, graph, assumed = equations.physics, equations.graph, priors.physics
    flow, is_free = state[equations.edges], ~equations.is_fixed

    def on_edges(values: Floats) -> Floats:
        return np.append(values, np.zeros(graph.n_nodes))

    def on_nodes(values: Floats) -> Floats:
        return np.append(np.zeros(graph.n_edges), values)

    generated = 0.0 if physics.generation is None else physics.generation / equations.flow_unit
    parts = is_free * np.array([generated + 0 * is_free, equations.supply[period] - generated])
    stated = equations.supply_error[period]
    size = np.hypot(*parts)
    generation, demand = np.divide(stated * parts, size, out=0 * parts, where=size > 0)
    demand += is_free * stated * (size == 0)
    stray_supply = assumed.stray_supply * is_free * equations.total_demand / graph.n_nodes

    law = physics.law_error * np.where(form.holds_flow, flow, equations.drop(state))
    stray_flow = assumed.stray_flow * form.obeys * equations.gradient(flow)
    level = np.nan_to_num(physics.head_error) / equations.head_unit
    own = [
        *map(on_nodes, (demand, generation, stray_supply, level)),
        *map(on_edges, (law, stray_flow)),
    ]

    by_group = np.bincount(physics.group, equations.mean_demand)
    groups = np.argsort(-by_group, kind="stable")[:MOST_GROUPS]
    shared = [
        # Generators may follow the demand, or leave that to the slack bus.
        *(on_nodes(assumed.common_share * each) for each in (demand, demand + generation)),
        on_nodes(level),
        on_edges(law * ~physics.switchable),
        assumed.refinement_sd * equations.refinement,
        *(on_nodes(assumed.group_share * demand * (physics.group == group)) for group in groups),
    ]
    kind = N_OWN + np.minimum(np.arange(len(shared)), N_SHARED - 1)
    unknown = on_nodes(equations.is_open[period] * np.abs(flow).max())
    return ModelErrors(np.array(own), np.array(shared), kind, unknown)


def reading_errors(
    equations: Equations, instruments: Instruments, period: int, priors: FlowPriors
) -> tuple[Floats, Floats]:
    """For each instrument: the standard deviation of each kind of noise, and a stated variance."""
    value, stated, is_gauge = (
        instruments.value[period],
        instruments.error[period],
        instruments.is_gauge,
    )
    noise = [
        ~is_gauge * priors.meter_error * np.nan_to_num(value),
        ~is_gauge * priors.physics.meter_floor,
        is_gauge * priors.physics.gauge_error * equations.metre,
    ]
    return np.isnan(stated) * np.array(noise), np.nan_to_num(stated) ** 2 + RESOLUTION**2
