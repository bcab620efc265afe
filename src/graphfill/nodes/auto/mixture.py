"""The components of the mixture, their prior odds, and the fit of their shares.

In two components like links to like, within communities or within regions. In one for each block
model, its blocks are the classes. In the null model, the graph tells nothing.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from graphfill.graph import Graph
from graphfill.nodes.auto.learners import BLOCK_MODELS, Score
from graphfill.nodes.auto.logit import fit_logit
from graphfill.nodes.auto.priors import ClassPriors
from graphfill.support.arrays import Floats, Ints, Mask

_EM_STEPS = 200
# Where the labels support no learner, this much of the prior means chooses among equal classes.
_TIE_BREAK = 1e-3


class Component(NamedTuple):
    """The prior `mean` of each learner's weight, and the component's prior `odds`."""

    mean: dict[str, float]
    odds: float


@dataclass(frozen=True, eq=False)
class Mixture:
    """The components' `weights`, shape (components, learners), and their `shares`.

    The remaining share is the null model's, which predicts `base_rates`. `right` says which tested
    seeds were predicted right when held out. The log losses are summed over those seeds.
    """

    base_rates: Floats
    weights: Floats
    shares: Floats
    right: Mask
    log_loss: float
    null_log_loss: float

    def probabilities(self, scores: dict[str, Score]) -> Floats:
        """Each node's class probabilities, from the scores that this mixture was fitted to."""
        finals = [score.final for score in scores.values()]
        total = np.tile(max(1 - self.shares.sum(), 0) * self.base_rates, (len(finals[0]), 1))
        for share, weights in zip(self.shares, self.weights, strict=True):
            logits = np.zeros_like(total)
            for learner in np.flatnonzero(weights):
                logits += weights[learner] * finals[learner]
            total += share * softmax(logits, axis=1)
        return total


def components(
    graph: Graph, scores: dict[str, Score], base_rates: Floats, priors: ClassPriors
) -> list[Component]:
    """Communities, regions and each block model, at odds that the edges suggest.

    Regions are likely where Poisson learning's classes cut hardly an edge.
    """
    communities = {
        "base_rates": priors.base_rate_weight,
        "poisson": priors.poisson_weight,
        "smoothed_poisson": priors.smoothed_poisson_weight,
        "harmonic": priors.harmonic_weight,
        "even_blocks": priors.even_blocks_weight,
        "odd_blocks": priors.odd_blocks_weight,
    }
    found = [Component(communities, 1)]
    poisson = _edge_fit(graph, scores["poisson"].final)
    if "harmonic" in scores:
        odds = priors.region_odds * poisson.explained**priors.odds_exponent
        found.append(Component({"base_rates": 1, "harmonic": priors.region_weight}, odds))
    for name in BLOCK_MODELS:
        if name in scores:
            blocks = _edge_fit(graph, 2 * scores[name].final + np.log(base_rates))
            odds = _block_odds(blocks, poisson, graph.n_links, len(base_rates), priors)
            found.append(Component({"base_rates": 1, name: priors.block_weight}, odds))
    return [each._replace(odds=1) for each in found] if "edge_odds" in priors.without else found


def fit_mixture(
    candidates: list[Component],
    scores: dict[str, Score],
    truth: Ints,
    base_rates: Floats,
    priors: ClassPriors,
) -> Mixture:
    """Fit each component's logit, then the shares that predict the held-out labels best.

    That is stacking (Yao, Vehtari, Simpson and Gelman 2018), here by EM under a Dirichlet prior.
    A class without a tested seed is left out of the fit, which would learn never to predict it.
    """
    classes = np.unique(truth) if truth.size else np.arange(len(base_rates))
    truth = np.searchsorted(classes, truth)
    held_out = np.stack([score.held_out[:, classes] for score in scores.values()], axis=1)
    means = np.array([[each.mean.get(name, 0.0) for name in scores] for each in candidates])
    logits = [fit_logit(held_out, truth, mean, priors.weight_sd) for mean in means]
    null = np.tile(base_rates[classes] / base_rates[classes].sum(), (len(truth), 1))
    predictions = np.stack([*(logit.held_out for logit in logits), null])
    likelihoods = predictions[:, np.arange(len(truth)), truth]

    null_odds = 0 if "null_model" in priors.without else priors.null_odds
    odds = np.array([*(each.odds for each in candidates), null_odds])
    shares = prior = odds / odds.sum()
    for _ in range(_EM_STEPS):
        counts = shares * (likelihoods @ (1 / (shares @ likelihoods)))
        shares = (counts + priors.concentration * prior) / (len(truth) + priors.concentration)
    return Mixture(
        base_rates,
        weights=np.array([logit.weights for logit in logits]) + _TIE_BREAK * means,
        shares=shares[:-1],
        right=np.tensordot(shares, predictions, 1).argmax(axis=1) == truth,
        log_loss=-np.log(shares @ likelihoods).sum(),
        null_log_loss=-np.log(likelihoods[-1]).sum(),
    )


class _EdgeFit(NamedTuple):
    """How well a partition of the nodes accounts for the edges.

    `information` is the mutual information of the classes at an edge's two ends, in nats, and
    `explained` is its share of one end's entropy. Both are above zero.
    """

    information: float
    explained: float
    modularity: float


def _edge_fit(graph: Graph, scores: Floats) -> _EdgeFit:
    """The small constants keep an empty class, or a single one, from giving 0 / 0."""
    members = np.eye(scores.shape[1])[scores.argmax(axis=1)] * scores.any(axis=1, keepdims=True)
    pairs = members.T @ graph.neighbour_sums(members) / graph.degree.sum() + 1e-12
    pairs /= pairs.sum()
    ends = pairs.sum(axis=1)
    information = np.sum(pairs * np.log(pairs / np.outer(ends, ends))) + 1e-6
    entropy = 1e-3 - ends @ np.log(ends)
    return _EdgeFit(information, information / entropy, np.trace(pairs) - ends @ ends)


def _block_odds(
    blocks: _EdgeFit, poisson: _EdgeFit, n_edges: int, n_classes: int, priors: ClassPriors
) -> float:
    """High where blocks explain the edges better than Poisson learning does, and that cuts many.

    Their information counts up to half of the most possible, because any tree or lattice has a
    perfect two-colouring.
    """
    information = min(blocks.information, np.log(n_classes) / 2)
    ratio = information / poisson.information * 2 * (1 - poisson.explained)
    if blocks.modularity > priors.assortative_modularity:
        ratio /= priors.assortative_penalty
    odds = np.clip(ratio**priors.odds_exponent, priors.min_block_odds, priors.max_block_odds)
    return float(odds / (1 + (priors.few_edges / n_edges) ** priors.odds_exponent))
