"""Hold every published curve against ours."""

from collections.abc import Hashable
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
    """A published curve that several figures show is scored once, under the first."""
    results = Results(tables)
    rows: dict[Hashable, dict[str, Any]] = {}
    for name, figure in figures.items():
        obstacle = next((not_run[source] for source in figure.sources if source in not_run), None)
        for panel in (panel for panel in figure.panels if panel.published):
            ours = None if obstacle else our_curves(panel, results.read(*figure.sources))
            quantity = _QUANTITIES.get(panel.y, panel.y.replace("_", " "))
            for series, published in published_curves(panel).groupby("series", sort=False):
                row = {"figure": name, "dataset": figure.sources[0], "method": series}
                row |= {"quantity": quantity, "verdict": "not run", "reason": obstacle}
                if ours is not None:
                    row |= _judged(panel, str(series), ours[ours["series"] == series], published)
                rows.setdefault((figure.sources, series, quantity, *published["value"]), row)
    write_table(pd.DataFrame(rows.values(), columns=_COLUMNS), output)


def _judged(
    panel: Panel, series: str, ours: pd.DataFrame, published: pd.DataFrame
) -> dict[str, Any]:
    agreement = compare(ours, published, panel.x, panel.y)
    if agreement is None:
        return {"reason": "The config runs this method at too few of the published points."}
    own, theirs = (curve["repetitions"].median() for curve in (ours, published))
    reason = {
        "differs": panel.findings.get(series, "The gap exceeds the tolerance; cause unknown."),
        "inconclusive": f"The true gap may exceed the margin. Runs per point: {theirs:.0f} "
        f"published, {own:.0f} ours. {panel.findings.get(series, '')}".strip(),
    }.get(agreement.verdict)
    return agreement._asdict() | {"verdict": agreement.verdict, "reason": reason}
