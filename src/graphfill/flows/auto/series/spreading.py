"""Spread the meters' whole series over the edges that have no meter.

The typical period gets the full model of one time. Each period is a multiple of that, plus a
deviation, which the same model spreads linearly. So one factorisation serves all periods.
"""

from dataclasses import replace

import numpy as np

from graphfill.estimates import FlowEstimate
from graphfill.flows.auto.observations import typical
from graphfill.flows.auto.posterior import looseness
from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.auto.series.gaps import Filled
from graphfill.flows.auto.series.meters import Meters
from graphfill.flows.auto.series.typical import Typical, typical_period
from graphfill.flows.auto.snapshot import Snapshot, fit_snapshot, readings_alone
from graphfill.problems import FlowProblem
from graphfill.support.arrays import Floats, Mask
from graphfill.support.progress import track

CELLS_AT_ONCE = 500_000
ROWS_TO_JUDGE = 64
# Two series whose cosine is at least this are multiples of each other.
ALIKE = 0.95


def spread(
    problem: FlowProblem, meters: Meters, filled: Filled, priors: FlowPriors
) -> FlowEstimate:
    usual = typical_period(problem, meters, filled.flow)
    snapshot = fit_snapshot(usual.problem, priors)
    once = readings_alone(usual.problem) if snapshot is None else snapshot.estimate
    tables, held_out = np.empty((3, *problem.shape)), np.full(filled.flow.shape, np.nan)
    if snapshot is None:
        tables[:] = np.array([once.flow, once.low, once.high])[:, None]
    else:
        spreader = _Spreader(snapshot, usual, priors)
        n_rows = max(CELLS_AT_ONCE // problem.graph.n_edges, 8)
        for start in track(range(0, problem.n_periods, n_rows), "Spreading the series"):
            rows = slice(start, start + n_rows)
            doubt = (filled.high[rows] - filled.low[rows]) / 2
            *found, held_out[rows] = spreader.estimate(rows, doubt)
            tables[:, meters.periods[rows]] = found

    is_wrong = np.isin(np.arange(len(meters.first)), np.asarray(once.suspects))
    is_wrong[is_wrong] = _confirmed(filled.flow[:, is_wrong], held_out[:, is_wrong])
    own = np.flatnonzero(~is_wrong & ~meters.first.is_sum)
    cells = np.ix_(meters.periods, meters.first.edge[own])
    # A reading with a stated error keeps the interval that the model of one time gave it.
    is_weighed = (~filled.estimated & (meters.series.noise > 0))[:, own]
    for table, values in zip(tables, (filled.flow, filled.low, filled.high), strict=True):
        table[cells] = np.where(is_weighed, table[cells], values[:, own])

    predicted, value = held_out[meters.cells], problem.readings.value
    is_suspect, error = is_wrong[meters.cells[1]], np.nan
    sound = ~is_suspect & ~filled.faulty[meters.cells] & ~np.isnan(predicted)
    if not np.isnan(once.cross_validated_error) and (size := typical(value[sound])):
        error = typical((predicted - value)[sound]) / size
    unlike = once.unrepresented
    return replace(
        once,
        flow=tables[0],
        low=tables[1],
        high=tables[2],
        held_out=predicted,
        cross_validated_error=error,
        suspects=np.flatnonzero(is_suspect),
        unrepresented=None if unlike is None else np.broadcast_to(unlike, problem.shape),
    )


def _confirmed(read: Floats, predicted: Floats) -> Mask:
    """Whether meters that are off in the typical period are at fault, and no steady loss or gain.

    A faulty one stands still, or reads a multiple of what the others predict.
    """
    shared, own, others = np.sum([read * predicted, read**2, predicted**2], axis=1)
    return (shared**2 >= ALIKE**2 * own * others) | (np.ptp(read, axis=0) == 0)


class _Spreader:
    """Held-out meters show how much of a spread deviation is real, and how much is missed."""

    def __init__(self, snapshot: Snapshot, usual: Typical, priors: FlowPriors) -> None:
        self._snapshot, self._usual, self._belief = snapshot, usual, priors.few_readings
        found, observed = snapshot.found, snapshot.observed
        self._link, self._factor = snapshot.layout.links_read(usual.problem.readings)
        self._gaussian, self._information = snapshot.linear_model()
        self._sound = observed.read & (found.gross < 0.5)
        self._weight = self._sound / np.sqrt(found.prior_variance)

        some = slice(None, None, 1 + len(usual.deviation) // ROWS_TO_JUDGE)
        deviation, _, predicted = (self._weight * each for each in self._spread(some))
        ridge = self._belief * np.sum(deviation**2) / max(self._sound.sum(), 1) + 1e-100
        real = (np.sum(predicted * deviation) + ridge) / (np.sum(predicted**2) + ridge)
        unreal = 1 - np.clip(real, 0.0, 1.0)
        self._kept = 1 - unreal * looseness(found.variance, found.prior_variance) * ~self._sound
        self._kept_held_out = 1 - unreal * looseness(found.held_out_variance, found.prior_variance)

    def estimate(self, rows: slice, doubt: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Flows and their intervals' ends on the edges, and the meters' held-out predictions.

        `doubt` is the margin of each meter's flow.
        """
        snapshot, multiple = self._snapshot, self._usual.multiple[rows, None]
        layout, once, unit = snapshot.layout, snapshot.estimate, snapshot.observed.unit
        deviation, spread, predicted = self._spread(rows)
        predicted *= self._kept_held_out
        lowest = 0.0 if layout.counts else -np.inf
        on_links = multiple * snapshot.found.flow + self._kept * spread
        flow = snapshot.on_edges(np.maximum(on_links, np.where(layout.is_net, -np.inf, lowest)))

        # The errors of filled gaps are taken to go together, as they do in an outage.
        upward = self._on_links(np.where(self._usual.problem.readings.value < 0, -doubt, doubt))
        passed_on = 0.0
        if upward.any():
            on_chains = self._gaussian.spread(upward)[0][:, layout.carriers]
            passed_on = np.nan_to_num(unit * layout.chains.on_edges(on_chains))
        # So are those of the typical flow and of the deviation: a busier edge deviates more.
        stretch = np.abs(multiple) + self._missed(deviation, predicted)[:, None]
        low = flow - np.hypot(stretch * (once.flow - once.low), passed_on)
        high = flow + np.hypot(stretch * (once.high - once.flow), passed_on)
        held_out = multiple * once.held_out + unit * self._factor * predicted[:, self._link]
        return flow, np.maximum(low, lowest), high, np.maximum(held_out, lowest)

    def _missed(self, deviation: Floats, predicted: Floats) -> Floats:
        """How far each row's deviation is missed, over how far the typical period is."""
        value, held_out = (
            np.nan_to_num(self._snapshot.observed.value),
            self._snapshot.found.held_out,
        )
        size, miss, typical_size, typical_miss = (
            np.abs(each) @ self._weight
            for each in (deviation, deviation - predicted, value, value - held_out)
        )
        assumed = size / (typical_size + 1e-100)
        return (miss + self._belief * assumed) / (typical_miss + self._belief)

    def _on_links(self, per_meter: Floats) -> Floats:
        values = np.zeros((len(per_meter), self._sound.size + 1))  # The last serves `NO_EDGE`.
        values[:, self._link] = per_meter / (self._factor * self._snapshot.observed.unit)
        return values[:, :-1] * self._sound

    def _spread(self, rows: slice) -> tuple[Floats, Floats, Floats]:
        """On the links: the deviations as read, as spread, and as the other links predict them."""
        snapshot, deviation = self._snapshot, self._on_links(self._usual.deviation[rows])
        supply = self._usual.supply_deviation(rows)[:, snapshot.layout.chains.nodes]
        flow, dual = self._gaussian.spread(deviation, supply / snapshot.observed.unit)
        return deviation, flow, np.where(self._sound, deviation - dual / self._information, flow)
