"""Class scores from random walks that start at the seeds.

After t steps the walks stand at (D⁻¹W)ᵗ D⁻¹X. Summed over t, and with the seeds' class shares
taken out, that is Poisson learning (Calder, Cook, Thorpe and Slepčev 2020) stopped early.
"""

import numpy as np

from graphfill.graph import Graph
from graphfill.nodes.auto.priors import ClassPriors
from graphfill.nodes.auto.rows import row_sums, sharpen
from graphfill.problems import UNKNOWN, NodeProblem
from graphfill.support.arrays import Floats, Ints
from graphfill.support.jit import kernel

_MIXING_STEPS = (32, 200)
_MIN_STEPS = 18
_WALK_BUDGET = 2e8
_SHORT_STEPS, _EVEN_STEPS = 4, 12
_ROUNDING = 1e-11


def distances_to_seeds(problem: NodeProblem, horizon: int) -> Floats:
    """In edges, and infinite past the `horizon`."""
    distances = np.where(problem.labels == UNKNOWN, np.inf, 0)
    frontier = distances == 0
    for step in range(1, horizon + 1):
        frontier = (problem.graph.neighbour_sums(frontier) > 0) & (distances > step)
        if not frontier.any():
            break
        distances[frontier] = step
    return distances


def walk_length(problem: NodeProblem, distances: Floats) -> int:
    """Enough steps to reach every node, and to mix between seeds, which takes their distance².

    Longer walks would only gather in the graph's backwaters. A large graph affords fewer steps.
    """
    reached = distances[np.isfinite(distances)]
    mixing = np.clip(10 * np.mean(reached**2), *_MIXING_STEPS)
    return int(max(min(mixing, _WALK_BUDGET / step_cost(problem)), reached.max(), _MIN_STEPS))


def step_cost(problem: NodeProblem) -> int:
    """About the number of array entries that one step of all classes' walks touches."""
    return 2 * (problem.graph.n_links + problem.graph.n_nodes) * problem.n_classes


def walk_scores(problem: NodeProblem, length: int, priors: ClassPriors) -> dict[str, Floats]:
    """Four learners' scores, shape (n_nodes, n_classes), from walks of up to `length` steps.

    Poisson learning and the even walks give the direction in which the walks favour some classes,
    however faintly. Even walks join like to like whether or not edges do. The short walks give a
    log ratio, which fades where few arrive.
    """
    graph, k, base_rates = problem.graph, problem.n_classes, problem.seed_rows().mean(axis=0)
    degree = _positive_degree(graph)
    state: Floats = problem.one_hot() / degree
    total, spare = np.zeros_like(state), np.empty_like(state)
    even, poisson = np.zeros((2, *state.shape), dtype=np.float32)
    evenly = np.full((1, k), 1 / k), np.zeros_like(graph.component)
    for step in range(1, length + 1):
        spare.fill(0)
        state, spare = graph.neighbour_sums(state, onto=spare), state
        _divide_rows(state, degree[:, 0])
        total += state
        if step % 2 == 0 and step <= _EVEN_STEPS:
            _add_excess_direction(state, 1 / base_rates, *evenly, even)
        if step == _SHORT_STEPS:
            np.multiply(total, degree, out=spare)
            short = _log_ratio(spare, base_rates, priors.walk_pseudocount)
    # Half of the last step, because on a bipartite graph the walks swing from side to side.
    state /= 2
    total -= state
    stationary = _stationary_shares(problem, base_rates), graph.component
    _add_excess_direction(total, np.ones(k), *stationary, poisson)
    del state, spare, total
    even /= _EVEN_STEPS // 2
    probabilities = sharpen(poisson, priors.sharpness)
    probabilities[problem.seeds] = problem.seed_rows()
    probabilities -= base_rates
    return {
        "poisson": poisson,
        "smoothed_poisson": 2 * neighbour_means(graph, probabilities),
        "short_walks": short,
        "even_walks": even,
    }


def harmonic_function(problem: NodeProblem, length: int) -> Floats:
    """For walks from each node that meet a seed within `length` steps, the first seed's class.

    This is the harmonic function (Zhu, Ghahramani and Lafferty 2003) stopped early. It finds sharp
    borders on roads, trees and lattices, where a seed shields what lies behind it.
    """
    met = np.zeros((problem.graph.n_nodes, problem.n_classes), np.float32)
    met[problem.seeds] = own = problem.seed_rows().astype(np.float32)
    degree = _positive_degree(problem.graph)[:, 0]
    for _ in range(length):
        met = problem.graph.neighbour_sums(met)
        _divide_rows(met, degree)
        met[problem.seeds] = own
    mass = row_sums(met)
    met /= np.where(mass > 0, mass, 1)
    met[mass[:, 0] == 0] = own.mean(axis=0)
    return met


def neighbour_means(graph: Graph, values: Floats) -> Floats:
    """D⁻¹W `values`, and zero for a node without edges."""
    means = graph.neighbour_sums(values)
    means /= _positive_degree(graph)
    return means


def mean_weight(graph: Graph) -> float:
    return float(graph.degree.sum() / (2 * graph.n_links))


def seeds_by_group(problem: NodeProblem, groups: Ints) -> Floats:
    """How many seeds of each class lie in each group, shape (n_groups, n_classes)."""
    counts = np.zeros((groups.max() + 1, problem.n_classes))
    np.add.at(counts, (groups[problem.seeds], problem.labels[problem.seeds]), 1)
    return counts


def _stationary_shares(problem: NodeProblem, base_rates: Floats) -> Floats:
    """The class shares that long walks tend to in each component: those of its seeds.

    Where these are of one class, the `base_rates` stand in, so that the class is favoured.
    """
    counts = seeds_by_group(problem, problem.graph.component)
    mixed = np.count_nonzero(counts, axis=1, keepdims=True) > 1
    return np.where(mixed, counts / np.maximum(row_sums(counts), 1), base_rates)


@kernel
def _add_excess_direction(
    arrivals: Floats, weights: Floats, expected: Floats, groups: Ints, onto: Floats
) -> None:
    """Each row's weighted class shares less those `expected` in its group, at length one."""
    excess = np.empty(weights.size)
    for node in range(len(arrivals)):
        mass = square = 0.0
        for c in range(excess.size):
            excess[c] = arrivals[node, c] * weights[c]
            mass += excess[c]
        for c in range(excess.size):
            gap = excess[c] / mass - expected[groups[node], c] if mass else 0.0
            excess[c] = gap if abs(gap) >= _ROUNDING else 0.0
            square += excess[c] ** 2
        for c in range(excess.size if square else 0):
            onto[node, c] += excess[c] / np.sqrt(square)


@kernel
def _divide_rows(values: Floats, divisors: Floats) -> None:
    for row in range(len(values)):
        scale = 1 / divisors[row]
        for column in range(values.shape[1]):
            values[row, column] *= scale


def _log_ratio(arrivals: Floats, base_rates: Floats, pseudocount: float) -> Floats:
    """How much commoner each class is among the `arrivals`, which get overwritten, than seeds."""
    extra = pseudocount * arrivals.sum() / len(arrivals) or 1.0
    mass = row_sums(arrivals) + extra
    arrivals /= base_rates
    arrivals += extra
    arrivals /= mass
    return np.log(arrivals, dtype=np.float32)


def _positive_degree(graph: Graph) -> Floats:
    return np.where(graph.degree > 0, graph.degree, 1)[:, None]
