"""Tune one model to the readings."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from graphfill.flows.auto.gaussian import Gaussian, Information, Solution, Variances
from graphfill.flows.auto.gross_errors import gross_log_density, leak_gain, screen
from graphfill.flows.auto.layout import Layout
from graphfill.flows.auto.models import Candidates, Model
from graphfill.flows.auto.observations import Observations
from graphfill.flows.auto.variances import Moments, Regression, ScaleMixture, Slopes, Term
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.support.progress import track

# Tuning ends early once no log variance's slope moves by more than this.
SETTLED = 0.05
DOMINANT_MISFIT = 1 / 3
LEAST_EDGE_VARIANCE = 1e-6
# The least leak variance of a node, over the variance of its links.
TIGHTEST_BALANCE = 1e-7
# A balance earns no more evidence for being tighter than this, or one exact node would vouch for
# all. It still loses in full if it is broken.
ROUGH_BALANCE = 1e-4


@dataclass(frozen=True)
class Fit:
    """A model conditioned on the readings whose noise is finite.

    Attributes:
        mean: The prior mean, with its trends fitted.
        trend_cost: What fitting those costs in log likelihood.
    """

    variances: Variances
    mean: Floats
    solution: Solution
    information: Information
    trend_cost: float = 0.0

    @property
    def flow(self) -> Floats:
        return self.mean + self.solution.flow

    def held_out(self, observed: Observations) -> tuple[Floats, Floats]:
        """What the other readings predict of each, and the variance of its residual."""
        used = np.isfinite(self.variances.noise)
        variance = 1 / np.maximum(self.information.noise, 1e-12)
        predicted = np.where(used, observed.value - self.solution.noise_dual * variance, self.flow)
        unused_variance = self.information.flow_variance + observed.noise + 1e-12
        return predicted, np.where(used, variance, unused_variance)


class Tuner:
    """Each round compares the model with readings and without, and moves all variances at once.

    Attributes:
        gross: The readings that this model sets aside.
    """

    def __init__(self, candidates: Candidates, model: Model, observed: Observations) -> None:
        self.model, self._observed = model, observed
        self._layout: Layout = candidates.layout
        self._prior, self._priors = candidates.flow, candidates.priors
        layout, prediction = self._layout, self._prior.prediction
        shared = tuple(field for field, _ in model.fields)
        self.gaussian = Gaussian(layout.links, shared, exact=layout.budget.exact)
        self.gross: Mask = np.zeros_like(observed.read) if prediction is None else prediction.gross
        alone, sd = np.eye(len(shared)), self._priors.field_sd
        terms = [Term(alone[i], centre, sd) for i, (_, centre) in enumerate(model.fields)]
        self._edge, self._leak = Slopes(model.edge), Slopes(model.leak)
        self._field = Slopes(Regression(np.ones(len(terms)), terms))
        self._tails = ScaleMixture(layout.ends, layout.links.n_nodes, self._priors)

    def assuming(self, model: Model) -> "Tuner":
        """A copy with the slopes learnt so far, for a model that may differ in who leaks."""
        twin = copy(self)
        twin._edge, twin._leak, twin._field = map(copy, (self._edge, self._leak, self._field))
        twin._tails = copy(self._tails)
        twin.model, twin._leak.base = model, model.leak.base
        return twin

    def adopt(self, other: "Tuner", links: Ints) -> None:
        """Take over the slopes and the gross errors that `other` found on these links."""
        self._edge.adopt(other._edge)
        self._leak.adopt(other._leak)
        self._field.adopt(other._field)
        self.gross = self.gross.copy()
        self.gross[links] = other.gross

    @property
    def inner_leak(self) -> float:
        """The leak variance of an ordinary node."""
        return float(np.exp(self._leak.values[0])) * self.model.leaky

    def variances(self) -> Variances:
        edge = np.maximum(self._edge.variance() * self._tails.edge, LEAST_EDGE_VARIANCE)
        leak = self._leak.variance() * self._tails.leak
        leak += np.nan_to_num(self._prior.supply_error) ** 2
        leak += TIGHTEST_BALANCE * self._layout.around(edge)
        noise = np.where(self.gross, np.inf, self._observed.noise)
        return Variances(edge, leak, noise, self._field.variance())

    def fit(self, variances: Variances | None = None) -> Fit:
        """Condition on the readings. The trends' multiples are integrated out."""
        variances, gaussian = variances or self.variances(), self.gaussian
        gaussian.condition(variances)
        mean, trends, value = self._prior.mean, self._prior.trends, self._observed.value
        if self.model.leaky and (imbalance := self._prior.imbalance).any():
            # Anything from none to all of the regression's imbalance may be real.
            mean, trends = mean + imbalance / 2, np.vstack([trends, imbalance / 2])
        solution, information = gaussian.solve(np.nan_to_num(value - mean)), gaussian.information()
        if len(trends) == 0:
            return Fit(variances, mean, solution, information)
        responses = Solution(*map(np.array, zip(*map(gaussian.solve, trends), strict=True)))
        normal = responses.noise_dual @ trends.T + np.eye(len(trends))
        covariance = np.linalg.inv(normal)
        multiples = covariance @ (trends @ solution.noise_dual)
        mean = mean + multiples @ trends

        def uncertain(rows: Floats) -> Floats:
            return np.sum(rows * (covariance @ rows), axis=0)

        information = information._replace(
            flow_variance=information.flow_variance + uncertain(trends - responses.flow),
            edge=information.edge - uncertain(responses.edge_dual),
            leak=information.leak - uncertain(responses.leak_dual),
            noise=information.noise - uncertain(responses.noise_dual),
        )
        cost = (multiples @ multiples + np.linalg.slogdet(normal)[1]) / 2
        solution = gaussian.solve(np.nan_to_num(value - mean))
        return Fit(variances, mean, solution, information, float(cost))

    def screened_fit(self, rounds: int = 3) -> Fit:
        """The fit without the readings that it finds to be gross errors."""
        fit, read = self.fit(), self._observed.read
        for _ in range(rounds):
            of_leaks = leak_gain(
                fit.solution.leak_dual, np.maximum(fit.information.leak, 1e-12), self._priors
            )
            of_leaks[~np.isnan(self._prior.supply_error)] = -np.inf
            judged = self._judged(fit, read)
            gross = screen(self._layout, read, self.gross, judged, of_leaks, self._priors)
            if np.array_equal(gross, self.gross):
                break
            self.gross = gross
            fit = self.fit()
        return fit

    def make_exact(self) -> None:
        """Factor the system from now on if that can be done at all, though tuning could not."""
        if self._layout.budget.factorable and not self.gaussian.exact:
            self.gaussian = Gaussian(self._layout.links, (), exact=True)

    def tune(self, rounds: int) -> None:
        """Fit the regressions. Gross errors are sought first, or they would pass for variance."""
        for number in track(range(rounds), "Tuning the model"):
            fitting = partial(self.screened_fit, int(number % 2 == 0))
            if self._step_slopes(*self._moments(fitting)) < SETTLED:
                break

    def without_the_worst(self, fit: Fit, rounds: int) -> "Tuner | None":
        """A copy that is tuned without the reading that fits worst, if that is likelier.

        Among few readings, a gross error can inflate the variances until it looks sound.
        """
        used = self._observed.read & ~self.gross & self._priors.has("gross_errors")
        reading, predicted, variance = self._judged(fit, used)
        misfit = (reading - predicted) ** 2 / variance
        if misfit.size < 3 or misfit.max() < DOMINANT_MISFIT * misfit.sum():
            return None
        rival = self.assuming(self.model)
        rival.gross = self.gross.copy()
        rival.gross[np.flatnonzero(used)[misfit.argmax()]] = True
        for _ in range(rounds):
            rival._step_slopes(*rival._moments(rival.fit))
        gain = rival.log_likelihood(rival.fit()) - self.log_likelihood(fit)
        return rival if gain + np.log(self._priors.gross_share) > 0 else None

    def tune_tails(self, rounds: int) -> None:
        """Go on, and let single links, nodes and regions depart from the regressions."""
        for _ in track(range(rounds), "Finding the busy parts"):
            edge, leak, field = self._moments(self.fit)
            self._step_slopes(edge, leak, field)
            self._tails.step(edge, leak)

    def log_likelihood(self, fit: Fit) -> float:
        """Of the readings, given which are gross, with the slopes integrated out."""
        floor = ROUGH_BALANCE * self._layout.around(fit.variances.edge)
        may_leak = np.isnan(self._prior.supply_error) & (self._layout.degree > 0)
        variances = replace(fit.variances, leak=fit.variances.leak + floor * may_leak)
        self.gaussian.condition(unread(variances))
        determinant = -self.gaussian.log_determinant()
        self.gaussian.condition(variances)
        determinant += self.gaussian.log_determinant() - self.gross.sum() * np.log(2 * np.pi)
        misfit = np.nan_to_num(self._observed.value - fit.mean) @ fit.solution.noise_dual
        complexity = sum(slopes.complexity() for slopes in (self._edge, self._leak, self._field))
        set_aside = gross_log_density(*self._judged(fit, self.gross), self._priors)
        return float(set_aside.sum() - (determinant + misfit) / 2 - complexity - fit.trend_cost)

    def _judged(self, fit: Fit, links: Mask) -> tuple[Floats, Floats, Floats]:
        predicted, variance = (each[links] for each in fit.held_out(self._observed))
        reading, relative = self._observed.value[links], self._observed.relative[links]
        # Noise is a share of the flow. As a share of the reading, it would excuse one far too high.
        rest = np.maximum(variance - (relative * reading) ** 2, 1e-9 * variance)
        return reading, predicted, rest + (relative * predicted) ** 2

    def _moments(self, fitting: Callable[[], Fit]) -> tuple[Moments, Moments, Moments]:
        before, fit = self.gaussian.information_beside(unread(self.variances()), fitting)
        variances, means, after = fit.variances, fit.solution, fit.information

        def moments(variance: Floats, dual: Floats, narrowing: Floats) -> Moments:
            return Moments(variance * dual**2, np.clip(variance * narrowing, 0.0, 1.0))

        field_narrowing = np.maximum(before.field_energy - after.field_energy, 0.0)
        return (
            moments(variances.edge, means.edge_dual, after.edge - before.edge),
            moments(variances.leak, means.leak_dual, after.leak - before.leak),
            Moments(means.field_energy / variances.field, field_narrowing / variances.field),
        )

    def _step_slopes(self, edge: Moments, leak: Moments, field: Moments) -> float:
        step = self._edge.step(edge)
        # These priors are relative to the edges' level.
        self._leak.centre = np.append(self._leak.centre[0] + step[0], self._leak.centre[1:])
        self._field.centre = self._field.centre + step[0]
        return np.abs([*step, *self._leak.step(leak), *self._field.step(field)]).max()


def unread(variances: Variances) -> Variances:
    return replace(variances, noise=np.full(variances.noise.size, np.inf))
