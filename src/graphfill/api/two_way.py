"""Run Auto on counts that are the sum of a road's two directions."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from graphfill.arrays import Floats, Ints
from graphfill.datasets.ids import spelled
from graphfill.datasets.network import Network
from graphfill.flows.auto.imputation import FlowEstimate
from graphfill.flows.knowledge import Knowledge

_DEVIATIONS_IN_90_PERCENT = 1.645


def estimate_with_sums(
    estimate: Callable[[Floats], FlowEstimate],
    network: Network,
    flow: Floats,
    knowledge: Knowledge,
) -> FlowEstimate:
    """`flow` holds half of each count on both links of the network's `two_way` pairs.

    Both halves make the best estimates. But each would vouch for the other when it is left out,
    so the intervals, the error and the suspects come from a second run with one half per road.
    """
    if network.two_way is None or knowledge.reading_error is None:
        return estimate(flow)
    pairs = _in_order_of_names(network, network.two_way[~np.isnan(flow[network.two_way[:, 0]])].T)
    one_half = flow.copy()
    one_half[pairs[1]] = np.nan
    best, checked = estimate(flow), estimate(one_half)

    # The two directions must add up to the count, so only their difference is estimated.
    half, smoothed = flow[pairs], best.smoothed[pairs]
    share = half + (smoothed - smoothed[::-1]) / 2
    margin = _DEVIATIONS_IN_90_PERCENT * knowledge.reading_error[pairs]
    filled = best.flow.copy()
    low, high = np.fmin(checked.low, filled), np.fmax(checked.high, filled)
    for values, offset in (filled, 0), (low, -margin), (high, margin):
        values[pairs] = np.clip(share + offset, 0, 2 * half)
    return replace(checked, flow=filled, low=low, high=high)


def _in_order_of_names(network: Network, pairs: Ints) -> Ints:
    """So that which half is kept does not depend on the order of the rows."""
    first, second = (spelled(network.node_ids[network.graph.tail[links]]) for links in pairs)
    return np.where(first < second, pairs, pairs[::-1])
