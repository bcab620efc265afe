"""Ids keep their spelling, yet the number 101 and the text "101" name the same thing."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute as pc

from graphfill.support.arrays import Floats, Ints, Mask

ABSENT = -1
_MANY = 200
# A soft hyphen, a space of no width, the marks of writing direction, and a byte order mark.
_UNSEEN = "[\u00ad\u200b\u200e\u200f\ufeff]"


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
    cells = list(values)
    if len(cells) < _MANY:
        return pd.Index([spell(cell) for cell in cells], dtype="str")
    kinds, texts = np.fromiter(map(type, cells), object), np.fromiter(cells, object)
    floats = np.equal(kinds, np.array(float))
    others = ~(floats | np.equal(kinds, np.array(str)))
    texts[others] = [spell(cell) for cell in texts[others]]
    texts[floats] = _spelled_floats(texts[floats].astype(float))
    return pd.Index(texts, dtype="str")


def _spelled_floats(values: Floats) -> np.ndarray:
    """Arrow writes the same digits as Python, but turns to exponents at other sizes."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    texts = np.array(pc.cast(pa.array(distinct), pa.string()), object)
    extreme = ~((np.abs(distinct) >= 1e-4) & (np.abs(distinct) < 1e9))
    texts[extreme] = [spell(value) for value in distinct[extreme].tolist()]
    return texts[codes]


def positions(known: pd.Index, wanted: Iterable[Any]) -> Ints:
    """Where each wanted id first stands among the known ones, or `ABSENT`."""
    if known.dtype.kind == "i" and known.dtype == getattr(wanted, "dtype", None):
        return _index_in(pd.Index(wanted), known)
    keys, queries = spelled(known), spelled(wanted)
    found = _index_in(queries, keys)
    if (absent := found == ABSENT).any():
        found[absent] = _index_in(as_seen(queries[absent]), as_seen(keys))
    return found


def as_seen(ids: pd.Index) -> pd.Index:
    """One spelling for ids that look the same, within a file as between files.

    macOS splits accents, web pages harden or hide spaces, and a float column saves 101 as 101.0.
    """
    if not _holds(pc.string_is_ascii, ids).all():
        ids = (
            ids.str.normalize("NFC").str.replace("\u00a0", " ").str.replace(_UNSEEN, "", regex=True)
        )
    ids = ids.str.strip()
    if _holds(pc.match_substring, ids, ".0").any():
        ids = ids.str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)
    return ids


def merged(ids: pd.Index) -> tuple[Ints, Ints] | None:
    """If some of these distinct ids look the same: each one's group, and each group's first."""
    if ids.dtype.kind != "O":
        return None
    text = spelled(ids)
    seen = as_seen(text)
    if seen.equals(text):
        return None
    if text.str.fullmatch(r"\d+\.\d*[1-9]\d*").any():
        # Beside 1.1, the ids 1 and 1.0 are no whole numbers that went through a float column.
        seen = seen.where(~text.str.fullmatch(r"\d+\.0+"), text)
    return pd.factorize(seen)[0], np.flatnonzero(~seen.duplicated())


def lookalikes(ids: pd.Index) -> tuple[str, str, int] | None:
    """Two ids that differ only in case, spacing or leading zeros, and how many have such a twin."""
    if ids.dtype.kind != "O":
        return None
    text = spelled(ids)
    keys = _roughly(text)
    if keys.equals(text):
        return None
    group = pd.factorize(keys)[0]
    if not (shared := np.flatnonzero(np.bincount(group) > 1)).size:
        return None
    one, other = text[group == shared[0]][:2]
    return one, other, shared.size


def most_alike(known: pd.Index, absent: Any) -> str:
    """A known id for a message: one that differs only in case or leading zeros, if there is one."""
    ids = spelled(known)
    return ids[np.argmax(_roughly(ids) == _roughly(spelled([absent]))[0])]


def is_rounded(ids: pd.Series | pd.Index) -> Mask:
    """The ids that have lost digits, as 1.12346E+11 has. R writes the exact 100000 as 1e+05."""
    if ids.dtype.kind == "f":
        values = ids.to_numpy(float, na_value=np.nan)
        return np.abs(values) > 2.0 ** (24 if ids.dtype.itemsize == 4 else 53)
    if ids.dtype.kind != "O":
        return np.zeros(len(ids), bool)
    text = spelled(ids)
    if (rounded := _holds(pc.match_substring, text, "+")).any():
        parts = text[rounded].str.extract(r"^\d(?:[.,](\d+))?([eE])\+(\d{2,3})$")
        decimals, exponent = parts[0].fillna("").str.len(), parts[2].astype(float)
        rounded[rounded] = (decimals < exponent) & ((parts[1] == "E") | (decimals > 3))
    return rounded


def _roughly(ids: pd.Index) -> pd.Index:
    rough = as_seen(ids)
    if not _holds(pc.string_is_ascii, rough).all():
        rough = rough.str.normalize("NFKC").str.casefold()
    rough = rough.str.lower().str.lstrip("#0").str.rstrip(".")
    if _holds(pc.match_substring, rough, "  ").any():
        rough = rough.str.replace(" +", " ", regex=True)
    return rough


def _holds(test: Callable[..., pa.Array], ids: pd.Index, *arguments: str) -> Mask:
    return np.array(test(pa.array(ids.array), *arguments), bool)


def _index_in(queries: pd.Index, keys: pd.Index) -> Ints:
    """Only the keys that are asked for get hashed, since labels and readings are often few."""
    wanted, known = pa.array(queries.array), pa.array(keys.array)
    asked_for = pc.is_in(known, value_set=wanted)
    found = pc.index_in(wanted, value_set=known.filter(asked_for))
    return np.append(np.flatnonzero(asked_for), ABSENT)[np.asarray(found.fill_null(-1))]
