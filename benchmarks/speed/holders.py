"""One labeled graph in each kind of object or file in which users hold it."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import graphfill
from benchmarks.speed import inputs
from graphfill.io.writers import write_table

KINDS = "text_ids", "networkx", "pyg", "csv", "parquet", "npz", "graphml"


def held(kind: str, n_edges: int, folder: Path) -> tuple[Any, pd.Series]:
    import networkx as nx

    edges, labels, *_ = inputs.opposites("planted", n_edges, folder)
    arrays, path = {"edge_index": edges.to_numpy().T}, folder / f"links.{kind}"
    if kind not in ("pyg", "npz"):
        edges, labels = "node-" + edges.astype(str), labels.add_prefix("node-")
    match kind:
        case "text_ids":
            return edges, labels
        case "networkx":
            return nx.from_pandas_edgelist(edges), labels
        case "pyg":
            return arrays, labels
        case "npz":
            np.savez(path, **arrays)
        case "graphml":
            nx.write_graphml(nx.from_pandas_edgelist(edges), path)
        case _:
            write_table(edges, path)
    return path, labels


def classify(graph_and_labels: tuple[Any, pd.Series]) -> pd.DataFrame:
    return graphfill.classify_nodes(*graph_and_labels, "DCEr").table
