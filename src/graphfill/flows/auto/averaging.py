"""Tune each candidate model, and average them by their evidence."""

from dataclasses import dataclass, fields, replace

import numpy as np
from scipy.special import softmax

from graphfill.flows.auto.models import Candidates
from graphfill.flows.auto.observations import RESOLUTION, Observations
from graphfill.flows.auto.prior_flow import ceilings
from graphfill.flows.auto.tuning import Fit, Tuner
from graphfill.support.arrays import Floats

ROUNDS, TAIL_ROUNDS = 8, 5
# Without a factorisation a round takes seconds, and fewer must do.
ITERATIVE_ROUNDS, ITERATIVE_TAIL_ROUNDS = 6, 2
NEGLIGIBLE_WEIGHT = 0.02
# Exact conservation is overruled only beyond so many standard errors.
TIGHT_CAUTION = 2.0
N_FOLDS = 8
PINNING_ROUNDS = 3
# Leaky models have no say in the estimate up to the first weight, and all of it from the second.
LEAKY_SAY = 0.4, 0.8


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


def posterior(candidates: Candidates, observed: Observations) -> Posterior:
    exact, priors = candidates.layout.budget.exact, candidates.priors
    models = [*candidates.simpler(), candidates.flexible()]
    tuners = [Tuner(candidates, model, observed) for model in models]
    for tuner in tuners:
        rounds = ROUNDS if exact else ITERATIVE_ROUNDS
        tuner.tune(rounds if tuner.model.heavy_tailed else rounds // 2)  # It has few slopes.
        tuner.make_exact()
    fits = [tuner.screened_fit() for tuner in tuners]
    for number, (tuner, fit) in enumerate(zip(tuners, fits, strict=True)):
        if exact and (rival := tuner.without_the_worst(fit, ROUNDS)):
            tuners[number], fits[number] = rival, rival.screened_fit()
    if exact and priors.has("tightened"):
        tuners.append(tuners[-1].assuming(candidates.tightened(models[-1])))
        fits.append(tuners[-1].screened_fit())
    weights, doubts = (
        _weigh(tuners, fits, candidates, observed) if len(fits) > 1 else np.ones((2, 1))
    )
    kept = np.flatnonzero(weights + doubts)
    each = [_posterior_of(tuners[i], fits[i], candidates, observed, weights[i] > 0) for i in kept]
    weights, doubts = weights[kept], doubts[kept]
    stacked = Posterior(*(np.array([getattr(p, f.name) for p in each]) for f in fields(Posterior)))
    flow, gross = weights @ stacked.flow, weights @ stacked.gross
    # What a suspect should have read is for the models that suspect it to say.
    say = weights[:, None] * np.where(gross > 0.5, stacked.gross, 1.0)
    held_out = np.average(stacked.held_out, axis=0, weights=say)
    return Posterior(
        flow=flow,
        variance=doubts @ (stacked.variance + (stacked.flow - flow) ** 2),
        prior_variance=doubts @ stacked.prior_variance,
        held_out=held_out,
        held_out_variance=doubts @ (stacked.held_out_variance + (stacked.held_out - held_out) ** 2),
        leak=doubts @ stacked.leak,
        gross=gross,
    )


def _weigh(
    tuners: list[Tuner], fits: list[Fit], candidates: Candidates, observed: Observations
) -> tuple[Floats, Floats]:
    """Each model's weight in the estimate, and in its variance.

    The prior's trust in conservation may choose the estimate, but must not narrow its interval.
    """
    priors, n_repeats = candidates.priors, np.sum(candidates.layout.chains.steps == 0)
    leaky = np.array([tuner.model.leaky for tuner in tuners])
    likelihood = priors.likelihood_power * np.array(list(map(Tuner.log_likelihood, tuners, fits)))
    evidence = np.log(priors.gross_share) * np.array([tuner.gross.sum() for tuner in tuners])
    # Equal readings in a row may be copies, but they may also bear conservation out.
    evidence += ~leaky * priors.repeat_log_odds * n_repeats / (n_repeats + 2)
    # A few readings say more about the sizes of flows than about conservation.
    telling = observed.n_sites / (observed.n_sites + priors.few_readings)
    weights = _trimmed(evidence + telling * likelihood + [each.model.log_odds for each in tuners])
    if 0 < (share := weights[leaky].sum()) < 1 and weights[~leaky].any():
        say = np.interp(share, LEAKY_SAY, [0.0, 1.0])
        weights *= np.where(leaky, say / share, (1 - say) / (1 - share))
    return weights, _trimmed(evidence + likelihood)


def _trimmed(log_weights: Floats) -> Floats:
    weights = np.maximum(softmax(log_weights) - NEGLIGIBLE_WEIGHT, 0.0)
    return weights / weights.sum()


def _posterior_of(
    tuner: Tuner, fit: Fit, candidates: Candidates, observed: Observations, in_full: bool
) -> Posterior:
    """Heavy tails bend to a reading and so can't judge it. They serve the estimate alone."""
    layout, priors = candidates.layout, candidates.priors
    held_out, held_out_variance = _held_out_by_site(tuner, fit, observed)
    leak = tuner.inner_leak * (candidates.flow.size**2 if layout.counts else np.ones(fit.mean.size))
    flow = _bounded(tuner, fit, candidates, observed)
    if in_full and tuner.model.heavy_tailed and priors.has("heavy_tails"):
        tuner.tune_tails(TAIL_ROUNDS if layout.budget.exact else ITERATIVE_TAIL_ROUNDS)
        # They are fitted at their mode, which is overconfident, so they get half of the say.
        flow = (flow + _bounded(tuner, tuner.fit(), candidates, observed)) / 2
    variance, own = fit.information.flow_variance, fit.variances.edge
    if priors.has("shrinkage"):
        prediction, sound = candidates.flow.prediction, observed.read & ~tuner.gross
        # Held-out sites judge the regression as it is, since balancing would give them away.
        target, held_out_target = fit.mean, fit.mean
        if prediction is not None and layout.counts:
            target, held_out_target = candidates.flow.rival, prediction.size
        step = looseness(variance, own) * (target - flow)
        held_out_step = looseness(held_out_variance, own) * (held_out_target - held_out)
        share = _best_share(
            (observed.value - held_out)[sound],
            held_out_step[sound],
            belief=priors.few_readings * float(np.mean(own)),
            usual=0.5 * (layout.counts and tuner.model.leaky),
            caution=0.0 if tuner.model.leaky else TIGHT_CAUTION,
        )
        flow, held_out = flow + share * step, held_out + share * held_out_step
    if layout.counts:
        flow = np.where(layout.is_net, flow, np.maximum(flow, 0.0))
    return Posterior(flow, variance, own, held_out, held_out_variance, leak, 1.0 * tuner.gross)


def looseness(variance: Floats, prior_variance: Floats) -> Floats:
    """0 where a flow is settled, and 1 where a quarter of its prior spread or more is left."""
    return np.minimum(16 * variance / prior_variance, 1.0)


def _best_share(
    residual: Floats, step: Floats, belief: float, usual: float, caution: float
) -> float:
    """How much of `step` best removes `residual`, less `caution` standard errors.

    The `usual` share counts as much as steps whose squares add up to `belief`.
    """
    information = step @ step + belief
    error = np.sqrt(residual @ residual / max(residual.size, 1) / information)
    return float(np.clip((residual @ step + belief * usual) / information - caution * error, 0, 1))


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
