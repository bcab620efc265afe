"""How close estimated flows come to the true ones, and whether intervals and suspects hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse.csgraph import shortest_path

from graphfill.estimates import COVERAGE, FlowEstimate
from graphfill.problems import FlowProblem, Readings
from graphfill.support.arrays import Floats, Ints, Mask

# A smaller share of the flows is what a solver leaves in a simulated truth.
_ROUNDING = 1e-6
# Each column of a table of flow scores, and its heading.
FLOW_SCORES = {
    "correlation": "ρ",
    "hidden_correlation": "ρ on hidden edges",
    "relative_error": "Relative error on all edges",
    "rmse": "RMSE",
    "mae": "MAE",
    "scaled_rmse": "RMSE over the largest flow",
    "scaled_mae": "MAE over the largest flow",
    "hidden_error": "True error",
    "stated_error": "Stated error",
    "stated_over_true": "Stated over true error",
    "coverage": "Coverage",
    "direction_coverage": "Coverage of a sum's directions",
    "interval_width": "Interval width",
    "interval_score": "Interval score",
    "negative_share": "Negative estimates",
    "unknown_share": "Unknown flows",
    "gross_errors_named": "Gross errors named",
    "sound_readings_accused": "Sound readings accused",
    "error_over_clean": "Error over the clean run's",
    "error_over_absent": "Error over that without the wrong reading",
    "width_over_mae": "Interval width over MAE",
    "leak_reported": "Leak reported",
    "leak_hops": "Links from the leak to its likeliest node",
    "n_given": "Readings given",
    "n_scored": "Readings scored",
}


@dataclass(frozen=True, eq=False)
class FlowCase:
    """A problem, and the answers that its method does not see.

    Attributes:
        truth: Every reading of the dataset, unspoilt.
        hidden: Those of them that `problem` lacks.
        gross: The numbers of the problem's readings that were made grossly wrong.
        leak_node: Where the network leaks, if it does.
    """

    problem: FlowProblem
    truth: Readings
    hidden: Mask
    gross: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    leak_node: int | None = None


Fits = Sequence[tuple[FlowCase, FlowEstimate]]


def flow_scores(fits: Fits) -> dict[str, float]:
    """Each of `FLOW_SCORES`, pooled over the folds of one trial; NaN where a part is lacking."""
    scores = dict.fromkeys(FLOW_SCORES, np.nan) | _errors(fits) | _intervals(fits) | _suspects(fits)
    scores |= _leaks(fits)
    if scores["hidden_error"] > _ROUNDING:
        scores["width_over_mae"] = ratio(scores["interval_width"], scores["mae"])
    scores["stated_error"] = _mean([estimate.cross_validated_error for _, estimate in fits])
    scores["stated_over_true"] = ratio(scores["stated_error"], scores["hidden_error"])
    estimated = np.concatenate([estimate.flow[~case.problem.given] for case, estimate in fits])
    scores["negative_share"] = _mean(estimated < 0)
    scores["n_given"] = _mean([len(case.problem.readings) for case, _ in fits])
    scores["n_scored"] = sum(int(case.hidden.sum()) for case, _ in fits)
    return scores


def correlation(estimate: Floats, truth: Floats) -> float:
    """Pearson's ρ. A constant estimate scores 0; against a constant truth, ρ is undefined."""
    if truth.size < 2 or np.ptp(truth) == 0:
        return np.nan
    if np.ptp(estimate) == 0:
        return 0.0
    estimate, truth = estimate - estimate.mean(), truth - truth.mean()
    return float(estimate @ truth / np.linalg.norm(estimate) / np.linalg.norm(truth))


def interval_score(low: Floats, high: Floats, truth: Floats) -> Floats:
    """Gneiting and Raftery's (2007): the width, plus a penalty for a miss. Lower is better."""
    miss = np.maximum(low - truth, 0) + np.maximum(truth - high, 0)
    return high - low + 2 / (1 - COVERAGE) * miss


def ratio(numerator: float | np.floating, denominator: float | np.floating) -> float:
    return float(numerator / denominator) if denominator else np.nan


def _errors(fits: Fits) -> dict[str, float]:
    """An unknown estimate counts as 0."""
    truth = np.concatenate([case.truth.value for case, _ in fits])
    hidden = np.concatenate([case.hidden for case, _ in fits])
    found = np.concatenate([case.truth.under(estimate.flow) for case, estimate in fits])
    filled = np.where(hidden, np.nan_to_num(found, nan=0.0), truth)
    error, largest = (filled - truth)[hidden], np.abs(truth).max()
    rmse, mae = _mean(error**2) ** 0.5, _mean(np.abs(error))
    return {
        "correlation": correlation(filled, truth),
        "hidden_correlation": correlation(filled[hidden], truth[hidden]),
        "relative_error": ratio(np.linalg.norm(filled - truth), np.linalg.norm(truth)),
        "rmse": rmse,
        "mae": mae,
        "scaled_rmse": ratio(rmse, largest),
        "scaled_mae": ratio(mae, largest),
        "hidden_error": ratio(np.linalg.norm(error), np.linalg.norm(truth[hidden])),
        "unknown_share": _mean(np.isnan(found[hidden])),
    }


def _intervals(fits: Fits) -> dict[str, float]:
    """Unknown flows have no interval, and nor do sums, since their edges' intervals don't add."""
    parts = []
    for case, estimate in fits:
        if estimate.low is not None and estimate.high is not None:
            asked = case.truth[case.hidden & ~case.truth.is_sum]
            ends = asked.under(estimate.low), asked.under(estimate.high)
            in_a_sum = ~np.isnan(asked.under(case.problem.flow)) & case.problem.measured[asked.edge]
            parts.append(np.array([*ends, asked.value, in_a_sum]))
    if not parts:
        return {}
    pooled = np.hstack(parts)
    low, high, truth, is_direction = pooled[:, ~np.isnan(pooled).any(axis=0)]
    rounding = _ROUNDING * _mean(np.abs(truth))
    covered = (low - rounding <= truth) & (truth <= high + rounding)
    return {
        "coverage": _mean(covered),
        "direction_coverage": _mean(covered[is_direction > 0]),
        "interval_width": _mean(high - low),
        "interval_score": _mean(interval_score(low, high, truth)),
    }


def _suspects(fits: Fits) -> dict[str, float]:
    named: list[bool] = []
    accused: list[bool] = []
    for case, estimate in fits:
        if estimate.suspects is not None:
            is_suspect = np.isin(np.arange(len(case.problem.readings)), estimate.suspects)
            named.extend(is_suspect[case.gross])
            accused.extend(np.delete(is_suspect, case.gross))
    return {"gross_errors_named": _mean(named), "sound_readings_accused": _mean(accused)}


def _leaks(fits: Fits) -> dict[str, float]:
    reported, hops = [], []
    for case, estimate in fits:
        leaks = [leak for leak in estimate.leaks if leak.size > 0]
        if case.problem.physics is not None and estimate.suspects is not None:
            reported.append(bool(leaks))
        if leaks and case.leak_node is not None:
            away = shortest_path(
                case.problem.graph.adjacency, unweighted=True, indices=case.leak_node
            )
            hops.append(away[leaks[0].nodes[0]])
    return {"leak_reported": _mean(reported), "leak_hops": _mean(hops)}


def _mean(values: Sequence[float] | Floats | Mask) -> float:
    return float(np.mean(values)) if len(values) else np.nan
