"""Read a network with its nodes' classes and attributes."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from graphfill.io.feature_sources import join_features
from graphfill.io.features import as_matrix, by_node, nodes_of_rows
from graphfill.io.joins.labels import (
    given_labels,
    holds_classes,
    join_labels,
    own_labels,
    own_table,
)
from graphfill.io.joins.node_rows import NodeRows, join_node_rows
from graphfill.io.network import Network
from graphfill.io.node_attributes import with_attributes
from graphfill.io.options import ReadOptions
from graphfill.io.splits import splits_in_table
from graphfill.io.tables.table import Table
from graphfill.support.arrays import Ints, Matrix


def with_node_data(
    network: Network,
    options: ReadOptions,
    *,
    labels: Table | None,
    nodes: Table | None,
    features: Any,
    needs_labels: bool,
    as_benchmark: bool = False,
) -> Network:
    """Join all that is known of the nodes. Each source may add nodes that are in no edge."""
    own = NodeRows(own_table(network), np.arange(len(network.node_columns)))
    described, listed = [own] if own.table.columns else [], None
    matrices: list[tuple[Matrix, Ints]] = []
    uses_attributes = options.attributes != ()
    if network.stored_features is not None and uses_attributes and features is None:
        name = f"{network.name}: the matrix of features"
        stored = as_matrix(network.stored_features(), name)
        network, node = nodes_of_rows(network, stored.shape[0], name, None)
        matrices.append((stored, node))
    elif network.stored_features is not None and uses_attributes:
        network = network.noting(f"The features that were given replace those of {network.name}.")
    if nodes is not None:
        network, listed = join_node_rows(network, nodes, options)
        if labels is None and not holds_classes(own.table, network, options):
            labels = listed.table if holds_classes(listed.table, network, options) else None

    if labels is not None and (needs_labels or len(labels)):
        network, beside = join_labels(
            network, labels, options, needs_labels=needs_labels, masked=not as_benchmark
        )
        described += [beside] if beside else []
    elif labels is None and (needs_labels or holds_classes(own.table, network, options)):
        network = own_labels(network, options)
    else:
        network = replace(network, labels=pd.Series(np.nan, range(network.graph.n_nodes), object))
    described += [listed] if listed else []
    if as_benchmark:
        network = _with_fixed_splits(network, described)
    if not uses_attributes:
        return network

    if features is not None:
        network, found = join_features(network, features, listed, options)
        if isinstance(found, NodeRows):
            described.append(found)
        else:
            matrices.append(found)
    blocks = [by_node(matrix, node, network.graph.n_nodes) for matrix, node in matrices]
    return with_attributes(network, described, blocks, given_labels(network), options)


def _with_fixed_splits(network: Network, described: list[NodeRows]) -> Network:
    """A later table's replace an earlier one's. The own table, without a key, yields to arrays."""
    for rows in described:
        if rows.key is not None or not network.fixed_splits:
            splits = splits_in_table(rows.table, rows.node, network.graph.n_nodes)
            network = replace(network, fixed_splits=splits or network.fixed_splits)
    return network
