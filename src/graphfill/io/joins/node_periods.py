"""Put what a node table says over time onto the periods of the readings."""

from dataclasses import replace

import numpy as np

from graphfill.errors import InputError
from graphfill.io.ids import ABSENT, spell
from graphfill.io.joins.node_tables import net_supply
from graphfill.io.network import Network
from graphfill.io.options import how_to_set
from graphfill.io.times.matching import match_periods
from graphfill.io.times.node_series import NodeSeries
from graphfill.io.units import litres_per_second
from graphfill.support.arrays import Floats, Ints
from graphfill.support.wording import counted
from graphfill.timeline import WEEK

# How far an hour's demand lies from the day's mean, as a share of it.
_DAILY_SWING = 0.4


def with_node_periods(network: Network) -> Network:
    """Once the readings are joined: add the node table's other times, and supplies by period."""
    if (series := network.node_series) is None:
        return network
    name = series.table.name
    network = network.noting(*series.times.remarks(name))
    if network.times is None and not len(network.problem.readings):
        network = network.during(series.times, name)
    elif network.times is None:
        network = network.noting(f"The readings have no times, so {name} is averaged over its own.")
    else:
        match = match_periods(network.times, series.times)
        _refuse_other_times(network, series, np.maximum(match.same, match.lasting))
        if n_added := len(match.periods) - len(network.times):
            network = network.noting(f"{name} adds {counted(n_added, 'period')} without readings.")
        network = network.during(replace(match.periods, notes=()), name)
    return _with_supplies(network, series)


def by_period(network: Network, values: Floats) -> Floats:
    """A value for each row of `network.node_series.table`, as an array of periods by nodes.

    It is NaN where the table has no such row. Readings without times get each node's mean.
    """
    assert network.node_series is not None
    own = _in_own_periods(network, network.node_series, values)
    if network.times is None:
        return _mean(own)[None]
    return _rows(own, match_periods(network.times, network.node_series.times).same)


def _refuse_other_times(network: Network, series: NodeSeries, found: Ints) -> None:
    if np.all(found[: len(network.periods)] == ABSENT) and not _is_adjoining(network, series):
        raise InputError(
            f"{series.table.name} shares no time with the readings: it has times such as "
            f"{spell(series.times.names[0])!r}, and they such as {spell(network.periods[0])!r}. "
            f"Write both the same way, or set {how_to_set('day_first')}."
        )


def _is_adjoining(network: Network, series: NodeSeries) -> bool:
    """Whether the table's times go on from the readings', as those of a forecast do."""
    ours, theirs = network.times, series.times
    if ours is None or (ours.origin, ours.time_of_day) != (theirs.origin, theirs.time_of_day):
        return False
    ends = np.fmin.reduce(ours.clock), np.fmax.reduce(ours.clock)
    return bool(np.any(np.abs(theirs.clock[:, None] - ends) <= WEEK))


def _with_supplies(network: Network, series: NodeSeries) -> Network:
    if (amounts := net_supply(series.table)) is None:
        return network
    theirs, ours = litres_per_second(series.unit or ""), litres_per_second(network.unit or "")
    factor = theirs / ours if ours and theirs else 1.0
    supply, error = (_in_own_periods(network, series, factor * values) for values in amounts)
    if network.times is None:
        supply, error = _mean(supply), np.sqrt(_mean(error**2 + (supply - _mean(supply)) ** 2))
    else:
        _, same, lasting = match_periods(network.times, series.times)
        is_daily = network.times.time_of_day and not series.times.time_of_day
        if np.any(lasting != ABSENT):
            network = network.noting(
                f"{series.table.name} has fewer times than the readings, so each of its amounts "
                "lasts until the next, as an estimate."
            )
        swing = np.hypot(_half_step(supply, series), _DAILY_SWING * is_daily * supply)
        error = np.fmax(_rows(error, same), _rows(np.hypot(error, swing), lasting))
        supply = _rows(supply, np.maximum(same, lasting))

    known, unstated = network.problem, np.isnan(supply)
    if known.supply is not None and known.supply_error is not None:
        supply = np.where(unstated, known.supply, supply)
        error = np.where(unstated, known.supply_error, error)
    shape = *known.shape[:-1], known.graph.n_nodes
    return network.knowing(supply=supply.reshape(shape), supply_error=error.reshape(shape))


def _half_step(supply: Floats, series: NodeSeries) -> Floats:
    """Half the change to the next time, which is how far off an amount is while it lasts."""
    order = np.argsort(series.times.elapsed)
    steps = np.abs(np.diff(supply[order], axis=0))
    steps = np.vstack([steps, steps[-1:]]) if steps.size else np.zeros_like(supply)
    return np.nan_to_num(steps[np.argsort(order)] / 2)


def _in_own_periods(network: Network, series: NodeSeries, values: Floats) -> Floats:
    spread = np.full((len(series.times), network.graph.n_nodes), np.nan)
    spread[series.period, series.node] = values
    return spread


def _rows(values: Floats, periods: Ints) -> Floats:
    return np.where((periods == ABSENT)[:, None], np.nan, values[periods])


def _mean(values: Floats) -> Floats:
    return np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)
