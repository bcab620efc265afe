"""Auto on water models. The truth is the engine's solution of a changed model."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.sparse.linalg import spsolve

from graphfill import FlowPriors, impute_flows, select_sensors
from graphfill.flows.auto.imputation import impute
from graphfill.flows.auto.physics.equations import Equations, Form
from graphfill.flows.auto.physics.faults import Hypotheses, find_faults
from graphfill.flows.auto.physics.instruments import find_instruments
from graphfill.flows.auto.physics.linearised import Assumptions, linearise
from graphfill.flows.auto.physics.uncertainty import Posterior, best_meters
from graphfill.io.load import read_network
from graphfill.io.options import ReadOptions
from graphfill.problems import Readings
from graphfill.timeline import Timeline

EXAMPLE = Path(__file__).parents[2] / "data/examples/town.inp"
DEVICES = """[RESERVOIRS]\nWell 20\n[JUNCTIONS]\nLow 0 3 day\n[PUMPS]\nPump Well J21 HEAD c
[CURVES]\nc 20 42\n[VALVES]\nValve J4 Low 100 PRV 20\n[PIPES]\nCheck J2 J6 250 100 120 0 CV\n"""
TOWN = EXAMPLE.read_text().replace("[END]", DEVICES)
BOOSTER = """[JUNCTIONS]\nOut 0 0\n[RESERVOIRS]\nLake 20\n[PUMPS]\nBooster Lake Out HEAD c
[VALVES]\nGate Out J9 200 TCV 1\n"""
STOPS = "[CONTROLS]\nLINK Pump CLOSED AT TIME 10\nLINK Pump OPEN AT TIME 14\n"
AT_SEVEN = ReadOptions(hour=7)


@pytest.fixture
def solved(tmp_path):
    def solve(text=TOWN):
        (tmp_path / "town.inp").write_text(text)
        return read_network(tmp_path / "town.inp", AT_SEVEN)

    return solve


def with_other_demands(seed, spread=0.3):
    rng = np.random.default_rng(seed)
    scale = lambda found: f"{1.1 * float(found[1]) * rng.lognormal(0, spread)} day"  # noqa: E731
    return re.sub(r"([\d.]+) day", scale, TOWN)


def metered(network, flow, step=3):
    """Every so many links are read, and those at the sources."""
    read = (np.arange(flow.size) % step == 0) | network.edge_ids.isin(["P34", "Pump"])
    return network.problem.reading(Readings.of(np.where(read, flow, np.nan))), ~read


def error(found, truth):
    return np.linalg.norm(found - truth) / np.linalg.norm(truth)


def test_an_exact_model_with_exact_readings_comes_back(solved):
    town = solved()
    estimate = impute(metered(town, town.problem.prior)[0])
    assert error(estimate.flow, town.problem.prior) < 1e-4
    assert not (estimate.suspects.size or estimate.leaks or estimate.switched.size)


def test_the_equations_give_the_engines_flows_for_other_demands(solved):
    town, real = solved().problem, solved(with_other_demands(0)).problem
    town = replace(town, supply=real.supply)
    level = replace(town.physics, gauged=np.where(town.boundary, real.physics.head, np.nan))
    found = impute(replace(town, physics=level, supply_error=0 * town.supply_error)).flow
    assert error(found, real.prior) < 0.1 * error(town.prior, real.prior)


def test_the_jacobian_is_the_slope_of_the_misfit(solved):
    equations = Equations(solved().problem)
    state, form = equations.modelled[0], Form(equations, 0, np.zeros(equations.n_edges, bool))
    step = 1e-6 * np.random.default_rng(0).standard_normal(state.size)
    change = equations.misfit(0, state + step, form) - equations.misfit(0, state, form)
    assert error(spsolve(equations.jacobian(state, form), change), step) < 0.02


def test_readings_correct_the_model_and_intervals_cover(solved):
    town, errors, covered = solved(), [], []
    for seed in range(8):
        truth = solved(with_other_demands(seed)).problem.prior
        problem, hidden = metered(town, truth)
        estimate = impute(problem)
        errors.append([error(f[hidden], truth[hidden]) for f in (estimate.flow, problem.prior)])
        covered.append(((estimate.low <= truth + 1e-6) & (truth <= estimate.high + 1e-6))[hidden])
        assert (estimate.low[town.problem.physics.one_way] >= 0).all()
    ours, models = np.mean(errors, axis=0)
    assert ours < 0.5 * models
    assert np.mean(covered) >= 0.85


def test_one_way_devices_never_run_backwards(tmp_path):
    """Each of these readings, taken at face value, draws water back through a device."""
    (town := tmp_path / "town.inp").write_text(
        TOWN + "[JUNCTIONS]\nFar 0 0\n[PIPES]\nSpur Low Far 50 100 120"
    )
    for readings in ({"Spur": -9}, {"Pump": -5}, {"Check": -5}, {"P1": 200, "P34": -90}):
        table = impute_flows(town, readings=readings, hour=7).table.set_index("id")
        devices = table.loc[["Pump", "Valve", "Check"]].query("status == 'estimated'")
        assert (devices[["flow", "low"]] >= 0).all(axis=None)


def test_a_flipped_meter_is_named_and_left_out(solved):
    town, truth = solved(), solved(with_other_demands(1)).problem.prior
    problem, hidden = metered(town, truth)
    value = problem.readings.value
    flipped = impute(problem.reading(replace(problem.readings, value=np.r_[-value[0], value[1:]])))
    assert flipped.suspects.tolist() == [0]
    absent = impute(problem.reading(problem.readings[1:]))
    assert error(flipped.flow[hidden], absent.flow[hidden]) < 0.005


@pytest.mark.parametrize("wrong", [1e9, 99999, 0])
def test_a_gross_error_of_any_size_is_named(solved, wrong):
    town = solved()
    flow = town.problem.prior.copy()
    flow[0] = wrong
    estimate = impute(metered(town, flow, 2)[0])
    assert estimate.suspects.tolist() == [0]
    assert error(estimate.flow[1:], flow[1:]) < 0.01


@pytest.mark.parametrize("stopped_in_truth", [True, False])
def test_a_pump_in_another_state_is_no_bad_meter(solved, stopped_in_truth):
    running, stopped = solved(), solved(TOWN + "[STATUS]\nPump Closed")
    town, real = (running, stopped) if stopped_in_truth else (stopped, running)
    problem, hidden = metered(town, real.problem.prior)
    estimate = impute(problem)
    assert (list(town.edge_ids[estimate.switched]), estimate.suspects.size) == (["Pump"], 0)
    truth = real.problem.prior[hidden]
    assert error(estimate.flow[hidden], truth) < 0.3 * error(problem.prior[hidden], truth)


@pytest.mark.parametrize("closed", [["Gate"], ["Pump", "Gate"], ["Booster", "Gate"]])
def test_devices_that_open_together_are_named_and_carry_flow(solved, tmp_path, closed):
    """The booster has no outlet but the gate, which has no meter."""
    real = solved(TOWN + BOOSTER)
    truth = pd.Series(real.problem.prior, real.edge_ids)
    readings = truth[[*real.edge_ids[:33:3], "P34", "Pump", "Booster"]]
    model = tmp_path / "model.inp"
    model.write_text(TOWN + BOOSTER + "[STATUS]" + "".join(f"\n{each} Closed" for each in closed))
    result = impute_flows(model, readings=readings.to_dict(), hour=7)
    assert error(result.table["flow"].to_numpy(), truth.to_numpy()) < 0.01
    assert result.suspects.empty and result.leaks.empty
    assert all(f"{each!r} is open" in result.summary for each in closed)
    assert "closed link" not in result.summary


def test_a_fault_that_no_reading_could_show_explains_none():
    column, residual = np.array([[1e-9], [1e-9]]), np.array([50.0, 50.0])
    hypotheses = Hypotheses.of(np.ones(2), 0.0) + Hypotheses.of(np.ones(1), 0.1, reach=100.0)
    assert not find_faults(np.eye(2), residual, column, hypotheses, FlowPriors())
    (fault,) = find_faults(np.eye(2), residual, 1e9 * column, hypotheses, FlowPriors())
    assert (fault.number, fault.size) == (2, pytest.approx(50))


def test_switches_that_fit_only_together_beat_two_rarer_faults():
    """The first rare fault fits best alone, and then needs the second."""
    columns = np.array([[1, 0, 0], [0, 1, 0], [1, 1, 0.1], [0, 0, 1]]).T
    hypotheses = Hypotheses.of(np.ones(3), 0.0) + Hypotheses.of(
        np.full(4, 100.0), np.array([0.1, 0.1, 1e-3, 1e-3]), is_switch=[True, True, False, False]
    )
    found = np.eye(3), np.array([100.0, 100.0, 0.0]), columns
    assert {f.number for f in find_faults(*found, hypotheses, FlowPriors())} == {3, 4}


def test_a_leak_is_reported_and_no_meter_is_blamed(solved, tmp_path):
    real = solved(TOWN + "[DEMANDS]\nJ14 1.4 day\nJ14 15")
    flows = dict(zip(real.edge_ids[::2], real.problem.prior[::2], strict=True))
    heads = real.problem.physics.head[2:24:4]
    nodes = {"node": real.node_ids[2:24:4], "head": heads}
    (model := tmp_path / "model.inp").write_text(TOWN)
    result = impute_flows(model, readings=flows, nodes=pd.DataFrame(nodes), hour=7)
    assert result.suspects.empty
    assert result.leaks["node"][0] == "J14"
    assert result.leaks["size"][0] == pytest.approx(15, rel=0.15)
    assert "goes missing" in result.summary


@pytest.mark.parametrize("share", [0.5, 2])
def test_a_burst_as_large_as_all_demand_is_found_if_the_readings_show_it(solved, share):
    town = solved()
    size = -share * np.nansum(town.problem.supply)
    real = solved(TOWN + f"[PATTERNS]\nflat 1\n[DEMANDS]\nJ14 1.4 day\nJ14 {size} flat")
    (leak,) = impute(metered(town, real.problem.prior, 2)[0]).leaks
    assert leak.size == pytest.approx(size, rel=0.15)


@pytest.mark.parametrize("node", ["J23", "J24"])
def test_a_large_leak_is_not_held_at_the_node_where_a_first_linearisation_put_it(solved, node):
    town = solved()
    size = -0.5 * np.nansum(town.problem.supply)
    real = solved(TOWN + f"[PATTERNS]\nflat 1\n[DEMANDS]\n{node} 1.4 day\n{node} {size} flat")
    problem, head = metered(town, real.problem.prior, 6)[0], real.problem.physics.head
    gauged = np.where(np.arange(head.size) % 4 == 0, head, np.nan)
    leak = impute(replace(problem, physics=replace(problem.physics, gauged=gauged))).leaks[0]
    assert leak.probabilities[town.node_ids[leak.nodes] == node].sum() > 0.1


def test_weak_evidence_adopts_no_leak_beside_a_misfit_elsewhere():
    """The first reading is off, though not grossly, and the second alone would show the leak."""
    hypotheses = Hypotheses.of(np.ones(2), 1e-9)
    hypotheses += Hypotheses.of(np.array([0.1]), 0.0, chance_down=1.0, family=0)
    found = np.eye(2), np.array([2.5, -0.1]), np.array([[0.0], [1.0]])
    assert not find_faults(*found, hypotheses, FlowPriors())


@pytest.fixture
def day(tmp_path):
    """Gives the model's file, and the true flows and heads of another model, hour by hour."""

    def simulate(real, model=TOWN):
        (path := tmp_path / "day.inp").write_text(real)
        times = pd.date_range("2025-06-02", periods=24, freq="h", name="time")
        network = read_network(path, readings=pd.DataFrame({"time": times, "P1": 80.0}))
        flows = pd.DataFrame(network.problem.prior, times, network.edge_ids)
        heads = pd.DataFrame(network.problem.physics.head, times, network.node_ids)
        path.write_text(model)
        return path, flows, heads.add_suffix(" head")

    return simulate


def by_hour(result):
    return result.table["flow"].to_numpy().reshape(24, -1)


@pytest.mark.parametrize(
    ("hours", "fault"),
    [
        (slice(10, None), lambda head: 0 * head),
        (slice(4, 17), lambda head: head - 6),
        (slice(None), lambda head: head - 5),
        (slice(6, None), lambda head: 0 * head + head[0]),
        (slice(3, 5), lambda head: 0 * head + 2**31),
    ],
    ids=["dead", "low for a while", "wrong elevation", "stuck", "impossible"],
)
def test_a_failed_logger_is_named_and_invents_no_leak(day, hours, fault):
    model, flows, heads = day(with_other_demands(0))
    log = flows[["P1", "P34", "Pump"]].join(heads[["J8 head", "J14 head", "Tower head"]])
    absent = impute_flows(model, readings=log.drop(columns="J14 head").reset_index())
    log.loc[log.index[hours], "J14 head"] = fault(log["J14 head"].to_numpy()[hours])
    result = impute_flows(model, readings=log.reset_index())
    assert "Check the pressures or levels that contradict the rest, at 'J14'." in result.notes
    assert result.leaks.empty and "another state" not in result.summary
    truth = flows.to_numpy()
    assert error(by_hour(result), truth) < 1.1 * error(by_hour(absent), truth)


def test_a_tanks_levels_alone_show_its_inflow_while_a_pump_stands(day):
    roomy = TOWN.replace("Tower 52 5 0 12 15", "Tower 52 5 0 12 30")
    model, flows, heads = day(roomy + STOPS, roomy)
    result = impute_flows(model, readings=heads[["Tower head"]].reset_index())
    found = pd.DataFrame(by_hour(result), flows.index, flows.columns)
    modelled = day(roomy)[1]
    assert error(found["P34"], flows["P34"]) < 0.5 * error(modelled["P34"], flows["P34"])
    assert result.leaks.empty


def test_an_exact_model_comes_back_from_exact_levels(day):
    stops = TOWN + "[CONTROLS]\nLINK Pump CLOSED AT TIME 10:30\n"
    model, flows, heads = day(stops, stops)
    result = impute_flows(model, readings=heads[["Tower head"]].reset_index())
    assert error(by_hour(result), flows.to_numpy()) < 1e-4


@pytest.mark.parametrize(
    ("controls", "when"),
    [
        ([10, 14], "from 2025-06-02 10:00:00 to 2025-06-02 13:00:00"),
        ([10, 11], "at 2025-06-02 10:00:00"),
        ([3, 4, 10, 12], "in 3 periods from 2025-06-02 03:00:00 to 2025-06-02 11:00:00"),
    ],
)
def test_the_summary_says_when_a_pump_stood(day, controls, when):
    states = zip(["CLOSED", "OPEN"] * 2, controls, strict=False)
    lines = "".join(f"\nLINK Pump {state} AT TIME {hour}" for state, hour in states)
    model, flows, _ = day(TOWN + "[CONTROLS]" + lines)
    result = impute_flows(model, readings=flows[["P1", "P34", "Pump"]].reset_index())
    assert f"the edge 'Pump' is closed {when}." in result.summary


def test_a_linearisation_that_unlike_periods_share_invents_no_burst(day, monkeypatch):
    monkeypatch.setattr("graphfill.flows.auto.physics.estimation.MOST_REGIMES", 1)
    real = with_other_demands(0, 0.1).replace("Tower 52 5", "Tower 52 10")
    model, flows, _ = day(real + STOPS, TOWN + STOPS)
    assert impute_flows(model, readings=flows.iloc[:, ::2].reset_index()).leaks.empty


def test_a_long_series_shares_linearisations_and_dates_a_leak(solved):
    town, leaking = solved(), solved(TOWN + "[DEMANDS]\nJ14 1.4 day\nJ14 25")
    truth = np.repeat([town.problem.prior, leaking.problem.prior], 30, axis=0)
    rng, is_read = np.random.default_rng(0), np.arange(truth.shape[1]) % 2 == 0
    readings = np.where(is_read, truth * rng.normal(1, 0.01, truth.shape), np.nan)
    readings[5] = np.nan
    series = replace(town.problem, n_periods=60, timeline=Timeline(np.arange(60.0)))
    estimate = impute(series.reading(Readings.of(readings)))
    assert error(estimate.flow, truth) < 0.02
    assert 30 <= estimate.leaks[0].since < 45
    widths = (estimate.high - estimate.low)[:, ~is_read].sum(axis=1)
    assert widths[5] > widths[4]


def test_the_posterior_and_the_best_meters_are_those_of_dense_algebra(solved):
    problem = metered(town := solved(), town.problem.prior, 6)[0]
    equations = Equations(problem)
    assumed = Assumptions.at_first(equations, find_instruments(problem, equations), FlowPriors())
    model, reads, noise = linearise(assumed, 0), assumed.instruments.reads, assumed.noise(0)
    effects = model.response(np.vstack([np.diag(model.variance**0.5), model.shared]))
    prior = (effects.T @ effects)[equations.edges, equations.edges]

    def after(covariance, edges, noise):
        among = covariance[np.ix_(edges, edges)] + np.diag(noise)
        return covariance - covariance[:, edges] @ np.linalg.solve(among, covariance[edges])

    covariance = after(prior, reads, noise)
    deviations = Posterior(model, np.arange(reads.size), noise, 100).deviations
    assert_allclose(deviations.T @ deviations, covariance, atol=1e-8)
    edges, totals = best_meters(deviations, np.full(len(prior), 1e-4), ~problem.measured, 3)
    for edge, total in zip(edges, totals[1:], strict=True):
        options = [after(covariance, [each], [1e-4]) for each in range(len(prior))]
        covariance = options[edge]
        assert_allclose([total, np.trace(covariance)], min(map(np.trace, options)))


def test_planned_meters_beat_random_ones(solved):
    town, rng = solved(), np.random.default_rng(0)
    planned = select_sensors(town, 5).table["row"].to_numpy() - 1
    errors = []
    for seed in range(6):
        truth = solved(with_other_demands(seed)).problem.prior
        choices = planned, rng.choice(truth.size, 5, replace=False)
        problems = [town.problem.reading(Readings.on(edges, truth[edges])) for edges in choices]
        errors.append([error(impute(problem).flow, truth) for problem in problems])
    assert np.less(*np.mean(errors, axis=0))
