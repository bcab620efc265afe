"""On the same hidden edges or nodes, the pipeline, the command line and Python agree."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from user_files import EXAMPLES, graphfill

from graphfill import classify_nodes, impute_flows
from graphfill.bench.config.comparisons import Comparison
from graphfill.bench.config.datasets import Dataset
from graphfill.bench.experiments import comparisons
from graphfill.bench.experiments.prepare import prepare_dataset
from graphfill.bench.experiments.prepared import load_prepared
from graphfill.bench.experiments.tables import read_table
from graphfill.estimates import FlowEstimate

ROADS = pd.read_csv(EXAMPLES / "roads.csv")
COUNTS = pd.read_csv(EXAMPLES / "counts.csv")
PREPARED, TRIALS = Path("prepared.npz"), Path("trials.csv")


def mean_with_range(problem):
    value, everywhere = problem.readings.value, np.ones(problem.shape)
    return FlowEstimate(*(level(value) * everywhere for level in (np.mean, np.min, np.max)))


def mean_fill(graph, flow):
    return np.where(np.isnan(flow), np.nanmean(flow), flow)


def vote(labeled, rng):
    votes = labeled.graph.adjacency @ labeled.one_hot()
    return np.where(votes.any(axis=1), votes.argmax(axis=1), -1)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def pipeline(monkeypatch):
    """Run one trial, and give the problem that it posed, the estimate and the row of scores."""

    def run(dataset, kind, method):
        door = "impute" if kind == "imputer" else "classify"
        solve, seen = getattr(comparisons, door), []

        def watched(function, problem, *rest):
            seen.extend([problem, solve(function, problem, *rest)])
            return seen[-1]

        monkeypatch.setattr(comparisons, door, watched)
        name = f"{__file__}:{method.__name__}" if callable(method) else method
        comparison = Comparison(
            datasets=["mine"], splits={"most": {"share": 0.7}}, methods={"Mine": {kind: name}}
        )
        prepare_dataset("mine", Dataset(**dataset), 0, PREPARED)
        comparisons.compare_methods("mine", comparison, 0, TRIALS, PREPARED)
        return *seen, read_table(TRIALS).iloc[0]

    return run


def readme():
    return ROADS, COUNTS, {}


def two_way():
    """A count on one row of each street that has two."""
    counted = ROADS.merge(COUNTS)
    street = [frozenset(ends) for ends in zip(counted["source"], counted["target"], strict=True)]
    return (
        ROADS,
        counted.groupby(street, sort=False).agg({"id": "first", "count": "sum"}),
        {"two_way": True},
    )


def periods():
    hours = [
        COUNTS.assign(time="08:00"),
        COUNTS[5:].assign(time="09:00", count=COUNTS["count"] // 2),
    ]
    return ROADS, pd.concat(hours), {}


def fully_counted_with_columns():
    rng = np.random.default_rng(0)
    lanes = rng.integers(1, 4, len(ROADS))
    count, model = np.round(300 * lanes * rng.lognormal(0, 0.2, (2, len(ROADS))))
    counts = ROADS[["id"]].assign(count=count, station=ROADS.index // 2)
    options = {"attributes": "lanes", "prior_column": "model", "site_column": "station"}
    return ROADS.assign(lanes=lanes, model=model), counts, options


@pytest.mark.parametrize("method", ["Auto", "FlowSSL", mean_with_range, mean_fill])
@pytest.mark.parametrize("example", [readme, two_way, periods, fully_counted_with_columns])
def test_flows_are_the_same_by_every_front_end(pipeline, example, method):
    roads, counts, options = example()
    roads.to_csv("roads.csv", index=False)
    counts.to_csv("counts.csv", index=False)
    dataset = {"task": "flows", "path": "roads.csv", "readings": "counts.csv", **options}
    problem, estimate, scores = pipeline(dataset, "imputer", method)

    is_read = counts["id"].isin(roads["id"][problem.measured])
    assert 0 < is_read.sum() < len(counts)
    counts[is_read].to_csv("read.csv", index=False)
    tables = [impute_flows("roads.csv", method, readings="read.csv", **options).table]
    if not callable(method):
        flags = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
        flags = [flag.removesuffix("=True") for flag in flags]
        command = "impute", "roads.csv", "--readings", "read.csv", "--method", method, *flags
        tables.append(graphfill(*command).table)
    for table in tables:
        for column in ("flow", "low", "high"):
            ours = getattr(estimate, column)
            assert_allclose(table[column], np.nan if ours is None else ours.ravel(), atol=1e-9)
    if method == "Auto":
        assert scores["negative_share"] == 0
    if example in (readme, fully_counted_with_columns):
        hidden = counts[~is_read].merge(tables[0].fillna({"flow": 0}), on="id")
        assert scores["mae"] == pytest.approx((hidden["flow"] - hidden["count"]).abs().mean())


@pytest.mark.parametrize(
    ("kind", "method"),
    [
        ("classifier", "Auto"),
        ("classifier", "Poisson"),
        ("estimator", "DCEr"),
        ("classifier", vote),
    ],
)
def test_classes_are_the_same_by_every_front_end(pipeline, monkeypatch, kind, method):
    edges, roles = EXAMPLES / "trades.csv", pd.read_csv(EXAMPLES / "roles.csv")
    # The pipeline derives a method's seed from the trial's, and the others take theirs as given.
    monkeypatch.setattr(comparisons, "generator", lambda *keys: np.random.default_rng(0))
    dataset = {"task": "nodes", "path": edges, "labels": EXAMPLES / "roles.csv"}
    problem, estimate, scores = pipeline(dataset, kind, method)

    nodes = classify_nodes(edges, roles, "Harmonic").table["node"]
    is_seed = roles["node"].isin(nodes[problem.seeds])
    roles[is_seed].to_csv("seeds.csv", index=False)
    tables = [classify_nodes(edges, "seeds.csv", method).table]
    if not callable(method):
        tables.append(graphfill("classify", edges, "seeds.csv", "--method", method).table)
    names = np.array([*load_prepared(PREPARED).class_names, ""])
    for table in tables:
        assert_array_equal(table["label"].fillna(""), names[estimate.classes])
        if estimate.probabilities is not None:
            assert_allclose(table["probability"], estimate.probabilities.max(axis=1))
    hidden = roles[~is_seed].merge(tables[0], on="node")
    assert scores["accuracy"] == pytest.approx((hidden["label_x"] == hidden["label_y"]).mean())
