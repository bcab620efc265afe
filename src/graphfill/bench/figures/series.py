"""One colour, marker and dash for each method, the same in every figure."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import to_rgb

from graphfill.bench.config.figures import Look
from graphfill.plots.style import BLACK, BLUE, GREEN, GREY, MARKERS, ORANGE, PURPLE, RED, SKY

# From Paul Tol's schemes, which like the house palette are made for colour-blind readers.
_INDIGO, _OLIVE, _WINE, _TEAL = "#332288", "#999933", "#882255", "#44AA99"
_PINE, _ROSE, _VIOLET, _BROWN = "#117733", "#CC6677", "#AA4499", "#8C5A2B"
_DASHES = ("solid", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5)), "none")
# Colour, marker and dash. Methods that meet in a figure differ in more than colour.
BUILT_IN_LOOKS = {
    "ZeroFill": (GREY, "x", 2),
    "LineGraph": (ORANGE, "v", 3),
    "FlowSSL": (BLUE, "o", 0),
    "Random": (GREY, "x", 2),
    "RRQR": (GREEN, "s", 1),
    "RB": (PURPLE, "^", 3),
    "Auto": (RED, "*", 0),
    "Interpolation": (SKY, "^", 1),
    "Time-of-day mean": (GREY, "s", 2),
    "Adaptive": (BLACK, "D", 0),
    "GS": (BLACK, "+", 2),
    "LCE": (ORANGE, "v", 3),
    "MCE": (GREEN, "s", 1),
    "DCE": (SKY, "^", 1),
    "DCEr": (BLUE, "o", 0),
    "DCE, λ=1": ("#661100", "v", 2),
    "DCEr, λ=1": (_ROSE, "s", 3),
    "DCEr, r=20": (_TEAL, "h", 3),
    "Holdout": (PURPLE, "D", 3),
    "Holdout, walks reused": (_ROSE, "d", 2),
    "Homophily": (_BROWN, "P", 1),
    "Heuristic": (_BROWN, "X", 1),
    "Harmonic": (GREY, "<", 2),
    "Poisson": (_OLIVE, ">", 1),
    "Spectral": (_TEAL, "o", 3),
    "GlobalMinimum": (_WINE, "p", 1),
    "LinBP": (_INDIGO, "h", 1),
    "SpectralRadius": (GREY, "x", 2),
    "Bound": (BLACK, "+", 2),
    "TruePower": (BLACK, "+", 2),
    "AllPaths": (ORANGE, "v", 1),
    "NonBacktracking": (BLUE, "o", 0),
    "ExplicitPower": (ORANGE, "v", 1),
    "Factorized": (BLUE, "o", 0),
    "DCE, best λ": (BLUE, "o", 0),
    "Best": (BLUE, "o", 4),
    "Lowest near-best": (SKY, "^", 1),
    "Highest near-best": (SKY, "v", 2),
}
_MARKER_DETAILS: dict[str, dict[str, Any]] = {
    "Auto": {"markersize": 7},
    "Spectral": {"markersize": 10, "fillstyle": "none"},  # A ring, since it may lie under Auto.
}
# The lengths share no factor, so no two of the first 140 methods look alike.
_SPARE_COLOURS = (_INDIGO, _WINE, _PINE, _VIOLET, "#DDAA33", _TEAL, _ROSE)
_SPARE_MARKERS = ("p", "X", "h", "P", "d")
_SPARE_DASHES = 4
_LIGHTEST, _DARKEST = 0.4, -0.35  # Any darker passes for the black of GS and Adaptive.


class Wardrobe(NamedTuple):
    """What a figure needs to know of the others.

    Attributes:
        places: For each method without a built-in look, its place among all such in the config.
        looks: What the config asks for.
    """

    places: Mapping[str, int] = {}
    looks: Mapping[str, Look] = {}


_WARDROBE: ContextVar[Wardrobe] = ContextVar("wardrobe")


@contextmanager
def wearing(wardrobe: Wardrobe) -> Iterator[None]:
    """Dress the methods drawn in this block. A drawing function takes only a table and a figure."""
    token = _WARDROBE.set(wardrobe)
    try:
        yield
    finally:
        _WARDROBE.reset(token)


def spare_places(methods: Iterable[str]) -> dict[str, int]:
    others = dict.fromkeys(name for name in methods if name not in BUILT_IN_LOOKS)
    return {name: place for place, name in enumerate(others)}


def series_looks(methods: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """Line properties for each series, such as "DCEr, r=5", given its method.

    A method's variants run from a light shade of its colour to a dark one, and differ in marker.
    """
    wardrobe = _WARDROBE.get(Wardrobe())
    unplaced = spare_places(name for name in methods.values() if name not in wardrobe.places)
    first_free = max(wardrobe.places.values(), default=-1) + 1
    places = {name: first_free + place for name, place in unplaced.items()} | dict(wardrobe.places)
    looks = {}
    for name, method in methods.items():
        colour, marker, dash = BUILT_IN_LOOKS.get(method) or _spare_look(places[method])
        look: dict[str, Any] = {"color": colour, "marker": marker, "linestyle": _DASHES[dash]}
        look |= {"label": method, "markersize": 4} | _MARKER_DETAILS.get(method, {})
        look |= _asked_for(wardrobe.looks.get(method))
        look["label"] += name.removeprefix(method)
        variants = [other for other in methods if methods[other] == method]
        if len(variants) > 1:
            rank = variants.index(name)
            look["color"] = _shaded(look["color"], rank / (len(variants) - 1))
            look["marker"] = MARKERS[rank % len(MARKERS)]
            look["linestyle"] = _DASHES[(dash + rank) % _SPARE_DASHES]
        looks[name] = look | _asked_for(wardrobe.looks.get(name) if name != method else None)
    return looks


def _spare_look(place: int) -> tuple[str, str, int]:
    colour = _SPARE_COLOURS[place % len(_SPARE_COLOURS)]
    return colour, _SPARE_MARKERS[place % len(_SPARE_MARKERS)], place % _SPARE_DASHES


def _asked_for(look: Look | None) -> dict[str, Any]:
    keys = {"label": "label", "colour": "color", "marker": "marker", "line": "linestyle"}
    return {keys[key]: value for key, value in look or () if value is not None}


def _shaded(colour: str, depth: float) -> tuple[float, ...]:
    """Mixed with white at depth 0, and with black at depth 1."""
    mix = _LIGHTEST + (_DARKEST - _LIGHTEST) * depth
    return tuple((1 - abs(mix)) * np.array(to_rgb(colour)) + max(mix, 0))
