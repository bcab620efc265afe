"""Tune each candidate model, and average them by their evidence."""

from dataclasses import fields

import numpy as np
from scipy.special import softmax

from graphfill.flows.auto.layout import tuning_share
from graphfill.flows.auto.models import Candidates, Model
from graphfill.flows.auto.observations import Observations
from graphfill.flows.auto.posterior import Posterior, posterior_of
from graphfill.flows.auto.sample import Sample, draw_sample
from graphfill.flows.auto.tuning import Fit, Tuner
from graphfill.support.arrays import Floats

ROUNDS, TAIL_ROUNDS = 8, 5
# Without a factorisation a round takes seconds, and fewer must do.
ITERATIVE_ROUNDS, ITERATIVE_TAIL_ROUNDS = 6, 2
# After a sample has done most of the tuning, the whole network gets these.
FINAL_ROUNDS, FINAL_TAIL_ROUNDS = 2, 3
NEGLIGIBLE_WEIGHT = 0.02


def average_models(candidates: Candidates, observed: Observations) -> Posterior:
    tuners, fits = _tuned(candidates, observed)
    weights, doubts = _weigh(tuners, fits, candidates, observed)
    layout = candidates.layout
    tail_rounds = TAIL_ROUNDS if tuning_share(layout.chains.problem) == 1 else FINAL_TAIL_ROUNDS
    tail_rounds = tail_rounds if layout.budget.exact else ITERATIVE_TAIL_ROUNDS
    kept = np.flatnonzero(weights + doubts)
    members = [
        posterior_of(tuners[i], fits[i], candidates, observed, tail_rounds if weights[i] else 0)
        for i in kept
    ]
    return _mixture(members, weights[kept], doubts[kept])


def likeliest_model(candidates: Candidates, observed: Observations) -> Tuner:
    tuners, fits = _tuned(candidates, observed)
    return tuners[_weigh(tuners, fits, candidates, observed)[0].argmax()]


def _tuned(candidates: Candidates, observed: Observations) -> tuple[list[Tuner], list[Fit]]:
    models, sample = (
        [*candidates.simpler(), candidates.flexible()],
        draw_sample(candidates, observed),
    )
    if sample is None:
        return _tuned_on(None, models, candidates, observed)
    trials, fits = _tuned_on(sample, models, candidates, observed)
    weights, doubts = _weigh(trials, fits, candidates, observed, sample.share)
    flexible, is_kept = len(models) - 1, weights + doubts > 0
    # Leaks may lie outside the sample, so the tightened model has to win on the whole network.
    is_kept[flexible] = is_kept[flexible:].any()
    tuners: list[Tuner] = []
    for number in np.flatnonzero(is_kept):
        if number > flexible:
            tuner = tuners[-1].assuming(candidates.tightened(models[-1]))
            if _junctions_balance(candidates):  # Then it may have been tuned on its own.
                tuner.adopt(trials[number], sample.links)
        else:
            trials[number].tune(ROUNDS)
            tuner = Tuner(candidates, models[number], observed)
            tuner.adopt(trials[number], sample.links)
            tuner.tune(FINAL_ROUNDS)
            tuner.make_exact()
        tuners.append(tuner)
    return tuners, [tuner.screened_fit() for tuner in tuners]


def _tuned_on(
    sample: Sample | None, models: list[Model], candidates: Candidates, observed: Observations
) -> tuple[list[Tuner], list[Fit]]:
    """A tuner and its fit for each model, and then for the last one tightened."""
    exact, priors = candidates.layout.budget.exact, candidates.priors
    tuners = [
        sample.tuner(model) if sample else Tuner(candidates, model, observed) for model in models
    ]
    for tuner in tuners:
        rounds = ROUNDS if exact else ITERATIVE_ROUNDS
        tuner.tune(rounds if tuner.model.heavy_tailed else rounds // 2)  # It has few slopes.
        tuner.make_exact()
    fits = [tuner.screened_fit() for tuner in tuners]
    for number, (tuner, fit) in enumerate(zip(tuners, fits, strict=True)):
        if exact and (rival := tuner.without_the_worst(fit, ROUNDS)):
            tuners[number], fits[number] = rival, rival.screened_fit()
    if exact and priors.has("tightened"):
        model = candidates.tightened(models[-1])
        tight = tuners[-1].assuming(sample.cut_down(model) if sample else model)
        fit = tight.screened_fit()
        # Sizes that were tuned beside a leak may be too small for the flow that it stood in for.
        if _junctions_balance(candidates) and (
            tight.log_likelihood(fit) < tuners[-1].log_likelihood(fits[-1])
        ):
            tight.tune(ROUNDS)
            fit = tight.screened_fit()
        return [*tuners, tight], [*fits, fit]
    return tuners, fits


def _junctions_balance(candidates: Candidates) -> bool:
    """Whether several junctions are read on all legs, and each balances as meters can."""
    problem = candidates.layout.chains.problem
    incidence, flow = problem.graph.incidence, problem.flow
    excess, passing = np.abs(incidence @ flow), abs(incidence) @ np.abs(flow)
    is_inner = (candidates.layout.degree > 2) & ~candidates.flow.boundary
    is_read = is_inner[: passing.size] & (passing > 0)  # Midpoints follow the network's nodes.
    return is_read.sum() > 1 and (excess < candidates.priors.meter_error * passing)[is_read].all()


def _mixture(members: list[Posterior], weights: Floats, doubts: Floats) -> Posterior:
    stacked = Posterior(
        *(np.array([getattr(p, f.name) for p in members]) for f in fields(Posterior))
    )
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
    tuners: list[Tuner],
    fits: list[Fit],
    candidates: Candidates,
    observed: Observations,
    seen: float = 1.0,
) -> tuple[Floats, Floats]:
    """Each model's weight in the estimate, and in its variance, from the share `seen` of readings.

    The prior's trust in conservation may choose the estimate, but must not narrow its interval.
    """
    if len(tuners) == 1:
        return np.ones(1), np.ones(1)
    priors, n_repeats = candidates.priors, np.sum(candidates.layout.chains.steps == 0)
    leaky = np.array([tuner.model.leaky for tuner in tuners])
    likelihood = priors.likelihood_power * np.array(list(map(Tuner.log_likelihood, tuners, fits)))
    evidence = np.log(priors.gross_share) * np.array([tuner.gross.sum() for tuner in tuners])
    likelihood, evidence = likelihood / seen, evidence / seen
    # Equal readings in a row may be copies, but they may also bear conservation out.
    evidence += ~leaky * priors.repeat_log_odds * n_repeats / (n_repeats + 2)
    # A few readings say more about the sizes of flows than about conservation.
    telling = observed.n_sites / (observed.n_sites + priors.few_readings)
    weights = _trimmed(evidence + telling * likelihood + [each.model.log_odds for each in tuners])
    if 0 < (share := weights[leaky].sum()) < 1 and weights[~leaky].any():
        say = np.interp(share, priors.leaky_say, [0.0, 1.0])
        weights *= np.where(leaky, say / share, (1 - say) / (1 - share))
    return weights, _trimmed(evidence + likelihood)


def _trimmed(log_weights: Floats) -> Floats:
    weights = np.maximum(softmax(log_weights) - NEGLIGIBLE_WEIGHT, 0.0)
    return weights / weights.sum()
