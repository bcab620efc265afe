"""A table from whatever the user passes: a path, or an object in memory."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.formats.detection import read_table_file
from graphfill.io.joins.keys import is_key_column, without_node_row_numbers, without_row_numbers
from graphfill.io.options import ReadOptions
from graphfill.io.tables import names
from graphfill.io.tables.table import NAMELESS_FIRST, Table
from graphfill.io.tables.workbooks import frame_table


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def is_rows(source: Any) -> bool:
    """Whether this is a table as a list of tuples."""
    return isinstance(source, list) and set(map(type, source)) in ({tuple}, {list})


def unwrapped(source: Any) -> Any:
    """A tensor, or a single column, as a NumPy array. Masked entries are None."""
    if not hasattr(source, "__array__") or isinstance(source, pd.DataFrame | pd.Series):
        return source
    array = np.asarray(source)
    if np.ma.is_masked(source):
        array = np.array(source.tolist(), object)
    return array.ravel() if array.shape[1:] == (1,) else array


def read_table(source: Any, options: ReadOptions, what: str, ids: pd.Index | None = None) -> Table:
    """A path, a DataFrame, or a Series, dict or list whose keys become the first column.

    `what` names an object in messages. A first row that starts with one of `ids` is no header.
    """
    table = _as_table(source, options, what, ids)
    is_keyed = ids is not None and not options.counts_columns
    return without_row_numbers(table, ids, options) if is_keyed and ids is not None else table


def read_node_table(source: Any, options: ReadOptions, what: str, ids: pd.Index) -> Table:
    """As `read_table`, for a table whose rows are about the nodes `ids`, and may say much."""
    table = _as_table(source, options, what, ids)
    return table if options.counts_columns else without_node_row_numbers(table, ids, options)


def with_index_kept(frame: pd.DataFrame, ids: pd.Index) -> pd.DataFrame:
    """The index must hold the nodes if there is one column, or if the first names no nodes."""
    if frame.index.name is not None or frame.empty:
        return frame
    is_nameless = list(frame.columns) == list(range(frame.shape[1]))
    if (is_nameless or frame.shape[1] == 1) and not is_key_column(frame, ids):
        return frame.rename(columns=str).reset_index(names=NAMELESS_FIRST)
    return frame


def _as_table(source: Any, options: ReadOptions, what: str, ids: pd.Index | None) -> Table:
    keyed = ids is not None and not options.counts_columns
    source = unwrapped(source)
    if is_rows(source) or (isinstance(source, np.ndarray) and source.ndim == 2):
        source = pd.DataFrame(list(source))
    if is_path(source):
        return read_table_file(Path(source).expanduser(), options, ids)
    if isinstance(source, pd.DataFrame):
        return replace(frame_table(what, source, keyed=keyed), decimal=options.decimal)
    return replace(_keys_and_values(source, what), decimal=options.decimal)


def _keys_and_values(source: Any, what: str) -> Table:
    if isinstance(source, list) or (isinstance(source, np.ndarray) and source.ndim == 1):
        source = dict(enumerate(source))
    if isinstance(source, Mapping):
        keys = pd.Index(list(source), dtype=object, tupleize_cols=False)
        source = pd.Series(list(source.values()), keys, dtype=object)
    if isinstance(source, pd.Series) and any(
        names.plain(str(level)) in names.TIME for level in source.index.names
    ):
        return frame_table(what, source.to_frame("value"))
    if isinstance(source, pd.Series):
        return Table.of(what, pd.DataFrame({0: source.index.to_flat_index(), 1: source.array}))
    raise InputError(
        f"{what} must be a path, a DataFrame, a Series or a dict, not {type(source).__name__}."
    )
