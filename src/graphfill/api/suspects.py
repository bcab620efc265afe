"""List suspect readings as a user would check them: a meter's lasting fault once, with when."""

from typing import NamedTuple

import numpy as np

from graphfill.estimates import FlowEstimate
from graphfill.problems import FlowProblem
from graphfill.support.arrays import Floats, Ints


class Episode(NamedTuple):
    """Suspect readings of one meter, by their numbers and in order of time, and what they show."""

    readings: Ints
    worst: int
    fault: str


def episodes(problem: FlowProblem, estimate: FlowEstimate) -> list[Episode]:
    """Worst first. Most of a meter's readings within an episode are suspect."""
    if estimate.suspects is None or not estimate.suspects.size:
        return []
    readings, timeline = problem.readings, problem.timeline
    when = readings.period if timeline is None else timeline.elapsed[readings.period]
    order = np.flatnonzero(np.isin(readings.edge, readings.edge[estimate.suspects]))
    order = order[np.lexsort((when[order], readings.edge[order]))]
    rank = np.full(len(readings), len(readings))
    rank[estimate.suspects] = np.arange(estimate.suspects.size)
    places = np.flatnonzero(rank[order] < len(readings))

    found, pending = [], np.split(places, 1 + np.flatnonzero(np.diff(readings.edge[order[places]])))
    while pending:
        if np.ptp(part := pending.pop()) < 2 * part.size:
            found.append(order[part])
        else:
            pending += np.split(part, [1 + np.diff(part).argmax()])
    found.sort(key=lambda numbers: rank[numbers].min())
    expected = np.full(len(readings), np.nan) if estimate.held_out is None else estimate.held_out
    return [
        Episode(each, each[rank[each].argmin()], _fault(readings.value[each], expected[each]))
        for each in found
    ]


def _fault(read: Floats, expected: Floats) -> str:
    if not read.any():
        return "dead"
    if read.size > 1 and not np.ptp(read):
        return "stuck"
    if read @ expected < 0:
        return "reversed"
    halves = np.array_split(np.column_stack([(read - expected) * expected, expected**2]), 2)
    early, late = (abs(miss) / (size + 1e-100) for miss, size in (h.sum(axis=0) for h in halves))
    return "drifting" if read.size > 3 and late > 1.5 * early else "off"
