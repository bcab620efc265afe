import errno
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from user_files import EXAMPLES, LOOP, frame, graphfill, write

from graphfill import classify_nodes, impute_flows
from graphfill.nodes.methods import CLASSIFIERS

COMMAND = [sys.executable, "-m", "graphfill"]


@pytest.fixture
def edges(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write(Path("edges.csv"), LOOP)


def test_the_command_prints_what_python_returns(edges):
    outcome, result = graphfill("impute", edges), impute_flows(edges)
    pd.testing.assert_frame_equal(outcome.table, result.table, check_dtype=False)
    assert outcome.err.endswith(result.summary + "\n")


def test_the_command_and_python_refuse_with_the_same_message(edges):
    write(edges, "a,b,12 / b,c,lots")
    with pytest.raises(ValueError, match="lots") as refusal:
        impute_flows(edges)
    assert graphfill("impute", edges).error == f"Error: {refusal.value}"


def test_reading_options_and_parameters_reach_the_job(edges):
    write(edges, "100,s,j / 30,j,a / ,j,b", "litres,up,down")
    columns = "--source-column", "up", "--target-column", "3", "--flow-column", "litres"
    table = graphfill("impute", edges, *columns, "--method", "FLOWSSL", "--set", "ridge=1").table
    assert table["flow"][2] == pytest.approx(70 / 3)


@pytest.mark.parametrize("spelling", [["s, b"], ["s", "--boundary", "b"], ["gates.txt"]])
def test_a_boundary_is_a_list_or_a_file(edges, spelling):
    write(edges, "s,j,100 / j,a,30 / j,b,")
    Path("gates.txt").write_text("s\nb\n")
    table = graphfill("impute", edges, "--method", "flowssl", "--boundary", *spelling).table
    assert table["flow"][2] == pytest.approx(70 / 1.01)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--method", "magic"], "FlowSSL"),
        (["--method", "flowssl", "--set", "rigde=1"], "Did you mean ridge?"),
        (["--method", "flowssl", "--set", "ridge=big"], "a valid number"),
        (["--set", "ridge"], "NAME=VALUE"),
        (["--boundary", "a,q"], "no node 'q'"),
        (["--readings", "absent.csv"], "absent.csv"),
        (["-o", "out.doc"], ".xlsx"),
        (["-o", "."], "not a file"),
        (["-o", "edges.csv/out.csv"], "not a folder"),
        (["-o", "out.geojson"], "needs coordinates"),
        (["-o", "out.csv", "--suspects", "out.csv"], "both"),
        (["--plot", "map.gif"], ".png"),
    ],
)
def test_a_mistake_ends_in_one_line_that_names_it(edges, options, cause):
    assert cause in graphfill("impute", edges, *options).error
    assert list(Path().iterdir()) == [edges]


@pytest.mark.parametrize("name", ["edges.csv", "sub/../edges.csv", "link.csv", "readings.csv"])
def test_an_input_is_refused_as_output_before_it_is_read(edges, name):
    Path("sub").mkdir()
    Path("link.csv").hardlink_to(edges)
    Path("readings.csv").write_text("unreadable")
    before = Path(name).read_bytes()
    outcome = graphfill("impute", edges, "--readings", "readings.csv", "-o", name)
    assert "one of the inputs" in outcome.error
    assert Path(name).read_bytes() == before


def test_a_full_disk_leaves_the_old_output_in_place(edges, monkeypatch):
    def fill_the_disk(table, stream, delimiter):
        stream.write(b"source,")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("graphfill.io.writers.write_delimited", fill_the_disk)
    Path("out.csv").write_text("old")
    error = graphfill("impute", edges, "-o", "out.csv").error
    assert error == "Error: Can't write out.csv: No space left on device."
    assert Path("out.csv").read_text() == "old"
    assert sorted(Path().iterdir()) == [edges, Path("out.csv")]


def test_a_closed_pipe_is_no_error(edges):
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run(
        [*COMMAND, "impute", edges, "--method=zerofill"], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert run.returncode == 0
    assert b"Error" not in run.stderr


def test_a_job_without_a_plot_imports_no_library_for_plots_or_the_pipeline(edges):
    heavy = ("matplotlib", "networkx", "snakemake")
    script = (
        "import atexit, sys; from graphfill.cli import main;"
        f"atexit.register(lambda: print([name for name in {heavy} if name in sys.modules])); main()"
    )
    run = subprocess.run([sys.executable, "-c", script, "impute", edges], capture_output=True)
    assert run.stdout.splitlines()[-1] == b"[]"


def test_compatibilities_are_written_with_the_classes_names(edges):
    files = EXAMPLES / "trades.csv", EXAMPLES / "roles.csv"
    assert graphfill("classify", *files, "--compatibility", "h.csv").code == 0
    partners = pd.read_csv("h.csv", index_col="class").idxmax(axis="columns")
    assert partners.to_dict() == {"grower": "trader", "shop": "shop", "trader": "grower"}


def test_the_output_can_be_read_again_without_losing_a_column(edges):
    graphfill("impute", edges, "-o", "once.csv")
    table = graphfill("impute", "once.csv").table
    assert table["input_status"].tolist() == ["given"] * 2 + ["estimated"] * 3
    assert table["source"].tolist() == frame(LOOP)["source"].tolist()


def test_init_gives_a_folder_in_which_the_examples_run(edges):
    assert graphfill("init", "demo").code == 0
    assert len(graphfill("fair-rates", "demo/data/examples/quotes.csv").table) == 15
    assert "already exists" in graphfill("init", "demo").error


def test_run_hands_its_options_and_exit_code_through(monkeypatch):
    calls = []
    monkeypatch.setattr(
        "graphfill.cli.project.run_pipeline", lambda words: calls.append(words) or 3
    )
    words = [
        "--cores",
        "2",
        "-np",
        "--config",
        "scale=smoke",
        "seed=1",
        "--",
        "results/report.html",
    ]
    assert graphfill("run", *words).code == 3
    assert calls == [words]


def test_attributes_features_and_shares_reach_the_classifier(edges, monkeypatch):
    problems = []

    def remembering(problem, rng):
        problems.append(problem)
        return problem.labels

    monkeypatch.setitem(CLASSIFIERS, "Auto", remembering)
    write(edges, "2,0 / 0,1", "source,target")
    write(Path("people.csv"), "0,a=b,30,Ulm / 1,c,40,Ulm / 2,,50,Ulm", "node,class,age,town")
    Path("x.txt").write_text("0.5 1\n1.5 1\n2.5 1\n")
    job = "classify", edges, "--nodes", "people.csv", "--features", "x.txt"
    assert graphfill(*job, "--class-shares", "a=b=25%,c=0.75", "--attributes", "age").code == 0
    assert graphfill(*job, "--no-directed", "--attributes", "").code == 0
    full, bare = problems
    assert [values.tolist() for values in full.attributes.values()] == [[50, 30, 40]]
    assert full.features[:, 0].tolist() == [2.5, 0.5, 1.5]
    assert (full.class_shares.tolist(), full.directed) == ([0.25, 0.75], True)
    assert (bare.attributes, bare.features, bare.directed) == ({}, None, False)
    assert "CLASS=SHARE" in graphfill(*job, "--class-shares", "0.25,0.75").error


def test_the_command_explains_nodes_as_python_does():
    files = EXAMPLES / "trades.csv", EXAMPLES / "roles.csv"
    result = classify_nodes(*files)
    nodes = result.table.query("status == 'estimated'")["node"][:2].tolist()
    outcome = graphfill("classify", *files, "--explain", nodes[0], "--explain", nodes[1])
    assert len(outcome.table) == len(result.table)
    for node, text in zip(nodes, outcome.err.split("What speaks for")[1:], strict=True):
        assert repr(node) in text
        assert f"{result.explain(node)['log_odds'][0]:+.2f}" in text
