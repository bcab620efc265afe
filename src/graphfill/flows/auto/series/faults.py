"""Find meters that spike, die, stick, drift or change their gain.

Spikes and flat runs are cheap to see, and are kept from the model while it learns. They are faults
only if the other meters then fail to bear them out.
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
    """The spikes, and the flat runs, which are numbered from 1 within each meter."""

    spikes: Mask
    runs: Ints

    @property
    def cells(self) -> Mask:
        return self.spikes | (self.runs > 0)


def find_faults(series: Series, odd: Oddities, fit: SeriesFit, zones: Zones) -> Mask:
    """`fit` had none of the odd readings."""
    faulty = _flat_faults(series, odd.runs, fit, zones) | (find_drifts(fit) & series.read)
    faulty |= find_wrong_gains(series.without(faulty | odd.spikes), fit, zones)
    return faulty | _gross_spikes(series.without(faulty), odd.spikes & ~faulty, fit)


def find_oddities(series: Series, is_checked: Mask) -> Oddities:
    spikes, runs = np.zeros(series.values.shape, bool), np.zeros(series.values.shape, np.int64)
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
    return Oddities(spikes & (runs == 0), runs)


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
    return Oddities(spikes, runs)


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
