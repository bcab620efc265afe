"""Read printed maps as a reader would: by the colour at a place, and by the legend."""

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose
from pyproj import Geod, Transformer
from scipy.spatial.distance import pdist
from user_files import EXAMPLES, frame, graphfill

from graphfill import classify_nodes, impute_flows, select_sensors
from graphfill.errors import InputError
from graphfill.plots.layers import band_names, round_breaks

PLACES = pd.DataFrame({"node": list("abcdxy"), "x": [0, 1, 2, 1, 0, 2], "y": [0, 0, 0, 1, 2, 2]})
EDGES = frame("a,b,800 / c,b,-20 / b,d, / x,y,")


class Sheet:
    def __init__(self, figure):
        self.axes, (legend,) = figure.axes[0], figure.legends
        figure.set_dpi(300)
        FigureCanvasAgg(figure).draw()
        self.pixels = np.asarray(figure.canvas.buffer_rgba())
        self.heading = legend.get_title().get_text()
        labels = (text.get_text() for text in legend.get_texts())
        self.keys = dict(zip(labels, legend.legend_handles, strict=True))

    def key_at(self, x, y, points_up=0):
        """The legend's entry for the colour that lies there, or None."""
        left, up = self.axes.transData.transform([x, y])
        up += points_up * 300 / 72
        colour = to_hex(self.pixels[len(self.pixels) - 1 - int(up), int(left)] / 255)
        lines = (label for label, key in self.keys.items() if key.get_linestyle() != "None")
        return next((k for k in lines if to_hex(self.keys[k].get_color()) == colour), None)

    def marks(self, label):
        lines = [line for line in self.axes.lines if line.get_label() == label]
        return [point for line in lines for point in line.get_xydata().tolist()]

    def scale(self):
        """What the scale bar says, and its length in the map's coordinates."""
        (bar,) = self.axes.artists
        return bar.txt_label.get_text(), bar.size_bar.get_children()[0].get_width()


def holds(band, value):
    ends = [float(word) for word in band.replace(",", "").rstrip("%").split() if word[0].isdigit()]
    low, high = [0, *ends] if "below" in band else [*ends, np.inf] if "more" in band else ends
    return low <= value < high


def test_the_legend_tells_each_lines_flow_from_its_colour_and_width():
    result = impute_flows(EDGES, nodes=PLACES)
    sheet = Sheet(result.plot())
    bands = [sheet.key_at(*place) for place in [(0.2, 0), (1.2, 0), (1, 0.3)]]
    assert all(map(holds, bands, result.table["flow"].abs()))
    assert sheet.keys[bands[0]].get_linewidth() > 2 * sheet.keys[bands[1]].get_linewidth()
    assert sheet.marks("measured") == [[0.5, 0], [1.5, 0]]
    assert sheet.keys["unknown"].is_dashed()
    assert sheet.scale() == ("0.2 map units", 0.2)


def test_arrows_point_the_way_that_flow_runs():
    heads = impute_flows(EDGES, nodes=PLACES).plot().axes[0].collections[-1]
    tips = [path.vertices[0] - path.vertices[1:3].mean(axis=0) for path in heads.get_paths()]
    assert np.sign(np.round(tips, 6)).tolist() == [[1, 0], [1, 0], [0, 1]]


@pytest.mark.parametrize("far", [2, 2000])
def test_two_directions_lie_side_by_side_at_any_scale_each_on_its_right(far):
    places = PLACES.assign(x=far * PLACES["x"])
    sheet = Sheet(impute_flows(frame("a,b,900 / b,a,500 / x,y,1"), nodes=places).plot())
    assert holds(sheet.key_at(0.4 * far, 0, points_up=-1.5), 900)
    assert holds(sheet.key_at(0.4 * far, 0, points_up=1.5), 500)
    assert sheet.key_at(0.4 * far, 0, points_up=8) is None


@pytest.mark.parametrize("drawn", ["0 0, 0 4, 4 4, 4 0", "4 0, 4 4, 0 4, 0 0"])
def test_a_line_follows_its_shape_whichever_way_it_was_drawn(drawn):
    edges = frame("a,b,5").assign(geometry=f"LINESTRING ({drawn})")
    places = pd.DataFrame({"node": ["a", "b"], "x": [0, 4], "y": 0})
    sheet = Sheet(impute_flows(edges, "zerofill", nodes=places).plot())
    assert holds(sheet.key_at(0, 2), 5)
    assert sheet.key_at(1, 0) is None
    assert sheet.marks("measured") == [[2, 4]]
    assert sheet.axes.collections[-1].get_offsets()[0, 0] == 4


@pytest.mark.parametrize("crs", [None, "EPSG:4326", "EPSG:2263", "EPSG:32618"])
def test_the_scale_bar_is_true_in_any_system(crs):
    degrees = np.array([[-74.0, 40.7], [-73.95, 40.7], [-73.95, 40.74]])
    x, y = Transformer.from_crs(4326, crs or 4326, always_xy=True).transform(*degrees.T)
    places = pd.DataFrame({"node": list("abc"), "x": x, "y": y})
    result = impute_flows(frame("a,b,5 / b,c,5"), "zerofill", nodes=places, crs=crs)
    sheet = Sheet(result.plot())
    label, length = sheet.scale()
    on_the_ground = Geod(ellps="WGS84").line_length([-73.975, -73.95], [40.7, 40.72])
    assert label == "500 m"
    assert_allclose(
        500 * np.hypot(*np.diff(sheet.marks("measured"), axis=0)[0]) / length,
        on_the_ground,
        rtol=0.01,
    )
    assert any("longitude and latitude" in note for note in result.notes) == (crs is None)


def test_a_drawing_without_coordinates_has_no_scale_bar():
    assert not impute_flows(EDGES, "zerofill").plot().axes[0].artists


def test_nodes_that_were_only_found_on_a_map_are_not_named():
    lines = shapely.to_wkt(shapely.linestrings([[[0, 0], [900, 0]], [[900, 0], [900, 900]]]))
    figure = impute_flows(pd.DataFrame({"geometry": lines, "flow": [5, None]}), "flowssl").plot()
    assert not figure.axes[0].texts


WATER = """[JUNCTIONS]\nA 0 0\nB 0 5\n[RESERVOIRS]\nR 50\n[TANKS]\nT 60 5 0 10 20 0
[PIPES]\np A B 1000 8 120 0\nq B T {length} 8 120 0\n[PUMPS]\nlift R A POWER 1
[COORDINATES]\nR 0 0\nA 20 0\nB 120 0\nT 120 50\n[OPTIONS]\nUnits GPM\n[END]\n"""


@pytest.mark.parametrize(
    ("length", "scale"), [(500, ("50 m", 50 / 3.048)), (9, ("20 map units", 20))]
)
def test_a_water_map_has_its_equipment_and_the_scale_of_its_pipes(tmp_path, length, scale):
    (path := tmp_path / "model.inp").write_text(WATER.format(length=length))
    for result in impute_flows(path, "zerofill", readings={"p": 9}), select_sensors(path, 1, "rb"):
        sheet = Sheet(result.plot())
        found = [sheet.marks(kind) for kind in ("reservoir", "tank", "pump", "valve")]
        assert found == [[[0, 0]], [[120, 50]], [[10, 0]], []]
        assert sheet.scale() == pytest.approx(scale)


def test_a_power_map_shows_loading_unless_asked_for_the_flow():
    result = impute_flows(EXAMPLES / "grid.m", readings=EXAMPLES / "scada.csv")
    sheet = Sheet(result.plot())
    (overloaded,) = (c for c in sheet.axes.collections if c.get_label() == "overloaded")
    ((worst, _),) = result.table.query("loading > 1").iterrows()
    places = {text.get_text(): text.xy for text in sheet.axes.texts}
    ends = [places[str(node)] for node in result.table.loc[worst, ["source", "target"]]]
    assert sheet.heading == "Loading"
    assert_allclose(overloaded.get_segments()[0][:2], ends)
    assert Sheet(result.plot(show="Flow")).heading == "Flow either way, in MW"


def test_a_suspect_is_marked_where_it_lies():
    edges = pd.DataFrame({"source": range(30), "target": range(1, 31), "flow": 100.0})
    edges["flow"] += np.random.default_rng(0).normal(size=30) + 900 * (edges.index == 7)
    places = pd.DataFrame({"node": range(31), "x": range(31), "y": 0})
    assert Sheet(impute_flows(edges, nodes=places).plot()).marks("suspect reading") == [[7.5, 0]]


def test_a_suspect_has_the_colour_of_the_flow_that_the_others_imply():
    edges = pd.DataFrame({"source": range(30), "target": range(1, 31), "flow": 120.0})
    edges["flow"] += np.random.default_rng(0).normal(size=30) - 119 * (edges.index == 7)
    places = pd.DataFrame({"node": range(31), "x": range(31), "y": 0})
    assert holds(Sheet(impute_flows(edges, nodes=places).plot()).key_at(7.05, 0), 120)


@pytest.fixture(scope="module")
def month():
    days = pd.date_range("2026-03-01", periods=30)
    flow = np.where(days == "2026-03-08", 900, 100 + days.day)
    readings = pd.DataFrame({"time": days, "source": "a", "target": "b", "flow": flow})
    return impute_flows(EDGES[["source", "target"]], "flowssl", readings=readings, nodes=PLACES)


def test_the_panels_show_the_busiest_period_of_each_stretch(month):
    titles = [axes.get_title() for axes in month.plot().axes]
    assert titles == [f"2026-03-{day:02}" for day in (5, 8, 15, 20, 25, 30)]


@pytest.mark.parametrize("name", ["2026-03-02", "2026-03-02 00:00", pd.Timestamp("2026-03-02")])
def test_one_period_is_drawn_alone_in_the_bands_of_all(month, name):
    figure = month.plot(period=name)
    assert (len(figure.axes), figure.get_suptitle()) == (1, "Flows by FlowSSL, 2026-03-02")
    assert figure.legends[0].texts[0].get_text() == month.plot().legends[0].texts[0].get_text()


@pytest.mark.parametrize("name", ["8:00", "2026-03-02T08:00:00", pd.Timestamp("2026-03-02 08:00")])
def test_a_period_is_found_by_its_time_however_that_is_spelled(name):
    readings = frame(
        "a,b,2 March 2026 07:00,5 / a,b,2 March 2026 08:00,6", "source,target,time,flow"
    )
    result = impute_flows(EDGES[["source", "target"]], "zerofill", readings=readings)
    assert result.plot(period=name).get_suptitle().endswith("2 March 2026 08:00")


@pytest.mark.parametrize("name", ["2026-04-02", "noon", 3, "00:00", "02/03/2026"])
def test_a_period_that_is_not_there_is_refused(month, name):
    with pytest.raises(InputError, match=r"names no single period\. One is '2026-03-01'"):
        month.plot(period=name)


@pytest.mark.parametrize(
    ("x", "y", "n_drawn"),
    [
        ([179.98, 179.99, -179.99, -179.98], [-16.8] * 4, 3),
        ([18.0, 18.01, 18.03, 0], [59.3, 59.3, 59.3, 0], 2),
    ],
)
def test_neither_the_date_line_nor_a_blank_place_squeezes_the_map(x, y, n_drawn):
    places = pd.DataFrame({"node": list("abcd"), "x": x, "y": y})
    result = impute_flows(frame("a,b,5 / b,c,5 / c,d,5"), "zerofill", nodes=places, crs="EPSG:4326")
    sheet = Sheet(result.plot())
    assert np.ptp(sheet.axes.get_xlim()) < 6000
    assert np.isfinite(sheet.marks("measured")).all(axis=1).sum() == n_drawn


def test_the_numbers_of_close_sensors_do_not_cover_one_another():
    edges = pd.DataFrame({"source": range(12), "target": range(1, 13)})
    places = pd.DataFrame({"node": range(13), "x": [*range(12), 9000], "y": 0})
    axes = Sheet(select_sensors(edges, 10, "random", nodes=places).plot()).axes
    badges = [text.get_bbox_patch() for text in axes.texts if text.get_bbox_patch()]
    boxes = [badge.get_window_extent().get_points() for badge in badges]
    assert len(boxes) == 10
    assert pdist(np.mean(boxes, axis=1)).min() > 0.8 * np.ptp(boxes, axis=1).max()


def test_of_many_classes_the_largest_get_the_colours():
    labels = dict(enumerate([*range(12), 11, 11]))
    edges = pd.DataFrame({"source": range(13), "target": range(1, 14)})
    keys = Sheet(classify_nodes(edges, labels, "harmonic").plot()).keys
    assert list(keys) == ["11", *map(str, range(8)), "any other", "given"]


def test_what_was_measured_looks_the_same_on_every_map():
    flows = Sheet(impute_flows(EDGES, nodes=PLACES).plot()).keys["measured"]
    sensors = Sheet(select_sensors(EDGES, 1, nodes=PLACES).plot()).keys["measured"]
    classes = Sheet(classify_nodes(EDGES, {"a": 1, "c": 2}).plot()).keys["given"]
    assert len({(key.get_marker(), key.get_mec()) for key in (flows, sensors, classes)}) == 1


@given(st.lists(st.floats(0, 1e15, allow_subnormal=False) | st.just(np.nan), max_size=30))
def test_every_size_lies_in_the_band_that_names_it(sizes):
    breaks = round_breaks(sizes := np.array(sizes))
    names = band_names(breaks)
    for size in [*sizes[~np.isnan(sizes)], *breaks]:
        assert holds(names[np.searchsorted(breaks, size, side="right")], size)


def test_a_view_that_the_result_lacks_is_refused_after_the_table(tmp_path):
    roads, counts, picture = EXAMPLES / "roads.csv", EXAMPLES / "counts.csv", tmp_path / "a.png"
    outcome = graphfill(
        "impute",
        roads,
        "--readings",
        counts,
        "--method",
        "zerofill",
        "--plot",
        picture,
        "--show",
        "uncertainty",
    )
    assert "can show flow, but not 'uncertainty'" in outcome.err
    assert len(outcome.out.splitlines()) == 113
