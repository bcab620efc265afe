"""Write the classes of a result onto the nodes of a networkx graph."""

from typing import Any

import pandas as pd

from graphfill.errors import InputError
from graphfill.graph import pair_keys
from graphfill.io.formats.graphs import is_networkx
from graphfill.io.ids import ABSENT, positions, spell
from graphfill.io.leaks import OUR_PREFIX, STATUSES
from graphfill.io.network import Network
from graphfill.support.sharing import without_garbage_collection


@without_garbage_collection
def as_networkx(network: Network, *, directed: bool) -> Any:
    """The nodes and edges as they were read, with their columns as attributes."""
    import networkx as nx

    ends = pd.DataFrame(network.ends())
    tail, head, n_nodes = network.graph.tail, network.graph.head, network.graph.n_nodes
    pairs = tail.astype(int) * n_nodes + head if directed else pair_keys(tail, head, n_nodes)
    edges = _records(network.edge_columns.reindex(ends.index))
    if pd.Index(pairs).is_unique or not any(edges):
        graph = nx.DiGraph() if directed else nx.Graph()
    else:
        graph = nx.MultiDiGraph() if directed else nx.MultiGraph()
    nodes = network.node_columns.reindex(range(n_nodes))
    graph.add_nodes_from(zip(network.node_ids.tolist(), _records(nodes), strict=True))
    graph.add_edges_from(zip(ends["source"].tolist(), ends["target"].tolist(), edges, strict=True))
    return graph


@without_garbage_collection
def set_node_attributes(graph: Any, table: pd.DataFrame) -> None:
    """Set the columns beside node. If any would replace a value of the user's, all get a prefix."""
    if not is_networkx(graph):
        raise InputError(f"The graph must be one of networkx, not {type(graph).__name__}.")
    known, ids = list(graph), table["node"].tolist()
    found = positions(pd.Index(known, dtype=object, tupleize_cols=False), ids)
    if known and (found == ABSENT).all():
        raise InputError(
            f"The graph has no node such as {spell(ids[0])!r}. Give the one that the result is for."
        )
    nodes = [name if at == ABSENT else known[at] for name, at in zip(ids, found, strict=True)]
    graph.add_nodes_from(nodes)
    table = table.drop(columns="node")
    pairs = list(zip((graph.nodes[node] for node in nodes), _records(table), strict=True))
    columns = table.columns.tolist()
    prefix = OUR_PREFIX if any(_clashes(theirs, ours, columns) for theirs, ours in pairs) else ""
    for theirs, ours in pairs:
        for column in columns:
            theirs.pop(prefix + column, None)
        theirs.update({prefix + column: value for column, value in ours.items()})


def _clashes(theirs: dict[Any, Any], ours: dict[str, Any], columns: list[str]) -> bool:
    """An earlier result may be replaced, except for the labels that it was given."""
    if f"{OUR_PREFIX}status" in theirs:
        return True
    if (status := spell(theirs.get("status"))) in STATUSES:
        columns = ["label"] if status == "given" else []
    shared = (name for name in columns if name in theirs)
    return any(spell(theirs[name]) not in ("", spell(ours.get(name))) for name in shared)


def _records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Empty cells are left out, since GML and GraphML can't hold them."""
    records: list[dict[str, Any]] = [{} for _ in range(len(frame))]
    for column, cells in frame.items():
        for record, value, is_filled in zip(records, cells.tolist(), cells.notna(), strict=True):
            if is_filled:
                record[str(column)] = value
    return records
