"""Read a network from any source, with whatever is joined to it."""

import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from graphfill.datasets.edge_lists import from_edge_list
from graphfill.datasets.formats import is_path, read_network_file, read_table
from graphfill.datasets.graphs import from_networkx
from graphfill.datasets.joining import join_readings, split_two_way
from graphfill.datasets.labels import join_labels, own_labels
from graphfill.datasets.matrices import from_matrix
from graphfill.datasets.netting import drop_zones, net_links
from graphfill.datasets.network import Network
from graphfill.datasets.node_tables import join_nodes
from graphfill.datasets.options import DEFAULTS, ReadOptions, how_to_set
from graphfill.datasets.selections import edge_names, with_pairs_split
from graphfill.datasets.table import MissingColumnError
from graphfill.errors import InputError


def read_network(
    source: Any, options: ReadOptions = DEFAULTS, *, readings: Any = None, nodes: Any = None
) -> Network:
    """A network for flow jobs, from a path, a DataFrame, a networkx graph or a SciPy matrix.

    `readings` and `nodes` are tables: paths or DataFrames. Readings may also be a Series or a
    dict from edge ids, or from pairs of end nodes, to flows.
    """
    if options.two_way and (options.net or options.drop_zones):
        raise InputError("Sums of both directions give no net flow: leave out net and drop_zones.")
    if readings is None:
        network = _read_with_nodes(source, options, nodes)
    else:
        network = _read_for_readings(source, options, nodes)
        table = read_table(
            readings, _joined(source, options), "The table of readings", edge_names(network)
        )
        network = join_readings(network, with_pairs_split(table), options)
    if options.id_column is not None and readings is None and network.edge_ids is None:
        raise InputError(
            f"{network.name} has no column {options.id_column!r}, "
            f"which {how_to_set('id_column')} names."
        )
    if options.capacity_column is not None and network.knowledge.capacity is None:
        raise InputError(
            f"No table has a column {options.capacity_column!r}, "
            f"which {how_to_set('capacity_column')} names."
        )

    if network.supply_at is not None:
        network = network.noting(_demand_note(network))
    if network.knowledge.closed is not None and network.flow is not None:
        # A reading shows that the link is in use, whatever the model says.
        network = network.knowing(closed=network.knowledge.closed & np.isnan(network.flow))
    if options.two_way:
        network = split_two_way(network)
    if options.drop_zones:
        network = drop_zones(network)
    return net_links(network) if options.net else network


def read_labeled_network(
    source: Any, options: ReadOptions = DEFAULTS, *, labels: Any = None, nodes: Any = None
) -> Network:
    """A network for node jobs. Without `labels`, they come from the network's own file.

    `labels` is a path, a DataFrame, or a Series or dict from nodes to classes.
    """
    network = _read_with_nodes(source, replace(options, ignore_flows=True), nodes)
    if labels is None:
        return own_labels(network, options)
    return join_labels(
        network,
        read_table(labels, _joined(source, options), "The table of labels", network.node_ids),
        options,
    )


def _demand_note(network: Network) -> str:
    if network.periods and all("supply" in period.overrides for period in network.periods):
        return "Demands follow their patterns, at each period's time."
    return (
        "Demands are averaged over their patterns where readings have no time of day. "
        f"Give one with {how_to_set('hour')}."
    )


def _read_for_readings(source: Any, options: ReadOptions, nodes: Any) -> Network:
    """Read the network without the options that describe the readings' table."""
    own = replace(options, flow_column=None, time_column=None, period_columns=(), error_column=None)
    try:
        return _read_with_nodes(source, own, nodes)
    except MissingColumnError as missing:
        try:
            return _read_with_nodes(
                source, replace(own, source_column=None, target_column=None), nodes
            )
        except InputError:
            raise missing from None


def _joined(source: Any, options: ReadOptions) -> ReadOptions:
    """The options for readings or labels, to which `sheet` applies if the network has none."""
    has_sheets = is_path(source) and re.search(r"\.(xls[xm]|gpkg)\b", str(source), re.IGNORECASE)
    return replace(options, sheet=options.values_sheet or (None if has_sheets else options.sheet))


def _read_with_nodes(source: Any, options: ReadOptions, nodes: Any) -> Network:
    network = _read(source, options)
    if nodes is None:
        return network
    table = read_table(nodes, replace(options, sheet=None), "The node table", network.node_ids)
    return join_nodes(network, table, options)


def _read(source: Any, options: ReadOptions) -> Network:
    if isinstance(source, Network):
        return source
    if is_path(source):
        network = read_network_file(Path(source).expanduser(), options)
        # Arrow would keep the memory that the text took, which the numerics now need.
        pa.default_memory_pool().release_unused()
        return network
    if isinstance(source, pd.DataFrame):
        return from_edge_list(read_table(source, options, "The table of edges"), options)
    if sparse.issparse(source):
        return from_matrix(source, options, "The matrix")
    # Whoever holds a networkx graph has imported networkx.
    if "networkx" in sys.modules and isinstance(source, sys.modules["networkx"].Graph):
        return from_networkx(source, options, "The graph")
    raise InputError(
        "A network is a path, a DataFrame, a networkx graph or a SciPy sparse matrix, "
        f"not {type(source).__name__}."
    )
