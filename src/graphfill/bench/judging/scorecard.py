"""Hold every published curve against ours."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from graphfill.bench.config.figures import Figure, Panel
from graphfill.bench.experiments.tables import Results, write_table
from graphfill.bench.judging.agreement import Agreement, compare
from graphfill.bench.judging.curves import our_curves, published_curves

_COLUMNS = ["figure", "dataset", "method", "quantity", *Agreement._fields, "verdict", "reason"]
_QUANTITIES = {"seconds": "growth exponent of time", "scaling_factor": "log10 of λ"}


def score_figures(
    figures: dict[str, Figure], not_run: dict[str, str], tables: list[Path], output: Path
) -> None:
    results = Results(tables)
    rows = [
        {"figure": name, "dataset": figure.sources[0]} | row
        for name, figure in figures.items()
        for panel in figure.panels
        if panel.published
        for row in _score_panel(figure, panel, results, not_run)
    ]
    write_table(pd.DataFrame(rows, columns=_COLUMNS), output)


def _score_panel(
    figure: Figure, panel: Panel, results: Results, not_run: Mapping[str, str]
) -> Iterator[dict[str, Any]]:
    obstacle = next((not_run[source] for source in figure.sources if source in not_run), None)
    ours = None if obstacle else our_curves(panel, results.read(*figure.sources))
    for series, published in published_curves(panel).groupby("series", sort=False):
        row = {"method": series, "quantity": _QUANTITIES.get(panel.y, panel.y.replace("_", " "))}
        agreement = None
        if ours is not None:
            agreement = compare(ours[ours["series"] == series], published, panel.x, panel.y)
        if agreement is None:
            reason = obstacle or "The config runs this method at too few of the published points."
            yield row | {"verdict": "not run", "reason": reason}
        elif agreement.gap <= agreement.tolerance:
            yield row | agreement._asdict() | {"verdict": "reproduced"}
        else:
            reason = panel.findings.get(series, "The gap exceeds the tolerance; cause unknown.")
            yield row | agreement._asdict() | {"verdict": "differs", "reason": reason}
