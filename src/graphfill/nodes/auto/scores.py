"""Run every model on all labels, and again on folds that hide some, to learn how good it is."""

import math
from dataclasses import dataclass

import numpy as np

from graphfill.nodes.auto.blocks import block_evidence
from graphfill.nodes.auto.rows import row_sums, sharpen, softmax
from graphfill.nodes.auto.starts import odd_path_beliefs
from graphfill.nodes.auto.traits import twins
from graphfill.nodes.auto.walks import first_seed_met, seeds_by_group, step_cost, walk_scores
from graphfill.problems import NodeProblem
from graphfill.support.arrays import Floats, Ints
from graphfill.support.jit import map_threads

BLOCK_MODELS = ("blocks from even walks", "blocks from odd paths")

_ENOUGH_HELD_OUT = 10_000
_FOLDS_BY_WORK = ((6e5, 10), (3e6, 5), (math.inf, 3))
# Belief propagation costs k² for each entry of W, so many classes need a small graph.
_FEW_CLASSES = 8
_BLOCK_BUDGET = 1e8
_TWIN_PRIOR = 0.3  # The base rates count as so many labeled twins.
_DOUBT = 0.03  # No model is trusted to rule a class out.


@dataclass(frozen=True, eq=False)
class Score:
    """One model's class scores: higher is likelier.

    `final`, shape (n_nodes, k), has seen every label. `held_out` has a row for each tested seed,
    from a run that did not see that seed's label.
    """

    final: Floats
    held_out: Floats


def cross_validated_scores(
    labeled: NodeProblem, walk_length: int, rng: np.random.Generator
) -> tuple[Ints, dict[str, Score]]:
    """The tested seeds, and each model's scores by name."""
    folds = _folds(labeled, rng)

    def run(hidden: Ints | None) -> dict[str, Floats]:
        if hidden is None:
            return _model_scores(labeled, walk_length)
        scores = _model_scores(labeled.hiding(hidden), walk_length)
        return {name: score[hidden] for name, score in scores.items()}

    final, *by_fold = map_threads(run, [None, *folds])
    tested = np.concatenate([np.empty(0, dtype=int), *folds])
    return tested, {
        name: Score(
            score, np.concatenate([score[:0], *(fold[name] for fold in by_fold)], dtype=float)
        )
        for name, score in final.items()
    }


def _folds(labeled: NodeProblem, rng: np.random.Generator) -> list[Ints]:
    """Stratified folds of the seeds that are alone neither in their class nor in their component.

    No fold holds all of a class. A small graph affords more folds, and so smaller ones.
    """
    seeds = rng.permutation(labeled.seeds)
    for groups in (labeled.graph.component, labeled.labels):
        seeds = seeds[np.bincount(groups[labeled.seeds])[groups[seeds]] > 1]
    seeds = seeds[np.argsort(labeled.labels[seeds], kind="stable")]
    work = step_cost(labeled)
    n_folds = next(count for limit, count in _FOLDS_BY_WORK if work < limit)
    stride = max(n_folds, seeds.size // _ENOUGH_HELD_OUT)
    folds = [seeds[first::stride] for first in range(min(stride, seeds.size))]
    n_needed = math.ceil(_ENOUGH_HELD_OUT * stride / max(seeds.size, 1))
    return folds[:n_needed]


def _model_scores(labeled: NodeProblem, walk_length: int) -> dict[str, Floats]:
    """The scores of every model that reads the labels."""
    graph, k = labeled.graph, labeled.n_classes
    shares = np.bincount(labeled.labels[labeled.seeds]) / labeled.seeds.size

    def as_score(posterior: Floats) -> Floats:
        return np.log((1 - _DOUBT) * posterior / shares + _DOUBT, dtype=np.float32) / 2

    scores = walk_scores(labeled, walk_length)
    scores["first seed met"] = as_score(first_seed_met(labeled, walk_length))
    votes = seeds_by_group(labeled, twins(graph)) + _TWIN_PRIOR * shares
    scores["twins"] = as_score(votes / row_sums(votes))[twins(graph)]
    if k <= _FEW_CLASSES or graph.adjacency.nnz * k**2 <= _BLOCK_BUDGET:
        # Each start finds blocks that the other misses.
        starts = scores["even lead"], odd_path_beliefs(labeled)
        for name, start in zip(BLOCK_MODELS, starts, strict=True):
            evidence = block_evidence(labeled, sharpen(start))
            scores[name] = as_score(softmax(evidence + np.log(shares)))
    return scores
