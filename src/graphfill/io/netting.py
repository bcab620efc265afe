"""The options `net` and `drop_zones`: the paper's steps, with the ids and columns kept in line."""

from dataclasses import replace

import numpy as np

from graphfill.errors import InputError
from graphfill.flows.protocols import netted, without_zones
from graphfill.graph import pair_keys
from graphfill.io.network import Network


def net_links(network: Network) -> Network:
    graph = network.graph
    if np.all(graph.tail == graph.head):
        raise InputError(f"{network.name} has only loops, which netting drops.")
    problem, first = netted(network.problem)
    net = replace(
        network,
        problem=problem,
        edge_columns=network.edge_columns.iloc[:0, :0],
        edge_ids=None,
        first_rows=network.rows[first],
        geometry=None,
        cut=None,
        turned=None,
    ).noting(f"Netted {graph.n_edges:,} links into {first.size:,} edges.")
    pairs = pair_keys(graph.tail, graph.head, graph.n_nodes)
    n_lost = np.sum(network.problem.measured & np.isin(pairs, pairs[first[~problem.measured]]))
    note = f"Ignored {n_lost} readings: a net flow needs all links between its nodes measured."
    return net.noting(note) if n_lost else net


def drop_zones(network: Network) -> Network:
    if (centroids := network.centroids) is None:
        graph, is_road = network.graph, ~network.connectors
        if is_road.all():
            raise InputError(f"{network.name} names no zones to drop. TNTP and GMNS files can.")
        centroids = ~np.isin(np.arange(graph.n_nodes), [graph.tail[is_road], graph.head[is_road]])
    problem, edges = without_zones(network.problem, centroids)
    return replace(
        network,
        problem=problem,
        node_ids=network.node_ids[~centroids],
        edge_columns=network.edge_columns.iloc[edges].reset_index(drop=True),
        edge_ids=None if network.edge_ids is None else network.edge_ids[edges],
        first_rows=network.rows[edges],
        turned=None if network.turned is None else network.turned[edges],
        coordinates=None if network.coordinates is None else network.coordinates[~centroids],
        geometry=None if network.geometry is None else network.geometry[edges],
        centroids=None,
        cut=None,
    ).noting(
        f"Dropped {centroids.sum():,} zones and their {network.connectors.sum():,} connectors."
    )
