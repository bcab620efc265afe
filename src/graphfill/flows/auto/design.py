"""Greedy A-optimal design: each sensor goes where it lowers the total variance most."""

from dataclasses import replace

import numpy as np

from graphfill.arrays import Floats, Ints, Mask
from graphfill.flows.auto.gaussian import Gaussian, Variances

# Rank-one corrections pile up, so the model is conditioned afresh after this many picks.
BATCH = 64
# A new sensor's error variance, over its edge's. It keeps edges that are settled from dividing 0 by 0.
SENSOR_NOISE = 1e-5
FAINT_PRECISION = 1e-6
TIE = 1e-4


def choose_greedily(
    model: Gaussian, variances: Variances, budget: int, candidates: Mask, counted: Mask, rank: Ints
) -> tuple[Ints, Floats]:
    """The links to read, and the total variance of the `counted` ones before and after each.

    With Σ the covariance, reading e lowers the total by ‖Σe‖² / Σₑₑ. Ties go to the highest `rank`.
    """
    candidates, noise = candidates.copy(), variances.noise.copy()
    sensor_noise = SENSOR_NOISE * variances.edge
    chosen: list[int] = []
    totals: list[float] = []
    while len(chosen) < budget:
        variance, reach = _variance_and_reach(model, replace(variances, noise=noise), counted)
        totals = totals or [variance[counted].sum()]
        columns = np.zeros((min(BATCH, budget - len(chosen)), variance.size))
        for step in range(len(columns)):
            gain = np.where(candidates, np.maximum(reach, 0.0) / (variance + sensor_noise), -1.0)
            tied = np.flatnonzero(gain >= (1 - TIE) * gain.max())
            link = tied[np.argmax(rank[tied])]
            earlier = columns[:step]
            probe = np.zeros(variance.size)
            probe[link] = 1.0
            column = model.covariance_times(probe) - earlier[:, link] @ earlier
            column /= np.sqrt(max(column[link], 0.0) + sensor_noise[link])
            seen = column * counted
            echo = model.covariance_times(seen) - (earlier @ seen) @ earlier
            reach += column * (column * (seen @ seen) - 2 * echo)
            variance = np.maximum(variance - column**2, 0.0)
            columns[step], candidates[link], noise[link] = column, False, sensor_noise[link]
            chosen.append(link)
            totals.append(max(totals[-1] - seen @ seen, 0.0))
    return np.array(chosen, np.int64), np.array(totals)


def _variance_and_reach(
    model: Gaussian, variances: Variances, counted: Mask
) -> tuple[Floats, Floats]:
    """Σₑₑ and ‖Σe‖². The latter is how fast Σₑₑ falls as all counted links are read, faintly."""
    with np.errstate(divide="ignore"):
        faint = np.where(
            variances.noise > 0, 1 / (1 / variances.noise + FAINT_PRECISION * counted), 0.0
        )
    model.condition(replace(variances, noise=faint))
    lowered = model.information().flow_variance
    model.condition(variances)
    variance = model.information().flow_variance
    return variance, (variance - lowered) / FAINT_PRECISION
