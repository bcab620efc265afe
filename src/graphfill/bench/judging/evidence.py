"""The form of a claim, and the comparison that most claims rest on."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

Finding = tuple[bool, str]


class Claim(NamedTuple):
    """`check` gets the rows of those `sources` that ran, and returns a verdict with evidence."""

    text: str
    sources: tuple[str, ...]
    check: Callable[[pd.DataFrame], Finding]


def leads(
    method: str,
    rival: str,
    score: str,
    *,
    by: float = 0,
    fractions: tuple[float, float] = (0, 1),
) -> Callable[[pd.DataFrame], Finding]:
    """Whether on every dataset the mean `score` of `method` exceeds the rival's plus `by`."""

    def check(table: pd.DataFrame) -> Finding:
        table = table[table["labeled_fraction"].between(*fractions)]
        curves = table.pivot_table(score, ["dataset", "labeled_fraction"], "method")
        lead = (curves[method] - curves[rival]).dropna().groupby("dataset").mean()
        listed = ", ".join(f"{name} {value:+.3f}" for name, value in lead.sort_values().items())
        exceptions = ", ".join(lead.index[lead <= by])
        verdict = f"Not on {exceptions}. " if exceptions else ""
        return not exceptions, f"{verdict}Mean {score} of {method} less {rival}: {listed}."

    return check
