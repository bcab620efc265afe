"""The Gaussian model of one period, linearised about its likeliest state by Gauss and Newton."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.linalg import SuperLU, splu

from graphfill.flows.auto.physics.equations import TRICKLE, Equations, Form
from graphfill.flows.auto.physics.errors import N_KINDS, N_NOISE, model_errors, reading_errors
from graphfill.flows.auto.physics.faults import (
    Fault,
    Hypotheses,
    find_faults,
    information_on,
    inverse,
    may_have_fault,
)
from graphfill.flows.auto.physics.instruments import Instruments
from graphfill.flows.auto.priors import FlowPriors
from graphfill.support.arrays import Floats, Ints, Mask

# A first step may overshoot by far in pipes that were still, and each next one only halves that.
MOST_STEPS, CHORD_STEPS = 20, 3
# Steps end once flows move by less than the first share of their size. If the last step is
# longer than the second, they diverge, and the linearisation with the shortest step stands.
TOLERANCE, NEAR = 5e-3, 0.1
# Readings within this share of the mean flow from the model's are copies of them.
ROUNDING = 1e-3
# In metres: the size of a gross error in a head, and more than any pipe would bear.
GROSS_HEAD, IMPOSSIBLE_HEAD = 5.0, 2000.0
# An equation fails by at most so many times the usual size. Without a bound, an absurd head behind
# a closed link could explain any reading.
BREACH_REACH = 100.0
LEAKS, OUTAGES = range(2)
# More right-hand sides than this overflow the processor's cache.
_SIDES_AT_ONCE = 16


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
        """Only a one-way edge that clearly runs backwards and an impossible head are wrong."""
        one_way = np.append(equations.physics.one_way, np.zeros(equations.graph.n_nodes, bool))
        tolerance = 3 * np.fmax(instruments.error, priors.physics.meter_floor)
        backwards = one_way[instruments.reads] & (instruments.value < -tolerance)
        misses = np.abs(instruments.value - equations.modelled[:, instruments.reads])
        impossible = instruments.is_gauge & (misses > IMPOSSIBLE_HEAD * equations.metre)
        trusted = ~np.isnan(instruments.value) & ~backwards & ~impossible
        lasting = np.zeros(equations.size)
        # A real grid follows the finer model, but readings may come from the model itself.
        misses = misses[trusted]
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
        used: The instruments whose readings are sound, which the next three arrays are about.
        precision: Of their residuals, without the breaches.
        weights: The precision times what the breaches leave of the residuals.
        effects: The precision times each breach's column.
        gross: The instruments whose readings are gross errors, worst first.
        breaches: The faults in the equations, under their equations' numbers.
        sizes: Those of the breaches, estimated together.
        size_covariance: How uncertain that leaves them.
    """

    used: Ints
    precision: Floats
    weights: Floats
    effects: Floats
    gross: Ints
    breaches: list[Fault]
    sizes: Floats
    size_covariance: Floats

    @property
    def broken(self) -> Ints:
        return np.array([fault.number for fault in self.breaches], np.int64)


class Linearised:
    """The model about one `state`.

    Attributes:
        sensitivity: How each instrument's reading responds to an error in each equation.
        covariance: That of the true values which the instruments read.
    """

    def __init__(self, assumed: Assumptions, period: int, state: Floats, shut: Mask) -> None:
        equations, reads = assumed.equations, assumed.instruments.reads
        self.assumed, self.period, self.state = assumed, period, state
        self.form = Form(equations, period, shut)
        jacobian = equations.jacobian(state, self.form)
        self._jacobian = splu(jacobian)
        self.errors = model_errors(equations, period, state, self.form, assumed.priors)
        variance, self.shared = self.errors.scaled(assumed.scales)
        self.variance = variance + assumed.lasting
        # Factoring the transpose is quicker than many transposed solves.
        self.sensitivity = _solved(splu(jacobian.T.tocsc()), self._units(reads))
        own, shared = self.sensitivity * np.sqrt(self.variance), self.sensitivity @ self.shared.T
        self.covariance = own @ own.T + shared @ shared.T
        self._information: dict[bytes, tuple[int, Floats]] = {}

    def response(self, errors: Floats) -> Floats:
        """How the state changes with these errors in the equations, or with each row of them."""
        return _solved(self._jacobian, errors)

    def response_to(self, equations: Ints) -> Floats:
        return self.response(self._units(equations))

    def errors_from(self, weights: Floats) -> Floats:
        """The errors' covariance times `weights`, or times each row of them."""
        return self.variance * weights + (weights @ self.shared.T) @ self.shared

    def expected(self, periods: Any, state: Floats | None = None) -> Floats:
        """The state before any reading, by one step from `state`.

        Unless that is given, each period is taken to be as far from its model as this one is.
        """
        equations = self.assumed.equations
        if state is None:
            state = equations.modelled[periods] + (self.state - equations.modelled[self.period])
        misfit = equations.misfit(periods, state, self.form)
        for has_it, errors in self.assumed.offsets:
            misfit -= np.multiply.outer(has_it[periods], errors)
        return state - self.response(misfit)

    def bend(self, moves: Floats) -> Floats:
        """What the laws' curvature adds to each row of `moves`, a linear change of the state."""
        here, moved = self.expected(self.period), self.state + moves
        bend = self.expected(self.period, moved) - here
        for _ in range(CHORD_STEPS):
            # Whole steps would overshoot in pipes whose flow grows, since those get steeper.
            bend = (bend + self.expected(self.period, moved + bend) - here) / 2
        return bend

    def careful_fit(self, period: int, expected: Floats) -> tuple[Floats, Fit]:
        """In a period that is unlike this one, a fault may be only the linearisation's error."""
        fit, edges = self.fit(period, expected), self.assumed.equations.edges
        for _ in range(CHORD_STEPS):
            if not (count := self.n_surprises(fit)):
                break
            nearer = self.expected(period, corrected := self.corrected(expected, fit))
            moves = (np.array([nearer, corrected]) - expected)[:, edges]
            # A step that outweighs the correction which it refines has diverged.
            step, correction = np.linalg.norm(moves, axis=1)
            if not step <= correction:
                break
            if self.n_surprises(again := self.fit(period, nearer)) >= count:
                break
            expected, fit = nearer, again
        return expected, fit

    def n_surprises(self, fit: Fit) -> int:
        return fit.gross.size + int(np.sum(self.breaches.family[fit.broken] >= 0))

    def fit(self, period: int, expected: Floats) -> Fit:
        instruments, used = self.assumed.instruments, np.flatnonzero(self.assumed.trusted[period])
        covariance = self.covariance + np.diag(self.assumed.noise(period))
        residual = instruments.value[period] - expected[instruments.reads]
        precision = inverse(covariance[np.ix_(used, used)])[0]
        faults = self._faults(period, expected, used, precision, residual[used])
        gross = used[[fault.number for fault in faults if fault.number < used.size]]
        breaches = [
            f._replace(number=f.number - used.size) for f in faults if f.number >= used.size
        ]
        if gross.size:
            used = np.setdiff1d(used, gross)
            precision = inverse(covariance[np.ix_(used, used)])[0]
        columns = self.sensitivity[:, [fault.number for fault in breaches]][used]
        effects = precision @ columns
        spread = inverse(columns.T @ effects + np.diag([1 / f.variance for f in breaches]))[0]
        sizes = spread @ (residual[used] @ effects)
        weights = precision @ (residual[used] - columns @ sizes)
        return Fit(used, precision, weights, effects, gross, breaches, sizes, spread)

    def _faults(
        self, period: int, expected: Floats, used: Ints, precision: Floats, residual: Floats
    ) -> list[Fault]:
        priors, key = self.assumed.priors, used.tobytes()
        breaches = self.breaches.with_chance(
            self._stilled(period, used), priors.physics.switch_share
        )
        hypotheses = self.gross_errors(period, expected, used) + breaches
        columns = self.sensitivity[used] if used.size < len(self.sensitivity) else self.sensitivity
        # The columns' information is costly, and much the same in periods with the same readings.
        if key not in self._information:
            self._information[key] = period, information_on(precision, columns)
        known_for, information = self._information[key]
        if not may_have_fault(precision, residual, columns, information, hypotheses, priors):
            return []
        exact = information if known_for == period else None
        return find_faults(precision, residual, columns, hypotheses, priors, exact)

    def _stilled(self, period: int, used: Ints) -> Ints:
        """The links to a tank whose meters read nothing, as when it is full or empty."""
        equations, instruments = self.assumed.equations, self.assumed.instruments
        is_still = np.abs(instruments.value[period, used]) < TRICKLE
        edges = instruments.reads[used[is_still & ~instruments.is_gauge[used]]]
        return edges[equations.at_tank[edges]]

    def corrected(self, expected: Floats, fit: Fit) -> Floats:
        errors = self.errors_from(fit.weights @ self.sensitivity[fit.used])
        errors[fit.broken] += fit.sizes
        return expected + self.response(errors)

    def gross_errors(self, period: int, expected: Floats, used: Ints) -> Hypotheses:
        equations, instruments = self.assumed.equations, self.assumed.instruments
        value, is_gauge = instruments.value[period, used], instruments.is_gauge[used]
        flow = np.maximum(np.abs(value), np.abs(expected[instruments.reads[used]]))
        priors = self.assumed.priors
        return Hypotheses.of(
            np.where(is_gauge, GROSS_HEAD * equations.metre, flow),
            priors.gross_share * priors.has("gross_errors"),
            flipped=np.where(is_gauge, np.nan, 2 * value),
        )

    @cached_property
    def breaches(self) -> Hypotheses:
        """That each equation fails in this period: an edge opens or closes, or a node leaks."""
        equations, priors = self.assumed.equations, self.assumed.priors.physics
        is_device = equations.physics.switchable
        drop = np.abs(equations.drop(equations.modelled[self.period]))
        head = np.maximum(drop, np.quantile(drop, 0.99))
        outage = priors.passing_share * priors.outage_chance / equations.n_edges
        on_edges = Hypotheses.of(
            np.where(self.form.holds_flow, equations.total_demand / 2, head),
            np.where(is_device, priors.switch_share, outage),
            family=np.where(is_device, -1, OUTAGES),
            is_switch=is_device,
            reach=BREACH_REACH,
        )
        may_leak = ~equations.is_fixed & self.assumed.priors.has("leaks")
        share = priors.passing_share * may_leak / max(may_leak.sum(), 1)
        return on_edges + Hypotheses.of(
            np.full(share.size, priors.leak_size * equations.total_demand),
            0.0,
            chance_up=priors.inflow_chance * share,
            chance_down=priors.leak_chance / (1 - priors.leak_chance) * share,
            family=LEAKS,
            taper=priors.leak_taper * equations.total_demand,
            reach=BREACH_REACH,
        )

    def _units(self, entries: Ints) -> Floats:
        units = np.zeros((entries.size, self.assumed.equations.size))
        units[np.arange(entries.size), entries] = 1.0
        return units


def _solved(factors: SuperLU, sides: Floats) -> Floats:
    """The solution for one right-hand side, or for each row."""
    if sides.ndim == 1:
        return factors.solve(sides)
    solutions = np.empty(sides.shape)
    for start in range(0, len(sides), _SIDES_AT_ONCE):
        rows = slice(start, start + _SIDES_AT_ONCE)
        solutions[rows] = factors.solve(sides[rows].T).T
    return solutions


def linearise(assumed: Assumptions, period: int, start: Linearised | None = None) -> Linearised:
    """Solve for the period's likeliest state. A one-way edge that would run backwards closes."""
    equations = assumed.equations
    state = equations.modelled[period] if start is None else start.state
    shut = np.zeros(equations.n_edges, bool)
    model = nearest = Linearised(assumed, period, state, shut)
    shortest = np.inf
    for _ in range(MOST_STEPS):
        expected = model.expected(period)
        before, state = state, model.corrected(expected, model.fit(period, expected))
        flow = state[equations.edges]
        if (step := float(np.linalg.norm(flow - before[equations.edges]))) < shortest:
            nearest, shortest = model, step
        moved = step / (np.linalg.norm(flow) or 1.0)
        # The first steps may overshoot, so an edge closes only once the others have settled.
        backwards = equations.physics.one_way & ~shut & (flow < -TOLERANCE) & (moved < NEAR)
        if moved < TOLERANCE and not backwards.any():
            return model
        if not np.isfinite(moved):
            break
        shut = shut | backwards
        model = Linearised(assumed, period, state, shut)
    return model if moved < NEAR else nearest
