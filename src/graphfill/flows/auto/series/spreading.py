"""Spread the meters' whole series over the edges that have no meter.

The typical period gets the full model of one time. Each period is a multiple of that, plus a
deviation. A second model is tuned to the deviations, and one factorisation of it spreads them all.
"""

from dataclasses import replace

import numpy as np

from graphfill.estimates import COVERAGE, FlowEstimate
from graphfill.flows.auto.averaging import likeliest_model
from graphfill.flows.auto.intervals import calibrated_quantile
from graphfill.flows.auto.observations import RESOLUTION, typical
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
            doubt = np.maximum(
                filled.high[rows] - filled.flow[rows], filled.flow[rows] - filled.low[rows]
            )
            *found, held_out[rows] = spreader.estimate(rows, doubt)
            tables[:, meters.periods[rows]] = found

    doubted = np.asarray(once.suspects, np.int64)
    is_still, is_proportional, is_in_step = _likeness(
        meters.series.values[:, doubted], held_out[:, doubted]
    )
    is_wrong, is_overruled = np.zeros((2, len(meters.first)), bool)
    is_wrong[doubted] = is_still | is_proportional
    # A steady loss or a misjudged road looks like a wrong gain too, unless balances see it vary.
    is_overruled[doubted] = is_still | (is_proportional & is_in_step & filled.balanced[doubted])
    _put_own_series(tables, meters, filled, is_wrong, is_overruled)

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


def _likeness(read: Floats, predicted: Floats) -> tuple[Mask, Mask, Mask]:
    """Whether each meter stands still, reads a multiple of its prediction, and varies with it."""
    is_known = ~np.isnan(read + predicted)
    pair = np.where(is_known, [read, predicted], 0.0)
    centred = is_known * (pair - pair.sum(axis=1, keepdims=True) / np.maximum(is_known.sum(0), 1))
    is_proportional, is_in_step = (
        np.prod(each, axis=0).sum(axis=0) ** 2 >= ALIKE**2 * np.prod(np.sum(each**2, axis=1), 0)
        for each in (pair, centred)
    )
    return np.fmin.reduce(read) == np.fmax.reduce(read), is_proportional, is_in_step


def _put_own_series(
    tables: Floats, meters: Meters, filled: Filled, is_wrong: Mask, is_overruled: Mask
) -> None:
    """On the meters' edges. The interval of one that may be wrong throughout allows for both."""
    own = ~meters.first.is_sum
    cells = np.ix_(meters.periods, meters.first.edge[own])
    # A reading with a stated error keeps the interval that the model of one time gave it.
    is_weighed = (~filled.estimated & (meters.series.noise > 0))[:, own]
    flow, low, high = tables
    flow[cells] = np.where(is_weighed | is_overruled[own], flow[cells], filled.flow[:, own])
    for table, end, outer in (
        (low, filled.low[:, own], np.fmin),
        (high, filled.high[:, own], np.fmax),
    ):
        kept = np.where(is_weighed, table[cells], end)
        table[cells] = np.where(is_wrong[own], outer(table[cells], end), kept)


class _Spreader:
    """Held-out meters show how much of a spread deviation is real, and how much is missed."""

    def __init__(self, snapshot: Snapshot, usual: Typical, priors: FlowPriors) -> None:
        self._snapshot, self._usual = snapshot, usual
        self._sound = sound = snapshot.observed.read & (snapshot.found.gross < 0.5)
        candidates, observed = usual.as_one_reading(snapshot.candidates, snapshot.observed, sound)
        tuner = likeliest_model(candidates, observed)
        self._gaussian, self._unit = tuner.gaussian, observed.unit
        fit = tuner.fit(replace(tuner.variances(), noise=observed.noise))
        own, variance = fit.variances.edge, fit.information.flow_variance
        self._held_out_variance = np.where(sound, fit.held_out(observed)[1], variance)
        self._weight = sound / np.sqrt(own)

        some = slice(None, None, 1 + len(usual.deviation) // ROWS_TO_JUDGE)
        deviation, _, predicted = self._spread(some)
        read, foreseen = self._weight * deviation, self._weight * predicted
        ridge = priors.few_readings * np.sum(read**2) / max(sound.sum(), 1) + 1e-100
        real = np.clip((np.sum(foreseen * read) + ridge) / (np.sum(foreseen**2) + ridge), 0.0, 1.0)
        self._kept = 1 - (1 - real) * looseness(variance, own) * ~sound
        self._kept_held_out = 1 - (1 - real) * looseness(self._held_out_variance, own)

        self._usual_size = np.mean(np.abs(read).sum(axis=1)) + 1e-100
        spread = self._size(deviation) * np.sqrt(self._held_out_variance[sound] + RESOLUTION**2)
        scores = np.abs(deviation - self._kept_held_out * predicted)[:, sound] / spread
        settled = spread < 3 * RESOLUTION
        reach = calibrated_quantile(
            scores.ravel(), settled.ravel(), COVERAGE, scores.size + 1, priors
        )
        self._margin = self._on_edges(reach * np.sqrt(variance))

    def estimate(self, rows: slice, doubt: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Flows and their intervals' ends on the edges, and the meters' held-out predictions.

        `doubt` is the margin of each meter's flow.
        """
        snapshot, usual, multiple = self._snapshot, self._usual, self._usual.multiple[rows, None]
        layout, once = snapshot.layout, snapshot.estimate
        assert once.low is not None and once.high is not None and once.held_out is not None
        deviation, spread, predicted = self._spread(rows)
        lowest = 0.0 if layout.counts else -np.inf
        on_links = multiple * snapshot.found.flow
        on_links += self._unit / snapshot.observed.unit * self._kept * spread
        flow = snapshot.on_edges(np.maximum(on_links, np.where(layout.is_net, -np.inf, lowest)))

        unsure = (self._size(deviation) * self._margin) ** 2
        if doubt.any():
            # The errors of filled gaps are taken to go together, as they do in an outage.
            upward = usual.on_links(
                layout, np.where(usual.problem.readings.value < 0, -doubt, doubt)
            )
            unsure += self._on_edges(self._gaussian.spread(upward / self._unit)[0]) ** 2
        low = flow - np.sqrt(unsure + (multiple * (once.flow - once.low)) ** 2)
        high = flow + np.sqrt(unsure + (multiple * (once.high - once.flow)) ** 2)
        link, factor = layout.links_read(usual.problem.readings)
        held_out = multiple * once.held_out
        held_out += self._unit * factor * (self._kept_held_out * predicted)[:, link]
        return flow, np.maximum(low, lowest), high, np.maximum(held_out, lowest)

    def _spread(self, rows: slice) -> tuple[Floats, Floats, Floats]:
        """On the links: the deviations as read, as spread, and as the other links predict them."""
        deviation, supply = self._usual.deviations(self._snapshot.layout, rows)
        deviation = deviation * self._sound / self._unit
        flow, dual = self._gaussian.spread(deviation, supply / self._unit)
        held_out = np.where(self._sound, deviation - dual * self._held_out_variance, flow)
        return deviation, flow, held_out

    def _size(self, deviation: Floats) -> Floats:
        """How large each row's deviations are: halfway between its own size and the usual one."""
        return (1 + np.abs(deviation) @ self._weight[:, None] / self._usual_size) / 2

    def _on_edges(self, margin: Floats) -> Floats:
        layout = self._snapshot.layout
        return np.nan_to_num(self._unit * layout.chains.on_edges(margin[..., layout.carriers]))
