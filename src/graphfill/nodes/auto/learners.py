"""The base learners that read labels, and their cross-validation."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from graphfill.nodes.auto.blocks import block_log_likelihood, opposite_entries
from graphfill.nodes.auto.features import twin_groups
from graphfill.nodes.auto.priors import ClassPriors
from graphfill.nodes.auto.rows import row_sums, sharpen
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
# Belief propagation costs k² for each entry of W, so many classes need a small graph.
_FEW_CLASSES = 8
_BLOCK_BUDGET = 1e8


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
    twins, opposite = twin_groups(problem.graph), opposite_entries(problem.graph)
    return cross_validate(
        problem, folds, lambda training: _scores(training, walk_length, twins, opposite, priors)
    )


def cross_validate(
    problem: NodeProblem, folds: list[Ints], learn: Callable[[NodeProblem], dict[str, Floats]]
) -> dict[str, Score]:
    """Run `learn` on all labels, and again without each fold."""

    def run(fold: Ints | None) -> dict[str, Floats]:
        scores = learn(problem if fold is None else problem.hiding(fold))
        return scores if fold is None else {name: score[fold] for name, score in scores.items()}

    final, *by_fold = map_threads(run, [None, *folds])
    return {
        name: Score(
            score, np.concatenate([score[:0], *(fold[name] for fold in by_fold)], dtype=float)
        )
        for name, score in final.items()
    }


def _scores(
    problem: NodeProblem, walk_length: int, twins: Ints, opposite: Ints, priors: ClassPriors
) -> dict[str, Floats]:
    """The costly learners don't run if they are switched off."""
    graph, k = problem.graph, problem.n_classes
    base_rates = np.bincount(problem.labels[problem.seeds]) / problem.seeds.size

    def as_score(posterior: Floats) -> Floats:
        ratio = (1 - priors.contamination) * posterior / base_rates + priors.contamination
        return np.log(ratio, dtype=np.float32) / 2

    scores = walk_scores(problem, walk_length, priors)
    votes = seeds_by_group(problem, twins) + priors.twin_pseudocount * base_rates
    scores["twins"] = as_score(votes / row_sums(votes))[twins]
    if priors.has("harmonic"):
        scores["harmonic"] = as_score(harmonic_function(problem, walk_length))
    if k <= _FEW_CLASSES or graph.adjacency.nnz * k**2 <= _BLOCK_BUDGET:
        # Each start finds blocks that the other misses.
        starts = scores["even_walks"], odd_path_beliefs(problem)
        for name, start in zip(BLOCK_MODELS, starts, strict=True):
            if priors.has(name):
                logs = block_log_likelihood(problem, sharpen(start, priors.sharpness), opposite)
                scores[name] = as_score(softmax(logs + np.log(base_rates), axis=1))
    return scores
