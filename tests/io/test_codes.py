"""Values that stand for "none", and true values that only look like them."""

import numpy as np
import pandas as pd
import pytest
from network_files import plain
from user_files import EXAMPLES, graphfill

from graphfill import classify_nodes, impute_flows
from graphfill.bench.config.datasets import Dataset
from graphfill.errors import InputError

ROADS = EXAMPLES / "roads.csv"
PIPES = "id,source,target / p,s,j / q,j,a / r,j,b"
CODES = [
    "-1",
    "-99",
    "-9999",
    "-999",
    "-999.9",
    "-32768",
    "65535",
    "-3.4028235e+38",
    "Bad",
    "#DIV/0!",
    "inf",
]


def layer(n_counted, others="0", name="volume"):
    counts = [100 + 7 * link if link < n_counted else others for link in range(50)]
    return " / ".join([f"id,{name}", *(f"L{n + 1},{count}" for n, count in enumerate(counts))])


@pytest.mark.parametrize("code", CODES)
def test_a_code_stops_the_reading_until_missing_names_it(read, line, code):
    readings = f"pipe,time,flow / P1,08:00,45 / P3,08:00,{code}"
    with pytest.raises(InputError, match=r"(line 3|'P3').*--missing"):
        read(line, readings)
    network = read(line, readings, missing=[code.swapcase(), "other"])
    assert plain(network.problem.flow.ravel()) == [45, None, None]
    assert any("took 1 cell as empty" in note for note in network.notes)


@pytest.mark.parametrize(
    ("readings", "missing"),
    [
        ("id;flow / p;4,5 / q;-999,90", -999.9),
        ("id,flow / p,4.5 / q,-9999.000", "-9999"),
        ("id,flow / p,4.5 / q,0.0", 0),
        (pd.DataFrame({"id": ["p", "q"], "flow": np.float32([4.5, -999.9])}), np.array([-999.9])),
        ({"p": 4.5, "q": "I/O Timeout"}, {"i/o timeout"}),
        ("id,value,quality / p,4.5,Good / q,0,Bad_CommFailure", None),
        ("tag,value,quality / p,4.5,192 / q,0,24", None),
        ("tag,value,good / p,4.5,True / q,0,False", None),
        ("id,flow,flag / p,4.5, / q,3,E", "e"),
        ("id,flow,sd / p,4.5,-9999 / q,-9999,-9999", -9999),
    ],
)
def test_a_code_is_known_however_it_is_written(read, readings, missing):
    assert plain(read(PIPES, readings, missing=missing).problem.flow) == [4.5, None, None]


@pytest.mark.parametrize(
    ("edges", "readings"),
    [
        (ROADS, "id,flow / L2,164 / L5,-1"),
        (PIPES, "id,aadt / p,164 / q,-99"),
        (PIPES, "id,count / p,640 / q,-2"),
        ("from,to,oneway,flow / a,b,yes,5 / b,c,no,-1", None),
        (PIPES, "time,p,q / 06:00,310,-1 / 07:00,450,-1 / 08:00,500,-1"),
        (ROADS, layer(3, name="AAWDT")),
        (ROADS, layer(3, name="count")),
        (ROADS, layer(3) + " / L1,0"),
        (ROADS, layer(10, "99999")),
    ],
)
def test_a_likely_code_among_counts_stops_the_reading(read, edges, readings):
    with pytest.raises(InputError, match="--missing"):
        read(edges, readings)


@pytest.mark.parametrize(
    "flows",
    [[100, 101, -1], [5, -1, -3], [0, 0, 7], [0, 0, 0], [900, 999, 99], [-1200, -999, 201]],
)
def test_true_values_that_look_like_codes_are_kept(read, flows):
    assert plain(read(PIPES, flows).problem.flow) == flows


def test_the_user_can_vouch_for_a_value(read):
    assert read(ROADS, {"L5": -1, "L2": 5}, nonnegative=False).problem.flow[4] == -1
    assert read(PIPES, [5, -9999, None], missing=[]).problem.flow[1] == -9999
    assert len(read(ROADS, layer(3, name="AAWDT"), missing=[]).problem.readings) == 50


def test_one_huge_count_is_left_to_the_method_with_a_note(read):
    network = read(ROADS, "id,count / L2,164 / L5,99999")
    assert network.problem.flow[4] == 99999
    assert "--missing" in network.notes[0]


def test_codes_spare_ids_positions_and_a_demand_of_zero(read):
    edges = "id,from,to,flow,capacity / 0,0,-1,0,-1 / -1,-1,2,5,9"
    network = read(edges, nodes="node,x,y,demand / 0,0,-1,0 / -1,1,1,-1", missing=[0, -1])
    assert plain(network.problem.flow) == [None, 5]
    assert plain(network.problem.capacity) == [None, 9]
    assert plain(network.problem.supply) == [0, None, None]
    assert network.coordinates[0].tolist() == [0, -1]


@pytest.mark.parametrize("column", ["pressure", "demand"])
def test_a_node_table_may_hold_codes_too(read, line, column):
    nodes = f"node,{column} / A,12 / B,-9999"
    with pytest.raises(InputError, match=r"line 3: .*--missing"):
        read(line, nodes=nodes)
    assert "took 1 cell as empty" in " ".join(read(line, nodes=nodes, missing=-9999).notes)


def test_the_command_line_and_the_config_take_codes(write):
    counts = write("id,count / L2,164 / L4,-1 / L5,Bad / L6,0", "counts.csv")
    options = "--method", "zerofill", "--missing", "-1,bad", "--missing", "0"
    table = graphfill("impute", ROADS, "--readings", counts, *options).table
    assert list(table["id"][table["status"] == "given"]) == ["L2"]
    for value, codes in (0, (0,)), ([-1, "Bad"], (-1, "Bad")), ([], ()):
        assert Dataset(task="flows", path="roads.csv", missing=value).options.missing == codes


def test_among_labels_a_code_is_a_class_until_it_is_named(write):
    edges, labels = write("a,b / b,c / c,d"), {"a": 0, "b": -1, "c": 2, "d": -1}
    assert "'-1' is a class" in (summary := classify_nodes(edges, labels, "harmonic").summary)
    assert "Nothing was estimated" in summary
    result = classify_nodes(edges, labels, "harmonic", missing=-1)
    assert list(result.table["status"] == "given") == [True, False, True, False]
    assert "--missing" not in classify_nodes(edges, {"a": 1, "d": -1}, "harmonic").summary


def test_a_run_that_estimates_nothing_says_why(write):
    summary = impute_flows(write(PIPES), "zerofill", readings=[5, 5, 0]).summary
    assert "Nothing was estimated, since every open edge has a reading" in summary
    assert "--missing" in summary
