"""Belief propagation in a degree-corrected block model whose parameters are learned by EM.

Nodes i and j of classes r and s are joined at the rate dᵢ·dⱼ·ω[r, s] / 2m, where ω is the
affinity. The updates are those of Decelle, Krzakala, Moore and Zdeborová (2011), with the degree
correction of Yan et al. (2014). The model sees which edges exist, not their weights.
"""

from collections.abc import Sized

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.special import softmax

from graphfill.problems import UNKNOWN, NodeProblem
from graphfill.support.arrays import Floats, Ints
from graphfill.support.jit import loop_range, vector_kernel

_MAX_SWEEPS = 20
_TOLERANCE = 2e-3  # Mean change of a node's belief in one sweep.
_FETCHED_NODES = 64
_FACTORS_PER_LOG = 16  # So many factors multiply without leaving the range of a float.


def block_log_likelihood(problem: NodeProblem, start: Floats) -> Floats:
    """The log-likelihood that the rest of the graph gives to each node's classes, shape (n, k).

    EM starts from the class probabilities in `start`. It runs for a bounded number of sweeps,
    converged or not: held-out labels judge the result either way.
    """
    links = problem.graph.adjacency
    degree = np.diff(links.indptr)
    beliefs = start.astype(np.float32)
    beliefs[problem.seeds] = problem.seed_rows()
    messages = np.repeat(beliefs, degree, axis=0)
    pairs = (beliefs.T @ problem.graph.neighbour_sums(beliefs)).astype(float)
    pairs *= links.nnz / pairs.sum()
    logs, previous = np.zeros(beliefs.shape), np.ones_like(pairs)
    sizes, volume = np.array([np.ones(degree.size), degree]) @ beliefs
    fixed = loop_range(problem.n_classes, links.nnz), links.indptr, links.indices, problem.labels
    for _ in range(_MAX_SWEEPS):
        affinity = _affinity(pairs)
        pairs = np.zeros_like(pairs)
        affinities = np.array([affinity, previous], np.float32)
        change = _sweep(*fixed, affinities, sizes, volume, messages, beliefs, logs, pairs)
        pairs *= affinity
        previous = affinity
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


@vector_kernel
def _sweep(
    classes: Sized,
    starts: Ints,
    neighbours: Ints,
    labels: Ints,
    affinities: Floats,
    sizes: Floats,
    volume: Floats,
    messages: Floats,
    beliefs: Floats,
    logs: Floats,
    pairs: Floats,
) -> float:
    """Update every node in turn, and return the total change of the beliefs.

    `messages[e]`, for the entry e = (i, j), is i's belief without j. The reply is j's belief with
    that message divided out, which spares a write to a far place in memory. `affinities` holds ω
    for this sweep and for the last, in which the nodes after i heard from it.

    The classes' `sizes` and their total degrees, `volume`, are kept current: missing edges push
    against a class that swells, which stands in for damping. `pairs` gathers the expected edges
    between classes, divided by ω. `logs` receives each node's log-likelihoods.
    """
    n_nodes, k = len(beliefs), len(classes)
    widest = 0
    for node in range(n_nodes):
        widest = max(widest, starts[node + 1] - starts[node])
    replies, factors = np.empty((widest, k), np.float32), np.empty((widest, k), np.float32)
    product, log_prior = np.empty(k), np.empty(k)
    for r in range(k):
        log_prior[r] = np.log(sizes[r] + 1)
    change = 0.0
    for node in range(n_nodes):
        if node % _FETCHED_NODES == 0:
            # Reads in a tight loop wait for memory side by side, and leave their rows in the cache.
            for other in neighbours[starts[node] : starts[min(node + _FETCHED_NODES, n_nodes)]]:
                change += 0 * beliefs[other, 0]
        others = neighbours[starts[node] : starts[node + 1]]
        sent, degree = messages[starts[node] : starts[node + 1]], others.size
        for r in range(k):
            field = 0.0
            for s in range(k):
                field += affinities[0, r, s] * volume[s]
            logs[node, r] = -field * degree / len(messages)
            product[r] = 1.0
        for slot in range(degree):
            other = others[slot]
            age, mass = int(other > node), np.float32(0)
            for r in range(k):
                heard = np.float32(0)
                for s in range(k):
                    heard += affinities[age, r, s] * sent[slot, s]
                replies[slot, r] = beliefs[other, r] / heard
                mass += replies[slot, r]
            scale = np.float32(1) / mass
            for r in range(k):
                replies[slot, r] *= scale
            for r in range(k):
                factor = np.float32(0)
                for s in range(k):
                    factor += affinities[0, r, s] * replies[slot, s]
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
                sizes[r] += step
                volume[r] += degree * step
                change += abs(step)

        for slot in range(degree):
            mass = np.float32(0)
            for r in range(k):
                factors[slot, r] = beliefs[node, r] / factors[slot, r]
                mass += factors[slot, r]
            scale = np.float32(1) / mass
            for r in range(k):
                sent[slot, r] = factors[slot, r] * scale
                for s in range(k):
                    pairs[r, s] += np.float64(factors[slot, r]) * replies[slot, s]
    return change
