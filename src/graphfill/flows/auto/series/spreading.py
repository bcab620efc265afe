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
from graphfill.support.arrays import Floats
from graphfill.support.progress import track

CELLS_AT_ONCE = 500_000
ROWS_TO_JUDGE = 64


def spread(
    problem: FlowProblem, meters: Meters, filled: Filled, priors: FlowPriors
) -> FlowEstimate:
    usual = typical_period(problem, meters, filled.flow)
    snapshot = fit_snapshot(usual.problem, priors)
    once = readings_alone(usual.problem) if snapshot is None else snapshot.estimate
    is_gross = np.zeros(len(meters.first), bool)
    tables, held_out = np.empty((3, *problem.shape)), np.full(filled.flow.shape, np.nan)
    if snapshot is None:
        tables[:] = np.array([once.flow, once.low, once.high])[:, None]
    else:
        is_gross[once.suspects] = True
        spreader = _Spreader(snapshot, usual, priors)
        n_rows = max(CELLS_AT_ONCE // problem.graph.n_edges, 8)
        for start in track(range(0, problem.n_periods, n_rows), "Spreading the series"):
            rows = slice(start, start + n_rows)
            doubt = (filled.high[rows] - filled.low[rows]) / 2
            *found, held_out[rows] = spreader.estimate(rows, doubt)
            tables[:, meters.periods[rows]] = found

    own = np.flatnonzero(~is_gross & ~meters.first.is_sum)
    cells = np.ix_(meters.periods, meters.first.edge[own])
    # A stated error stands as the model of one time has weighed it.
    is_weighed = (meters.series.read & (meters.series.noise > 0) & ~filled.faulty)[:, own]
    for table, values in zip(tables, (filled.flow, filled.low, filled.high), strict=True):
        table[cells] = np.where(is_weighed, table[cells], values[:, own])

    predicted, value = held_out[meters.cells], problem.readings.value
    is_suspect = is_gross[meters.cells[1]]
    sound, error = ~is_suspect & ~filled.faulty[meters.cells] & ~np.isnan(predicted), np.nan
    if not np.isnan(once.cross_validated_error) and (size := typical(value[sound])):
        error = typical((predicted - value)[sound]) / size
    return replace(
        once,
        flow=tables[0],
        low=tables[1],
        high=tables[2],
        held_out=predicted,
        cross_validated_error=error,
        suspects=np.flatnonzero(is_suspect),
        unrepresented=None
        if snapshot is None
        else np.broadcast_to(once.unrepresented, problem.shape),
    )


class _Spreader:
    """Meters that were held out show how much of a spread deviation is real, and how much is missed."""

    def __init__(self, snapshot: Snapshot, usual: Typical, priors: FlowPriors) -> None:
        self._snapshot, self._usual, self._belief = snapshot, usual, priors.few_readings
        found, observed = snapshot.found, snapshot.observed
        self._link, self._factor = snapshot.layout.links_read(usual.problem.readings)
        self._gaussian, self._information = snapshot.linear_model()
        self._sound = observed.read & (found.gross < 0.5)
        self._weight = self._sound / found.prior_variance
        self._typical_miss = self._weight @ np.nan_to_num(observed.value - found.held_out) ** 2
        self._typical_size = self._weight @ np.nan_to_num(observed.value) ** 2 + 1e-100

        some = slice(None, None, 1 + len(usual.deviation) // ROWS_TO_JUDGE)
        deviation, _, predicted = self._spread(some)
        ridge = self._belief * np.mean(deviation**2 @ self._weight) / max(self._sound.sum(), 1)
        agreement, squares = (
            np.mean((predicted * each) @ self._weight) for each in (deviation, predicted)
        )
        real = np.clip((agreement + ridge + 1e-100) / (squares + ridge + 1e-100), 0.0, 1.0)
        self._kept = 1 - (1 - real) * looseness(found.variance, found.prior_variance) * ~self._sound
        self._kept_held_out = 1 - (1 - real) * looseness(
            found.held_out_variance, found.prior_variance
        )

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

    def estimate(self, rows: slice, doubt: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Flows and their intervals' ends on the edges, and the meters' held-out predictions.

        `doubt` is the margin of each meter's flow.
        """
        snapshot, multiple = self._snapshot, self._usual.multiple[rows, None]
        once, found, unit = snapshot.estimate, snapshot.found, snapshot.observed.unit
        deviation, spread, predicted = self._spread(rows)
        predicted *= self._kept_held_out
        lowest = 0.0 if snapshot.layout.counts else -np.inf
        on_links = multiple * found.flow + self._kept * spread
        flow = snapshot.on_edges(
            np.maximum(on_links, np.where(snapshot.layout.is_net, -np.inf, lowest))
        )

        # Deviations are missed by a share of what the typical period is, which widens its margins.
        assumed = self._belief * deviation**2 @ self._weight / self._typical_size
        missed = ((deviation - predicted) ** 2 @ self._weight + assumed) / (
            self._typical_miss + self._belief
        )
        # The errors of filled gaps are taken to go together, as they do in an outage.
        upward = np.where(self._usual.problem.readings.value < 0, -doubt, doubt)
        passed_on = self._gaussian.spread(self._on_links(upward))[0]
        passed_on = unit * snapshot.layout.chains.on_edges(passed_on[:, snapshot.layout.carriers])
        below, above = np.array([once.flow - once.low, once.high - once.flow])
        below, above = (
            np.sqrt((multiple**2 + missed[:, None]) * margin**2 + np.nan_to_num(passed_on) ** 2)
            for margin in (below, above)
        )
        held_out = multiple * once.held_out + unit * self._factor * predicted[:, self._link]
        return flow, np.maximum(flow - below, lowest), flow + above, np.maximum(held_out, lowest)
