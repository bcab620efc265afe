"""Class scores from random walks that start at the seeds.

After t steps the walks stand at (D⁻¹W)ᵗ D⁻¹X. Summed over t, and with the seeds' class shares
taken out, that is Poisson learning (Calder, Cook, Thorpe and Slepčev 2020) stopped early.
"""

import numpy as np

from graphfill.graph import Graph
from graphfill.nodes.auto.priors import ClassPriors
from graphfill.nodes.auto.rows import row_sums, sharpen, unit_rows
from graphfill.problems import NodeProblem
from graphfill.support.arrays import Floats, Ints

_MIXING_STEPS = (32, 200)
_MIN_STEPS = 18
_WALK_BUDGET = 2e8
_SHORT_STEPS, _EVEN_STEPS = 4, 12
_ROUNDING = 1e-11


def walk_length(problem: NodeProblem, distances: Floats) -> int:
    """Enough steps to reach every node, and to mix between seeds, which takes their distance².

    Longer walks would only gather in the graph's backwaters. A large graph affords fewer steps.
    """
    reached = distances[np.isfinite(distances)]
    mixing = np.clip(10 * np.mean(reached**2), *_MIXING_STEPS)
    return int(max(min(mixing, _WALK_BUDGET / step_cost(problem)), reached.max(), _MIN_STEPS))


def step_cost(problem: NodeProblem) -> int:
    """About the number of array entries that one step of all classes' walks touches."""
    return (problem.graph.adjacency.nnz + 2 * problem.graph.n_nodes) * problem.n_classes


def walk_scores(problem: NodeProblem, length: int, priors: ClassPriors) -> dict[str, Floats]:
    """Four learners' scores, shape (n_nodes, n_classes), from walks of up to `length` steps.

    Poisson learning and the even walks give the direction in which the walks favour some classes,
    however faintly. Even walks join like to like whether or not edges do. The short walks give a
    log ratio, which fades where few arrive.
    """
    graph, one_hot = problem.graph, problem.one_hot()
    base_rates = one_hot.sum(axis=0) / problem.seeds.size
    degree = _positive_degree(graph)
    state: Floats = one_hot / degree
    total, even = np.zeros_like(state), np.zeros(state.shape, dtype=np.float32)
    for step in range(1, length + 1):
        state = graph.neighbour_sums(state)
        state /= degree
        total += state
        if step % 2 == 0 and step <= _EVEN_STEPS:
            even += _excess_direction(state / base_rates, 1 / problem.n_classes)
        if step == _SHORT_STEPS:
            short = _log_ratio(total * degree, base_rates, priors.walk_pseudocount)
    # Half of the last step, because on a bipartite graph the walks swing from side to side.
    poisson = _excess_direction(total - state / 2, _stationary_shares(problem, base_rates))
    probabilities = sharpen(poisson, priors.sharpness)
    probabilities[problem.seeds] = one_hot[problem.seeds]
    probabilities -= base_rates
    return {
        "poisson": poisson,
        "smoothed_poisson": 2 * neighbour_means(graph, probabilities),
        "short_walks": short,
        "even_walks": even / (_EVEN_STEPS // 2),
    }


def harmonic_function(problem: NodeProblem, length: int) -> Floats:
    """For walks from each node that meet a seed within `length` steps, the first seed's class.

    This is the harmonic function (Zhu, Ghahramani and Lafferty 2003) stopped early. It finds sharp
    borders on roads, trees and lattices, where a seed shields what lies behind it.
    """
    met = problem.one_hot().astype(np.float32)
    own = met[problem.seeds]
    degree = _positive_degree(problem.graph)
    for _ in range(length):
        met = problem.graph.neighbour_sums(met)
        met /= degree
        met[problem.seeds] = own
    mass = row_sums(met)
    return np.where(mass > 0, met / np.where(mass > 0, mass, 1), own.mean(axis=0))


def neighbour_means(graph: Graph, values: Floats) -> Floats:
    """D⁻¹W `values`, and zero for a node without edges."""
    means = graph.neighbour_sums(values)
    means /= _positive_degree(graph)
    return means


def mean_weight(graph: Graph) -> float:
    return float(graph.degree.sum() / graph.adjacency.nnz)


def seeds_by_group(problem: NodeProblem, groups: Ints) -> Floats:
    """How many seeds of each class lie in each group, shape (n_groups, n_classes)."""
    counts = np.zeros((groups.max() + 1, problem.n_classes))
    np.add.at(counts, (groups[problem.seeds], problem.labels[problem.seeds]), 1)
    return counts


def _stationary_shares(problem: NodeProblem, base_rates: Floats) -> Floats:
    """The class shares that long walks tend to at each node: those of its component's seeds.

    Where these are of one class, the `base_rates` stand in, so that the class is favoured.
    """
    component = problem.graph.component
    counts = seeds_by_group(problem, component)
    mixed = np.count_nonzero(counts, axis=1, keepdims=True) > 1
    return np.where(mixed, counts / np.maximum(row_sums(counts), 1), base_rates)[component]


def _excess_direction(arrivals: Floats, expected: Floats | float) -> Floats:
    """Each row's class shares less the `expected`, at length one, or zero if within rounding."""
    mass = row_sums(arrivals)
    excess = (arrivals - mass * expected) / np.where(mass > 0, mass, 1)
    excess[np.abs(excess) < _ROUNDING] = 0
    return unit_rows(excess).astype(np.float32)


def _log_ratio(arrivals: Floats, base_rates: Floats, pseudocount: float) -> Floats:
    """The log of how much commoner each class is among the arrivals than among the seeds."""
    extra = pseudocount * arrivals.sum() / len(arrivals) or 1.0
    return np.log((arrivals / base_rates + extra) / (row_sums(arrivals) + extra), dtype=np.float32)


def _positive_degree(graph: Graph) -> Floats:
    return np.where(graph.degree > 0, graph.degree, 1)[:, None]
