"""Say which kind of flow a network carries: signed, or counts on one-way links."""

from graphfill.errors import InputError
from graphfill.io.network import Network


def with_kind_of_flow(network: Network, nonnegative: bool | None) -> Network:
    """Hold the readings against the user's word, or else note what is inferred from them."""
    problem = network.problem
    negative = problem.readings.edge[problem.readings.value < 0]
    if nonnegative and negative.size:
        raise InputError(
            f"{network.name}: {network.describe_edge(negative[0])} has a negative "
            "reading, which a one-way link can't have. Leave out nonnegative (--nonnegative)."
        )
    if nonnegative is not None:
        return network.knowing(counts=nonnegative)
    if not problem.looks_like_counts:
        return network
    if negative.size:
        return network.noting(
            f"Rows look like one-way links, but {network.describe_edge(negative[0])} "
            "has a negative reading, so flows are signed. Leave its cell empty if it is unknown."
        )
    reason = "as the input says"
    if not problem.counts:
        reason = "since most rows have an opposite twin and no reading is negative"
    return network.noting(
        f"Rows are taken as one-way links with nonnegative flows, {reason}. "
        "If they are not, set nonnegative=False (--signed)."
    )
