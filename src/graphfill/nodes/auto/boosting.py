"""Gradient boosting (Friedman 2001) of small trees with random thresholds (Geurts et al. 2006).

One tree serves all classes, where scikit-learn's boosters grow one for each. That keeps many
classes affordable.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import log_softmax, softmax

from graphfill.nodes.auto.screening import telling_columns
from graphfill.support.arrays import Floats, Ints, Matrix
from graphfill.support.jit import map_threads

_FOLDS = 4
_LEAF_PENALTY, _RATE = 1.0, 0.25
_LEAVES, _ROWS_PER_LEAF = (3, 12), 60
_SEARCHED_CELLS = 30_000
_FEW_COLUMNS = 8
_PATIENCE = 1
_MAX_ROUNDS, _ROUNDS_PER_CHECK = 150, 8
# Only so many rows and columns choose a split. All rows set the values of the leaves.
_SPLITTING_ROWS, _SPLITTING_COLUMNS = 3000, 128
_ROWS_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class _Trees:
    """One fold's `trees` with their leaves' scores, and the inputs' `columns` that they read."""

    columns: Mapping[str, slice | Ints]
    trees: list[tuple[Any, Floats]] = field(default_factory=list)

    def features(self, rows: Mapping[str, Matrix], part: slice = slice(None)) -> Floats:
        groups = [rows[name][part][:, own] for name, own in self.columns.items()]
        dense = [each if isinstance(each, np.ndarray) else each.toarray() for each in groups]
        return np.ascontiguousarray(np.hstack(dense, dtype=np.float32))


@dataclass(frozen=True, eq=False)
class Boosting:
    """The mean score of the folds' trees."""

    folds: list[_Trees]
    held_out: Floats

    def __call__(self, rows: Mapping[str, Matrix]) -> Floats:
        n_rows = rows[next(iter(self.folds[0].columns))].shape[0]
        total = np.zeros((n_rows, self.held_out.shape[1]), np.float32)

        def add(first: int) -> None:
            part = slice(first, first + _ROWS_AT_ONCE)
            for fold in self.folds:
                features = fold.features(rows, part)
                for tree, values in fold.trees:
                    total[part] += values.take(tree.apply(features), axis=0)

        map_threads(add, range(0, n_rows, _ROWS_AT_ONCE))
        return total / _FOLDS


def boost(
    rows: Mapping[str, Matrix], columns: Mapping[str, slice | None], truth: Ints, base_rates: Floats
) -> Boosting | None:
    """Boost on each of four folds' complements, for as long as the held-out log loss falls.

    Where an input's `columns` are None, each fold takes those that go best with its labels. Scores
    are half the logits' departure from the base rates, like those of other learners.
    """
    each = np.arange(truth.size)
    fold = np.argsort(np.argsort(truth, kind="stable")) % _FOLDS
    start = np.tile(np.log(base_rates), (truth.size, 1))
    one_hot = np.eye(base_rates.size)[truth]
    runs = []
    for number in range(_FOLDS):
        training = np.flatnonzero(fold != number)
        grown = _Trees(
            {
                name: own or telling_columns(rows[name][training], one_hot[training])
                for name, own in columns.items()
            }
        )
        runs.append(_Run(grown, grown.features(rows), one_hot, training, start.copy(), number))
    best, least_loss, n_failures = None, -start[each, truth].sum(), 0
    for _ in range(0, _MAX_ROUNDS, _ROUNDS_PER_CHECK):
        logits = np.array(map_threads(_Run.advanced, runs))[fold, each]
        if (loss := -log_softmax(logits, axis=1)[each, truth].sum()) < least_loss:
            so_far = [replace(run.grown, trees=list(run.grown.trees)) for run in runs]
            best, least_loss = Boosting(so_far, (logits - start) / 2), loss
        elif (n_failures := n_failures + 1) > _PATIENCE:
            break
    return best


@dataclass(eq=False)
class _Run:
    """One fold's trees so far, which saw the `training` rows, and all rows' `logits`."""

    grown: _Trees
    features: Floats
    one_hot: Floats
    training: Ints
    logits: Floats
    number: int

    def advanced(self) -> Floats:
        from sklearn import config_context
        from sklearn.tree import DecisionTreeRegressor

        random = np.random.RandomState([self.number, len(self.grown.trees)])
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
            self.grown.trees.append((tree, values.astype(np.float32) / 2))
        return self.logits


def _tree_shape(n_rows: int, n_columns: int) -> dict[str, Any]:
    """Few rows bear few leaves, unless the columns are few too. A small table affords the search
    for each column's best threshold.
    """
    is_small = n_rows * n_columns <= _SEARCHED_CELLS
    tried = max(n_columns // 2, _FEW_COLUMNS) if is_small else _SPLITTING_COLUMNS
    return {
        "splitter": "best" if is_small else "random",
        "max_leaf_nodes": int(np.clip(n_rows // min(_ROWS_PER_LEAF, 2 * n_columns), *_LEAVES)),
        "max_features": min(n_columns, tried),
        "min_samples_leaf": 5,
    }
