"""Counts that are the sum of a road's two directions."""

from dataclasses import replace

import numpy as np

from graphfill.arrays import Floats
from graphfill.datasets.joins.matching import edges_between
from graphfill.datasets.network import Network, Period
from graphfill.datasets.readings import (
    mean_over_periods,
)
from graphfill.errors import InputError
from graphfill.wording import counted


def split_two_way(network: Network) -> Network:
    """Write half of each count, and half of its error's variance, on each of a road's links."""
    if network.flow is None:
        return network
    graph = network.graph
    twin, n_twins = edges_between(network, graph.head, graph.tail)
    n_parallel = edges_between(network, graph.tail, graph.head)[1]
    shared = ~np.isnan(network.flow) & (n_twins > 0) & (graph.tail != graph.head)
    if (unclear := shared & (n_twins + n_parallel > 2)).any():
        name = network.describe_edge(int(unclear.argmax()))
        raise InputError(f"{network.name}: {name} has parallel links, so no single opposite one.")
    pairs = np.unique(np.sort([np.flatnonzero(shared), twin[shared]], axis=0).T, axis=0)

    def split(flow: Floats, error: Floats | None) -> tuple[Floats, Floats]:
        one, other = flow[pairs.T]
        if (differ := np.abs(one - other) > 0).any():
            name = network.describe_edge(pairs[differ.argmax(), 0])
            raise InputError(
                f"{network.name}: {name} and its opposite have different counts, "
                "so these are not sums of both directions."
            )
        total = np.fmax(one, other)
        flow, error = flow.copy(), np.full(flow.size, np.nan) if error is None else error.copy()
        flow[pairs.T] = total / 2
        error[pairs.T] = np.fmax(*error[pairs.T]) / np.sqrt(2)
        return flow, error

    periods = []
    for period in network.periods:
        flow, error = split(period.flow, period.overrides.get("reading_error"))
        periods.append(Period(period.name, flow, {**period.overrides, "reading_error": error}))
    if periods:
        flow = mean_over_periods(np.array([period.flow for period in periods]))
        error = mean_over_periods(np.array([p.overrides["reading_error"] for p in periods]))
    else:
        flow, error = split(network.flow, network.knowledge.reading_error)
    if n_single := np.sum(~np.isnan(network.flow) & ~shared):
        network = network.noting(
            f"Kept the whole count on {counted(n_single, 'link')} with no opposite."
        )
    network = network.knowing(reading_error=error, nonnegative=True)
    return replace(network, flow=flow, periods=tuple(periods), two_way=pairs)
