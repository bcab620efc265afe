"""The laws that a water or a power model obeys, around its own solution."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from graphfill.support.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Physics:
    """How the flows in a problem's `prior` respond to a change in its `supply`, or in a head.

    An edge loses resistance · |flow|^exponent of head, besides any fixed gain, as from a pump or a
    phase shifter. In a power grid, heads are voltage angles. The first four arrays, and the
    gauges', may have a row per period.

    Attributes:
        head: The model's own, at each node.
        holds_flow: Edges whose flow is set whatever the heads: closed links, active flow control
            valves and DC lines.
        holds_head: 1 where a valve holds the head at its edge's head node, −1 at its tail, else 0.
        head_error: For a node whose head is given and whose supply is free, such as a tank or the
            slack bus, that head's standard deviation. NaN at all others.
        law_error: The standard deviation of each edge's head loss or held flow, as a share of it.
        one_way: Edges whose flow can't be negative.
        switchable: Pumps, valves and other edges that may well be in another state than modelled.
        group: For each node, a number that it shares with those whose demand follows one pattern.
        generation: The part of each node's supply that is generated there.
        refined: The flows under a finer model, such as the AC power flow beside the DC one.
        gauged: The head that was read at each node, or NaN.
        gauge_error: Its standard deviation, where one is stated.
        storage: For a tank with upright walls, the inflow that lifts its head by 1 in a second.
            NaN at all other nodes.
        metre: The length of one in the unit of heads.
    """

    head: Floats
    holds_flow: Mask
    holds_head: Ints
    head_error: Floats
    resistance: Floats
    exponent: float
    law_error: Floats
    one_way: Mask
    switchable: Mask
    group: Ints
    generation: Floats | None = None
    refined: Floats | None = None
    gauged: Floats | None = None
    gauge_error: Floats | None = None
    storage: Floats | None = None
    metre: float = 1.0

    @property
    def n_gauged(self) -> int:
        """The number of readings of heads."""
        return 0 if self.gauged is None else int(np.count_nonzero(~np.isnan(self.gauged)))

    def with_flows_times(self, factor: float) -> Self:
        """The same laws, for flows in another unit."""
        generation, refined, storage = (
            v if v is None else factor * v for v in (self.generation, self.refined, self.storage)
        )
        resistance = self.resistance / factor**self.exponent
        return replace(
            self, resistance=resistance, generation=generation, refined=refined, storage=storage
        )

    def at_one_time(self, of_rows: Callable[[Floats], Floats]) -> Self:
        """Reduce each array that has a row per period. A device takes its nearest state."""
        reduced: dict[str, Any] = {}
        for each in fields(self):
            if np.ndim(rows := getattr(self, each.name)) == 2:
                row = of_rows(rows)
                reduced[each.name] = (
                    row if rows.dtype.kind == "f" else row.round().astype(rows.dtype)
                )
        return replace(self, **reduced)
