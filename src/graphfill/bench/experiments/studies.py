"""Run an experiment that is no sweep."""

from pathlib import Path
from pkgutil import resolve_name

from graphfill.bench.config.sweeps import Study
from graphfill.bench.experiments.prepared import load_prepared
from graphfill.bench.experiments.tables import write_table


def run_study(
    study: Study, names: list[str], seed: int, prepared: list[Path], output: Path
) -> None:
    datasets = dict(zip(names, map(load_prepared, prepared), strict=True))
    write_table(resolve_name(study.function)(datasets, seed, **study.parameters), output)
