import csv
import io
import json
import pickle

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from user_files import LOOP, frame, write

from graphfill import classify_nodes, impute_flows, select_sensors
from graphfill.io.writers import write_delimited, write_table

IDS = ["=1+1", "<b>", "$x^2$", 'a "b", c', "007", "#N/A", "Pré"]
RING = pd.DataFrame({"source": IDS, "target": np.roll(IDS, -1), "flow": [5.0] + [None] * 6})
PLACES = pd.DataFrame({"node": IDS, "x": np.arange(7.0), "y": np.arange(7.0) ** 2})


@pytest.fixture(scope="module")
def ring():
    return impute_flows(RING.assign(Status="open", fid="same"), "flowssl", nodes=PLACES)


@given(
    st.lists(st.tuples(st.text(), st.floats(allow_nan=False), st.integers(-(2**62), 2**62))),
    st.sampled_from(",\t"),
)
def test_delimited_text_keeps_every_cell_exactly(rows, delimiter):
    stream = io.BytesIO()
    write_delimited(pd.DataFrame(rows, columns=["a,b", "x", "n"]), stream, delimiter)
    header, *read = csv.reader(io.StringIO(stream.getvalue().decode(), ""), delimiter=delimiter)
    assert header == ["a,b", "x", "n"]
    assert [(text, float(x), int(n)) for text, x, n in read] == rows


def test_a_workbook_holds_ids_as_text_and_flows_as_numbers(ring, tmp_path):
    ring.save(tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [(i, "s") for i in IDS]
    assert [cell.value for cell in sheet["C"][1:]] == pytest.approx(list(ring.table["flow"]))
    assert sheet["D2"].value is None


@pytest.mark.parametrize(
    "text", ["{=1+1}", "http://a.b", "<r><t>a</t></r>", "<r>&</r>", "=1+1", "007"]
)
def test_text_that_looks_like_markup_stays_text_in_a_workbook(tmp_path, text):
    write_table(pd.DataFrame({text: [text]}), tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [(c.value, c.data_type, c.hyperlink) for c in cells] == [(text, "s", None)] * 2


def test_a_workbook_keeps_all_digits_of_a_long_id(tmp_path):
    impute_flows(frame("12345678901234567,2,1"), "zerofill").save(tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"].value == "12345678901234567"


def test_a_workbook_holds_each_kind_of_value_in_its_own_cell(tmp_path):
    noon = pd.Timestamp("2024-03-01 12:00")
    table = pd.DataFrame({f"c{number}": [number, -(10**15)] for number in range(27)}).assign(
        markup=["a", "<r>&</r>"],
        number=[0.1 + 0.2, float("-inf")],
        gap=pd.array([None, 7], "Int64"),
        flag=[True, False],
        mixed=[(1, 2), 2.5],
        time=[noon, None],
        zoned=noon.tz_localize("UTC"),
    )
    write_table(table, tmp_path / "out.xlsx")
    sheet, zoned = openpyxl.load_workbook(tmp_path / "out.xlsx").active, f"{noon}+00:00"
    assert [row[26:] for row in sheet.values] == [
        tuple(table.columns[26:]),
        (26, "a", 0.1 + 0.2, None, True, "(1, 2)", noon, zoned),
        ("-1000000000000000", "<r>&</r>", "-inf", 7, False, 2.5, None, zoned),
    ]


def test_a_table_too_wide_for_a_sheet_is_refused(tmp_path):
    with pytest.raises(ValueError, match="16,384 columns, not 16,385"):
        write_table(pd.DataFrame(columns=range(16_385), dtype=float), tmp_path / "out.xlsx")


def test_parquet_holds_the_table(ring, tmp_path):
    ring.save(tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), ring.table)


@pytest.mark.parametrize("suffix", [".geojson", ".gpkg", ".shp"])
def test_a_map_reads_back_with_its_ids_flows_and_lines(ring, tmp_path, suffix):
    ring.save(tmp_path / f"out{suffix}")
    again = impute_flows(tmp_path / f"out{suffix}", "zerofill")
    assert again.table["source"].tolist() == IDS
    assert list(again.table["flow"]) == pytest.approx(list(ring.table["flow"]))
    assert {"open", "same"} <= set(again.table.iloc[0])
    again.save(tmp_path / "again.geojson")
    features = json.loads((tmp_path / "again.geojson").read_text("utf-8"))["features"]
    assert features[2]["geometry"] == {"type": "LineString", "coordinates": [[2, 4], [3, 9]]}
    assert not list(tmp_path.glob(".partial*"))


def test_sensors_are_lines_and_classes_are_points(tmp_path):
    select_sensors(RING, 1, "rrqr", nodes=PLACES, allowed=[IDS[1:3]]).save(tmp_path / "s.geojson")
    classify_nodes(RING, {"007": "red", "far": "red"}, nodes=PLACES).save(tmp_path / "c.geojson")
    sensors, classes = (
        [f["geometry"] for f in json.loads((tmp_path / name).read_text("utf-8"))["features"]]
        for name in ("s.geojson", "c.geojson")
    )
    assert sensors == [{"type": "LineString", "coordinates": [[1, 1], [2, 4]]}]
    assert classes[-2:] == [{"type": "Point", "coordinates": [6, 36]}, None]


def test_a_result_is_not_saved_over_its_input(tmp_path):
    path = write(tmp_path / "edges.csv", LOOP)
    with pytest.raises(ValueError, match="one of the inputs"):
        impute_flows(path, "zerofill").save(path)


def test_a_result_can_be_sent_to_another_process():
    result = impute_flows(RING)
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_the_reprs_show_the_summary_and_ids_as_text(ring):
    assert repr(ring).startswith("Flows by FlowSSL on 7 edges: 1 given, 6 estimated")
    page = impute_flows(RING.assign(low=1), "zerofill", readings=None)._repr_html_()
    assert "<b>" not in page
    assert "&lt;b&gt;" in page
    assert "&#x27;input_low&#x27;" in page
