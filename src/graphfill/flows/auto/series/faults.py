"""Find meters that spike, die, stick, drift or change their gain.

Spikes, flat runs and slips are cheap to see, and are kept from the model while it learns. They are
faults only if the other meters then fail to bear them out.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from graphfill.flows.auto.gross_errors import gross_log_odds
from graphfill.flows.auto.series.balances import Zones
from graphfill.flows.auto.series.drift import find_drifts
from graphfill.flows.auto.series.gains import find_wrong_gains
from graphfill.flows.auto.series.meters import Series
from graphfill.flows.auto.series.model import SeriesFit
from graphfill.flows.auto.series.slips import each_spell, find_slips, slip_log_odds
from graphfill.support.arrays import Floats, Ints, Mask

# A spike is so many times a meter's large steps from its surroundings, or its large flows from 0.
SPIKE, LARGE = 5.0, 0.85
# An abrupt step is at least this share of the larger flow.
ABRUPT = 0.4
# A flow below this share of its largest is at rest.
RESTING = 0.01
# A flat run stands out if it is so many times as long as the meter's third longest.
STANDS_OUT = 4
SOUND_SAMPLE = 3000
# In standard deviations.
FAR = 3.0


class Oddities(NamedTuple):
    """The spikes, the flat runs, and the factor by which each reading seems to have slipped.

    The runs are numbered from 1 within each meter.
    """

    spikes: Mask
    runs: Ints
    slips: Floats

    @property
    def cells(self) -> Mask:
        return self.spikes | (self.runs > 0) | (self.slips != 1)


def find_faults(series: Series, odd: Oddities, fit: SeriesFit, zones: Zones) -> Mask:
    """`fit` had none of the odd readings."""
    faulty = _flat_faults(series, odd.runs, fit, zones) | (find_drifts(fit) & series.read)
    balanced = _balanced(series.without(faulty), odd.cells & ~faulty, fit, zones)
    faulty |= _slip_faults(series.without(faulty | odd.spikes), odd.slips, fit, balanced)
    faulty |= find_wrong_gains(series.without(faulty | odd.spikes), fit, zones)
    gross = _gross_spikes(series.without(faulty), odd.spikes & ~faulty, fit)
    return faulty | (gross & ~balanced)


def find_oddities(series: Series, is_checked: Mask) -> Oddities:
    spikes, runs = np.zeros(series.values.shape, bool), np.zeros(series.values.shape, np.int64)
    slips = np.ones(series.values.shape)
    for meter, read in enumerate((series.read & is_checked).T):
        if (values := series.values[read, meter]).size < 3:
            continue
        if not (steps := np.abs(np.diff(values))).any():
            continue
        spikes[read, meter] = _jumps(values, steps) | _plateaus(values, steps)
        run = np.cumsum(np.append(1, steps != 0))
        length = np.bincount(run)
        is_long = length > STANDS_OUT * max(np.sort(length)[-3], 1)
        runs[read, meter] = run * (is_long & (length[1:].size > 2))[run]
        usual = read & ~spikes[:, meter] & (runs[:, meter] == 0) & (series.values[:, meter] != 0)
        if usual.sum() > 2:
            slips[usual, meter] = find_slips(series.values[usual, meter])
    return Oddities(spikes & (runs == 0), runs, slips)


def beyond_the_model(odd: Oddities, series: Series, model: Floats, switchable: Mask) -> Oddities:
    """Pumps switch, and flows then jump, turn or rest. The model's equations judge those better.

    `model` has its flows at the meters, which are the first columns.
    """
    meters, size = slice(switchable.size), np.abs(model)
    read, largest = np.abs(series.values[:, meters]), size.max(axis=0)
    at_rest = RESTING * np.fmax(largest, np.fmax.reduce(read))
    spikes, runs = odd.spikes.copy(), odd.runs.copy()
    spikes[:, meters] &= read > SPIKE * largest
    runs[:, meters] *= (read > at_rest) | ~(switchable | (size <= at_rest).any(axis=0))
    return Oddities(spikes, runs, np.ones_like(odd.slips))


def _jumps(values: Floats, steps: Floats) -> Mask:
    around = median_filter(values, 5, mode="mirror")
    abrupt = ABRUPT * np.maximum(np.abs(values), np.abs(around))
    return np.abs(values - around) > np.maximum(SPIKE * _large(steps), abrupt)


def _plateaus(values: Floats, steps: Floats) -> Mask:
    """Runs of huge readings that start and end abruptly, as a flood does not."""
    sizes = np.abs(values)
    is_huge = sizes > SPIKE * _large(sizes)
    run = np.cumsum(is_huge & ~np.append(False, is_huge[:-1]))
    is_gentle = (is_huge[1:] != is_huge[:-1]) & (steps < ABRUPT * np.maximum(sizes[1:], sizes[:-1]))
    return is_huge & ~np.isin(run, run[1:][is_gentle])


def _large(sizes: Floats) -> float:
    return float(np.quantile(sizes[sizes > 0], LARGE, method="lower"))


def _gross_spikes(series: Series, spikes: Mask, fit: SeriesFit) -> Mask:
    """Each is judged by all other readings, other spikes too, since a flood is seen by many."""
    if not spikes.any():
        return spikes
    judged, sound = spikes.copy(), np.flatnonzero(series.read & ~spikes)
    judged.flat[sound[:: 1 + sound.size // SOUND_SAMPLE]] = True
    scale = fit.scale[np.nonzero(judged)[1]]
    flow, variance = scale.moments(*(table[judged] for table in fit.given(series)))
    reading, variance = series.values[judged], variance + series.noise[judged]
    shares = reading / scale.size, flow / scale.size, variance / scale.size**2
    judged[judged] = gross_log_odds(*shares, fit.priors) > 0
    return judged & spikes


def _flat_faults(series: Series, runs: Ints, fit: SeriesFit, zones: Zones) -> Mask:
    """A run is borne out if other meters take the flow more than halfway to it from its pattern."""
    if not (faulty := runs > 0).any():
        return faulty
    pattern, (flow, variance) = fit.scale.flow(fit.pattern), fit.in_flows
    # Meters that read 0 together may show a real closure. No flows stand still together.
    alike = fit.scale.flow(fit.from_others(series.without(faulty & (series.values != 0))))
    doubt = np.where(faulty, fit.scale.size**2, np.where(series.read, series.noise, variance))
    flow = np.where(faulty, pattern, series.completed(flow).values)
    balanced, _ = zones.reconciled(flow, doubt, 1.0, fit.priors)
    for meter in np.flatnonzero(faulty.any(axis=0)):
        for number in np.unique(runs[:, meter][faulty[:, meter]]):
            cells = np.flatnonzero(runs[:, meter] == number), meter
            reading = series.values[cells]
            departure, *misses = (
                np.linalg.norm(reading - t[cells]) for t in (pattern, alike, balanced)
            )
            # A flow can rest at 0, so there a run is a fault only if it is far from the prediction.
            distance = np.sqrt(np.mean(fit.mean[cells] ** 2 / fit.variance[cells]))
            faulty[cells] = min(misses) >= departure / 2 and (reading.any() or distance > FAR)
    return faulty


def _slip_faults(series: Series, slips: Floats, fit: SeriesFit, balanced: Mask) -> Mask:
    """A spell is borne out as a flat run is, or if most of its readings are `balanced`."""
    spells = np.where(series.read & (slips != 1), slips, 0.0)
    for cells in each_spell(spells):
        scale, reading = fit.scale[np.array([cells[1]])], series.values[cells]
        misses = scale.of(np.array([reading, reading / slips[cells]])) - fit.mean[cells]
        as_given, mended = np.sqrt(np.mean(misses**2 / fit.variance[cells], axis=1))
        # A burst adds to a flow, so no factor brings back its usual course.
        spells[cells] *= mended < FAR < as_given and balanced[cells].mean() <= 0.5
    if not spells.any():
        return spells != 0
    faulty = slip_log_odds(series, spells, fit) > 0
    pattern, alike = fit.scale.flow(fit.pattern), fit.scale.flow(fit.from_others(series))
    for cells in each_spell(spells):
        reading = series.values[cells]
        departure, miss = (np.linalg.norm(reading - t[cells]) for t in (pattern, alike))
        faulty[cells] &= miss >= departure / 2
    return faulty


def _balanced(series: Series, cells: Mask, fit: SeriesFit, zones: Zones) -> Mask:
    """The `cells` where a zone's other links carry most of the departure from the prediction.

    Readings count as given, since a burst makes all the meters that lead to it look odd.
    """
    balanced, (flow, _) = np.zeros_like(cells), fit.in_flows
    if not (cells.any() and zones.closed.any()):
        return balanced
    excess, _ = zones.imbalance(series.completed(flow).values)
    # A zone's usual excess may be a steady loss, or a fault that lasts for most of the time.
    excess = np.minimum(np.abs(excess), np.abs(excess - np.median(excess, axis=0)))
    ends = zones.incidence.tocoo()
    row, end = np.nonzero(cells[:, ends.col])
    zone, link = ends.row[end], ends.col[end]
    fits = excess[row, zone] < np.abs(series.values - flow)[row, link] / 2
    balanced[row[fits], link[fits]] = True
    return balanced
