"""Tell a file's format, and hand it to its reader."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from graphfill.errors import InputError
from graphfill.io.archives import open_file
from graphfill.io.files import File
from graphfill.io.formats import (
    arrays,
    epanet,
    foreign,
    geography,
    graphs,
    konect,
    matpower,
    matrices,
    papers,
    tntp,
)
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions
from graphfill.io.tables.delimited import read_delimited
from graphfill.io.tables.table import Table
from graphfill.io.tables.workbooks import read_excel, read_parquet

_NETWORK_READERS = {
    "konect": konect.read_konect,
    "mtx": matrices.read_matrix_market,
    "npz": arrays.read_npz,
    "npy": arrays.read_npy,
    "gml": graphs.read_gml,
    "graphml": graphs.read_graphml,
    "tntp": tntp.read_tntp,
    "epanet": epanet.read_epanet,
    "matpower": matpower.read_matpower,
    "geojson": geography.read_lines,
    "gis": geography.read_lines,
    "lastfm-songs": papers.read_play_log,
    "lastfm-artists": papers.read_play_log,
    "movielens": papers.read_movielens,
}
_TABLE_READERS = {
    "table": read_delimited,
    "excel": read_excel,
    "parquet": read_parquet,
    "npy": arrays.read_npy_table,
    "tntp": tntp.read_tntp_table,
    "geojson": geography.read_features,
    "gis": geography.read_features,
    "networkx": graphs.read_attribute_list,
    "pokec": papers.read_pokec_genders,
}
# These are no text, or state their own encoding, or are read for their digits alone.
_READ_AS_BYTES = ("excel", "parquet", "npz", "npy", "gis", "graphml", "pokec")
# What a file starts with outranks its name.
_SIGNATURES = {
    "parquet": rb"PAR1.*[\0\x15]",
    "gis": rb"SQLite format 3\0|\0\0\x27\x0a",
    "npz": rb"PK\x03\x04.{26}[^/\0]+\.npy",
    "npy": rb"\x93NUMPY",
    "excel": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "mtx": rb"(?i)%%?MatrixMarket",
    "konect": rb"% *(sym|asym|bip)\s",
    "tntp": rb"<NUMBER OF |~\s|\d+\s+\d+\s+:\s",
    "epanet": rb"(?i)(;[^\n]*\n\s*)*\[(TITLE|JUNCTIONS|PIPES)\]",
    "matpower": rb"function\s+mpc\b",
    "graphml": rb"<graphml",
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


def detect_format(file: File) -> str:
    if file.inner.name.startswith("soc-pokec-profiles"):
        return "pokec"
    start = foreign.start_of(file)[:1024]
    for name, signature in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return name
    return _SUFFIXES.get(file.suffix, "table")


def read_network_file(path: Path, options: ReadOptions) -> Network:
    file, name = _open(path, options, options.format)
    if name in _NETWORK_READERS:
        return _NETWORK_READERS[name](file, options).noting(*file.notes)
    table = _file_table(file, name, options, None)
    # Large inputs need the memory that the file's bytes hold.
    del file
    return geography.from_table(table, options)


def read_table_file(path: Path, options: ReadOptions, ids: pd.Index | None) -> Table:
    return _file_table(*_open(path, options), options, ids)


def read_features_file(path: Path, options: ReadOptions) -> Any:
    """A matrix, or a table."""
    file, name = _open(path, options)
    readers: dict[str, Callable[[File], Any]] = {
        "npy": arrays.stored_array,
        "npz": arrays.npz_features,
        "mtx": partial(matrices.market_matrix, square=False),
    }
    if name in readers:
        return readers[name](file)
    # Given ids, the readers of typed tables keep an index.
    return _file_table(file, name, options, pd.Index([]) if name == "parquet" else None)


def _open(path: Path, options: ReadOptions, name: str | None = None) -> tuple[File, str]:
    """The file as the reader of its format takes it, and that format's name."""
    file = open_file(path, options.member)
    foreign.refuse_web_page(file)
    if name is None:
        foreign.refuse_foreign(file, name := detect_format(file))
    return file if name in _READ_AS_BYTES else file.as_utf8(options.encoding), name


def _file_table(file: File, name: str, options: ReadOptions, ids: pd.Index | None) -> Table:
    if name not in _TABLE_READERS:
        raise InputError(f"{file.name} is a network in the format {name}, where a table is needed.")
    table = _TABLE_READERS[name](file, options, ids)
    return replace(table, decimal=table.decimal or options.decimal, notes=file.notes + table.notes)
