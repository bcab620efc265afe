"""The TNTP files of Transportation Networks for Research: links, flows and nodes."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.graph import Graph
from graphfill.io.attributes import categories
from graphfill.io.edge_lists import assemble
from graphfill.io.files import File
from graphfill.io.limits import MAX_NODES, check_count
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions
from graphfill.io.tables import layout
from graphfill.io.tables.numbers import is_number
from graphfill.io.tables.table import Table, distinct_names
from graphfill.support.arrays import Ints, Mask
from graphfill.support.wording import counted

_LINK_COLUMNS = [
    "source",
    "target",
    "capacity",
    "length",
    "free_flow_time",
    "b",
    "power",
    "speed",
    "toll",
    "link_type",
]
_FLOW_COLUMNS = ["source", "target", "flow", "cost"]
_NODE_COLUMNS = ["node", "x", "y"]
_SPELLINGS = {
    "source": "(init|tail|from|start|source)([ _]?node)?(_?id)?|a[ _]?node",
    "target": "(term|head|to|end|target)([ _]?node)?(_?id)?|b[ _]?node",
    "free_flow_time": "free[ _-]?flow([ _]?travel)?[ _]?time|fftt?|ff[ _]?time",
    "capacity": "cap(acity)?",
    "speed": "speed([ _]?limit)?",
    "link_type": "(link[ _]?)?type",
    "flow": "volume|flow",
    "node": "node([ _]?id)?",
    "x": "x|lon(gitude)?",
    "y": "y|lat(itude)?",
}
_NAME = re.compile(
    "".join(rf"(?P<{name}>{words})\b|" for name, words in _SPELLINGS.items()) + r"\S+"
)


def read_tntp(file: File, options: ReadOptions) -> Network:
    table, metadata = _parse(file)
    if "source" not in table.columns or "target" not in table.columns:
        raise InputError(f"{file.name} lists no links. Give the _net or the _flow file.")
    tail, head = (_node_numbers(table, column) for column in ("source", "target"))
    node_ids = _node_ids(file, np.union1d(tail, head), metadata.get("NUMBER OF NODES", 0))
    tail, head = node_ids.get_indexer(tail), node_ids.get_indexer(head)
    # Assigned flows often exceed a TNTP capacity, which only sets where congestion begins.
    network = assemble(table, options, tail, head, node_ids, ("source", "target")).knowing(
        counts=True, capacity=None
    )
    attributes = dict(network.problem.attributes)
    if "link_type" in attributes:
        attributes["link_type"] = categories(table.frame["link_type"])
    network = network.knowing(attributes=attributes)
    if (n_zones := metadata.get("NUMBER OF ZONES", 0)) < 1:
        return network
    # Zones come first, even where nodes keep the numbers of some other program.
    zones = node_ids <= n_zones if node_ids[0] <= 1 else np.arange(len(node_ids)) < n_zones
    # Where traffic may pass through zones, a centroid still shows by hanging off a single node.
    centroids = zones & (
        (node_ids < metadata.get("FIRST THRU NODE", 1)) | _dead_ends(network.graph)
    )
    return replace(network.knowing(boundary=zones), centroids=centroids)


def _node_ids(file: File, linked: Ints, n_declared: int) -> pd.Index:
    """Nodes that are numbered from 1 with few gaps exist whether or not a link touches them."""
    check_count(file.name, n_declared, "nodes", MAX_NODES)
    if linked[-1] > max(n_declared, 2 * linked.size):
        return pd.Index(linked)
    return pd.RangeIndex(min(1, linked[0]), max(n_declared, linked[-1]) + 1)


def read_tntp_table(file: File, options: ReadOptions, ids: pd.Index | None = None) -> Table:
    table = _parse(file)[0]
    if "capacity" in table.columns and "flow" not in table.columns:
        raise InputError(f"{file.name} is a TNTP network file, which holds no flows or nodes.")
    return replace(table, frame=table.frame.drop(columns=["cost", "capacity"], errors="ignore"))


def _parse(file: File) -> tuple[Table, dict[str, int]]:
    if re.search(r"(?m)^\s*Origin\s+\d", file.text[:2000]):
        raise InputError(f"{file.name} lists trips between zones. Give the _net or the _flow file.")
    metadata, header, rows = _scan(file)
    if not rows:
        raise InputError(f"{file.name} has no links: it is empty.")

    frame = layout.grid(file.name, rows)
    known = _column_names(file, header, frame.shape[1], metadata)
    known = (known + [""] * frame.shape[1])[: frame.shape[1]]
    table = Table(file.name, frame.set_axis(distinct_names(known), axis="columns"), decimal=".")
    if (short := frame.iloc[:, :3].isna().any(axis="columns")).any():
        raise table.error(short.argmax(), "the row is cut short.")
    if "flow" in table.columns and (uncounted := table.numbers("flow") == -1).any():
        table = replace(
            table,
            frame=table.frame.assign(flow=table.frame["flow"].mask(uncounted)),
            notes=(f"{file.name}: took {counted(uncounted.sum(), 'volume')} of -1 as unmeasured.",),
        )
    declared = metadata.get("NUMBER OF LINKS", -1)
    if len(rows) < declared:
        raise table.error(-1, f"the file ends after {len(rows)} links, but declares {declared}.")
    if 0 <= declared < len(rows):
        note = f"{file.name} declares {declared} links but has {len(rows)}."
        table = replace(table, notes=(*table.notes, note))
    return table, metadata


def _scan(file: File) -> tuple[dict[str, int], str, list[layout.Row]]:
    """The numbers in the <TAGS>, the last line of words above the rows, and the rows."""
    metadata: dict[str, int] = {}
    header = ""
    rows: list[layout.Row] = []
    for line, text in enumerate(file.text.split("\n"), start=1):
        if tag := re.match(r"\s*<([^>]*)>\s*(-?[0-9]{1,30}\b)?", text):
            if tag[2]:
                metadata[" ".join(tag[1].upper().split())] = int(tag[2])
            continue
        cells = re.sub("[:;]", " ", text.partition("~")[0]).split()
        if not rows and not (cells and is_number(cells[0])):
            header = text.strip("~ \t") or header
        elif cells:
            rows.append((line, cells))
    return metadata, header, rows


def _column_names(file: File, header: str, width: int, metadata: dict[str, int]) -> list[str]:
    """Those in the header, in its order, if they fit the rows. Otherwise the usual ones."""
    words = _names_in(header)
    has_keys = {"source", "target"} <= set(words) or {"node", "x", "y"} <= set(words)
    if has_keys and len(words) == width:
        return words
    kind = re.split(r"[\W_]", file.inner.stem.lower())[-1]
    if words[:1] == ["node"] or kind in ("node", "nodes"):
        return _NODE_COLUMNS
    # Some flow files have a header of From, To, Volume, Capacity, Cost over four columns.
    if words[2:3] == ["flow"] or ("flow" in words and "capacity" not in words):
        return _FLOW_COLUMNS
    if "capacity" in words or kind == "net" or width > len(_FLOW_COLUMNS):
        return _LINK_COLUMNS
    return _LINK_COLUMNS if "NUMBER OF ZONES" in metadata and kind != "flow" else _FLOW_COLUMNS


def _names_in(header: str) -> list[str]:
    """A name may have spaces in it, as may the gap between two."""
    text = re.sub(r"\(.*?\)|[:;]", " ", header.lower())
    return [match.lastgroup or match[0] for match in _NAME.finditer(text)]


def _node_numbers(table: Table, column: str) -> Ints:
    numbers = table.numbers(column, nonnegative=True)
    if (bad := (numbers != np.round(numbers)) | (numbers >= 2**53)).any():
        raise table.error(bad.argmax(), f"the {column} node is no whole number of up to 15 digits.")
    return numbers.astype(np.int64)


def _dead_ends(graph: Graph) -> Mask:
    return np.diff(graph.adjacency.indptr) <= 1
