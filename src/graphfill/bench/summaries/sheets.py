"""A summary laid out for reading, as plain text that each format then escapes in its own way."""

import math
from itertools import groupby
from typing import Any, NamedTuple

import pandas as pd

from graphfill.bench.config.tables import TableSpec
from graphfill.bench.experiments.tables import KEYS
from graphfill.bench.summaries.significance import FEWEST_TRIALS, LEVEL
from graphfill.bench.summaries.sweeps import FIXED_SPLITS

WORSE, WORSE_DESPITE_OVERLAP, UNTESTED = "†", "‡", "°"
_MARKS = (
    f"{WORSE}: worse than the best on this network, by a two-sided paired t-test on the splits "
    f"that they share, at {LEVEL:.0%} after Holm's correction over all pairs of methods for that "
    f"dataset, split and score. {WORSE_DESPITE_OVERLAP}: also after Nadeau and Bengio's correction "
    "for splits that overlap."
)
_TOO_FEW = f"fewer than {FEWEST_TRIALS} shared trials that differ"


class Entry(NamedTuple):
    text: str
    is_best: bool = False
    mark: str = ""


ABSENT = Entry("–")
# An entry for each score, or none where the method did not run.
Cell = tuple[Entry, ...]


class Grid(NamedTuple):
    """`rows` maps the names under `keys` to a cell under each of `columns`."""

    keys: list[str]
    columns: list[str]
    rows: dict[tuple[str, ...], list[Cell]]


class Sheet(NamedTuple):
    title: str
    caption: str
    grids: list[Grid]


def lay_out(spec: TableSpec, summary: pd.DataFrame) -> Sheet:
    grids = grids_of(spec, summary, has_tests(summary))
    scores = _scores_by_dataset(spec, summary)
    shared = _named(spec, *scores) if len(scores) == 1 else ""
    return Sheet(spec.title, _caption(spec, summary, shared, grids), grids)


def has_tests(summary: pd.DataFrame) -> bool:
    return bool(summary.filter(regex="_p$").notna().any(axis=None))


def trial_range(summary: pd.DataFrame) -> str:
    fewest, most = summary["trials"].min(), summary["trials"].max()
    return f"{fewest:.0f}" if fewest == most else f"{fewest:.0f} to {most:.0f}"


def grids_of(spec: TableSpec, summary: pd.DataFrame, marks_untested: bool) -> list[Grid]:
    """With a column for each dataset, splits share a grid only if they have the same datasets."""
    keys = [key for key in KEYS if key != spec.across]
    is_mixed = len(_scores_by_dataset(spec, summary)) > 1
    cells: dict[tuple[str, ...], dict[str, Cell]] = {}
    filled: dict[str, dict[str, Any]] = {}
    for record in summary.to_dict("records"):
        scores = spec.scores_on(record["dataset"])
        entries = tuple(_entry(record, score, marks_untested) for score in scores)
        own: dict[str, Cell]
        if spec.across == "score":
            own = {spec.headings[s]: (entry,) for s, entry in zip(scores, entries, strict=True)}
        else:
            own = {record[spec.across] + f" ({_named(spec, scores)})" * is_mixed: entries}
        cells.setdefault(tuple(record[key] for key in keys), {}).update(own)
        filled.setdefault(record["split"] if spec.across == "dataset" else "", {}).update(own)

    def columns_beside(names: tuple[str, ...]) -> list[str]:
        return list(filled[names[0] if spec.across == "dataset" else ""])

    return [
        Grid(
            [key.capitalize() for key in keys],
            columns,
            {names: [cells[names].get(column, ()) for column in columns] for names in rows},
        )
        for columns, rows in groupby(cells, columns_beside)
    ]


def _scores_by_dataset(spec: TableSpec, summary: pd.DataFrame) -> set[tuple[str, ...]]:
    return set(map(spec.scores_on, summary["dataset"].unique()))


def _named(spec: TableSpec, scores: tuple[str, ...]) -> str:
    return " / ".join(spec.headings[score] for score in scores)


def _entry(record: dict[Any, Any], score: str, marks_untested: bool) -> Entry:
    mean, spread, best, p, p_overlap = (
        record.get(score + suffix, math.nan) for suffix in ("", "_sd", "_best", "_p", "_p_overlap")
    )
    if math.isnan(mean):
        return ABSENT
    if 0 < abs(mean) < 0.001:
        form = ".1g"
    else:  # Three decimals up to 1, and at least three digits above.
        form = f",.{sum(abs(mean) <= limit for limit in (1, 10, 100))}f"
    text = " ± ".join(format(value, form) for value in (mean, spread) if not math.isnan(value))
    if p < LEVEL:
        return Entry(text, mark=WORSE_DESPITE_OVERLAP if p_overlap < LEVEL else WORSE)
    return Entry(text, best == 1, UNTESTED * (marks_untested and best == 0 and math.isnan(p)))


def _caption(spec: TableSpec, summary: pd.DataFrame, scores: str, grids: list[Grid]) -> str:
    entries = [e for grid in grids for row in grid.rows.values() for cell in row for e in cell]
    sentences = [spec.caption]
    if scores and spec.across != "score":
        sentences.append(f"Each cell: {scores}.")
    if (summary["split"] == FIXED_SPLITS).any():
        sentences.append("On a dataset's own splits, methods also get any validation labels.")
    if summary["trials"].max() > 1:
        sentences.append(
            f"Figures are means ± standard deviations of {trial_range(summary)} trials."
        )
    if (summary.groupby(["dataset", "split"])["trials"].nunique() > 1).any():
        sentences.append(
            "A method with fewer trials than its rivals has the first of their splits."
        )
    if any(entry.is_best for entry in entries):
        unranked = [name for name in spec.unranked if name in set(summary["method"])]
        unranked += ["the published figures"] * bool(summary["trials"].isna().any())
        but = f", leaving out {' and '.join(unranked)}" * bool(unranked)
        sentences.append(f"The best is in bold{but}.")
        if has_tests(summary):
            sentences.append(_MARKS)
        elif (summary.filter(regex="_best$") == 0).any(axis=None):
            sentences.append(f"No lead is tested, as there are {_TOO_FEW}.")
    if any(entry.mark == UNTESTED for entry in entries):
        sentences.append(f"{UNTESTED}: not tested, as there are {_TOO_FEW}.")
    return " ".join(filter(None, sentences))
