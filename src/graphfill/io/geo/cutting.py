"""Make a network of lines whose end nodes have no names, by cutting them where they meet."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from graphfill.io.edge_lists import assemble
from graphfill.io.geo.noding import Noding, node_lines
from graphfill.io.geo.systems import Ground
from graphfill.io.ids import spelled
from graphfill.io.network import Cut, Network
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.tables import names
from graphfill.io.tables.table import Table
from graphfill.support.arrays import Floats, Geometries, Ints
from graphfill.support.wording import counted

_NO = ("", "0", "no", "n", "false", "f", "none", "null", "nan")
_LEVEL = r"[+-]?\d"


def network_of_lines(
    table: Table, lines: Geometries, crs: str | None, options: ReadOptions
) -> Network:
    ground = Ground.under(lines, crs)
    gap = ground.grain if options.join_distance is None else options.join_distance
    noding = node_lines(lines, _levels(table), ground, gap)
    tail, head = noding.ends
    whole = assemble(table, options, tail, head, pd.RangeIndex(noding.graph.n_nodes))
    whole = replace(
        whole, coordinates=noding.coordinates, geometry=lines[whole.rows], has_own_node_ids=False
    ).noting(*_notes(table, noding, ground.spell(gap)))
    kept = np.isin(noding.line, whole.rows)
    if kept.sum() == whole.graph.n_edges:
        return whole
    line = np.searchsorted(whole.rows, noding.line[kept])
    graph = replace(noding.graph, tail=noding.graph.tail[kept], head=noding.graph.head[kept])
    pieces = _by_piece(Cut(whole, line, noding.lengths[kept])).knowing(
        graph=replace(graph, **_on_pieces(whole.graph, line, but=("tail", "head")))
    )
    cut = counted(np.count_nonzero(np.bincount(line) > 1), "line")
    return replace(pieces, geometry=noding.pieces[kept]).noting(
        f"Cut {cut} where others meet them mid-way, which gives {line.size:,} edges."
    )


def along_whole_lines(network: Network) -> Network:
    """Extend what a joined table says of a line, from the stretch that stands for it."""
    if (cut := network.cut) is None:
        return network
    facts = {
        name: np.where(np.isnan(values), values[..., cut.longest()[cut.line]], values)
        for name in ("capacity", "prior")
        if (values := getattr(network.problem, name)) is not None
    }
    return network.knowing(**facts)


def with_rows_for_lines(network: Network, options: ReadOptions) -> Network:
    """Say what the row of a cut line means, or let each stretch have its own."""
    if network.cut is None or options.split_lines or options.net:
        return replace(network, cut=None)
    return network.noting(
        "Each line keeps one row, which is about its counted stretch or else its longest. "
        f"For a row per stretch, set {how_to_set('split_lines')}."
    )


def _by_piece(cut: Cut) -> Network:
    """Each piece has its line's columns, and its share of the length and the travel time."""
    whole, line = cut.whole, cut.line
    total = np.bincount(line, cut.length)[line]
    share = np.divide(cut.length, total, out=np.ones(line.size), where=total > 0)
    facts = _on_pieces(whole.problem, line)
    if "travel_cost" in facts:
        facts["travel_cost"] = facts["travel_cost"] * share
    attributes = {
        name: values[line] * share if _is_length(name, values) else values[line]
        for name, values in whole.problem.attributes.items()
    }
    readings = whole.problem.readings
    edge = cut.longest()[readings.edge]
    return replace(
        whole.knowing(
            readings=replace(readings, edge=edge, site=edge), attributes=attributes, **facts
        ),
        **_on_pieces(whole, line, but=("coordinates", "first_rows")),
        first_rows=whole.rows[line],
        edge_columns=whole.edge_columns.take(line).reset_index(drop=True),
        edge_ids=None if whole.edge_ids is None else whole.edge_ids[line],
        cut=cut,
    )


def _on_pieces(holder: Any, line: Ints, but: tuple[str, ...] = ()) -> dict[str, Any]:
    """The arrays of what was read from a layer of lines all have an entry per line."""
    fields = {name: getattr(holder, name) for name in holder.__dataclass_fields__}
    return {
        name: values[..., line]
        for name, values in fields.items()
        if isinstance(values, np.ndarray) and name not in but
    }


def _is_length(name: str, values: Floats) -> bool:
    return values.dtype.kind == "f" and names.plain(name) in names.LENGTH + names.TRAVEL_COST


def _levels(table: Table) -> Ints:
    """Each line's level at its start, on its way and at its end. The ground is 0."""

    def stated(usual: tuple[str, ...], otherwise: Any) -> Any:
        if (column := table.named(usual)) is None:
            return otherwise
        words = spelled(table.frame[column]).str.strip()
        level = words.where(words.str.fullmatch(_LEVEL), "0").astype(int)
        return np.where(level == 0, otherwise, level)

    def marked(usual: tuple[str, ...]) -> Ints:
        if (column := table.named(usual)) is None:
            return np.zeros(len(table), np.int64)
        return 1 - spelled(table.frame[column]).str.strip().str.lower().isin(_NO)

    level = stated(names.LAYER, marked(names.BRIDGE) - marked(names.TUNNEL))
    return np.column_stack(
        [stated(names.START_LEVEL, level), level, stated(names.END_LEVEL, level)]
    )


def _notes(table: Table, noding: Noding, gap: str) -> list[str]:
    notes = [f"{table.name} names no end nodes: lines join where they meet, not where they cross."]
    if noding.n_gaps_closed:
        notes.append(
            f"Joined {counted(noding.n_gaps_closed, 'end')} to a line that lies within {gap}."
        )
    if noding.near_misses.size:
        notes.append(
            f"Left a gap of over {gap} between a dead end and a line nearby, at "
            f"{table.describe(noding.near_misses)}. "
            f"To close it, raise {how_to_set('join_distance')}."
        )
    return notes
