"""The layouts that loggers, historians and traffic counters export."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from user_files import graphfill

from graphfill.bench.config.datasets import Dataset
from graphfill.bench.config.series import may_be_series
from graphfill.errors import InputError
from graphfill.io.options import ReadOptions
from graphfill.timeline import DAY, HOUR

NAMED = "id,from,to / A1,s,j / A2,j,a / A3,j,b"
NUMBERED = "id,from,to / 1,s,j / 2,j,a / 3,j,b"
NAN = np.nan


def said(network):
    return " ".join(network.notes)


def hours(network):
    elapsed = network.problem.timeline.elapsed
    return ((elapsed - elapsed[0]) / HOUR).tolist()


@pytest.mark.parametrize("when", ["time", "Zeit"])
@pytest.mark.parametrize(
    "header",
    ["{}", "{} flow", "{} Flow rate (gpm)", "{}.Flow", "flow_{}", "{}_flow_gpm", "Pipe {} Q"],
)
@pytest.mark.parametrize(("edges", "ids"), [(NAMED, ["a1", "A2"]), (NUMBERED, "12")])
def test_a_meters_header_may_say_flow_too(read, edges, ids, header, when):
    headers = ",".join(map(header.format, ids))
    network = read(edges, f"{when},{headers} / 08:00,3,1 / 09:00,2,1")
    assert_array_equal(network.problem.flow, [[3, 1, NAN], [2, 1, NAN]])
    assert network.unit == ("gpm" if "gpm" in header else None)


@pytest.mark.parametrize(
    "readings",
    [
        "time,1,1 quality,2,2 quality / 08:00,9,Good,3,Good / 09:00,8,Good,0,Bad",
        "time,1.Value,2.Value,2.Quality / 08:00,9,3,192 / 09:00,8,0,24",
        "time,1 flow,2 flow,2 valid,1 velocity / 08:00,9,3,1,0.5 / 09:00,8,0,0,0.4",
        "time,1,2,status / 08:00,9,3,ok / 09:00,8,,ok / 10:00,0,0,bad",
    ],
)
def test_each_meter_may_have_a_quality(read, readings):
    problem = read(NUMBERED, readings).problem
    assert_array_equal(problem.flow[:2], [[9, 3, NAN], [8, NAN, NAN]])
    assert len(problem.readings) == 3


@pytest.mark.parametrize(
    ("readings", "message"),
    [
        ("time,North,South / 08:00,3,1 / 09:00,2,1", "'North' is named after no edge"),
        ("time,FT-1,FT-2 / 08:00,3,1 / 09:00,2,1", "'FT-1' is named after no edge"),
        ("1 flow,2 flow / 3,1 / 2,1", "holds the time of each row"),
        ("time,1 flow,7 flow / 08:00,3,1", "no edge '7 flow'"),
    ],
)
def test_readings_that_happen_to_be_ids_are_refused_as_ids(read, readings, message):
    with pytest.raises(InputError, match=message):
        read(NUMBERED, readings)


@pytest.mark.parametrize(
    "readings",
    [
        "time,site,litres / 08:00,1,3 / 09:00,1,2",
        "time,litres,asset no / 08:00,3,1 / 09:00,2,1",
        "site,08:00,09:00 / 1,3,2",
        "date,site,8,9 / 2025-06-02,1,3,2",
    ],
)
def test_readings_that_happen_to_be_ids_stay_readings(read, readings):
    assert_array_equal(read(NUMBERED, readings).problem.flow, [[3, NAN, NAN], [2, NAN, NAN]])


UNIT_LAYOUTS = (
    "id,flow,unit / A1,9,{} / A2,3,{} / A3,,other",
    "time,A1 ({}),A2 ({}) / 08:00,9,3",
    "time,A1,A2 / ,{},{} / 08:00,9,3 / 09:00,9,3",
)


@pytest.mark.parametrize("layout", UNIT_LAYOUTS)
@pytest.mark.parametrize(
    "units",
    [
        ("veh/day", "veh/h"),
        ("vph", "vpd"),
        ("cfs", "cumecs"),
        ("m3", "L"),
        ("L/s", "MW"),
        ("cfs", "TCM"),
    ],
)
def test_mixed_units_are_refused(read, layout, units):
    with pytest.raises(InputError, match="mixes the units {} and {}".format(*units)):
        read(NAMED, layout.format(*units))


@pytest.mark.parametrize("layout", UNIT_LAYOUTS)
@pytest.mark.parametrize(
    "units",
    [("vph", "Vehicles per hour"), ("veh/h", "veh/hr"), ("cumecs", "m³/s"), ("north", "south")],
)
def test_spellings_of_one_unit_and_mere_remarks_are_not(read, layout, units):
    assert read(NAMED, layout.format(*units)).problem.readings.value[:2].tolist() == [9, 3]


@pytest.mark.parametrize(
    "headers",
    [
        "00:00,01:00",
        "Hr00,Hr01",
        "1,2",
        "12 AM,1 AM",
        "Hour 1,Hour 2",
        "11:00-12:00PM,12:00-1:00 PM",
    ],
)
@pytest.mark.parametrize("own", [False, True])
def test_a_row_per_day_with_a_column_per_hour(read, headers, own):
    rows = "A1,s,j,2025-06-02,10,11 / A1,s,j,2025-06-03,12,13 / "
    rows += "A2,j,a,2025-06-02,3, / A2,j,a,2025-06-03,5,6"
    table = f"id,from,to,date,{headers} / {rows}"
    network = read(table) if own else read(NAMED, table)
    assert_array_equal(network.problem.flow[:, :2], [[10, 3], [11, NAN], [12, 5], [13, 6]])
    assert hours(network) == [0, 1, 24, 25]
    assert network.periods[0] == f"2025-06-02 {headers.split(',')[0]}"


def test_a_row_per_year_with_a_column_per_month(read):
    network = read(NAMED, "id,year,Jan,Feb / A1,2023,1,5 / A1,2024,3,4")
    assert np.diff(network.problem.timeline.elapsed).tolist() == [1, 11, 1]


def test_a_row_per_month_with_a_column_per_day(read):
    network = read(NAMED, "id,year,month,1,2 / A1,2025,6,1,5 / A1,2025,7,3,4")
    assert hours(network) == [0, 24, 720, 744]


def test_a_survey_by_the_hour_is_one_day(read):
    road = pd.DataFrame({"id": range(9), "from": range(9), "to": range(1, 10)})
    days = [*pd.date_range("2024-01-01", periods=8).astype(str), None]
    survey = pd.DataFrame({"id": [0, *range(8)], "date": days, "7:00": [20, *[10] * 8], "8:00": 4})
    network = read(road, survey)
    assert network.periods == ("7:00", "8:00")
    assert_array_equal(network.problem.flow[:, [0, 7]], [[15, 10], [4, 4]])


@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        ("id,Report Date,Time Period Ending,flow", "A1,2025-06-0{},0{}:14:00,{}", {}),
        ("Site Name,Day of count,Start,Total Volume", "A1,{}-Jun-25,{}:00 PM,{}", {}),
        ("Datum;Uhrzeit;A1", "0{}.06.2025;0{}:00;{}", {}),
        ("Leitung,date,Von,Bis,flow", "A1,2025-06-0{0},0{1}:00,0{1}:59,{2}", {}),
        ("id,Exported,Logged at,flow", "A1,2025-07-01,{} Jun 2025 {}:00,{}", {}),
        ("Tag,Stunde,A1", "2025-06-0{},{},{}", {"time_column": "Tag,Stunde"}),
        ("id,d,hour,flow", "A1,2025-06-0{},{},{}", {"time_column": [2, "hour"]}),
    ],
)
def test_dates_and_times_under_any_name(read, header, row, options):
    rows = [row.format(*cells) for cells in ((2, 7, 50), (2, 8, 70), (3, 7, 60))]
    network = read(NAMED, " / ".join([header, *rows]), **options)
    assert network.problem.flow[:, 0].tolist() == [50, 70, 60]
    assert hours(network) == [0, 1, 24]


def test_a_node_table_may_have_such_times_too(read):
    demands = "node,Datum,Uhrzeit,demand / a,2.6.2025,7:00,5 / a,2.6.2025,8:00,6"
    network = read(NAMED, "time,A1 / 2025-06-02 08:00,9 / 2025-06-02 07:00,8", demands)
    assert network.problem.supply[:, 2].tolist() == [-6, -5]


def test_dates_that_no_row_needs_are_no_times(read):
    daily = "id,date,at,flow / A1,2025-06-02,7:10,9 / A2,2025-06-02,9:40,3 / A1,2025-06-03,8:00,8"
    assert read(NAMED, daily).periods == ("2025-06-02", "2025-06-03")
    assert not read("from,to,laid,flow / a,b,1990-01-05,3 / a,b,2001-02-03,4").periods


def test_the_times_of_gmns(read):
    links = "link_id,time_day,volume / 1,01111100_0700_0800,9 / 1,{}_0930_1030,8"
    assert hours(read(NUMBERED, links.format("01111100"))) == [0, 2.5]
    weekend = read(NUMBERED, links.format("10000010").replace("0930_1030", "0700_0800"))
    assert len(weekend.periods) == 2


def log(times):
    return pd.DataFrame({"id": "A1", "time": times, "flow": np.arange(len(times)) % 7 + 1.0})


HOURLY = pd.date_range("2025-06-02 21:00", periods=7, freq="h")
FORMATS = "%Y-%m-%d %H:%M", "%d.%m.%Y %H:%M:%S", "%Y-%m-%dT%H:%M:%S+02:00", "%H:%M", "%a %H:%M"


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "times",
    [
        HOURLY,
        HOURLY.tz_localize("Asia/Tokyo"),
        *map(HOURLY.strftime, FORMATS),
        pd.date_range("2025-06-02", periods=7).strftime("%Y-%m-%d"),
        pd.date_range("2024-11-01", periods=7, freq="MS").strftime("%Y-%m"),
        pd.date_range("2024-11-01", periods=7, freq="ME"),
        pd.Index(range(2015, 2022)),
        pd.Index(range(0, 70, 10)).astype(str),
    ],
)
def test_absent_times_are_named_and_added_on_request(read, times, order):
    full = log(times[::order])
    gappy = full.drop([3, 4])
    network = read(NAMED, gappy)
    assert network.periods == tuple(gappy["time"])
    assert "no row for 2 times" in said(network)

    network, whole = read(NAMED, gappy, add_absent_times=True), read(NAMED, full)
    assert network.periods == whole.periods
    assert_array_equal(network.problem.timeline.elapsed, whole.problem.timeline.elapsed)
    assert_array_equal(network.problem.flow[:, 0], [1, 2, 3, NAN, NAN, 6, 7])


def test_nights_and_weekends_that_are_never_read_are_not_absent(read):
    times = pd.date_range("2025-06-02", periods=21 * 24, freq="h")
    times = times[(times.day_of_week < 5) & (times.hour >= 7) & (times.hour < 19)]
    assert "no row" not in said(read(NAMED, log(times)))
    assert read(NAMED, log(times.delete([20, 21])), add_absent_times=True).periods == tuple(times)


def test_irregular_times_have_none_absent(read):
    times = pd.Timestamp("2025-06-02") + pd.to_timedelta([0, 3, 10, 12, 25, 29], unit="D")
    network = read(NAMED, log(times), add_absent_times=True)
    assert np.diff(network.problem.timeline.elapsed / DAY).tolist() == [3, 7, 2, 13, 4]


@pytest.mark.parametrize(
    "readings",
    [
        "id,time,flow / A1,08:00,9 / A1,09:00,8 / A1,9:00,8.0",
        "time,A1 / 08:00,9 / 09:00,8 / 08:00,9 / 09:00,8",
        "id,08:00,09:00 / A1,9, / A1,9,8",
        "id,time,lane,flow / A1,8:00,1,4 / A1,8:00,2,5 / A1,9:00,1,4 / A1,9:00,2,4 / A1,9:00,2,4",
    ],
)
def test_overlapping_exports_count_once(read, readings):
    network = read(NAMED, readings)
    assert network.problem.readings.value.tolist() == [9, 8]
    assert "a second time" in said(network)


def test_so_do_those_about_nodes(read, line):
    demands = "node,time,demand / a,08:00,5 / a,09:00,6 / a,09:00,6"
    assert read(NAMED, "time,A1 / 08:00,9 / 09:00,8", demands).problem.supply[1, 2] == -6
    assert read(line, "id,flow,pressure / P1,15, / B,,41 / B,,41").problem.physics.n_gauged == 1


def test_equal_readings_in_rows_that_differ_are_no_copies(read):
    with pytest.raises(InputError, match=r"lines 2 and 3: two readings .* differ in 'loop'"):
        read(NAMED, "id,loop,flow / A1,left,50 / A1,right,50")


def test_nor_are_those_of_the_hour_that_comes_twice(read):
    rows = " / ".join(f"2024-10-27 0{hour}:00,5" for hour in (1, 2, 2, 3))
    assert hours(read(NAMED, f"time,A1 / {rows}")) == [0, 1, 2, 3]


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/Chicago", "UTC"])
def test_exports_may_overlap_in_a_year_with_changes_of_clocks(read, zone):
    year = log(pd.date_range("2024", "2025", freq="h", tz=zone).tz_localize(None))
    # The overlap includes a night when clocks go back in Australia.
    network = read(NAMED, pd.concat([year[:2400], year[2200:]]))
    assert hours(network) == list(range(len(year)))
    assert_array_equal(network.problem.flow[:, 0], year["flow"])


def test_a_header_may_say_what_it_names(read, line):
    problem = read(line, "time,Pipe P1 Flow,Junction B Pressure / 07:00,44,41").problem
    assert (problem.flow[0], problem.physics.gauged[1]) == (44, 41)


@pytest.mark.parametrize("gauge", ["", " / B,pressure,4.7,bar"])
def test_a_column_of_kinds_is_not_called_ignored(read, line, gauge):
    assert "ignored" not in said(read(line, f"id,type,value,unit / P1,flow,15,L/s{gauge}"))


def test_flows_that_give_way_are_not_called_measured(read):
    result = "id,from,to,flow,status / A1,s,j,9,given / A2,j,a,9,estimated"
    assert "as measured" in said(read(result))
    again = said(read(result, "id,flow / A1,8"))
    assert "give way" in again and "as measured" not in again


def test_the_command_line_and_the_config_add_absent_times(write):
    rows = " / ".join(f"2025-06-02,{hour},{100 + hour},30" for hour in (8, 9, 10, 14, 15))
    files = write(NAMED), "--readings", write(f"Tag,Stunde,A1,A2 / {rows}", "log.csv")
    table = graphfill("impute", *files, "--time-column", "Tag,Stunde", "--add-absent-times").table
    assert table.query("id == 'A1'")["flow"].tolist() == pytest.approx(range(108, 116), rel=0.03)
    keys = {"time_column": ["Tag", "Stunde"], "add_absent_times": True}
    assert Dataset(task="flows", path="edges.csv", **keys).options == ReadOptions(**keys)


def test_the_pipeline_knows_a_series_by_its_dates(write):
    readings = {"path": write("Leitung,Datum,flow / A1,2.6.2025,9 / A1,3.6.2025,8", "log.csv")}
    assert may_be_series("mine", Dataset(task="flows", path=write(NAMED), readings=readings))
