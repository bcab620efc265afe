"""The whole config, once its layers are merged."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, NonNegativeInt

from graphfill.bench.config.comparisons import Comparison
from graphfill.bench.config.datasets import Dataset, FileName
from graphfill.bench.config.fields import Names, Removable, Section
from graphfill.bench.config.figures import Figure, Style
from graphfill.bench.config.sweeps import FlowSweep, NodeSweep, Study

Scale = Literal["smoke", "standard", "paper"]


def _needs_a_graph(sweep: NodeSweep) -> NodeSweep:
    if sweep.graph is None:
        raise ValueError("needs a `graph` to plant, such as {nodes: 2000}")
    return sweep


Experiment = Annotated[NodeSweep, AfterValidator(_needs_a_graph)]


class Config(Section):
    """Everything that decides a run.

    Attributes:
        strict: Treat no dataset as optional.
        only: The datasets, experiments and comparisons to run; empty means all but `skip`.
        flows: The sweep of each flow dataset, unless it has one in `flows_per_dataset`.
        nodes: The same for classes. A sweep with a `graph` needs no dataset.
        experiments: Further sweeps on planted graphs.
        dataset_figures: For each task, the figure of a dataset that `figures` does not mention.
        style: How all figures look.
    """

    scale: Scale = "standard"
    seed: NonNegativeInt = 0
    strict: bool = False
    only: Names = ()
    skip: Names = ()
    datasets: Annotated[dict[str, Dataset], Removable] = Field(default_factory=dict)
    flows: FlowSweep
    nodes: NodeSweep
    flows_per_dataset: dict[str, FlowSweep] = Field(default_factory=dict)
    nodes_per_dataset: dict[str, NodeSweep] = Field(default_factory=dict)
    experiments: Annotated[dict[str, Experiment], Removable]
    studies: Annotated[dict[str, Study], Removable]
    comparisons: Annotated[dict[str, Comparison], Removable] = Field(default_factory=dict)
    figures: Annotated[dict[FileName, Figure], Removable]
    dataset_figures: dict[Literal["flows", "nodes"], Figure]
    style: Style = Style()

    def sweep_of(self, name: str) -> FlowSweep | NodeSweep:
        """The main sweep on a dataset, or on the planted graph of that name."""
        if name in self.datasets and self.datasets[name].task == "flows":
            return self.flows_per_dataset.get(name, self.flows)
        return self.nodes_per_dataset.get(name, self.nodes)
