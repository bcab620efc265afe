"""Kill the pipeline, stall a download or fill the disk, and check that the run resumes.

python scripts/check_faults.py kill
python scripts/check_faults.py stall
python scripts/check_faults.py full-disk FOLDER    (an empty folder on a disk of a few MB)
"""

import argparse
import hashlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from loopback import Reply, running_server
from projects import COLOURS, RING, Project, closing_message

from graphfill.support.resources import shipped

# Each kill comes as soon as a file of this pattern appears.
MOMENTS = (
    ".snakemake/locks/*",
    "results/logs/prepare_dataset/*.log",
    "results/*/parts/*/*.csv",
    "results/figures/.partial-*",
    "results/scorecard.csv",
)
FREE_KILOBYTES = (0, 60, 150, 300)


def new_project(folder: Path) -> Project:
    project = Project(folder)
    project.write(ring_csv=RING, colours_csv=COLOURS)
    configure(project, path=str(shipped("data/examples/roads.csv")))
    return project


def configure(project: Project, **roads: str) -> None:
    project.configure(
        datasets={
            "roads": {"task": "flows", "flows": "synthetic"} | roads,
            "ring": {"task": "nodes", "path": "ring.csv", "labels": "colours.csv"},
        },
        only=["roads", "ring"],
        flows={"methods": ["FlowSSL", "RRQR"], "fractions": [0.2, 0.6]},
        nodes={"methods": ["MCE", "DCE"], "fractions": [0.2, 0.6]},
    )


def tables(project: Project) -> dict[str, bytes]:
    found = project.results().items()
    return {
        path: table for path, table in found if path.endswith(".csv") and ".partial-" not in path
    }


def check_resumes(project: Project, expected: dict[str, bytes]) -> None:
    project.run()
    assert tables(project) == expected
    assert (project / "results/report.html").read_text(encoding="utf-8").endswith("</html>")
    assert not [*(project / "results").rglob(".partial-*"), *(project / "data").rglob(".partial-*")]
    assert not project.pending()
    print("Resumed on 2 cores to the bytes of an undisturbed run on 1.")


def kill(project: Project, expected: dict[str, bytes]) -> None:
    for number, moment in enumerate(MOMENTS):
        run = subprocess.Popen(
            project.command(),
            cwd=project.folder,
            env=project.environment,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        while not any(project.folder.glob(moment)):
            assert run.poll() is None, f"The run ended before {moment} appeared."
            time.sleep(0.002)
        with_jobs = number % 2
        (os.killpg if with_jobs else os.kill)(run.pid, signal.SIGKILL)
        run.wait()
        print(f"Killed Snakemake{' and its jobs' * with_jobs} at {moment}.")
        assert tables(project).items() <= expected.items()
        project.run("--unlock")
    check_resumes(project, expected)


def stall(project: Project, expected: dict[str, bytes]) -> None:
    data = shipped("data/examples/roads.csv").read_bytes()
    stalled = Reply(data[:150], promised=len(data), stalls=True)
    busy = Reply(status=429, headers={"Retry-After": 2})
    project.environment |= {"GRAPHFILL_MIRROR": "", "no_proxy": "127.0.0.1"}
    with running_server() as server:
        # A transfer is tried twice.
        url = server.serve("roads.csv", stalled, stalled, busy, Reply(data))
        configure(project, url=url, sha256=hashlib.sha256(data).hexdigest())
        message = closing_message(project.run(fails=True))
        print(message)
        assert f"{url} stalled" in message
        check_resumes(project, expected)


def fill_disk(project: Project, expected: dict[str, bytes]) -> None:
    ballast = project / "ballast"
    for free in FREE_KILOBYTES:
        ballast.unlink(missing_ok=True)
        with suppress(OSError):
            ballast.write_bytes(bytes(max(0, shutil.disk_usage(project.folder).free - free * 1024)))
        message = closing_message(project.run(fails=True))
        print(f"With {free} kB free:\n{message}")
        assert "No space" in message and "Traceback" not in message
        assert tables(project).items() <= expected.items()
    ballast.unlink()
    check_resumes(project, expected)


FAULTS = {"kill": kill, "stall": stall, "full-disk": fill_disk}


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("fault", choices=FAULTS)
    parser.add_argument("folder", type=Path, nargs="?")
    arguments = parser.parse_args()
    if arguments.fault == "full-disk" and (
        arguments.folder is None or shutil.disk_usage(arguments.folder).total > 2**26
    ):
        parser.error("Name a folder on a disk of at most 64 MB, which this will fill.")
    with (
        tempfile.TemporaryDirectory() as calm,
        tempfile.TemporaryDirectory(dir=arguments.folder) as troubled,
    ):
        reference = new_project(Path(calm))
        reference.run("--cores", "1")
        FAULTS[arguments.fault](new_project(Path(troubled).resolve()), tables(reference))


if __name__ == "__main__":
    main()
