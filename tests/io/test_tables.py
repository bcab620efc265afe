import csv
import datetime
import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from network_files import plain, rows

from graphfill.errors import InputError
from graphfill.io.load import read_labeled_network, read_network
from graphfill.io.options import ReadOptions
from graphfill.io.tables.records import read_cells

CLEAN = [("a", "b", 1250.5), ("b", "c", None), ("c", "a", -3.0)]


@pytest.mark.parametrize(
    "text",
    [
        "source,target,flow / a,b,1250.5 / b,c, / c,a,-3",
        "\ufeffsource,target,flow,\r / a,b,1250.5,\r / b,c,,\r / c,a,-3,\r",
        "source,target,flow\ra,b,1250.5\rb,c,\rc,a,-3",
        "source,target,flow / a,b,1250.5, / b,c / c,a,-3,",
        "source;target;flow / a;b;1250,5 / b;c; / c;a;-3",
        "sep=; / source;target;flow / a;b;1.250,5 / b;c;n/a / c;a;−3",
        'source,target,flow / a,b,"1,250.5" / b,c,NA / c,a,-3e0',
        "source\ttarget\tflow / a\tb\t1 250,5 / b\tc\t / c\ta\t-3",
        "Survey, May 2024 /  / From,To,Volume / a,b,1250.5 / b,c, / ,, / c,a,-3 / Total,,1247.5",
        "Flow (L/s) | To Node | From Node / 1250.5 | b | a / - | c | b / -3 | a | c",
        'source, target, flow / "a", "b", 1250.5 / b, c,  / c, a, -3',
        ",source,target,flow / 0,a,b,1250.5 / 1,b,c, / 2,c,a,-3",
        "source,target,flow / ,,m3/h / a,b,1250.5 / b,c, / c,a,-3",
        "source,target,flow / a,b,1250.5 / source,target,flow / b,c, / # checked / c,a,-3",
        "a,b,1250.5 / b,c, / c,a,-3",
        "% roads / a  b\t1250.5 # main street / b c /  c a -3",
        "a b 1250,5 / b c / c a -3,0",
        "# flow target source / 1250.5 b a / nan c b / -3 a c",
        "a b {'flow': 1250.5, 'x': 1} / b c {'flow': nan} / c a {'flow': np.float64(-3.0)}",
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(write, text):
    assert rows(read_network(write(text))) == CLEAN


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("source,target,flow / 007,7,5 / 7,NA, / NA,007,", ["007", "7", "NA"]),
        ("7 007 / 0 -0 / 0x7 +7", ["7", "007", "0", "-0", "0x7", "+7"]),
        ("# survey / well#1 well#2 / well#2 tank", ["well#1", "well#2", "tank"]),
        ("source,target / #1,#2 / #2,50%", ["#1", "#2", "50%"]),
        ("source,target / =1+1,<b> / $x^2$,a b", ["=1+1", "<b>", "$x^2$", "a b"]),
        ("source,hub / hub,sink", ["source", "hub", "sink"]),
        ("person,friend / ann,bob / bob,cyril", ["ann", "bob", "cyril"]),
        ("p,q / 1,2 / 2,3", ["1", "2", "3"]),
        ("n1,n2 / n30,n4", ["n1", "n2", "n30", "n4"]),
        ("LHR,JFK / CDG,SFO", ["LHR", "JFK", "CDG", "SFO"]),
        ("target,source / b,a", ["a", "b"]),
        ("source,target / Pré,b / b,Pre\u0301", ["Pré", "b"]),
    ],
)
def test_ids_are_text_and_come_back_as_given(write, text, ids):
    assert list(read_network(write(text)).node_ids) == ids


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_accents_survive_any_usual_encoding(write, encoding):
    network = read_network(write("source,target,flow\nPré,Prè,1\u00a0200\n".encode(encoding)))
    assert rows(network) == [("Pré", "Prè", 1200)]
    assert any("not in UTF-8" in note for note in network.notes) != encoding.startswith("utf-8")


@pytest.mark.parametrize(
    ("encoding", "town"),
    [
        ("windows-1250", "Łódź"),
        ("ISO-8859-2", "Łódź"),
        ("latin-1", "Pré"),
        ("macroman", "Zürich"),
        ("cp850", "Köln"),
        ("koi8-r", "Москва"),
        ("sjis", "東京"),
        ("GBK", "北京"),
    ],
)
def test_the_encoding_option_applies_to_the_files_that_are_not_in_utf8(write, encoding, town):
    edges = write(f"source,target / {town},b")
    readings = write(f"from,to,flow\n{town},b,5".encode(encoding), "meters.csv")
    network = read_network(edges, ReadOptions(encoding=encoding), readings=readings)
    assert rows(network) == [(town, "b", 5)]


def test_the_first_line_that_is_not_utf8_is_named(write):
    path = write(b"source,target\nZurich,b\nb,Pr\xe9\n")
    assert re.search("Windows-1252: line 3 reads 'b,Pré'.*--encoding", read_network(path).notes[0])
    with pytest.raises(InputError, match=r"line 3: .*--encoding"):
        read_network(path, ReadOptions(encoding="utf-8"))


@pytest.mark.parametrize("encoding", ["klingon", "zip"])
def test_an_unknown_encoding_is_refused(encoding):
    with pytest.raises(InputError, match="The option encoding"):
        ReadOptions(encoding=encoding)


@given(
    st.lists(st.lists(st.text('a1é ,;"\n', max_size=4), min_size=1, max_size=4), min_size=1),
    st.integers(1, 4),
)
def test_records_of_any_length_come_back_with_their_lines(records, usual_width):
    written, expected = io.StringIO(), {}
    for record in records:
        expected[1 + written.getvalue().count("\n")] = [cell.strip() for cell in record]
        csv.writer(written, lineterminator="\n").writerow(record)
    cells = read_cells("text", written.getvalue().encode(), ",", 1, usual_width).fillna("")
    assert {line: list(row) for line, row in cells.iterrows()} == {
        line: record + [""] * (cells.shape[1] - len(record)) for line, record in expected.items()
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,target,flow / a,b,12 / b,c,lots / c,a,", "edges.csv, line 3: 'lots'"),
        ("title /  / source,target,flow / a,b,12 /  / b,c,inf", "line 6: 'inf'"),
        ("a,b,lots / b,c,5", "line 1: 'lots'"),
        ("source,target,flow / a,b,1 / b,,2 / c,a,", "line 3: the target node"),
        ("source,target,flow / a,b,1 / b,c,2,5", "line 3: there are more fields"),
        ('source,target,flow / a,b,1 / "b,c,2 / c,a,3', "line 3: a quote is opened"),
        ('source, target / a, b / b, "c', "line 3: a quote is opened"),
        ('source,target,flow / a,b,"1,234"', "line 2: '1,234' .* decimal"),
        ("source;target;flow / a;b;1.234", "line 2: '1.234' .* decimal"),
        ("source;target;flow / a;b;1,5 / b;c;2.5", "line 3: '2.5'"),
        ("id,source,target,flow / p,a,b,1 / q,b,c, / p,a,b,2", "lines 2 and 4: two readings"),
        ("Boston Albany / New York Boston", "line 2: .* quotes"),
        ("left,right,size / a,b,1", "--source-column.*--target-column"),
        ("source,target,flow,flow / a,b,1,2", "--flow-column"),
        ("source,target,count,volume / a,b,1,2", "--flow-column"),
        ("p1 a b 5 / p2 b c 6", "--flow-column"),
        ("<!DOCTYPE html><p>Not found, sorry", "web page"),
        ("a / b", "one column"),
        ("source,target,flow", "empty"),
        ("# nothing", "empty"),
        ("", "empty"),
    ],
)
def test_an_error_names_the_line_and_the_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        read_network(write(text))


def test_a_network_without_readings_has_nothing_to_impute_from(write):
    with pytest.raises(InputError, match="nothing to impute from"):
        read_network(write("source,target,flow / a,b,")).require_readings()
    with pytest.raises(InputError, match=r"\(litres\).*--flow-column"):
        read_network(write("source,target,litres / a,b,1")).require_readings()


@pytest.mark.parametrize(("decimal", "flow"), [(".", 1234), (",", 1.234)])
def test_the_decimal_option_settles_an_ambiguous_number(write, decimal, flow):
    path = write('source,target,flow / a,b,"1,234"')
    assert read_network(path, ReadOptions(decimal=decimal)).problem.flow[0] == flow


@pytest.mark.parametrize("columns", [("left", "RIGHT", "size"), (3, 2, 4), ("3", "2", "4")])
def test_columns_are_chosen_by_name_or_position_and_the_rest_is_carried(write, columns):
    source, target, flow = columns
    network = read_network(
        write("source,right,left,size / survey,b,a,1"),
        ReadOptions(source_column=source, target_column=target, flow_column=flow),
    )
    assert rows(network) == [("a", "b", 1)]
    assert list(network.edges["source_input"]) == ["survey"]


def test_a_missing_column_is_named_with_those_that_exist(write):
    with pytest.raises(InputError, match=r"no column 'size'.*source, target"):
        read_network(write("source,target / a,b"), ReadOptions(flow_column="size"))


def test_a_column_of_nodes_is_never_the_flow(write):
    with pytest.raises(InputError, match="names edges"):
        read_network(write("source,target,flow / 1,2,3"), ReadOptions(flow_column=1))


def test_what_is_skipped_or_assumed_is_noted(write):
    network = read_network(write("Friends / person,buddy / ann,bob / bob,cyril / Source: survey"))
    assert [f"line {line}" in " ".join(network.notes) for line in (1, 2, 5)] == [True] * 3


def test_the_unit_comes_from_the_header(write):
    assert read_network(write("from,to,Flow [m3/h] / a,b,1")).unit == "m3/h"


def test_parallel_rows_stay_apart_and_zero_is_a_reading(write):
    network = read_network(write("source,target,flow / a,b,3 / a,b,0 / b,a,"))
    assert plain(network.problem.flow) == [3, 0, None]


def test_weights_are_read_only_when_asked(write):
    path = write("a b 2.5 / b c 1")
    assert read_labeled_network(path, labels={"a": 1}).graph.weight is None
    weighted = read_labeled_network(path, ReadOptions(weighted=True), labels={"a": 1})
    assert plain(weighted.graph.weight) == [2.5, 1]
    with pytest.raises(InputError, match=r"line 2: '-1' .* negative"):
        read_labeled_network(write("a b 1 / b c -1"), ReadOptions(weighted=True), labels={"a": 1})


def test_a_workbook_holds_the_network_and_its_readings(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    sheets = {
        "Pipes": [["Town"], [], ["id", "from", "to"], ["101", 1, "=b"], ["007", "=b", 2.0]],
        "Meters": [["Pipe", datetime.time(6), datetime.time(7)], [101, 1.234, None]],
    }
    for title, cells in sheets.items():
        sheet = book.create_sheet(title)
        for row in cells:
            sheet.append(row)
        for cell in (cell for row in sheet for cell in row if cell.value == "=b"):
            cell.data_type = "s"
    book.save(path := tmp_path / "town.xlsx")

    network = read_network(path, ReadOptions(values_sheet="Meters"), readings=path)
    assert rows(network) == [("1", "=b", 1.234), ("=b", "2", None)]
    assert list(network.periods) == ["06:00:00", "07:00:00"]
    with pytest.raises(InputError, match="no sheet 'Roads'"):
        read_network(path, ReadOptions(sheet="Roads"))


def workbook(folder, cells):
    book = openpyxl.Workbook()
    for row in cells:
        book.active.append(row)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


@pytest.mark.parametrize("across", [False, True])
@pytest.mark.parametrize(
    "times", [["2024-05-01 23:00:00", "2024-05-02 00:00:00"], ["2024-05-01", "2024-05-02"]]
)
def test_midnight_keeps_its_time_among_other_times_of_day(write, tmp_path, times, across):
    early, late = map(datetime.datetime.fromisoformat, times)
    wide = [["id", early, late], ["p", 1, 2]]
    long = [["id", "time", "flow"], ["p", early, 1], ["p", late, 2]]
    readings = workbook(tmp_path, wide if across else long)
    assert list(read_network(write("id,from,to / p,a,b"), readings=readings).periods) == times


def test_a_table_in_a_sheets_far_corner_is_read(tmp_path):
    book = openpyxl.Workbook()
    book.active["XFC100000"], book.active["XFD100000"] = 1, 2
    book.save(tmp_path / "far.xlsx")
    assert rows(read_network(tmp_path / "far.xlsx")) == [("1", "2")]


def test_an_error_in_a_cell_is_no_gap(tmp_path):
    with pytest.raises(InputError, match="row 3: '#DIV/0!'"):
        read_network(workbook(tmp_path, [[], ["from", "to", "flow"], ["a", "b", "#DIV/0!"]]))


def test_a_dataframe_and_its_parquet_file_keep_their_types(tmp_path):
    frame = pd.DataFrame(
        {"source": [10, 20], "target": [20, 30], "flow": [1.5, np.nan], "km": [0.5, 2]},
        index=pd.Index(["p", "q"], name="pipe"),
    )
    before = frame.copy()
    frame.to_parquet(tmp_path / "edges.parquet")
    for source in (frame, tmp_path / "edges.parquet"):
        network = read_network(source)
        assert rows(network) == [(10, 20, 1.5), (20, 30, None)]
        assert list(network.edge_ids) == ["p", "q"]
        assert list(network.edges["km"]) == [0.5, 2]
    pd.testing.assert_frame_equal(frame, before)


def test_a_dataframes_error_names_the_position_of_the_row():
    frame = pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"], "flow": [1, "lots"]}, [7, 7])
    with pytest.raises(InputError, match="row 1: 'lots'"):
        read_network(frame)


def test_a_long_file_reads_whole_and_names_a_late_line(write):
    lines = [f"{i},{i + 1},{i}" for i in range(9000)]
    network = read_network(write(" / ".join(["source,target,flow", *lines])))
    assert np.array_equal(network.problem.flow, np.arange(9000))
    with pytest.raises(InputError, match="line 9002: 'lots'"):
        read_network(write(" / ".join(["source,target,flow", *lines, "1,2,lots"])))


def test_a_long_column_names_its_first_word_and_takes_its_decimal_mark_from_far_below():
    cells = ["1,250"] * 20_000 + ["2,5"]
    edges = pd.DataFrame({"source": range(len(cells)), "target": -1, "flow": cells})
    assert read_network(edges).problem.readings.value[[0, -1]].tolist() == [1.25, 2.5]
    edges.loc[3, "flow"] = "closed"
    with pytest.raises(InputError, match=r"row 3: 'closed' \(flow\) is not a number"):
        read_network(edges)
