"""What each snapped counter covers, and whether it can be used.

It covers a line, or two opposite lines together; and either all of their flow, or a *part* that
adds up with the other direction's.
"""

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.geo.overlay import Overlay
from graphfill.io.geo.snapping import Snaps, is_signed
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.tables import names
from graphfill.io.tables.table import Table
from graphfill.problems import NO_EDGE
from graphfill.support.arrays import Mask

WHOLE = 0
COVER = ["edge", "opposite"]
# A count whose heading is within 60° of the opposite of its line's belongs to another line.
_OPPOSED = -0.5
# One whose heading is within 15° of a right angle with it may do so.
_ACROSS = 0.26
# A point is worth checking beyond this many metres, even on a map too coarse to leave it out.
_FAR = 30.0


def coverage(
    network: Network,
    table: Table,
    counters: pd.DataFrame,
    snaps: Snaps,
    flow: str,
    options: ReadOptions,
) -> pd.DataFrame:
    """Each counter's edge and opposite, its part of their n_parts, and its sign and site.

    `flow` is the name of the column of counts.
    """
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
            "part": np.where(is_part, part, WHOLE),
            "sign": np.where(is_signed(network) & (snaps.agreement < 0), -1.0, 1.0),
            "label": counters["label"],
        }
    )
    n_parts = covers[is_part].groupby(COVER)["part"].transform("nunique")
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


def verdicts(
    network: Network,
    over: Overlay,
    counters: pd.DataFrame,
    snaps: Snaps,
    covers: pd.DataFrame,
    flow: str,
) -> tuple[np.ndarray, np.ndarray]:
    """For each counter, why it is left out, and why it is doubtful. Empty where it is not."""
    ground, reach = over.ground, over.reach
    is_alone = covers["opposite"] == NO_EDGE
    half = (covers["part"] != WHOLE) & (covers["n_parts"] == 1) & ~covers["is_stated_total"]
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
        "heading across the line": np.abs(snaps.agreement) < _ACROSS,
        "on a line with another street name": snaps.misnamed,
        "far from the line": snaps.distance > _FAR * (1 if ground.crs else ground.grain),
    }
    left_out, doubted = (np.select(list(d.values()), list(d), "") for d in (unsound, doubts))
    return left_out, doubted


def _overlapping(covers: pd.DataFrame, sound: Mask) -> Mask:
    """The sums that share a line with a count of that line alone, or with an earlier sum."""
    distinct = covers.loc[sound, COVER].drop_duplicates()
    distinct = distinct.sort_values("opposite", key=lambda other: other != NO_EDGE, kind="stable")
    lines = distinct.stack()
    clashing = lines[lines.duplicated() & (lines != NO_EDGE)].index.get_level_values(0)
    return pd.MultiIndex.from_frame(covers[COVER]).isin(
        pd.MultiIndex.from_frame(distinct.loc[clashing])
    )
