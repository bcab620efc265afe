"""What a map shows, in terms that the printed and the interactive map share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from graphfill.plots.geometry import Geometry
from graphfill.support.arrays import Floats, Ints, Mask

HIDDEN = -1
GAP = 0.25  # Between the two directions of a road, in points.
Marker = Literal["line", "dashes", "circle", "x", "square", "triangle", "diamond", "hex", "star"]
_N_BANDS = 6
_ROUND_NUMBERS = np.array([1, 1.5, 2, 3, 5, 7, 10])
_WIDEST_RANGE = 300  # Flows that are smaller still are as good as none.
_NARROWEST_RANGE = 5  # Or flows that are nearly equal would look far apart.


class Look(NamedTuple):
    """An entry of the legend, which lists a band of a scale even if nothing falls into it.

    `size` is a line's width or a marker's diameter, in points.
    """

    label: str
    colour: str
    size: float
    marker: Marker = "line"
    ring: str | None = None
    is_band: bool = False


@dataclass(frozen=True, eq=False)
class Layer:
    """Lines along the edges, or markers on the edges' middles or on the nodes.

    Attributes:
        looks: Later ones are drawn on top.
        look: The number of each edge's or node's look, or `HIDDEN`. It has a row for each period,
            or one for all.
        title: Its heading in the legend.
    """

    on: Literal["lines", "edges", "nodes"]
    looks: Sequence[Look]
    look: Ints
    title: str = ""

    def during(self, period: int) -> Ints:
        return self.look[period % len(self.look)]


class Fact(NamedTuple):
    """A line of what the pointer shows for each edge or node. NaN and empty words are left out.

    `values` are text, or numbers with a row per period or one for all. With `words`, the numbers
    choose among those. With `upper` they are a range.
    """

    label: str
    values: pd.Index | Floats | Ints
    unit: str = ""
    upper: Floats | None = None
    words: Sequence[str] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    """All that a map of one result shows.

    Attributes:
        views: The ways to draw the network, by name. One is shown at a time.
        marks: What lies on top in every view.
        subject: What `facts` and `ranked` are about.
        ranked: The chosen edges or nodes, best first.
        node_names: Written beside the nodes of a small network.
        periods: The name of each that is shown.
        direction: 1 where an edge's flow runs to its head, −1 to its tail, and 0 for no arrow. It
            has a row per period.
    """

    title: str
    geometry: Geometry
    views: Mapping[str, Layer]
    marks: Sequence[Layer]
    subject: Literal["edges", "nodes"]
    facts: Sequence[Fact]
    ranked: Sequence[int] = ()
    node_names: Sequence[str] = ()
    periods: Sequence[str] = ()
    direction: Ints | None = None


def picking(on: Literal["lines", "edges", "nodes"], *choices: tuple[Look, Mask]) -> Layer:
    """A layer that gives each item the last of these looks whose mask holds it."""
    looks, masks = zip(*choices, strict=True)
    look = np.full(np.broadcast_shapes((1, 1), *map(np.shape, masks)), HIDDEN, np.int8)
    for number, mask in enumerate(masks):
        look[np.broadcast_to(mask, look.shape)] = number
    return Layer(on, looks, look)


def under(layer: Layer, look: Look, edges: Mask) -> Layer:
    """Give these edges another look, beneath the others."""
    return replace(layer, looks=[look, *layer.looks], look=np.where(edges, 0, layer.look + 1))


def legend_of(layers: Iterable[Layer]) -> list[Look]:
    """The looks that are named and in use, large enough to see. The widest line is first."""
    keys: dict[str, Look] = {}
    for layer in layers:
        counts = np.bincount(layer.look.ravel() - HIDDEN, minlength=len(layer.looks) + 1)[1:]
        used = [look for look, n in zip(layer.looks, counts, strict=True) if n or look.is_band]
        least = 0.8 if layer.on == "lines" else 6
        for look in used[::-1] if layer.on == "lines" else used:
            keys[look.label + look.colour] = look._replace(size=max(look.size, least))
    return [key for key in keys.values() if key.label]


def round_breaks(sizes: Floats) -> Floats:
    """Round numbers in about equal ratios, which part all but the extremes of `sizes` in bands."""
    if not (sizes := sizes[(sizes > 0) & np.isfinite(sizes)]).size:
        return np.array([1.0])
    low, high = np.quantile(sizes, [0.15, 0.97])
    low = np.clip(low, high / _WIDEST_RANGE, high / _NARROWEST_RANGE)
    exact = np.geomspace(low, high, _N_BANDS - 1)
    decade = 10 ** np.floor(np.log10(exact))
    nearest = np.abs(np.log(np.outer(decade / exact, _ROUND_NUMBERS))).argmin(axis=1)
    # Through text, so that a flow of 0.3 is not below the break 3 × 0.1.
    return np.unique([float(f"{number:.2g}") for number in decade * _ROUND_NUMBERS[nearest]])


def band_names(breaks: Floats, unit: str = "") -> list[str]:
    """A band holds its lower break."""
    ends = [f"{end:,.0f}" if 1e3 <= end < 1e12 else f"{end:g}" for end in breaks]
    between = [f"{low} to {high}{unit}" for low, high in pairwise(ends)]
    return [f"below {ends[0]}{unit}", *between, f"{ends[-1]}{unit} or more"]
