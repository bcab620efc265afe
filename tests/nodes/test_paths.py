import numpy as np
import pytest
from labeled_graphs import labeled_path, planted_labeled, random_labeled
from numpy.testing import assert_allclose

from graphfill.errors import InputError
from graphfill.graph import Graph
from graphfill.nodes.paths import explicit_powers, path_counts, path_statistics
from graphfill.problems import UNKNOWN, NodeProblem


def enumerate_paths(labeled, max_length, backtracking):
    weights, labels = labeled.graph.adjacency.toarray(), labeled.labels
    counts = np.zeros((max_length, labeled.n_classes, labeled.n_classes))
    paths = [(seed, None, seed, 1.0) for seed in labeled.seeds]
    for length in range(max_length):
        paths = [
            (first, last, step, weight * weights[last, step])
            for first, before, last, weight in paths
            for step in np.flatnonzero(weights[last])
            if backtracking or step != before
        ]
        for first, _, last, weight in paths:
            if labels[last] != UNKNOWN:
                counts[length, labels[first], labels[last]] += weight
    return counts


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("backtracking", [False, True])
def test_proposition_4_2_the_recurrence_counts_what_enumeration_does(seed, weighted, backtracking):
    labeled = random_labeled(np.random.default_rng(seed), 10, 16, weighted=weighted)
    expected = enumerate_paths(labeled, 6, backtracking)
    for length in (1, 2, 6, 3):
        assert_allclose(path_counts(labeled, length, backtracking=backtracking), expected[:length])


def test_a_lone_seed_on_a_weighted_tree_has_no_statistics():
    rng = np.random.default_rng(0)
    tree = Graph(30, np.arange(1, 30), np.arange(29) // 3, rng.uniform(0.1, 9, 29))
    labeled = NodeProblem(tree, np.where(np.arange(30) == 1, 0, UNKNOWN), 2)
    assert not path_statistics(labeled, 8).any()


@pytest.mark.parametrize(
    "variant, expected",
    [
        (1, [[2 / 3, 1 / 3, 0], [1, 0, 0], [0, 0, 0]]),
        (2, [[2 / 3, 3**-0.5, 0], [3**-0.5, 0, 0], [0, 0, 0]]),
        (3, [[1.5, 0.75, 0], [0.75, 0, 0], [0, 0, 0]]),
    ],
)
def test_the_three_normalisations_leave_an_empty_class_at_zero(variant, expected):
    assert_allclose(path_statistics(labeled_path([0, 0, 1], 3), 1, variant=variant)[0], expected)


def test_only_non_backtracking_paths_estimate_the_square_of_the_compatibility():
    labeled, planted = planted_labeled(np.random.default_rng(0), 0.5, skew=3)
    assert_allclose(path_statistics(labeled, 2)[1], planted @ planted, atol=0.02)
    assert path_statistics(labeled, 2, backtracking=True)[1].trace() > 3 * 0.44 + 0.1


def test_explicit_powers_are_matrix_powers():
    graph = random_labeled(np.random.default_rng(0), 10, 20).graph
    expected = np.linalg.matrix_power(graph.adjacency.toarray(), 4)
    assert_allclose(explicit_powers(graph, 4).toarray(), expected)


@pytest.mark.parametrize("options", [{"max_length": 0}, {"max_length": 1, "variant": 4}])
def test_impossible_options_are_refused(options):
    with pytest.raises(InputError):
        path_statistics(labeled_path([0, 1], 2), **options)
