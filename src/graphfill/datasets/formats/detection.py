"""Tell a file's format, and hand it to its reader."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphfill.datasets.archives import File, open_file
from graphfill.datasets.edge_lists import from_edge_list, read_konect
from graphfill.datasets.formats import (
    benchmarks,
    epanet,
    geography,
    graphs,
    matpower,
    matrices,
    tntp,
)
from graphfill.datasets.joins.keys import without_row_numbers
from graphfill.datasets.network import Network
from graphfill.datasets.options import ReadOptions
from graphfill.datasets.tables import names
from graphfill.datasets.tables.delimited import read_delimited
from graphfill.datasets.tables.table import Table
from graphfill.datasets.tables.workbooks import frame_table, read_excel, read_parquet
from graphfill.errors import InputError

_NETWORK_READERS = {
    "konect": read_konect,
    "mtx": matrices.read_matrix_market,
    "npz": matrices.read_npz,
    "gml": graphs.read_gml,
    "graphml": graphs.read_graphml,
    "tntp": tntp.read_tntp,
    "epanet": epanet.read_epanet,
    "matpower": matpower.read_matpower,
    "geojson": geography.read_lines,
    "gis": geography.read_lines,
    "lastfm-songs": benchmarks.read_play_log,
    "lastfm-artists": benchmarks.read_play_log,
    "movielens": benchmarks.read_movielens,
}
_TABLE_READERS = {
    "table": read_delimited,
    "excel": read_excel,
    "parquet": read_parquet,
    "tntp": tntp.read_tntp_table,
    "geojson": geography.read_features,
    "gis": geography.read_features,
    "networkx": graphs.read_attribute_list,
    "pokec": benchmarks.read_pokec_genders,
}
# What a file starts with outranks its name.
_SIGNATURES = {
    "parquet": rb"PAR1.*[\0\x15]",
    "gis": rb"SQLite format 3\0|\0\0\x27\x0a",
    "npz": rb"PK\x03\x04.{26}[^/\0]+\.npy",
    "excel": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "mtx": rb"(?i)%%?MatrixMarket",
    "konect": rb"% *(sym|asym|bip)\s",
    "tntp": rb"<NUMBER OF |~\s|\d+\s+\d+\s+:\s",
    "epanet": rb"(?i)(;[^\n]*\n\s*)*\[(TITLE|JUNCTIONS|PIPES)\]",
    "matpower": rb"function\s+mpc\b",
    "graphml": rb"(<\?xml[^>]*>\s*)?<graphml",
    "gml": rb"(Creator [^\n]*\s+)?graph\s*\[",
    "geojson": rb'\{\s*"',
    "movielens": rb"\d+::\d+::",
    "networkx": rb"[^\s,;]+ \S+ \{['}]",
}
_SUFFIXES = {
    ".parquet": "parquet",
    ".mtx": "mtx",
    ".npz": "npz",
    ".gml": "gml",
    ".graphml": "graphml",
    ".tntp": "tntp",
    ".inp": "epanet",
    ".m": "matpower",
    ".geojson": "geojson",
    ".gpkg": "gis",
    ".shp": "gis",
}


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def is_rows(source: Any) -> bool:
    """Whether this is a table as a list of tuples."""
    return isinstance(source, list) and set(map(type, source)) in ({tuple}, {list})


def detect_format(file: File) -> str:
    if file.inner.name.startswith("soc-pokec-profiles"):
        return "pokec"
    start = file.data[:1024].removeprefix(b"\xef\xbb\xbf").lstrip()
    for name, signature in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return name
    return _SUFFIXES.get(file.suffix, "table")


def read_network_file(path: Path, options: ReadOptions) -> Network:
    file = open_file(path, options.member)
    name = options.format or detect_format(file)
    if name in _NETWORK_READERS:
        return _NETWORK_READERS[name](file, options).noting(*file.notes)
    table = _file_table(file, name, options, None)
    # Large inputs need the memory that the file's bytes hold.
    del file
    return from_edge_list(table, options)


def read_table(source: Any, options: ReadOptions, what: str, ids: pd.Index | None = None) -> Table:
    """A path, a DataFrame, or a Series, dict or list whose keys become the first column.

    `what` names an object in messages. A first row that starts with one of `ids` is no header.
    """
    keyed = ids is not None and not options.counts_columns
    if is_rows(source):
        source = pd.DataFrame(list(source))
    if is_path(source):
        file = open_file(Path(source).expanduser(), options.member)
        table = _file_table(file, detect_format(file), options, ids)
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


def _file_table(file: File, name: str, options: ReadOptions, ids: pd.Index | None) -> Table:
    if name not in _TABLE_READERS:
        raise InputError(f"{file.name} is a network in the format {name}, where a table is needed.")
    table = _TABLE_READERS[name](file, options, ids)
    return replace(table, decimal=table.decimal or options.decimal, notes=file.notes + table.notes)
