import numpy as np
import pandas as pd
import pytest
from scipy import stats

from graphfill.bench.judging import claims
from graphfill.bench.judging.evidence import Claim, leads
from graphfill.bench.judging.node_claims import NODE_CLAIMS


@pytest.fixture
def judge(tmp_path, monkeypatch):
    """The verdict and evidence of one check, on three methods that ran on a road network."""
    rows = [("Good", 0.4, 0.9), ("Poor", 0.4, 0.5), ("Elsewhere", 0.6, 0.1)]
    table = pd.DataFrame(rows, columns=["method", "labeled_fraction", "correlation"])
    table = table.merge(pd.DataFrame({"trial": [0, 1]}), how="cross")
    table.assign(dataset="roads").to_csv(tmp_path / "roads.csv", index=False)

    def judged(check):
        monkeypatch.setattr(claims, "FLOW_CLAIMS", [Claim("A claim.", ("roads",), check)])
        claims.check_claims(["roads"], [tmp_path / "roads.csv"], tmp_path / "claims.csv")
        return tuple(pd.read_csv(tmp_path / "claims.csv").loc[0, ["verdict", "evidence"]])

    return judged


def test_a_claim_holds_or_fails_by_the_table(judge):
    assert judge(leads("Good", "Poor", "correlation"))[0] == "holds"
    assert judge(leads("Poor", "Good", "correlation"))[0] == "fails"


@pytest.mark.parametrize(
    ("check", "missing"),
    [
        (leads("Good", "Absent", "correlation"), "Absent"),
        (leads("Good", "Poor", "accuracy"), "the column accuracy"),
        (
            leads("Good", "Poor", "correlation", fractions=(0, 0.2)),
            "fractions from 0 to 0.2",
        ),
        (
            leads("Good", "Elsewhere", "correlation"),
            "compare Good and Elsewhere",
        ),
    ],
)
def test_what_the_config_leaves_out_is_named(judge, check, missing):
    verdict, evidence = judge(check)
    assert verdict == "not run"
    assert evidence.startswith("The config leaves out") and missing in evidence


def test_a_bug_in_a_check_is_not_blamed_on_the_config(judge):
    with pytest.raises(KeyError, match="corelation"):
        judge(lambda table: table["corelation"])


def node_verdict(tmp_path, opening, fractions, dataset="movielens", **curves):
    """The verdict of the node paper's claim that starts so."""
    rows = [
        (dataset, method, fraction, trial, "random", value)
        for trial in range(2)
        for method, values in curves.items()
        for fraction, value in zip(fractions, values, strict=True)
    ]
    columns = ["dataset", "method", "labeled_fraction", "trial", "split", "balanced_accuracy"]
    pd.DataFrame(rows, columns=columns).to_csv(tmp_path / f"{dataset}.csv", index=False)
    claims.check_claims([dataset], [tmp_path / f"{dataset}.csv"], tmp_path / "claims.csv")
    (claim,) = (claim.text for claim in NODE_CLAIMS if claim.text.startswith(opening))
    return pd.read_csv(tmp_path / "claims.csv", index_col="claim").loc[claim, "verdict"]


@pytest.mark.parametrize(("ours", "verdict"), [([0.55, 0.75], "fails"), ([0.58, 0.72], "holds")])
def test_a_lead_over_the_truth_does_not_cancel_a_loss(tmp_path, ours, verdict):
    assert node_verdict(tmp_path, "On real", [0.01, 0.1], DCEr=ours, GS=[0.6, 0.7]) == verdict


@pytest.mark.parametrize(("heuristic", "verdict"), [(0.7, "fails"), (0.6, "holds")])
def test_heuristics_are_needless_unless_they_win(tmp_path, heuristic, verdict):
    opening = "Estimation makes"
    assert node_verdict(tmp_path, opening, [0.01], DCEr=[0.6], Heuristic=[heuristic]) == verdict


@pytest.mark.parametrize(
    ("ours", "truth", "verdict"),
    [
        (0.65, 0.66, "holds"),
        (0.3, 0.42, "inconclusive"),
        (0, 0, "inconclusive"),
        (0.34, 0.34, "inconclusive"),
    ],
)
def test_one_graph_can_show_that_few_labels_suffice_but_not_refute_it(
    tmp_path, ours, truth, verdict
):
    assert node_verdict(tmp_path, "One label", [0.00009], DCEr=[ours], GS=[truth]) == verdict


def test_a_claim_is_not_judged_by_the_mean_of_a_varied_method(tmp_path):
    fractions = [0.01, 0.01]
    assert node_verdict(tmp_path, "On real", fractions, DCEr=[0.5, 0.7], GS=[0.6, 0.6]) == "not run"


@pytest.mark.parametrize("lead", [-0.03, -0.018, -0.016, 0.001, 0.016, 0.018, 0.03])
def test_a_lead_counts_only_if_a_paired_test_shows_it(lead):
    theirs = np.linspace(0.3, 0.7, 5)
    ours = theirs + lead + np.array([-0.02, 0.02, 0, 0.015, -0.015])
    runs = pd.DataFrame({"A": ours, "B": theirs}).rename_axis("trial").reset_index()
    table = runs.melt("trial", var_name="method").assign(dataset="roads", labeled_fraction=0.1)
    is_shown = stats.ttest_rel(ours, theirs).pvalue / 2 < 0.05
    assert leads("A", "B", "value")(table)[0] == ((lead > 0) if is_shown else None)
    assert leads("A", "B", "value")(table.query("trial == 0"))[0] is None


@pytest.mark.parametrize(
    ("seconds", "holds"),
    [([1, 2, 4, 8], True), ([1, 4, 16, 64], False), ([1, 20, 2, 60], None)],
)
def test_noisy_times_do_not_make_a_cost_linear(seconds, holds):
    (claim,) = (each for each in NODE_CLAIMS if "linear in the number of classes" in each.text)
    table = pd.DataFrame({"method": "Factorized", "classes": [2, 4, 8, 16], "seconds": seconds})
    assert claim.check(table)[0] is holds
