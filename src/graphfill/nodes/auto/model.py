"""Auto's model of the classes: a mixture of conditional logits over base learners.

    P(node v has class c) = π₀ · base_rate[c] + Σₘ πₘ · softmax_c(Σₑ w[m, e] · scoreₑ[v, c])

Each base learner e scores every class at every node, from the labels around it, from its place in
the graph or from attributes. The components m differ in the prior of their weights w. Both w and
the shares π are fitted to scores that did not see the label they predict.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from graphfill.nodes.attributes import Block
from graphfill.nodes.auto.ensemble import Ensemble, Learner
from graphfill.nodes.auto.learners import thinning
from graphfill.nodes.auto.mixture import Mixture, attribute_components, components, fit_mixture
from graphfill.nodes.auto.priors import ClassPriors
from graphfill.problems import NodeProblem
from graphfill.support.arrays import Floats, Matrix
from graphfill.support.jit import map_threads

# The log-likelihood ratio that shows a pattern, and its growth with the log of the number of
# labels, of whose noise the weights fit a little.
_MIN_LOG_RATIO, _LOG_RATIO_GROWTH = 4, 0.75
# The regression on all learners' scores needs so many tested labels.
_JOINT_LABELS, _JOINT_LABELS_PER_CLASS = 100, 20
_CELLS_AT_ONCE = 200_000


@dataclass(frozen=True, eq=False)
class Model:
    """The `learners` turn rows of the `inputs`, which have one for each node, into scores.

    Attributes:
        informative: Whether the model beat the base rates on the held-out labels. None if it did
            not, but they are so few that only all but perfect predictions would have.
    """

    inputs: Mapping[str, Matrix]
    learners: Mapping[str, Learner]
    mixture: Mixture
    informative: bool | None

    def probabilities(self, rows: Mapping[str, Matrix]) -> Floats:
        used = [name for name in self.learners if self.mixture.uses(name)]
        found = np.empty(rows["base_rates"].shape)
        step = max(1, _CELLS_AT_ONCE // found.shape[1])

        def fill(first: int) -> None:
            part = {name: values[first : first + step] for name, values in rows.items()}
            scores = {name: self.learners[name](part) for name in used}
            found[first : first + step] = self.mixture.probabilities(scores)

        map_threads(fill, range(0, len(found), step))
        return found


def fit_model(
    problem: NodeProblem, blocks: Mapping[str, Block], distances: Floats, priors: ClassPriors
) -> Model:
    """Needs two or more classes with a seed each. `distances` are to the seeds."""
    # Labels that are left out for speed must not add to the prior's say.
    priors = replace(priors, weight_sd=priors.weight_sd * thinning(problem) ** 0.5)
    ensemble = Ensemble(problem, priors, has_attributes=bool(blocks))
    truth, base_rates, candidates = ensemble.truth, ensemble.base_rates, []
    if problem.graph.n_links:
        ensemble.add_graph(distances)
        candidates += components(problem.graph, ensemble.inputs, base_rates, priors)
    for kind, block in blocks.items():
        ensemble.add_attributes(kind, block)
    if blocks:
        ensemble.add_boosting()

    def fitted(learners: Mapping[str, Learner]) -> Mixture:
        held_out = {name: learner.held_out for name, learner in learners.items()}
        everyone = candidates + attribute_components(learners, priors)
        return fit_mixture(everyone, held_out, truth, base_rates, priors)

    mixture = fitted(ensemble.learners)
    threshold = max(_MIN_LOG_RATIO, _LOG_RATIO_GROWTH * np.log(truth.size or 1))
    if problem.directed and truth.size and problem.graph.n_links:
        directed = ensemble.with_direction()
        if (rival := fitted(directed.learners)).log_loss < mixture.log_loss - threshold:
            ensemble, mixture = directed, rival
    informative = bool(mixture.null_log_loss - mixture.log_loss > threshold)
    # Neighbouring seeds appear in each other's scores, which flatters a regression on them a
    # little. So it may refine a pattern, but is no evidence that there is one.
    enough = truth.size >= max(_JOINT_LABELS, _JOINT_LABELS_PER_CLASS * problem.n_classes)
    if informative and enough and ensemble.add_joint():
        mixture = fitted(ensemble.learners)

    inputs = {name: score.final for name, score in ensemble.inputs.items()}
    testable = informative or mixture.null_log_loss > 2 * threshold
    return Model(inputs, ensemble.learners, mixture, informative if testable else None)
