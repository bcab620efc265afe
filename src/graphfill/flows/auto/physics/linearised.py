"""The Gaussian model of one period, linearised about its likeliest state by Gauss and Newton."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from graphfill.flows.auto.physics.equations import Equations, Form
from graphfill.flows.auto.physics.errors import N_KINDS, N_NOISE, model_errors, reading_errors
from graphfill.flows.auto.physics.faults import Hypotheses, find_faults, inverse
from graphfill.flows.auto.physics.instruments import Instruments
from graphfill.flows.auto.priors import FlowPriors
from graphfill.support.arrays import Floats, Ints, Mask

MOST_STEPS = 10
# Steps end once flows move by less than this share of their size.
TOLERANCE = 2e-3
# Readings within this share of the mean flow from the model's are copies of them.
ROUNDING = 1e-3
# The size of a gross error in a head, in metres.
GROSS_HEAD = 5.0


@dataclass(frozen=True, eq=False)
class Assumptions:
    """What holds in all periods.

    Attributes:
        trusted: The readings to use, like the instruments' values.
        scales: The variance of each kind of error, over the one that the priors give it.
        lasting: The variance that faults add to each equation.
        offsets: Errors that are expected in the equations, each with the periods that have it.
    """

    equations: Equations
    instruments: Instruments
    priors: FlowPriors
    trusted: Mask
    scales: Floats
    lasting: Floats
    offsets: tuple[tuple[Mask, Floats], ...]

    @classmethod
    def at_first(
        cls, equations: Equations, instruments: Instruments, priors: FlowPriors
    ) -> "Assumptions":
        """Only a reading that runs a one-way edge clearly backwards is known to be wrong."""
        one_way = np.append(equations.physics.one_way, np.zeros(equations.graph.n_nodes, bool))
        tolerance = 3 * np.fmax(instruments.error, priors.physics.meter_floor)
        backwards = one_way[instruments.reads] & (instruments.value < -tolerance)
        trusted = ~np.isnan(instruments.value) & ~backwards
        lasting = np.zeros(equations.size)
        # A real grid follows the finer model, but readings may come from the model itself.
        misses = np.abs(instruments.value - equations.modelled[:, instruments.reads])[trusted]
        is_real = np.full(equations.n_periods, misses.size > 0 and np.median(misses) > ROUNDING)
        offsets = ((is_real, equations.refinement),)
        return cls(equations, instruments, priors, trusted, np.ones(N_KINDS), lasting, offsets)

    def noise(self, period: int) -> Floats:
        """The variance of each instrument's reading."""
        learnt, stated = reading_errors(self.equations, self.instruments, period, self.priors)
        return self.scales[-N_NOISE:] @ learnt**2 + stated


class Fit(NamedTuple):
    """What one period's readings say.

    Attributes:
        used: The instruments that were trusted, which the next two arrays are about.
        precision: Of their residuals. The rows of gross errors are 0.
        weights: The precision times the residuals.
        gross: The instruments whose readings are gross errors, worst first.
        switched: The edges in another state than modelled.
        switch_variance: What that adds to their equations.
    """

    used: Ints
    precision: Floats
    weights: Floats
    gross: Ints
    switched: Ints
    switch_variance: Floats


class Linearised:
    """Attributes:
    sensitivity: How each instrument's reading responds to an error in each equation.
    covariance: That of the true values which the instruments read.
    """

    def __init__(self, assumed: Assumptions, period: int, state: Floats, shut: Mask) -> None:
        equations, reads = assumed.equations, assumed.instruments.reads
        self.assumed, self.period, self.state = assumed, period, state
        self.form = Form(equations, period, shut)
        self._jacobian = equations.jacobian(state, self.form)
        self.errors = model_errors(equations, period, state, self.form, assumed.priors)
        variance, self.shared = self.errors.scaled(assumed.scales)
        self.variance = variance + assumed.lasting
        self.sensitivity = self._jacobian.solve(self._units(reads).T, "T").T
        effects = np.hstack(
            [self.sensitivity * np.sqrt(self.variance), self.sensitivity @ self.shared.T]
        )
        self.covariance = effects @ effects.T

    def response(self, errors: Floats) -> Floats:
        """How the state changes with these errors in the equations, or with each row of them."""
        return self._jacobian.solve(errors.T).T

    def response_to(self, equations: Ints) -> Floats:
        return self.response(self._units(equations))

    def errors_from(self, weights: Floats) -> Floats:
        """The errors' covariance times `weights`, or times each row of them."""
        return self.variance * weights + (weights @ self.shared.T) @ self.shared

    def expected(self, periods: Any) -> Floats:
        """The state before any reading. Each period is linearised as far from its model as this."""
        equations = self.assumed.equations
        state = equations.modelled[periods] + (self.state - equations.modelled[self.period])
        misfit = equations.misfit(periods, state, self.form)
        for has_it, errors in self.assumed.offsets:
            misfit -= np.multiply.outer(has_it[periods], errors)
        return state - self.response(misfit)

    def fit(self, period: int, expected: Floats) -> Fit:
        assumed, instruments = self.assumed, self.assumed.instruments
        used = np.flatnonzero(assumed.trusted[period])
        covariance = self.covariance[np.ix_(used, used)] + np.diag(assumed.noise(period)[used])
        residual = (instruments.value[period] - expected[instruments.reads])[used]
        hypotheses = self.gross_errors(period, expected, used) + self.switches
        columns = self.sensitivity[np.ix_(used, self.devices)]
        faults, precision = find_faults(
            inverse(covariance)[0], residual, columns, hypotheses, assumed.priors
        )
        numbers = np.array([fault.number for fault in faults], np.int64) - used.size
        variances = np.array([fault.variance for fault in faults])
        gross, switched = used[numbers[numbers < 0]], self.devices[numbers[numbers >= 0]]
        return Fit(used, precision, precision @ residual, gross, switched, variances[numbers >= 0])

    def corrected(self, expected: Floats, fit: Fit) -> Floats:
        weights = fit.weights @ self.sensitivity[fit.used]
        errors = self.errors_from(weights)
        errors[fit.switched] += fit.switch_variance * weights[fit.switched]
        return expected + self.response(errors)

    def gross_errors(self, period: int, expected: Floats, used: Ints) -> Hypotheses:
        equations, instruments = self.assumed.equations, self.assumed.instruments
        value, is_gauge = instruments.value[period, used], instruments.is_gauge[used]
        flow = np.maximum(np.abs(value), np.abs(expected[instruments.reads[used]]))
        head = GROSS_HEAD * equations.physics.metre / equations.head_unit
        priors = self.assumed.priors
        return Hypotheses.of(
            np.where(is_gauge, head, flow),
            priors.gross_share * priors.has("gross_errors"),
            flipped=np.where(is_gauge, np.nan, 2 * value),
        )

    @cached_property
    def devices(self) -> Ints:
        return np.flatnonzero(self.assumed.equations.physics.switchable)

    @cached_property
    def switch_scale(self) -> Floats:
        """The error in each edge's equation that would open it, or close it."""
        equations = self.assumed.equations
        drop = np.abs(equations.drop(equations.modelled[self.period]))
        head = np.maximum(drop, np.quantile(drop, 0.99))
        return np.where(self.form.holds_flow, equations.total_demand / 2, head)

    @cached_property
    def switches(self) -> Hypotheses:
        share = self.assumed.priors.physics.switch_share
        return Hypotheses.of(self.switch_scale[self.devices], share)

    def _units(self, entries: Ints) -> Floats:
        units = np.zeros((entries.size, self.assumed.equations.size))
        units[np.arange(entries.size), entries] = 1.0
        return units


def linearise(assumed: Assumptions, period: int, start: Linearised | None = None) -> Linearised:
    """Solve for the period's likeliest state. A one-way edge that would run backwards closes."""
    equations = assumed.equations
    state = equations.modelled[period] if start is None else start.state
    shut = np.zeros(equations.n_edges, bool)
    for _ in range(MOST_STEPS):
        model = Linearised(assumed, period, state, shut)
        expected = model.expected(period)
        before, state = state, model.corrected(expected, model.fit(period, expected))
        flow = state[equations.edges]
        moved = np.linalg.norm(flow - before[equations.edges]) / (np.linalg.norm(flow) or 1.0)
        # The first steps may overshoot, so an edge closes only once the others have settled.
        backwards = equations.physics.one_way & ~shut & (flow < -TOLERANCE) & (moved < 0.1)
        if moved < TOLERANCE and not backwards.any():
            break
        shut = shut | backwards
    return model
