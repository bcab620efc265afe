"""Learn from a few periods together how large the errors are, and which faults last.

Each kind of error has a part that is the same in all periods, as when a customer always draws
more than the model says, and a part that is new in each. So a lasting misfit is not counted as
fresh evidence again and again.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import minimize

from graphfill.estimates import Leak
from graphfill.flows.auto.physics.equations import Equations
from graphfill.flows.auto.physics.errors import LASTING, N_KINDS, N_OWN, N_SHARED, reading_errors
from graphfill.flows.auto.physics.faults import (
    Fault,
    Hypotheses,
    find_faults,
    information_on,
    inverse,
    likeliest_fault,
)
from graphfill.flows.auto.physics.linearised import (
    GROSS_HEAD,
    OUTAGES,
    Assumptions,
    Linearised,
    linearise,
)
from graphfill.support.arrays import Floats, Ints, Mask

MOST_PERIODS, MOST_READINGS, MOST_ENTRIES, TUNING_READINGS = 8, 1000, 2e7, 450
ROUNDS, TUNING_STEPS = 2, 30
# In a longer series, a leak may start at so many times.
ONSETS = 4
# A leak may move so many times. So many of its likeliest nodes are weighed with the curvature.
MOST_MOVES, MOST_RIVALS = 3, 32
# The nodes that are named for a leak hold this much of its probability.
CREDIBLE = 0.99
USUAL_SCALES = np.append(LASTING, 1 - LASTING)
GOLDEN_RATIO = (1 + 5**0.5) / 2


class Calibration(NamedTuple):
    """`outages` are the edges that never behave as modelled. `models` are of the periods used."""

    assumed: Assumptions
    leaks: list[Leak]
    outages: Ints
    models: dict[int, Linearised]


class _Verdict(NamedTuple):
    """`evidence` is the log likelihood of the readings, with the prior odds of the faults."""

    scales: Floats
    faults: list[Fault]
    evidence: float


def calibrate(assumed: Assumptions, in_time: Ints) -> Calibration:
    """`in_time` lists the periods from first to last."""
    periods = _representatives(assumed, in_time)
    if not periods.size:
        return Calibration(assumed, [], periods, {})
    models = [linearise(assumed, period) for period in periods]
    pool = _Pool(models, in_time)
    verdict = pool.verdict()
    found = pool.conclusions(verdict)
    if found.leaks and not pool.failed_readings(verdict.faults).any():
        # Periods that did not show the leak on their own were linearised about a wrong state.
        pool, verdict = _with_leaks_placed(pool, found)
    if (failed := pool.failed_readings(verdict.faults)).any():
        # A failed gauge has misled the linearisations too.
        return calibrate(replace(assumed, trusted=assumed.trusted & ~failed), in_time)
    return pool.conclusions(verdict)


def _with_leaks_placed(pool: "_Pool", found: Calibration) -> tuple["_Pool", _Verdict]:
    """A linearisation about a large leak favours the node where it put the leak.

    So the rivals are weighed with the laws' curvature. If one wins, it gets a linearisation of its
    own, which stands if the readings are likelier under it.
    """
    pool = pool.about(found)
    verdict = pool.verdict()
    for _ in range(MOST_MOVES):
        if pool.failed_readings(verdict.faults).any():
            break
        moved = pool.reweighed(verdict, found)
        if all(map(_is_near, verdict.faults, moved.faults)):
            return pool, moved
        other = pool.about(found := pool.conclusions(moved))
        if (rival := other.verdict()).evidence <= verdict.evidence:
            break
        pool, verdict = other, rival
    return pool, verdict


def _is_near(fault: Fault, moved: Fault) -> bool:
    """Whether most of the probability has stayed at the same places."""
    return moved is fault or np.minimum(fault.rivals, moved.rivals).sum() > 0.5


def as_leak(fault: Fault, equations: Equations, since: int | None) -> Leak:
    place = fault.rivals.reshape(-1, equations.graph.n_nodes).sum(axis=0)
    nodes = np.argsort(-place.round(9), kind="stable")
    nodes = nodes[: 1 + np.searchsorted(np.cumsum(place[nodes]), CREDIBLE)]
    unit = equations.flow_unit
    return Leak(-unit * fault.size, unit * fault.error, nodes, place[nodes], since)


def _representatives(assumed: Assumptions, in_time: Ints) -> Ints:
    """Well read periods, at steps that fall in with no daily or weekly cycle."""
    counts = assumed.trusted.sum(axis=1)[in_time]
    well_read = in_time[counts > np.median(counts[counts > 0]) / 2] if counts.any() else in_time[:0]
    readings = min(MOST_READINGS, MOST_ENTRIES / assumed.equations.size)
    count = int(np.clip(readings // max(counts.max(), 1), 1, MOST_PERIODS))
    if count >= well_read.size:
        return well_read
    steps = np.arange(count)
    return well_read[
        ((steps + (steps * GOLDEN_RATIO + 0.5) % 1) * well_read.size // count).astype(int)
    ]


class _Pool:
    """The readings of several periods, stacked, with the faults that could explain them."""

    def __init__(self, models: list[Linearised], in_time: Ints) -> None:
        self._models, self._in_time, self._assumed = models, in_time, models[0].assumed
        assumed, instruments = self._assumed, self._assumed.instruments
        used = [np.flatnonzero(assumed.trusted[model.period]) for model in models]
        self._instrument = np.concatenate(used)
        self._model = np.repeat(np.arange(len(models)), [each.size for each in used])
        self._period = np.array([model.period for model in models])[self._model]
        self._value = instruments.value[self._period, self._instrument]
        expected = [model.expected(model.period) for model in models]
        reads = instruments.reads[self._instrument]
        self._residual = self._value - np.array(expected)[self._model, reads]
        self._blocks = [model.sensitivity[rows] for model, rows in zip(models, used, strict=True)]
        self._devices = np.flatnonzero(assumed.equations.physics.switchable)
        self._same_period = self._model[:, None] == self._model

        gross = [
            m.gross_errors(m.period, x, u) for m, x, u in zip(models, expected, used, strict=True)
        ]
        parts = {
            "switches": self._switches(),
            "meters": self._meters(),
            "gauges": self._gauges(),
            "outages": self._outages(),
            "leaks": self._leaks(),
        }
        self._columns = np.hstack([columns for columns, _ in parts.values()])
        self._hypotheses = sum([*gross[1:], *(each for _, each in parts.values())], gross[0])
        starts = np.cumsum([self._value.size, *(columns.shape[1] for columns, _ in parts.values())])
        self._numbers = dict(zip(parts, map(range, starts, starts[1:]), strict=False))

        # The scales are as well told from a sample, which bounds the time and the memory.
        stride = -(-self._value.size // TUNING_READINGS)
        self._sample = np.flatnonzero(np.unique_inverse(self._instrument)[1] % stride == 0)
        self._kernels, known = self._covariances()
        # Devices switch from one period to the next, so each period's own verdict stands.
        fits = [model.fit(model.period, x) for model, x in zip(models, expected, strict=True)]
        may_switch = np.flatnonzero(
            assumed.equations.at_tank | assumed.equations.physics.switchable
        )
        switches = [
            (block[:, fit.broken] * np.sqrt([f.variance for f in fit.breaches]))[
                :, np.isin(fit.broken, may_switch)
            ]
            for block, fit in zip(self._blocks, fits, strict=True)
        ]
        self._known = known + block_diag(*(each @ each.T for each in switches))

    def _covariances(self) -> tuple[Floats, Floats]:
        """What each kind gives the readings if it lasts, and the covariance that is not learnt."""
        assumed, count = self._assumed, self._value.size

        def gram(rows: list[Floats]) -> Floats:
            effects = np.vstack(rows)
            return effects @ effects.T

        def of_own(errors: list[Floats]) -> Floats:
            taken = np.any(errors, axis=0)
            return gram([b[:, taken] * e[taken] for b, e in zip(self._blocks, errors, strict=True)])

        kernels, errors = np.empty((N_KINDS, count, count)), [m.errors for m in self._models]
        for kind in range(N_OWN):
            kernels[kind] = of_own([each.own[kind] for each in errors])
        shared = [block @ each.shared.T for block, each in zip(self._blocks, errors, strict=True)]
        for kind in range(N_OWN, N_OWN + N_SHARED):
            kernels[kind] = gram([effects[:, errors[0].kind == kind] for effects in shared])
        of_readings = [
            np.vstack(
                reading_errors(assumed.equations, assumed.instruments, m.period, assumed.priors)
            )
            for m in self._models
        ]
        *noises, stated = np.array(of_readings)[self._model, :, self._instrument].T
        for kind, noise in enumerate(noises, start=N_OWN + N_SHARED):
            kernels[kind] = np.outer(noise, noise) * (self._instrument[:, None] == self._instrument)
        unknown = of_own([each.unknown for each in errors])
        return kernels, unknown * self._same_period + np.diag(stated)

    def _switches(self) -> tuple[Floats, Hypotheses]:
        columns = block_diag(*(block[:, self._devices] for block in self._blocks))
        first, *others = (model.breaches[self._devices] for model in self._models)
        return columns, sum(others, first)

    def _meters(self) -> tuple[Floats, Hypotheses]:
        """A meter that is off by one factor in all periods."""
        instruments, priors = self._assumed.instruments, self._assumed.priors
        is_of = self._instrument[:, None] == np.arange(instruments.reads.size)
        may_be = ~instruments.is_gauge & (is_of.sum(axis=0) > 1) & priors.has("gross_errors")
        hypotheses = Hypotheses.of(np.ones(may_be.size), priors.gross_share * may_be, flipped=2.0)
        return is_of * self._value[:, None], hypotheses

    def _gauges(self) -> tuple[Floats, Hypotheses]:
        """A gauge that is off throughout, as by a wrong elevation, or for a spell, as when dead."""
        assumed, priors = self._assumed, self._assumed.priors
        gauges = np.flatnonzero(assumed.instruments.is_gauge)
        first, last = np.triu_indices(len(self._models), 1)
        # Each hypothesis has a gauge, and the first and the last model of its spell.
        self._spells = np.array(
            [np.repeat(gauges, first.size), *np.tile([first, last], gauges.size)]
        )
        gauge, first, last = self._spells
        model = self._model[:, None]
        columns = (self._instrument[:, None] == gauge) & (first <= model) & (model <= last)
        share = np.where(last - first == len(self._models) - 1, 1, 1 / len(self._models) ** 2)
        chance = priors.gross_share / priors.physics.passing_share * priors.has("gross_errors")
        scale = np.full(gauge.size, GROSS_HEAD * assumed.equations.metre)
        return 1.0 * columns, Hypotheses.of(scale, chance * share)

    def failed_readings(self, faults: list[Fault]) -> Mask:
        """Those of each failed gauge, between the periods in which it was seen to be sound."""
        failed, turn = np.zeros_like(self._assumed.trusted), np.argsort(self._in_time)
        turns = [-1, *(turn[model.period] for model in self._models), turn.size]
        for gauge, first, last in self._spells.T[self._among("gauges", faults)]:
            failed[:, gauge] |= (turns[first] < turn) & (turn < turns[last + 2])
        return failed & self._assumed.trusted

    def _outages(self) -> tuple[Floats, Hypotheses]:
        """An edge that is closed although the model has it open, or the reverse."""
        edges, scaled = self._assumed.equations.edges, zip(self._blocks, self._models, strict=True)
        columns = np.vstack([block[:, edges] * m.breaches.scale[edges] for block, m in scaled])
        outages = self._models[0].breaches[edges]
        share = (outages.family == OUTAGES) / self._assumed.priors.physics.passing_share
        return columns, replace(outages.times(share), scale=np.ones(share.size))

    def _leaks(self) -> tuple[Floats, Hypotheses]:
        nodes = self._assumed.equations.nodes
        n_onsets = min(ONSETS, len(self._models)) if self._in_time.size > MOST_PERIODS else 1
        self._onsets = np.arange(n_onsets) * len(self._models) // n_onsets
        supply = np.vstack([block[:, nodes] for block in self._blocks])
        columns = np.hstack([supply * (self._model >= onset)[:, None] for onset in self._onsets])
        share = 1 / n_onsets / self._assumed.priors.physics.passing_share
        leaks = self._models[0].breaches[nodes].times(share)
        return columns, sum([leaks] * (n_onsets - 1), leaks)

    def about(self, found: Calibration) -> "_Pool":
        """The same readings, linearised about the state that has the faults `found`."""
        nearer = [linearise(found.assumed, model.period, model) for model in self._models]
        models = [Linearised(self._assumed, m.period, m.state, m.form.shut) for m in nearer]
        return _Pool(models, self._in_time)

    def verdict(self) -> _Verdict:
        """Find faults and fit scales in turn. A failed gauge leaves that unfinished."""
        scales, residual, before = USUAL_SCALES, self._residual, None
        for _ in range(ROUNDS + 1):
            precision, log_determinant = inverse(self._covariance(scales))
            faults = find_faults(
                precision, residual, self._columns, self._hypotheses, self._assumed.priors
            )
            numbers = {fault.number for fault in faults}
            if numbers == before or self.failed_readings(faults).any():
                break
            scales, before = self.tune(scales, faults), numbers
        misfit = log_determinant + residual @ precision @ residual
        return _Verdict(scales, faults, sum(fault.log_odds for fault in faults) - misfit / 2)

    def _covariance(self, scales: Floats) -> Floats:
        lasting, passing = np.tensordot(scales.reshape(2, -1), self._kernels, 1)
        return self._known + lasting + passing * self._same_period

    def reweighed(self, verdict: _Verdict, about: Calibration) -> _Verdict:
        """With the worst leak's nodes weighed anew. The models are linearised `about` leaks."""
        numbers, count, faults = self._numbers["leaks"], self._value.size, list(verdict.faults)
        rank = next((k for k, fault in enumerate(faults) if fault.number in numbers), None)
        if rank is None:
            return verdict
        covariance = self._covariance(verdict.scales)
        for fault in faults[:rank]:
            at = fault.number - count
            column = self._columns[:, at] if at >= 0 else np.eye(1, count, fault.number)[0]
            covariance += fault.variance * np.outer(column, column)
        precision, columns = inverse(covariance)[0], self._columns[:, numbers.start - count :]
        weights = precision @ self._residual
        score, information = weights @ columns, information_on(precision, columns)

        # Each node has a column for each onset.
        of_nodes = np.arange(len(numbers)).reshape(self._onsets.size, -1)
        explained = (score**2 / (information + 1e-100))[of_nodes].max(axis=0)
        nodes = np.argsort(-explained, kind="stable")[:MOST_RIVALS]
        bends = self._bends(faults[rank].size, nodes, about)
        for onset, rivals in zip(self._onsets, of_nodes[:, nodes], strict=True):
            bent = columns[:, rivals] + bends * (self._model >= onset)[:, None]
            score[rivals], information[rivals] = weights @ bent, information_on(precision, bent)
        hypotheses = self._hypotheses[numbers.start :]
        if moved := likeliest_fault(score, information, hypotheses, self._assumed.priors):
            faults[rank] = moved._replace(number=numbers[moved.number])
        return verdict._replace(faults=faults)

    def _bends(self, size: float, nodes: Ints, about: Calibration) -> Floats:
        """What the laws' curvature adds to each node's column, if the leaks become one there."""
        assumed, rows = self._assumed, []
        leaks = about.assumed.offsets[len(assumed.offsets) :]
        for number, model in enumerate(self._models):
            placed = np.sum([has_it[model.period] * supply for has_it, supply in leaks], axis=0)
            moves = size * model.response_to(assumed.equations.n_edges + nodes)
            reads = assumed.instruments.reads[self._instrument[self._model == number]]
            rows.append(model.bend(moves - model.response(placed))[:, reads].T)
        return np.vstack(rows) / size

    def tune(self, scales: Floats, faults: list[Fault]) -> Floats:
        """The mode of the scales' posterior. Their logarithms are normal."""
        rows = np.setdiff1d(self._sample, [fault.number for fault in faults])
        rows = rows[~np.isin(self._instrument[rows], self._among("meters", faults))]
        if not rows.size:
            return scales
        known, same_period = (each[np.ix_(rows, rows)] for each in (self._known, self._same_period))
        for fault in faults:
            if fault.number >= self._value.size:
                column = self._columns[rows, fault.number - self._value.size]
                known += fault.variance * np.outer(column, column)
        kernels = self._kernels[:, rows[:, None], rows].reshape(N_KINDS, -1)
        residual, priors = self._residual[rows], self._assumed.priors.physics
        of_kind = np.tile(np.eye(N_KINDS), (2, 2))
        root = np.linalg.cholesky(2 * priors.scale_sd**2 * (np.eye(scales.size) + of_kind))

        def scales_at(scores: Floats) -> Floats:
            return USUAL_SCALES * np.exp(np.clip(root @ scores, -12, 12))

        def cost(scores: Floats) -> tuple[float, Floats]:
            scales = scales_at(scores)
            lasting, passing = (scales.reshape(2, -1) @ kernels).reshape(2, *known.shape)
            precision, log_determinant = inverse(known + lasting + passing * same_period)
            weights = precision @ residual
            slope = precision - np.outer(weights, weights)
            slopes = np.array([slope.ravel(), (slope * same_period).ravel()]) @ kernels.T
            value = log_determinant + residual @ weights + scores @ scores
            return value / 2, (scales * slopes.ravel()) @ root / 2 + scores

        start = np.linalg.solve(root, np.log(scales / USUAL_SCALES))
        options = {"maxfun": TUNING_STEPS, "gtol": 0.05}
        return scales_at(minimize(cost, start, jac=True, method="L-BFGS-B", options=options).x)

    def _among(self, part: str, faults: list[Fault]) -> Ints:
        numbers = self._numbers[part]
        return np.array([f.number - numbers.start for f in faults if f.number in numbers], np.int64)

    def conclusions(self, verdict: _Verdict) -> Calibration:
        scales, faults = verdict.scales.reshape(2, -1).sum(axis=0), verdict.faults
        assumed = replace(self._assumed, scales=scales)
        equations, n_nodes = assumed.equations, assumed.equations.graph.n_nodes
        trusted, lasting = assumed.trusted.copy(), np.zeros(equations.size)
        trusted[:, self._among("meters", faults)] = False
        leaks, offsets, turn = [], assumed.offsets, np.argsort(self._in_time)
        for fault in faults:
            if fault.number in (numbers := self._numbers["outages"]):
                edge = numbers.index(fault.number)
                lasting[edge] = fault.variance * self._models[0].breaches.scale[edge] ** 2
            if fault.number in (numbers := self._numbers["leaks"]):
                onset = self._onsets[numbers.index(fault.number) // n_nodes]
                since = self._models[onset].period if onset else self._in_time[0]
                place = fault.rivals.reshape(-1, n_nodes).sum(axis=0)
                lasting[equations.nodes] += fault.size**2 * place
                supply = np.append(np.zeros(equations.n_edges), fault.size * place)
                offsets += ((turn >= turn[since], supply),)
                leaks.append(as_leak(fault, equations, int(since) if onset else None))
        assumed = replace(assumed, trusted=trusted, lasting=lasting, offsets=offsets)
        models = {model.period: model for model in self._models}
        return Calibration(assumed, leaks, self._among("outages", faults), models)
