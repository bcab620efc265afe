"""Complete the config's figures with what the rest of the config says of their sources."""

from collections.abc import Iterable, Mapping

from graphfill.bench.config.datasets import slug
from graphfill.bench.config.figures import Figure, Panel
from graphfill.bench.config.model import Config
from graphfill.bench.config.sweeps import FlowSweep, NodeSweep
from graphfill.bench.figures.axes import axis_label
from graphfill.bench.figures.series import BUILT_IN_LOOKS, Wardrobe, spare_places
from graphfill.errors import InputError
from graphfill.support.wording import suggestion


def planned_figures(config: Config, swept: Mapping[str, list[str]]) -> dict[str, Figure]:
    """The config's figures, and one for each other dataset of `swept`, which is by task."""
    figures = {name: figure for name, figure in config.figures.items() if figure.sources}
    shown = {source for figure in figures.values() for source in figure.sources}
    for task, template in config.dataset_figures.items():
        for name in swept[task]:
            key, dataset = f"{task}-{slug(name)}", config.datasets.get(name)
            if key not in figures and (name not in shown or key in config.figures):
                own = {"title": (dataset and dataset.title) or name, "sources": (name,)}
                figures[key] = config.figures.get(key, Figure()).over(
                    template.model_copy(update=own)
                )
    return {name: _completed(figure, config) for name, figure in figures.items()}


def wardrobe_of(figure: Figure, config: Config) -> Wardrobe:
    """Only what concerns this figure, so that restyling a method redraws no other."""
    sweeps: list[FlowSweep | NodeSweep] = [config.flows, config.nodes]
    sweeps += [*config.flows_per_dataset.values(), *config.nodes_per_dataset.values()]
    sources = [source for each in config.figures.values() for source in each.sources]
    everyone = [*(name for sweep in sweeps for name in sweep.methods), *_methods(sources, config)]
    own = _methods(figure.sources, config)
    places = {name: place for name, place in spare_places(everyone).items() if name in own}
    looks = config.style.looks
    if own:  # A study's methods are known only from its table.
        looks = {name: look for name, look in looks.items() if _is_one_of(name, own)}
    return Wardrobe(places, looks)


def check_figures(config: Config) -> None:
    """A misspelt name would otherwise change nothing, or drop a curve in silence."""
    defaults = [
        f"{task}-{slug(name)}"
        for task in config.dataset_figures
        for name in [*config.datasets, *config.nodes_per_dataset]
    ]
    for name, figure in config.figures.items():
        if not figure.sources and name not in defaults:
            known = [*defaults, *(key for key, each in config.figures.items() if each.sources)]
            raise InputError(f"Config: figures.{name}: needs `sources`. {suggestion(name, known)}")
    sources = [
        *config.datasets,
        *config.nodes_per_dataset,
        *config.experiments,
        *config.comparisons,
    ]
    methods = [*_methods(sources, config), *BUILT_IN_LOOKS]
    figures = {f"figures.{name}": figure for name, figure in config.figures.items()}
    figures |= {f"dataset_figures.{task}": each for task, each in config.dataset_figures.items()}
    named = {
        f"{key}.methods": figure.methods
        for key, figure in figures.items()
        if config.studies.keys().isdisjoint(figure.sources)
    }
    for key, names in (named | {"style.looks": tuple(config.style.looks)}).items():
        for name in names:
            if not _is_one_of(name, methods):
                raise InputError(f"Config: {key}: no method {name!r}. {suggestion(name, methods)}")


def _completed(figure: Figure, config: Config) -> Figure:
    sweeps = _sweeps(figure.sources, config)
    varied = [key for sweep in sweeps for key in getattr(sweep, "vary", ())]
    varied += [key for sweep in sweeps for method in sweep.methods.values() for key in method.vary]
    on_nodes = any(isinstance(sweep, NodeSweep) for sweep in sweeps)
    score = sweeps[0].score if sweeps else "score"

    def completed(panel: Panel) -> Panel:
        series = dict.fromkeys(
            key for key in [*panel.series, *varied] if key not in (panel.x, panel.y)
        )
        y = score if panel.y == "score" else panel.y
        return panel.model_copy(update={"series": tuple(series), "y": y})

    panels = figure.panels or ((Panel(y="score"),) if figure.draw == "curves" else ())
    return figure.model_copy(
        update={
            "section": figure.section or ("nodes" if on_nodes else "flows"),
            "caption": figure.caption.replace("{score}", axis_label(score)),
            "panels": tuple(map(completed, panels)),
        }
    )


def _sweeps(sources: Iterable[str], config: Config) -> list[FlowSweep | NodeSweep]:
    swept = {*config.datasets, *config.nodes_per_dataset, *config.experiments}
    return [
        config.experiments.get(name) or config.sweep_of(name) for name in sources if name in swept
    ]


def _methods(sources: Iterable[str], config: Config) -> list[str]:
    sources = list(sources)
    compared = [config.comparisons[name] for name in sources if name in config.comparisons]
    return [
        *(name for sweep in _sweeps(sources, config) for name in sweep.methods),
        *(name for comparison in compared for name in comparison.methods),
    ]


def _is_one_of(name: str, methods: Iterable[str]) -> bool:
    """A method's name, or that of one of its curves."""
    return any(name == method or name.startswith(f"{method}, ") for method in methods)
