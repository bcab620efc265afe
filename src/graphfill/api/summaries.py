"""Word what a method for flows found, and what it drew on."""

from collections.abc import Collection, Iterator

import numpy as np

from graphfill.api.suspects import Episode, episodes
from graphfill.estimates import COVERAGE, FlowEstimate
from graphfill.io.ids import spell
from graphfill.io.network import Network
from graphfill.io.tables.missing import IF_NONE
from graphfill.problems import FlowProblem
from graphfill.support.arrays import Ints
from graphfill.support.wording import counted, listed, tally

_EDGES_NAMED, _COLUMNS_NAMED = 5, 5
# A column with a smaller share in the estimates' variance did not matter.
_LEAST_IMPORTANCE = 0.05
# The stated error speaks for all estimates, if no more than this share is unlike the readings.
_FEW_UNLIKE = 0.1
_ROUNDING = 1.001
# An edge is idle below the first share of the mean flow, and closed below the second of its own.
_IDLE, _NEARLY_CLOSED = 1e-3, 0.25
_FACTS = {
    "boundary": "boundary nodes",
    "supply": "supply/demand",
    "capacity": "capacities",
    "reading_error": "the readings' errors",
    "resistance": "resistances",
    "travel_cost": "travel times",
    "prior": "the model's own flows",
}


def flow_findings(network: Network, method: str, estimate: FlowEstimate) -> list[str]:
    problem, shown, unknown = network.problem, network.shown, np.isnan(estimate.flow)
    when = f" in {counted(len(network.periods), 'period')}" if network.periods else ""
    unit = f"Flows are in {network.unit}. " if network.unit else ""
    lines = [
        f"Flows by {method} on {counted(shown.size, 'line' if network.cut else 'edge')}{when}: "
        f"{tally(problem.given[..., shown], unknown[..., shown])}.",
        unit + _meaning(problem, estimate),
    ]
    if checks := _checks(estimate):
        lines.append(" ".join(checks))
    lines += [*_representation(problem, estimate), *_columns(problem, estimate), *estimate.notes]
    if doubted := episodes(problem, estimate):
        suspects = listed(
            [_episode(network, each) for each in doubted[:_EDGES_NAMED]], len(doubted)
        )
        lines.append(f"Check the readings that contradict the rest: {suspects}.")
    lines += _faults(network, estimate)
    if network.is_power_grid:
        lines += _overloads(network, estimate)
    elif problem.capacity is not None:
        above = (np.abs(estimate.flow) > _ROUNDING * problem.capacity) & (problem.capacity > 0)
        period, edge = np.nonzero(np.atleast_2d(above & ~problem.given))
        if edge.size:
            lines.append(f"Estimates exceed the capacity of {_described(network, edge, period)}.")
    if unknown.any():
        why = "no reading bears on them"
        if not problem.readings.value.any():
            why = "readings of 0 alone say nothing of how large they are"
        lines.append(f"Unknown flows are left empty: {why}.")
    elif (problem.given | problem.shut).all():
        lines.append(
            f"Nothing was estimated, since every open edge has a reading.{_zeros(problem)}"
        )
    is_used = np.nan_to_num(np.atleast_2d(estimate.flow)).any(axis=0)
    if n_closed := np.count_nonzero(problem.shut & ~is_used):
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
    if problem.physics is not None and "prior" in uses and "physics" not in uses:
        lines.append(
            "The model's equations, and any pressures, are not used: they take signed flows, and "
            "at most 4,000 meters, or fewer on a large network."
        )
    ignored = [words for name, words in known.items() if name not in uses]
    if problem.nonnegative and "nonnegative" not in uses:
        ignored.append("that flows are nonnegative")
    if ignored:
        lines.append(f"{method} ignores {listed(ignored)}. Auto uses them.")
    return lines


def _overloads(network: Network, estimate: FlowEstimate) -> list[str]:
    worst = np.nan_to_num(np.atleast_2d(network.problem.loading(estimate.flow))).max(axis=0)
    edges = np.argsort(-worst, kind="stable")[: np.sum(worst > _ROUNDING)]
    names = [f"{network.describe_edge(edge)} ({worst[edge]:.0%})" for edge in edges[:_EDGES_NAMED]]
    return [f"Overloaded, so above capacity: {listed(names, edges.size)}."] if names else []


def _faults(network: Network, estimate: FlowEstimate) -> list[str]:
    def named(nodes: Ints) -> str:
        names = [repr(spell(name)) for name in network.node_ids[nodes[:_EDGES_NAMED]]]
        return listed(names, nodes.size)

    lines = []
    for leak in estimate.leaks:
        amount = f"{abs(leak.size):,.{max(0, 2 - int(np.log10(abs(leak.size))))}f} {network.unit}"
        what = f"About {amount} enters from outside the model"
        if leak.size > 0:
            cause = "an unmodelled load or higher losses" if network.is_power_grid else "a leak"
            what = f"About {amount} goes missing, as through {cause}"
        since = "" if leak.since is None else f", by {network.periods[leak.since]} at the latest"
        lines.append(f"{what}{since}. Its likeliest nodes: {named(leak.nodes)}.")
    if states := list(_other_states(network, estimate)):
        shown = listed(states[:_EDGES_NAMED], len(states))
        lines.append(f"The readings show another state than the model's: {shown}.")
    if (gauges := estimate.suspect_gauges) is not None and gauges.size:
        lines.append(f"Check the pressures or levels that contradict the rest, at {named(gauges)}.")
    return lines


def _other_states(network: Network, estimate: FlowEstimate) -> Iterator[str]:
    """Each switched edge with its state, where the model has flow in it and where it has none."""
    prior = network.problem.prior
    if estimate.switched is None or estimate.switched_in is None or prior is None:
        return
    found, modelled = np.abs(np.broadcast_arrays(np.atleast_2d(estimate.flow), prior))
    on, off = ("in service", "out of service") if network.is_power_grid else ("open", "closed")
    for edge, is_switched in zip(estimate.switched, estimate.switched_in.T, strict=True):
        is_idle = modelled[:, edge] <= _IDLE * modelled.mean()
        for periods in map(np.flatnonzero, (is_switched & is_idle, is_switched & ~is_idle)):
            real, usual = found[periods, edge].sum(), modelled[periods, edge].sum()
            if real == usual:
                continue
            if is_idle[periods[0]]:
                state = f"is {on}"
            elif real < _NEARLY_CLOSED * usual:
                state = f"is {off}"
            else:
                state = f"carries {real / usual:.0%} of the model's flow"
            yield f"{network.describe_edge(edge)} {state}{_when(network, periods)}"


def _when(network: Network, periods: Ints) -> str:
    if not network.periods:
        return ""
    first, last = (network.periods[period] for period in periods[[0, -1]])
    if periods.size == 1:
        return f" at {first}"
    some = "" if np.ptp(periods) < periods.size else f" in {counted(periods.size, 'period')}"
    return f"{some} from {first} to {last}"


def _zeros(problem: FlowProblem) -> str:
    n_zeros = np.sum(problem.readings.value == 0)
    return f" The value 0 stands in {counted(n_zeros, 'reading')}. {IF_NONE}" if n_zeros else ""


def _meaning(problem: FlowProblem, estimate: FlowEstimate) -> str:
    if problem.totals.all():
        return "Each flow is the total of both directions."
    if problem.nonnegative and not (estimate.flow < 0).any():
        return "A positive flow runs from source to target; none is negative."
    return "A positive flow runs from source to target, a negative one back."


def _representation(problem: FlowProblem, estimate: FlowEstimate) -> list[str]:
    if estimate.unrepresented is None:
        return []
    estimated = np.atleast_2d(~np.isnan(estimate.flow) & ~problem.given)
    unlike = estimated & (estimate.unrepresented > 0.5)
    if (n_unlike := unlike.any(axis=0).sum()) <= _FEW_UNLIKE * estimated.any(axis=0).sum():
        return []
    alike = counted(estimated.any(axis=0).sum() - n_unlike, "estimated edge")
    return [
        f"The readings are no random sample. That error speaks only for the {alike} like the "
        f"measured ones. The other {n_unlike:,} may be far worse, and have wider intervals."
    ]


def _columns(problem: FlowProblem, estimate: FlowEstimate) -> list[str]:
    shares = estimate.importance
    if not shares:
        return []
    useful = sorted((n for n in shares if shares[n] >= _LEAST_IMPORTANCE), key=lambda n: -shares[n])
    if not useful:
        return []
    named = listed([repr(name) for name in useful[:_COLUMNS_NAMED]], len(useful))
    return [f"The columns that mattered, most first: {named}."]


def _checks(estimate: FlowEstimate) -> list[str]:
    checks = [] if estimate.low is None else [f"low and high bound a {COVERAGE:.0%} interval."]
    error, in_gaps = estimate.cross_validated_error, estimate.gap_error
    if not np.isnan(in_gaps):
        checks.append(
            f"Cross-validated error: {in_gaps:.0%} of the readings' size in the meters' gaps"
        )
        checks[-1] += (
            "."
            if np.isnan(error) or error == in_gaps
            else f", and {error:.0%} on edges without a meter."
        )
    elif not np.isnan(error):
        checks.append(f"Cross-validated error: {error:.0%} of the readings' size.")
    elif estimate.held_out is not None:
        checks.append("There are too few readings to cross-validate.")
    return checks


def _episode(network: Network, episode: Episode) -> str:
    readings = network.problem.readings[episode.readings]
    if len(readings) == 1:
        return _described(network, readings.edge, readings.period)
    first, last = (network.periods[period] for period in readings.period[[0, -1]])
    return f"{network.describe_edge(readings.edge[0])} ({episode.fault} from {first} to {last})"


def _described(network: Network, edges: Ints, periods: Ints) -> str:
    names = [
        network.describe_edge(edge) + (f" at {network.periods[period]}" if network.periods else "")
        for edge, period in zip(edges[:_EDGES_NAMED], periods, strict=False)
    ]
    return listed(names, edges.size)
