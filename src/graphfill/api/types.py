"""What the public functions accept, by name.

A type only says which kinds of object are read. What they must hold is checked when they are.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any, NewType, Protocol, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from scipy.sparse import sparray, spmatrix

if TYPE_CHECKING:
    from geopandas import GeoDataFrame as GeoDataFrame
    from networkx import Graph

    NetworkxGraph: TypeAlias = Graph[Any]
else:
    # networkx is slow to import and geopandas is optional, so at run time these are mere names.
    GeoDataFrame = NewType("GeoDataFrame", pd.DataFrame)
    NetworkxGraph = NewType("NetworkxGraph", object)

GivenGraph = TypeVar("GivenGraph", bound=NetworkxGraph)
"""A networkx graph of any kind, which is changed in place and returned."""


class Array(Protocol):
    """A NumPy array, or anything that converts to one, such as a PyTorch tensor."""

    def __array__(self) -> Any: ...


class GeometricData(Protocol):
    """The `Data` of PyTorch Geometric, or any other object with an `edge_index`."""

    @property
    def edge_index(self) -> object: ...


FilePath: TypeAlias = str | PathLike[str]
"""The name of a file."""

Table: TypeAlias = FilePath | pd.DataFrame
"""A table in a file or in memory. A GeoDataFrame is one too."""

Matrix: TypeAlias = Array | sparray | spmatrix
"""A dense array, or a sparse one of SciPy."""

Edges: TypeAlias = Table | NetworkxGraph | Matrix | GeometricData | Iterable[object]
"""A network: a file, a table with a row per edge, a networkx graph, an adjacency matrix, or pairs
of nodes in an array or a list. A dict with the keys of `GeometricData` is read like one."""

Values: TypeAlias = Table | pd.Series | Mapping[Any, object] | Array | list[Any]
"""What is known of some nodes or edges: a table, a Series or a dict by id, a list of rows,
or an array or a list with an entry for each."""

Features: TypeAlias = Values | Matrix
"""Numbers that describe the nodes: a matrix with a row per node number, or a table by id."""

Selection: TypeAlias = Table | Array | Iterable[object] | int | np.integer[Any]
"""Some nodes or edges: their ids, a single id, or a table that lists them. An edge may also be
named by the pair of its end nodes."""

Shares: TypeAlias = Mapping[Any, float] | pd.Series
"""The share that each class has among all nodes."""

NodeId: TypeAlias = Hashable
"""A node, as the input names it."""

Method: TypeAlias = str | Callable[..., object]
"""The name of a built-in method, in any letter case, or a function of your own."""

Seed: TypeAlias = int | np.random.Generator
"""The source of random numbers. The same whole number gives the same answer."""

Option: TypeAlias = object
"""The value of a further keyword. It is either a field of `ReadOptions`, or a parameter of the
method. Which ones exist depends on the method, so names and values are checked by the call."""
