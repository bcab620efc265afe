"""The steps that sum up trials, and write a table in each of its formats."""

from pathlib import Path

import pandas as pd

from graphfill.bench.config.sweeps import FlowSweep, NodeSweep
from graphfill.bench.config.tables import TableSpec
from graphfill.bench.experiments.tables import KEYS, read_table, read_tables, write_table
from graphfill.bench.summaries.latex import as_latex
from graphfill.bench.summaries.markdown import as_markdown
from graphfill.bench.summaries.sheets import lay_out
from graphfill.bench.summaries.significance import paired_tests, standings
from graphfill.bench.summaries.sweeps import as_trials
from graphfill.support.files import replacing
from graphfill.support.resources import shipped


def summarize(
    spec: TableSpec,
    parts: list[Path],
    trials: Path,
    means: Path,
    tests: Path,
    page: Path,
    latex: Path,
    sweeps: dict[str, FlowSweep | NodeSweep] | None = None,
) -> None:
    """`parts` are a comparison's, or else those of these `sweeps`."""
    table = read_tables(parts)
    if sweeps:
        table = as_trials(table, sweeps)
        methods = table.sort_values("rank", kind="stable")["method"] if len(table) else []
        spec = spec.model_copy(
            update={
                "splits": tuple(table["split"].unique()),
                "methods": tuple(dict.fromkeys(methods)),
            }
        )
    scores = [score for score in spec.headings if score in table or score in spec.shown]
    table = _in_order(table.reindex(columns=[*KEYS, "trial", *scores]), spec)
    table = table.astype(dict.fromkeys(scores, float))
    tested = paired_tests(table, spec)
    groups = table.groupby(KEYS, sort=False)[scores]
    spreads = groups.sem().add_suffix("_se"), groups.std().add_suffix("_sd")
    summary = pd.concat([groups.size().rename("trials"), groups.mean(), *spreads], axis="columns")
    summary = summary.join(standings(table, tested, spec)).reset_index()
    if spec.published:
        published = read_table(shipped("data/published") / spec.published)
        comparable = published.merge(summary[["dataset", "split"]].drop_duplicates())
        summary = _in_order(pd.concat([summary, comparable]), spec)
    for content, path in (table, trials), (tested, tests), (summary, means):
        write_table(content, path)
    sheet = lay_out(spec, summary)
    write_text(as_markdown(sheet), page)
    write_text(as_latex(sheet, latex.stem), latex)


def write_text(text: str, path: Path) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def _in_order(table: pd.DataFrame, spec: TableSpec) -> pd.DataFrame:
    """As the config lists them, however the jobs were cut. Published methods come last."""
    ranks = {
        key: {name: rank for rank, name in enumerate(names)}
        for key, names in zip(KEYS, [spec.datasets, spec.splits, spec.methods], strict=True)
    }
    keys = ["split", "dataset", "method"] if spec.across == "dataset" else KEYS
    return table.sort_values(keys, key=lambda column: column.map(ranks[column.name]))
