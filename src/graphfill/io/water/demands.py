"""A water model's demands, which need no simulation."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from graphfill.io.water.engine import EN, Engine
from graphfill.support.arrays import Floats, Ints

# A modelled demand is an estimate even at a known hour.
_RELATIVE_ERROR = 0.2


@dataclass(frozen=True, eq=False)
class Demands:
    """Demand d draws `base[d]` at `node[d]`, times a factor from `patterns[pattern[d]]`.

    Attributes:
        step: Seconds that each factor of a pattern lasts.
        start: Seconds into the patterns at which the simulation starts.
    """

    n_nodes: int
    node: Ints
    base: Floats
    pattern: Ints
    patterns: list[Floats]
    step: float
    start: float

    @classmethod
    def of(cls, engine: Engine, nodes: Ints) -> Self:
        """`nodes` has the engine's number for each of ours."""
        n_junctions = engine.getcount(EN.EN_NODECOUNT) - engine.getcount(EN.EN_TANKCOUNT)
        rows = [
            (ours, engine.getbasedemand(theirs, demand), engine.getdemandpattern(theirs, demand))
            for ours, theirs in enumerate((nodes + 1).tolist())
            if 0 < theirs <= n_junctions
            for demand in range(1, engine.getnumdemands(theirs) + 1)
        ]
        node, base, pattern = np.reshape(rows, (-1, 3)).T
        patterns = [
            [engine.getpatternvalue(each, k + 1) for k in range(engine.getpatternlen(each))]
            for each in range(1, engine.getcount(EN.EN_PATCOUNT) + 1)
        ]
        usual = engine.getoption(EN.EN_DEMANDPATTERN)
        return cls(
            nodes.size,
            node.astype(np.int64),
            base * engine.getoption(EN.EN_DEMANDMULT),
            np.where(pattern > 0, pattern, usual).astype(np.int64),
            [np.array(factors or [1.0]) for factors in ([], *patterns)],
            *map(engine.gettimeparam, (EN.EN_PATTERNSTEP, EN.EN_PATTERNSTART)),
        )

    @property
    def cycle(self) -> float:
        """The seconds after which the longest pattern repeats."""
        return self.step * max(pattern.size for pattern in self.patterns)

    @property
    def groups(self) -> Ints:
        """The pattern of each node's largest demand."""
        groups, order = np.zeros(self.n_nodes, np.int64), np.argsort(np.abs(self.base))
        groups[self.node[order]] = self.pattern[order]
        return groups

    def supply_at(self, seconds: float) -> tuple[Floats, Floats]:
        """Each node's supply and its standard deviation, since the start or, for NaN, any time."""
        factors = self.patterns
        if not np.isnan(seconds):
            step = int((seconds + self.start) // self.step)
            factors = [pattern[[step % pattern.size]] for pattern in factors]
        mean, spread = np.array([(values.mean(), values.std()) for values in factors]).T
        demand = self.base * mean[self.pattern]
        error = np.hypot(self.base * spread[self.pattern], _RELATIVE_ERROR * demand)
        supply, error = (1.0 * np.bincount(self.node, v, self.n_nodes) for v in (-demand, error))
        return supply, error
