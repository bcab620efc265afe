import numpy as np
import pytest

from graphfill.bench.experiments.node_scores import accuracy
from graphfill.bench.experiments.sampling import draw_seeds
from graphfill.problems import UNKNOWN


def seeds_by_class(labels):
    return np.bincount(labels[labels != UNKNOWN], minlength=3).tolist()


def test_the_first_class_absorbs_the_rounding_and_unknown_nodes_do_not_count():
    classes = np.repeat([0, 1, 2, UNKNOWN], [48, 26, 26, 50])
    assert seeds_by_class(draw_seeds(classes, 0.1, np.random.default_rng(0))) == [4, 3, 3]


@pytest.mark.parametrize("stratified", [False, True])
def test_nested_seeds_are_true_labels_from_the_set_before(stratified):
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=1000)
    many = draw_seeds(classes, 0.5, rng, stratified=stratified)
    few = draw_seeds(classes, 0.2, rng, stratified=stratified, within=many)
    chosen = few != UNKNOWN
    assert chosen.sum() == 200
    assert (few[chosen] == many[chosen]).all() and (few[chosen] == classes[chosen]).all()


def test_nesting_empties_the_set_where_figure_3a_falls_to_zero():
    rng = np.random.default_rng(0)
    classes = np.repeat([0, 1, 2], [3333, 3333, 3334])
    two = draw_seeds(classes, 0.0002261, rng)
    assert seeds_by_class(two) == [0, 1, 1]
    assert seeds_by_class(draw_seeds(classes, 0.0001426, rng, within=two)) == [0, 0, 0]


def test_accuracy_skips_seeds_and_unknown_classes_and_counts_no_answer_as_wrong():
    classes = np.array([0, 0, 0, 2, 1, UNKNOWN])
    labels = np.array([UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, 1, UNKNOWN])
    predicted = np.array([0, UNKNOWN, 2, 2, 1, UNKNOWN])
    assert accuracy(predicted, classes, labels, balanced=False) == 0.5
    assert accuracy(predicted, classes, labels, balanced=True) == pytest.approx(2 / 3)
    assert np.isnan(accuracy(predicted, classes, classes, balanced=True))
