"""The map of flows: their size, their uncertainty or the loading, with what was found amiss."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap, to_hex

from graphfill.estimates import COVERAGE, FlowEstimate
from graphfill.io.network import Network
from graphfill.plots.geometry import Geometry
from graphfill.plots.layers import (
    Fact,
    Layer,
    Look,
    Scene,
    band_names,
    picking,
    round_breaks,
    under,
)
from graphfill.plots.scenes import (
    edge_facts,
    equipment,
    measured_look,
    node_names,
    titled,
    with_connectors,
)
from graphfill.plots.style import (
    AMISS,
    FAINT,
    FLOW_RAMP,
    GREY,
    LOADING_RAMP,
    UNCERTAINTY_RAMP,
)
from graphfill.support.arrays import Floats, Ints, Mask

_LOADING_BREAKS = np.array([25, 50, 75, 90, 100 + 1e-4])  # A branch may run at its rating.
_STATUSES = "estimated", "given", "unknown", "given as a total of both directions", "suspect"
_SUSPECT = Look("suspect reading", AMISS, 8, "x")
_INTERVAL = f"{COVERAGE:.0%} interval"


def flow_scene(
    network: Network,
    geometry: Geometry,
    table: pd.DataFrame,
    estimate: FlowEstimate,
    title: str,
    most_periods: int,
    period: int | None = None,
) -> Scene:
    """`table` has a row for each period and edge. The bands suit all periods, shown or not."""
    problem, unit = network.problem, network.unit or ""

    def column(name: str) -> Floats:
        return table[name].to_numpy(float).reshape(problem.n_periods, -1)

    flow, low, high = map(column, ["flow", "low", "high"])
    given, summed, suspect, expected = _readings(network, estimate)
    believed = np.where(suspect, expected, flow)
    size, width = np.abs(believed), np.where(given, 0, high - low)
    loading = 100 * problem.loading(size) if network.is_power_grid else np.nan * size[:, :1]
    is_rated = not np.isnan(loading).all()
    if period is None:
        load = np.nan_to_num(loading).max(axis=1) if is_rated else np.nansum(size, axis=1)
        shown = _busiest(load, problem.chronology, most_periods)
        title += f": {shown.size:,} of {load.size:,} periods" * (shown.size < load.size)
    else:
        shown = np.array([period])
    if network.periods and shown.size == 1:
        title += f", {network.period_names[shown[0]]}"

    in_unit, either_way = f", in {unit}" * bool(unit), " either way" * bool((believed < 0).any())
    breaks, heading = round_breaks(size[:, ~network.connectors]), f"Flow{either_way}{in_unit}"
    views = {"flow": banded(geometry, size[shown], breaks, FLOW_RAMP, heading)}
    least = np.where(given[shown], np.nan, low[shown])
    facts = [Fact("Flow", flow[shown], unit), Fact(_INTERVAL, least, unit, high[shown])]
    if not np.isnan(low).all():
        breaks, heading = round_breaks(width), f"Width of the\n{_INTERVAL}{in_unit}"
        views["uncertainty"] = banded(geometry, width[shown], breaks, UNCERTAINTY_RAMP, heading)
    if is_rated:
        views = {"loading": _loading(geometry, loading[shown], np.isnan(size[shown])), **views}
        facts.append(Fact("Loading", 100 * column("loading")[shown], "%"))
    read, suspect = (given | summed)[shown], suspect[shown]
    status = np.select([suspect, given[shown], read, np.isnan(flow[shown])], [4, 1, 3, 2], 0)
    facts += [Fact("Status", status, words=_STATUSES), Fact("Others imply", expected[shown], unit)]

    measured = measured_look(problem.measured)
    sites = picking("edges", (measured, read), (_SUSPECT, suspect))
    return Scene(
        title=titled(title, geometry),
        geometry=geometry,
        views={name: with_connectors(view, network, geometry) for name, view in views.items()},
        marks=[sites, _on_nodes(network, estimate, shown), *equipment(network)],
        subject="edges",
        facts=[*edge_facts(network), *facts],
        node_names=node_names(network),
        periods=list(network.period_names[shown]) if shown.size > 1 else [],
        direction=directions(believed[shown]) * ~problem.totals,
    )


def banded(
    geometry: Geometry,
    sizes: Floats,
    breaks: Floats,
    ramp: Sequence[str],
    title: str,
    unit: str = "",
) -> Layer:
    """Lines that get darker and wider from band to band."""
    rises = np.linspace(0, 1, breaks.size + 1)
    colours = map(to_hex, LinearSegmentedColormap.from_list("", ramp)(rises))
    widths = (geometry.pen * 0.55 * 6**rises).tolist()
    names = band_names(breaks, unit)
    bands = [Look(*band, is_band=True) for band in zip(names, colours, widths, strict=True)]
    # An estimate of 99.9999999 belongs with the reading of 100 that it follows.
    band = np.searchsorted(breaks * (1 - 1e-7), sizes, side="right").astype(np.int8)
    layer = Layer("lines", bands, np.atleast_2d(band), title)
    return under(layer, Look("unknown", GREY, 0.6 * geometry.pen, "dashes"), np.isnan(sizes))


def directions(flow: Floats) -> Ints:
    """The sign of each flow, or 0 if it is unknown or next to nothing."""
    size = np.abs(flow)
    return np.where(size > 1e-3 * np.nanmax(size, initial=0), np.sign(flow), 0).astype(np.int8)


def _busiest(load: Floats, chronology: Ints, most: int) -> Ints:
    """The period of highest load in each of so many equal stretches of time."""
    stretches = np.array_split(chronology, min(most, chronology.size))
    return np.array([stretch[load[stretch].argmax()] for stretch in stretches])


def _loading(geometry: Geometry, percent: Floats, unknown: Mask) -> Layer:
    layer = banded(geometry, percent, _LOADING_BREAKS, LOADING_RAMP, "Loading", "%")
    overloaded = layer.looks[-1]._replace(label="overloaded", colour=AMISS)
    layer = replace(layer, looks=[*layer.looks[:-1], overloaded])
    return under(layer, Look("no rating", FAINT, geometry.pen), np.isnan(percent) & ~unknown)


def _readings(network: Network, estimate: FlowEstimate) -> tuple[Mask, Mask, Mask, Floats]:
    """The edges read alone, as a sum, and wrongly, and the flow that the other readings imply."""
    problem = network.problem
    readings, shape = problem.readings, (problem.n_periods, problem.graph.n_edges)
    summed, suspect = np.zeros((2, *shape), bool)
    sums = readings[readings.is_sum]
    summed[sums.period, sums.edge] = summed[sums.period, sums.opposite] = True
    expected = np.full(shape, np.nan, np.float32)
    if estimate.suspects is not None:
        doubted = readings[estimate.suspects]
        other = np.where(doubted.is_sum, doubted.opposite, doubted.edge)
        for edge in doubted.edge, other:
            suspect[doubted.period, edge] = True
            if estimate.held_out is not None:
                implied = estimate.held_out[estimate.suspects] / (1 + doubted.is_sum)
                expected[doubted.period, edge] = implied
    return problem.given.reshape(shape), summed, suspect, expected


def _on_nodes(network: Network, estimate: FlowEstimate, periods: Ints) -> Layer:
    """Pressure gauges, those that are suspect, and leaks."""
    problem, nodes = network.problem, np.arange(network.graph.n_nodes)
    gauged, leaking = np.zeros((2, periods.size, nodes.size), bool)
    if problem.physics and problem.physics.gauged is not None:
        is_read = ~np.isnan(problem.physics.gauged)
        gauged[:] = is_read[periods] if is_read.ndim == 2 else is_read
    suspect = np.isin(nodes, [] if estimate.suspect_gauges is None else estimate.suspect_gauges)
    turn = np.argsort(problem.chronology)
    for leak in estimate.leaks:
        leaking[:, leak.nodes[0]] = leak.since is None or turn[periods] >= turn[leak.since]
    gauge = measured_look(problem.measured)
    missing = "an unmodelled load" if network.is_power_grid else "a leak"
    star = Look(f"likeliest place of {missing}", AMISS, 13, "star", "white")
    return picking("nodes", (gauge, gauged), (_SUSPECT, gauged & suspect), (star, leaking))
