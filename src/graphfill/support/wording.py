"""Phrases that the notes, summaries and error messages share."""

from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches

import numpy as np

from graphfill.support.arrays import Mask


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


def closest(word: object, choices: Iterable[str]) -> str | None:
    """The choice that `word` may be a misspelling of, in any letter case."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(str(word).casefold(), by_folded, n=1)
    return by_folded[close[0]] if close else None


def suggestion(word: object, choices: Collection[str]) -> str:
    """A sentence that offers the choice nearest to `word`, or else all of them."""
    if close := closest(word, choices):
        return f"Did you mean {close!r}?"
    return f"Choose from {', '.join(dict.fromkeys(choices))}."
