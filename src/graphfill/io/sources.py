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
from graphfill.io.joins.keys import without_row_numbers
from graphfill.io.options import ReadOptions
from graphfill.io.tables import names
from graphfill.io.tables.table import Table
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
    keyed = ids is not None and not options.counts_columns
    source = unwrapped(source)
    if is_rows(source) or (isinstance(source, np.ndarray) and source.ndim == 2):
        source = pd.DataFrame(list(source))
    if is_path(source):
        table = read_table_file(Path(source).expanduser(), options, ids)
    elif isinstance(source, pd.DataFrame):
        table = replace(frame_table(what, source, keyed=keyed), decimal=options.decimal)
    else:
        table = replace(_keys_and_values(source, what), decimal=options.decimal)
    return without_row_numbers(table, ids, options) if keyed and ids is not None else table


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
