"""Greedy A-optimal design: each sensor goes where it lowers the total variance most.

With Σ the covariance of the flows, reading e lowers the total by ‖Σe‖² / Σₑₑ.
"""

import math
from dataclasses import replace

import numpy as np

from graphfill.flows.auto.gaussian import Gaussian, Variances
from graphfill.flows.auto.layout import Layout
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.support.progress import track

# Rank-one corrections pile up, so the model is conditioned afresh after this many picks.
BATCH = 64
# Above this product of sensors and links, sensors are placed in so many groups, not singly.
MOST_SINGLE_WORK, GROUPS = 1e8, 24
# Sensors with this many links each hardly overlap, so they go in groups anyway, and in fewer. That
# pays where a group has more than a few.
ROOM, FEWEST_GROUPS, FEW = 1000, 8, 16
WIDEST_SPACING = 20
# A new sensor's error variance, over its edge's. It keeps settled edges from dividing 0 by 0.
SENSOR_NOISE = 1e-5
FAINT_PRECISION = 1e-6
TIE = 1e-4


class Design:
    """Remembers what it has chosen, so that `choose` can be called again for more."""

    def __init__(
        self, layout: Layout, model: Gaussian, variances: Variances, candidates: Mask
    ) -> None:
        self._layout, self._model, self._candidates = layout, model, candidates.copy()
        self._variances = replace(variances, noise=variances.noise.copy())
        self._sensor_noise = SENSOR_NOISE * variances.edge
        self._counted = 1.0 * ~layout.is_net

    def choose(self, budget: int) -> tuple[Ints, Floats]:
        """At most `budget` links, and the total variance before the first and after each."""
        budget = min(budget, int(self._candidates.sum()))
        n_links = self._counted.size
        roomy = min(n_links // ROOM, budget // FEWEST_GROUPS)
        is_small = budget * n_links <= MOST_SINGLE_WORK
        singly = self._layout.budget.exact and is_small and not roomy > max(FEW, budget / GROUPS)
        size = BATCH if singly else max(1, math.ceil(budget / GROUPS), roomy)
        pick = self._pick_singly if singly else self._pick_far_apart
        chosen: list[int] = []
        gains: list[float] = []
        variance, reach = self._variance_and_reach()
        total = remaining = self._counted @ variance
        for start in track(range(0, budget, size), "Placing sensors"):
            links, claimed = pick(min(size, budget - start), variance, reach)
            if not singly or start + size < budget:
                variance, reach = self._variance_and_reach()
                # The gains claimed within a group overlap.
                before, remaining = remaining, min(remaining, self._counted @ variance)
                claimed *= (before - remaining) / (claimed.sum() or 1.0)
            chosen += links.tolist()
            gains += claimed.tolist()
        return np.array(chosen, np.int64), np.maximum(total - np.cumsum([0.0, *gains]), 0.0)

    def _variance_and_reach(self) -> tuple[Floats, Floats]:
        """Σₑₑ and ‖Σe‖². The latter is how fast Σₑₑ falls as every edge is read, faintly."""
        with np.errstate(divide="ignore"):
            faint = 1 / (1 / self._variances.noise + FAINT_PRECISION * self._counted)

        def as_it_is() -> Floats:
            self._model.condition(self._variances)
            return self._model.information().flow_variance

        faintly_read = replace(self._variances, noise=faint)
        lowered, variance = self._model.information_beside(faintly_read, as_it_is)
        return variance, (variance - lowered.flow_variance) / FAINT_PRECISION

    def _gains(self, variance: Floats, reach: Floats) -> Floats:
        """Kept above the edge's own variance, which rounding could otherwise undercut."""
        gains = np.maximum(reach, variance**2) / (variance + self._sensor_noise)
        return np.where(self._candidates, gains, -1.0)

    def _place(self, links: Ints) -> None:
        self._candidates[links] = False
        self._variances.noise[links] = self._sensor_noise[links]

    def _pick_singly(self, count: int, variance: Floats, reach: Floats) -> tuple[Ints, Floats]:
        """After each pick, Σ loses the outer product of one column."""
        times, rank = self._model.covariance_times, self._layout.rank
        links, claimed = np.zeros(count, np.int64), np.zeros(count)
        columns = np.zeros((count, variance.size))
        for step in range(count):
            gains = self._gains(variance, reach)
            tied = np.flatnonzero(gains >= (1 - TIE) * gains.max())
            links[step] = link = tied[np.argmax(rank[tied])]
            earlier = columns[:step]
            indicator = np.zeros(variance.size)
            indicator[link] = 1.0
            column = times(indicator) - earlier[:, link] @ earlier
            columns[step] = column = column / np.sqrt(abs(column[link]) + self._sensor_noise[link])
            counted = column * self._counted
            claimed[step] = counted @ column
            echo = times(counted) - (earlier @ counted) @ earlier
            reach = reach + column * (column * claimed[step] - 2 * echo)
            variance = np.maximum(variance - column**2, 0.0)
            self._place(link)
        return links, claimed

    def _pick_far_apart(self, count: int, variance: Floats, reach: Floats) -> tuple[Ints, Floats]:
        """Prefer links whose gain is the best for many hops around: those overlap the least."""
        layout, gains = self._layout, self._gains(variance, reach)
        order = np.lexsort((layout.rank, gains.astype(np.float32)))
        standing = np.empty(order.size, np.int64)
        standing[order] = np.arange(order.size)
        strong = self._candidates & (standing >= order.size - WIDEST_SPACING * count)
        spacing, best_near = strong.astype(int), standing
        for _ in range(WIDEST_SPACING):
            best_near = layout.largest_nearby(best_near)
            unbeaten = strong & (best_near == standing)
            spacing += unbeaten
            if unbeaten.sum() <= 2 * count:
                break
        links = np.lexsort((standing, spacing))[::-1][:count]
        links = links[np.argsort(-standing[links])]
        self._place(links)
        return links, gains[links]
