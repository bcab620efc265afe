"""docs/speed.md, from the table of measurements that is kept beside the suite."""

import os
import platform
import re
import textwrap
from pathlib import Path

import pandas as pd
from jinja2 import StrictUndefined, Template

from benchmarks.speed import flows, inputs, running, series, water
from benchmarks.speed.cases import CASES, matching
from benchmarks.speed.tables import as_markdown, time

TABLE = Path(__file__).parents[1] / "speed.csv"
PAGE = Path(__file__).parents[2] / "docs/speed.md"
_TEMPLATE = Path(__file__).with_name("page.md.j2")


def this_machine() -> str:
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text() if details.exists() else "")
    python = ".".join(platform.python_version_tuple()[:2])
    processor = model[1] if model else platform.machine()
    return f"{os.cpu_count()} cores ({processor}) with Python {python}"


def read_published() -> pd.DataFrame:
    return pd.read_csv(TABLE, dtype={"failure": str}).fillna({"failure": ""})


def updated(table: pd.DataFrame, measured: pd.DataFrame) -> pd.DataFrame:
    """The measured cases replace their rows. Those that the suite no longer has are dropped."""
    rows = pd.concat([table[~table["case"].isin(measured["case"])], measured], ignore_index=True)
    order = rows["case"].map({case.name: number for number, case in enumerate(CASES)})
    return rows.loc[order.dropna().sort_values(kind="stable").index]


def publish(table: pd.DataFrame) -> None:
    """The page is made from the rounded figures, so that the file alone gives it again."""
    table.to_csv(TABLE, index=False, float_format="%.4g", lineterminator="\n")
    PAGE.write_text(as_page(read_published()), "utf-8", newline="\n")


def as_page(table: pd.DataFrame) -> str:
    def rows(pattern: str, *, ours: bool) -> pd.DataFrame:
        is_matched = table["case"].isin([case.name for case in matching(pattern)])
        return table[is_matched & (table["contender"].eq("graphfill") == ours)]

    def times(pattern: str, *, ours: bool = True) -> str:
        return " to ".join(map(time, rows(pattern, ours=ours)["seconds"].agg(["min", "max"])))

    def lead(pattern: str) -> str:
        """By how much graphfill is more accurate than the alternative."""
        gap = -rows(pattern, ours=False)["gap"].mean()
        return f"{abs(gap):.2f} {'higher' if gap >= 0 else 'lower'}"

    text = Template(_TEMPLATE.read_text("utf-8"), undefined=StrictUndefined).render(
        table=lambda *patterns: as_markdown([c for p in patterns for c in matching(p)], table),
        times=times,
        lead=lead,
        percent="{:.0%}".format,
        machines=", or else ".join(table["machine"].unique()),
        flows=flows,
        inputs=inputs,
        running=running,
        series=series,
        water=water,
    )
    return "\n\n".join(map(_wrapped, filter(None, text.split("\n\n")))) + "\n"


def _wrapped(block: str) -> str:
    if block.startswith(("|", "```")):
        return block
    return textwrap.fill(block, 100, break_long_words=False, break_on_hyphens=False)
