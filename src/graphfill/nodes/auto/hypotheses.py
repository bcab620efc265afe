"""Average over what might be true of the graph, by how well each account predicts held-out labels.

In two accounts like links to like, within communities or within regions. In one for each block
model, its blocks are the classes. In the last, the graph tells nothing. All but the last pool
every model, and differ only in the weights that they expect: with many labels they agree, and
with few the priors speak.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from graphfill.graph import Graph
from graphfill.nodes.auto.pooling import fit_pool
from graphfill.nodes.auto.rows import softmax
from graphfill.nodes.auto.scores import BLOCK_MODELS, Score
from graphfill.support.arrays import Floats, Ints, Mask

# The weights that each account expects, and how far from them a pool may readily stray.
_COMMUNITIES = {
    "base rates": 0.5,  # The walks already favour a class with more seeds.
    "middle lead": 0.4,
    "far lead": 1.1,
    "neighbours' verdicts": 0.5,
    "first seed met": 0.7,
    BLOCK_MODELS[0]: 0.3,
    BLOCK_MODELS[1]: 0.15,
}
_REGIONS = {"base rates": 1.0, "first seed met": 3.0}
_BLOCK_WEIGHT = 1.5
_SPREAD = 0.5

# Odds against communities, and how quickly they follow what the edges suggest.
_NOTHING_ODDS = 0.2
_REGION_ODDS = 2
_BLOCK_ODDS = (0.07, 4)
_STEEPNESS = 4
_FEW_EDGES = 200
_CLEAR_MODULARITY = 0.1
_BLOCKS_HEAD_START = 7  # Blocks are fitted to the edges, so they explain more even when worse.

_PRIOR_LABELS = 2  # The prior over accounts counts as much as so many labels.
_MIXING_STEPS = 200
# Where the labels support no model, a trace of the expected weights chooses among equal classes.
_TRACE = 1e-3


@dataclass(frozen=True, eq=False)
class Account:
    """The models' `expected` weights, and the `odds` of this account before any label is tested."""

    expected: dict[str, float]
    odds: float


@dataclass(frozen=True, eq=False)
class Mixture:
    """The accounts' `weights`, shape (accounts, models), and their `shares` of the prediction.

    The rest of the prediction is `base_rates`. `right` says which tested seeds were predicted right
    when held out. `gain` is the log of how much likelier their labels were than under the base
    rates, and `best_gain` what perfect predictions would have gained.
    """

    base_rates: Floats
    weights: Floats
    shares: Floats
    right: Mask
    gain: float
    best_gain: float

    def probabilities(self, scores: dict[str, Score]) -> Floats:
        """Each node's class probabilities, from the scores that this mixture was fitted to."""
        finals = [score.final for score in scores.values()]
        total = np.tile((1 - self.shares.sum()) * self.base_rates, (len(finals[0]), 1))
        for share, weights in zip(self.shares, self.weights, strict=True):
            logits = np.zeros_like(total)
            for model in np.flatnonzero(weights):
                logits += weights[model] * finals[model]
            total += share * softmax(logits)
        return total


def accounts(graph: Graph, scores: dict[str, Score], base_rates: Floats) -> list[Account]:
    """Communities, regions and each block model, at odds that the edges alone suggest.

    Regions are likely where the walks' classes cut hardly an edge. Blocks are likely where they
    explain the edges better than the walks' classes do, and those cut many. They get at most half
    of full credit, because any tree or lattice has a perfect two-colouring, and little in a graph
    too small to tell. Blocks that are communities themselves must do far better than the walks.
    """
    walks = _fit_to_edges(graph, scores["far lead"].final)
    clean = walks.information / walks.entropy
    found = [Account(_COMMUNITIES, 1), Account(_REGIONS, _REGION_ODDS * clean**_STEEPNESS)]
    trust = 1 / (1 + (2 * _FEW_EDGES / graph.adjacency.nnz) ** _STEEPNESS)
    for name in BLOCK_MODELS:
        if name in scores:
            blocks = _fit_to_edges(graph, 2 * scores[name].final + np.log(base_rates))
            credit = min(blocks.information, np.log(len(base_rates)) / 2)
            advantage = credit / walks.information * 2 * (1 - clean)
            if blocks.modularity > _CLEAR_MODULARITY:
                advantage /= _BLOCKS_HEAD_START
            odds = trust * np.clip(advantage**_STEEPNESS, *_BLOCK_ODDS)
            found.append(Account({"base rates": 1.0, name: _BLOCK_WEIGHT}, odds))
    return found


def fit_mixture(
    candidates: list[Account], scores: dict[str, Score], truth: Ints, base_rates: Floats
) -> Mixture:
    """Fit each account's pool, then mix them to predict the held-out labels best.

    That is stacking (Yao, Vehtari, Simpson and Gelman 2018), here by EM under a Dirichlet prior.
    A class without a tested seed is left out of the fit, which would learn never to predict it.
    """
    contested = np.unique(truth) if truth.size else np.arange(len(base_rates))
    truth = np.searchsorted(contested, truth)
    held_out = np.stack([score.held_out[:, contested] for score in scores.values()], axis=1)
    expected = np.array([[each.expected.get(name, 0.0) for name in scores] for each in candidates])
    pools = [fit_pool(held_out, truth, mean, _SPREAD) for mean in expected]
    nothing = np.tile(base_rates[contested] / base_rates[contested].sum(), (len(truth), 1))
    predictions = np.stack([*(pool.held_out for pool in pools), nothing])
    likelihoods = predictions[:, np.arange(len(truth)), truth]

    odds = np.array([*(each.odds for each in candidates), _NOTHING_ODDS])
    shares = prior = odds / odds.sum()
    for _ in range(_MIXING_STEPS):
        credit = shares * (likelihoods @ (1 / (shares @ likelihoods)))
        shares = (credit + _PRIOR_LABELS * prior) / (len(truth) + _PRIOR_LABELS)
    weights = np.array([pool.weights for pool in pools]) + _TRACE * expected
    right = np.tensordot(shares, predictions, 1).argmax(axis=1) == truth
    best_gain = -np.log(likelihoods[-1]).sum()
    gain = best_gain + np.log(shares @ likelihoods).sum()
    return Mixture(base_rates, weights, shares[:-1], right, gain, best_gain)


class _EdgeFit(NamedTuple):
    """What the class at one end of an edge says of that at the other, and the most that it could.

    `information` and `entropy` are in nats, and above zero. `modularity` is the share of edges
    within classes, less its value by chance.
    """

    information: float
    entropy: float
    modularity: float


def _fit_to_edges(graph: Graph, scores: Floats) -> _EdgeFit:
    members = np.eye(scores.shape[1])[scores.argmax(axis=1)] * scores.any(axis=1, keepdims=True)
    pairs = members.T @ graph.neighbour_sums(members) / graph.degree.sum() + 1e-12
    pairs /= pairs.sum()
    ends = pairs.sum(axis=1)
    information = np.sum(pairs * np.log(pairs / np.outer(ends, ends)))
    return _EdgeFit(information + 1e-6, 1e-3 - ends @ np.log(ends), np.trace(pairs) - ends @ ends)
