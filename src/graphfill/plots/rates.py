"""The picture of fair exchange rates."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from graphfill.plots.canvas import Canvas
from graphfill.plots.style import BLUE, GREY, house_style

_MOST_PAIRS_NAMED = 45


@house_style()
def rates_figure(table: pd.DataFrame) -> Figure:
    """Where each pair's fair rate lies between bid and ask, from the columns base, quote, shift."""
    figure = Canvas(figsize=(8, 3.4))
    axes = figure.subplots()
    pairs = np.arange(len(table))
    for level, style in (-0.5, "solid"), (0, "dotted"), (0.5, "solid"):
        axes.axhline(level, color=GREY, linewidth=0.8, linestyle=style)
    axes.vlines(pairs, 0, table["shift"], color=BLUE, linewidth=0.6, alpha=0.5)
    axes.plot(pairs, table["shift"], "o", color=BLUE, markersize=3)
    axes.set_yticks([-0.5, -0.25, 0, 0.25, 0.5], ["bid −0.5", "−0.25", "mid 0", "0.25", "ask 0.5"])
    axes.set(title="Fair exchange rates", ylabel="(rate − mid) / (ask − bid)")
    if len(table) <= _MOST_PAIRS_NAMED:
        names = table["base"].astype(str) + "/" + table["quote"].astype(str)
        axes.set_xticks(pairs, names, rotation=90, size=7)
    else:
        axes.set_xlabel("Currency pair")
    return figure
