"""A graph with all its classes, which only the scores and the paper's references may see."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphfill.nodes.compatibility import mce
from graphfill.problems import UNKNOWN, NodeProblem
from graphfill.support.arrays import Floats, Ints

# What `without` may name, and the fields that each name withholds.
WITHHOLDABLE = {
    "attributes": ("attributes", "features"),
    "features": ("features",),
    "directed": ("directed",),
    "class_shares": ("class_shares",),
}


class Exam(NamedTuple):
    """The labels that methods get, and the true classes of the nodes that are scored."""

    labels: Ints
    answers: Ints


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

    def exam(self, labels: Ints, tested: Ints | None = None) -> Exam:
        """Without `tested` nodes, all that have no label are scored."""
        answers = self.labels if tested is None else self.labels_of(tested)
        return Exam(labels, np.where(labels == UNKNOWN, answers, UNKNOWN))

    def labeled(self, labels: Ints, without: Iterable[str] = ()) -> NodeProblem:
        withheld = {field for name in without for field in WITHHOLDABLE[name]}
        known = {
            e.name: getattr(self, e.name) for e in fields(NodeProblem) if e.name not in withheld
        }
        return replace(NodeProblem(**known), labels=labels)
