"""One colour, marker and dash for each method, the same in every figure."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb

from graphfill.plots.style import BLACK, BLUE, GREEN, GREY, MARKERS, ORANGE, PURPLE, RED, SKY

_BROWN, _INDIGO, _OLIVE, _WINE = "#8C5A2B", "#332288", "#999933", "#882255"
_DASHES = ("solid", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5)), "none")
# Colour, marker and dash. Methods that meet in a figure differ in more than colour.
_LOOKS = {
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
    "Holdout": (PURPLE, "D", 3),
    "Homophily": (_BROWN, "P", 1),
    "Heuristic": (_BROWN, "X", 1),
    "Harmonic": (GREY, "<", 2),
    "Poisson": (_OLIVE, ">", 1),
    "GlobalMinimum": (_WINE, "p", 1),
    "LinBP": (_INDIGO, "h", 1),
    "SpectralRadius": (GREY, "x", 2),
    "Bound": (BLACK, "+", 2),
    "TruePower": (BLACK, "+", 2),
    "AllPaths": (ORANGE, "v", 1),
    "NonBacktracking": (BLUE, "o", 0),
    "ExplicitPower": (ORANGE, "v", 1),
    "Factorized": (BLUE, "o", 0),
    "Best": (BLUE, "o", 4),
    "Lowest near-best": (SKY, "^", 1),
    "Highest near-best": (SKY, "v", 2),
}
_SPARE_COLOURS = (_INDIGO, _WINE, "#117733", "#44AA99", "#AA4499", "#661100")
_SPARE_MARKERS = ("p", "h", "d", "P", "X", "H", "8")


def series_looks(names: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Line properties for series such as "DCEr, r=5". A method's variants are shades of it."""
    looks = {}
    for name in names:
        method = _method_of(name)
        colour, marker, dash = _LOOKS.get(method) or _spare_look(method)
        variants = [other for other in names if _method_of(other) == method]
        rank = variants.index(name)
        if rank:
            first = MARKERS.index(marker) if marker in MARKERS else 0
            marker = MARKERS[(first + rank) % len(MARKERS)]
        shade = 1 - 0.75 * rank / len(variants)
        looks[name] = {
            "color": tuple(shade * np.array(to_rgb(colour))),
            "marker": marker,
            "linestyle": _DASHES[(dash + rank) % 4 if rank else dash],
        }
    return looks


def _method_of(name: str) -> str:
    return name.partition(", ")[0]


def _spare_look(method: str) -> tuple[str, str, int]:
    """A user's own method gets a look that depends on its name alone."""
    code = zlib.crc32(method.encode())
    return _SPARE_COLOURS[code % len(_SPARE_COLOURS)], _SPARE_MARKERS[code % len(_SPARE_MARKERS)], 0
