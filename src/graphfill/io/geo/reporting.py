"""Tell the user where each counter was put, and which were left out or are worth checking."""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.geo.coverage import COVER
from graphfill.io.geo.snapping import Snaps
from graphfill.io.geo.systems import Ground
from graphfill.io.network import Network
from graphfill.io.tables.table import Table
from graphfill.support.arrays import Floats, Mask
from graphfill.support.wording import counted, listed

_COUNTERS_NAMED = 5


def with_report(
    network: Network,
    table: Table,
    ground: Ground,
    counters: pd.DataFrame,
    snaps: Snaps,
    covers: pd.DataFrame,
) -> Network:
    """`covers` also says why each counter is `left_out`, or has a `doubt`, and whether it is
    `distinct` or another lane of an earlier one.
    """
    left_out, doubts = covers["left_out"].to_numpy(), covers["doubt"].to_numpy()
    used = left_out == ""
    unused = _named("Left out", left_out, counters, snaps, ground)
    if not used.any():
        raise InputError(" ".join([f"{table.name}: no count can be used.", *unused]))
    farthest = _farthest(network, covers[used], snaps.distance[used])
    return replace(
        network,
        snaps=_report(network, counters, snaps, left_out, doubts),
        edge_columns=network.edge_columns.assign(snap_distance=farthest),
    ).noting(
        *_findings(table, ground, covers[used & covers["distinct"]], snaps, used),
        *unused,
        *_named("Check", np.where(used, doubts, ""), counters, snaps, ground),
    )


def _farthest(network: Network, covers: pd.DataFrame, distance: Floats) -> Floats:
    farthest = np.full(network.graph.n_edges + 1, np.nan)  # The last entry serves `NO_EDGE`.
    for column in COVER:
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
    table: Table, ground: Ground, covers: pd.DataFrame, snaps: Snaps, used: Mask
) -> list[str]:
    spell, (median, most) = ground.spell, np.quantile(snaps.distance[used], [0.5, 1])
    notes = [
        f"{table.name}: snapped {used.sum():,} of {counted(used.size, 'point')} to lines, at a "
        f"median distance of {spell(median)} and at most {spell(most)}."
    ]
    if n_added := len(covers.loc[covers["n_parts"] > 1, COVER].drop_duplicates()):
        notes.append(f"Added up the directions on {counted(n_added, 'street')}.")
    if len(shared := covers[covers.duplicated([*COVER, "part"], keep=False)]):
        labels = list(shared.sort_values(COVER, kind="stable")["label"][:_COUNTERS_NAMED])
        notes.append(
            "Took the mean where points count the same stretch in the same period: "
            f"{listed(labels, len(shared))}."
        )
    return notes


def _named(
    verb: str, reasons: np.ndarray, counters: pd.DataFrame, snaps: Snaps, ground: Ground
) -> list[str]:
    """A sentence for each reason, with the first few counters that it applies to."""
    sentences = []
    for reason in pd.unique(reasons[reasons != ""]):
        which = np.flatnonzero(reasons == reason)
        labels = [
            label if np.isnan(distance) else f"{label} ({ground.spell(distance)})"
            for label, distance in zip(
                counters["label"][which[:_COUNTERS_NAMED]], snaps.distance[which], strict=False
            )
        ]
        sentences.append(
            f"{verb} {counted(which.size, 'point')} {reason}: {listed(labels, which.size)}."
        )
    return sentences
