"""A folder in which the real pipeline runs, offline, on networks of a few edges."""

import os
import re
import subprocess
import sys

import yaml

from graphfill.support.resources import shipped

ROADS = "source,target,flow\na,b,10\nb,c,7\nb,d,3\nc,a,7\nd,a,3\n"
RING = "source,target\n" + "".join(f"{node},{(node + 1) % 20}\n" for node in range(20))
COLOURS = "node,label\n" + "".join(f"{node},{'rb'[node % 2]}\n" for node in range(20))
SHIPPED_SOURCES = ["planted"] + [
    name
    for file in ("config.yaml", "workflow/experiments.yaml", "workflow/comparisons.yaml")
    for section, entries in yaml.safe_load(shipped(file).read_bytes()).items()
    if section in ("datasets", "experiments", "studies", "comparisons")
    for name in entries
]


class Project:
    def __init__(self, folder, checkout=None, **environment):
        self.folder = folder
        self.checkout = checkout or shipped("")
        self.environment = os.environ | {"GRAPHFILL_MIRROR": str(folder / "mirror")} | environment
        if checkout:
            self.environment["PYTHONPATH"] = str(checkout / "src")
        (folder / "mirror").mkdir(parents=True, exist_ok=True)

    def __truediv__(self, path):
        return self.folder / path

    def write(self, **files):
        """Write files such as `roads_csv=…`."""
        for name, text in files.items():
            (self / ".".join(name.rsplit("_", 1))).write_text(text, encoding="utf-8")

    def configure(self, **config):
        self.write(config_yaml=yaml.safe_dump(config))

    def command(self, *options):
        snakefile = str(self.checkout / "Snakefile")
        return [sys.executable, "-P", "-m", "snakemake", "-s", snakefile, "-c", "2", *options]

    def run(self, *options, fails=False, cwd=None):
        """Run Snakemake, and return all that a terminal would show."""
        run = subprocess.run(
            self.command(*options),
            cwd=cwd or self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert bool(run.returncode) == fails, run.stdout
        return run.stdout

    def pending(self, *options):
        """The files that a run would make."""
        return outputs(self.run("--dry-run", *options))

    def results(self):
        """The bytes of each table and figure that passes as current."""
        files = (path.relative_to(self / "results") for path in (self / "results").rglob("*.*"))
        unused = self / "results/unused.txt"
        listed = unused.read_text(encoding="utf-8").splitlines() if unused.exists() else []
        return {
            str(path): (self / "results" / path).read_bytes()
            for path in files
            if path.parts[0] not in ("logs", "earlier", unused.name)
            and f"results/{path}" not in listed
        }


def outputs(screen):
    """The files of the jobs that Snakemake announced."""
    return {path for line in re.findall("  output: (.*)", screen) for path in line.split(", ")}


def closing_message(screen):
    return screen.rstrip().rpartition("\n\n")[2]
