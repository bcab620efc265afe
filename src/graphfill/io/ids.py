"""Ids keep their spelling, yet the number 101 and the text "101" name the same thing."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute as pc

from graphfill.support.arrays import Ints

ABSENT = -1


def spell(value: Any) -> str:
    """A cell as text: 101.0 is "101", and a missing value is empty."""
    if isinstance(value, str):
        return value
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if (
        isinstance(value, float | np.floating)
        and float(value).is_integer()
        and -1e16 < value < 1e16
    ):
        return str(int(value))
    return str(value)


def spelled(values: Iterable[Any]) -> pd.Index:
    """`spell` for many values."""
    if isinstance(values, pd.Series | pd.Index) and (
        isinstance(values.dtype, pd.StringDtype) or values.dtype.kind in "iu"
    ):
        return pd.Index(values.astype("str").fillna(""))
    return pd.Index([spell(value) for value in values], dtype="str")


def positions(known: pd.Index, wanted: Iterable[Any]) -> Ints:
    """Where each wanted id first stands among the known ones, or `ABSENT`."""
    if known.dtype.kind == "i" and known.dtype == getattr(wanted, "dtype", None):
        return _index_in(pd.Index(wanted), known)
    keys, queries = spelled(known), spelled(wanted)
    found = _index_in(queries, keys)
    if (absent := found == ABSENT).any():
        found[absent] = _index_in(_loosely(queries[absent]), _loosely(keys))
    return found


def as_seen(ids: pd.Index) -> pd.Index:
    """One spelling for ids that look the same: macOS splits accents, web pages harden spaces."""
    return ids.str.normalize("NFC").str.replace("\u00a0", " ")


def most_alike(known: pd.Index, absent: Any) -> str:
    """A known id for a message: one that differs only in case or leading zeros, if there is one."""
    ids = spelled(known)
    return ids[np.argmax(ids.str.lower().str.lstrip("0") == spell(absent).lower().lstrip("0"))]


def _loosely(ids: pd.Index) -> pd.Index:
    # Whole numbers that went through a float column were saved as 101.0.
    ids = ids.str.strip().str.replace(r"^(\d+)\.0+$", r"\1", regex=True)
    return ids if is_ascii(ids) else as_seen(ids)


def is_ascii(ids: pd.Index) -> bool:
    return pc.all(pc.string_is_ascii(pa.array(ids.array)), min_count=0).as_py()


def _index_in(queries: pd.Index, keys: pd.Index) -> Ints:
    """Only the keys that are asked for get hashed, since labels and readings are often few."""
    wanted, known = pa.array(queries.array), pa.array(keys.array)
    asked_for = pc.is_in(known, value_set=wanted)
    found = pc.index_in(wanted, value_set=known.filter(asked_for))
    return np.append(np.flatnonzero(asked_for), ABSENT)[np.asarray(found.fill_null(-1))]
