"""Decide, before any job starts, which datasets can be had."""

import sys
from collections.abc import Collection, Mapping
from pathlib import Path

from graphfill.bench.config.datasets import RAW, Dataset, Source
from graphfill.bench.downloads import Downloader, advice, is_in_place, mirror, mirrored
from graphfill.errors import InputError

SMALL_BYTES = 20_000_000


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


def survey(
    datasets: Mapping[str, Dataset], required: Collection[str], *, dry_run: bool = False
) -> dict[str, str]:
    """Map each dataset that must be skipped to the cause and the remedy.

    A small file is downloaded here and now, since a probe would cost its host a second request.
    A dry run hangs up as soon as the host offers the file.

    Raises:
        InputError: A dataset that is `required`, or not optional, can't be had.
    """
    mirror()  # A mistyped mirror is an error even when every file is in place.
    obstacles = _obstacles(pending_downloads(datasets), dry_run)

    skipped = {}
    for name, dataset in datasets.items():
        problems = []
        for source in dataset.files():
            path = dataset.locate(name, source)
            if source.path is not None and not path.is_file():
                problems.append(f"There is no file {path.absolute()}.")
            elif cause := obstacles.get(path):
                problems.append(cause)
        if problems:
            skipped[name] = " ".join(problems)
            if name in required or not dataset.optional:
                raise InputError(f"Dataset {name!r} is needed, but missing. {skipped[name]}")
    return skipped


def _obstacles(pending: Mapping[Path, Source], dry_run: bool) -> dict[Path, str]:
    if pending and mirror() is None:
        print(f"Asking for the files that {RAW} lacks, {len(pending)} in all.", file=sys.stderr)
    downloader, obstacles = Downloader(up_to=0 if dry_run else SMALL_BYTES), {}
    ask = downloader.rehearse if dry_run else downloader.fetch
    for path, source in pending.items():
        if (copy := mirrored(path)) is None:
            try:
                ask(source, path)
            except InputError as error:
                obstacles[path] = str(error)
        elif not copy.is_file():
            obstacles[path] = f"The mirror has no {copy}. {advice(source, path)}"
    return obstacles
