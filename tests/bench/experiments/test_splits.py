from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from graphfill.bench.config.comparisons import Split
from graphfill.bench.experiments.flow_splits import flow_cases, with_gross_error, with_noise
from graphfill.bench.experiments.prepared import Prepared
from graphfill.errors import InputError
from graphfill.flows.methods import SENSOR_CHOOSERS
from graphfill.graph import Graph
from graphfill.problems import FlowProblem, Readings

# A grid of 60 streets. Links e and e + 60 are the two directions of one.
ENDS = np.array(nx.convert_node_labels_to_integers(nx.grid_2d_graph(6, 6)).edges)
GRID = Graph(36, ENDS.T.ravel(), ENDS[:, ::-1].T.ravel())
LINKS = np.arange(120)
FLOW = np.random.default_rng(0).lognormal(5, 1, 120)
BY_LINK = FlowProblem(GRID, Readings.of(FLOW))
BY_STREET = FlowProblem(GRID, Readings.on(LINKS, FLOW, site=LINKS % 60))
KIND = np.array(["main", "side", "lane"])[LINKS % 3]


def cases(truth, **split):
    rng = np.random.default_rng(0)
    split, names = Split(**split), {"kind": KIND[:3]}
    data = Prepared(
        replace(truth, attributes={"kind": LINKS % 3, "lanes": LINKS % 4 + 1.0}), categories=names
    )
    return flow_cases(truth, data.edges_with(split.among), split, SENSOR_CHOOSERS["Random"], rng)


def read_edges(truth, **split):
    (case,) = cases(truth, **split)
    return case.problem.readings.edge


@pytest.mark.parametrize(
    "split",
    [
        {"share": 0.3},
        {"count": 9},
        {"folds": 7},
        {"share": 0.1, "pick": "busiest"},
        {"share": 0.2, "pick": "junctions"},
        {"share": 1, "among": {"kind": "main"}},
    ],
)
def test_a_site_is_read_or_hidden_whole_and_never_both(split):
    for case in cases(BY_STREET, **split):
        assert_array_equal(case.problem.measured, ~case.hidden)
        assert_array_equal(case.hidden[:60], case.hidden[60:])
        assert_array_equal(case.problem.readings.value, FLOW[~case.hidden])


def test_folds_hide_each_site_once():
    hidden = np.array([case.hidden for case in cases(BY_STREET, folds=7)])
    assert_array_equal(hidden.sum(axis=0), 1)
    assert set(hidden.sum(axis=1)) == {16, 18}


def test_a_share_and_a_count_are_of_sites_and_smaller_ones_lie_within_larger():
    few, more = read_edges(BY_STREET, count=9), read_edges(BY_STREET, share=0.3)
    assert (few.size, more.size) == (18, 36)
    assert set(few) < set(more)


def test_main_roads_are_the_busiest_or_those_of_a_kind():
    assert set(read_edges(BY_LINK, share=0.1, pick="busiest")) == set(np.argsort(FLOW)[-12:])
    assert set(read_edges(BY_LINK, share=1, among={"kind": ["main", "lane"]})) == set(
        LINKS[KIND != "side"]
    )
    assert KIND[read_edges(BY_LINK, share=0.5, among={"kind": "side"})].tolist() == ["side"] * 20


def test_a_number_can_say_which_roads_are_read():
    assert_array_equal(read_edges(BY_LINK, share=1, among={"lanes": [4]}), LINKS[3::4])


def test_clusters_are_all_the_legs_of_some_junctions():
    read = set(read_edges(BY_LINK, share=0.2, pick="junctions"))
    legs = [set(LINKS[(GRID.tail == node) | (GRID.head == node)]) for node in range(36)]
    assert read == set().union(*(each for each in legs if each <= read and len(each) >= 6))
    assert 24 <= len(read) < 24 + 8


def test_two_way_counts_show_sums_and_hide_the_directions():
    partly = BY_LINK.reading(BY_LINK.readings[1:])  # Link 60 has no counted opposite.
    (case,) = cases(partly, share=1, two_way=True)
    readings = case.problem.readings
    assert_allclose(readings.value, [*(FLOW[1:60] + FLOW[61:]), FLOW[60]])
    assert_allclose(readings.under(FLOW), readings.value)
    assert_array_equal(case.truth.edge[~case.hidden], [60])


def test_a_gross_error_spoils_one_busy_reading_and_not_the_truth():
    (clean,) = cases(BY_LINK, share=0.5)
    case = with_gross_error(clean, 10, np.random.default_rng(0))
    before, after = clean.problem.readings.value, case.problem.readings.value
    assert_array_equal(np.flatnonzero(before != after), case.gross)
    assert after[case.gross] == 10 * before[case.gross] >= 10 * np.sort(before)[-6]
    assert_array_equal(case.truth.value, FLOW)


def test_noise_has_no_bias_and_the_spread_that_was_asked_for():
    (clean,) = cases(BY_LINK, share=0.5)
    rng = np.random.default_rng(0)
    noisy = [with_noise(clean, 0.5, rng).problem.readings.value for _ in range(500)]
    factors = noisy / clean.problem.readings.value
    assert (factors.mean(), factors.std()) == pytest.approx((1, 0.5), abs=0.015)


@pytest.mark.parametrize(
    ("split", "message"),
    [
        ({"count": 61}, "needs 61 sites, and has 60"),
        ({"share": 1}, "hides no reading"),
        ({"share": 1, "among": {"kind": "mian"}}, "has 0"),
        ({"share": 1, "among": {"class": "main"}}, "`attributes` do not include 'class'"),
    ],
)
def test_a_split_that_cant_be_made_says_why(split, message):
    with pytest.raises(InputError, match=message):
        cases(BY_STREET, **split)
