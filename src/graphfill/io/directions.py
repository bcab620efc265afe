"""A column that says which way traffic takes each line: as drawn, against it, or both."""

from dataclasses import replace

import numpy as np

from graphfill.io.ids import spelled
from graphfill.io.network import Network
from graphfill.io.tables import names
from graphfill.io.tables.table import Table
from graphfill.support.arrays import Floats
from graphfill.support.wording import counted

ALONG, AGAINST, BOTH = 1.0, -1.0, 0.0
# The codes of OpenStreetMap, TransCAD, ArcGIS and HERE.
_CODES = {
    **dict.fromkeys(("1", "+1", "+", "ft", "ab", "forward", "oneway", "one-way"), ALONG),
    **dict.fromkeys(("-1", "-", "tf", "ba", "backward", "reverse"), AGAINST),
    **dict.fromkeys(("0", "b", "both", "twoway", "two-way", "reversible", "alternating"), BOTH),
}
_YES_OR_NO = {"yes": ALONG, "y": ALONG, "true": ALONG, "no": BOTH, "n": BOTH, "false": BOTH}
# A column with more stray words than this is about something else, such as the compass.
_CODES_PER_STRAY = 10
_FROM_OR_TO = {"f": ALONG, "t": AGAINST}


def read_directions(table: Table) -> tuple[Floats | None, tuple[str, ...]]:
    """`ALONG`, `AGAINST` or `BOTH` for each row, from a column of such codes, and any note."""
    for usual, codes in (names.ONE_WAY, _CODES | _YES_OR_NO), (names.DIRECTION, _CODES):
        if (column := table.named(usual)) is None:
            continue
        words = spelled(table.frame[column]).str.strip().str.casefold()
        # Without a b beside them, t and f may be true and false.
        found = words.map(codes | (_FROM_OR_TO if (words == "b").any() else {})).to_numpy(float)
        unclear = np.isnan(found) & (words != "")
        if np.sum(~np.isnan(found)) <= _CODES_PER_STRAY * unclear.sum():
            continue
        # Streets are two-way unless they are marked.
        usually, meaning = (BOTH, "two-way") if usual is names.ONE_WAY else (ALONG, "one-way")
        notes = [
            f"{table.name}: took {counted(unclear.sum(), 'row')} as {meaning}, where {column!r} "
            f"has a value such as {word!r}."
            for word in words[unclear][:1]
        ]
        return np.nan_to_num(found, nan=usually), tuple(notes)
    return None, ()


def along_the_traffic(network: Network) -> Network:
    """Turn round the edges that are drawn against it. Results still show them as drawn."""
    assert network.directions is not None
    graph, against = network.graph, network.directions == AGAINST
    tail, head = np.where(against, [graph.head, graph.tail], [graph.tail, graph.head])
    turned = network.knowing(graph=replace(graph, tail=tail, head=head))
    return replace(turned, turned=against if against.any() else None)
