"""The map of flows: their size, their uncertainty or the loading, with what was found amiss."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap, to_hex

from graphfill.estimates import COVERAGE, FlowEstimate
from graphfill.io.ids import spelled
from graphfill.io.network import Network
from graphfill.plots.geometry import Geometry
from graphfill.plots.layers import Fact, Layer, Look, Scene, band_names, picking, round_breaks
from graphfill.plots.scenes import edge_facts, equipment, measured_look, node_names, titled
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
_LEAK = Look("likeliest place of a leak", AMISS, 13, "star", "white")


def flow_scene(
    network: Network,
    geometry: Geometry,
    table: pd.DataFrame,
    estimate: FlowEstimate,
    title: str,
    most_periods: int,
) -> Scene:
    """`table` has a row for each period and edge. Of more periods, evenly spaced ones are shown."""
    problem, unit = network.problem, network.unit or ""
    spaced = np.linspace(0, problem.n_periods - 1, min(problem.n_periods, most_periods))
    periods = problem.chronology[spaced.round().astype(int)]
    if periods.size < problem.n_periods:
        title += f": {periods.size:,} of {problem.n_periods:,} periods"

    def column(name: str) -> Floats:
        return table[name].to_numpy(float).reshape(problem.n_periods, -1)[periods]

    flow, low, high = map(column, ["flow", "low", "high"])
    given, summed, suspect, expected = _readings(network, estimate, periods)
    size, in_unit = np.abs(flow), f", in {unit}" * bool(unit)
    breaks = round_breaks(size[~suspect & ~network.connectors])
    views = {"flow": banded(geometry, size, breaks, FLOW_RAMP, f"Flow{in_unit}")}
    facts = [Fact("Flow", flow, unit), Fact(f"{COVERAGE:.0%} interval", low, unit, high)]
    if not np.isnan(width := high - low).all():
        breaks, heading = round_breaks(width), f"Width of the {COVERAGE:.0%}\ninterval{in_unit}"
        views["uncertainty"] = banded(geometry, width, breaks, UNCERTAINTY_RAMP, heading)
    if network.is_power_grid and not np.isnan(loading := 100 * column("loading")).all():
        views = {"loading": _loading(geometry, loading, np.isnan(flow)), **views}
        facts.append(Fact("Loading", loading, "%"))
    status = np.select([suspect, given, summed, np.isnan(flow)], [4, 1, 3, 2], 0)
    facts += [Fact("Status", status, words=_STATUSES), Fact("Others imply", expected, unit)]

    connector = Look("zone connector", FAINT, 0.35 * geometry.pen)
    measured = measured_look(problem.measured)
    sites = picking("edges", (measured, given | summed), (_SUSPECT, suspect))
    return Scene(
        title=titled(title, geometry),
        geometry=geometry,
        views={name: _under(view, connector, network.connectors) for name, view in views.items()},
        marks=[
            *equipment(network),
            sites,
            _on_nodes(network, estimate, periods),
        ],
        subject="edges",
        facts=[*edge_facts(network), *facts],
        node_names=node_names(network),
        periods=list(spelled(network.periods[p] for p in periods)) if network.periods else [],
        direction=directions(flow) * ~problem.totals,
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
    band = np.searchsorted(breaks, sizes, side="right").astype(np.int8)
    layer = Layer("lines", bands, np.atleast_2d(band), title)
    return _under(layer, Look("unknown", GREY, 0.6 * geometry.pen, "dashes"), np.isnan(sizes))


def directions(flow: Floats) -> Ints:
    """The sign of each flow, or 0 if it is unknown or next to nothing."""
    size = np.abs(flow)
    return np.where(size > 1e-3 * np.nanmax(size, initial=0), np.sign(flow), 0).astype(np.int8)


def _under(layer: Layer, look: Look, edges: Mask) -> Layer:
    """Give these edges another look, beneath the others."""
    return replace(layer, looks=[look, *layer.looks], look=np.where(edges, 0, layer.look + 1))


def _loading(geometry: Geometry, percent: Floats, unknown: Mask) -> Layer:
    layer = banded(geometry, percent, _LOADING_BREAKS, LOADING_RAMP, "Loading", "%")
    overloaded = layer.looks[-1]._replace(label="overloaded", colour=AMISS)
    layer = replace(layer, looks=[*layer.looks[:-1], overloaded])
    return _under(layer, Look("no rating", FAINT, geometry.pen), np.isnan(percent) & ~unknown)


def _readings(
    network: Network, estimate: FlowEstimate, periods: Ints
) -> tuple[Mask, Mask, Mask, Floats]:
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
    given = problem.given.reshape(shape)
    return given[periods], summed[periods], suspect[periods], expected[periods]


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
    return picking("nodes", (gauge, gauged), (_SUSPECT, gauged & suspect), (_LEAK, leaking))
