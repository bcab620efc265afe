import warnings

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from numpy.testing import assert_allclose
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist
from user_files import EXAMPLES, frame

from graphfill import classify_nodes, fair_rates, impute_flows, select_sensors
from graphfill.graph import Graph
from graphfill.plots.placement import place_nodes

EDGES = frame("a,b,8 / c,b,-2 / b,d, / x,y,")
PLACES = pd.DataFrame({"node": list("abcdxy"), "x": [0, 1, 2, 1, 0, 2], "y": [0, 0, 0, 1, 2, 2]})


def words(figure):
    return {text.get_text() for text in figure.findobj(Text)}


def as_graph(graph):
    tail, head = np.array(nx.convert_node_labels_to_integers(graph).edges).T
    return Graph(len(graph), tail, head)


def test_nodes_without_coordinates_are_counted_in_the_title(tmp_path):
    figure = impute_flows(EDGES, "flowssl", nodes=PLACES[1:]).plot(tmp_path / "map.svg")
    assert figure.get_suptitle().endswith("coordinates: 1)")


def test_each_period_has_a_panel():
    result = impute_flows(EXAMPLES / "town.inp", "zerofill", readings=EXAMPLES / "meters.xlsx")
    assert [axes.get_title() for axes in result.plot().axes] == ["03:00", "07:00", "13:00", "19:00"]


def test_the_sensor_picture_has_the_expected_error_against_the_budget():
    result = select_sensors(EDGES, 2)
    (curve,) = result.plot().axes[1].lines
    assert_allclose(curve.get_ydata(), [1, *result.table["expected_error"]])


def test_ids_and_classes_are_drawn_literally(tmp_path):
    broken_math = r"$\frac{$"
    edges = pd.DataFrame({"source": [broken_math, "b"], "target": ["b", "<c>"]})
    result = classify_nodes(edges, {broken_math: broken_math, "<c>": "_hidden"})
    figure = result.plot(tmp_path / "classes.pdf")
    assert {broken_math, "<c>", "_hidden"} <= words(figure)
    assert_allclose(figure.axes[1].images[0].get_array(), result.compatibility)
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_the_rates_picture_has_a_point_per_pair():
    result = fair_rates(EXAMPLES / "quotes.csv")
    assert_allclose(result.plot().axes[0].lines[-1].get_ydata(), result.table["shift"])


@pytest.mark.parametrize("side", [6, 30])
def test_the_layout_of_a_grid_is_a_grid(side):
    grid = nx.grid_2d_graph(side, side)
    assert np.corrcoef(pdist(place_nodes(as_graph(grid))), pdist(np.array(grid)))[0, 1] > 0.95


def test_the_layout_parts_communities():
    graph = nx.planted_partition_graph(4, 150, 0.05, 0.003, seed=0)
    places, community = place_nodes(as_graph(graph)), np.arange(600) // 150
    nearest = KDTree(places).query(places, 2)[1][:, 1]
    assert np.mean(community[nearest] == community) > 0.9


def test_letters_without_a_font_get_one_note_and_no_warning(tmp_path):
    cuneiform = "\U00012000\U00012001"
    result = classify_nodes([("北京", cuneiform), (cuneiform, "Åse")], {"北京": "甲", "Åse": "b"})
    with warnings.catch_warnings(action="error"):
        result.plot(tmp_path / "classes.png").savefig(tmp_path / "again.pdf")
    (note,) = (note for note in result.notes if "boxes" in note)
    assert "Å" not in note


def test_the_layout_keeps_components_and_nodes_apart():
    parts = [nx.star_graph(5), nx.complete_graph(3), nx.empty_graph(2), *[nx.path_graph(3)] * 120]
    graph = as_graph(nx.disjoint_union_all(parts))
    distances = pdist(place_nodes(graph))
    assert distances.min() > 0.5


@pytest.mark.parametrize("edges", [[("a", "b")], ["a", "b"]])
def test_an_edges_series_runs_in_order_of_time_with_its_readings_marked(edges):
    log = pd.DataFrame({"from": ["a", "b"], "to": ["b", "c"], "10:00": 7, "8:00": [None, 5]})
    result = impute_flows(log.assign(**{"9:00": 6}), "flowssl")
    (axes,) = result.plot(edges=edges).axes
    drawn = {line.get_label(): line.get_ydata() for line in axes.lines}
    assert_allclose(drawn["flow"], result.table["flow"][[2, 4, 0]])
    assert drawn["reading"].tolist() == [6, 7]
    assert [tick.get_text() for tick in axes.get_xticklabels()] == ["8:00", "9:00", "10:00"]


def test_readings_of_one_time_have_no_series():
    with pytest.raises(ValueError, match="of one time"):
        impute_flows(EDGES, "flowssl").plot(edges=[("a", "b")])


def test_panels_come_as_asked_above_the_dates_that_they_span():
    days = pd.date_range("2024-01-01", "2024-02-29")
    log = pd.DataFrame({"time": days, "p": 5.0, "q": 4.0})
    edges = pd.DataFrame({"id": list("pqr"), "from": list("abc"), "to": list("bcd")})
    figure = impute_flows(edges, "flowssl", readings=log).plot(edges=["r", "p", "q"])
    figure.draw_without_rendering()
    assert [axes.get_title("left") for axes in figure.axes] == ["Edge 'r'", "Edge 'p'", "Edge 'q'"]
    assert figure.axes[-1].get_xlabel() == "2024-01-01 to 2024-02-29"
    assert not figure.axes[-1].xaxis.get_offset_text().get_text()
