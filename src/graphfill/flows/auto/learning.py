"""Fit a hypothesis's variances to the readings, by their marginal likelihood.

The likelihood's slope in any log variance is (seen − due) / 2, where `seen` is that unknown's
squared posterior mean and `due` is how much the readings narrow it, both over the variance. Each
round finds them for all unknowns at once, from the model with readings and the model without.
"""

from dataclasses import dataclass, replace

import numpy as np

from graphfill.arrays import Floats
from graphfill.flows.auto.expectation import TIGHT, Expectation
from graphfill.flows.auto.gaussian import Gaussian, Information, Solution, Variances
from graphfill.flows.auto.hypotheses import Hypothesis, Regression
from graphfill.flows.auto.layout import Layout
from graphfill.flows.incidence import sum_at_ends
from graphfill.graph import Graph

LONGEST_STEP = 1.5
K = dict(nu=4.0, nun=4, region=1.0, stiff=2.0, gn=0.0, damp=1.0)


class Slopes:
    """The current estimate of one regression."""

    def __init__(self, regression: Regression) -> None:
        self._regression = regression
        terms, size = regression.terms, regression.base.size
        self._features = np.reshape(
            [np.full(size, term.feature, float) for term in terms], (-1, size)
        )
        self._centre = np.array([term.centre for term in terms])
        self._precision = np.array([term.sd**-2 for term in terms])
        self._curvature = np.diag(self._precision)
        self.values = self._centre + np.array([term.head_start for term in terms])

    def variance(self, multiplier: Floats | float = 1.0) -> Floats:
        exponent = np.clip(self.values @ self._features, -25.0, 12.0)
        return self._regression.fixed + self._regression.base * multiplier * np.exp(exponent)

    def step(self, seen: Floats, due: Floats) -> float:
        """Take a step of Fisher scoring, and return its length."""
        learnt = self._regression.base > 0
        seen, due = np.where(learnt, seen, 0.0), np.where(learnt, due, 0.0)
        score = self._features @ (seen - due) / 2 - self._precision * (self.values - self._centre)
        weighted = self._features * (seen + due) / 4
        self._curvature = weighted @ self._features.T + np.diag(self._precision)
        step = np.linalg.solve(self._curvature, score)
        self.values = self.values + np.clip(step, -LONGEST_STEP, LONGEST_STEP) * K["damp"]
        return float(np.abs(step).max(initial=0.0))

    def follow(self, change: float) -> None:
        """Move the intercept's prior along with the variance that it is relative to."""
        self._centre[:1] += change

    def complexity(self) -> float:
        """What fitting the slopes costs in log evidence, by Laplace's approximation."""
        distance = self._precision @ (self.values - self._centre) ** 2
        narrowing = np.linalg.slogdet(self._curvature)[1] - np.log(self._precision).sum()
        return float(distance + narrowing) / 2


class Tails:
    """Multipliers that let single edges, single nodes and whole regions be unusually busy."""

    def __init__(self, ends: Graph, n_nodes: int) -> None:
        self._ends = ends
        self._region = np.zeros(ends.n_nodes)
        self._edge = np.ones(ends.n_edges)
        self.leak = np.ones(n_nodes)

    @property
    def edge(self) -> Floats:
        return self._edge * np.exp(self._region[self._ends.tail] + self._region[self._ends.head])

    def step(self, edge: tuple[Floats, Floats], leak: tuple[Floats, Floats]) -> None:
        """Student's t for each unknown, and a few Jacobi sweeps towards the smooth regional part."""
        ends, (seen, due) = self._ends, edge
        self._edge = (K["nu"] + seen * self._edge) / (K["nu"] + due)
        self.leak = (K["nun"] + leak[0] * self.leak) / (K["nun"] + leak[1])
        curvature = (seen + due) / 4
        region = self._region
        target = sum_at_ends(
            ends, (seen - due) / 2 + curvature * (region[ends.tail] + region[ends.head])
        )
        diagonal = K["region"] + sum_at_ends(ends, K["stiff"] + 2 * curvature)
        for _ in range(4):
            at_tail, at_head = region[ends.tail], region[ends.head]
            both, apart = curvature * (at_tail + at_head), K["stiff"] * (at_tail - at_head)
            pushed = np.bincount(ends.tail, both + apart, ends.n_nodes)
            pushed += np.bincount(ends.head, both - apart, ends.n_nodes)
            region = region + (target - pushed - K["region"] * region) / diagonal
        self._region = region


@dataclass(frozen=True)
class Fit:
    """A model with its variances set, in the expectation's unit."""

    model: Gaussian
    variances: Variances
    mean: Floats
    solution: Solution
    information: Information

    @property
    def flow(self) -> Floats:
        return self.mean + self.solution.flow


class Learner:
    """Tunes one hypothesis."""

    def __init__(self, layout: Layout, expected: Expectation, hypothesis: Hypothesis) -> None:
        self._expected = expected
        self._model = Gaussian(layout.links, hypothesis.field, exact=layout.exact)
        self._edge, self._leak = Slopes(hypothesis.edge), Slopes(hypothesis.leak)
        self._noise, self._field = Slopes(hypothesis.noise), Slopes(hypothesis.field_variance)
        self._tails = Tails(layout.ends, layout.links.n_nodes)
        self._expected_square = np.nan_to_num(expected.readings) ** 2

    def variances(self) -> Variances:
        edge = np.maximum(self._edge.variance(self._tails.edge), 1e-6)
        floor = TIGHT * np.maximum(sum_at_ends(self._model.graph, edge), 1e-3)
        leak = self._leak.variance(self._tails.leak) + floor
        return Variances(edge, leak, self._noise.variance(self._expected_square), float(self._field.variance()[0]))

    def fit(self) -> Fit:
        return conditioned(self._model, self.variances(), self._expected)

    def tune(self, rounds: int, *, tails: bool = False) -> None:
        for _ in range(rounds):
            if self._step(tails) < 0.05 and not tails:
                break

    def _step(self, tails: bool) -> float:
        model, fit = self._model, self.fit()
        variances, pulls, after = fit.variances, fit.solution, fit.information
        model.condition(_unread(variances))
        before = model.information()

        def tally(variance: Floats, pull: Floats, narrowing: Floats) -> tuple[Floats, Floats]:
            return variance * pull**2, np.clip(variance * narrowing, 0.0, 1.0)

        edge = tally(variances.edge, pulls.edge_pull, after.edge - before.edge)
        leak = tally(variances.leak, pulls.leak_pull, after.leak - before.leak)
        noise = tally(
            np.where(self._expected.read, variances.noise, 0.0), pulls.noise_pull, after.noise
        )
        level = self._edge.values[0]
        steps = [self._edge.step(*edge)]
        self._leak.follow(self._edge.values[0] - level)
        self._field.follow(self._edge.values[0] - level)
        steps += [self._leak.step(*leak), self._noise.step(*noise)]
        if model.field is not None:
            seen, due = model.field.energy(pulls.field), before.field_energy - after.field_energy
            steps.append(self._field.step(*np.array([[seen], [max(due, 0.0)]]) / variances.field))
        read = self._expected.read
        missed = pulls.noise_pull[read] / after.noise[read]
        self._expected_square[read] = (self._expected.readings[read] - missed) ** 2
        if tails:
            self._tails.step(edge, leak)
        return max(steps)

    def log_evidence(self, fit: Fit) -> float:
        """The log probability of the readings, with the slopes integrated out."""
        self._model.condition(fit.variances)
        determinant = self._model.log_determinant()
        self._model.condition(_unread(fit.variances))
        determinant -= self._model.log_determinant()
        misfit = np.nan_to_num(self._expected.readings - fit.mean) @ fit.solution.noise_pull
        regressions = self._edge, self._leak, self._noise, self._field
        return -float(determinant + misfit) / 2 - sum(each.complexity() for each in regressions)


def conditioned(model: Gaussian, variances: Variances, expected: Expectation) -> Fit:
    """Condition on the readings, with the trends' multiples set by generalised least squares."""
    model.condition(variances)
    mean, trends = expected.mean, expected.trends
    if len(trends):
        pulls = np.array([model.solve(trend).noise_pull for trend in trends])
        normal = pulls @ trends.T + np.eye(len(trends))
        mean = (
            mean + np.linalg.solve(normal, pulls @ np.nan_to_num(expected.readings - mean)) @ trends
        )
    solution = model.solve(np.nan_to_num(expected.readings - mean))
    return Fit(model, variances, mean, solution, model.information())


def _unread(variances: Variances) -> Variances:
    return replace(variances, noise=np.full(variances.noise.size, np.inf))
