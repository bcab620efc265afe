"""A graph with all its classes, which only the scores and the paper's references may see."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphfill.nodes.compatibility import mce
from graphfill.problems import UNKNOWN, NodeProblem
from graphfill.support.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Truth(NodeProblem):
    planted: Floats | None = None

    @cached_property
    def compatibility(self) -> Floats:
        """The gold standard: the planted H, or else the H measured with every node labeled."""
        if self.planted is not None:
            return self.planted
        return mce(self, np.random.default_rng(0), constrained=True)

    def labels_of(self, seeds: Ints) -> Ints:
        labels = np.full_like(self.labels, UNKNOWN)
        labels[seeds] = self.labels[seeds]
        return labels

    def labeled(self, labels: Ints) -> NodeProblem:
        return NodeProblem(self.graph, labels, self.n_classes)
