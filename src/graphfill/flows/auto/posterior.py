"""What one tuned model says of each link, and of each reading when its site is held out."""

from dataclasses import dataclass, replace

import numpy as np

from graphfill.flows.auto.models import Candidates
from graphfill.flows.auto.observations import RESOLUTION, Observations
from graphfill.flows.auto.prior_flow import ceilings
from graphfill.flows.auto.tuning import Fit, Tuner
from graphfill.support.arrays import Floats

N_FOLDS = 8
PINNING_ROUNDS = 3


@dataclass(frozen=True)
class Posterior:
    """Per link, in the observations' unit.

    Attributes:
        prior_variance: That of the link's own part, before any balance or reading.
        held_out: For a read link, what the other sites predict.
        held_out_variance: The variance of its residual.
        leak: The variance of what an ordinary node along the link takes or adds.
        gross: The probability that the link's reading is a gross error.
    """

    flow: Floats
    variance: Floats
    prior_variance: Floats
    held_out: Floats
    held_out_variance: Floats
    leak: Floats
    gross: Floats


def posterior_of(
    tuner: Tuner, fit: Fit, candidates: Candidates, observed: Observations, tail_rounds: int
) -> Posterior:
    """Heavy tails bend to a reading and so can't judge it. They serve the estimate alone."""
    layout, priors = candidates.layout, candidates.priors
    held_out, held_out_variance = _held_out_by_site(tuner, fit, observed)
    leak = tuner.inner_leak * (candidates.flow.size**2 if layout.counts else np.ones(fit.mean.size))
    flow = _bounded(tuner, fit, candidates, observed)
    if tail_rounds and tuner.model.heavy_tailed and priors.has("heavy_tails"):
        tuner.tune_tails(tail_rounds)
        # They are fitted at their mode, which is overconfident, so they get half of the say.
        flow = (flow + _bounded(tuner, tuner.fit(), candidates, observed)) / 2
    variance, own = fit.information.flow_variance, fit.variances.edge
    found = Posterior(flow, variance, own, held_out, held_out_variance, leak, 1.0 * tuner.gross)
    if priors.has("shrinkage"):
        found = _shrunk(found, fit.mean, tuner.model.leaky, candidates, observed)
    lowest = np.where(layout.counts & ~layout.is_net, 0.0, -np.inf)
    return replace(found, flow=np.maximum(found.flow, lowest))


def looseness(variance: Floats, prior_variance: Floats) -> Floats:
    """0 where a flow is settled, and 1 where a quarter of its prior spread or more is left."""
    return np.minimum(16 * variance / prior_variance, 1.0)


def _shrunk(
    found: Posterior, mean: Floats, leaky: bool, candidates: Candidates, observed: Observations
) -> Posterior:
    """Move loose estimates towards the regression or the `mean`, as far as held-out sites gain."""
    counts, priors = candidates.layout.counts, candidates.priors
    prediction = candidates.flow.prediction
    target = held_out_target = mean
    if counts and prediction is not None:
        # Held-out sites judge the regression as it is, since balancing would give them away.
        target, held_out_target = candidates.flow.rival, prediction.refined
    step = looseness(found.variance, found.prior_variance) * (target - found.flow)
    held_out_step = looseness(found.held_out_variance, found.prior_variance) * (
        held_out_target - found.held_out
    )
    # A ridge regression of the held-out residuals on those steps gives the share to take.
    sound = observed.read & (found.gross == 0)
    residual, tried = (observed.value - found.held_out)[sound], held_out_step[sound]
    ridge = priors.few_readings * np.mean(found.prior_variance)
    information = tried @ tried + ridge
    share = (residual @ tried + ridge * priors.regression_share * (counts and leaky)) / information
    if not leaky:
        share -= priors.caution * np.sqrt(residual @ residual / max(sound.sum(), 1) / information)
    share = np.clip(share, 0, 1)
    return replace(
        found, flow=found.flow + share * step, held_out=found.held_out + share * held_out_step
    )


def _held_out_by_site(tuner: Tuner, fit: Fit, observed: Observations) -> tuple[Floats, Floats]:
    """A lone reading is left out in closed form. Larger sites are left out in folds."""
    predicted, variance = fit.held_out(observed)
    read = np.flatnonzero(observed.read)
    shared = read[np.bincount(observed.site[read])[observed.site[read]] > 1]
    fold = np.unique(observed.site[shared], return_inverse=True)[1] % N_FOLDS
    for number in np.unique(fold):
        links, noise = shared[fold == number], fit.variances.noise.copy()
        noise[links] = np.inf
        without = tuner.fit(replace(fit.variances, noise=noise)).held_out(observed)
        predicted[links], variance[links] = (values[links] for values in without)
    return np.where(observed.read, predicted, 0.0), np.where(observed.read, variance, 1.0)


def _bounded(tuner: Tuner, fit: Fit, candidates: Candidates, observed: Observations) -> Floats:
    """Pin each estimate that is out of bounds, so that the excess takes other routes.

    A capacity yields to what the readings imply.
    """
    layout, flow, noise = candidates.layout, fit.flow, fit.variances.noise.copy()
    rating = ceilings(layout, observed, np.isfinite(noise))
    leeway = np.maximum(np.sqrt(fit.information.flow_variance) - RESOLUTION, 0.0)
    highest = np.maximum(rating, np.abs(flow) - 2 * leeway)
    lowest = np.where(layout.counts & ~layout.is_net, 0.0, -highest)
    targets = observed.value.copy()
    for _ in range(PINNING_ROUNDS):
        clipped = np.clip(flow, lowest, highest)
        if not (outside := np.isinf(noise) & (np.abs(flow - clipped) > 1e-6)).any():
            break
        targets[outside], noise[outside] = clipped[outside], 1e-6 * fit.variances.edge[outside]
        tuner.gaussian.condition(replace(fit.variances, noise=noise))
        flow = fit.mean + tuner.gaussian.solve(np.nan_to_num(targets - fit.mean)).flow
    return flow
