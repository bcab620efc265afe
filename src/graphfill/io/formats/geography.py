"""Networks and tables from the lines and points of a map."""

from dataclasses import replace

import numpy as np
import pandas as pd
import shapely

from graphfill.errors import InputError
from graphfill.io.edge_lists import assemble, from_edge_list
from graphfill.io.files import File
from graphfill.io.formats.layers import read_layer
from graphfill.io.geo.columns import Layer, layer_of
from graphfill.io.geo.cutting import network_of_lines
from graphfill.io.geo.shapes import line_ends
from graphfill.io.network import Network
from graphfill.io.numbering import number_nodes
from graphfill.io.options import ReadOptions
from graphfill.io.tables import names
from graphfill.io.tables.table import Table
from graphfill.support.arrays import Floats, Geometries, Ints

# Names for this many times as many nodes as the map has would leave most lines unconnected.
_TOO_MANY_NODES = 1.5


def read_lines(file: File, options: ReadOptions) -> Network:
    layer = read_layer(file, options, "LineString")
    if not (layer.dimensions == 1).any():
        raise InputError(f"{file.name} has no lines, and so no edges.")
    return _from_lines(layer, options)


def from_table(table: Table, options: ReadOptions) -> Network:
    """An edge list, which is a map if one of its columns holds lines."""
    layer = layer_of(table)
    if layer is None or not (layer.dimensions == 1).any():
        return from_edge_list(table, options)
    return _from_lines(layer, options)


def read_features(file: File, options: ReadOptions, ids: pd.Index | None = None) -> Table:
    """The features' properties, with columns x and y for points, or a column of lines."""
    layer = read_layer(file, options, "Point")
    if not (layer.dimensions == 0).any():
        lines = {"geometry": layer.only(1)} if (layer.dimensions == 1).any() else {}
        return replace(layer.table, frame=layer.table.frame.assign(**lines))
    x, y = layer.points.T
    stale = [column for column in layer.table.columns if names.plain(column) in ("x", "y")]
    frame = layer.table.frame.drop(columns=stale).assign(x=x, y=y)
    return replace(layer.table, frame=frame).rows(layer.dimensions <= 0)


def _from_lines(layer: Layer, options: ReadOptions) -> Network:
    """Lines run between the nodes that their columns name, or else join where they meet."""
    table, crs = layer.table, layer.crs(options.crs)
    is_line = layer.dimensions == 1
    lines = layer.only(1)
    source, target = table.find_ends(options)
    network, kept = None, is_line
    if source is not None and target is not None:
        # A row that is not drawn is an edge all the same, if it names its ends.
        named = is_line | (layer.dimensions < 0) & table.frame[source].notna().to_numpy()
        network = _between_named_nodes(table.rows(named), options, (source, target), lines[named])
        kept = is_line if network is None else named
    if network is None:
        network = network_of_lines(table.rows(kept), lines[kept], crs, options)
    if not kept.all():
        network = replace(network, first_rows=np.flatnonzero(kept)[network.rows]).noting(
            f"{table.name}: ignored what has no line: {table.describe(np.flatnonzero(~kept))}."
        )
    attributes = {n: v for n, v in network.problem.attributes.items() if n != layer.column}
    return replace(network.knowing(attributes=attributes), crs=crs)


def _between_named_nodes(
    table: Table, options: ReadOptions, columns: tuple[str, str], lines: Geometries
) -> Network | None:
    """None if the columns turn out to be no nodes: from and to may be cross streets, or years."""
    is_guess = options.source_column is None
    is_vague = is_guess and names.plain(columns[0]) in ("from", "start")
    if is_vague and table.frame[list(columns)].replace("", None).isna().any(axis=None):
        return None
    named = table.filled(columns[0], "source node"), table.filled(columns[1], "target node")
    tail, head, node_ids = number_nodes(*named)
    drawn = ~shapely.is_missing(lines)
    ends = line_ends(lines[drawn])
    if is_guess and not _fits_the_map(tail[drawn], head[drawn], ends, strictly=is_vague):
        return None
    network = assemble(table, options, tail, head, node_ids, ends=columns)
    coordinates = np.full((len(node_ids), 2), np.nan)
    coordinates[np.column_stack([tail, head])[drawn]] = ends
    return replace(network, coordinates=coordinates, geometry=lines[network.rows])


def _fits_the_map(tail: Ints, head: Ints, ends: Floats, *, strictly: bool) -> bool:
    """Whether most lines that share a name meet and, `strictly`, most that meet share a name."""
    node = np.column_stack([tail, head]).ravel()
    if strictly and np.unique(node).size > _TOO_MANY_NODES * np.unique(ends @ [1, 1j]).size:
        return False
    order = np.argsort(node, kind="stable")
    shared = np.diff(node[order]) == 0
    one, other = (ends[slots[shared] // 2] for slots in (order[:-1], order[1:]))
    # Either end may meet either, since lines are often drawn against their direction.
    gap = np.linalg.norm(one[:, :, None] - other[:, None], axis=-1).min(axis=(1, 2))
    length = np.maximum(*(np.linalg.norm(line[:, 0] - line[:, 1], axis=1) for line in (one, other)))
    return bool(np.sum(gap > length / 2) <= gap.size / 4)
