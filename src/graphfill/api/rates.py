"""Find exchange rates within the quotes that leave the least arbitrage."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from graphfill.api.results import Result
from graphfill.api.running import computing, split_options
from graphfill.api.types import FilePath, Option, Table
from graphfill.flows import exchange
from graphfill.io.destinations import paths_among
from graphfill.io.quotes import read_quotes
from graphfill.support.sharing import restoring_warning_filters
from graphfill.support.wording import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_METHOD = "FairRates"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RatesResult(Result):
    """The rates with the least arbitrage, as `fair_rates` returns them.

    `table` has a row per pair, with the columns base, quote, bid, ask, mid, rate and shift.
    Prices are those of one unit of base, in quote. In logarithms, mid is the mean of bid and ask,
    and shift is (rate − mid) / (ask − bid): −0.5 at the bid, and 0.5 at the ask.

    Attributes:
        arbitrage_before: The norm, over all triangles, of the sum of log mid prices around each.
        arbitrage_after: The same for the fair rates.
    """

    arbitrage_before: float
    arbitrage_after: float

    def plot(self, path: FilePath | None = None) -> Figure:
        """Draw the rates within their quotes, and write the picture to `path` if one is given."""
        from graphfill.plots.rates import rates_figure

        return self._plotted(lambda: rates_figure(self.table), path)


@restoring_warning_filters
def fair_rates(quotes: Table, **options: Option) -> RatesResult:
    """Move each pair's rate within its bid and ask, so that trading around a triangle gains least.

    In log rates r, it minimises the sum over all triangles of (r_ij + r_jk − r_ik)², plus
    ridge² ‖r − mid‖².

    Args:
        quotes: A DataFrame or a path, with the columns base, quote, bid and ask.
        options: `ridge`, how strongly rates are held to the mid price (0.1), and fields of
            `ReadOptions`.

    Raises:
        ValueError: If the input or an option is wrong. The message names the place and the cause.

    Examples:
        At the mid prices, a trip around these three currencies changes a sum by about 0.6%.

        >>> import graphfill
        >>> import pandas as pd
        >>> quotes = pd.DataFrame(
        ...     {"base": ["EUR", "EUR", "USD"], "quote": ["USD", "GBP", "GBP"]}
        ... ).assign(bid=[1.09, 0.87, 0.79], ask=[1.11, 0.90, 0.81])
        >>> rates = graphfill.fair_rates(quotes)
        >>> round(rates.arbitrage_before, 3), round(rates.arbitrage_after, 3)
        (0.006, 0.0)
    """
    reading, _, function = split_options(options, _METHOD, {_METHOD: exchange.fair_rates})
    market = read_quotes(quotes, reading)
    graph, bid, ask = market.graph, market.bid, market.ask
    mid = (bid + ask) / 2
    with computing("Finding fair rates"):
        rate = function(graph, bid, ask)
        curl = exchange.curl(graph)
        before, after = (float(np.linalg.norm(curl @ prices)) for prices in (mid, rate))

    pairs = {"base": market.currencies[graph.tail], "quote": market.currencies[graph.head]}
    logarithms = {"bid": bid, "ask": ask, "mid": mid, "rate": rate}
    table = pd.DataFrame(pairs | {name: np.exp(values) for name, values in logarithms.items()})
    table["shift"] = exchange.shift_within_spread(rate, bid, ask)
    lines = (
        f"Fair rates for {counted(graph.n_edges, 'pair')} of {graph.n_nodes:,} currencies. "
        "A rate is the price of one unit of base, in quote.",
        f"Arbitrage around {counted(curl.shape[0], 'triangle')} falls from {before:.3g} at the mid "
        f"prices to {after:.3g}.",
    )
    return RatesResult(
        table=table,
        method=_METHOD,
        notes=(*lines, *market.notes),
        inputs=paths_among(quotes),
        arbitrage_before=before,
        arbitrage_after=after,
    )
