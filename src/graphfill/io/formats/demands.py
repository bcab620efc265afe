"""A water model's demands, as a supply at each node with a standard deviation."""

from dataclasses import dataclass

import numpy as np

from graphfill.support.arrays import Floats, Ints, Mask

_DAY = 86_400
# A modelled demand is an estimate even at a known hour.
_RELATIVE_ERROR = 0.2


@dataclass(frozen=True, eq=False)
class Demands:
    """Demand d draws `base[d]` at `node[d]`, times a factor from `patterns[pattern[d]]`.

    Attributes:
        unknown: Nodes whose supply the model leaves open.
        step: Seconds that each factor of a pattern lasts.
        start: Seconds into the patterns at which the simulation starts.
        clock: Seconds after midnight at which it starts.
    """

    node: Ints
    base: Floats
    pattern: Ints
    patterns: list[Floats]
    unknown: Mask
    step: float
    start: float
    clock: float

    def mean(self) -> tuple[Floats, Floats]:
        """Supply and its standard deviation at an unknown time."""
        return self._supply(self.patterns)

    def at(self, seconds: float, on_clock: bool) -> tuple[Floats, Floats]:
        """Supply and its standard deviation at a time of any day, or since the start."""
        factors = []
        for pattern in self.patterns:
            times = np.array([seconds])
            if on_clock:
                n_days = np.clip(pattern.size * self.step // _DAY, 1, 366)
                times = (seconds - self.clock) % _DAY + _DAY * np.arange(n_days)
            factors.append(pattern[((times + self.start) // self.step % pattern.size).astype(int)])
        return self._supply(factors)

    def _supply(self, factors: list[Floats]) -> tuple[Floats, Floats]:
        """`factors` holds, for each pattern, the values that it may have."""
        mean, spread = np.array([(values.mean(), values.std()) for values in factors]).T
        demand = self.base * mean[self.pattern]
        error = np.hypot(self.base * spread[self.pattern], _RELATIVE_ERROR * demand)
        supply, supply_error = (
            np.where(self.unknown, np.nan, np.bincount(self.node, values, self.unknown.size))
            for values in (-demand, error)
        )
        return supply, supply_error
