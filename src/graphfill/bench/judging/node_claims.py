"""What the node paper says in words."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from graphfill.bench.judging.agreement import (
    EXPONENT_MARGIN,
    EXPONENT_READING_ERROR,
    SCORE_MARGIN,
    growth,
)
from graphfill.bench.judging.evidence import (
    Claim,
    Finding,
    LeftOutError,
    by_dataset,
    differences,
    leads,
    require,
    side_by_side,
)
from graphfill.nodes.planted import skewed_compatibility

_CLASSES = {
    "cora": 7,
    "citeseer": 6,
    "hepth": 11,
    "movielens": 3,
    "enron": 4,
    "prop37": 3,
    "pokec-gender": 2,
    "flickr": 3,
}
_REAL = tuple(_CLASSES)
_WITH_A_HEURISTIC = ("movielens", "enron", "prop37", "flickr")
_SCORE = "balanced_accuracy"  # The paper's accuracy is the mean over classes.
_ENOUGH_SEEDS = (0.0009, 1)
_ONE_IN_TEN_THOUSAND = (0.00008, 0.0001)


def _grows_at_most(method: str, x: str, power: float) -> Callable[[pd.DataFrame], Finding]:
    def check(table: pd.DataFrame) -> Finding:
        medians = side_by_side(table, "seconds", [x], method, summary="median")[method]
        if len(medians) < 3:
            raise LeftOutError(f"a third value of {x}, which a slope with its error needs")
        exponent, error = growth(pd.DataFrame({"x": medians.index, "value": medians}), x)
        evidence = f"{method}'s time grows as {x.replace('_', ' ')} to the power {exponent:.2f}"
        evidence += f" ± {error:.2f}."
        if exponent - error > power + EXPONENT_READING_ERROR:
            return False, evidence
        return True if exponent + error < power + EXPONENT_MARGIN else None, evidence

    return check


def _slower_by(method: str, rival: str, factor: float) -> Callable[[pd.DataFrame], Finding]:
    """Compare on the largest graph that both ran on."""

    def check(table: pd.DataFrame) -> Finding:
        medians = side_by_side(table, "seconds", ["nodes"], method, rival, summary="median")
        ratios = medians[method] / medians[rival]
        return ratios.iloc[-1] >= factor, (
            f"{method} takes {ratios.min():.1f} to {ratios.max():.1f} times as long as {rival}, "
            f"and {ratios.iloc[-1]:.1f} times on the largest graph, of {ratios.index[-1]:,} nodes. "
            "The published ratio rests on a propagation that checks convergence "
            "node by node, which makes it about 90 times slower than its products alone."
        )

    return check


def _tuned(table: pd.DataFrame) -> pd.DataFrame:
    """The table in which DCEr is each dataset's best variant of it, such as "DCEr, λ=1"."""
    is_variant = table["method"].str.match("DCEr(,|$)")
    variants = table[is_variant]
    require(["DCEr"], variants["method"].str.split(",").str[0])
    require([_SCORE], table.columns, "the column")
    best = variants.pivot_table(_SCORE, "dataset", "method").idxmax(axis="columns")
    tuned = variants[variants["method"] == variants["dataset"].map(best)].assign(method="DCEr")
    return pd.concat([tuned, table[~is_variant]])


def _matches_the_truth(within: float) -> Callable[[pd.DataFrame], Finding]:
    """By the absolute gap, so that a lead at some fractions can't hide a loss at others."""

    def check(table: pd.DataFrame) -> Finding:
        lead = differences(_tuned(table), "DCEr", "GS", _SCORE, _ENOUGH_SEEDS)
        gap = lead.abs().groupby("dataset").mean()
        return by_dataset(gap, gap <= within, "Mean absolute gap from f = 0.0009 up", ".3f")

    return check


def _heuristics_are_needless(table: pd.DataFrame) -> Finding:
    lead = differences(_tuned(table), "DCEr", "Heuristic", _SCORE).groupby("dataset")
    holds, evidence = leads("DCEr", "Heuristic", _SCORE, by=-0.01)(_tuned(table))
    wins = ", ".join(f"{(own < 0).sum()} of {own.size} fractions on {name}" for name, own in lead)
    return holds, f"{evidence} The heuristic wins at {wins}."


def _one_in_ten_thousand_suffices(table: pd.DataFrame) -> Finding:
    """One graph can show it, but only all of the paper's graphs can refute it."""
    table = table[table["labeled_fraction"].between(*_ONE_IN_TEN_THOUSAND)]
    if table.empty:
        raise LeftOutError("the labeled fraction 0.00009")
    means = side_by_side(_tuned(table), _SCORE, ["dataset"], "DCEr", "GS")
    listed = ", ".join(f"{row.Index} {row.DCEr:.3f} ({row.GS:.3f})" for row in means.itertuples())
    evidence = f"Balanced accuracy of DCEr at f = 0.00009, with that of GS: {listed}."
    # Matching GS shows nothing where both are no better than a guess.
    beats_chance = means["DCEr"] > 1 / means.index.map(_CLASSES) + SCORE_MARGIN
    if (beats_chance & (means["DCEr"] >= means["GS"] - 0.03)).any():
        return True, evidence
    if untried := [name for name in _REAL if name not in means.index]:
        return None, f"Not on any graph that ran. {evidence} Not tried: {', '.join(untried)}."
    return False, evidence


def _counts_are_exact(table: pd.DataFrame) -> Finding:
    worst = table["largest_difference"].max()
    return worst == 0, (
        f"Over {table['paths'].sum():,.0f} enumerated paths of up to {table['path_length'].max()} "
        f"edges, the largest difference in a count is {worst:g}."
    )


def _labeled_edges_are_rare(table: pd.DataFrame) -> Finding:
    require(["share"], table.columns, "the column")
    shares = table.groupby("labeled_fraction")["share"].mean()
    ratios = shares / shares.index**2
    return ratios.between(0.8, 1.25).all(), (
        f"From f = {shares.index[0]:g} to {shares.index[-1]:g}, such edges number "
        f"{ratios.min():.2f} to {ratios.max():.2f} times m·f²."
    )


def _statistics_are_unbiased(table: pd.DataFrame) -> Finding:
    methods = "TruePower", "NonBacktracking", "AllPaths"
    entries = side_by_side(table, "entry", ["path_length"], *methods)
    bias = entries.sub(entries["TruePower"], axis="index").abs().max()
    return bias["NonBacktracking"] < 0.01 < bias["AllPaths"], (
        f"The largest bias is {bias['NonBacktracking']:.3f} without backtracking, and "
        f"{bias['AllPaths']:.3f} with it."
    )


def _signal_survives(table: pd.DataFrame) -> Finding:
    matrix = skewed_compatibility(3, 3)
    square, cube = (np.linalg.matrix_power(matrix, power)[0].round(2).tolist() for power in (2, 3))
    seen = side_by_side(table, "entry", ["path_length"], "NonBacktracking")["NonBacktracking"]
    require([2, 3], seen.index, "path length")
    return bool(np.allclose([seen[2], seen[3]], [max(square), max(cube)], atol=0.02)), (
        f"The first rows of H² and H³ are {square} and {cube}; their largest entries are "
        f"measured as {seen[2]:.2f} and {seen[3]:.2f}."
    )


def _factorizing_pays(table: pd.DataFrame) -> Finding:
    methods = "ExplicitPower", "Factorized"
    medians = side_by_side(table, "seconds", ["path_length"], *methods, summary="median")
    ratios = medians["ExplicitPower"] / medians["Factorized"]
    return ratios.iloc[-1] >= 100, (
        f"From ℓ = {ratios.index[0]} to {ratios.index[-1]} the explicit power takes "
        f"{ratios.min():,.0f} to {ratios.max():,.0f} times as long."
    )


def _restarts_suffice(table: pd.DataFrame) -> Finding:
    ideal = side_by_side(table, _SCORE, ["classes"], "GlobalMinimum")["GlobalMinimum"]
    require([10], table.get("restarts", ()), "restarts:")
    ten = table[table["restarts"] == 10].groupby("classes")[_SCORE].mean()
    shares = ten / ideal
    listed = ", ".join(f"{share:.1%} at k = {k}" for k, share in shares.items())
    return (
        shares.min() >= 0.99,
        f"Of the accuracy from starting at the true H, they reach {listed}.",
    )


NODE_CLAIMS = [
    Claim(
        "On planted graphs DCEr labels as well as the true compatibilities do, within 0.01.",
        ("planted", "fig6i", "fig6j"),
        _matches_the_truth(0.01),
    ),
    Claim(
        "On real graphs DCEr, at the paper's best λ, is within 0.03 of the true compatibilities.",
        _REAL,
        _matches_the_truth(0.03),
    ),
    Claim(
        "Estimation makes heuristics needless: DCEr trails a hand-set matrix by under 0.01.",
        _WITH_A_HEURISTIC,
        _heuristics_are_needless,
    ),
    Claim(
        "One label in 10,000 nodes can suffice: on some real graph DCEr then beats a guess, and "
        "trails the true compatibilities by at most 0.03.",
        _REAL,
        _one_in_ten_thousand_suffices,
    ),
    Claim(
        "DCEr is more accurate than Holdout.",
        ("planted", "fig6j", "movielens"),
        leads("DCEr", "Holdout", _SCORE),
    ),
    Claim(
        "Below 1% labeled, distant paths beat adjacent seeds alone: DCEr beats MCE.",
        ("planted", *_REAL),
        leads("DCEr", "MCE", _SCORE, fractions=(0, 0.01)),
    ),
    Claim(
        "Assuming homophily fails where classes mix otherwise.",
        ("fig6i",),
        leads("DCEr", "Homophily", _SCORE),
    ),
    Claim("Ten restarts find the global minimum.", ("fig6h",), _restarts_suffice),
    Claim(
        "Proposition 4.2: the recurrence counts exactly the non-backtracking paths.",
        ("path-enumeration",),
        _counts_are_exact,
    ),
    Claim(
        "Only non-backtracking paths estimate Hˡ without bias.",
        ("fig5a",),
        _statistics_are_unbiased,
    ),
    Claim("The signal survives paths of two and three edges.", ("fig5a",), _signal_survives),
    Claim(
        "Edges with both ends labeled number about m·f².",
        ("labeled-edges",),
        _labeled_edges_are_rare,
    ),
    Claim(
        "Proposition 4.4: the statistics cost time linear in the number of edges.",
        ("fig6k",),
        _grows_at_most("DCE", "nodes", 1),
    ),
    Claim(
        "Proposition 4.4: the statistics cost time linear in the longest path length.",
        ("fig5b",),
        _grows_at_most("Factorized", "path_length", 1),
    ),
    Claim(
        "Proposition 4.4: the statistics cost time linear in the number of classes.",
        ("statistics-by-classes",),
        _grows_at_most("Factorized", "classes", 1),
    ),
    Claim("The optimisation costs O(k⁴).", ("fig6l",), _grows_at_most("DCEr", "classes", 4)),
    Claim(
        "Factorized path sums are orders of magnitude faster than Wˡ.",
        ("fig5b",),
        _factorizing_pays,
    ),
    Claim(
        "Estimation costs a small share of labeling (published: 1/28).",
        ("fig6k",),
        _slower_by("LinBP", "DCEr", 10),
    ),
    Claim(
        "DCEr is three to four orders of magnitude faster than Holdout.",
        ("fig6k",),
        _slower_by("Holdout", "DCEr", 1000),
    ),
]
