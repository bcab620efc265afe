"""The flow paper's methods as it states them: slow, obvious, and independent of graphfill's."""

import heapq

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh, lsqr


def dense_system(graph, weight, diagonal):
    incidence = graph.incidence.toarray()
    return (incidence * weight) @ incidence.T + np.diag(diagonal)


def flow_ssl_dense(graph, flow, ridge=0.1, conserving=slice(None)):
    missing, filled = np.isnan(flow), np.nan_to_num(flow)
    incidence = graph.incidence.toarray()[conserving]
    stacked = np.vstack([incidence[:, missing], ridge * np.eye(missing.sum())])
    target = np.concatenate([-incidence @ filled, np.zeros(missing.sum())])
    filled[missing] = np.linalg.lstsq(stacked, target)[0]
    return filled


def flow_ssl_lsqr(graph, flow, ridge=0.1, tolerance=1e-8):
    missing, filled = np.isnan(flow), np.nan_to_num(flow)
    free, target = graph.incidence[:, missing], -(graph.incidence @ filled)
    filled[missing] = lsqr(free, target, damp=ridge, atol=tolerance, btol=tolerance)[0]
    return filled


def line_graph_dense(graph, flow):
    missing, filled = np.isnan(flow), np.nan_to_num(flow)
    ends = np.abs(graph.incidence.toarray())
    adjacency = ends.T @ ends
    np.fill_diagonal(adjacency, 0)
    laplacian = np.diag(adjacency.sum(axis=1)) - adjacency
    target = -laplacian[missing] @ filled
    filled[missing] = np.linalg.lstsq(laplacian[np.ix_(missing, missing)], target)[0]
    return filled


def cycle_basis_dense(graph):
    return linalg.null_space(graph.incidence.toarray())


def rrqr_dense(graph):
    """The first c pivots of LAPACK's QR with column pivoting; round-off breaks the ties."""
    basis = cycle_basis_dense(graph)
    return linalg.qr(basis.T, mode="r", pivoting=True)[1][: basis.shape[1]]


def rrqr_gram_schmidt(graph, measured=(), allowed=True):
    """Column pivoting spelled out, `measured` edges first, and ties going to the earliest edge."""
    rows = cycle_basis_dense(graph)

    def pivot_on(edge):
        if (norm := np.linalg.norm(rows[edge])) > 1e-6:
            rows[:] -= np.outer(rows @ rows[edge], rows[edge]) / norm**2

    for edge in measured:
        pivot_on(edge)
    pivots = []
    while (norms := (rows**2).sum(axis=1) * allowed).max() > 1e-9:
        pivots.append(np.argmax(np.round(norms * 2**30)))
        pivot_on(pivots[-1])
    return np.array(pivots, dtype=np.int64)


def embedding_shift_invert(graph):
    laplacian = sparse.csc_array(graph.incidence @ graph.incidence.T)
    nullity = graph.component.max() + 1
    values, vectors = eigsh(laplacian, nullity + 2, sigma=-1e-8, v0=np.cos(range(graph.n_nodes)))
    return vectors[:, np.argsort(values)[nullity:]]


def recursive_bisection_sklearn(graph, budget, seed=0):
    from sklearn.cluster import KMeans

    points = embedding_shift_invert(graph)
    side = np.zeros(graph.n_nodes, bool)
    heap = [(-graph.n_nodes, 0, np.arange(graph.n_nodes), np.arange(graph.n_edges))]
    chosen = []
    while heap and len(chosen) < budget:
        _, _, nodes, edges = heapq.heappop(heap)
        if np.ptp(points[nodes], axis=0).max() < 1e-12:
            side[nodes] = np.arange(nodes.size) < nodes.size // 2
        else:
            side[nodes] = KMeans(2, n_init=1, random_state=seed).fit_predict(points[nodes])
        at_tail, at_head = side[graph.tail[edges]], side[graph.head[edges]]
        chosen.extend(edges[at_tail != at_head])
        for half in (False, True):
            part, inner = nodes[side[nodes] == half], edges[(at_tail == half) & (at_head == half)]
            if part.size > 1:
                heapq.heappush(heap, (-part.size, part[0], part, inner))
    return np.array(chosen[:budget])
