import numpy as np
import pytest
from user_files import frame

from graphfill import fair_rates

QUOTES = frame("A,B,1.98,2.02 / B,C,2.97,3.03 / A,C,6.0,6.1 / C,D,5,5", "base,quote,bid,ask")


def test_fair_rates_close_the_triangle_within_the_quotes():
    result = fair_rates(QUOTES, ridge=1e-3)
    table = result.table
    rate = table.set_index(table["base"] + table["quote"])["rate"]
    assert rate["AB"] * rate["BC"] == pytest.approx(rate["AC"], rel=1e-6)
    assert table["rate"].between(table["bid"], table["ask"]).all()
    mids = np.sqrt(QUOTES["bid"] * QUOTES["ask"])
    assert result.arbitrage_before == pytest.approx(np.log(mids[2] / mids[0] / mids[1]))
    assert result.arbitrage_after < 1e-6


def test_the_shift_is_the_rates_place_between_bid_and_ask():
    table = fair_rates(QUOTES).table
    spread = table["ask"] / table["bid"]
    assert list(table["mid"] * spread ** table["shift"]) == pytest.approx(list(table["rate"]))
