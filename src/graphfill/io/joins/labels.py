"""Give a network's nodes their classes, from a table or from the network's own file."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.ids import ABSENT, most_alike, positions, spell, spelled
from graphfill.io.joins.keys import node_column
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.tables import names
from graphfill.io.tables.missing import is_code
from graphfill.io.tables.numbers import NOT_MEASURED
from graphfill.io.tables.table import Table, first_repeat
from graphfill.problems import FlowProblem
from graphfill.support.wording import counted


def own_labels(network: Network, options: ReadOptions) -> Network:
    """Take the classes from a node attribute."""
    table = Table.of(f"The nodes of {network.name}", network.node_columns)
    if not table.columns:
        raise InputError(f"{network.name} holds no classes. Give them in a file of labels.")
    column = table.find(options, "label_column", names.LABEL)
    if options.label_column is None and column is not None:
        values = spelled(table.frame[column])
        # In GML and GraphML, "label" is often the node's name.
        if values.is_unique and (other := table.named(names.LABEL, [column])):
            column = other
    if column is None:
        raise table.lacks("the class", "label_column")
    labels = table.frame[column]
    coded = is_code(labels, options.missing or ())
    network = replace(network, labels=labels.astype(object).where(~coded & (spelled(labels) != "")))
    return network.noting(f"Classes are the node attribute {column!r}.")


def join_labels(network: Network, table: Table, options: ReadOptions) -> Network:
    """Nodes that only the labels name are added, without edges."""
    network = network.noting(*table.notes)
    if len(table.columns) == 1 and len(table):
        table, note = _by_line_number(network, table)
        network, options = network.noting(note), replace(options, node_column=1, label_column=2)
    node, label = _columns(network, table, options)
    words = spelled(table.frame[label])
    if not (
        is_labeled := ~is_code(table.frame[label], options.missing or ()) & (words != "")
    ).all():
        table, words = table.rows(is_labeled), words[is_labeled]
    if not len(table):
        raise InputError(f"{table.name} has no labels: it is empty.")
    ids, labels = table.filled(node, "node"), table.frame[label]

    found = positions(network.node_ids, ids)
    if network.node_aliases is not None and np.all(found == ABSENT):
        aliased = positions(network.node_aliases, ids)
        if np.any(aliased != ABSENT):
            network, found = replace(network, node_ids=network.node_aliases), aliased
    absent = found == ABSENT
    if absent.all():
        raise InputError(
            f"No labeled node is in the graph: {table.name} has ids such as "
            f"{spell(ids.iloc[0])!r}, and {network.name} such as "
            f"{most_alike(network.node_ids, ids.iloc[0])!r}."
        )
    if absent.any():
        found[absent] = network.graph.n_nodes + pd.factorize(spelled(ids[absent]))[0]
    codes, classes = pd.factorize(words)
    rows = np.flatnonzero(~pd.Index(found * len(classes) + codes).duplicated())
    if repeat := first_repeat(found[rows]):
        one, other = (repr(spell(value)) for value in labels.iloc[rows[repeat]])
        name = spell(ids.iloc[rows[repeat[0]]])
        raise table.error(rows[repeat], f"the node {name!r} has two labels, {one} and {other}.")

    if absent.any():
        network = _with_more_nodes(network, pd.Index(ids.iloc[rows[absent[rows]]]), table.name)
    per_node = np.full(network.graph.n_nodes, np.nan, dtype=object)
    per_node[found] = labels.to_numpy(dtype=object)
    network = replace(network, labels=pd.Series(per_node, dtype=object, copy=False))
    return network.noting(*_doubtful_classes(table.name, classes))


def _doubtful_classes(source: str, classes: pd.Index) -> Iterator[str]:
    """Classes stay as they are spelled, which may not be what was meant."""
    folded = classes.str.casefold()
    if repeat := first_repeat(folded):
        yield f"{source}: {classes[repeat[0]]!r} and {classes[repeat[1]]!r} are two classes."
    if len(missing := classes[folded.isin(NOT_MEASURED)]):
        yield f"{source}: {missing[0]!r} is a class. Leave the cell empty for an unlabeled node."


def _columns(network: Network, table: Table, options: ReadOptions) -> tuple[str, str]:
    label = table.find(options, "label_column", names.LABEL)
    node = table.find(options, "node_column", ()) or node_column(table, network.node_ids, label)
    free = [column for column in table.columns if column not in (node, label)]
    if label is None and len(free) == 1:
        label = free[0]
    if node is None or label is None:
        raise table.lacks("the node, and which the class", "node_column", "label_column")
    return node, label


def _by_line_number(network: Network, table: Table) -> tuple[Table, str]:
    """One class per line, for the nodes numbered from 0, or from 1 if there is no node 0."""
    lines = table.frame.index.to_numpy()
    first_id = int(positions(network.node_ids, ["0"])[0] == ABSENT)
    first_line = lines[0]
    ids = pd.Index(lines - first_line + first_id)
    every_id = pd.RangeIndex(first_id, ids[-1] + 1)
    if np.any(positions(every_id, network.node_ids) == ABSENT):
        raise InputError(
            f"{table.name} has one column, so it must give a class for each node by line number, "
            f"but the nodes of {network.name} are not all among {first_id} to {ids[-1]}. "
            f"Give two columns, node and label, or set {how_to_set('header')}."
        )
    if network.node_ids.dtype.kind != "i":
        ids = spelled(ids)
    frame = pd.DataFrame({"node": ids, "label": table.frame.iloc[:, 0].array}, index=lines)
    note = (
        f"{table.name}: {table.row_word} {first_line} is the class of node {first_id}, and so on."
    )
    return replace(table, frame=frame), note


def _with_more_nodes(network: Network, ids: pd.Index, source: str) -> Network:
    known = network.node_ids
    if known.dtype != ids.dtype:
        known, ids = known.astype(object), ids.astype(object)
    coordinates = network.coordinates
    if coordinates is not None:
        coordinates = np.vstack([coordinates, np.full((len(ids), 2), np.nan)])
    return replace(
        network,
        problem=FlowProblem(replace(network.graph, n_nodes=len(known) + len(ids))),
        node_ids=known.append(ids),
        coordinates=coordinates,
    ).noting(
        f"{source} names {counted(len(ids), 'node')} in no edge of {network.name}, such as "
        f"{spell(ids[0])!r}. Those come back as given."
    )
