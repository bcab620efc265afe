"""How close estimated flows come to the true ones."""

import numpy as np

from graphfill.support.arrays import Floats, Mask


def flow_scores(estimate: Floats, truth: Floats, labeled: Mask) -> dict[str, float]:
    """Pearson's ρ over all edges and over the hidden ones, and ‖estimate − truth‖ / ‖truth‖.

    Edges whose true flow is NaN are not scored. An unknown estimate counts as 0.
    """
    scored = ~np.isnan(truth)
    estimate = np.where(labeled, truth, np.nan_to_num(estimate, nan=0.0))[scored]
    truth, hidden = truth[scored], ~labeled[scored]
    size = np.linalg.norm(truth)
    return {
        "correlation": correlation(estimate, truth),
        "hidden_correlation": correlation(estimate[hidden], truth[hidden]),
        "relative_error": float(np.linalg.norm(estimate - truth) / size) if size else np.nan,
    }


def correlation(estimate: Floats, truth: Floats) -> float:
    """Pearson's ρ. A constant estimate scores 0; against a constant truth, ρ is undefined."""
    if truth.size < 2 or np.ptp(truth) == 0:
        return np.nan
    if np.ptp(estimate) == 0:
        return 0.0
    estimate, truth = estimate - estimate.mean(), truth - truth.mean()
    return float(estimate @ truth / np.linalg.norm(estimate) / np.linalg.norm(truth))
