"""The speed suite runs and checks its answers. How long anything takes is not tested."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The suite forks.")

CHECKOUT = Path(__file__).parents[1]


def suite(*arguments, folder=CHECKOUT):
    command = [sys.executable, "-m", "benchmarks", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def test_a_case_gives_a_row_per_contender_and_a_table(tmp_path):
    finished = suite("sweep/road/4000", "--folder", tmp_path)
    assert finished.returncode == 0, finished.stderr
    table = pd.read_csv(tmp_path / "speed.csv", index_col="contender")
    assert list(table.index) == ["graphfill", "LSQR"]
    assert 0 < table.at["LSQR", "gap"] < 1e-5
    assert table["peak_gigabytes"].between(0.01, 2).all()
    assert "| Time | Memory | Alternative | Its time | graphfill is |\n" in finished.stdout


def test_a_case_without_its_dataset_is_skipped_with_the_reason(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHFILL_MIRROR", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(CHECKOUT), prepend=os.pathsep)
    finished = suite("auto-citations", folder=tmp_path)
    assert finished.returncode == 0, finished.stderr
    assert "auto-citations/cora: skipped." in finished.stderr and "cora.npz" in finished.stderr


def test_the_standard_pipeline_runs_only_when_named():
    names = suite("--list").stdout.split()
    assert len(names) == len(set(names))
    assert "pipeline/tiny" in names and "pipeline/standard" not in names
    assert suite("--list", "pipeline").stdout.split() == ["pipeline/tiny", "pipeline/standard"]
