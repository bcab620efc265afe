"""Choose the edges to measure next."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from graphfill.api.geo import like_input, set_edge_attributes
from graphfill.api.maps import MappedResult
from graphfill.api.results import with_own_columns
from graphfill.api.running import computing, generator, split_options, whole_number
from graphfill.api.summaries import facts_used
from graphfill.api.types import Edges, GivenGraph, Method, Option, Seed, Selection, Values
from graphfill.errors import InputError
from graphfill.flows.methods import SENSOR_CHOOSERS, choose_sensors
from graphfill.io.destinations import paths_among
from graphfill.io.geo.shapes import Shapes, edge_shapes
from graphfill.io.load import read_network
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.selections import as_selection, read_edge_set
from graphfill.problems import SensorProblem
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.support.progress import stage
from graphfill.support.sharing import restoring_warning_filters
from graphfill.support.wording import counted, listed

if TYPE_CHECKING:
    from graphfill.plots.layers import Scene
    from graphfill.plots.results import Chart


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SensorResult(MappedResult):
    """The edges to measure next, as `select_sensors` returns them.

    `table` has the columns rank, source, target, row and expected_error, then the input's own.
    `row` is the edge's position in the input, from 0. Under Auto, `expected_error` is the model's
    own forecast of the root mean square error with the sensors up to that rank, as a share of
    today's. It is empty for the other methods.
    """

    _chosen: Ints
    _errors: Floats

    def add_to(self, graph: GivenGraph) -> GivenGraph:
        """Set sensor_rank on the chosen edges of a networkx graph, and return it."""
        ranked = self.table.assign(sensor_rank=self.table["rank"])
        set_edge_attributes(graph, ranked, ["sensor_rank"])
        return graph

    def _scene(self, title: str | None, most_periods: int) -> Scene:
        from graphfill.plots.scenes import sensor_scene

        title = title or f"Sensors by {self.method}"
        return sensor_scene(self._network, self._geometry, self._chosen, self._errors, title)

    def _chart(self) -> Chart | None:
        from graphfill.plots.results import error_chart

        return error_chart(self._errors)

    def _shapes(self) -> Shapes | None:
        return edge_shapes(self._network, self._chosen[self.table.index])


@restoring_warning_filters
def select_sensors(
    edges: Edges,
    budget: int,
    method: Method = "auto",
    boundary: Selection | None = None,
    nonnegative: bool | None = None,
    *,
    readings: Values | None = None,
    nodes: Values | None = None,
    allowed: Selection | None = None,
    seed: Seed = 0,
    **options: Option,
) -> SensorResult:
    """Choose `budget` edges that are not measured yet, best first.

    Arguments that are not listed here are those of `impute_flows`. No reading is needed.

    Args:
        budget: How many edges to choose.
        method: Auto, RRQR, RB or Random, in any letter case, or a function of your own. Auto
            learns from the readings so far, and Adaptive is another name for it here.
        allowed: The edges that may get a sensor: a list of ids or of (source, target) pairs, a
            table of them, or a boolean array with an entry per row. Left out, every edge but zone
            connectors. A closed link gets none.
        seed: For the methods that draw random numbers.

    Raises:
        ValueError: If the input or an option is wrong, or there are too few candidates.

    Examples:
        The well has a meter already. A second one tells most on the pipe that feeds two others.

        >>> import graphfill
        >>> pipes = [("well", "tee"), ("tee", "farm"), ("tee", "mill")]
        >>> pipes += [("mill", "yard"), ("mill", "shed")]
        >>> plan = graphfill.select_sensors(pipes, 1, readings={("well", "tee"): 100})
        >>> plan.table[["rank", "source", "target"]]
           rank source target
        0     1    tee   mill
    """
    budget, rng = whole_number(budget, "budget", 1), generator(seed)
    reading, name, function = split_options(options, method, SENSOR_CHOOSERS)
    with stage("Reading"):
        network = read_network(
            edges,
            reading,
            readings=readings,
            nodes=nodes,
            boundary=boundary,
            nonnegative=nonnegative,
        )
    candidates, description = _candidates(network, allowed, reading, budget)
    problem = SensorProblem(network.problem, budget, candidates)
    with computing("Choosing sensors"):
        plan = choose_sensors(function, problem, rng)

    chosen, error = plan.edges, plan.expected_error
    lines = [f"{counted(budget, 'sensor')} by {name}, best first, among {description}."]
    if error is not None:
        basis = "the readings so far" if len(problem.flows.readings) else "the structure alone"
        lines.append(f"From {basis}, the error is expected to fall to {error[-1]:.0%} of today's.")
        if network.periods:
            lines.append("The choice is made for one period that is typical of the series.")
    errors = np.full(budget, np.nan) if error is None else error
    ours = {
        "rank": np.arange(1, budget + 1),
        **network.ends(chosen),
        "row": network.rows[chosen],
        "expected_error": errors.copy(),
    }
    table, notes = with_own_columns(ours, network.edge_columns, chosen)
    return SensorResult(
        table=like_input(table, edges, network, chosen),
        method=name,
        notes=(*lines, *network.notes, *facts_used(problem.flows, name, plan.uses), *notes),
        inputs=paths_among(edges, readings, nodes, boundary, allowed),
        _network=network,
        _chosen=chosen,
        _errors=errors,
    )


def _allowed_edges(network: Network, allowed: Any, options: ReadOptions) -> Mask:
    is_sequence = isinstance(allowed, list | tuple | np.ndarray | pd.Series)
    if not is_sequence or pd.api.types.infer_dtype(allowed) != "boolean":
        return read_edge_set(network, as_selection(allowed), options)
    too_long = network.whole.first_rows is None and len(allowed) > network.shown.size
    if too_long or len(allowed) <= network.rows.max():
        raise InputError(f"allowed has {len(allowed):,} entries, but a mask needs one per row.")
    return pd.Series(allowed, dtype="boolean").to_numpy(bool, na_value=False)[network.rows]


def _candidates(
    network: Network, allowed: Any, options: ReadOptions, budget: int
) -> tuple[Mask, str]:
    """The edges that may be chosen, and a phrase that counts them and those left out."""
    measured = network.problem.measured
    barred = {"measured": measured, "closed": network.problem.shut}
    if allowed is None:
        barred["on zone connectors"] = network.connectors
    else:
        barred["not allowed"] = ~_allowed_edges(network, allowed, options)

    candidates, left_out = np.zeros(network.graph.n_edges, bool), []
    candidates[network.shown] = True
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
            + (advice if measured[network.shown].all() else "")
        )
    return candidates, description
