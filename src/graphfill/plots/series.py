"""Draw the flow of chosen edges over time, with their readings and intervals."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from graphfill.estimates import COVERAGE
from graphfill.io.network import Network
from graphfill.plots.canvas import Canvas
from graphfill.plots.style import AMISS, BLACK, BLUE, house_style, shortened
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.timeline import MONDAY

MOST_PANELS = 12
_MOST_TICKS = 7
_FEW_PERIODS = 60


class EdgeSeries(NamedTuple):
    """Each array has an entry per period. `suspect` has the readings that `flow` passes by."""

    name: str
    flow: Floats
    low: Floats
    high: Floats
    given: Mask
    suspect: Floats


@house_style()
def series_figure(network: Network, edges: Sequence[EdgeSeries], title: str) -> Figure:
    figure = Canvas(figsize=(10, 1.2 + 2 * len(edges)))
    panels = figure.subplots(len(edges), sharex=True, squeeze=False)[:, 0]
    order, when = _time_axis(panels[-1], network)
    handles: dict[str, Any] = {}
    for axes, edge in zip(panels, edges, strict=True):
        _draw_series(axes, when, EdgeSeries._make([edge.name, *(each[order] for each in edge[1:])]))
        axes.set_ylabel(network.unit or "Flow")
        handles |= {
            label: handle for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
        }
    figure.suptitle(title)
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=4)
    return figure


def _time_axis(axes: Axes, network: Network) -> tuple[Ints, Any]:
    """The periods in order of time, and where each stands on the axis, which gets its labels."""
    timeline, order = network.problem.timeline, network.problem.chronology
    is_timed = timeline is not None and not np.isnan(timeline.elapsed).any()
    if timeline and is_timed and timeline.clock is not None and timeline.origin == "date":
        locator = AutoDateLocator()
        # The formatter's own caption is the last tick's month, as if all were in it.
        formatter = ConciseDateFormatter(locator, show_offset=False)
        axes.xaxis.set(major_locator=locator, major_formatter=formatter)
        dates = MONDAY + timeline.clock[order].astype("timedelta64[s]")
        axes.set_xlabel(" to ".join(np.unique(np.datetime_as_string(dates[[0, -1]], "D"))))
        return order, dates
    when = timeline.elapsed[order] if timeline and is_timed else np.arange(order.size)
    ticks = np.unique(np.searchsorted(when, np.linspace(when[0], when[-1], _MOST_TICKS)[:-1]))
    ticks = np.arange(order.size) if order.size <= _MOST_TICKS else ticks
    axes.set_xticks(when[ticks], shortened(network.period_names[order[ticks]]))
    return order, when


def _draw_series(axes: Axes, when: Any, edge: EdgeSeries) -> None:
    size = 4.0 if when.size <= _FEW_PERIODS else 2.0
    if not np.isnan(edge.low).all():
        label = f"{COVERAGE:.0%} interval"
        axes.fill_between(when, edge.low, edge.high, color=BLUE, alpha=0.2, lw=0, label=label)
    axes.plot(when, edge.flow, color=BLUE, linewidth=0.8, label="flow")
    estimated = ~edge.given & (when.size <= _FEW_PERIODS)
    axes.plot(when[estimated], edge.flow[estimated], "o", color=BLUE, ms=size)
    if edge.given.any():
        look: dict[str, Any] = {"mfc": "white", "mec": BLACK, "mew": size / 5, "ms": 1.2 * size}
        axes.plot(when[edge.given], edge.flow[edge.given], "o", label="reading", **look)
    if (doubted := ~np.isnan(edge.suspect)).any():
        look = {"color": AMISS, "ms": 2 * size}
        axes.plot(when[doubted], edge.suspect[doubted], "x", label="suspect reading", **look)
    axes.set_title(edge.name, loc="left")
    axes.margins(x=0.01)
    axes.grid()
    axes.set_axisbelow(True)
