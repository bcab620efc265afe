"""Learn the errors that supplies and readings don't state, from the zones that meters see whole.

Supplies are exact, or off by a common share in each period and by a relative error at each node.
Meters are exact, or share a relative noise. A few may be wrong. Nodes without a supply may leak.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logsumexp, softmax

from graphfill.estimates import COVERAGE, FlowEstimate
from graphfill.flows.auto.observations import RESOLUTION, typical
from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.auto.series.balances import find_zones
from graphfill.flows.auto.series.meters import Meters, tabulate
from graphfill.problems import FlowProblem
from graphfill.support.arrays import Floats, Ints

# The logarithms of the roughness, noise and leaks are integrated over these standard normal scores.
ROUGH_SCORES, NOISE_SCORES, LEAK_SCORES = (np.linspace(-2.4, 2.4, n) for n in (13, 7, 5))
ROWS_TO_JUDGE, ZONES_TO_JUDGE = 8, 200
# The bias is fitted with Cauchy's weights first, or a spoilt zone could make all others look so.
ROBUST_ROUNDS, BIAS_ROUNDS = 2, 5


class _Balances(NamedTuple):
    """With a row per period and a column per closed zone.

    Attributes:
        excess: The supply that the meters show, less the stated one; NaN where not seen.
        passing: The flow that passes the zone.
        variance: What stated errors and filled gaps add to the excess.
        total: The sum of the supplies that state no error.
        square: The sum of their squares.
        metered: The sum of the squares of the readings that state no error.
        n_unstated: The number of nodes without a supply.
    """

    excess: Floats
    passing: Floats
    variance: Floats
    total: Floats
    square: Floats
    metered: Floats
    n_unstated: Floats


class _Errors(NamedTuple):
    """The supplies' bias in each row and relative error, and the meters' relative noise."""

    bias: Floats
    roughness: float
    noise: float


def with_learnt_supplies(
    method: Callable[[FlowProblem], FlowEstimate],
    problem: FlowProblem,
    priors: FlowPriors,
    meters: Meters | None = None,
) -> FlowEstimate:
    """Apply `method`, with errors for the supplies or the readings if the two conflict."""
    if problem.supply is None or problem.physics is not None or not len(problem.readings):
        return method(problem)
    error = np.nan_to_num(0.0 if problem.supply_error is None else problem.supply_error)
    supply = np.where(error > 0, 0.0, np.nan_to_num(problem.supply))
    meters = meters or tabulate(problem)
    if (found := _learn(*_balances(problem, meters, np.atleast_2d(supply)), priors)) is None:
        return method(problem)

    bias, notes = found.bias[np.argsort(meters.periods)], []
    if found.roughness:
        mended = problem.supply + bias.reshape(*problem.shape[:-1], 1) * supply
        error = error + found.roughness * abs(supply)
        problem = replace(problem, supply=mended, supply_error=error)
        notes.append(
            "The readings contradict the supplies and demands that have no supply_error. These "
            f"were scaled by {1 + bias.mean():.2f}{' on average' * (bias.size > 1)}, and each was "
            f"taken to be uncertain by {found.roughness:.1%}."
        )
    if found.noise:
        # Taken as exact, they would force their noise on the flows that the supplies settle.
        problem = replace(problem, meter_noise=found.noise)
        notes.append(
            "The readings do not quite balance with the supplies and demands. Each reading with "
            f"no stated error was taken to be uncertain by {found.noise:.1%}."
        )
    estimate = method(problem)
    return replace(estimate, notes=(*estimate.notes, *notes))


def _balances(
    problem: FlowProblem, meters: Meters, supply: Floats
) -> tuple[_Balances, sparse.csr_array]:
    """In the unit of a typical flow, and the incidence of their zones and the meters."""
    zones = find_zones(problem, meters.first)
    series = meters.series.beside(*zones.supplies[:, meters.periods])
    incidence, members = zones.incidence[:, : len(meters.first)], zones.members[:, zones.closed]
    unit = max(typical(meters.series.values), typical(supply)) or 1.0
    excess, passing = (each / unit for each in zones.imbalance(series.values))
    variance = series.noise @ abs(zones.incidence).T + zones.steady[1, zones.closed]
    is_seen = (np.diff(incidence.indptr) > 0) & ~np.isnan(excess)
    total, square = (
        np.broadcast_to((supply / unit) ** power @ members, excess.shape)[meters.periods]
        for power in (1, 2)
    )
    unqualified = np.where(meters.series.noise == 0, meters.series.values / unit, 0.0)
    balances = _Balances(
        np.where(is_seen, excess, np.nan),
        np.fmax(passing, RESOLUTION),
        np.where(is_seen, variance / unit / unit, 0.0),
        total,
        square,
        unqualified**2 @ abs(incidence).T,
        np.broadcast_to(zones.n_nodes[zones.closed] - members.sum(axis=0), excess.shape),
    )
    return balances, incidence


def _learn(balances: _Balances, incidence: sparse.csr_array, priors: FlowPriors) -> _Errors | None:
    """Their posterior means, or None if supplies and meters are each likelier exact than not."""
    is_seen = ~np.isnan(balances.excess)
    is_telling = is_seen & ((balances.square > 0) | (balances.n_unstated == 0))
    if not is_telling.any():
        return None
    rows = _thinned(np.flatnonzero(is_telling.any(axis=1)), ROWS_TO_JUDGE)
    # Zones with supplies are sampled apart, as they may be few among many.
    by_size = np.argsort(balances.passing.sum(axis=0))
    is_supplied = np.asarray(is_telling.any(axis=0))
    kinds = is_supplied, is_seen.any(axis=0) & ~is_supplied
    zones = np.concatenate([_thinned(by_size[kind[by_size]], ZONES_TO_JUDGE) for kind in kinds])
    some = _Balances(*(each[np.ix_(rows, zones)] for each in balances))
    ends = sparse.csc_array(incidence[zones])
    pairs = ends[:, np.diff(ends.indptr) == 2].indices.reshape(-1, 2).T

    cases, log_prior = _cases(priors)
    # Errors persist from row to row, so all rows together count as one.
    evidence = log_prior + _fitted(some, pairs, cases, priors)[0].mean(axis=1)
    shows_bias = (is_seen & (balances.square > 0)).any(axis=1)
    is_rough, is_noisy = (cases[:, :2] > 0).T
    weight = softmax(np.where(is_rough & ~shows_bias.any(), -np.inf, evidence))
    if max(weight @ is_rough, weight @ is_noisy) <= 0.5:
        return None
    # A few zones can't tell which side errs. Both then share it, unless intervals can ignore one.
    for has_error in is_rough, is_noisy:
        if weight @ has_error < 1 - COVERAGE:
            weight = weight * ~has_error / (weight @ ~has_error)
    roughness, noise, _ = weight @ cases
    if not (chance := weight @ is_rough):
        return _Errors(np.zeros(shows_bias.size), 0.0, noise)
    if_rough = (weight * is_rough) @ cases / chance
    bias = chance * _fitted(balances, pairs[:, :0], if_rough[None], priors)[1][0]
    return _Errors(np.where(shows_bias, bias, bias[shows_bias].mean()), roughness, noise)


def _thinned(numbers: Ints, most: int) -> Ints:
    return numbers[:: 1 + numbers.size // most]


def _cases(priors: FlowPriors) -> tuple[Floats, Floats]:
    """Rows of the supplies' roughness, the meters' noise and a node's leak, and their log prior."""

    def none_or_lognormal(median: float, sd: float, scores: Floats) -> Floats:
        some = np.column_stack([median * np.exp(sd * scores), -(scores**2) / 2])
        return np.vstack([[0.0, priors.exact_log_odds + logsumexp(some[:, 1])], some])

    roughness = none_or_lognormal(priors.supply_roughness, 1.0, ROUGH_SCORES)
    noise = none_or_lognormal(priors.meter_error / 2, 1.0, NOISE_SCORES)
    roughness = roughness if priors.has("rough_supplies") else roughness[:1]
    noise = noise if priors.has("noisy_meters") else noise[:1]
    leak = none_or_lognormal(priors.usual_leak**0.5, priors.leak_sd / 2, LEAK_SCORES)
    grid = np.array(list(product(roughness, noise, leak)))
    return grid[..., 0], grid[..., 1].sum(axis=1)


def _fitted(
    balances: _Balances, pairs: Ints, cases: Floats, priors: FlowPriors
) -> tuple[Floats, Floats]:
    """The log evidence and the bias in each case and row, by EM and Laplace's method.

    A meter joins each of the `pairs` of zones.
    """
    excess, passing, variance, total, square, metered, n_unstated = balances
    roughness, noise, leak = cases.T[..., None, None]
    variance = variance + 2 * (RESOLUTION * passing) ** 2
    variance = variance + roughness**2 * square + noise**2 * metered + leak**2 * n_unstated
    bias_variance = priors.level_sd**2 * (roughness > 0)
    cauchy = np.log(passing / (np.pi * (passing**2 + excess**2)))
    sound = 1.0 * ~np.isnan(excess)
    for step in range(BIAS_ROUNDS):
        weight = sound * total / variance
        pull = np.nansum(weight * excess, axis=2, keepdims=True)
        narrowing = 1 + bias_variance * np.nansum(weight * total, axis=2, keepdims=True)
        bias = bias_variance * pull / narrowing
        rest = excess - bias * total
        normal = np.log1p(-priors.open_share) + _log_normal(rest, variance)
        with np.errstate(invalid="ignore"):
            either = np.logaddexp(normal, np.log(priors.open_share) + cauchy)
        sound = 1 / (1 + rest**2 / variance) if step < ROBUST_ROUNDS else np.exp(normal - either)
    cost = (bias * pull / narrowing + np.log(narrowing)) / 2

    def joined(values: Floats) -> Floats:
        return values[..., pairs[0]] + values[..., pairs[1]]

    # A wrong meter spoils both of its zones at the price of one fault, and their sum still holds.
    wrong = _log_normal(joined(rest), joined(variance)) + joined(cauchy / 2 - either)
    wrong = np.nan_to_num(wrong + np.log(priors.gross_share), nan=-np.inf)
    evidence = np.nansum(either, axis=2) + np.logaddexp.reduce(wrong, axis=2, initial=0.0)
    return evidence - cost[..., 0], bias[..., 0]


def _log_normal(value: Floats, variance: Floats) -> Floats:
    return -(value**2 / variance + np.log(2 * np.pi * variance)) / 2
