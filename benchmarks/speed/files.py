"""Jobs that read or write files through Python."""

import copy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import graphfill
from benchmarks.speed import inputs
from graphfill.io.load import read_labeled_network, read_network
from graphfill.io.writers import write_table


def read(path: Path) -> int:
    return read_network(path).graph.n_edges


def read_by_pandas(path: Path) -> int:
    """Only the table: unlike the others, it leaves the nodes unnumbered."""
    return len(pd.read_csv(path))


def read_by_networkx(path: Path) -> int:
    import networkx as nx

    with path.open("rb") as lines:
        next(lines)
        return nx.read_edgelist(lines, delimiter=",", data=False).number_of_edges()


def workbook(shape: str, n_edges: int, folder: Path) -> Path:
    named_result(shape, n_edges, folder).save(folder / "edges.xlsx")
    return folder / "edges.xlsx"


def named_result(shape: str, n_edges: int, folder: Path) -> Any:
    """Eight columns, three of them text."""
    edges = inputs.flow_table(shape, n_edges, folder)
    edges[["source", "target"]] = "n" + edges[["source", "target"]].astype(str)
    lengths = np.random.default_rng(0).random(len(edges))
    return graphfill.impute_flows(edges.assign(lanes=2, length=lengths), "FlowSSL")


def read_workbook_by_pandas(path: Path) -> int:
    return len(pd.read_excel(path, engine="calamine"))


def save_workbook(result: Any) -> None:
    with TemporaryDirectory() as folder:
        result.save(Path(folder) / "flows.xlsx")


def node_table(shape: str, n_edges: int, folder: Path) -> tuple[inputs.Labeled, Path]:
    labeled = inputs.attributed(shape, n_edges, folder)
    table = pd.DataFrame(labeled.features).round(4).add_prefix("f")
    write_table(table.rename_axis("node").reset_index(), folder / "nodes.csv")
    return labeled._replace(features=None), folder / "nodes.csv"


def read_attributes(described: tuple[inputs.Labeled, Path]) -> int:
    labeled, path = described
    return len(
        read_labeled_network(labeled.edges, labels=labeled.labels, nodes=path).node_attributes
    )


def read_attributes_by_pandas(described: tuple[inputs.Labeled, Path]) -> int:
    return pd.read_csv(described[1], index_col="node").shape[1]


def result(shape: str, n_edges: int, folder: Path) -> Any:
    """A job's result, ready to draw."""
    if shape == "planted":
        labeled = inputs.opposites(shape, n_edges, folder)
        return graphfill.classify_nodes(labeled.edges, labeled.labels, "DCEr")
    return graphfill.impute_flows(inputs.flow_table(shape, n_edges, folder), "FlowSSL")


def plot(result: Any) -> None:
    with TemporaryDirectory() as folder:
        copy.deepcopy(result).plot(Path(folder) / "plot.png")  # A copy remembers no layout.
