"""Which jobs a config asks for, and which files tie them together."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self, TypeVar, cast

from pydantic import TypeAdapter
from pydantic_core import to_json

from graphfill.bench.config.comparisons import Comparison, Contender
from graphfill.bench.config.datasets import Dataset, slug
from graphfill.bench.config.figures import Figure
from graphfill.bench.config.model import Config
from graphfill.bench.config.sweeps import FlowSweep, Method, NodeSweep
from graphfill.bench.config.tables import SWEEP_TABLES, TableSpec
from graphfill.bench.experiments.baselines import FLOW_BASELINES
from graphfill.bench.experiments.node_baselines import NODE_BASELINES
from graphfill.bench.experiments.references import PROBES, REFERENCES
from graphfill.bench.experiments.studies import STUDIES
from graphfill.bench.figures.drawing import DRAWERS
from graphfill.bench.figures.planning import check_figures, planned_figures
from graphfill.bench.jobs.availability import survey
from graphfill.bench.jobs.steps import stored
from graphfill.bench.summaries.sweeps import sweep_spec
from graphfill.errors import InputError
from graphfill.nodes.methods import ESTIMATORS
from graphfill.support.wording import suggestion

Cut = TypeVar("Cut", bound=FlowSweep | NodeSweep | Comparison)

PAPERS_BATCH = "papers"
_FROM_THE_PAPERS = {
    *("ZeroFill", "LineGraph", "FlowSSL", "Random", "RRQR", "RB", "Harmonic", "Poisson"),
    *ESTIMATORS,
    *REFERENCES,
    *PROBES,
    *FLOW_BASELINES,
    *NODE_BASELINES,
}


class ComparisonJob(NamedTuple):
    name: str
    dataset: str
    part: Comparison


@dataclass(frozen=True)
class Plan:
    """A *source* is what a figure is drawn from: a sweep, an experiment, a study or a comparison.

    Attributes:
        skipped: The cause for each dataset that was wanted and can't be had.
    """

    config: Config
    skipped: Mapping[str, str]

    @classmethod
    def survey(cls, config: Config, *, dry_run: bool = False) -> Self:
        """Plan for the datasets that are at hand or can be fetched."""
        plan = cls(config, {})
        plan._check_names()
        plan._check_functions()
        check_figures(config)
        required = plan.datasets if config.strict else config.only
        return cls(config, survey(plan.datasets, required, dry_run=dry_run))

    @classmethod
    def load(cls, file: Path) -> Self:
        return TypeAdapter(cls).validate_json(file.read_bytes())

    @cached_property
    def file(self) -> Path:
        """Where other processes find this plan."""
        return stored(to_json(self))

    @cached_property
    def names(self) -> dict[str, str]:
        """The name behind each file stem, for every source that the config describes."""
        planted = [name for name, sweep in self.config.nodes_per_dataset.items() if sweep.graph]
        sources = [*planted, *self.config.datasets, *self.config.experiments, *self.config.studies]
        return {slug(name): name for name in sources}

    @cached_property
    def datasets(self) -> dict[str, Dataset]:
        """Those that are read: for their sweep, for a study or for a comparison."""
        compared = {
            name for comparison in self.comparisons.values() for name in comparison.datasets
        }
        return {
            name: entry
            for name, entry in self.config.datasets.items()
            if name in compared or (self.runs(name) and (entry.sweep or self._is_asked_for(name)))
        }

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        """Those that run, each cut down to the datasets and graphs that it runs on."""
        cut = {name: self._cut_down(name) for name in self.config.comparisons}
        return {name: each for name, each in cut.items() if each.datasets or each.graphs}

    @cached_property
    def comparison_jobs(self) -> dict[str, ComparisonJob]:
        """The job behind each file of trials."""
        return {
            f"results/comparisons/{slug(name)}/{slug(dataset)}/{batch}.csv": ComparisonJob(
                name, dataset, part
            )
            for name, comparison in self.comparisons.items()
            for dataset in [*comparison.datasets, *comparison.graphs]
            for batch, part in _batches(comparison.on(dataset)).items()
        }

    @cached_property
    def table_specs(self) -> dict[str, TableSpec]:
        """What each file stem under results/tables shows: the sweeps, and then the comparisons."""
        tasks = {stem: task for stem, task in SWEEP_TABLES.items() if self.swept(task)}
        specs = {stem: sweep_spec(task, self.sweeps(task)) for stem, task in tasks.items()}
        return specs | {slug(name): each.table(name) for name, each in self.comparisons.items()}

    def table_spec(self, stem: str) -> TableSpec:
        if stem not in self.table_specs:
            raise InputError(f"No comparison {stem!r} runs under this config: name it in `only`.")
        return self.table_specs[stem]

    def table_parts(self, stem: str) -> list[str]:
        """The jobs' files that a table sums up."""
        if stem in SWEEP_TABLES:
            return self.tables(*self.swept(SWEEP_TABLES[stem]))
        return [file for file, job in self.comparison_jobs.items() if slug(job.name) == stem]

    def summaries(self, suffix: str, folder: str = "results/tables") -> list[str]:
        return [f"{folder}/{stem}.{suffix}" for stem in self.table_specs]

    def comparison_tables(self, suffix: str) -> list[str]:
        return [f"results/tables/{slug(name)}.{suffix}" for name in self.comparisons]

    def runs(self, source: str) -> bool:
        return self.why_not_run(source) is None

    def why_not_run(self, source: str) -> str | None:
        config = self.config
        if slug(source) not in self.names and source in config.comparisons:
            return None if source in self.comparisons else "None of its datasets runs."
        if slug(source) not in self.names:
            return f"Not among the `datasets`. To add `{source}`, see docs/reproduction.md."
        if source in self.skipped:
            return self.skipped[source]
        if source in config.studies and config.studies[source].datasets:
            needed = config.studies[source].datasets
            if not any(map(self.runs, needed)):
                return self.why_not_run(needed[0])
            if config.only:
                return None
        if config.only:
            return None if source in config.only else "Not named in `only`."
        if source in config.datasets and config.datasets[source].opt_in:
            return f"Opt-in, because of its size: name `{source}` in `only`."
        return f"Left out by `skip` at {config.scale} scale." if source in config.skip else None

    def swept(self, task: str) -> list[str]:
        """The datasets, planted ones included, in the main table of `task`."""
        return [
            name for name in self.names.values() if self._task(name) == task and self.runs(name)
        ]

    def sweeps(self, task: str) -> dict[str, FlowSweep | NodeSweep]:
        return {name: self.config.sweep_of(name) for name in self.swept(task)}

    def batches(self, name: str) -> dict[str, FlowSweep | NodeSweep]:
        """A dataset's sweep, cut into jobs."""
        return _batches(self.config.sweep_of(name))

    def prepared(self, *names: str) -> list[str]:
        return [f"data/prepared/{slug(name)}.npz" for name in names if name in self.config.datasets]

    def study_datasets(self, study: str) -> list[str]:
        return [name for name in self.config.studies[study].datasets if self.runs(name)]

    def tables(self, *sources: str) -> list[str]:
        """The files that hold the results of `sources`."""
        return [path for source in sources for path in self._tables_of(source)]

    @cached_property
    def sources(self) -> list[str]:
        """Every source that runs and has a table."""
        return [name for name in self.names.values() if self.runs(name) and self.tables(name)]

    @cached_property
    def all_figures(self) -> dict[str, Figure]:
        """The config's figures, whether they run or not, and one for each other dataset."""
        return planned_figures(self.config, {task: self.swept(task) for task in ("flows", "nodes")})

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """The figures that can be drawn."""
        return {
            name: figure
            for name, figure in self.all_figures.items()
            if all(map(self.runs, figure.sources))
        }

    @cached_property
    def main_tables(self) -> list[str]:
        paths = {"flows": "results/flows/sweep.csv", "nodes": "results/nodes/accuracy.csv"}
        return [path for task, path in paths.items() if self.swept(task)]

    @cached_property
    def results(self) -> list[str]:
        """Every file under results/ that a whole run gives, but for the logs."""
        figures = [f"figures/{name}.{kind}" for name in self.figures for kind in ("png", "pdf")]
        views = [*figures, "scorecard.csv", "claims.csv", "report.html"]
        return [
            *self.tables(*self.sources),
            *self.main_tables,
            *self.comparison_jobs,
            *self.summaries("csv", "results/tables/trials"),
            *self.summaries("csv"),
            *self.summaries("csv", "results/tables/tests"),
            *self.summaries("md"),
            *self.summaries("tex"),
            *(f"results/{view}" for view in views),
        ]

    @cached_property
    def not_run(self) -> dict[str, str]:
        """The reason for each source that does not run."""
        wanted = [source for figure in self.all_figures.values() for source in figure.sources]
        reasons = {name: self.why_not_run(name) for name in [*self.names.values(), *wanted]}
        return {name: reason for name, reason in reasons.items() if reason}

    def _cut_down(self, name: str) -> Comparison:
        """`only` may name a comparison, some of its datasets, or both."""
        config, comparison = self.config, self.config.comparisons[name]
        datasets = [each for each in comparison.datasets if self.runs(each)]
        graphs = {} if config.only else comparison.graphs
        if name not in config.only and (comparison.opt_in or name in config.skip):
            datasets, graphs = [], {}
        elif name in config.only and not datasets:
            datasets = [each for each in comparison.datasets if each not in self.skipped]
            graphs = comparison.graphs
        used = tuple(each for each in datasets if comparison.on(each).methods)
        return comparison.model_copy(update={"datasets": used, "graphs": graphs})

    def _is_asked_for(self, dataset: str) -> bool:
        studies = [study for name, study in self.config.studies.items() if self.runs(name)]
        return dataset in self.config.only or any(dataset in study.datasets for study in studies)

    def _task(self, name: str) -> str | None:
        """The task of the sweep that `name` gets, if any."""
        if dataset := self.config.datasets.get(name):
            return dataset.task if dataset.sweep and dataset.task != "rates" else None
        return "nodes" if name in self.config.nodes_per_dataset else None

    def _tables_of(self, source: str) -> list[str]:
        stem, task = slug(source), self._task(source)
        if stem not in self.names and source in self.config.comparisons:
            return [f"results/tables/{stem}.csv"]
        if source in self.config.studies:
            return [f"results/studies/{stem}.csv"]
        if source in self.config.experiments:
            timed = self.config.experiments[source].score == "seconds"
            return [f"results/{'timings' if timed else 'experiments'}/{stem}.csv"]
        if task is None:
            return []
        return [f"results/{task}/parts/{stem}/{batch}.csv" for batch in self.batches(source)]

    def _check_names(self) -> None:
        config, known = self.config, [*self.names.values(), *self.config.comparisons]
        for key, names in (("only", config.only), ("flows_per_dataset", config.flows_per_dataset)):
            for name in names:
                if name not in known:
                    raise InputError(
                        f"Config: {key}: no dataset {name!r}. {suggestion(name, known)}"
                    )
        for name in SWEEP_TABLES.keys() & config.comparisons:
            raise InputError(f"Config: comparisons: {name!r} is a sweep's table; use another name.")
        for name in config.datasets:
            planted = name in config.nodes_per_dataset and config.nodes_per_dataset[name].graph
            if planted or name in config.experiments or name in config.studies:
                raise InputError(
                    f"Config: datasets: {name!r} is an experiment's name; use another."
                )

    def _check_functions(self) -> None:
        config = self.config
        figures = [*config.figures.values(), *config.dataset_figures.values()]
        for key, names, known in (
            ("function", [study.function for study in config.studies.values()], STUDIES),
            ("draw", [figure.draw for figure in figures], DRAWERS),
        ):
            for name in names:
                if ":" not in name and name not in known:
                    hint = suggestion(name, known)
                    raise InputError(f"Config: {key}: {name!r} is not built in. {hint}")


def _batches(whole: Cut) -> dict[str, Cut]:
    """The papers' methods share one job, and much of their work.

    Any other method has its own, so that editing it, or its failure, touches no other.
    """
    groups: dict[str, dict[str, Method | Contender]] = {}
    for label, method in whole.methods.items():
        batch = PAPERS_BATCH if is_from_a_paper(method) else f"method-{slug(label)}"
        groups.setdefault(batch, {})[label] = method
    return {
        batch: cast(Cut, whole.model_copy(update={"methods": own})) for batch, own in groups.items()
    }


def is_from_a_paper(method: Method | Contender) -> bool:
    return _FROM_THE_PAPERS.issuperset(method.functions)
