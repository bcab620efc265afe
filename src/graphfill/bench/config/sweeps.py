"""Sweeps as data: which methods run, on what, at which labeled fractions and how often."""

from collections.abc import Collection, Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from graphfill.bench.config.fields import (
    Fractions,
    FunctionName,
    Names,
    Removable,
    Scalar,
    Section,
    Values,
)
from graphfill.bench.experiments.flow_scores import FLOW_SCORES
from graphfill.bench.experiments.node_scores import CLASS_SCORES
from graphfill.bench.experiments.references import PROBES
from graphfill.bench.experiments.registries import ALL_CLASSIFIERS, ALL_ESTIMATORS, FLOW_METHODS
from graphfill.bench.experiments.truth import WITHHOLDABLE
from graphfill.flows.methods import SENSOR_CHOOSERS
from graphfill.nodes.propagation import PUBLISHED_MARGIN
from graphfill.nodes.selection import NODE_CHOOSERS
from graphfill.support.validation import canonical_name
from graphfill.support.wording import suggestion

_COLUMNS = {"dataset", "method", "labeled_fraction", "split", "trial", *FLOW_SCORES, *CLASS_SCORES}


def _one_of(registry: Collection[str]) -> AfterValidator:
    """A built-in method's name, or a user's `module:function`."""
    return AfterValidator(lambda name: name if ":" in name else canonical_name(name, registry))


def check_among(names: Iterable[str], known: Collection[str], complaint: str) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{complaint} {name!r}. {suggestion(name, known)}")


def _flow_score(name: str) -> str:
    check_among([name], FLOW_SCORES, "there is no score")
    return name


def _spares_the_columns(vary: dict[str, Any]) -> dict[str, Any]:
    if taken := vary.keys() & _COLUMNS:
        raise ValueError(f"the results have a column {min(taken)!r}, so rename the parameter")
    return vary


Varied = Annotated[dict[str, Values], AfterValidator(_spares_the_columns)]
Imputer = Annotated[FunctionName, _one_of(FLOW_METHODS)]
SensorChooser = Annotated[FunctionName, _one_of(SENSOR_CHOOSERS)]
NodeChooser = Annotated[FunctionName, _one_of(NODE_CHOOSERS)]
Estimator = Annotated[FunctionName, _one_of(ALL_ESTIMATORS)]
Classifier = Annotated[FunctionName, _one_of(ALL_CLASSIFIERS)]
Probe = Annotated[FunctionName, _one_of(PROBES)]


class Method(Section):
    """One curve, or one for each choice of its varied parameters.

    Attributes:
        vary: Parameters to run at each of several values; each becomes a column.
        fractions: Replace the sweep's, as do `trials`, for a method that is slow.
    """

    parameters: dict[str, Scalar] = Field(default_factory=dict)
    vary: Varied = Field(default_factory=dict)
    fractions: Fractions | None = None
    trials: PositiveInt | None = None

    @property
    def functions(self) -> list[str]:
        """Each built-in name or `module:function` that the method calls."""
        raise NotImplementedError


class FlowMethod(Method):
    """`sensors` chooses the edges to label, and `imputer` fills in the others."""

    imputer: Imputer = "FlowSSL"
    sensors: SensorChooser = "Random"
    sensor_parameters: dict[str, Scalar] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _names_a_function(self) -> Self:
        if not self.model_fields_set & {"imputer", "sensors"}:
            raise ValueError("needs an `imputer`, or `sensors` to go with FlowSSL")
        return self

    @property
    def functions(self) -> list[str]:
        return [self.imputer, self.sensors]


class Special(Section):
    """Parameters for the cases whose columns are all within `up_to`."""

    up_to: dict[str, float]
    parameters: dict[str, Scalar]


class NodeMethod(Method):
    """An `estimator` followed by LinBP, a `classifier`, or a `probe` of the paper's statistics.

    Attributes:
        centred: Whether LinBP centres the estimator's matrix.
        without: What to withhold from the method, such as `attributes`.
        fixed_splits: Run on no more than this many of a dataset's own splits.
        special: Exceptions to `parameters`; the first that applies wins.
        up_to: Skip the cases in which a column, such as `nodes` or `classes`, is larger.
    """

    estimator: Estimator | None = None
    classifier: Classifier | None = None
    probe: Probe | None = None
    centred: bool = True
    without: Names = ()
    fixed_splits: NonNegativeInt | None = None
    special: tuple[Special, ...] = ()
    up_to: dict[str, float] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_one_function(self) -> Self:
        if len(self.functions) != 1:
            raise ValueError("needs either an `estimator` or a `classifier`")
        check_among(self.without, WITHHOLDABLE, "a problem has no")
        return self

    @property
    def functions(self) -> list[str]:
        return [name for name in (self.estimator, self.classifier, self.probe) if name]


class PlantedGraph(Section):
    """A random graph with known compatibilities."""

    nodes: int = Field(default=10_000, ge=10)
    mean_degree: PositiveFloat = 50
    classes: int = Field(default=3, ge=2)
    skew: PositiveFloat = 3
    degrees: Literal["power-law", "uniform"] = "power-law"
    prior: tuple[PositiveFloat, ...] | None = None
    compatibility: tuple[tuple[float, ...], ...] | None = None


class Sweep(Section):
    """`tabulate` are the fractions in the table; by default, those that the methods share."""

    fractions: Fractions
    trials: PositiveInt
    tabulate: Fractions | None = None
    score: str

    def as_measured(self) -> Self:
        """Without the choices of what to show, so that a new one reruns no method."""
        is_always_measured = self.score in FLOW_SCORES | CLASS_SCORES
        score = type(self).model_fields["score"].default if is_always_measured else self.score
        return self.model_copy(update={"tabulate": None, "score": score})


class FlowSweep(Sweep):
    """`score` is what the table shows. All scores are measured."""

    score: Annotated[str, AfterValidator(_flow_score)] = "correlation"
    methods: Annotated[dict[str, FlowMethod], Removable, Field(min_length=1)]


class NodeSweep(Sweep):
    """Methods by labeled fractions by trials, on a dataset or on planted graphs.

    Attributes:
        graph: The planted graph, if there is no dataset.
        vary: Settings of `graph` to run at each of several values.
        same_graph: Plant one graph for all trials, instead of one for each.
        fewer_trials_past: Past this many nodes, trials fall in proportion, but not below 3.
        sampling: Seeds by class, by class from the next larger set, or regardless of class.
        score: What the figure and the table show: a score of the classes, all of which are
            measured; the distance of the estimated compatibilities from the true ones; or time.
        margin: LinBP counts a lead of this much or less as a tie, as the paper does.
    """

    methods: Annotated[dict[str, NodeMethod], Removable, Field(min_length=1)]
    graph: PlantedGraph | None = None
    vary: dict[Literal["nodes", "mean_degree", "classes", "skew"], Values] = Field(
        default_factory=dict
    )
    same_graph: bool = False
    fewer_trials_past: PositiveInt | None = None
    sampling: Literal["stratified", "nested", "plain"] = "stratified"
    score: Literal[
        "accuracy", "balanced_accuracy", "macro_f1", "roc_auc", "log_loss", "l2_error", "seconds"
    ] = "balanced_accuracy"
    margin: float = Field(default=PUBLISHED_MARGIN, ge=0)


class Study(Section):
    """An experiment that is no sweep: `function(datasets, seed, **parameters)` gives its table."""

    function: FunctionName
    datasets: tuple[str, ...] = ()
    parameters: dict[str, Any] = Field(default_factory=dict)
