"""Gaps and outages in readings over time, and the simple ways to fill them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from graphfill.bench.config.comparisons import Split
from graphfill.bench.config.loading import load_config
from graphfill.bench.experiments.baselines import linear_interpolation, time_of_day_mean
from graphfill.bench.experiments.series_splits import gap_case
from graphfill.graph import Graph
from graphfill.problems import FlowProblem, Readings
from graphfill.support.resources import shipped
from graphfill.timeline import HOUR, Timeline

HOURS = np.random.default_rng(0).permutation(240)
FLOW = np.random.default_rng(1).normal(size=(240, 30))
PATH = Graph(31, np.arange(30), np.arange(1, 31))
TRUTH = FlowProblem(PATH, Readings.of(FLOW), 240, Timeline(HOUR * HOURS, HOUR * HOURS))


def case(**split):
    return gap_case(TRUTH, np.ones(30, bool), Split(**split), np.random.default_rng(2))


@pytest.mark.parametrize("gaps", ["scattered", "outages"])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_the_share_is_read_and_the_hidden_readings_are_gone(gaps, share):
    made = case(share=share, gaps=gaps)
    assert_array_equal(np.isnan(made.truth.under(made.problem.flow)), made.hidden)
    assert 1 - made.hidden.mean() == pytest.approx(share, abs=0.03)
    assert made.problem.measured.all()


@pytest.mark.parametrize(("outage", "length"), [(None, 24), (10, 10)])
def test_outages_are_runs_in_time_from_each_meters_own_offset(outage, length):
    read = case(share=0.5, gaps="outages", outage=outage).problem.given[HOURS.argsort()]
    changes = [np.flatnonzero(np.diff(series)) for series in read.T]
    assert np.gcd.reduce(np.concatenate([np.diff(each) for each in changes])) == length
    assert len({each[0] % length for each in changes}) > 5


def test_the_simple_methods_agree_with_pandas():
    problem = case(share=0.5, gaps="scattered").problem
    known = pd.DataFrame(problem.flow, HOURS).sort_index()
    line = known.interpolate("index", limit_direction="both")
    assert_allclose(linear_interpolation(problem).flow, line.loc[HOURS])
    means = known.groupby(known.index % 24).mean().fillna(known.mean())
    assert_allclose(time_of_day_mean(problem).flow, means.loc[HOURS % 24])


def test_only_a_table_of_measured_flows_with_times_is_tried_as_a_series():
    examples = shipped("data/examples")
    own = {
        "log": {"task": "flows", "path": "town.inp", "readings": examples / "meters.xlsx"},
        "counts": {"task": "flows", "path": "roads.csv", "readings": examples / "counts.csv"},
        "model": {"task": "flows", "path": "city_net.tntp"},
        "drawn": {"task": "flows", "path": "edges.csv", "flows": "synthetic"},
    }
    config = load_config({"scale": "smoke", "datasets": own})
    assert config.comparisons["gaps-and-outages"].datasets == ("log",)
