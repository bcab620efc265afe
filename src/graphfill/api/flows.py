"""Fill in the flows that were not measured."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from graphfill.api.geo import like_input, set_edge_attributes
from graphfill.api.maps import MappedResult
from graphfill.api.results import status_column, with_own_columns
from graphfill.api.running import computing, split_options
from graphfill.api.summaries import facts_used, flow_findings
from graphfill.api.suspects import episodes
from graphfill.api.types import Edges, FilePath, GivenGraph, Method, Option, Selection, Values
from graphfill.errors import InputError
from graphfill.estimates import FlowEstimate
from graphfill.flows.methods import IMPUTERS, impute
from graphfill.io.destinations import paths_among
from graphfill.io.geo.shapes import Shapes, edge_shapes
from graphfill.io.load import read_network
from graphfill.io.network import Network
from graphfill.io.selections import as_selection, read_edge_list
from graphfill.support.arrays import Floats, Ints
from graphfill.support.progress import stage
from graphfill.support.sharing import restoring_warning_filters

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from graphfill.plots.layers import Scene


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FlowResult(MappedResult):
    """The flow on every edge, as `impute_flows` returns it.

    `table` has the columns source, target, flow, low, high and status, then the input's own. Under
    Auto, low and high bound a 90% interval. The status is given, estimated or unknown. The rows are
    the input's, in its order and direction. With readings over time the table has a column period
    too, and all edges once per period. For a power grid the last column is loading: the flow's size
    over the branch's rating.

    Attributes:
        cross_validated_error: Under Auto, the error in predicting each site from the others,
            relative to the readings' size: ‖predicted − reading‖ / ‖reading‖. If only gaps in
            meters' series are estimated, it is the error in those. It is NaN with too few readings,
            and for the other methods.
        leaks: Flow that goes missing from a water or a power model. Each leak has a number, a size
            and that size's standard deviation, and a row for each node where it may be, with the
            probability that it is there. A negative size enters the network.
    """

    cross_validated_error: float
    leaks: pd.DataFrame
    _unedited: pd.DataFrame  # A row per edge. The user may change `table`.
    _estimate: FlowEstimate
    _index: pd.Index

    @cached_property
    def suspects(self) -> pd.DataFrame:
        """The readings that contradict the others, under their index in `table`.

        Auto's estimates ignore them. The column expected holds the flow that the others imply. With
        readings over time, a fault that lasts has one row, that of its worst reading. The columns
        since, until, readings and fault give its first and last period, its number of readings and
        its kind: dead, stuck, drifting, reversed or off.
        """
        network, problem = self._network, self._network.problem
        found = episodes(problem, self._estimate)
        worst = np.array([each.worst for each in found], np.int64)
        doubted = problem.readings[worst]
        rows = self._unedited.take(doubted.period * problem.graph.n_edges + doubted.edge)
        ours = {name: column.array for name, column in rows.iloc[:, :3].items()}
        ours["expected"] = self._expected(worst)
        theirs = rows.iloc[:, 6:]
        if network.periods:
            ours["period"], theirs = theirs.iloc[:, 0].array, theirs.iloc[:, 1:]
            for name, end in ("since", 0), ("until", -1):
                periods = [problem.readings.period[each.readings[end]] for each in found]
                ours[name] = pd.Series(network.periods).array.take(np.array(periods, np.int64))
            ours["readings"] = np.array([each.readings.size for each in found], np.int64)
            ours["fault"] = pd.array([each.fault for each in found], dtype="str")
        index = self._index[doubted.period * network.shown.size + network.line[doubted.edge]]
        return with_own_columns(ours, theirs)[0].set_axis(index)

    @property
    def snaps(self) -> pd.DataFrame:
        """For counts that were given as points: each one's line, its distance, and any doubt."""
        if self._network.snaps is None:
            raise InputError("The readings were not given as points, so none was snapped.")
        return self._network.snaps.copy()

    def add_to(self, graph: GivenGraph) -> GivenGraph:
        """Set flow, low, high and status on the edges of a networkx graph, and return it."""
        set_edge_attributes(graph, self.table, ["flow", "low", "high", "status"])
        return graph

    def plot(
        self,
        path: FilePath | None = None,
        edges: Selection | None = None,
        *,
        period: Hashable | None = None,
        show: str | None = None,
        title: str | None = None,
        basemap: str | None = None,
    ) -> Figure:
        """Draw the map, or the flow over time on some edges, and write it to `path` if given.

        Args:
            path: A .png, .pdf, .svg or .jpg file, or an .html file for the interactive map.
            edges: The edges to draw over time in place of the map: ids, or pairs of end nodes.
            period: The one period to draw the map of, as the table's column period names it.
            show: What the map's colours stand for: "flow", "uncertainty" or "loading". Left out,
                the loading on a power grid with ratings, and else the flow.
            title: Your own, in place of one that names the method.
            basemap: As for `explore`.

        Returns:
            The printed picture, as a matplotlib figure.
        """
        if edges is None:
            number = None if period is None else self._network.find_period(period)
            return self._mapped(partial(self._scene, title, period=number), path, show, basemap)
        if period is not None:
            raise InputError("A picture shows either some edges over time or one period's map.")
        return self._plotted(lambda: self._series(edges, title), path)

    def _expected(self, numbers: Ints) -> Floats:
        """On one edge, what the others imply in place of each of these readings."""
        held_out, readings = self._estimate.held_out, self._network.problem.readings[numbers]
        return (np.nan if held_out is None else held_out[numbers]) / (1 + readings.is_sum)

    def _series(self, edges: Selection, title: str | None) -> Figure:
        from graphfill.plots.series import MOST_PANELS, EdgeSeries, series_figure

        network = self._network
        if network.problem.n_periods == 1:
            raise InputError("The readings are of one time, so an edge has no series to draw.")
        chosen = read_edge_list(network, as_selection(edges))
        if not 0 < chosen.size <= MOST_PANELS:
            raise InputError(f"Name 1 to {MOST_PANELS} edges to draw, not {chosen.size:,}.")

        numbers = np.arange(0) if self._estimate.suspects is None else self._estimate.suspects
        doubted, expected = network.problem.readings[numbers], self._expected(numbers)

        def series(edge: int) -> EdgeSeries:
            rows = self._unedited.iloc[edge :: network.graph.n_edges]
            flow, low, high = rows[["flow", "low", "high"]].to_numpy(copy=True).T
            name = network.describe_edge(edge).replace("the edge", "Edge", 1)
            given = rows["status"].eq("given").to_numpy(copy=True)
            suspect, own = np.full(flow.size, np.nan), doubted.edge == edge
            when = doubted.period[own]
            suspect[when], given[when] = flow[when], False
            flow[when] = low[when] = high[when] = expected[own]
            return EdgeSeries(name, flow, low, high, given, suspect)

        panels = [series(int(edge)) for edge in chosen]
        return series_figure(network, panels, title or f"Flows by {self.method}")

    def _scene(self, title: str | None, most_periods: int, period: int | None = None) -> Scene:
        from graphfill.plots.flow_scene import flow_scene

        network, table, title = self._network, self._unedited, title or f"Flows by {self.method}"
        if network.cut is None and self._index.equals(table.index):  # Then edits can be drawn.
            table = table.assign(**self.table.filter(["flow", "low", "high"]))
        geometry, estimate = self._geometry, self._estimate
        return flow_scene(network, geometry, table, estimate, title, most_periods, period)

    def _shapes(self) -> Shapes | None:
        shown = self._network.shown
        return edge_shapes(self._network, shown[self.table.index.to_numpy() % shown.size])


@restoring_warning_filters
def impute_flows(
    edges: Edges,
    method: Method = "auto",
    boundary: Selection | None = None,
    nonnegative: bool | None = None,
    *,
    readings: Values | None = None,
    nodes: Values | None = None,
    **options: Option,
) -> FlowResult:
    """Estimate the flow on every edge from the flows measured on some.

    A positive flow runs from source to target. Each row is an edge of its own, so parallel pipes
    and the two directions of a road stay apart, unless `net=True`.

    Columns called capacity and error, beside the flows, give the flow that each edge is rated for
    and each reading's standard deviation. A capacity never cuts off what the readings imply, and
    the summary names estimates above it.

    Args:
        edges: A DataFrame with the columns source, target and flow (NaN where unmeasured), a
            path, a networkx graph, a SciPy sparse matrix, or a list or an array of pairs.
        method: Auto, FlowSSL, LineGraph or ZeroFill, in any letter case, or a function of your
            own. The last three use only the graph and the readings, and hold a closed link at 0.
            FlowSSL also opens the nodes of `boundary`. The summary lists what a method ignored.
        boundary: Nodes where flow may enter or leave the network, or a file that lists them. They
            add to those of the network's own file, such as tanks and zones.
        nonnegative: Whether rows are one-way links, so that no estimate or bound is below 0. Left
            out, the kind of flow is inferred, and the summary says why.
        readings: Measured flows, by edge id, by end nodes or at points on a map: a path, a
            DataFrame, a Series or a dict. A list or an array has an entry for each edge.
        nodes: A table with the column node, and any of x, y, boundary, supply, demand and
            supply_error.
        options: Fields of `ReadOptions`, such as `flow_column`, `attributes` and `two_way`, and
            parameters of the method. Auto takes `priors`, which are a `FlowPriors` or a dict of its
            fields. FlowSSL takes `ridge`, how strongly estimates are held to zero (0.1).

    Raises:
        ValueError: If the input or an option is wrong. The message names the place and the cause.

    Examples:
        A well feeds a farm and a mill. Two of the three pipes have a meter.

        >>> import graphfill
        >>> pipes = [("well", "tee"), ("tee", "farm"), ("tee", "mill")]
        >>> meters = {("well", "tee"): 100, ("tee", "farm"): 30}
        >>> result = graphfill.impute_flows(pipes, readings=meters)
        >>> result.table[["source", "target", "flow", "status"]].round()
          source target   flow     status
        0   well    tee  100.0      given
        1    tee   farm   30.0      given
        2    tee   mill   70.0  estimated
    """
    reading, name, function = split_options(options, method, IMPUTERS)
    with stage("Reading"):
        network = read_network(
            edges,
            reading,
            readings=readings,
            nodes=nodes,
            boundary=boundary,
            nonnegative=nonnegative,
        )
    network.require_readings()
    problem = network.problem
    with computing("Imputing"):
        estimate = impute(function, problem)

    by_edge, renamed = _tabulate(network, estimate)
    table = _by_line(by_edge, network, edges)
    return FlowResult(
        table=table,
        method=name,
        notes=(
            *flow_findings(network, name, estimate),
            *network.notes,
            *facts_used(problem, name, estimate.uses),
            *renamed,
        ),
        inputs=paths_among(edges, readings, nodes, boundary),
        cross_validated_error=estimate.cross_validated_error,
        leaks=_tabulate_leaks(network, estimate),
        _network=network,
        _unedited=by_edge,
        _estimate=estimate,
        _index=table.index,
    )


def _tabulate_leaks(network: Network, estimate: FlowEstimate) -> pd.DataFrame:
    rows = [
        (number, leak.size, leak.error, node, probability)
        for number, leak in enumerate(estimate.leaks, start=1)
        for node, probability in zip(network.node_ids[leak.nodes], leak.probabilities, strict=True)
    ]
    return pd.DataFrame(rows, columns=["leak", "size", "size_error", "node", "probability"])


def _tabulate(network: Network, estimate: FlowEstimate) -> tuple[pd.DataFrame, list[str]]:
    problem, flow = network.problem, estimate.flow.ravel()
    edges = np.tile(np.arange(problem.graph.n_edges), problem.n_periods)
    ours: dict[str, Any] = network.ends(edges) | {"flow": flow}
    for name, bound in {"low": estimate.low, "high": estimate.high}.items():
        ours[name] = np.full(flow.size, np.nan) if bound is None else bound.ravel() + 0.0
    ours["status"] = status_column(problem.given.ravel(), np.isnan(flow))
    if network.periods:
        ours["period"] = pd.Series(network.periods).array.repeat(problem.graph.n_edges)
    table, notes = with_own_columns(ours, network.edge_columns, edges)
    if network.is_power_grid:
        table["loading"] = problem.loading(estimate.flow).ravel()
    return table, notes


def _by_line(by_edge: pd.DataFrame, network: Network, source: Any) -> pd.DataFrame:
    """The rows that stand for the input's own, in the kind of table that it came in."""
    edges, table = np.tile(network.shown, network.problem.n_periods), by_edge.copy(deep=False)
    if network.cut is not None:
        period = np.arange(edges.size) // network.shown.size
        table = table.take(period * network.graph.n_edges + edges).reset_index(drop=True)
    return like_input(table, source, network, edges)
