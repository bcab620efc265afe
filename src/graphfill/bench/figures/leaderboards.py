"""Rank the methods of the main sweeps, only ever on splits that they share."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import pandas as pd

from graphfill.bench.config.figures import Panel
from graphfill.bench.config.model import Config
from graphfill.bench.experiments.references import SEE_THE_TRUTH
from graphfill.bench.figures.axes import axis_label
from graphfill.bench.judging.curves import named_runs
from graphfill.bench.judging.splits import is_fixed

_SPLIT = ["dataset", "fixed", "x", "trial"]
# Higher is better, on a scale that all datasets share.
_RANKABLE = (
    *("accuracy", "balanced_accuracy", "macro_f1", "roc_auc"),
    *("correlation", "hidden_correlation"),
)


class Leaderboard(NamedTuple):
    """`rows` has the columns of `ranking`."""

    title: str
    score: str
    rows: pd.DataFrame


def leaderboards(config: Config, table: pd.DataFrame, task: str) -> Iterator[Leaderboard]:
    """One for the task. Methods that choose their own edges share no split, and get another."""
    sweeps = [config.sweep_of(name) for name in table["dataset"].unique()]
    methods = {name: method for sweep in sweeps for name, method in sweep.methods.items()}
    varied = tuple(dict.fromkeys(key for method in methods.values() for key in method.vary))
    oracles = [name for name, method in methods.items() if method.functions[0] in SEE_THE_TRUTH]
    sweep = config.nodes if task == "nodes" else config.flows
    score = sweep.score if sweep.score in _RANKABLE else type(sweep).model_fields["score"].default
    if task == "nodes":
        boards = [("Classes on nodes", score, list(methods))]
    else:
        choosers = [name for name, each in methods.items() if "Random" not in each.functions]
        imputers = {methods[name].functions[0] for name in choosers}
        rivals = [name for name, method in methods.items() if method.functions[0] in imputers]
        boards = [
            ("Flows on edges", score, [m for m in methods if m not in choosers]),
            ("Flows, from edges that a method chooses", "correlation", rivals),
        ]
    for title, column, names in boards:
        if column in table:
            own = table[table["method"].isin(names)]
            # One dataset at a time, since several would become series of their own.
            panel = Panel(y=column, series=varied)
            parts = [
                named_runs(panel, rows).assign(dataset=name, fixed=is_fixed(rows))
                for name, rows in own.dropna(subset=column).groupby("dataset")
            ]
            if parts:
                scores = pd.concat(parts).pivot_table("value", _SPLIT, "series", sort=False)
                yield Leaderboard(title, axis_label(column), ranking(scores, oracles))


def ranking(scores: pd.DataFrame, oracles: Collection[str]) -> pd.DataFrame:
    """A row for each method, best first, from `scores` by split and method. Higher is better.

    Methods are ranked by their mean place on the splits that all ranked ones ran. Each dataset
    counts once, however many splits it has. A method is left unranked if it sees the truth, or if
    sharing its splits would cost over half of the datasets. It is still held against the leader,
    where both ran.
    """
    rivals = scores.columns.difference(list(oracles), sort=False)
    is_run = scores[scores.columns if rivals.empty else rivals].notna()
    coverage = is_run.groupby("dataset").any().sum()
    needed = coverage.max() / 2
    ranked: list[str] = []
    widest = is_run.sum().to_frame("splits").assign(datasets=coverage)
    for name in widest.sort_values(["datasets", "splits"], ascending=False, kind="stable").index:
        if _count_datasets(scores[[*ranked, name]].dropna()) >= needed:
            ranked.append(name)
    shared = scores[ranked].dropna()
    places = shared.rank(axis="columns", ascending=False)
    rows = pd.DataFrame({"mean_place": _mean(places), "mean_score": _mean(shared)})
    rows = rows.sort_values(["mean_place", "mean_score"], ascending=[True, False])
    rows["rank"] = rows["mean_place"].rank(method="min")
    leader, unranked = rows.index[0], scores.columns.difference(ranked, sort=False)
    leads = pd.concat(
        [
            shared.sub(shared[leader], axis="index"),
            scores[unranked].sub(scores[leader], axis="index"),
        ],
        axis="columns",
    )
    rows = rows.reindex([*rows.index, *unranked]).assign(
        against_leader=_mean(leads),
        datasets=leads.notna().groupby("dataset").any().sum(),
        splits=leads.count(),
    )
    return rows.rename_axis("method").reset_index()


def _mean(values: pd.DataFrame) -> pd.Series:
    return values.groupby("dataset").mean().mean()


def _count_datasets(values: pd.DataFrame) -> int:
    return values.index.get_level_values("dataset").nunique()
