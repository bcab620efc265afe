"""Sweeps as data: which methods run, on what, at which labeled fractions and how often."""

from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt, model_validator

from graphfill.bench.config.fields import (
    Fractions,
    FunctionName,
    Removable,
    Scalar,
    Section,
    Values,
)
from graphfill.bench.experiments.references import PROBES
from graphfill.bench.experiments.registries import ALL_CLASSIFIERS, ALL_ESTIMATORS, FLOW_METHODS
from graphfill.flows.methods import SENSOR_CHOOSERS
from graphfill.nodes.propagation import PUBLISHED_MARGIN
from graphfill.support.validation import canonical_name


def _one_of(registry: Collection[str]) -> AfterValidator:
    """A built-in method's name, or a user's `module:function`."""
    return AfterValidator(lambda name: name if ":" in name else canonical_name(name, registry))


Imputer = Annotated[FunctionName, _one_of(FLOW_METHODS)]
SensorChooser = Annotated[FunctionName, _one_of(SENSOR_CHOOSERS)]
Estimator = Annotated[FunctionName, _one_of(ALL_ESTIMATORS)]
Classifier = Annotated[FunctionName, _one_of(ALL_CLASSIFIERS)]
Probe = Annotated[FunctionName, _one_of(PROBES)]


class Method(Section):
    """One curve. `fractions` and `trials` replace the sweep's, for a method that is slow."""

    parameters: dict[str, Scalar] = Field(default_factory=dict)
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
        vary: Parameters to run at each of several values; each becomes a column.
        special: Exceptions to `parameters`; the first that applies wins.
        up_to: Skip the cases in which a column, such as `nodes` or `classes`, is larger.
    """

    estimator: Estimator | None = None
    classifier: Classifier | None = None
    probe: Probe | None = None
    centred: bool = True
    vary: dict[str, Values] = Field(default_factory=dict)
    special: tuple[Special, ...] = ()
    up_to: dict[str, float] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_one_function(self) -> Self:
        if len(self.functions) != 1:
            raise ValueError("needs either an `estimator` or a `classifier`")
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


class FlowSweep(Section):
    fractions: Fractions
    trials: PositiveInt
    methods: Annotated[dict[str, FlowMethod], Removable, Field(min_length=1)]


class NodeSweep(Section):
    """Methods by labeled fractions by trials, on a dataset or on planted graphs.

    Attributes:
        graph: The planted graph, if there is no dataset.
        vary: Settings of `graph` to run at each of several values.
        same_graph: Plant one graph for all trials, instead of one for each.
        fewer_trials_past: Past this many nodes, trials fall in proportion, but not below 3.
        sampling: Seeds by class, by class from the next larger set, or regardless of class.
        score: The share of correct nodes, its mean over classes, the distance of the estimated
            compatibilities from the true ones, or the time taken.
        margin: LinBP counts a lead of this much or less as a tie, as the paper does.
    """

    fractions: Fractions
    trials: PositiveInt
    methods: Annotated[dict[str, NodeMethod], Removable, Field(min_length=1)]
    graph: PlantedGraph | None = None
    vary: dict[Literal["nodes", "mean_degree", "classes", "skew"], Values] = Field(
        default_factory=dict
    )
    same_graph: bool = False
    fewer_trials_past: PositiveInt | None = None
    sampling: Literal["stratified", "nested", "plain"] = "stratified"
    score: Literal["accuracy", "balanced_accuracy", "l2_error", "seconds"] = "balanced_accuracy"
    margin: float = Field(default=PUBLISHED_MARGIN, ge=0)


class Study(Section):
    """An experiment that is no sweep: `function(datasets, seed, **parameters)` gives its table."""

    function: FunctionName
    datasets: tuple[str, ...] = ()
    parameters: dict[str, Any] = Field(default_factory=dict)
