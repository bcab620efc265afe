"""What a table under results/tables shows, whether a comparison or a sweep fills it."""

from typing import Literal

from pydantic import Field

from graphfill.bench.config.fields import Names, Section
from graphfill.bench.experiments.flow_scores import FLOW_SCORES
from graphfill.bench.experiments.node_scores import CLASS_SCORES

Across = Literal["score", "split", "method", "dataset"]

SWEEP_TABLES = {"flows-sweep": "flows", "nodes-sweep": "nodes"}
HEADINGS = {
    "flows": FLOW_SCORES,
    "nodes": CLASS_SCORES | {"l2_error": "Error of the compatibilities", "seconds": "CPU seconds"},
}


class TableSpec(Section):
    """The keys are a comparison's, and names stand in the order of the table.

    Attributes:
        unranked: Methods that see the truth, and so are no rivals to the others.
    """

    task: str
    title: str
    caption: str = ""
    section: str = ""
    datasets: Names = ()
    splits: Names = ()
    methods: Names = ()
    unranked: Names = ()
    scores: Names
    scores_per_dataset: dict[str, Names] = Field(default_factory=dict)
    across: Across = "dataset"
    published: str | None = None

    def scores_on(self, dataset: str) -> tuple[str, ...]:
        return self.scores_per_dataset.get(dataset, self.scores)

    @property
    def shown(self) -> list[str]:
        own = [score for scores in self.scores_per_dataset.values() for score in scores]
        return list(dict.fromkeys([*self.scores, *own]))

    @property
    def headings(self) -> dict[str, str]:
        return HEADINGS[self.task]
