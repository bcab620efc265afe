"""One look for every figure."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from graphfill.support.files import replacing
from graphfill.support.sharing import restoring_warning_filters

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW, GREY, BLACK = "#CC79A7", "#56B4E9", "#F0E442", "#8C8C8C", "#1A1A1A"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, YELLOW, BLACK)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*", "<", ">", "h", "p")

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
    with _DRAWING, restoring_warning_filters, mpl.rc_context(_STYLE):
        yield


@house_style()
def save_figure(figure: Figure, path: Path) -> None:
    """Write `figure` in the format that the suffix of `path` names."""
    with replacing(path) as partial:
        figure.savefig(partial)
