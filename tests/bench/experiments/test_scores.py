"""Each score against a calculation by hand, or scikit-learn's."""

import numpy as np
import pytest
from sklearn.metrics import (
    accuracy_score,
    balanced_accuracy_score,
    f1_score,
    log_loss,
    mean_absolute_error,
    roc_auc_score,
    root_mean_squared_error,
)

from graphfill.bench.experiments.flow_scores import FLOW_SCORES, FlowCase, flow_scores
from graphfill.bench.experiments.node_scores import (
    calibration_error,
    class_scores,
    confidence_scores,
)
from graphfill.bench.experiments.truth import Exam
from graphfill.estimates import ClassEstimate, FlowEstimate
from graphfill.graph import Graph
from graphfill.problems import UNKNOWN, FlowProblem, Readings

PATH = Graph(7, np.arange(6), np.arange(1, 7))
TRUTH = Readings.of(np.array([1.0, 16, 2, 4, 8, np.nan]))


def case(read, gross=()):
    hidden = ~np.isin(np.arange(len(TRUTH)), read)
    return FlowCase(FlowProblem(PATH, TRUTH[~hidden]), TRUTH, hidden, np.array(gross, int))


def scores(*, read=(0, 1), gross=(), flow=(1, 16, np.nan, 3, 7, -100), **parts):
    arrays = {name: np.array(values) for name, values in parts.items()}
    return flow_scores([(case(read, gross), FlowEstimate(np.array(flow, float), **arrays))])


def test_errors_count_unknown_as_zero_and_leave_out_unmeasured_edges():
    truth, filled = [1, 16, 2, 4, 8], [1, 16, 0, 3, 7]
    rmse = root_mean_squared_error(truth[2:], filled[2:])
    mae = mean_absolute_error(truth[2:], filled[2:])
    expected = dict.fromkeys(FLOW_SCORES, np.nan) | {
        "correlation": np.corrcoef(filled, truth)[0, 1],
        "hidden_correlation": np.corrcoef(filled[2:], truth[2:])[0, 1],
        "relative_error": np.sqrt(6 / 341),
        "hidden_error": np.sqrt(6 / 84),
        "rmse": rmse,
        "mae": mae,
        "scaled_rmse": rmse / 16,
        "scaled_mae": mae / 16,
        "negative_share": 1 / 4,
        "unknown_share": 1 / 3,
        "n_given": 2,
        "n_scored": 3,
    }
    assert scores() == pytest.approx(expected, nan_ok=True)


def test_intervals_are_scored_on_hidden_edges_that_have_one():
    found = scores(low=[9, 9, np.nan, 3, 5, 0], high=[9, 9, np.nan, 4, 7.5, 0])
    assert found["coverage"] == 1 / 2
    assert found["interval_width"] == (1 + 2.5) / 2
    assert found["interval_score"] == pytest.approx((1 + 2.5 + 20 * 0.5) / 2)


def test_the_stated_error_is_held_against_the_true_one():
    found = scores(cross_validated_error=0.1)
    assert found["stated_over_true"] == pytest.approx(0.1 / np.sqrt(6 / 84))


@pytest.mark.parametrize(("suspects", "named", "accused"), [([2, 0], 1, 1 / 3), ([1, 3], 0, 2 / 3)])
def test_suspects_are_told_from_sound_readings(suspects, named, accused):
    found = scores(read=[0, 1, 2, 4], gross=[2], suspects=suspects)
    assert (found["gross_errors_named"], found["sound_readings_accused"]) == (named, accused)


def test_folds_are_pooled_and_not_averaged():
    zeros = FlowEstimate(np.zeros(6))
    found = flow_scores([(case([0, 1, 2]), zeros), (case([3, 4]), zeros)])
    assert found["rmse"] == pytest.approx(np.sqrt(341 / 5))


def test_log_loss_leaves_out_seeds_and_gives_an_unknown_node_even_odds():
    rng = np.random.default_rng(0)
    classes, probabilities = rng.integers(3, size=50), rng.dirichlet(np.ones(3), 50)
    labels, predicted = np.where(np.arange(50) < 10, classes, UNKNOWN), probabilities.argmax(axis=1)
    probabilities[-1], predicted[-1] = np.nan, UNKNOWN
    found = confidence_scores(ClassEstimate(predicted, probabilities), classes, labels)
    even = np.nan_to_num(probabilities, nan=1 / 3)
    assert found["log_loss"] == pytest.approx(log_loss(classes[10:], even[10:]))
    assert 0 < found["calibration_error"] < 1


def test_classes_alone_get_no_score_for_confidence():
    classes = np.array([0, 1])
    found = confidence_scores(ClassEstimate(classes), classes, np.array([0, UNKNOWN]))
    assert np.isnan(list(found.values())).all()


def test_errors_of_calibration_cancel_within_a_bin_only():
    confidence, right = np.array([0.52, 0.58, 0.95, 1.0]), np.array([True, False, True, False])
    assert calibration_error(confidence, right) == pytest.approx((0.1 + 0.95) / 4)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_scores_of_classes_are_scikit_learns_on_the_test_nodes(n_classes):
    rng = np.random.default_rng(0)
    classes = rng.choice(n_classes, 300, p=rng.dirichlet(np.full(n_classes, 3)))
    votes = rng.integers(1, 4, (300, n_classes)) + np.eye(n_classes)[classes]  # With many ties.
    chances = votes / votes.sum(axis=1, keepdims=True)
    predicted = chances.argmax(axis=1)
    predicted[-9:], chances[-9:] = UNKNOWN, np.nan
    node = np.arange(300)
    exam = Exam(np.where(node < 50, classes, UNKNOWN), np.where(node >= 100, classes, UNKNOWN))
    found = class_scores(ClassEstimate(predicted, chances), exam)

    truth, guess = classes[100:], predicted[100:]
    chances = np.nan_to_num(chances[100:], nan=1 / n_classes)
    with pytest.warns(UserWarning, match="not in y_true"):
        balanced = balanced_accuracy_score(truth, guess)
    expected = {
        "accuracy": accuracy_score(truth, guess),
        "balanced_accuracy": balanced,
        "macro_f1": f1_score(truth, guess, labels=range(n_classes), average="macro"),
        "roc_auc": roc_auc_score(
            truth, chances[:, 1] if n_classes == 2 else chances, multi_class="ovr"
        ),
        "n_given": 50,
        "n_scored": 200,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert np.isnan(class_scores(ClassEstimate(predicted), exam)["roc_auc"])
