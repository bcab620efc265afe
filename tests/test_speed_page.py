"""docs/speed.md says what the table of measurements says. Nothing is timed here."""

import sys
from pathlib import Path

import pandas as pd
import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The suite forks.")


@pytest.fixture
def page(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1])
    from benchmarks.speed import page

    return page


def test_the_page_is_that_of_the_table(page):
    written = page.PAGE.read_text("utf-8")
    assert written == page.as_page(page.read_published()), "Run: python -m benchmarks --page"


def test_the_page_follows_the_table_and_admits_a_faster_alternative(page):
    table = page.read_published()
    table.loc[table["case"] == "flowssl/grid/1000000", "seconds"] = [0.996, 0.25]
    table["peak_gigabytes"] = 7
    assert "| 1,000,000 | 1.0 s | 7.0 GB | LSQR | 0.25 s | 4.0× slower |" in page.as_page(table)


def test_no_job_with_a_faster_alternative_is_left_off_the_page(page):
    seconds = page.read_published().set_index(["case", "contender"])["seconds"]
    fastest = seconds.groupby("case").idxmin().str[1]
    beaten = [case for case in page.CASES if fastest.get(case.name, "graphfill") != "graphfill"]
    written = page.PAGE.read_text("utf-8")
    assert [case.name for case in beaten if f"| {case.job.title} |" not in written] == []


def test_measuring_some_cases_replaces_only_their_rows(page):
    before = page.read_published()
    is_measured = before["case"] == "rb/road/4000"
    measured = before[is_measured].assign(seconds=[1.0, 2.0])
    after = page.updated(before, measured).reset_index(drop=True)
    assert after["seconds"][is_measured].tolist() == [1, 2]
    pd.testing.assert_frame_equal(after[~is_measured], before[~is_measured])


def test_every_case_that_runs_by_default_has_been_measured(page):
    measured = set(page.read_published()["case"])
    assert {case.name for case in page.CASES if not case.on_request} <= measured
