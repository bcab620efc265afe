"""A panel's curves, ours and the published ones, in one form.

That form is a table with the columns series, method, x, value, std (of single runs) and
repetitions. Ours also have serial_correlation: how far a trial's points rise and fall together.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable

import numpy as np
import pandas as pd

from graphfill.bench.config.figures import Axes, Panel
from graphfill.bench.experiments.tables import read_table
from graphfill.bench.judging.splits import drawn_at_random
from graphfill.errors import InputError
from graphfill.support.arrays import Floats
from graphfill.support.resources import shipped
from graphfill.support.wording import suggestion

NEAR_BEST = 1.1
_RESAMPLES = 200
_FEWEST_TO_CORRELATE = 5
_SYMBOLS = {
    "dataset": "",
    "labeled_fraction": "f=",
    "max_length": "ℓmax=",
    "restarts": "r=",
    "scaling_factor": "λ=",
    "splits": "b=",
    "variant": "variant ",
}


def our_curves(panel: Panel, table: pd.DataFrame) -> pd.DataFrame:
    """The mean over trials at each point, or the median if it is a time."""
    table = drawn_at_random(table)
    if panel.derive in ("best_scaling", "error_at_best_scaling"):
        return _scaling_curves(panel, table)
    runs = named_runs(panel, table)
    points = runs.groupby(["series", "method", "x"], sort=False)["value"]
    centre = "median" if panel.y == "seconds" else "mean"
    curves = points.agg(value=centre, std="std", repetitions="count").reset_index()
    if panel.derive == "relative_to_best":
        best = curves.groupby("x")["value"].transform("max")
        curves[["value", "std"]] = curves[["value", "std"]].div(best, axis="index")
    together = {
        name: _serial_correlation(own.pivot_table("value", "trial", "x"))
        for name, own in runs.groupby("series")
    }
    return _ordered(chosen(curves.assign(serial_correlation=curves["series"].map(together)), panel))


def named_runs(panel: Panel, table: pd.DataFrame) -> pd.DataFrame:
    """Each run's series, method, trial, x and value. Only repetitions share a series and an x."""
    measured = panel.y.removeprefix("relative_") if panel.derive else panel.y
    for column in panel.x, measured:
        if column not in table:
            raise InputError(f"Config: panels: no column {column!r}. {suggestion(column, table)}")
    table = table.dropna(subset=measured)
    columns = list(panel.series)
    for column in sorted({"dataset", "labeled_fraction"}.intersection(table) - {panel.x, *columns}):
        if table.groupby(["method", panel.x])[column].nunique().max() > 1:
            columns.append(column)
    return pd.DataFrame(
        {
            "series": _series_names(table, columns),
            "method": table["method"],
            "trial": table.get("trial", 0),
            "x": table[panel.x],
            "value": table[measured],
        }
    )


def is_among(curves: pd.DataFrame, names: Collection[str]) -> pd.Series:
    """A name stands for one curve, such as "DCEr, r=5", or for all of a method's."""
    return curves["series"].isin(names) | curves["method"].isin(names)


def chosen(curves: pd.DataFrame, selection: Axes) -> pd.DataFrame:
    return curves[is_among(curves, selection.methods)] if selection.methods else curves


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
    curves = pd.DataFrame(
        {
            "series": _series_names(table, panel.series).replace(published.series),
            "method": table["method"],
            "x": table[panel.x],
            "value": table[panel.y],
            "std": table.get("std", np.nan),
            "repetitions": table.get("repetitions", published.repetitions),
        }
    )
    if panel.derive == "relative_to_best":
        curves["std"] *= table[panel.y] / table[panel.y.removeprefix("relative_")]
    return _ordered(chosen(curves.dropna(subset="value"), panel))


def _series_names(table: pd.DataFrame, columns: Iterable[str]) -> pd.Series:
    """Such as "DCEr, r=5": the method, then its value in each of `columns`."""
    names = table["method"]
    for column in columns:
        if column in table:
            symbol = _SYMBOLS.get(column, f"{column}=")
            suffixes = {
                value: f", {symbol}{value:.8g}"
                if isinstance(value, float)
                else f", {symbol}{value}"
                for value in table[column].dropna().unique()
            }
            names = names + table[column].map(suffixes).astype("str").fillna("")
    return names


def _serial_correlation(runs: pd.DataFrame) -> float:
    """The one correlation between columns that explains the spread of the rows' sums.

    With too few rows to tell, it is the worst case.
    """
    runs = runs.dropna()
    spreads = runs.std()
    apart, together = (spreads**2).sum(), spreads.sum() ** 2
    if len(runs) < _FEWEST_TO_CORRELATE or not together > apart:
        return 1
    return float(np.clip((runs.sum(axis="columns").var() - apart) / (together - apart), 0, 1))


def _ordered(curves: pd.DataFrame) -> pd.DataFrame:
    """Series as they first appear, each in order of x."""
    order = np.lexsort([curves["x"], pd.factorize(curves["series"])[0]])
    return curves.iloc[order].reset_index(drop=True)


def _scaling_curves(panel: Panel, table: pd.DataFrame) -> pd.DataFrame:
    """What the best λ at each x is, or gives. The spread comes from resampling the trials."""
    rows = []
    replicates: dict[str, dict[Hashable, Floats]] = defaultdict(dict)
    for x, runs in table.groupby(panel.x):
        rng = np.random.default_rng(0)  # The same resamples at each x keep a trial together.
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
            rows.append((series, series, x, value, value * relative_spread, n_trials))
            replicates[series][x] = np.array(resampled)
    curves = pd.DataFrame(rows, columns=["series", "method", "x", "value", "std", "repetitions"])
    together = {name: _serial_correlation(pd.DataFrame(own)) for name, own in replicates.items()}
    is_known = curves["repetitions"] >= _FEWEST_TO_CORRELATE
    curves["serial_correlation"] = curves["series"].map(together).where(is_known, 1)
    return _ordered(curves)
