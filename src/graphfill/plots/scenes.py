"""The maps of sensors, of classes and of nodes to label, and the parts that all maps share."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from graphfill.io.ids import spelled
from graphfill.io.network import Network
from graphfill.plots.geometry import Geometry
from graphfill.plots.layers import Fact, Layer, Look, Scene, band_names, picking, under
from graphfill.plots.style import (
    BLACK,
    CHOSEN,
    CLASS_COLOURS,
    FAINT,
    GREY,
    UNCERTAINTY_RAMP,
    shortened,
)
from graphfill.problems import UNKNOWN
from graphfill.support.arrays import Floats, Ints, Mask

_MOST_NODES_NAMED = 60
_CHANCE_BREAKS = np.array([10, 25, 50])
_EQUIPMENT = {
    "reservoir": Look("reservoir", BLACK, 10, "triangle", "white"),
    "tank": Look("tank", BLACK, 8, "square", "white"),
    "pump": Look("pump", BLACK, 10, "diamond", "white"),
    "valve": Look("valve", GREY, 6, "hex", "white"),
}


def sensor_scene(
    network: Network, geometry: Geometry, chosen: Ints, expected_error: Floats, title: str
) -> Scene:
    measured = network.problem.measured
    rank, error = np.full((2, network.graph.n_edges), np.nan)
    rank[chosen], error[chosen] = 1 + np.arange(chosen.size), 100 * expected_error
    return Scene(
        title=titled(title, geometry),
        geometry=geometry,
        views={"sensors": with_connectors(chosen_lines(geometry, rank > 0), network, geometry)},
        marks=[picking("edges", (measured_look(measured), measured)), *equipment(network)],
        subject="edges",
        facts=[
            *edge_facts(network),
            Fact("Status", measured + 2 * (rank > 0), words=["", "measured", "chosen"]),
            Fact("Rank", rank),
            Fact("Expected error", error, "% of today's"),
        ],
        ranked=chosen.tolist(),
        node_names=node_names(network),
    )


def class_scene(
    network: Network,
    geometry: Geometry,
    classes: Ints,
    class_names: Sequence[str],
    given: Mask,
    probability: Floats,
    title: str,
) -> Scene:
    """`probability` is that of each node's own class."""
    known = classes != UNKNOWN
    unknown = Look("unknown", "white", 0.8 * geometry.dot, "circle", FAINT)

    def dots(names: Sequence[str], colours: Sequence[str], number: Ints, heading: str) -> Layer:
        looks = [Look(*each, geometry.dot, "circle") for each in zip(names, colours, strict=True)]
        return Layer("nodes", [*looks, unknown], np.where(known, number, len(looks))[None], heading)

    views = {"class": dots(*_class_key(class_names, classes), "Class")}
    if not np.isnan(probability[~given]).all():
        doubt = np.searchsorted(_CHANCE_BREAKS, 100 * (1 - probability), side="right")
        names = band_names(_CHANCE_BREAKS, "%")
        views["uncertainty"] = dots(names, UNCERTAINTY_RAMP, doubt, "Chance of\nanother class")
    ring = Look("given", "none", 1.5 * geometry.dot, "circle", BLACK)
    return Scene(
        title=titled(title, geometry),
        geometry=geometry,
        views=views,
        marks=[_links(geometry), picking("nodes", (ring, given))],
        subject="nodes",
        facts=[
            Fact("Node", network.node_ids),
            Fact("Class", classes, words=class_names),
            Fact("Probability", 100 * probability, "%"),
            Fact("Status", 1 * known + given, words=["unknown", "estimated", "given"]),
        ],
        node_names=node_names(network),
    )


def label_scene(
    network: Network, geometry: Geometry, chosen: Ints, labeled: Mask, title: str
) -> Scene:
    rank = np.full(network.graph.n_nodes, np.nan)
    rank[chosen] = 1 + np.arange(chosen.size)
    nodes = picking(
        "nodes",
        (Look("", GREY, 0.7 * geometry.dot, "circle"), ~labeled),
        (Look("labeled", "white", geometry.dot, "circle", BLACK), labeled),
        (Look("chosen", CHOSEN, max(geometry.dot, 5), "circle"), rank > 0),
    )
    return Scene(
        title=titled(title, geometry),
        geometry=geometry,
        views={"nodes": nodes},
        marks=[_links(geometry)],
        subject="nodes",
        facts=[
            Fact("Node", network.node_ids),
            Fact("Status", labeled + 2 * (rank > 0), words=["", "labeled", "chosen"]),
            Fact("Rank", rank),
        ],
        ranked=chosen.tolist(),
        node_names=node_names(network),
    )


def chosen_lines(geometry: Geometry, chosen: Mask) -> Layer:
    return picking(
        "lines",
        (Look("", FAINT, 0.9 * geometry.pen), ~chosen),
        (Look("chosen", CHOSEN, 2.2 * geometry.pen), chosen),
    )


def with_connectors(lines: Layer, network: Network, geometry: Geometry) -> Layer:
    return under(lines, Look("zone connector", FAINT, 0.35 * geometry.pen), network.connectors)


def measured_look(measured: Mask) -> Look:
    """The more sites there are, the smaller, so that they do not hide the lines."""
    size = np.clip(20 / max(measured.sum(), 1) ** 0.3, 0.8, 7)
    return Look("measured", "white", float(size), "circle", BLACK)


def equipment(network: Network) -> list[Layer]:
    """The tanks, reservoirs, pumps and valves of a water model."""
    if network.node_kinds is None:
        return []
    nodes, links = network.node_kinds, network.edge_columns["kind"].to_numpy()
    return [
        picking("nodes", *((look, nodes == kind) for kind, look in _EQUIPMENT.items())),
        picking("edges", *((look, links == kind) for kind, look in _EQUIPMENT.items())),
    ]


def edge_facts(network: Network) -> list[Fact]:
    """What names an edge. Its other columns stay out, since a page is made to be passed on."""
    facts = [] if network.edge_ids is None else [Fact("Id", network.edge_ids)]
    if network.has_own_node_ids:
        facts += map(Fact, ["From", "To"], network.ends().values())
    elif not facts:
        facts.append(Fact("Line number", pd.Index(network.rows + 1)))
    if network.node_kinds is not None:
        facts.append(Fact("Kind", pd.Index(network.edge_columns["kind"])))
    names = [each for label, each in network.edge_columns.items() if str(label).lower() == "name"]
    return facts + [Fact("Name", pd.Index(each, tupleize_cols=False)) for each in names[:1]]


def node_names(network: Network) -> list[str]:
    are_few = network.has_own_node_ids and network.graph.n_nodes <= _MOST_NODES_NAMED
    return shortened(spelled(network.node_ids)) if are_few else []


def titled(title: str, geometry: Geometry) -> str:
    n_lost = np.isnan(geometry.nodes).any(axis=1).sum()
    return title + f" (nodes left out for want of coordinates: {n_lost:,})" * bool(n_lost)


def _links(geometry: Geometry) -> Layer:
    everywhere = np.ones(geometry.graph.n_edges, bool)
    return picking("lines", (Look("", FAINT, 0.4 * geometry.pen), everywhere))


def _class_key(names: Sequence[str], classes: Ints) -> tuple[list[str], Sequence[str], Ints]:
    """Names, colours and each node's place among them. The largest classes get the colours."""
    if len(names) <= len(CLASS_COLOURS):
        return shortened(names), CLASS_COLOURS[: len(names)], classes
    sizes = np.bincount(classes[classes != UNKNOWN], minlength=len(names))
    largest = np.argsort(-sizes, kind="stable")[: len(CLASS_COLOURS)]
    place = np.full(len(names), largest.size)
    place[largest] = np.arange(largest.size)
    labels = [*shortened(names[each] for each in largest), "any other"]
    return labels, (*CLASS_COLOURS, GREY), place[classes]
