"""One look for every figure."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from graphfill.plots.fonts import families
from graphfill.support.files import replacing
from graphfill.support.sharing import restoring_warning_filters

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW, GREY, BLACK = "#CC79A7", "#56B4E9", "#F0E442", "#8C8C8C", "#1A1A1A"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, YELLOW, BLACK)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*", "<", ">", "h", "p")

# In pictures of results, each of these means one thing. What was measured is white in a black ring.
FLOW_RAMP = ("#A3D5DC", "#4BB0D0", "#2478BE", "#26389A", "#0B1140")
UNCERTAINTY_RAMP = ("#CDBBE3", "#AB86CE", "#8047AE", "#42106B")
LOADING_RAMP = ("#E6CA69", "#D69F22", "#9C6410", "#4A2A05")
AMISS, CHOSEN, FAINT = "#E3141C", "#00875F", "#CFCFCF"
# Paul Tol's muted scheme, which is as safe as the palette above and has none of its colours.
CLASS_COLOURS = (
    *("#CC6677", "#332288", "#DDCC77", "#117733", "#88CCEE"),
    *("#882255", "#44AA99", "#999933", "#AA4499"),
)

_STYLE: dict[Any, Any] = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "grid.color": "#E8E8E8",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.dpi": 150,
    "text.parse_math": False,  # Ids and names are the user's text, even `$x^2$`.
}
_LONGEST_NAME = 24
# Matplotlib's settings are global, so threads take turns to draw.
_DRAWING = RLock()


def shortened(names: Iterable[str]) -> list[str]:
    return [n if len(n) <= _LONGEST_NAME else n[: _LONGEST_NAME - 1] + "…" for n in names]


@contextmanager
def house_style() -> Iterator[None]:
    """Draw inside this block, or decorate a drawing function with `@house_style()`."""
    with _DRAWING, restoring_warning_filters, mpl.rc_context(_STYLE | {"font.family": families()}):
        # It would warn of every letter. A result's summary names them once instead.
        warnings.filterwarnings("ignore", r"Glyph \d+ .* missing from font|Matplotlib .* natively")
        yield


@house_style()
def save_figure(figure: Figure, path: Path) -> None:
    """Write `figure` in the format that the suffix of `path` names."""
    with replacing(path) as partial:
        figure.savefig(partial)
