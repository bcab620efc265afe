"""Times are times, however a table spells, orders or splits them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from graphfill import impute_flows
from graphfill.errors import InputError
from graphfill.io.load import read_network
from graphfill.io.options import ReadOptions
from graphfill.timeline import DAY, HOUR, MONDAY, WEEK

FORK = pd.DataFrame({"id": ["in", "east", "west"], "from": list("sjj"), "to": list("jab")})


def read(readings, **options):
    return read_network(FORK, ReadOptions(**options), readings=readings)


def logged(times, meter="in", **columns):
    return pd.DataFrame(
        {"id": meter, "time": times, **columns, "flow": np.arange(len(times)) + 1.0}
    )


def hours(network):
    elapsed = network.problem.timeline.elapsed
    return ((elapsed - elapsed[0]) / HOUR).tolist()


def dates(network):
    return pd.DatetimeIndex(MONDAY + network.problem.timeline.clock.astype("timedelta64[s]"))


def test_two_spellings_are_one_period_under_the_first(write):
    readings = write("id,time,flow / in,08:00,100 / in,09:00,120 / east,9:00,40 / east,8 AM,30")
    west = impute_flows(FORK, readings=readings).table.query("id == 'west'")
    assert west["period"].tolist() == ["08:00", "09:00"]
    assert_allclose(west["flow"], [70, 80], rtol=0.02)


TIMES = pd.DatetimeIndex(["2024-03-14 00:00", "2024-03-02 13:00", "2024-03-13 12:00"])
FORMATS = (
    "%Y-%m-%d %H:%M|%Y-%m-%dT%H:%M:%S.000Z|%d/%m/%Y %H:%M|%m/%d/%y %I:%M %p|%d.%m.%Y %H.%M|"
    "%d-%b-%y %H:%M|%a, %d %b %Y %H:%M:%S GMT|%B %d, %Y %I%p|%Y%m%d%H|%Y%m%d%H%M|%Y%m%dT%HZ|"
    "%Y%m%dT%H%M%S|%Y/%m/%d %Hh%M|%H:%M %d/%m/%Y|%a %b %d %H:%M:%S %Y|%Y-%m-%d %H|%d%b%Y:%H:%M:%S|"
    "%Y-%m-%d_%H:%M|%Y-%m-%d %H:%M CET|%Y-%m-%d %H:%M:%S-0500|%Y%m%d %H:%M"
)


@pytest.mark.parametrize(
    "times",
    [
        *(TIMES.strftime(format) for format in FORMATS.split("|")),
        TIMES.strftime("%y-%m-%d %H:%M Europe/Berlin"),
        (TIMES - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1),
        TIMES,
        TIMES.tz_localize("Asia/Tokyo"),
        TIMES.to_period("h"),
        pd.Categorical(TIMES),
        pd.Series(TIMES.to_pydatetime(), dtype=object),
        TIMES.as_unit("s").astype(int),
        TIMES.as_unit("ms").astype(int),
        ["2024-03-13 24:00", "2 March 2024 1 pm", "13/03/2024 12:00"],
        ["2024-03-14", "2024-03-02 13:00-14:00", "2024-03-13 12:00-13:00"],
    ],
    ids=lambda times: str(list(times)[1]),
)
def test_any_spelling_gives_the_same_times(times):
    network = read(logged(times))
    assert_array_equal(dates(network), TIMES)
    assert network.periods == tuple(times)
    assert network.problem.timeline.has_weekdays


@pytest.mark.parametrize(
    "columns",
    [
        {"date": TIMES.normalize(), "hour": TIMES.hour},
        {"time": TIMES.time, "date": TIMES.date},
        {"date": TIMES.strftime("%Y%m%d"), "time": 100 * TIMES.hour},
        {"date": TIMES.strftime("%d/%m/%Y 00:00"), "time": TIMES - TIMES.normalize()},
        {"year": 2024, "month": 3, "day": TIMES.day, "hour": TIMES.hour, "minute": 0},
        {"year": 2024, "day": TIMES.day_of_year, "hour": 100 * TIMES.hour},
        {"timestamp": TIMES, "day": TIMES.day_name(), "hour": TIMES.hour, "month": 3},
    ],
    ids=" ".join,
)
def test_a_time_may_be_spread_over_columns(columns):
    assert_array_equal(dates(read(pd.DataFrame({"id": "in", "flow": [1, 2, 3], **columns}))), TIMES)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", None])
@pytest.mark.parametrize("layout", ["long", "by meter", "by period"])
def test_every_layout_and_file_gives_the_same_times(tmp_path, layout, suffix):
    table = logged(TIMES)
    if layout != "long":
        table = pd.DataFrame({"in": [1, 2, 3], "east": [1, None, 2]}, TIMES)
        table = table.T.rename_axis("id").reset_index() if layout == "by period" else table
    if suffix:
        table = table.rename(columns=str) if suffix == ".parquet" else table
        write = {".csv": table.to_csv, ".xlsx": table.to_excel, ".parquet": table.to_parquet}
        write[suffix](table := tmp_path / f"meters{suffix}")
    assert_array_equal(dates(read(table)), TIMES)


@pytest.mark.parametrize(
    "text",
    [
        "TIME,IN,East (L/s)\n08:00,100,30\n09:00,120,\n",
        "east,in,time\n30,100,08:00\n,120,09:00\n",
        "time,in,Remarks,east,Temperature\n08:00,100,checked,30,12\n09:00,120,,,13\n",
    ],
    ids=["letter case", "time last", "other columns"],
)
def test_a_column_per_meter_is_read_however_the_header_is_arranged(write, text):
    flow = read(write(text)).problem.flow
    assert_array_equal(flow, [[100, 30, np.nan], [120, np.nan, np.nan]])


@pytest.mark.parametrize(
    ("times", "elapsed"),
    [
        ([2, 0, 5], [2, 0, 5]),
        (["t12", "t3"], [12, 3]),
        (["day 3", "Day 1"], [3, 1]),
        ([2019, 2021], [2019, 2021]),
        (["Dec-19", "Jan-20", "Mar-20"], [0, 1, 3]),
        (["Jan", "March"], [0, 2]),
        (["2019Q4", "Q1 2020"], [0, 3]),
        (["01/11/2023", "01/12/2023", "01/01/2024"], [0, 1, 2]),
        (pd.period_range("2020-01", periods=3, freq="M"), [0, 1, 2]),
        (pd.date_range("2020-01", periods=3, freq="ME"), [0, 1, 2]),
    ],
)
def test_steps_and_months_have_no_clock(times, elapsed):
    timeline = read(logged(times)).problem.timeline
    assert timeline.clock is None
    assert_array_equal(np.diff(timeline.elapsed), np.diff(elapsed))


@pytest.mark.parametrize(
    ("columns", "clock", "origin", "time_of_day"),
    [
        ({"hour": [8, 9.5]}, [8, 9.5], "midnight", True),
        ({"hour": [1000, 1001]}, [1000, 1001], "start", True),
        ({"hour": [8, 30]}, [8, 30], "start", True),
        ({"time": ["0800", "0930"]}, [8, 9.5], "midnight", True),
        ({"time": ["08:00-09:00", "09:00-10:00"]}, [8, 9], "midnight", True),
        ({"time": ["6-9", "9-12"]}, [6, 9], "midnight", True),
        ({"time": ["23:00", "00:00", "01:00"]}, [23, 24, 25], "midnight", True),
        ({"time": pd.to_timedelta(["1h", "49h"])}, [1, 49], "start", True),
        ({"time": ["Tue 08:00", "Mon 9am"]}, [32, 9], "monday", True),
        ({"time": ["day 1 AM", "day 2 PM"]}, [32, 66], "midnight", False),
        ({"day": [0, 0, 1], "period": ["AM", "MD", "PM"]}, [8, 13, 42], "midnight", False),
        ({"time": ["1970-01-06 AM", "1970-01-06 PM"]}, [32, 42], "date", False),
        ({"date": ["1970-01-06", "1970-01-08"]}, [24, 72], "date", False),
        ({"date": "1970-01-05", "period": [1, 2, 48]}, [0, 0.5, 23.5], "date", True),
    ],
)
def test_the_clock_says_what_it_counts_from(columns, clock, origin, time_of_day):
    timeline = read(pd.DataFrame({"id": "in", **columns, "flow": 1})).problem.timeline
    assert (timeline.clock / HOUR).tolist() == clock
    assert (timeline.origin, timeline.time_of_day) == (origin, time_of_day)


@pytest.mark.parametrize("names", [["AM", "PM"], ["before", "after"], ["p1", "p2"]])
def test_bare_names_have_no_time(names):
    network = read(logged(names))
    assert network.periods == tuple(names)
    assert network.problem.timeline is None


def test_a_name_beside_a_date_keeps_periods_apart():
    network = read(logged(["2024-01-02"] * 2, period=["before", "after"]))
    assert network.periods == ("2024-01-02 before", "2024-01-02 after")


def test_a_date_that_does_not_exist_is_named():
    network = read(logged(["2024-02-28", "2024-02-30", "2024-03-01"]))
    assert_array_equal(hours(network), [0, np.nan, 48])
    assert "'2024-02-30' is not a time" in " ".join(network.notes)


def test_day_or_month_first_is_asked_only_where_it_matters():
    unclear = logged(["01/02/2024", "02/01/2024", "03/01/2024"])
    with pytest.raises(InputError, match="--day-first"):
        read(unclear)
    assert dates(read(unclear, day_first=True)).month.tolist() == [2, 1, 1]
    assert dates(read(unclear, day_first=False)).day.tolist() == [2, 1, 1]
    assert hours(read(logged(["01/03/2024 8:00", "02/03/2024 8:00"]))) == [0, 24]
    assert not read(unclear.assign(id=FORK["id"])).periods
    with pytest.raises(InputError, match="one way"):
        read(logged(["13/01/2024", "01/14/2024"]))


@pytest.mark.parametrize("spelling", ["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M%z", "%d %b %Y %H:%M %Z"])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("zone", "eve", "step"),
    [
        ("Europe/Berlin", "2024-10-26", "h"),
        ("Europe/London", "2024-03-30", "30min"),
        ("America/Chicago", "2023-11-04", "15min"),
        ("Australia/Sydney", "2024-04-06", "h"),
    ],
)
def test_time_runs_evenly_when_clocks_change(zone, eve, step, spelling, order):
    times = pd.date_range(f"{eve} 23:00", periods=20, freq=step, tz=zone)[::order]
    network = read(pd.concat([logged(times.strftime(spelling), m) for m in ("in", "east")]))
    assert hours(network) == ((times - times[0]) / pd.Timedelta("1h")).tolist()
    assert_array_equal(dates(network), times.tz_localize(None))


def test_the_repeated_hour_may_head_two_columns(write):
    headers = ",".join(f"2024-10-27 0{hour}:00" for hour in (1, 2, 2, 3))
    assert hours(read(write(f"id,{headers} / in,1,2,3,4 / east,1,,1,1"))) == [0, 1, 2, 3]


def test_an_hour_that_comes_twice_on_another_night_is_an_error():
    with pytest.raises(InputError, match="two readings"):
        read(logged([f"2024-10-20 0{hour}:00" for hour in (1, 2, 2, 3)]))


def test_loggers_in_utc_and_in_local_time_share_the_local_clock():
    times = pd.date_range("2024-06-03 08:00", periods=4, freq="h", tz="Europe/Paris")
    utc, local = logged(times.tz_convert("UTC").map(str)), logged(times[1:3].map(str), "east")
    timeline = read(pd.concat([utc, local])).problem.timeline
    assert (timeline.clock % WEEK / HOUR).tolist() == [8, 9, 10, 11]


@pytest.mark.parametrize(("step", "drift"), [(DAY, 100), (HOUR, 90), (60, 5), (10, 1)])
@pytest.mark.parametrize("pivoted", [False, True])
def test_loggers_out_of_step_are_as_good_as_those_in_step(step, drift, pivoted):
    rng = np.random.default_rng(0)
    times = pd.date_range("2024-01-02 07:00", periods=30, freq=pd.Timedelta(seconds=step))
    exact = pd.concat([logged(times, meter) for meter in FORK["id"]]).sample(80, random_state=0)
    exact = exact.sort_values("time")
    late = exact.assign(
        time=exact["time"] + pd.to_timedelta(rng.integers(-drift, drift + 1, 80), "s")
    )
    network = read(late.pivot_table("flow", "time", "id") if pivoted else late)
    order = dates(network).argsort()
    assert_array_equal(dates(network)[order], times)
    assert_array_equal(network.problem.flow[order], read(exact).problem.flow)


def test_two_readings_of_one_meter_and_staggered_meters_stay_apart():
    twice = logged([f"{hour}:00:00" for hour in range(24)] + ["8:00:04"])
    assert len(read(twice).periods) == 25
    staggered = [logged(["8:00", "9:00"]), logged(["8:10", "9:10"], "east")]
    assert len(read(pd.concat(staggered)).periods) == 4


def test_a_survey_with_a_repeat_is_one_period_but_not_beside_a_permanent_counter():
    road = pd.DataFrame({"id": range(50), "from": range(50), "to": range(1, 51)})
    days = pd.date_range("2024-01-01", periods=46)
    survey = pd.DataFrame({"id": [*range(45), 0], "date": days, "count": [*[100] * 45, 120]})
    network = read_network(road, readings=survey)
    assert network.problem.flow[:2].tolist() == [110, 100]
    assert len(read_network(road, readings=pd.concat([survey, survey.assign(id=49)])).periods) == 46
    assert len(read_network(road, ReadOptions(time_column="date"), readings=survey).periods) == 46
