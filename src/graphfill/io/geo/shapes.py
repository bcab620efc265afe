"""Where the edges and nodes of a network lie, as Shapely's lines and points."""

from dataclasses import dataclass

import numpy as np
import shapely

from graphfill.io.network import Network
from graphfill.support.arrays import Geometries, Ints


@dataclass(frozen=True, eq=False)
class Shapes:
    """A point or a line for each row of a table."""

    geometries: Geometries
    crs: str | None

    @property
    def kind(self) -> str:
        """The type of a layer that can hold them all, as GDAL spells it."""
        drawn = self.geometries[~shapely.is_missing(self.geometries)]
        if not drawn.size:
            return "Unknown"
        widest = drawn[shapely.get_type_id(drawn).argmax()].geom_type
        return f"{widest} Z" if shapely.has_z(drawn).any() else widest


def edge_lines(network: Network) -> Geometries:
    """Each edge as the input draws it, or else straight from its source to its target."""
    graph = network.graph
    lines = np.full(graph.n_edges, None) if network.geometry is None else network.geometry.copy()
    if network.coordinates is not None:
        ends = network.coordinates[np.column_stack([graph.tail, graph.head])]
        if network.turned is not None:
            ends[network.turned] = ends[network.turned, ::-1]
        straight = shapely.is_missing(lines) & np.isfinite(ends).all(axis=(1, 2))
        lines[straight] = shapely.linestrings(ends[straight])
    return lines


def edge_shapes(network: Network, edges: Ints) -> Shapes | None:
    if network.geometry is None and network.coordinates is None:
        return None
    return Shapes(edge_lines(network)[edges], network.crs)


def node_shapes(network: Network, nodes: Ints) -> Shapes | None:
    if network.coordinates is None:
        return None
    places = network.coordinates[nodes]
    placed = np.isfinite(places).all(axis=1)
    return Shapes(np.where(placed, shapely.points(places), np.array(None)), network.crs)
