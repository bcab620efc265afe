"""Spectral clustering, which shows how much of a graph's classes can be found without labels."""

import numpy as np
from numpy.random import Generator
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.sparse.linalg import eigsh

from graphfill.estimates import ClassEstimate
from graphfill.problems import UNKNOWN, NodeProblem


def spectral_clusters(problem: NodeProblem, rng: Generator) -> ClassEstimate:
    """Regularised spectral clustering (Qin and Rohe 2013). The labels only name the clusters.

    Eigenvalues are taken by magnitude, so that classes that avoid their own kind are found too.
    """
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import normalize

    graph, n_classes, seeds = problem.graph, problem.n_classes, problem.labels != UNKNOWN
    if not seeds.any() or graph.n_nodes <= n_classes or not graph.degree.any():
        return ClassEstimate(problem.labels)
    scaling = sparse.diags_array((graph.degree + graph.degree.mean()) ** -0.5)
    start = rng.normal(size=graph.n_nodes)
    _, vectors = eigsh(scaling @ graph.adjacency @ scaling, n_classes, v0=start, tol=1e-4)
    means = KMeans(n_classes, n_init=5, random_state=rng.integers(2**31))
    cluster = means.fit_predict(normalize(vectors))
    votes = np.zeros((n_classes, n_classes))
    np.add.at(votes, (cluster[seeds], problem.labels[seeds]), 1)
    _, names = linear_sum_assignment(votes, maximize=True)
    return ClassEstimate(np.where(seeds, problem.labels, names[cluster]))
