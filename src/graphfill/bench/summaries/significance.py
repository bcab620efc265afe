"""Which method is best, and whether its lead on the same splits is more than chance."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtr

from graphfill.bench.config.tables import TableSpec
from graphfill.support.arrays import Floats

FEWEST_TRIALS = 5
LEVEL = 0.05
_ROUNDING = 2e-7  # Of four scores that were written with eight digits.

# Other scores, such as a coverage or a stated error, have no best.
_HIGHER_IS_BETTER = {
    *("accuracy", "balanced_accuracy", "macro_f1", "roc_auc"),
    *("correlation", "hidden_correlation", "gross_errors_named"),
}
_LOWER_IS_BETTER = {
    *("log_loss", "calibration_error", "l2_error", "seconds"),
    *("relative_error", "rmse", "mae", "scaled_rmse", "scaled_mae", "hidden_error"),
    *("interval_score", "sound_readings_accused", "leak_hops"),
}
_SETTING = ["dataset", "split", "score"]
_MEASURED = ["method", "rival", "trials", "difference", "p", "p_overlap"]


def paired_tests(trials: pd.DataFrame, spec: TableSpec) -> pd.DataFrame:
    """A row for each pair of methods, on each dataset and split, in each score that is shown."""
    rows = []
    for setting, runs, scored_per_given in _contests(trials, spec):
        pairs = [
            (method, rival, *paired_t_test(runs[method], runs[rival], scored_per_given))
            for method, rival in combinations(runs.columns, 2)
        ]
        corrected = (holm(np.array([pair[column] for pair in pairs])) for column in (-2, -1))
        rows += [(*setting, *pair, *ps) for pair, *ps in zip(pairs, *corrected, strict=True)]
    return pd.DataFrame(rows, columns=[*_SETTING, *_MEASURED, "p_holm", "p_overlap_holm"])


def standings(trials: pd.DataFrame, tests: pd.DataFrame, spec: TableSpec) -> pd.DataFrame:
    """For each score, whether a method is `best`, or else its corrected p against one that is."""
    turned = tests.rename(columns={"method": "rival", "rival": "method"})
    turned["difference"] = -turned["difference"]
    duels = {
        (row.dataset, row.split, row.score, row.method, row.rival): row
        for row in pd.concat([tests, turned]).itertuples()
    }
    rows: dict[tuple[str, str, str], dict[str, float]] = {}
    for (dataset, split, score), runs, _ in _contests(trials, spec):
        merit = _sign(score) * runs.mean()
        for method in runs.columns:
            row = rows.setdefault((dataset, split, method), {})
            row[f"{score}_best"] = is_best = int(merit[method] == merit.max())
            if not is_best:
                duel = duels[dataset, split, score, method, merit.idxmax()]
                # On the trials that they share, the best of all its trials may not lead.
                floor = int(_sign(score) * duel.difference >= 0)
                row[f"{score}_p"] = np.maximum(duel.p_holm, floor)
                row[f"{score}_p_overlap"] = np.maximum(duel.p_overlap_holm, floor)
    ranked = [score for score in spec.shown if _sign(score)]
    columns = [f"{score}_{part}" for score in ranked for part in ("best", "p", "p_overlap")]
    index = pd.MultiIndex.from_tuples(list(rows), names=["dataset", "split", "method"])
    return pd.DataFrame(list(rows.values()), index, columns, float)


def paired_t_test(
    scores: pd.Series, rivals: pd.Series, scored_per_given: float
) -> tuple[int, float, float, float]:
    """The number of pairs, their mean, and a two-sided p without and with a correction for overlap.

    Splits of one network share their nodes, so the plain test says nothing about other networks of
    its kind. Nadeau and Bengio (2003) allow for that by adding n_test / n_train to 1 / n.
    """
    differences = (scores - rivals).dropna()
    rounding = _ROUNDING * max(scores.abs().max(), rivals.abs().max())
    count, mean = len(differences), differences.mean()
    if count >= FEWEST_TRIALS and differences.abs().max() <= rounding:
        return count, mean, 1, 1
    # Trials that all give one difference are copies of each other.
    if count < FEWEST_TRIALS or np.ptp(differences) <= rounding:
        return count, mean, np.nan, np.nan
    errors = differences.std() * np.sqrt([1 / count, 1 / count + scored_per_given])
    plain, corrected = 2 * stdtr(count - 1, -abs(mean) / errors)
    return count, mean, plain, corrected


def holm(p: Floats) -> Floats:
    """Holm's (1979) step-down correction, over the tests that were made."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    corrected = np.full(p.size, np.nan)
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(order.size, 0, -1)).clip(max=1)
    return corrected


def _sign(score: str) -> int:
    return (score in _HIGHER_IS_BETTER) - (score in _LOWER_IS_BETTER)


def _contests(
    trials: pd.DataFrame, spec: TableSpec
) -> Iterator[tuple[tuple[str, str, str], pd.DataFrame, float]]:
    """Each setting with two rivals or more, their scores by trial, and its n_test / n_train."""
    rivals = trials[~trials["method"].isin(spec.unranked)]
    for (dataset, split), own in rivals.groupby(["dataset", "split"], sort=False):
        sizes = own.reindex(columns=["n_scored", "n_given"]).mean()
        for score in filter(_sign, spec.scores_on(str(dataset))):
            runs = own.pivot_table(score, "trial", "method", sort=False)
            if runs.shape[1] > 1:
                ratio = sizes["n_scored"] / sizes["n_given"] if sizes["n_given"] else np.inf
                yield (str(dataset), str(split), score), runs, ratio
