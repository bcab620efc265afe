"""Fill in the flows that were not measured."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from graphfill.api.assumptions import (
    closed_edges,
    for_auto,
    for_published_method,
    read_flow_network,
)
from graphfill.api.destinations import paths_among
from graphfill.api.geography import Shapes, edge_shapes
from graphfill.api.results import Result, status_column, with_own_columns, without_caches
from graphfill.api.running import computing, split_options
from graphfill.arrays import Floats, Ints, Mask
from graphfill.datasets.network import Network, Period
from graphfill.methods import IMPUTERS, canonical_name, load_method
from graphfill.progress import track
from graphfill.wording import counted, listed, tally

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SUSPECTS_NAMED = 5


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FlowResult(Result):
    """`table` has the columns source, target, flow, low, high and status, then the input's own.

    With readings over time it has a column period too, and all edges once per period.

    Attributes:
        cross_validated_error: Under Auto, the error in predicting each reading from the others,
            relative to the readings' size; the mean over periods. NaN if it can't be told.
    """

    cross_validated_error: float
    _network: Network
    _unedited: pd.DataFrame  # The user may change `table` before asking for `suspects`.
    _suspects: Ints
    _expected: Floats

    @cached_property
    def suspects(self) -> pd.DataFrame:
        """The readings that contradict the others, under their index in `table`.

        The column expected holds the flow that the others imply.
        """
        rows = self._unedited.take(self._suspects)
        ours = {name: column.array for name, column in rows.iloc[:, :3].items()}
        table, _ = with_own_columns(ours | {"expected": self._expected}, rows.iloc[:, 6:])
        return table.set_axis(self._suspects)

    def _figure(self) -> "Figure":
        from graphfill.plots.results import flows_figure

        per_period = -1, self._network.graph.n_edges
        table = self.table.sort_index()
        flow = table["flow"].to_numpy().reshape(per_period)
        given = table["status"].eq("given").to_numpy().reshape(per_period)
        return flows_figure(self._network, flow, given, f"Flows by {self.method}")

    def _shapes(self) -> Shapes | None:
        return edge_shapes(self._network, self.table.index.to_numpy() % self._network.graph.n_edges)


@dataclass(frozen=True, eq=False)
class _Filled:
    """One period's answer."""

    flow: Floats
    low: Floats
    high: Floats
    suspects: Ints
    expected: Floats  # What the other readings imply for each suspect.
    error: float = np.nan


def impute_flows(
    edges: Any,
    method: str = "auto",
    boundary: Any = None,
    nonnegative: bool | None = None,
    *,
    readings: Any = None,
    nodes: Any = None,
    **options: Any,
) -> FlowResult:
    """Estimate the flow on every edge from the flows measured on some.

    A positive flow runs from source to target. Each row is an edge of its own.

    Args:
        edges: A DataFrame with the columns source, target and flow (NaN where unmeasured), a
            path, a networkx graph or a SciPy sparse matrix.
        method: Auto, FlowSSL, LineGraph or ZeroFill, in any letter case.
        boundary: Nodes where flow may enter or leave the network, or a file that lists them.
        nonnegative: Whether rows are one-way links, whose flows can't be negative. Left out, it
            is true for TNTP links, and where most rows have an opposite twin and no reading is
            negative.
        readings: Measured flows, by edge id or by end nodes: a path, DataFrame, Series or dict.
        nodes: A table with the column node, and any of x, y, boundary, supply, demand and
            supply_error.
        options: Fields of `graphfill.datasets.options.ReadOptions`, such as `flow_column` and
            `two_way`, and parameters of the method, such as FlowSSL's `ridge`.

    Raises:
        ValueError: If the input or an option is wrong. The message names the place and the cause.
    """
    method = canonical_name(str(method), IMPUTERS)
    function = load_method(method, IMPUTERS)
    reading, parameters = split_options(options, method, function)
    network, named = read_flow_network(edges, reading, readings, nodes, boundary, nonnegative)
    measured = network.measured_flow()
    periods = network.periods or (Period(None, measured),)

    if method == "Auto":
        network = for_auto(network, nonnegative)
        fill = partial(_fill_by_auto, network, parameters)
    else:
        network, told = for_published_method(network, method, function, named, nonnegative)
        fill = partial(_fill_as_published, network, partial(function, **parameters, **told))
    with computing("Imputing", method, network.graph.n_edges * len(periods)):
        answers = [
            _without_interval(period.flow) if np.isnan(period.flow).all() else fill(period)
            for period in (track(periods, "period") if network.periods else periods)
        ]

    flow, given = _with_readings(network, periods, answers)
    table, notes = _tabulate(network, answers, flow, given)
    suspects = np.concatenate([n * a.flow.size + a.suspects for n, a in enumerate(answers)])
    errors = [answer.error for answer in answers if not np.isnan(answer.error)]
    error = float(np.mean(errors)) if errors else np.nan
    findings = _findings(network, method, given, np.isnan(flow), suspects, error)
    return FlowResult(
        table=table,
        method=method,
        notes=(*findings, *network.notes, *notes),
        inputs=paths_among(edges, readings, nodes, boundary),
        cross_validated_error=error,
        _network=without_caches(network),
        _unedited=table.copy(deep=False),
        _suspects=suspects,
        _expected=np.concatenate([answer.expected for answer in answers]),
    )


def _fill_by_auto(network: Network, parameters: dict[str, Any], period: Period) -> _Filled:
    from graphfill.flows.auto.imputation import estimate_flows

    knowledge = period.knowledge(network.knowledge)
    found = estimate_flows(network.graph, period.flow, knowledge, **parameters)
    expected = found.predicted[found.suspects]
    return _Filled(
        found.flow, found.low, found.high, found.suspects, expected, found.cross_validated_error
    )


def _fill_as_published(
    network: Network, function: Callable[..., Floats], period: Period
) -> _Filled:
    flow = np.where(closed_edges(network), 0.0, period.flow)
    return _without_interval(function(network.graph, flow))


def _without_interval(flow: Floats) -> _Filled:
    empty = np.full(flow.size, np.nan)
    return _Filled(flow, empty, empty, np.empty(0, np.int64), np.empty(0))


def _with_readings(
    network: Network, periods: Sequence[Period], answers: Sequence[_Filled]
) -> tuple[Floats, Mask]:
    """The flows, period after period, and which of them were given."""
    reading = np.array([period.flow for period in periods])
    given = ~np.isnan(reading)
    if network.two_way is not None:
        given[:, network.two_way.ravel()] = False
    # Adding 0 turns −0.0 into 0.0.
    flow = np.where(given, reading, np.array([answer.flow for answer in answers]) + 0.0)
    return flow.ravel(), given.ravel()


def _tabulate(
    network: Network, answers: Sequence[_Filled], flow: Floats, given: Mask
) -> tuple[pd.DataFrame, list[str]]:
    n_edges = network.graph.n_edges
    edges = np.tile(np.arange(n_edges), len(answers))
    ours = network.ends(edges) | {
        "flow": flow,
        "low": np.concatenate([answer.low for answer in answers]) + 0.0,
        "high": np.concatenate([answer.high for answer in answers]) + 0.0,
        "status": status_column(given, np.isnan(flow)),
    }
    if network.periods:
        ours["period"] = pd.Series([period.name for period in network.periods]).array.repeat(
            n_edges
        )
    return with_own_columns(ours, network.edge_columns, edges)


def _findings(
    network: Network, method: str, given: Mask, unknown: Mask, suspects: Ints, error: float
) -> list[str]:
    n_edges = network.graph.n_edges
    when = f" in {counted(len(network.periods), 'period')}" if network.periods else ""
    unit = f"Flows are in {network.unit}. " if network.unit else ""
    lines = [
        f"Flows by {method} on {counted(n_edges, 'edge')}{when}: {tally(given, unknown)}.",
        f"{unit}A positive flow runs from source to target"
        + ("; none is negative." if network.knowledge.nonnegative else ", a negative one back."),
    ]
    if method == "Auto":
        check = f"Cross-validated error: {error:.0%} of the readings' size."
        check = "There are too few readings to cross-validate." if np.isnan(error) else check
        lines.append(f"low and high bound a 90% interval. {check}")
    if len(suspects):
        names = [
            network.describe_edge(row % n_edges)
            + (f" at {network.periods[row // n_edges].name}" if network.periods else "")
            for row in suspects[:_SUSPECTS_NAMED]
        ]
        lines.append(
            f"Check the readings that contradict the rest: {listed(names, len(suspects))}."
        )
    if unknown.any():
        lines.append("Unknown flows are left empty: no reading bears on them.")
    if n_closed := closed_edges(network).sum():
        lines.append(f"No flow passes through {counted(n_closed, 'closed link')}.")
    if network.two_way is not None:
        lines.append(
            f"On {counted(len(network.two_way), 'road')} the count is the sum of both directions. "
            "Their shares are estimates."
        )
    return lines
