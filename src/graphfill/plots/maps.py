"""Draw a network on its coordinates: flows, chosen edges or classes.

Each function draws onto the given axes, inside `house_style()`, and returns the handles of its
legend, for the caller to place. A node whose coordinates are NaN is left out, with its edges.
`bends` has the points, shape (n_points, 2), that each edge passes between its tail and its head.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps, patheffects
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D

from graphfill.graph import Graph, pair_keys
from graphfill.plots.style import BLACK, BLUE, GREY, ORANGE, PALETTE, RED
from graphfill.problems import UNKNOWN
from graphfill.support.arrays import Floats, Ints, Mask

_FAINT = "#CFCFCF"
_MOST_ARROWS = 300
_MOST_NUMBERS = 30
_MOST_VECTOR_SHAPES = 20_000  # More are drawn as pixels, or a PDF would take minutes to open.
MOST_LINES = 100_000  # More would cover the page many times over.
_HALO = [patheffects.withStroke(linewidth=2, foreground="white")]


def draw_flows(
    axes: Axes,
    graph: Graph,
    coordinates: Floats,
    flow: Floats,
    *,
    measured: Mask | None = None,
    largest: float | None = None,
    two_way: Mask | bool = False,
    bends: Sequence[Floats] = (),
) -> list[Line2D]:
    """Width shows the size of each flow, and on a small graph an arrow shows its direction.

    Measured edges are orange, the others blue, and those whose flow is NaN dashed. Panels that
    share `largest`, the flow that gets the widest line, share their scale. The total of a
    `two_way` edge has no direction.
    """
    measured = np.zeros(graph.n_edges, bool) if measured is None else measured
    unknown = np.isnan(flow)
    size = np.abs(np.nan_to_num(flow))
    largest = largest or float(size.max(initial=0)) or 1.0
    widest = 3.5 * _pen(graph)
    widths = widest * (0.08 + 0.92 * np.minimum(size / largest, 1))
    segments = _segments(axes, graph, coordinates, bends)

    handles = []
    if unknown.any():
        _draw_lines(axes, segments[unknown], GREY, 0.6 * _pen(graph), linestyles="dashed")
        handles.append(Line2D([], [], color=GREY, linestyle="dashed", label="unknown"))
    for edges, colour, name in (~measured, BLUE, "estimated"), (measured, ORANGE, "measured"):
        shown = np.flatnonzero(edges & ~unknown)
        if shown.size:
            shown = np.random.default_rng(0).permutation(shown)  # Ties must not favour a region.
            shown = shown[np.argsort(-size[shown], kind="stable")[:MOST_LINES]]
            _draw_lines(axes, segments[shown], colour, widths[shown], capstyle="round")
            handles.insert(0, Line2D([], [], color=colour, linewidth=2, label=name))
    if graph.n_edges <= _MOST_ARROWS:
        moving = (size > 1e-3 * largest) & (graph.tail != graph.head) & np.logical_not(two_way)
        _draw_arrows(axes, segments[moving], np.sign(flow[moving]))
    amount = f"{largest:,.0f}" if 1e3 <= largest < 1e9 else f"{largest:.3g}"
    scale = Line2D([], [], color=GREY, linewidth=widest, label=f"flow of {amount}")
    return [*handles, scale]


def draw_chosen(
    axes: Axes,
    graph: Graph,
    coordinates: Floats,
    chosen: Ints,
    *,
    measured: Mask | None = None,
    bends: Sequence[Floats] = (),
) -> list[Line2D]:
    """Pick out the `chosen` edges in red, numbered from 1 if they are few."""
    segments, pen = _segments(axes, graph, coordinates, bends), _pen(graph)
    handles = [Line2D([], [], color=RED, linewidth=2.5, label="chosen")]
    _draw_lines(axes, segments, _FAINT, 0.8 * pen)
    if measured is not None and measured.any():
        _draw_lines(axes, segments[measured], BLUE, 1.2 * pen)
        handles.append(Line2D([], [], color=BLUE, label="measured"))
    _draw_lines(axes, segments[chosen], RED, 2 * pen, capstyle="round")
    if len(chosen) <= _MOST_NUMBERS:
        _number(axes, [_halfway(path)[0] for path in segments[chosen]])
    return handles


def draw_chosen_nodes(
    axes: Axes,
    graph: Graph,
    coordinates: Floats,
    chosen: Ints,
    *,
    labeled: Mask,
    bends: Sequence[Floats] = (),
) -> list[Line2D]:
    """Pick out the `chosen` nodes in red, numbered from 1 if they are few."""
    _draw_lines(axes, _segments(axes, graph, coordinates, bends), _FAINT, 0.4 * _pen(graph))
    area, handles = _node_area(graph), []
    for name, points, colour, size in (
        ("other", coordinates, GREY, area / 2),
        ("labeled", coordinates[labeled], BLUE, area),
        ("chosen", coordinates[chosen], RED, max(area, 12)),
    ):
        many = len(points) > _MOST_VECTOR_SHAPES
        x, y = points.T
        axes.scatter(x, y, s=size, color=colour, linewidths=0, zorder=3, rasterized=many)
        if len(points):
            handles.append(Line2D([], [], linestyle="", marker="o", color=colour, label=name))
    if len(chosen) <= _MOST_NUMBERS:
        _number(axes, coordinates[chosen])
    return handles[::-1]


def draw_classes(
    axes: Axes,
    graph: Graph,
    coordinates: Floats,
    classes: Ints,
    class_names: Sequence[str],
    *,
    given: Mask | None = None,
    bends: Sequence[Floats] = (),
) -> list[Line2D]:
    """Colour each node by its class. `given` nodes have a black ring, unknown ones are hollow."""
    given = np.zeros(graph.n_nodes, bool) if given is None else given
    unknown = classes == UNKNOWN
    colours = _class_colours(len(class_names))
    _draw_lines(axes, _segments(axes, graph, coordinates, bends), _FAINT, 0.4 * _pen(graph))

    area = _node_area(graph)
    for nodes, fill, ring, scale in (
        (unknown, "white", GREY, 0.7),
        (~unknown & ~given, colours[classes[~unknown & ~given]], "none", 1),
        (given, colours[classes[given]], BLACK, 1.3),
    ):
        axes.scatter(
            coordinates[nodes, 0],
            coordinates[nodes, 1],
            s=scale * area,
            facecolors=fill,
            edgecolors=ring,
            linewidths=np.sqrt(area) / 7,
            zorder=3,
            rasterized=graph.n_nodes > _MOST_VECTOR_SHAPES,
        )
    keys = [(name, colour, "none") for name, colour in zip(class_names, colours, strict=True)]
    if given.any():
        keys.append(("given", "white", BLACK))
    if unknown.any():
        keys.append(("unknown", "white", _FAINT))
    return [
        Line2D([], [], linestyle="", marker="o", mfc=fill, mec=ring, label=name)
        for name, fill, ring in keys
    ]


def name_nodes(axes: Axes, coordinates: Floats, names: Sequence[str]) -> None:
    """Write each node's name beside it."""
    for name, point in zip(names, coordinates, strict=True):
        axes.annotate(
            name, point, (4, 4), textcoords="offset points", size=7, path_effects=_HALO, zorder=5
        )


def _number(axes: Axes, points: Iterable[Floats]) -> None:
    badge = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": RED}
    for rank, point in enumerate(points, start=1):
        axes.annotate(str(rank), tuple(point), ha="center", va="center", size=7, bbox=badge)


def _node_area(graph: Graph) -> float:
    return float(np.clip(8000 / graph.n_nodes, 1, 90))


def _pen(graph: Graph) -> float:
    """The width of an ordinary line in points: the more edges, the finer."""
    return float(np.clip(6 / max(graph.n_edges, 1) ** 0.25, 0.2, 1.8))


def _segments(axes: Axes, graph: Graph, coordinates: Floats, bends: Sequence[Floats]) -> Any:
    """Frame the map, and return an array with each edge's points, from its tail to its head.

    Edges that join the same two nodes lie side by side.
    """
    placed = coordinates[~np.isnan(coordinates).any(axis=1)]
    axes.update_datalim(np.vstack([placed, *bends]))
    axes.autoscale_view()
    axes.set_aspect("equal")
    axes.set_axis_off()

    pair = pair_keys(graph.tail, graph.head, graph.n_nodes)
    low, high = np.divmod(pair, graph.n_nodes)
    order = np.lexsort([graph.tail, pair])
    _, starts, counts = np.unique(pair[order], return_index=True, return_counts=True)
    lane = np.empty(graph.n_edges)
    lane[order] = np.arange(graph.n_edges) - np.repeat(starts + (counts - 1) / 2, counts)
    along = coordinates[high] - coordinates[low]
    rightward = along[:, ::-1] * [1, -1] / np.maximum(np.hypot(*along.T), 1e-300)[:, None]
    lane_width = 0.009 * _pen(graph) * np.ptp(placed, axis=0).max()
    ends = np.stack([coordinates[graph.tail], coordinates[graph.head]], axis=1)
    shifts = (lane_width * lane[:, None] * rightward)[:, None]
    if not bends:
        return ends + shifts
    paths = (
        np.vstack([tail, inner, head]) + shift
        for (tail, head), inner, shift in zip(ends, bends, shifts, strict=True)
    )
    return np.fromiter(paths, object, graph.n_edges)


def _halfway(path: Floats) -> tuple[Floats, Floats]:
    """The point in the middle of a path, and the step on which it lies."""
    steps = np.diff(path, axis=0)
    reached = np.append(0, np.cumsum(np.hypot(*steps.T)))
    middle = np.array([np.interp(reached[-1] / 2, reached, axis) for axis in path.T])
    return middle, steps[np.argmax(reached[1:] >= reached[-1] / 2)]


def _draw_lines(
    axes: Axes, segments: Floats, colour: str, widths: float | Floats, **style: Any
) -> None:
    lines = LineCollection(
        list(segments[:: len(segments) // (MOST_LINES + 1) + 1]),
        colors=colour,
        linewidths=widths,
        rasterized=len(segments) > _MOST_VECTOR_SHAPES,
        **style,
    )
    axes.add_collection(lines)


def _draw_arrows(axes: Axes, segments: Floats, signs: Floats) -> None:
    head = {"arrowstyle": "-|>", "mutation_scale": 11, "facecolor": BLACK, "edgecolor": "white"}
    for path, sign in zip(segments, signs, strict=True):
        middle, step = _halfway(path)
        axes.annotate(
            "",
            middle + 0.06 * sign * step,
            middle + 0.05 * sign * step,
            arrowprops={**head, "linewidth": 0.3, "shrinkA": 0, "shrinkB": 0},
        )


def _class_colours(n_classes: int) -> Floats:
    if n_classes < len(PALETTE):  # Its last colour is the black of the rings.
        return to_rgba_array(PALETTE[:n_classes])
    return colormaps["turbo"](np.linspace(0.05, 0.95, n_classes))
