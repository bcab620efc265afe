"""The step that draws any figure of the report."""

from pathlib import Path
from pkgutil import resolve_name

from graphfill.bench.config.figures import Figure
from graphfill.bench.experiments.tables import read_tables
from graphfill.plots.style import house_style, save_figure


def draw_figure(figure: Figure, tables: list[Path], outputs: list[Path]) -> None:
    with house_style():
        canvas = resolve_name(figure.draw)(read_tables(tables), figure)
    for output in outputs:
        save_figure(canvas, output)
