"""A table of nodes as a layer of points, perhaps in another coordinate system than the lines."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from graphfill.io.geo.columns import Positions
from graphfill.io.geo.overlay import overlay
from graphfill.io.geo.systems import transformed
from graphfill.io.network import Network, overlaid
from graphfill.io.options import ReadOptions
from graphfill.io.tables import names
from graphfill.io.tables.table import Table
from graphfill.support.arrays import Ints


def with_nodes_at(network: Network, node: Ints, placed: Positions) -> Network:
    """Move the nodes. The map stays in the system of the network's own file, if it has one."""
    points, crs = transformed(placed.points, placed.crs, network.crs), network.crs or placed.crs
    if network.coordinates is None:
        points, crs = placed.points, placed.crs or network.crs
        if network.geometry is not None and network.crs is not None:
            points, crs = transformed(points, crs, network.crs), network.crs
    coordinates = overlaid(network.coordinates, network.graph.n_nodes, node, points)
    if network.geometry is not None and network.coordinates is not None:
        # Where a system is not stated, nodes may lie in another than the lines, which outrank them.
        known = ~np.isnan((coordinates + network.coordinates).sum(axis=1))
        shift = np.abs(coordinates - network.coordinates)[node[known[node]]]
        if shift.size and np.median(shift) > np.ptp(network.coordinates[known], axis=0).max():
            return network
    return replace(network, coordinates=coordinates, crs=crs)


def nodes_at(network: Network, table: Table, placed: Positions, options: ReadOptions) -> Table:
    """Name the node that each point marks, on a map whose nodes have no ids of their own."""
    assert network.coordinates is not None
    over = overlay(network, table, placed, options)
    junctions = KDTree(network.coordinates @ over.ground.matrix)
    distance, node = junctions.query(np.nan_to_num(over.points, nan=1e150))
    near = distance <= over.reach
    notes = (*table.notes, *over.notes)
    if not near.all():
        notes += (
            f"{table.name}: ignored what lies over {over.ground.spell(over.reach)} from any "
            f"junction or dead end: {table.describe(np.flatnonzero(~near))}.",
        )
    ids = [column for column in table.columns if names.plain(column) == "node"]
    frame = table.frame.drop(columns=[*placed.columns, *ids]).assign(node=node)
    if not near.any():
        raise table.error(0, "no junction or dead end lies near it, or near any other point.")
    return replace(table, frame=frame[near], notes=notes)
