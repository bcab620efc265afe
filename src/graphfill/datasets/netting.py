"""The flow paper's preparation: no zone centroids, and one edge per pair of nodes."""

from dataclasses import replace
from typing import Any

import numpy as np

from graphfill.arrays import Floats, Mask
from graphfill.datasets.network import Network, Period
from graphfill.errors import InputError
from graphfill.graph import Graph, pair_keys

_PER_NODE = ("boundary", "supply", "supply_error")
_PER_EDGE = ("capacity", "reading_error", "resistance", "travel_cost", "closed")


def net_links(network: Network) -> Network:
    """Drop loops, and merge the links between two nodes into one that carries their net flow.

    Edges point from the lower node number to the higher, and are sorted by those. A net flow is
    measured only if all of its links are.
    """
    graph, known = network.graph, network.knowledge
    links = np.flatnonzero(graph.tail != graph.head)
    if not links.size:
        raise InputError(f"{network.name} has only loops, which netting drops.")
    keys = pair_keys(graph.tail[links], graph.head[links], graph.n_nodes)
    low, high = np.divmod(keys, graph.n_nodes)
    _, first, edge = np.unique(keys, return_index=True, return_inverse=True)
    sign = np.where(graph.tail[links] == low, 1.0, -1.0)

    def total(values: Any, factor: Any = 1.0) -> Any:
        return None if values is None else np.bincount(edge, values[links] * factor)

    def net(flow: Floats | None) -> Any:
        if flow is not None and known.closed is not None:
            flow = np.where(known.closed, 0.0, flow)
        return total(flow, sign)

    def combined(error: Floats | None) -> Any:
        return None if error is None else np.sqrt(total(error**2))

    cheapest = resistance = None
    if known.travel_cost is not None:
        cheapest = np.full(first.size, np.nan)
        np.fmin.at(cheapest, edge, known.travel_cost[links])
    if known.resistance is not None:
        exponent = known.resistance_exponent
        with np.errstate(divide="ignore"):
            resistance = total(known.resistance ** (-1 / exponent)) ** -exponent
    periods = []
    for period in network.periods:
        overrides = dict(period.overrides)
        if "reading_error" in overrides:
            overrides["reading_error"] = combined(overrides["reading_error"])
        periods.append(Period(period.name, net(period.flow), overrides))

    netted = replace(
        network.knowing(
            nonnegative=False,
            capacity=total(known.capacity),
            reading_error=combined(known.reading_error),
            resistance=resistance,
            travel_cost=cheapest,
            closed=None if known.closed is None else total(~known.closed) == 0,
        ),
        graph=Graph(graph.n_nodes, low[first], high[first], total(graph.weight)),
        edge_columns=network.edge_columns.iloc[:0, :0],
        edge_ids=None,
        first_rows=network.rows[links[first]],
        geometry=None,
        flow=net(network.flow),
        periods=tuple(periods),
    ).noting(f"Netted {graph.n_edges:,} links into {first.size:,} edges.")
    if network.flow is None or netted.flow is None:
        return netted
    n_lost = np.sum(~np.isnan(network.flow[links]) & np.isnan(netted.flow[edge]))
    note = f"Ignored {n_lost} readings: a net flow needs all links between its nodes measured."
    return netted.noting(note) if n_lost else netted


def drop_zones(network: Network) -> Network:
    """Remove centroids and connectors. Flow then enters and leaves where the connectors ended."""
    if network.centroids is None:
        raise InputError(f"{network.name} names no zones to drop. A TNTP network file does.")
    graph, known = network.graph, network.knowledge
    nodes, edges = ~network.centroids, ~network.connectors
    number = np.cumsum(nodes) - 1

    def kept(values: Any, mask: Mask) -> Any:
        return None if values is None else values[mask]

    def facts(values: dict[str, Any]) -> dict[str, Any]:
        return {
            name: kept(values[name], nodes if name in _PER_NODE else edges)
            for name in (*_PER_NODE, *_PER_EDGE)
            if name in values
        }

    boundary = np.zeros(graph.n_nodes, bool) if known.boundary is None else known.boundary.copy()
    boundary[graph.tail[~edges]] = boundary[graph.head[~edges]] = True
    tail, head = number[graph.tail[edges]], number[graph.head[edges]]
    return replace(
        network.knowing(**facts({**vars(known), "boundary": boundary})),
        graph=Graph(int(nodes.sum()), tail, head, kept(graph.weight, edges)),
        node_ids=network.node_ids[nodes],
        edge_columns=network.edge_columns[edges].reset_index(drop=True),
        edge_ids=kept(network.edge_ids, edges),
        first_rows=network.rows[edges],
        flow=kept(network.flow, edges),
        periods=tuple(Period(p.name, p.flow[edges], facts(p.overrides)) for p in network.periods),
        coordinates=kept(network.coordinates, nodes),
        centroids=None,
    ).noting(f"Dropped {np.sum(~nodes):,} zones and their {np.sum(~edges):,} connectors.")
