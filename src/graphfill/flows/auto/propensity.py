"""Find the links that the readings don't represent, as when only main roads are counted."""

import numpy as np
from scipy.special import expit, logit

from graphfill.flows.auto.covariates import Covariate
from graphfill.flows.auto.layout import Layout
from graphfill.flows.auto.observations import Observations
from graphfill.flows.auto.priors import FlowPriors
from graphfill.support.arrays import Floats

RIDGE = 10.0
NEWTON_STEPS = 12


def unrepresented(
    layout: Layout, observed: Observations, covariates: list[Covariate], priors: FlowPriors
) -> Floats:
    """For each link, the share of unread links like it that no reading stands for.

    That is 1 − p(x | read) / p(x | unread), or 0. A linear discriminant of read against unread
    roads gives a score, and a logistic regression on its leave-one-out values gives the ratio.
    """
    roads, road = np.unique(layout.road, return_inverse=True)
    read = np.bincount(road, observed.read) > 0
    if read.all() or not read.any() or not priors.has("propensity"):
        return np.zeros(road.size)
    ends = np.stack([layout.ends.tail[roads], layout.ends.head[roads]])
    n_read = np.bincount(ends.ravel(), np.tile(read, 2))[ends].sum(axis=0) - 2 * read
    n_neighbours = np.bincount(ends.ravel())[ends].sum(axis=0) - 2
    nearby = (n_read - read.mean() * n_neighbours) / np.sqrt(np.maximum(n_neighbours, 1))
    table = np.column_stack([*(each.columns[roads] for each in covariates), nearby])
    table = (table - table.mean(axis=0)) / np.maximum(table.std(axis=0), 0.1)
    hat = table @ np.linalg.inv(table.T @ table + RIDGE * np.eye(table.shape[1]))
    leverage, target = np.einsum("ij,ij->i", hat, table), read - read.mean()
    score = (hat @ (target @ table) - leverage * target) / (1 - leverage)

    design = np.column_stack([np.ones(score.size), (score - score.mean()) / (score.std() or 1.0)])
    slopes, penalty = np.array([logit(read.mean()), 0.0]), np.diag([1e-6, 0.1])
    for _ in range(NEWTON_STEPS):
        chance = expit(design @ slopes)
        covariance = np.linalg.inv((design.T * chance * (1 - chance)) @ design + penalty)
        slopes += np.clip(covariance @ ((read - chance) @ design - penalty @ slopes), -2, 2)
    belief = max(0.0, 1 - priors.caution**2 * covariance[1, 1] / max(slopes[1], 1e-9) ** 2)
    log_ratio = belief * (design @ slopes - logit(read.mean()))
    share = 1 - np.exp(np.minimum(log_ratio, 0.0))
    if layout.counts:
        # Where sites were picked and no count is small, they may have been picked by their count.
        small, usual = np.quantile(observed.value[observed.read], [0.05, 0.5])
        share = np.maximum(
            share, min(1.0, 2 * share[~read].mean()) * small / (usual or 1.0) * ~read
        )
    return share[road]
