"""The figures that are maps, spectra or matrices rather than sweeps."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure

from graphfill.bench.config import figures
from graphfill.bench.experiments.edge_tables import network_of, node_column
from graphfill.bench.experiments.flow_scores import correlation
from graphfill.plots.flow_scene import banded, directions
from graphfill.plots.geometry import Geometry
from graphfill.plots.layers import Layer, picking, round_breaks
from graphfill.plots.maps import draw_arrows, draw_layers, draw_legend
from graphfill.plots.matrices import draw_compatibility
from graphfill.plots.rates import rates_figure
from graphfill.plots.scenes import chosen_lines, measured_look
from graphfill.plots.style import BLACK, FLOW_RAMP, GREY, MARKERS, PALETTE
from graphfill.problems import UNKNOWN
from graphfill.support.arrays import Floats, Mask


def two_problems_figure(table: pd.DataFrame, figure: figures.Figure) -> Figure:
    canvas, (left, right) = _row(figure, 2, (9, 3.9))
    given = node_column(table, "label") != UNKNOWN
    dots = _draw_signal(left, table, node_column(table, "score"), (0, 1), np.where(given, 2.5, 0.5))
    canvas.colorbar(dots, location="left", shrink=0.7, label="Label (the ringed nodes are given)")
    left.set_title("Nodes: neighbours are alike")
    measured = table["reading"].notna().to_numpy()
    flow = table["estimate"].to_numpy()
    layers = _draw_flows(right, table, flow, round_breaks(np.abs(flow)), measured)
    right.set_title("Edges: what flows in flows out")
    draw_legend(canvas, layers)
    return canvas


def reconstruction_figure(table: pd.DataFrame, figure: figures.Figure) -> Figure:
    canvas, all_axes = _row(figure, 3, (13, 3.7))
    flow, estimate = table["flow"].to_numpy(), table["estimate"].fillna(0).to_numpy()
    reading, breaks = table["reading"].to_numpy(), round_breaks(np.abs(flow))
    panels = {
        f"The {np.mean(~np.isnan(reading)):.0%} of flows that are measured": reading,
        f"FlowSSL's reconstruction, ρ = {correlation(estimate, flow):.2f}": estimate,
        "The true flows": flow,
    }
    layers = []
    for axes, (title, values) in zip(all_axes, panels.items(), strict=True):
        layers += _draw_flows(axes, table, values, breaks)
        axes.set_title(title)
    draw_legend(canvas, layers)
    return canvas


def sensors_figure(table: pd.DataFrame, figure: figures.Figure) -> Figure:
    canvas, all_axes = _row(figure, table["method"].nunique(), (10, 4.6))
    for axes, (method, edges) in zip(all_axes, table.groupby("method", sort=False), strict=True):
        geometry = Geometry.straight(*network_of(edges))
        draw_layers(axes, geometry, [chosen_lines(geometry, edges["chosen"].to_numpy(bool))])
        axes.set_title(f"{method}: {edges['chosen'].sum()} of {len(edges):,} edges")
    return canvas


def bases_figure(table: pd.DataFrame, figure: figures.Figure) -> Figure:
    """Vectors with the same σ > 0 stand in the same column."""
    sizes = table.groupby("basis")["rank"].nunique()
    canvas = Figure(figsize=(1.55 * sizes.max(), 3.1))
    canvas.suptitle(figure.title)
    grid = canvas.add_gridspec(2, sizes.max())
    for (basis, rank), edges in table.groupby(["basis", "rank"]):
        sigma = edges["sigma"].iloc[0]
        axes = canvas.add_subplot(grid[int(basis == "edge"), rank + sizes.max() - sizes[basis]])
        if basis == "vertex":
            _draw_signal(axes, edges, node_column(edges, "signal"), (-0.6, 0.6), 0.5)
            space = "vertex vector"
        else:
            _draw_flows(axes, edges, edges["flow"].to_numpy(), np.linspace(0.1, 0.7, 7))
            space = "cut space" if sigma else "cycle space"
        axes.margins(0.15)
        axes.set_title(f"{space}\nσ = {sigma:.2f}", size=9)
    return canvas


def energy_figure(table: pd.DataFrame, figure: figures.Figure) -> Figure:
    canvas, all_axes = _row(figure, 2, (10, 3.5))
    for axes, column, title in zip(
        all_axes, ("energy", "noise"), ("The flows", "White noise on the same edges"), strict=True
    ):
        for rank, (name, curve) in enumerate(table.groupby("dataset", sort=False)):
            look: dict[str, Any] = {
                "color": PALETTE[rank % len(PALETTE)],
                "marker": MARKERS[rank % len(MARKERS)],
            }
            axes.plot(
                curve["sigma"], curve[column], label=name, markevery=0.15, ms=4, lw=1.2, **look
            )
        axes.set(title=title, xlabel="Singular value σ", xlim=(-0.05, 3.5), ylim=(0, 1.02))
        axes.grid(True)
    all_axes[0].set_ylabel("Share of the energy up to σ")
    canvas.legend(handles=list(all_axes[0].lines), loc="outside right center")
    return canvas


def fair_rates_figure(table: pd.DataFrame, figure: figures.Figure) -> Figure:
    return rates_figure(table)


def compatibilities_figure(table: pd.DataFrame, figure: figures.Figure) -> Figure:
    """A column for each graph, and a row for each method."""
    n_graphs, n_methods = table["dataset"].nunique(), table["method"].nunique()
    canvas = Figure(figsize=(max(2.7 * n_graphs, 5), 2.6 * n_methods))
    canvas.suptitle(figure.title)
    all_axes = canvas.subplots(n_methods, n_graphs, squeeze=False).T.ravel()
    matrices = table.groupby(["dataset", "method"], sort=False)
    for axes, ((name, method), entries) in zip(all_axes, matrices, strict=True):
        classes = entries["row_class"].unique().tolist()
        matrix = entries["compatibility"].to_numpy().reshape(len(classes), -1)
        draw_compatibility(axes, matrix, classes, largest=1)
        axes.set_title(f"{name}: {'true' if method == 'GS' else method}")
    return canvas


def _row(
    figure: figures.Figure, count: int, size: tuple[float, float]
) -> tuple[Figure, list[Axes]]:
    canvas = Figure(figsize=size)
    canvas.suptitle(figure.title)
    return canvas, list(canvas.subplots(1, count))


def _draw_flows(
    axes: Axes, edges: pd.DataFrame, flow: Floats, breaks: Floats, measured: Mask | None = None
) -> list[Layer]:
    geometry = Geometry.straight(*network_of(edges))
    layers = [banded(geometry, np.abs(flow), breaks, FLOW_RAMP, "Flow")]
    if measured is not None:
        layers.append(picking("edges", (measured_look(measured), measured)))
    draw_layers(axes, geometry, layers)
    draw_arrows(axes, geometry, layers[0], directions(flow))
    return layers


def _draw_signal(
    axes: Axes,
    edges: pd.DataFrame,
    values: Floats,
    limits: tuple[float, float],
    ring: Floats | float,
) -> PathCollection:
    graph, coordinates = network_of(edges)
    segments = np.stack([coordinates[graph.tail], coordinates[graph.head]], axis=1)
    axes.add_collection(LineCollection(list(segments), colors=GREY, linewidths=1, zorder=1))
    axes.set_aspect("equal")
    axes.set_axis_off()
    x, y = coordinates.T
    dots = axes.scatter(x, y, c=values, s=150, cmap="cividis", ec=BLACK, lw=ring)
    dots.set_clim(*limits)
    return dots
