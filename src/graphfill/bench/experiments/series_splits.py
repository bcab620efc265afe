"""Hide some of each meter's readings over time: one by one, or in outages."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from graphfill.bench.config.comparisons import Split
from graphfill.bench.experiments.flow_scores import FlowCase
from graphfill.errors import InputError
from graphfill.problems import FlowProblem
from graphfill.support.arrays import Mask
from graphfill.timeline import DAY, Timeline

_SHORTEST_OUTAGE = 15
_FEWEST_OUTAGES = 4


def is_series(problem: FlowProblem) -> bool:
    """Whether readings have times, and some meter has more than one."""
    n_meters = np.unique(problem.readings.edge).size
    return problem.timeline is not None and len(problem.readings) > n_meters


def gap_case(truth: FlowProblem, among: Mask, split: Split, rng: Generator) -> FlowCase:
    """Each site's series is cut into runs from a random offset, and a share of them is read."""
    assert truth.timeline is not None and split.share is not None
    readings = truth.readings
    length = 1 if split.gaps == "scattered" else split.outage or usual_outage(truth.timeline)
    rank = truth.chronology.argsort()
    sites, site = np.unique(readings.site, return_inverse=True)
    position = (rank[readings.period] + rng.integers(length, size=sites.size)[site]) // length
    _, first, run = np.unique(
        site * (truth.n_periods + 1) + position, return_index=True, return_inverse=True
    )
    turns = pd.Series(rng.random(first.size)).groupby(site[first])
    # Rounding at random gives the share on average. Each site keeps a run, and loses one.
    n_runs = turns.transform("size").to_numpy()
    n_read = np.floor(split.share * n_runs + rng.random(sites.size)[site[first]])
    is_read = turns.rank().to_numpy() <= np.clip(n_read, 1, np.maximum(n_runs - 1, 1))
    read = is_read[run] & among[readings.edge]
    if read.all():
        raise InputError("The split hides no reading, so there is nothing to score.")
    return FlowCase(truth.reading(readings[read]), readings, ~read)


def usual_outage(timeline: Timeline) -> int:
    """A day's periods, or 15 if that is more, but at most a quarter of the series."""
    steps = np.diff(np.unique(timeline.elapsed[~np.isnan(timeline.elapsed)]))
    per_day = DAY / np.median(steps) if timeline.clock is not None and steps.size else 0
    longest = max(timeline.elapsed.size // _FEWEST_OUTAGES, 1)
    return min(max(round(float(per_day)), _SHORTEST_OUTAGE), longest)
