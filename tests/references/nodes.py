"""The node paper's methods in plain SciPy, as its text reads. Nothing here comes from graphfill."""

import itertools

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.sparse.linalg import eigsh


def adjacency(n_nodes, tail, head):
    proper = tail != head
    ones = np.ones(proper.sum())
    directed = sparse.csr_array((ones, (tail[proper], head[proper])), shape=(n_nodes, n_nodes))
    matrix = directed + directed.T
    matrix.data[:] = 1
    return matrix


def one_hot(labels, n_classes):
    return (labels[:, None] == np.arange(n_classes)).astype(float)


def spectral_radius(matrix):
    return eigsh(matrix, k=1, which="LA", tol=1e-3, v0=np.ones(matrix.shape[0]))[0][0]


def from_parameters(parameters, n_classes):
    matrix = np.zeros((n_classes, n_classes))
    matrix[np.tril_indices(n_classes - 1)] = parameters
    matrix += np.tril(matrix, -1).T
    matrix[-1] = matrix[:, -1] = 1 - matrix.sum(axis=1)
    matrix[-1, -1] = 1 - matrix[-1, :-1].sum()
    return matrix


def uniform_parameters(n_classes):
    return np.full(n_classes * (n_classes - 1) // 2, 1 / n_classes)


def path_statistics(matrix, seeds, max_length=5):
    degree = matrix.sum(axis=1)[:, None]
    paths = [matrix @ seeds]
    paths.append(matrix @ paths[0] - degree * seeds)
    while len(paths) < max_length:
        paths.append(matrix @ paths[-1] - (degree - 1) * paths[-2])
    counts = np.array([seeds.T @ reached for reached in paths[:max_length]])
    return counts / np.maximum(counts.sum(axis=2, keepdims=True), 1)


def energy(compatibility, statistics, scaling_factor=10):
    return sum(
        scaling_factor**i * np.linalg.norm(np.linalg.matrix_power(compatibility, i + 1) - observed)
        for i, observed in enumerate(statistics)
    )


def dcer(matrix, seeds, rng):
    n_classes = seeds.shape[1]
    statistics = path_statistics(matrix, seeds)
    uniform = uniform_parameters(n_classes)
    if uniform.size <= 10:
        signs = rng.permutation(list(itertools.product([-1, 1], repeat=uniform.size)))[:10]
    else:
        signs = rng.choice([-1, 1], (10, uniform.size))
    results = [
        minimize(lambda x: energy(from_parameters(x, n_classes), statistics), start, method="SLSQP")
        for start in uniform + 0.1 * signs
    ]
    return from_parameters(min(results, key=lambda result: result.fun).x, n_classes)


def linbp(matrix, seeds, compatibility, radius, *, centred=True, iterations=10):
    residual = compatibility - 1 / len(compatibility)
    if residual.std() < 1e-6:
        return seeds
    scale = 0.5 / (radius * np.abs(np.linalg.eigvals(residual)).max())
    coupling = scale * (residual if centred else compatibility)
    beliefs = seeds
    for _ in range(iterations):
        beliefs = seeds + matrix @ beliefs @ coupling
    return beliefs


def predict(beliefs, margin=1e-8):
    leading = beliefs >= beliefs.max(axis=1, keepdims=True) - margin
    return np.where(leading.sum(axis=1) == 1, beliefs.argmax(axis=1), -1)


def classify_by_dcer(n_nodes, tail, head, labels, n_classes, rng):
    """From an edge list to each node's class."""
    matrix, seeds = adjacency(n_nodes, tail, head), one_hot(labels, n_classes)
    return predict(linbp(matrix, seeds, dcer(matrix, seeds, rng), spectral_radius(matrix)))


def holdout(n_nodes, tail, head, labels, n_classes, rng):
    """From an edge list to H, with one split and the spectral radius computed once."""
    matrix, training = adjacency(n_nodes, tail, head), one_hot(labels, n_classes)
    radius = spectral_radius(matrix)
    seeds = rng.permutation(np.flatnonzero(labels >= 0))
    held_out = seeds[seeds.size // 2 :]
    training[held_out] = 0

    def loss(parameters):
        beliefs = linbp(matrix, training, from_parameters(parameters, n_classes), radius)
        return -np.mean(predict(beliefs[held_out]) == labels[held_out])

    best = minimize(loss, uniform_parameters(n_classes), method="Nelder-Mead")
    return from_parameters(best.x, n_classes)


def classify_by_holdout(n_nodes, tail, head, labels, n_classes, rng):
    matrix, seeds = adjacency(n_nodes, tail, head), one_hot(labels, n_classes)
    compatibility = holdout(n_nodes, tail, head, labels, n_classes, rng)
    return predict(linbp(matrix, seeds, compatibility, spectral_radius(matrix)))


def classify_by_homophily(n_nodes, tail, head, labels, n_classes, rng):
    matrix, seeds = adjacency(n_nodes, tail, head), one_hot(labels, n_classes)
    return predict(linbp(matrix, seeds, np.eye(n_classes), spectral_radius(matrix)))
