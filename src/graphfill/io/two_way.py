"""Counts that are the sum of a road's two directions."""

from dataclasses import replace

import numpy as np

from graphfill.errors import InputError
from graphfill.io.network import Network
from graphfill.orientation import opposites
from graphfill.problems import NO_EDGE
from graphfill.support.wording import counted


def as_two_way_sums(network: Network) -> Network:
    """Make each reading on one of two opposite links a reading of their sum."""
    graph, readings = network.graph, network.problem.readings
    twins, n_twins = opposites(graph)
    twin, shared = twins[readings.edge], (n_twins[readings.edge] > 0) & ~readings.is_sum
    if (unclear := shared & (n_twins[readings.edge] + n_twins[twin] > 2)).any():
        name = network.describe_edge(readings.edge[unclear.argmax()])
        raise InputError(f"{network.name}: {name} has parallel links, so no single opposite one.")
    edge = np.where(shared, np.minimum(readings.edge, twin), readings.edge)
    opposite = np.where(shared, np.maximum(readings.edge, twin), readings.opposite)
    _, first, count = np.unique(
        readings.period * graph.n_edges + edge, return_index=True, return_inverse=True
    )
    if (differ := readings.value != readings.value[first[count]]).any():
        raise InputError(
            f"{network.name}: {network.describe_edge(edge[differ.argmax()])} and its opposite have "
            "different counts, so these are not sums of both directions."
        )
    error = readings.error[first]
    np.fmax.at(error, count, readings.error)
    # A road is one site, whichever of its rows holds the count in each period.
    site = np.full(graph.n_edges, readings.site.max(initial=0))
    np.minimum.at(site, edge, readings.site)
    sums = replace(readings, edge=edge, opposite=opposite, site=site[edge])[first]
    if n_single := np.unique(edge[(opposite == NO_EDGE) & ~network.problem.totals[edge]]).size:
        network = network.noting(
            f"Kept the whole count on {counted(n_single, 'link')} with no opposite."
        )
    return network.knowing(readings=replace(sums, error=error))
