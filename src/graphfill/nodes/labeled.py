"""A graph with some of its nodes' classes: the input of every node method."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphfill.arrays import Floats, Ints
from graphfill.graph import Graph

UNKNOWN = -1


@dataclass(frozen=True, eq=False)
class LabeledGraph:
    """`labels[v]` is node v's class, from 0 to n_classes − 1, or `UNKNOWN`."""

    graph: Graph
    labels: Ints
    n_classes: int

    @cached_property
    def seeds(self) -> Ints:
        """The labeled nodes."""
        return np.flatnonzero(self.labels != UNKNOWN)

    def hiding(self, nodes: Ints) -> "LabeledGraph":
        """The same graph, without the labels of `nodes`."""
        labels = self.labels.copy()
        labels[nodes] = UNKNOWN
        return LabeledGraph(self.graph, labels, self.n_classes)

    def seed_rows(self) -> Floats:
        """The rows of `one_hot` that belong to the seeds."""
        return np.eye(self.n_classes)[self.labels[self.seeds]]

    def one_hot(self) -> Floats:
        """X, shape (n_nodes, n_classes): a one in each seed's class, zeros elsewhere."""
        matrix = np.zeros((self.graph.n_nodes, self.n_classes))
        matrix[self.seeds, self.labels[self.seeds]] = 1
        return matrix
