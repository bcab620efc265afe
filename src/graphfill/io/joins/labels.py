"""Give a network's nodes their classes, from a table or from the network's own file."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graphfill.errors import InputError
from graphfill.io.ids import (
    ABSENT,
    as_seen,
    lookalikes,
    merged,
    positions,
    spell,
    spelled,
)
from graphfill.io.joins.keys import key_notes, node_column
from graphfill.io.joins.node_rows import NodeRows, with_nodes_named
from graphfill.io.leaks import holds_statuses
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.tables import names
from graphfill.io.tables.missing import IF_NONE, is_code
from graphfill.io.tables.numbers import NOT_MEASURED
from graphfill.io.tables.table import NAMELESS_FIRST, Table, first_repeat
from graphfill.support.arrays import Ints, Mask
from graphfill.support.wording import listed

_MANY_CLASSES = 10
_ONLY_CLASS = ("label", "labels", "class", "target", "gt")
_MAY_BE_NONE = r"-1|-100|-9+|9{3,}|unknown|unlabell?ed|unclassified|missing|#[\w/]+[!?]"


def own_table(network: Network) -> Table:
    return Table.of(f"The nodes of {network.name}", network.node_columns)


def holds_classes(table: Table, network: Network, options: ReadOptions) -> bool:
    if options.label_column is not None:
        return table.lookup(options.label_column) is not None
    return _own_class_column(table, options, network.node_ids) is not None


def own_labels(network: Network, options: ReadOptions) -> Network:
    """Take the classes from a node attribute."""
    table = own_table(network)
    if not table.columns:
        raise InputError(f"{network.name} holds no classes. Give them in a file of labels.")
    if (column := _own_class_column(table, options, network.node_ids)) is None:
        raise table.lacks("the class", "label_column")
    network = network.noting(f"Classes are the node attribute {column!r}.")
    is_labeled = _is_labeled(table.frame[column], options)
    if column == "label" and "status" in table.columns and holds_statuses(table.frame["status"]):
        is_labeled &= spelled(table.frame["status"]) != "estimated"
        network = network.noting("Labels whose status is 'estimated' are estimated again.")
    labels = np.full(network.graph.n_nodes, np.nan, object)
    found, _, notes = _classes(network.name, table.frame[column][is_labeled])
    labels[np.flatnonzero(is_labeled)] = found
    network = replace(
        network, labels=pd.Series(labels, dtype=object), label_name=column, has_own_labels=True
    )
    if (mask := table.named(names.TRAIN_MASK)) and not network.seed_sets:
        network = replace(network, seed_sets=(np.flatnonzero(table.flags(mask)),))
    return network.noting(*notes)


def _own_class_column(table: Table, options: ReadOptions, nodes: pd.Index) -> str | None:
    column = _class_column(table, options, nodes)
    return table.named(["y"]) if column is None and table.named(names.TRAIN_MASK) else column


def given_labels(network: Network) -> Mask:
    """Of the network's own labels, only those in its train_mask count as given."""
    assert network.labels is not None
    table, given = own_table(network), network.labels.notna().to_numpy(copy=True)
    if network.has_own_labels and (mask := table.named(names.TRAIN_MASK)):
        given[: len(table)] &= table.flags(mask)
    return given


def with_training_labels(network: Network) -> Network:
    """The network with no labels but those that count as given."""
    if (mask := own_table(network).named(names.TRAIN_MASK)) is None or network.labels is None:
        return network
    if not network.has_own_labels:
        return network.noting(f"Labels were given, so the {mask} of {network.name} is ignored.")
    first = f", the first of {len(network.seed_sets)}" if len(network.seed_sets) > 1 else ""
    return replace(network, labels=network.labels.where(given_labels(network))).noting(
        f"Only the labels in the {mask} of {network.name}{first} are taken as given."
    )


def join_labels(
    network: Network,
    table: Table,
    options: ReadOptions,
    *,
    needs_labels: bool = True,
    masked: bool = True,
) -> tuple[Network, NodeRows | None]:
    """Nodes that only the labels name are added. Also returns the rows, if they say more."""
    network = network.noting(*table.notes)
    if len(table.columns) == 1 and len(table):
        table, note = _by_line_number(network, table)
        network, options = network.noting(note), replace(options, node_column=1, label_column=2)
    node, label = _columns(network, table, options)
    network = network.noting(*key_notes(table, node, options))
    if options.label_column is None and len(table.columns) > 2 + (NAMELESS_FIRST in table.columns):
        network = network.noting(f"Classes are the column {label!r} of {table.name}.")
    is_labeled = _is_labeled(table.frame[label], options)
    if masked and (mask := table.named(names.TRAIN_MASK)):
        is_labeled &= table.flags(mask)
        network = network.noting(f"{table.name}: only the labels in its {mask} are taken as given.")
    if needs_labels and not is_labeled.any():
        raise InputError(f"{table.name} has no labels: it is empty.")
    network = replace(network, label_name=label if table.has_header else network.label_name)
    # Beside attributes, a row without a class still says something of its node.
    says_more = len(table.columns) > 2
    kept = is_labeled | (says_more & (spelled(table.frame[node]) != ""))
    whole = table if kept.all() else table.rows(kept)
    ids, is_labeled = whole.ids(node, "node"), is_labeled[kept]
    found = np.arange(0)
    if len(ids):
        network, found = with_nodes_named(network, ids, table.name, "No labeled node")
    beside = None
    if says_more and pd.Index(found).is_unique:
        beside = NodeRows(replace(whole, frame=whole.frame.drop(columns=label)), found, node)
    elif says_more and not is_labeled.all():
        network = network.noting(f"{table.name} has a node twice, so it gives no attributes.")

    table = replace(whole, frame=whole.frame.loc[is_labeled, [label]])
    ids, found = ids[is_labeled], found[is_labeled]
    labels, codes, notes = _classes(table.name, table.frame[label])
    rows = np.flatnonzero(~pd.Index(found * len(table) + codes).duplicated())
    if repeat := first_repeat(found[rows]):
        one, other = (repr(spell(value)) for value in labels[rows[repeat]])
        name = spell(ids.iloc[rows[repeat[0]]])
        raise table.error(rows[repeat], f"the node {name!r} has two labels, {one} and {other}.")

    per_node = np.full(network.graph.n_nodes, np.nan, dtype=object)
    per_node[found] = labels
    network = replace(network, labels=pd.Series(per_node, dtype=object, copy=False))
    return network.noting(*notes), beside


def _is_labeled(cells: pd.Series, options: ReadOptions) -> Mask:
    return ~is_code(cells, options.missing or ()) & (spelled(cells).str.strip() != "")


def _classes(source: str, cells: pd.Series) -> tuple[NDArray[np.object_], Ints, list[str]]:
    """Each cell's class in its first spelling, the class's number, and any notes."""
    codes, words = pd.factorize(spelled(cells))
    if alike := merged(words):
        codes, words = alike[0][codes], words[alike[1]]
    first = np.unique(codes, return_index=True)[1]
    classes = cells.iloc[first].to_numpy(dtype=object)
    return classes[codes], codes, list(_doubtful_classes(source, words, np.bincount(codes)))


def _doubtful_classes(source: str, classes: pd.Index, sizes: Ints) -> Iterator[str]:
    """Classes stay as they are spelled, which may not be what was meant."""
    if twins := lookalikes(classes):
        yield f"{source}: {twins[0]!r} and {twins[1]!r} are two classes."
    words = as_seen(classes).str.lower()
    may_be_none = words.isin(NOT_MEASURED) | words.str.fullmatch(_MAY_BE_NONE)
    # Beside 1 alone, −1 is the usual name of the other class.
    if set(words) == {"-1", "1"}:
        may_be_none &= sizes > 0.9 * sizes.sum()
    for word in classes[may_be_none][:3]:
        yield f"{source}: {word!r} is a class. {IF_NONE}"


def _class_column(table: Table, options: ReadOptions, nodes: pd.Index) -> str | None:
    """The column that is chosen or has a usual name. Gephi and GML call a node's name its label."""
    usual = table.find(options, "label_column", names.LABEL)
    if options.label_column is not None:
        return usual
    others = [column for column in table.columns if column != usual]
    rivals = [c for c in others if names.is_class(c) or names.plain(c) in names.LABEL]
    rivals = [c for c in rivals if len(table) < _MANY_CLASSES or not _holds_names(table.frame[c])]
    if usual is None:  # Of two columns, the ids may be the one called group_id.
        return rivals[0] if len(rivals) == 1 and len(others) != 2 else None
    if not _holds_names(table.frame[usual]):
        return usual
    # One labeled node for each class also makes a column without repeats, but a short one.
    n_filled = np.sum(spelled(table.frame[usual]) != "")
    is_of_gephi = table.named(["timeset", "modularityclass"]) is not None
    is_long = n_filled >= _MANY_CLASSES and len(others) > 1
    is_whole = n_filled > max(0.9 * len(nodes), 3)
    if not (is_of_gephi or is_long or is_whole or (rivals and n_filled in (0, len(nodes)))):
        return usual
    if len(rivals) == 1:
        return rivals[0]
    raise InputError(
        f"{table.name}: the column {usual!r} holds a name for each node, and no classes. Among its "
        f"columns ({', '.join(table.columns[:20])}), choose with {how_to_set('label_column')}."
    )


def gappy_class_column(table: Table, network: Network, options: ReadOptions) -> str | None:
    """The column of classes by its blanks, where no name tells it or the named one is full."""
    n_nodes = network.graph.n_nodes
    if len(table.columns) < 2 or len(table) < 0.9 * n_nodes or table.named(names.TRAIN_MASK):
        return None
    named = _class_column(table, options, network.node_ids)
    n_named = len(table) if named is None else _is_labeled(table.frame[named], options).sum()
    is_full = n_named >= max(len(table), n_nodes) or named is None
    word = names.plain(named or "")
    if word in _ONLY_CLASS or n_named < 0.9 * n_nodes or (word in names.LABEL and not is_full):
        return None
    sizes = {}
    for column, cells in table.frame.items():
        if column != named and (options.missing or _has_blanks(cells)):
            words = spelled(cells[_is_labeled(cells, options)])
            if len(words) < n_named and _may_be_classes(words):
                sizes[str(column)] = len(words)
    rivals = [column for column, size in sizes.items() if 2 * size < n_named]
    rivals = rivals or (list(sizes) if is_full else [])
    if len(rivals) > 1 or (rivals and not is_full):
        raise InputError(
            f"{table.name}: the classes may be in any of the columns "
            f"{listed([repr(column) for column in (named, *rivals[:20]) if column])}. "
            f"Choose with {how_to_set('label_column')}."
        )
    return rivals[0] if rivals else None


def _has_blanks(cells: pd.Series) -> bool:
    """Quicker than `_is_labeled`, for tables with thousands of columns."""
    if cells.hasnans or cells.dtype.kind != "O":
        return bool(cells.hasnans)
    return "" in (spelled(cells) if cells.dtype == object else cells).unique().tolist()


def _may_be_classes(words: pd.Index) -> bool:
    """Whether a few values recur, none of which is a fraction."""
    distinct = words.unique()
    is_few = 2 <= len(distinct) <= np.clip(len(words) / 2, 2, 5 * _MANY_CLASSES)
    return bool(is_few and not distinct.str.fullmatch(r"-?\d*[.,]\d*[1-9]\d*").any())


def _holds_names(cells: pd.Series) -> bool:
    """Whether hardly any value is there twice."""
    words = spelled(cells)
    words = words[words != ""]
    return bool(words.nunique() >= 0.9 * len(words))


def _columns(network: Network, table: Table, options: ReadOptions) -> tuple[str, str]:
    label = _class_column(table, options, network.node_ids)
    node = table.find(options, "node_column", ()) or node_column(table, network.node_ids, label)
    free = [column for column in table.columns if column not in (node, label)]
    if table.has_header and len(free) > 1:
        free = [column for column in free if column != NAMELESS_FIRST]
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
