"""Draw a compatibility matrix."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from graphfill.support.arrays import Floats

_MOST_CLASSES_WITH_VALUES = 10
_MOST_CLASSES_WITH_NAMES = 50


def draw_compatibility(
    axes: Axes, compatibility: Floats, class_names: Sequence[str], *, largest: float | None = None
) -> AxesImage:
    """A heat map with a row and a column per class. Returns the image, for a colour bar.

    Panels that share `largest`, the value that gets the darkest colour, share their scale.
    """
    largest = largest or float(np.nan_to_num(compatibility).max()) or 1.0
    image = axes.imshow(compatibility, cmap="Greys", vmin=0, vmax=largest)
    few = len(class_names) <= _MOST_CLASSES_WITH_VALUES
    names = class_names if len(class_names) <= _MOST_CLASSES_WITH_NAMES else []
    size = 8 if few else 5
    axes.set_yticks(range(len(names)), names, size=size)
    if not few:
        axes.set_xticks(range(len(names)), names, size=size, rotation=90)
    elif max(map(len, names)) > 3:
        axes.set_xticks(
            range(len(names)), names, size=size, rotation=45, ha="right", rotation_mode="anchor"
        )
    else:
        axes.set_xticks(range(len(names)), names, size=size)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if few:
        for (row, column), value in np.ndenumerate(compatibility):
            ink = "white" if value > 0.6 * largest else "black"
            text = "?" if np.isnan(value) else f"{value:.2f}"
            axes.text(column, row, text, ha="center", va="center", color=ink, size=7)
    return image
