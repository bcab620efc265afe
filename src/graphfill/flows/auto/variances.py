"""Log-linear regressions of variances, fitted by the readings' marginal likelihood.

Its score in the logarithm of any one unknown's variance is (observed − expected) / 2. Here
`observed` is the unknown's squared posterior mean, and `expected` is how much the readings narrow
it, both as shares of the variance.
"""

from typing import NamedTuple

import numpy as np

from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.incidence import divergence, gradient, sum_at_ends
from graphfill.graph import Graph
from graphfill.support.arrays import Floats, Mask

LONGEST_STEP = 1.5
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


class Moments(NamedTuple):
    observed: Floats
    expected: Floats

    @property
    def score(self) -> Floats:
        return (self.observed - self.expected) / 2

    @property
    def curvature(self) -> Floats:
        """An overestimate, so that Newton's steps are safe."""
        return (self.observed + self.expected) / 4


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

    def adopt(self, other: "Slopes") -> None:
        """Take over what was learnt of the same terms on other rows."""
        self.centre, self.values, self._curvature = other.centre, other.values, other._curvature

    def variance(self) -> Floats:
        return self.base * np.exp(np.clip(self.values @ self._features, -25.0, 12.0))

    def step(self, moments: Moments) -> Floats:
        """Take a step of Fisher scoring, and return it."""
        features = self._features * (self.base > 0)
        score = features @ moments.score - self._precision * (self.values - self.centre)
        self._curvature = (features * moments.curvature) @ features.T + np.diag(self._precision)
        step = np.clip(np.linalg.solve(self._curvature, score), -LONGEST_STEP, LONGEST_STEP)
        self.values = self.values + step
        return step

    def complexity(self) -> float:
        """What fitting the slopes costs in log evidence, by Laplace's approximation."""
        distance = self._precision @ (self.values - self.centre) ** 2
        narrowing = np.linalg.slogdet(self._curvature)[1] - np.log(self._precision).sum()
        return float(distance + narrowing) / 2


class ScaleMixture:
    """Multipliers that let single edges, single nodes and whole regions be unusually busy."""

    def __init__(self, ends: Graph, n_nodes: int, priors: FlowPriors) -> None:
        self._ends, self._priors = ends, priors
        self._region = np.zeros(ends.n_nodes)
        self._own = np.ones(ends.n_edges)
        self.leak = np.ones(n_nodes)

    @property
    def edge(self) -> Floats:
        return self._own * np.exp(self._at_ends(self._region))

    def step(self, edge: Moments, leak: Moments) -> None:
        """Take MacKay's step for each single multiplier, and Newton's for the regional field."""
        priors = self._priors
        self._own = (priors.edge_df + edge.observed * self._own) / (priors.edge_df + edge.expected)
        self.leak = (priors.leak_df + leak.observed * self.leak) / (priors.leak_df + leak.expected)
        nugget, stiffness = priors.region_nugget, priors.region_stiffness
        ends, region, slope, curvature = self._ends, self._region, edge.score, edge.curvature
        diagonal = nugget + sum_at_ends(ends, stiffness + 2 * curvature)
        for _ in range(REGION_SWEEPS):  # Jacobi's method
            push = sum_at_ends(ends, slope - curvature * self._at_ends(region - self._region))
            hold = nugget * region + stiffness * divergence(ends, gradient(ends, region))
            region = region + (push - hold) / diagonal
        self._region = region

    def _at_ends(self, values: Floats) -> Floats:
        return values[self._ends.tail] + values[self._ends.head]
