"""Two rows about one node."""

from graphfill.io.ids import spell
from graphfill.io.network import Network
from graphfill.io.tables.copies import copies
from graphfill.io.tables.table import Table, first_repeat
from graphfill.support.arrays import Ints


def checked_for_repeats(
    network: Network, table: Table, node: Ints, period: Ints | None, what: str = "rows"
) -> Network:
    """Refuse two that differ. A copy only gets a note, since it will take its original's place."""
    slot = node if period is None else period * network.graph.n_nodes + node
    is_copy, notes = copies(table, slot)
    if repeat := first_repeat(slot[~is_copy]):
        name = spell(network.node_ids[node[~is_copy][repeat[0]]])
        when = "" if period is None else " at one time"
        raise table.rows(~is_copy).error(repeat, f"two {what} for the node {name!r}{when}.")
    return network.noting(*notes)
