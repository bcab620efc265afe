"""From a comparison's entry in the config to its tables, without Snakemake."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from graphfill.bench.config.comparisons import Comparison
from graphfill.bench.config.datasets import Dataset
from graphfill.bench.config.sweeps import FlowSweep
from graphfill.bench.experiments.comparisons import compare_methods
from graphfill.bench.experiments.flow_scores import FLOW_SCORES
from graphfill.bench.experiments.flow_sweep import sweep_flows
from graphfill.bench.experiments.prepare import prepare_dataset
from graphfill.bench.experiments.tables import read_table
from graphfill.bench.summaries.writing import summarize
from graphfill.errors import InputError

METHODS = """
import numpy as np
from graphfill.estimates import ClassEstimate, FlowEstimate

def wary(problem):
    value = problem.readings.value
    flow = np.full(problem.shape, np.median(value))
    suspects = np.flatnonzero(value > 2000)
    return FlowEstimate(flow, 0 * flow, 0 * flow + 500, cross_validated_error=1, suspects=suspects)

def even_odds(problem, rng):
    n, k = problem.graph.n_nodes, problem.n_classes
    return ClassEstimate(np.zeros(n, int), np.full((n, k), 1 / k), cross_validated_accuracy=0.9)
"""
# A ring of 20 two-way streets. Each kind has one count, which the model misses by 7.
STREET = np.tile(np.arange(20), 2)
ROADS = pd.DataFrame(
    {
        "source": [*range(20), *range(1, 20), 0],
        "target": [*range(1, 20), 0, *range(20)],
        "kind": np.where(STREET % 2, "main", "side"),
        "flow": np.where(STREET % 2, 1000, 100),
        "model": np.where(STREET % 2, 1007, 93),
        "station": STREET,
    }
)
KEYS = {"attributes": ["kind"], "prior_column": "model", "site_column": "station"}
PREPARED, TRIALS = Path("prepared.npz"), Path("trials.csv")


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(METHODS)
    ROADS.to_csv("roads.csv", index=False)


def compare(split, methods, name="roads", keys=KEYS, **settings):
    prepare_dataset(name, Dataset(task="flows", path="roads.csv", **keys), 0, PREPARED)
    comparison = Comparison(
        datasets=[name], splits={"10 folds": split}, methods=methods, **settings
    )
    compare_methods(name, comparison, 0, TRIALS, PREPARED)
    outputs = map(Path, ["all.csv", "means.csv", "tests.csv", "a.md", "a.tex"])
    summarize(comparison.table("mine"), [TRIALS], *outputs)
    return read_table(TRIALS).set_index("method")


def test_the_baselines_use_the_class_and_the_prior_unless_those_are_withheld():
    methods = {name: {"imputer": name} for name in ("ClassMean", "Forest", "Prior")}
    methods["Mean"] = {"imputer": "ClassMean", "without": "attributes"}
    rmse = compare({"folds": 20}, methods)["rmse"]
    # Without one street, the mean of the other 19 lies 450/19 further from it.
    expected = {"ClassMean": 0, "Forest": 0, "Prior": 7, "Mean": 450 * 20 / 19}
    assert rmse.to_dict() == pytest.approx(expected)
    with pytest.raises(InputError, match="no prior"):
        compare({"folds": 2}, {"Prior": {"imputer": "Prior", "without": ["prior"]}})


def test_a_users_estimate_gets_every_score_and_bare_flows_only_theirs():
    methods = {"Mine": {"imputer": "mine.py:wary"}, "Mean": {"imputer": "ClassMean"}}
    table = compare({"folds": 4, "gross_error": 10}, methods)
    mine, mean = table.loc["Mine"], table.loc["Mean"]
    parts = ["coverage", "interval_width", "gross_errors_named", "sound_readings_accused"]
    assert mine[parts].tolist() == [0.5, 500, 1, 0]
    assert mine["error_over_clean"] == 1
    assert mean[[*parts, "stated_error"]].isna().all()


def test_only_the_directions_of_counted_streets_are_a_sums():
    split = {"share": 1, "among": {"kind": "side"}, "two_way": True}
    mine = compare(split, {"Mine": {"imputer": "mine.py:wary"}}).loc["Mine"]
    assert (mine["coverage"], mine["direction_coverage"]) == (0.5, 1)


def test_a_comparison_is_netted_only_if_it_asks_and_then_agrees_with_the_sweep():
    ROADS.assign(flow=np.arange(40) ** 2).to_csv("roads.csv", index=False)
    methods, scores = {"FlowSSL": {"imputer": "FlowSSL"}}, list(FLOW_SCORES)
    as_read, net = (compare({"share": 0.3}, methods, keys={}, net=net) for net in (False, True))
    sweep = FlowSweep(fractions=[0.3, 0.6], trials=1, methods=methods)
    sweep_flows("roads", sweep, 0, PREPARED, Path("sweep.csv"))
    np.testing.assert_array_equal(net[scores], read_table(Path("sweep.csv"))[scores][:1])
    largest = [(table["rmse"] / table["scaled_rmse"]).item() for table in (as_read, net)]
    assert largest == pytest.approx([39**2, 39**2 - 19**2])


def test_classes_are_scored_for_their_probabilities():
    comparison = Comparison(
        graphs={"planted": {"nodes": 300, "mean_degree": 10}},
        splits={"few": {"share": 0.1}},
        methods={"Mine": {"classifier": "mine.py:even_odds"}},
    )
    compare_methods("planted", comparison, 0, TRIALS)
    scores = read_table(TRIALS).loc[0, ["accuracy", "log_loss", "calibration_error"]]
    assert scores.tolist() == pytest.approx([1 / 3, np.log(3), 0])


def test_the_summary_has_means_and_standard_errors_beside_the_published_rows():
    methods = {"Mean": {"imputer": "ClassMean", "without": "attributes"}}
    published = "flows/cross_validation.csv"
    trials = compare({"count": 3}, methods, "la-traffic", trials=4, published=published)["rmse"]
    means = read_table(Path("means.csv"))
    assert means.loc[0, ["trials", "rmse", "rmse_se"]].tolist() == pytest.approx(
        [4, np.mean(trials), np.std(trials, ddof=1) / 2]
    )
    assert set(means["dataset"]) == {"la-traffic"}
    assert means["method"].str.endswith("second-hand").tolist() == [False, True, True, True]


def test_names_stay_text_in_markdown():
    methods = {"<b>|x*\ny": {"imputer": "Prior"}, "007": {"imputer": "ClassMean"}}
    compare(
        {"folds": 5}, methods, "NA", title="[a](b)", scores=["mae", "coverage"], across="method"
    )
    assert Path("a.md").read_text("utf-8").splitlines() == [
        r"## \[a\](b)",
        "",
        "Each cell: MAE / Coverage. The best is in bold. No lead is tested, as there are fewer "
        "than 5 shared trials that differ.",
        "",
        r"| Dataset | Split | \<b\>\|x\* y | 007 |",
        "|---|---|--:|--:|",
        "| NA | 10 folds | 7.00 / – | **0.000** / – |",
    ]
