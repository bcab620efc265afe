"""Tune one hypothesis to the readings."""

from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from graphfill.flows.auto.expectation import TIGHT, Expectation
from graphfill.flows.auto.fields import splits
from graphfill.flows.auto.gaussian import Gaussian, Information, Solution, Variances
from graphfill.flows.auto.hypotheses import Hypothesis
from graphfill.flows.auto.layout import Layout
from graphfill.flows.auto.regression import Slopes, Tails, Tally
from graphfill.support.arrays import Floats
from graphfill.support.progress import track

# Tuning ends early once no log variance's slope moves by more than this.
SETTLED = 0.05
LEAST_EDGE_VARIANCE = 1e-6
# A balance earns no more evidence for being tighter than this, or one exact node would vouch for
# all. It still loses in full if it is broken.
ROUGH_BALANCE = 1e-4


@dataclass(frozen=True)
class Fit:
    """A model conditioned on the readings, in the expectation's unit."""

    model: Gaussian
    variances: Variances
    mean: Floats
    solution: Solution
    information: Information

    @property
    def flow(self) -> Floats:
        return self.mean + self.solution.flow

    def misses(self) -> tuple[Floats, Floats]:
        """Each reading less what the others predict, and the variance of that. Both 0 if unread."""
        read = np.isfinite(self.variances.noise)
        variance = read / np.maximum(self.information.noise, 1e-12)
        return self.solution.noise_pull * variance, variance


def conditioned(model: Gaussian, variances: Variances, expected: Expectation) -> Fit:
    """Condition on the readings, with the trends' multiples set by generalised least squares."""
    model.condition(variances)
    mean, trends = expected.mean, expected.trends
    if len(trends):
        pulls = np.array([model.solve(trend).noise_pull for trend in trends])
        normal = pulls @ trends.T + np.eye(len(trends))
        multiples = np.linalg.solve(normal, pulls @ np.nan_to_num(expected.readings - mean))
        mean = mean + multiples @ trends
    solution = model.solve(np.nan_to_num(expected.readings - mean))
    return Fit(model, variances, mean, solution, model.information())


class Learner:
    """Each round compares the model with readings and without, and moves all variances at once."""

    def __init__(self, layout: Layout, expected: Expectation, hypothesis: Hypothesis) -> None:
        self.hypothesis = hypothesis
        fields = [field for field, _ in hypothesis.fields]
        self._n_learnt = len(fields)
        if expected.summed.size and layout.exact:
            fields.append(splits(layout, expected.summed))
        self.model = Gaussian(layout.links, tuple(fields), exact=layout.exact)
        self._layout, self._expected = layout, expected
        self._edge, self._leak = Slopes(hypothesis.edge), Slopes(hypothesis.leak)
        self._field = Slopes(hypothesis.field_variance)
        self._tails = Tails(layout.ends, layout.links.n_nodes)

    def assuming(self, hypothesis: Hypothesis) -> "Learner":
        """A copy with the slopes learnt so far, for a hypothesis that differs in who may leak."""
        twin = copy(self)
        twin._edge, twin._leak, twin._field = map(copy, (self._edge, self._leak, self._field))
        twin._tails = copy(self._tails)
        twin.hypothesis, twin._leak.base = hypothesis, hypothesis.leak.base
        return twin

    def variances(self) -> Variances:
        edge = np.maximum(self._edge.variance() * self._tails.edge, LEAST_EDGE_VARIANCE)
        leak = self._leak.variance() * self._tails.leak
        leak += np.nan_to_num(self._expected.supply_error) ** 2
        leak += TIGHT * self._layout.around(edge)
        field = np.ones(len(self.model.fields))
        field[: self._n_learnt] = self._field.variance()
        return Variances(edge, leak, self._expected.noise, field)

    def fit(self) -> Fit:
        return conditioned(self.model, self.variances(), self._expected)

    def careful_fit(self) -> Fit:
        """With exact variances if they can be had at all, though tuning made do with rough ones."""
        if self._layout.exact or not self._layout.factorable:
            return self.fit()
        model = Gaussian(self._layout.links, (), exact=True)
        return conditioned(model, self.variances(), self._expected)

    def tune(self, rounds: int) -> None:
        """Fit the regressions."""
        for _ in track(range(rounds), "Tuning the model"):
            if self._step_slopes(*self._tallies()) < SETTLED:
                break

    def tune_tails(self, rounds: int) -> None:
        """Go on, and let single edges, nodes and regions depart from the regressions."""
        for _ in track(range(rounds), "Finding the busy parts"):
            edge, leak, field = self._tallies()
            self._step_slopes(edge, leak, field)
            self._tails.step(edge, leak)

    def log_evidence(self, fit: Fit) -> float:
        """The log probability of the readings, with the slopes integrated out."""
        floor = ROUGH_BALANCE * self._layout.around(fit.variances.edge)
        may_leak = np.isnan(self._expected.supply_error) & (self._layout.degree > 0)
        variances = replace(fit.variances, leak=fit.variances.leak + floor * may_leak)
        self.model.condition(_unread(variances))
        determinant = -self.model.log_determinant()
        self.model.condition(variances)
        determinant += self.model.log_determinant()
        misfit = np.nan_to_num(self._expected.readings - fit.mean) @ fit.solution.noise_pull
        complexity = sum(slopes.complexity() for slopes in (self._edge, self._leak, self._field))
        return -float(determinant + misfit) / 2 - complexity

    def _tallies(self) -> tuple[Tally, Tally, Tally]:
        fit = self.fit()
        variances, means, after = fit.variances, fit.solution, fit.information
        self.model.condition(_unread(variances))
        before = self.model.information()

        def tally(variance: Floats, pull: Floats, narrowing: Floats) -> Tally:
            return Tally(variance * pull**2, np.clip(variance * narrowing, 0.0, 1.0))

        field_due = np.maximum(before.field_energy - after.field_energy, 0.0)
        field = (np.array([means.field_energy, field_due]) / variances.field)[:, : self._n_learnt]
        return (
            tally(variances.edge, means.edge_pull, after.edge - before.edge),
            tally(variances.leak, means.leak_pull, after.leak - before.leak),
            Tally(*field),
        )

    def _step_slopes(self, edge: Tally, leak: Tally, field: Tally) -> float:
        step = self._edge.step(edge)
        # These priors are relative to the edges' level.
        self._leak.centre = np.append(self._leak.centre[0] + step[0], self._leak.centre[1:])
        self._field.centre = self._field.centre + step[0]
        return np.abs([*step, *self._leak.step(leak), *self._field.step(field)]).max()


def _unread(variances: Variances) -> Variances:
    return replace(variances, noise=np.full(variances.noise.size, np.inf))
