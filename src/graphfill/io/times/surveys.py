"""Tell a series from a survey, in which a counter is moved from road to road."""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphfill.problems import Readings
from graphfill.support.arrays import Ints


def is_survey(edge: Ints, period: Ints) -> bool:
    """Whether rows differ in time only because they differ in edge, but for a few repeats."""
    # A row that comes twice is one visit.
    period, edge = np.divmod(pd.unique(period * (edge.max() + 1) + edge), edge.max() + 1)
    visits, crowds = (np.bincount(numbers) for numbers in (edge, period - period.min()))
    visits, n_periods = visits[visits > 0], crowds.size
    if n_periods == 1 or visits.max() == 1:
        return n_periods > 1
    has_permanent_counter = visits.max() >= max(3, n_periods / 2)
    has_common_time = crowds.max() > visits.size / 2
    # A programme that runs over hundreds of dates comes back to a road two or three times.
    is_seldom = np.quantile(visits, 0.75) <= max(1, np.log10(n_periods))
    return bool(is_seldom and not has_permanent_counter and not has_common_time)


def taken_together(readings: Readings, period: Ints) -> Readings:
    """The mean of each edge's readings in each of these periods."""
    slot = period * (readings.edge.max(initial=0) + 1) + readings.edge
    _, first, group = np.unique(slot, return_index=True, return_inverse=True)
    n_readings = np.bincount(group)
    return replace(
        readings[first],
        value=np.bincount(group, readings.value) / n_readings,
        error=np.sqrt(np.bincount(group, readings.error**2)) / n_readings,
        period=period[first],
    )
