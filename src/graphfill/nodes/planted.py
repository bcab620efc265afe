"""Random graphs with a known compatibility matrix and a chosen shape of degrees."""

from itertools import cycle

import numpy as np

from graphfill.errors import InputError
from graphfill.graph import Graph, pair_keys
from graphfill.support.arrays import Floats, Ints

_EXPONENTS = {"power-law": 0.3, "uniform": 0.0}
# Rewiring gives up after this many rounds, or redrawn edges, without progress.
_IDLE_ROUNDS = 500
_IDLE_REDRAWS = 50_000
_OFFERS = 16


def skewed_compatibility(n_classes: int, skew: float) -> Floats:
    """H in which classes pair up, (0, 1), (2, 3), …, and a pair attracts `skew` times as much.

    With an odd number of classes, the last one pairs with itself.
    """
    classes = np.arange(n_classes)
    matrix = np.ones((n_classes, n_classes))
    matrix[classes, np.minimum(classes ^ 1, n_classes - 1)] = skew
    return matrix / (n_classes - 1 + skew)


def planted_graph(
    n_nodes: int,
    edges_per_node: float,
    compatibility: Floats,
    rng: np.random.Generator,
    *,
    prior: Floats | None = None,
    degrees: str = "power-law",
) -> tuple[Graph, Ints]:
    """A simple graph with m = n_nodes · edges_per_node edges, and each node's class.

    Class i holds the share `prior[i]` of the nodes (equal shares by default), and
    m · prior[i] · compatibility[i, j] edges run from it to class j. The mean degree is twice
    `edges_per_node`. `degrees` is "power-law" or "uniform".
    """
    if degrees not in _EXPONENTS:
        raise InputError(f"Unknown degrees {degrees!r}. Choose from {', '.join(_EXPONENTS)}.")
    compatibility = np.asarray(compatibility)
    n_classes = len(compatibility)
    shares = np.full(n_classes, 1 / n_classes) if prior is None else np.asarray(prior)
    for name, rows in [("class prior", shares), ("compatibility matrix's rows", compatibility)]:
        if rows.shape[-1] != n_classes or rows.min() < 0 or not np.allclose(rows.sum(-1), 1, 1e-3):
            raise InputError(f"The {name} must hold {n_classes} shares that sum to 1.")

    sizes = np.floor(shares * n_nodes + 1e-9).astype(int)
    members = np.split(rng.permutation(n_nodes), np.cumsum(sizes[:-1]))
    classes = np.empty(n_nodes, dtype=int)
    for label, nodes in enumerate(members):
        classes[nodes] = label

    blocks = _block_sizes(round(n_nodes * edges_per_node), shares[:, None] * compatibility)
    outgoing = _stubs_by_block(members, blocks, _EXPONENTS[degrees], rng)
    incoming = _stubs_by_block(members, blocks.T, _EXPONENTS[degrees], rng)
    tail = np.concatenate([outgoing[i][j] for i, j in np.ndindex(blocks.shape)])
    head = np.concatenate([incoming[j][i] for i, j in np.ndindex(blocks.shape)])
    del outgoing, incoming
    _rewire_until_simple(tail, head, classes, rng)
    return Graph(n_nodes, tail, head), classes


def _block_sizes(n_edges: int, shares: Floats) -> Ints:
    """The first block absorbs the rounding, or all of them if the first is too small."""
    blocks = np.round(n_edges * shares).astype(int)
    missing = n_edges - blocks.sum()
    if blocks[0, 0] > abs(missing):
        blocks[0, 0] += missing
        return blocks
    running = np.round(n_edges * np.cumsum(shares) / shares.sum()).astype(int)
    return np.diff(running, prepend=0).reshape(shares.shape)


def _stubs_by_block(
    members: list[Ints], blocks: Ints, exponent: float, rng: np.random.Generator
) -> list[list[Ints]]:
    """For each class, its nodes repeated by their degree, shuffled and dealt to its blocks."""
    dealt = []
    for nodes, counts in zip(members, blocks, strict=True):
        stubs = np.repeat(rng.permutation(nodes), _degrees(nodes.size, counts.sum(), exponent))
        rng.shuffle(stubs)
        dealt.append(np.split(stubs, np.cumsum(counts[:-1])))
    return dealt


def _degrees(n_nodes: int, total: int, exponent: float) -> Ints:
    """⌈c · rank^(−exponent)⌉ for each rank, with the c at which they sum to `total`."""
    if total == 0:
        return np.zeros(n_nodes, dtype=int)
    if n_nodes == 0:
        raise InputError("A class of the planted graph has edges but no nodes. Use more nodes.")
    shape = np.arange(1, n_nodes + 1) ** -exponent
    low, high = max(0, total - n_nodes) / shape.sum(), total / shape.sum()
    while high - low > 0.5:
        middle = (low + high) / 2
        low, high = (middle, high) if np.ceil(middle * shape).sum() <= total else (low, middle)
    degrees = np.ceil(low * shape).astype(int)
    # Raising c further would add one to each of these in turn.
    degrees[np.argsort(degrees / shape, kind="stable")[: max(0, total - degrees.sum())]] += 1
    degrees[0] += total - degrees.sum()
    return degrees


def _rewire_until_simple(tail: Ints, head: Ints, classes: Ints, rng: np.random.Generator) -> None:
    """Trade an end of each loop or repeat for one of its class, which keeps blocks and degrees."""
    sides = cycle([tail, head])
    fewest, idle = tail.size + 1, 0
    while idle < _IDLE_ROUNDS and idle * fewest < _IDLE_REDRAWS:
        faulty = _loops_and_repeats(tail, head, classes.size)
        if faulty.size == 0:
            return
        ends = next(sides)
        offers = rng.integers(tail.size, size=(faulty.size, _OFFERS))
        suitable = classes[ends[offers]] == classes[ends[faulty]][:, None]
        edges = np.union1d(faulty, offers[np.arange(faulty.size), suitable.argmax(axis=1)])
        places, shuffled = (
            order[np.argsort(classes[ends[order]], kind="stable")]
            for order in (edges, rng.permutation(edges))
        )
        ends[places] = ends[shuffled]
        fewest, idle = (faulty.size, 0) if faulty.size < fewest else (fewest, idle + 1)
    raise InputError(
        f"{tail.size} edges are too many to plant among {classes.size} nodes without a repeat. "
        "Use more nodes, or fewer edges per node."
    )


def _loops_and_repeats(tail: Ints, head: Ints, n_nodes: int) -> Ints:
    """Edges that are loops, or that join the same two nodes as an earlier edge."""
    pairs = pair_keys(tail, head, n_nodes)
    ordered = np.sort(pairs)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    # Sorting values is far quicker than sorting positions, so only a few edges get the latter.
    touched = np.zeros(n_nodes, dtype=bool)
    touched[repeated // n_nodes] = touched[repeated % n_nodes] = True
    suspects = np.flatnonzero(touched[tail] & touched[head])
    _, earliest = np.unique(pairs[suspects], return_index=True)
    return np.union1d(np.delete(suspects, earliest), np.flatnonzero(tail == head))
