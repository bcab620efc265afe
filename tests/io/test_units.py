"""Units, running totals and lanes: what a reading is a reading of."""

import numpy as np
import pytest
from network_files import MATPOWER, plain

from graphfill import impute_flows
from graphfill.errors import InputError
from graphfill.io.units import litres_per_second

PIPES = "id,source,target / p,s,j / q,j,a / r,j,b"


@pytest.mark.parametrize(
    ("unit", "litres"),
    [
        *dict.fromkeys(
            ["m3/h", "m³ h⁻¹", "m^3/hr", "CMH", "cubic metres per hour"], 1 / 3.6
        ).items(),
        ("L/h", 1 / 3600),
        ("ML/d", 11.574),
        ("US gal/min", 0.06309),
        ("MGD", 43.813),
        ("AFD", 14.276),
        ("ft³/s", 28.317),
    ],
)
def test_units_have_their_published_sizes(unit, litres):
    assert litres_per_second(unit) == pytest.approx(litres, rel=1e-4)


@pytest.mark.parametrize(
    "readings",
    [
        "pipe,07:00,08:00 / ,m3/h,m3/h / P1,162,162",
        "pipe,07:00,08:00 / Unit,[m3/h],[m3/h] / P1,162,162",
        "Flows in m3/h / pipe,07:00,08:00 / P1,162,162",
        "Meter,Flow (m3/h), / pipe,07:00,08:00 / P1,162,162",
        "Pipe,Flow (m3/h), / ,07:00,08:00 / P1,162,162",
        "time,P1 / hh:mm,m3/h / 07:00,162 / 08:00,162",
        "pipe,time,value / ,,m3/h / P1,07:00,162 / P1,08:00,162",
        "# Units: m3/h / pipe,07:00,08:00 / P1,162,162",
        "pipe,time,m3/h / P1,07:00,162 / P1,08:00,162",
        "TOA5,A,B,C / TIMESTAMP,RECORD,P1 / TS,RN,m3/h / ,,Avg / 07:00,0,162 / 08:00,1,162",
        "pipe,time,Flow in m3/h / P1,07:00,162 / P1,08:00,162",
        "pipe,time,value,UOM / P1,07:00,162,m3/h / P1,08:00,162,m3/h",
    ],
)
def test_the_model_is_converted_wherever_the_unit_stands(read, line, readings):
    network = read(line, readings)
    assert network.unit == "m3/h"
    assert network.problem.flow[:, 0].tolist() == [162, 162]
    assert np.nansum(network.problem.supply, axis=1) == pytest.approx([-162, -162])
    assert not any("times what" in note for note in network.notes)


@pytest.mark.parametrize(
    ("readings", "message"),
    [
        ("pipe,07:00,08:00 / P1,481200,481362", "running total"),
        ("pipe,07:00,08:00 / ,m3/h,m3/h / P1,481200,481362", "running total"),
        ("pipe,07:00,08:00 / P1,45,45 / P2,30,30 / P3,481200,481254", "'P3' .*running total"),
        ("pipe,time,flow / P1,07:00,481200", "11,000 times"),
        ("pipe,time,flow / P1,07:00,0.045 / P2,07:00,0.03", "0.001 times"),
        ("pipe,Volume (m3) / P1,162", "an amount"),
        ("pipe,flow (kg/s) / P1,45", "can't be converted"),
        ("pipe,flow / ,tph / P1,45", "can't be converted"),
        ("pipe,count,AAWDT / P1,3,1200", "--flow-column"),
        ("pipe,pressure / P1,45", "--flow-column"),
    ],
)
def test_what_is_no_flow_in_the_models_terms_is_refused(read, line, readings, message):
    with pytest.raises(InputError, match=message):
        read(line, readings)


def test_readings_off_the_models_scale_are_questioned(read, line):
    assert "3.6 times" in " ".join(read(line, "pipe,time,flow / P1,07:00,162").notes)
    one_bad = read(line, "pipe,time,flow / P1,07:00,45 / P3,07:00,15000")
    assert "times" not in " ".join(one_bad.notes)


def test_a_grid_read_in_kilowatts_gives_a_thousand_times_the_flows(write):
    case = write(MATPOWER, "case.m")
    mega, kilo = (
        impute_flows(case, readings=write(f"branch,flow ({unit}) / 1,{value}")).table["flow"]
        for unit, value in (("MW", 21), ("kW", 21_000))
    )
    assert list(kilo) == pytest.approx(list(1000 * mega), rel=1e-3)


def series(*values, name="flow"):
    rows = (f"p,{hour:02}:00,{value}" for hour, value in enumerate(values))
    return " / ".join([f"id,time,{name}", *rows])


@pytest.mark.parametrize(
    "readings",
    [series(481200, 481362), series(481200, 481362, 481520), series(0, 162, 320, name="totalizer")],
)
def test_a_running_total_is_refused_without_a_model_too(read, readings):
    with pytest.raises(InputError, match="running total"):
        read(PIPES, readings)


@pytest.mark.parametrize(
    "readings",
    [
        series(100, 120, 140, 160),
        series(1000, 1001, 1002, 1003),
        series(48000, 48050, 48100, name="aadt"),
        series(481200, 481362, 481520, name="flow (m3/d)"),
        series(481200, 481362, 481100),
    ],
)
def test_a_flow_may_rise(read, readings):
    assert len(read(PIPES, readings).problem.readings) == readings.count(" / ")


@pytest.mark.parametrize(
    "readings",
    [
        "id,lane,count / p,1,60 / q,1,30 / p,2,40",
        "from,to,Lane No.,volume / s,j,L,60 / s,j,R,40 / j,a,L,30",
        "id,lane,count / p,1,60 / p,2,40 / p,All,100 / q,1,30",
        "id,lane,count / p,0,100 / p,1,60 / p,2,40 / q,1,30",
        "id,lane,count / p,0,50 / p,1,50 / q,0,30",
        "id,Lane 1,Lane 2 / p,60,40 / q,30,",
        "id,lane,count / p,1,60 / p,2,40 / q,1,30 / r,1,5 / r,2,",
    ],
)
def test_lanes_add_up(read, readings):
    network = read(PIPES, readings)
    assert plain(network.problem.flow) == [100, 30, None]
    assert any("added up the lanes" in note for note in network.notes)


def test_a_sum_needs_all_its_lanes_and_takes_their_errors(read):
    rows = "p,06:00,1,60,3 / p,06:00,2,40,4 / p,07:00,1,70,3 / p,08:00,2,1,3 / p,08:00,1,2,4"
    readings = read(PIPES, f"id,time,lane,count,sd / {rows}").problem.readings
    assert (readings.value.tolist(), readings.error.tolist()) == ([100, 3], [5, 5])


@pytest.mark.parametrize(
    ("readings", "message"),
    [
        ("id,count / p,60 / p,40", "column called lane"),
        ("id,lane,count / p,1,60 / p,1,40", "lines 2 and 3: .* lane '1'"),
        ("id,direction,lane,count / p,NB,1,60 / p,SB,2,40", "two readings"),
    ],
)
def test_other_repeats_are_not_added_up(read, readings, message):
    with pytest.raises(InputError, match=message):
        read(PIPES, readings)
