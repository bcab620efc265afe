"""networkx graphs, and the formats that networkx reads: GML and GraphML."""

import ast
import io
import re
import sys
import warnings
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.edge_lists import assemble
from graphfill.io.files import File, reading_as
from graphfill.io.geo.columns import layer_of
from graphfill.io.geo.systems import usual_name
from graphfill.io.joins.node_tables import apply_node_facts
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions
from graphfill.io.tables.table import Table
from graphfill.support.sharing import without_garbage_collection

# Strings and comments come first, so that nothing inside them is taken for a keyword.
_GML_TOKEN = re.compile(r'"[^"]*"|#[^\n]*|\b(?:(directed|multigraph)\s+\d+|(graph|edge)\s*\[)')
_ROW = "graphfillrow"


def is_networkx(source: Any) -> bool:
    # Whoever holds a networkx graph has imported networkx.
    return "networkx" in sys.modules and isinstance(source, sys.modules["networkx"].Graph)


@without_garbage_collection
def from_networkx(graph: Any, options: ReadOptions, name: str) -> Network:
    """Edges come in the order and direction of `graph.edges`; attributes are columns."""
    edges = list(graph.edges(data=True))
    if graph.is_multigraph():
        edges = [
            (u, v, {"key": key, **data}) for u, v, key, data in graph.edges(keys=True, data=True)
        ]
    network = _from_parts(name, dict(graph.nodes(data=True)), edges, options, graph.graph)
    network = replace(network, directed=graph.is_directed())
    if graph.is_directed() or not len(network.problem.readings):
        return network
    return network.noting(
        f"{name} is undirected, so each flow is taken in the direction in which graph.edges lists "
        "its edge, which may not be how it was added. A DiGraph keeps directions."
    )


def read_gml(file: File, options: ReadOptions) -> Network:
    import networkx as nx

    rows = iter(range(len(file.text)))

    def rewrite(token: re.Match[str]) -> str:
        # networkx would refuse repeated edges, and lose the order and direction of the others.
        if token[2]:
            extra = "directed 1 multigraph 1" if token[2] == "graph" else f"{_ROW} {next(rows)}"
            return f"{token[0]} {extra} "
        return "" if token[1] else token[0]

    with reading_as(file.name, "GML"):
        graph = nx.parse_gml(_GML_TOKEN.sub(rewrite, file.text), label=None)
    edges = sorted(graph.edges(data=True), key=lambda edge: edge[2].pop(_ROW, 0))
    nodes = dict(graph.nodes(data=True))
    for data in nodes.values():
        if isinstance(graphics := data.pop("graphics", None), dict):
            data.update({axis: graphics[axis] for axis in "xy" if axis in graphics})
    stated = (token[0] for token in _GML_TOKEN.finditer(file.text) if token[1] == "directed")
    directed = next(stated, "0").endswith("1")
    network = replace(_from_parts(file.name, nodes, edges, options), directed=directed)

    # A label that differs for each node is its name, and the id only a serial number.
    labels = [data.get("label") for data in nodes.values()]
    if all(isinstance(label, str) for label in labels) and len(set(labels)) == len(labels):
        columns = network.node_columns.drop(columns="label")
        return replace(
            network, node_ids=pd.Index(labels), node_aliases=network.node_ids, node_columns=columns
        )
    return network


@without_garbage_collection
def read_graphml(file: File, options: ReadOptions) -> Network:
    from networkx.readwrite.graphml import GraphMLReader

    edges: list[tuple[str, str, dict[str, Any]]] = []

    class InFileOrder(GraphMLReader):
        def add_edge(self, graph: Any, element: Any, keys: Any) -> None:
            named = {"id": element.get("id")} if element.get("id") else {}
            data = {
                **graph.graph["edge_default"],
                **named,
                **self.decode_data_elements(keys, element),
            }
            edges.append((element.attrib["source"], element.attrib["target"], data))

    with reading_as(file.name, "GraphML"), warnings.catch_warnings(action="ignore"):
        reader, text = InFileOrder(), file.data.lstrip()
        if next(ElementTree.iterparse(io.BytesIO(text), ["start"]))[1].tag == "graphml":
            root = ElementTree.fromstring(text)
            root.set("xmlns", reader.NS_GRAPHML)
            text = ElementTree.tostring(root)
        graphs = list(reader(string=text))
        if len(graphs) != 1:
            raise ValueError(f"it holds {len(graphs)} graphs, not one")
    default = graphs[0].graph["node_default"]
    nodes = {node: {**default, **data} for node, data in graphs[0].nodes(data=True)}
    nodes |= {node: {} for edge in edges for node in edge[:2] if node not in nodes}
    # networkx saves a multigraph's keys as the ids, which then name no edge on their own.
    keys = [data.get("id") for _, _, data in edges]
    are_keys = None not in keys and len(set(keys)) < len(keys)
    if are_keys:
        edges = [(u, v, {"key": data["id"], **data}) for u, v, data in edges]
    network = _from_parts(file.name, nodes, edges, options, graphs[0].graph)
    network = replace(network, directed=graphs[0].is_directed())
    is_key = are_keys and network.edge_ids is not None and network.edge_ids.name == "id"
    return replace(network, edge_ids=None) if is_key else network


def read_attribute_list(file: File, options: ReadOptions, ids: pd.Index | None = None) -> Table:
    """What networkx's write_edgelist saves: two nodes and a dict of attributes per line."""
    rows = {}
    for line, text in enumerate(file.text.split("\n"), start=1):
        if text.strip() and not text.startswith("#"):
            with reading_as(f"{file.name}, line {line},", "two nodes and their edge's attributes"):
                source, target, attributes = text.split(maxsplit=2)
                # np.float64(2.5) and nan are how Python prints numbers, but no literals.
                literal = re.sub(r"np\.\w+\(([^()]*)\)", r"\1", attributes)
                literal = re.sub(r": nan(?=[,}])", ": None", literal)
                rows[line] = {**ast.literal_eval(literal), "source": source, "target": target}
    table = Table.of(file.name, pd.DataFrame(list(rows.values())), "line")
    return replace(table, frame=table.frame.set_axis(list(rows)))


def _from_parts(
    name: str,
    nodes: dict[Any, dict[str, Any]],
    edges: list[Any],
    options: ReadOptions,
    about: Any = None,
) -> Network:
    """`about` holds the graph's own attributes, among which OSMnx keeps the coordinate system."""
    number = {node: position for position, node in enumerate(nodes)}
    tail, head = (np.array([number[edge[end]] for edge in edges], dtype=np.int64) for end in (0, 1))
    frame = pd.DataFrame([edge[2] for edge in edges], index=range(len(edges)))
    node_ids = pd.Index(list(nodes), tupleize_cols=False)
    stated = (about or {}).get("crs")
    crs = None if stated is None else getattr(stated, "srs", str(stated))
    table = Table.of(name, frame, "edge", first=1)
    network = replace(assemble(table, options, tail, head, node_ids), crs=usual_name(crs))
    if layer := layer_of(table):
        network = replace(network, geometry=layer.only(1)[network.rows])

    columns = pd.DataFrame(list(nodes.values()), index=range(len(nodes)), dtype=object)
    if "pos" in columns and all(np.shape(point) == (2,) for point in columns["pos"]):
        columns[["x", "y"]] = np.array(list(columns.pop("pos")))
    table = Table.of(name, columns, "node", first=1)
    # In graph learning, an attribute x holds features, not a position.
    if "x" in columns and not all(map(np.isscalar, columns["x"].dropna())):
        table = replace(table, frame=table.frame.drop(columns="x"))
    try:
        network = apply_node_facts(network, table, np.arange(len(nodes)))[0]
    except InputError as error:
        # A job that wants no flows must not fail on an attribute called demand or boundary.
        if not options.ignore_flows:
            raise
        network = network.noting(f"{error} Positions and supplies are ignored.")
    return replace(network, node_columns=columns)
