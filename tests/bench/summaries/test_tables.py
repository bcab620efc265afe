"""From trials to the files under results/tables."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from graphfill.bench.config.sweeps import FlowSweep, NodeSweep
from graphfill.bench.config.tables import TableSpec
from graphfill.bench.experiments.tables import read_table, write_table
from graphfill.bench.summaries.significance import holm
from graphfill.bench.summaries.sweeps import sweep_spec
from graphfill.bench.summaries.writing import summarize

OUTPUTS = [*map(Path, ["trials.csv", "means.csv", "tests.csv", "table.md", "table.tex"])]
ODD_NAMES = ["=1+1", "'@x", "[a]_b^c & 5% #1 $ {x} ~ \\end{table}", "*λ=1 <é> --ő", "图 😀"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def trials_of(levels, count=10, dataset="ring", **columns):
    """The splits differ far more than the methods do, so only a paired test tells those apart."""
    rng = np.random.default_rng(0)
    common = rng.normal(0, 0.05, count)
    rows = [
        {"dataset": dataset, "method": method, "trial": trial, "accuracy": value}
        for method, level in levels.items()
        for trial, value in enumerate(level + common + rng.normal(0, 0.01, count))
    ]
    return pd.DataFrame(rows).assign(**{"split": "half", "n_given": 50, "n_scored": 25} | columns)


def tabulate(table, spec=None, sweeps=None, **settings):
    write_table(table, Path("part.csv"))
    spec = spec or TableSpec(**{"task": "nodes", "title": "T", "scores": ["accuracy"]} | settings)
    summarize(spec, [Path("part.csv")], *OUTPUTS, sweeps=sweeps)
    return read_table(Path("means.csv"))


def cells():
    rows = [line.strip("| ").split(" | ") for line in Path("table.md").read_text().splitlines()]
    return {row[1]: row[2] for row in rows if len(row) == 3}


def test_holms_correction_steps_down_and_passes_over_missing_tests():
    found = holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005]))
    np.testing.assert_allclose(found, [0.03, 0.06, np.nan, 0.06, 0.02])


def test_the_tests_are_scipys_and_nadeau_and_bengios():
    table = trials_of({"A": 0.8, "B": 0.79, "C": 0.7})
    tabulate(table.sample(frac=1, random_state=0), methods=["A", "B", "C"])
    tests, runs = read_table(Path("tests.csv")), table.groupby("method")["accuracy"].agg(list)
    expected = [stats.ttest_rel(runs[one], runs[other]) for one, other in ("AB", "AC", "BC")]
    assert tests["p"].tolist() == pytest.approx([test.pvalue for test in expected], rel=1e-4)
    shrunk = [abs(test.statistic) / np.sqrt(1 + 10 * 25 / 50) for test in expected]
    assert tests["p_overlap"].tolist() == pytest.approx(2 * stats.t.sf(shrunk, 9), rel=1e-4)
    assert tests["p_holm"].min() == pytest.approx(3 * tests["p"].min())


def test_the_best_is_bold_and_only_a_tested_lead_is_marked():
    table = trials_of({"GS": 0.99, "Best": 0.8, "Level": 0.795, "Near": 0.77, "Far": 0.6})
    table = pd.concat([table, trials_of({"Rare": 0.5}, 4)])
    tabulate(table, unranked=["GS"])
    shown, best = cells(), table.query("method == 'Best'")["accuracy"]
    assert shown["Best"] == f"**{best.mean():.3f} ± {best.std():.3f}**"
    marks = [shown[name].lstrip("0123456789.± ") for name in ("GS", "Level", "Near", "Far", "Rare")]
    assert marks == ["", "", "†", "‡", "°"]


def test_the_lowest_error_is_best_and_a_coverage_has_no_best():
    table = trials_of({"A": 0.8, "B": 0.6}).eval("rmse = accuracy").eval("coverage = accuracy")
    means = tabulate(table, task="flows", scores=["rmse", "coverage"])
    assert means["rmse_best"].tolist() == [0, 1]
    assert "coverage_best" not in means


@pytest.mark.parametrize("copies", [False, True])
def test_too_few_trials_or_copies_of_one_claim_nothing(copies):
    table = trials_of({"A": 0.9, "B": 0.1}, 10 if copies else 4)
    if copies:
        table["accuracy"] = table.groupby("method")["accuracy"].transform("first")
    assert tabulate(table)["accuracy_p"].isna().all()
    assert "No lead is tested" in Path("table.md").read_text()


@pytest.mark.parametrize(("lead", "marked"), [(1 / 300, "°"), (2e-8, "")])
def test_rounding_is_no_evidence(lead, marked):
    table = trials_of({"A": 0.8, "C": 0.5})
    behind = table.query("method == 'A'").assign(method="B").eval("accuracy = accuracy - @lead")
    tabulate(pd.concat([table, behind]))
    assert cells()["B"].lstrip("0123456789.± ") == marked


def test_no_name_is_a_formula_and_each_is_read_back():
    assert tabulate(trials_of(dict.fromkeys(ODD_NAMES, 0.5)))["method"].tolist() == ODD_NAMES
    for path in OUTPUTS[:3]:
        names = pd.read_csv(path).filter(["method", "rival"]).stack()
        assert not names.str.match("[-=+@]").any()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_a_large_table_with_any_names_compiles_and_fits_the_page():
    levels = dict.fromkeys([*ODD_NAMES[:4], "图", *"ABCDEFGH"], 0.5) | {"A": -0.5}
    datasets = [*(f"net_{number}" for number in range(7)), ODD_NAMES[0], ODD_NAMES[3]]
    parts = [trials_of(levels, 5, name, split=split) for name in datasets for split in ODD_NAMES]
    tabulate(pd.concat(parts), title=ODD_NAMES[2], caption=" ".join(ODD_NAMES))
    Path("paper.tex").write_text(
        r"\documentclass{article}\begin{document}\input{table}\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    run = subprocess.run(command, capture_output=True, errors="replace")
    assert run.returncode == 0, run.stdout
    assert "Overfull" not in run.stdout
    assert "too large" not in run.stdout


def test_a_sweep_shows_its_shared_fractions_each_variant_and_the_fixed_splits():
    def rows(method, fractions, **columns):
        columns = {"split": "random"} | columns
        return [trials_of({method: 0.5}, labeled_fraction=f, **columns) for f in fractions]

    table = pd.concat(
        [
            *rows("Mine", [0.1, 0.2, 0.4], alpha=0.1),
            *rows("Mine", [0.1, 0.2, 0.4], alpha=0.5),
            *rows("Auto", [0.2, 0.4]),
            *rows("Auto", [0.4], split="fixed"),
        ]
    )
    methods = {
        "Auto": {"classifier": "Auto"},
        "Mine": {"classifier": "lab:f", "vary": {"alpha": [0.1, 0.5]}},
    }
    sweeps = {"ring": NodeSweep(fractions=0.1, trials=1, score="accuracy", methods=methods)}
    means = tabulate(table, sweep_spec("nodes", sweeps), sweeps)
    names = ["Auto", "Mine, alpha=0.1", "Mine, alpha=0.5"]
    assert means[["split", "method"]].to_numpy().tolist() == [
        *([f"{percent}% labeled", name] for percent in (20, 40) for name in names),
        ["The dataset's own splits", "Auto"],
    ]
    assert set(means["trials"]) == {10}
    assert "validation labels" in Path("table.md").read_text()


def test_chosen_edges_are_no_rivals_to_random_ones():
    table = trials_of({"Mine": 0.7, "ZeroFill": 0.5, "RB": 0.9}, labeled_fraction=0.1)
    methods = {
        "Mine": {"imputer": "lab:f"},
        "ZeroFill": {"imputer": "ZeroFill"},
        "RB": {"sensors": "RB"},
    }
    sweeps = {"ring": FlowSweep(fractions=0.1, trials=1, methods=methods)}
    table = table.rename(columns={"accuracy": "correlation"}).drop(columns="split")
    means = tabulate(table, sweep_spec("flows", sweeps), sweeps)
    assert means.query("correlation_best == 1")["method"].tolist() == ["Mine"]
    assert means["split"].tolist() == ["10% read", "10% read", "10% read, on chosen edges"]
