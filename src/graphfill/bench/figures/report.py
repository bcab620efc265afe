"""One self-contained page that says, for each result of both papers, whether it holds."""

import base64
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from jinja2 import Environment, StrictUndefined

from graphfill.bench.config.model import Config
from graphfill.bench.experiments.tables import read_table
from graphfill.bench.figures.leaderboards import leaderboards
from graphfill.bench.jobs.plan import Plan
from graphfill.bench.summaries.sheets import lay_out
from graphfill.support.files import replacing

_PACKAGES = ("graphfill", "snakemake", "numpy", "scipy", "numba", "qdldl", "pandas", "matplotlib")
_IN_WORDS = {"entry": "entry of a path statistic", "l2 error": "error of an estimated H"}


def write_report(
    plan: Path,
    template: Path,
    scorecard: Path,
    claims: Path,
    images: list[Path],
    summaries: list[Path],
    sweeps: list[Path],
    output: Path,
) -> None:
    made, rows = Plan.load(plan), read_table(scorecard)
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    page = environment.from_string(template.read_text(encoding="utf-8")).render(
        plan=made,
        rows=_records(rows),
        gaps=_records(_gaps(rows)),
        leaderboards=[
            (board.title, board.score, _records(board.rows))
            for path in sweeps
            for board in leaderboards(made.config, read_table(path), path.parent.name)
        ],
        claims=_records(read_table(claims)),
        images={path.stem: base64.b64encode(path.read_bytes()).decode() for path in images},
        sheets=[lay_out(made.table_specs[path.stem], read_table(path)) for path in summaries],
        settings=_settings(made.config),
        versions={"Python": platform.python_version()}
        | {name: version(name) for name in _PACKAGES},
    )
    with replacing(output) as partial:
        partial.write_text(page, encoding="utf-8")


def _gaps(scorecard: pd.DataFrame) -> pd.DataFrame:
    """For each quantity, its median and largest gap and the count of each verdict."""
    ran = scorecard.dropna(subset="gap")
    is_score = ran["quantity"].str.contains("accuracy|correlation")
    quantity = ran["quantity"].mask(is_score, "accuracy or correlation").replace(_IN_WORDS)
    groups = ran.groupby(quantity, sort=False)
    counts = {
        verdict: groups["verdict"].agg(lambda own, verdict=verdict: (own == verdict).sum())
        for verdict in ("reproduced", "inconclusive", "differs")
    }
    return groups["gap"].agg(["count", "median", "max"]).assign(**counts).reset_index()


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _settings(config: Config) -> str:
    """The config as it was run. A URL may hold a key, and the checksum already pins the file."""
    values = config.model_dump(
        mode="json", exclude_defaults=True, exclude={"figures", "dataset_figures"}
    )
    values = {"scale": config.scale, "seed": config.seed} | _without(values, "url")
    return yaml.safe_dump(values, sort_keys=False, default_flow_style=None, allow_unicode=True)


def _without(value: Any, key: str) -> Any:
    if isinstance(value, dict):
        return {name: _without(item, key) for name, item in value.items() if name != key}
    return [_without(item, key) for item in value] if isinstance(value, list) else value
