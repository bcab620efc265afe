"""The step that each rule runs, holding only that job's slice of the config."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from graphfill.bench.config.comparisons import Contender
from graphfill.bench.config.figures import Figure
from graphfill.bench.config.sweeps import FlowSweep, Method, NodeSweep
from graphfill.bench.config.tables import SWEEP_TABLES
from graphfill.bench.experiments.comparisons import compare_methods
from graphfill.bench.experiments.flow_sweep import sweep_flows
from graphfill.bench.experiments.node_sweep import sweep_nodes
from graphfill.bench.experiments.studies import run_study
from graphfill.bench.experiments.tables import gather_tables
from graphfill.bench.figures.drawing import draw_figure
from graphfill.bench.figures.planning import wardrobe_of
from graphfill.bench.figures.report import write_report
from graphfill.bench.jobs.fingerprint import (
    AUTO_FLOWS,
    AUTO_NODES,
    DRAWING,
    FLOWS,
    JUDGING,
    NODES,
    SUMMING_UP,
)
from graphfill.bench.jobs.plan import Plan, is_from_a_paper
from graphfill.bench.jobs.steps import step
from graphfill.bench.judging.claims import check_claims
from graphfill.bench.judging.scorecard import score_figures
from graphfill.bench.summaries.accuracy_page import write_accuracy_page
from graphfill.bench.summaries.writing import summarize
from graphfill.support.resources import shipped


def sweep_step(plan: Plan, stem: str, batch: str) -> str:
    name = plan.names[stem]
    return _sweep(plan, name, plan.batches(name)[batch])


def experiment_step(plan: Plan, stem: str) -> str:
    name = plan.names[stem]
    return _sweep(plan, name, plan.config.experiments[name])


def _sweep(plan: Plan, name: str, sweep: FlowSweep | NodeSweep) -> str:
    on_flows, methods = isinstance(sweep, FlowSweep), sweep.methods.values()
    return step(
        sweep_flows if on_flows else sweep_nodes,
        code=_code_of(methods, on_flows),
        uses=[function for method in methods for function in method.functions],
        name=name,
        sweep=sweep.as_measured(),
        seed=plan.config.seed,
    )


def _code_of(methods: Iterable[Method | Contender], on_flows: bool) -> tuple[str, ...]:
    papers, auto = (FLOWS, AUTO_FLOWS) if on_flows else (NODES, AUTO_NODES)
    return papers if all(map(is_from_a_paper, methods)) else auto


def comparison_step(plan: Plan, file: str) -> str:
    _, dataset, part = plan.comparison_jobs[file]
    methods = part.methods.values()
    return step(
        compare_methods,
        code=_code_of(methods, part.task == "flows"),
        uses=[function for method in methods for function in method.functions],
        name=dataset,
        comparison=part,
        seed=plan.config.seed,
    )


def summary_step(plan: Plan, stem: str) -> str:
    spec = plan.table_spec(stem)
    return step(
        summarize,
        code=SUMMING_UP,
        reads=[shipped("data/published") / file for file in [spec.published] if file],
        spec=spec,
        sweeps=plan.sweeps(spec.task) if stem in SWEEP_TABLES else {},
    )


def accuracy_page_step(plan: Plan) -> str:
    return step(
        write_accuracy_page,
        code=SUMMING_UP,
        scale=plan.config.scale,
        seed=plan.config.seed,
        specs=plan.table_specs,
    )


def study_step(plan: Plan, stem: str) -> str:
    name = plan.names[stem]
    study = plan.config.studies[name]
    return step(
        run_study,
        code=FLOWS + NODES,
        uses=[study.function],
        study=study,
        names=plan.study_datasets(name),
        seed=plan.config.seed,
    )


def gather_step() -> str:
    return step(gather_tables, code=())


def figure_step(plan: Plan, name: str) -> str:
    figure = plan.all_figures[name].over(plan.config.style)
    unused: dict[str, Any] = {"findings": {}}
    if figure.show_published is False or not _is_comparable(plan, figure.sources):
        unused["published"] = None
    panels = tuple(panel.model_copy(update=unused) for panel in figure.panels)
    drawn = figure.model_copy(update={"caption": "", "panels": panels})
    return step(
        draw_figure,
        code=DRAWING,
        uses=[figure.draw],
        reads=_published_files([drawn]),
        figure=drawn,
        wardrobe=wardrobe_of(figure, plan.config),
    )


def scorecard_step(plan: Plan) -> str:
    reduced = "Smoke scale plants smaller graphs than the paper."
    not_compared = {name: reduced for name in plan.sources if not _is_comparable(plan, [name])}
    return step(
        score_figures,
        code=JUDGING,
        reads=_published_files(plan.all_figures.values()),
        figures={
            name: figure.model_copy(update={"caption": ""})
            for name, figure in plan.all_figures.items()
            if any(panel.published for panel in figure.panels)
        },
        not_run=plan.not_run | not_compared,
    )


def claims_step(plan: Plan) -> str:
    comparable = [name for name in plan.sources if _is_comparable(plan, [name])]
    return step(check_claims, code=JUDGING, sources=comparable)


def report_step(plan: Plan) -> str:
    return step(write_report, plan=plan.file)


def _published_files(figures: Iterable[Figure]) -> list[Path]:
    tables = [panel.published for figure in figures for panel in figure.panels]
    return [shipped("data/published") / table.file for table in tables if table]


def _is_comparable(plan: Plan, sources: Sequence[str]) -> bool:
    """At smoke scale the planted graphs are not the paper's, so neither are their curves."""
    config = plan.config
    return config.scale != "smoke" or all(
        name in config.datasets or name in config.studies for name in sources
    )
