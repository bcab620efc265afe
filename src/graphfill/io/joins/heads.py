"""Put the heads that were read onto the periods of the flows."""

from dataclasses import replace

import numpy as np

from graphfill.io.joins.node_periods import by_period, with_node_periods
from graphfill.io.network import Network
from graphfill.io.times.node_series import NodeSeries
from graphfill.io.water.gauges import Gauges
from graphfill.support.wording import counted


def with_gauge_periods(network: Network) -> Network:
    """Add the times at which only heads were read."""
    supplies = network.node_series
    for gauges in network.gauges:
        if gauges.times is not None:
            network = with_node_periods(_about(network, gauges))
    return replace(network, node_series=supplies)


def with_heads(network: Network) -> Network:
    """Once the model is solved."""
    if not network.gauges:
        return network
    problem, done = network.problem, replace(network, gauges=())
    if problem.physics is None:
        return done.noting("Pressures and levels are ignored, since they need a solved model.")
    read = np.full((2, problem.n_periods, problem.graph.n_nodes), np.nan)
    for gauges in network.gauges:
        if gauges.times is not None:
            timed = _about(network, gauges)
            found = np.array([by_period(timed, gauges.head), by_period(timed, gauges.error)])
            read = np.where(np.isnan(found[0]), read, found)
        elif problem.n_periods == 1:
            read[:, 0, gauges.node] = gauges.head, gauges.error
        else:
            done = done.noting(
                f"{gauges.table.name}: ignored the pressures and levels, since they have no times."
            )
    head, error = read.reshape(2, *problem.shape[:-1], -1)
    physics = replace(problem.physics, gauged=head, gauge_error=error)
    note = f"Took {counted(physics.n_gauged, 'reading')} of pressure, level or head."
    return done.knowing(physics=physics).noting(note) if physics.n_gauged else done


def _about(network: Network, gauges: Gauges) -> Network:
    assert gauges.times is not None
    series = NodeSeries(gauges.table, gauges.node, gauges.period, gauges.times)
    return replace(network, node_series=series)
