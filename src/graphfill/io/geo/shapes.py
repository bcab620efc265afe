"""Where the edges and nodes of a network lie, as Shapely's lines and points."""

from dataclasses import dataclass

import numpy as np
import shapely

from graphfill.io.geo.noding import joined_up
from graphfill.io.ids import spell
from graphfill.io.network import Network
from graphfill.support.arrays import Floats, Geometries, Ints, Mask
from graphfill.support.wording import counted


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


def is_drawn_backwards(network: Network) -> Mask:
    """The edges whose line starts nearer to their head, as lines between named nodes often do."""
    graph = network.graph
    if network.geometry is None or network.coordinates is None:
        return np.zeros(graph.n_edges, bool)
    start, end = line_ends(network.geometry).swapaxes(0, 1)
    chord = network.coordinates[graph.head] - network.coordinates[graph.tail]
    return np.sum(chord * (end - start), axis=1) < 0


def line_ends(lines: Geometries) -> Floats:
    """Shape (n_lines, 2, 2): where each line starts and where it ends, or NaN."""
    lines, ends = joined_up(lines), np.full((len(lines), 2, 2), np.nan)
    last = np.cumsum(sizes := shapely.get_num_coordinates(lines)) - 1
    outermost = np.column_stack([last - sizes + 1, last])[sizes > 0]
    ends[sizes > 0] = shapely.get_coordinates(lines)[outermost]
    return ends


def edge_shapes(network: Network, edges: Ints) -> Shapes | None:
    """The input's lines that these edges belong to."""
    if network.geometry is None and network.coordinates is None:
        return None
    return Shapes(edge_lines(network.whole)[network.line[edges]], network.crs)


def node_shapes(network: Network, nodes: Ints) -> Shapes | None:
    if network.coordinates is None:
        return None
    places = network.coordinates[nodes]
    placed = np.isfinite(places).all(axis=1)
    return Shapes(np.where(placed, shapely.points(places), np.array(None)), network.crs)


def map_notes(network: Network) -> list[str]:
    """How many pieces a map falls into, and how many of its edges have no place."""
    if network.geometry is None and network.coordinates is None:
        return []
    graph, notes = network.graph, []
    piece = graph.component[graph.tail]
    sizes = np.bincount(piece)
    if (n_pieces := np.count_nonzero(sizes)) > 1:
        stray = network.describe_edge(int(np.argmax(piece != sizes.argmax())))
        notes.append(
            f"The network is in {n_pieces:,} pieces that do not meet. The largest has "
            f"{sizes.max():,} of the {graph.n_edges:,} edges, and {stray} is on another."
        )
    elif not network.has_own_node_ids:
        notes.append("The network is in 1 piece.")
    if network.coordinates is not None:
        lacking = np.isnan(network.coordinates.sum(axis=1))
        undrawn = (lacking[graph.tail] | lacking[graph.head]) & shapely.is_missing(network.geometry)
        if undrawn.any():
            node = max(graph.tail[undrawn][0], graph.head[undrawn][0], key=lambda end: lacking[end])
            notes.append(
                f"A map would leave out {counted(undrawn.sum(), 'edge')}, for want of the "
                f"coordinates of nodes such as {spell(network.node_ids[node])!r}."
            )
    return notes
