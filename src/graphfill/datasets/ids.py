"""Ids keep their spelling, yet the number 101 and the text "101" name the same thing."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute as pc

from graphfill.arrays import Ints

ABSENT = -1
_LOW_BYTES = np.array([256**count - 1 for count in range(9)], dtype=np.uint64)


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
        found[absent] = _index_in(_loosely(queries[absent]), _loosely(keys))
    return found


def _as_seen(ids: pd.Index) -> pd.Index:
    """One spelling for ids that look the same: macOS splits accents, web pages harden spaces."""
    return ids.str.normalize("NFC").str.replace("\u00a0", " ")


def _loosely(ids: pd.Index) -> pd.Index:
    # Whole numbers that went through a float column were saved as 101.0.
    ids = ids.str.strip().str.replace(r"^(\d+)\.0+$", r"\1", regex=True)
    return ids if _is_ascii(ids) else _as_seen(ids)


def _is_ascii(ids: pd.Index) -> bool:
    return pc.all(pc.string_is_ascii(pa.array(ids.array)), min_count=0).as_py()


def _index_in(queries: pd.Index, keys: pd.Index) -> Ints:
    found = pc.index_in(pa.array(queries.array), value_set=pa.array(keys.array))
    return np.array(found.fill_null(ABSENT), dtype=np.int64)


def number_nodes(source: pd.Series, target: pd.Series) -> tuple[Ints, Ints, pd.Index]:
    """Number the nodes by first appearance, row by row. Returns tails, heads and the ids."""
    n_edges = len(source)
    if source.dtype != target.dtype:
        source, target = source.astype(object), target.astype(object)
    ends = pd.concat([source, target], ignore_index=True)
    codes = _codes(ends)

    in_reading_order = np.column_stack([codes[:n_edges], codes[n_edges:]]).ravel()
    first = np.full(codes.max(initial=0) + 1, codes.size, dtype=np.int32)
    np.minimum.at(first, in_reading_order, np.arange(codes.size, dtype=np.int32))
    first = np.sort(first[first < codes.size])
    number = np.empty(codes.max(initial=0) + 1, dtype=np.int64)
    number[in_reading_order[first]] = np.arange(first.size)
    ids = pd.Index(ends.array.take(first // 2 + first % 2 * n_edges), tupleize_cols=False)
    if isinstance(ids, pd.CategoricalIndex):
        ids = ids.astype(ids.categories.dtype)
    tail, head = number[codes[:n_edges]], number[codes[n_edges:]]
    if isinstance(ids.dtype, pd.StringDtype) and not _is_ascii(ids):
        seen = _as_seen(ids)
        merged = pd.factorize(seen)[0]
        return merged[tail], merged[head], ids[~seen.duplicated()]
    return tail, head, ids


def _codes(ids: pd.Series) -> Ints:
    """Small numbers that are equal where the ids are. Hashing text is the slowest way there."""
    if not isinstance(ids.dtype, pd.StringDtype) or ids.empty:
        return pd.factorize(spelled(ids) if ids.dtype == object else ids)[0]
    text = pa.chunked_array(pa.array(ids.array)).cast(pa.large_string())
    if (numbers := _as_small_numbers(text)) is not None:
        return numbers
    if pc.max(pc.binary_length(text)).as_py() <= 8:
        words = pa.chunked_array([_as_words(chunk) for chunk in text.chunks])
        return np.asarray(words.combine_chunks().dictionary_encode().indices)
    return pd.factorize(ids)[0]


def _as_small_numbers(text: pa.ChunkedArray) -> Ints | None:
    if not all(value.isdecimal() for value in text[:100].to_pylist()):
        return None
    try:
        numbers = np.asarray(pc.cast(text, pa.int32()))
    except pa.ArrowInvalid:
        return None
    # 007, 0x7 and -0 are ids of their own.
    respelled = pc.any(pc.and_(pc.starts_with(text, "0"), pc.greater(pc.binary_length(text), 1)))
    if respelled.as_py() or pc.any(pc.starts_with(text, "-")).as_py():
        return None
    return numbers if numbers.max() <= 4 * numbers.size + 10**6 else None


def _as_words(text: pa.LargeStringArray) -> NDArray[np.uint64]:
    """The bytes of each id, of which there are at most 8, as one integer."""
    _, offsets, characters = text.buffers()
    starts = np.frombuffer(offsets, np.int64, len(text) + 1, 8 * text.offset)
    padded = bytes(characters) + bytes(8)
    word_at = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    return word_at[starts[:-1]] & _LOW_BYTES[np.diff(starts)]
