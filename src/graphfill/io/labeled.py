"""Read a network with its nodes' classes and attributes."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from graphfill.io.feature_sources import join_features
from graphfill.io.features import as_matrix, by_node, nodes_of_rows
from graphfill.io.geo.columns import shape_column
from graphfill.io.joins.labels import (
    gappy_class_column,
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
from graphfill.io.tables.table import NAMELESS_FIRST, Table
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
    if options.label_column is None and not as_benchmark:
        network, options = _with_class_by_blanks(network, labels, options)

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
    else:
        joined = [_shown(rows, network.label_name) for rows in described if rows is not own]
        network = replace(network, joined_columns=tuple(joined))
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


def _with_class_by_blanks(
    network: Network, labels: Table | None, options: ReadOptions
) -> tuple[Network, ReadOptions]:
    table = own_table(network) if labels is None else labels
    if labels is None and not holds_classes(table, network, options):
        return network, options
    if labels is not None and len(labels.columns) < 3:
        return network, options
    if (column := gappy_class_column(table, network, options)) is None:
        return network, options
    if labels is not None:
        network = network.noting(f"Classes are the column {column!r} of {table.name}.")
    return network, replace(options, label_column=column)


def _shown(rows: NodeRows, label_name: str) -> tuple[pd.DataFrame, Ints]:
    """The columns that results repeat. Sparse ones are a matrix, and shapes come on request."""
    frame = rows.table.frame
    hidden = {rows.key, label_name, NAMELESS_FIRST, shape_column(frame)}
    hidden.update(name for name, kind in frame.dtypes.items() if isinstance(kind, pd.SparseDtype))
    return pd.DataFrame(frame.drop(columns=frame.columns[frame.columns.isin(hidden)])), rows.node


def _with_fixed_splits(network: Network, described: list[NodeRows]) -> Network:
    """A later table's replace an earlier one's. The own table, without a key, yields to arrays."""
    for rows in described:
        if rows.key is not None or not network.fixed_splits:
            splits = splits_in_table(rows.table, rows.node, network.graph.n_nodes)
            network = replace(network, fixed_splits=splits or network.fixed_splits)
    return network
