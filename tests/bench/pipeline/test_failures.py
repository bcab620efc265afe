"""Whatever goes wrong, the others' results are kept and the run ends with the cause."""

import fcntl
import hashlib
import os
import signal
import subprocess
import time

import pandas as pd
import pytest
from loopback import Reply, running_server
from projects import ROADS, SHIPPED_SOURCES, Project, closing_message, outputs

from graphfill.bench.config.loading import load_config
from graphfill.bench.jobs.plan import Plan
from graphfill.errors import InputError

SWEEP = "results/flows/sweep.csv"
FAULTY_METHODS = """
import fcntl, os, pathlib, signal, time

def greedy(graph, flow):
    if not os.fork():  # A worker that outlives the job must not hold up the run.
        os.closerange(0, 3)
        for _ in range(1200):
            if os.path.exists("over"):
                os._exit(0)
            time.sleep(0.1)
        pathlib.Path("waited").touch()
        os._exit(0)
    os.kill(os.getpid(), signal.SIGKILL)  # What Linux does when memory runs out.

def endless(graph, flow):
    with open("held", "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        pathlib.Path("started").touch()
        time.sleep(600)
"""
NOTING_METHOD = """
import atexit

notes = open("notes", "w")
atexit.register(notes.write, "ended ")

def impute(graph, flow, text):
    notes.write("called ")
    return flow * len(text) / 300_000
"""


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path, GRAPHFILL_MIRROR="", no_proxy="127.0.0.1")
    project.write(roads_csv=ROADS)
    return project


def flows(**methods):
    others = dict.fromkeys(["LineGraph", "FlowSSL", "RRQR", "RB", "Auto", "Adaptive"])
    return {"methods": others | methods, "fractions": 0.4, "trials": 1}


def test_failed_methods_and_datasets_are_named_last_and_cost_no_other_result(project):
    project.write(
        typo_py="def impute(graph, flow:\n",
        faulty_py=FAULTY_METHODS,
        bad_csv=ROADS.replace("7", "lots"),
    )
    project.configure(
        datasets={name: {"task": "flows", "path": f"{name}.csv"} for name in ("roads", "bad")},
        only=["roads", "bad"],
        flows=flows(Typo={"imputer": "typo.py:impute"}, Greedy={"imputer": "faulty.py:greedy"}),
    )
    (project / SWEEP).parent.mkdir(parents=True)
    (project / SWEEP).write_text("From an earlier run.")
    old_failure = project / "results/logs/prepare_dataset/old.log"
    old_failure.parent.mkdir(parents=True)
    old_failure.write_text("Failed: in an earlier run.")
    left_by_a_kill = project / "results/flows/.partial-0-sweep.csv"
    left_by_a_kill.touch()
    os.utime(left_by_a_kill, (0, 0))

    screen = project.run(fails=True)
    (project / "over").touch()
    assert not (project / "waited").exists()
    heading, bad, greedy, typo = closing_message(screen).splitlines()
    assert heading.startswith("3 jobs failed.")
    assert "'lots'" in bad and "line 3" in bad and "prepare_dataset/bad.log" in bad
    assert "killed" in greedy and "memory" in greedy and "roads/method-Greedy.log" in greedy
    assert "SyntaxError" in typo and "typo.py, line 1" in typo and "method-Typo.log" in typo
    assert "Traceback" not in screen
    assert list(project.results()) == ["flows/parts/roads/papers.csv"]
    assert (project / "results/earlier/flows/sweep.csv").read_text() == "From an earlier run."


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def is_free(path):
    with path.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


@pytest.mark.parametrize("ctrl_c", [True, False])
def test_a_running_job_stops_with_snakemake(project, ctrl_c):
    project.write(faulty_py=FAULTY_METHODS)
    project.configure(
        datasets={"roads": {"task": "flows", "path": "roads.csv"}},
        only=["roads"],
        flows=flows(ZeroFill=None, Endless={"imputer": "faulty.py:endless"}),
    )
    run = subprocess.Popen(
        project.command("--", SWEEP),
        cwd=project.folder,
        env=project.environment,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until((project / "started").exists)
    assert not is_free(project / "held")
    if ctrl_c:
        os.killpg(run.pid, signal.SIGINT)
    else:
        run.kill()
    assert run.wait(120) != 0
    wait_until(lambda: is_free(project / "held"))
    log = project / "results/logs/sweep_dataset/flows/roads/method-Endless.log"
    assert log.read_text().endswith("Interrupted.\n") == ctrl_c


def test_a_failed_download_keeps_nothing_and_the_next_run_needs_no_cleanup(project):
    data = ROADS.encode()
    replies = {
        "cut-off": Reply(data[:15], promised=len(data)),
        "web-page": Reply(b"<!DOCTYPE html><html>Sign in</html>"),
        "with-a-limit": Reply(status=429, headers={"Retry-After": 3600}),
    }
    with running_server() as server:
        entry = {"task": "flows", "sha256": hashlib.sha256(data).hexdigest()}
        urls = {name: server.serve(name, bad) for name, bad in replies.items()}
        datasets = {name: entry | {"url": url, "optional": True} for name, url in urls.items()}
        project.configure(datasets=datasets, skip=SHIPPED_SOURCES)

        screen = project.run("--", "datasets")
        assert f"{urls['cut-off']} stalled or broke off" in screen
        assert f"{urls['with-a-limit']} is busy or rate-limited" in screen
        assert f"{urls['web-page']} gave a web page" in screen
        assert not [path for path in (project / "data").rglob("*") if path.is_file()]

        for name in replies:
            server.serve(name, Reply(data))
        made = outputs(project.run("--", "datasets"))
        assert made == {f"data/prepared/{name}.npz" for name in replies}


def test_a_config_mistake_is_one_message(project):
    project.write(more_yaml="flows: {trails: 3}")
    screen = project.run("--configfile", "more.yaml", fails=True)
    assert screen.splitlines()[-1] == "Config: flows.trails: unknown key. Did you mean 'trials'?"
    assert "Traceback" not in screen


def test_settings_too_long_for_a_command_line_reach_the_job_and_its_files_are_closed(project):
    project.write(mine_py=NOTING_METHOD)
    mine = {"imputer": "mine.py:impute", "parameters": {"text": "x" * 300_000}}
    project.configure(
        datasets={"roads": {"task": "flows", "path": "roads.csv"}},
        only=["roads"],
        flows=flows(Mine=mine),
    )
    project.run("--", SWEEP)
    errors = pd.read_csv(project / SWEEP).set_index("method")["relative_error"]
    assert errors["Mine"] == errors["ZeroFill"]
    assert set((project / "notes").read_text().split()) == {"called", "ended"}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"experiments": {"fig6b": {"graph": None}}}, "experiments.fig6b: needs a `graph`"),
        ({"experiments": {"fig6b": {"trails": 1}}}, "Did you mean 'trials'"),
        ({"studies": {"fair-rates": {"function": "exchange_rate"}}}, "mean 'exchange_rates'"),
        ({"dataset_figures": {"flows": {"draw": "curve"}}}, "Did you mean 'curves'"),
        ({"figures": {"a/b": {"section": "flows", "title": "", "caption": ""}}}, "a plain name"),
        ({"datasets": {"r": {"task": "flows", "path": "~r.csv"}}, "only": "r"}, "no file .*~r.csv"),
    ],
)
def test_a_mistake_is_found_before_any_job_starts(mistake, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRAPHFILL_MIRROR", str(tmp_path))
    with pytest.raises(InputError, match=message):
        Plan.survey(load_config(mistake))


def test_a_method_on_the_global_generators_repeats_itself_under_one_seed(project):
    project.write(
        noisy_py="import random, numpy as np\n"
        "def impute(graph, flow): return np.random.normal(size=flow.size) + random.random()\n"
    )
    project.configure(
        datasets={"roads": {"task": "flows", "path": "roads.csv"}},
        only=["roads"],
        flows=flows(Noisy={"imputer": "noisy.py:impute"}),
    )
    part, found = "results/flows/parts/roads/method-Noisy.csv", []
    for _ in range(2):
        project.run("--force", "--", part)
        found.append((project / part).read_bytes())
    assert found[0] == found[1]
