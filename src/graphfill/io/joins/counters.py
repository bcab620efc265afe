"""Turn counts at points into readings on lines.

A *counter* is the rows with one place, site and heading.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.graph import Graph
from graphfill.io.directions import BOTH
from graphfill.io.geo.coverage import COVER, WHOLE, coverage, verdicts
from graphfill.io.geo.headings import read_headings
from graphfill.io.geo.reporting import with_report
from graphfill.io.geo.snapping import Snaps, snap
from graphfill.io.ids import spelled
from graphfill.io.joins.lanes import summed_over_lanes
from graphfill.io.joins.points import Points
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.readings import ReadingColumns, attach_readings
from graphfill.io.tables import names
from graphfill.io.tables.table import Table
from graphfill.problems import NO_EDGE, Readings
from graphfill.support.arrays import Floats, Ints
from graphfill.support.wording import counted

_COUNTER = "graphfill counter"


def attach_counts(
    network: Network, table: Table, points: Points, columns: ReadingColumns, options: ReadOptions
) -> tuple[Network, Table, Ints, Floats]:
    """Also returns the rows that were used, and each one's edge and sign."""
    network, covers, counter = _snapped(network, table, points, columns.flows, options)
    table = replace(table, frame=table.frame.assign(**{_COUNTER: counter})).rows(counter >= 0)
    table = summed_over_lanes(table, [_COUNTER], columns)
    counter = table.frame[_COUNTER].to_numpy()
    graph, edge, sign = network.graph, covers["edge"].to_numpy(), covers["sign"].to_numpy()
    # Rows attach to counters as they would to edges, with the same rules for times and repeats.
    by_counter = replace(network, edge_ids=pd.Index(covers["label"]), cut=None).knowing(
        graph=Graph(graph.n_nodes, graph.tail[edge], graph.head[edge])
    )
    read = attach_readings(by_counter, table, options, columns, counter, sign[counter])
    readings, n_halves = _on_lines(read.problem.readings, covers)
    if n_halves:
        table = table.noting(
            f"Left out {counted(n_halves, 'sum')} in which a direction is missing."
        )
    joined = replace(read, edge_ids=network.edge_ids, cut=network.cut).knowing(
        graph=graph, readings=readings
    )
    return joined.noting(*table.notes), table, edge[counter], sign[counter]


def _on_lines(read: Readings, covers: pd.DataFrame) -> tuple[Readings, int]:
    """Average the counters of one line and direction, and add up the directions.

    Also counts the sums that lack one.
    """
    rows = covers.take(read.edge).assign(
        period=read.period, value=read.value, variance=read.error**2
    )
    keys, facts = ["period", *COVER], {"n_parts": "max", "site": "min"}
    groups = rows.groupby([*keys, "part"])
    means = groups.agg({"value": "mean", "variance": "mean", **facts})
    means = means.assign(variance=means["variance"] / groups.size()).reset_index()
    groups = means.groupby([*keys, means["part"] != WHOLE])
    sums = groups.agg(facts).join(groups[["value", "variance"]].sum(min_count=1))
    is_whole = groups.size() >= sums["n_parts"]
    sums = sums[is_whole].reset_index().drop_duplicates(keys)
    readings = Readings.on(
        sums["edge"].to_numpy(),
        sums["value"].to_numpy(),
        error=np.sqrt(sums["variance"].to_numpy()),
        **{name: sums[name].to_numpy() for name in ("opposite", "period", "site")},
    )
    return readings, int(np.sum(~is_whole))


def _snapped(
    network: Network, table: Table, points: Points, flows: tuple[str, ...], options: ReadOptions
) -> tuple[Network, pd.DataFrame, Ints]:
    """The network with its notes, what each counter covers, and each row's counter or −1."""
    counters, of_row = _distinct_counters(table, points)
    has_lanes = table.named(names.LANE) is not None
    # A counter that never counted has no say in what the others cover. A lane spoils its sum.
    is_read = table.frame[list(flows)].notna().any(axis="columns")
    active = (np.bincount(of_row, is_read) > 0) | has_lanes | (not is_read.any())
    counters = counters[active].reset_index(drop=True)

    snaps = snap(network, points.over, counters, totals=options.two_way)
    covers = coverage(network, table, counters, snaps, flows[0], options)
    left_out, doubts = verdicts(network, points.over, counters, snaps, covers, flows[0])
    used, number = left_out == "", np.arange(len(counters))
    # Each lane's detector may have a place of its own.
    lanes = covers.assign(number=number, name=counters["name"], used=used)
    same = lanes.groupby([*COVER, "part", "name", "used"] if has_lanes else "number")["number"]
    first = same.transform("min").to_numpy()
    covers = covers.assign(left_out=left_out, doubt=doubts, distinct=first == number)
    network = with_report(
        network.noting(*points.over.notes), table, points.over.ground, counters, snaps, covers
    )
    counter = np.full(active.size, -1)
    counter[active] = np.where(used, first, -1)
    has_parts = (covers["part"][used] != WHOLE).any()
    return _with_directions(network, snaps, flows[0], has_parts=has_parts), covers, counter[of_row]


def _with_directions(network: Network, snaps: Snaps, flow: str, *, has_parts: bool) -> Network:
    """Keep what the counts showed of the kind of flow, where the network's own file is silent."""
    if network.directions is not None:
        return network
    if has_parts and not network.problem.looks_like_counts:
        return replace(network, directions=np.full(network.graph.n_edges, BOTH))
    # Daily traffic is often listed under the one direction in which its road is drawn.
    return (
        network if names.is_daily_traffic(flow) else replace(network, directions=snaps.directions)
    )


def edges_at(network: Network, table: Table, points: Points) -> Ints:
    """The lines that a table's places mark: without a heading, both directions of a street."""
    counters = _distinct_counters(table, points)[0]
    snaps = snap(network, points.over, counters, totals=False)
    if (far := snaps.edge == NO_EDGE).any():
        raise InputError(
            f"{table.name}: no line lies near {counters['label'][far.argmax()]}. "
            f"If it is that far off, raise {how_to_set('snap_distance')}."
        )
    both = snaps.between & counters["bearing"].isna()
    return network.shown[network.line[np.append(snaps.edge, snaps.opposite[both])]]


def _distinct_counters(table: Table, points: Points) -> tuple[pd.DataFrame, Ints]:
    def words(column: str | None) -> pd.Index | str:
        return "" if column is None else spelled(table.frame[column])

    x, y = points.over.points.T
    rows = read_headings(table, points.heading).assign(x=x, y=y, street=words(points.street))
    # A layer's serial numbers differ for each row, also within one counter's series.
    is_name = names.plain(points.site or "") in names.SITE
    rows["name"] = words(points.site if is_name else None)
    of_row = rows.groupby(list(rows), sort=False, dropna=False).ngroup().to_numpy()
    first = np.unique(of_row, return_index=True)[1]
    label = f"{table.row_word} " + spelled(table.frame.index)
    if points.site:
        ids = spelled(table.frame[points.site])
        label = label.where(ids == "", f"{points.site if is_name else 'point'} " + ids)
    x, y = points.placed.points.T
    rows = rows.assign(
        course=points.over.course,
        label=label,
        given_x=x,
        given_y=y,
        given_heading=words(points.heading),
    )
    return rows.take(first).reset_index(drop=True), of_row
