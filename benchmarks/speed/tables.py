"""Measurements as a tidy table, and as Markdown."""

from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np
import pandas as pd

from benchmarks.speed.model import Case, Measurement


def as_table(rows: Sequence[Measurement]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=Measurement._fields)


def describe(rows: Sequence[Measurement]) -> str:
    """One line on a case that has just run."""
    times = (
        f"{row.contender} {_time(row.seconds)} (CPU {_time(row.cpu_seconds)}) {row.failure}".strip()
        for row in rows
    )
    return f"{rows[0].case}: {', '.join(times)}"


def as_markdown(cases: Sequence[Case], table: pd.DataFrame) -> str:
    rows = {
        name: [Measurement(*row) for row in part.to_numpy()] for name, part in table.groupby("case")
    }
    measured = [case for case in cases if case.name in rows]
    sections = {
        title: [_cells(case, *rows[case.name]) for case in group]
        for title, group in groupby(measured, lambda case: case.job.title)
    }
    return "\n\n".join(f"### {title}\n\n{_markdown(lines)}" for title, lines in sections.items())


def _cells(case: Case, ours: Measurement, *rivals: Measurement) -> dict[str, str]:
    cells = {
        "Input": case.shape.replace("_", " "),
        "Edges": f"{case.n_edges:,}" if case.n_edges else "",
        "graphfill": f"{_time(ours.seconds)}, {ours.peak_gigabytes:.2f} GB",
    }
    for rival in rivals:
        cells[rival.contender] = f"{_time(rival.seconds)}, {rival.peak_gigabytes:.2f} GB"
    if rivals:
        cells["Speed-up"] = f"{_figure(min(row.seconds for row in rivals) / ours.seconds)}×"
    failures = [f"{row.contender}: {row.failure}" for row in (ours, *rivals) if row.failure]
    return cells | {"Failure": "; ".join(failures)}


def _markdown(lines: list[dict[str, str]]) -> str:
    """A table of the columns that any line fills."""
    columns = [name for name in max(lines, key=len) if any(line.get(name) for line in lines)]

    def join(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    body = (join(line.get(name, "") for name in columns) for line in lines)
    return "\n".join([join(columns), "|---" * len(columns) + "|", *body])


def _time(seconds: float) -> str:
    return f"{_figure(seconds)} s" if seconds >= 1 else f"{_figure(1000 * seconds)} ms"


def _figure(value: float) -> str:
    """Two significant digits, or a whole number."""
    return (
        f"{value:,.{0 if value >= 10 else 1 if value >= 1 else 2}f}" if np.isfinite(value) else "?"
    )
