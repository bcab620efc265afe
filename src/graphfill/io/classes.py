"""The classes' numbers, and their shares among all nodes."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.ids import ABSENT, positions, spell, spelled
from graphfill.io.options import how_to_set
from graphfill.problems import UNKNOWN
from graphfill.support.arrays import Floats, Ints
from graphfill.support.wording import listed

# Shares may have been rounded to whole percent.
_ROUNDING = 0.005


def numbered_classes(labels: pd.Series) -> tuple[Ints, pd.Index]:
    """Each node's class as a number, and the classes: numbers by their value, and then text."""
    known = np.flatnonzero(labels.notna())
    try:
        codes, classes = pd.factorize(labels.iloc[known])
    except TypeError as error:
        raise InputError(f"A node's class must be a single value ({error}).") from None
    words = spelled(classes)
    order = words.argsort()
    values = pd.to_numeric(words[order], errors="coerce").to_numpy(float)
    order = order[np.argsort(values, kind="stable")]
    numbers = np.full(len(labels), UNKNOWN)
    numbers[known] = np.argsort(order)[codes]
    return numbers, classes[order]


def read_shares(shares: Any, classes: pd.Index) -> Floats:
    """A share for each class, from a dict or a Series. One class may be left to take the rest."""
    option = how_to_set("class_shares").capitalize()
    if not isinstance(shares, Mapping | pd.Series):
        raise InputError(f"{option} maps classes to shares, as {{'fraud': 0.03}} does.")
    pairs = list(shares.items())
    known, found = np.full(len(classes), np.nan), positions(classes, [name for name, _ in pairs])
    for number, (name, share) in zip(found, pairs, strict=True):
        if number == ABSENT:
            raise InputError(
                f"{option} names {spell(name)!r}, but no node has that label. The classes are "
                f"{_some(classes)}."
            )
        if not np.isnan(known[number]):
            raise InputError(f"{option} names {spell(name)!r} twice.")
        if not isinstance(share, Real) or not 0 < float(share) <= 1:
            raise InputError(
                f"{option} gives {spell(name)!r} the share {share!r}, but a share is a number "
                "above 0 and at most 1."
            )
        known[number] = share
    lacking, total = np.isnan(known), np.nansum(known)
    if lacking.sum() > 1:
        raise InputError(
            f"{option} lacks {_some(classes[lacking])}. Only one class may be left out, to take "
            "the rest."
        )
    if lacking.any() and total > 1 - 1e-9:
        raise InputError(f"{option} leaves no share for {_some(classes[lacking])}.")
    if not lacking.any() and abs(total - 1) > _ROUNDING * len(classes) + 1e-9:
        raise InputError(f"{option} must add up to 1, not to {total:.3g}.")
    return np.where(lacking, 1 - total, known) if lacking.any() else known / total


def _some(classes: pd.Index) -> str:
    return listed([repr(name) for name in spelled(classes[:10])], len(classes))
