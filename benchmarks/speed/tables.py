"""Measurements as a tidy table, and as Markdown."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from benchmarks.speed.model import Case, Measurement

_FIGURES = ("Edges", "Time", "Memory", "Its time", "graphfill is")


def as_table(rows: Sequence[Measurement]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=Measurement._fields)


def describe(rows: Sequence[Measurement]) -> str:
    """One line on a case that has just run."""
    times = (
        f"{row.contender} {time(row.seconds)} (CPU {time(row.cpu_seconds)}) {row.failure}".strip()
        for row in rows
    )
    return f"{rows[0].case}: {', '.join(times)}"


def as_markdown(cases: Iterable[Case], table: pd.DataFrame) -> str:
    """A line for each rival of each case that was measured, in the columns that any line fills."""
    lines, title = [], ""
    for case in cases:
        rows = table.loc[table["case"] == case.name, list(Measurement._fields)]
        if len(rows):
            own = list(_lines(case, *(Measurement(*row) for row in rows.to_numpy())))
            own[0]["Job"], title = case.job.title * (case.job.title != title), case.job.title
            lines += own
    names = "Job", "Input", *_FIGURES[:3], "Alternative", *_FIGURES[3:], "Failure"
    columns = [name for name in names if any(line.get(name) for line in lines)]

    def join(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    rule = "|" + "".join("--:|" if name in _FIGURES else "---|" for name in columns)
    body = (join(line.get(name, "") for name in columns) for line in lines)
    return "\n".join([join(columns), rule, *body]) if lines else ""


def _lines(case: Case, ours: Measurement, *rivals: Measurement) -> Iterator[dict[str, str]]:
    line = {
        "Input": case.shape.replace("_", " "),
        "Edges": f"{case.n_edges:,}" if case.n_edges else "",
        "Time": time(ours.seconds),
        "Memory": f"{ours.peak_gigabytes:.1f} GB",
        "Failure": ours.failure,
    }
    if not rivals:
        yield line
    for rival in rivals:
        ratio = rival.seconds / ours.seconds
        verdict = "faster" if ratio >= 1 else "slower"
        yield line | {
            "Alternative": rival.contender,
            "Its time": time(rival.seconds),
            "graphfill is": f"{_figure(max(ratio, 1 / ratio))}× {verdict}",
            "Failure": line.get("Failure") or rival.failure,
        }
        line = {}


def time(seconds: float) -> str:
    return f"{_figure(seconds)} s"


def _figure(value: float) -> str:
    """Two significant digits, or a whole number."""
    if not np.isfinite(value):
        return "?"
    rounded = float(f"{value:.2g}")
    return f"{value:,.0f}" if rounded >= 10 else f"{rounded:#.2g}"
