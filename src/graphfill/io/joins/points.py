"""Tell whether a table's rows are counts at places, or name their edges."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import shapely

from graphfill.errors import InputError
from graphfill.io.geo.columns import Positions, has_places, positions_in
from graphfill.io.geo.overlay import Overlay, overlay
from graphfill.io.geo.shapes import edge_lines
from graphfill.io.ids import spelled
from graphfill.io.joins.keys import n_named
from graphfill.io.joins.matching import Keys, key_columns, match_edges
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions
from graphfill.io.tables import names
from graphfill.io.tables.table import NAMELESS_FIRST, Table
from graphfill.support.arrays import Ints

# Ids name lines if this share of the points is as near to them as to any, give or take metres.
_NEARLY_ALL, _SLACK = 0.9, 5.0


@dataclass(frozen=True, eq=False)
class Points:
    """The rows' places, and the columns that tell counters apart or help to find their lines."""

    placed: Positions
    over: Overlay
    site: str | None
    heading: str | None
    street: str | None

    @property
    def columns(self) -> list[str]:
        return [*self.placed.columns, *filter(None, (self.site, self.heading, self.street))]


def keys_or_points(
    network: Network, table: Table, options: ReadOptions, n_values: int
) -> Keys | Points:
    """Keys outrank places, but a layer's own serial numbers only look like keys."""
    keys = edge = None
    with suppress(InputError):
        keys = key_columns(network, table, options, n_values)
    if keys and _surely_name_edges(network, table, keys, options):
        return keys
    if not has_places(table):
        return keys or key_columns(network, table, options, n_values)
    if keys and (keys.ends or not _numbers_sites(network, table, keys.id_column)):
        with suppress(InputError):
            edge = match_edges(network, table, keys)[0]
    try:
        if (placed := positions_in(table)) is None:
            return keys or key_columns(network, table, options, n_values)
        over = overlay(network, table, placed, options)
    except InputError:
        if keys and edge is not None:
            return keys
        raise
    if keys and edge is not None and _lie_beside(network, over, edge):
        return keys
    site = table.lookup(options.site_column) or table.named((*names.SITE, "id", *names.ROW_ID))
    if site is None and NAMELESS_FIRST in table.columns:
        site = NAMELESS_FIRST
    heading = table.find(options, "direction_column", names.HEADING)
    return Points(placed, over, site, heading, table.named(names.STREET))


def _surely_name_edges(network: Network, table: Table, keys: Keys, options: ReadOptions) -> bool:
    if keys.ends and network.has_own_node_ids:
        is_named = options.source_column or all(table.find_ends(options))
        return bool(is_named and n_named(network.node_ids, table.frame[keys.ends[0]]))
    if keys.id_column is None or keys.edge_ids is None:
        return False
    if keys.id_column == table.lookup(options.id_column):
        return True
    is_named = names.plain(keys.id_column) in set(names.EDGE_ID) - {"id"}
    return is_named and n_named(keys.edge_ids, table.frame[keys.id_column]) > 0


def _numbers_sites(network: Network, table: Table, column: str | None) -> bool:
    """Whether a column that was taken for edge ids by its values alone holds plain numbers."""
    assert column is not None
    is_named = column in network.edge_columns or names.plain(column) in names.EDGE_ID
    return not is_named and bool(spelled(table.frame[column]).str.isdecimal().all())


def _lie_beside(network: Network, over: Overlay, edge: Ints) -> bool:
    placed = ~np.isnan(over.points).any(axis=1)
    points = shapely.points(over.points[placed])
    line = network.line[edge[placed]]
    named = shapely.distance(points, over.ground.flat(edge_lines(network.whole)[line]))
    tree = shapely.STRtree(over.lines)
    nearest = tree.query_nearest(points, return_distance=True, all_matches=False)[1]
    return bool(np.mean(named <= nearest + _SLACK * over.ground.grain) >= _NEARLY_ALL)
