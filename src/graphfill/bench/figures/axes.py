"""Axes that name what they show, and the legend beside them."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from graphfill.bench.config.figures import Panel
from graphfill.bench.experiments.flow_scores import FLOW_SCORES
from graphfill.bench.experiments.node_scores import CLASS_SCORES

_LABELS = {
    **FLOW_SCORES,
    **CLASS_SCORES,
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


def axis_label(column: str) -> str:
    return _LABELS.get(column, column.replace("_", " ").capitalize())


def label_axes(axes: Axes, panel: Panel) -> None:
    axes.set_title(panel.title)
    axes.set_xlabel(axis_label(panel.x) if panel.xlabel is None else panel.xlabel)
    axes.set_ylabel(axis_label(panel.y) if panel.ylabel is None else panel.ylabel)
    for letter, axis, limits in ("x", axes.xaxis, panel.xlim), ("y", axes.yaxis, panel.ylim):
        if letter in panel.log:
            axes.set(**{f"{letter}scale": "log"})
        if limits:
            axes.set(**{f"{letter}lim": limits})
        if letter in panel.log:
            _label_decades(axis)
    axes.grid(True)
    axes.set_axisbelow(True)


def add_legend(canvas: Figure, keys: Sequence[Artist], place: str) -> None:
    """In as many columns as it takes to fit beside the panels, or as fit below them."""
    if place == "none":
        return
    # Given apart from their keys, labels that start with an underscore are kept.
    labels = [str(key.get_label()) for key in keys]
    counts = range(1, len(keys) + 1)
    for n_columns in counts if place == "right" else reversed(counts):
        legend = canvas.legend(
            keys,
            labels,
            loc="outside right center" if place == "right" else "outside lower center",
            ncols=math.ceil(len(keys) / math.ceil(len(keys) / n_columns)),
            fontsize="small" if place == "below" else "medium",
            handlelength=3,
            columnspacing=1.2,
        )
        box, page = legend.get_window_extent(), canvas.bbox
        fits = box.height < 0.95 * page.height if place == "right" else box.width < page.width
        if fits or n_columns == (len(keys) if place == "right" else 1):
            return
        legend.remove()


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
    marks = np.outer([1, 2, 5], 10 ** (np.floor(np.log10(low)) + np.arange(3)))
    if np.count_nonzero((low <= marks) & (marks <= high)) < 2:  # One label gives no scale.
        steps = "123456789"
    axis.set_minor_formatter(lambda value, _: f"{value:g}" if f"{value:e}"[0] in steps else "")
