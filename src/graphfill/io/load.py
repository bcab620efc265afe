"""Read a network from any source, with whatever is joined to it."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphfill.errors import InputError
from graphfill.io.attributes import node_positions
from graphfill.io.derived import without_derived_columns
from graphfill.io.edge_facts import with_sites
from graphfill.io.formats.arrays import from_arrays, from_pairs, named_arrays
from graphfill.io.formats.detection import read_network_file
from graphfill.io.formats.geography import from_table
from graphfill.io.formats.graphs import from_networkx, is_networkx
from graphfill.io.formats.matrices import from_matrix
from graphfill.io.geo.cutting import along_whole_lines, with_rows_for_lines
from graphfill.io.geo.shapes import map_notes
from graphfill.io.gmns import with_one_boundary_column
from graphfill.io.ids import lookalikes
from graphfill.io.joins.flows import join_readings
from graphfill.io.joins.heads import with_gauge_periods, with_heads
from graphfill.io.joins.node_periods import with_node_periods
from graphfill.io.joins.node_tables import join_nodes
from graphfill.io.kinds import with_kind_of_flow
from graphfill.io.labeled import with_node_data
from graphfill.io.netting import drop_zones, net_links
from graphfill.io.network import Network
from graphfill.io.options import DEFAULTS, ReadOptions, how_to_set
from graphfill.io.plausibility import plausible
from graphfill.io.selections import as_selection, edge_names, read_node_set, with_pairs_split
from graphfill.io.sources import (
    is_path,
    is_rows,
    read_node_table,
    read_table,
    unwrapped,
    with_index_kept,
)
from graphfill.io.tables import names
from graphfill.io.tables.codes import measured_at_nodes
from graphfill.io.tables.table import MissingColumnError, Table
from graphfill.io.times.absences import noting_absent_times, with_absent_times
from graphfill.io.times.node_series import as_long
from graphfill.io.times.recognition import with_times_named
from graphfill.support.validation import checked
from graphfill.support.wording import counted


def read_network(
    source: Any,
    options: ReadOptions = DEFAULTS,
    *,
    readings: Any = None,
    nodes: Any = None,
    boundary: Any = None,
    nonnegative: bool | None = None,
) -> Network:
    """A network for flow jobs, from a path, a DataFrame, a networkx graph or a SciPy matrix.

    `readings` and `nodes` are tables: paths or DataFrames. Readings may also be a Series or a
    dict from edge ids, or from pairs of end nodes, to flows, or a sequence with one per edge.
    `boundary` lists nodes where flow may enter or leave, and `nonnegative` is the user's word on
    whether flows are counts. The result's `problem` is what a method is given.
    """
    if options.two_way and (options.net or options.drop_zones):
        raise InputError("Sums of both directions give no net flow: leave out net and drop_zones.")
    nonnegative = checked(nonnegative, bool | None, "nonnegative")
    if readings is None:
        network = _read_with_nodes(source, options, nodes, over_time=options)
    else:
        network = _read_for_readings(source, options, nodes)
    if nonnegative is not None:
        network = network.knowing(counts=nonnegative)
    if readings is not None:
        ids = edge_names(network)
        table = read_table(
            _with_ends(network.whole, readings),
            _joined(source, options),
            "The table of readings",
            ids,
        )
        table = with_times_named(table, options, ids)
        network = along_whole_lines(join_readings(network, with_pairs_split(table), options))
    if options.id_column is not None and readings is None and network.edge_ids is None:
        raise InputError(
            f"{network.name} has no column {options.id_column!r}, "
            f"which {how_to_set('id_column')} names."
        )
    if options.direction_column is not None and network.snaps is None:
        raise InputError(
            f"There are no counts at points, whose headings {how_to_set('direction_column')} names."
        )
    points = node_positions(network.problem) if network.coordinates is None else network.coordinates
    network = with_sites(network, options).knowing(coordinates=points)
    network = with_gauge_periods(network)
    if options.add_absent_times:
        network = with_node_periods(with_absent_times(network))
    else:
        network = noting_absent_times(with_node_periods(network))
    if network.water_model is not None:
        from graphfill.io.water.moments import with_water_model

        network = with_heads(with_water_model(network, options))
    network = plausible(_noting_lookalikes(network), options, nonnegative)
    if options.attributes is None:
        network = without_derived_columns(network)
    network = with_kind_of_flow(network, options, nonnegative)
    network = with_rows_for_lines(network.noting(*map_notes(network)), options)
    if options.drop_zones:
        network = drop_zones(network)
    if options.net:
        network = net_links(network)
    return network if boundary is None else _with_boundary(network, boundary, options)


def read_labeled_network(
    source: Any,
    options: ReadOptions = DEFAULTS,
    *,
    labels: Any = None,
    nodes: Any = None,
    features: Any = None,
    needs_labels: bool = True,
    as_benchmark: bool = False,
) -> Network:
    """A network for node jobs, whose `labeled()` is what a method is given.

    `labels` is a path, a DataFrame, or a Series or dict from nodes to classes. Left out, they come
    from the network's own file or from the table of `nodes`. `features` has a row per node number.
    `as_benchmark` keeps the labels outside a table's train_mask, and finds its `fixed_splits`.
    """
    of_edges = replace(options, ignore_flows=True, attributes=(), categories=None)
    network = _read_with_nodes(source, of_edges, None)
    if network.graph.weight is None and (weight := _weight_column(network)):
        network = network.noting(
            f"The edges' column {weight!r} is ignored. To use it, set {how_to_set('weighted')}."
        )
    if options.directed is not None:
        network = replace(network, directed=options.directed)
    ids = network.node_ids
    if isinstance(labels, pd.Series) and isinstance(labels.name, str):
        network = replace(network, label_name=labels.name)
    if labels is not None:
        labels = read_node_table(labels, _joined(source, options), "The table of labels", ids)
    if isinstance(nodes, dict) and all(isinstance(row, dict) for row in nodes.values()):
        nodes = pd.DataFrame(nodes.values(), pd.Index(list(nodes), tupleize_cols=False))
    if isinstance(nodes, pd.Series | pd.DataFrame):
        nodes = with_index_kept(pd.DataFrame(nodes), ids)
    if nodes is not None:
        nodes = read_node_table(nodes, replace(options, sheet=None), "The node table", ids)
    network = with_node_data(
        network,
        options,
        labels=labels,
        nodes=nodes,
        features=features,
        needs_labels=needs_labels,
        as_benchmark=as_benchmark,
    )
    return _noting_lookalikes(network)


def _noting_lookalikes(network: Network) -> Network:
    if (twins := lookalikes(network.node_ids)) is None:
        return network
    one, other, count = twins
    more = f", as are {counted(count - 1, 'more such pair')}" if count > 1 else ""
    return network.noting(
        f"{one!r} and {other!r} are two nodes{more}. If they are one, spell them alike."
    )


def _weight_column(network: Network) -> str | None:
    return Table.of(network.name, network.edge_columns).named(names.WEIGHT)


def _with_ends(network: Network, readings: Any) -> Any:
    """A bare sequence of flows goes by the order of the edges, whatever their ids."""
    readings = unwrapped(readings)
    is_array = isinstance(readings, np.ndarray) and readings.ndim == 1
    if not (is_array or isinstance(readings, list)) or is_rows(readings):
        return readings
    if len(readings) != network.graph.n_edges:
        raise InputError(
            f"The readings have {len(readings):,} entries, but a list needs one for each of the "
            f"{network.graph.n_edges:,} edges of {network.name}."
        )
    return network.edges[["source", "target"]].assign(flow=readings)


def _with_boundary(network: Network, boundary: Any, options: ReadOptions) -> Network:
    """The nodes that the user names add to the file's own boundary."""
    named = np.zeros(network.graph.n_nodes, bool)
    named[read_node_set(network, as_selection(boundary), options.encoding)] = True
    own = network.problem.boundary
    return network.knowing(
        boundary=named if own is None else named | own,
        named_boundary=named if named.any() else None,
    )


def _read_for_readings(source: Any, options: ReadOptions, nodes: Any) -> Network:
    """Read the network without the options that describe the readings' table."""
    own = replace(options, flow_column=None, time_column=None, period_columns=(), error_column=None)
    try:
        network = _read_with_nodes(source, own, nodes, options)
    except MissingColumnError as missing:
        try:
            own = replace(own, source_column=None, target_column=None)
            network = _read_with_nodes(source, own, nodes, options)
        except InputError:
            raise missing from None
    # A column of the readings' own name holds readings too, wherever it stands.
    flows = {names.plain(str(name)) for name in (options.flow_column, *options.period_columns)}
    attributes = network.problem.attributes.items()
    return network.knowing(attributes={n: v for n, v in attributes if names.plain(n) not in flows})


def _joined(source: Any, options: ReadOptions) -> ReadOptions:
    """The options for readings or labels, to which `sheet` applies if the network has none."""
    has_sheets = is_path(source) and re.search(r"\.(xls[xm]|gpkg)\b", str(source), re.IGNORECASE)
    return replace(options, sheet=options.values_sheet or (None if has_sheets else options.sheet))


def _read_with_nodes(
    source: Any, options: ReadOptions, nodes: Any, over_time: ReadOptions | None = None
) -> Network:
    """`over_time` are the options for a node table that may have times."""
    network = _read(source, options)
    network = replace(network, crs=network.crs or options.crs)
    if nodes is None:
        return network
    table = read_table(nodes, replace(options, sheet=None), "The node table", network.node_ids)
    if over_time is not None:
        table = with_times_named(table, over_time, network.node_ids)
        table = as_long(table, network.node_ids, over_time)
        gauges = network.problem.resistance is not None
        table = measured_at_nodes(table, options.missing, gauges=gauges)
    return join_nodes(network, with_one_boundary_column(table), over_time or options)


def _is_adjacency(frame: pd.DataFrame) -> bool:
    """A row and a column per node. Up to three nameless columns are source, target and flow."""
    is_square = frame.index.equals(frame.columns) and not frame.empty
    is_edge_list = is_square and len(frame) <= 3 and list(frame.columns) == list(range(len(frame)))
    return is_square and not is_edge_list and all(map(pd.api.types.is_numeric_dtype, frame.dtypes))


def _read(source: Any, options: ReadOptions) -> Network:
    if isinstance(source, Network):
        return source
    if is_path(source):
        return read_network_file(Path(source).expanduser(), options)
    if isinstance(source, pd.DataFrame) and _is_adjacency(source):
        matrix = sparse.coo_array(source.to_numpy(float, na_value=np.nan))
        return replace(from_matrix(matrix, options, "The matrix"), node_ids=source.index)
    if isinstance(source, pd.DataFrame):
        return from_table(read_table(source, options, "The table of edges"), options)
    if sparse.issparse(source):
        return from_matrix(source, options, "The matrix")
    if is_networkx(source):
        return from_networkx(source, options, "The graph")
    if (arrays := named_arrays(source)) is not None:
        return from_arrays(arrays, options, "The graph")
    if np.iterable(source) and not isinstance(source, dict | bytes):
        return from_pairs(source, options, "The list of edges")
    raise InputError(
        "A network is a path, a DataFrame, a networkx graph, a SciPy sparse matrix, or an array or "
        f"list of pairs, not {type(source).__name__}."
    )
