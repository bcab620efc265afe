"""Auto's model of the classes: a mixture of conditional logits over base learners.

    P(node v has class c) = π₀ · base_rate[c] + Σₘ πₘ · softmax_c(Σₑ w[m, e] · scoreₑ[v, c])

Each base learner e scores every class at every node. The components m (communities, regions and
blocks) differ only in the prior mean of their weights w, so they agree when labels are many. Both
w and the shares π are fitted to scores that did not see the label they predict.
"""

from dataclasses import dataclass

import numpy as np

from graphfill.nodes.auto.features import structural_features
from graphfill.nodes.auto.learners import Score, cross_validate, draw_folds
from graphfill.nodes.auto.mixture import Mixture, components, fit_mixture
from graphfill.nodes.auto.priors import ClassPriors
from graphfill.nodes.auto.ridge import regress
from graphfill.nodes.auto.walks import walk_length
from graphfill.problems import NodeProblem
from graphfill.support.arrays import Floats, Ints, Mask

_TIE = 1e-6


@dataclass(frozen=True, eq=False)
class Fit:
    """Each node's `probabilities`, whether they are `tied`, and the cross-validated labels."""

    probabilities: Floats
    tied: Mask
    mixture: Mixture
    truth: Ints


def fit_model(problem: NodeProblem, distances: Floats, priors: ClassPriors) -> Fit:
    """Needs an edge, and two or more classes with a seed each. `distances` are to the seeds."""
    graph, k = problem.graph, problem.n_classes
    counts = np.bincount(problem.labels[problem.seeds])
    base_rates = counts / counts.sum()
    folds = draw_folds(problem)
    tested = np.concatenate([np.empty(0, dtype=int), *folds])
    truth = problem.labels[tested]

    scores = cross_validate(problem, folds, walk_length(problem, distances), priors)
    constant = np.broadcast_to(np.log(counts + priors.class_pseudocount), (graph.n_nodes, k))
    scores["base_rates"] = Score(constant, constant[tested])
    if tested.size:
        for name, features in structural_features(graph).items():
            scores[name] = regress(features, tested, np.eye(k)[truth], priors.ridge_gain)

    used = {name: score for name, score in scores.items() if name not in priors.without}
    candidates = components(graph, scores, base_rates, priors)
    mixture = fit_mixture(candidates, used, truth, base_rates, priors)
    probabilities = mixture.probabilities(used)
    return Fit(probabilities, _ties(probabilities, scores), mixture, truth)


def _ties(probabilities: Floats, scores: dict[str, Score]) -> Mask:
    """Nodes whose two likeliest classes have as many seeds, and whose walks arrive alike.

    Only the order of updates, or the draw of the folds, would choose between those classes.
    """
    best = np.argpartition(probabilities, -2, axis=1)[:, -2:]
    tied = np.ones(len(best), dtype=bool)
    for name in ("base_rates", "poisson", "even_walks", "short_walks"):
        first, second = np.take_along_axis(scores[name].final, best, axis=1).T
        tied &= np.abs(first - second) < _TIE
    return tied
