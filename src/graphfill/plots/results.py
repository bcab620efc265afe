"""The printed map of a result, with its title, legend and scale bar, and perhaps a chart."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from graphfill.plots import maps
from graphfill.plots.canvas import Canvas
from graphfill.plots.layers import Scene
from graphfill.plots.matrices import draw_compatibility
from graphfill.plots.style import CHOSEN, house_style, shortened
from graphfill.support.arrays import Floats

MOST_PANELS = 6
Chart = Callable[[Axes], None]


@house_style()
def map_figure(scene: Scene, view: str, chart: Chart | None = None) -> Figure:
    """A panel for each of the scene's periods."""
    geometry, layers = scene.geometry, [scene.views[view], *scene.marks]
    n_panels = len(scene.periods) or 1
    n_columns = 3 if n_panels > 4 else min(n_panels, 2)
    n_rows, side = math.ceil(n_panels / n_columns), 7.5 if n_panels == 1 else 4.8
    width, height = np.ptp(geometry.bounds, axis=0)
    shape = np.clip(height / width, 0.5, 1.15) if width else 1.0
    figure = Canvas((side * n_columns + 1.8 + 3 * bool(chart), side * shape * n_rows + 0.9))
    widths = [7] * n_columns + [2.6] * bool(chart)
    grid = figure.add_gridspec(n_rows, len(widths), width_ratios=widths)
    for period in range(n_panels):
        axes = figure.add_subplot(grid[divmod(period, n_columns)])
        maps.draw_layers(axes, geometry, layers, period)
        if scene.direction is not None:
            maps.draw_arrows(axes, geometry, layers[0], scene.direction[period], period)
        if scene.ranked:
            maps.draw_ranks(axes, geometry, geometry.places(scene.subject)[list(scene.ranked)])
        maps.name_nodes(axes, geometry, scene.node_names)
        if scene.periods:
            axes.set_title(scene.periods[period])
        if geometry.is_map and period == (n_rows - 1) * n_columns:
            maps.draw_scale_bar(axes, geometry)
    if chart:
        chart(figure.add_subplot(grid[-1]))
    maps.draw_legend(figure, layers, on_left=bool(chart))
    is_thinned = any(maps.is_thinned(layer) for layer in layers)
    figure.suptitle(scene.title + " (not every edge is drawn)" * is_thinned, wrap=True)
    return figure


def error_chart(expected_error: Floats) -> Chart | None:
    """The expected error against the number of new sensors, unless it is NaN."""
    return None if np.isnan(expected_error).all() else partial(_draw_errors, expected_error)


def compatibility_chart(compatibility: Floats, class_names: Sequence[str]) -> Chart:
    def draw(axes: Axes) -> None:
        draw_compatibility(axes, compatibility, shortened(class_names))
        axes.set(title="Compatibility", ylabel="Class of a node", xlabel="Class of its neighbours")

    return draw


def _draw_errors(expected_error: Floats, axes: Axes) -> None:
    marker = "o" if len(expected_error) <= 30 else ""
    axes.plot([1, *expected_error], color=CHOSEN, marker=marker, ms=4)
    axes.set(xlabel="New sensors", title="Expected error,\nas a share of today's", ylim=(0, 1.03))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_box_aspect(1)
    axes.grid()
