"""Choose and gather what the tables and matrices of a job say about its nodes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from graphfill.errors import InputError
from graphfill.io.classes import numbered_classes
from graphfill.io.features import by_node, side_by_side
from graphfill.io.geo.columns import positions_in, shape_column
from graphfill.io.ids import spell, spelled
from graphfill.io.joins.node_rows import NodeRows
from graphfill.io.leaks import KnownClasses, is_bookkeeping, is_filled, is_split, tells_rows_apart
from graphfill.io.network import Network
from graphfill.io.node_values import column_values, sparse_columns
from graphfill.io.options import Column, ReadOptions, how_to_set
from graphfill.io.tables import names
from graphfill.problems import UNKNOWN
from graphfill.support.arrays import Attribute, Mask, Matrix
from graphfill.support.wording import listed

_COLUMNS_NAMED = 5
_NO_VALUES = "neither numbers, categories nor vectors of one length"


def with_attributes(
    network: Network,
    described: Sequence[NodeRows],
    matrices: Sequence[Matrix],
    given: Mask,
    options: ReadOptions,
) -> Network:
    """Of two columns with one name, the later table's counts. `given` marks the known labels."""
    assert network.labels is not None
    labels, classes = numbered_classes(network.labels)
    known = KnownClasses(labels, spelled(classes), network.label_name, given)
    if options.attributes is None:
        chosen = {
            column: rows
            for rows in map(_with_points_as_columns, described)
            for column in rows.table.columns
            if column not in (rows.key, network.label_name)
            and not is_bookkeeping(rows.table, column, known.names)
        }
    else:
        chosen = dict(_named(network, described, column) for column in options.attributes)

    coded = {_named(network, described, name, "categories")[0] for name in options.categories or ()}
    notes: list[str] = []
    attributes, blocks, left_out = {}, list(matrices), defaultdict(list)
    for rows in dict.fromkeys(chosen.values()):
        kinds = rows.table.frame.dtypes.items()
        thin = [
            c for c, kind in kinds if isinstance(kind, pd.SparseDtype) and chosen.get(c) is rows
        ]
        if thin:
            matrix = sparse_columns([rows.table.frame[column].array for column in thin])
            blocks.append(by_node(matrix, rows.node, network.graph.n_nodes))
            for column in thin:
                del chosen[column]
    for column, rows in chosen.items():
        try:
            in_rows = column_values(
                rows.table, column, options, notes.append, is_category=column in coded
            )
            if in_rows is None:
                raise InputError(f"{rows.table.name}: the column {column!r} holds {_NO_VALUES}.")
        except InputError as error:
            if options.attributes is not None:
                raise
            notes.append(f"{error} That column is no attribute.")
            continue
        values = _by_node(in_rows, rows, network.graph.n_nodes)
        cells = rows.table.frame[column]
        if options.attributes is not None and (why := _uselessness(column, cells, in_rows)):
            notes.append(f"{rows.table.name}: nothing can be learned from {column!r}, which {why}.")
        if not is_filled(in_rows).any():
            continue
        if options.attributes is None and (why := _flaw(column, cells, in_rows, values, known)):
            left_out[why].append(column)
        elif values.ndim > 1:
            blocks.append(values)
        else:
            attributes[column] = values
    features = side_by_side(blocks)
    if options.attributes is None:
        attributes, features, defaulted = _without_defaults(attributes, features, known)
        if defaulted:
            left_out["having one value for all nodes but labeled ones"] = defaulted
    notes += (
        f"Left out of the attributes, for {why}: "
        f"{listed([repr(column) for column in columns[:_COLUMNS_NAMED]], len(columns))}. "
        f"To choose the columns yourself, set {how_to_set('attributes')}."
        for why, columns in left_out.items()
    )
    network = replace(network, node_attributes=attributes, node_features=features)
    return network.noting(*notes)


def _flaw(
    column: str, cells: pd.Series, in_rows: Attribute, values: Attribute, known: KnownClasses
) -> str | None:
    if known.are_alone_in(values):
        return "being filled only for labeled nodes"
    if in_rows.ndim == 1 and tells_rows_apart(column, cells, in_rows):
        return "holding ids or free text"
    if in_rows.dtype.kind != "f" and is_split(cells, in_rows):
        return "telling training nodes from test nodes"
    if known.are_repeated_by(column, cells, values):
        return "repeating the classes"
    return None


def _uselessness(column: str, cells: pd.Series, in_rows: Attribute) -> str | None:
    if not is_filled(in_rows).any():
        return "is empty"
    if in_rows.dtype.kind != "f" and tells_rows_apart(column, cells, in_rows):
        return f"holds text that hardly ever recurs, such as {spell(cells.dropna().iloc[0])[:40]!r}"
    return None


def _without_defaults(
    attributes: dict[str, Attribute], features: Matrix | None, known: KnownClasses
) -> tuple[dict[str, Attribute], Matrix | None, list[str]]:
    """Leave out, and name, what was set for labeled nodes only. Features keep their positions."""
    n_columns = len(attributes) + (0 if features is None else features.shape[1])
    found = [
        name
        for name, values in attributes.items()
        if known.may_be_constant(values)
        and known.vary_alone_in(np.where(is_filled(values), values, np.nan)[:, None], n_columns)[0]
    ]
    attributes = {name: values for name, values in attributes.items() if name not in found}
    if features is not None and (alone := known.vary_alone_in(features, n_columns)).any():
        found += [f"feature {column}" for column in np.flatnonzero(alone)]
        if isinstance(features, np.ndarray):
            features = np.where(alone, 0, features)
        else:
            features = sparse.csr_array(features @ sparse.diags_array(~alone, dtype=features.dtype))
    return attributes, features, found


def _named(
    network: Network, described: Sequence[NodeRows], name: Column, option: str = "attributes"
) -> tuple[str, NodeRows]:
    if not described:
        raise InputError(
            f"There is no table with the column {name!r}, which {how_to_set(option)} names. "
            f"Give one with {how_to_set('nodes')}."
        )
    rows = next((rows for rows in described[::-1] if rows.table.lookup(name)), described[-1])
    column = rows.table.require(name, option)
    if column in (rows.key, network.label_name):
        raise InputError(
            f"{rows.table.name}: the column {column!r} holds the ids or the classes, so it can't "
            f"be among {how_to_set(option)}."
        )
    return column, rows


def _with_points_as_columns(rows: NodeRows) -> NodeRows:
    """Of a shape, only its position is an attribute."""
    table = rows.table
    if (column := shape_column(table.frame)) is None:
        return rows
    frame = table.frame.drop(columns=column)
    if not table.named(names.X) and not table.named(names.Y) and (placed := positions_in(table)):
        frame = frame.assign(x=placed.points[:, 0], y=placed.points[:, 1])
    return replace(rows, table=replace(table, frame=frame))


def _by_node(values: Attribute, rows: NodeRows, n_nodes: int) -> Attribute:
    if values.ndim > 1:
        return by_node(values, rows.node, n_nodes)
    spread = np.full(n_nodes, np.nan if values.dtype.kind == "f" else UNKNOWN)
    spread[rows.node] = values
    return spread
