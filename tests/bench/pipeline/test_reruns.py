"""A change reruns exactly what depends on it, in a copy of the checkout that the tests may edit."""

import os
import shutil
from contextlib import contextmanager

import pytest
from projects import COLOURS, RING, ROADS, SHIPPED_SOURCES, Project, outputs

from graphfill.support.resources import shipped

SUMMARIES = {"results/scorecard.csv", "results/claims.csv", "results/report.html"}
TABLE_FILES = ("{}.csv", "{}.md", "{}.tex", "tests/{}.csv", "trials/{}.csv")
ROADS_AND_ITS_VIEWS = SUMMARIES | {
    *(f"results/tables/{file.format('flows-sweep')}" for file in TABLE_FILES),
    "results/flows/parts/roads/papers.csv",
    "results/flows/sweep.csv",
    "results/figures/flows-roads.png",
    "results/figures/flows-roads.pdf",
}
RING_TABLE = "nodes/parts/ring/papers.csv"
RING_VIEWS = {"nodes/accuracy.csv", "figures/nodes-ring.png", "figures/nodes-ring.pdf"}
RING_VIEWS |= {f"tables/{file.format('nodes-sweep')}" for file in TABLE_FILES}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    checkout = tmp_path_factory.mktemp("checkout") / "dépôt d'essai"
    for folder in ("src", "workflow", "profiles", "data/published"):
        shutil.copytree(shipped(folder), checkout / folder, ignore=shutil.ignore_patterns("*.nb?"))
    for file in ("Snakefile", "config.yaml"):
        shutil.copy(shipped(file), checkout)

    project = Project(checkout.with_name("mon réseau"), checkout, NUMBA_DISABLE_JIT="1")
    project.write(roads_csv=ROADS, ring_csv=RING, colours_csv=COLOURS, select_py="1 / 0")
    late = {"url": "http://127.0.0.1:9/roads.csv", "sha256": "unpinned", "optional": True}
    project.configure(
        datasets={
            "roads": {"task": "flows", "path": "roads.csv"},
            "ring": {"task": "nodes", "path": "ring.csv", "labels": "colours.csv"},
            "late": {"task": "flows"} | late,
        },
        skip=SHIPPED_SOURCES,
        flows={"methods": ["FlowSSL"], "fractions": [0.2, 0.6], "trials": 2},
        nodes={"methods": ["MCE"], "fractions": [0.2, 0.6], "trials": 2},
    )
    project.run()
    return project


@contextmanager
def edited(path, old, new):
    """Replace text for a while. The file keeps its date, as after `cp -p` or unpacking."""
    before, stat = path.read_bytes(), path.stat()
    assert old.encode() in before
    try:
        path.write_bytes(before.replace(old.encode(), new.encode(), 1))
        os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
        yield
    finally:
        path.write_bytes(before)


def dates(folder):
    """A folder's date changes when anything in it is made or moved, even if it is put back."""
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


def test_with_no_change_nothing_reruns_even_from_another_folder(project):
    (project / "roads.csv").touch()
    assert "Nothing to be done" in project.run("--directory", project.folder, cwd=project.checkout)


def test_an_edited_input_reruns_its_dataset(project):
    with edited(project / "roads.csv", "10", "11"):
        assert project.pending() == ROADS_AND_ITS_VIEWS | {"data/prepared/roads.npz"}


def test_edited_imputation_code_reruns_only_the_flow_jobs(project):
    with edited(project.checkout / "src/graphfill/flows/imputation.py", "\n", "\n# Edited.\n"):
        assert project.pending() == ROADS_AND_ITS_VIEWS | {"data/prepared/roads.npz"}


def test_an_edit_to_auto_reruns_none_of_the_papers_methods(project):
    with edited(project.checkout / "src/graphfill/flows/auto/__init__.py", "\n", "\n# Edited.\n"):
        assert project.pending() == {"results/report.html"}


def test_an_edited_caption_reruns_only_the_report(project):
    with edited(
        project.checkout / "workflow/figures.yaml", "caption: >-\n", "caption: >-\n      A\n"
    ):
        assert project.pending() == {"results/report.html"}


def test_edited_published_numbers_rerun_the_scorecard(project):
    with edited(project.checkout / "data/published/flows/curves.csv", "0.", "0.0"):
        assert project.pending() == {"results/scorecard.csv", "results/report.html"}


def test_any_deleted_result_is_made_again(project):
    files = ["tables/flows-sweep.tex", "figures/flows-roads.pdf", RING_TABLE]
    for number, file in enumerate(files):
        (project / "results" / file).rename(project / f"kept-{number}")
    pending = project.pending()
    for number, file in enumerate(files):
        (project / f"kept-{number}").rename(project / "results" / file)
    assert pending >= {f"results/{file}" for file in files}
    assert "results/flows/parts/roads/papers.csv" not in pending


def test_a_report_on_other_datasets_gives_no_verdict_on_the_papers(project):
    page = (project / "results/report.html").read_text(encoding="utf-8")
    assert "Leaderboards" in page
    assert "0 of 0" not in page and "No claim fails" not in page


def test_a_skipped_dataset_is_picked_up_when_it_arrives(project):
    (project / "mirror/late").mkdir()
    shutil.copy(project / "roads.csv", project / "mirror/late")
    pending = project.pending()
    shutil.rmtree(project / "mirror/late")
    own = {path.replace("roads", "late") for path in ROADS_AND_ITS_VIEWS}
    assert pending == own | {"data/raw/late/roads.csv", "data/prepared/late.npz"}


def test_other_settings_leave_no_stale_result_and_lose_none(project):
    first = project.results()
    project.run("--config", "only=roads", "seed=1")
    second = project.results()
    assert {f"results/{path}" for path in second} == ROADS_AND_ITS_VIEWS
    assert second["flows/sweep.csv"] != first["flows/sweep.csv"]

    assert (project / "results/unused.txt").read_text() == f"results/{RING_TABLE}\n"
    assert (project / "results" / RING_TABLE).read_bytes() == first[RING_TABLE]
    for path in RING_VIEWS:
        assert (project / "results/earlier" / path).read_bytes() == first[path]

    # Going back redoes what the other seed overwrote, and only redraws the rest.
    redone = ROADS_AND_ITS_VIEWS | {f"results/{path}" for path in RING_VIEWS}
    before = dates(project / "results")
    assert project.pending() == redone
    assert dates(project / "results") == before

    assert outputs(project.run()) == redone
    third = project.results()
    assert third.keys() == first.keys()
    assert all(third[path] == first[path] for path in first if path.endswith(".csv"))


def test_a_failure_sets_aside_only_what_it_outdates(project):
    with edited(project / "roads.csv", "10", "lots"):
        project.run(fails=True)
    left = project.results().keys()
    assert left >= RING_VIEWS
    assert not left & {"figures/flows-roads.png", "flows/sweep.csv", "report.html"}
    assert (project / "results/earlier/figures/flows-roads.png").is_file()


def test_without_snakemakes_records_nothing_passes_as_current(project):
    shutil.rmtree(project / ".snakemake")
    assert project.pending() > ROADS_AND_ITS_VIEWS | {"results/nodes/parts/ring/papers.csv"}
