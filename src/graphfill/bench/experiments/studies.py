"""Run an experiment that is no sweep."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from graphfill.bench.config.sweeps import Study
from graphfill.bench.experiments import flow_studies, node_studies
from graphfill.bench.experiments.calling import find_method
from graphfill.bench.experiments.prepared import load_prepared
from graphfill.bench.experiments.tables import write_table

# Each takes the prepared datasets by name, the seed, and the study's parameters.
STUDIES: dict[str, Callable[..., pd.DataFrame]] = {
    "two_problems": flow_studies.two_problems,
    "reconstruction": flow_studies.reconstruction,
    "sensor_choices": flow_studies.sensor_choices,
    "spectral_bases": flow_studies.spectral_bases,
    "spectral_energy": flow_studies.spectral_energy,
    "exact_recovery": flow_studies.exact_recovery,
    "perturbed_recovery": flow_studies.perturbed_recovery,
    "exchange_rates": flow_studies.exchange_rates,
    "compatibilities": node_studies.compatibilities,
    "path_enumeration": node_studies.path_enumeration,
}


def run_study(
    study: Study, names: list[str], seed: int, prepared: list[Path], output: Path
) -> None:
    datasets = dict(zip(names, map(load_prepared, prepared), strict=True))
    write_table(find_method(study.function, STUDIES, study.parameters)(datasets, seed), output)
