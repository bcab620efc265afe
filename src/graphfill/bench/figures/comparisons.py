"""A comparison's means as bars: a row of panels for each dataset, and a column for each score."""

import matplotlib.figure
import numpy as np
import pandas as pd
from matplotlib.patches import Patch

from graphfill.bench.config.figures import Figure
from graphfill.bench.figures.axes import add_legend, axis_label
from graphfill.bench.figures.series import series_looks
from graphfill.estimates import COVERAGE
from graphfill.plots.canvas import Canvas
from graphfill.plots.style import BLACK


def comparison_figure(table: pd.DataFrame, figure: Figure) -> matplotlib.figure.Figure:
    if figure.methods:
        table = table[table["method"].isin(figure.methods)]
    datasets, splits = table["dataset"].unique(), table["split"].unique()
    height = 0.8 + (0.3 + 0.5 * len(splits)) * len(datasets)
    canvas = Canvas(figsize=figure.size or (2 + 3.5 * len(figure.panels), height))
    if table.empty:
        canvas.suptitle("No dataset has readings over time.")
        return canvas
    looks = series_looks({name: name for name in table["method"]})
    grid = canvas.subplots(len(datasets), len(figure.panels), squeeze=False, sharey=True)
    for dataset, row in zip(datasets, grid, strict=True):
        own = table[table["dataset"] == dataset]
        for panel, axes in zip(figure.panels, row, strict=True):
            methods = own.dropna(subset=panel.y).groupby("method", sort=False)
            thickness = 0.8 / max(methods.ngroups, 1)
            for rank, (method, rows) in enumerate(methods):
                place = pd.Index(splits).get_indexer(rows["split"]) - 0.4 + (rank + 0.5) * thickness
                spread = rows[f"{panel.y}_se"].fillna(0)
                colour = looks[str(method)]["color"]
                axes.barh(place, rows[panel.y], thickness, xerr=spread, color=colour)
            if panel.y == "coverage":
                axes.axvline(COVERAGE, color=BLACK, linestyle="dashed", linewidth=0.8)
                axes.set_xlim(0, 1)
            axes.set_title(f"{dataset}: {panel.title or axis_label(panel.y)}")
            axes.set_yticks(np.arange(len(splits)), splits)
            axes.set(xlabel=panel.xlabel, xlim=panel.xlim or axes.get_xlim())
            axes.set_ylim(len(splits) - 0.5, -0.5)
    handles = [Patch(color=look["color"], label=look["label"]) for look in looks.values()]
    add_legend(canvas, handles, figure.legend or "below")
    return canvas
