"""Positions for the nodes of a graph that has no coordinates."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from graphfill.graph import Graph
from graphfill.support.arrays import Floats, Ints
from graphfill.support.blas import one_blas_thread

_PIVOTS = 16
_LARGEST_RELAXED = 400  # Relaxing needs the distance between every two nodes.
_RELAXING_STEPS = 150
_SPREADING_STEPS = 300
_SPREADING_WORK = 100_000_000  # About a second. Larger graphs get fewer steps.
_COMPONENTS_UNFOLDED = 100  # The smaller ones after these stay circles.


@one_blas_thread()
def place_nodes(graph: Graph) -> Floats:
    """Positions, shape (n_nodes, 2), whose distances resemble the number of hops.

    Components lie side by side, largest first. The time is nearly linear in the graph's size.
    """
    sizes = np.bincount(graph.component)
    members = np.argsort(graph.component, kind="stable")
    starts = np.cumsum(sizes) - sizes
    turn = np.empty(graph.n_nodes)
    turn[members] = (np.arange(graph.n_nodes) - np.repeat(starts, sizes)) / np.repeat(sizes, sizes)
    positions = np.column_stack([np.cos(2 * np.pi * turn), np.sin(2 * np.pi * turn)])

    largest_first = np.argsort(-sizes, kind="stable")
    for component in largest_first[:_COMPONENTS_UNFOLDED]:
        if sizes[component] > 2:
            nodes = members[starts[component] : starts[component] + sizes[component]]
            positions[nodes] = _unfold(graph.adjacency[nodes][:, nodes])
    radii = np.sqrt(sizes)
    centres = _shelve(2.4 * radii, largest_first)
    return centres[graph.component] + radii[graph.component, None] * positions


def _unfold(adjacency: sparse.csr_array) -> Floats:
    """Lay out a connected graph within the square from −1 to 1."""
    positions = _pivot_scaling(adjacency)
    if len(positions) <= _LARGEST_RELAXED:
        positions = _relax(positions, dijkstra(adjacency, unweighted=True))
    else:
        positions = _spread(positions, adjacency)
    positions -= (positions.min(axis=0) + positions.max(axis=0)) / 2
    return positions / np.abs(positions).max()


def _pivot_scaling(adjacency: sparse.csr_array) -> Floats:
    """Classical scaling of the distances to a few far-apart nodes, in units of hops."""
    hops = [dijkstra(adjacency, indices=0, unweighted=True)]
    nearest = hops[0]
    while len(hops) < _PIVOTS and nearest.any():
        hops.append(dijkstra(adjacency, indices=int(nearest.argmax()), unweighted=True))
        nearest = np.minimum(nearest, hops[-1])
    squares = np.square(hops).T
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    axes, strengths, _ = np.linalg.svd(squares, full_matrices=False)
    positions = axes[:, :2] * np.sqrt(strengths[:2])
    positions *= np.max(hops) / np.ptp(positions[:, 0])
    # Nodes at the same distances from every pivot would hide one another.
    return positions + np.random.default_rng(0).normal(scale=0.08, size=positions.shape)


def _relax(positions: Floats, hops: Floats) -> Floats:
    """Lower the stress Σ (‖xᵢ − xⱼ‖ − hopsᵢⱼ)² / hopsᵢⱼ² by majorization."""
    weights = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
    inverse = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1)
    points = positions @ [1, 1j]
    for _ in range(_RELAXING_STEPS):
        apart = points[:, None] - points
        points = inverse @ (weights * hops * apart / np.maximum(np.abs(apart), 1e-9)).sum(axis=1)
    return np.column_stack([points.real, points.imag])


def _spread(positions: Floats, adjacency: sparse.csr_array) -> Floats:
    """Let neighbours pull and all other nodes push, so that communities come apart.

    A few nodes drawn anew at each step push for all. A pull to the centre reins in long chains.
    """
    rng, links = np.random.default_rng(0), (adjacency != 0).tocoo()
    averaging = sparse.csr_array(links / links.sum(axis=1)[:, None])
    points, velocity = positions @ [1, 1j], 0j
    points /= np.std(points[links.row] - points[links.col])
    n_steps = min(_SPREADING_STEPS, _SPREADING_WORK // (links.nnz + 10 * points.size))
    for rate in np.linspace(0.5, 0.025, n_steps):
        apart, spread = (
            points - points[rng.integers(points.size, size=(4, points.size))],
            points.var(),
        )
        push = (apart / (apart.real**2 + apart.imag**2 + 1e-3 * spread)).mean(axis=0)
        pull = averaging @ points - points + 0.35 * (points.mean() - points) / spread
        velocity = 0.8 * velocity + rate * (push + pull)
        points = points + velocity
    return np.column_stack([points.real, points.imag])


def _shelve(sides: Floats, largest_first: Ints) -> Floats:
    """The centres of squares with these sides, set in rows that fill a rough square."""
    row_width = np.linalg.norm(sides)
    centres = np.empty((sides.size, 2))
    left, top, row_height = 0.0, 0.0, sides.max()
    for square, side in zip(largest_first, sides[largest_first], strict=True):
        if left + side > row_width:
            left, top, row_height = 0.0, top - row_height, side
        centres[square] = left + side / 2, top - row_height / 2
        left += side
    return centres
