"""Networks and tables from the lines and points of a map."""

from dataclasses import replace

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from shapely import GeometryType

from graphfill.errors import InputError
from graphfill.io.edge_lists import assemble
from graphfill.io.files import File
from graphfill.io.formats.layers import read_layer
from graphfill.io.network import Network
from graphfill.io.numbering import number_nodes
from graphfill.io.options import ReadOptions
from graphfill.io.tables import names
from graphfill.io.tables.table import Table
from graphfill.support.arrays import Floats, Ints
from graphfill.support.wording import counted

# Line ends closer than this share of the map's extent are one node: 1 cm on a map of 100 km.
_SNAP = 1e-7
_LINES = (GeometryType.LINESTRING, GeometryType.MULTILINESTRING)


def read_lines(file: File, options: ReadOptions) -> Network:
    """Each line is an edge, between the nodes that its properties name or else its end points."""
    layer = read_layer(file, options, "LineString")
    is_line = np.isin(shapely.get_type_id(layer.geometries), _LINES)
    if not is_line.any():
        raise InputError(f"{file.name} has no lines, and so no edges.")
    table = layer.table.rows(is_line)
    lines = _vertices(table, layer.geometries[is_line])
    ends = np.array([(line[0], line[-1]) for line in lines]).reshape(-1, 2)

    if (network := _between_named_nodes(table, options, ends)) is None:
        node = _snap(ends)
        network = assemble(table, options, node[::2], node[1::2], pd.RangeIndex(node.max() + 1))
        network = network.noting(f"{file.name} names no end nodes: lines meet where their ends do.")
    if network.graph.n_edges != len(lines):
        raise InputError(
            f"{file.name} repeats its lines over time. Give readings in their own file."
        )
    if not is_line.all():
        network = network.noting(
            f"{file.name}: ignored {counted(np.count_nonzero(~is_line), 'feature')} with no line."
        )
    coordinates = np.empty((network.graph.n_nodes, 2))
    coordinates[np.column_stack([network.graph.tail, network.graph.head]).ravel()] = ends
    drawn = layer.geometries[is_line]
    return replace(network, coordinates=coordinates, geometry=drawn, crs=layer.crs)


def read_features(file: File, options: ReadOptions, ids: pd.Index | None = None) -> Table:
    """The features' properties, with columns x and y for points."""
    layer = read_layer(file, options, "Point")
    is_point = shapely.get_type_id(layer.geometries) == GeometryType.POINT
    if not is_point.any():
        return layer.table
    table = layer.table.rows(is_point)
    x, y = shapely.get_coordinates(layer.geometries[is_point]).T
    stale = [column for column in table.columns if names.plain(column) in ("x", "y")]
    return replace(table, frame=table.frame.drop(columns=stale).assign(x=x, y=y))


def _vertices(table: Table, lines: NDArray[np.object_]) -> list[Floats]:
    """Each line's points in order. Each of its parts must start where the one before it ends."""
    parts, line = shapely.get_parts(lines, return_index=True)
    drawn = ~shapely.is_empty(parts)
    parts, line = parts[drawn], line[drawn]
    starts, ends = (shapely.get_coordinates(shapely.get_point(parts, end)) for end in (0, -1))
    breaks = (np.diff(line) == 0) & ~np.isclose(ends[:-1], starts[1:], rtol=1e-9).all(axis=1)
    if breaks.any():
        raise table.error(
            line[breaks.argmax()], "its parts do not join up. Split it into single lines."
        )
    lengths = shapely.get_num_coordinates(lines)
    return np.split(shapely.get_coordinates(lines), np.cumsum(lengths)[:-1])


def _between_named_nodes(table: Table, options: ReadOptions, ends: Floats) -> Network | None:
    source, target = table.find_ends(options)
    if source is None or target is None:
        return None
    named = table.filled(source, "source node"), table.filled(target, "target node")
    tail, head, node_ids = number_nodes(*named)
    if options.source_column is None and not _fits_the_map(tail, head, ends):
        return None
    return assemble(table, options, tail, head, node_ids, ends=(source, target))


def _fits_the_map(tail: Ints, head: Ints, ends: Floats) -> bool:
    """Whether most lines that share a name meet. From and to may be cross streets, or years."""
    node = np.column_stack([tail, head]).ravel()
    order = np.argsort(node, kind="stable")
    shared = np.diff(node[order]) == 0
    one, other = (ends.reshape(-1, 2, 2)[slots[shared] // 2] for slots in (order[:-1], order[1:]))
    # Either end may meet either, since lines are often drawn against their direction.
    gap = np.linalg.norm(one[:, :, None] - other[:, None], axis=-1).min(axis=(1, 2))
    length = np.maximum(*(np.linalg.norm(line[:, 0] - line[:, 1], axis=1) for line in (one, other)))
    return bool(np.sum(gap > length / 2) <= gap.size / 4)


def _snap(points: Floats) -> Ints:
    """Number the distinct points by first appearance."""
    distinct, which = np.unique(points, axis=0, return_inverse=True)
    radius = _SNAP * np.ptp(points, axis=0).max()
    # Each point is tied to its few nearest, which keeps a dense cluster from taking n² pairs.
    near = KDTree(distinct).query(distinct, k=8, distance_upper_bound=radius)[1]
    point, rank = np.nonzero(near < len(distinct))
    close = sparse.coo_array(
        (np.ones(point.size), (point, near[point, rank])), (len(distinct),) * 2
    )
    return pd.factorize(connected_components(close, directed=False)[1][which.ravel()])[0]
