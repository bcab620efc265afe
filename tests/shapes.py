"""Graphs of the shapes that solvers find easy or hard, each with about `n_edges` edges."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import Delaunay

from graphfill.graph import Graph


def from_pairs(pairs, n_nodes=None):
    tail, head = np.array(pairs, dtype=np.int64).reshape(-1, 2).T.copy()
    return Graph(n_nodes or int(max(tail.max(), head.max())) + 1, tail, head)


def grid(n_edges, rng):
    side = max(2, round(np.sqrt(n_edges / 2) + 0.5))
    node = np.arange(side * side).reshape(side, side)
    tail = np.concatenate([node[:, :-1].ravel(), node[:-1].ravel()])
    head = np.concatenate([node[:, 1:].ravel(), node[1:].ravel()])
    return Graph(side * side, tail, head)


def road(n_edges, rng):
    """Planar, connected and of mean degree 2.6: a spanning tree plus other Delaunay edges."""
    n = round(n_edges / 1.3)
    points = rng.random((n, 2))
    starts, head = Delaunay(points).vertex_neighbor_vertices
    tail = np.repeat(np.arange(n), np.diff(starts))
    tail, head = tail[tail < head], head[tail < head].astype(np.int64)
    length = np.linalg.norm(points[tail] - points[head], axis=1)
    tree = minimum_spanning_tree(coo_array((length, (tail, head)), shape=(n, n))).tocoo()
    in_tree = np.isin(tail * n + head, tree.row.astype(np.int64) * n + tree.col)
    kept = np.sort(np.argsort(rng.random(tail.size) - in_tree)[:n_edges])
    return Graph(n, tail[kept], head[kept])


def hubs(n_edges, rng):
    """Each node links to three earlier ones, with a strong bias to the earliest."""
    tail = 1 + np.arange(n_edges) // 3
    return Graph(int(tail[-1]) + 1, tail, (tail * rng.random(n_edges) ** 3).astype(np.int64))


def random(n_edges, rng):
    """Uniformly random ends, mean degree 6."""
    n = max(2, n_edges // 3)
    return Graph(n, rng.integers(n, size=n_edges), rng.integers(n, size=n_edges))


def many_components(n_edges, rng):
    """Random blocks of 12 nodes and about 18 edges."""
    n_blocks = max(2, n_edges // 18)
    first = 12 * rng.integers(n_blocks, size=n_edges)
    tail, head = first + rng.integers(12, size=(2, n_edges))
    return Graph(12 * n_blocks, tail, head)


def long_paths(n_edges, rng):
    """One path, with five chords that close long cycles."""
    n = n_edges - 4
    chords = rng.integers(n, size=(2, 5))
    return Graph(n, np.r_[np.arange(n - 1), chords[0]], np.r_[np.arange(1, n), chords[1]])


def untidy(n_edges, rng):
    """A road network with loops, parallel and opposite edges, isolated nodes and an island."""
    base = road(round(0.8 * n_edges), rng)
    n = base.n_nodes
    twins, opposites = rng.integers(base.n_edges, size=(2, n_edges // 15))
    loops = rng.integers(n + 2, size=n_edges // 15)
    tail = np.r_[base.tail, base.tail[twins], base.head[opposites], loops, n + 3, n + 4]
    head = np.r_[base.head, base.head[twins], base.tail[opposites], loops, n + 4, n + 5]
    name, order = rng.permutation(n + 8), rng.permutation(tail.size)
    return Graph(n + 8, name[tail[order]], name[head[order]])


SHAPES = {
    shape.__name__: shape
    for shape in (road, grid, hubs, random, many_components, long_paths, untidy)
}


def make(shape, n_edges, seed=0):
    return SHAPES[shape](n_edges, np.random.default_rng(seed))


def hide(flow, labeled_fraction, rng):
    """`flow` with NaN on all but a random share of the edges."""
    partial = flow.copy()
    partial[rng.permutation(flow.size)[int(np.ceil(labeled_fraction * flow.size)) :]] = np.nan
    return partial
