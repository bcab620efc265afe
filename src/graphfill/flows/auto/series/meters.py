"""The readings as a table, with a row per period in order of time and a column per meter."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from graphfill.flows.auto.structure import fingerprints
from graphfill.problems import NO_EDGE, FlowProblem, Readings
from graphfill.support.arrays import Floats, Ints, Mask

# So many steps lie between a period that is only a name and any other.
UNRELATED = 1e9
# A well-read meter has at least this share of the readings of the fullest one.
WELL_READ = 0.25


@dataclass(frozen=True, eq=False)
class Series:
    """A table of values, and when its rows were.

    Attributes:
        values: NaN in a gap.
        noise: The variance of each value's stated error; ∞ in a gap.
        steps: When each row was, in usual steps since the first.
        clock: Each row's time on the clock, as in `Timeline`; NaN where there is none.
    """

    values: Floats
    noise: Floats
    steps: Floats
    clock: Floats

    @cached_property
    def read(self) -> Mask:
        return ~np.isnan(self.values)

    @cached_property
    def well_read(self) -> Mask:
        """The meters that can teach others, as a short count can't."""
        count = self.read.sum(axis=0)
        return count >= WELL_READ * count.max()

    def without(self, cells: Mask) -> Self:
        values, noise = np.where(cells, np.nan, self.values), np.where(cells, np.inf, self.noise)
        return replace(self, values=values, noise=noise)

    def completed(self, fill: Floats) -> Self:
        values, noise = np.where(self.read, self.values, fill), np.where(self.read, self.noise, 0.0)
        return replace(self, values=values, noise=noise)

    def beside(self, values: Floats, noise: Floats) -> Self:
        """With further columns."""
        noise = np.hstack([self.noise, np.where(np.isnan(values), np.inf, noise)])
        return replace(self, values=np.hstack([self.values, values]), noise=noise)


@dataclass(frozen=True, eq=False)
class Meters:
    """A meter is an edge that was read, or two that were counted together.

    Attributes:
        first: Each meter's first reading.
        series: Its readings. Several of one cell give their mean.
        periods: The period of each row.
        cells: The row and the column of each reading.
    """

    first: Readings
    series: Series
    periods: Ints
    cells: tuple[Ints, Ints]

    def cells_of(self, readings: Ints) -> Mask:
        cells = np.zeros_like(self.series.read)
        cells[self.cells[0][readings], self.cells[1][readings]] = True
        return cells


def tabulate(problem: FlowProblem) -> Meters:
    readings, timeline, graph = problem.readings, problem.timeline, problem.graph
    unknown = np.full(problem.n_periods, np.nan)
    elapsed = unknown if timeline is None else timeline.elapsed
    clock = unknown if timeline is None or timeline.clock is None else timeline.clock
    periods = problem.chronology

    key = np.where(readings.is_sum, np.minimum(readings.edge, readings.opposite), readings.edge)
    first = np.full(2 * graph.n_edges, NO_EDGE)
    key = 2 * key + readings.is_sum
    first[key[::-1]] = np.arange(key.size)[::-1]
    # Meters stand in an order that owes nothing to that of the rows.
    marks, size = fingerprints(graph), np.bincount(key, np.abs(readings.value), first.size)
    keys = np.flatnonzero(first != NO_EDGE)
    keys = keys[np.lexsort((size[keys], (marks[graph.tail] + marks[graph.head])[keys // 2]))]
    column = np.zeros(first.size, np.int64)
    column[keys] = np.arange(keys.size)

    cells, shape = (np.argsort(periods)[readings.period], column[key]), (periods.size, keys.size)
    count, total, variance = (
        np.bincount(np.ravel_multi_index(cells, shape), each, np.prod(shape)).reshape(shape)
        for each in (None, readings.value, np.nan_to_num(readings.error) ** 2)
    )
    values = total / np.where(count, count, np.nan)
    noise = np.where(count, variance / np.maximum(count, 1) ** 2, np.inf)
    series = Series(values, noise, _steps(elapsed[periods]), clock[periods])
    return Meters(readings[first[keys]], series, periods, cells)


def _steps(elapsed: Floats) -> Floats:
    gaps = np.diff(elapsed)
    usual = np.median(gaps[gaps > 0]) if (gaps > 0).any() else 1.0
    return np.cumsum(np.append(0.0, np.nan_to_num(gaps / usual, nan=UNRELATED)))
