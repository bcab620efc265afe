"""Lines become a network where they meet."""

import networkx as nx
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from street_maps import layer, lines, read, said

from graphfill import impute_flows, select_sensors

MAIN, BENT = "0 0, 300 0", "0 0, 100 0, 300 0"


def shape_of(network):
    """The numbers of edges and of connected pieces."""
    graph = network.graph
    return graph.n_edges, np.unique(graph.component[graph.tail]).size


@pytest.mark.parametrize("crs", [4326, 2263])
@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ((BENT, "100 90, 100 0"), (3, 1)),
        ((MAIN, "100 90, 100 0"), (3, 1)),
        ((MAIN, "100 90, 100 0.6"), (3, 1)),
        ((MAIN, "100 90, 100 -0.6"), (3, 1)),
        ((BENT, "100 90, 100 0, 100 -0.6"), (3, 1)),
        ((MAIN, "100 90, 100 1.4"), (2, 2)),
        ((MAIN, "100 90, 100 0.3", "100.2 -90, 100.2 -0.3"), (4, 1)),
        ((MAIN, "300.5 0, 400 0"), (2, 1)),
        ((MAIN, "100 90, 100 -90"), (2, 2)),
        ((BENT, "100 90, 100 0, 100 -90"), (4, 1)),
        ((BENT, "300 0, 100 0, 0 0"), (2, 1)),
        ((MAIN, "300 0, 0 0", "100 90, 100 0"), (5, 1)),
        (("0 0, 100 0, 100 0, 200 0, 200 50, 100 0",), (2, 1)),
        (("200 0, 300 0 | 0 0, 100 0 | 200 0, 100 0", "300 0, 400 0"), (2, 1)),
        (("0 0, 100 0 | 200 0, 300 0", "100 0, 200 0"), (3, 1)),
    ],
)
def test_lines_join_where_they_meet_in_any_system(paths, expected, crs):
    assert shape_of(read(lines(*paths).to_crs(crs))) == expected


def test_a_short_link_keeps_both_its_ends():
    graph = read(lines(MAIN, "300 0, 300.4 0", "300.4 0, 500 0", "100 0, 100 0.5")).graph
    assert (graph.n_edges, graph.n_nodes) == (5, 6)


def test_a_wider_gap_is_named_and_closed_on_request():
    streets = lines(MAIN, "100 90, 100 3")
    assert "in 2 pieces" in said(read(streets))
    assert "at row 1. To close it, raise the option join_distance" in said(read(streets))
    assert "in 1 piece" in said(read(streets, join_distance=4))


CROSSING = BENT, "100 90, 100 0, 100 -90"
PLANAR = "0 0, 100 0", "100 0, 300 0", "100 90, 100 0", "100 0, 100 -90"


@pytest.mark.parametrize(
    ("paths", "columns", "n_pieces"),
    [
        (CROSSING, {"bridge": [None, "yes"]}, 2),
        (CROSSING, {"bridge": ["F", "F"], "tunnel": ["F", "T"]}, 2),
        (CROSSING, {"layer": [np.nan, 1]}, 2),
        (CROSSING, {"layer": ["main roads", "lanes"]}, 1),
        (CROSSING, {"bridge": ["yes", "viaduct"]}, 1),
        (("0 0 9, 100 0 9, 300 0 9", "100 90 9, 100 0 15, 100 -90 9"), {}, 2),
        (("0 0 9, 100 0 9, 300 0 9", "100 90 20, 100 0 9.3, 100 -90 0"), {}, 1),
        (("0 0 15, 300 0 15", "100 90 9, 100 0 9"), {}, 2),
        (PLANAR, {"layer": [0, 0, 1, 1]}, 2),
        (PLANAR, {"F_ZLEV": [0, 0, 0, 1], "T_ZLEV": [0, 0, 1, 0]}, 2),
        (PLANAR[:3], {"bridge": [0, 0, 1]}, 1),
        (PLANAR[:2], {"bridge": [0, 1]}, 1),
        ((MAIN, "100 90, 100 0"), {"bridge": [0, 1]}, 1),
        ((MAIN, "100 90, 100 0"), {"bridge": [1, 0]}, 2),
    ],
)
def test_levels_pass_over_each_other_and_a_bridge_meets_its_abutments(paths, columns, n_pieces):
    assert shape_of(read(lines(*paths, **columns)))[1] == n_pieces


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(*[st.integers(0, 4)] * 3, st.booleans()), min_size=1, max_size=8))
def test_straight_streets_connect_if_an_end_of_one_touches_the_other(streets):
    paths = [np.array([[row, a], [row, a + 1 + n]])[:, :: 1 - 2 * up] for row, a, n, up in streets]
    drawn = shapely.linestrings(100 * np.array(paths))
    touching = nx.from_numpy_array(shapely.intersects(shapely.boundary(drawn)[:, None], drawn))
    network = read(layer(drawn))
    assert shape_of(network)[1] == nx.number_connected_components(touching)
    assert np.bincount(network.rows, shapely.length(network.geometry)) == pytest.approx(
        shapely.length(drawn)
    )


FORK = "-100 0, 0 0", BENT, "100 0, 100 90"


def test_a_cut_line_keeps_one_row_about_its_longest_stretch():
    pipes = lines(*FORK, id=["in", "main", "side"], flow=[100, None, 30])
    result = impute_flows(pipes, "flowssl", boundary=[0, 2, 4], ridge=1e-4)
    assert list(result.table["flow"]) == pytest.approx([100, 70, 30])
    assert result.table.geometry.equals(pipes.geometry)
    assert result.table[["source", "target"]].to_numpy().tolist() == [[0, 1], [1, 2], [3, 4]]
    assert "on 3 lines: 2 given, 1 estimated" in result.summary
    assert result.plot().axes

    split = impute_flows(pipes, "flowssl", boundary=[0, 2, 4], ridge=1e-4, split_lines=True).table
    assert list(split["flow"]) == pytest.approx([100, 100, 70, 30])
    assert list(split.index) == [0, 1, 1, 2]
    assert list(split.length) == pytest.approx([100, 100, 200, 90])


@pytest.mark.parametrize("readings", [{"in": 100, "main": 70}, [100, 70, None]])
def test_a_reading_on_a_cut_line_does_not_shut_its_side_road(readings):
    pipes = lines(*FORK, id=["in", "main", "side"])
    table = impute_flows(pipes, "flowssl", [0, 2, 4], readings=readings, ridge=1e-4).table
    assert list(table["flow"]) == pytest.approx([100, 70, 30])
    assert list(table["status"]) == ["given", "given", "estimated"]


def test_stretches_share_their_lines_length_and_repeat_its_other_columns():
    streets = lines(*FORK, id=list("abc"), length=[1, 3, 1], lanes=[1, 2, 1])
    model = streets[["id"]].assign(flow=[5, None, None], model=[7, 8, 9])
    problem = read(streets, model, prior_column="model").problem
    assert problem.attributes["length"] == pytest.approx([1, 1, 2, 1])
    assert (list(problem.attributes["lanes"]), list(problem.prior)) == ([1, 2, 2, 1], [7, 8, 8, 9])


def test_sensors_are_chosen_per_line():
    streets = lines(*FORK, id=["in", "main", "side"])
    plan = select_sensors(streets, 3, "random").table
    assert plan.sort_values("row").geometry.equals(streets.geometry)
    assert list(select_sensors(streets, 1, "random", allowed=["main"]).table["row"]) == [1]
    with pytest.raises(ValueError, match="only 2 candidate"):
        select_sensors(streets, 3, "random", readings={"main": 5})


def test_a_layer_may_repeat_its_lines_over_time():
    pipes = lines(*FORK * 2, time=np.repeat(["08:00", "09:00"], 3), flow=[9, None, 1, 8, None, 2])
    table = impute_flows(pipes, "flowssl", [0, 2, 4], ridge=1e-4).table
    assert list(table["flow"]) == pytest.approx([9, 8, 1, 8, 6, 2])
    assert list(table.geometry) == list(pipes.geometry)


@pytest.mark.parametrize(
    "ends",
    [{"from": ["Elm", None, "Oak"], "to": ["Ash"] * 3}, {"from": [1, 3, 5], "to": [2, 4, 6]}],
)
def test_cross_streets_and_mileposts_are_no_nodes(ends):
    assert shape_of(read(lines("0 0, 100 0", "100 0, 0 90", "0 90, 0 0", **ends))) == (3, 1)
