"""Choose the seeds: the nodes whose class a method may see."""

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.problems import UNKNOWN
from graphfill.support.arrays import Ints


def draw_seeds(
    classes: Ints,
    fraction: float,
    rng: np.random.Generator,
    *,
    stratified: bool = True,
    within: Ints | None = None,
) -> Ints:
    """`classes` with all but `fraction` of the known ones replaced by `UNKNOWN`.

    If `stratified`, each class keeps its rounded share, and the first class absorbs the rounding
    as far as it can. `within` is an earlier result, whose seeds are the only candidates. So a
    class, or the whole set, may end up with fewer seeds than its share, or with none.
    """
    if not 0 <= fraction <= 1:
        raise InputError(f"The labeled fraction must be between 0 and 1, not {fraction}.")
    sizes = np.bincount(classes[classes != UNKNOWN], minlength=1)
    total = round(fraction * sizes.sum())
    candidates = np.flatnonzero((classes if within is None else within) != UNKNOWN)
    if stratified:
        quotas = [round(fraction * size) for size in sizes]
        quotas[0] = max(0, total - sum(quotas[1:]))
        candidate_classes = classes[candidates]
        pools = [candidates[candidate_classes == label] for label in range(sizes.size)]
    else:
        quotas, pools = [total], [candidates]

    labels = np.full(classes.size, UNKNOWN)
    for pool, quota in zip(pools, quotas, strict=True):
        seeds = rng.choice(pool, min(quota, pool.size), replace=False, shuffle=False)
        labels[seeds] = classes[seeds]
    return labels


def draw_by_count(classes: Ints, per_class: int, more: int, rng: np.random.Generator) -> Ints:
    """The labels of up to `per_class` nodes in each class, and of `more` others."""
    order = rng.permutation(np.flatnonzero(classes != UNKNOWN))
    is_early = pd.Series(order).groupby(classes[order]).cumcount().to_numpy() < per_class
    if more > np.count_nonzero(~is_early):
        raise InputError(f"The split labels more nodes than the {order.size:,} that have a class.")
    seeds = np.concatenate([order[is_early], order[~is_early][:more]])
    labels = np.full(classes.size, UNKNOWN)
    labels[seeds] = classes[seeds]
    return labels


def draw_tested(classes: Ints, labels: Ints, count: int | None, rng: np.random.Generator) -> Ints:
    """`count` of the nodes whose class is known but not given, or all of them."""
    hidden = np.flatnonzero((classes != UNKNOWN) & (labels == UNKNOWN))
    if (count or 1) > hidden.size:
        raise InputError(
            f"The split leaves {hidden.size:,} nodes to test, and needs {count or 1:,}."
        )
    return hidden if count is None else rng.choice(hidden, count, replace=False)
