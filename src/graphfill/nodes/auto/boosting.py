"""Gradient boosting (Friedman 2001) of small trees with random thresholds (Geurts et al. 2006).

One tree serves all classes, where scikit-learn's boosters grow one for each. That keeps many
classes affordable.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import log_softmax, softmax

from graphfill.nodes.auto.learners import Score
from graphfill.support.arrays import Floats, Ints
from graphfill.support.jit import map_threads

_FOLDS = 4
_LEAF_PENALTY, _RATE = 1.0, 0.25
_LEAVES, _ROWS_PER_LEAF = (3, 12), 60
_FEW_ROWS = 400
_MAX_ROUNDS, _ROUNDS_PER_CHECK = 150, 8
# Only so many rows and columns choose a split. All rows set the values of the leaves.
_SPLITTING_ROWS, _SPLITTING_COLUMNS = 3000, 128
_ROWS_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class Boosting:
    """The `trees` of all folds with their leaves' scores, and the inputs' `columns` they read."""

    columns: Mapping[str, slice]
    trees: list[tuple[Any, Floats]]
    held_out: Floats

    def __call__(self, rows: Mapping[str, Floats]) -> Floats:
        def scores(first: int) -> Floats:
            part = slice(first, first + _ROWS_AT_ONCE)
            features = _joined([rows[name][part, own] for name, own in self.columns.items()])
            total = np.zeros((len(features), self.held_out.shape[1]), np.float32)
            for tree, values in self.trees:
                total += values.take(tree.apply(features), axis=0)
            return total / _FOLDS

        n_rows = len(rows[next(iter(self.columns))])
        return np.concatenate(map_threads(scores, range(0, n_rows, _ROWS_AT_ONCE)))


def boost(
    inputs: Mapping[str, Score], columns: Mapping[str, slice], truth: Ints, base_rates: Floats
) -> Boosting:
    """Boost on each of four folds' complements, for as long as the held-out log loss falls.

    Scores are half the logits' departure from the base rates, like those of other learners.
    """
    features = _joined([inputs[name].held_out[:, own] for name, own in columns.items()])
    rows = np.arange(truth.size)
    fold = np.argsort(np.argsort(truth, kind="stable")) % _FOLDS
    start = np.tile(np.log(base_rates), (truth.size, 1))
    one_hot = np.eye(base_rates.size)[truth]
    runs = [
        _Run(features, one_hot, np.flatnonzero(fold != number), start.copy(), number)
        for number in range(_FOLDS)
    ]
    best, least_loss = Boosting(columns, [], 0 * start), -start[rows, truth].sum()
    for _ in range(0, _MAX_ROUNDS, _ROUNDS_PER_CHECK):
        logits = np.array(map_threads(_Run.advanced, runs))[fold, rows]
        if (loss := -log_softmax(logits, axis=1)[rows, truth].sum()) >= least_loss:
            break
        trees = [tree for run in runs for tree in run.trees]
        best, least_loss = Boosting(columns, trees, (logits - start) / 2), loss
    return best


@dataclass(eq=False)
class _Run:
    """One fold's trees so far, which saw the `training` rows, and all rows' `logits`."""

    features: Floats
    one_hot: Floats
    training: Ints
    logits: Floats
    number: int
    trees: list[tuple[Any, Floats]] = field(default_factory=list)

    def advanced(self) -> Floats:
        from sklearn import config_context
        from sklearn.tree import DecisionTreeRegressor

        random = np.random.RandomState([self.number, len(self.trees)])
        n_rows, k = self.training.size, self.one_hot.shape[1]
        shape = _tree_shape(n_rows, self.features.shape[1])
        for _ in range(_ROUNDS_PER_CHECK):
            chances = softmax(self.logits[self.training], axis=1)
            errors = self.one_hot[self.training] - chances
            drawn = random.permutation(n_rows)[:_SPLITTING_ROWS]
            grower = DecisionTreeRegressor(random_state=random, **shape)
            with config_context(skip_parameter_validation=True):
                splitting = np.asfortranarray(self.features[self.training[drawn]])
                tree = grower.fit(splitting, errors[drawn], check_input=False).tree_
            leaf = tree.apply(self.features)
            members = sparse.csc_array(
                (np.ones(n_rows), leaf[self.training], np.arange(n_rows + 1)),
                shape=(tree.node_count, n_rows),
            )
            curvature = members @ (chances * (1 - chances)) + _LEAF_PENALTY
            values = _RATE * (k - 1) / k * (members @ errors) / curvature
            self.logits += values[leaf]
            self.trees.append((tree, values.astype(np.float32) / 2))
        return self.logits


def _tree_shape(n_rows: int, n_columns: int) -> dict[str, Any]:
    """Few rows bear few leaves, and afford the search for each column's best threshold."""
    are_few = n_rows <= _FEW_ROWS
    return {
        "splitter": "best" if are_few else "random",
        "max_leaf_nodes": int(np.clip(n_rows // _ROWS_PER_LEAF, *_LEAVES)),
        "max_features": min((n_columns + 1) // 2 if are_few else n_columns, _SPLITTING_COLUMNS),
        "min_samples_leaf": 5,
    }


def _joined(groups: list[Floats]) -> Floats:
    return np.ascontiguousarray(np.hstack(groups, dtype=np.float32))
