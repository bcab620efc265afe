"""The step that draws any figure of the report."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.figure
import pandas as pd

from graphfill.bench.config.figures import Figure
from graphfill.bench.experiments.calling import find_method
from graphfill.bench.experiments.tables import read_tables
from graphfill.bench.figures import comparisons, curves, studies
from graphfill.bench.figures.series import Wardrobe, wearing
from graphfill.plots.style import house_style, save_figure

DRAWERS: dict[str, Callable[[pd.DataFrame, Figure], matplotlib.figure.Figure]] = {
    "curves": curves.curves_figure,
    "comparison": comparisons.comparison_figure,
    "trade_off": curves.trade_off_figure,
    "two_problems": studies.two_problems_figure,
    "reconstruction": studies.reconstruction_figure,
    "sensors": studies.sensors_figure,
    "bases": studies.bases_figure,
    "energy": studies.energy_figure,
    "fair_rates": studies.fair_rates_figure,
    "compatibilities": studies.compatibilities_figure,
}


def draw_figure(
    figure: Figure, wardrobe: Wardrobe, tables: list[Path], outputs: list[Path]
) -> None:
    untitled = figure.model_copy(update={"title": ""})
    panels = tuple(panel.over(untitled) for panel in figure.panels)
    figure = figure.model_copy(update={"panels": panels})
    with house_style(), mpl.rc_context(_font_sizes(figure.font_size)), wearing(wardrobe):
        canvas = find_method(figure.draw, DRAWERS, {})(read_tables(tables), figure)
        if figure.size:
            canvas.set_size_inches(figure.size)
        if figure.show_title is False and canvas.get_suptitle():
            canvas.suptitle("").set_in_layout(False)
        for axes in canvas.axes:  # Ticks are made later, when these settings are gone.
            if figure.font_size:
                axes.tick_params(which="both", labelsize=figure.font_size)
    for output in outputs:
        save_figure(canvas, output)


def _font_sizes(size: float | None) -> dict[Any, Any]:
    return {} if size is None else {"font.size": size, "axes.titlesize": "medium"}
