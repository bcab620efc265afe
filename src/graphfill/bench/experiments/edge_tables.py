"""A drawn network as a tidy table: one row per edge, with the values at both of its ends."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graphfill.graph import Graph
from graphfill.support.arrays import Floats

_ENDS = ("tail", "head")


def edge_table(graph: Graph, coordinates: Floats, **node_values: NDArray[Any]) -> pd.DataFrame:
    table = pd.DataFrame({"tail": graph.tail, "head": graph.head})
    for name, values in {"x": coordinates[:, 0], "y": coordinates[:, 1], **node_values}.items():
        for end in _ENDS:
            table[f"{end}_{name}"] = values[table[end]]
    return table


def network_of(table: pd.DataFrame) -> tuple[Graph, Floats]:
    """The graph and the coordinates that `edge_table` was given."""
    coordinates = np.column_stack([node_column(table, "x"), node_column(table, "y")])
    return Graph(len(coordinates), table["tail"].to_numpy(), table["head"].to_numpy()), coordinates


def node_column(table: pd.DataFrame, name: str) -> Floats:
    """One value per node; NaN for a node without edges."""
    values = np.full(table[list(_ENDS)].to_numpy().max() + 1, np.nan)
    for end in _ENDS:
        values[table[end]] = table[f"{end}_{name}"]
    return values
