"""The edge lists of KONECT, the Koblenz Network Collection."""

import re
from dataclasses import replace

from graphfill.io.edge_lists import from_edge_list
from graphfill.io.files import File
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions
from graphfill.io.tables.delimited import read_delimited
from graphfill.io.tables.records import WHITESPACE


def read_konect(file: File, options: ReadOptions) -> Network:
    """KONECT's third and fourth columns are a weight and a timestamp, never a flow."""
    table = read_delimited(file, replace(options, header=False), delimiter=WHITESPACE)
    header = ["source", "target", "weight", "created", *table.columns[4:]][: len(table.columns)]
    frame = table.frame.set_axis(header, axis="columns")
    notes = table.notes
    if re.match(rb"%\s*bip\b", file.data) and len(header) > 1:
        frame = frame.assign(source="left:" + frame["source"], target="right:" + frame["target"])
        notes += (f"{file.name} numbers its two sides apart, so ids start with left: or right:.",)
    network = from_edge_list(replace(table, frame=frame, has_header=True, notes=notes), options)
    kind = re.match(rb"%\s*(sym|asym|bip)\b", file.data)
    return replace(network, directed=kind[1] == b"asym") if kind else network
