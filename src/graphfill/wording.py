"""Phrases that the notes and summaries share."""

from collections.abc import Sequence

import numpy as np

from graphfill.arrays import Mask


def counted(count: int | np.integer, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], total: int | None = None) -> str:
    """`names` as a phrase, and how many more there are of the `total`."""
    more = (total or len(names)) - len(names)
    *most, last = [*names, f"{more:,} more"] if more else names
    return f"{', '.join(most)} and {last}" if most else last


def tally(given: Mask, unknown: Mask) -> str:
    return (
        f"{given.sum():,} given, {np.sum(~given & ~unknown):,} estimated, {unknown.sum():,} unknown"
    )
