"""Flow meters and pressure gauges, as a table with a row per period and a column for each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphfill.flows.auto.physics.equations import Equations
from graphfill.flows.auto.physics.tanks import flows_from_levels
from graphfill.problems import FlowProblem
from graphfill.support.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Instruments:
    """Amounts are in the equations' units. An edge that is metered at both ends has two columns.

    A tank's level is read as a head, and its rise as the flow into the tank.

    Attributes:
        reads: The entry of the state that each instrument reads.
        value: NaN where it took no reading.
        error: NaN where none is stated.
        site: Instruments of one site are held out together.
        column: The instrument of each of the problem's readings.
    """

    reads: Ints
    is_gauge: Mask
    value: Floats
    error: Floats
    site: Ints
    column: Ints

    @cached_property
    def shared_sites(self) -> Ints:
        """The sites that have several instruments."""
        sites, counts = np.unique(self.site, return_counts=True)
        return sites[counts > 1]


def find_instruments(problem: FlowProblem, equations: Equations) -> Instruments:
    readings, physics, n_edges = problem.readings, equations.physics, equations.n_edges
    slot = readings.period * n_edges + readings.edge
    order, repeat = np.argsort(slot, kind="stable"), np.empty_like(slot)
    repeat[order] = np.arange(slot.size) - np.searchsorted(slot[order], slot[order])
    meters, first, column = np.unique(
        repeat * n_edges + readings.edge, return_index=True, return_inverse=True
    )
    flows = np.full((2, problem.n_periods, meters.size), np.nan)
    flows[:, readings.period, column] = readings.value, readings.error

    nothing = np.full(problem.graph.n_nodes, np.nan)
    gauged, gauge_error = (
        equations.by_period(nothing if values is None else values)
        for values in (physics.gauged, physics.gauge_error)
    )
    nodes = np.flatnonzero(~np.isnan(gauged).all(axis=0))
    heads = np.array([gauged[:, nodes], gauge_error[:, nodes]])
    tanks, links, filling = flows_from_levels(problem, gauged, gauge_error)
    value, error = np.dstack(
        [flows / equations.flow_unit, filling / equations.flow_unit, heads / equations.head_unit]
    )
    reads = np.concatenate([meters % n_edges, links, n_edges + nodes])
    site = np.concatenate([readings.site[first], -1 - tanks, -1 - nodes])
    return Instruments(reads, reads >= n_edges, value, error, site, column)
