"""Run the pipeline in a folder of one's own, without a checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

from graphfill.errors import InputError
from graphfill.support.files import replacing
from graphfill.support.resources import shipped

STARTER_CONFIG = """\
# These settings add to the shipped ones. Run with: graphfill run --cores 2
scale: standard  # smoke | standard | paper
seed: 0
strict: false  # true: no dataset is optional

# Add your own networks. A relative path starts in this folder.
# datasets:
#   my-roads: {task: flows, path: roads.csv}
#   my-grid: {task: flows, path: grid.mtx, flows: synthetic}
#   my-forum: {task: nodes, path: edges.csv, labels: roles.csv}

# Left out, every dataset runs.
# only: [my-roads]
"""


def init_project(directory: Path) -> Path:
    """Write a starter config.yaml and the example files, and return the config's path."""
    config = directory / "config.yaml"
    if config.exists():
        raise InputError(f"{config} already exists. Edit it, or choose another folder.")
    examples = shipped("data/examples")
    for example in examples.rglob("*"):
        copy = directory / "data" / "examples" / example.relative_to(examples)
        if example.is_file() and not copy.exists():
            with replacing(copy) as partial:
                # Contents only: a read-only install must not give read-only copies.
                shutil.copyfile(example, partial)
    with replacing(config) as partial:
        partial.write_text(STARTER_CONFIG, encoding="utf-8")
    return config


def run_pipeline(arguments: list[str]) -> int:
    """Run Snakemake on the shipped Snakefile in the current folder, and return its exit code."""
    if sys.platform == "win32":
        raise InputError("The pipeline needs a POSIX shell. On Windows, run it under WSL.")
    snakemake = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(shipped("Snakefile"))]
    with subprocess.Popen([*snakemake, *arguments]) as process:
        try:
            return process.wait()
        except KeyboardInterrupt:
            # Ctrl-C reaches Snakemake too, which needs time to stop its jobs and release its lock.
            return process.wait()
