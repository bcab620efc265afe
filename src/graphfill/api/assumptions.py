"""Read a flow network, add what the user says about it, and word what the method will assume."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from graphfill.api.ticker import stage
from graphfill.arrays import Floats, Mask
from graphfill.datasets.network import Network
from graphfill.datasets.options import ReadOptions
from graphfill.datasets.reading import read_network
from graphfill.datasets.selections import read_node_set
from graphfill.errors import InputError
from graphfill.wording import counted, listed

_FACTS = {
    "boundary": "boundary nodes",
    "supply": "supply/demand",
    "capacity": "capacities",
    "reading_error": "the readings' errors",
    "resistance": "resistances",
    "travel_cost": "travel costs",
}


def read_flow_network(
    edges: Any,
    options: ReadOptions,
    readings: Any,
    nodes: Any,
    boundary: Any,
    nonnegative: bool | None,
) -> tuple[Network, Mask | None]:
    """The network, and the boundary that the user named, which adds to the file's own."""
    with stage("Reading"):
        network = read_network(
            edges, options, readings=readings, nodes=nodes, nonnegative=nonnegative
        )
    if boundary is None:
        return network, None
    named = np.zeros(network.graph.n_nodes, bool)
    named[read_node_set(network, as_selection(boundary))] = True
    own = network.knowledge.boundary
    return network.knowing(boundary=named if own is None else named | own), named


def as_selection(selection: Any) -> Any:
    """A list or a table stays as it is. Anything else is a file's name, or else a single id."""
    is_file = isinstance(selection, str) and Path(selection).expanduser().is_file()
    return [selection] if np.isscalar(selection) and not is_file else selection


def for_auto(network: Network, nonnegative: bool | None) -> Network:
    """Settle whether flows can be negative, and note everything that `auto` is told."""
    network = _with_sign_settled(network, nonnegative).knowing(summed=network.two_way)
    network = _without_broken_capacities(network)
    facts = _known_facts(network)
    return network.noting(f"Auto also uses {listed(facts)}.") if facts else network


def for_published_method(
    network: Network,
    method: str,
    function: Callable[..., Any],
    boundary: Mask | None,
    nonnegative: bool | None,
) -> tuple[Network, dict[str, Mask]]:
    """Note what the method ignores. Also returns the named `boundary`, if the method takes one."""
    ignored = _known_facts(network) + (["nonnegative"] if nonnegative else [])
    arguments = {}
    takes_boundary = "boundary" in inspect.signature(function).parameters
    if takes_boundary and boundary is not None and boundary.any():
        arguments["boundary"] = boundary
        ignored.remove(_FACTS["boundary"])
        network = network.noting(
            f"Flow may enter or leave only at the {counted(boundary.sum(), 'node')} you named."
        )
    if ignored:
        network = network.noting(f"{method} ignores {listed(ignored)}. Auto uses them.")
    return network.knowing(nonnegative=False), arguments


def readings_of(network: Network) -> Floats:
    return np.full(network.graph.n_edges, np.nan) if network.flow is None else network.flow


def closed_edges(network: Network) -> Mask:
    closed = network.knowledge.closed
    return np.zeros(network.graph.n_edges, bool) if closed is None else closed


def _readings(network: Network) -> list[Floats]:
    return [period.flow for period in network.periods] or [readings_of(network)]


def _with_sign_settled(network: Network, nonnegative: bool | None) -> Network:
    if nonnegative not in (None, True, False):
        raise InputError(f"nonnegative is True, False or None, not {nonnegative!r}.")
    negative = np.any([flow < 0 for flow in _readings(network)], axis=0)
    if nonnegative and negative.any():
        raise InputError(
            f"{network.name}: {network.describe_edge(int(negative.argmax()))} has a negative "
            "reading, which a one-way link can't have. Leave out nonnegative (--nonnegative)."
        )
    if nonnegative is not None or not network.has_one_way_links:
        return network.knowing(nonnegative=bool(nonnegative))
    if negative.any():
        return network.knowing(nonnegative=False).noting(
            f"Rows look like one-way links, but {network.describe_edge(int(negative.argmax()))} "
            "has a negative reading, so flows are signed. Leave its cell empty if it is unknown."
        )
    reason = "as the input says"
    if not network.knowledge.nonnegative:
        reason = "since most rows have an opposite twin and no reading is negative"
    return network.knowing(nonnegative=True).noting(
        f"Rows are taken as one-way links with nonnegative flows, {reason}. "
        "If they are not, set nonnegative=False (--signed)."
    )


def _without_broken_capacities(network: Network) -> Network:
    """A capacity per hour beside counts per day would cut every estimate short."""
    capacity = network.knowledge.capacity
    if capacity is None:
        return network
    excess = np.abs(readings_of(network)) - capacity
    if np.sum(excess > 0) <= np.sum(excess <= 0):
        return network
    return network.knowing(capacity=None).noting(
        "Most readings exceed their edge's capacity, so the capacities are ignored. "
        "Are they in another unit?"
    )


def _known_facts(network: Network) -> list[str]:
    known = vars(network.knowledge) | (network.periods[0].overrides if network.periods else {})
    return [
        words
        for name, words in _FACTS.items()
        if (values := known.get(name)) is not None
        and (values if values.dtype == bool else np.isfinite(values)).any()
    ]
