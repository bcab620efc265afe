"""Decide, before any job starts, which datasets can be had."""

from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from graphfill.bench.config.datasets import Dataset, Source
from graphfill.bench.downloads import advice, is_in_place, mirror, obstacle
from graphfill.errors import InputError

CONCURRENT_PROBES = 64


def pending_downloads(datasets: Mapping[str, Dataset]) -> dict[Path, Source]:
    """Map each file that has yet to be downloaded to its source."""
    downloads: dict[Path, Source] = {}
    for name, dataset in datasets.items():
        for source in dataset.files():
            if source.path is not None:
                continue
            target = dataset.locate(name, source)
            if downloads.setdefault(target, source).sha256 != source.sha256:
                raise InputError(
                    f"Dataset {name!r}: two different files would be saved as {target}. "
                    "Give one of them another `file` name."
                )
    return {path: source for path, source in downloads.items() if not is_in_place(source, path)}


def survey(datasets: Mapping[str, Dataset], required: Collection[str]) -> dict[str, str]:
    """Map each dataset that must be skipped to the cause and the remedy.

    Raises:
        InputError: A dataset that is `required`, or not optional, can't be had.
    """
    mirror()  # A mistyped mirror is an error even when every file is in place.
    pending = pending_downloads(datasets)
    with ThreadPoolExecutor(CONCURRENT_PROBES) as pool:
        obstacles = dict(zip(pending, pool.map(obstacle, pending.values(), pending), strict=True))

    skipped = {}
    for name, dataset in datasets.items():
        problems = []
        for source in dataset.files():
            path = dataset.locate(name, source)
            if source.path is not None and not path.is_file():
                problems.append(f"There is no file {path.absolute()}.")
            elif cause := obstacles.get(path):
                problems.append(f"{path.name} can't be fetched: {cause}. {advice(source, path)}")
        if problems:
            skipped[name] = " ".join(problems)
            if name in required or not dataset.optional:
                raise InputError(f"Dataset {name!r} is needed, but missing. {skipped[name]}")
    return skipped
