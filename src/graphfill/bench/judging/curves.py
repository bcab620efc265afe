"""A panel's curves, ours and the published ones, in one form.

That form is a table with the columns series, x, value, std (of single runs) and repetitions.
"""

import numpy as np
import pandas as pd

from graphfill.bench.config.figures import Panel
from graphfill.bench.experiments.tables import read_table
from graphfill.support.resources import shipped

NEAR_BEST = 1.1
_RESAMPLES = 200
_SYMBOLS = {
    "max_length": "ℓmax=",
    "restarts": "r=",
    "scaling_factor": "λ=",
    "splits": "b=",
    "variant": "variant ",
}


def our_curves(panel: Panel, table: pd.DataFrame) -> pd.DataFrame:
    """The mean over trials at each point, or the median if it is a time."""
    table = _shown_rows(panel, table)
    if panel.derive in ("best_scaling", "error_at_best_scaling"):
        return _scaling_curves(panel, table)
    measured = "accuracy" if panel.derive == "relative_to_best" else panel.y
    table = table.dropna(subset=measured)
    points = table.groupby([_series_names(panel, table), table[panel.x].rename("x")], sort=False)
    centre = "median" if panel.y == "seconds" else "mean"
    curves = points[measured].agg(value=centre, std="std", repetitions="count").reset_index()
    if panel.derive == "relative_to_best":
        best = curves.groupby("x")["value"].transform("max")
        curves[["value", "std"]] = curves[["value", "std"]].div(best, axis="index")
    return _ordered(curves)


def published_curves(panel: Panel) -> pd.DataFrame:
    published = panel.published
    assert published is not None
    table = read_table(shipped("data/published") / published.file)
    for column, value in published.where.items():
        table = table[table[column] == value]
    table = table.rename(columns=published.columns)
    if published.wide:
        table = table[[panel.x, *published.wide]].rename(columns=published.wide)
        table = table.melt(panel.x, var_name="method", value_name=panel.y)
    else:
        table = _shown_rows(panel, table)
    curves = pd.DataFrame(
        {
            "series": _series_names(panel, table).replace(published.series),
            "x": table[panel.x],
            "value": table[panel.y],
            "std": table.get("std", np.nan),
            "repetitions": table.get("repetitions", published.repetitions),
        }
    )
    if panel.derive == "relative_to_best":
        curves["std"] *= table[panel.y] / table["accuracy"]
    return _ordered(curves.dropna(subset="value"))


def _shown_rows(panel: Panel, table: pd.DataFrame) -> pd.DataFrame:
    return table[table["method"].isin(panel.methods)] if panel.methods else table


def _series_names(panel: Panel, table: pd.DataFrame) -> pd.Series:
    """Such as "DCEr, r=5": the method, then each of the panel's other series columns."""
    names = table["method"]
    for column in panel.series:
        if column in table:
            symbol = _SYMBOLS.get(column, f"{column}=")
            suffixes = {value: f", {symbol}{value:g}" for value in table[column].dropna().unique()}
            names = names + table[column].map(suffixes).astype("str").fillna("")
    return names.rename("series")


def _ordered(curves: pd.DataFrame) -> pd.DataFrame:
    """Series as they first appear, each in order of x."""
    order = np.lexsort([curves["x"], pd.factorize(curves["series"])[0]])
    return curves.iloc[order].reset_index(drop=True)


def _scaling_curves(panel: Panel, table: pd.DataFrame) -> pd.DataFrame:
    """What the best λ at each x is, or gives. The spread comes from resampling the trials."""
    rng = np.random.default_rng(0)
    rows = []
    for x, runs in table.groupby(panel.x):
        errors = runs.pivot(index="trial", columns="scaling_factor", values="l2_error")
        n_trials, factors = len(errors), errors.columns.to_numpy()
        samples = np.vstack(
            [np.arange(n_trials), rng.integers(n_trials, size=(_RESAMPLES, n_trials))]
        )
        means = errors.to_numpy()[samples].mean(axis=1)
        myopic, means, factors = means[:, 0], means[:, 1:], factors[1:]  # λ = 0 comes first.
        near_best = means <= NEAR_BEST * means.min(axis=1, keepdims=True)
        if panel.derive == "best_scaling":
            found = {
                "Best": factors[means.argmin(axis=1)],
                "Lowest near-best": factors[near_best.argmax(axis=1)],
                "Highest near-best": factors[::-1][near_best[:, ::-1].argmax(axis=1)],
            }
        else:
            found = {"MCE": myopic, "DCE, best λ": means.min(axis=1)}
        for series, (value, *resampled) in found.items():
            relative_spread = np.log(resampled).std() * np.sqrt(n_trials)
            rows.append((series, x, value, value * relative_spread, n_trials))
    return _ordered(pd.DataFrame(rows, columns=["series", "x", "value", "std", "repetitions"]))
