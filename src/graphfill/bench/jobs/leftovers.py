"""Keep what earlier runs left in results/ from passing as current, and lose none of it.

Figures and summaries take seconds to make again, so those that are not current move away. A job's
table may have taken hours, so it stays where Snakemake can reuse it, and is put on a list.
"""

from collections.abc import Iterable
from pathlib import Path

from graphfill.bench.jobs.plan import Plan

RESULTS = Path("results")
EARLIER = RESULTS / "earlier"
UNUSED = RESULTS / "unused.txt"

_JOB_TABLES = (
    "*/parts/*/*.csv",
    "comparisons/*/*/*.csv",
    "experiments/*.csv",
    "studies/*.csv",
    "timings/*.csv",
)
_FIGURES_AND_SUMMARIES = (
    "claims.csv",
    "figures/*.pdf",
    "figures/*.png",
    "flows/sweep.csv",
    "nodes/accuracy.csv",
    "report.html",
    "scorecard.csv",
    "tables/**/*.*",
)


def list_unused(plan: Plan) -> list[Path]:
    """Write down the jobs' tables that `plan` does not ask for."""
    unused = _unplanned(plan, _JOB_TABLES)
    if unused:
        UNUSED.write_text("".join(f"{path}\n" for path in unused), encoding="utf-8")
    else:
        UNUSED.unlink(missing_ok=True)
    return unused


def set_aside_unplanned(plan: Plan) -> list[Path]:
    """Move away the figures and summaries that `plan` does not give."""
    return _set_aside(_unplanned(plan, _FIGURES_AND_SUMMARIES))


def set_aside_outdated(plan: Plan) -> list[Path]:
    """Move away the figures and summaries that a failed run could not bring up to date."""
    return _set_aside([path for path in _found(_FIGURES_AND_SUMMARIES) if _is_outdated(path, plan)])


def _is_outdated(path: Path, plan: Plan) -> bool:
    """Snakemake deletes what a failed job should have made, so an input is missing or newer."""
    inputs = map(Path, _inputs_of(path, plan))
    return any(not file.exists() or file.stat().st_mtime > path.stat().st_mtime for file in inputs)


def _inputs_of(path: Path, plan: Plan) -> list[str]:
    """The tables and the prepared datasets behind a figure or a summary."""
    folder = path.relative_to(RESULTS).parts[0]
    if folder == "tables":
        spec = plan.table_specs.get(path.stem)
        return plan.table_parts(path.stem) + plan.prepared(*spec.datasets if spec else ())
    if folder == "figures" and path.stem in plan.figures:
        sources = list(plan.figures[path.stem].sources)
    elif folder in ("flows", "nodes"):
        sources = plan.swept(folder)
    else:
        return [*plan.tables(*plan.sources), *plan.comparison_jobs, *plan.prepared(*plan.datasets)]
    studies = [source for source in sources if source in plan.config.studies]
    studied = [name for study in studies for name in plan.study_datasets(study)]
    return plan.tables(*sources) + plan.prepared(*sources, *studied)


def _unplanned(plan: Plan, patterns: Iterable[str]) -> list[Path]:
    return sorted(_found(patterns) - set(map(Path, plan.results)))


def _found(patterns: Iterable[str]) -> set[Path]:
    return {path for pattern in patterns for path in RESULTS.glob(pattern)}


def _set_aside(paths: list[Path]) -> list[Path]:
    for path in paths:
        destination = EARLIER / path.relative_to(RESULTS)
        destination.parent.mkdir(parents=True, exist_ok=True)
        path.replace(destination)
    return paths
