"""Say which kind of flow a network carries: signed, one-way counts, or two-way totals."""

import numpy as np

from graphfill.errors import InputError
from graphfill.io.directions import BOTH, along_the_traffic
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions
from graphfill.io.tables import names
from graphfill.io.tables.missing import IF_NONE
from graphfill.io.two_way import as_two_way_sums
from graphfill.io.units import litres_per_second
from graphfill.orientation import has_opposite, is_drawn_at_random
from graphfill.support.arrays import Mask
from graphfill.support.wording import counted

# A layer of centrelines has a few opposite rows by accident, as where a crescent leaves a street.
_NEARLY_ALL = 0.98
_REASONS = {
    "input": "as the input says",
    "twins": "since most rows have an opposite twin and no reading is negative",
    "circuits": "since they join up as one-way roads do and no reading is negative",
    "readings": "since none of the many readings is negative",
}


def with_kind_of_flow(network: Network, options: ReadOptions, nonnegative: bool | None) -> Network:
    """Take the user's word, or else infer the kind and note why."""
    problem = network.problem
    negative = problem.readings.edge[problem.readings.value < 0]
    if nonnegative and negative.size:
        raise InputError(
            f"{network.name}: {network.describe_edge(negative[0])} has a negative "
            f"reading, which a one-way link can't have. {IF_NONE} If it is a flow, leave out "
            "nonnegative (--nonnegative)."
        )
    if nonnegative is False or negative.size:
        if nonnegative is None and problem.looks_like_counts:
            network = network.noting(
                f"Rows look like one-way links, but {network.describe_edge(negative[0])} has a "
                f"negative reading, so flows are signed. {IF_NONE}"
            )
        return as_two_way_sums(network) if options.two_way else network

    stated = _stated_reason(network, options)
    if network.directions is not None:
        network = along_the_traffic(network)
    if stated:
        network = network.knowing(counts=True, two_way=_two_way_rows(network, options))
    elif _carries_water(network) and not problem.looks_like_counts:
        return _noted_signed(network.knowing(counts=False), "since water can run either way")
    if options.two_way:
        network = as_two_way_sums(network)
    if nonnegative or options.net:
        return network
    if why := network.problem.why_counts:
        return _noted(network, stated or _REASONS[why])
    return _noted_signed(network, "since nothing shows them to be counts")


def _stated_reason(network: Network, options: ReadOptions) -> str | None:
    if network.directions is not None:
        return "as the column of directions says"
    if network.problem.counts or options.two_way:
        return _REASONS["input"]
    problem = network.problem
    if (
        problem.resistance is None
        and not problem.looks_like_counts
        and names.is_count(network.flow_name)
    ):
        return f"since they are called {network.flow_name!r}"
    return None


def _carries_water(network: Network) -> bool:
    """Any pipe can run backwards, however many meters read forwards."""
    columns = map(names.plain, network.edge_columns)
    return bool(litres_per_second(network.unit or "")) or any(map(names.is_of_pipes, columns))


def _two_way_rows(network: Network, options: ReadOptions) -> Mask:
    """The rows that stand alone for both directions of a street."""
    graph = network.graph
    lone = ~has_opposite(graph)
    if network.directions is not None:
        return lone & (network.directions == BOTH)
    if network.problem.counts and not options.two_way:
        return np.zeros_like(lone)
    # Daily traffic is reported for both directions together.
    as_totals = options.two_way or names.is_daily_traffic(network.flow_name)
    return lone & ((as_totals and lone.mean() > _NEARLY_ALL) or is_drawn_at_random(graph))


def _noted_signed(network: Network, reason: str) -> Network:
    """A model of water or power leaves nothing to infer."""
    if network.problem.resistance is not None or not len(network.problem.readings):
        return network
    return network.noting(
        f"Flows are taken as signed, {reason}. "
        "If none can be negative, set nonnegative=True (--nonnegative)."
    )


def _noted(network: Network, reason: str) -> Network:
    totals = network.problem.totals
    if not totals.any():
        return network.noting(
            f"Rows are taken as one-way links with nonnegative flows, {reason}. "
            "If they are not, set nonnegative=False (--signed)."
        )
    advice = " If all are one-way, set nonnegative=True (--nonnegative)."
    return network.noting(
        f"Flows are taken as counts, {reason}. {counted(totals.sum(), 'row')} without an opposite "
        "one stand for both directions together, however they are drawn."
        + advice
        * (network.directions is None)
    )
