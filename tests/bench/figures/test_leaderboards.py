import numpy as np
import pandas as pd
import pytest

from graphfill.bench.config.loading import load_config
from graphfill.bench.figures.leaderboards import leaderboards


def boards(task, rows, methods=None):
    """Each row is a dataset, a method, a fraction, a trial and a score, and then a ridge."""
    score = "balanced_accuracy" if task == "nodes" else "correlation"
    columns = ["dataset", "method", "labeled_fraction", "trial", score, "ridge"]
    table = pd.DataFrame(rows, columns=columns[: len(rows[0])])
    table = table.assign(split="random", hidden_correlation=table[score])
    config = load_config({task: {"methods": methods}})
    return [board.rows.set_index("method") for board in leaderboards(config, table, task)]


def test_splits_that_a_rival_did_not_run_win_nothing():
    rows = [("cora", "DCEr", 0.1, 0, 0.5), ("cora", "Mine", 0.1, 0, 0.6)]
    rows += [("cora", "DCEr", 0.9, 0, 1), ("cora", "DCEr", 0.1, 1, 1)]
    (board,) = boards("nodes", rows, {"Mine": {"classifier": "Poisson"}})
    assert board["mean_score"].to_dict() == {"Mine": 0.6, "DCEr": 0.5}
    assert board[["rank", "splits"]].to_numpy().tolist() == [[1, 1], [2, 1]]


def test_each_dataset_counts_once():
    rows = [("cora", method, 0.1, trial, 0.2) for method in ("DCEr", "Auto") for trial in range(9)]
    rows += [("texas", "DCEr", 0.1, 0, 0.4), ("texas", "Auto", 0.1, 0, 0.8)]
    (board,) = boards("nodes", rows)
    expected = [[1.25, 0.5, 0], [1.75, 0.3, -0.2]]
    np.testing.assert_allclose(board[["mean_place", "mean_score", "against_leader"]], expected)


def test_a_method_of_one_easy_dataset_is_compared_only_there():
    scores = {"cora": 0.3, "texas": 0.4, "movielens": 0.95}
    rows = [(name, "Auto", 0.1, 0, score) for name, score in scores.items()]
    (board,) = boards("nodes", [*rows, ("movielens", "Heuristic", 0.1, 0, 0.9)])
    assert board["datasets"].to_dict() == {"Auto": 3, "Heuristic": 1}
    assert np.isnan(board.loc["Heuristic", "rank"])
    assert board.loc["Heuristic", "against_leader"] == pytest.approx(-0.05)


def test_varied_values_are_ranked_apart_and_choosers_on_a_board_of_their_own():
    rows = [("anaheim", "FlowSSL", 0.1, 0, score, ridge) for score, ridge in [(0.2, 1), (0.6, 2)]]
    rows += [("anaheim", "ZeroFill", 0.1, 0, 0.4, None), ("anaheim", "RB", 0.1, 0, 0.9, None)]
    at_random, chosen = boards("flows", rows, {"FlowSSL": {"vary": {"ridge": [1, 2]}}})
    assert list(at_random.index) == ["FlowSSL, ridge=2", "ZeroFill", "FlowSSL, ridge=1"]
    assert list(chosen.index) == ["RB", "FlowSSL, ridge=2", "FlowSSL, ridge=1"]


def test_a_method_that_sees_the_truth_does_not_lead():
    (board,) = boards("nodes", [("cora", "GS", 0.1, 0, 0.9), ("cora", "DCEr", 0.1, 0, 0.5)])
    assert board["rank"].dropna().to_dict() == {"DCEr": 1}
    assert board.loc["GS", "against_leader"] == pytest.approx(0.4)
