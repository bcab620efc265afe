"""What a practitioner would do for classes without graphfill."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import sparse

from graphfill.bench.experiments.spectral_clusters import spectral_clusters
from graphfill.errors import InputError
from graphfill.estimates import ClassEstimate
from graphfill.nodes.attributes import attribute_matrix, principal_components
from graphfill.problems import UNKNOWN, NodeProblem
from graphfill.support.arrays import Matrix

_FOLDS = 3
_INVERSE_PENALTIES = (0.01, 0.1, 1, 10, 100)


def commonest_class(problem: NodeProblem, rng: Generator) -> ClassEstimate:
    """The classes' shares among the labels, by Laplace's rule, for every node."""
    counts = np.bincount(problem.labels[problem.labels != UNKNOWN], minlength=problem.n_classes) + 1
    probabilities = np.tile(counts / counts.sum(), (problem.graph.n_nodes, 1))
    return ClassEstimate(probabilities.argmax(axis=1), probabilities)


def logistic_regression(problem: NodeProblem, rng: Generator) -> ClassEstimate:
    """On the attributes and their neighbours' means, with a cross-validated penalty."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV

    columns = _beside_neighbours_means(problem, attribute_matrix(problem))
    model, labels = LogisticRegression(max_iter=1000), problem.labels[problem.seeds]
    in_every_fold = problem.seeds[np.bincount(labels)[labels] >= _FOLDS]
    if np.unique(problem.labels[in_every_fold]).size > 1:
        grid = {"C": _INVERSE_PENALTIES}
        search = GridSearchCV(model, grid, scoring="neg_log_loss", cv=_FOLDS, refit=False)
        search.fit(columns[in_every_fold], problem.labels[in_every_fold])
        model.set_params(**search.best_params_)
    return _fitted(model, columns, problem, rng)


def gradient_boosting(
    problem: NodeProblem, rng: Generator, *, components: int = 32
) -> ClassEstimate:
    """On the same columns. More attributes than `components` give way to their principal ones."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    own = attribute_matrix(problem)
    if sparse.issparse(own) or own.shape[1] > components:
        own = principal_components(problem, components)
    model = HistGradientBoostingClassifier(
        max_depth=4,
        # With scikit-learn's 20, a few dozen labels would allow no split.
        min_samples_leaf=int(np.clip(problem.seeds.size // 20, 1, 20)),
        l2_regularization=1,
        max_features=0.3,
        early_stopping=False,
        random_state=rng.integers(2**31),
    )
    return _fitted(model, _beside_neighbours_means(problem, own), problem, rng)


def _beside_neighbours_means(problem: NodeProblem, own: Matrix) -> Matrix:
    if not own.shape[1]:
        raise InputError("This baseline needs the nodes' attributes, and the dataset has none.")
    adjacency = problem.graph.adjacency
    degree = adjacency.sum(axis=1)
    means = sparse.diags_array(1 / np.where(degree, degree, 1)) @ adjacency @ own
    return sparse.hstack([own, means], "csr") if sparse.issparse(own) else np.hstack([own, means])


def _fitted(model: Any, columns: Matrix, problem: NodeProblem, rng: Generator) -> ClassEstimate:
    labels = problem.labels[problem.seeds]
    if np.unique(labels).size < 2:
        return commonest_class(problem, rng)
    model.fit(columns[problem.seeds], labels)
    probabilities = np.zeros((problem.graph.n_nodes, problem.n_classes))
    probabilities[:, model.classes_] = model.predict_proba(columns)
    return ClassEstimate(probabilities.argmax(axis=1), probabilities)


NODE_BASELINES: dict[str, Callable[[NodeProblem, Generator], ClassEstimate]] = {
    "Commonest": commonest_class,
    "Spectral": spectral_clusters,
    "Logistic": logistic_regression,
    "Boosting": gradient_boosting,
}
