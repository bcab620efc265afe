"""Labels that are no fair sample: of the classes, or of the kinds of node."""

import numpy as np
from scipy.special import expit, logit, softmax

from graphfill.nodes.attributes import sampled_rows
from graphfill.nodes.auto.priors import ClassPriors
from graphfill.nodes.auto.rows import row_sums
from graphfill.support.arrays import Floats, Ints, Mask

_SCALING_STEPS, _GRID = 100, 1000
# Held-out predictions saw fewer labels than the others, which shifts their mean about so much.
_HELD_OUT_SHIFT = 0.01


def unlike_the_labeled(features: list[Floats], seeds: Ints, others: Ints, rarity: float) -> Mask:
    """Which of the `others` lie where seeds are `rarity` times rarer than they are overall.

    Nodes are ranked by how far they lie towards the seeds' mean, in the features in which that
    stands out. A seed has no say in its own rank, so a fair sample's ranks are uniform.
    """
    threshold = 2 * np.log(sum(group.shape[1] for group in features))
    of_seeds, of_others = np.zeros(seeds.size), np.zeros(len(features[0]))

    def standing_out(shift: Floats, count: int) -> Floats:
        return shift * np.maximum(1 - threshold / (count * shift**2 + 1e-12), 0)

    for group in features:
        sample = group[sampled_rows(np.append(seeds, others))]
        centre, spread = sample.mean(axis=0), sample.std(axis=0) + 1e-6
        rows = (group[seeds] - centre) / spread
        left_out = (rows.sum(axis=0) - rows) / (seeds.size - 1)
        of_seeds += np.sum(standing_out(left_out, seeds.size - 1) * rows, axis=1)
        slopes = (standing_out(rows.mean(axis=0), seeds.size) / spread).astype(np.float32)
        of_others += group @ slopes - centre @ slopes
    ranked = np.sort(of_others[others])
    seeds_below = np.searchsorted(np.sort(of_seeds), ranked, side="right")
    shares = np.arange(1, others.size + 1) / others.size
    # Of the cuts below which seeds are that rare, the one where most are missing. Two more nodes on
    # either side keep chance from passing.
    missing = shares - rarity * ((seeds_below + 2) / seeds.size + 2 / others.size)
    if missing.max() <= 0:
        return np.zeros(others.size, bool)
    return of_others[others] <= ranked[missing.argmax()]


def estimated_shares(
    held_out: Floats, truth: Ints, unlabeled: Floats, counts: Ints, priors: ClassPriors
) -> tuple[float, Floats]:
    """The chance that the classes' `counts` among the seeds mislead, and their shares if so.

    The mean of the `unlabeled` nodes' probabilities mixes each class's mean `held_out` ones in
    those shares (Lipton et al. 2018). Under a fair sample they are about the seeds' shares, and
    otherwise they may be any. Equal counts suggest a quota.
    """
    k, rates = counts.size, counts / counts.sum()
    overall = np.cov(sampled_rows(unlabeled), rowvar=False, bias=True)
    means, noise = np.eye(k), _HELD_OUT_SHIFT**2 * np.eye(k) + overall / len(unlabeled)
    for each in np.unique(truth):
        rows = held_out[truth == each]
        means[each] = rows.mean(axis=0)
        scatter = (rows - means[each]).T @ (rows - means[each])
        noise += (rates[each] / len(rows)) ** 2 * (scatter + overall)
    gap = unlabeled.mean(axis=0) - rates @ means
    multinomial = np.diag(rates) - np.outer(rates, rates)
    fair, free = multinomial / counts.sum(), multinomial / (k / 2 + 1)

    def log_evidence(prior: Floats) -> float:
        covariance = means.T @ prior @ means + noise
        return -(gap @ np.linalg.solve(covariance, gap) + np.linalg.slogdet(covariance)[1]) / 2

    chance = priors.quota_chance if np.ptp(counts) == 0 else priors.shift_chance
    chance = expit(logit(chance) + log_evidence(free) - log_evidence(fair))
    gain = np.linalg.solve(means.T @ free @ means + noise, means.T @ free).T
    spread = np.sqrt(np.maximum(np.diag(free - gain @ means.T @ free), 1e-12))
    # Each share's posterior mean under Jeffreys's prior, which is flat in its square root.
    grid = np.linspace(0, 1, _GRID)[:, None] ** 2
    shares = np.sum(grid * softmax(-(((grid - rates - gain @ gap) / spread) ** 2) / 2, axis=0), 0)
    shares += 1 / len(unlabeled)
    return float(chance), shares / shares.sum()


def factors_for(probabilities: Floats, shares: Floats) -> Floats:
    """The factor for each class by which `reweighted` probabilities have these mean `shares`."""
    rows, factors = sampled_rows(probabilities), np.ones(shares.size)
    for _ in range(_SCALING_STEPS):
        factors = (shares + 1e-12) / ((1 / (rows @ factors)) @ rows / len(rows))
        factors /= factors.max()
    return factors


def reweighted(probabilities: Floats, factors: Floats) -> Floats:
    scaled = probabilities * factors
    return scaled / row_sums(scaled)
