"""The form of a claim, and the comparison that most claims rest on."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import pandas as pd
from scipy.special import stdtrit

Finding = tuple[bool | None, str]  # Whether a claim holds, or None if the run can't tell, and why.

_LEVEL = 0.05


class LeftOutError(Exception):
    """The config leaves out a method or setting that a claim is about."""


class Claim(NamedTuple):
    """`check` gets the rows of those `sources` that ran, and returns a verdict with evidence."""

    text: str
    sources: tuple[str, ...]
    check: Callable[[pd.DataFrame], Finding]


def require(wanted: Iterable[object], found: Iterable[object], kind: str = "") -> None:
    """Give up on a claim unless the run has all that it is about."""
    present = set(found)
    if missing := [f"{kind} {name}".strip() for name in wanted if name not in present]:
        raise LeftOutError(" and ".join(missing))


def side_by_side(
    table: pd.DataFrame, value: str, cases: list[str], *methods: str, summary: str = "mean"
) -> pd.DataFrame:
    """A column of `value` for each method, and a row for each case that all of them ran."""
    require(methods, table["method"])
    require([value, *cases], table.columns, "the column")
    keys = dict.fromkeys(["method", "dataset", "trial", *cases])
    runs = table[table["method"].isin(methods)].filter(list(keys))
    if "trial" in runs and (varied := runs["method"][runs.duplicated()].unique()).size:
        raise LeftOutError(f"a single setting of {' and '.join(varied)}, without `vary`")
    compared = table.pivot_table(value, cases, "method", summary).reindex(columns=methods).dropna()
    if compared.empty:
        raise LeftOutError(f"a case in which to compare {' and '.join(methods)}")
    return compared


def differences(
    table: pd.DataFrame,
    method: str,
    rival: str,
    score: str,
    fractions: tuple[float, float] = (0, 1),
    per: Iterable[str] = (),
) -> pd.Series:
    """The mean `score` of `method` less the rival's, by dataset, labeled fraction and `per`."""
    table = table[table["labeled_fraction"].between(*fractions)]
    if table.empty:
        raise LeftOutError("labeled fractions from {:g} to {:g}".format(*fractions))
    curves = side_by_side(table, score, ["dataset", "labeled_fraction", *per], method, rival)
    return curves[method] - curves[rival]


def by_dataset(values: pd.Series, passes: pd.Series, what: str, form: str = "+.3f") -> Finding:
    """A claim that holds if every dataset `passes`, with each one's value as the evidence."""
    listed = ", ".join(f"{name} {value:{form}}" for name, value in values.sort_values().items())
    exceptions = ", ".join(passes.index[~passes])
    verdict = f"Not on {exceptions}. " if exceptions else ""
    return not exceptions, f"{verdict}{what}: {listed}."


def leads(
    method: str,
    rival: str,
    score: str,
    *,
    by: float = 0,
    fractions: tuple[float, float] = (0, 1),
) -> Callable[[pd.DataFrame], Finding]:
    """Whether on every dataset the mean `score` of `method` exceeds the rival's plus `by`.

    Either answer needs a one-sided t-test over the trials that both ran. Any one dataset can refute
    the claim, so that test shares its level among them.
    """

    def check(table: pd.DataFrame) -> Finding:
        paired = differences(table, method, rival, score, fractions, per=["trial"])
        trials = paired.groupby(["dataset", "trial"]).mean().groupby("dataset")
        lead, error, freedom = trials.mean(), trials.sem(), trials.count() - 1
        is_shown = lead - stdtrit(freedom, 1 - _LEVEL) * error > by
        is_refuted = lead + stdtrit(freedom, 1 - _LEVEL / len(lead)) * error <= by
        what = f"Mean {score.replace('_', ' ')} of {method} less {rival}"
        holds, evidence = by_dataset(lead, ~is_refuted, what)
        if unsettled := ", ".join(lead.index[~is_shown & ~is_refuted]):
            return None if holds else False, f"{evidence} The trials can't tell on {unsettled}."
        return holds, evidence

    return check
