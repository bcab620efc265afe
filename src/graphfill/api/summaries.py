"""Word what a method for flows found, and what it drew on."""

from collections.abc import Collection

import numpy as np

from graphfill.estimates import COVERAGE, FlowEstimate
from graphfill.io.network import Network
from graphfill.problems import FlowProblem, Readings
from graphfill.support.wording import counted, listed, tally

_EDGES_NAMED = 5
_FACTS = {
    "boundary": "boundary nodes",
    "supply": "supply/demand",
    "capacity": "capacities",
    "reading_error": "the readings' errors",
    "resistance": "resistances",
    "travel_cost": "travel costs",
    "prior": "the model's own flows",
}


def flow_findings(network: Network, method: str, estimate: FlowEstimate) -> list[str]:
    problem, unknown = network.problem, np.isnan(estimate.flow)
    when = f" in {counted(len(network.periods), 'period')}" if network.periods else ""
    unit = f"Flows are in {network.unit}. " if network.unit else ""
    never_negative = problem.nonnegative and not (estimate.flow < 0).any()
    lines = [
        f"Flows by {method} on {counted(problem.graph.n_edges, 'edge')}{when}: "
        f"{tally(problem.given, unknown)}.",
        f"{unit}A positive flow runs from source to target"
        + ("; none is negative." if never_negative else ", a negative one back."),
    ]
    if checks := _checks(estimate):
        lines.append(" ".join(checks))
    lines += estimate.notes
    if estimate.suspects is not None and len(estimate.suspects):
        suspects = _described(network, problem.readings[estimate.suspects])
        lines.append(f"Check the readings that contradict the rest: {suspects}.")
    if unknown.any():
        lines.append("Unknown flows are left empty: no reading bears on them.")
    if n_closed := problem.shut.sum():
        lines.append(f"No flow passes through {counted(n_closed, 'closed link')}.")
    if n_roads := np.unique(problem.readings.edge[problem.readings.is_sum]).size:
        lines.append(
            f"On {counted(n_roads, 'road')} the count is the sum of both directions. "
            "Their shares are estimates."
        )
    return lines


def facts_used(problem: FlowProblem, method: str, uses: Collection[str] | None) -> list[str]:
    """Which of the things that the problem knows a method used, and which it ignored."""
    if uses is None:
        return []
    known = {
        name: words
        for name, words in _FACTS.items()
        if (values := getattr(problem, name)) is not None
        and (values if values.dtype == bool else np.isfinite(values)).any()
    }
    lines = []
    if "named_boundary" in uses and problem.named_boundary is not None:
        del known["boundary"]
        named = counted(problem.named_boundary.sum(), "node")
        lines.append(f"Flow may enter or leave only at the {named} you named.")
    if used := [words for name, words in known.items() if name in uses]:
        lines.append(f"{method} also uses {listed(used)}.")
    ignored = [words for name, words in known.items() if name not in uses]
    if problem.nonnegative and "nonnegative" not in uses:
        ignored.append("that flows are nonnegative")
    if ignored:
        lines.append(f"{method} ignores {listed(ignored)}. Auto uses them.")
    return lines


def _checks(estimate: FlowEstimate) -> list[str]:
    checks = [] if estimate.low is None else [f"low and high bound a {COVERAGE:.0%} interval."]
    if not np.isnan(error := estimate.cross_validated_error):
        checks.append(f"Cross-validated error: {error:.0%} of the readings' size.")
    elif estimate.held_out is not None:
        checks.append("There are too few readings to cross-validate.")
    return checks


def _described(network: Network, readings: Readings) -> str:
    names = [
        network.describe_edge(edge) + (f" at {network.periods[period]}" if network.periods else "")
        for edge, period in zip(readings.edge[:_EDGES_NAMED], readings.period, strict=False)
    ]
    return listed(names, len(readings))
