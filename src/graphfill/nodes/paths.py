"""How often paths of each length join a seed of one class to a seed of another."""

import numpy as np
from scipy import sparse

from graphfill.errors import InputError
from graphfill.graph import Graph
from graphfill.problems import NodeProblem
from graphfill.support.arrays import Floats


def path_statistics(
    labeled: NodeProblem, max_length: int, *, variant: int = 1, backtracking: bool = False
) -> Floats:
    """P₁ … P_max_length, shape (max_length, k, k): `path_counts`, normalised to estimate Hˡ.

    With R the row sums of the counts M, variant 1 is R⁻¹ M, variant 2 is R^(−1/2) M R^(−1/2),
    and variant 3 scales M to sum to k. A row without paths stays zero.
    """
    counts = path_counts(labeled, max_length, backtracking=backtracking)
    totals = counts.sum(axis=(1, 2) if variant == 3 else 2, keepdims=True)
    totals[totals == 0] = 1
    match variant:
        case 1:
            return counts / totals
        case 2:
            return counts / np.sqrt(totals * totals.mT)
        case 3:
            return labeled.n_classes * counts / totals
    raise InputError(f"The normalisation variant must be 1, 2 or 3, not {variant!r}.")


def path_counts(labeled: NodeProblem, max_length: int, *, backtracking: bool = False) -> Floats:
    """M₁ … M_max_length: the number of paths between the seeds of each pair of classes.

    A path counts as the product of its weights. Unless `backtracking`, it never returns along
    the edge that it just took. The cost is O(edges · k · max_length) without weights.
    """
    if max_length < 1:
        raise InputError(f"The longest path must have at least one edge, not {max_length}.")
    if backtracking or labeled.graph.weight is None:
        return np.array(_count_by_recurrence(labeled, max_length, backtracking))
    return np.array(_count_weighted(labeled, max_length))


def explicit_powers(graph: Graph, length: int) -> sparse.csr_array:
    """W to the power `length`, which fills in: the cost that `path_counts` avoids."""
    power = graph.adjacency
    for _ in range(length - 1):
        power = graph.adjacency @ power
    return power


def _count_by_recurrence(labeled: NodeProblem, max_length: int, backtracking: bool) -> list[Floats]:
    """Proposition 4.2: N₂ = W N₁ − D X, then N_ℓ = W N_(ℓ−1) − (D − I) N_(ℓ−2); M_ℓ = Xᵀ N_ℓ."""
    graph, seeds = labeled.graph, labeled.seeds
    paths = labeled.one_hot()
    older = np.zeros_like(paths)
    members = paths[seeds].T
    counts: list[Floats] = []
    for length in range(1, max_length + 1):
        if backtracking:
            older.fill(0)
        elif length > 1:
            older *= ((length > 2) - graph.degree)[:, None]
        older, paths = paths, graph.neighbour_sums(paths, onto=older)
        counts.append(members @ paths[seeds])
    return counts


def _count_weighted(labeled: NodeProblem, max_length: int) -> list[Floats]:
    """Inclusion and exclusion over the number j of times that a path crosses its last edge.

    With Wⱼ the weights to the power j, N_ℓ adds Wⱼ N_(ℓ−j) for odd j, and subtracts
    diag(Wⱼ 1) N_(ℓ−j) for even j. For weights of one, this gives Proposition 4.2.
    """
    graph, seeds = labeled.graph, labeled.seeds
    paths = [labeled.one_hot()]
    ones = np.ones((graph.n_nodes, 1))
    returns = {j: graph.neighbour_sums(ones, power=j) for j in range(2, max_length + 1, 2)}
    for length in range(1, max_length + 1):
        added = np.zeros_like(paths[0])
        for j in range(1, length + 1, 2):
            graph.neighbour_sums(paths[length - j], onto=added, power=j)
        longer = added - sum(returns[j] * paths[length - j] for j in range(2, length + 1, 2))
        # Normalising would blow the rounding error of an empty row up into a statistic.
        longer[longer < 1e-12 * added] = 0
        paths.append(longer)
    members = paths[0][seeds].T
    return [members @ reached[seeds] for reached in paths[1:]]
