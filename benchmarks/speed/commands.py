"""Jobs through the command line and the pipeline. Each call starts a new Python."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pandas as pd

from benchmarks.speed import files, inputs
from benchmarks.speed.flows import table_gap
from graphfill.bench.config.loading import load_config
from graphfill.support.resources import shipped

EXAMPLES = {
    "impute": "impute roads.csv --readings counts.csv",
    "impute_flowssl": "impute roads.csv --readings counts.csv --method flowssl",
    "sensors": "sensors roads.csv --readings counts.csv --budget 5",
    "classify": "classify trades.csv roles.csv",
    "fair-rates": "fair-rates quotes.csv",
}
COMPILING = {
    "flowssl": "impute edges.csv --method flowssl",
    "rrqr": "sensors edges.csv --budget 100 --method rrqr",
    "rb": "sensors edges.csv --budget 100 --method rb",
    "auto_flows": "impute edges.csv",
    "dcer": "classify links.csv labels.csv --method dcer",
    "auto_classes": "classify links.csv labels.csv",
    "auto_attributes": "classify links.csv labels.csv --nodes nodes.csv",
    "auto_sensors": "sensors edges.csv --budget 20",
    "next_labels": "next-labels links.csv labels.csv --budget 20",
}
CONFIGS = {
    "tiny": {
        "scale": "smoke",
        "only": ["minnesota", "planted"],
        "flows": {"methods": ["FlowSSL"]},
        "nodes": {"methods": ["DCEr"]},
    },
    "standard": {"scale": "standard"},
}
_LSQR_SCRIPT = """
import sys, pandas
from benchmarks.speed.flows import impute_by_lsqr
impute_by_lsqr(pandas.read_csv(sys.argv[1])).to_csv(sys.argv[2], index=False)
"""


class Command(NamedTuple):
    line: str
    folder: Path


def example(name: str, n_edges: int, folder: Path) -> Command:
    return Command(EXAMPLES[name], shipped("data/examples"))


def compiling(name: str, n_edges: int, folder: Path) -> Command:
    inputs.flow_file("road", 2500, folder)
    labeled = inputs.opposites("planted", 20_000, folder)
    files.node_table("8_attributes", 20_000, folder)
    labeled.edges.to_csv(folder / "links.csv", index=False)
    labeled.labels.rename_axis("node").rename("label").to_csv(folder / "labels.csv")
    return Command(COMPILING[name], folder)


def run(command: Command, **environment: str) -> bytes:
    return _python(["-m", "graphfill", *command.line.split()], command.folder, **environment)


def run_uncompiled(command: Command) -> bytes:
    with TemporaryDirectory() as empty:
        return run(command, NUMBA_CACHE_DIR=empty)


def differs(_: object, ours: object, theirs: object) -> float:
    return float(ours != theirs)


def impute_file(edges: Path) -> Path:
    run(Command(f"impute {edges.name} --method flowssl -o ours.csv", edges.parent))
    return edges.with_name("ours.csv")


def impute_file_by_script(edges: Path) -> Path:
    output, search_path = edges.with_name("theirs.csv"), os.pathsep.join(sys.path)
    _python(["-c", _LSQR_SCRIPT, edges.name, output.name], edges.parent, PYTHONPATH=search_path)
    return output


def file_gap(_: object, ours: Path, theirs: Path) -> float:
    return table_gap(_, pd.read_csv(ours), pd.read_csv(theirs))


def project(name: str, n_edges: int, folder: Path) -> Path:
    """A folder with a config less its timed jobs, which run alone, and with its datasets."""
    experiments = load_config({}, []).experiments
    timed = [name for name, experiment in experiments.items() if experiment.score == "seconds"]
    (folder / "config.yaml").write_text(json.dumps(CONFIGS[name] | {"skip": timed}))
    _snakemake(folder, 2, "datasets")
    return folder


def run_pipeline(cores: int, folder: Path) -> list[bytes]:
    """Run on just this many cores, so that no library's threads use another."""
    shutil.rmtree(folder / "results", ignore_errors=True)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    _snakemake(folder, cores)
    return [path.read_bytes() for path in sorted(folder.glob("results/*/*.csv"))]


def finished_project(name: str, n_edges: int, folder: Path) -> Path:
    run_pipeline(2, project(name, n_edges, folder))
    return folder


def redraw(folder: Path) -> None:
    rules = "draw_figure", "write_report"
    _snakemake(folder, 2, "--forcerun", *rules, "--allowed-rules", "all", *rules)


def _snakemake(folder: Path, cores: int, *options: str) -> None:
    _python(["-m", "graphfill", "run", "--cores", str(cores), *options], folder)


def _python(arguments: list[str], folder: Path, **environment: str) -> bytes:
    finished = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=os.environ | environment, capture_output=True
    )
    if finished.returncode:
        raise RuntimeError(finished.stderr.decode()[-500:])
    return finished.stdout
