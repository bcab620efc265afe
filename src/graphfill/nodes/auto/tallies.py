"""Attributes that tell how many of a node's neighbours are of a class, without saying which.

A patient's count of infected contacts is one. Where some neighbours are known to make up the
count, the others are cleared. So each node is a Gaussian factor on its neighbours' tally of each
class, and belief propagation combines the factors.
"""

import numpy as np
from scipy import sparse
from scipy.special import logit

from graphfill.problems import UNKNOWN, NodeProblem
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.support.jit import kernel

_SWEEPS = 6
# No tally is taken as more exact than this share of the variance that chance gives it.
_LEAST_VARIANCE = 0.02
# The least mean gain in a tally's precision, as a share of what chance gives it.
_LEAST_NARROWING = 0.5
_MEAN_PENALTY, _COVARIANCE_PENALTY = 2, 10
_LARGEST_MESSAGE = 6.0


def tally_scores(problem: NodeProblem, attributes: Floats) -> Floats:
    """Half the log odds that the neighbours' tallies give each node's classes, softly bounded.

    They are zero for a class whose tallies the attributes hardly narrow down.
    """
    links = problem.graph.adjacency
    links = sparse.csr_array((np.ones(links.nnz), links.indices, links.indptr), links.shape)
    one_hot = problem.one_hot()
    n_labeled = links @ one_hot.sum(axis=1, keepdims=True)
    if is_binary := problem.n_classes == 2:
        one_hot = one_hot[:, 1:]
    rates = one_hot.sum(axis=0) / problem.seeds.size
    share, covariance = _expected(attributes, links @ one_hot, n_labeled, rates)

    degree = np.maximum(np.diff(links.indptr), 1)[:, None]
    by_chance = degree * rates * (1 - rates)
    variance = np.maximum(degree * (share * (1 - share) + (degree - 1) * covariance), 0)
    variance += _LEAST_VARIANCE * by_chance
    precision = np.maximum(1 / variance - 1 / ((1 + _LEAST_VARIANCE) * by_chance), 0)
    pull = degree * ((share - rates) / variance + precision * rates)
    is_free = problem.labels == UNKNOWN
    evidence = np.zeros(one_hot.shape)
    for each in np.flatnonzero(np.mean(precision * by_chance, axis=0) > _LEAST_NARROWING):
        members, pulls, precisions = (
            np.array(part[:, each], float) for part in (one_hot, pull, precision)
        )
        evidence[:, each] = _propagated(
            links.indptr, links.indices, is_free, members, pulls, precisions, logit(rates[each])
        )
    if is_binary:
        evidence = np.hstack([-evidence, evidence]) / 2
    return 1.5 * np.arcsinh(evidence / 3, dtype=np.float32)


def _expected(
    attributes: Floats, tallies: Floats, n_labeled: Floats, rates: Floats
) -> tuple[Floats, Floats]:
    """From each node's attributes, the chance that a neighbour is of each class, and the
    covariance of two neighbours' being so. Both are ridge regressions on the labeled neighbours.
    """
    seen = np.flatnonzero(n_labeled)
    design = np.column_stack([np.ones(seen.size, np.float32), attributes[seen]])
    tallies, count = tallies[seen], n_labeled[seen]

    def fitted(totals: Floats, weights: Floats, penalty: float) -> Floats:
        weighted = design * np.sqrt(weights, dtype=np.float32)
        gram = weighted.T @ weighted + penalty * np.eye(design.shape[1])
        slopes = np.linalg.solve(gram, design.T @ totals.astype(np.float32))
        return slopes[0] + attributes @ slopes[1:].astype(np.float32)

    # A hub's neighbours count for less than as many independent ones would.
    share = rates + fitted((tallies - count * rates) / count**0.5, count**0.5, _MEAN_PENALTY)
    share = np.clip(share, _LEAST_VARIANCE * rates, 1 - _LEAST_VARIANCE * (1 - rates))
    own = share[seen]
    pairs = (tallies - count * own) ** 2 - tallies * (1 - 2 * own) - count * own**2
    return share, fitted(pairs / count, count - 1, _COVARIANCE_PENALTY)


@kernel
def _propagated(
    starts: Ints,
    neighbours: Ints,
    is_free: Mask,
    is_member: Floats,
    pull: Floats,
    precision: Floats,
    log_odds: float,
) -> Floats:
    """The sum of the messages to each node, as log odds for one class.

    Node u's factor on its tally t is exp(pull·t − precision·t²/2). For its message to v, the tally
    of the other neighbours is taken as normal.
    """
    messages, chances = np.zeros(neighbours.size, np.float32), np.empty(starts.size)
    evidence = np.zeros(starts.size - 1)
    for _ in range(_SWEEPS):
        for node in range(evidence.size):
            first, mean, variance = starts[node], 0.0, 0.0
            for entry in range(first, starts[node + 1]):
                other = neighbours[entry]
                chance = is_member[other]
                if is_free[other]:
                    chance = 1 / (1 + np.exp(messages[entry] - evidence[other] - log_odds))
                chances[entry - first] = chance
                mean += chance
                variance += chance * (1 - chance)
            for entry in range(first, starts[node + 1]):
                chance = chances[entry - first]
                message = (pull[node] - precision[node] * (mean - chance + 0.5)) / (
                    1 + precision[node] * (variance - chance * (1 - chance))
                )
                message = min(max(message, -_LARGEST_MESSAGE), _LARGEST_MESSAGE)
                evidence[neighbours[entry]] += message - messages[entry]
                messages[entry] = message
    return evidence
