"""Ids keep their spelling, yet the number 101 and the text "101" name the same thing."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute as pc

from graphfill.arrays import Ints

ABSENT = -1


def spell(value: Any) -> str:
    """A cell as text: 101.0 is "101", and a missing value is empty."""
    if isinstance(value, str):
        return value
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, float | np.floating) and float(value).is_integer() and abs(value) < 1e16:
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
    keys, queries = spelled(known), spelled(wanted)
    found = _index_in(queries, keys)
    if (absent := found == ABSENT).any():
        # Whole numbers that went through a float column were saved as 101.0.
        whole = r"^(\d+)\.0+$", r"\1"
        found[absent] = _index_in(
            queries[absent].str.replace(*whole, regex=True), keys.str.replace(*whole, regex=True)
        )
    return found


def _index_in(queries: pd.Index, keys: pd.Index) -> Ints:
    found = pc.index_in(pa.array(queries.array), value_set=pa.array(keys.array))
    return np.array(found.fill_null(ABSENT), dtype=np.int64)


def number_nodes(source: pd.Series, target: pd.Series) -> tuple[Ints, Ints, pd.Index]:
    """Number the nodes by first appearance, row by row. Returns tails, heads and the ids."""
    n_edges = len(source)
    if source.dtype != target.dtype:
        source, target = source.astype(object), target.astype(object)
    ends = pd.concat([source, target], ignore_index=True)
    codes = _small_whole_numbers(ends)
    if codes is None:
        codes = pd.factorize(spelled(ends) if ends.dtype == object else ends)[0]

    in_reading_order = np.column_stack([codes[:n_edges], codes[n_edges:]]).ravel()
    first = np.full(codes.max(initial=0) + 1, codes.size, dtype=np.int32)
    np.minimum.at(first, in_reading_order, np.arange(codes.size, dtype=np.int32))
    first = np.sort(first[first < codes.size])
    number = np.empty(codes.max(initial=0) + 1, dtype=np.int64)
    number[in_reading_order[first]] = np.arange(first.size)
    ids = pd.Index(ends.array.take(first // 2 + first % 2 * n_edges), tupleize_cols=False)
    if isinstance(ids, pd.CategoricalIndex):
        ids = ids.astype(ids.categories.dtype)
    return number[codes[:n_edges]], number[codes[n_edges:]], ids


def _small_whole_numbers(ids: pd.Series) -> Ints | None:
    """The ids as array positions, if that keeps them apart: many times faster than hashing text."""
    if not isinstance(ids.dtype, pd.StringDtype):
        return None
    text = pa.array(ids.array)
    try:
        numbers = np.asarray(pc.cast(text, pa.uint32())).view(np.int32)
    except pa.ArrowInvalid:
        return None
    if not numbers.size or numbers.min() < 0 or numbers.max() > 4 * numbers.size + 10**6:
        return None
    # Any other spelling of a number, such as 007, is longer than its digits; 0x1F starts with 0.
    padded = pc.and_(pc.starts_with(text, "0"), pc.greater(pc.binary_length(text), 1))
    return None if pc.any(padded).as_py() else numbers
