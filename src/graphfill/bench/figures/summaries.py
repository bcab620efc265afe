"""A comparison's trials, summed up: their means as CSV, and the chosen scores as Markdown."""

import math
import re
from pathlib import Path

import pandas as pd

from graphfill.bench.config.comparisons import Comparison
from graphfill.bench.experiments.comparisons import KEYS
from graphfill.bench.experiments.tables import read_table, read_tables, write_table
from graphfill.support.files import replacing
from graphfill.support.resources import shipped

_INTRODUCTION = """\
# Accuracy

These are the pipeline's [comparisons](config.md#a-comparison), at {scale} scale with seed {seed}.
`snakemake docs/accuracy.md --cores 2 --configfile workflow/accuracy.yaml`
runs them and writes this page, given the [extra](install.md) `power`.
All methods have their default settings unless their name says otherwise,
and get the same splits. [The config's page](config.md#how-runs-are-scored) defines the
scores. `results/tables/` holds every score of every trial, and the standard errors.
"""


def summarize_comparison(
    name: str, comparison: Comparison, parts: list[Path], trials: Path, means: Path, page: Path
) -> None:
    table = _in_order(read_tables(parts), comparison)
    write_table(table, trials)
    groups = table.groupby(KEYS, sort=False)[list(comparison.headings)]
    columns = [groups.size().rename("trials"), groups.mean(), groups.sem().add_suffix("_se")]
    summary = pd.concat(columns, axis="columns").reset_index()
    if comparison.published:
        published = read_table(shipped("data/published") / comparison.published)
        comparable = published.merge(summary[["dataset", "split"]].drop_duplicates())
        summary = _in_order(pd.concat([summary, comparable]), comparison)
    write_table(summary, means)
    with replacing(page) as partial:
        partial.write_text(markdown(name, comparison, summary), encoding="utf-8", newline="\n")


def write_accuracy_page(scale: str, seed: int, tables: list[Path], output: Path) -> None:
    parts = [_INTRODUCTION.format(scale=scale, seed=seed), *(t.read_text("utf-8") for t in tables)]
    with replacing(output) as partial:
        partial.write_text("\n".join(parts), encoding="utf-8", newline="\n")


def cells(comparison: Comparison, summary: pd.DataFrame) -> pd.DataFrame:
    """The summary as text, laid out for reading. The index holds what each row stands for."""
    scores = summary.set_index(KEYS)[list(comparison.shown)].map(_rounded).astype(object)
    if comparison.across == "score":
        table = scores.rename(columns=comparison.headings)
    else:
        joined = [" / ".join(text or "–" for text in row) for row in scores.to_numpy()]
        rows, columns = scores.index.droplevel(comparison.across), summary[comparison.across]
        table = pd.Series(joined, scores.index, object).unstack(comparison.across)
        table = table.reindex(index=rows.unique(), columns=columns.unique()).fillna("")
    return table.rename_axis(index=str.capitalize, columns=None)


def caption(comparison: Comparison, summary: pd.DataFrame) -> str:
    """The config's caption, the number of trials, and what the cells hold if no heading says."""
    fewest, most = summary["trials"].min(), summary["trials"].max()
    count = f"{fewest:.0f}" if fewest == most else f"{fewest:.0f} to {most:.0f}"
    sentences = [comparison.caption, f"Figures are means of {count} trials." * bool(most > 1)]
    if comparison.across != "score":
        headings = " / ".join(comparison.headings[score] for score in comparison.shown)
        sentences.append(f"Each cell: {headings}.")
    return " ".join(filter(None, sentences))


def markdown(name: str, comparison: Comparison, summary: pd.DataFrame) -> str:
    if summary.empty:
        return ""
    table = cells(comparison, summary)
    header = [*table.index.names, *table.columns]
    rows = [[*keys, *values] for keys, *values in table.itertuples()]
    lines = [f"| {' | '.join(map(_escaped, row))} |" for row in [header, *rows]]
    lines.insert(1, "|" + "---|" * table.index.nlevels + "--:|" * table.columns.size)
    title, text = _escaped(comparison.title or name), _escaped(caption(comparison, summary))
    blocks = [f"## {title}", text, "\n".join(lines)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _in_order(table: pd.DataFrame, comparison: Comparison) -> pd.DataFrame:
    """As the config lists them, however the jobs were cut. Published methods come last."""
    listed = [
        [*comparison.datasets, *comparison.graphs],
        [*comparison.splits],
        [*comparison.methods],
    ]
    ranks = {
        key: {name: rank for rank, name in enumerate(names)}
        for key, names in zip(KEYS, listed, strict=True)
    }
    return table.sort_values(KEYS, key=lambda column: column.map(ranks[column.name]))


def _rounded(value: float) -> str:
    """Three decimals below 1, and at least three digits above."""
    if math.isnan(value):
        return ""
    if 0 < abs(value) < 0.001:
        return f"{value:.1g}"
    return f"{value:,.{sum(abs(value) < limit for limit in (1, 10, 100))}f}"


def _escaped(text: object) -> str:
    """One line, in which nothing is markup."""
    return re.sub(r"([\\`*_\[\]<>|&#~$])", r"\\\1", " ".join(str(text).split()))
