"""The steps and files of the rules that download and prepare datasets."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from graphfill.bench.config.datasets import RAW, Source
from graphfill.bench.downloads import fetch
from graphfill.bench.experiments.prepare import prepare_dataset
from graphfill.bench.jobs.fingerprint import FLOWS, READING
from graphfill.bench.jobs.plan import Plan
from graphfill.bench.jobs.steps import step

_NO_BEARING_ON_THE_ARRAYS = {"title", "credit", "terms", "optional", "opt_in", "sweep"}
_MATCHES_NOTHING = "(?!)"


def raw_file_pattern(paths: Iterable[Path]) -> str:
    """A wildcard constraint that matches exactly `paths`, from below data/raw."""
    return "|".join(re.escape(str(path.relative_to(RAW))) for path in paths) or _MATCHES_NOTHING


def download_step(downloads: Mapping[Path, Source], file: str) -> str:
    source = downloads[RAW / file].model_dump(include=set(Source.model_fields))
    return step(fetch, code=None, source=source)


def input_files(plan: Plan, stem: str) -> list[str]:
    name = plan.names[stem]
    dataset = plan.config.datasets[name]
    return [str(dataset.locate(name, source)) for source in dataset.files()]


def prepare_step(plan: Plan, stem: str) -> str:
    name = plan.names[stem]
    dataset = plan.config.datasets[name]
    return step(
        prepare_dataset,
        code=READING if dataset.task == "nodes" else READING + FLOWS,
        reads=[dataset.locate(name, source) for source in dataset.files() if source.path],
        name=name,
        dataset=dataset.model_dump(exclude=_NO_BEARING_ON_THE_ARRAYS, exclude_defaults=True),
        seed=plan.config.seed if dataset.flows == "synthetic" else 0,
    )
