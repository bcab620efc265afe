"""Choose the edges to measure next."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from graphfill.api.assumptions import (
    as_selection,
    closed_edges,
    for_auto,
    for_published_method,
    read_flow_network,
    readings_of,
)
from graphfill.api.destinations import paths_among
from graphfill.api.geography import Shapes, edge_shapes
from graphfill.api.results import Result, with_own_columns, without_caches
from graphfill.api.running import computing, generator, split_options, whole_number
from graphfill.arrays import Ints, Mask
from graphfill.datasets.network import Network
from graphfill.datasets.options import ReadOptions, how_to_set
from graphfill.datasets.selections import read_edge_set
from graphfill.errors import InputError
from graphfill.methods import SENSOR_CHOOSERS, canonical_name, load_method
from graphfill.wording import counted, listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The pipeline's Adaptive takes readings as it goes. A user takes them between calls of Auto.
_PLANNER = "graphfill.flows.auto.sensors:plan_sensors"
_METHODS = {"Auto": _PLANNER, **SENSOR_CHOOSERS, "Adaptive": _PLANNER}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SensorResult(Result):
    """`table` has the columns rank, source, target, row and expected_error, then the input's own.

    `row` is the edge's position in the input, from 0. Under Auto, `expected_error` is the error
    that is expected to remain with the sensors up to that rank, as a share of today's.
    """

    _network: Network
    _chosen: Ints

    def _figure(self) -> "Figure":
        from graphfill.plots.results import sensors_figure

        measured = ~np.isnan(readings_of(self._network))
        error = self.table["expected_error"].sort_index().to_numpy()
        title = f"Sensors by {self.method}"
        return sensors_figure(self._network, self._chosen, measured, error, title)

    def _shapes(self) -> Shapes | None:
        return edge_shapes(self._network, self._chosen[self.table.index])


def select_sensors(
    edges: Any,
    budget: int,
    method: str = "auto",
    boundary: Any = None,
    nonnegative: bool | None = None,
    *,
    readings: Any = None,
    nodes: Any = None,
    allowed: Any = None,
    seed: int = 0,
    **options: Any,
) -> SensorResult:
    """Choose `budget` edges that are not measured yet, best first.

    Arguments that are not listed here are those of `impute_flows`. No reading is needed.

    Args:
        method: Auto, RRQR, RB or Random, in any letter case. Auto learns from the readings so far.
        allowed: The edges that may get a sensor: a list of ids or of (source, target) pairs, a
            table of them, or a boolean array with an entry per row. Left out, every edge but zone
            connectors. A closed link gets none.
        seed: For the methods that draw random numbers.

    Raises:
        ValueError: If the input or an option is wrong, or there are too few candidates.
    """
    method = canonical_name(str(method), _METHODS)
    function = load_method(method, _METHODS)
    budget, rng = whole_number(budget, "budget", 1), generator(seed)
    reading, parameters = split_options(options, method, function)
    network, named = read_flow_network(edges, reading, readings, nodes, boundary, nonnegative)
    graph, flow = network.graph, readings_of(network)
    candidates, description = _candidates(network, allowed, reading, budget)

    lines = [f"{counted(budget, 'sensor')} by {method}, best first, among {description}."]
    if _METHODS[method] == _PLANNER:
        network = for_auto(network, nonnegative)
        with computing("Choosing sensors", "Auto", graph.n_edges):
            plan = function(
                graph, budget, flow, network.knowledge, allowed=candidates, **parameters
            )
        chosen, error = plan.edges, plan.expected_error
        basis = "the structure alone" if np.isnan(flow).all() else "the readings so far"
        lines.append(f"From {basis}, the error is expected to fall to {error[-1]:.0%} of today's.")
        if network.periods:
            lines.append("The choice rests on each edge's mean reading over the periods.")
    else:
        network, told = for_published_method(network, method, function, named, nonnegative)
        known = ~np.isnan(flow) | closed_edges(network)
        with computing("Choosing sensors", method, graph.n_edges):
            chosen = function(
                graph, budget, rng, measured=known, allowed=candidates, **parameters, **told
            )
        error = np.full(budget, np.nan)

    ours = {
        "rank": np.arange(1, budget + 1),
        **network.ends(chosen),
        "row": network.rows[chosen],
        "expected_error": error,
    }
    table, notes = with_own_columns(ours, network.edge_columns, chosen)
    return SensorResult(
        table=table,
        method=method,
        notes=(*lines, *network.notes, *notes),
        inputs=paths_among(edges, readings, nodes, boundary, allowed),
        _network=without_caches(network),
        _chosen=chosen,
    )


def _allowed_edges(network: Network, allowed: Any, options: ReadOptions) -> Mask:
    is_sequence = isinstance(allowed, list | tuple | np.ndarray | pd.Series)
    if not is_sequence or pd.api.types.infer_dtype(allowed) != "boolean":
        return read_edge_set(network, as_selection(allowed), options)
    too_long = network.first_rows is None and len(allowed) > network.graph.n_edges
    if too_long or len(allowed) <= network.rows.max():
        raise InputError(f"allowed has {len(allowed):,} entries, but a mask needs one per row.")
    return pd.Series(allowed, dtype="boolean").to_numpy(bool, na_value=False)[network.rows]


def _candidates(
    network: Network, allowed: Any, options: ReadOptions, budget: int
) -> tuple[Mask, str]:
    """The edges that may be chosen, and a phrase that counts them and those left out."""
    measured = ~np.isnan(readings_of(network))
    barred = {"measured": measured, "closed": closed_edges(network)}
    if allowed is None:
        barred["on zone connectors"] = network.connectors
    else:
        barred["not allowed"] = ~_allowed_edges(network, allowed, options)

    candidates, left_out = np.ones(network.graph.n_edges, bool), []
    for reason, edges in barred.items():
        if count := np.sum(candidates & edges):
            left_out.append(f"{count:,} {reason}")
        candidates &= ~edges
    description = counted(candidates.sum(), "candidate edge")
    if left_out:
        description += f" (left out: {listed(left_out)})"
    if budget > candidates.sum():
        advice = f" To plan as if nothing were measured, set {how_to_set('ignore_flows')}."
        raise InputError(
            f"{network.name} has only {description}, too few for a budget of {budget:,}."
            + (advice if measured.all() else "")
        )
    return candidates, description
