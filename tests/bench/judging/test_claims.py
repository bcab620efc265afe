import pandas as pd
import pytest

from graphfill.bench.judging import claims
from graphfill.bench.judging.evidence import Claim, leads


@pytest.fixture
def judge(tmp_path, monkeypatch):
    """The verdict and evidence of one check, on three methods that ran on a road network."""
    rows = [("Good", 0.4, 0.9), ("Poor", 0.4, 0.5), ("Elsewhere", 0.6, 0.1)]
    table = pd.DataFrame(rows, columns=["method", "labeled_fraction", "correlation"])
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
