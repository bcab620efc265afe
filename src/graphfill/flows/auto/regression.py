"""Move variances up the slope of the readings' marginal likelihood.

That slope, in the logarithm of any one unknown's variance, is (seen − due) / 2. Here `seen` is the
unknown's squared posterior mean, and `due` is how much the readings narrow it, both as shares of
the variance.
"""

from typing import NamedTuple

import numpy as np

from graphfill.flows.incidence import divergence, gradient, sum_at_ends
from graphfill.graph import Graph
from graphfill.support.arrays import Floats, Mask

LONGEST_STEP = 1.5
# Degrees of freedom of the Student's t that single edges and leaks follow.
EDGE_TAIL, LEAK_TAIL = 4.0, 3.0
# The precision of the regional part of the edges' log variance: at each node, and along each edge.
REGION_ANCHOR, REGION_STIFFNESS = 1.0, 2.0
REGION_SWEEPS = 4


class Term(NamedTuple):
    """One feature of a log variance, the prior of its slope, and how far above that to start."""

    feature: Floats | Mask | float
    centre: float
    sd: float
    head_start: float = 0.0


class Regression(NamedTuple):
    """Variance = base · exp(Σ slope · feature)."""

    base: Floats
    terms: list[Term]


class Tally(NamedTuple):
    seen: Floats
    due: Floats

    @property
    def slope(self) -> Floats:
        return (self.seen - self.due) / 2

    @property
    def curvature(self) -> Floats:
        """An overestimate, so that Newton's steps are safe."""
        return (self.seen + self.due) / 4


class Slopes:
    """The estimate of one regression. Arrays are never changed in place, so copies are safe."""

    def __init__(self, regression: Regression) -> None:
        self.base, terms = regression.base, regression.terms
        columns = [np.full(self.base.size, term.feature, float) for term in terms]
        self._features = np.reshape(columns, (len(terms), self.base.size))
        self._precision = np.array([term.sd**-2 for term in terms])
        self._curvature = np.diag(self._precision)
        self.centre = np.array([term.centre for term in terms])
        self.values = self.centre + np.array([term.head_start for term in terms])

    def variance(self) -> Floats:
        return self.base * np.exp(np.clip(self.values @ self._features, -25.0, 12.0))

    def step(self, tally: Tally) -> Floats:
        """Take a step of Fisher scoring, and return it."""
        features = self._features * (self.base > 0)
        score = features @ tally.slope - self._precision * (self.values - self.centre)
        self._curvature = (features * tally.curvature) @ features.T + np.diag(self._precision)
        step = np.clip(np.linalg.solve(self._curvature, score), -LONGEST_STEP, LONGEST_STEP)
        self.values = self.values + step
        return step

    def complexity(self) -> float:
        """What fitting the slopes costs in log evidence, by Laplace's approximation."""
        distance = self._precision @ (self.values - self.centre) ** 2
        narrowing = np.linalg.slogdet(self._curvature)[1] - np.log(self._precision).sum()
        return float(distance + narrowing) / 2


class Tails:
    """Multipliers that let single edges, single nodes and whole regions be unusually busy."""

    def __init__(self, ends: Graph, n_nodes: int) -> None:
        self._ends = ends
        self._region = np.zeros(ends.n_nodes)
        self._own = np.ones(ends.n_edges)
        self.leak = np.ones(n_nodes)

    @property
    def edge(self) -> Floats:
        return self._own * np.exp(self._at_ends(self._region))

    def step(self, edge: Tally, leak: Tally) -> None:
        """Take MacKay's step for each single multiplier, and Newton's for the regional field."""
        self._own = (EDGE_TAIL + edge.seen * self._own) / (EDGE_TAIL + edge.due)
        self.leak = (LEAK_TAIL + leak.seen * self.leak) / (LEAK_TAIL + leak.due)
        ends, region, slope, curvature = self._ends, self._region, edge.slope, edge.curvature
        diagonal = REGION_ANCHOR + sum_at_ends(ends, REGION_STIFFNESS + 2 * curvature)
        for _ in range(REGION_SWEEPS):  # Jacobi's method
            push = sum_at_ends(ends, slope - curvature * self._at_ends(region - self._region))
            hold = REGION_ANCHOR * region + REGION_STIFFNESS * divergence(
                ends, gradient(ends, region)
            )
            region = region + (push - hold) / diagonal
        self._region = region

    def _at_ends(self, values: Floats) -> Floats:
        return values[self._ends.tail] + values[self._ends.head]
