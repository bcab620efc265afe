"""What the flow paper says in words."""

import pandas as pd

from graphfill.bench.judging.agreement import SCORE_READING_ERROR
from graphfill.bench.judging.evidence import Claim, Finding, leads

_SYNTHETIC = ("minnesota", "power-grid", "balerma", "internet")
_TRAFFIC = ("anaheim", "barcelona", "winnipeg", "chicago")
_REAL = (*_TRAFFIC, "lastfm-songs", "lastfm-artists")
_FEW_LABELS = (0, 0.2)


def _energy_is_smooth(table: pd.DataFrame) -> Finding:
    low = table[table["sigma"] <= 1].groupby("dataset").last()
    listed = ", ".join(
        f"{row.Index} {row.energy:.0%} ({row.noise:.0%})" for row in low.itertuples()
    )
    holds = (low["energy"] > low["noise"].clip(lower=0.5)).all()
    return holds, f"Share of the energy at σ ≤ 1, with that of white noise: {listed}."


def _recovery_is_exact(table: pd.DataFrame) -> Finding:
    ridge = table["ridge"].min()
    errors = table[table["ridge"] == ridge].groupby("method")["relative_error"].max()
    return errors["RRQR"] < 1e-6, (
        f"At λ = {ridge:g} the relative error is at most {errors['RRQR']:.1e} from RRQR's c "
        f"labels, and up to {errors['Random']:.2f} from c random ones."
    )


def _error_is_bounded(table: pd.DataFrame) -> Finding:
    errors = table.pivot_table("error", ["perturbation", "trial"], "method")
    worst = (errors["RRQR"] / errors["Bound"]).max()
    return worst <= 1, f"In {len(errors)} runs the error reaches at most {worst:.0%} of the bound."


def _arbitrage_is_removed(table: pd.DataFrame) -> Finding:
    before, after = table[["curl_of_mids", "curl_of_rates"]].iloc[0]
    furthest = table["shift"].abs().max()
    return after < before / 100 and furthest <= 0.5, (
        f"The curl's norm falls from {before:.2e} to {after:.2e}, and no rate moves more than "
        f"{furthest:.2f} of its spread from the mid."
    )


FLOW_CLAIMS = [
    Claim(
        "FlowSSL beats ZeroFill, on synthetic and real flows alike.",
        (*_SYNTHETIC, *_REAL),
        leads("FlowSSL", "ZeroFill", "correlation"),
    ),
    Claim(
        "FlowSSL beats LineGraph on real flows.",
        _REAL,
        leads("FlowSSL", "LineGraph", "correlation"),
    ),
    Claim(
        "LineGraph does no better than ZeroFill (by more than 0.01).",
        _REAL,
        leads("ZeroFill", "LineGraph", "correlation", by=-SCORE_READING_ERROR),
    ),
    Claim(
        "RRQR's edges beat random ones when flows are nearly divergence-free.",
        _SYNTHETIC,
        leads("RRQR", "FlowSSL", "correlation"),
    ),
    Claim(
        "RB's edges beat random ones on traffic, with up to 20% labeled.",
        _TRAFFIC,
        leads("RB", "FlowSSL", "correlation", fractions=_FEW_LABELS),
    ),
    Claim(
        "Real flows lie mostly at small singular values.", ("spectral-energy",), _energy_is_smooth
    ),
    Claim(
        "Lemma 2.1: c independent labels recover a divergence-free flow exactly as λ → 0.",
        ("exact-recovery",),
        _recovery_is_exact,
    ),
    Claim(
        "Theorem 2.2: perturbed by δ, the error is at most (1/σ_min + 1) ‖δ‖.",
        ("perturbed-recovery",),
        _error_is_bounded,
    ),
    Claim(
        "Rates within the quotes can remove nearly all triangular arbitrage.",
        ("fair-rates",),
        _arbitrage_is_removed,
    ),
]
