"""The base learners that read labels, and their cross-validation."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from graphfill.nodes.auto.blocks import block_log_likelihood
from graphfill.nodes.auto.features import twin_groups
from graphfill.nodes.auto.priors import ClassPriors
from graphfill.nodes.auto.rows import row_softmax, row_sums, sharpen
from graphfill.nodes.auto.starts import odd_path_beliefs
from graphfill.nodes.auto.walks import harmonic_function, seeds_by_group, step_cost, walk_scores
from graphfill.problems import NodeProblem
from graphfill.support.arrays import Floats, Ints
from graphfill.support.jit import map_threads

BLOCK_MODELS = ("even_blocks", "odd_blocks")

# A few thousand held-out labels fit the weights, and with many classes a few hundred must do.
_ENOUGH_HELD_OUT, _HELD_OUT_CELLS = (500, 5_000), 500_000
# Learners of attributes train on the held-out labels, and gain from more.
_ENOUGH_WITH_ATTRIBUTES = 50_000
_FOLDS_BY_WORK = ((6e5, 10), (3e6, 5), (math.inf, 3))
# Belief propagation costs k² for each entry of W, so a large graph affords one start, and only
# with few classes.
_FEW_CLASSES = 8
_BLOCK_BUDGET = 1e8
# Folds with larger scores take turns, to spare memory.
_SIDE_BY_SIDE_CELLS = 8e6


@dataclass(frozen=True, eq=False)
class Score:
    """One learner's class scores: higher is likelier.

    `final`, shape (n_nodes, k), has seen every label. `held_out` has a row for each tested seed,
    from a run that did not see that seed's label.
    """

    final: Floats
    held_out: Floats


def labels_to_stack(n_classes: int) -> int:
    return int(np.clip(_HELD_OUT_CELLS // n_classes, *_ENOUGH_HELD_OUT))


def thinning(problem: NodeProblem) -> float:
    """So many times more labels would fit the weights, if the classes were few."""
    return max(1, min(problem.seeds.size, _ENOUGH_HELD_OUT[1]) / labels_to_stack(problem.n_classes))


def draw_folds(problem: NodeProblem, *, has_attributes: bool = False) -> list[Ints]:
    """Stratified folds of the seeds that are not alone in their class.

    A seed that is alone in its component can be predicted from attributes only. No fold holds all
    of a class. A small graph affords more folds, and so smaller ones. The draw is fixed, so that
    the answer depends on the problem alone.
    """
    seeds = np.random.default_rng(0).permutation(problem.seeds)
    for groups in [problem.labels, *([] if has_attributes else [problem.graph.component])]:
        seeds = seeds[np.bincount(groups[problem.seeds])[groups[seeds]] > 1]
    enough = _ENOUGH_WITH_ATTRIBUTES if has_attributes else labels_to_stack(problem.n_classes)
    seeds = seeds[np.argsort(problem.labels[seeds], kind="stable")]
    work = step_cost(problem)
    n_folds = next(count for limit, count in _FOLDS_BY_WORK if work < limit)
    stride = max(n_folds, seeds.size // max(enough, _ENOUGH_HELD_OUT[1]))
    folds = [seeds[first::stride] for first in range(min(stride, seeds.size))]
    n_needed = math.ceil(enough * stride / max(seeds.size, 1))
    return folds[:n_needed]


def label_scores(
    problem: NodeProblem, folds: list[Ints], walk_length: int, priors: ClassPriors
) -> dict[str, Score]:
    """The walks, the twins and the block models."""
    twins = twin_groups(problem.graph)
    if "odd_blocks" in _block_models(problem, priors):
        _ = problem.graph.spectral_radius  # Here it has all threads, and in a fold only one.
    return cross_validate(
        problem, folds, lambda training: _scores(training, walk_length, twins, priors)
    )


def cross_validate(
    problem: NodeProblem, folds: list[Ints], learn: Callable[[NodeProblem], dict[str, Floats]]
) -> dict[str, Score]:
    """Run `learn` on all labels, and again without each fold."""

    def run(fold: Ints | None) -> dict[str, Floats]:
        scores = learn(problem if fold is None else problem.hiding(fold))
        return scores if fold is None else {name: score[fold] for name, score in scores.items()}

    runs = [*folds, None]
    is_large = problem.graph.n_nodes * problem.n_classes > _SIDE_BY_SIDE_CELLS
    *by_fold, final = map(run, runs) if is_large else map_threads(run, runs)
    return {
        name: Score(
            score, np.concatenate([score[:0], *(fold[name] for fold in by_fold)], dtype=float)
        )
        for name, score in final.items()
    }


def _block_models(problem: NodeProblem, priors: ClassPriors) -> list[str]:
    """Each start finds blocks that the other misses, and the odd one finds more."""
    models = list(filter(priors.has, BLOCK_MODELS))
    if 2 * problem.graph.n_links * problem.n_classes**2 <= _BLOCK_BUDGET:
        return models
    return models[-1:] if problem.n_classes <= _FEW_CLASSES else []


def _twin_posterior(
    problem: NodeProblem, twins: Ints, base_rates: Floats, priors: ClassPriors
) -> Floats:
    votes = seeds_by_group(problem, twins)
    votes += priors.twin_pseudocount * base_rates
    return np.divide(votes, row_sums(votes), out=votes)


def _scores(
    problem: NodeProblem, walk_length: int, twins: Ints, priors: ClassPriors
) -> dict[str, Floats]:
    """The costly learners don't run if they are switched off."""
    base_rates = np.bincount(problem.labels[problem.seeds]) / problem.seeds.size

    def as_score(posterior: Floats) -> Floats:
        ratio = np.multiply(posterior, (1 - priors.contamination) / base_rates, dtype=np.float32)
        ratio += priors.contamination
        return np.log(np.sqrt(ratio, out=ratio), out=ratio)

    scores = walk_scores(problem, walk_length, priors)
    scores["twins"] = as_score(_twin_posterior(problem, twins, base_rates, priors))[twins]
    if priors.has("harmonic"):
        scores["harmonic"] = as_score(harmonic_function(problem, walk_length))
    for name in _block_models(problem, priors):
        start = scores["even_walks"] if name == "even_blocks" else odd_path_beliefs(problem)
        logs = block_log_likelihood(problem, sharpen(start, priors.sharpness))
        scores[name] = as_score(row_softmax(logs + np.log(base_rates)))
    return scores
