"""The flow into a tank, from how fast its level rises."""

import numpy as np

from graphfill.problems import FlowProblem
from graphfill.support.arrays import Floats, Ints

# The noise of a level from one reading to the next, in metres, unless its error is stated.
JITTER = 0.02
# The standard deviation of a tank's area, as a share of it.
AREA_ERROR = 0.03


def flows_from_levels(
    problem: FlowProblem, gauged: Floats, gauge_error: Floats
) -> tuple[Ints, Ints, Floats]:
    """The tanks with one link and a series of levels, those links, and their flows and errors.

    The flows and the errors have a row per period, and are NaN where the link has a reading.
    """
    physics, timeline, graph = problem.physics, problem.timeline, problem.graph
    assert physics is not None and problem.prior is not None
    if physics.storage is None or timeline is None or timeline.clock is None:
        return np.empty(0, np.int64), np.empty(0, np.int64), np.empty((2, problem.n_periods, 0))
    ends = np.append(graph.tail, graph.head)
    is_tank = ~np.isnan(physics.storage) & (np.bincount(ends, minlength=graph.n_nodes) == 1)
    at = np.flatnonzero(is_tank[ends])
    tanks, links = ends[at], at % graph.n_edges
    storage = np.where(at < graph.n_edges, -1, 1) * physics.storage[tanks]
    head, flow = (
        np.broadcast_to(v, (len(gauged), v.shape[-1])) for v in (physics.head, problem.prior)
    )
    jitter = np.nan_to_num(gauge_error[:, tanks], nan=JITTER * physics.metre)

    found = np.full((2, problem.n_periods, tanks.size), np.nan)
    for column, (tank, link) in enumerate(zip(tanks, links, strict=True)):
        read = np.flatnonzero(~np.isnan(gauged[:, tank] + timeline.elapsed))
        seconds, first = np.unique(timeline.elapsed[read], return_index=True)
        if (read := read[first]).size > 2:
            found[:, read, column] = _filling(
                seconds / storage[column],
                gauged[read, tank],
                jitter[read, column],
                head[read, tank],
                flow[read, link],
            )
    found[:, np.atleast_2d(problem.given)[:, links]] = np.nan
    is_told = ~np.isnan(found[0]).all(axis=0)
    return tanks[is_told], links[is_told], found[..., is_told]


def _filling(time: Floats, level: Floats, jitter: Floats, head: Floats, flow: Floats) -> Floats:
    """Flows and their errors, beside the model's `head` and `flow`.

    In the unit of `time`, a level's slope is a flow.
    """
    read, modelled = (np.diff(heads) / np.diff(time) for heads in (level, head))
    # A moment's flow is taken to be the mean until the next, or for the last, since the one before.
    change = np.pad(np.abs(np.diff(read)), 1, "edge")
    change[[0, -1]] += change.mean()
    read, modelled = np.append(read, read[-1]), np.append(modelled, modelled[-1])
    # The model shows what such a mean misses, as where a pump stops between two readings. That
    # holds for the real tank as far as it moves alike.
    missed = flow - modelled
    noise = np.hypot(2**0.5 * jitter / np.gradient(time), AREA_ERROR * read)
    alike = np.exp(-((read - modelled) ** 2) / (2 * noise**2 + np.finfo(float).eps))
    value = read + alike * missed
    error = np.hypot(np.hypot(noise, change / 2), np.abs(missed).mean())
    # A level that stands quite still may be stuck.
    return np.where(read != 0, [value, error], np.nan)
