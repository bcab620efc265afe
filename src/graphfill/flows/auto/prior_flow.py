"""What to expect of each link before conservation spreads the readings: its flow and its size."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from graphfill.flows.auto.covariates import Covariate, modelled_flow
from graphfill.flows.auto.gaussian import solver_for
from graphfill.flows.auto.layout import Layout
from graphfill.flows.auto.observations import Observations, typical
from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.auto.regression import Prediction, regress
from graphfill.flows.auto.structure import standardised
from graphfill.flows.incidence import divergence, gradient
from graphfill.support.arrays import Floats, Mask

# A node's leak, over the conductance of its links, when it conserves flow and when it is open.
TIGHT, OPEN = 1e-9, 1e3
HYDRAULIC_ROUNDS = 8
WIDEST_RATIO = 1e3
# Flows are taken as at least this share of their mean, where they set a conductance or a size.
TRICKLE = 0.05


@dataclass(frozen=True)
class PriorFlow:
    """In the observations' unit.

    Attributes:
        mean: A flow that meets the stated supplies, and is conserved at other inner nodes.
        trends: Rows of such flows, of which unknown multiples ~ N(0, 1) add to `mean`.
        rival: For counts, the whole regression's flow, with half of its imbalance taken out.
        imbalance: What was taken from the regression's counts so that they are conserved.
        size: How far each link's flow may stray from the mean, up to a common factor.
        prediction: The regression on what the links are like, where one is of use.
        boundary: Nodes where any amount may enter or leave, besides dead ends.
        supply_error: Per node; NaN where the supply is not stated.
    """

    mean: Floats
    trends: Floats
    rival: Floats
    imbalance: Floats
    size: Floats
    prediction: Prediction | None
    boundary: Mask
    supply_error: Floats


def prior_flow(
    layout: Layout, observed: Observations, covariates: list[Covariate], priors: FlowPriors
) -> PriorFlow:
    problem, unit = layout.chains.problem, observed.unit or 1.0
    supply = layout.on_nodes(problem.supply) / unit
    is_stated = ~np.isnan(supply)
    supply_error = np.where(is_stated, layout.on_nodes(problem.supply_error, 0.0) / unit, np.nan)
    boundary = layout.on_nodes(problem.boundary, 0.0) > 0
    # What a two-way total brings to a junction or takes from it is not known.
    boundary[problem.graph.tail[problem.totals]] = boundary[problem.graph.head[problem.totals]] = (
        True
    )
    boundary &= ~is_stated
    # Where supplies don't add up and no node is open, the least certain give way.
    doubt = np.nan_to_num(supply_error / (typical(supply_error) or 1.0)) ** 2
    openness = np.where((boundary | (layout.degree == 1)) & ~is_stated, OPEN, TIGHT + 1e-6 * doubt)
    supply = np.nan_to_num(supply)

    prediction = None
    if layout.counts or (problem.resistance is None and any(c.attribute for c in covariates)):
        prediction = regress(layout, observed, covariates, _guess(layout, observed, priors), priors)
    modelled: Floats = modelled_flow(layout, observed) / unit
    mean = rival = imbalance = np.zeros_like(modelled)
    trends: list[Floats] = []
    carry = None
    if prediction is not None and layout.counts:
        size = (layout.on_links(prediction.size) + TRICKLE) ** priors.size_exponent
        size[layout.twins[:, layout.pooled]] *= np.sqrt([[0.5], [2.0]])
        counts = _as_flow(layout, prediction.additive)
        carry = _carrier(layout, openness, size**2)
        imbalance = carry(divergence(layout.links, counts))
        mean, rival = counts - imbalance, _as_flow(layout, prediction.refined)
        rival -= carry(divergence(layout.links, rival)) / 2
        trends.append(priors.level_sd * mean)
    elif problem.resistance is not None:
        size = np.sqrt(_conductance(layout, openness, supply))
    elif prediction is not None:
        size = _magnitude(prediction.additive) ** priors.signed_size_exponent
    else:
        size = np.sqrt(_relative(capacities(layout)))
    if not layout.counts and np.nan_to_num(modelled).any():
        # The model's flows imply supplies of their own, which stand where none is stated.
        mean = np.nan_to_num(modelled)
        trends.append(priors.level_sd * mean)
        supply = np.where(is_stated, supply - divergence(layout.links, mean), 0.0)
    if supply.any():
        carry = carry or _carrier(layout, openness, size**2)
        mean = mean + carry(supply)
        # Demands rise and fall together, with the hour and the weather.
        direction = np.sign(layout.on_nodes(problem.supply, 0.0))
        trends.append(carry(direction * np.nan_to_num(supply_error)))
    if supply.any() or (not layout.counts and mean.any()):
        # Errors grow with the flow. Variances of parallel pipes stay in the ratio of their flows.
        size = size**0.25 * _magnitude(mean) ** 0.375
    trend_rows = np.reshape(trends, (-1, mean.size))
    return PriorFlow(mean, trend_rows, rival, imbalance, size, prediction, boundary, supply_error)


def _as_flow(layout: Layout, counts: Floats) -> Floats:
    """Give the net links what the counts of their two directions imply."""
    flow = np.where(layout.is_net, 0.0, counts)
    flow[layout.ties] = ~layout.pooled * np.subtract(*flow[layout.twins])
    return flow


def capacities(layout: Layout) -> Floats:
    """Each link's rating, or ∞. Files write 0 where they don't know it."""
    capacity = layout.chains.problem.capacity
    if capacity is None:
        return np.full(layout.links.n_edges, np.inf)
    return layout.on_links(np.where(capacity > 0, capacity, np.inf))


def ceilings(layout: Layout, observed: Observations, sound: Mask) -> Floats:
    """Capacities in the observations' unit. A rating that readings exceed is no bound, so all are
    raised by the square of the largest excess.
    """
    rating = np.where(layout.is_net, np.inf, capacities(layout) / (observed.unit or 1.0))
    return rating * np.max(np.abs(observed.value[sound]) / rating[sound], initial=1.0) ** 2


def _guess(layout: Layout, observed: Observations, priors: FlowPriors) -> Floats:
    """The size of each link's flow before any reading, over the mean."""
    central = np.sum([layout.features[name] for name in ("routes", "currents", "centrality")], 0)
    rated = standardised(np.log(_relative(capacities(layout))))
    guess = _magnitude(
        np.exp(priors.count_slope * layout.on_links(central) + priors.capacity_slope * rated)
    )
    guess *= np.where(layout.on_links(1.0 * layout.chains.problem.totals) > 0, 2.0, 1.0)
    modelled = modelled_flow(layout, observed)
    if (known := ~np.isnan(modelled)).any():
        guess[known] = _magnitude(modelled[known]) * guess[known].mean()
    return guess


def _relative(values: Floats) -> Floats:
    """`values` over their median, within bounds; 1 where unknown or unlimited."""
    usable = np.isfinite(values) & (values > 0)
    ratio = values / (np.median(values[usable]) if usable.any() else 1.0)
    return np.where(np.isfinite(ratio), np.clip(ratio, 1 / WIDEST_RATIO, WIDEST_RATIO), 1.0)


def _magnitude(flow: Floats) -> Floats:
    return np.abs(flow) / (np.abs(flow).mean() or 1.0) + TRICKLE


def _carrier(layout: Layout, openness: Floats, conductance: Floats) -> Callable[[Floats], Floats]:
    """Gives the flow of least energy that takes a supply to the open nodes."""
    links = layout.links
    leak = openness * layout.around(conductance)
    solver = solver_for(links, conductance, leak, exact=layout.budget.exact)
    return lambda supply: conductance * gradient(links, solver.solve(supply))


def _conductance(layout: Layout, openness: Floats, supply: Floats) -> Floats:
    """Flow per unit of head lost, at the flows that the expected demands cause."""
    problem = layout.chains.problem
    assert problem.resistance is not None
    resistance, exponent = np.nan_to_num(problem.resistance), problem.resistance_exponent
    # Pumps and valves state no resistance. They count as the widest of pipes.
    least = resistance[resistance > 0].min(initial=np.inf)
    conductance = at_equal_loss = _relative(np.maximum(resistance, least) ** (-1 / exponent))
    for _ in range(HYDRAULIC_ROUNDS if exponent != 1 and supply.any() else 0):
        flow = _magnitude(_carrier(layout, openness, conductance)(supply))
        implied = _relative(at_equal_loss**exponent / flow ** (exponent - 1))
        conductance = np.sqrt(conductance * implied)  # Undamped, the iteration oscillates.
    return conductance
