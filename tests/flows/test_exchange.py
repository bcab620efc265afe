import os
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import lsq_linear
from shapes import from_pairs, make

from graphfill.errors import InputError
from graphfill.flows.exchange import curl, fair_rates, shift_within_spread

QUOTES = Path(os.environ.get("GRAPHFILL_MIRROR", ""), "exchange-rates", "FX_1538758800.csv")


@pytest.mark.parametrize("shape", ["hubs", "untidy", "many_components", "grid"])
def test_the_curl_has_one_divergence_free_row_for_each_triangle(shape):
    graph = make(shape, 50)
    ends = [frozenset(pair) for pair in zip(graph.tail, graph.head, strict=True)]
    triangles = [
        list(sides)
        for sides in combinations([e for e, pair in enumerate(ends) if len(pair) == 2], 3)
        if len({ends[e] for e in sides}) == 3 == len(set().union(*(ends[e] for e in sides)))
    ]
    rows = curl(graph).toarray()
    assert sorted(np.flatnonzero(row).tolist() for row in rows) == triangles
    assert_array_equal(graph.incidence @ rows.T, 0)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("unit", [1.0, 1e-6])
def test_fair_rates_match_bounded_least_squares_on_any_set_of_pairs(seed, unit):
    rng = np.random.default_rng(seed)
    graph = from_pairs(rng.integers(9, size=(30, 2)))
    mid, room = rng.standard_normal(30), rng.uniform(0.01, 2, 30)
    stacked = np.vstack([curl(graph).toarray(), 0.1 * np.eye(30)])
    target = np.r_[np.zeros(len(stacked) - 30), 0.1 * mid]
    expected = lsq_linear(stacked, target, (mid - room, mid + room), method="bvls").x
    rates = fair_rates(graph, unit * (mid - room), unit * (mid + room))
    assert_allclose(rates / unit, expected, atol=1e-5)


def test_a_pair_without_spread_or_without_a_triangle_keeps_its_mid():
    graph = from_pairs([(0, 1), (1, 2), (0, 2), (2, 3)])
    rates = fair_rates(graph, np.array([1.0, 1.0, 1.0, 0.0]), np.array([1.0, 1.0, 1.5, 4.0]))
    assert_allclose(rates, [1.0, 1.0, 1.5, 2.0])


def test_a_bid_above_its_ask_is_refused():
    with pytest.raises(InputError, match="pair 1"):
        fair_rates(from_pairs([(0, 1), (1, 2)]), np.array([0.0, 2.0]), np.array([1.0, 1.0]))


@pytest.mark.skipif(not QUOTES.exists(), reason="needs the quotes in GRAPHFILL_MIRROR")
def test_the_papers_quotes_give_the_values_of_an_independent_solve():
    table = pd.read_csv(QUOTES).pivot(index="base_currency", columns="quote_currency")
    bids, asks = np.log(table["bid"].to_numpy()), np.log(table["ask"].to_numpy())
    pairs = np.triu_indices(25, 1)
    bid, ask = (bids - asks.T)[pairs] / 2, (asks - bids.T)[pairs] / 2
    graph, mid = from_pairs(np.column_stack(pairs)), (bid + ask) / 2
    rates, cycles = fair_rates(graph, bid, ask), curl(graph)
    assert cycles.shape == (2300, 300)
    assert ((bid <= rates) & (rates <= ask)).all()
    assert f"{np.linalg.norm(cycles @ mid):.2e}" == "8.86e-04"
    assert f"{np.linalg.norm(cycles @ rates):.2e}" == "1.44e-06"
    assert f"{np.sum((cycles @ rates) ** 2) + 0.01 * np.sum((rates - mid) ** 2):.3e}" == "6.162e-10"


def test_the_shift_is_half_at_either_quote_and_zero_without_a_spread():
    bid, ask = np.array([1.0, 1.0, 2.0]), np.array([3.0, 3.0, 2.0])
    assert list(shift_within_spread(np.array([1.0, 3.0, 2.0]), bid, ask)) == [-0.5, 0.5, 0.0]
