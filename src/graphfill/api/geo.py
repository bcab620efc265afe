"""Hand results back as the kinds of object that maps come in: GeoDataFrames and networkx graphs."""

import sys
from dataclasses import replace
from typing import Any

import pandas as pd

from graphfill.errors import InputError
from graphfill.io.geo.columns import shape_column
from graphfill.io.geo.shapes import Shapes, edge_shapes
from graphfill.io.ids import spell, spelled
from graphfill.io.network import Network
from graphfill.support.arrays import Ints


def is_geoframe(source: Any) -> bool:
    # Whoever holds a GeoDataFrame has imported geopandas.
    return "geopandas" in sys.modules and isinstance(source, sys.modules["geopandas"].GeoDataFrame)


def as_geoframe(table: pd.DataFrame, shapes: Shapes, column: str | None = None) -> Any:
    from geopandas import GeoDataFrame

    column = column or shape_column(table) or "geometry"
    drawn = pd.DataFrame(table).assign(**{column: shapes.geometries})
    return GeoDataFrame(drawn, geometry=column, crs=shapes.crs)


def like_input(table: pd.DataFrame, source: Any, network: Network, edges: Ints) -> pd.DataFrame:
    """A table about these `edges` gets the index, shapes and system of a GeoDataFrame `source`."""
    if not is_geoframe(source) or (shapes := edge_shapes(network, edges)) is None:
        return table
    levels = [level for level in source.index.names if level not in source.columns]
    # GeoPandas can't write a table with an index level and a column of one name.
    own = [name for name in table.columns.difference(["source", "target"]) if name in levels]
    table = table.drop(columns=own).set_axis(source.index[network.rows[edges]])
    shapes = replace(shapes, crs=source.crs or shapes.crs)
    return as_geoframe(table, shapes, source.active_geometry_name)


def shapes_of(geoframe: Any) -> Shapes:
    return Shapes(geoframe.geometry.to_numpy(), geoframe.crs and geoframe.crs.srs)


def set_edge_attributes(graph: Any, table: pd.DataFrame, columns: list[str]) -> None:
    """Rows name edges by source, target and key. In a series, each value is a dict by period."""
    table = table.reset_index() if "key" in table.index.names else table
    keys = ["source", "target", "key"] if graph.is_multigraph() else ["source", "target"]
    if "key" in keys and "key" not in table:
        table = table.assign(key=0)
    edges = graph.edges(keys=True, data=True) if graph.is_multigraph() else graph.edges(data=True)
    # GraphML holds ids as text, which OSMnx turns back into numbers.
    by_name = {tuple(map(spell, name)): data for *name, data in edges}
    if not graph.is_directed():
        by_name = {(v, u, *key): data for (u, v, *key), data in by_name.items()} | by_name
    named = list(zip(*(spelled(table[key]) for key in keys), strict=True))
    if absent := next((name for name in named if name not in by_name), None):
        raise InputError(f"The graph has no edge {absent}. Give the one that the result is for.")
    for column in columns:
        values: dict[tuple[str, ...], Any] = dict(zip(named, table[column].tolist(), strict=True))
        if "period" in table and len(values) < len(table):
            values = {name: {} for name in values}
            for name, period, value in zip(named, table["period"], table[column], strict=True):
                values[name][period] = value
        for name, value in values.items():
            by_name[name][column] = value
