"""Belief propagation in a degree-corrected block model whose parameters are learned by EM.

Nodes i and j of classes r and s are joined at the rate dᵢ·dⱼ·ω[r, s] / 2m, where ω is the
affinity. The updates are those of Decelle, Krzakala, Moore and Zdeborová (2011), with the degree
correction of Yan et al. (2014). The model sees which edges exist, not their weights.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.special import softmax

from graphfill.graph import Graph
from graphfill.problems import UNKNOWN, NodeProblem
from graphfill.support.arrays import Floats, Ints
from graphfill.support.jit import vector_kernel

_MAX_SWEEPS = 20
_TOLERANCE = 2e-3  # Mean change of a node's belief in one sweep.
_FACTORS_PER_LOG = 16  # So many factors multiply without leaving the range of a float.


def block_log_likelihood(problem: NodeProblem, start: Floats, opposite: Ints) -> Floats:
    """The log-likelihood that the rest of the graph gives to each node's classes, shape (n, k).

    EM starts from the class probabilities in `start`. It runs for a bounded number of sweeps,
    converged or not: held-out labels judge the result either way.
    """
    links = problem.graph.adjacency
    degree = np.diff(links.indptr)
    beliefs = start.astype(np.float64)
    beliefs[problem.seeds] = problem.seed_rows()
    messages = beliefs.astype(np.float32).take(links.indices, axis=0)
    pairs = beliefs.T @ problem.graph.neighbour_sums(beliefs)
    pairs *= links.nnz / pairs.sum()
    logs = np.zeros_like(beliefs)
    for _ in range(_MAX_SWEEPS):
        affinity = _affinity(pairs)
        sizes = beliefs.sum(axis=0) + 1
        pairs = np.zeros_like(pairs)
        change = _sweep(
            links.indptr,
            opposite,
            problem.labels,
            affinity,
            np.log(sizes),
            degree @ beliefs,
            messages,
            beliefs,
            logs,
            pairs,
        )
        pairs *= affinity
        if change < _TOLERANCE * len(beliefs):
            break
    return logs[:, _match_classes(problem, logs)]


def _match_classes(problem: NodeProblem, logs: Floats) -> Ints:
    """The block for each class. With few seeds, their labels can switch."""
    seeds = problem.seeds
    agreement = np.ones((problem.n_classes,) * 2) + np.eye(problem.n_classes) / 2
    np.add.at(agreement, problem.labels[seeds], softmax(logs[seeds], axis=1))
    return min_weight_full_bipartite_matching(sparse.csr_array(agreement), maximize=True)[1]


def _affinity(pairs: Floats) -> Floats:
    """ω from the expected edges between classes. One more edge per class keeps it positive."""
    pairs = (pairs + pairs.T) / 2 + 1 / len(pairs)
    volume = pairs.sum(axis=1)
    return pairs * volume.sum() / np.outer(volume, volume)


def opposite_entries(graph: Graph) -> Ints:
    """For the adjacency's entry (i, j), the position of (j, i)."""
    links = graph.adjacency
    positions = np.arange(links.nnz, dtype=links.indices.dtype)
    return sparse.csr_array((positions, links.indices, links.indptr), links.shape).tocsc().data


@vector_kernel
def _sweep(
    starts: Ints,
    opposite: Ints,
    labels: Ints,
    affinity: Floats,
    log_prior: Floats,
    volume: Floats,
    messages: Floats,
    beliefs: Floats,
    logs: Floats,
    pairs: Floats,
) -> float:
    """Update every node in turn, and return the total change of the beliefs.

    `messages[e]`, for the entry e = (i, j), is j's belief without i. `volume` holds each class's
    total degree, and is kept current: missing edges push against a class that swells, which
    stands in for damping. `pairs` gathers the expected edges between classes, divided by ω.
    `logs` receives each node's log-likelihoods.
    """
    n_nodes, k = beliefs.shape
    widest = 0
    for node in range(n_nodes):
        widest = max(widest, starts[node + 1] - starts[node])
    factors = np.empty((widest, k))
    product = np.empty(k)
    change = 0.0
    for node in range(n_nodes):
        first, degree = starts[node], starts[node + 1] - starts[node]
        for r in range(k):
            field = 0.0
            for s in range(k):
                field += affinity[r, s] * volume[s]
            logs[node, r] = -degree * field / len(messages)
            product[r] = 1.0
        for slot in range(degree):
            for r in range(k):
                factor = 0.0
                for s in range(k):
                    factor += affinity[r, s] * messages[first + slot, s]
                factors[slot, r] = factor
                product[r] *= factor
            if (slot + 1) % _FACTORS_PER_LOG == 0 or slot + 1 == degree:
                for r in range(k):
                    logs[node, r] += np.log(product[r])
                    product[r] = 1.0

        if labels[node] == UNKNOWN:
            peak = -np.inf
            for r in range(k):
                peak = max(peak, logs[node, r] + log_prior[r])
            total = 0.0
            for r in range(k):
                # The floor keeps messages clear of subnormal floats, which are slow.
                product[r] = np.exp(max(logs[node, r] + log_prior[r] - peak, -40.0))
                total += product[r]
            for r in range(k):
                step = product[r] / total - beliefs[node, r]
                beliefs[node, r] = product[r] / total
                volume[r] += degree * step
                change += abs(step)

        for slot in range(degree):
            total = 0.0
            for r in range(k):
                product[r] = beliefs[node, r] / factors[slot, r]
                total += product[r]
            for r in range(k):
                messages[opposite[first + slot], r] = product[r] / total
                for s in range(k):
                    pairs[r, s] += product[r] * messages[first + slot, s]
    return change
