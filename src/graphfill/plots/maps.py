"""Draw a map's layers with matplotlib. Each function draws inside `house_style()`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import patheffects
from matplotlib.artist import allow_rasterization
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import IdentityTransform
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar

from graphfill.plots.geometry import Geometry, rightward
from graphfill.plots.layers import GAP, HIDDEN, Layer, Look, legend_of
from graphfill.plots.style import BLACK, CHOSEN
from graphfill.support.arrays import Floats, Ints

_MOST_ARROWS = 300
_MOST_NUMBERS = 30
_BADGE, _MAP_SIDE = 14, 450  # About so many points across.
_MOST_LINES = 100_000  # Of one look. More would cover the page many times over.
_MOST_VECTOR_SHAPES = 20_000  # More are drawn as pixels, or a PDF would take minutes to open.
_EDGES_PER_PATH = 200  # A path for each edge is slow to make, and one for all is slow to fill.
_HALO = [patheffects.withStroke(linewidth=2, foreground="white")]
_MARKERS = {
    "circle": "o",
    "x": "X",
    "square": "s",
    "triangle": "v",
    "diamond": "d",
    "hex": "H",
    "star": "*",
}


class _Lanes(LineCollection):
    """Lines that lie beside their edges' own, as far off as they are wide at any scale."""

    def __init__(self, geometry: Geometry, edges: Ints, look: Look) -> None:
        super().__init__(
            [],
            label=look.label,
            color=look.colour,
            linewidth=look.size,
            linestyle=_style(look)["linestyle"],
            capstyle="round",
            joinstyle="round",
            rasterized=geometry.graph.n_edges > _MOST_VECTOR_SHAPES,
        )
        sizes = np.diff(geometry.starts)[edges] + 1  # A NaN after each line lifts the pen.
        ends = np.cumsum(sizes)
        taken = np.arange(ends[-1]) + np.repeat(geometry.starts[edges] - ends + sizes, sizes)
        self._points = geometry.points.take(taken, axis=0, mode="clip")
        self._points[ends - 1] = np.nan
        self._shifts = (look.size + GAP) * geometry.sideways.take(taken, axis=0, mode="clip")
        self._cuts = ends[_EDGES_PER_PATH - 1 : -1 : _EDGES_PER_PATH]

    @allow_rasterization
    def draw(self, renderer: RendererBase) -> None:
        point = renderer.points_to_pixels(1.0) / self.get_transform().get_matrix()[0, 0]
        self.set_segments(np.split(self._points + point * self._shifts, self._cuts))
        super().draw(renderer)


def draw_layers(axes: Axes, geometry: Geometry, layers: Iterable[Layer], period: int = 0) -> None:
    """Frame the map, and draw the layers in their order, but markers above all lines."""
    extent = np.ptp(geometry.bounds, axis=0)
    margin = np.maximum(0.04, 0.2 - extent / (extent.max() or 1)) * (extent.max() or 1)
    axes.update_datalim(geometry.bounds + np.outer([-1, 1], margin))
    axes.margins(0)
    axes.set_aspect("equal")
    axes.set_axis_off()
    for layer in layers:
        for number, look in enumerate(layer.looks):
            if not (items := np.flatnonzero(layer.during(period) == number)).size:
                continue
            if layer.on == "lines":
                items = items[:: items.size // (_MOST_LINES + 1) + 1]
                axes.add_collection(_Lanes(geometry, items, look), autolim=False)
            else:
                places, many = geometry.places(layer.on)[items], items.size > _MOST_VECTOR_SHAPES
                axes.plot(*places.T, zorder=3, rasterized=many, **_style(look))


def is_thinned(layer: Layer) -> bool:
    counts = np.bincount(layer.during(0) - HIDDEN)[1:]
    return layer.on == "lines" and counts.max(initial=0) > _MOST_LINES


def draw_arrows(axes: Axes, geometry: Geometry, lines: Layer, signs: Ints, period: int = 0) -> None:
    """On a small network, an arrowhead on each edge whose sign is not 0."""
    graph, is_panel = geometry.graph, len(lines.look) > 1
    if graph.n_edges > (_MOST_ARROWS / 2 if is_panel else _MOST_ARROWS):
        return
    place, heading = geometry.along(0.5 + 0.22 * signs)
    edges = np.flatnonzero((signs != 0) & (graph.tail != graph.head) & ~np.isnan(heading[:, 0]))
    looks = [lines.looks[number] for number in lines.during(period)[edges]]
    width = np.array([look.size for look in looks])[:, None]
    lane, right = geometry.lane[edges, None], rightward(heading[edges])
    ahead = (1.5 * geometry.pen + 0.7 * width) * signs[edges, None] * heading[edges]
    across = (1.4 * geometry.pen + 0.6 * width) * right
    # Half a head where the other half would cover the opposite direction.
    corners = np.stack([ahead, (lane >= 0) * across - ahead, (lane <= 0) * -across - ahead], axis=1)
    heads = PolyCollection(
        list((lane * (width + GAP) * right)[:, None] + corners),
        sizes=[1],  # So that the corners are in points.
        offsets=place[edges],
        offset_transform=axes.transData,
        transform=IdentityTransform(),
        facecolors=[look.colour for look in looks],
        linewidths=0,
        zorder=2.5,
    )
    axes.add_collection(heads, autolim=False)


def draw_ranks(axes: Axes, geometry: Geometry, places: Floats) -> None:
    """Number the places from 1, if they are few. A number that would cover another steps aside."""
    if len(places) > _MOST_NUMBERS:
        return
    badge = {"boxstyle": "circle,pad=0.25", "facecolor": CHOSEN, "edgecolor": "white"}
    look: dict[str, Any] = {"color": "white", "weight": "bold", "size": 7, "bbox": badge}
    look |= {"ha": "center", "va": "center", "textcoords": "offset points", "zorder": 6}
    leader = {"arrowstyle": "-", "color": CHOSEN, "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0}
    turns = np.exp(2j * np.pi * np.arange(12) / 12)
    steps = np.append(0, _BADGE * np.outer([1.2, 2.2, 3.2, 4.2], turns))
    spots = places @ [1, 1j] * _MAP_SIDE / np.ptp(geometry.bounds, axis=0).max()
    for rank, place in enumerate(places):
        is_free = ~(np.abs(spots[rank] + steps[:, None] - spots[:rank]) < _BADGE).any(axis=1)
        spots[rank] += (step := steps[is_free.argmax()])
        offset = step.real, step.imag
        axes.annotate(str(rank + 1), place, offset, **look)
        if step:
            axes.annotate("", place, offset, textcoords="offset points", arrowprops=leader)


def name_nodes(axes: Axes, geometry: Geometry, names: Sequence[str]) -> None:
    for name, place in zip(names, geometry.nodes, strict=False):
        axes.annotate(
            name, place, (5, 5), textcoords="offset points", size=7, path_effects=_HALO, zorder=5
        )


def draw_scale_bar(axes: Axes, geometry: Geometry) -> None:
    """Below the map, and of a round length near a fifth of its size."""
    unit = geometry.metres or 1.0
    fifth = np.ptp(geometry.bounds, axis=0).max() * unit / 5
    lengths = np.array([0.5, 1, 2, 5]) * 10 ** np.floor(np.log10(fifth))
    length = lengths[lengths <= fifth][-1]
    if geometry.metres is None:
        label = f"{length:,g} map unit{'s' * bool(length != 1)}"
    else:
        label = f"{length / 1e3:,g} km" if length >= 1e3 else f"{length:g} m"
    bar = AnchoredSizeBar(
        axes.transData,
        length / unit,
        label,
        "upper left",
        pad=0,
        sep=3,
        color=BLACK,
        frameon=False,
        size_vertical=fifth / unit / 60,
        bbox_to_anchor=(0, 0),
        bbox_transform=axes.transAxes,
    )
    axes.add_artist(bar)


def draw_legend(figure: Figure, layers: Sequence[Layer], on_left: bool = False) -> None:
    """Under the first layer's title."""
    keys = legend_of(layers)
    figure.legend(
        [Line2D([], [], **_style(key)) for key in keys],
        [key.label for key in keys],
        loc="outside left center" if on_left else "outside right center",
        title=layers[0].title,
        title_fontproperties={"weight": "bold"},
        alignment="left",
        labelspacing=0.7,
    )


def _style(look: Look) -> dict[str, Any]:
    if look.marker in ("line", "dashes"):
        dashes = (0, (3, 3)) if look.marker == "dashes" else "solid"
        return {"color": look.colour, "linewidth": look.size, "linestyle": dashes}
    ring = look.ring or ("white" if look.marker == "x" else "none")
    return {
        "label": look.label,
        "linestyle": "",
        "marker": _MARKERS[look.marker],
        "markersize": look.size,
        "markerfacecolor": look.colour,
        "markeredgecolor": ring,
        "markeredgewidth": min(look.size / 6, 0.8),
    }
