"""The command as a process: closed streams, and Ctrl-C."""

import signal
import subprocess
import sys

import pytest
from user_files import LOOP, graphfill, write

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="It needs a POSIX shell.")

INTERRUPTED_WHILE_WRITING = """
import pathlib, signal
from graphfill.cli import main

pathlib.Path.replace = lambda *_: signal.raise_signal(signal.SIGINT)
main()
"""


@pytest.fixture
def job(tmp_path):
    return ["impute", write(tmp_path / "edges.csv", LOOP), "--method", "zerofill"]


def redirected(redirection, arguments):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", sys.executable, "-m", "graphfill"]
    return subprocess.run([*command, *arguments], capture_output=True, text=True)


def test_with_standard_error_closed_the_output_is_the_table_alone(job):
    run = redirected("2>&-", job)
    assert (run.returncode, run.stdout) == (0, graphfill(*job).out)
    run = redirected("2>&-", [*job, "--misspelt"])
    assert (run.returncode, run.stdout) == (2, "")


def test_with_standard_output_closed_a_file_is_asked_for(job):
    run = redirected(">&-", job)
    assert run.returncode == 1
    assert run.stderr == "Error: Standard output is closed. Name a file with -o.\n"


def test_ctrl_c_leaves_no_traceback_and_no_part_of_a_file(job, tmp_path):
    command = [sys.executable, "-c", INTERRUPTED_WHILE_WRITING, *job, "-o", tmp_path / "out.csv"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == -signal.SIGINT
    assert run.stderr.endswith("Interrupted.\n") and "Traceback" not in run.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["edges.csv"]
