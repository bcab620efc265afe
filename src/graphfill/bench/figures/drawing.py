"""The step that draws any figure of the report."""

from collections.abc import Callable
from pathlib import Path

import matplotlib.figure
import pandas as pd

from graphfill.bench.config.figures import Figure
from graphfill.bench.experiments.calling import find_method
from graphfill.bench.experiments.tables import read_tables
from graphfill.bench.figures import comparisons, curves, studies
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


def draw_figure(figure: Figure, tables: list[Path], outputs: list[Path]) -> None:
    with house_style():
        canvas = find_method(figure.draw, DRAWERS, {})(read_tables(tables), figure)
    for output in outputs:
        save_figure(canvas, output)
