"""Networks with readings over time."""

import numpy as np
from shapes import from_pairs

from graphfill.flows.auto.imputation import impute
from graphfill.flows.auto.priors import FlowPriors
from graphfill.problems import FlowProblem, Readings
from graphfill.timeline import HOUR, Timeline


def hourly(n_periods):
    return Timeline(HOUR * np.arange(n_periods), HOUR * np.arange(n_periods), "monday")


def pose(graph, table, error=None, **known):
    known = {"timeline": hourly(len(table))} | known
    return FlowProblem(graph, Readings.of(table, error), len(table), **known)


def fill(graph, table, without=(), **known):
    return impute(pose(graph, table, **known), priors=FlowPriors(without=without))


def lasting(shape, memory, rng):
    """AR(1) series of variance 1."""
    values, fading = rng.normal(size=shape), np.exp(-1 / memory)
    for row in range(1, shape[0]):
        values[row] = fading * values[row - 1] + np.sqrt(1 - fading**2) * values[row]
    return values


def mains(rng, n_periods=336, n_pipes=15, noise=0.02):
    """A binary tree. Its leaves draw by the hour, the weather and their own whim.

    Edge e feeds node e + 1.
    """
    graph = from_pairs([((e + 1) // 2, e + 1) for e in range(n_pipes)])
    hours, is_leaf = np.arange(n_periods)[:, None], np.arange(n_pipes) >= n_pipes // 2
    daily = 1 + 0.6 * np.sin(2 * np.pi * (hours / 24 + rng.normal(0, 0.05, n_pipes)))
    weather, whim = lasting((n_periods, 1), 30, rng), lasting((n_periods, n_pipes), 5, rng)
    flow = is_leaf * rng.uniform(20, 100, n_pipes) * daily * np.exp(0.2 * weather + 0.05 * whim)
    for edge in range(n_pipes - 1, 0, -1):
        flow[:, graph.tail[edge] - 1] += flow[:, edge]
    return graph, flow * rng.normal(1, noise, flow.shape)


def scattered(truth, share, rng):
    return np.where(rng.random(truth.shape) < share, truth, np.nan)


def outages(truth, share, rng, length=24):
    cycle = round(length / (1 - share))
    phase = (np.arange(len(truth))[:, None] + rng.integers(cycle, size=truth.shape[1])) % cycle
    return np.where(phase >= length, truth, np.nan)


def rmse(flow, truth, table):
    return np.sqrt(np.mean((flow - truth)[np.isnan(table)] ** 2))


def covered(found, truth, table):
    return np.mean(((found.low <= truth) & (truth <= found.high))[np.isnan(table)])
