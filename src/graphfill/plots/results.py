"""The pictures of a user's results: a map if there are coordinates, and else a drawing."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from graphfill.io.geo.shapes import bends_of
from graphfill.io.ids import spelled
from graphfill.io.network import LONGITUDE_LATITUDE, Network
from graphfill.plots.canvas import Canvas
from graphfill.plots.maps import (
    MOST_LINES,
    draw_chosen,
    draw_chosen_nodes,
    draw_classes,
    draw_flows,
    name_nodes,
)
from graphfill.plots.matrices import draw_compatibility
from graphfill.plots.placement import place_nodes
from graphfill.plots.style import RED, house_style, shortened
from graphfill.support.arrays import Floats, Ints, Mask

_MOST_NODES_NAMED = 60
_MOST_PERIODS = 6
_MOST_LEGEND_ENTRIES = 56


@house_style()
def flows_figure(network: Network, flow: Floats, given: Mask, title: str) -> Figure:
    """`flow` and `given` have a row per period. Of many periods, six evenly spaced are shown."""
    shown = np.linspace(0, len(flow) - 1, min(len(flow), _MOST_PERIODS)).round().astype(int)
    shown = network.problem.chronology[shown]
    n_columns = 3 if len(shown) > 4 else min(len(shown), 2)
    n_rows = math.ceil(len(shown) / n_columns)
    places, bends, caveat = _places(network)
    width = 8 if len(shown) == 1 else 5
    figure = Canvas(figsize=(width * n_columns, width * _height_ratio(places) * n_rows + 0.9))
    largest = float(np.abs(np.nan_to_num(flow[shown])).max())
    handles: dict[object, Line2D] = {}
    for panel, period in enumerate(shown, start=1):
        axes = figure.add_subplot(n_rows, n_columns, panel)
        drawn = draw_flows(
            axes,
            network.graph,
            places,
            flow[period],
            measured=given[period],
            largest=largest,
            two_way=network.problem.totals,
            bends=bends,
        )
        handles |= {handle.get_label(): handle for handle in drawn}
        _name_if_few(axes, network, places)
        if network.periods:
            axes.set_title(str(network.periods[period]))
    if network.unit:
        title += f", in {network.unit}"
    if len(shown) < len(flow):
        title += f": {len(shown)} of {len(flow):,} periods"
    _finish(figure, title + caveat, list(handles.values()))
    return figure


@house_style()
def sensors_figure(
    network: Network, chosen: Ints, measured: Mask, expected_error: Floats, title: str
) -> Figure:
    """The chosen edges and, unless it is NaN, the expected error against the budget."""
    places, bends, caveat = _places(network)
    figure, axes, side = _map_and_side(places, with_side=not np.isnan(expected_error).all())
    handles = draw_chosen(axes, network.graph, places, chosen, measured=measured, bends=bends)
    _name_if_few(axes, network, places)
    if side is not None:
        side.plot([1, *expected_error], color=RED, marker="o" if len(chosen) <= 30 else "", ms=4)
        side.set(
            xlabel="New sensors", title="Expected error, as a share of today's", ylim=(0, 1.03)
        )
        side.xaxis.set_major_locator(MaxNLocator(integer=True))
        side.yaxis.set_major_formatter(PercentFormatter(1))
        side.set_box_aspect(1)
        side.grid()
    _finish(figure, title + caveat, handles)
    return figure


@house_style()
def classes_figure(
    network: Network,
    classes: Ints,
    class_names: Sequence[str],
    given: Mask,
    compatibility: Floats | None,
    title: str,
) -> Figure:
    """Each node's class and, if there is one, the compatibility matrix."""
    places, bends, caveat = _places(network)
    names = shortened(class_names)
    figure, axes, side = _map_and_side(places, with_side=compatibility is not None)
    handles = draw_classes(axes, network.graph, places, classes, names, given=given, bends=bends)
    _name_if_few(axes, network, places)
    if side is not None and compatibility is not None:
        draw_compatibility(side, compatibility, names)
        side.set(title="Compatibility", ylabel="Class of a node", xlabel="Class of its neighbours")
    if len(handles) > _MOST_LEGEND_ENTRIES:
        handles = handles[len(names) :]
    _finish(figure, title + caveat, handles)
    return figure


@house_style()
def next_labels_figure(network: Network, chosen: Ints, labeled: Mask, title: str) -> Figure:
    places, bends, caveat = _places(network)
    figure, axes, _ = _map_and_side(places, with_side=False)
    handles = draw_chosen_nodes(axes, network.graph, places, chosen, labeled=labeled, bends=bends)
    _name_if_few(axes, network, places)
    _finish(figure, title + caveat, handles)
    return figure


def _places(network: Network) -> tuple[Floats, list[Floats], str]:
    """Where to draw each node and each edge's bends, and what the title must say about that."""
    places = network.coordinates
    caveat = " (not every edge is drawn)" if network.graph.n_edges > MOST_LINES else ""
    if places is None or np.isnan(places).any(axis=1).all() or not np.nanstd(places, axis=0).any():
        return place_nodes(network.graph), [], caveat
    scale = np.ones(2)
    if network.crs == LONGITUDE_LATITUDE and np.nanmax(np.abs(places[:, 1])) < 90:
        scale[0] = np.cos(np.radians(np.nanmean(places[:, 1])))
    if n_lost := np.isnan(places).any(axis=1).sum():
        caveat += f" (nodes left out for want of coordinates: {n_lost:,})"
    return places * scale, [points * scale for points in bends_of(network)], caveat


def _height_ratio(places: Floats) -> float:
    width, height = np.nanmax(places, axis=0) - np.nanmin(places, axis=0)
    return float(np.clip(height / width, 0.5, 1.1)) if width else 1.0


def _map_and_side(places: Floats, *, with_side: bool) -> tuple[Figure, Axes, Axes | None]:
    figure = Canvas(figsize=(11 if with_side else 8, 7.3 * _height_ratio(places) + 0.9))
    if not with_side:
        return figure, figure.subplots(), None
    axes, side = figure.subplots(1, 2, width_ratios=[7, 3])
    return figure, axes, side


def _name_if_few(axes: Axes, network: Network, places: Floats) -> None:
    if network.graph.n_nodes <= _MOST_NODES_NAMED:
        name_nodes(axes, places, shortened(spelled(network.node_ids)))


def _finish(figure: Figure, title: str, handles: list[Line2D]) -> None:
    figure.suptitle(title)
    figure.legend(handles=handles, loc="outside lower center", ncols=min(len(handles), 8))
