"""The real pipeline at smoke scale, offline, with a dataset and a method of a user's own."""

import hashlib
import re
import shutil

import pandas as pd
import pytest
from projects import Project

from graphfill.support.resources import shipped

ODD_NAME = "<b>$x^2$; touch y"
ROADS = "source,target,flow\na,b,10\nb,c,7\nb,d,3\nc,a,7\nd,a,3\nc,d,\n"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("mon réseau"))
    (project / "mirror/roads").mkdir(parents=True)
    (project / "mirror/roads/roads.csv").write_text(ROADS)
    shutil.copy(shipped("data/examples/quotes.csv"), project.folder)
    (project / "mine.py").write_text("def impute(graph, flow):\n    return flow\n")
    roads = {
        "task": "flows",
        "folder": "roads",
        "url": "http://127.0.0.1:9/roads.csv",
        "sha256": hashlib.sha256(ROADS.encode()).hexdigest(),
    }
    config = {
        "scale": "smoke",
        "datasets": {ODD_NAME: roads, "exchange-rates": {"path": "quotes.csv"}},
        "flows": {"methods": {"Mine": {"imputer": "mine.py:impute"}}},
    }
    project.configure(**config)
    project.write(screen_txt=project.run())
    return project


def test_the_tables_hold_every_dataset_and_method(finished):
    flows = pd.read_csv(finished / "results/flows/sweep.csv")
    assert set(flows["dataset"]) == {"minnesota", ODD_NAME}
    assert {"ZeroFill", "LineGraph", "FlowSSL", "RRQR", "RB", "Auto", "Adaptive", "Mine"} == set(
        flows["method"]
    )
    nodes = pd.read_csv(finished / "results/nodes/accuracy.csv")
    accuracy = nodes.query("labeled_fraction == 0.09").groupby("method")["accuracy"].mean()
    assert accuracy["DCEr"] == pytest.approx(accuracy["GS"], abs=0.02)
    assert accuracy["Auto"] > accuracy["GS"] > accuracy["Harmonic"]


def test_minnesota_matches_the_published_curves(finished):
    rows = pd.read_csv(finished / "results/scorecard.csv").query("dataset == 'minnesota'")
    assert len(rows) == 4
    assert (rows["gap"] < 0.06).all()


def test_the_theorems_hold(finished):
    claims = pd.read_csv(finished / "results/claims.csv")
    proved = claims[claims["claim"].str.match("Lemma|Theorem|Proposition 4.2")]
    assert proved["verdict"].tolist() == ["holds"] * 3


def test_what_was_skipped_is_said_in_the_run_and_the_report(finished):
    for text in (finished / "screen.txt", finished / "results/report.html"):
        assert "data/raw/cora/cora.npz" in text.read_text(encoding="utf-8")


def test_the_report_holds_every_figure_and_keeps_names_as_text(finished):
    page = (finished / "results/report.html").read_text(encoding="utf-8")
    figures = finished / "results/figures"
    n_figures = len(list(figures.glob("*.pdf")))
    assert page.count("data:image/png") == len(list(figures.glob("*.png"))) == n_figures > 15
    assert "&lt;b&gt;$x^2$" in page
    assert "<b>" not in page
    assert not (finished / "y").exists()


def test_a_second_run_redoes_nothing_and_an_edit_only_its_own_jobs(finished):
    assert finished.pending() == set()
    with (finished / "mine.py").open("a") as file:
        file.write("# edited\n")
    measured = [path for path in finished.pending() if re.search("parts|studies|data/", path)]
    assert len(measured) == 2
    assert all(path.endswith("/method-Mine.csv") for path in measured)
