"""Bid and ask quotes between currencies, as a graph with an interval of log rates per edge."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.graph import Graph, pair_keys
from graphfill.io.ids import spelled
from graphfill.io.numbering import number_nodes
from graphfill.io.options import DEFAULTS, ReadOptions
from graphfill.io.sources import read_table
from graphfill.io.tables import names
from graphfill.io.tables.table import Table, first_repeat
from graphfill.support.arrays import Floats


@dataclass(frozen=True, eq=False)
class Quotes:
    """`bid` and `ask` are logarithms of the price of an edge's tail, in units of its head."""

    graph: Graph
    currencies: pd.Index
    bid: Floats
    ask: Floats
    notes: tuple[str, ...] = ()


def read_quotes(source: Any, options: ReadOptions = DEFAULTS) -> Quotes:
    """One edge per quoted pair i < j, with the currencies in order of first appearance.

    A pair quoted both ways gets the mean of the two: bid = (ln bid_ij − ln ask_ji) / 2 and
    ask = (ln ask_ij − ln bid_ji) / 2.
    """
    table = read_table(source, options, "The quotes")
    base, quote, *prices = _columns(table, options)
    tail, head, currencies = number_nodes(*(table.filled(c, "currency") for c in (base, quote)))
    codes = spelled(currencies).str.normalize("NFKC").str.upper().str.rstrip(".")
    if repeat := first_repeat(codes):
        uses = [np.argmax((tail == node) | (head == node)) for node in repeat]
        raise table.error(
            uses, f"one currency is spelled {' and '.join(spelled(currencies[repeat]))}."
        )
    bid, ask = (table.numbers(column) for column in prices)
    used = (tail != head) & ~(np.isnan(bid) & np.isnan(ask))
    if not used.any():
        raise InputError(f"{table.name} has no quote between two currencies: it is empty.")
    if (bad := used & ~((bid > 0) & (bid <= ask))).any():
        row = bad.argmax()
        raise table.error(row, f"a quote needs 0 < bid <= ask, not {bid[row]} and {ask[row]}.")
    rows = np.flatnonzero(used)
    tail, head, bid, ask = tail[rows], head[rows], np.log(bid[rows]), np.log(ask[rows])
    n_currencies = len(currencies)
    if repeat := first_repeat(tail * n_currencies + head):
        pair = "/".join(spelled(currencies[[tail[repeat[0]], head[repeat[0]]]]))
        raise table.error(rows[repeat], f"two quotes for {pair}.")

    keys = pair_keys(tail, head, n_currencies)
    pairs, edge, counts = np.unique(keys, return_inverse=True, return_counts=True)
    low, high = np.where(tail < head, [bid, ask], [-ask, -bid])
    notes = table.notes
    if not used.all():
        notes += (f"{table.name}: ignored {np.sum(~used)} rows with no price or one currency.",)
    graph = Graph(n_currencies, pairs // n_currencies, pairs % n_currencies)
    mean_bid, mean_ask = (np.bincount(edge, side) / counts for side in (low, high))
    return Quotes(graph, currencies, mean_bid, mean_ask, notes)


def _columns(table: Table, options: ReadOptions) -> list[str]:
    if not table.has_header and len(table.columns) >= 4:
        return table.columns[:4]
    base = table.find(options, "source_column", names.BASE + names.SOURCE)
    quote = table.find(options, "target_column", names.QUOTE + names.TARGET)
    bid, ask = table.named(names.BID), table.named(names.ASK)
    if not (base and quote and bid and ask):
        raise InputError(
            f"{table.name} needs the columns base, quote, bid and ask, "
            f"but has {', '.join(table.columns[:20])}."
        )
    return [base, quote, bid, ask]
