"""Comparisons as data: datasets × splits × methods, and the table that sums them up."""

from dataclasses import fields
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, Field, PositiveInt, model_validator

from graphfill.bench.config.fields import (
    Names,
    Removable,
    Scalar,
    Section,
    combinations,
    variant_name,
)
from graphfill.bench.config.sweeps import (
    Classifier,
    Estimator,
    Imputer,
    NodeChooser,
    PlantedGraph,
    SensorChooser,
    Varied,
    check_among,
)
from graphfill.bench.config.tables import Across, TableSpec
from graphfill.bench.experiments.flow_scores import FLOW_SCORES
from graphfill.bench.experiments.node_scores import CLASS_SCORES
from graphfill.bench.experiments.references import SEE_THE_TRUTH
from graphfill.bench.experiments.truth import WITHHOLDABLE
from graphfill.problems import FlowProblem

_SIDE_INFORMATION = [
    each.name
    for each in fields(FlowProblem)
    if each.name not in ("graph", "readings", "n_periods", "meter_noise")
]
_KEYS_FOR_CLASSES = {"share", "count", "per_class", "test", "seed_sets", "trials", "datasets"}
_ONLY_FOR_CLASSES = {"per_class", "test", "seed_sets"}
_USUAL_SCORES = {
    "flows": ("rmse", "mae", "hidden_error", "stated_error", "coverage", "interval_score"),
    "nodes": ("accuracy", "stated_accuracy", "log_loss", "calibration_error"),
}


class Split(Section):
    """What the methods are shown. The rest is hidden, and scored.

    Attributes:
        share: Of the counting sites, or of each class's nodes.
        count: The number of sites or of nodes, in place of a share.
        per_class: Label this many nodes of each class, and then `count` of the others.
        test: Score this many of the unlabeled nodes, instead of all.
        folds: Hide each of this many parts of the sites in turn, and pool the scores.
        seed_sets: Use the dataset's own splits, one in each trial.
        pick: Sites at random, those with the largest flows, or all legs of random junctions.
        gaps: Read `share` of each site's periods instead. Hide the others one by one, or in runs.
        outage: The periods in such a run: by default a day's, and at least 15.
        among: Only sites with one of these values of an attribute are read.
        two_way: Opposite links are counted together.
        noise: The relative standard deviation of each reading, which no method is told.
        gross_error: The factor on one reading from the busiest tenth.
        sources: In a simulated network, the pumps and the links at its sources are read, and then
            `share` of the rest.
        noise_floor: There, this amount adds to each reading's standard deviation.
        gauges: There, the share of junctions whose pressure is read.
        leak: There, the network leaks.
        exact: There, the network is just as its model says.
        trials: Replaces the comparison's.
        datasets: Split only these so.
    """

    share: Annotated[float, Field(ge=0, le=1)] | None = None
    count: PositiveInt | None = None
    per_class: PositiveInt | None = None
    test: PositiveInt | None = None
    folds: Annotated[int, Field(ge=2)] | None = None
    seed_sets: bool = False
    pick: Literal["random", "busiest", "junctions"] = "random"
    gaps: Literal["scattered", "outages"] | None = None
    outage: PositiveInt | None = None
    among: dict[str, Names] = Field(default_factory=dict)
    two_way: bool = False
    noise: float = Field(default=0, ge=0)
    gross_error: float | None = None
    sources: bool = False
    noise_floor: float = Field(default=0, ge=0)
    gauges: float = Field(default=0, ge=0, le=1)
    leak: bool = False
    exact: bool = False
    trials: PositiveInt | None = None
    datasets: Names = ()

    @property
    def needs_simulation(self) -> bool:
        return any((self.sources, self.noise_floor, self.gauges, self.leak, self.exact))

    @model_validator(mode="after")
    def _says_how_much(self) -> Self:
        amounts = self.share or self.sources, self.count or self.per_class, self.folds
        if sum(map(bool, (*amounts, self.seed_sets))) != 1:
            raise ValueError("needs exactly one of `share`, `count`, `folds` and `seed_sets`")
        if self.test and self.seed_sets:
            raise ValueError("the dataset's own splits say what to test, so leave out `test`")
        if self.folds and self.pick != "random":
            raise ValueError("folds are random, so leave out `pick`")
        if self.gaps and (not self.share or self.pick != "random" or self.two_way):
            raise ValueError("`gaps` goes with `share`, and without `pick` and `two_way`")
        if self.outage and self.gaps != "outages":
            raise ValueError("`outage` goes with `gaps: outages`")
        return self


class Contender(Section):
    """A method as in a sweep, under one of its names.

    Attributes:
        budget: So many nodes get a label on top of the split's. `chooser` picks them.
        without: The fields of the problem to withhold, such as `prior` or `attributes`.
        datasets: Run on these only.
    """

    imputer: Imputer | None = None
    sensors: SensorChooser = "Random"
    estimator: Estimator | None = None
    classifier: Classifier | None = None
    budget: PositiveInt | None = None
    chooser: NodeChooser = "Random"
    parameters: dict[str, Scalar] = Field(default_factory=dict)
    sensor_parameters: dict[str, Scalar] = Field(default_factory=dict)
    vary: Varied = Field(default_factory=dict)
    without: Names = ()
    datasets: Names = ()

    @model_validator(mode="after")
    def _has_one_function(self) -> Self:
        if sum(map(bool, (self.imputer, self.estimator, self.classifier))) != 1:
            raise ValueError("needs exactly one of `imputer`, `estimator` and `classifier`")
        if not self.imputer and self.sensors != "Random":
            raise ValueError("`sensors` go with an `imputer`")
        if self.imputer and self.budget:
            raise ValueError("a `budget` of labels is for classes")
        if self.chooser != "Random" and not self.budget:
            raise ValueError("a `chooser` needs a `budget`")
        known = _SIDE_INFORMATION if self.imputer else WITHHOLDABLE
        check_among(self.without, known, "a problem has no")
        return self

    @property
    def function(self) -> str:
        return str(self.imputer or self.estimator or self.classifier)

    @property
    def functions(self) -> list[str]:
        return [self.function, self.sensors, self.chooser]

    @property
    def variant(self) -> dict[str, Any]:
        """In a comparison, each varied parameter has one value left."""
        return {key: value for key, (value,) in self.vary.items()}


def _one_for_each_variant(methods: dict[str, Contender]) -> dict[str, Contender]:
    singles = {}
    for label, method in methods.items():
        variants = combinations(method.vary)
        for variant in variants:
            own = method.model_copy(update={"vary": {key: (v,) for key, v in variant.items()}})
            singles[variant_name(label, variant) if len(variants) > 1 else label] = own
    return singles


_Entry = TypeVar("_Entry", Split, Contender)


def _meant_for(dataset: str, entries: dict[str, _Entry]) -> dict[str, _Entry]:
    return {
        label: entry.model_copy(update={"datasets": ()})
        for label, entry in entries.items()
        if not entry.datasets or dataset in entry.datasets
    }


class Comparison(Section):
    """Every method on every dataset, on the same splits.

    Attributes:
        caption: How the figures were measured, in sentences.
        section: The heading under which docs/accuracy.md shows the comparison.
        own_series: Also run on each dataset of tables whose readings turn out to have times.
        graphs: Planted graphs, drawn anew in each trial, to run on besides the datasets.
        net: Use the network that the sweeps use, which is often netted, and not the one as read.
        scores: Those that the summary shows.
        scores_per_dataset: Others, for some datasets.
        across: What the summary's columns stand for.
        published: A table under data/published, whose rows stand beside ours.
        opt_in: Run only when `only` names the comparison.
    """

    title: str = ""
    caption: str = ""
    section: str = "Other comparisons"
    datasets: Names = ()
    own_series: bool = False
    graphs: Annotated[dict[str, PlantedGraph], Removable] = Field(default_factory=dict)
    splits: Annotated[dict[str, Split], Removable, Field(min_length=1)]
    methods: Annotated[
        dict[str, Contender], Removable, Field(min_length=1), AfterValidator(_one_for_each_variant)
    ]
    trials: PositiveInt = 1
    net: bool = False
    scores: Names = ()
    scores_per_dataset: dict[str, Names] = Field(default_factory=dict)
    across: Across = "score"
    published: str | None = None
    opt_in: bool = False

    @model_validator(mode="after")
    def _suits_one_task(self) -> Self:
        if not self.model_fields_set & {"datasets", "graphs"}:
            raise ValueError("needs `datasets`")
        if len({method.imputer is None for method in self.methods.values()}) > 1:
            raise ValueError("the methods must all be for flows, or all for classes")
        for scores in self.scores, *self.scores_per_dataset.values():
            check_among(scores, self.headings, "there is no score")
        if self.scores_per_dataset and self.across not in ("dataset", "score"):
            raise ValueError("`scores_per_dataset` goes with `across: dataset` or `across: score`")
        chooses = any(method.sensors != "Random" for method in self.methods.values())
        for label, split in self.splits.items():
            keys = set(split.model_dump(exclude_defaults=True))
            foreign = keys - _KEYS_FOR_CLASSES if self.task == "nodes" else keys & _ONLY_FOR_CLASSES
            if foreign:
                raise ValueError(f"the split {label!r}: `{min(foreign)}` is not for {self.task}")
            if chooses and keys & {"folds", "pick", "gaps"}:
                raise ValueError(f"the split {label!r} leaves no choice to a method's `sensors`")
        if self.graphs and self.task == "flows":
            raise ValueError("planted `graphs` have classes, and no flows")
        return self

    def on(self, dataset: str) -> Self:
        """What one dataset's trials depend on, so that a new caption reruns none of them."""
        splits = _meant_for(dataset, self.splits)
        return self.model_construct(
            datasets=(dataset,),
            graphs={name: graph for name, graph in self.graphs.items() if name == dataset},
            splits=splits,
            methods=_meant_for(dataset, self.methods) if splits else {},
            trials=self.trials,
            net=self.net,
        )

    @property
    def named_datasets(self) -> list[str]:
        parts: list[Split | Contender] = [*self.splits.values(), *self.methods.values()]
        return [
            *self.datasets,
            *self.scores_per_dataset,
            *(name for part in parts for name in part.datasets),
        ]

    @property
    def task(self) -> str:
        return "flows" if next(iter(self.methods.values())).imputer else "nodes"

    @property
    def headings(self) -> dict[str, str]:
        """Each score that the trials get, and what it is called in a summary."""
        return FLOW_SCORES if self.task == "flows" else CLASS_SCORES

    def table(self, name: str) -> TableSpec:
        return TableSpec(
            task=self.task,
            title=self.title or name,
            caption=self.caption,
            section=self.section,
            datasets=(*self.datasets, *self.graphs),
            splits=tuple(self.splits),
            methods=tuple(self.methods),
            unranked=tuple(n for n, each in self.methods.items() if each.function in SEE_THE_TRUTH),
            scores=self.scores or _USUAL_SCORES[self.task],
            scores_per_dataset=self.scores_per_dataset,
            across=self.across,
            published=self.published,
        )
