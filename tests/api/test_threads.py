"""Calls on several threads give the same answers, and leave the process as they found it."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event

import matplotlib as mpl
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits
from user_files import EXAMPLES, LOOP, frame

from graphfill import classify_nodes, fair_rates, impute_flows, select_sensors

JOBS = [
    lambda: impute_flows(EXAMPLES / "town.inp", "FlowSSL", readings=EXAMPLES / "meters.xlsx"),
    lambda: select_sensors(EXAMPLES / "roads.csv", 5, "RB"),
    lambda: classify_nodes(EXAMPLES / "trades.csv", EXAMPLES / "roles.csv", "DCEr"),
    lambda: fair_rates(EXAMPLES / "quotes.csv"),
]


@pytest.fixture(autouse=True)
def two_blas_threads():
    """As if the process had started so: a live thread that sets a limit bars all others."""
    before = max(blas_threads(), default=1)
    limit_from_passing_thread(2)
    yield
    limit_from_passing_thread(before)


def limit_from_passing_thread(count):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(threadpool_limits, count, "blas")


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def settings():
    return blas_threads(), mpl.rcParams.copy(), list(warnings.filters)


def test_jobs_and_plots_on_four_threads_match_those_on_one(tmp_path):
    def output(number, together):
        together.wait()
        result, picture = JOBS[number](), tmp_path / f"{number}.png"
        together.wait()
        result.plot(picture)
        return result.table.to_csv(), picture.read_bytes()

    before = settings()
    alone = [output(number, Barrier(1)) for number in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(output, range(4), [Barrier(4, timeout=120)] * 4)) == alone
    assert settings() == before


def test_a_call_that_outlasts_an_earlier_one_keeps_one_blas_thread_and_then_restores_all():
    first_began, second_began = Event(), Event()

    def first(graph, flow):
        with warnings.catch_warnings(action="ignore"):
            first_began.set()
            second_began.wait()
        return np.nan_to_num(flow)

    def second(graph, flow):
        with warnings.catch_warnings(action="ignore"):
            second_began.set()
            earlier.result()
        assert blas_threads() <= {1}
        return np.nan_to_num(flow)

    before = settings()
    with ThreadPoolExecutor(1) as pool:
        earlier = pool.submit(impute_flows, frame(LOOP), first)
        assert first_began.wait(120)
        impute_flows(frame(LOOP), second)
    assert settings() == before
