"""Each part of the model has a kind of network on which the estimates are worse without it."""

from typing import get_args

import numpy as np
import pytest
from auto_flows import (
    conserved_flow,
    coverage,
    estimate,
    food_web,
    hidden_error,
    net_traffic,
    traffic,
)
from shapes import hide, make

from graphfill.flows.auto.priors import Part
from graphfill.flows.synthetic import synthetic_flow


def totals(graph, **known):
    return {"counts": True, "two_way": np.ones(graph.n_edges, bool), **known}


def current(graph, supply):
    return np.linalg.lstsq(graph.incidence.toarray(), supply)[0]


def trips_on_centrelines(rng):
    counts, graph = traffic(400, rng)[1], make("road", 400)
    truth = counts[:400] + counts[400:]
    return graph, truth, hide(truth, 0.15, rng), totals(graph)


def busy_and_quiet_quarters(rng):
    graph = make("grid", 400)
    place = np.column_stack(np.divmod(np.arange(graph.n_nodes), round(graph.n_nodes**0.5)))
    truth = np.exp(2 * np.sin(place[graph.tail] / 2).prod(axis=1)) * rng.lognormal(
        0, 0.1, graph.n_edges
    )
    return graph, truth, hide(truth, 0.3, rng), totals(graph, coordinates=1.0 * place)


def attributes_that_interact(rng):
    graph, (wide, fast) = make("road", 900), rng.random((2, 900))
    truth = (100 + 1000 * (wide > 0.5) * (fast > 0.5)) * rng.lognormal(0, 0.1, 900)
    known = {"attributes": {"wide": wide, "fast": fast}, "boundary": np.ones(graph.n_nodes, bool)}
    return graph, truth, hide(truth, 0.5, rng), totals(graph, **known)


def small_leaks_everywhere(rng):
    graph = make("road", 300)
    truth = synthetic_flow(graph, rng)
    return graph, truth, hide(truth, 0.2, rng), {}


def sources_everywhere(rng):
    graph = make("grid", 500)
    truth = current(graph, rng.normal(size=graph.n_nodes))
    return graph, truth, hide(truth, 0.2, rng), {}


def exact_conservation(rng):
    graph = make("road", 200)
    truth = conserved_flow(graph, rng)
    return graph, truth, hide(truth, 0.85, rng), {}


def rush_hour(rng):
    roads = make("road", 300)
    tide = current(roads, rng.normal(size=roads.n_nodes))
    truth = np.maximum(10 + np.r_[tide, -tide] / tide.std(), 0)
    return traffic(300, rng)[0], truth, hide(truth, 0.3, rng), {"counts": True}


def straight_streets(rng):
    graph = make("grid", 600)
    side = round(graph.n_nodes**0.5)
    across, down = rng.normal(size=(2, side))
    row, column = np.divmod(graph.tail, side)
    truth = np.where(graph.head == graph.tail + 1, across[row], down[column])
    return graph, truth, hide(truth, 0.2, rng), {}


def net_trips(rng):
    graph, truth = net_traffic(400, rng)
    return graph, truth, hide(truth, 0.3, rng), {}


def a_few_large_sources(rng):
    graph = make("grid", 500)
    supply = 10 * rng.normal(size=graph.n_nodes) * (rng.permutation(graph.n_nodes) < 8)
    truth = conserved_flow(graph, rng) + current(graph, supply)
    return graph, truth, hide(truth, 0.6, rng), {}


def unequal_flows(rng):
    graph, truth = food_web(rng)
    return graph, truth, hide(truth, 0.4, rng), {}


def a_typo(rng):
    graph, truth = traffic(200, rng)
    readings = hide(truth, 0.4, rng)
    readings[np.nanargmax(readings)] *= 10
    return graph, truth, readings, {"counts": True}


CASES = {
    "routes": trips_on_centrelines,
    "local_kernels": busy_and_quiet_quarters,
    "trees": attributes_that_interact,
    "plain": small_leaks_everywhere,
    "downhill": sources_everywhere,
    "tightened": exact_conservation,
    "potential": rush_hour,
    "corridors": straight_streets,
    "variance_slopes": net_trips,
    "heavy_tails": a_few_large_sources,
    "shrinkage": unequal_flows,
    "gross_errors": a_typo,
}


# These need more than a network with one reading per edge, and have tests of their own.
ELSEWHERE = {
    "propensity",
    "rough_supplies",
    "noisy_meters",
    "physics",
    "leaks",
    "series",
    "balances",
    "blending",
}


@pytest.mark.parametrize("part", sorted(set(get_args(Part)) - ELSEWHERE))
def test_the_error_is_larger_without_the_part(part):
    ratios = []
    for seed in range(3):
        graph, truth, readings, known = CASES[part](np.random.default_rng(seed))
        whole, without = (estimate(graph, readings, parts, **known) for parts in ((), [part]))
        ratios.append(hidden_error(without, truth, readings) / hidden_error(whole, truth, readings))
    assert np.mean(ratios) > 1.01


def test_only_the_propensity_keeps_intervals_honest_when_the_busiest_roads_are_counted():
    graph, truth = traffic(500, np.random.default_rng(0))
    readings = np.where(truth > np.quantile(truth, 0.85), truth, np.nan)
    whole, without = (
        estimate(graph, readings, parts, counts=True) for parts in ((), ["propensity"])
    )
    assert coverage(without, truth, readings) < 0.8 <= coverage(whole, truth, readings)


def test_the_propensity_widens_nothing_on_a_random_sample():
    rng = np.random.default_rng(0)
    graph, truth = traffic(500, rng)
    readings = hide(truth, 0.2, rng)
    whole, without = (
        estimate(graph, readings, parts, counts=True) for parts in ((), ["propensity"])
    )
    assert np.nanmean(whole.high - whole.low) < 1.01 * np.nanmean(without.high - without.low)
