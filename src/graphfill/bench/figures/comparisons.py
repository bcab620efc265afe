"""A comparison's means as bars: a row of panels for each dataset, and a column for each score."""

import matplotlib.figure
import numpy as np
import pandas as pd
from matplotlib.patches import Patch

from graphfill.bench.config.figures import Figure
from graphfill.bench.experiments.flow_scores import FLOW_SCORES
from graphfill.bench.figures.series import series_looks
from graphfill.estimates import COVERAGE
from graphfill.plots.canvas import Canvas
from graphfill.plots.style import BLACK


def comparison_figure(table: pd.DataFrame, figure: Figure) -> matplotlib.figure.Figure:
    datasets, splits = table["dataset"].unique(), table["split"].unique()
    height = 0.8 + (0.3 + 0.5 * len(splits)) * len(datasets)
    canvas = Canvas(figsize=(2 + 3.5 * len(figure.panels), height))
    if table.empty:
        canvas.suptitle("No dataset has readings over time.")
        return canvas
    colours = {name: look["color"] for name, look in series_looks(table["method"].unique()).items()}
    grid = canvas.subplots(len(datasets), len(figure.panels), squeeze=False, sharey=True)
    for dataset, row in zip(datasets, grid, strict=True):
        own = table[table["dataset"] == dataset]
        for panel, axes in zip(figure.panels, row, strict=True):
            methods = own.dropna(subset=panel.y).groupby("method", sort=False)
            thickness = 0.8 / max(methods.ngroups, 1)
            for rank, (method, rows) in enumerate(methods):
                place = pd.Index(splits).get_indexer(rows["split"]) - 0.4 + (rank + 0.5) * thickness
                spread = rows[f"{panel.y}_se"].fillna(0)
                axes.barh(place, rows[panel.y], thickness, xerr=spread, color=colours[str(method)])
            if panel.y == "coverage":
                axes.axvline(COVERAGE, color=BLACK, linestyle="dashed", linewidth=0.8)
                axes.set_xlim(0, 1)
            axes.set_title(f"{dataset}: {panel.title or FLOW_SCORES.get(panel.y, panel.y)}")
            axes.set_yticks(np.arange(len(splits)), splits)
            axes.set_ylim(len(splits) - 0.5, -0.5)
    handles = [Patch(color=colour, label=name) for name, colour in colours.items()]
    canvas.legend(handles=handles, loc="outside lower center", ncols=4)
    return canvas
