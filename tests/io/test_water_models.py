"""EPANET models are read as the engine reads them, and taken at the readings' times."""

import locale
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from graphfill import impute_flows
from graphfill.errors import InputError
from graphfill.io.load import read_network
from graphfill.io.options import ReadOptions

LINE = (
    "[JUNCTIONS] / A 5 10 day / B 5 10 day / C 5 10 day / [RESERVOIRS] / R 50 / [PIPES] / "
    "P1 R A 100 200 120 / P2 A B 100 200 120 / P3 B C 100 200 120 / [PATTERNS] / day 0.5 1.5 / "
    "[TIMES] / Pattern Timestep 6:00 / [OPTIONS] / Units LPS"
)


@pytest.fixture
def read(write):
    def read(model=LINE, readings=None, nodes=None, **options):
        tables = {"readings": readings, "nodes": nodes}
        files = {name: write(text, f"{name}.csv") for name, text in tables.items() if text}
        return read_network(write(model, "line.inp"), ReadOptions(**options), **files)

    return read


@pytest.mark.parametrize(
    ("old", "new", "unit", "inflow"),
    [
        ("Units LPS", "UNIT LPS", "LPS", 15),
        ("Units LPS", "UNITS SI", "LPS", 15),
        ("Units LPS", "", "GPM", 15),
        ("Units LPS", "Units CMH / DEMAND MULT 2", "CMH", 30),
        ("Units LPS", "Units LPS / Hydraulics USE none.hyd / [VENDOR] / x y", "LPS", 15),
        # A pressure of 45 m serves √(45 / 180) of the demand.
        ("Units LPS", "Units LPS / Demand Model PDA / Required Pressure 180", "LPS", 7.5),
        ("[TIMES]", "[TIMES] / Start Clocktime 8 pm", "LPS", 15),
        ("[TIMES]", "[TIMES] / Start Clocktime 6 pm", "LPS", 45),
    ],
)
def test_options_are_read_as_the_engine_reads_them(write, old, new, unit, inflow):
    model = write(LINE.replace(old, new), "line.inp")
    result = impute_flows(model, readings={"P3": inflow / 3}, hour=0)
    assert f"Flows are in {unit}." in result.summary
    assert_allclose(result.table["flow"][0], inflow, rtol=0.01)
    assert_allclose(read_network(model, ReadOptions(hour=0)).problem.prior[0], inflow, rtol=0.01)


@pytest.mark.parametrize(("hour", "demand"), [(8, 10), (16, 20), (7, 40)])
def test_the_hour_is_on_the_models_clock(write, hour, demand):
    """The pattern starts with the simulation, at 08:00. A spur's reading tells nothing of it."""
    model = LINE.replace("day 0.5 1.5", "day 1 2 3 4 / [TIMES] / Start Clocktime 8 am")
    model += " / [JUNCTIONS] / D 5 0 / [PIPES] / Spur C D 100 200 120"
    table = impute_flows(write(model, "line.inp"), readings={"Spur": 0}, hour=hour).table
    assert_allclose(table["flow"], [3 * demand, 2 * demand, demand, 0], rtol=0.01)


def test_intervals_in_a_loop_are_about_as_wide_as_the_errors(write):
    """By symmetry, half of C's demand comes down each side."""
    model = (
        "[JUNCTIONS] / A 0 0 / B 0 13 / C 0 4 / D 0 13 / [RESERVOIRS] / R 50 / [OPTIONS] / "
        "Units LPS / [PIPES] / "
    ) + " / ".join(f"{a}{b} {a} {b} 100 200 120" for a, b in ("RA", "AB", "BC", "AD", "DC"))
    table = impute_flows(write(model, "loop.inp"), readings={"RA": 30}).table.set_index("id")
    assert_allclose(table["flow"], [30, 15, 2, 15, 2], atol=0.01)
    # Demands of 13 ± 35% on either side shift about 3 L/s through the far pipes.
    assert (table["high"] - table["low"]).max() < 2 * 2.2 * 0.35 * 13 / 2**0.5


def test_a_still_pipe_that_comes_to_life_gets_the_engines_flow(write):
    """The tanks are level in the model, so the first step overshoots by far."""
    model = (
        "[JUNCTIONS] / A 0 0.1 / [TANKS] / T 40 5 0 10 30 0 / U 40 {} 0 10 30 0 / [PIPES] / "
        "Feed T A 100 100 120 / Main T U 500 500 120 / [OPTIONS] / Units LPS"
    )
    truth = read_network(write(model.format(2), "real.inp")).problem.prior
    levels = pd.DataFrame({"node": ["T", "U"], "level": [5, 2]})
    result = impute_flows(write(model.format(5), "model.inp"), readings={"Feed": 0.1}, nodes=levels)
    assert_allclose(result.table["flow"], truth, rtol=0.02)


def test_a_range_of_links_and_a_pump_without_speed_are_closed(write):
    spares = (
        "1 A C 9 99 99 / 2 A C 9 99 99 / [PUMPS] / U R C POWER 5 SPEED 0 / [STATUS] / 1 2 Closed"
    )
    model = write(LINE.replace("[PATTERNS]", f"{spares} / [PATTERNS]"), "line.inp")
    result = impute_flows(model, readings={"P1": 45}, hour=7)
    assert_allclose(result.table["flow"], [45, 30, 15, 0, 0, 0], rtol=1e-3)
    assert "3 closed links" in result.summary


def test_ids_that_the_engine_cannot_hold_are_kept(read):
    name = "Zürich Hauptbahnhof, östlicher Schieberschacht"
    network = read(LINE.replace("B ", f'"{name}" ').replace("P3", "管3"), hour=7)
    assert (network.node_ids[1], network.edge_ids[2]) == (name, "管3")
    assert_allclose(network.problem.prior, [45, 30, 15], rtol=1e-5)


def test_vertices_bend_a_pipe(read):
    network = read(
        f"{LINE} / [COORDINATES] / A 0 0 / B 4 0 / [VERTICES] / P2 1 1 / P3 5 5 / P2 3 1"
    )
    assert list(network.geometry[1].coords) == [(0, 0), (1, 1), (3, 1), (4, 0)]
    assert network.geometry[2] is None


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("[RESERVOIRS] / R 50", "R 5 0", "no tanks or reservoirs"),
        ("[PATTERNS]", "[PUMPS] / U R A HEAD gone / [PATTERNS]", "line 12: undefined curve gone"),
        ("[PATTERNS]", "[RULES] / RULE 1 / IF NODE Z LEVEL > 1 / [PATTERNS]", "[RULES]"),
        ("P1 R A 100 200 120", "P1 R A 100 200 120 0 Closed", "cut off"),
    ],
)
def test_a_model_that_cannot_be_solved_still_gives_its_demands(write, old, new, why):
    result = impute_flows(write(LINE.replace(old, new), "x.inp"), readings={"P2": 30}, hour=7)
    assert "can't solve" in result.summary
    assert why in result.summary
    assert result.table["flow"][2] == pytest.approx(15, rel=0.1)


def test_readings_without_a_time_get_the_hour_that_fits(read):
    network = read(readings="pipe,flow / P1,44")
    assert_allclose(network.problem.prior, [45, 30, 15], rtol=1e-5)
    assert any("hour 6" in note for note in network.notes)


def test_dated_readings_start_the_simulation_on_their_first_day(read):
    model = LINE.replace("day 0.5 1.5", "day 1 2 3 4 5 6 7 8")
    network = read(
        model, "pipe,time,flow (m3/h) / P3,2024-03-06 07:00,70 / P3,2024-03-07 07:00,200"
    )
    assert_allclose(network.problem.prior[:, 2], [3.6 * 20, 3.6 * 60], rtol=1e-5)


@pytest.mark.parametrize(
    ("readings", "nodes"),
    [
        ("pipe,flow / P1,45", "node,pressure / B,40"),
        ("pipe,flow / P1,45", "node,head (ft) / B,147.638"),
        ("pipe,time,flow / P1,07:00,45", "node,time,pressure (kPa) / B,7:00,392.08"),
        ("id,flow,pressure / P1,45, / B,,40", None),
        ("pipe,node,time,flow,pressure (bar) / P1,B,07:00,45,3.9206", None),
        ("id,type,value,unit / P1,flow,45,L/s / B,pressure,56.864,psi", None),
        ("id,flow,pressure,note / P1,45,,new / B,,40,old / C,,,broken", None),
        ("id,value / P1,45 / B,40", None),
        ("id,07:00,08:00 / P1,45,45 / B,40,", None),
        ("time,P1,B / 07:00,45,40", None),
        ("time,P1,B pressure (m) / 07:00,45,40", None),
    ],
)
def test_a_pressure_comes_in_any_layout_and_unit(read, readings, nodes):
    problem = read(readings=readings, nodes=nodes).problem
    gauged = np.atleast_2d(problem.physics.gauged)
    assert_allclose(gauged[0], [np.nan, 45, np.nan, np.nan], rtol=1e-4)
    assert (problem.physics.n_gauged, set(problem.readings.value)) == (1, {45})


def test_a_level_is_a_tanks_and_may_have_times_of_its_own(read):
    tank = LINE.replace("[RESERVOIRS] / R 50", "[TANKS] / R 40 5 0 9 90 0")
    nodes = "node,time,level / R,07:00,4 / R,09:00,3 / A,07:00,5"
    network = read(tank, "pipe,time,flow / P1,07:00,45 / P1,08:00,45", nodes)
    assert_allclose(network.problem.physics.gauged[:, 3], [44, np.nan, 43])
    assert network.problem.physics.n_gauged == 2


@pytest.mark.parametrize(
    ("readings", "message"),
    [
        ("id,flow,pressure / P1,45, / Z,,40", "line 3: .* has no node 'Z'"),
        ("id,flow,pressure (Torr) / P1,45, / B,,40", "'Torr' is no unit of pressure"),
        ("id,flow,pressure / B,,41 / B,,40", "two readings for the node 'B'"),
    ],
)
def test_a_bad_gauge_is_an_error(read, readings, message):
    with pytest.raises(InputError, match=message):
        read(readings=readings)


def test_the_engine_runs_on_threads_and_leaves_nothing_behind(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model, before = write(LINE, "modèle {1}.inp"), locale.setlocale(locale.LC_NUMERIC)
    with ThreadPoolExecutor(4) as pool:
        networks = pool.map(lambda hour: read_network(model, ReadOptions(hour=hour)), [0, 7] * 4)
    assert_allclose([each.problem.prior[0] for each in networks], [15, 45] * 4, rtol=1e-5)
    assert (list(tmp_path.iterdir()), locale.setlocale(locale.LC_NUMERIC)) == ([model], before)
