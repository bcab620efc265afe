"""Columns of an edge table that were computed from the readings, such as volume over capacity.

Such a column predicts the readings perfectly, which says nothing of how good it is elsewhere.
"""

import numpy as np
import pandas as pd

from graphfill.io.network import Network
from graphfill.io.options import how_to_set
from graphfill.io.tables import names
from graphfill.support.arrays import Floats
from graphfill.support.wording import listed

# No forecast comes as near to the readings as meters come to the truth.
_ROUNDING = 0.02
_ENOUGH_TO_TELL = 10
_SIZES = "capacity", "lanes", "length"


def without_derived_columns(network: Network) -> Network:
    """Leave out those that are a multiple of the readings, perhaps per lane or times the length."""
    attributes = network.problem.attributes
    numbers = {n: v for n, v in attributes.items() if v.dtype.kind == "f" and v.ndim == 1}
    if not numbers:
        return network
    readings = network.problem.averaged().readings
    with np.errstate(divide="ignore", invalid="ignore"):
        flow = np.log(np.abs(readings.value))
        logs = {name: np.log(np.abs(values[readings.edge])) for name, values in numbers.items()}
        sizes = {n: log for n, log in logs.items() if names.plain(n).startswith(_SIZES)}
        if network.problem.capacity is not None:
            sizes["capacity"] = np.log(network.problem.capacity[readings.edge])
        forms = [flow, *(flow + power * size for size in sizes.values() for power in (-1, 1))]
        derived = [
            name
            for name, log in logs.items()
            if name not in sizes and any(_follows(log, form, flow) for form in forms)
        ]
    if not derived:
        return network
    kept = {name: values for name, values in attributes.items() if name not in derived}
    return network.knowing(attributes=kept).noting(
        f"Left out what seems to be computed from the readings: {listed([*map(repr, derived)])}. "
        f"To learn from such a column, name it in {how_to_set('attributes')}."
    )


def _follows(column: Floats, form: Floats, flow: Floats) -> bool:
    """All are logarithms. Where the flows hardly vary, a column that follows them tells nothing."""
    known = np.isfinite(column) & np.isfinite(form)
    if pd.unique(column[known]).size < _ENOUGH_TO_TELL:
        return False
    return _spread(column[known] - form[known]) < min(_ROUNDING, _spread(flow[known]) / 10)


def _spread(values: Floats) -> float:
    return float(np.median(np.abs(values - np.median(values))))
