"""MATPOWER cases give the flows of MATPOWER's own DC model."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from graphfill import impute_flows
from graphfill.bench.experiments.simulation import pypower_case
from graphfill.errors import InputError
from graphfill.io.formats.matpower import Case, read_case
from graphfill.io.load import read_network
from graphfill.io.options import DEFAULTS


def branch(tail, head, r=0, x=0.1, rating=0, tap=0, shift=0, more=""):
    return f"{tail} {head} {r} {x} 0 {rating} 0 0 {tap} {shift} 1 -360 360 {more}"


@pytest.fixture
def case(write):
    def save(loads, branches, after="", kinds=None):
        kinds = kinds or [3] + [1] * (len(loads) - 1)
        rows = enumerate(zip(kinds, loads, strict=True), start=1)
        buses = ";".join(f"{bus} {kind} {load} 0 0 0 1 1 0 10" for bus, (kind, load) in rows)
        tables = f"mpc.bus = [{buses}]; / mpc.branch = [{';'.join(branches)}];"
        start = "function mpc = x / mpc.baseMVA = 100; / mpc.gen = [1 0 0 0 0 1 100 1];"
        return write(f"{start} / {tables} / {after}", "case.m")

    return save


def test_an_overload_is_estimated_in_full_and_named(case):
    grid = case([0, 0, 150], [branch(1, 2, r=0.01), branch(2, 3, r=0.01, rating=100)])
    result = impute_flows(grid, readings={1: 150})
    assert_allclose(result.table[["flow", "loading"]], [[150, np.nan], [150, 1.5]])
    assert "Overloaded, so above capacity: the edge '2' (150%)." in result.notes


def test_two_meters_show_an_outage_rather_than_a_load_beyond_the_whole_grids(tmp_path):
    """With the branch from bus 8 to bus 9 out, bus 9's 125 MW come round the other way."""
    pytest.importorskip("pypower")
    (grid := tmp_path / "case9.m").write_text(pypower_case("case9").text)
    result = impute_flows(grid, readings={3: -148, 4: 85})
    assert result.leaks.empty
    assert_allclose(result.table["flow"][[6, 7, 8]], [-163, 0, -125], atol=10)
    assert "the edge '8' is out of service" in result.summary


@pytest.mark.parametrize(
    ("second", "flows"),
    [
        ({"shift": 5}, [118.6, 31.4]),
        ({"tap": 2}, [100, 50]),
        ({"x": -0.4}, [200, -50]),
        ({"x": 0}, [0, 150]),
    ],
)
def test_parallel_branches_share_as_in_the_dc_model(case, second, flows):
    grid = case([0, 0, 150], [branch(1, 2), branch(2, 3), branch(2, 3, **second)])
    assert_allclose(impute_flows(grid, readings={1: 150}).table["flow"][1:], flows, atol=0.05)


def test_a_dc_line_relieves_the_branch_beside_it(case):
    line = [branch(bus, bus + 1) for bus in (1, 2, 3)]
    grid = case([0, 0, 0, 100], line, "mpc.dcline = [2 3 1 60 60 0 0 1 1 0 99 0 0 0 0 0 0];")
    assert_allclose(impute_flows(grid, readings={1: 100}).table["flow"], [100, 40, 100])


def test_an_isolated_bus_and_an_island_without_a_source_draw_nothing(case):
    branches = [branch(1, 2), branch(2, 3), branch(4, 5)]
    grid = case([0, 10, 20, 30, 40], branches, kinds=[3, 1, 4, 1, 1])
    assert_allclose(read_network(grid).problem.prior, [10, 0, 0], atol=1e-9)


def test_the_usual_conversions_from_kilowatts_and_ohms_are_recognised(case):
    code = """[PQ, PV, REF, NONE, BUS_I, BUS_TYPE, PD, QD, GS, BS, BUS_AREA, VM, ...
        VA, BASE_KV] = idx_bus;
    Vbase = mpc.bus(1, BASE_KV) * 1e3;      %% in Volts
    Sbase = mpc.baseMVA * 1e6;
    mpc.branch(:, [BR_R BR_X]) = mpc.branch(:, [BR_R BR_X]) /(Vbase^2/Sbase/2);
    mpc.bus(:, [PD, QD]) = mpc.bus(:, [PD, QD]) /1e3;
    pf = 0.8;
    mpc.bus(:, QD) = mpc.bus(:, PD) * sin(acos(pf));
    mpc.bus(:, 3) = mpc.bus(:, 3) * pf;
    mpc.bus(:, VMAX) = 1.1;"""
    grid = case([0, 500, 250], [branch(1, 2), branch(2, 3)], code)
    assert_allclose(impute_flows(grid, readings={2: 0.2}).table["flow"], [0.6, 0.2])
    assert_allclose(read_network(grid).problem.resistance, 0.2)


@pytest.mark.parametrize(
    "code",
    [
        "mpc.bus(2, PD) = 7;",
        "mpc.bus(:, PD) = mpc.bus(:, PD) * 2 + 1;",
        "mpc.bus(:, PD) = mpc.bus(:, PD) * exit(3);",
        "mpc.bus(2, :) = [];",
        "mpc.bus(:, PD) = mpc.bus(:, PD) * 9^9^9^9;",
        "if big / mpc.bus(:, PD) = mpc.bus(:, PD) * 2; / end",
    ],
)
def test_other_code_leaves_the_loads_unknown(case, code):
    assert read_network(case([0, 500], [branch(1, 2)], code)).problem.supply is None


def test_a_case_is_solved_only_with_17_columns(case):
    table = impute_flows(case([0, 12], [branch(1, 2, more="12.5 0 -12 0")])).table
    assert (table["flow"][0], table["status"][0]) == (12.5, "given")
    with pytest.raises(InputError, match="has no measured flow"):
        impute_flows(case([0, 12], [branch(1, 2, more="250")]))


def test_both_ends_of_a_branch_are_two_readings(case):
    grid = case([0, 0, 100], [branch(1, 2), branch(2, 3)])
    both = impute_flows(grid, readings={(1, 2): 112, (2, 1): -108}).table["flow"]
    assert both[0] == 112
    assert both[1] == pytest.approx(110, abs=0.8)


def test_the_ac_flow_of_a_resistive_line_solves_its_quadratic(case):
    """With V₁ = 1 and no reactance, P = (1 − V₂) / r and V₂ (1 − V₂) / r is the load."""
    physics = read_network(case([0, 100], [branch(1, 2, r=0.09, x=1e-9)])).problem.physics
    assert_allclose(physics.refined, [100 * 0.1 / 0.09], rtol=1e-6)


@pytest.mark.parametrize("name", ["case30", "case300"])
def test_both_power_flows_are_pypowers(name):
    api = pytest.importorskip("pypower.api")
    problem = read_case(Case(pypower_case(name)), DEFAULTS).problem
    for solve, ours in ((api.rundcpf, problem.prior), (api.runpf, problem.physics.refined)):
        solved, _ = solve(getattr(api, name)(), api.ppoption(VERBOSE=0, OUT_ALL=0))
        assert_allclose(ours, solved["branch"][:, 13], atol=1e-3)


def test_the_ac_flow_is_that_of_a_published_solution(mirror):
    problem = read_network(mirror / "activsg200/case_ACTIVSg200.m").problem
    assert_allclose(problem.physics.refined, problem.flow, atol=0.1)
