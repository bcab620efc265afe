"""The training, validation and test nodes that a benchmark's own files fix."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.ids import spelled
from graphfill.io.tables.names import plain
from graphfill.io.tables.table import Table
from graphfill.support.arrays import Ints, Mask

_ROLES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation", "dev"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}
_NO_ROLE = ("", "none", "unused")
_MASK = re.compile(rf"({'|'.join(_ROLES)})masks?(\d*)")
_SPLIT = re.compile(r"split\d*")

MASK_ARRAYS = tuple(f"{role}_mask{plural}" for role in _ROLES for plural in ("", "s"))


@dataclass(frozen=True, eq=False)
class FixedSplit:
    """A mask of the nodes in each role, or None where the file names none."""

    train: Mask | None = None
    validation: Mask | None = None
    test: Mask | None = None


def splits_in_arrays(arrays: Mapping[str, Any], n_nodes: int, name: str) -> tuple[FixedSplit, ...]:
    """PyG's `train_mask` has a column for each split, and `train_masks` a row."""
    found = {}
    for key in filter(arrays.__contains__, MASK_ARRAYS):
        masks = np.atleast_2d(arrays[key] if key.endswith("s") else arrays[key].T)
        if masks.shape[1:] != (n_nodes,):
            raise InputError(f"{name} has {n_nodes} nodes, but {key} of shape {arrays[key].shape}.")
        found[_ROLES[key.partition("_")[0]]] = masks.astype(bool)
    if len({len(masks) for masks in found.values()} - {1}) > 1:
        raise InputError(f"{name}: its masks differ in their number of splits.")
    return tuple(
        FixedSplit(**dict(zip(found, masks, strict=True)))
        for masks in zip(*np.broadcast_arrays(*found.values()), strict=True)
    )


def _split_columns(table: Table) -> list[str]:
    """Masks such as `train_mask` or `test_mask_3`, and columns such as `split` that name roles."""
    return [
        column
        for column in table.columns
        if _MASK.fullmatch(plain(column))
        or (_SPLIT.fullmatch(plain(column)) and _words(table, column).isin(_ROLES).any())
    ]


def splits_in_table(table: Table, node: Ints, n_nodes: int) -> tuple[FixedSplit, ...]:
    """Row r is about `node[r]`. A mask without a number serves all splits that have one."""
    found: dict[int, dict[str, Mask]] = {}
    for column in _split_columns(table):
        if match := _MASK.fullmatch(plain(column)):
            number, masks = match[2], {_ROLES[match[1]]: np.asarray(table.flags(column))}
        else:
            number, masks = plain(column).removeprefix("split"), _roles(table, column)
        by_node = {role: np.bincount(node, rows, n_nodes) > 0 for role, rows in masks.items()}
        found.setdefault(int(number or -1), {}).update(by_node)
    shared = found.pop(-1, {}) if len(found) > 1 else {}
    return tuple(FixedSplit(**shared | found[number]) for number in sorted(found))


def _words(table: Table, column: str) -> pd.Index:
    return spelled(table.frame[column]).str.strip().str.lower()


def _roles(table: Table, column: str) -> dict[str, Mask]:
    words = _words(table, column)
    if (unclear := ~words.isin([*_ROLES, *_NO_ROLE])).any():
        raise table.error(
            unclear.argmax(), f"{words[unclear][0]!r} ({column}) is not train, val, test or empty."
        )
    roles = words.map(_ROLES)
    return {role: np.asarray(roles == role) for role in roles.dropna().unique()}
