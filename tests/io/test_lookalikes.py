"""Tables that could be read in a second way, which would give a wrong answer without a word."""

import json
import re
from itertools import pairwise
from zipfile import ZipFile

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest

from graphfill.errors import InputError
from graphfill.io.load import read_labeled_network, read_network
from graphfill.io.options import ReadOptions
from graphfill.io.selections import read_edge_set, read_node_set

PIPES = pd.DataFrame({"id": [1, 0, 2], "source": list("sjj"), "target": list("jab")})


@pytest.mark.parametrize(
    "header",
    [
        "from,to,source,note",
        "from,to,note,target",
        "node1,node2,head,note",
        "node1,node2,start,end",
    ],
)
def test_the_ends_are_the_columns_whose_names_belong_together(write, header):
    network = read_network(write(f"{header} / a,b,6,7"))
    assert list(network.node_ids) == ["a", "b"]


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_stored_number_keeps_its_value_beside_text_with_decimal_commas(tmp_path, decimal):
    book = openpyxl.Workbook()
    for row in ["id", "flow"], [1, 1.234], [0, "0,5"], [2, 2.5]:
        book.active.append(row)
    book.save(tmp_path / "meters.xlsx")
    frame = pd.DataFrame({"id": [1, 0, 2], "flow": [1.234, "0,5", 2.5]})
    for readings in tmp_path / "meters.xlsx", frame:
        network = read_network(PIPES, ReadOptions(decimal=decimal), readings=readings)
        assert network.problem.flow.tolist() == [1.234, 0.5, 2.5]


@pytest.mark.parametrize("columns", ["wet", ["wet"], pd.Index(["wet"]), np.array([3]), 3])
def test_period_columns_may_be_one_column_or_any_sequence(write, columns):
    path = write("source,target,wet,dry / a,b,1,2")
    assert read_network(
        path, ReadOptions(period_columns=columns)
    ).problem.averaged().flow.tolist() == [1]


@pytest.mark.parametrize(
    "option", [{"hour": "dawn"}, {"two_way": "both"}, {"flow_column": ["flow"]}, {"sheet": 0}]
)
def test_an_option_of_the_wrong_type_is_refused_by_name(option):
    with pytest.raises(InputError, match=f"The option {next(iter(option))} can't be"):
        ReadOptions(**option)


@pytest.fixture
def flows(write):
    def read(readings, **options):
        readings = write(readings, "meters.csv") if isinstance(readings, str) else readings
        return read_network(PIPES, ReadOptions(**options), readings=readings)

    return read


@pytest.mark.parametrize(
    "readings",
    [
        [100, 30, None],
        np.array([100, 30, np.nan]),
        [(1, 100), (0, 30)],
        [("s", "j", 100), ("j", "a", 30)],
        pd.DataFrame({"flow": [100, 30]}, index=[1, 0]),
        pd.DataFrame({"flow": [100, 30], "lanes": [2, 2]}, index=[1, 0]),
        pd.DataFrame({"flow": [100, 30], "id": [1, 0]}, index=[2, 1]),
        ",asset,litres / 0,1,100 / 1,0,30",
        "ID,Pipe No.,Flow / 0,1,100 / 2,0,30",
        "id,start,end,flow / 1,06:00,07:00,100 / 0,06:00,07:00,30",
        "Site:,North / Day:,Monday /  / Pipe,Q / 1,100 / 0,30",
        "id,date,count / 1,2020-03-01,100 / 0,2020-04-09,30",
    ],
)
def test_readings_reach_their_own_edges(flows, readings):
    network = flows(readings)
    np.testing.assert_array_equal(network.problem.flow, [100, 30, np.nan])
    assert not network.periods


def test_a_named_time_column_makes_periods_though_no_edge_repeats(flows):
    assert len(flows("id,date,count / 1,May,100 / 0,June,30", time_column="date").periods) == 2


@pytest.mark.parametrize(
    ("readings", "message"),
    [
        ("meter,asset,flow / 0,1,100 / 2,0,30", "holds the edge ids"),
        ([100, 30], "one for each of the 3 edges"),
        ("id,flow,unit / 1,100,l/s / 0,108,m3/h", "mixes the units l/s and m3/h"),
        ("time,1 (l/s),0 (gpm) / 06:00,100,30", "mixes the units"),
        ("id,flow / 002,5", "no edge '002'. Its edges have ids such as '2'"),
    ],
)
def test_unclear_readings_are_refused(flows, readings, message):
    with pytest.raises(InputError, match=message):
        flows(readings)


@pytest.mark.parametrize(
    "readings",
    [
        "Date,Time,1,0 / 1.1.20,06:00,100,30 / 1.1.20,07:00,90,",
        "Date/Time,1 (l/s),0 (l/s) / 06:00,100,30 / 07:00,90,",
        ",1,0 / 06:00,100,30 / 07:00,90,",
        pd.DataFrame({1: [100, 90], 0: [30, None]}, pd.date_range("2020", periods=2)),
        pd.Series({(1, "am"): 100, (0, "am"): 30, (1, "pm"): 90}).rename_axis(["id", "time"]),
    ],
)
def test_a_logger_may_save_its_times_in_any_usual_way(flows, readings):
    found = flows(readings).problem.flow
    np.testing.assert_array_equal(found, [[100, 30, np.nan], [90, np.nan, np.nan]])


@pytest.mark.parametrize("readings", ["pipe,flow,unit / P,18,m3/h", "time,P (m3/h) / 06:00,18"])
def test_demands_are_converted_to_the_unit_wherever_the_readings_name_it(write, readings):
    model = "[JUNCTIONS] / A 0 5 / [RESERVOIRS] / R 9 / [PIPES] / P R A 1 1 1 / [OPTIONS]"
    path = write(f"{model} / Units LPS", "model.inp")
    network = read_network(path, readings=write(readings))
    assert network.unit == "m3/h"
    assert network.problem.supply[network.find_nodes(["A"])] == pytest.approx(-18)


def test_a_count_against_a_one_way_street_is_refused_unless_flows_are_signed(write):
    roads = write("source,target / a,b / b,a / b,c")
    with pytest.raises(InputError, match="runs the other way"):
        read_network(roads, readings={("c", "b"): 5})
    assert read_network(roads, readings={("c", "b"): 5}, nonnegative=False).problem.flow[2] == -5


@pytest.mark.parametrize(
    "labels",
    [
        [(3, "b"), (0, "a")],
        pd.DataFrame({"sector": ["b", "a"]}, index=[3, 0]),
        pd.DataFrame({"label": ["b", "a"], "age": [2, 2]}, index=[3, 0]),
        pd.DataFrame({"firm": [3, 0], "label": ["b", "a"]}, index=[1, 2]),
        pd.DataFrame({"firm": [3, 0], "label": ["b", "a"]}, index=["r1", "r2"]),
        ",firm,label / 0,3,b / 1,0,a",
        ",firm,sector / 0,3,b / 1,0,a",
        "id,name,class / 71,3,b / 72,0,a",
    ],
)
def test_labels_reach_their_own_nodes(write, labels):
    labels = write(labels, "labels.csv") if isinstance(labels, str) else labels
    network = read_labeled_network(write("0,1 / 1,2 / 2,3"), labels=labels)
    assert network.labels.fillna("").tolist() == ["a", "", "", "b"]


@pytest.mark.parametrize("nodes", [[0, 1, 2, 3], list("abcd")])
def test_a_frame_with_a_row_and_a_column_per_node_is_a_matrix(nodes):
    network = read_network(nx.to_pandas_adjacency(nx.path_graph(nodes)))
    assert list(network.edges.itertuples(index=False, name=None)) == list(pairwise(nodes))


def test_lists_of_neighbours_are_not_taken_for_edges(write):
    with pytest.raises(InputError, match=r"line 1: .* one edge per line"):
        read_labeled_network(write("0 1 2 3 / 1 2 / 2 3"), labels={0: "a"})


def test_node_attributes_for_flows_do_not_stop_a_classification():
    graph = nx.path_graph(3)
    graph.nodes[1]["demand"] = "high"
    assert read_labeled_network(graph, labels={0: "a"}).labels[0] == "a"


@pytest.mark.parametrize("text", ["s,b", "node,boundary / s,yes / j,no / b,yes"])
def test_a_file_of_nodes_may_be_one_line_or_say_yes_and_no(write, text):
    assert read_node_set(read_network(PIPES), write(text)).tolist() == [0, 3]


@pytest.mark.parametrize("text", ["0,2", "id,allowed / 1,no / 0,yes / 2,yes"])
def test_a_file_of_edges_may_be_one_line_or_say_yes_and_no(write, text):
    assert read_edge_set(read_network(PIPES), write(text)).tolist() == [False, True, True]


def test_positions_count_the_columns_as_the_user_sees_them(write):
    edges = write("0,1 / 1,2")
    frame = pd.DataFrame({"age": [1], "firm": [2], "kind": ["x"]})
    for labels in frame, write(",firm,kind / 0,2,x", "labels.csv"):
        options = ReadOptions(node_column=2, label_column=3)
        assert read_labeled_network(edges, options, labels=labels).labels[2] == "x"


def test_a_formula_that_was_never_calculated_is_no_gap(flows, tmp_path):
    book = openpyxl.Workbook()
    for row in ["id", "flow"], [1, 100], [0, "=10*3"]:
        book.active.append(row)
    book.save(tmp_path / "meters.xlsx")
    with pytest.raises(InputError, match=r"row 3: '=10\*3'"):
        flows(tmp_path / "meters.xlsx")

    def save_calculated(cell):
        with ZipFile(tmp_path / "meters.xlsx") as old, ZipFile(tmp_path / "new.xlsx", "w") as new:
            for name in old.namelist():
                new.writestr(name, re.sub(rb'<c r="B3".*?</c>', cell, old.read(name)))
        return tmp_path / "new.xlsx"

    assert flows(save_calculated(b'<c r="B3"><f>10*3</f><v>30</v></c>')).problem.flow[1] == 30
    assert np.isnan(
        flows(save_calculated(b'<c r="B3" t="str"><f>""</f><v></v></c>')).problem.flow[1]
    )


def test_cross_streets_do_not_join_lines_that_lie_apart(write):
    features = [
        {
            "type": "Feature",
            "properties": {"from": "High Street", "to": "Mill Lane"},
            "geometry": {"type": "LineString", "coordinates": [[0, y], [1, y]]},
        }
        for y in range(3)
    ]
    text = json.dumps({"type": "FeatureCollection", "features": features})
    assert read_network(write(text, "roads.geojson")).graph.n_nodes == 6


def test_classes_that_look_like_slips_are_kept_and_pointed_out(write):
    labels = {"a": "Red", "b": "red", "c": "NA"}
    network = read_labeled_network(write("a,b / b,c"), labels=labels)
    assert network.labels.tolist() == list(labels.values())
    assert "'Red' and 'red' are two classes" in network.notes[0]
    assert "'NA' is a class" in network.notes[1]


def test_estimates_that_are_read_back_as_readings_are_pointed_out(write):
    network = read_network(write("source,target,flow,status / a,b,1,given / b,c,1,estimated"))
    assert "1 flow with the status estimated" in network.notes[0]


def test_a_list_of_classes_for_one_node_is_refused(write):
    with pytest.raises(InputError, match="single value"):
        read_labeled_network(write("a,b / b,c"), labels={"a": ["x", "y"]}).labeled()
