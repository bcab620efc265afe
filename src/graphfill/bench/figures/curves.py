"""Curves with bands for their spread, over the published ones."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from graphfill.bench.config import figures
from graphfill.bench.figures.axes import add_legend, axis_label, label_axes
from graphfill.bench.figures.series import series_looks
from graphfill.bench.judging.curves import (
    chosen,
    is_among,
    named_runs,
    our_curves,
    published_curves,
)
from graphfill.bench.judging.splits import is_fixed
from graphfill.errors import InputError
from graphfill.plots.style import GREY, SKY

Looks = Mapping[str, dict[str, Any]]

_MOST_CURVES = 7
_MOST_MARKERS = 12
_MOST_COLUMNS = 3
_PANEL_INCHES = {1: (5.2, 3.5), 2: (4.3, 3.5), 3: (3.3, 3.1)}  # By the number of columns.
_LEGEND_INCHES = 1.9
_SPREADS = {"deviation": "± 1 standard deviation", "error": "± 1 standard error"}


class _View(NamedTuple):
    """One set of axes. Those with the same `origin`, a panel's number, share their limits."""

    panel: figures.Panel
    curves: pd.DataFrame
    origin: int
    fixed: bool = False


def curves_figure(table: pd.DataFrame, figure: figures.Figure) -> Figure:
    views = list(_views(table, figure))
    looks = _looks(table, figure.panels)
    canvas, all_axes = _canvas(len(views), figure)
    for axes, view in zip(all_axes, views, strict=True):
        if view.fixed:
            _draw_fixed_splits(axes, view.panel, view.curves, looks)
        else:
            _draw_curves(axes, view.panel, view.curves, looks)
    for origin in range(len(figure.panels)):
        pairs = zip(all_axes, views, strict=True)
        _align([axes for axes, view in pairs if view.origin == origin and not view.fixed])
    drawn = {name for view in views if not view.fixed for name in view.curves["series"]}
    _finish(canvas, figure, {name: look for name, look in looks.items() if name in drawn})
    return canvas


def trade_off_figure(table: pd.DataFrame, figure: figures.Figure) -> Figure:
    """The first panel's accuracies against the time that each took, beside the second panel."""
    canvas, (left, right) = _canvas(2, figure)
    accuracy_panel, time_panel = figure.panels
    timed_panel = accuracy_panel.model_copy(update={"y": "seconds"})
    accuracies = _with_spread(chosen(our_curves(accuracy_panel, table), figure), figure)
    times = our_curves(timed_panel, table)
    looks = _looks(table, [accuracy_panel])
    looks = {name: looks[name] for name in accuracies["series"]}
    points = accuracies.merge(times, on="series", how="left", suffixes=("", "_seconds"))
    for point in points.itertuples():
        look = looks[str(point.series)]
        if np.isnan(point.value_seconds):  # The gold standard estimates nothing.
            left.axhline(point.value, color=look["color"], linestyle=look["linestyle"])
        else:
            left.errorbar(point.value_seconds, point.value, point.spread, elinewidth=0.6, **look)
    if accuracy_panel.published:
        published = published_curves(accuracy_panel).merge(
            published_curves(timed_panel), on="series"
        )
        for point in published[published["series"].isin(looks)].itertuples():
            look = looks[str(point.series)] | {"markersize": 9}
            left.plot(point.value_y, point.value_x, alpha=0.25, **look)
    label_axes(left, accuracy_panel.model_copy(update={"x": "seconds", "log": "x"}))
    time_curves = _with_spread(our_curves(time_panel, table), figure)
    _draw_curves(right, time_panel, time_curves, _looks(table, [time_panel]))
    right.legend(loc="center right", fontsize="small")
    _finish(canvas, figure, looks)
    return canvas


def _views(table: pd.DataFrame, figure: figures.Figure) -> Iterator[_View]:
    """Each panel's curves on random splits, and then its scores on the dataset's own."""
    fixed = table[is_fixed(table)]
    for origin, panel in enumerate(figure.panels):
        if panel.splits == "fixed" and fixed.empty:
            raise InputError(f"Config: splits: {' and '.join(figure.sources)} has no fixed splits.")
        if panel.splits != "fixed" and (fixed.empty or len(fixed) < len(table)):
            curves = _with_spread(chosen(our_curves(panel, table), figure), figure)
            for title, group in _groups(panel, curves, figure.most_curves or _MOST_CURVES):
                yield _View(panel.model_copy(update={"title": title}), group, origin)
        if panel.splits != "random" and len(fixed):
            # Published splits differ a little in size, and still make one point.
            runs = named_runs(panel, fixed.assign(labeled_fraction=1))
            scores = runs.groupby(["series", "method", "x"], sort=False)["value"]
            points = scores.agg(value="mean", std="std", repetitions="count").reset_index()
            points = _with_spread(chosen(chosen(points, panel), figure), figure)
            yield _View(panel, points, origin, fixed=True)


def _groups(
    panel: figures.Panel, curves: pd.DataFrame, most: int
) -> Iterator[tuple[str, pd.DataFrame]]:
    """The titles and curves into which a crowded panel is cut."""
    if curves["series"].nunique() <= most or not panel.apart:
        yield panel.title, curves
        return
    is_reference = is_among(curves, panel.references)
    groups = {title: is_among(curves, names) for title, names in panel.apart.items()}
    groups["Other methods"] = ~pd.concat(groups, axis="columns").any(axis="columns")
    for title, is_member in groups.items():
        if (is_member & ~is_reference).any():
            yield ": ".join(filter(None, [panel.title, title])), curves[is_member | is_reference]


def _looks(table: pd.DataFrame, panels: Sequence[figures.Panel]) -> Looks:
    """From all series, shown or not, so that leaving out one changes no other."""
    everything = [panel.model_copy(update={"methods": ()}) for panel in panels]
    fixed = table[is_fixed(table)].assign(labeled_fraction=1)
    named = [our_curves(panel, table) for panel in everything]
    named += [named_runs(panel, fixed) for panel in everything if len(fixed)]
    return series_looks(pd.concat(named).groupby("series", sort=False)["method"].first().to_dict())


def _with_spread(curves: pd.DataFrame, figure: figures.Figure) -> pd.DataFrame:
    factor = {"error": curves["repetitions"] ** -0.5, "none": 0}.get(figure.spread or "", 1)
    return curves.assign(spread=(curves["std"] * factor).fillna(0))


def _canvas(n_panels: int, figure: figures.Figure) -> tuple[Figure, list[Axes]]:
    n_columns = min(n_panels, figure.columns or (2 if n_panels == 4 else _MOST_COLUMNS))
    n_rows = math.ceil(n_panels / n_columns)
    width, height = _PANEL_INCHES[min(n_columns, _MOST_COLUMNS)]
    beside = _LEGEND_INCHES if figure.legend in (None, "right") else 0
    below = 0.6 if figure.legend == "below" else 0
    canvas = Figure(figsize=figure.size or (width * n_columns + beside, height * n_rows + below))
    return canvas, [canvas.add_subplot(n_rows, n_columns, 1 + place) for place in range(n_panels)]


def _draw_curves(axes: Axes, panel: figures.Panel, curves: pd.DataFrame, looks: Looks) -> None:
    for offset, (name, curve) in enumerate(curves.groupby("series", sort=False)):
        look = looks[str(name)]
        step = math.ceil(len(curve) / _MOST_MARKERS)  # Staggered, so that equal curves both show.
        axes.plot(
            curve["x"],
            curve["value"],
            linewidth=1.2,
            markevery=None if look["linestyle"] == "none" else (offset % step, step),
            zorder=3,
            **look,
        )
    if panel.published and len(curves):
        published = published_curves(panel)
        shown = published["series"].isin(curves["series"])
        shown &= published["x"].between(0.98 * curves["x"].min(), 1.02 * curves["x"].max())
        for name, curve in published[shown].groupby("series"):
            axes.plot(curve["x"], curve["value"], color=looks[str(name)]["color"], alpha=0.28, lw=4)
    label_axes(axes, panel)
    is_whole = pd.api.types.is_numeric_dtype(curves["x"]) and (curves["x"] % 1 == 0).all()
    if len(curves) and is_whole and "x" not in panel.log:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if curves["x"].nunique() == 1 and pd.api.types.is_numeric_dtype(curves["x"]):
        axes.set_xticks(curves["x"].unique())
        axes.set_xticks([], minor=True)
    if panel.derive == "best_scaling":
        ends = curves.pivot(index="x", columns="series", values="value")
        if {"Lowest near-best", "Highest near-best"} <= set(ends):
            low, high = ends["Lowest near-best"], ends["Highest near-best"]
            axes.fill_between(ends.index, low, high, color=SKY, alpha=0.2, linewidth=0)
    else:
        _draw_bands(axes, curves, looks)


def _draw_bands(axes: Axes, curves: pd.DataFrame, looks: Looks) -> None:
    """The means set the limits, and wide bands are paler. A lone point gets a bar."""
    lowest, highest = axes.get_ylim()
    for name, curve in curves.groupby("series"):
        value, spread, colour = curve["value"], curve["spread"], looks[str(name)]["color"]
        low = (
            np.maximum(value - spread, value / 4) if axes.get_yscale() == "log" else value - spread
        )
        if len(curve) == 1:
            axes.vlines(curve["x"], low, value + spread, color=colour, linewidth=0.8)
        else:
            alpha = 0.05 if spread.mean() > (highest - lowest) / 8 else 0.11
            axes.fill_between(curve["x"], low, value + spread, color=colour, alpha=alpha, lw=0)
    axes.set_ylim(lowest, highest)


def _draw_fixed_splits(
    axes: Axes, panel: figures.Panel, points: pd.DataFrame, looks: Looks
) -> None:
    """A row for each method: the dataset's own splits have one size, so they make no curve."""
    labels = []
    for row, point in enumerate(points.to_dict("records")):
        look: dict[str, Any] = {**looks[point["series"]], "linestyle": "none"}
        axes.errorbar(point["value"], row, xerr=point["spread"], elinewidth=1, **look)
        setting = "" if panel.x == "labeled_fraction" else f", {panel.x}={point['x']}"
        labels.append(look["label"] + setting)
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(max(len(labels), 1) - 0.5, -0.5)
    axes.set_xlabel(axis_label(panel.y) if panel.ylabel is None else panel.ylabel)
    axes.set_title("Fixed splits")
    if panel.ylim:
        axes.set_xlim(*panel.ylim)
    axes.grid(True)


def _align(all_axes: Sequence[Axes]) -> None:
    if len(all_axes) > 1:
        across, up = np.array([(axes.get_xlim(), axes.get_ylim()) for axes in all_axes]).swapaxes(
            0, 1
        )
        for axes in all_axes:
            axes.set(xlim=(across.min(), across.max()), ylim=(up.min(), up.max()))


def _finish(canvas: Figure, figure: figures.Figure, looks: Looks) -> None:
    keys: list[Artist] = [Line2D([], [], linewidth=1.2, **look) for look in looks.values()]
    if spread := _SPREADS.get(figure.spread or "deviation"):
        keys.append(Patch(color=GREY, alpha=0.15, linewidth=0, label=spread))
    if any(panel.published for panel in figure.panels):
        keys.append(Line2D([], [], color=GREY, alpha=0.4, linewidth=4, label="published"))
    if looks:
        add_legend(canvas, keys, figure.legend or "right")
    elif spread:
        canvas.supxlabel(f"Bars: {spread}", size="small")
    canvas.suptitle(figure.title)
