"""Class scores from random walks that start at the seeds.

After t steps the walks stand at (D⁻¹W)ᵗ D⁻¹X. Summed over t, and with the seeds' class shares
taken out, that is Poisson learning (Calder, Cook, Thorpe and Slepčev 2020) stopped early.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse.csgraph import dijkstra

from graphfill.graph import Graph
from graphfill.nodes.auto.rows import row_sums, sharpen, unit_rows
from graphfill.problems import NodeProblem
from graphfill.support.arrays import Floats, Ints
from graphfill.support.memo import remembered

HORIZON = 100  # A node with no label within so many edges is unknown.
_MIXING_STEPS = (32, 200)
_MIN_STEPS = 18
_WALK_BUDGET = 2e8
_EVEN_STEPS = 12
_ROUNDING = 1e-11


def seed_distances(labeled: NodeProblem) -> Floats:
    """The number of edges to the nearest seed, or infinity beyond `HORIZON`."""
    return dijkstra(
        labeled.graph.adjacency,
        indices=labeled.seeds,
        unweighted=True,
        limit=HORIZON,
        min_only=True,
    )


def walk_length(labeled: NodeProblem, distances: Floats) -> int:
    """Enough steps to reach every node, and to mix between seeds, which takes their distance².

    Longer walks would only gather in the graph's backwaters. A large graph affords fewer steps.
    """
    reached = distances[np.isfinite(distances)]
    mixing = np.clip(10 * np.mean(reached**2), *_MIXING_STEPS)
    return int(max(min(mixing, _WALK_BUDGET / step_cost(labeled)), reached.max(), _MIN_STEPS))


def step_cost(labeled: NodeProblem) -> int:
    """About the number of array entries that one step of all classes' walks touches."""
    return (labeled.graph.adjacency.nnz + 2 * labeled.graph.n_nodes) * labeled.n_classes


def walk_scores(labeled: NodeProblem, length: int) -> dict[str, Floats]:
    """Scores of shape (n_nodes, n_classes), from walks of up to `length` steps.

    A *lead* is the direction in which the walks favour some classes, however faintly. A *share*
    is the log of how much commoner a class is among the walks than among the seeds, and fades
    where few arrive. Walks of even length join like to like whether or not edges do.
    """
    graph, known = labeled.graph, labeled.one_hot()
    shares = known.sum(axis=0) / labeled.seeds.size
    local_shares = _local_shares(labeled, shares)
    degree = _positive_degree(graph)

    def lead(arrivals: Floats, expected: Floats = shares) -> Floats:
        mass = row_sums(arrivals)
        return _direction(arrivals - mass * expected, mass)

    def share(arrivals: Floats, doubt: float) -> Floats:
        return np.log((arrivals / shares + doubt) / (row_sums(arrivals) + doubt), dtype=np.float32)

    def walk_share(state: Floats) -> Floats:
        arrivals = state * degree
        return share(arrivals, 0.1 * arrivals.sum() / graph.n_nodes or 1.0)

    scores = {"neighbours": share(graph.neighbour_sums(known), mean_weight(graph))}
    total, even = np.zeros_like(known), np.zeros(known.shape, dtype=np.float32)
    for step, state in zip(range(1, length + 1), _walk(graph, known / degree), strict=False):
        total += state
        if step % 2 == 0 and step <= _EVEN_STEPS:
            per_seed = state / shares
            mass = row_sums(per_seed)
            even += _direction(per_seed - mass / labeled.n_classes, mass)
        if step == 2:
            scores["second neighbours"], scores["nearest lead"] = walk_share(state), lead(total)
        if step == 4:
            scores["near share"], scores["near lead"] = walk_share(total), lead(total)
        if step == length // 3:
            scores["middle share"] = walk_share(total)
            scores["middle lead"] = lead(total - state / 2, local_shares)
    # Half of the last step, because on a two-sided graph the walks swing from side to side.
    scores["far lead"] = lead(total - state / 2, local_shares)
    scores["even lead"] = even / (_EVEN_STEPS // 2)

    verdicts = sharpen(scores["middle lead"] + scores["far lead"])
    verdicts[labeled.seeds] = known[labeled.seeds]
    verdicts -= shares
    scores["neighbours' verdicts"] = 2 * neighbour_means(graph, verdicts)
    return scores


def first_seed_met(labeled: NodeProblem, length: int) -> Floats:
    """For walks from each node that meet a seed within `length` steps, the first seed's class.

    This is the harmonic function (Zhu, Ghahramani and Lafferty 2003) stopped early. It finds sharp
    borders on roads, trees and lattices, where a seed shields what lies behind it.
    """
    met = labeled.one_hot().astype(np.float32)
    own = met[labeled.seeds]
    for _ in range(length):
        met = neighbour_means(labeled.graph, met)
        met[labeled.seeds] = own
    mass = row_sums(met)
    return np.where(mass > 0, met / np.where(mass > 0, mass, 1), own.mean(axis=0))


def neighbour_means(graph: Graph, values: Floats) -> Floats:
    """D⁻¹W `values`, and zero for a node without edges."""
    means = graph.neighbour_sums(values)
    means /= _positive_degree(graph)
    return means


def mean_weight(graph: Graph) -> float:
    return float(graph.degree.sum() / graph.adjacency.nnz)


def seeds_by_group(labeled: NodeProblem, groups: Ints) -> Floats:
    """How many seeds of each class lie in each group, shape (n_groups, n_classes)."""
    counts = np.zeros((groups.max() + 1, labeled.n_classes))
    np.add.at(counts, (groups[labeled.seeds], labeled.labels[labeled.seeds]), 1)
    return counts


def _local_shares(labeled: NodeProblem, shares: Floats) -> Floats:
    """The class shares that long walks tend to at each node: those of its component's seeds.

    Where these are of one class, `shares` stands in, so that the class still leads.
    """
    component = labeled.graph.component
    counts = seeds_by_group(labeled, component)
    mixed = np.count_nonzero(counts, axis=1, keepdims=True) > 1
    return np.where(mixed, counts / np.maximum(row_sums(counts), 1), shares)[component]


def _walk(graph: Graph, state: Floats) -> Iterator[Floats]:
    while True:
        state = neighbour_means(graph, state)
        yield state


def _direction(excess: Floats, mass: Floats) -> Floats:
    """The unit rows of `excess`, but zero where it is only the rounding error of `mass`."""
    relative = excess / np.where(mass > 0, mass, 1)
    relative[np.abs(relative) < _ROUNDING] = 0
    return unit_rows(relative).astype(np.float32)


@remembered
def _positive_degree(graph: Graph) -> Floats:
    return np.where(graph.degree > 0, graph.degree, 1)[:, None]
