from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from graphfill.bench.config.comparisons import Comparison
from graphfill.bench.config.datasets import Dataset
from graphfill.bench.experiments.comparisons import compare_methods
from graphfill.bench.experiments.prepare import prepare_dataset
from graphfill.bench.experiments.prepared import load_prepared
from graphfill.bench.experiments.state_estimate import state_estimate
from graphfill.errors import InputError
from graphfill.io.load import read_network

EXAMPLES = Path(__file__).parents[3] / "data/examples"


def prepared(folder, file, **simulation):
    dataset = Dataset(task="flows", flows="simulated", path=EXAMPLES / file, simulation=simulation)
    prepare_dataset("model", dataset, 0, folder / "model.npz")
    return folder / "model.npz"


def compared(path, split, **methods):
    contenders = {label: {"imputer": name} for label, name in methods.items()}
    comparison = Comparison(datasets=["model"], splits={"s": split}, methods=contenders, trials=4)
    compare_methods("model", comparison, 0, path.with_suffix(".csv"), path)
    return pd.read_csv(path.with_suffix(".csv")).groupby("method").mean(numeric_only=True)


def test_a_simulated_town_draws_its_demands_and_its_leak(tmp_path):
    data = load_prepared(prepared(tmp_path, "town.inp", demands=(2, 0), leak=0.1))
    supply, truth = data.problem.supply, data.simulated
    sound, leaking = (flow[0] @ data.graph.incidence.T for flow in truth.flow)
    is_junction = ~np.isnan(supply)
    assert_allclose(sound[is_junction], 2 * supply[is_junction], atol=1e-3)
    lost = (leaking - sound)[:, truth.leak_node[0]]
    assert_allclose(lost, 0.2 * np.nansum(supply, axis=1).mean(), rtol=1e-3)


def test_a_large_leak_is_found_and_auto_beats_the_model(tmp_path):
    split = {"sources": True, "share": 0.3, "gauges": 0.2, "noise": 0.02, "leak": True}
    scores = compared(prepared(tmp_path, "town.inp", leak=0.3), split, ours="Auto", model="Prior")
    assert scores.hidden_error.ours < 0.3 * scores.hidden_error.model
    assert (scores.leak_reported.ours, scores.leak_hops.ours < 1) == (1, True)


def test_auto_is_ahead_of_the_state_estimate(tmp_path):
    split = {"share": 0.3, "noise": 0.02, "noise_floor": 0.5}
    path = prepared(tmp_path, "grid.m")
    rmse = compared(path, split, ours="Auto", theirs="StateEstimate", model="Prior").rmse
    assert rmse.ours < rmse.theirs < rmse.model


def test_the_state_estimate_weighs_a_meter_against_a_load(tmp_path):
    (tmp_path / "case.m").write_text(
        "function mpc = x\nmpc.bus = [1 3 0 0 0; 2 1 100 0 0];\nmpc.gen = [1 0 0 0 0 1 100 1];\n"
        "mpc.branch = [1 2 0 0.1 0 0 0 0 0 0 1];"
    )
    problem = read_network(tmp_path / "case.m", readings={1: 125}).problem
    assert_allclose(state_estimate(problem, noise=0, noise_floor=5).flow, [120])


def test_only_a_model_can_be_simulated(tmp_path):
    with pytest.raises(InputError, match="needs an EPANET or a MATPOWER model"):
        prepared(tmp_path, "roads.csv")
