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
from graphfill.nodes.auto.mixture import components, fit_mixture
from graphfill.nodes.auto.priors import ClassPriors
from graphfill.nodes.auto.ridge import regress
from graphfill.nodes.auto.walks import walk_length
from graphfill.problems import NodeProblem
from graphfill.support.arrays import Floats, Ints, Mask

# The log-likelihood ratio that shows the graph to be informative, and its growth with the log of
# the number of labels, of whose noise the weights fit a little.
_MIN_LOG_RATIO, _LOG_RATIO_GROWTH = 2, 0.75
# The regression on all learners' scores needs so many tested labels.
_JOINT_LABELS, _JOINT_LABELS_PER_CLASS = 100, 20
_TIE = 1e-6


@dataclass(frozen=True, eq=False)
class Fit:
    """Each node's class `probabilities`, and whether its likeliest classes are `tied`.

    Attributes:
        truth: The held-out labels.
        right: Which of them were predicted right.
        informative: Whether the model beat the base rates on them. None if they are so few that
            even perfect predictions would not convince.
    """

    probabilities: Floats
    tied: Mask
    truth: Ints
    right: Mask
    informative: bool | None


def fit_model(problem: NodeProblem, distances: Floats, priors: ClassPriors) -> Fit:
    """Needs an edge, and two or more classes with a seed each. `distances` are to the seeds."""
    graph, k = problem.graph, problem.n_classes
    counts = np.bincount(problem.labels[problem.seeds])
    base_rates = counts / counts.sum()
    folds = draw_folds(problem)
    tested = np.concatenate([np.empty(0, dtype=int), *folds])
    truth = problem.labels[tested]
    one_hot = np.eye(k)[truth]

    scores = cross_validate(problem, folds, walk_length(problem, distances), priors)
    features = [score for name, score in scores.items() if name not in priors.without]
    constant = np.broadcast_to(np.log(counts + priors.class_pseudocount), (graph.n_nodes, k))
    scores["base_rates"] = Score(constant, constant[tested])
    for name, columns in (structural_features(graph) if folds else {}).items():
        if name not in priors.without:
            features.append(Score(columns, columns[tested]))
            scores[name] = regress(features[-1:], one_hot, priors.ridge_gain)

    learners = {name: score for name, score in scores.items() if name not in priors.without}
    candidates = components(graph, scores, base_rates, priors)
    mixture = fit_mixture(candidates, learners, truth, base_rates, priors)
    threshold = max(_MIN_LOG_RATIO, _LOG_RATIO_GROWTH * np.log(tested.size or 1))
    informative = bool(mixture.null_log_loss - mixture.log_loss > threshold)
    # Neighbouring seeds appear in each other's scores, which flatters a regression on them a
    # little. So it may refine a pattern, but is no evidence that there is one.
    enough = tested.size >= max(_JOINT_LABELS, _JOINT_LABELS_PER_CLASS * k)
    if informative and enough and features and "joint_ridge" not in priors.without:
        learners["joint_ridge"] = regress(features, one_hot, priors.ridge_gain)
        mixture = fit_mixture(candidates, learners, truth, base_rates, priors)

    probabilities = mixture.probabilities(learners)
    testable = mixture.null_log_loss > threshold
    tied = _ties(probabilities, scores)
    return Fit(probabilities, tied, truth, mixture.right, informative if testable else None)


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
