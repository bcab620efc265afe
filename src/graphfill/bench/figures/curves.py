"""Curves with bands for their spread, over the published ones."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from graphfill.bench.config import figures
from graphfill.bench.figures.series import series_looks
from graphfill.bench.judging.curves import our_curves, published_curves
from graphfill.plots.style import GREY, SKY

_LABELS = {
    "classes": "Number of classes k",
    "correlation": "Correlation ρ, all edges",
    "entry": "Largest entry of the first row",
    "error": "Reconstruction error",
    "hidden_correlation": "Correlation ρ, hidden edges",
    "l2_error": "Error ‖Ĥ − H‖",
    "max_length": "Longest path ℓmax",
    "path_length": "Path length ℓ",
    "perturbation": "Perturbation ‖δ‖",
    "ridge": "Ridge λ",
    "scaling_factor": "Scaling factor λ",
    "seconds": "Median seconds",
    "splits": "Splits b",
}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_MOST_MARKERS = 12
_PANEL_INCHES = (4.3, 3.5)
_LEGEND_INCHES = 1.7


def curves_figure(table: pd.DataFrame, figure: figures.Figure) -> Figure:
    canvas, all_axes = _canvas(len(figure.panels))
    ours = [our_curves(panel, table) for panel in figure.panels]
    looks = series_looks(pd.concat(ours)["series"].unique().tolist())
    for axes, panel, curves in zip(all_axes, figure.panels, ours, strict=True):
        _draw_panel(axes, panel, curves, looks)
    _finish(canvas, figure, looks)
    return canvas


def trade_off_figure(table: pd.DataFrame, figure: figures.Figure) -> Figure:
    """The first panel's accuracies against the time that each took, beside the second panel."""
    canvas, (left, right) = _canvas(2)
    accuracy_panel, time_panel = figure.panels
    timed_panel = accuracy_panel.model_copy(update={"y": "seconds"})
    accuracies, times = our_curves(accuracy_panel, table), our_curves(timed_panel, table)
    looks = series_looks(accuracies["series"].tolist())
    points = accuracies.merge(times, on="series", how="left", suffixes=("", "_seconds"))
    for point in points.itertuples():
        look = looks[point.series]
        if np.isnan(point.value_seconds):  # The gold standard estimates nothing.
            left.axhline(point.value, color=look["color"], linestyle=look["linestyle"])
        else:
            left.errorbar(point.value_seconds, point.value, point.std, elinewidth=0.6, **look)
    if accuracy_panel.published:
        published = published_curves(accuracy_panel).merge(
            published_curves(timed_panel), on="series"
        )
        for point in published[published["series"].isin(looks)].itertuples():
            left.plot(point.value_y, point.value_x, alpha=0.25, markersize=9, **looks[point.series])
    _label_axes(left, "seconds", "accuracy", "x")
    time_curves = our_curves(time_panel, table)
    _draw_panel(
        right, time_panel, time_curves, series_looks(time_curves["series"].unique().tolist())
    )
    right.legend(loc="center right", fontsize=8)
    _finish(canvas, figure, looks)
    return canvas


def _canvas(n_panels: int) -> tuple[Figure, list[Axes]]:
    width, height = _PANEL_INCHES
    canvas = Figure(figsize=((width if n_panels > 1 else 5.2) * n_panels + _LEGEND_INCHES, height))
    return canvas, list(canvas.subplots(1, n_panels, squeeze=False)[0])


def _draw_panel(
    axes: Axes, panel: figures.Panel, curves: pd.DataFrame, looks: Mapping[str, dict[str, Any]]
) -> None:
    for offset, (name, curve) in enumerate(curves.groupby("series", sort=False)):
        step = math.ceil(len(curve) / _MOST_MARKERS)  # Staggered, so that equal curves both show.
        axes.plot(
            curve["x"],
            curve["value"],
            label=name,
            linewidth=1.2,
            markersize=7 if looks[name]["marker"] == "*" else 4,
            markevery=None if looks[name]["linestyle"] == "none" else (offset % step, step),
            zorder=3,
            **looks[name],
        )
    if panel.published and len(curves):
        published = published_curves(panel)
        shown = published["series"].isin(curves["series"])
        shown &= published["x"].between(0.98 * curves["x"].min(), 1.02 * curves["x"].max())
        for name, curve in published[shown].groupby("series"):
            axes.plot(curve["x"], curve["value"], color=looks[name]["color"], alpha=0.22, lw=4)
    _label_axes(axes, panel.x, panel.y, panel.log)
    axes.set_title(panel.title)
    if len(curves) and (curves["x"] % 1 == 0).all() and "x" not in panel.log:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if panel.derive == "best_scaling":
        ends = curves.pivot(index="x", columns="series", values="value")
        low, high = ends["Lowest near-best"], ends["Highest near-best"]
        axes.fill_between(ends.index, low, high, color=SKY, alpha=0.2, linewidth=0)
    else:
        _draw_bands(axes, curves, looks)


def _draw_bands(axes: Axes, curves: pd.DataFrame, looks: Mapping[str, dict[str, Any]]) -> None:
    """One standard deviation each way. The means set the limits, and wide bands are paler."""
    lowest, highest = axes.get_ylim()
    for name, curve in curves.groupby("series"):
        value, spread = curve["value"], curve["std"].fillna(0)
        low = (
            np.maximum(value - spread, value / 4) if axes.get_yscale() == "log" else value - spread
        )
        alpha = 0.04 if spread.mean() > (highest - lowest) / 8 else 0.11
        axes.fill_between(
            curve["x"], low, value + spread, color=looks[name]["color"], alpha=alpha, lw=0
        )
    axes.set_ylim(lowest, highest)


def _label_axes(axes: Axes, x: str, y: str, log: str) -> None:
    for letter, axis, column in ("x", axes.xaxis, x), ("y", axes.yaxis, y):
        axis.set_label_text(_LABELS.get(column, column.replace("_", " ").capitalize()))
        if letter in log:
            axes.set(**{f"{letter}scale": "log"})
            _label_decades(axis)
    axes.grid(True)
    axes.set_axisbelow(True)


def _label_decades(axis: Axis) -> None:
    """In plain text, since mathematical markup is switched off."""
    low, high = axis.get_view_interval()
    if low > 1e-4 and high < 1e4:
        axis.set_major_formatter(lambda value, _: f"{value:g}")
    else:
        axis.set_major_formatter(
            lambda value, _: "10" + f"{np.log10(value):.0f}".translate(_RAISED)
        )
    steps = "25" if high < 30 * low else ""
    axis.set_minor_formatter(lambda value, _: f"{value:g}" if f"{value:e}"[0] in steps else "")


def _finish(canvas: Figure, figure: figures.Figure, looks: Mapping[str, dict[str, Any]]) -> None:
    keys: list[Artist] = [
        Line2D([], [], label=name, linewidth=1.2, markersize=5, **look)
        for name, look in looks.items()
    ]
    keys.append(Patch(color=GREY, alpha=0.15, linewidth=0, label="± 1 standard deviation"))
    if any(panel.published for panel in figure.panels):
        keys.append(Line2D([], [], color=GREY, alpha=0.4, linewidth=4, label="published"))
    labels = [str(key.get_label()) for key in keys]
    canvas.legend(keys, labels, loc="outside right center", fontsize=8, handlelength=3)
    canvas.suptitle(figure.title)
