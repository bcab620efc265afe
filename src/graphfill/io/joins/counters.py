"""Turn counts at points into readings on lines.

A *counter* is the rows with one place, site and heading. It covers a line, or two opposite lines
together; and either all of their flow, or a *part* that adds up with the other direction's.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.graph import Graph
from graphfill.io.directions import BOTH
from graphfill.io.geo.headings import read_headings
from graphfill.io.geo.snapping import Snaps, is_signed, snap
from graphfill.io.ids import spelled
from graphfill.io.joins.lanes import summed_over_lanes
from graphfill.io.joins.points import Points
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.readings import ReadingColumns, attach_readings
from graphfill.io.tables import names
from graphfill.io.tables.table import Table
from graphfill.problems import NO_EDGE, Readings
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.support.wording import counted, listed

_WHOLE = 0
_COUNTER = "graphfill counter"
_COVER = ["edge", "opposite"]
_COUNTERS_NAMED = 5
# A count whose heading is within 30° of the opposite of its line's belongs to another line.
_OPPOSED = -0.5
# A point is worth checking beyond this many metres, even on a map too coarse to leave it out.
_FAR = 30.0


def attach_counts(
    network: Network, table: Table, points: Points, columns: ReadingColumns, options: ReadOptions
) -> tuple[Network, Table, Ints, Floats]:
    """Also returns the rows that were used, and each one's edge and sign."""
    network, covers, counter = _snapped(network, table, points, columns.flows[0], options)
    table = replace(table, frame=table.frame.assign(**{_COUNTER: counter})).rows(counter >= 0)
    table = summed_over_lanes(table, [_COUNTER], columns)
    counter = table.frame[_COUNTER].to_numpy()
    graph, edge, sign = network.graph, covers["edge"].to_numpy(), covers["sign"].to_numpy()
    # Rows attach to counters as they would to edges, with the same rules for times and repeats.
    by_counter = replace(network, edge_ids=pd.Index(covers["label"]), cut=None).knowing(
        graph=Graph(graph.n_nodes, graph.tail[edge], graph.head[edge])
    )
    read = attach_readings(by_counter, table, options, columns, counter, sign[counter])
    joined = replace(read, edge_ids=network.edge_ids, cut=network.cut).knowing(
        graph=graph, readings=_on_lines(read.problem.readings, covers)
    )
    return joined.noting(*table.notes), table, edge[counter], sign[counter]


def _on_lines(read: Readings, covers: pd.DataFrame) -> Readings:
    """Average the counters of one line and direction, and add up the directions."""
    rows = covers.take(read.edge).assign(
        period=read.period, value=read.value, variance=read.error**2
    )
    keys, facts = ["period", *_COVER], {"n_parts": "max", "site": "min"}
    groups = rows.groupby([*keys, "part"])
    means = groups.agg({"value": "mean", "variance": "mean", **facts})
    means = means.assign(variance=means["variance"] / groups.size()).reset_index()
    groups = means.groupby([*keys, means["part"] != _WHOLE])
    sums = groups.agg(facts).join(groups[["value", "variance"]].sum(min_count=1))
    sums = sums[groups.size() >= sums["n_parts"]].reset_index().drop_duplicates(keys)
    return Readings.on(
        sums["edge"].to_numpy(),
        sums["value"].to_numpy(),
        error=np.sqrt(sums["variance"].to_numpy()),
        **{name: sums[name].to_numpy() for name in ("opposite", "period", "site")},
    )


def _snapped(
    network: Network, table: Table, points: Points, flow: str, options: ReadOptions
) -> tuple[Network, pd.DataFrame, Ints]:
    """The network with its notes, what each counter covers, and each row's counter or −1."""
    counters, of_row = _distinct_counters(table, points)
    snaps = snap(network, points.over, counters, totals=options.two_way)
    covers = _covers(network, table, counters, snaps, flow, options)
    left_out, doubts = _verdicts(network, points, counters, snaps, covers, flow)
    used = left_out == ""
    if not used.any():
        raise InputError(
            f"{table.name}: no count can be used. "
            + " ".join(_named("Left out", left_out, counters, snaps, points))
        )
    if table.named(names.LANE):
        # Each lane's detector may have a place of its own.
        lanes = covers.assign(name=counters["name"], used=used)
        same = lanes.groupby([*_COVER, "part", "name", "used"], sort=False).ngroup().to_numpy()
        of_row = np.unique(same, return_index=True)[1][same][of_row]
    directions = snaps.directions
    if directions is None and (covers["part"][used] != _WHOLE).any():
        directions = np.full(network.graph.n_edges, BOTH)
    network = replace(
        network,
        directions=directions,
        snaps=_report(network, counters, snaps, left_out, doubts),
        edge_columns=network.edge_columns.assign(
            snap_distance=_farthest(network, covers[used], snaps.distance[used])
        ),
    ).noting(
        *points.over.notes,
        *_findings(table, points, covers.take(np.unique(of_row[used[of_row]])), snaps, used),
        *_named("Left out", left_out, counters, snaps, points),
        *_named("Check", np.where(used, doubts, ""), counters, snaps, points),
    )
    return network, covers, np.where(used[of_row], of_row, -1)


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
    rows = rows.assign(label=label, given_x=x, given_y=y, given_heading=words(points.heading))
    return rows.take(first).reset_index(drop=True), of_row


def _covers(
    network: Network,
    table: Table,
    counters: pd.DataFrame,
    snaps: Snaps,
    flow: str,
    options: ReadOptions,
) -> pd.DataFrame:
    headed, coded = counters["bearing"].notna(), counters["code"] != ""
    is_total = options.two_way | counters["both"]
    undecided = snaps.between & ~is_total & ~headed & ~coded
    on_twins = snaps.twinned
    if (stuck := undecided & on_twins).any() and not names.is_daily_traffic(flow):
        raise InputError(
            f"{table.name}: {counters['label'][stuck.idxmax()]} lies on two opposite links of "
            f"{network.name}, and has no direction. If counts cover both directions, set "
            f"{how_to_set('two_way')}. If not, name a column of headings, such as NB or 270, with "
            f"{how_to_set('direction_column')}."
        )
    # Daily traffic covers both directions, unless the other carriageway has a count of its own.
    is_shared = on_twins | ~np.isin(snaps.opposite, snaps.edge)
    paired = is_total | snaps.between & coded | undecided & is_shared & names.is_daily_traffic(flow)
    paired &= snaps.opposite != NO_EDGE
    backwards = (snaps.agreement < 0) != (paired & (snaps.opposite < snaps.edge))
    part = np.where(headed, 1 + backwards, 3 + pd.factorize(counters["code"])[0])
    is_part = (headed | coded) & (paired | snaps.two_way) & (not is_signed(network))
    covers = pd.DataFrame(
        {
            "edge": np.where(paired, np.minimum(snaps.edge, snaps.opposite), snaps.edge),
            "opposite": np.where(paired, np.maximum(snaps.edge, snaps.opposite), NO_EDGE),
            "part": np.where(is_part, part, _WHOLE),
            "sign": np.where(is_signed(network) & (snaps.agreement < 0), -1.0, 1.0),
            "label": counters["label"],
        }
    )
    n_parts = covers[is_part].groupby(_COVER)["part"].transform("nunique")
    place = counters.groupby(["x", "y"], dropna=False).ngroup()
    site = counters["name"].where(counters["name"] != "", place.astype("str"))
    return covers.assign(
        n_parts=n_parts.reindex(covers.index, fill_value=1),
        site=covers["edge"]
        .where(covers["edge"] != NO_EDGE, network.graph.n_edges)
        .groupby(site)
        .transform("min"),
        is_stated_total=is_total,
        straddles=paired & undecided & ~on_twins,
    )


def _verdicts(
    network: Network,
    points: Points,
    counters: pd.DataFrame,
    snaps: Snaps,
    covers: pd.DataFrame,
    flow: str,
) -> tuple[np.ndarray, np.ndarray]:
    """For each counter, why it is left out, and why it is doubtful. Empty where it is not."""
    ground, reach = points.over.ground, points.over.reach
    is_alone = covers["opposite"] == NO_EDGE
    half = (covers["part"] != _WHOLE) & (covers["n_parts"] == 1) & ~covers["is_stated_total"]
    unsound = {
        "with no coordinates": counters[["given_x", "given_y"]].isna().any(axis="columns"),
        f"over {ground.spell(reach)} from any line, the limit that snap_distance sets": (
            snaps.edge == NO_EDGE
        ),
        "heading against a one-way line": ~snaps.two_way & (snaps.agreement < _OPPOSED),
        "for one direction of a two-way street": half & ~(is_alone & (network.directions is None)),
    }
    sound = ~np.any(list(unsound.values()), axis=0)
    unsound["for two lines, one of which has another count"] = _overlapping(covers, sound)
    unpaired = is_alone & (snaps.opposite != NO_EDGE) & counters["bearing"].isna()
    doubts = {
        "about as near to another line": snaps.rival | unpaired & snaps.between,
        "between two carriageways, taken to cover both": covers["straddles"],
        "with one direction only, taken as the line's whole flow": half,
        "beside a divided road, taken to cover the nearer carriageway alone": unpaired
        & names.is_daily_traffic(flow)
        & ~np.isin(snaps.opposite, covers["edge"]),
        "heading across the line": np.abs(snaps.agreement) < np.sin(np.radians(15)),
        "on a line with another street name": snaps.misnamed,
        "far from the line": snaps.distance > _FAR * (1 if ground.crs else ground.grain),
    }
    left_out, doubted = (np.select(list(d.values()), list(d), "") for d in (unsound, doubts))
    return left_out, doubted


def _overlapping(covers: pd.DataFrame, sound: Mask) -> Mask:
    """The sums that share a line with a count of that line alone, or with an earlier sum."""
    distinct = covers.loc[sound, _COVER].drop_duplicates()
    distinct = distinct.sort_values("opposite", key=lambda other: other != NO_EDGE, kind="stable")
    lines = distinct.stack()
    clashing = lines[lines.duplicated() & (lines != NO_EDGE)].index.get_level_values(0)
    return pd.MultiIndex.from_frame(covers[_COVER]).isin(
        pd.MultiIndex.from_frame(distinct.loc[clashing])
    )


def _farthest(network: Network, covers: pd.DataFrame, distance: Floats) -> Floats:
    farthest = np.full(network.graph.n_edges + 1, np.nan)  # The last entry serves `NO_EDGE`.
    for column in _COVER:
        np.fmax.at(farthest, covers[column].to_numpy(), distance)
    return farthest[:-1]


def _report(
    network: Network, counters: pd.DataFrame, snaps: Snaps, left_out: np.ndarray, doubts: np.ndarray
) -> pd.DataFrame:
    used = left_out == ""
    line = {"row": network.rows[snaps.edge], **network.ends(snaps.edge)}
    if network.edge_ids is not None:
        line["id"] = network.edge_ids[snaps.edge]
    lines = pd.DataFrame(line).convert_dtypes().where(pd.Series(used), axis="index")
    given = counters[["label", "given_x", "given_y", "given_heading"]]
    return pd.concat(
        [given.set_axis(["point", "x", "y", "direction"], axis="columns"), lines], axis="columns"
    ).assign(
        distance=snaps.distance,
        status=np.select([~used, doubts != ""], ["left out", "doubtful"], "snapped"),
        reason=np.where(used, doubts, left_out),
    )


def _findings(
    table: Table, points: Points, covers: pd.DataFrame, snaps: Snaps, used: Mask
) -> list[str]:
    spell, (median, most) = points.over.ground.spell, np.quantile(snaps.distance[used], [0.5, 1])
    notes = [
        f"{table.name}: snapped {used.sum():,} of {counted(used.size, 'point')} to lines, at a "
        f"median distance of {spell(median)} and at most {spell(most)}."
    ]
    if n_added := len(covers.loc[covers["n_parts"] > 1, _COVER].drop_duplicates()):
        notes.append(f"Added up the directions on {counted(n_added, 'street')}.")
    if len(shared := covers[covers.duplicated([*_COVER, "part"], keep=False)]):
        labels = list(shared.sort_values(_COVER, kind="stable")["label"][:_COUNTERS_NAMED])
        notes.append(
            "Took the mean where points count the same stretch in the same period: "
            f"{listed(labels, len(shared))}."
        )
    return notes


def _named(
    verb: str, reasons: np.ndarray, counters: pd.DataFrame, snaps: Snaps, points: Points
) -> list[str]:
    """A sentence for each reason, with the first few counters that it applies to."""
    sentences = []
    for reason in pd.unique(reasons[reasons != ""]):
        which = np.flatnonzero(reasons == reason)
        labels = [
            label if np.isnan(distance) else f"{label} ({points.over.ground.spell(distance)})"
            for label, distance in zip(
                counters["label"][which[:_COUNTERS_NAMED]], snaps.distance[which], strict=False
            )
        ]
        sentences.append(
            f"{verb} {counted(which.size, 'point')} {reason}: {listed(labels, which.size)}."
        )
    return sentences
