"""The components of the mixture, their prior odds, and the fit of their shares.

In two components like links to like, within communities or within regions. In one for each block
model, its blocks are the classes. In one for each learner of attributes or of direction, that
learner is all there is to know. In the null model, nothing tells anything.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, gammaln

from graphfill.graph import Graph
from graphfill.nodes.auto.learners import BLOCK_MODELS, Score, labels_to_stack
from graphfill.nodes.auto.logit import Logit, fit_logit
from graphfill.nodes.auto.priors import ClassPriors
from graphfill.nodes.auto.rows import row_softmax, row_sums
from graphfill.support.arrays import Floats, Ints
from graphfill.support.jit import map_threads

_EM_STEPS = 200
_TINY = 1e-30
# Where the labels support no learner, this much of the prior means chooses among equal classes.
_TIE_BREAK = 1e-3


class Component(NamedTuple):
    """The prior `mean` of each learner's weight, and the component's prior `odds`.

    One that stands `alone` gives no weight to the learners without a mean.
    """

    mean: dict[str, float]
    odds: float
    alone: bool = False


@dataclass(frozen=True, eq=False)
class Mixture:
    """The components' `weights` for each learner, and their `shares`.

    The remaining share is the null model's, which predicts `base_rates`. The mixed probabilities
    are raised to a `power`. The labels in `truth` had the probabilities `held_out` when they were
    held out. The log losses are summed over those.
    """

    base_rates: Floats
    weights: Mapping[str, Floats]
    shares: Floats
    power: float
    truth: Ints
    held_out: Floats
    log_loss: float
    null_log_loss: float

    def uses(self, learner: str) -> bool:
        return learner == "base_rates" or bool(self.weights[learner].any())

    def probabilities(self, scores: Mapping[str, Floats]) -> Floats:
        """Class probabilities, from the scores of the learners that it `uses`."""
        n_rows = len(scores["base_rates"])
        total = np.tile(max(1 - self.shares.sum(), 0) * self.base_rates, (n_rows, 1))
        for number, share in enumerate(self.shares):
            logits = np.zeros_like(total)
            for name, score in scores.items():
                if weight := self.weights[name][number]:
                    logits += weight * score
            total += share * row_softmax(logits)
        total **= self.power
        return total / row_sums(total)


def components(
    graph: Graph, scores: Mapping[str, Score], base_rates: Floats, priors: ClassPriors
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
    return found if priors.has("edge_odds") else [each._replace(odds=1) for each in found]


def attribute_components(learners: Iterable[str], priors: ClassPriors) -> list[Component]:
    """With few labels, one learner alone does better than weights for two dozen."""
    found = []
    for name in learners:
        part = name.partition("/")[0]
        if part == "diffused_ridge":
            mean, odds = priors.diffused_weight, priors.diffused_odds
        elif "/" in name or part in ("tallies", "boosting", "direction_ridge"):
            mean, odds = priors.lone_weight, priors.lone_odds
        else:
            continue
        found.append(Component({"base_rates": 1, name: mean}, odds, alone=True))
    return found


def fit_mixture(
    candidates: list[Component],
    scores: Mapping[str, Floats],
    truth: Ints,
    base_rates: Floats,
    priors: ClassPriors,
) -> Mixture:
    """Fit each component's logit, then the shares that predict the held-out labels best.

    That is stacking (Yao, Vehtari, Simpson and Gelman 2018), here by EM under a Dirichlet prior.
    A class with a single seed is left out of the fit, which would learn never to predict it.
    """
    n_tested = truth.size
    rows = np.linspace(
        0, truth.size, min(truth.size, labels_to_stack(base_rates.size)), False, dtype=int
    )
    classes = np.unique(truth) if truth.size else np.arange(len(base_rates))
    truth = np.searchsorted(classes, truth[rows])
    stacked = np.array([score[rows][:, classes] for score in scores.values()], dtype=float)

    def fitted(component: Component) -> Logit:
        mean = np.array([component.mean.get(name, 0.0) for name in scores])
        free = np.array([name in component.mean or not component.alone for name in scores])
        sd = priors.lone_weight_sd if component.alone else priors.weight_sd
        logit = fit_logit(stacked if free.all() else stacked[free], truth, mean[free], sd)
        weights = _TIE_BREAK * mean
        weights[free] += logit.weights
        return Logit(weights, logit.held_out)

    logits = map_threads(fitted, candidates)
    base_rates = _evened(base_rates, n_tested, priors.even_chance)
    null = np.tile(base_rates[classes] / base_rates[classes].sum(), (len(truth), 1))
    predictions = np.stack([*(logit.held_out for logit in logits), null])
    likelihoods = predictions[:, np.arange(len(truth)), truth]

    null_odds = priors.null_odds if priors.has("null_model") or not candidates else 0
    odds = np.array([*(each.odds for each in candidates), null_odds])
    shares = prior = odds / odds.sum()
    for _ in range(_EM_STEPS):
        counts = shares * (likelihoods @ (1 / (shares @ likelihoods)))
        shares = (counts + priors.concentration * prior) / (len(truth) + priors.concentration)
    log_loss, null_log_loss = -np.log(shares @ likelihoods).sum(), -np.log(likelihoods[-1]).sum()
    if null_odds and truth.size:
        # Stacking keeps some of any pattern that luck draws, and many labels would show a real one.
        nothing = expit(np.log(truth.size / priors.null_labels) + log_loss - null_log_loss)
        shares = np.append((1 - nothing) * shares[:-1], nothing + (1 - nothing) * shares[-1])
    # A mixture of calibrated predictions is too timid (Ranjan and Gneiting 2010).
    pooled = np.log(np.tensordot(shares, predictions, 1) + _TINY)
    sharpened = fit_logit(pooled[None], truth, np.ones(1), priors.power_sd)
    held_out = np.zeros((truth.size, base_rates.size))
    held_out[:, classes] = sharpened.held_out
    weights = np.reshape([logit.weights for logit in logits], (-1, len(scores)))
    return Mixture(
        base_rates,
        weights=dict(zip(scores, weights.T, strict=True)),
        shares=shares[:-1],
        power=float(sharpened.weights[0]),
        truth=classes[truth],
        held_out=held_out,
        log_loss=log_loss,
        null_log_loss=null_log_loss,
    )


def _evened(base_rates: Floats, n_labels: int, chance: float) -> Floats:
    """The classes' expected shares, given the prior `chance` that they are all equal.

    Otherwise a class that leads by luck would outvote a faint pattern.
    """
    k, counts = base_rates.size, n_labels * base_rates
    uneven = gammaln(counts + 1).sum() + gammaln(k) - gammaln(n_labels + k)
    return base_rates + expit(np.log(chance / (1 - chance)) - n_labels * np.log(k) - uneven) * (
        1 / k - base_rates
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
    members = np.eye(scores.shape[1], dtype=np.float32)[scores.argmax(axis=1)]
    members[~scores.any(axis=1)] = 0
    pairs = (members.T @ graph.neighbour_sums(members)).astype(float) / graph.degree.sum() + 1e-12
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
