"""The datasets of the two papers that come in formats of their own."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from graphfill.errors import InputError
from graphfill.graph import Graph
from graphfill.io.files import File
from graphfill.io.netting import net_links
from graphfill.io.network import Network
from graphfill.io.numbering import number_nodes
from graphfill.io.options import ReadOptions
from graphfill.io.tables.table import Table
from graphfill.problems import FlowProblem, Readings


def read_minnesota() -> Network:
    """Minnesota's roads as PyGSP ships them: two components, with longitude and latitude."""
    from pygsp.graphs import Minnesota

    roads = Minnesota(connected=False)
    edges = sparse.triu(roads.W, k=1, format="csr").tocoo()
    graph = Graph(roads.n_vertices, edges.row.astype(np.int64), edges.col.astype(np.int64))
    return Network(
        "Minnesota", FlowProblem(graph), pd.RangeIndex(graph.n_nodes), coordinates=roads.coords
    )


def read_play_log(file: File, options: ReadOptions) -> Network:
    """Last.fm 1K: a unit flows from each song, or artist, to the next one that its listener played.

    The log is newest first, and nodes are numbered in the order of playing.
    """
    plays = _fields(file, "\t", ["user", "time", "artist_id", "artist", "track_id", "track"])[::-1]
    played = plays["artist" if options.format == "lastfm-artists" else "track"]
    node, node_ids = pd.factorize(played)
    user = plays["user"].to_numpy()
    follows = user[1:] == user[:-1]
    graph = Graph(len(node_ids), node[:-1][follows], node[1:][follows])
    problem = FlowProblem(graph, Readings.of(np.ones(graph.n_edges)))
    return net_links(Network(file.name, problem, node_ids, unit="plays"))


def read_movielens(file: File, options: ReadOptions) -> Network:
    """tags.dat: each tagging joins a user, a movie and a lower-cased tag, which are the classes."""
    taggings = _fields(file, "::", ["user", "movie", "tag", "time"])
    user, movie, tag = (
        f"{kind}:" + taggings[kind].str.lower() for kind in ("user", "movie", "tag")
    )
    pairs = pd.DataFrame(
        {
            "source": pd.concat([user, user, movie], ignore_index=True),
            "target": pd.concat([movie, tag, tag], ignore_index=True),
        }
    ).drop_duplicates()
    tail, head, node_ids = number_nodes(pairs["source"], pairs["target"])
    kinds = pd.DataFrame({"class": node_ids.str.split(":").str[0]})
    problem = FlowProblem(Graph(len(node_ids), tail, head))
    return Network(file.name, problem, node_ids, node_columns=kinds)


def read_pokec_genders(file: File, options: ReadOptions, ids: pd.Index | None = None) -> Table:
    """SNAP's Pokec profiles: the user, and the fourth field, which is 1, 0 or null."""
    profiles = re.findall(rb"(?m)^(\d+)\t[^\t\n]*\t[^\t\n]*\t([^\t\r\n]*).*", file.data)
    if not profiles:
        raise InputError(f"{file.name} holds no Pokec profile: a user's number, then tabs.")
    user, gender = (pa.array(column).cast(pa.string()) for column in zip(*profiles, strict=True))
    frame = pa.table({"node": user, "label": gender}).to_pandas()
    return Table.of(file.name, frame.replace("null", None), "profile", first=1)


def _fields(file: File, separator: str, columns: list[str]) -> pd.DataFrame:
    """These files have no header, and their quotes are plain characters."""
    rows = []
    for line, text in enumerate(file.text.split("\n"), start=1):
        if not text.strip():
            continue
        if len(fields := text.split(separator)) != len(columns):
            raise InputError(
                f"{file.name}, line {line}: expected {', '.join(columns)}, separated by "
                f"{separator!r}, but found {len(fields)} fields."
            )
        rows.append(fields)
    return pd.DataFrame(rows, columns=columns, dtype="str")
