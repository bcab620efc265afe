"""Readings over time, from a user's tables to the result's."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from series import mains, scattered

from graphfill import impute_flows

TIMES = pd.date_range("2024-04-01", periods=336, freq="h")


def logged(graph, table):
    edges = pd.DataFrame({"id": range(graph.n_edges), "from": graph.tail, "to": graph.head})
    hour, meter = np.nonzero(~np.isnan(table))
    readings = pd.DataFrame({"id": meter, "time": TIMES[hour], "flow": table[hour, meter]})
    return impute_flows(edges, readings=readings)


@pytest.mark.parametrize(
    ("fault", "reads"),
    [
        ("dead", lambda flow: 0 * flow),
        ("stuck", lambda flow: flow[0]),
        ("drifting", lambda flow: flow * np.linspace(1, 0.5, flow.size)),
    ],
)
def test_a_lasting_fault_is_listed_once_with_when_and_the_picture_passes_it_by(fault, reads):
    graph, truth = mains(np.random.default_rng(0))
    table = truth.copy()
    table[200:, 4] = reads(truth[200:, 4])
    result = logged(graph, table)

    (row,) = result.suspects.itertuples()
    assert (row.id, row.fault, row.until) == (4, fault, TIMES[-1])
    assert abs(TIMES.get_loc(row.since) - 200) <= (30 if fault == "drifting" else 0)
    assert row.readings == 336 - TIMES.get_loc(row.since)
    assert row.flow == table[TIMES.get_loc(row.period), 4] == result.table["flow"][row.Index]
    assert_allclose(row.expected, truth[TIMES.get_loc(row.period), 4], rtol=0.15)
    assert result.summary.count(f"({fault} from 2024-04-") == 1

    (axes,) = result.plot(edges=[4]).axes
    drawn = {line.get_label(): line.get_ydata() for line in axes.lines}
    assert_allclose(drawn["flow"], truth[:, 4], rtol=0.2)
    assert_allclose(drawn["suspect reading"], table[-row.readings :, 4])


def test_two_typos_far_apart_are_two_rows():
    graph, table = mains(np.random.default_rng(0))
    table[[50, 250], 3] *= 10
    suspects = logged(graph, table).suspects
    assert sorted(suspects["period"]) == sorted(suspects["until"]) == list(TIMES[[50, 250]])
    assert set(suspects["readings"]) == {1}


def test_the_summary_tells_the_error_in_gaps_from_that_on_edges_without_a_meter():
    graph, truth = mains(rng := np.random.default_rng(0))
    table = scattered(truth, 0.7, rng)
    assert "in the meters' gaps." in logged(graph, table).summary
    table[:, [2, 9]] = np.nan
    result = logged(graph, table)
    assert f"{result.cross_validated_error:.0%} on edges without a meter." in result.summary
    assert result.suspects.empty
