"""What the General Modeling Network Specification (GMNS) means by its columns."""

from dataclasses import replace

import numpy as np

from graphfill.graph import Graph
from graphfill.io.directions import ALONG, BOTH
from graphfill.io.ids import spelled
from graphfill.io.tables import names
from graphfill.io.tables.table import Table
from graphfill.orientation import has_opposite
from graphfill.support.arrays import Floats, Mask

_OPEN_TYPES = ("centroid", "external", "zone", "boundary")
# osm2gmns says whether traffic enters, leaves, or does both.
_OPEN_CODES = ("-1", "2")


def link_directions(table: Table, graph: Graph) -> Floats | None:
    """A link that is not `directed` is two-way. Some files say so of links that come in pairs."""
    if not {"link_id", "from_node_id", "to_node_id", "directed"} <= set(table.columns):
        return None
    words = spelled(table.frame["directed"]).str.lower().str.removesuffix(".0")
    two_way = words.isin(("0", "false"))
    if not two_way.any() or has_opposite(graph)[two_way].mean() > 0.5:
        return None
    return np.where(two_way, BOTH, ALONG)


def with_one_boundary_column(table: Table) -> Table:
    """A node is open if it is a centroid or on the boundary, by any of the columns that say so."""
    flags = [column for column in table.columns if names.plain(column) in names.BOUNDARY]
    kind = table.named(["nodetype"])
    is_open: Mask = np.zeros(len(table), bool)
    for column in flags:
        coded = spelled(table.frame[column]).str.removesuffix(".0").isin(_OPEN_CODES)
        is_open[coded] = True
        is_open[~coded] |= table.rows(~coded).flags(column)
    if kind and (typed := spelled(table.frame[kind]).str.lower().isin(_OPEN_TYPES)).any():
        is_open, flags = is_open | typed, [*flags, kind]
    if not flags:
        return table
    return replace(table, frame=table.frame.drop(columns=flags).assign(boundary=is_open))
