"""Jobs that read or write files through Python."""

import copy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

import graphfill
from benchmarks.speed import inputs
from graphfill.io.load import read_network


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


def result(shape: str, n_edges: int, folder: Path) -> Any:
    """A job's result, ready to draw."""
    if shape == "planted":
        labeled = inputs.opposites(shape, n_edges, folder)
        return graphfill.classify_nodes(labeled.edges, labeled.labels, "DCEr")
    return graphfill.impute_flows(inputs.flow_table(shape, n_edges, folder), "FlowSSL")


def plot(result: Any) -> None:
    with TemporaryDirectory() as folder:
        copy.deepcopy(result).plot(Path(folder) / "plot.png")  # A copy remembers no layout.
